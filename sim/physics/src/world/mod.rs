//! Ids, landblocks, terrain, cells, portals, buildings and objects, and the queries over them.
//!
//! A landblock that does not exist is a fact about the world. One that is not loaded yet never changes an answer:
//! queries go through a [`View`], which notes what it lacked so that the caller can discard the answer.

mod argument;
mod box_search;
mod cell_ref;
mod cell_set;
mod coarse_box;
mod column;
mod contents;
mod digest;
mod floor;
mod hollow;
mod homes;
mod hull;
mod ids;
mod landblock;
mod limits;
mod links;
mod location;
mod map;
mod nearby;
mod object;
mod position;
mod prefetch;
mod ray_index;
mod reposed;
mod sight;
mod size;
mod solid;
mod store;
mod surface;
mod terrain;

pub use argument::Argument;
pub use cell_ref::{CellLookup, CellRef};
pub use cell_set::{CellSet, Containment};
pub(crate) use column::{Column, Girth};
pub use contents::{
    Building, BuildingPortal, CellShape, Contents, EnvCell, Fault, Model, Part, Portal, SceneryObject, StaticObject,
};
pub use floor::{FLOOR_REACH, Floor, WALKABLE_NORMAL_Z};
pub use hollow::Hollow;
pub use homes::Homes;
pub use ids::{CELL_SIZE, CellId, LANDBLOCK_SIZE, LandblockId};
pub use landblock::{Landblock, outdoor_home};
pub use limits::{MAX_NAME_CHARS, MAX_RUN_RATE};
pub(crate) use limits::{is_rotation, is_within_reach};
pub use links::Obstacle;
pub(crate) use object::GRAVITY;
pub use object::{
    ActiveOrder, Behaviour, Body, BodySpec, Contact, Controller, FirstObject, Flags, Gait, Goal, Legs, MAX_TOUCHES,
    Mover, Object, ObjectId, Objects, Order, OrderStep, ProgressMark, Pursuit, RestingObject, Shape, SpecError,
    Steering, Stick, TouchRecord, TouchRecords,
};
pub use object::{Key, Lock, Mechanism, MechanismState, Role, UseRange};
pub use position::{ParsePositionError, Position};
pub(crate) use prefetch::{LOOKAHEAD, prefetch};
pub use sight::{MAX_SIGHT, Wall};
pub use size::Size;
pub use solid::{Hit, Owner, PosedTree, Shapes, Solid, SolidKind};
pub(crate) use store::ObstacleFinder;
pub use store::{NotLoaded, View, World};
pub use surface::{Form, Surface};
pub use terrain::{DEEP_WATER, Ground, Terrain};
