//! Timing transitions and ticks on one thread. `doorstep bench` and `cargo bench` share it.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use doorstep_formats::Query;
use doorstep_physics::math::Hasher;
use doorstep_physics::world::CellLookup;
use doorstep_sim::{
    Body, BodySpec, Fx, InputEvent, InputFrame, LandblockId, Mover, Simulation, Start, Streamer, Vec3, WorldSource,
    resolve,
};

/// Passes are repeated for this long, and at least [`LEAST_PASSES`] times.
const MEASURING_TIME: Duration = Duration::from_secs(1);
const LEAST_PASSES: usize = 5;
/// How many ticks each body wanders for.
const WANDER_TICKS: u32 = 300;

/// A transition to time.
pub struct Move {
    mover: Mover,
    body: Body,
    target: Vec3,
}

impl From<&Query> for Move {
    fn from(query: &Query) -> Self {
        Self { mover: query.mover, body: query.body, target: query.target }
    }
}

/// The median time of a pass of `work`, in nanoseconds for each of the `items` that a pass deals with.
/// One pass comes first to warm the caches, and is not counted.
pub fn nanoseconds_each(items: usize, mut work: impl FnMut()) -> f64 {
    work();
    let (began, mut passes) = (Instant::now(), Vec::new());
    while passes.len() < LEAST_PASSES || began.elapsed() < MEASURING_TIME {
        let start = Instant::now();
        work();
        passes.push(start.elapsed());
    }
    passes.sort();
    passes[passes.len() / 2].as_secs_f64() * 1e9 / items as f64
}

/// The mean time of a transition and its commit over `moves`, in nanoseconds. Each starts from its own body, and
/// nothing is kept from one to the next but the loaded landblocks.
pub fn time_transitions(world: Arc<dyn WorldSource>, moves: &[Move]) -> Result<f64> {
    let mut streamer = Streamer::new(world);
    for next in moves {
        streamer.with(|world| resolve(world, &next.mover, &mut { next.body }, next.target))?;
    }
    Ok(nanoseconds_each(moves.len(), || {
        for next in black_box(moves) {
            let mut body = next.body;
            black_box((resolve(streamer.world(), &next.mover, &mut body, next.target).ok(), &body));
        }
    }))
}

/// What wanderer `number` does on `tick`: it never stops, changes its pace and its bend each second, and now and then jumps.
pub fn wandering(number: usize, tick: u32) -> InputFrame {
    let mut hasher = Hasher::default();
    hasher.count(number);
    hasher.word(tick / 30);
    let [bend, pace, jump, ..] = hasher.finish().to_le_bytes();
    let mut events = Vec::new();
    if tick.is_multiple_of(30) {
        events.push(InputEvent::RunRate(Fx::int(1 + i32::from(pace % 3))));
        if jump < 24 {
            events.push(InputEvent::Jump(Fx::ONE / 4));
        }
    }
    InputFrame {
        forward: InputFrame::FULL,
        look: (i16::from(bend) - 128) * 6,
        run: pace >= 64,
        events,
        ..InputFrame::IDLE
    }
}

/// One player that wanders for ten seconds from each of some starts in turn.
pub struct Wanders {
    simulation: Simulation,
    walks: Vec<(Body, Vec<InputFrame>)>,
}

impl Wanders {
    /// Wanders from `starts`, each with its own inputs.
    pub fn new(world: Arc<dyn WorldSource>, starts: impl IntoIterator<Item = Start>) -> Result<Self> {
        let (mut simulation, mut walks) = (Simulation::new(world), Vec::new());
        for (number, start) in starts.into_iter().enumerate() {
            simulation.state_mut().players.clear();
            simulation.add_player(BodySpec::default(), start)?;
            walks.push((
                simulation.state().players[0].body,
                (0..WANDER_TICKS).map(|tick| wandering(number, tick)).collect(),
            ));
        }
        simulation.streamer_mut().make_room_for(usize::MAX);
        Ok(Self { simulation, walks })
    }

    /// Loads these landblocks too, whether or not anyone goes there.
    pub fn load(&mut self, ids: impl Iterator<Item = LandblockId>) -> Result<()> {
        let streamer = self.simulation.streamer_mut();
        ids.into_iter().try_for_each(|id| streamer.ask(|view| view.landblock(id).is_some()).map(drop))?;
        Ok(())
    }

    /// The moves that the wanders try.
    pub fn moves(&mut self) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.run(|before, simulation| {
            let mover = simulation.state().players[0].spec.mover;
            let moved = simulation.reports()[0].attempt.filter(|_| !simulation.reports()[0].jumped);
            moves.extend(moved.map(|attempt| Move { mover, body: *before, target: attempt.target }));
        })?;
        Ok(moves)
    }

    /// The mean time of a whole tick and the hash of its state, in nanoseconds.
    pub fn time_ticks(&mut self) -> Result<f64> {
        self.run(|_, _| {})?;
        Ok(nanoseconds_each(self.walks.len() * WANDER_TICKS as usize, || {
            let _ = self.run(|_, simulation| {
                black_box(simulation.state().hash().whole());
            });
        }))
    }

    fn run(&mut self, mut after_tick: impl FnMut(&Body, &Simulation)) -> Result<()> {
        for (start, inputs) in &self.walks {
            self.simulation.state_mut().players[0].body = *start;
            for input in inputs {
                let before = self.simulation.state().players[0].body;
                self.simulation.step(std::slice::from_ref(input))?;
                after_tick(&before, &self.simulation);
            }
        }
        Ok(())
    }
}
