//! What the physics reports as it works. Points are in the coordinates of the body's landblock unless named local.

use super::Rule;
use crate::geometry::Plane;
use crate::math::{Fx, Vec3};
use crate::verdict::Verdict;
use crate::world::{CellId, Hit, Owner, Position};

/// The question that a tree or a shape is asked. The first six are the engine's six paths, in order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CollisionPath {
    /// Is there room here?
    Placement,
    /// Is there ground under the foot's middle?
    CheckWalkable,
    /// Where does the lowered foot come to rest?
    StepDown,
    /// Where does the falling foot come to rest?
    Land,
    /// What does a walking body run into?
    InContact,
    /// What does a flying body run into?
    Airborne,
    /// How can a body being placed be pushed clear?
    PushOut,
}

/// How a sphere met a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    /// The foot ran into it.
    Foot,
    /// The head ran into it.
    Head,
    /// The foot overlaps the surface while moving along or away from it.
    FootGraze,
    /// The head overlaps the surface while moving along or away from it.
    HeadGraze,
    /// The foot rests on the surface or is supported by it.
    Ground,
    /// A sphere overlaps the surface where room was asked for.
    Overlap,
}

/// One thing that happened during a move, in the order in which they did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A transition starts.
    Begin {
        /// Where the body is.
        from: Position,
        /// Where the body wants its feet.
        target: Vec3,
        /// How many sub-steps that is divided into.
        sub_steps: u32,
    },
    /// A spawn or a teleport starts.
    Place {
        /// The position asked for, with its cell corrected.
        at: Position,
    },
    /// A sub-step starts.
    SubStep {
        /// The sub-step's number in the move, from 1.
        number: u32,
        /// The sub-step's share of the way to the target.
        nominal: Vec3,
        /// The sub-step's share of the way, steered along the ground and the last obstacle.
        offset: Vec3,
    },
    /// The cells that the spheres may touch were found.
    CellSet {
        /// The cells, in order of discovery.
        cells: Vec<CellId>,
        /// The cell that holds the foot's centre.
        containing: Option<CellId>,
    },
    /// A surface answered. What follows from it comes next.
    Met {
        /// The cell being tested.
        cell: CellId,
        /// How the surface was met.
        how: Meeting,
        /// The surface that was met.
        hit: Hit,
    },
    /// A tree was tested. It comes after the events of any rule that the answer set off.
    TreeQuery {
        /// The cell being tested.
        cell: CellId,
        /// The owner of the tree.
        owner: Owner,
        /// The kind of test that was made of the tree.
        path: CollisionPath,
        /// The foot's centre when it was asked.
        centre: Vec3,
        /// The foot's centre in the tree's space.
        local: Vec3,
        /// The foot's centre at the last accepted position, in the tree's space.
        local_previous: Vec3,
        /// The foot's radius in the tree's space.
        radius: Fx,
        /// The polygon that answered.
        hit: Option<Hit>,
        /// The verdict of the tree's test.
        verdict: Verdict,
    },
    /// The terrain under the foot was tested.
    Terrain {
        /// The cell being tested.
        cell: CellId,
        /// How far the foot's lowest point is above it, water allowed for.
        clearance: Fx,
        /// The normal of the terrain under the foot.
        normal: Vec3,
        /// The verdict of the terrain's test.
        verdict: Verdict,
    },
    /// A further cell that the spheres touch was tested.
    OtherCell {
        /// The cell that was tested first.
        primary: CellId,
        /// The further cell.
        cell: CellId,
        /// The verdict of the cell's test.
        verdict: Verdict,
    },
    /// A rule that runs tests of its own starts. They follow, up to its [`Event::Acted`].
    Trying(Rule),
    /// A rule has acted.
    Acted {
        /// The rule that acted.
        rule: Rule,
        /// The rule's result.
        verdict: Verdict,
        /// Where the feet are being tried now.
        origin: Vec3,
    },
    /// The contact plane changed.
    ContactWrite {
        /// The rule that changed the contact plane.
        rule: Rule,
        /// The new plane and the cell in whose landblock it is expressed, or `None` for no contact.
        contact: Option<(Plane, CellId)>,
    },
    /// A sub-step is over.
    SubStepEnd {
        /// The sub-step was accepted only if this is [`Verdict::Ok`].
        verdict: Verdict,
        /// Where the body is now.
        position: Position,
        /// Sub-steps in a row without progress.
        stall: u8,
    },
    /// A transition is over, and its outcome is committed if it succeeded.
    Resolve {
        /// Where the body was.
        from: Position,
        /// Where the body wanted its feet.
        target: Vec3,
        /// Whether a valid position was found.
        ok: bool,
        /// Where the body is.
        result: Position,
        /// Whether the body stands on walkable ground.
        grounded: bool,
        /// The normal of what stopped or turned it.
        collision_normal: Option<Vec3>,
        /// The surface last run into.
        hit: Option<Hit>,
    },
    /// The body's cell changed.
    CellTransit {
        /// The cell that the body was in.
        from: CellId,
        /// Where the body is now.
        to: Position,
    },
}
