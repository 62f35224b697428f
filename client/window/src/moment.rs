//! An instant between two ticks.

use doorstep_sim::{CellId, LandblockId, Object, Position, State};
use glam::Vec3;

use super::space::{corner, fixed, radians, vector};

/// A body that moves further than this in a tick, in metres, has teleported, and is not shown on its way.
pub const LONGEST_STRIDE: f32 = 4.0;

/// What a frame shows of a run. It only reads the states.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    /// The state of the tick before.
    pub previous: &'a State,
    /// The state of the latest tick.
    pub current: &'a State,
    /// From 0 at the previous tick to 1 at the current one.
    pub blend: f32,
    /// The number of the player whom the camera follows. In a run with no players it counts the moving objects.
    pub followed: usize,
    /// How far that player's mouse has turned beyond what the blend shows, in radians. With it, looking has no lag.
    pub look_ahead: f32,
}

/// Where a player or another object is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub cell: CellId,
    /// In the coordinates of that cell's landblock.
    pub feet: Vec3,
    /// Radians clockwise from north.
    pub heading: f32,
    /// How far the object moves in the whole tick.
    pub stride: Vec3,
}

impl<'a> Moment<'a> {
    /// Exactly this state.
    pub fn still(state: &'a State, followed: usize) -> Self {
        Self { previous: state, current: state, blend: 1.0, followed, look_ahead: 0.0 }
    }

    /// The player whom the camera follows.
    pub fn player(&self) -> Option<&'a Object> {
        self.numbered(self.followed)
    }

    fn numbered(&self, number: usize) -> Option<&'a Object> {
        let State { players, objects, .. } = self.current;
        let bodies = if players.is_empty() { objects.moving() } else { players };
        bodies.get(number).filter(|object| object.cell().is_valid())
    }

    /// Where player `number` is, or was last, unless it has never been in the world.
    pub fn pose(&self, number: usize) -> Option<Pose> {
        let object = self.numbered(number)?;
        let pose = self.between(
            self.previous.players.get(number).or(self.previous.active_object(object.id)),
            object.body.position,
        );
        Some(Pose { heading: pose.heading + if number == self.followed { self.look_ahead } else { 0.0 }, ..pose })
    }

    /// Where an object of the current state is.
    pub fn pose_of(&self, object: &Object) -> Pose {
        self.between(self.previous.active_object(object.id), object.body.position)
    }

    fn between(&self, before: Option<&Object>, to: Position) -> Pose {
        let stride = |from: &Position| vector(to.origin - from.origin_in(to.cell));
        let before = before.filter(|object| object.present).map(|object| object.body.position);
        let from = before.filter(|from| stride(from).length() <= LONGEST_STRIDE).unwrap_or(to);
        let left = 1.0 - self.blend;
        Pose {
            cell: to.cell,
            feet: vector(to.origin) - stride(&from) * left,
            heading: radians(to.heading) - radians(to.heading - from.heading) * left,
            stride: stride(&from),
        }
    }
}

impl Pose {
    /// The feet, measured from `anchor`'s corner.
    pub fn feet_from(&self, anchor: LandblockId) -> Vec3 {
        self.feet + corner(anchor, self.cell.landblock())
    }

    /// For a query of the world.
    pub fn position(&self) -> Position {
        Position::new(self.cell, fixed(self.feet))
    }
}

#[cfg(test)]
mod tests {
    use doorstep_sim::{Angle, Body, Fx};

    use super::*;

    fn halfway(from: (&str, i32), to: (&str, i32)) -> Pose {
        let [previous, current] = [from, to].map(|(at, degrees)| {
            let position = Position { heading: Angle::from_degrees(Fx::int(degrees)), ..at.parse().unwrap() };
            let mut state = State::default();
            state.players.push(Object::player(Default::default(), Body::at(position)));
            state
        });
        Moment { previous: &previous, blend: 0.5, ..Moment::still(&current, 0) }.pose(0).unwrap()
    }

    #[test]
    fn a_body_takes_the_short_way_over_a_border_and_around_the_compass() {
        let pose = halfway(("0xA9B40008 [10 191.5 94]", 170), ("0xA9B50001 [10 1.5 95]", 190));
        assert_eq!(pose.feet, Vec3::new(10.0, 0.5, 94.5));
        assert!((pose.heading.cos() + 1.0).abs() < 1e-6);
    }

    #[test]
    fn a_teleport_is_not_a_flight() {
        assert_eq!(halfway(("0xA9B40001 [1 1 0]", 0), ("0xA9B40001 [20 1 0]", 0)).feet.x, 20.0);
    }
}
