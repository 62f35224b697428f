//! What a search for everything that can be reached has found.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{ObjectId, Position};
use doorstep_script::Script;
use doorstep_script::navigate::{GaveUp, LandmarkKind};

use super::proofs::Stage;

/// Whether a player can get somewhere, and back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reachability {
    /// A player can get there, and back to the start.
    Reached,
    /// A player can get there, and no way back was found.
    OneWay,
    /// A player can get there only on some assumption, such as that a lock is picked.
    Assumed,
    /// No way there was found.
    Unreached,
}

/// A room, an object or some other ground.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The sort of place or object.
    pub kind: LandmarkKind,
    /// The object, if the entry is one.
    pub object: Option<ObjectId>,
    /// What the world calls it. Ground has the name of its room.
    pub name: Option<String>,
    /// The entry's cell, and where its script ends or else where it is.
    pub position: Position,
    /// The least jump skill with which it was got to, unless it needs no jump. For what is unreached, the least that would do.
    pub jump_skill: Option<u16>,
    /// How much of the entry's floor has this reachability, in square metres.
    pub area: Fx,
    /// The rest of the entry is reached both ways.
    pub partly: bool,
    /// What must be so for a player to get there, or back.
    pub assumption: Option<String>,
    /// The door, the portal or the gap that keeps a player from getting there, or back. Only a world with mechanisms has it.
    pub cause: Option<String>,
    pub(super) proof: Option<usize>,
}

/// A strip of floor, for drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floor {
    /// Whether a player can get there, and back.
    pub reachability: Reachability,
    /// Getting there takes a jump.
    pub by_jumping: bool,
    /// The strip's south-west corner.
    pub corner: Position,
    /// The strip's size east and north.
    pub size: Vec3,
}

/// What a search found. Each list is in order of landblock, and then of rooms, objects and other ground.
#[derive(Default)]
pub struct Reach {
    /// What can be reached and left, with the ledges that only a jump gets to.
    pub reached: Vec<Entry>,
    /// What can be reached, and not left.
    pub one_way: Vec<Entry>,
    /// What can be reached only on an assumption, which no script can show.
    pub assumed: Vec<Entry>,
    /// The rooms and objects that cannot be reached.
    pub unreached: Vec<Entry>,
    /// The floors that cannot, of rooms that can.
    pub unreached_ground: Vec<Entry>,
    /// Where the search is incomplete.
    pub gave_up: Vec<GaveUp>,
    /// The floors of the landblocks that have rooms, objects or the start.
    pub floors: Vec<Floor>,
    /// How much ground outdoors can be reached, with a way back or without, in square metres.
    pub outdoor_area: u64,
    pub(super) stages: Vec<Stage>,
    pub(super) opening: Option<(BodySpec, Position)>,
}

impl Reach {
    /// The script that walks from the start to an entry of this result, if it can be reached.
    pub fn script(&self, entry: &Entry) -> Option<Script> {
        let ((spec, spawn), last) = self.opening.zip(entry.proof)?;
        let stages: Vec<_> =
            std::iter::successors(self.stages.get(last), |stage| self.stages.get(stage.earlier?)).collect();
        Some(Script::of_steps(spec, spawn, stages.into_iter().rev().map(|stage| &stage.steps)))
    }
}
