//! Recording, comparing, explaining, shrinking and exploring runs of animated bodies.

use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Said;

const TO_THE_INN: &str =
    "body gait animated\nspawn 0xA9B40025 [101 99 94]\nrun 3\ngoto 101 132.6\nexpect indoors and resting";

#[test]
fn a_run_breaks_no_invariant_and_goes_on_from_the_middle_of_a_start() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", TO_THE_INN);
    let whole = sandbox.run("run a.walk --record a.rec --json").with_status(0).json();
    sandbox.run("replay a.rec --check").with_status(0);
    sandbox.run("script a.rec --ticks 2.. -o b.walk").with_status(0);
    assert!(sandbox.read("b.walk").contains("with gait command run 3\n"));
    assert_eq!(sandbox.run("run b.walk --json").json()["bodies"], whole["bodies"]);
    assert_eq!(sandbox.run("trace a.rec").json_lines()[2]["bodies"][0]["gait"], "changing to run 3.00");
    sandbox.run("explain a.rec --tick 2").saying("Its gait: changing to run 3.00.");
    sandbox.run("info a.rec").saying("animated gait");
}

#[test]
fn a_difference_in_the_legs_alone_is_named() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "body gait animated\nwait 3\ncharge\nwait 3");
    sandbox.write("b.walk", "body gait animated\nwait 6");
    let found = sandbox.run("diff a.walk b.walk --json").with_status(1).json();
    assert_eq!((&found["divergence"]["tick"], &found["divergence"]["fields"]), (&4.into(), &["gait"].into()));
}

#[test]
fn shrinking_keeps_the_gait_only_if_it_matters() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", TO_THE_INN);
    sandbox.run("shrink a.walk --keep indoors -o b.walk").with_status(0);
    assert!(!sandbox.read("b.walk").contains("gait"));
    sandbox.run("run b.walk").with_status(0);
}

#[test]
fn animated_walkers_explore_the_village_without_a_finding() {
    let sandbox = sandbox!();
    for line in ["explore --ticks 4000 --threads 1", "explore --ticks 300 --record a.rec"] {
        Said::by(sandbox.command(line).args(["--body", "gait animated"])).with_status(0);
    }
    sandbox.run("script a.rec").saying("body gait animated");
}

#[test]
fn mistakes_in_a_gait_are_named() {
    let sandbox = sandbox!();
    for (script, said) in [
        ("body gait smooth", "line 1: a gait is `steady` or `animated`"),
        ("with gait spin 1", "line 1: this needs `body gait animated`"),
        ("body gait animated motion-table 0x09000007", "only DAT files have MotionTables"),
        ("body gait animated\nwith gait command fly 1", "line 2: `fly` is no command"),
    ] {
        sandbox.write("a.walk", script);
        sandbox.run("run a.walk").with_status(2).saying(said);
    }
}
