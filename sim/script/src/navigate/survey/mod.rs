//! Makes the chart of a landblock, in stages: floors are seeded and flooded on foot, narrow gaps are tried, and then
//! jumps between the grounds that are still apart.

mod flood;
mod gaps;
mod gates;
mod jumps;
mod landmarks;
mod lattice;
mod open_ground;
mod seeds;

use std::sync::Arc;

use doorstep_formats::with_cell_in_use;
use doorstep_physics::math::Fx;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::Body;
use doorstep_physics::world::{CellId, LandblockId, Objects};
pub use jumps::GREATEST_SKILL;
pub use lattice::COARSE_SPACING;

use self::flood::{Flood, MAX_WAYPOINTS};
use super::chart::{Arrival, Chart, GaveUp};
use super::graph::RequiredSkill;

/// What decides a chart, besides the world and the landblock.
#[derive(Clone, Copy, Debug)]
pub struct Surveyor {
    /// The kind of body.
    pub spec: BodySpec,
    /// The greatest jump skill to try, which may be more than the body has. Without one, the body stays on foot.
    pub jump_skill: Option<u16>,
    /// A body at rest, whose waypoint is to be the first of its landblock's chart.
    pub start: Option<Body>,
    /// A cell that a body is in. It is charted with all that it leads to, even if it is a leftover cell.
    pub entered: Option<CellId>,
}

impl Surveyor {
    /// How far apart waypoints are indoors and near solids: about the radius of the body's foot.
    pub fn spacing(&self) -> Fx {
        let most = self.spec.scaled_mover().foot.radius * 3 / 2;
        let mut halved = std::iter::successors(Some(Fx::int(4)), |&spacing| Some(spacing / 2)).take(4);
        halved.find(|&spacing| spacing <= most).unwrap_or(Fx::ONE / 4)
    }

    /// The most that the body itself can do.
    pub fn ability(&self) -> RequiredSkill {
        self.jump_skill.map(|skill| skill.min(self.spec.jump_skill))
    }

    /// The chart of a landblock, which is empty if the world has none such. `objects` are the changes that commands have
    /// made to the world.
    pub fn chart(&self, world: &Arc<dyn WorldSource>, id: LandblockId, objects: &Objects) -> Chart {
        let Some(landblock) = world.landblock(id) else { return Chart { landblock: id.0, ..Chart::default() } };
        let destinations = world.arrivals(id);
        let entered = self.entered.into_iter().chain(destinations.iter().map(|at| at.cell));
        let landblock = entered.fold(landblock, with_cell_in_use);
        let start = self.start.filter(|body| body.position.cell.landblock() == id);
        let has_landmarks = !landblock.contents().cells.is_empty() || !landblock.contents().first_objects.is_empty();

        let mut flood = Flood::new(world, &landblock, self.spec, self.spacing());
        flood.walker.adopt(objects);
        seeds::seed(&mut flood, world, start);
        let mut arrivals: Vec<Arrival> = Vec::new();
        for at in destinations {
            let (cell, point) = (at.cell.0, at.origin.into());
            if arrivals.iter().all(|known| (known.cell, known.at) != (cell, point)) && flood.walker.spawn(at) {
                arrivals.extend(flood.settle().map(|waypoint| Arrival { cell, at: point, waypoint }));
                flood.spread();
            }
        }
        gaps::join_open_country(&mut flood);
        gaps::pass_portals(&mut flood);
        gaps::squeeze(&mut flood);
        gaps::escape(&mut flood, None);
        if let Some(most) = self.jump_skill
            && self.spec.mover.gravity
        {
            jumps::try_all(&mut flood, most, has_landmarks);
        }

        let crossings = gates::cross(&mut flood);
        flood.number_grounds();
        let landmarks = landmarks::find(&mut flood);
        let patches = if has_landmarks || start.is_some() { landmarks::patches(&flood) } else { Vec::new() };
        let mut causes = std::mem::take(&mut flood.walker.broken);
        for fault in &landblock.contents().faults {
            causes.insert(fault.cell.unwrap_or(id.cell(1)), fault.message.clone());
        }
        if let Some(cell) = flood.overflow {
            causes.insert(cell, format!("landblock {id} has more than {MAX_WAYPOINTS} waypoints"));
        }
        let gave_up = causes.into_iter().map(|(cell, cause)| GaveUp { cell: cell.0, cause }).collect();
        let (waypoints, ways, has_mechanisms) = (flood.waypoints, flood.ways, landblock.mechanisms().next().is_some());
        Chart { landblock: id.0, waypoints, ways, landmarks, patches, gave_up, has_mechanisms, crossings, arrivals }
    }
}
