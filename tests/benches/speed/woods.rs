//! What generated scenery adds to a tick.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use doorstep::timing::wandering;
use doorstep_physics::world::{CELL_SIZE, Contents};
use doorstep_sim::{
    Angle, Body, BodySpec, CellId, InputFrame, Landblock, MemoryWorld, Position, Simulation, Start, Vec3, WorldSource,
};
use doorstep_tests::repository;

use crate::scale::in_turns;

/// How many of the most crowded land cells are walked in.
const CELLS: usize = 10;
/// A walk is short, so that it stays near the cell that it starts in.
const TICKS: u32 = 60;

pub fn against_open_ground() {
    let woods = doorstep_io::worlds::open(repository("tests/data/woods").to_str(), None).unwrap().source;
    let landblocks: Vec<_> = woods.landblock_ids().unwrap().into_iter().filter_map(|id| woods.landblock(id)).collect();
    let mut crowding = BTreeMap::<CellId, usize>::new();
    for landblock in &landblocks {
        for solid in landblock.scenery().filter_map(|(owner, _)| landblock.solid(owner)) {
            *crowding.entry(solid.home).or_default() += 1;
        }
    }
    let mut densest = Vec::from_iter(crowding);
    densest.sort_by_key(|&(_, count)| Reverse(count));
    densest.truncate(CELLS);

    let cleared = |landblock: &Arc<Landblock>| {
        Landblock::new(landblock.id(), Contents { scenery: Vec::new(), ..landblock.contents().clone() })
    };
    let open: MemoryWorld = landblocks.iter().map(cleared).collect();
    let starts: Vec<_> =
        densest.iter().flat_map(|&(cell, _)| starts_in(cell, &woods.landblock(cell.landblock()).unwrap())).collect();
    let mut walks = [Walks::new(Arc::new(open), &starts), Walks::new(woods, &starts)];
    let [open, wooded] = in_turns::<2>(|which| walks[which].time());
    let (most, least, ratio) = (densest[0].1, densest[CELLS - 1].1, wooded / open);
    println!("  {open:.0} ns a tick on the same ground, cleared");
    println!("  {wooded:.0} ns among {least} to {most} solid objects a land cell, {ratio:.2} times");
}

/// Every 4 m across a land cell, facing all ways.
fn starts_in(cell: CellId, landblock: &Landblock) -> Vec<Position> {
    let (column, row) = cell.grid();
    let start = |number: i32| {
        let point = Vec3::int(column % 8 * CELL_SIZE + number / 6 * 4 + 2, row % 8 * CELL_SIZE + number % 6 * 4 + 2, 0);
        let height = landblock.terrain()?.ground(cell, point)?.plane.height_at(point);
        let heading = Angle((number as u32).wrapping_mul(0x9E37_79B9));
        Some(Position { heading, ..Position::new(cell, point + Vec3::vertical(height)) })
    };
    (0..36).filter_map(start).collect()
}

struct Walks {
    simulation: Simulation,
    walks: Vec<(Body, Vec<InputFrame>)>,
}

impl Walks {
    fn new(world: Arc<dyn WorldSource>, starts: &[Position]) -> Self {
        let (mut simulation, mut walks) = (Simulation::new(world), Vec::new());
        simulation.streamer_mut().make_room_for(usize::MAX);
        for (number, &start) in starts.iter().enumerate() {
            simulation.state_mut().players.clear();
            // A start deep inside a rock is refused.
            if simulation.add_player(BodySpec::default(), Start::Spawn(start)).is_ok() {
                walks.push((
                    simulation.state().players[0].body,
                    (0..TICKS).map(|tick| wandering(number, tick)).collect(),
                ));
            }
        }
        simulation.state_mut().players.clear();
        simulation.add_player(BodySpec::default(), Start::Spawn(walks[0].0.position)).unwrap();
        Self { simulation, walks }
    }

    /// The mean time of a tick and the hash of its state, in nanoseconds.
    fn time(&mut self) -> f64 {
        let began = Instant::now();
        for (start, inputs) in &self.walks {
            self.simulation.state_mut().players[0].body = *start;
            for input in inputs {
                self.simulation.step(std::slice::from_ref(input)).unwrap();
                black_box(self.simulation.state().hash().whole());
            }
        }
        began.elapsed().as_secs_f64() * 1e9 / self.walks.len() as f64 / f64::from(TICKS)
    }
}
