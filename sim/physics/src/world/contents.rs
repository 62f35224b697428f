//! What a loader says that a landblock holds. Every kind of world is turned into these.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{CellId, FirstObject, Hollow, Size, Terrain};
use crate::bsp::{Tree, Volume};
use crate::geometry::{Aabb, Cylinder, Plane, Sphere};
use crate::math::{Frame, Fx, MAX_COORDINATE, Vec3};

/// Everything in one landblock, in that landblock's coordinates. Lists keep their stored order, which affects results.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Without terrain the outdoor cells still exist, but have no ground.
    pub terrain: Option<Box<Terrain>>,
    /// Each belongs to the outdoor cell under its origin, and replaces any earlier one there.
    pub buildings: Vec<Building>,
    /// The outdoor objects. One whose origin is outside the landblock is dropped.
    pub objects: Vec<StaticObject>,
    /// The generated objects, in order of generation. Those in a cell that has a building are dropped.
    pub scenery: Vec<SceneryObject>,
    /// The indoor cells.
    pub cells: Vec<EnvCell>,
    /// The indoor cells that nothing in use leads to. They and their objects matter only to a body that is in one.
    pub leftover_cells: BTreeSet<CellId>,
    /// The objects that the landblock begins with. The nth of a world file has the id of the landblock and n.
    pub first_objects: Vec<FirstObject>,
    /// The insides of hollow solids, of this landblock or reaching into it.
    pub hollows: Vec<Hollow>,
    /// What could not be read.
    pub faults: Vec<Fault>,
    /// What a world file calls its rooms. It is no part of the digest.
    pub room_names: BTreeMap<CellId, String>,
    /// The cells that a world file made for doorways, windows and floor openings. It is no part of the digest.
    pub openings: BTreeSet<CellId>,
}

/// A part of a landblock that could not be read. It stops only a body that comes to need it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The cell that is lost or lacks something, or `None` for the whole landblock.
    pub cell: Option<CellId>,
    /// The file, the record and the cause.
    pub message: String,
}

/// An indoor cell: a convex room or stretch of corridor.
#[derive(Clone, Debug)]
pub struct EnvCell {
    /// The cell's full id, which includes its landblock.
    pub id: CellId,
    /// Where the cell's shape lies.
    pub frame: Frame,
    /// The cell's geometry, which many cells may share.
    pub shape: Arc<CellShape>,
    /// The cell's openings.
    pub portals: Vec<Portal>,
    /// The indices of the cells that can be seen from it.
    pub visible: Vec<u16>,
    /// The cell can be seen from outdoors.
    pub seen_outside: bool,
    /// The cell's furniture, placed in the landblock's coordinates.
    pub objects: Vec<StaticObject>,
}

/// The geometry of an indoor cell, in its own space.
#[derive(Clone, Debug, Default)]
pub struct CellShape {
    /// The cell's solid faces. Portals have none.
    pub tree: Option<Arc<Tree>>,
    /// The space that the cell fills.
    pub volume: Volume,
}

/// An opening of an indoor cell, in that cell's space.
#[derive(Clone, Debug)]
pub struct Portal {
    /// The index of the cell beyond, or `None` for outdoors.
    pub to: Option<u16>,
    /// The plane of the opening.
    pub plane: Plane,
    /// The plane's normal points into this cell, not out of it.
    pub faces_inward: bool,
    /// The corners of the opening. They are for tools: the physics uses only the plane.
    pub outline: Arc<[Vec3]>,
}

impl Portal {
    /// How far `point` is beyond the opening; negative on the cell's own side.
    #[inline]
    pub fn beyond(&self, point: Vec3) -> Fx {
        let distance = self.plane.distance(point);
        if self.faces_inward { -distance } else { distance }
    }
}

/// The outside of a building, and its ways in.
#[derive(Clone, Debug)]
pub struct Building {
    /// The outside of the building. Only the first part of its model is solid.
    pub shell: StaticObject,
    /// The building's doors and windows.
    pub portals: Vec<BuildingPortal>,
}

/// A way into a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuildingPortal {
    /// The index of the indoor cell behind it.
    pub cell: u16,
    /// The number of the matching portal in that cell's list.
    pub portal: u16,
}

/// A model that is a fixed part of the world.
#[derive(Clone, Debug)]
pub struct StaticObject {
    /// The object's model, which many objects may share.
    pub model: Arc<Model>,
    /// Where the object is.
    pub frame: Frame,
}

