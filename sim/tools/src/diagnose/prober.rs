//! Turns a tick's events, and the world around its bodies, into probe lines.

use doorstep_physics::math::Vec3;
use doorstep_physics::probe::{Event, Probe};
use doorstep_physics::stream::{Simulation, Streamer};
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::{CellId, EnvCell, FLOOR_REACH, Hit, Owner, World};

use super::floors::indoor_cell;
use super::{FloorMiss, ProbeKind, ProbeLine, ProbeSet, Reading, walkable_polygons};

/// Makes the lines of the probes that are on. It only reads a simulation, so it cannot change one.
#[derive(Clone, Debug, Default)]
pub struct Prober {
    /// The probes that are on. It may change between ticks.
    pub set: ProbeSet,
    /// How many of the landblocks used so far have been told of, by each of the two probes of loaded cells. So one
    /// that is turned on late catches up.
    announced: [usize; 2],
}

impl Prober {
    /// A prober for a new run.
    pub fn new(set: ProbeSet) -> Self {
        Self { set, announced: [0; 2] }
    }

    /// The lines of the tick that `simulation` has just taken, in which [`Simulation::step_probed`] gave `probes`.
    pub fn lines(&mut self, simulation: &Simulation, probes: &[Probe]) -> Vec<ProbeLine> {
        let (state, world) = (simulation.state(), simulation.streamer().world());
        let mut lines = self.loaded_cells(simulation.streamer(), state.tick);
        let mut rest = probes;
        for (player, number) in state.players.iter().zip(0..) {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|probe| probe.body == number));
            let mut readings = self.of_events(world, player.body.position.cell, own.iter().map(|probe| &probe.event));
            if player.present {
                readings.extend(self.of_floor(world, &player.spec.scaled_mover(), &player.body));
            }
            lines.extend(readings.into_iter().map(|reading| ProbeLine {
                tick: state.tick,
                body: Some(number),
                reading,
            }));
        }
        lines
    }

    /// The lines of a single transition, which gave `events` and left `body` as it is. No time passes: all are of tick 0.
    pub fn lines_of_move(
        &mut self,
        streamer: &Streamer,
        mover: &Mover,
        body: &Body,
        events: &[Event],
    ) -> Vec<ProbeLine> {
        let mut lines = self.loaded_cells(streamer, 0);
        let mut readings = self.of_events(streamer.world(), body.position.cell, events.iter());
        readings.extend(self.of_floor(streamer.world(), mover, body));
        lines.extend(readings.into_iter().map(|reading| ProbeLine { tick: 0, body: Some(0), reading }));
        lines
    }

    /// The lines about the cells that have been loaded since it last gave any.
    pub fn loaded_cells(&mut self, streamer: &Streamer, tick: u32) -> Vec<ProbeLine> {
        let probes =
            [(ProbeKind::CellCache, cell_cache as fn(&EnvCell) -> Reading), (ProbeKind::FloorPolygons, floors)];
        let mut lines = Vec::new();
        for ((kind, read), announced) in probes.into_iter().zip(&mut self.announced) {
            if self.set.contains(kind) {
                let fresh = streamer.used().iter().skip(std::mem::replace(announced, streamer.used().len()));
                let cells = fresh.filter_map(|&(id, _)| streamer.world().get(id)).flat_map(|new| &new.contents().cells);
                lines.extend(cells.map(|cell| ProbeLine { tick, body: None, reading: read(cell) }));
            }
        }
        lines
    }

    fn of_events<'e>(&self, world: &World, mut here: CellId, events: impl Iterator<Item = &'e Event>) -> Vec<Reading> {
        let on = |kind| self.set.contains(kind);
        let read = events.filter_map(|event| match *event {
            Event::Begin { from: position, .. }
            | Event::Place { at: position }
            | Event::SubStepEnd { position, .. } => {
                here = position.cell;
                None
            }
            Event::Resolve { from, target, ok, result, grounded, collision_normal, hit } if on(ProbeKind::Resolve) => {
                Some(Reading::Resolve { from, target, result, ok, grounded, collision_normal, hit })
            }
            Event::CellTransit { from, to } if on(ProbeKind::CellTransit) => Some(Reading::CellTransit { from, to }),
            Event::Met { cell, how, hit } if on(ProbeKind::Building) => {
                matches!(hit.owner, Owner::Building(..) | Owner::Static(..)).then_some(Reading::Building {
                    cell,
                    how,
                    hit,
                })
            }
            Event::TreeQuery {
                owner: Owner::Cell(cell),
                path,
                centre,
                local,
                local_previous,
                radius,
                hit,
                verdict,
                ..
            } if on(ProbeKind::IndoorBsp) => {
                let polygon = hit.and_then(|hit| stored_polygon(world, cell, hit));
                Some(Reading::IndoorBsp { cell, centre, local, local_previous, radius, verdict, path, polygon })
            }
            Event::OtherCell { primary, cell, verdict } if on(ProbeKind::OtherCells) => {
                Some(Reading::OtherCell { primary, cell, verdict })
            }
            Event::ContactWrite { rule, contact } if on(ProbeKind::ContactWrite) => Some(Reading::ContactWrite {
                rule,
                plane: contact.map(|(plane, _)| plane),
                cell: contact.map_or(here, |(_, cell)| cell),
            }),
            _ => None,
        });
        read.collect()
    }

    fn of_floor(&self, world: &World, mover: &Mover, body: &Body) -> Vec<Reading> {
        let [query, miss] = [ProbeKind::IndoorWalkable, ProbeKind::WalkMiss].map(|kind| self.set.contains(kind));
        if !query && !miss {
            return Vec::new();
        }
        let Some(cell) = indoor_cell(world, body.position.cell) else { return Vec::new() };
        let foot = mover.foot_at(&body.position);
        let floor = cell.floor_below(&foot, FLOOR_REACH);
        let miss = (miss && floor.is_none()).then(|| Reading::WalkMiss(FloorMiss::examine(world, cell, &foot)));
        let query =
            query.then_some(Reading::IndoorWalkable { cell: cell.id, centre: foot.centre, reach: FLOOR_REACH, floor });
        query.into_iter().chain(miss).collect()
    }
}

fn stored_polygon(world: &World, cell: CellId, hit: Hit) -> Option<(Hit, Vec3, u32)> {
    let polygons = indoor_cell(world, cell)?.shape.tree.as_ref()?.polygons();
    let polygon = polygons.iter().find(|polygon| Some(polygon.id()) == hit.polygon)?;
    Some((hit, polygon.plane().normal, polygon.vertices().len() as u32))
}

fn cell_cache(cell: &EnvCell) -> Reading {
    let tree = cell.shape.tree.as_deref();
    Reading::CellCache {
        cell: cell.id,
        polygons: tree.map_or(0, |tree| tree.polygons().len() as u32),
        nodes: tree.map_or(0, |tree| tree.nodes().len() as u32),
        portals: cell.portals.len() as u32,
        origin: cell.frame.origin,
    }
}

fn floors(cell: &EnvCell) -> Reading {
    Reading::FloorPolygons { cell: cell.id, floors: walkable_polygons(cell).collect() }
}
