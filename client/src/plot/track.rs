//! What a plot keeps of each tick.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use doorstep_io::probing::Ticks;
use doorstep_physics::world::LANDBLOCK_SIZE;
use doorstep_replay::is_blocked;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Body, CellId, InputEvent, InputFrame, LandblockId, Position, Report, Simulation, State, Vec3};
use doorstep_tools::capture::APART;

/// Metres east and north of the world's corner, and the height.
pub type Point = [f64; 3];

/// Takes a point from a landblock's coordinates to the world's.
pub fn in_world(landblock: LandblockId, [x, y, z]: [f64; 3]) -> Point {
    let (column, row) = landblock.grid();
    [f64::from(column * LANDBLOCK_SIZE) + x, f64::from(row * LANDBLOCK_SIZE) + y, z]
}

/// What a body is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    Level,
    Sloping,
    Steep,
    Air,
}

/// One body after one tick.
#[derive(Clone, Copy)]
pub struct Sample {
    pub tick: u32,
    pub feet: Point,
    pub cell: CellId,
    pub footing: Footing,
    /// It did not walk here: it started, joined or teleported.
    pub arrived: bool,
    pub marked: bool,
    pub blocked: bool,
    /// The level normal of the obstacle that it met.
    pub contact: Option<[f64; 2]>,
}

impl Sample {
    /// A body that walked here, and may have met an obstacle with `collision_normal`.
    pub(super) fn new(tick: u32, body: &Body, collision_normal: Option<Vec3>) -> Self {
        let (position, normal) = (body.position, collision_normal.and_then(|normal| normal.horizontal().normalized()));
        Self {
            tick,
            feet: in_world(position.cell.landblock(), position.origin.to_f64()),
            cell: position.cell,
            footing: match body.contact {
                None => Footing::Air,
                Some(contact) if !contact.walkable => Footing::Steep,
                Some(contact) if contact.plane.normal.z.to_f64() < 0.99 => Footing::Sloping,
                Some(_) => Footing::Level,
            },
            arrived: false,
            marked: false,
            blocked: false,
            contact: normal.map(|normal| [normal.x.to_f64(), normal.y.to_f64()]),
        }
    }
}

/// One player's way through one run.
pub struct Track {
    /// What the legend calls it.
    pub name: String,
    /// Where another client said that the same body was. Those of ticks that the track lacks are not drawn.
    pub reported: Vec<Reported>,
    pub(super) samples: Vec<Sample>,
}

impl Track {
    /// The part of it in `ticks`.
    pub fn during(&self, ticks: &RangeInclusive<u32>) -> Self {
        let mut samples: Vec<_> = self.samples.iter().copied().filter(|sample| ticks.contains(&sample.tick)).collect();
        if let Some(first) = samples.first_mut() {
            first.arrived = true;
        }
        Self { name: self.name.clone(), reported: Vec::new(), samples }
    }

    /// Each reported position, with the index of our last sample of its tick.
    pub(super) fn reports(&self) -> impl Iterator<Item = (&Reported, usize)> {
        self.reported.iter().filter_map(|report| {
            let index = self.samples.partition_point(|sample| sample.tick <= report.tick).checked_sub(1)?;
            (self.samples[index].tick == report.tick).then_some((report, index))
        })
    }
}

/// Where another client said that a body was.
pub struct Reported {
    /// The tick after which it was there.
    pub tick: u32,
    /// The place.
    pub position: Position,
    /// What to write beside it, for one that deserves attention.
    pub label: Option<String>,
}

impl Reported {
    pub(super) fn feet(&self) -> Point {
        in_world(self.position.cell.landblock(), self.position.origin.to_f64())
    }
}

/// Gathers the tracks of a run.
pub struct Tracker {
    /// The numbers of the players followed, each with its samples.
    players: Vec<(u32, Vec<Sample>)>,
    ticks: Ticks,
    /// By player, what its inputs say of another client.
    reported: BTreeMap<u32, Vec<Reported>>,
}

impl Tracker {
    /// Follows the players with these numbers through `ticks`.
    pub fn new(players: Vec<u32>, ticks: Ticks) -> Self {
        Self {
            players: players.into_iter().map(|number| (number, Vec::new())).collect(),
            ticks,
            reported: BTreeMap::new(),
        }
    }

    /// Takes in a state, with the inputs and the reports of the tick that led to it.
    fn add(&mut self, state: &State, inputs: &[InputFrame], reports: &[Report]) -> Flow {
        for (number, samples) in self.players.iter_mut().filter(|_| self.ticks.contains(state.tick)) {
            let index = *number as usize;
            let Some(player) = state.players.get(index).filter(|player| player.present) else { continue };
            let report = reports.get(index).copied().unwrap_or_default();
            samples.push(Sample {
                arrived: samples.is_empty() || report.placed == Some(true),
                marked: inputs.get(index).is_some_and(|input| input.events.contains(&InputEvent::Mark)),
                blocked: is_blocked(player, &report),
                ..Sample::new(
                    state.tick,
                    &player.body,
                    report.attempt.and_then(|attempt| attempt.outcome.collision_normal),
                )
            });
        }
        if state.tick < self.ticks.last { Flow::Continue } else { Flow::Stop }
    }

    /// The tracks of those who were ever in the world, named after the run.
    pub fn finish(mut self, run: &str) -> Vec<Track> {
        self.players.retain(|(_, samples)| !samples.is_empty());
        let alone = matches!(self.players[..], [(0, _)]);
        let name = |number| if alone { run.to_owned() } else { format!("{run}, player {number}") };
        self.players
            .into_iter()
            .map(|(number, samples)| Track {
                name: name(number),
                reported: self.reported.remove(&number).unwrap_or_default(),
                samples,
            })
            .collect()
    }
}

impl Observer for Tracker {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        Ok(self.add(simulation.state(), &[], &[]))
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        for (number, _) in &self.players {
            for (position, distance) in tick.reported(*number as usize) {
                let label = (distance > APART).then(|| format!("{distance:.2} m apart"));
                self.reported.entry(*number).or_default().push(Reported { tick: tick.before.tick, position, label });
            }
        }
        Ok(self.add(tick.state(), tick.inputs, tick.simulation.reports()))
    }
}
