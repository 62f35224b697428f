//! A convex polygon, and how a sphere meets it.

use super::{Aabb, Plane, Ray, Sphere};
use crate::math::{EPSILON, Fx, MAX_COORDINATE, Vec3, Wide};

/// A ray that passes this close outside an edge still hits, so that none slips through a seam.
const SEAM_MARGIN: Fx = Fx::lit("0.000001");

/// A sphere that reaches at least this far past a polygon overlaps it deeply, in metres.
const DEEP: Fx = Fx::lit("0.0005");

/// How far a sphere reaches into a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// Not at all.
    None,
    /// By under half a millimetre.
    Shallow,
    /// By more than any rounding of stored planes and bounds could hide.
    Deep,
}

/// How a point comes to be within reach of a polygon, whose edges are tried in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// The point is over the polygon, or is found near enough by the time of the first edge that it is beyond.
    Direct,
    /// The point is beyond an edge and past that edge's end, and a corner or a later edge is near enough.
    RoundCorner,
}

/// A solid face. Its vertices run anticlockwise as seen from the front, which faces free space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polygon {
    plane: Plane,
    bounds: Aabb,
    /// For the edge into each vertex, the plane through it that is square to the polygon and faces inward. It is all zero
    /// for an edge of no length.
    sides: Box<[Plane]>,
    vertices: Box<[Vec3]>,
    /// How far the worst vertex is from the plane.
    warp: Fx,
    id: u16,
    /// The polygon is a rectangle along the axes, as most walls and floors are, so its bounds are exact.
    is_box: bool,
}

struct Edge<'p> {
    side: &'p Plane,
    start: Vec3,
    span: Vec3,
}

