//! Ports with planted faults get the right causes, and a faithful one gets none.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, LazyLock};

use doorstep_formats::{Answer, Query};
use doorstep_io::worlds::open_under;
use doorstep_physics::probe::{Experiment, Rule, Step, Verdict};
use doorstep_physics::tuning::Constant;
use doorstep_physics::world::{CellRef, Obstacle};
use doorstep_sim::{Fx, LandblockId, Rules, Simulation, Vec3, WorldSource};
use doorstep_tests::ports::{Bug, Port, with_undersides};
use doorstep_tests::{repository, town_folder};
use doorstep_tools::compare::{Comparison, Group, Referee, Ruling, Tally};
use doorstep_tools::explore::{CaseMaker, CasePlan, Question};

fn made(question: Question, landblocks: &[u16], count: usize) -> Vec<Query> {
    let plan =
        CasePlan { landblocks: landblocks.iter().copied().map(LandblockId).collect(), question, ..CasePlan::default() };
    CaseMaker::new(&TOWN, plan).unwrap().take(count).collect()
}

static TOWN: LazyLock<Arc<dyn WorldSource>> =
    LazyLock::new(|| with_undersides(&*open_under(town_folder().to_str(), None, Rules::ORIGINAL).unwrap().source));
static MOVES: LazyLock<Vec<Query>> = LazyLock::new(|| made(Question::Move, &[0xA9B4, 0xA9B5], 2000));
static TICKS: LazyLock<Vec<Query>> = LazyLock::new(|| made(Question::Tick, &[0xA9B4], 600));
static PLACEMENTS: LazyLock<Vec<Query>> = LazyLock::new(|| made(Question::Placement, &[0xA9B4], 300));

/// Also checks that every case is counted once, and that the manual has the name of every group.
fn judged(cases: &[Query], mut port: impl FnMut(&Query) -> Answer) -> Comparison {
    let (mut referee, mut tally) = (Referee::new(TOWN.clone()), Tally::default());
    cases.iter().for_each(|case| tally.add(case, &referee.judge(case, port(case)).unwrap()));
    let comparison = tally.explain(&mut [referee]);
    let ids: BTreeSet<_> = comparison.groups.iter().flat_map(|group| &group.ids).map(|id| id.to_string()).collect();
    assert_eq!(comparison.agreed + comparison.too_close + ids.len() as u64, cases.len() as u64);
    let manual = fs::read_to_string(repository("docs/compare.md")).unwrap();
    for Group { name, .. } in &comparison.groups {
        let patterns = Rule::ALL.iter().map(|rule| name.replace(rule.name(), "RULE"));
        let mut patterns = patterns.chain([name.replace("cylinder", "SURFACE")]);
        assert!(patterns.any(|pattern| manual.contains(&format!("`{pattern}`"))), "{name} is not in the manual");
    }
    comparison
}

fn groups_of(cases: &[Query], bugs: &[Bug]) -> Vec<Group> {
    let mut port = Port::new(TOWN.clone(), bugs);
    judged(cases, |case| port.answer(case)).groups
}

/// The names of the groups that are proved, in alphabetical order.
fn proved(groups: &[Group]) -> Vec<&str> {
    Vec::from_iter(BTreeSet::from_iter(groups.iter().filter(|group| group.proved).map(|group| &*group.name)))
}

/// A port that departs from Doorstep inside the physics. It compares motion with 0, with noise as from rounding.
#[derive(Default)]
struct Departing {
    omitted: &'static [Step],
    constant: Option<(Constant, Fx)>,
    /// The noise of each close call, if it has any.
    noise: Option<Cell<u64>>,
}

impl Experiment for Departing {
    fn does(&self, step: Step) -> bool {
        !self.omitted.contains(&step)
    }

    fn constant(&self, constant: Constant) -> Fx {
        self.constant.filter(|&(changed, _)| changed == constant).map_or(constant.value(), |(_, value)| value)
    }

    fn verdict(&self, _: Rule, verdict: Verdict) -> Verdict {
        verdict
    }

    fn exceeds_margin(&self, motion: Fx, _: Vec3) -> bool {
        let Some(noise) = &self.noise else { return motion > Fx::lit("0.00001") };
        noise.set(noise.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        motion + Fx::from_bits(noise.get() as i64 >> 48) > Fx::ZERO
    }

    fn obstacles<'a>(&'a self, _: &CellRef<'a>, registered: &'a [Obstacle]) -> &'a [Obstacle] {
        registered
    }
}

fn judge_departing(cases: &[Query], port: &Departing) -> Comparison {
    let mut simulation = Simulation::new(TOWN.clone());
    judged(cases, |case| {
        let (body, outcome) = case.resolve_altered(&mut simulation, port).unwrap();
        Answer::of(&body, &outcome)
    })
}

#[test]
fn an_experiment_that_changes_nothing_gives_the_same_bits() {
    let mut simulation = Simulation::new(TOWN.clone());
    for case in MOVES.iter().chain(&*TICKS).chain(&*PLACEMENTS) {
        assert_eq!(case.resolve_altered(&mut simulation, &Departing::default()), case.resolve(&mut simulation));
    }
}

