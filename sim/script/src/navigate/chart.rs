//! What a survey finds in one landblock. It is plain data, so that it can be stored.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{CellId, LandblockId, Position};
use serde::{Deserialize, Serialize};

/// The waypoints of a landblock and of a margin around it, and the ways between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    /// The id of the landblock. Every point is in its coordinates.
    pub landblock: u16,
    /// Where a body has stood at rest. The survey's start is the first, if it is in this landblock.
    pub waypoints: Vec<Waypoint>,
    /// The moves that took a body from one waypoint to another.
    pub ways: Vec<Way>,
    /// The landblock's rooms, objects and other ground.
    pub landmarks: Vec<Landmark>,
    /// The ground, for drawing. Only a landblock with rooms, objects or the start has it.
    pub patches: Vec<Patch>,
    /// Where the survey is incomplete.
    pub gave_up: Vec<GaveUp>,
    /// The landblock has locks, levers or portals, or any server content.
    pub has_mechanisms: bool,
    /// The moves that need a gate out of the way. None of them is among the ways.
    pub crossings: Vec<Crossing>,
    /// Where portals lead to.
    pub arrivals: Vec<Arrival>,
}

/// A move through a door that not everyone can open, or past where a creature stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crossing {
    /// The id of the door or the creature.
    pub gate: u32,
    /// The move.
    pub way: Way,
}

/// The destination of a portal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    /// The id of the destination's cell.
    pub cell: u32,
    /// The point at which a body arrives.
    pub at: Point,
    /// The waypoint that a body gets to from there.
    pub waypoint: u32,
}

/// A point, in whole millimetres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point(pub [i32; 3]);

/// Where a body has stood at rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waypoint {
    /// The id of the waypoint's cell.
    pub cell: u32,
    /// Where the body's feet were.
    pub at: Point,
    /// Waypoints with the same number can be walked between, both ways.
    pub ground: u32,
    /// The chart of a neighbouring landblock may have this waypoint too.
    pub shared: bool,
}

/// A move from one waypoint to another: any detour, and then a straight walk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Way {
    /// The waypoint where the way starts.
    pub from: u32,
    /// The waypoint where the way ends.
    pub to: u32,
    /// What comes before the straight walk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detour: Option<Box<Detour>>,
}

/// Walks to some points in turn, and then perhaps a jump.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detour {
    /// The points that are walked to, in order.
    pub via: Vec<Point>,
    /// The jump that ends the detour, if there is one.
    pub jump: Option<Jump>,
}

/// A jump that is meant to come down on a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jump {
    /// The point that the jump is meant to come down on.
    pub aim: Point,
    /// The jump goes as high as a body with this jump skill can.
    pub skill: u16,
    /// The jump has no power, and only lets go of the ground. Under a low ceiling no other jump gets anywhere.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_flat: bool,
}

/// Something that a player may want to get to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    /// The sort of landmark.
    pub kind: LandmarkKind,
    /// The id of the object, or else of the cell.
    pub id: u32,
    /// The id of the landmark's cell.
    pub cell: u32,
    /// What the world calls it.
    pub name: Option<String>,
    /// Where the landmark is.
    pub at: Point,
    /// For each ground that is in it, or from which it can be used, the best waypoint.
    pub footholds: Vec<Foothold>,
}

/// The sorts of [`Landmark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LandmarkKind {
    /// An indoor cell that is more than a doorway or a window.
    Room,
    /// An item.
    Item,
    /// A character.
    Character,
    /// A door.
    Door,
    /// A chest.
    Container,
    /// A lever or a button.
    Lever,
    /// A pressure plate.
    Plate,
    /// A portal.
    Portal,
    /// Any other object that holds a key, works something, or sends a player off.
    Object,
    /// Ground that is in no room.
    Ground,
}

/// A waypoint from which a [`Landmark`] counts as reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Foothold {
    /// The waypoint.
    pub waypoint: u32,
    /// How much of the landmark's floor is on that waypoint's ground, in square decimetres.
    pub area: u32,
}

/// A strip of one ground, from west to east.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// A waypoint on that ground.
    pub waypoint: u32,
    /// The id of the cell at its west end.
    pub cell: u32,
    /// The strip's south-west corner.
    pub corner: Point,
    /// The strip's size east and north, in millimetres.
    pub size: [i32; 2],
}

/// Somewhere that a search left unfinished.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GaveUp {
    /// The id of the cell.
    pub cell: u32,
    /// Why, in words.
    pub cause: String,
}

impl Chart {
    /// The landblock that the chart covers.
    pub fn id(&self) -> LandblockId {
        LandblockId(self.landblock)
    }

    /// A point of it, in the coordinates of `cell`'s landblock.
    pub fn position(&self, cell: u32, at: Point) -> Position {
        Position::new(CellId(cell), Vec3::from(at) + CellId(cell).landblock().offset_of(self.id()))
    }

    /// Whether every number of a waypoint in it is that of one of its waypoints, as in any chart that a survey made.
    pub fn is_whole(&self) -> bool {
        let ways = self.ways.iter().chain(self.crossings.iter().map(|crossing| &crossing.way));
        let ends = ways.flat_map(|way| [way.from, way.to]).chain(self.arrivals.iter().map(|arrival| arrival.waypoint));
        let footholds =
            self.landmarks.iter().flat_map(|landmark| &landmark.footholds).map(|foothold| foothold.waypoint);
        let mut numbers = ends.chain(footholds).chain(self.patches.iter().map(|patch| patch.waypoint));
        numbers.all(|number| (number as usize) < self.waypoints.len())
    }
}

impl Way {
    /// The jump skill that the way takes, unless it is walked.
    pub fn jump_skill(&self) -> Option<u16> {
        Some(self.detour.as_ref()?.jump?.skill)
    }
}

impl LandmarkKind {
    /// The name of this kind of landmark in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Room => "room",
            Self::Item => "item",
            Self::Character => "character",
            Self::Door => "door",
            Self::Container => "container",
            Self::Lever => "lever",
            Self::Plate => "plate",
            Self::Portal => "portal",
            Self::Object => "object",
            Self::Ground => "ground",
        }
    }

    /// Whether a landmark of this kind is an object, and not floor.
    pub fn is_object(self) -> bool {
        !matches!(self, Self::Room | Self::Ground)
    }
}

impl Point {
    /// The distance to `other`, in millimetres.
    pub(super) fn distance(self, other: Self) -> u64 {
        let squares = (0..3).map(|axis| u128::from(self.0[axis].abs_diff(other.0[axis])).pow(2));
        squares.sum::<u128>().isqrt() as u64
    }
}

impl From<Vec3> for Point {
    fn from(point: Vec3) -> Self {
        Self(point.to_array().map(|part| ((i128::from(part.to_bits()) * 1000 + (1 << 31)) >> 32) as i32))
    }
}

impl From<Point> for Vec3 {
    /// The nearest numbers, which print with three decimals at most.
    fn from(point: Point) -> Self {
        point.0.map(|part| Fx::from_bits(((i128::from(part) << 32) + 500).div_euclid(1000) as i64)).into()
    }
}
