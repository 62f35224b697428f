//! Solid things as they stand in a landblock, and names for them.

use std::fmt;
use std::sync::Arc;

use tinyvec::TinyVec;

use super::{
    Behaviour, CellId, EnvCell, Flags, LandblockId, Model, Mover, Object, ObjectId, Objects, Position, StaticObject,
};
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
    Static(LandblockId, u32),
    /// An object, which may be a player.
    Object(ObjectId),
}

impl Owner {
    /// The landblock that lists the owner. For an object, that holds only if a world file began with the object.
    pub fn landblock(self) -> Option<LandblockId> {
        match self {
            Self::Cell(cell) | Self::Terrain(cell) => Some(cell.landblock()),
            Self::Building(landblock, _) | Self::Static(landblock, _) => Some(landblock),
            Self::Object(id) => id.player().is_none().then(|| id.landblock()),
        }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => write!(f, "cell:{cell}"),
            Self::Terrain(cell) => write!(f, "terrain:{cell}"),
            Self::Building(landblock, index) => write!(f, "building:{landblock}/{index}"),
            Self::Static(landblock, index) => write!(f, "object:{landblock}/{index}"),
            Self::Object(id) => match id.player() {
                Some(number) => write!(f, "body:{number}"),
                None => write!(f, "entity:{id}"),
            },
        }
    }
}

/// A surface that something met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// What the surface belongs to.
    pub owner: Owner,
    /// The index of the surface's shape among the owner's trees, cylinders or spheres.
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
    /// Where the tree's space lies in the landblock.
    pub frame: Frame,
    /// How much the tree is enlarged.
    pub scale: Fx,
    /// The tree is neither tilted nor scaled, so that a vertical offset is the same inside and outside.
    pub(crate) keeps_heights: bool,
    /// What the tree belongs to.
    pub(crate) owner: Owner,
    /// The tree's index among its owner's trees.
    pub(crate) part: u16,
    /// A cell of the landblock that `frame` is in.
    pub(crate) home: CellId,
}

impl PosedTree {
    /// The walls, floor and ceiling of an indoor cell, unless it has none.
    pub(crate) fn of_cell(cell: &EnvCell) -> Option<Self> {
        Some(Self::new(cell.shape.tree.clone()?, cell.frame, Fx::ONE, (Owner::Cell(cell.id), 0), cell.id))
    }

    pub(super) fn new(tree: Arc<Tree>, frame: Frame, scale: Fx, (owner, part): (Owner, u16), home: CellId) -> Self {
        Self { tree, frame, scale, keeps_heights: frame.rotation.is_upright() && scale == Fx::ONE, owner, part, home }
    }

    /// Takes a point of the tree's space to the landblock's.
    pub fn to_landblock(&self, point: Vec3) -> Vec3 {
        self.frame.to_parent(point * self.scale)
    }

    /// The corners of one of the tree's polygons, in the landblock's coordinates.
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
    Cylinders(TinyVec<[Cylinder; 2]>),
    /// Spheres.
    Spheres(TinyVec<[Sphere; 2]>),
}

/// How a solid treats those that meet it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolidKind {
    /// The solid is a fixed part of the world, and stops everything.
    Static,
    /// The solid is an object's.
    Object {
        /// The object's id.
        id: ObjectId,
        /// The object's behaviour.
        behaviour: Behaviour,
        /// The object's flags.
        flags: Flags,
        /// The solid is that of a landblock's first object, as no command has changed it.
        is_first: bool,
    },
}

impl SolidKind {
    pub(super) fn of(object: &Object, is_first: bool) -> Self {
        Self::Object { id: object.id, behaviour: object.behaviour, flags: object.flags(), is_first }
    }

    /// The flags of the solid's object. The fixed world is just static.
    #[inline]
    pub fn flags(self) -> Flags {
        if let Self::Object { flags, .. } = self { flags } else { Flags::STATIC }
    }

    /// Whether the solid is that of a first object which has since been changed or removed.
    #[inline]
    pub fn is_hidden(self, objects: &Objects) -> bool {
        matches!(self, Self::Object { id, is_first: true, .. } if objects.hides(id))
    }

