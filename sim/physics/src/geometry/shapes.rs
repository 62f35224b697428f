//! The simple shapes.

use std::ops::Neg;

use crate::math::{EPSILON, Frame, Fx, Vec3, Wide};

/// The points p with `normal`·p + `d` = 0. The side that the normal points to is the front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plane {
    /// A unit vector.
    pub normal: Vec3,
    /// The signed distance of the origin.
    pub d: Fx,
}

impl Plane {
    /// The plane through `point`.
    #[inline]
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, d: -normal.dot(point) }
    }

    /// The plane of a polygon whose vertices run anticlockwise as seen from the front, unless it has no area.
    pub fn of_vertices(vertices: &[Vec3]) -> Option<Self> {
        let (&first, rest) = vertices.split_first()?;
        let mut area = [Wide::ZERO; 3];
        for pair in rest.windows(2) {
            let triangle = (pair[0] - first).cross_wide(pair[1] - first);
            for (sum, part) in area.iter_mut().zip(triangle) {
                *sum += part;
            }
        }
        let normal = Vec3::direction_of(area)?;
        let total = vertices.iter().fold(Fx::ZERO, |sum, &vertex| sum + normal.dot(vertex));
        Some(Self { normal, d: -(total / i32::try_from(vertices.len()).ok()?) })
    }

    /// How far `point` is in front of the plane; negative behind it.
    #[inline]
    pub fn distance(&self, point: Vec3) -> Fx {
        self.normal.dot(point) + self.d
    }

    /// The z at which the plane passes over or under `point`.
    #[inline]
    pub fn height_at(&self, point: Vec3) -> Fx {
        -self.distance(point.horizontal()) / self.normal.z
    }

    /// Takes a plane out of a local space that is scaled by `scale` and lies at `frame`.
    #[inline]
    pub fn to_parent(&self, frame: &Frame, scale: Fx) -> Self {
        let normal = frame.rotation.apply(self.normal);
        Self { normal, d: self.d * scale - normal.dot(frame.origin) }
    }
}

impl Neg for Plane {
    type Output = Self;
    fn neg(self) -> Self {
        Self { normal: -self.normal, d: -self.d }
    }
}

/// A ball.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sphere {
    /// The sphere's centre.
    pub centre: Vec3,
    /// The distance from the centre to the surface.
    pub radius: Fx,
}

impl Sphere {
    /// Whether the two share any volume.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.centre - other.centre).length_squared() < (self.radius + other.radius).squared()
    }

    /// This sphere, moved by `offset`.
    #[inline]
    pub fn moved(&self, offset: Vec3) -> Self {
        Self { centre: self.centre + offset, radius: self.radius }
    }

    /// A sphere that holds all of `points` with a little to spare.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let centre = Aabb::around(points.clone()).centre();
        let farthest = points.map(|point| (point - centre).length_squared()).max().unwrap_or_default();
        Self { centre, radius: farthest.sqrt() + EPSILON }
    }
}

/// An upright cylinder. Its axis stays vertical however its object is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cylinder {
    /// The centre of the cylinder's bottom.
    pub base: Vec3,
    /// The distance from the axis to the side.
    pub radius: Fx,
    /// The distance from the base to the top.
    pub height: Fx,
}

impl Cylinder {
    /// This cylinder, enlarged about the origin.
    pub fn scaled(&self, scale: Fx) -> Self {
        Self { base: self.base * scale, radius: self.radius * scale, height: self.height * scale }
    }

    /// Whether a circle around `centre`, less [`EPSILON`], overlaps it as seen from above.
    #[inline]
    pub fn overlaps_from_above(&self, centre: Vec3, radius: Fx) -> bool {
        (centre - self.base).horizontal().length_squared() <= (self.radius + radius - EPSILON).squared()
    }

    /// Whether `sphere`, less [`EPSILON`], reaches between the heights of the cylinder's two ends.
    #[inline]
    pub fn overlaps_from_the_side(&self, sphere: &Sphere) -> bool {
        let half = self.height / 2;
        (self.base.z + half - sphere.centre.z).abs() <= half + sphere.radius - EPSILON
    }
}

/// A box with its edges along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The smallest box that holds `points`; for none, the origin.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self { min: point, max: point });
        boxes.reduce(Self::union).unwrap_or(Self { min: Vec3::ZERO, max: Vec3::ZERO })
    }

    /// The smallest box that holds a sphere.
    #[inline]
    pub fn of_sphere(sphere: &Sphere) -> Self {
        Self { min: sphere.centre, max: sphere.centre }.grown(sphere.radius)
    }

    /// The smallest box that holds a cylinder.
    pub fn of_cylinder(cylinder: &Cylinder) -> Self {
        let rim = Vec3::splat(cylinder.radius).horizontal();
        Self::around([cylinder.base - rim, cylinder.base + rim + Vec3::vertical(cylinder.height)])
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, Fx::min), max: self.max.zip(other.max, Fx::max) }
    }

    /// The box with `margin` added on every side.
    #[inline]
    pub fn grown(self, margin: Fx) -> Self {
        Self { min: self.min - Vec3::splat(margin), max: self.max + Vec3::splat(margin) }
    }

    /// This box, moved by `offset`.
    #[inline]
    pub fn moved(self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The box around this one's corners, after each has gone through `transform`.
    pub fn mapped(&self, transform: impl Fn(Vec3) -> Vec3) -> Self {
        Self::around(self.corners().map(transform))
    }

    /// Whether the two share any point.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x) & (other.min.x <= self.max.x)
            && (self.min.y <= other.max.y) & (other.min.y <= self.max.y)
            && (self.min.z <= other.max.z) & (other.min.z <= self.max.z)
    }

    /// Whether `point` is inside or on the surface.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.meets(&Self { min: point, max: point })
    }

    /// The middle.
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2
    }

    /// All eight corners, starting with `min`.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|index| {
            let side = |bit: usize| if index & bit == 0 { self.min } else { self.max };
            Vec3::new(side(1).x, side(2).y, side(4).z)
        })
    }
}
