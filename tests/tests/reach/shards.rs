//! Shards merge to the result of one run, whatever happened to them on the way.

use std::fs;

use doorstep_tests::sandbox::Sandbox;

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
    sandbox.run(&format!("{command} --merge")).with_status(2).saying("it has no part of this work");
}

#[test]
fn those_of_reach() {
    let sandbox = with_world(
        "start = { at = [96, 96] }\nitem = [{ name = \"Rope\", at = [200, -9] }]\n[terrain]\nheight = 10\nrings = 1",
    );
    check(&sandbox, "reach --world world.toml --no-jump --json");
}

#[test]
fn those_of_explore() {
    check(&with_world(KEEP), "explore --world world.toml --ticks 3000 --part-ticks 512 --json");
}

#[test]
fn a_shard_is_counted_from_one() {
    with_world(KEEP).run("reach --shard 0/4").with_status(2).saying("with K from 1 to N");
}
