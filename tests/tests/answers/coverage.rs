//! A check says what it covered, and does not pass if that is nothing.

use doorstep_tests::sandbox;
use doorstep_tests::sandbox::Said;

#[test]
fn a_run_says_what_it_tested() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "always grounded\nrepeat 3\nwait 2\nexpect outdoors\nend\nalways off\nleave\nwait 5");
    let result = sandbox.run("run a.walk --check --json").json();
    assert_eq!(result["expectations"], 2);
    sandbox.write("a.walk", "wait 4");
    sandbox.run("run a.walk").saying("tested 0 expectations;");
    sandbox.run("run a.walk --check").saying("the invariants on 4 ticks");
    sandbox.run("replay a.walk --check").saying("the invariants on 4 ticks");
}

#[test]
fn the_invariants_do_not_pass_with_no_player() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "absent\nwait 4");
    sandbox.run("run a.walk").with_status(0);
    for line in ["run a.walk --check", "replay a.walk --check"] {
        sandbox.run(line).with_status(2).saying("nothing to check");
    }
    sandbox.run("explore --ticks 0").with_status(2);
}

#[test]
fn a_recording_that_lost_every_tick_agrees_with_nothing() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "hold forward 10");
    sandbox.run("run a.walk --record a.rec").with_status(0);
    let whole = std::fs::read(sandbox.path("a.rec")).unwrap();
    let is_empty = |length: &usize| {
        sandbox.write("cut.rec", &whole[..*length]);
        sandbox.run("info cut.rec").out.contains(" 0 (0.0 s)")
    };
    (1..whole.len()).rev().step_by(16).find(is_empty).expect("some cut leaves the header and no tick");
    for line in ["replay cut.rec", "trace cut.rec", "info cut.rec --check", "diff cut.rec cut.rec", "triage cut.rec"] {
        sandbox.run(line).with_status(2).saying("cut short before its first tick");
    }
}

#[test]
fn info_checks_what_it_is_given() {
    let sandbox = sandbox!();
    sandbox.write("a.walk", "expect indoors");
    sandbox.run("info a.walk --check").with_status(1).saying("expected indoors");
    sandbox.write("empty.toml", "");
    assert_ne!(sandbox.run("info --world empty.toml --check").status, 0);
}

#[test]
fn reach_refuses_a_gait_that_it_does_not_use() {
    Said::by(sandbox!().command("reach --body").arg("gait animated")).with_status(2).saying("steady gait");
}
