//! The limits on the arguments of a move. Within them nothing overflows, and every loop is short.

use std::ops::RangeInclusive;

use crate::geometry::Sphere;
use crate::math::{Fx, Vec3, is_in_range};
use crate::transition::{Body, Contact, Mover, Neighbour};
use crate::world::Argument;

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
    /// Checks that it can be moved.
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

impl Neighbour {
    #[inline]
    pub(crate) fn validate(&self) -> Result<(), Argument> {
        Argument::Neighbour.require(RADII.contains(&self.sphere.radius) && is_within_reach(self.sphere.centre))
    }
}
