//! Recordings and DAT files.

use std::sync::{Arc, LazyLock};

use arbitrary::{Result, Unstructured};
use doorstep_formats::{DatFile, DrawnWorld, WorldOrigin};
use doorstep_replay::{Recorder, Recording};
use doorstep_script::{Runner, Script};
use doorstep_sim::{CellId, DatWorld, WorldSource};

use super::text::{HUT, SCRIPT};
use super::{NAME, refused, wander};
use crate::dat::{HOME, sample};

/// Overwrites, drops or adds a few bytes.
fn edit(u: &mut Unstructured, bytes: &mut Vec<u8>) -> Result<()> {
    const AWKWARD: [u32; 8] = [0, 1, 0xFFFF, u32::MAX, 0x7FC0_0000, 0x7F7F_FFFF, 0x4600_0000, 0xCDCD_CDCD];
    for _ in 0..u.int_in_range(1..=4)? {
        let at = u.int_in_range(0..=bytes.len())?;
        let word = match u.int_in_range(0..=5)? {
            0 => vec![u.arbitrary()?],
            1 => u.choose(&AWKWARD)?.to_le_bytes().into(),
            2 => (f32::from(u.arbitrary::<i16>()?) / 64.0).to_le_bytes().into(),
            3 => bytes.iter().skip(u.int_in_range(0..=bytes.len())?).take(4).copied().collect(),
            4 => {
                bytes.insert(at, u.arbitrary()?);
                continue;
            }
            _ => {
                bytes.drain(at..bytes.len().min(at + (1 << u.int_in_range(0..=16)?)));
                continue;
            }
        };
        bytes.iter_mut().skip(at).zip(word).for_each(|(byte, new)| *byte = new);
    }
    Ok(())
}

static RECORDING: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let script = Script::parse(NAME, SCRIPT).expect("the sample is sound");
    let mut driver = script.start(HUT.clone()).expect("it has room");
    let mut recorder =
        Recorder::new(Vec::new(), &WorldOrigin::Dumps { path: NAME.into() }, &driver).expect("memory can be written");
    driver.run(&mut Runner::new(&script), &mut [&mut recorder]).expect("it runs");
    recorder.finish().expect("memory can be written")
});

pub fn recording(u: &mut Unstructured) -> Result<()> {
    let original = Recording::read(NAME, &RECORDING).expect("the sample is sound");
    if u.arbitrary()? {
        // With the checksums made good, the edit reaches the decoders. What they accept must play.
        if let Ok(recording) = Recording::read(NAME, &forged(u)?).inspect_err(refused)
            && let Ok((driver, _)) = recording.replay(HUT.clone(), &mut [])
        {
            assert_eq!(driver.state().tick, recording.ticks());
            assert!(
                recording
                    .stored_ticks()
                    .all(|tick| recording.stored_state(tick).is_some_and(|state| state.tick == tick))
            );
        }
        return Ok(());
    }
    let mut damaged = RECORDING.clone();
    edit(u, &mut damaged)?;
    if let Ok(recording) = Recording::read(NAME, &damaged).inspect_err(refused) {
        assert!(
            recording.inputs_between(0, u32::MAX) == original.inputs_between(0, recording.ticks()),
            "it was misread"
        );
        assert!(recording.ticks() == original.ticks() || recording.is_truncated(), "a lost tail went unreported");
    }
    Ok(())
}

/// The sample with one chunk edited, framed as the manual describes.
fn forged(u: &mut Unstructured) -> Result<Vec<u8>> {
    let (preamble, mut rest) = RECORDING.split_at(10);
    let mut chunks = Vec::new();
    while let [kind, a, b, c, d, _, _, after @ ..] = rest {
        let (payload, after) = after.split_at(u32::from_le_bytes([*a, *b, *c, *d]) as usize);
        chunks.push((*kind, payload.to_vec()));
        rest = &after[4..];
    }
    let chosen = u.choose_index(chunks.len())?;
    edit(u, &mut chunks[chosen].1)?;
    let (mut bytes, mut checksum) = (preamble.to_vec(), crc32fast::Hasher::new());
    checksum.update(preamble);
    for (kind, payload) in chunks {
        let head = [&[kind][..], &(payload.len() as u32).to_le_bytes()].concat();
        let chunk = [&head[..], &crc32fast::hash(&head).to_le_bytes()[..2], &payload].concat();
        checksum.update(&chunk);
        bytes.extend(chunk.into_iter().chain(checksum.clone().finalize().to_le_bytes()));
    }
    Ok(bytes)
}

pub fn dat(u: &mut Unstructured) -> Result<()> {
    let (mut files, in_cell_file, in_record) = (sample(), u.arbitrary::<bool>()?, u.ratio(3, 4)?);
    if in_record {
        let records = if in_cell_file { &mut files.cell } else { &mut files.portal };
        let record = u.choose_iter(records.values_mut())?;
        edit(u, record)?;
    }
    let (mut cell, mut portal) = (files.bytes(DatFile::Cell), files.bytes(DatFile::Portal));
    if !in_record {
        edit(u, if in_cell_file { &mut cell } else { &mut portal })?;
    }
    let Ok(world) = DatWorld::open((NAME, cell), (NAME, portal)).inspect_err(refused) else { return Ok(()) };
    let mut failures = 0;
    world.check(&mut || {}, &mut |_, message| {
        assert!(message.contains(NAME), "{message}");
        failures += 1;
    });
    for landblock in CellId(HOME).landblock().around(1).filter_map(|id| world.landblock(id)) {
        let faults = &landblock.contents().faults;
        assert!(faults.is_empty() || failures > 0, "the check missed {faults:?}");
        assert!(faults.iter().all(|fault| fault.message.contains(NAME)), "{faults:?}");
        world.appearance(&landblock);
    }
    if let Some(start) = world.start() {
        let world = Arc::new(world);
        assert_eq!(wander(world.clone(), start), wander(world, start), "the caches change the walk");
    }
    Ok(())
}
