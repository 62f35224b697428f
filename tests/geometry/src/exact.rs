//! Brute-force geometry in floats, which shares no code with the simulation.

use doorstep_physics::math::Vec3;

/// A point or a direction.
pub type Point = [f64; 3];

/// `a` − `b`.
#[inline]
pub fn minus(a: Point, b: Point) -> Point {
    along(a, b, -1.0)
}

/// `start` + `t` × `direction`.
#[inline]
pub fn along(start: Point, direction: Point, t: f64) -> Point {
    [start[0] + direction[0] * t, start[1] + direction[1] * t, start[2] + direction[2] * t]
}

/// The dot product.
#[inline]
pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The cross product.
#[inline]
pub fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The length.
#[inline]
pub fn length(a: Point) -> f64 {
    dot(a, a).sqrt()
}

/// A convex polygon, ready to be measured from many points.
pub struct Outline {
    /// Everything is measured from here. That difference is taken in fixed point, where it is exact.
    origin: Vec3,
    normal: Point,
    /// The start of each edge, its span, and a level direction into the polygon.
    edges: Vec<[Point; 3]>,
    /// How far the furthest corner is.
    size: f64,
}

impl Outline {
    /// `vertices` must not be empty.
    pub fn new(vertices: &[Vec3]) -> Self {
        let origin = vertices[0];
        let corners: Vec<Point> = vertices.iter().map(|&vertex| (vertex - origin).to_f64()).collect();
        let (mut edges, mut area, mut size) = (Vec::with_capacity(corners.len()), [0.0; 3], 0.0_f64);
        for (index, &start) in corners.iter().enumerate() {
            let span = minus(corners[(index + 1) % corners.len()], start);
            (area, size) = (along(area, cross(start, span), 1.0), size.max(length(start)));
            edges.push([start, span, [0.0; 3]]);
        }
        let normal = along([0.0; 3], area, 1.0 / length(area));
        edges.iter_mut().for_each(|[_, span, inward]| *inward = cross(normal, *span));
        Self { origin, normal, edges, size }
    }

    /// How far `point` is from it, or infinity if that is plainly more than `limit`.
    #[inline]
    pub fn distance(&self, point: Vec3, limit: f64) -> f64 {
        let point = (point - self.origin).to_f64();
        let height = dot(point, self.normal).abs();
        if height.max(length(point) - self.size) > limit {
            return f64::INFINITY;
        }
        let (mut least_inside, mut to_edge) = (f64::INFINITY, f64::INFINITY);
        for &[start, span, inward] in &self.edges {
            let from_start = minus(point, start);
            let share = (dot(from_start, span) / dot(span, span).max(1e-30)).clamp(0.0, 1.0);
            least_inside = least_inside.min(dot(from_start, inward));
            to_edge = to_edge.min(length(along(from_start, span, -share)));
        }
        if least_inside >= 0.0 { height } else { to_edge }
    }
}

/// The distance from `point` to a convex polygon.
pub fn polygon_distance(vertices: &[Vec3], point: Vec3) -> f64 {
    Outline::new(vertices).distance(point, f64::INFINITY)
}
