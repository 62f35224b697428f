//! What a route has to reach.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::world::Object;
use doorstep_physics::world::{CellId, ObjectId, Position};
use doorstep_replay::RunError;

use crate::navigate::{Walker, rooms_called};
use crate::object_name::ObjectName;
use crate::script::destination::Destination;
use crate::script::follow::Follower;
use crate::script::player_runner::PlayerRunner;

/// Where a route ends.
#[derive(Clone)]
pub(super) struct Goal {
    pub kind: GoalKind,
    /// The point that the search heads for, and from which a failure is measured.
    pub target: Position,
}

#[derive(Clone)]
pub(super) enum GoalKind {
    /// On the target itself.
    Location,
    /// In any of these cells.
    Rooms(Vec<CellId>),
    /// Where an object can be used.
    Object {
        id: ObjectId,
        /// A command has put it where it is.
        is_moved: bool,
    },
    /// Anywhere outside all of these.
    ClearOf(Vec<Footprint>),
}

/// The space that one body's feet must keep out of, if it is not to touch another that stands at `at`.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub at: Position,
    radius: Fx,
}

impl Footprint {
    /// The footprint of `other` at `at`, as it matters to `own`, with a gap of `margin` metres.
    pub fn new(own: &Object, other: &Object, at: Position, margin: Fx) -> Self {
        let radius = |player: &Object| {
            let mover = player.spec.scaled_mover();
            mover.foot.radius.max(mover.head.unwrap_or(mover.foot).radius)
        };
        Self { at, radius: radius(own) + radius(other) + margin }
    }

    pub fn holds(&self, at: &Position) -> bool {
        self.holds_offset(at.origin_in(self.at.cell) - self.at.origin)
    }

    /// Whether a straight walk between two positions goes through it.
    pub fn is_between(&self, from: &Position, to: &Position) -> bool {
        let [start, end] = [from, to].map(|at| at.origin_in(self.at.cell) - self.at.origin);
        let (way, level) = (end - start, (end - start).horizontal());
        let share = if level.is_tiny() { Fx::ZERO } else { -start.dot(level) / level.dot(level) };
        self.holds_offset(start + way * share.clamp(Fx::ZERO, Fx::ONE))
    }

    /// A body is about twice as high as it is wide.
    fn holds_offset(&self, offset: Vec3) -> bool {
        offset.z.abs() < self.radius * 2 && offset.horizontal().length_squared() < self.radius.squared()
    }
}

impl Goal {
    /// The goal of a `travel`, or why no body can be there. A name that the world lacks is a mistake in the script.
    pub fn of(
        destination: &Destination,
        simulation: &mut Simulation,
        runner: &PlayerRunner<'_>,
    ) -> Result<Result<Self, String>, RunError> {
        let (world, player) =
            (simulation.streamer().source().clone(), simulation.state().players[runner.player].clone());
        let from = player.body.position;
        let Destination::Named(name, _) = destination else {
            return Ok(destination.position(&world, player.spec, runner.home(), from.origin.z).map(|asked| {
                let mut walker = Walker::new(&world, player.spec, asked.cell.landblock());
                walker.adopt(&simulation.state().objects);
                let reach = player.spec.scaled_mover().foot.radius * 2;
                let stands = walker.spawn(asked) && (walker.feet() - asked.origin).horizontal().length() <= reach;
                Self { kind: GoalKind::Location, target: if stands { walker.body().position } else { asked } }
            }));
        };
        let rooms = match name {
            ObjectName::Name(name) => rooms_called(&*world, name, from.cell.landblock()),
            ObjectName::Id(id) => {
                // An id that is no object's may be that of a room with no name.
                let (cell, home) = (CellId(id.0), world.landblock(id.landblock()));
                let is_room = home.is_some_and(|it| it.cell(cell.index()).is_some() && it.first_object(*id).is_none());
                if is_room { Ok(vec![cell]) } else { Err(String::new()) }
            }
        };
        let objects = simulation.state().objects.clone();
        match (rooms, name.find(simulation, &from, |id| objects.holder(id).is_none())) {
            (Ok(rooms), _) => {
                let landblock = world.landblock(rooms[0].landblock());
                let bounds =
                    landblock.iter().flat_map(|it| it.cells_seen_from(rooms[0])).find(|(cell, _)| cell.id == rooms[0]);
                let middle = bounds.map_or(Vec3::ZERO, |(_, bounds)| Vec3 { z: bounds.min.z, ..bounds.centre() });
                Ok(Ok(Self { target: Position::new(rooms[0], middle), kind: GoalKind::Rooms(rooms) }))
            }
            (_, Ok((id, _))) if objects.holder(id).is_some() => Ok(Err("it has been picked up".into())),
            (_, Ok((id, _))) => {
                let (streamer, state) = simulation.streamer_and_state();
                let at = streamer.ask(|view| state.object(view, id).map(|it| Position::new(it.cell(), it.origin())))?;
                Ok(Ok(Self { kind: GoalKind::Object { id, is_moved: objects.hides(id) }, target: at.unwrap_or(from) }))
            }
            (Err(no_room), Err(RunError::Object(no_object))) if !no_room.is_empty() => {
                Err(RunError::Object(format!("{no_room}. And {no_object}")))
            }
            (_, Err(error)) => Err(error),
        }
    }

    /// Does what is left of the way, if that is a straight walk at most, and says whether the goal is then reached.
    pub fn finish(&self, follower: &mut Follower) -> bool {
        match &self.kind {
            GoalKind::Location => follower.walk_to(self.target.cell.landblock(), self.target.origin),
            GoalKind::Rooms(rooms) => rooms.contains(&follower.position().cell),
            GoalKind::Object { id, .. } => follower.get_in_sight_of(*id),
            GoalKind::ClearOf(footprints) => !footprints.iter().any(|it| it.holds(&follower.position())),
        }
    }
}