/// A tree, a rock or a plant that no landblock lists: the game computes it from the terrain.
#[derive(Clone, Debug)]
pub struct SceneryObject {
    /// The object at scale 1, which is what decides the cells that it is registered in.
    pub object: StaticObject,
    /// How much the object's cylinders and spheres are enlarged, and each of its parts about that part's own origin.
    pub scale: Fx,
    /// The column and row of the terrain vertex that it comes from, each from 0 to 8.
    pub vertex: [u8; 2],
    /// The id of that vertex's Scene.
    pub scene: u32,
    /// The number of the object's entry in the Scene.
    pub entry: u32,
}

/// The shapes of an object. Only one kind is solid: its parts' trees if any, else its cylinders, else its spheres.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The model's id in the game's data, or 0.
    pub id: u32,
    /// The model's meshes. Those without a tree still count toward which cells it is in.
    pub parts: Vec<Part>,
    /// The model's cylinders.
    pub cylinders: Vec<Cylinder>,
    /// The model's spheres.
    pub spheres: Vec<Sphere>,
    /// The model is registered in every cell that it reaches. The game finds only those that portals lead to, and takes
    /// a cylinder for a sphere around its base.
    pub solid_throughout: bool,
    /// The radius and the height in its Setup.
    pub stated_size: Option<Size>,
}

/// One mesh of a model.
#[derive(Clone, Debug)]
pub struct Part {
    /// The part's solid faces, if it has any.
    pub tree: Option<Arc<Tree>>,
    /// Where the part lies in the model.
    pub frame: Frame,
    /// How much the part's tree is enlarged, from [`Part::MIN_SCALE`] to [`Part::MAX_SCALE`].
    pub scale: Fx,
    /// A sphere around the part, unscaled, in its own space.
    pub bound: Sphere,
    /// The box around all its vertices, unscaled, in its own space.
    pub bounds: Aabb,
}

impl Part {
    /// The least scale that a loader accepts.
    pub const MIN_SCALE: Fx = Fx::lit("0.001");
    /// The greatest scale that a loader accepts.
    pub const MAX_SCALE: Fx = Fx::int(1000);

    /// A solid part at the model's own frame.
    pub fn solid(tree: Arc<Tree>) -> Self {
        let bounds = Aabb::around(tree.polygons().iter().flat_map(|polygon| polygon.vertices().iter().copied()));
        Self { bound: *tree.bound(), bounds, tree: Some(tree), frame: Frame::IDENTITY, scale: Fx::ONE }
    }

    /// A part that only takes up `bounds`, for a model whose cylinders or spheres are what is solid.
    pub fn hollow(bounds: Aabb) -> Self {
        let bound = Sphere::around([bounds.min, bounds.max].into_iter());
        Self { tree: None, frame: Frame::IDENTITY, scale: Fx::ONE, bound, bounds }
    }
}

impl Model {
    /// A model of one solid mesh.
    pub fn of_tree(id: u32, tree: Arc<Tree>) -> Self {
        Self { id, parts: vec![Part::solid(tree)], ..Self::default() }
    }

    /// Whether the model has any shape that stops a body.
    pub fn is_solid(&self) -> bool {
        self.has_tree() || !self.cylinders.is_empty() || !self.spheres.is_empty()
    }

    /// Whether the model stays within the bounds of the physics when it is enlarged by `scale`.
    pub fn allows_scale(&self, scale: Fx) -> bool {
        let scales = Part::MIN_SCALE..=Part::MAX_SCALE;
        let cylinders = self.cylinders.iter().flat_map(|post| [post.base.max_abs(), post.radius, post.height]);
        let spheres = self.spheres.iter().flat_map(|ball| [ball.centre.max_abs(), ball.radius]);
        scales.contains(&scale)
            && self.parts.iter().all(|part| scales.contains(&(part.scale * scale)))
            && cylinders.chain(spheres).all(|length| length.abs() * scale <= MAX_COORDINATE)
    }

    /// This model, `scale` times the size.
    pub fn scaled(&self, scale: Fx) -> Self {
        let grow = |sphere: &Sphere| Sphere { centre: sphere.centre * scale, radius: sphere.radius * scale };
        let part = |part: &Part| Part {
            tree: part.tree.clone(),
            frame: Frame { origin: part.frame.origin * scale, ..part.frame },
            scale: part.scale * scale,
            bound: grow(&part.bound),
            bounds: Aabb { min: part.bounds.min * scale, max: part.bounds.max * scale },
        };
        Self {
            parts: self.parts.iter().map(part).collect(),
            cylinders: self.cylinders.iter().map(|cylinder| cylinder.scaled(scale)).collect(),
            spheres: self.spheres.iter().map(grow).collect(),
            stated_size: self.stated_size.map(|size| size.scaled(scale)),
            ..*self
        }
    }

    /// Whether some part has a tree.
    pub fn has_tree(&self) -> bool {
        self.parts.iter().any(|part| part.tree.is_some())
    }
}