/// Why some vertices make no polygon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PolygonError {
    /// There are fewer than 3 vertices or more than 255.
    #[error("a polygon needs 3 to {most} vertices, not {0}", most = Polygon::MAX_VERTICES)]
    VertexCount(usize),
    /// A vertex is beyond [`MAX_COORDINATE`].
    #[error("a vertex lies beyond ±{MAX_COORDINATE} m")]
    OutOfRange,
    /// The vertices are in a line.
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
        let side = |(start, span)| {
            Plane::through(start, Vec3::direction_of(plane.normal.cross_wide(span)).unwrap_or_default())
        };
        let sides = spans(&vertices).map(side).collect();
        let bounds = Aabb::around(vertices.iter().copied());
        let axes_used = |vector: Vec3| vector.to_array().iter().filter(|&&part| part != Fx::ZERO).count();
        let is_box = vertices.len() == 4
            && axes_used(bounds.max - bounds.min) == 2
            && spans(&vertices).all(|(_, span)| axes_used(span) == 1);
        let warp = vertices.iter().map(|&vertex| plane.distance(vertex).abs()).max().unwrap_or_default();
        Ok(Self { plane, bounds: bounds.grown(warp), sides, vertices: vertices.into(), warp, id, is_box })
    }

    /// The polygon's name in probes: the key that its file gave it.
    #[inline]
    pub fn id(&self) -> u16 {
        self.id
    }

    /// The polygon's plane.
    #[inline]
    pub fn plane(&self) -> &Plane {
        &self.plane
    }

    /// The polygon's corners, in stored order.
    #[inline]
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// A box that holds it.
    #[inline]
    pub fn bounds(&self) -> &Aabb {
        &self.bounds
    }

    /// How far the polygon's worst vertex is from its plane.
    pub fn warp(&self) -> Fx {
        self.warp
    }

    /// How far the polygon's lowest and its highest vertex are in front of `plane`.
    #[inline]
    pub(crate) fn heights_over(&self, plane: &Plane) -> [Fx; 2] {
        let heights = self.vertices.iter().map(|&vertex| plane.distance(vertex));
        heights.fold([Fx::MAX, -Fx::MAX], |[low, high], height| [low.min(height), high.max(height)])
    }

    /// Whether no vertex lies more than `tolerance` outside an edge.
    pub fn is_convex(&self, tolerance: Fx) -> bool {
        self.sides.iter().all(|side| self.vertices.iter().all(|&vertex| side.distance(vertex) >= -tolerance))
    }

    /// Whether the sphere, less [`EPSILON`], reaches the polygon from either side.
    #[doc(alias = "polygon_hits_sphere", alias = "pos_hits_sphere")]
    #[inline]
    pub fn overlaps(&self, sphere: &Sphere) -> bool {
        self.overlap(sphere) != Overlap::None
    }

    /// How far the sphere, less [`EPSILON`], reaches into the polygon from either side.
    #[inline(always)]
    pub fn overlap(&self, sphere: &Sphere) -> Overlap {
        let (centre, reach) = (sphere.centre, sphere.radius - EPSILON);
        // The floor that a sphere rests on is near it in nearly every test.
        if centre.z - self.bounds.max.z > reach {
            return Overlap::None;
        }
        let to_box = (centre.zip(self.bounds.min, Fx::max).zip(self.bounds.max, Fx::min) - centre).length_squared();
        if reach < Fx::ZERO || to_box > reach.squared() {
            return Overlap::None;
        }
        let inner = reach - DEEP;
        let may_be_deep = inner >= Fx::ZERO && to_box <= inner.squared();
        if !self.is_box {
            self.overlap_of_outline(centre.x, centre.y, centre.z, reach, may_be_deep)
        } else if may_be_deep {
            Overlap::Deep
        } else {
            Overlap::Shallow
        }
    }

    /// Whether the polygon lies under `centre`, give or take `reach`, when looking along `up`.
    pub fn supports(&self, centre: Vec3, reach: Fx, up: Vec3) -> bool {
        self.support(centre, reach, up).is_some()
    }

    /// How the polygon [supports](Self::supports) `centre`, if it does.
    #[doc(alias = "check_walkable", alias = "check_small_walkable")]
    pub fn support(&self, centre: Vec3, reach: Fx, up: Vec3) -> Option<Support> {
        // Most floors are level rectangles, with the centre over them.
        let is_level = self.plane.normal == Vec3::UP && up == Vec3::UP;
        if is_level && self.is_box && self.bounds.contains(Vec3 { z: self.bounds.min.z, ..centre }) {
            return Some(Support::Direct);
        }
        let point = if is_level {
            Vec3 { z: -self.plane.d, ..centre }
        } else if self.plane.normal.dot(up) >= EPSILON {
            self.project(centre, up)
        } else {
            return None;
        };
        match self.first_crossed(point) {
            Some(crossed) => self.reach_outline(point, crossed, reach.squared()),
            None => Some(Support::Direct),
        }
    }

    /// The inward normal of the first edge that `centre` is beyond, when looking along `up`.
    #[doc(alias = "find_crossed_edge")]
    pub fn crossed_edge(&self, centre: Vec3, up: Vec3) -> Option<Vec3> {
        if self.plane.normal.dot(up).abs() < EPSILON {
            return None;
        }
        self.first_crossed(self.project(centre, up)).map(|crossed| self.sides[crossed].normal)
    }

    /// The point of the polygon that is nearest to `point`.
    pub fn nearest_point(&self, point: Vec3) -> Vec3 {
        let on_edge = |edge: Edge<'_>| {
            let along = (point - edge.start).dot_wide(edge.span).ratio(edge.span.length_squared());
            edge.start + edge.span * along.clamp(Fx::ZERO, Fx::ONE)
        };
        let crossed = self.edges().filter(|edge| edge.side.distance(point) < Fx::ZERO);
        let nearest = crossed.map(on_edge).min_by_key(|&on| (point - on).length_squared());
        nearest.unwrap_or(point - self.plane.normal * self.plane.distance(point))
    }

    /// The positive parameter at which `ray` meets the polygon, from either side, if that is less than `before`.
    #[inline]
    pub fn ray_hit(&self, ray: &Ray, before: Fx) -> Option<Fx> {
        let t = ray.plane_hit(&self.plane, before)?;
        let point = ray.at(t);
        let inside = self.bounds.grown(SEAM_MARGIN).contains(point)
            && self.sides.iter().all(|side| side.distance(point) >= -SEAM_MARGIN);
        inside.then_some(t)
    }

    /// The point of the polygon's plane that is over or under `point`.
    #[inline(always)]
    fn project(&self, point: Vec3, up: Vec3) -> Vec3 {
        point - up * (self.plane.distance(point) / self.plane.normal.dot(up))
    }

    /// The exact test of [`overlap`](Self::overlap). The centre comes as three numbers, so that callers can keep theirs
    /// in registers.
    fn overlap_of_outline(&self, x: Fx, y: Fx, z: Fx, reach: Fx, may_be_deep: bool) -> Overlap {
        let centre = Vec3::new(x, y, z);
        let height = self.plane.distance(centre);
        if height.abs() > reach {
            return Overlap::None;
        }
        let point = centre - self.plane.normal * height;
        let Some(crossed) = self.first_crossed(point) else {
            return if may_be_deep && height.abs() <= reach - DEEP { Overlap::Deep } else { Overlap::Shallow };
        };
        let is_within = |reach: Fx| {
            height.abs() <= reach && self.reach_outline(point, crossed, reach.squared() - height.squared()).is_some()
        };
        if may_be_deep && is_within(reach - DEEP) {
            Overlap::Deep
        } else if is_within(reach) {
            Overlap::Shallow
        } else {
            Overlap::None
        }
    }

    #[inline(always)]
    fn edges(&self) -> impl Iterator<Item = Edge<'_>> {
        spans(&self.vertices).zip(&self.sides).map(|((start, span), side)| Edge { side, start, span })
    }

    /// The number of the first edge that `point` is beyond.
    #[inline(always)]
    fn first_crossed(&self, point: Vec3) -> Option<usize> {
        self.sides.iter().position(|side| side.distance(point) < Fx::ZERO)
    }

    /// How `point`, in the plane, is within reach of the outline, if it is. The first edge that can tell decides.
    /// `crossed` is the number of the first edge that the point is beyond.
    #[inline(always)]
    fn reach_outline(&self, point: Vec3, crossed: usize, reach_squared: Wide) -> Option<Support> {
        for (number, edge) in self.edges().enumerate() {
            let inside_by = if number < crossed { Fx::ZERO } else { edge.side.distance(point) };
            let from_start = point - edge.start;
            if inside_by < Fx::ZERO {
                if inside_by.squared() > reach_squared {
                    return None;
                }
                let is_abreast = (Wide::ZERO..=edge.span.length_squared()).contains(&from_start.dot_wide(edge.span));
                if is_abreast {
                    return Some(if number == crossed { Support::Direct } else { Support::RoundCorner });
                }
            }
            if from_start.length_squared() <= reach_squared {
                return Some(if number < crossed { Support::Direct } else { Support::RoundCorner });
            }
        }
        None
    }
}

/// The start and the span of the edge into each vertex, so the closing edge comes first.
#[inline(always)]
fn spans(vertices: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    let mut previous = vertices.last().copied().unwrap_or_default();
    vertices.iter().map(move |&end| {
        let start = std::mem::replace(&mut previous, end);
        (start, end - start)
    })
}
