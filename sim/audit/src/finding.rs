//! What an audit reports.

use std::fmt;

use doorstep_physics::stream::{WorldSource, named_cell};
use doorstep_physics::world::{CellId, Object, ObjectId, Owner, Position};

use crate::geometry::SurfaceName;

/// Something that must hold of every body on every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Invariant {
    /// A body is never more than 1 cm inside anything solid.
    Overlap,
    /// A body never passes through anything solid.
    PassThrough,
    /// A body is in a cell that holds it.
    Cell,
    /// A body never falls out of the world.
    Fall,
    /// A grounded body rests on its contact plane, which is a real surface or the floor given to a wedged body.
    Contact,
    /// A body is held back only by what lies in its way, and never for good by a corner that its push leads round.
    Blocked,
    /// Once at rest with no input, a body stays bit-identical.
    Rest,
    /// Some input takes a body 0.5 m away.
    Stuck,
    /// A run continues identically from a saved and restored state.
    Restore,
}

impl Invariant {
    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::PassThrough => "pass-through",
            Self::Cell => "cell",
            Self::Fall => "fall",
            Self::Contact => "contact",
            Self::Blocked => "blocked",
            Self::Rest => "rest",
            Self::Stuck => "stuck",
            Self::Restore => "restore",
        }
    }
}

impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A broken invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The invariant that is broken.
    pub invariant: Invariant,
    /// The tick whose state breaks it.
    pub tick: u32,
    /// The number of the player, or 0 if `object` is set.
    pub player: u32,
    /// The object whose body it is, unless that is a player's.
    pub object: Option<ObjectId>,
    /// Where the body is at that tick.
    pub position: Position,
    /// What a world file calls that room.
    pub room: Option<String>,
    /// The surface concerned, if there is one.
    pub surface: Option<SurfaceName>,
    /// What is wrong, in words.
    pub message: String,
    /// Why no physics could have done better here, if the geometry alone shows that.
    pub world_fault: Option<WorldFault>,
}

impl Finding {
    /// What makes findings distinct: the invariant, and the surface or else the cell. A landblock's terrain is one surface.
    pub fn site(&self) -> (Invariant, Result<SurfaceName, CellId>) {
        let cell = self.position.cell;
        let surface = self.surface.filter(|surface| !matches!(surface.owner, Owner::Terrain(_)));
        (self.invariant, surface.ok_or(if cell.is_indoor() { cell } else { cell.landblock().cell(0) }))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { invariant, tick, player, object, position, message, .. } = self;
        let body = object.map_or_else(|| format!("body {player}"), |id| format!("object {id}"));
        write!(
            f,
            "tick {tick}: {invariant}: {body} at {} {:.3} {message}",
            named_cell(position.cell, self.room.as_deref()),
            position.origin
        )?;
        self.world_fault.iter().try_for_each(|fault| write!(f, " (a fault of the world: {})", fault.evidence))
    }
}

/// A place that a body leaves only by an exact heading, by several moves or by luck. It breaks no invariant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearTrap {
    /// The tick at which the body is there.
    pub tick: u32,
    /// The number of the player.
    pub player: u32,
    /// Where the body is.
    pub position: Position,
}

impl fmt::Display for NearTrap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { cell, origin, .. } = self.position;
        write!(f, "near-trap at {cell} {origin:.3}, where only an exact heading, several moves or luck free the body")
    }
}

/// A fault of the world itself, which its geometry shows without any physics.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldFault {
    /// The sort of fault.
    pub kind: WorldFaultKind,
    /// Where the fault is.
    pub position: Position,
    /// What a world file calls that room, once an exploration has listed the fault.
    pub room: Option<String>,
    /// What in the geometry shows the fault, in words.
    pub evidence: String,
}

/// The sorts of [`WorldFault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum WorldFaultKind {
    /// A portal leads to a cell that does not exist.
    MissingCell,
    /// The outdoors can be reached, and has no ground.
    NoTerrain,
    /// A body can fall in, and cannot climb or jump out.
    Pit,
    /// There is room for a body, but none for it to move.
    Pocket,
    /// A cell or a landblock cannot be read.
    Unreadable,
}

impl WorldFaultKind {
    /// The name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::MissingCell => "missing-cell",
            Self::NoTerrain => "no-terrain",
            Self::Pit => "pit",
            Self::Pocket => "pocket",
            Self::Unreadable => "unreadable",
        }
    }
}

impl fmt::Display for WorldFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {} {:.3}: {}",
            self.kind.name(),
            named_cell(self.position.cell, self.room.as_deref()),
            self.position.origin,
            self.evidence
        )
    }
}

/// A broken invariant, as a check of one body gives it. The auditor adds the tick and the player to make a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The invariant that is broken.
    pub invariant: Invariant,
    /// The surface concerned, if there is one.
    pub surface: Option<SurfaceName>,
    /// What is wrong, in words that follow the body's name.
    pub message: String,
    /// Why no physics could have done better here, if the geometry alone shows that.
    pub world_fault: Option<WorldFault>,
}

impl Violation {
    pub(crate) fn new(invariant: Invariant, surface: Option<SurfaceName>, message: String) -> Self {
        Self { invariant, surface, message, world_fault: None }
    }

    /// The finding for the body of a player or another object, as it is at `tick`.
    pub(crate) fn into_finding(self, world: &dyn WorldSource, tick: u32, body: &Object) -> Finding {
        let Self { invariant, surface, message, world_fault } = self;
        let (position, number) = (body.body.position, body.id.player());
        let (player, object) = (number.unwrap_or(0), number.is_none().then_some(body.id));
        let room = world.room_name(position.cell);
        Finding { invariant, tick, player, object, position, room, surface, message, world_fault }
    }
}
