//! The reader of captures, on a sound session that has been edited as messages, as packets and as a file.

use std::sync::{Arc, LazyLock};

use arbitrary::{Result, Unstructured};
use doorstep_script::Script;
use doorstep_sim::{Fx, VILLAGE, WorldFile, WorldSource};
use doorstep_tools::capture::{Capture, Import, ImportOptions};

use crate::captures::{SECRET, Sent, datagram_lines, ip_packets, pcap, pcapng, sample};

static WORLD: LazyLock<Arc<dyn WorldSource>> =
    LazyLock::new(|| Arc::new(WorldFile::parse("village", VILLAGE).expect("the village is sound")));

/// A capture is refused, or gives a script and stand-in ground that parse. Nothing that is said of it holds the secret.
pub fn captures(u: &mut Unstructured) -> Result<()> {
    let mut session = sample();
    disturb(u, &mut session.messages)?;
    let mut datagrams = session.datagrams(*u.choose(&[448, 40, 7])?);
    disturb(u, &mut datagrams)?;
    let mut file = match u.int_in_range(0..=3)? {
        0 => pcap(&ip_packets(&datagrams, 50_000, 9000)),
        1 => pcapng(&ip_packets(&datagrams, 50_000, 9000)),
        2 => datagram_lines(&datagrams).into_bytes(),
        _ => session.message_lines().into_bytes(),
    };
    for _ in 0..u.int_in_range(0..=3)? {
        edit(u, &mut file)?;
    }

    let mut said = Vec::new();
    match Capture::read(&file[..], None) {
        Err(cause) => said.push(cause),
        Ok(capture) => {
            said.extend(capture.skips.lines());
            let options = ImportOptions { follow: u.arbitrary()?, to: Some(Fx::int(10)), ..ImportOptions::default() };
            for play in &capture.plays {
                let (ground, on_stand_in) = (play.stand_in_ground(), u.arbitrary()?);
                let stand_in = Arc::new(WorldFile::parse("stand-in", &ground).expect("the ground is sound"));
                let world = if on_stand_in { stand_in } else { WORLD.clone() };
                let import = Import::new(play, &world, &ImportOptions { on_stand_in, ..options }, &mut |_, _| {})
                    .expect("it has a first report");
                let script = import.script(None);
                Script::parse("imported", &script).expect("the script is sound");
                said.extend(import.warnings.into_iter().chain([script, ground]));
            }
        }
    }
    assert!(said.iter().all(|text| !text.contains(&SECRET[..6])), "{said:?}");
    Ok(())
}

/// Edits, moves, repeats, delays or turns round a few.
fn disturb(u: &mut Unstructured, all: &mut Vec<Sent>) -> Result<()> {
    for _ in 0..u.int_in_range(0..=6)? {
        let (one, other) = (u.choose_index(all.len())?, u.choose_index(all.len())?);
        match u.int_in_range(0..=7)? {
            0 => all.swap(one, other),
            1 => all.push(all[one].clone()),
            2 => all[one].time += f64::from(u.arbitrary::<u8>()?) / 30.0,
            3 => all[one].by_client ^= true,
            _ => edit(u, &mut all[one].bytes)?,
        }
    }
    Ok(())
}

fn edit(u: &mut Unstructured, bytes: &mut Vec<u8>) -> Result<()> {
    let at = u.int_in_range(0..=bytes.len())?;
    match u.int_in_range(0..=7)? {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, SECRET.bytes())),
        count => bytes.iter_mut().skip(at).take(count - 1).try_for_each(|byte| u.arbitrary().map(|new| *byte = new))?,
    }
    Ok(())
}
