//! One long walk, as a player might make it.

use std::sync::Arc;

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::tick::{InputEvent, InputFrame, Start};
use doorstep_physics::world::Position;

use super::pilot::Pilot;
use super::{ExploreError, ExploreOptions, Worker};
use doorstep_audit::geometry::Geometry;
use doorstep_replay::{Flow, InputSource, Opening, RunError};

/// A wanderer that is outdoors and further than this from its start heads back, in metres.
const MAX_DISTANCE: Fx = Fx::int(24);
/// If the wanderer cannot get back in this many ticks, it teleports.
const MAX_RETURN_TICKS: u32 = 300;

/// The input source of one seeded walker that keeps near its start and never starts afresh.
pub struct Wanderer {
    pilot: Pilot,
    geometry: Geometry,
    home: Position,
    ticks: u64,
    ticks_away: u32,
}

impl ExploreOptions {
    /// One walk of all the ticks. Unless there is a start, it begins in the first room that has space, of the
    /// landblock asked for or else of that of the world's own start; failing that, outdoors there.
    ///
    /// # Errors
    /// If there is nowhere to start.
    pub fn wander(&self, world: &Arc<dyn WorldSource>) -> Result<(Opening, Wanderer), ExploreError> {
        let home = match self.start {
            Some(start) => start,
            None => self.somewhere(world)?,
        };
        let (pilot, geometry) = (Pilot::new(self.seed), Geometry::new(world.clone()));
        let wanderer = Wanderer { pilot, geometry, home, ticks: self.ticks, ticks_away: 0 };
        Ok((Opening::solo(self.spec, Start::Spawn(home)), wanderer))
    }

    fn somewhere(&self, world: &Arc<dyn WorldSource>) -> Result<Position, ExploreError> {
        let landblocks = match self.landblock.or(world.start().map(|start| start.cell.landblock())) {
            Some(id) => vec![world.landblock(id).ok_or(ExploreError::NoLandblock(id))?.id()],
            None => world.landblock_ids()?,
        };
        let with_rooms = |id: &&_| world.landblock(**id).is_some_and(|it| !it.contents().cells.is_empty());
        let &id = landblocks.iter().find(with_rooms).or(landblocks.first()).ok_or(ExploreError::NoRoom)?;
        let starts = Worker::new(world).survey(id, self.spec, true).starts;
        let first = starts.iter().min_by_key(|start| !start.place.cell.is_indoor());
        first.map(|start| start.body.position).ok_or(ExploreError::NoRoom)
    }
}

impl InputSource for Wanderer {
    fn next(&mut self, simulation: &mut Simulation, frames: &mut [InputFrame]) -> Result<Flow, RunError> {
        let state = simulation.state();
        let (Some(frame), true) = (frames.first_mut(), u64::from(state.tick) < self.ticks) else {
            return Ok(Flow::Stop);
        };
        frame.clone_from(self.pilot.steer(&mut self.geometry, state));
        let at = state.players[0].body.position;
        let way_home = self.home.origin_in(at.cell) - at.origin;
        self.ticks_away =
            if !at.cell.is_indoor() && way_home.max_abs() > MAX_DISTANCE { self.ticks_away + 1 } else { 0 };
        if self.ticks_away > MAX_RETURN_TICKS {
            frame.events.push(InputEvent::Teleport(self.home));
        } else if self.ticks_away > 0 && frame.look != 0 {
            frame.look = InputFrame::look_between(at.heading, Angle::heading_of(way_home));
        }
        Ok(Flow::Continue)
    }
}
