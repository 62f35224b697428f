//! Bodies and movers, as C has them.

use doorstep_sim::{Body, CellId, Contact, Mover, Plane, Sphere};

use crate::error::Result;
use crate::numbers::{DoorstepPosition, DoorstepVec3, to_double, to_fixed};

/// The ground under a body: the plane on which dot(normal, point) + d is 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepContact {
    /// Of unit length.
    pub normal: DoorstepVec3,
    /// In the coordinates of the landblock of `cell`.
    pub d: f64,
    /// The cell that the body was in when it found the plane.
    pub cell: u32,
    /// The body can walk on it. This is false on steep ground, and on any ground at the start of a jump.
    pub walkable: bool,
    /// The body is not lifted clear of the plane, as in water and on top of cylinders and spheres.
    pub water: bool,
}

impl DoorstepContact {
    #[inline]
    fn read(&self) -> Result<Contact> {
        let plane = Plane { normal: self.normal.read("contact.normal")?, d: to_fixed(self.d, "contact.d")? };
        Ok(Contact { plane, cell: CellId(self.cell), walkable: self.walkable, water: self.water })
    }
}

impl From<Contact> for DoorstepContact {
    #[inline]
    fn from(Contact { plane, cell, walkable, water }: Contact) -> Self {
        Self { normal: plane.normal.into(), d: to_double(plane.d), cell: cell.0, walkable, water }
    }
}

/// All that a body carries from one move to the next. With only `position` set, it hangs in the air there.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepBody {
    /// Where it is.
    pub position: DoorstepPosition,
    /// Its own velocity, from jumping and falling, in metres a second. Walking does not use it.
    pub velocity: DoorstepVec3,
    /// What it stands on or slides down, if `has_contact`.
    pub contact: DoorstepContact,
    /// The level normal of the obstacle that it last pushed against, if `has_sliding_normal`.
    pub sliding_normal: DoorstepVec3,
    /// Whether `contact` is set.
    pub has_contact: bool,
    /// Whether `sliding_normal` is set.
    pub has_sliding_normal: bool,
    /// How many moves in a row it has made no progress, from 0 to 2.
    pub stall: u8,
}

impl DoorstepBody {
    #[inline]
    pub fn read(&self) -> Result<Body> {
        Ok(Body {
            position: self.position.read()?,
            velocity: self.velocity.read("velocity")?,
            contact: self.has_contact.then(|| self.contact.read()).transpose()?,
            sliding_normal: self.has_sliding_normal.then(|| self.sliding_normal.read("sliding_normal")).transpose()?,
            stall: self.stall,
        })
    }
}

impl From<Body> for DoorstepBody {
    #[inline]
    fn from(Body { position, velocity, contact, sliding_normal, stall }: Body) -> Self {
        Self {
            position: position.into(),
            velocity: velocity.into(),
            contact: contact.map(Into::into).unwrap_or_default(),
            sliding_normal: sliding_normal.map(Into::into).unwrap_or_default(),
            has_contact: contact.is_some(),
            has_sliding_normal: sliding_normal.is_some(),
            stall,
        }
    }
}

/// A sphere of a mover.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepSphere {
    /// Measured from the feet, with +y forward.
    pub centre: DoorstepVec3,
    /// From 0.02 to 12 m.
    pub radius: f64,
}

impl DoorstepSphere {
    #[inline]
    fn read(&self) -> Result<Sphere> {
        Ok(Sphere { centre: self.centre.read("centre")?, radius: to_fixed(self.radius, "radius")? })
    }
}

impl From<Sphere> for DoorstepSphere {
    fn from(Sphere { centre, radius }: Sphere) -> Self {
        Self { centre: centre.into(), radius: to_double(radius) }
    }
}

/// The size and habits of something that moves.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DoorstepMover {
    /// The sphere that it stands on.
    pub foot: DoorstepSphere,
    /// Its other sphere, if `has_head`.
    pub head: DoorstepSphere,
    /// The highest step that it tries to climb.
    pub step_up: f64,
    /// The deepest drop that it walks down.
    pub step_down: f64,
    /// The share of its speed into a surface with which it bounces back, from 0 to 0.1.
    pub elasticity: f64,
    /// Whether `head` is set.
    pub has_head: bool,
    /// It turns even when it is blocked.
    pub free_rotation: bool,
    /// It falls.
    pub gravity: bool,
    /// It stops at the edge of a drop.
    pub edge_slide: bool,
    /// It stops dead when it hits something in the air.
    pub inelastic: bool,
    /// It passes through characters, doors and other bodies.
    pub ethereal: bool,
}

impl DoorstepMover {
    #[inline]
    pub fn read(&self) -> Result<Mover> {
        Ok(Mover {
            foot: self.foot.read()?,
            head: self.has_head.then(|| self.head.read()).transpose()?,
            step_up: to_fixed(self.step_up, "step_up")?,
            step_down: to_fixed(self.step_down, "step_down")?,
            elasticity: to_fixed(self.elasticity, "elasticity")?,
            free_rotation: self.free_rotation,
            gravity: self.gravity,
            edge_slide: self.edge_slide,
            inelastic: self.inelastic,
            ethereal: self.ethereal,
        })
    }
}

impl From<Mover> for DoorstepMover {
    fn from(mover: Mover) -> Self {
        Self {
            foot: mover.foot.into(),
            head: mover.head.map(Into::into).unwrap_or_default(),
            step_up: to_double(mover.step_up),
            step_down: to_double(mover.step_down),
            elasticity: to_double(mover.elasticity),
            has_head: mover.head.is_some(),
            free_rotation: mover.free_rotation,
            gravity: mover.gravity,
            edge_slide: mover.edge_slide,
            inelastic: mover.inelastic,
            ethereal: mover.ethereal,
        }
    }
}

/// The game's human.
#[unsafe(no_mangle)]
pub extern "C" fn doorstep_mover_human() -> DoorstepMover {
    Mover::HUMAN.into()
}
