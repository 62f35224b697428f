//! The rules of a run, as a value: which version, and whether with Doorstep's cures or as the game has them.
//!
//! A released version never changes. Whatever would alter a result is a new [`Switch`], which is off in every version
//! before its own and is tested at one place.

use std::fmt;
use std::str::FromStr;

/// The rules that a world is loaded under and that bodies move by.
///
/// As text they are `mended`, `original`, a version such as `1`, or a version of the game's own such as `original-2`.
/// They print with their version, so that the text means the same in every later release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    version: u32,
    /// Whether the cures are left out.
    original: bool,
}

/// One way in which versions of the rules differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// After a move, a body drops whatever would strand it: a velocity or a jump that can never be carried out, ground
    /// that it is not on, or an obstacle that can go away.
    MendAfterMove,
    /// The tag `BpIn`, and in a drawing tree any unknown tag, is a node with no children and not an error.
    ChildlessTags,
    /// Cells that nothing in use leads to matter only to a body that is in one.
    LeftoverCells,
    /// Of the buildings that a DAT file lists in one land cell the first counts, not the last.
    FirstBuildingWins,
    /// An object with a bad frame spoils the cell that it stands in, not all that its record describes.
    BadObjectSpoilsOwnCell,
    /// An object whose Setup names a part that does not exist is left out, and spoils nothing.
    UnbuildableSetups,
    /// A mesh collides as its first detail level.
    DetailLevels,
    /// Trees, rocks and plants are generated from the terrain.
    GeneratedScenery,
    /// Scenery is an obstacle in every land cell that it reaches. The game finds its cells before it enlarges it, so a
    /// body can walk into the edge of a large rock.
    ScenerySolidThroughout,
    /// A landblock's digest also covers the bounds of parts, its scenery and its leftover cells.
    WholeDigest,
    /// The dumps of a building whose transforms are measured from another landblock are moved into their own.
    DumpsInOwnLandblock,
    /// A move that is refused on steep ground drops the sliding normal. In the game it stays, and steers every later
    /// move of a body that jumped squarely at a steep slope to nothing.
    ForgetObstacleOnSteepGround,
    /// After a step up that another cell set off, the body goes to the cell that now holds it. In the game it goes to
    /// the one found before the step, which it may have left.
    RecheckCellAfterStepUp,
    /// The check for ground under the foot's middle changes no contact. In the game it adopts terrain that it just
    /// reaches, so a body on a ledge gets the plane of the ground below.
    SupportCheckAdoptsNothing,
    /// The contact plane on a scaled object lies on the object. The game scales the object's position too.
    ScaledPlaneStaysPut,
    /// When an animated body that is both sidestepping and turning changes its pace or lands, it goes on doing each.
    /// The game does one of them twice and the other not at all.
    RestartEachModifier,
    /// A body that is put in a room with the id of another cell gets the room's.
    PlaceInHoldingRoom,
    /// A body is placed on the terrain if its location names no height, as map coordinates do not.
    ResolveLocations,
    /// Further uses of a door in the tick in which it moved change nothing.
    DoorMovesOnceATick,
    /// A door can be closed on someone, and is passable until they are clear. Before, the use was refused.
    DoorClosesOnBodies,
    /// A solid player meets the nearest others in cells that it can touch, and not the lowest-numbered around.
    NearestPlayers,
    /// At a burden of 2 or more, a jump is refused.
    BurdenRefusesJump,
    /// What a world file places is solid in every cell that it reaches, and not only in those that the game would find.
    PropsSolidThroughout,
    /// Openings of a world file that touch side by side have no wall between them.
    TouchingOpeningsJoin,
    /// No body is placed inside a world file's solids, which are hollow.
    NoRoomInHollows,
    /// What a world file places by a pasted location goes in the room that holds it, whichever cell that names.
    PastedPlaceFindsRoom,
    /// A fall that would never end is given a floor, and a body that no step or jump would take anywhere scrambles. In
    /// the game both stay where they are for good.
    EscapeTraps,
    /// The search for ground never lowers the foot by its whole diameter at once. In the game a slim body, or one with a
    /// deep step down, misses the floor that it stands on, and cannot walk indoors.
    LowerInStages,
    /// A body with one sphere heeds the polygons that it grazes, as one with two does. In the game it sinks into them.
    LoneSphereGrazes,
    /// A foot does not step up onto a polygon from under it. In the game only a head prevents that.
    StepUpFromAbove,
    /// A body that is raised by a sphere's width in one sub-step needs room on the way. So does one that a steep slope
    /// leads down as far, or that is lowered with a gap between its spheres. In the game each can pass a whole surface.
    LongStepNeedsRoom,
    /// The cells between a foot and a head that do not touch are searched too, and the head stays in a cell that is
    /// found. In the game a floor can come between the two, and the head then meets nothing.
    HeadStaysInCells,
    /// A foot that one floor has pushed into another does not come to rest in the air above it, as it can in the game.
    RestTouchesGround,
    /// A landing takes a body back by no more than its foot's diameter. In the game a glancing fall onto a stair can put
    /// it metres back along its path, on the plane of a tread that is not there.
    LandingStaysNear,
    /// A body whose foot ends a move off its contact plane is in the air. In the game it stands on that plane.
    FootIsOnItsPlane,
    /// A walker that steps a long way down forgets the obstacle that it met on the way, which may now be overhead.
    ForgetObstacleAfterDrop,
    /// A walker on a slope is not lifted by more than half of what it steps down. In the game a body with one sphere, or
    /// a shallow step down, then finds no ground and cannot go on. Nor is an inelastic body, which in the game drops back
    /// to a steep slope again and again, and stops dead each time.
    LiftWithinStepDown,
    /// A walker with no edge slide is carried by terrain that is too steep. In the game it ends the tick inside it.
    SteepTerrainCarries,
}

