//! The surfaces of solids, and their names.

use std::fmt;

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::world::{self, Form, Hit, ObjectId, Owner, Solid, SolidKind, WALKABLE_NORMAL_Z};

use super::shape::{Face, Shape};

/// The name of the surface that a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SurfaceName {
    /// What the surface belongs to.
    pub owner: Owner,
    /// The index of the surface's shape among the owner's trees, cylinders, spheres or triangles.
    pub part: u16,
    /// The polygon's id, for a tree.
    pub polygon: Option<u16>,
}

impl SurfaceName {
    /// The surface that `hit` is on.
    pub fn of_hit(hit: &Hit) -> Self {
        Self { owner: hit.owner, part: hit.part, polygon: hit.polygon }
    }

    /// A hit on this surface, at a point where it faces along `normal`.
    pub fn hit(self, normal: Vec3) -> Hit {
        Hit::new(self.owner, self.part, self.polygon, normal)
    }
}

impl fmt::Display for SurfaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.polygon, self.owner) {
            (Some(polygon), owner) if self.part == 0 => write!(f, "polygon 0x{polygon:04X} of {owner}"),
            (Some(polygon), owner) => write!(f, "polygon 0x{polygon:04X} of part {} of {owner}", self.part),
            (None, owner @ Owner::Terrain(_)) => write!(f, "triangle {} of {owner}", self.part),
            (None, owner) => write!(f, "shape {} of {owner}", self.part),
        }
    }
}

/// One solid shape, in its landblock's coordinates.
#[derive(Clone, Debug)]
pub struct Surface {
    /// The name by which findings refer to the surface.
    pub name: SurfaceName,
    /// Whether the surface is fixed, or belongs to an object.
    pub kind: SolidKind,
    /// Whether the surface belongs to an indoor cell, or stands in one.
    pub indoors: bool,
    /// The box around the shape.
    pub bounds: Aabb,
    /// The polygon, cylinder or sphere.
    pub shape: Shape,
}

impl Surface {
    /// Every shape of `solid`, in stored order.
    pub(crate) fn all_of(solid: &Solid) -> Vec<Self> {
        let surface = |part, polygon, shape: Shape| Self {
            name: SurfaceName { owner: solid.owner, part, polygon },
            kind: solid.kind,
            indoors: solid.home.is_indoor(),
            bounds: shape.bounds(),
            shape,
        };
        let convert = |found: world::Surface| match found.form {
            Form::Polygon { id, corners, .. } => Some(surface(found.part, Some(id), Shape::Face(Face::new(&corners)?))),
            Form::Cylinder(post) => Some(surface(found.part, None, Shape::Cylinder(post))),
            Form::Sphere(ball) => Some(surface(found.part, None, Shape::Sphere(ball))),
        };
        solid.surfaces().filter_map(convert).collect()
    }

    /// Whether the surface is of an object that a command has added or changed.
    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        matches!(self.kind, SolidKind::Object { is_first: false, .. })
    }

    /// One sphere of another player's body.
    pub(crate) fn of_body(player: u32, part: u16, sphere: Sphere) -> Self {
        Self {
            name: SurfaceName { owner: Owner::Object(ObjectId::of_player(player)), part, polygon: None },
            kind: SolidKind::Static,
            indoors: false,
            bounds: Aabb::of_sphere(&sphere),
            shape: Shape::Sphere(sphere),
        }
    }
}

/// A surface as seen from the landblock in focus, which may not be its own. Its methods take and give points in the
/// coordinates of the landblock in focus.
#[derive(Clone, Copy, Debug)]
pub struct NearSurface<'a> {
    /// The surface, in its own landblock's coordinates.
    pub surface: &'a Surface,
    /// What to add to a point of the landblock in focus to have it in the surface's coordinates.
    pub offset: Vec3,
}

impl NearSurface<'_> {
    /// How far `point` is from the surface, if that is less than `limit`.
    #[inline]
    pub fn distance_within(&self, point: Vec3, limit: Fx) -> Option<Fx> {
        self.surface.shape.distance_within(point + self.offset, limit)
    }

    /// The point of the surface that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.surface.shape.nearest(point + self.offset) - self.offset
    }

    /// The plane of a polygon, or the plane that touches a round shape at its nearest point to `point`.
    pub fn plane_toward(&self, point: Vec3) -> Plane {
        let nearest = self.nearest(point);
        let normal = match &self.surface.shape {
            Shape::Face(face) => face.normal,
            _ => (point - nearest).normalized().unwrap_or(Vec3::UP),
        };
        Plane::through(nearest, normal)
    }

    /// The plane of a polygon that is level enough to walk on, or of the top of a cylinder.
    #[inline]
    pub(crate) fn floor_plane(&self) -> Option<Plane> {
        match &self.surface.shape {
            Shape::Face(face) if face.normal.z >= WALKABLE_NORMAL_Z => {
                Some(Plane::through(face.middle - self.offset, face.normal))
            }
            Shape::Cylinder(post) => Some(Plane { normal: Vec3::UP, d: -(post.base.z + post.height) }),
            _ => None,
        }
    }

    /// How far the surface's outline is from the vertical line through `point`, measured on the level or, for a sloping
    /// polygon, along the slope. It is zero if the line goes through the surface.
    #[inline]
    pub(crate) fn distance_beside(&self, point: Vec3) -> Fx {
        let point = point + self.offset;
        match &self.surface.shape {
            Shape::Face(face) => {
                let under = face.under(point);
                if face.covers(under) { Fx::ZERO } else { (under - face.nearest(under)).length() }
            }
            Shape::Cylinder(post) => ((point - post.base).horizontal().length() - post.radius).max(Fx::ZERO),
            Shape::Sphere(ball) => ((point - ball.centre).horizontal().length() - ball.radius).max(Fx::ZERO),
        }
    }
}
