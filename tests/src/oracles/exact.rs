//! Brute-force geometry in floats, which shares no code with the simulation.

use doorstep_sim::Vec3;

/// A point or a direction.
pub type Point = [f64; 3];

/// `a` − `b`.
pub fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

/// `start` + `t` × `direction`.
pub fn along(start: Point, direction: Point, t: f64) -> Point {
    [0, 1, 2].map(|axis| start[axis] + direction[axis] * t)
}

/// The dot product.
pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The cross product.
pub fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The length.
pub fn length(a: Point) -> f64 {
    dot(a, a).sqrt()
}

/// The distance from `point` to a convex polygon.
pub fn polygon_distance(vertices: &[Vec3], point: Vec3) -> f64 {
    // Differences are taken in fixed point, where they are exact.
    let corners: Vec<Point> = vertices.iter().map(|&vertex| (vertex - point).to_f64()).collect();
    let edges = || corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&start, &end)| (start, minus(end, start)));
    let area = edges().fold([0.0; 3], |sum, (start, span)| along(sum, cross(minus(start, corners[0]), span), 1.0));
    if edges().all(|(start, span)| dot(start, cross(area, span)) <= 0.0) {
        return dot(corners[0], area).abs() / length(area);
    }
    let to_edge = |(start, span): (Point, Point)| {
        length(along(start, span, (-dot(start, span) / dot(span, span).max(1e-30)).clamp(0.0, 1.0)))
    };
    edges().map(to_edge).fold(f64::INFINITY, f64::min)
}
