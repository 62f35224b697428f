//! When a moving point is at a given distance from the origin.

use crate::math::{EPSILON, Fx, Vec3, Wide};

/// The quadratic whose roots, (`closing` ± `root`) / `speed_squared`, are the shares of the motion after which the
/// point is at that distance.
pub(super) struct Approach {
    speed_squared: Fx,
    closing: Fx,
    /// The square root of the discriminant.
    root: Fx,
}

impl Approach {
    /// `None` if the line from `start` along `motion` never comes within `distance` of the origin.
    pub fn of(start: Vec3, motion: Vec3, distance: Fx) -> Option<Self> {
        let (speed_squared, closing) = (motion.dot(motion), -motion.dot(start));
        let gap = (start.length_squared() - distance.squared()).narrow();
        let discriminant = closing.squared() - gap.times(speed_squared);
        if discriminant < Wide::ZERO {
            return None;
        }
        Some(Self { speed_squared, closing, root: discriminant.sqrt() })
    }

    /// The earlier root, or the later one if the earlier is negative.
    pub fn first_contact(&self) -> Option<Fx> {
        self.share(if self.closing >= self.root { self.closing - self.root } else { self.closing + self.root })
    }

    /// The later root, at which a point that starts within the distance leaves it. The game tests that against 1 before
    /// it divides, and so takes the earlier root for a long motion.
    pub fn exit(&self) -> Option<Fx> {
        let later = self.closing + self.root;
        self.share(if later > Fx::ONE { self.closing - self.root } else { later })
    }

    /// `None` if the motion is too short to divide by.
    fn share(&self, numerator: Fx) -> Option<Fx> {
        (self.speed_squared >= EPSILON).then(|| numerator / self.speed_squared)
    }
}
