//! Names for the rules of the physics.

use std::fmt;

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident = $name:literal,)*) => {
        /// A rule that can move a body, stop it, or change what it stands on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            /// The rule's name in probe lines.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }
        }
    };
}

rules! {
    /// A new sub-step forgets the ground, and must find it again.
    SubStep = "sub-step",
    /// The body is raised clear of the plane that it stood on.
    Lift = "lift",
    /// The move is steered along the obstacle that the body last pushed against.
    Steer = "steer",
    /// A polygon pushes the foot back up to rest on it.
    RestOnPolygon = "rest-on-polygon",
    /// The top of a cylinder pushes the foot back up to rest on it.
    RestOnCylinder = "rest-on-cylinder",
    /// The top of a sphere pushes the foot back up to rest on it.
    RestOnSphere = "rest-on-sphere",
    /// The terrain carries the foot, or pushes it up.
    Terrain = "terrain",
    /// Open sea refuses the body.
    OpenSea = "open-sea",
    /// An airborne foot touched something, and looks for a place to land.
    BeginLanding = "begin-landing",
    /// The place to land is checked for support and room.
    Land = "land",
    /// The body is lowered to look for ground.
    StepDown = "step-down",
    /// The body tries to climb what it walked into.
    StepUp = "step-up",
    /// The ground must be under the foot's middle, not only its rim.
    CheckSupport = "check-support",
    /// The body must overlap nothing where it is.
    CheckRoom = "check-room",
    /// Only the motion along the crease of a wall and the ground is kept.
    SlideAlongCrease = "slide-along-crease",
    /// Only the motion along a surface is kept.
    SlideAlongSurface = "slide-along-surface",
    /// Two surfaces face each other, with the body between them.
    Squeezed = "squeezed",
    /// No ground was found, so the body is kept from going over the edge.
    EdgeSlide = "edge-slide",
    /// The floor's edge is treated as a wall.
    PrecipiceSlide = "precipice-slide",
    /// The body is turned away from ground that is too steep.
    CliffSlide = "cliff-slide",
    /// The body goes over the edge and will fall.
    WalkOff = "walk-off",
    /// The camera is stopped where it first touches.
    Clip = "clip",
    /// The sub-step is given up, and the body stays where it was.
    Abandon = "abandon",
    /// After three sub-steps without progress, or in a fall that would never end, the body is given a floor.
    Wedged = "wedged",
    /// The move would end where there is no cell, so none of it is made.
    NoCell = "no-cell",
    /// A body being placed is pushed out of the walls.
    PushOut = "push-out",
    /// A body being placed looks for room in rings around the spot.
    RingSearch = "ring-search",
    /// A body that no step or jump would take anywhere slips along what it touches.
    Scramble = "scramble",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The rules that acted during a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RulesFired(u32);

impl RulesFired {
    /// Adds a rule.
    #[inline]
    pub fn insert(&mut self, rule: Rule) {
        self.0 |= 1 << rule as u32;
    }

    /// The rules of both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether `rule` acted.
    #[inline]
    pub fn contains(self, rule: Rule) -> bool {
        self.0 & 1 << rule as u32 != 0
    }

    /// The members, in the order of [`Rule::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(move |&rule| self.contains(rule))
    }
}
