//! Distances to polygons, cylinders and spheres. None of this is shared with the collision code, so that a mistake
//! there cannot hide itself.

use doorstep_physics::geometry::{Aabb, Cylinder, Sphere};
use doorstep_physics::math::{Fx, Vec3, Wide};

/// The shape of one surface.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A polygon.
    Face(Face),
    /// An upright cylinder.
    Cylinder(Cylinder),
    /// A sphere.
    Sphere(Sphere),
}

impl Shape {
    pub(super) fn bounds(&self) -> Aabb {
        match self {
            Self::Face(face) => Aabb::around(face.edges.iter().map(|edge| edge.start)),
            Self::Cylinder(post) => Aabb::of_cylinder(post),
            Self::Sphere(ball) => Aabb::of_sphere(ball),
        }
    }

    /// How far `point` is from the shape, if that is less than `limit`. It is negative inside a round shape, and a
    /// cylinder's rim is square, as it is to a body.
    #[inline]
    pub fn distance_within(&self, point: Vec3, limit: Fx) -> Option<Fx> {
        let distance = match self {
            Self::Face(face) if face.height(point).abs() >= limit => return None,
            Self::Face(face) => {
                let squared = (point - face.nearest(point)).length_squared();
                (squared < limit.squared()).then(|| squared.sqrt())?
            }
            Self::Cylinder(post) => {
                let from_base = point - post.base;
                (from_base.horizontal().length() - post.radius).max(-from_base.z).max(from_base.z - post.height)
            }
            Self::Sphere(ball) => (point - ball.centre).length() - ball.radius,
        };
        (distance < limit).then_some(distance)
    }

    /// The point of the shape that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let at_most = |offset: Vec3, length: Fx| offset.normalized().unwrap_or_default() * length.min(offset.length());
        match self {
            Self::Face(face) => face.nearest(point),
            Self::Cylinder(post) => {
                let from_base = point - post.base;
                let height = from_base.z.min(post.height).max(Fx::ZERO);
                post.base + at_most(from_base.horizontal(), post.radius) + Vec3::vertical(height)
            }
            Self::Sphere(ball) => ball.centre + at_most(point - ball.centre, ball.radius),
        }
    }

    /// Whether the straight line between two points goes through the shape.
    pub fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        let span = to - from;
        let share_nearest = |start: Vec3, span: Vec3| (-start.dot_wide(span)).ratio(span.length_squared());
        let is_inside =
            |share: Fx| self.distance_within(from + span * share.clamp(Fx::ZERO, Fx::ONE), Fx::ZERO).is_some();
        match self {
            Self::Face(face) => {
                let (before, after) = (face.height(from), face.height(to));
                (before > Fx::ZERO) != (after > Fx::ZERO) && face.covers(from + span * (before / (before - after)))
            }
            Self::Cylinder(post) => {
                let start = from - post.base;
                is_inside(share_nearest(start.horizontal(), span.horizontal()))
                    || is_inside((post.height / 2 - start.z) / span.z)
            }
            Self::Sphere(ball) => is_inside(share_nearest(from - ball.centre, span)),
        }
    }
}

/// A flat convex polygon.
#[derive(Clone, Debug)]
pub struct Face {
    /// The unit normal of the face's front.
    pub normal: Vec3,
    /// The mean of the face's corners.
    pub middle: Vec3,
    /// The face's edges, anticlockwise as seen from the front.
    pub edges: Box<[Edge]>,
}

/// One edge of a [`Face`].
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The corner at which the edge starts.
    pub start: Vec3,
    /// The unit vector from there to the next corner.
    pub along: Vec3,
    /// The distance to the next corner.
    pub length: Fx,
    /// The unit vector in the face's plane that points from the edge into the face.
    inward: Vec3,
}

impl Face {
    /// The face with these corners, pressed flat if they are not quite in a plane. `None` if it has no area.
    pub fn new(corners: &[Vec3]) -> Option<Self> {
        let middle =
            corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner) / i32::try_from(corners.len()).ok()?;
        let pairs = || corners.iter().zip(corners.iter().cycle().skip(1));
        let area = pairs().fold([Wide::ZERO; 3], |sum, (&start, &end)| {
            let part = (start - middle).cross_wide(end - middle);
            [0, 1, 2].map(|axis| sum[axis] + part[axis])
        });
        let normal = Vec3::direction_of(area)?;
        let flat = |corner: Vec3| corner - normal * normal.dot(corner - middle);
        let edges: Box<[Edge]> = pairs()
            .filter_map(|(&start, &end)| {
                let span = flat(end) - flat(start);
                let along = span.normalized()?;
                Some(Edge { start: flat(start), along, length: span.length(), inward: normal.cross(along) })
            })
            .collect();
        (edges.len() >= 2).then_some(Self { normal, middle, edges })
    }

    /// How far `point` is in front of the face's plane.
    #[inline]
    pub fn height(&self, point: Vec3) -> Fx {
        self.normal.dot(point - self.middle)
    }

    /// Whether `point` is squarely in front of the face or behind it.
    #[inline]
    pub fn covers(&self, point: Vec3) -> bool {
        self.edges.iter().all(|edge| edge.inward.dot_wide(point - edge.start) >= Wide::ZERO)
    }

    /// The point of the face's plane that is straight over or under `point`.
    #[inline]
    pub fn under(&self, point: Vec3) -> Vec3 {
        point - Vec3::vertical(self.height(point) / self.normal.z)
    }

    /// The point of the face that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let facing = self.edges.iter().filter(|edge| edge.inward.dot_wide(point - edge.start) < Wide::ZERO);
        let on_edges = facing
            .map(|edge| edge.start + edge.along * edge.along.dot(point - edge.start).clamp(Fx::ZERO, edge.length));
        on_edges
            .min_by_key(|&near| (point - near).length_squared())
            .unwrap_or_else(|| point - self.normal * self.height(point))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square() -> Shape {
        Shape::Face(Face::new(&[(0, 0), (2, 0), (2, 2), (0, 2)].map(|(x, y)| Vec3::int(x, y, 0))).unwrap())
    }

    fn post() -> Shape {
        Shape::Cylinder(Cylinder { base: Vec3::ZERO, radius: Fx::ONE, height: Fx::int(2) })
    }

    #[test]
    fn distances_are_to_the_face_an_edge_a_corner_or_a_square_rim() {
        for (shape, point, expected) in [
            (square(), Vec3::int(1, 1, -3), 3),
            (square(), Vec3::int(5, 1, 4), 5),
            (square(), Vec3::int(-1, -2, 2), 3),
            (post(), Vec3::int(4, 0, 6), 4),
            (post(), Vec3::int(0, 0, 1), -1),
        ] {
            let distance = shape.distance_within(point, Fx::int(9)).unwrap();
            assert!((distance - Fx::int(expected)).abs() < Fx::lit("0.000001"), "{point}: {distance}");
            assert_eq!(shape.distance_within(point, Fx::int(expected) - Fx::lit("0.001")), None);
        }
    }

    #[test]
    fn only_a_line_through_a_shape_crosses_it() {
        assert!(square().is_crossed(Vec3::int(1, 1, -1), Vec3::int(1, 1, 1)));
        assert!(!square().is_crossed(Vec3::int(1, 1, 1), Vec3::int(6, 1, -1)));
        assert!(post().is_crossed(Vec3::int(-3, 0, 1), Vec3::int(3, 0, 1)));
        assert!(post().is_crossed(Vec3::int(0, 0, 5), Vec3::int(0, 0, -5)));
        assert!(!post().is_crossed(Vec3::int(-3, 0, 3), Vec3::int(3, 0, 3)));
    }
}
