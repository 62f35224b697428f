//! Turning an object by more than its heading: spin, and facing along a path.

use super::TICKS_PER_SECOND;
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3};
use crate::world::{Body, Flags, Object};

const FORWARD: Vec3 = Vec3::int(0, 1, 0);
/// The heading of an object that points straight up or down its path.
const EAST: Angle = Angle(1 << 30);

/// The whole rotation that an object wants at the end of a move, and the heading of that rotation.
pub(super) struct Orientation {
    pub heading: Angle,
    rotation: Rotation,
}

impl Orientation {
    /// What `object` wants when its legs turn it to `heading` and it moves by `offset`. It is `None` if a heading says
    /// all, as it does for players and creatures.
    #[inline]
    pub fn wanted(object: &Object, heading: Angle, offset: Vec3) -> Option<Self> {
        let is_plain = object.spin == Vec3::ZERO
            && !object.has_any(Flags::ALIGN_PATH | Flags::SLEDDING)
            && (object.rotation.is_none() || heading == object.body.position.heading);
        (!is_plain).then(|| Self::of(object, heading, offset))
    }

    #[inline(never)]
    fn of(object: &Object, heading: Angle, offset: Vec3) -> Self {
        let (moves, velocity) = (!offset.is_within(EPSILON), object.body.velocity);
        if moves && object.has_any(Flags::ALIGN_PATH) {
            let heading = if offset.horizontal() == Vec3::ZERO { EAST } else { Angle::heading_of(offset) };
            return Self { heading, rotation: Rotation::facing(heading, offset.normalized().unwrap_or(FORWARD)) };
        }
        let (mut heading, mut rotation) =
            (heading, turned(object.frame().rotation, heading - object.body.position.heading));
        let turn = object.spin / TICKS_PER_SECOND as i32;
        if let Some(axis) = turn.normalized() {
            rotation = Rotation::about(axis, Angle::from_radians(turn.length())).after(&rotation).normalized();
            heading = Angle::heading_of(rotation.apply(FORWARD));
        }
        if moves && object.has_any(Flags::SLEDDING) && velocity.max_abs() >= EPSILON {
            heading = Angle::heading_of(velocity);
            let forward = heading.forward() + Vec3::vertical(rotation.apply(FORWARD).z.clamp(-Fx::ONE, Fx::ONE));
            rotation = Rotation::facing(heading, forward.normalized().unwrap_or(FORWARD));
        }
        Self { heading, rotation }
    }

    /// Gives `object` the `body` that its move has come to, and this rotation as far as the move let it turn.
    pub fn apply_to(&self, object: &mut Object, body: Body) {
        object.set_pose(body, Some(turned(self.rotation, body.position.heading - self.heading)), object.spec.scale);
    }
}

fn turned(rotation: Rotation, by: Angle) -> Rotation {
    if by == Angle::ZERO { rotation } else { Rotation::from_heading(by).after(&rotation).normalized() }
}

/// The last heading whose rotation was needed. A creature that goes straight needs the same one before and after its move.
pub(super) struct Facing {
    heading: Angle,
    sin_cos: (Fx, Fx),
}

impl Facing {
    pub const NORTH: Self = Self { heading: Angle::ZERO, sin_cos: (Fx::ZERO, Fx::ONE) };

    /// The rotation that turns +y to face `heading`.
    #[inline(always)]
    pub fn at(&mut self, heading: Angle) -> Rotation {
        if heading != self.heading {
            *self = Self { heading, sin_cos: heading.sin_cos() };
        }
        Rotation::from_sin_cos(self.sin_cos)
    }
}
