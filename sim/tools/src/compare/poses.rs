//! Objects that are missing from another implementation's world, or stand otherwise in it.

use std::ops::RangeInclusive;

use doorstep_physics::math::{Angle, Frame, Fx, Rotation, Vec3};
use doorstep_physics::world::{Owner, Solid, World};

/// The objects that a change applies to. The narrower choices sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Objects {
    One(Owner),
    /// All the scenery that is generated from one entry of a Scene.
    Entry {
        scene: u32,
        entry: u32,
    },
    AllScenery,
}

/// Where a piece of generated scenery comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Generated {
    scene: u32,
    entry: u32,
    scale: Fx,
}

impl Generated {
    /// `None` if `owner` is no generated scenery.
    pub fn of(world: &World, owner: Owner) -> Option<Self> {
        let scenery = world.landblock_of(owner)?.scenery_object(owner)?;
        Some(Self { scene: scenery.scene, entry: scenery.entry, scale: scenery.scale })
    }
}

impl Objects {
    /// The choices that include an object.
    pub fn including(owner: Owner, generated: Option<Generated>) -> impl Iterator<Item = Self> {
        let wider = generated.map(|Generated { scene, entry, .. }| [Self::Entry { scene, entry }, Self::AllScenery]);
        [Self::One(owner)].into_iter().chain(wider.into_iter().flatten())
    }

    pub fn includes(self, owner: Owner, generated: Option<Generated>) -> bool {
        Self::including(owner, generated).any(|choice| choice == self)
    }
}

/// A level axis about which an object can be tilted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Axis {
    /// The object's own x, about which the game pitches it.
    Right,
    /// The object's own y.
    Forward,
    /// The world's x.
    East,
    /// The world's y.
    North,
}

/// How an object differs. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Alteration {
    Missing,
    /// Scenery has scale 1.
    Unscaled,
    /// The object keeps its heading, and has this tilt in place of its own.
    Tilted(Axis, Fx),
    /// The object is turned clockwise by this much.
    Turned(Fx),
    /// The object is this many times its size.
    Scaled(Fx),
    Moved(Vec3),
}

impl Alteration {
    /// The alterations that have one number to be fitted, each with the number that changes least.
    pub const WITH_A_VALUE: [Self; 6] = [
        Self::Tilted(Axis::Right, Fx::ZERO),
        Self::Tilted(Axis::Forward, Fx::ZERO),
        Self::Tilted(Axis::East, Fx::ZERO),
        Self::Tilted(Axis::North, Fx::ZERO),
        Self::Turned(Fx::ZERO),
        Self::Scaled(Fx::ONE),
    ];

    /// The alteration's one number, if it has one, and the range in which that is sought.
    pub fn fitted_value(self) -> Option<(Fx, RangeInclusive<Fx>)> {
        match self {
            Self::Tilted(_, degrees) => Some((degrees, Fx::int(-60)..=Fx::int(60))),
            Self::Turned(degrees) => Some((degrees, Fx::int(-180)..=Fx::int(180))),
            Self::Scaled(factor) => Some((factor, Fx::ONE / 4..=Fx::int(3))),
            Self::Missing | Self::Unscaled | Self::Moved(_) => None,
        }
    }

    /// This alteration with another [`fitted_value`](Self::fitted_value).
    pub fn with_value(self, value: Fx) -> Self {
        match self {
            Self::Tilted(axis, _) => Self::Tilted(axis, value),
            Self::Turned(_) => Self::Turned(value),
            Self::Scaled(_) => Self::Scaled(value),
            Self::Missing | Self::Unscaled | Self::Moved(_) => self,
        }
    }

    /// What becomes of `solid`, unless nothing is left of it.
    pub fn apply(self, solid: &Solid, generated: Option<Generated>) -> Option<Solid> {
        let Frame { origin, rotation } = solid.frame;
        let (frame, factor) = match self {
            Self::Missing => return None,
            Self::Unscaled => (solid.frame, generated.map_or(Fx::ONE, |it| Fx::ONE / it.scale)),
            Self::Tilted(axis, degrees) => (Frame { origin, rotation: tilted(&rotation, axis, degrees) }, Fx::ONE),
            Self::Turned(degrees) => {
                let turn = Rotation::from_heading(Angle::from_degrees(degrees));
                (Frame { origin, rotation: turn.after(&rotation) }, Fx::ONE)
            }
            Self::Scaled(factor) => (solid.frame, factor),
            Self::Moved(offset) => (Frame { origin: origin + offset, rotation }, Fx::ONE),
        };
        solid.reposed(frame, factor)
    }
}

/// The rotation with the heading of `rotation`, and a tilt by `degrees` about `axis`, anticlockwise as seen from its tip.
fn tilted(rotation: &Rotation, axis: Axis, degrees: Fx) -> Rotation {
    let upright = Rotation::from_heading(Angle::heading_of(rotation.apply(Vec3::int(0, 1, 0))));
    let ((sin, cos), zero) = (Angle::from_degrees(degrees).sin_cos(), Fx::ZERO);
    let about_x = Rotation::from_rows([Vec3::int(1, 0, 0), Vec3::new(zero, cos, -sin), Vec3::new(zero, sin, cos)]);
    let about_y = Rotation::from_rows([Vec3::new(cos, zero, sin), Vec3::int(0, 1, 0), Vec3::new(-sin, zero, cos)]);
    match axis {
        Axis::Right => upright.after(&about_x),
        Axis::Forward => upright.after(&about_y),
        Axis::East => about_x.after(&upright),
        Axis::North => about_y.after(&upright),
    }
}

/// How far an object's forward axis is raised, in degrees.
pub(super) fn pitch(rotation: &Rotation) -> Fx {
    let forward = rotation.apply(Vec3::int(0, 1, 0));
    let size = Angle::heading_of(Vec3::new(forward.z.abs(), forward.horizontal().length(), Fx::ZERO)).to_degrees();
    if forward.z < Fx::ZERO { -size } else { size }
}
