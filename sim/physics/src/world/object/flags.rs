//! The properties that a server gives an object.

use std::ops::BitOr;

/// The game's word of physics flags (`PhysicsState`), and one bit of Doorstep's own. Bits that have no constant here are
/// kept, and have no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "PhysicsState")]
pub struct Flags(pub u32);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The object is part of the fixed world, so it stops ethereal bodies too.
    pub const STATIC: Self = Self(0x1);
    /// Bodies pass through the object, and the object passes through all that is not static.
    pub const ETHEREAL: Self = Self(0x4);
    /// The object is told of its collisions.
    pub const REPORTS: Self = Self(0x8);
    /// Others are not told that they touch the object. If it is ethereal too, they do not test it at all.
    pub const IGNORES_COLLISIONS: Self = Self(0x10);
    /// The object falls.
    pub const GRAVITY: Self = Self(0x400);
    /// The object stops dead when it hits something in the air.
    pub const INELASTIC: Self = Self(0x2_0000);
    /// The object stops at the edge of a drop.
    pub const EDGE_SLIDE: Self = Self(0x40_0000);
    /// Nothing can stand on the object's spheres, and the camera passes through it. The game has no bit for this.
    pub const CREATURE: Self = Self(0x8000_0000);

    /// The flags that a `Mover` holds.
    pub const OF_MOVER: Self = Self(Self::GRAVITY.0 | Self::EDGE_SLIDE.0 | Self::INELASTIC.0 | Self::ETHEREAL.0);

    /// Each flag with the word that scripts and reports use for it.
    pub const NAMED: &[(Self, &str)] = &[
        (Self::STATIC, "static"),
        (Self::ETHEREAL, "ethereal"),
        (Self::REPORTS, "reports"),
        (Self::IGNORES_COLLISIONS, "ignores-collisions"),
        (Self::GRAVITY, "gravity"),
        (Self::INELASTIC, "inelastic"),
        (Self::EDGE_SLIDE, "edge-slide"),
        (Self::CREATURE, "creature"),
    ];

    /// Whether every flag of `wanted` is set.
    #[inline]
    pub const fn contains(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }

    /// These flags, with those of `changed` set or cleared.
    #[must_use]
    #[inline]
    pub const fn with(self, changed: Self, on: bool) -> Self {
        Self(if on { self.0 | changed.0 } else { self.0 & !changed.0 })
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.with(other, true)
    }
}
