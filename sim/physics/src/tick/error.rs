//! Why a step or a command fails.

use crate::world::{
    Argument, CellId, CellLookup, LandblockId, NotLoaded, ObjectId, Position, Shape, SpecError, View, World,
};

/// Why a step was not taken, a player not added, or a command not carried out. The state is then untouched.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// Insert these landblocks into the world and try again. More may then be asked for.
    #[error("landblocks {0:?} are not loaded")]
    Missing(Vec<LandblockId>),
    /// Insert the MotionTable with this id into the world and try again.
    #[error("MotionTable 0x{0:08X} is not loaded")]
    MissingMotionTable(u32),
    /// Insert the model of this shape into the world and try again.
    #[error("the shape `{0}` is not loaded")]
    MissingShape(Shape),
    /// The world has no such shape.
    #[error("this world has no shape `{0}`")]
    NoShape(Shape),
    /// A command names an object that was never added, or has been removed.
    #[error("there is no object {0}")]
    NoObject(ObjectId),
    /// A command opens or closes an object that is no door.
    #[error("object {0} is not a door")]
    NoDoor(ObjectId),
    /// An order is given to an object that has no spheres to move as.
    #[error("object {0} has no spheres, so it cannot be steered")]
    NoSpheres(ObjectId),
    /// An object is told to follow itself, or to stick to itself.
    #[error("object {0} cannot be its own goal")]
    OwnGoal(ObjectId),
    /// A player is given a spin or a target.
    #[error("object {0} is a player, which has no spin and no target")]
    IsPlayer(ObjectId),
    /// An object is added with the id of one that is in the world.
    #[error("there is an object {0} already")]
    IdTaken(ObjectId),
    /// A body needs a cell that could not be read.
    #[error("cell {0} could not be read")]
    Broken(CellId),
    /// The body is outside the limits.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// The spawn names a cell that the world does not have.
    #[error("cell {0} is not in this world")]
    NoCell(CellId),
    /// No cell holds the spawn, or there is no room for the body near it.
    #[error("no cell has room for a body at {0}")]
    NoRoom(Position),
    /// An argument of a query is outside its limits.
    #[error(transparent)]
    Invalid(Argument),
}

impl StepError {
    /// Why no room was found at `at`.
    pub(super) fn of_failed_placement(view: &View<'_>, at: &Position) -> Self {
        if view.cell(at.cell).is_some() { Self::NoRoom(*at) } else { Self::NoCell(at.cell) }
    }

    /// Missing landblocks come first, since without them a body may have strayed to a broken cell that it never needs.
    pub(crate) fn of_not_loaded(world: &World, causes: &[NotLoaded]) -> Self {
        let (mut missing, mut broken) = (Vec::new(), None);
        for &cause in causes {
            match cause {
                NotLoaded::MotionTable(id) => return Self::MissingMotionTable(id),
                NotLoaded::Shape(shape) => return Self::MissingShape(shape),
                NotLoaded::Landblock(id) => missing.extend(world.missing(id)),
                NotLoaded::Broken(cell) => broken = broken.or(Some(cell)),
                NotLoaded::Invalid(argument) => return Self::Invalid(argument),
            }
        }
        missing.sort_unstable();
        missing.dedup();
        match broken {
            Some(cell) if missing.is_empty() => Self::Broken(cell),
            _ => Self::Missing(missing),
        }
    }
}
