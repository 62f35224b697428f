//! Boxes and rings around a point.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};

/// The box that reaches `reach` from `point` each way.
#[inline]
pub fn box_around(point: Vec3, reach: Fx) -> Aabb {
    Aabb { min: point, max: point }.grown(reach)
}

/// `middle`, and sixteen level points around it that enclose the circle of the given radius.
pub fn ring(middle: Vec3, radius: Fx) -> impl Iterator<Item = Vec3> {
    const QUARTER: [(Fx, Fx); 4] = [
        (Fx::lit("1.02"), Fx::ZERO),
        (Fx::lit("0.943"), Fx::lit("0.391")),
        (Fx::lit("0.722"), Fx::lit("0.722")),
        (Fx::lit("0.391"), Fx::lit("0.943")),
    ];
    let turned = QUARTER.into_iter().flat_map(|(x, y)| [(x, y), (-y, x), (-x, -y), (y, -x)]);
    [middle].into_iter().chain(turned.map(move |(x, y)| middle + Vec3::new(x, y, Fx::ZERO) * radius))
}
