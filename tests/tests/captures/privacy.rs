//! Nothing personal in a capture has any effect on what comes out, so none of it can be in there.

use doorstep_tests::captures::{EPOCH, PLAYER, SECRET, datagram_lines, ip_packets, pcap, pcapng, sample};
use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Said;
use doorstep_tools::capture::Capture;

/// All that an import prints and writes.
fn output(file: &[u8], flags: &str) -> (Said, Vec<u8>) {
    let sandbox = sandbox!();
    sandbox.write("capture", file);
    let said = sandbox.run(&format!("import capture -o a.walk {flags}"));
    assert!(std::fs::read_dir(sandbox.folder()).unwrap().count() <= 3);
    (said, ["a.walk", "a.toml"].map(|name| std::fs::read(sandbox.path(name)).unwrap_or_default()).concat())
}

fn replaced(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(from) {
            bytes[at..at + to.len()].copy_from_slice(to);
        }
    }
    bytes
}

/// The sample in each form. With `other`, it is of another person at another address and on another day.
fn forms(other: bool) -> Vec<Vec<u8>> {
    let change = |bytes: Vec<u8>| {
        if !other {
            return bytes;
        }
        let bytes = replaced(bytes, &SECRET.as_bytes()[..12], b"other-words!");
        replaced(replaced(bytes, &PLAYER.to_le_bytes(), &[9, 9, 9, 0x50]), &[0xC0, 0, 2], &[198, 51, 100])
    };
    let mut session = sample();
    for message in &mut session.messages {
        message.time += if other { EPOCH as f64 / 1e3 } else { 0.0 };
        message.bytes = change(message.bytes.clone());
    }
    let mut datagrams = session.datagrams(448);
    datagrams[0].bytes = change(datagrams[0].bytes.clone());
    let packets = ip_packets(&datagrams, if other { 60_123 } else { 50_000 }, 9000);
    let mistyped = format!("{{\"dir\": \"c2s\", \"t\": \"{SECRET}\"}}\n{SECRET}\n");
    let [as_messages, as_datagrams] =
        [session.message_lines(), datagram_lines(&datagrams)].map(|lines| mistyped.clone() + &lines);
    [pcap(&packets), pcapng(&packets), as_messages.into(), as_datagrams.into(), mistyped.into()].map(change).into()
}

#[test]
fn the_output_is_the_same_whoever_played_and_wherever_and_whenever() {
    for (one, other) in forms(false).iter().zip(&forms(true)) {
        assert_ne!(one, other);
        for flags in ["", "--json"] {
            assert_eq!(output(one, flags), output(other, flags));
        }
    }
}

#[test]
fn so_are_the_errors_and_the_skips_wherever_a_file_is_cut() {
    let said = |file: &[u8]| {
        let capture = Capture::read(file, None)?;
        Ok::<_, String>((capture.skips.lines().collect::<Vec<_>>(), capture.plays[0].reports()))
    };
    for (one, other) in forms(false).iter().zip(&forms(true)).take(2) {
        for length in (0..one.len()).step_by(61) {
            assert_eq!(said(&one[..length]), said(&other[..length]));
        }
    }
}
