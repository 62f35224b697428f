//! What collisions do to a body besides moving it.

use super::{Body, Mover};
use crate::math::{Fx, Vec3};
use crate::world::Hit;

/// After this many sub-steps in a row without progress, a body counts as wedged.
pub(super) const WEDGED: u8 = 3;

/// What a move has run into, and what that has done to the body's velocity and progress.
#[doc(alias = "CollisionInfo")]
#[derive(Default)]
pub(super) struct Response {
    pub velocity: Vec3,
    /// The normal of what last stopped or turned the body.
    pub collision_normal: Option<Vec3>,
    /// The level normal of the obstacle that the next sub-step is steered along.
    pub sliding_normal: Option<Vec3>,
    /// How many sub-steps in a row have made no progress, up to [`WEDGED`].
    pub stall: u8,
    /// The surface last run into.
    pub hit: Option<Hit>,
    /// The body met the fixed world while in the air.
    pub hit_environment: bool,
}

impl Response {
    /// What `body` brings from the last tick.
    #[inline(always)]
    pub fn of(body: &Body) -> Self {
        let sliding_normal = body.sliding_normal.map(|normal| normal.normalized().unwrap_or_default());
        let Body { velocity, stall, .. } = *body;
        Self { velocity, collision_normal: None, sliding_normal, stall, hit: None, hit_environment: false }
    }

    /// Forgets everything that was run into.
    pub fn forget_collisions(&mut self) {
        self.collision_normal = None;
        self.hit = None;
        self.hit_environment = false;
    }

    /// Counts a sub-step, and says whether the body is now wedged.
    pub fn count_stall(&mut self, made_progress: bool) -> bool {
        self.stall = if made_progress { 0 } else { self.stall.saturating_add(1).min(WEDGED) };
        self.stall == WEDGED
    }

    /// What is left of `velocity` at the end of the move. A body that stayed on walkable ground does not bounce.
    #[doc(alias = "handle_all_collisions")]
    pub fn bounce(&self, velocity: Vec3, mover: &Mover, stayed_grounded: bool) -> Vec3 {
        if self.stall >= WEDGED - 1 {
            return Vec3::ZERO;
        }
        let Some(normal) = self.collision_normal else { return velocity };
        if stayed_grounded {
            velocity
        } else if mover.inelastic {
            Vec3::ZERO
        } else {
            let closing = velocity.dot(normal).min(Fx::ZERO);
            velocity - normal * ((Fx::ONE + mover.elasticity) * closing)
        }
    }
}