    /// Whether a body can meet the solid at all: it is no missile, and has not been replaced, opened or picked up.
    #[inline]
    pub fn can_be_met(self, objects: &Objects) -> bool {
        let Self::Object { id, behaviour, flags, .. } = self else { return true };
        !(flags.contains(Flags::ETHEREAL | Flags::IGNORES_COLLISIONS)
            || flags.contains(Flags::MISSILE)
            || objects.is_passable(id, behaviour)
            || objects.holder(id).is_some()
            || self.is_hidden(objects))
    }

    /// Whether the solid is in the way of a body that is not ethereal.
    #[inline]
    pub fn is_present(self, objects: &Objects) -> bool {
        (self.flags().contains(Flags::STATIC) || !self.flags().contains(Flags::ETHEREAL)) && self.can_be_met(objects)
    }
}

/// An indoor cell's faces, a shell, a static object or an object, as it stands in its landblock.
#[derive(Clone, Debug)]
pub struct Solid {
    /// What the solid belongs to.
    pub owner: Owner,
    /// The cell that the solid belongs to.
    pub home: CellId,
    /// How the solid treats those that meet it.
    pub kind: SolidKind,
    /// Where the solid's object stands.
    pub frame: Frame,
    /// The solid's shapes.
    pub shapes: Shapes,
    /// A box that holds its shapes.
    pub bounds: Aabb,
    /// A box outside which a sphere gets no answer from it. It also holds the bounds of its trees.
    pub reach: Aabb,
}

impl Solid {
    /// Poses a static object and enlarges it by `scale`, unless nothing of it is solid. Each part grows about its own
    /// origin, as the game's scenery does.
    pub(super) fn of_static(owner: Owner, home: CellId, object: &StaticObject, scale: Fx) -> Option<Self> {
        let shapes = pose(&object.model, &object.frame, scale, Fx::ONE, owner, home);
        Self::new(owner, home, SolidKind::Static, object.frame, shapes)
    }

    /// Poses `model` as the shape of `object`, unless nothing of it is solid.
    pub(super) fn of_object(object: &Object, model: &Model, is_first: bool) -> Option<Self> {
        let (owner, frame, scale) = (Owner::Object(object.id), object.frame(), object.spec.scale);
        let shapes = pose(model, &frame, scale, scale, owner, object.cell());
        Self::new(owner, object.cell(), SolidKind::of(object, is_first), frame, shapes)
    }

    /// The spheres that `object` moves as.
    pub(crate) fn of_spheres(object: &Object) -> Option<Self> {
        let (mover, kind) = (object.mover(), SolidKind::of(object, false));
        let Some(rotation) = object.rotation else {
            return Some(Self { kind, ..Self::of_body(object.id, &mover, &object.body.position) });
        };
        let frame = Frame { origin: object.origin(), rotation };
        let spheres = [mover.foot].into_iter().chain(mover.head);
        let posed = spheres.map(|sphere| Sphere { centre: frame.to_parent(sphere.centre), ..sphere });
        Self::new(Owner::Object(object.id), object.cell(), kind, frame, Shapes::Spheres(posed.collect()))
    }

    /// The spheres of a creature with this `mover` at `position`. A move that they stop names `id`.
    #[inline]
    pub fn of_body(id: ObjectId, mover: &Mover, position: &Position) -> Self {
        let [foot, head] = mover.turned(position.heading).map(|sphere| sphere.moved(position.origin));
        let bounds = Aabb::of_sphere(&foot).union(Aabb::of_sphere(&head));
        Self {
            owner: Owner::Object(id),
            home: position.cell,
            kind: SolidKind::Object { id, behaviour: Behaviour::None, flags: Flags::CREATURE, is_first: false },
            frame: Frame::at(position.origin),
            shapes: Shapes::Spheres(TinyVec::from_array_len([foot, head], 1 + usize::from(mover.head.is_some()))),
            bounds,
            reach: bounds.grown(BOUND_MARGIN),
        }
    }

