//! A script with objects, through the command.

use doorstep_tests::sandbox;

const GATE: &str = "world village
spawn 0xA9B40025 [101 99 94]
add \"Barrel\" cylinder 0.4 1 at 0xA9B40025 [108 99 94]
wait 20
add \"Gate\" box 3 0.2 2.5 door at 0xA9B40025 [101 103 94]
hold forward for 60
expect blocked
";

#[test]
fn a_run_with_objects_is_recorded_replayed_and_shrunk_to_the_object_that_matters() {
    let sandbox = sandbox!();
    sandbox.write("gate.walk", GATE);
    sandbox.run("run gate.walk --record gate.rec --check").with_status(0);
    sandbox.run("replay gate.rec --check").with_status(0);
    sandbox.run("shrink gate.rec --keep blocked -o small.walk").with_status(0);
    let small = sandbox.read("small.walk");
    assert!(small.contains("add \"Gate\" box 3 0.2 2.5 id 0x80000001 door at") && !small.contains("Barrel"), "{small}");
    sandbox.run("run small.walk").with_status(0);
}

#[test]
fn a_mistake_in_an_object_names_its_line() {
    let sandbox = sandbox!();
    for (line, cause) in [
        ("add Gate box 1 1 1 at 0xA9B40025 [101 103 94]", "`add` takes a name in quotation marks, and then a shape"),
        ("add box 1 1 0 at 0xA9B40025 [101 103 94]", "the height must be from"),
        ("add box 1 1 1", "`at` and a location are missing"),
        ("add box 1 1 1 red at 0xA9B40025 [101 103 94]", "an object has no `red`"),
        ("add box 1 1 1 open at 0xA9B40025 [101 103 94]", "only a `door` can be `open`"),
        ("add setup 0x02000005 at 0xA9B40025 [101 103 94]", "only DAT files have Setups"),
        ("add spheres without-sliding at 0xA9B40025 [101 99 94]", "no cell has room"),
        ("remove \"Nobody\"", "is called `Nobody`"),
        ("change \"Farmer\" open", "is not a door"),
        ("change \"Farmer\" colour red", "one of velocity, spin"),
        ("expect object \"Farmer\" stuck", "an object can be tested only"),
    ] {
        sandbox.write("bad.walk", format!("world village\nspawn 0xA9B40025 [101 99 94]\n{line}\n"));
        sandbox.run("run bad.walk").with_status(2).saying("bad.walk: line 3: ").saying(cause);
    }
}

#[test]
fn creatures_and_arrows_break_no_invariant_in_an_exploration() {
    sandbox!().run("explore --company --ticks 5000").with_status(0);
}
