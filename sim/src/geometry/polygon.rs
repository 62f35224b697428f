//! A convex polygon, and how a sphere meets it.

use super::{Aabb, Plane, Ray, Sphere};
use crate::math::{EPSILON, Fx, MAX_COORDINATE, Vec3, Wide};

/// A ray that passes this close outside an edge still hits, so that none slips through a seam.
const SEAM_MARGIN: Fx = Fx::lit("0.000001");

/// A solid face. Its vertices run anticlockwise as seen from the front, which faces free space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polygon {
    plane: Plane,
    bounds: Aabb,
    /// The edge into each vertex, so the closing edge comes first.
    edges: Box<[Edge]>,
    vertices: Box<[Vec3]>,
    id: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Edge {
    /// Stands on the edge, square to the polygon, and faces inward. It is all zero for an edge of no length.
    fence: Plane,
    start: Vec3,
    span: Vec3,
}

/// Why some vertices make no polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PolygonError {
    /// It has fewer than 3 vertices or more than 255.
    #[error("a polygon needs 3 to {most} vertices, not {0}", most = Polygon::MAX_VERTICES)]
    VertexCount(usize),
    /// A vertex is beyond [`MAX_COORDINATE`].
    #[error("a vertex lies beyond ±{MAX_COORDINATE} m")]
    OutOfRange,
    /// Its vertices are in a line.
    #[error("the polygon has no area")]
    NoArea,
}

impl Polygon {
    /// The most vertices that a polygon can have.
    pub const MAX_VERTICES: usize = 255;

    /// A polygon, named `id` in probes. It is not required to be flat or convex, since the game's are not quite.
    pub fn new(id: u16, vertices: Vec<Vec3>) -> Result<Self, PolygonError> {
        if !(3..=Self::MAX_VERTICES).contains(&vertices.len()) {
            return Err(PolygonError::VertexCount(vertices.len()));
        }
        let range = -MAX_COORDINATE..=MAX_COORDINATE;
        if !vertices.iter().flat_map(|vertex| vertex.to_array()).all(|part| range.contains(&part)) {
            return Err(PolygonError::OutOfRange);
        }
        let plane = Plane::of_vertices(&vertices).ok_or(PolygonError::NoArea)?;
        let starts = vertices.iter().cycle().skip(vertices.len() - 1);
        let edges = starts.zip(&vertices).map(|(&start, &end)| {
            let inward = Vec3::direction_of(plane.normal.cross_wide(end - start)).unwrap_or_default();
            Edge { fence: Plane::through(start, inward), start, span: end - start }
        });
        let mut polygon = Self {
            plane,
            bounds: Aabb::around(vertices.iter().copied()),
            edges: edges.collect(),
            vertices: vertices.into(),
            id,
        };
        polygon.bounds = polygon.bounds.grown(polygon.warp() + SEAM_MARGIN);
        Ok(polygon)
    }

    /// Its name in probes: the key that its file gave it.
    #[inline]
    pub fn id(&self) -> u16 {
        self.id
    }

    /// Its plane.
    #[inline]
    pub fn plane(&self) -> &Plane {
        &self.plane
    }

    /// Its corners, in stored order.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// A box that holds it.
    #[inline]
    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    /// How far its worst vertex is from its plane.
    pub fn warp(&self) -> Fx {
        self.vertices.iter().map(|&vertex| self.plane.distance(vertex).abs()).max().unwrap_or_default()
    }

    /// Whether no vertex lies more than `tolerance` outside an edge.
    pub fn is_convex(&self, tolerance: Fx) -> bool {
        self.edges.iter().all(|edge| self.vertices.iter().all(|&vertex| edge.fence.distance(vertex) >= -tolerance))
    }

    /// Whether the sphere, less [`EPSILON`], reaches the polygon from either side.
    #[inline]
    pub fn overlaps(&self, sphere: &Sphere) -> bool {
        let (height, radius) = (self.plane.distance(sphere.centre), sphere.radius - EPSILON);
        height.abs() <= radius
            && self.bounds.meets(&Aabb::of_sphere(sphere))
            && self.overlaps_circle(sphere.centre - self.plane.normal * height, radius.squared() - height.squared())
    }

    /// Whether the polygon lies under `centre`, give or take `reach`, when looking along `up`.
    pub fn supports(&self, centre: Vec3, reach: Fx, up: Vec3) -> bool {
        self.plane.normal.dot(up) >= EPSILON
            && self.nearest_feature_decides(self.project(centre, up), reach.squared()).unwrap_or(true)
    }

    /// The inward normal of the first edge that `centre` is beyond, when looking along `up`.
    pub fn crossed_edge(&self, centre: Vec3, up: Vec3) -> Option<Vec3> {
        if self.plane.normal.dot(up).abs() < EPSILON {
            return None;
        }
        let point = self.project(centre, up);
        self.edges.iter().find(|edge| edge.fence.distance(point) < Fx::ZERO).map(|edge| edge.fence.normal)
    }

    /// The positive parameter at which `ray` meets the polygon, from either side, if that is less than `before`.
    #[inline]
    pub fn ray_hit(&self, ray: &Ray, before: Fx) -> Option<Fx> {
        let t = ray.plane_hit(&self.plane, before)?;
        let point = ray.at(t);
        let inside =
            self.bounds.contains(point) && self.edges.iter().all(|edge| edge.fence.distance(point) >= -SEAM_MARGIN);
        inside.then_some(t)
    }

    fn project(&self, point: Vec3, up: Vec3) -> Vec3 {
        point - up * (self.plane.distance(point) / self.plane.normal.dot(up))
    }

    fn overlaps_circle(&self, centre: Vec3, radius_squared: Wide) -> bool {
        self.edges.iter().all(|edge| edge.fence.distance(centre) >= Fx::ZERO)
            || self.nearest_feature_decides(centre, radius_squared) == Some(true)
    }

    /// Whether `point`, in the plane, is within reach of the outline, as told by the first edge that can tell.
    /// `None` if none can and the point is inside them all.
    fn nearest_feature_decides(&self, point: Vec3, reach_squared: Wide) -> Option<bool> {
        let mut verdict = None;
        for edge in &self.edges {
            let (inside_by, from_start) = (edge.fence.distance(point), point - edge.start);
            if inside_by < Fx::ZERO {
                if inside_by.squared() > reach_squared {
                    return Some(false);
                }
                if (Wide::ZERO..=edge.span.length_squared()).contains(&from_start.dot_wide(edge.span)) {
                    return Some(true);
                }
                verdict = Some(false);
            }
            if from_start.length_squared() <= reach_squared {
                return Some(true);
            }
        }
        verdict
    }
}
