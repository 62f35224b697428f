//! Solid things as they stand in a landblock, and names for them.

use std::fmt;
use std::sync::Arc;

use super::{CellId, Entities, EntityId, EntityKind, EnvCell, LandblockId, Object};
use crate::bsp::Tree;
use crate::geometry::{Aabb, Cylinder, Polygon, Sphere};
use crate::math::{Frame, Fx, Vec3};

/// Covers rounding, and rotations that are not quite of unit length.
const BOUND_MARGIN: Fx = Fx::lit("0.02");

/// What a surface belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Owner {
    /// The walls, floor and ceiling of an indoor cell.
    Cell(CellId),
    /// The ground of an outdoor cell.
    Terrain(CellId),
    /// The shell of a building, by its place in the landblock's list.
    Building(LandblockId, u32),
    /// A static object. A landblock's are numbered outdoors first, then cell by cell, then its generated scenery.
    Object(LandblockId, u32),
    /// A character or a door.
    Entity(EntityId),
    /// Another player's body.
    Body(u32),
}

impl Owner {
    /// The landblock in whose coordinates it stands, unless it is a body.
    pub fn landblock(self) -> Option<LandblockId> {
        match self {
            Self::Cell(cell) | Self::Terrain(cell) => Some(cell.landblock()),
            Self::Building(landblock, _) | Self::Object(landblock, _) => Some(landblock),
            Self::Entity(entity) => Some(entity.landblock()),
            Self::Body(_) => None,
        }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => write!(f, "cell:{cell}"),
            Self::Terrain(cell) => write!(f, "terrain:{cell}"),
            Self::Building(landblock, index) => write!(f, "building:{landblock}/{index}"),
            Self::Object(landblock, index) => write!(f, "object:{landblock}/{index}"),
            Self::Entity(entity) => write!(f, "entity:{entity}"),
            Self::Body(index) => write!(f, "body:{index}"),
        }
    }
}

/// A surface that something met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// What it belongs to.
    pub owner: Owner,
    /// Which of the owner's trees, cylinders or spheres.
    pub part: u16,
    /// The polygon's id, for a tree.
    pub polygon: Option<u16>,
    /// The surface's normal, in landblock coordinates.
    pub normal: Vec3,
}

impl Hit {
    /// A hit on `part` of `owner`, and on a polygon of that part if it has any.
    pub fn new(owner: Owner, part: u16, polygon: Option<u16>, normal: Vec3) -> Self {
        Self { owner, part, polygon, normal }
    }
}

/// A tree, and where it stands.
#[derive(Clone, Debug)]
pub struct PosedTree {
    /// The tree.
    pub tree: Arc<Tree>,
    /// Where its space lies in the landblock.
    pub frame: Frame,
    /// How much it is enlarged.
    pub scale: Fx,
    /// It is neither tilted nor scaled, so that a vertical offset is the same inside and outside.
    pub(crate) keeps_heights: bool,
    /// What it belongs to.
    pub(crate) owner: Owner,
    /// Which of the owner's trees it is.
    pub(crate) part: u16,
    /// A cell of the landblock that `frame` is in.
    pub(crate) home: CellId,
}

impl PosedTree {
    /// The walls, floor and ceiling of an indoor cell, unless it has none.
    pub(crate) fn of_cell(cell: &EnvCell) -> Option<Self> {
        Some(Self::new(cell.shape.tree.clone()?, cell.frame, Fx::ONE, (Owner::Cell(cell.id), 0), cell.id))
    }

    fn new(tree: Arc<Tree>, frame: Frame, scale: Fx, (owner, part): (Owner, u16), home: CellId) -> Self {
        Self { tree, frame, scale, keeps_heights: frame.rotation.is_upright() && scale == Fx::ONE, owner, part, home }
    }

    /// Takes a point of the tree's space to the landblock's.
    pub fn to_landblock(&self, point: Vec3) -> Vec3 {
        self.frame.to_parent(point * self.scale)
    }

    /// The corners of one of its polygons, in the landblock's coordinates.
    pub fn outline(&self, polygon: &Polygon) -> Vec<Vec3> {
        polygon.vertices().iter().map(|&vertex| self.to_landblock(vertex)).collect()
    }
}