#[test]
fn a_port_with_no_margins_or_with_the_games_placement_is_not_blamed() {
    let noisy = judge_departing(&MOVES, &Departing { noise: Some(Cell::new(1)), ..Departing::default() });
    let omitted = &[Step::PushOutAcrossPlanes, Step::PlaceHigher];
    for comparison in [noisy, judge_departing(&PLACEMENTS, &Departing { omitted, ..Departing::default() })] {
        assert!(comparison.groups.is_empty() && comparison.too_close > 0, "{comparison:#?}");
    }
}

#[test]
fn several_faults_at_once_are_each_proved() {
    let groups = groups_of(&MOVES, &[Bug::LocalPlane, Bug::NoStepUp, Bug::NoCylinders]);
    assert_eq!(proved(&groups), ["cylinder-skipped", "local-plane", "no-step-up"], "{groups:#?}");
    let groups = groups_of(&MOVES, &[Bug::ShellIndoors, Bug::NoEdgeSlide]);
    assert_eq!(proved(&groups), ["no-edge-slide", "shell-indoors"], "{groups:#?}");

    let omitted = &[Step::GoBackFirst, Step::NormaliseSlidingNormal, Step::TestOtherCells];
    let groups = judge_departing(&MOVES, &Departing { omitted, noise: Some(Cell::new(1)), constant: None }).groups;
    assert_eq!(proved(&groups), ["edge-slide-undone", "other-cells", "sliding-normal-length"], "{groups:#?}");
    assert!(groups.iter().any(|group| group.cause.ends_with("Look in `edge_slide`.")));
}

#[test]
fn a_constant_that_is_off_is_given_with_their_value() {
    let port = Departing { constant: Some((Constant::Gravity, Fx::int(12))), ..Departing::default() };
    let groups = judge_departing(&TICKS, &port).groups;
    assert_eq!((proved(&groups), groups.len()), (vec!["gravity"], 1), "{groups:#?}");
    assert!(groups[0].cause.contains(" is about 12 in their physics, and should be 9.8."), "{}", groups[0].cause);
    assert_eq!(proved(&groups_of(&TICKS, &[Bug::NoFriction])), ["friction"]);
}

#[test]
fn an_object_that_stands_elsewhere_is_named_with_its_offset() {
    let groups = groups_of(&made(Question::Move, &[0x0163], 600), &[Bug::MovedFurniture]);
    assert_eq!(proved(&groups), ["object-moved"], "{groups:#?}");
    let cause = &groups.iter().find(|group| group.proved).unwrap().cause;
    assert!(cause.contains("object 0x0163/") && cause.contains("stands 0.224 m south-east"), "{cause}");
}

#[test]
fn a_fault_that_no_change_gives_is_not_proved_and_has_evidence() {
    let mut port = Port::new(TOWN.clone(), &[]);
    let groups = judged(&MOVES[..100], |case| {
        let mut answer = port.answer(case);
        answer.position.origin.z -= Fx::lit("0.005");
        answer
    })
    .groups;
    assert_eq!(Vec::from_iter(groups.iter().map(|it| (&*it.name, it.proved))), [("unexplained-position", false)]);
    assert!(groups[0].example.evidence.iter().any(|line| line.contains("0.005 m down from ours")), "{groups:#?}");

    let groups = groups_of(&MOVES[..500], &[Bug::FirstFloor]);
    assert!(!groups.is_empty() && proved(&groups).is_empty(), "{groups:#?}");
}

#[test]
fn a_missing_ring_search_is_proved_on_placements() {
    let port = Departing { omitted: &[Step::Run(Rule::RingSearch)], ..Departing::default() };
    assert_eq!(proved(&judge_departing(&PLACEMENTS, &port).groups), ["no-ring-search"]);
}

#[test]
fn no_case_leads_into_a_missing_landblock_unless_asked() {
    let count_at_edge = |at_world_edge| {
        let cases = CaseMaker::new(&TOWN, CasePlan { at_world_edge, ..CasePlan::default() }).unwrap().take(1500);
        let leaves = |case: &Query| {
            let end = case.body.position.cell.rehome(case.target).filter(|_| !case.body.position.cell.is_indoor());
            end.is_some_and(|(cell, _)| TOWN.landblock(cell.landblock()).is_none())
        };
        cases.filter(leaves).count()
    };
    assert_eq!(count_at_edge(false), 0);
    assert!(count_at_edge(true) > 0);
}

#[test]
fn cases_are_spread_over_rules_and_cells_and_read_back_as_they_were_made() {
    let (mut simulation, mut counts) = (Simulation::new(TOWN.clone()), [0; Rule::ALL.len()]);
    for case in MOVES.iter().chain(&*TICKS).chain(&*PLACEMENTS) {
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
    assert_eq!(referee.judge(&at_wall("0.959"), theirs).unwrap().ruling, Ruling::Wrong);
}
