//! The limits on the arguments of a move or a command. Within them nothing overflows, and every loop is short.

use std::ops::RangeInclusive;

use super::{Argument, Behaviour, Body, Contact, Mover, Object, Shapes, Solid};
use crate::geometry::Sphere;
use crate::math::{Fx, Rotation, Vec3, is_in_range};

/// The most characters in an object's name.
pub const MAX_NAME_CHARS: usize = 128;
/// The greatest run rate. A body that runs at it goes 50 m/s.
pub const MAX_RUN_RATE: Fx = Fx::lit("12.5");

/// The radii of a body's spheres, in metres.
const RADII: RangeInclusive<Fx> = Fx::lit("0.02")..=Fx::int(12);
/// The largest step height or offset of a sphere, in metres. It is that of a `BodySpec` at its largest scale.
const MAX_EXTENT: Fx = Fx::int(2000);
/// The limit on what is measured from a position, in metres. It is twice that of the position, so that a body at the
/// limit can still move.
const MAX_DERIVED: Fx = Fx::int(16384);
/// The squared length of a unit normal. The game's are rounded to about six digits, and used as they are stored.
const UNIT_SQUARED: RangeInclusive<Fx> = Fx::lit("0.98")..=Fx::lit("1.0202");

/// Whether no coordinate of a target or a direction is beyond its limit.
#[inline]
pub(crate) fn is_within_reach(point: Vec3) -> bool {
    point.is_within(MAX_DERIVED)
}

impl Body {
    /// Checks that a move can start from it. Use it before `Start::Body`, which checks nothing.
    ///
    /// # Errors
    /// Names the first field that is outside its limits.
    #[inline(always)]
    pub fn validate(&self) -> Result<(), Argument> {
        Argument::Position.require(is_in_range(self.position.origin))?;
        Argument::Velocity.require(is_in_range(self.velocity))?;
        Argument::Contact.require(self.contact.as_ref().is_none_or(is_sound))?;
        Argument::SlidingNormal.require(self.sliding_normal.is_none_or(is_in_range))?;
        Argument::Stall.require(self.stall <= 2)
    }
}

#[inline]
fn is_sound(contact: &Contact) -> bool {
    let normal = contact.plane.normal;
    is_in_range(normal)
        && UNIT_SQUARED.contains(&normal.dot(normal))
        && (-MAX_DERIVED..=MAX_DERIVED).contains(&contact.plane.d)
}

impl Mover {
    /// Checks that the mover can be moved.
    ///
    /// # Errors
    /// Names the first field that is outside its limits.
    #[inline]
    pub fn validate(&self) -> Result<(), Argument> {
        let is_sound = |sphere: &Sphere| RADII.contains(&sphere.radius) && sphere.centre.is_within(MAX_EXTENT);
        Argument::Sphere.require(is_sound(&self.foot) && self.head.as_ref().is_none_or(is_sound))?;
        let heights = Fx::ZERO..=MAX_EXTENT;
        Argument::StepHeight.require(heights.contains(&self.step_up) && heights.contains(&self.step_down))?;
        Argument::Elasticity.require((Fx::ZERO..=const { Fx::lit("0.1") }).contains(&self.elasticity))
    }
}

impl Solid {
    /// Checks the spheres of a solid that a caller has made.
    #[inline]
    pub(crate) fn validate(&self) -> Result<(), Argument> {
        let Shapes::Spheres(spheres) = &self.shapes else { return Ok(()) };
        Argument::OtherBody
            .require(spheres.iter().all(|sphere| RADII.contains(&sphere.radius) && is_within_reach(sphere.centre)))
    }
}

impl Object {
    /// Checks all but the object's [spec](super::BodySpec::validate), and whether the world has its shape.
    ///
    /// # Errors
    /// Names the first field that is outside its limits.
    pub fn validate(&self) -> Result<(), Argument> {
        self.body.validate()?;
        self.validate_settings()
    }

    /// [`validate`](Self::validate), but for the body, which a long fall can take beyond the limits.
    ///
    /// # Errors
    /// Names the first field that is outside its limits.
    pub fn validate_settings(&self) -> Result<(), Argument> {
        Argument::Shape.require(self.shape.is_within_limits())?;
        Argument::Rotation.require(self.rotation.as_ref().is_none_or(is_rotation))?;
        Argument::Name
            .require(self.name().chars().count() <= MAX_NAME_CHARS && !self.name().contains(char::is_control))?;
        Argument::Spin.require(is_in_range(self.spin))?;
        self.steering.validate()?;
        Argument::RunRate.require((Fx::ZERO..=MAX_RUN_RATE).contains(&self.run_rate))?;
        let open_shift = if let Behaviour::Door { open_shift, .. } = self.behaviour { open_shift } else { Vec3::ZERO };
        let is_sound =
            |sphere: Sphere| is_within_reach(sphere.centre) && (Fx::ZERO..=MAX_DERIVED).contains(&sphere.radius);
        Argument::PickSphere.require(self.pick_sphere.is_none_or(is_sound) && is_within_reach(open_shift))
    }
}

/// Whether the rows are of unit length and square to each other, as nearly as the game's stored rotations are.
pub(crate) fn is_rotation(rotation: &Rotation) -> bool {
    let [x, y, z] = rotation.rows();
    [x, y, z].iter().all(|&row| is_in_range(row) && UNIT_SQUARED.contains(&row.dot(row)))
        && UNIT_SQUARED.contains(&x.cross(y).dot(z))
}
