//! Shrunk runs are short and plain, and still show their problem.

use std::sync::Arc;

use doorstep_audit::Invariant;
use doorstep_replay::{Flow, Tick};
use doorstep_script::{Runner, Script};
use doorstep_sim::WorldSource;
use doorstep_tools::shrink::{Case, Problem, Shrunk, shrink};

use crate::{INTO_THE_SHAFT, SHAFT, YARD, audit, world};

const INTO_THE_HUT: &str = "
spawn 0xA9B40013 [50.123 50.456 10]
run 2.5
goto 66 46
jump 0.7
hold forward turn-left for 50
goto 60 54
select Door
use
goto 60.2 61
goto 62 59
";

fn shrunk(world: &Arc<dyn WorldSource>, script: &str, keep: Option<&str>) -> Option<Shrunk> {
    let (script, mut ticks) = (Script::parse("script", script).unwrap(), Vec::new());
    let mut driver = script.start(world.clone()).unwrap();
    let mut note = |tick: &mut Tick<'_>| {
        ticks.push(tick.inputs.to_vec());
        Ok(Flow::Continue)
    };
    driver.run(&mut Runner::new(&script), &mut [&mut note]).unwrap();
    let problem = keep.map_or(Problem::Invariant, |keep| Problem::Condition(keep.parse().unwrap()));
    shrink(world, Case::new(driver.opening().clone(), ticks), problem).unwrap()
}

/// The first word of each line.
fn verbs(script: &str) -> Vec<&str> {
    script.lines().filter_map(|line| line.split(' ').next()).collect()
}

#[test]
fn a_walk_into_a_room_shrinks_to_one_step_from_a_spawn() {
    let yard = world(YARD);
    let script = shrunk(&yard, INTO_THE_HUT, Some("cell 0xA9B40100")).unwrap().script().to_string();
    assert!(
        script.starts_with("spawn 0xA9B40102 [60 5") && script.ends_with(" for 1\nexpect cell 0xA9B40100\n"),
        "{script}"
    );
    assert!(script.contains("with toggled") && !script.contains("selected"), "{script}");
    assert_eq!(audit(&yard, &script), None);
}

#[test]
fn a_whole_body_state_is_kept_when_a_spawn_would_lose_the_problem() {
    let rising = "start 0xA9B40013 [60 50 40]\nwith velocity [0.37 0 19.1234567]\nwait 40";
    let script = shrunk(&world(YARD), rising, Some("z above 50")).unwrap().script().to_string();
    assert_eq!(verbs(&script), ["start", "with", "wait", "expect"], "{script}");
    assert!(script.contains("wait 1\n"), "{script}");
}

#[test]
fn players_who_have_no_part_in_the_problem_are_dropped() {
    let player = |number, x, goal| format!("player {number}\nspawn 0xA9B40013 [{x} 50 10]\ngoto {goal} 50\n");
    let three = format!("solid-players\n{}{}{}", player(0, 52, 50), player(1, 60, 66), player(2, 64, 64));
    let script = shrunk(&world(YARD), &three, Some("blocked")).unwrap().script();
    assert_eq!(script.players(), 2, "{script}");
    assert_eq!(audit(&world(YARD), &script.to_string()), None);
}

#[test]
fn a_stuck_body_starts_free_and_ends_stuck() {
    let shaft = world(SHAFT);
    let shrunk = shrunk(&shaft, INTO_THE_SHAFT, Some("stuck")).unwrap();
    let script = shrunk.script().to_string();
    assert_eq!(verbs(&script), ["spawn", "wait", "expect"], "{script}");
    assert!(shrunk.before.tick > 400 && (1..30).contains(&shrunk.case.ticks()), "{script}");
    let finding = audit(&shaft, &script).unwrap();
    assert_eq!((finding.invariant, finding.tick), (Invariant::Stuck, shrunk.case.ticks()));
}

#[test]
fn a_run_without_the_problem_is_not_shrunk() {
    for keep in [None, Some("cell 0xA9B40101"), Some("present")] {
        assert_eq!(shrunk(&world(YARD), INTO_THE_HUT, keep), None);
    }
}