    pub(super) fn new(owner: Owner, home: CellId, kind: SolidKind, frame: Frame, shapes: Shapes) -> Option<Self> {
        let union = |a: [Aabb; 2], b: [Aabb; 2]| [a[0].union(b[0]), a[1].union(b[1])];
        let [bounds, reach] = match &shapes {
            Shapes::Trees(trees) => trees.iter().map(tree_boxes).reduce(union),
            Shapes::Cylinders(cylinders) => {
                cylinders.iter().map(|cylinder| [Aabb::of_cylinder(cylinder); 2]).reduce(union)
            }
            Shapes::Spheres(spheres) => spheres.iter().map(|sphere| [Aabb::of_sphere(sphere); 2]).reduce(union),
        }?;
        Some(Self { owner, home, kind, frame, shapes, bounds, reach: reach.grown(BOUND_MARGIN) })
    }

    /// Whether the solid is in the way just now. An open door is not, nor an ethereal object.
    #[inline]
    pub fn is_present(&self, objects: &Objects) -> bool {
        self.kind.is_present(objects)
    }

    /// Whether `sphere`, in the coordinates of the solid's landblock, overlaps the solid or is buried in it.
    pub(crate) fn overlaps(&self, sphere: &Sphere) -> bool {
        match &self.shapes {
            Shapes::Trees(trees) => trees.iter().any(|posed| {
                let centre = posed.frame.to_local(sphere.centre) / posed.scale;
                let local = Sphere { centre, radius: sphere.radius / posed.scale };
                posed.tree.first_overlap(&local).is_some() || posed.tree.buries(&local)
            }),
            Shapes::Cylinders(cylinders) => cylinders.iter().any(|cylinder| {
                cylinder.overlaps_from_above(sphere.centre, sphere.radius) && cylinder.overlaps_from_the_side(sphere)
            }),
            Shapes::Spheres(spheres) => spheres.iter().any(|other| other.meets(sphere)),
        }
    }

    /// The corners of the polygon that `hit` names, if it names one of this solid's.
    pub fn outline(&self, hit: &Hit) -> Option<Vec<Vec3>> {
        let posed = self.trees().get(usize::from(hit.part))?;
        let polygon = posed.tree.polygons().iter().find(|polygon| Some(polygon.id()) == hit.polygon)?;
        Some(posed.outline(polygon))
    }

    /// The solid's trees, of which it has none if it is made of cylinders or spheres.
    #[inline]
    pub fn trees(&self) -> &[PosedTree] {
        match &self.shapes {
            Shapes::Trees(trees) => trees,
            _ => &[],
        }
    }
}

/// The solid shapes of `model` at `frame`, enlarged by `scale`. Its parts are `spread` times as far from its origin.
/// Of a building only the first part is solid.
fn pose(model: &Model, frame: &Frame, scale: Fx, spread: Fx, owner: Owner, home: CellId) -> Shapes {
    let is_building = matches!(owner, Owner::Building(..));
    if model.has_tree() || is_building {
        let parts = model.parts.iter().take(if is_building { 1 } else { usize::MAX });
        let solid_parts = parts.filter_map(|part| Some((part, part.tree.clone()?)));
        let posed = solid_parts.zip(0..=u16::MAX).map(|((part, tree), number)| {
            let place = frame.place(&Frame { origin: part.frame.origin * spread, ..part.frame });
            PosedTree::new(tree, place, part.scale * scale, (owner, number), home)
        });
        Shapes::Trees(posed.collect())
    } else if model.cylinders.is_empty() {
        let place =
            |sphere: &Sphere| Sphere { centre: frame.to_parent(sphere.centre * scale), radius: sphere.radius * scale };
        Shapes::Spheres(model.spheres.iter().map(place).collect())
    } else {
        let scaled = model.cylinders.iter().map(|cylinder| cylinder.scaled(scale));
        Shapes::Cylinders(
            scaled.map(|cylinder| Cylinder { base: frame.to_parent(cylinder.base), ..cylinder }).collect(),
        )
    }
}

fn tree_boxes(posed: &PosedTree) -> [Aabb; 2] {
    let place = |area: &Aabb| area.mapped(|corner| posed.to_landblock(corner));
    let bounds = place(posed.tree.bounds());
    // Solid leaves can bury a centre anywhere in the root's bound, however far from the polygons.
    let around_root = Aabb::of_sphere(posed.tree.bound()).grown(BOUND_MARGIN);
    [bounds, if posed.tree.has_solid_leaves() { bounds.union(place(&around_root)) } else { bounds }]
}
