//! Running a move with one thing changed, to learn whether that is what another implementation does.
//!
//! The rules put five kinds of question to an [`Experiment`]. The physics is compiled apart for experiments, so any other
//! move has the usual answers as constants, and pays nothing.

use super::{CollisionPath, Rule};
use crate::math::{Fx, Vec3};
use crate::tuning::Constant;
use crate::verdict::Verdict;
use crate::world::{CellId, CellRef, Obstacle};

/// Decides how a move departs from the rules.
pub trait Experiment {
    /// Whether `step` is carried out. The rules say yes.
    fn does(&self, step: Step) -> bool;

    /// The value of `constant`. The rules have [`Constant::value`].
    fn constant(&self, constant: Constant) -> Fx;

    /// What `rule` answers when the rules have it answer `verdict`.
    fn verdict(&self, rule: Rule, verdict: Verdict) -> Verdict;

    /// Whether `motion`, in metres, counts as crossing the surface or the edge with `normal`. The rules ask for more than
    /// [`MOTION_MARGIN`](crate::math::MOTION_MARGIN).
    fn exceeds_margin(&self, motion: Fx, normal: Vec3) -> bool;

    /// The fixed obstacles that are tested in `cell`, in order. The rules test those `registered` there.
    fn obstacles<'a>(&'a self, cell: &CellRef<'a>, registered: &'a [Obstacle]) -> &'a [Obstacle];
}

/// A kind of surface that a body is tested against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// The ground of an outdoor cell.
    Terrain,
    /// The walls, floor and ceiling of an indoor cell.
    Room,
    /// The outside of a building.
    Shell,
    /// The polygons of an object.
    ObjectTree,
    /// A cylinder of an object.
    Cylinder,
    /// A sphere of an object.
    Sphere,
}

/// Something that the rules do, and that an experiment can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Dividing a long move into sub-steps.
    DivideMove,
    /// Laying a sub-step's offset into the contact plane.
    SteerAlongGround,
    /// Steering a sub-step along the sliding normal.
    SteerAlongObstacle,
    /// Testing the cells that the body touches besides its own.
    TestOtherCells,
    /// Emptying the set of cells before each search.
    EmptyCellSet,
    /// Handing the body to the cell that holds its foot.
    ChangeCell,
    /// Not counting the inside of a building's shell as solid, for a body that is partly indoors.
    ExemptShellIndoors,
    /// Taking a polygon's plane out of its tree's space.
    PlaneToLandblock(Target),
    /// Taking a polygon's normal out of its tree's space.
    NormalToLandblock(Target),
    /// Stepping up onto a polygon that was grazed, or sliding along it.
    HandleGraze,
    /// Trying a floor's other edges and corners, when the foot is beyond one edge and not abreast of it.
    TryLaterEdges,
    /// Keeping the foot's radius halved after a test of support.
    KeepRadiusHalved,
    /// Going back to the saved position before sliding along an edge. Left out, the body goes back after the slide.
    GoBackFirst,
    /// Letting the foot sink by the depth of the water.
    SinkInWater,
    /// Bringing the collision normal to unit length.
    NormaliseCollisionNormal,
    /// Bringing the sliding normal to unit length.
    NormaliseSlidingNormal,
    /// Zeroing the velocity of a body that was on the ground when its sub-step is given up.
    StopWhenBlocked,
    /// Counting the sub-steps that make no progress.
    CountStall,
    /// Turning the velocity away from what was hit.
    Bounce,
    /// Pushing a body that is being placed out of a polygon, although it straddles another plane. The game gives up.
    PushOutAcrossPlanes,
    /// Trying a body that has no room a little higher, before looking around. The game does not.
    PlaceHigher,
    /// Running a rule that makes tests of its own. Left out, a check passes and any other rule fails.
    Run(Rule),
    /// Moving the body as a rule says.
    Shift(Rule),
    /// Setting the contact plane as a rule says.
    SetContact(Rule),
    /// Dropping the contact plane as a rule says.
    DropContact(Rule),
    /// Asking one kind of surface one question.
    Test(Target, CollisionPath),
    /// Testing the head, as well as the foot, against one kind of surface.
    TestHead(Target),
    /// Testing this cell at all.
    TestCell(CellId),
}
