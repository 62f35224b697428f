//! The working state of one move, and the few operations that touch more than one part of it.

use super::body::{Contact, Mover, Surroundings};
use super::cell_search::CellSearch;
use super::mode::Mode;
use super::overlap_cache::OverlapCache;
use super::response::Response;
use super::support::Support;
use super::track::{Spot, Track};
use crate::geometry::Plane;
use crate::math::{Fx, Vec3};
use crate::probe::{Event, Rule, Sink, Trace};
use crate::verdict::Verdict;
use crate::world::{CellId, Hit, ObstacleFinder, Owner};

/// What is being moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Body,
    /// The camera, which stops at the first thing that it touches.
    Camera {
        began_indoors: bool,
    },
}

/// Names the tree, cylinder or sphere that is being tested.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// The cell that it is tested for.
    pub cell: CellId,
    pub owner: Owner,
    /// Which of the owner's shapes it is.
    pub part: u16,
}

/// A polygon that a walking body overlaps without moving into its front. It is dealt with once nothing else objects.
#[derive(Clone, Copy)]
pub(super) struct Graze {
    /// The index of the sphere that overlaps it.
    pub sphere: usize,
    /// The polygon's normal, reversed.
    pub normal: Vec3,
}

/// Where a surface pushes a descending foot back to.
pub(super) struct RestingPlace {
    /// The ground there, in the coordinates of the body's landblock.
    pub plane: Plane,
    /// See [`Contact::water`].
    pub water: bool,
    /// How far the foot is pushed.
    pub offset: Vec3,
    /// The share of the descent that then remains.
    pub remaining: Fx,
}

impl RestingPlace {
    /// On a cylinder or a sphere. The game marks those as water, so that the next sub-step does not lift the foot.
    pub fn on_round_shape(plane: Plane, offset: Vec3, remaining: Fx) -> Self {
        Self { plane, water: true, offset, remaining }
    }
}

/// One move in progress.
pub(super) struct Transition<'a, 'w, S> {
    pub around: Surroundings<'a, 'w>,
    pub mover: &'a Mover,
    pub subject: Subject,

    pub track: Track<'a, 'w>,
    pub support: Support<'w>,
    pub response: Response,
    pub mode: Mode<'w>,
    pub graze: Option<Graze>,

    pub search: CellSearch<'w>,
    pub obstacles: ObstacleFinder<'w>,
    pub overlaps: OverlapCache,
    pub trace: Trace<'a, S>,
}

impl<'a, 'w, S: Sink> Transition<'a, 'w, S> {
    /// The move of a body that hangs at rest at `start`.
    #[inline(always)]
    pub fn new(around: Surroundings<'a, 'w>, mover: &'a Mover, start: Spot<'w>, sink: &'a mut S) -> Self {
        Self::with(around, mover, start, Support::default(), Response::default(), sink)
    }

    /// The move of a body at `start` that brings `support` and `response` from the last tick.
    #[inline(always)]
    pub fn with(
        around: Surroundings<'a, 'w>,
        mover: &'a Mover,
        start: Spot<'w>,
        support: Support<'w>,
        response: Response,
        sink: &'a mut S,
    ) -> Self {
        let mut transition = Self {
            around,
            mover,
            subject: Subject::Body,
            track: Track::new(mover, start),
            support,
            response,
            mode: Mode::Move,
            graze: None,
            search: CellSearch::default(),
            obstacles: ObstacleFinder::new(),
            overlaps: OverlapCache::default(),
            trace: Trace::new(sink),
        };
        transition.track.turn_spheres();
        transition
    }

    #[inline]
    pub fn is_camera(&self) -> bool {
        self.subject != Subject::Body
    }

    #[inline]
    pub fn set_contact(&mut self, rule: Rule, contact: Contact) {
        let Contact { plane, cell, .. } = contact;
        if self.support.contact.is_none_or(|old| (old.plane, old.cell) != (plane, cell)) {
            self.trace.emit(|| Event::ContactWrite { rule, contact: Some((plane, cell)) });
        }
        self.support.contact = Some(contact);
        self.support.contact_is_stale = false;
    }

    #[inline]
    pub fn drop_contact(&mut self, rule: Rule) {
        if self.support.contact.take().is_some() {
            self.trace.emit(|| Event::ContactWrite { rule, contact: None });
        }
    }

    /// Tries `spot` again, with no contact.
    #[inline]
    pub fn go_back(&mut self, rule: Rule, spot: Spot<'w>) {
        self.track.try_at(spot);
        self.drop_contact(rule);
    }

    /// Moves a descending foot to where a surface has pushed it back.
    #[inline]
    pub fn come_to_rest(&mut self, rule: Rule, place: RestingPlace) -> Verdict {
        self.set_contact(rule, Contact::new(place.plane, self.track.cell_id(), place.water));
        self.track.shift(place.offset);
        if let Some(descent) = self.mode.descent_mut() {
            descent.remaining = place.remaining;
            self.track.snap_to(descent.start);
        }
        self.acted(rule, Verdict::Adjusted)
    }

    /// Asks for the tests to be run again, this time for a place to land.
    pub fn begin_landing(&mut self, normal: Vec3) -> Verdict {
        self.mode = Mode::land(self.track.trial, normal);
        self.acted(Rule::BeginLanding, Verdict::Adjusted)
    }

    /// Moves the camera `back` to where it touches a surface that faces along `normal`.
    pub fn stop_camera(&mut self, back: Vec3, normal: Vec3) -> Verdict {
        self.track.shift(back);
        self.response.set_collision_normal(normal);
        self.acted(Rule::Clip, Verdict::Adjusted)
    }

    /// Records that the moving body has run into a surface.
    #[inline]
    pub fn note_hit(&mut self, hit: Hit) {
        self.response.hit = Some(hit);
        self.overlaps.note_overlap();
    }

    /// Records that the fixed world has objected, which matters only for a body in the air.
    #[inline]
    pub fn note_environment_hit(&mut self) {
        self.response.hit_environment |= self.support.is_airborne();
    }

    /// Tells the probes that `rule` has acted, and passes on its verdict.
    #[inline]
    pub fn acted(&mut self, rule: Rule, verdict: Verdict) -> Verdict {
        self.trace.acted(rule, verdict, self.track.trial.position.origin);
        verdict
    }

    /// Runs a rule that makes tests of its own, and tells the probes where it begins and ends.
    #[inline]
    pub fn run_rule(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        self.trace.emit(|| Event::Trying(rule));
        let verdict = run(self);
        self.acted(rule, verdict)
    }

    /// Runs a rule that makes tests of its own and simply passes or fails.
    #[inline]
    pub fn run_check(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> bool) -> bool {
        self.run_rule(rule, |this| if run(this) { Verdict::Ok } else { Verdict::Collided }) == Verdict::Ok
    }
}
