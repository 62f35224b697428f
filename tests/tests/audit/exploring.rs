//! What an exploration finds, and that nothing but its plan decides that.

use std::sync::Arc;

use doorstep_audit::{Invariant, WorldFaultKind};
use doorstep_physics::probe::Rule;
use doorstep_physics::world::Contents;
use doorstep_sim::{CellId, Landblock, LandblockId, MemoryWorld, WorldSource};
use doorstep_tools::explore::{Executor, Exploration, ExploreError, ExploreOptions, SingleThread, Worker};

use crate::{SHAFT, YARD, world};

const HOME: LandblockId = LandblockId(0xA9B4);

fn explore(world: &Arc<dyn WorldSource>, ticks: u64, start: Option<&str>) -> Exploration {
    let plan =
        ExploreOptions { seed: 7, ticks, start: start.map(|start| start.parse().unwrap()), ..Default::default() };
    plan.run(world, &mut SingleThread(Worker::new(world))).unwrap()
}

/// The home landblock of a world file alone, after `change`.
fn altered(text: &str, change: impl Fn(&mut Contents)) -> Arc<dyn WorldSource> {
    let mut contents = world(text).landblock(HOME).unwrap().contents().clone();
    change(&mut contents);
    Arc::new(MemoryWorld::from_iter([Landblock::new(HOME, contents)]))
}

fn kinds(found: &Exploration) -> Vec<WorldFaultKind> {
    found.world_faults.iter().map(|fault| fault.kind).collect()
}

/// Does the jobs last to first, with several benches in turn.
struct Backward(Vec<Worker>);

impl Executor for Backward {
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Worker, usize) -> T + Sync) -> Vec<T> {
        let mut results: Vec<_> = (0..count).rev().map(|number| job(&mut self.0[number % 3], number)).collect();
        results.reverse();
        results
    }
}

#[test]
fn walkers_open_the_door_and_find_the_cellar_in_whatever_order_they_walk() {
    let (yard, start) = (world(YARD), "0xA9B40013 [60 55 10]");
    let found = explore(&yard, 12_000, Some(start));
    assert_eq!((found.ticks, &found.discoveries[..], kinds(&found)), (12_000, &[][..], vec![]));
    assert!(found.cells.iter().filter(|cell| cell.is_indoor()).all(|cell| found.entered.contains(cell)));
    assert!([Rule::StepUp, Rule::Land, Rule::SlideAlongCrease].into_iter().all(|rule| found.rules.contains(rule)));

    let plan = ExploreOptions { seed: 7, ticks: 12_000, start: start.parse().ok(), ..Default::default() };
    assert_eq!(plan.run(&yard, &mut Backward((0..3).map(|_| Worker::new(&yard)).collect())), Ok(found));
}

#[test]
fn every_cell_with_room_is_started_in_and_the_rest_are_not_reached() {
    let rooms =
        "room = [{ x = [0, 4], y = [0, 4] }, { x = [6, 9], y = [0, 4] }, { x = [11, 15], y = [0, 4], height = 1 }]";
    let cells = |found: Exploration| (found.cells.len(), found.visited.into_iter().collect::<Vec<_>>());
    assert_eq!(cells(explore(&world(rooms), 500, None)), (3, vec![CellId(0xA9B4_0100), CellId(0xA9B4_0101)]));
    assert_eq!(cells(explore(&world(rooms), 500, Some("0xA9B40101 [7 2 0]"))), (3, vec![CellId(0xA9B4_0101)]));
}

#[test]
fn an_exploration_needs_somewhere_to_start() {
    let run =
        |text, plan: ExploreOptions| plan.run(&world(text), &mut SingleThread(Worker::new(&world(text)))).unwrap_err();
    assert_eq!(run("room = [{ x = [0, 4], y = [0, 4], height = 1 }]", ExploreOptions::default()), ExploreError::NoRoom);
    let far = LandblockId(0x0101);
    assert_eq!(
        run(SHAFT, ExploreOptions { landblock: Some(far), ..Default::default() }),
        ExploreError::NoLandblock(far)
    );
}

#[test]
fn a_post_that_the_physics_does_not_see_is_a_finding() {
    // A post that is registered only in the next room means nothing in the one where it stands.
    let rooms = "room = [{ x = [0, 3], y = [0, 3] }, { x = [3.1, 6], y = [0, 3] }]\ndoorway = [{ at = [3, 1.5] }]
        prop = [{ at = [2.9, 0.9], cylinder = [0.3, 2] }]";
    let blind = altered(rooms, |contents| {
        let mut post = contents.cells[0].objects.pop().unwrap();
        Arc::make_mut(&mut post.model).solid_throughout = false;
        contents.cells[1].objects.push(post);
        contents.cells[1].visible.clear();
    });
    let found = explore(&blind, 3000, None);
    let [discovery] = &found.discoveries[..] else { panic!("{:?}", found.discoveries) };
    assert_eq!(discovery.finding.invariant, Invariant::Overlap);
    assert!(discovery.count > 1 && discovery.shrunk.as_ref().unwrap().case.ticks() == discovery.finding.tick);
}

#[test]
fn a_pit_is_a_fault_of_the_world_unless_it_has_a_way_out() {
    let pit = |more: &str| {
        let rooms = "room = [{ x = [0, 9], y = [0, 3] }, { x = [0, 9], y = [0, 3], floor = -6, height = 5.7 }]";
        let text = format!("{rooms}\nfloor_opening = [{{ x = [2, 9], y = [0, 3] }}]\n{more}");
        let found = explore(&world(&text), 4000, Some("0xA9B40100 [1 1.5 0]"));
        assert!(found.discoveries.is_empty() && found.entered.contains(&CellId(0xA9B4_0101)));
        kinds(&found)
    };
    assert_eq!(pit(""), [WorldFaultKind::Pit]);
    assert_eq!(pit("block = [{ x = [8, 9], y = [0, 3], z = [-6, -3] }]"), []);
}

#[test]
fn portals_to_nowhere_are_faults_of_the_world() {
    let lost_cellar = altered(YARD, |contents| drop(contents.cells.remove(1)));
    let found = explore(&lost_cellar, 0, None);
    assert_eq!(kinds(&found), [WorldFaultKind::MissingCell]);
    assert!(found.world_faults[0].evidence.contains("0xA9B40101, which does not exist"));
    assert_eq!(
        kinds(&explore(&altered(YARD, |contents| contents.terrain = None), 0, None)),
        [WorldFaultKind::NoTerrain]
    );
}
