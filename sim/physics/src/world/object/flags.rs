//! The properties that a server gives an object.

use std::ops::BitOr;

/// The game's word of physics flags (`PhysicsState`), and three bits of Doorstep's own. Bits that have no constant here are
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
    /// The object stops at the first thing that it hits, and needs no ground. Everything passes through it, and it
    /// passes through ethereal objects and, if it has a target, through all other creatures. Its first collision clears
    /// this flag and [`ALIGN_PATH`](Self::ALIGN_PATH).
    pub const MISSILE: Self = Self(0x40);
    /// The object points along its path.
    pub const ALIGN_PATH: Self = Self(0x100);
    /// The game sets and clears this together with [`MISSILE`](Self::MISSILE), and never reads it.
    pub const PATH_CLIPPED: Self = Self(0x200);
    /// The object falls.
    pub const GRAVITY: Self = Self(0x400);
    /// The object stops dead when it hits something in the air.
    pub const INELASTIC: Self = Self(0x2_0000);
    /// Touching the object is reported as hitting the environment.
    pub const AS_ENVIRONMENT: Self = Self(0x20_0000);
    /// The object stops at the edge of a drop.
    pub const EDGE_SLIDE: Self = Self(0x40_0000);
    /// The object slides down walkable slopes, and faces the way that it slides.
    pub const SLEDDING: Self = Self(0x80_0000);
    /// The object has no ticks. It keeps its velocity and its order.
    pub const FROZEN: Self = Self(0x100_0000);
    /// Two objects with [`PLAYER`](Self::PLAYER) block each other if both have this too. The game has no bit for this.
    pub const PLAYER_KILLER: Self = Self(0x2000_0000);
    /// The object stands for a server's player, and passes through other players. The game has no bit for this.
    pub const PLAYER: Self = Self(0x4000_0000);
    /// Nothing can stand on the object's spheres, and the camera passes through it. The game has no bit for this.
    pub const CREATURE: Self = Self(0x8000_0000);

    /// The flags that a `Mover` holds.
    pub const OF_MOVER: Self = Self(Self::GRAVITY.0 | Self::EDGE_SLIDE.0 | Self::INELASTIC.0 | Self::ETHEREAL.0);

    /// The flags that a missile loses at its first collision.
    pub const OF_MISSILE: Self = Self(Self::MISSILE.0 | Self::ALIGN_PATH.0 | Self::PATH_CLIPPED.0);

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
        (Self::MISSILE, "missile"),
        (Self::ALIGN_PATH, "align-path"),
        (Self::AS_ENVIRONMENT, "as-environment"),
        (Self::SLEDDING, "sledding"),
        (Self::FROZEN, "frozen"),
        (Self::PLAYER, "player"),
        (Self::PLAYER_KILLER, "player-killer"),
    ];

    /// Whether every flag of `wanted` is set.
    #[inline]
    pub const fn contains(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }

    /// Whether any flag of `wanted` is set.
    #[inline]
    pub const fn intersects(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    /// A copy of the flags, with the flags of `changed` set or cleared.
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
