//! The work of checking and exploring goes by what is asked for, not by the size of the world.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use doorstep_audit::Auditor;
use doorstep_physics::world::{Contents, Terrain};
use doorstep_replay::StuckVerdict;
use doorstep_sim::{
    Body, BodySpec, Fx, Landblock, LandblockId, LoadError, Position, Simulation, Start, Vec3, WorldSource,
};
use doorstep_tools::explore::{ExploreOptions, SingleThread, Worker};

/// A level continent, which counts how often it is asked for a landblock.
#[derive(Default)]
struct Plain(AtomicUsize);

impl Plain {
    fn loads(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl WorldSource for Plain {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let terrain = Some(Terrain::new(id, [Fx::ONE; 81], [false; 81]).into());
        Some(Arc::new(Landblock::new(id, Contents { terrain, ..Contents::default() })))
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        Ok((0..255 * 255).filter_map(|index| LandblockId::at(index / 255, index % 255)).collect())
    }
}

#[test]
fn a_scattered_crowd_is_checked_without_loading_anything_twice() {
    let (plain, mut simulation) = (Arc::new(Plain::default()), Simulation::new(Arc::new(Plain::default())));
    for number in 0..300 {
        let cell = LandblockId::at(1 + number / 20 * 3, 1 + number % 20 * 3).unwrap().cell(1);
        simulation.add_player(BodySpec::default(), Start::Spawn(Position::new(cell, Vec3::int(9, 9, 1)))).unwrap();
    }
    let mut auditor = Auditor::new(plain.clone());
    assert_eq!(auditor.start(simulation.state()), None);
    assert_eq!(plain.loads(), 300 * 9);
    for _ in 0..3 {
        simulation.step(&[]).unwrap();
        assert_eq!(auditor.observe(&[], simulation.state(), simulation.reports()), Ok(None));
    }
    assert_eq!(plain.loads(), 300 * 9);
}

#[test]
fn a_small_exploration_of_a_continent_loads_little_of_it() {
    let plain = Arc::new(Plain::default());
    let world: Arc<dyn WorldSource> = plain.clone();
    let found = ExploreOptions { ticks: 2000, ..ExploreOptions::default() }
        .run(&world, &mut SingleThread(Worker::new(&world)))
        .unwrap();
    assert_eq!((found.ticks, found.cells.len()), (2000, 8 * 64));
    assert!(plain.loads() < 400, "{}", plain.loads());
}

#[test]
fn a_body_that_stays_stuck_is_not_searched_again_until_it_is_moved() {
    let mut hanging = BodySpec::default();
    hanging.mover.gravity = false;
    let (mut simulation, mut verdict) = (Simulation::new(Arc::new(Plain::default())), StuckVerdict::default());
    let in_the_air = Position::new(LandblockId(0x1010).cell(1), Vec3::int(9, 9, 5));
    simulation.add_player(hanging, Start::Body(Body::at(in_the_air))).unwrap();
    assert_eq!(verdict.is_stuck(&simulation, 0), Ok(true));
    // Only a new search could find that the body is now free to fall.
    simulation.step(&[]).unwrap();
    simulation.state_mut().players[0].body.velocity = Vec3::int(0, 0, -9);
    assert_eq!(verdict.is_stuck(&simulation, 0), Ok(true));
    simulation.step(&[]).unwrap();
    assert_eq!(verdict.is_stuck(&simulation, 0), Ok(false));
}
