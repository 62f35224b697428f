//! A recording that has been cut, spoilt or written to a full disk is never misread.

use std::io::{self, Write};
use std::ops::Range;

use doorstep_formats::WorldOrigin;
use doorstep_replay::{Recorder, Recording};
use doorstep_script::{Runner, Script};
use doorstep_sim::Rules;

use crate::{HUT, read};

const WALK: &str = "run 2\ngoto 50 48\njump\ninput forward 900 look 300 for 70\nteleport 0xA9B50001 [5 5 10]\nwait 9";

/// Records [`WALK`]. Gives the tick that it came to, and whether all went well.
fn record_to(out: impl Write) -> (u32, bool) {
    let script = Script::parse("test", WALK).unwrap();
    let mut driver = script.start(HUT.source.clone()).unwrap();
    let Ok(mut recorder) = Recorder::new(out, &WorldOrigin::Dat { path: "hut".into() }, &driver) else {
        return (0, false);
    };
    let ran = driver.run(&mut Runner::new(&script), &mut [&mut recorder]);
    (driver.state().tick, recorder.finish().is_ok() && ran.is_ok())
}

fn bytes() -> Vec<u8> {
    let mut bytes = Vec::new();
    assert!(record_to(&mut bytes).1);
    bytes
}

/// Where each chunk is, by the layout that the manual gives.
fn chunks(bytes: &[u8]) -> Vec<Range<usize>> {
    let chunk = |start: usize| {
        let length = u32::from_le_bytes(bytes.get(start + 1..start + 5)?.try_into().unwrap());
        Some(start..start + 11 + length as usize)
    };
    std::iter::successors(chunk(10), |last| chunk(last.end)).collect()
}

#[test]
fn a_cut_at_any_byte_keeps_every_whole_chunk() {
    let bytes = bytes();
    let (whole, chunks) = (read(&bytes), chunks(&bytes));
    assert!(!whole.is_truncated());
    let mut ticks = None;
    for length in 0..bytes.len() {
        let part = match Recording::read("cut.rec", &bytes[..length]) {
            Ok(part) => part,
            Err(error) => {
                assert!(error.to_string().ends_with("cut short before its first tick") && ticks.is_none(), "{error}");
                continue;
            }
        };
        let sound = chunks.iter().rfind(|chunk| chunk.end <= length).unwrap().end;
        assert_eq!(part.lost_bytes(), Some((length - sound) as u64));
        assert_eq!(part.inputs_between(0, u32::MAX).unwrap(), whole.inputs_between(0, part.ticks()).unwrap());
        if ticks.replace(part.ticks()) != Some(part.ticks()) {
            assert_eq!(part.replay(HUT.source.clone(), &mut []).unwrap().1, None);
        }
    }
    assert_eq!(ticks, Some(whole.ticks()));
}

