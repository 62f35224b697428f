//! How a door swings. A world says only where its middle is when closed and when open.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec2, Vec3};

use super::bounds_of;

/// The upright line that a door turns about, and how far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    pivot: Vec2,
    angle: f32,
    /// For a door that rises or sinks.
    rise: f32,
}

impl Hinge {
    /// Two quarter turns take `closed` to `open`. The right one has its pivot at an edge of the `leaf`.
    pub fn between(closed: Vec3, open: Vec3, leaf: impl Iterator<Item = Vec3> + Clone) -> Self {
        let (middle, half) = (closed.midpoint(open).truncate(), (open - closed).truncate() / 2.0);
        let [left, right] = [1.0, -1.0].map(|side| Self {
            pivot: middle + half.perp() * side,
            angle: FRAC_PI_2 * side,
            rise: open.z - closed.z,
        });
        let gap =
            |hinge: &Self| leaf.clone().map(|point| point.truncate().distance(hinge.pivot)).fold(f32::MAX, f32::min);
        if gap(&left) <= gap(&right) { left } else { right }
    }

    /// The hinge of a leaf that lies along its own x axis and opens toward its front.
    pub fn at_left_edge(leaf: impl Iterator<Item = Vec3>) -> Self {
        let [min, max] = bounds_of(leaf);
        Self { pivot: Vec2::new(min.x, min.y.midpoint(max.y)), angle: FRAC_PI_2, rise: 0.0 }
    }

    /// Moves the closed leaf to where it is when `openness`, from 0 to 1, of the way open.
    pub fn swing(&self, openness: f32) -> Affine3A {
        let eased = openness * openness * (3.0 - 2.0 * openness);
        Affine3A::from_translation(self.pivot.extend(self.rise * eased))
            * Affine3A::from_rotation_z(self.angle * eased)
            * Affine3A::from_translation(-self.pivot.extend(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_door_turns_about_its_edge_whichever_way_it_opens() {
        let (leaf, closed) = ([Vec3::ZERO, Vec3::new(2.0, 0.0, 2.0)], Vec3::new(1.0, 0.0, 1.0));
        for (edge, y) in [(leaf[0], 1.0), (leaf[0], -1.0), (leaf[1], 1.0), (leaf[1], -1.0)] {
            let open = Vec3::new(edge.x, y, 1.0);
            let swing = Hinge::between(closed, open, leaf.into_iter()).swing(1.0);
            assert!(swing.transform_point3(closed).abs_diff_eq(open, 1e-5));
            assert!(swing.transform_point3(edge).abs_diff_eq(edge, 1e-5));
        }
    }
}
