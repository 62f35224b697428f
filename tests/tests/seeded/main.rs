//! Seeded commands and queries of every kind, with a digest of the answers to each kind.
//!
//! The golden runs pin where bodies go. These pin all else that the physics tells a caller: events, errors, rays, sweeps
//! and the like. A digest covers an answer's `Debug` text, so renaming a field changes it too. Such a change is accepted by
//! pasting the table that the failure prints. Any other change of a released version of the rules is a fault.

mod commands;
mod dice;
mod queries;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use doorstep_sim::{LandblockId, Rules, VILLAGE, WorldFile, WorldSource};

/// The main landblock of the village, and of the town.
const MIDDLE: LandblockId = LandblockId(0xA9B4);

fn village(version: &str) -> Arc<dyn WorldSource> {
    Arc::new(WorldFile::parse_under("village", VILLAGE, rules(version), |_| Err("it has no base")).unwrap())
}

fn dat_world(folder: &str) -> Arc<dyn WorldSource> {
    let world =
        doorstep_sim::load::Opener::default().open_dat(doorstep_tests::repository(folder).to_str().unwrap()).unwrap();
    Arc::new(world.under(rules("3")))
}

fn rules(version: &str) -> Rules {
    version.parse().unwrap()
}

/// How many answers of each kind there were, and a digest of those.
#[derive(Default)]
struct Answers(BTreeMap<&'static str, (u32, crc32fast::Hasher)>);

impl Answers {
    fn note(&mut self, kind: &'static str, answer: impl Debug) {
        let (count, digest) = self.0.entry(kind).or_default();
        *count += 1;
        digest.update(format!("{answer:?}").as_bytes());
    }

    /// `expected` has a line for each kind, with its count and its digest.
    #[track_caller]
    fn assert_are(self, expected: &str) {
        let line =
            |(kind, (count, digest)): (_, (_, crc32fast::Hasher))| format!("{kind} {count} {:08x}", digest.finalize());
        let found: Vec<_> = self.0.into_iter().map(line).collect();
        let expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
        let changed: Vec<_> = found.iter().filter(|line| !expected.contains(&line.as_str())).collect();
        assert!(found == expected, "changed: {changed:?}\nall are now:\n{}\n", found.join("\n"));
    }
}