#[test]
fn every_flipped_bit_is_refused() {
    let mut bytes = bytes();
    for bit in 0..bytes.len() * 8 {
        bytes[bit / 8] ^= 1 << (bit % 8);
        let error = Recording::read("bad.rec", &bytes).err().unwrap_or_else(|| panic!("bit {bit} went unseen"));
        assert!(error.to_string().starts_with("bad.rec: byte "), "{error}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn chunks_cannot_be_dropped_repeated_or_added() {
    let bytes = bytes();
    let chunks = chunks(&bytes);
    for chunk in &chunks[..chunks.len() - 1] {
        assert!(Recording::read("", &[&bytes[..chunk.start], &bytes[chunk.end..]].concat()).is_err());
        assert!(Recording::read("", &[&bytes[..chunk.end], &bytes[chunk.start..]].concat()).is_err());
    }
    let error = Recording::read("", &bytes.repeat(2)).unwrap_err().to_string();
    assert!(error.contains("something follows the end"), "{error}");
}

#[test]
fn zeros_after_a_power_cut_are_a_lost_tail() {
    let mut bytes = bytes();
    let second_ticks = chunks(&bytes).into_iter().filter(|chunk| bytes[chunk.start] == 3).nth(1).unwrap();
    bytes[second_ticks.start + 20..].fill(0);
    let recording = read(&bytes);
    assert_eq!((recording.ticks(), recording.is_truncated()), (25, true));
}

#[test]
fn other_files_and_later_formats_are_named() {
    let mut later = bytes();
    later[8] = 9;
    let as_text: Vec<u8> = bytes().into_iter().filter(|&byte| byte != b'\r').collect();
    for (bytes, told) in [(later, "format version 9"), (as_text, "copied as text"), (WALK.into(), "not a recording")] {
        let error = Recording::read("", &bytes).unwrap_err().to_string();
        assert!(error.contains(told), "{error}");
    }
}

/// A file with these chunks and sound checksums, as another program would write it from the manual.
fn sealed(chunks: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = b"\x89REC\r\n\x1a\n\x03\x00".to_vec();
    let mut running = crc32fast::Hasher::new();
    running.update(&bytes);
    for (kind, payload) in chunks {
        let head = [&[*kind][..], &(payload.len() as u32).to_le_bytes()].concat();
        let chunk = [&head, &crc32fast::hash(&head).to_le_bytes()[..2], payload].concat();
        running.update(&chunk);
        bytes.extend(chunk.into_iter().chain(running.clone().finalize().to_le_bytes()));
    }
    bytes
}

fn unsealed(bytes: &[u8]) -> Vec<(u8, Vec<u8>)> {
    chunks(bytes).into_iter().map(|chunk| (bytes[chunk.start], bytes[chunk.start + 7..chunk.end - 4].into())).collect()
}

#[test]
fn what_a_later_release_adds_is_skipped_or_named() {
    let bytes = bytes();
    assert_eq!(sealed(&unsealed(&bytes)), bytes);
    let with = |kind, payload: &[u8]| {
        let mut chunks = unsealed(&bytes);
        chunks.insert(3, (kind, payload.into()));
        Recording::read("", &sealed(&chunks)).map(|recording| recording.ticks()).map_err(|error| error.to_string())
    };
    assert_eq!(with(200, b"a note"), Ok(read(&bytes).ticks()));
    assert!(with(99, b"a must").unwrap_err().contains("a chunk of kind 99, which needs a later release"));
    assert!(with(3, &[0x40, 1, 77, 2, 0, 0]).unwrap_err().contains("tick 1: it has an event of kind 77"));
}

#[test]
fn rules_of_a_later_release_are_named() {
    let mut chunks = unsealed(&bytes());
    chunks[0].1[0] = 200;
    let error = Recording::read("", &sealed(&chunks)).unwrap_err().to_string();
    assert!(
        error.ends_with(&format!("rules version 200, and this release has up to {}", Rules::MENDED.version())),
        "{error}"
    );
}

#[test]
fn a_difference_in_the_shared_byte_names_every_part_that_changed() {
    let mut chunks = unsealed(&bytes());
    let first_ticks = chunks.iter_mut().find(|chunk| chunk.0 == 3).unwrap();
    *first_ticks.1.last_mut().unwrap() ^= 1;
    let divergence = read(&sealed(&chunks)).replay(HUT.source.clone(), &mut []).unwrap().1.unwrap();
    assert_eq!(divergence.to_string(), "tick 25, in position, velocity");
}

#[test]
fn nonsense_under_sound_checksums_is_refused_or_replayed() {
    let chunks = unsealed(&bytes());
    let (mut refused, mut diverged) = (0, 0);
    for (index, (_, payload)) in chunks.iter().enumerate().take(4) {
        for (offset, byte) in (0..payload.len().min(160)).flat_map(|offset| [(offset, 0x7F), (offset, 0xFD)]) {
            let mut chunks = chunks[..4].to_vec();
            chunks[index].1[offset] = byte;
            match Recording::read("", &sealed(&chunks)).map(|it| it.replay(HUT.source.clone(), &mut [])) {
                Ok(Ok((_, divergence))) => diverged += usize::from(divergence.is_some()),
                _ => refused += 1,
            }
        }
    }
    assert!(refused > 50 && diverged > 50, "{refused} refused, {diverged} diverged");
}

/// Refuses once when it holds `room` bytes, and has room again after that.
struct Disk<'a> {
    bytes: &'a mut Vec<u8>,
    room: usize,
}

impl Write for Disk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.len().min(self.room - self.bytes.len()) {
            0 => {
                self.room = usize::MAX;
                Err(io::ErrorKind::StorageFull.into())
            }
            fitting => self.bytes.write(&bytes[..fitting]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_an_error_and_loses_less_than_a_second() {
    let whole = bytes();
    for room in (chunks(&whole)[2].end..whole.len()).step_by(37) {
        let mut bytes = Vec::new();
        let (reached, ok) = record_to(Disk { bytes: &mut bytes, room });
        let recording = read(&bytes);
        assert!(!ok && recording.is_truncated() && reached - recording.ticks() < 30, "with room for {room} bytes");
    }
}
