//! Remembers a place at which a body overlaps nothing, so that solids are not tested there again.
//!
//! A walking body is tested at its new position, lowered to find the ground, pushed back up, and tested twice more. On
//! level ground it comes back to the very position of the first test.

use super::Queries;
use super::shape::{FOOT, HEAD, Key, PlacedShape};
use crate::probe::{CollisionPath, Sink, Trace};

/// A place at which a body overlaps no polygon, cylinder or sphere of any cell that it touches.
#[derive(Default)]
pub(super) struct ClearPlace {
    place: Option<Key>,
    /// The centre of one of the body's spheres may be in a solid leaf there.
    pub may_be_buried: bool,
    /// The latest round of tests is at that place, and can find nothing.
    is_here: bool,
}

impl ClearPlace {
    /// Takes back what was assumed, because a query has found an overlap.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.place = None;
    }
}

impl Queries<'_> {
    /// Announces a round of tests, in which the cells that the body touches are asked the question of `path`.
    ///
    /// The round of a walking body asks every solid about both spheres. Its place counts as clear unless a query finds an
    /// overlap. If terrain cuts that round short, another follows before any other question is asked.
    #[inline(always)]
    pub fn begin_round(&mut self, body: PlacedShape<'_>, path: CollisionPath, trace: &Trace<'_, impl Sink>) {
        let clear = &mut self.clear;
        match path {
            _ if trace.wants_every_test() => {}
            CollisionPath::InContact => *clear = ClearPlace { place: body.key(), may_be_buried: false, is_here: false },
            CollisionPath::StepDown => clear.is_here = body.is_at(&clear.place),
            CollisionPath::Placement => clear.is_here = !clear.may_be_buried && body.is_at(&clear.place),
            CollisionPath::Airborne => *clear = ClearPlace::default(),
            _ => clear.is_here = false,
        }
    }

    /// Whether any solid may have an answer in this round. If not, only terrain need be tested. A round that goes on after
    /// a step up has interrupted it has found an overlap, so the rounds of that step have skipped nothing either.
    #[inline(always)]
    pub fn may_meet_solids(&self) -> bool {
        !self.clear.is_here
    }

    /// The index of the first of the body's spheres that `overlaps` a cylinder or a sphere.
    #[inline(always)]
    pub fn first_sphere_that(&mut self, overlaps: impl Fn(usize) -> bool) -> Option<usize> {
        // A body with no head has its foot twice, so its head overlaps nothing that its foot does not.
        let index = if overlaps(FOOT) { FOOT } else { overlaps(HEAD).then_some(HEAD)? };
        self.clear.forget();
        Some(index)
    }
}