/// The one kind of shape that makes something solid, in its landblock's coordinates.
#[derive(Clone, Debug)]
pub enum Shapes {
    /// Polygons.
    Trees(Vec<PosedTree>),
    /// Cylinders.
    Cylinders(Vec<Cylinder>),
    /// Spheres.
    Spheres(Vec<Sphere>),
}

/// How a solid treats those that meet it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolidKind {
    /// It stops everything.
    Static,
    /// It is an entity, which ethereal bodies pass through.
    Entity(EntityId, EntityKind),
}

/// An indoor cell's faces, a shell, an object or an entity, as it stands in its landblock.
#[derive(Clone, Debug)]
pub struct Solid {
    /// What it is.
    pub owner: Owner,
    /// The cell that it belongs to.
    pub home: CellId,
    /// How it treats those that meet it.
    pub kind: SolidKind,
    /// Where its object stands.
    pub frame: Frame,
    /// Its shapes.
    pub shapes: Shapes,
    /// A box that holds its shapes.
    pub bounds: Aabb,
    /// A box outside which a sphere gets no answer from it. It also holds the bounds of its trees.
    pub reach: Aabb,
}

impl Solid {
    /// Poses `object` and enlarges it by `scale`, unless nothing of it is solid. Of a building only the first part is.
    pub(super) fn of_object(owner: Owner, home: CellId, kind: SolidKind, object: &Object, scale: Fx) -> Option<Self> {
        let (model, frame) = (&object.model, &object.frame);
        let is_building = matches!(owner, Owner::Building(..));
        let shapes = if model.has_tree() || is_building {
            let parts = model.parts.iter().take(if is_building { 1 } else { usize::MAX });
            let solid_parts = parts.filter_map(|part| Some((part, part.tree.clone()?)));
            let posed = solid_parts.zip(0..=u16::MAX).map(|((part, tree), number)| {
                PosedTree::new(tree, frame.place(&part.frame), part.scale * scale, (owner, number), home)
            });
            Shapes::Trees(posed.collect())
        } else if model.cylinders.is_empty() {
            let posed = model
                .spheres
                .iter()
                .map(|sphere| Sphere { centre: frame.to_parent(sphere.centre * scale), radius: sphere.radius * scale });
            Shapes::Spheres(posed.collect())
        } else {
            let posed = model.cylinders.iter().map(|cylinder| Cylinder {
                base: frame.to_parent(cylinder.base * scale),
                radius: cylinder.radius * scale,
                height: cylinder.height * scale,
            });
            Shapes::Cylinders(posed.collect())
        };
        Self::new(owner, home, kind, *frame, shapes)
    }

    pub(super) fn new(owner: Owner, home: CellId, kind: SolidKind, frame: Frame, shapes: Shapes) -> Option<Self> {
        let boxes: Vec<[Aabb; 2]> = match &shapes {
            Shapes::Trees(trees) => trees.iter().map(tree_boxes).collect(),
            Shapes::Cylinders(cylinders) => cylinders.iter().map(|cylinder| [Aabb::of_cylinder(cylinder); 2]).collect(),
            Shapes::Spheres(spheres) => spheres.iter().map(|sphere| [Aabb::of_sphere(sphere); 2]).collect(),
        };
        let [bounds, reach] = boxes.into_iter().reduce(|a, b| [a[0].union(b[0]), a[1].union(b[1])])?;
        Some(Self { owner, home, kind, frame, shapes, bounds, reach: reach.grown(BOUND_MARGIN) })
    }

    /// Whether it is in the way just now: everything is, except a door that bodies can pass.
    #[inline]
    pub fn is_present(&self, entities: &Entities) -> bool {
        !matches!(self.kind, SolidKind::Entity(id, kind) if entities.is_passable(id, kind))
    }

    /// Its trees, of which it has none if it is made of cylinders or spheres.
    #[inline]
    pub fn trees(&self) -> &[PosedTree] {
        match &self.shapes {
            Shapes::Trees(trees) => trees,
            _ => &[],
        }
    }
}

fn tree_boxes(posed: &PosedTree) -> [Aabb; 2] {
    let place = |area: &Aabb| area.mapped(|corner| posed.to_landblock(corner));
    let bounds = place(posed.tree.bounds());
    // Solid leaves can bury a centre anywhere in the root's bound, however far from the polygons.
    let around_root = Aabb::of_sphere(posed.tree.bound()).grown(BOUND_MARGIN);
    [bounds, if posed.tree.has_solid_leaves() { bounds.union(place(&around_root)) } else { bounds }]
}
