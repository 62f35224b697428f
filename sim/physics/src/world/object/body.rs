//! The part of an object that a move works on: its spheres, and what it carries from one move to the next.

use crate::geometry::{Plane, Sphere};
use crate::math::{Angle, Fx, Rotation, Vec3};
use crate::world::{CellId, Position};

/// All that a body carries from one tick to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    /// Where the body's feet are.
    pub position: Position,
    /// The body's own velocity, from jumping and falling, in metres a second. Walking does not use it.
    pub velocity: Vec3,
    /// The ground that the body stands on or slides down.
    pub contact: Option<Contact>,
    /// The level normal of the obstacle that it last pushed against. It is zero for a floor or a ceiling.
    pub sliding_normal: Option<Vec3>,
    /// How many ticks in a row it has made no progress, from 0 to 2. Under rules that cure traps, the
    /// count of a body that is held back on the ground goes round and round.
    #[doc(alias = "frames_stationary_fall")]
    pub stall: u8,
}

impl Body {
    /// A body that hangs in the air at `position`.
    pub const fn at(position: Position) -> Self {
        Self { position, velocity: Vec3::ZERO, contact: None, sliding_normal: None, stall: 0 }
    }

    /// Whether the body stands on ground that it can walk on.
    #[inline]
    pub fn is_grounded(&self) -> bool {
        matches!(self.contact, Some(Contact { walkable: true, .. }))
    }
}

/// The ground under a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The ground's plane, in the coordinates of `cell`'s landblock and never in those of an indoor cell.
    pub plane: Plane,
    /// The cell that the body was in when it found the plane.
    pub cell: CellId,
    /// The body can walk on it. This is false on steep ground, and on any ground at the start of a jump.
    pub walkable: bool,
    /// The ground is under water, or is the top of a cylinder or a sphere. The body is not lifted clear of such a plane.
    pub water: bool,
}

/// The size and the behaviour of something that moves, with any scale already applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mover {
    /// The sphere that the mover stands on, placed from its feet, with +y forward.
    pub foot: Sphere,
    /// The mover's upper sphere, placed from its feet.
    pub head: Option<Sphere>,
    /// The highest step that the mover tries to climb.
    pub step_up: Fx,
    /// The deepest drop that the mover walks down.
    pub step_down: Fx,
    /// The body turns even when it is blocked.
    pub free_rotation: bool,
    /// The body falls.
    pub gravity: bool,
    /// The body slides along the edge of a drop, and does not walk off.
    pub edge_slide: bool,
    /// The body stops dead when it hits something in the air.
    pub inelastic: bool,
    /// The body passes through characters, doors and other bodies.
    pub ethereal: bool,
    /// The share of the mover's speed into a surface with which it bounces back, from 0 to 0.1.
    pub elasticity: Fx,
}

impl Mover {
    /// The game's human.
    pub const HUMAN: Self = Self {
        foot: Sphere { centre: Vec3::vertical(Fx::lit("0.475")), radius: Fx::lit("0.48") },
        head: Some(Sphere { centre: Vec3::vertical(Fx::lit("1.35")), radius: Fx::lit("0.48") }),
        step_up: Fx::lit("0.6"),
        step_down: Fx::lit("1.5"),
        free_rotation: true,
        gravity: true,
        edge_slide: true,
        inelastic: false,
        ethereal: false,
        elasticity: Fx::lit("0.05"),
    };

    /// What the game places and drops an object as if its Setup has no spheres, whatever its scale.
    pub const STAND_IN: Self = Self {
        foot: Sphere { centre: Vec3::vertical(Fx::lit("0.1")), radius: Fx::lit("0.1") },
        head: None,
        step_up: Fx::ZERO,
        step_down: Fx::ZERO,
        free_rotation: false,
        gravity: false,
        edge_slide: false,
        ..Self::HUMAN
    };

    /// One sphere around the origin, which turns freely and has no gravity: a missile's.
    pub fn ball(radius: Fx) -> Self {
        Self { foot: Sphere { centre: Vec3::ZERO, radius }, free_rotation: true, ..Self::STAND_IN }
    }

    /// This mover with its spheres and step heights `scale` times the size.
    #[inline]
    pub fn scaled(&self, scale: Fx) -> Self {
        if scale == Fx::ONE {
            return *self;
        }
        let grow = |sphere: Sphere| Sphere { centre: sphere.centre * scale, radius: sphere.radius * scale };
        Self {
            foot: grow(self.foot),
            head: self.head.map(grow),
            step_up: self.step_up * scale,
            step_down: self.step_down * scale,
            ..*self
        }
    }

    /// The mover's spheres at `position`, the foot first, in that landblock's coordinates.
    #[inline(always)]
    pub fn spheres_at(&self, position: &Position) -> impl Iterator<Item = Sphere> + use<> {
        let (count, origin) = (1 + usize::from(self.head.is_some()), position.origin);
        let [foot, head] = self.turned(position.heading);
        (0..count).map(move |index| if index == 0 { foot } else { head }.moved(origin))
    }

    /// The foot sphere at `position`, in that landblock's coordinates.
    #[inline]
    pub fn foot_at(&self, position: &Position) -> Sphere {
        self.turned(position.heading)[0].moved(position.origin)
    }

    /// The foot and the head, or the foot twice, turned to `heading`.
    #[inline(always)]
    pub(crate) fn turned(&self, heading: Angle) -> [Sphere; 2] {
        let [foot, head] = [self.foot, *self.head.as_ref().unwrap_or(&self.foot)];
        if self.is_symmetric() {
            return [foot, head];
        }
        let rotation = rotation_to(heading);
        [Sphere { centre: rotation.apply(foot.centre), ..foot }, Sphere { centre: rotation.apply(head.centre), ..head }]
    }

    /// Whether turning leaves the mover's spheres where they are.
    #[inline]
    pub(crate) fn is_symmetric(&self) -> bool {
        self.foot.centre.horizontal() == Vec3::ZERO
            && self.head.is_none_or(|head| head.centre.horizontal() == Vec3::ZERO)
    }
}

#[cold]
fn rotation_to(heading: Angle) -> Rotation {
    Rotation::from_heading(heading)
}