/// Which rules have a switch on.
enum Scope {
    /// All from this version on, `original` too: the game does it, or rounding would otherwise decide.
    All(u32),
    /// The numbered versions from this one on, and never `original`: it cures a fault of the game.
    Cure(u32),
}

impl Switch {
    const fn scope(self) -> Scope {
        match self {
            Self::ChildlessTags
            | Self::LeftoverCells
            | Self::FirstBuildingWins
            | Self::BadObjectSpoilsOwnCell
            | Self::UnbuildableSetups
            | Self::DetailLevels
            | Self::GeneratedScenery
            | Self::DumpsInOwnLandblock
            | Self::WholeDigest => Scope::All(2),
            Self::ScenerySolidThroughout => Scope::Cure(2),
            Self::MendAfterMove
            | Self::ForgetObstacleOnSteepGround
            | Self::RecheckCellAfterStepUp
            | Self::SupportCheckAdoptsNothing
            | Self::ScaledPlaneStaysPut => Scope::Cure(1),
            Self::RestartEachModifier => Scope::Cure(2),
            Self::PlaceInHoldingRoom => Scope::Cure(2),
            Self::ResolveLocations
            | Self::DoorMovesOnceATick
            | Self::DoorClosesOnBodies
            | Self::NearestPlayers
            | Self::BurdenRefusesJump
            | Self::PropsSolidThroughout
            | Self::TouchingOpeningsJoin
            | Self::NoRoomInHollows
            | Self::PastedPlaceFindsRoom => Scope::All(2),
            Self::EscapeTraps
            | Self::LowerInStages
            | Self::LoneSphereGrazes
            | Self::StepUpFromAbove
            | Self::LongStepNeedsRoom
            | Self::HeadStaysInCells
            | Self::RestTouchesGround
            | Self::LandingStaysNear
            | Self::FootIsOnItsPlane
            | Self::ForgetObstacleAfterDrop
            | Self::LiftWithinStepDown
            | Self::SteepTerrainCarries => Scope::Cure(2),
        }
    }
}

impl Rules {
    /// The newest numbered version, under which a body is never trapped.
    pub const MENDED: Self = Self { version: 2, original: false };
    /// The game's own rules, faults and all.
    pub const ORIGINAL: Self = Self { original: true, ..Self::MENDED };

    /// Exactly what a release computed, if there is such a version.
    pub fn numbered(version: u32) -> Option<Self> {
        (1..=Self::MENDED.version).contains(&version).then_some(Self { version, original: false })
    }

    /// The game's own rules as a release had them, if there is such a version. Version 1 had only the cured ones.
    pub fn original_numbered(version: u32) -> Option<Self> {
        (2..=Self::ORIGINAL.version).contains(&version).then_some(Self { version, original: true })
    }

    /// Its version. Those of [`ORIGINAL`](Self::ORIGINAL) are numbered in step with the others.
    pub const fn version(self) -> u32 {
        self.version
    }

    /// Whether these are the game's own rules, of any version.
    pub const fn is_original(self) -> bool {
        self.original
    }

    /// Whether `switch` is on.
    #[doc(hidden)]
    #[inline]
    pub const fn has(self, switch: Switch) -> bool {
        match switch.scope() {
            Scope::All(since) => self.version >= since,
            Scope::Cure(since) => self.version >= since && !self.original,
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::MENDED
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.original { write!(f, "original-{}", self.version) } else { write!(f, "{}", self.version) }
    }
}

/// Text that names no rules of this release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the rules are `mended`, `original`, a version from 1 to {0}, or `original-{0}`", Rules::MENDED.version)]
#[non_exhaustive]
pub struct ParseRulesError;

impl FromStr for Rules {
    type Err = ParseRulesError;

    fn from_str(text: &str) -> Result<Self, ParseRulesError> {
        let text = text.trim().to_ascii_lowercase();
        let rules = match (text.as_str(), text.strip_prefix("original-")) {
            ("mended", _) => Some(Self::MENDED),
            ("original", _) => Some(Self::ORIGINAL),
            (_, Some(version)) => version.parse().ok().and_then(Self::original_numbered),
            (version, None) => version.parse().ok().and_then(Self::numbered),
        };
        rules.ok_or(ParseRulesError)
    }
}
