//! Rotations and rigid frames.

use super::{Angle, Fx, Vec3, mark_unlikely};

/// A rotation, held as a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    rows: [Vec3; 3],
    /// It turns about z only, as nearly everything in the game does, so five of the nine products can be skipped.
    upright: bool,
}

impl Rotation {
    /// No rotation.
    pub const IDENTITY: Self = Self { rows: [Vec3::int(1, 0, 0), Vec3::int(0, 1, 0), Vec3::UP], upright: true };

    /// The rotation that takes a vector to its dot products with `rows`.
    pub fn from_rows(rows: [Vec3; 3]) -> Self {
        Self { rows, upright: rows[2] == Vec3::UP && rows[0].z == Fx::ZERO && rows[1].z == Fx::ZERO }
    }

    /// The rotation of a quaternion w, x, y, z. Like the game, it does not normalise it.
    pub fn from_quaternion([w, x, y, z]: [Fx; 4]) -> Self {
        let twice = |sum: super::Wide| (sum + sum).narrow();
        let diagonal = |a: Fx, b: Fx| Fx::ONE - twice(a.squared() + b.squared());
        Self::from_rows([
            Vec3::new(diagonal(y, z), twice(x.times(y) - w.times(z)), twice(x.times(z) + w.times(y))),
            Vec3::new(twice(x.times(y) + w.times(z)), diagonal(x, z), twice(y.times(z) - w.times(x))),
            Vec3::new(twice(x.times(z) - w.times(y)), twice(y.times(z) + w.times(x)), diagonal(x, y)),
        ])
    }

    /// The rotation that turns +y to face `heading`.
    #[inline]
    pub fn from_heading(heading: Angle) -> Self {
        let (sin, cos) = heading.sin_cos();
        Self { rows: [Vec3::new(cos, sin, Fx::ZERO), Vec3::new(-sin, cos, Fx::ZERO), Vec3::UP], upright: true }
    }

    /// The matrix.
    #[inline]
    pub fn rows(&self) -> [Vec3; 3] {
        self.rows
    }

    /// Whether it turns about z only.
    #[inline]
    pub fn is_upright(&self) -> bool {
        self.upright
    }

    /// Rotates a vector.
    #[inline]
    pub fn apply(&self, v: Vec3) -> Vec3 {
        let [a, b, c] = &self.rows;
        if self.upright {
            Vec3::new((a.x.times(v.x) + a.y.times(v.y)).narrow(), (b.x.times(v.x) + b.y.times(v.y)).narrow(), v.z)
        } else {
            mark_unlikely();
            Vec3::new(a.dot(v), b.dot(v), c.dot(v))
        }
    }

    /// Rotates a vector back.
    #[inline]
    pub fn unapply(&self, v: Vec3) -> Vec3 {
        if self.upright {
            self.unapply_about_z(v)
        } else {
            mark_unlikely();
            let [x, y, z] = self.columns();
            Vec3::new(x.dot(v), y.dot(v), z.dot(v))
        }
    }

    /// [`unapply`](Self::unapply), for a rotation that is known to be upright.
    #[inline(always)]
    pub(crate) fn unapply_about_z(&self, v: Vec3) -> Vec3 {
        let [a, b, _] = &self.rows;
        Vec3::new((a.x.times(v.x) + b.x.times(v.y)).narrow(), (a.y.times(v.x) + b.y.times(v.y)).narrow(), v.z)
    }

    /// The rotation that applies `inner` and then this.
    pub fn after(&self, inner: &Self) -> Self {
        Self::from_rows(self.rows.map(|row| inner.unapply(row)))
    }

    fn columns(&self) -> [Vec3; 3] {
        let [a, b, c] = &self.rows;
        [Vec3::new(a.x, b.x, c.x), Vec3::new(a.y, b.y, c.y), Vec3::new(a.z, b.z, c.z)]
    }
}

/// Where a local space lies in its parent, which for cells and objects is the landblock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The local origin, in the parent's space.
    pub origin: Vec3,
    /// Takes local directions to the parent's.
    pub rotation: Rotation,
}

impl Frame {
    /// The parent's own frame.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// An unrotated frame.
    pub const fn at(origin: Vec3) -> Self {
        Self { origin, rotation: Rotation::IDENTITY }
    }

    /// Takes a local point to the parent's space.
    #[inline]
    pub fn to_parent(&self, point: Vec3) -> Vec3 {
        self.origin + self.rotation.apply(point)
    }

    /// Takes a point of the parent's space to the local one.
    #[inline]
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        self.rotation.unapply(point - self.origin)
    }

    /// Where `child`, a frame within this one, lies in this one's parent.
    pub fn place(&self, child: &Self) -> Self {
        Self { origin: self.to_parent(child.origin), rotation: self.rotation.after(&child.rotation) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(a: Vec3, b: Vec3) -> bool {
        (a - b).max_abs() < Fx::lit("0.0000001")
    }

    #[test]
    fn a_heading_and_its_quaternion_turn_alike() {
        let heading = Angle::from_degrees(Fx::int(37));
        for rotation in [Rotation::from_heading(heading), Rotation::from_quaternion(heading.to_quaternion())] {
            assert!(near(rotation.apply(Vec3::int(0, 1, 0)), heading.forward()));
        }
    }

    #[test]
    fn tilted_frames_compose_and_invert() {
        let cycle = Rotation::from_quaternion([Fx::lit("0.5"); 4]);
        assert_eq!(cycle.apply(Vec3::int(1, 2, 3)), Vec3::int(3, 1, 2));
        let outer = Frame { origin: Vec3::int(5, 6, 7), rotation: Rotation::from_heading(Angle(123_456_789)) };
        let inner = Frame { origin: Vec3::int(-1, 0, 2), rotation: cycle };
        let (point, both) = (Vec3::int(1, 2, 3), outer.place(&inner));
        assert!(near(both.to_parent(point), outer.to_parent(inner.to_parent(point))));
        assert!(near(both.to_local(both.to_parent(point)), point));
    }
}
