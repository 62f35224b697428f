//! Rotations and rigid frames.

use super::{Angle, Fx, Vec3, mark_unlikely};

/// A rotation, held as a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    rows: [Vec3; 3],
    /// The rotation turns about z only, as nearly everything in the game does, so five of the nine products can be
    /// skipped.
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
        Self::from_sin_cos(heading.sin_cos())
    }

    /// [`from_heading`](Self::from_heading), given the heading's sine and cosine.
    #[inline(always)]
    pub(crate) fn from_sin_cos((sin, cos): (Fx, Fx)) -> Self {
        Self { rows: [Vec3::new(cos, sin, Fx::ZERO), Vec3::new(-sin, cos, Fx::ZERO), Vec3::UP], upright: true }
    }

    /// The rotation that turns +y to the unit vector `forward` and keeps +x level. `heading` is that of `forward`, and
    /// decides alone if `forward` is vertical.
    pub fn facing(heading: Angle, forward: Vec3) -> Self {
        let (sin, cos) = heading.sin_cos();
        let right = Vec3::new(cos, -sin, Fx::ZERO);
        Self::from_rows(Self::from_rows([right, forward, right.cross(forward)]).columns())
    }

    /// The rotation by `angle` about the unit vector `axis`, anticlockwise as seen from its tip.
    pub fn about(axis: Vec3, angle: Angle) -> Self {
        let (sin, cos) = angle.half().sin_cos();
        Self::from_quaternion([cos, axis.x * sin, axis.y * sin, axis.z * sin])
    }

    /// The nearly equal rotation whose rows are of unit length and square to each other. It undoes the rounding that
    /// builds up when one rotation follows another.
    #[must_use]
    pub fn normalized(&self) -> Self {
        let [x, y, _] = self.rows;
        let rows = x.normalized().zip(x.cross(y).normalized()).map(|(x, z)| [x, z.cross(x), z]);
        rows.map_or(*self, Self::from_rows)
    }

    /// The quaternion w, x, y, z of this rotation, with w not negative.
    pub fn to_quaternion(&self) -> [Fx; 4] {
        let ([a, b, c], one) = (self.rows, Fx::ONE);
        // Each of these is the quaternion times four times one of its own parts. The largest is the most exact.
        let multiples = [
            [one + a.x + b.y + c.z, c.y - b.z, a.z - c.x, b.x - a.y],
            [c.y - b.z, one + a.x - b.y - c.z, a.y + b.x, a.z + c.x],
            [a.z - c.x, a.y + b.x, one - a.x + b.y - c.z, b.z + c.y],
            [b.x - a.y, a.z + c.x, b.z + c.y, one - a.x - b.y + c.z],
        ];
        let best = (0..4).max_by_key(|&part| multiples[part][part]).unwrap_or_default();
        let length = multiples[best][best].sqrt() * if multiples[best][0] < Fx::ZERO { -2 } else { 2 };
        multiples[best].map(|part| part / length)
    }

    /// The matrix.
    #[inline]
    pub fn rows(&self) -> [Vec3; 3] {
        self.rows
    }

    /// Whether the rotation turns about z only.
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

    /// The rotation that undoes this one.
    pub fn inverse(&self) -> Self {
        Self::from_rows(self.columns())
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
    fn quaternions_come_back_from_matrices() {
        for (axis, degrees) in
            [(Vec3::int(1, 2, 3), 40), (Vec3::int(9, 1, 0), 170), (Vec3::int(1, -9, 2), 200), (Vec3::UP, 180)]
        {
            let rotation = Rotation::about(axis.normalized().unwrap(), Angle::from_degrees(Fx::int(degrees)));
            let (back, point) = (Rotation::from_quaternion(rotation.normalized().to_quaternion()), Vec3::int(1, 2, -1));
            assert!(near(back.apply(point), rotation.apply(point)) && near(rotation.apply(axis), axis));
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
