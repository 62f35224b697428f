//! The part of a world that a shrunk run needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use doorstep_formats::{WorldFile, export_world};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::Event;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::StateHash;
use doorstep_physics::world::{CellId, Owner};

use super::checker::Checker;
use super::{Case, Occurrence, Shrunk};
use doorstep_audit::extent;
use doorstep_audit::geometry::{box_around, ring};
use doorstep_replay::{Driver, Flow, Observer, RunError, Tick};

/// How far around the body geometry is kept that the physics did not meet, in metres. The invariants may need some:
/// the wall that should have been met, or the walls that keep a body stuck. The least that is enough is used.
const MARGINS: [i32; 5] = [0, 1, 4, 16, 64];

impl Shrunk {
    /// The text of a world file with just the geometry that the run touches, in which it gives the same states and
    /// shows the same problem. `None` if that needs more than what is near the run.
    ///
    /// # Errors
    /// If the world cannot be read.
    pub fn excerpt(&self, world: &Arc<dyn WorldSource>) -> Result<Option<String>, RunError> {
        for margin in MARGINS.map(Fx::int) {
            let touched = Touched::by(&self.case, world.clone(), margin)?;
            let text = export_world(&**world, &touched.cells, &touched.owners, None);
            let part = WorldFile::parse_under("the excerpt", &text, world.rules(), |_| Err("an excerpt has no base"))?;
            let part: Arc<dyn WorldSource> = Arc::new(part);
            let same_states = Touched::by(&self.case, part.clone(), margin).is_ok_and(|it| it.hashes == touched.hashes);
            let shown = Checker::new(part, self.problem.clone()).run(&self.case).ok().flatten();
            // Leaving objects out renumbers the rest, so a finding's words may differ.
            let key =
                |it: &Occurrence| (it.tick, it.finding.as_ref().map(|it| (it.invariant, it.world_fault.is_some())));
            if same_states && shown.as_ref().map(key) == Some(key(&self.after)) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}

#[derive(Default)]
struct Touched {
    margin: Fx,
    cells: BTreeSet<CellId>,
    owners: BTreeSet<Owner>,
    hashes: Vec<StateHash>,
}

impl Touched {
    fn by(case: &Case, world: Arc<dyn WorldSource>, margin: Fx) -> Result<Self, RunError> {
        let (mut touched, mut driver) = (Self { margin, ..Self::default() }, Driver::new(world, &case.opening)?);
        driver.begin(&mut [&mut touched])?;
        for inputs in &case.ticks {
            driver.play(inputs, &mut [&mut touched])?;
        }
        Ok(touched)
    }
}

impl Observer for Touched {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let (state, source) = (simulation.state(), simulation.streamer().source());
        self.hashes.push(state.hash());
        for object in state.active().filter(|object| object.present) {
            let (at, mover) = (object.body.position, object.spec.scaled_mover());
            let reach = extent(&mover) / 2 + self.margin;
            let middle = at.origin + Vec3::vertical(extent(&mover) / 2);
            self.cells.insert(at.cell);
            if !at.cell.is_indoor() {
                self.cells.extend(ring(middle, reach).filter_map(|point| Some(at.cell.rehome(point)?.0)));
            }
            let loaded = simulation.streamer().world();
            for id in at.cell.landblock().around(1) {
                let Some(landblock) = loaded.get(id).cloned().or_else(|| source.landblock(id)) else { continue };
                let area = box_around(middle + id.offset_of(at.cell.landblock()), reach);
                let near = landblock.solids_seen_from(at.cell).iter().filter(|solid| solid.bounds.meets(&area));
                let in_same_space =
                    near.filter(|solid| self.margin > Fx::ZERO || solid.home.is_indoor() == at.cell.is_indoor());
                self.owners.extend(in_same_space.map(|solid| solid.owner));
            }
        }
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, _tick: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        for probe in tick.probes {
            match &probe.event {
                Event::CellSet { cells, .. } => self.cells.extend(cells),
                Event::Terrain { cell, .. } => self.cells.extend([cell]),
                Event::Met { hit, .. } => self.owners.extend([hit.owner]),
                _ => {}
            }
        }
        self.begin(tick.simulation)
    }
}
