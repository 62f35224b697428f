//! Shards merge to the result of one run, whatever happened to them on the way.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, Mutex};

use doorstep_sim::{BodySpec, Landblock, LandblockId, LoadError, WorldFile, WorldSource};
use doorstep_tests::sandbox::Sandbox;
use doorstep_tools::reach::Search;

use crate::{KEEP, with_world};

/// Runs `command` whole and in three shards, and loses or damages some of their work.
fn check(sandbox: &Sandbox, command: &str) {
    let whole = sandbox.run(&format!("{command} --threads 1"));
    let shard = |number: u32| sandbox.run(&format!("{command} --shard {number}/3 --threads 2")).with_status(0).json();
    sandbox.run(&format!("{command} --merge")).with_status(2).saying("it has no part of this work");
    shard(3);
    shard(1);
    sandbox.run(&format!("{command} --merge")).with_status(2).saying("these are not done: 2, 5");

    let mut parts: Vec<_> = fs::read_dir(sandbox.path("parts")).unwrap().map(|entry| entry.unwrap().path()).collect();
    parts.sort();
    shard(2);
    let (sound, name) = (fs::read(&parts[0]).unwrap(), parts[0].file_name().unwrap().to_str().unwrap());
    // One bit turns a digit into another, and leaves JSON that parses.
    let mut flipped = sound.clone();
    *flipped.iter_mut().rfind(|byte| byte.is_ascii_digit()).unwrap() ^= 1;
    for damaged in [&sound[..40], &flipped] {
        fs::write(&parts[0], damaged).unwrap();
        sandbox.run(&format!("{command} --merge")).with_status(2).saying(&format!("{name}: it is damaged"));
    }
    let again = shard(1);
    assert_eq!(again["resumed"].as_u64().unwrap(), again["parts"].as_u64().unwrap() - 1);
    assert_eq!(sandbox.run(&format!("{command} --merge")), whole);

    sandbox.edit("world.toml", "Rope", "Cord");
    sandbox.run(&format!("{command} --merge")).with_status(2).saying("the world");
}

#[test]
fn those_of_reach() {
    let sandbox = with_world(
        "start = { at = [96, 96] }\nitem = [{ name = \"Rope\", at = [200, -9] }]\n[terrain]\nheight = 10\nrings = 1",
    );
    check(&sandbox, "reach --world world.toml --no-jump --json");
    // Of 25 landblocks, only the changed one and its neighbours are charted again.
    assert_eq!(sandbox.run("reach --world world.toml --no-jump --json --shard 1/1").json()["resumed"], 16);
}

#[test]
fn those_of_explore() {
    check(&with_world(KEEP), "explore --world world.toml --ticks 3000 --part-ticks 512 --json");
}

#[test]
fn a_shard_is_counted_from_one() {
    with_world(KEEP).run("reach --shard 0/4").with_status(2).saying("with K from 1 to N");
}

#[test]
fn a_shard_of_reach_loads_only_the_landblocks_near_the_start_and_near_its_part() {
    struct Counting(WorldFile, Mutex<BTreeSet<LandblockId>>);
    impl WorldSource for Counting {
        fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
            self.1.lock().unwrap().insert(id);
            self.0.landblock(id)
        }
        fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
            self.0.landblock_ids()
        }
    }
    let world = Arc::new(Counting(WorldFile::parse("land", "terrain = { rings = 4 }").unwrap(), Mutex::default()));
    let search = Search::new(world.clone(), BodySpec::default(), world.0.start().unwrap(), false, None).unwrap();
    let candidates = search.candidates().unwrap();
    assert!(!search.chart(candidates[12]).ways.is_empty());
    assert_eq!(candidates.len(), 121);
    assert!(world.1.lock().unwrap().len() <= 9 + 25);
}
