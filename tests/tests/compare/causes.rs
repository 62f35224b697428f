//! Ports with planted faults get the right causes, and a sound one gets none.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use doorstep_formats::{Answer, Query};
use doorstep_io::worlds::open_under;
use doorstep_physics::probe::Rule;
use doorstep_sim::{BodySpec, Fx, Rules, Simulation, Vec3, WorldSource};
use doorstep_tests::ports::{Bug, Port, with_undersides};
use doorstep_tests::town_folder;
use doorstep_tools::compare::{Field, Group, Referee, Ruling, Tally};
use doorstep_tools::explore::CaseMaker;

/// The faults that real clients shipped, with the names of their groups.
const SHIPPED: [(Bug, &str); 6] = [
    (Bug::LocalPlane, "local-plane"),
    (Bug::OtherCells, "other-cells"),
    (Bug::FirstFloor, "first-floor"),
    (Bug::ShellIndoors, "shell-indoors"),
    (Bug::NoStepUp, "no-step-up"),
    (Bug::NoEdgeSlide, "no-edge-slide"),
];

fn made(whole_ticks: bool) -> Vec<Query> {
    let landblocks = [0xA9B4, 0xA9B5].map(doorstep_sim::LandblockId);
    CaseMaker::new(&TOWN, &landblocks, BodySpec::default(), whole_ticks, 1).unwrap().take(2000).collect()
}

static TOWN: LazyLock<Arc<dyn WorldSource>> =
    LazyLock::new(|| with_undersides(&*open_under(town_folder().to_str(), None, Rules::ORIGINAL).unwrap().source));
static MOVES: LazyLock<Vec<Query>> = LazyLock::new(|| made(false));
static TICKS: LazyLock<Vec<Query>> = LazyLock::new(|| made(true));

fn judged(cases: &[Query], mut port: impl FnMut(&Query) -> Answer) -> Vec<Group> {
    let (mut referee, mut tally) = (Referee::new(TOWN.clone()), Tally::default());
    cases.iter().for_each(|case| tally.add(case, &referee.judge(case, port(case)).unwrap()));
    let groups = tally.groups();
    assert_eq!(
        tally.agreed + tally.too_close + groups.iter().map(|group| group.count).sum::<u64>(),
        cases.len() as u64
    );
    groups
}

fn groups_of(cases: &[Query], bugs: &[Bug]) -> Vec<Group> {
    let mut port = Port::new(TOWN.clone(), bugs);
    judged(cases, |case| port.answer(case))
}

fn names(groups: &[Group]) -> Vec<&str> {
    groups.iter().map(|group| &*group.name).collect()
}

/// The first groups are those of the planted faults, no other shipped fault is blamed, and each has at most four.
#[track_caller]
fn check(planted: &[(Bug, &str)]) {
    let groups = groups_of(&MOVES, &Vec::from_iter(planted.iter().map(|&(bug, _)| bug)));
    let (found, wanted) = (names(&groups), BTreeSet::from_iter(planted.iter().map(|&(_, name)| name)));
    let blamed = SHIPPED.iter().map(|&(_, name)| name).filter(|name| found.contains(name));
    assert_eq!(BTreeSet::from_iter(blamed), wanted, "{found:?}");
    assert_eq!(BTreeSet::from_iter(found[..planted.len()].iter().copied()), wanted, "{found:?}");
    assert!(found.len() <= 4 * planted.len(), "{found:?}");
}

#[test]
fn a_sound_port_with_32_bit_inputs_is_not_blamed() {
    assert_eq!(names(&groups_of(&MOVES, &[])), [""; 0]);
    assert_eq!(names(&groups_of(&TICKS, &[])), [""; 0]);
}

#[test]
fn each_shipped_fault_is_named() {
    SHIPPED.iter().for_each(|&fault| check(&[fault]));
}

#[test]
fn two_shipped_faults_at_once_are_both_named() {
    for (first, second) in [(0, 1), (0, 2), (1, 4), (3, 5)] {
        check(&[SHIPPED[first], SHIPPED[second]]);
    }
}

#[test]
fn a_fault_with_no_name_is_placed_by_its_circumstances() {
    let groups = groups_of(&MOVES, &[Bug::NoCylinders, Bug::NoBounce]);
    assert_eq!(BTreeSet::from_iter(names(&groups)), ["pos-cylinder", "velocity-bounce"].into());
    assert_eq!(names(&groups_of(&TICKS, &[Bug::NoFriction])), ["pos-friction"]);
}

#[test]
fn an_error_in_every_answer_is_one_group() {
    let mut port = Port::new(TOWN.clone(), &[]);
    let groups = judged(&MOVES[..500], |case| {
        let mut answer = port.answer(case);
        answer.position.origin.z -= Fx::lit("0.005");
        answer
    });
    assert_eq!(names(&groups), ["pos-anywhere"]);
}

#[test]
fn a_group_says_where_their_body_ended() {
    let group = groups_of(&MOVES, &[Bug::OtherCells]).remove(0);
    assert!(group.fields.contains(&Field::Pos));
    assert!(group.example.details.iter().any(|line| line.contains("in testing the neighbouring cell")), "{group:?}");
    let group = groups_of(&MOVES, &[Bug::ShellIndoors]).remove(0);
    assert!(
        group.example.details.iter().any(|line| line.contains("the underside of the building's shell")),
        "{group:?}"
    );
    assert_eq!(groups_of(&MOVES, &[Bug::NoEdgeSlide])[0].rule, Some(Rule::PrecipiceSlide));
}

#[test]
fn cases_are_spread_over_rules_and_cells_and_read_back_as_they_were_made() {
    let (mut simulation, mut counts) = (Simulation::new(TOWN.clone()), [0; Rule::ALL.len()]);
    for case in MOVES.iter().chain(&*TICKS) {
        let read = Query::parse("cases", case.line, &case.to_json().to_string()).unwrap().unwrap();
        assert_eq!(&read, case);
        case.resolve(&mut simulation).unwrap().1.rules.iter().for_each(|rule| counts[rule as usize] += 1);
    }
    for rule in [Rule::RestOnCylinder, Rule::RestOnSphere, Rule::CliffSlide, Rule::PrecipiceSlide, Rule::WalkOff] {
        assert!(counts[rule as usize] >= 10, "{rule}: {}", counts[rule as usize]);
    }
    let rooms = BTreeSet::from_iter(MOVES.iter().map(|case| case.body.position.cell).filter(|cell| cell.is_indoor()));
    assert!(rooms.len() >= 33, "of 36 rooms, only {rooms:?}");
}

#[test]
fn a_case_that_rounding_decides_is_too_close_and_its_neighbour_is_not() {
    // A move of exactly two radii has two sub-steps or three, as rounding has it. At a wall that shows.
    let mut referee = Referee::new(TOWN.clone());
    let at_wall = |length: &str| {
        let text = r#"{"cell": "0x0163010E", "from": [11.9, -19.5, 1.3], "to": [11.9, 0, 1.3]}"#;
        let mut case = Query::parse("case", 1, text).unwrap().unwrap();
        case.target = case.body.position.origin + Vec3::new(Fx::ZERO, Fx::lit(length), Fx::ZERO);
        case
    };
    let theirs = referee.answer(&at_wall("0.96002")).unwrap();
    assert_eq!(referee.judge(&at_wall("0.95999"), theirs).unwrap().ruling, Ruling::TooClose);
    assert!(matches!(referee.judge(&at_wall("0.959"), theirs).unwrap().ruling, Ruling::Wrong(_)));
}
