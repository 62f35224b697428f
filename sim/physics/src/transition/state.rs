//! The working state of one move, and the few operations that touch more than one part of it.

use super::mode::Mode;
use super::moving_body::{Located, MovingBody};
use super::response::Response;
use super::support::{StepLimits, Support};
use super::{Contact, Mover, Surroundings};
use crate::geometry::Plane;
use crate::math::{Fx, Vec3};
use crate::probe::{CollisionPath, Event, Rule, Sink, Step, Target, Trace};
use crate::query::Queries;
use crate::tuning::Constant;
use crate::verdict::Verdict;
use crate::world::{CellId, Flags, Owner};

/// What is being moved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Body,
    /// The camera, which stops at the first thing that it touches.
    Camera {
        began_indoors: bool,
    },
}

/// Names the cylinder or the sphere that is being tested.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    /// The cell that is being tested.
    pub cell: CellId,
    pub owner: Owner,
    /// The shape's number among those of its owner.
    pub part: u16,
}

/// A polygon that a walking body overlaps without moving into its front. It is dealt with once nothing else objects.
#[doc(alias = "neg_poly_hit")]
#[derive(Clone, Copy)]
pub(super) struct Graze {
    /// The index of the sphere that overlaps the polygon.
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

/// One move in progress.
pub(super) struct Transition<'a, 'w, S: 'w> {
    pub around: Surroundings<'a, 'w>,
    pub mover: &'a Mover,
    pub subject: Subject,

    pub body: MovingBody<'a, 'w>,
    pub support: Support<'w>,
    pub response: Response,
    pub mode: Mode<'w>,
    pub graze: Option<Graze>,
    /// A building's shell is being tested.
    #[doc(alias = "bldg_check")]
    pub in_shell: bool,

    pub queries: Queries<'w>,
    pub trace: Trace<'a, S>,
}

impl<'a, 'w, S: Sink> Transition<'a, 'w, S> {
    /// The move of a body that hangs at rest at `start`.
    pub fn new(around: Surroundings<'a, 'w>, mover: &'a Mover, start: Located<'w>, sink: &'a mut S) -> Self {
        Self::with(around, mover, start, Support::default(), Response::default(), sink)
    }

    /// The move of a body at `start` that brings `support` and `response` from the last tick.
    #[inline(always)]
    pub fn with(
        around: Surroundings<'a, 'w>,
        mover: &'a Mover,
        start: Located<'w>,
        support: Support<'w>,
        response: Response,
        sink: &'a mut S,
    ) -> Self {
        Self {
            around,
            mover,
            subject: Subject::Body,
            body: MovingBody::new(mover, start),
            support,
            response,
            mode: Mode::Move,
            graze: None,
            in_shell: false,
            queries: Queries::new(),
            trace: Trace::new(sink),
        }
    }

    pub fn is_camera(&self) -> bool {
        self.subject != Subject::Body
    }

    /// Whether the body stops at the first thing that it hits, and needs no ground.
    pub fn is_missile(&self) -> bool {
        self.around.traveller_is(Flags::MISSILE)
    }

    /// The game's name for the question that surfaces are being asked.
    pub fn collision_path(&self) -> CollisionPath {
        match self.mode {
            Mode::CheckRoom | Mode::FindLimit(_) => CollisionPath::Placement,
            Mode::CheckSupport { .. } => CollisionPath::CheckWalkable,
            Mode::StepDown { .. } => CollisionPath::StepDown,
            Mode::Land { .. } => CollisionPath::Land,
            Mode::Move if self.support.is_airborne() => CollisionPath::Airborne,
            Mode::Move => CollisionPath::InContact,
            Mode::PushOut => CollisionPath::PushOut,
        }
    }

    /// Whether surfaces of this kind are tested. Only an experiment says no.
    pub fn tests(&self, target: Target) -> bool {
        self.trace.does(Step::Test(target, self.collision_path()))
    }

    /// The limits of a step for a body that steps by `height` when it is on walkable ground.
    pub fn step_limits(&self, height: Fx) -> StepLimits {
        if self.support.is_walking() {
            StepLimits { height, min_ground_normal_z: self.trace.constant(Constant::WalkableNormalZ) }
        } else {
            StepLimits {
                height: self.trace.constant(Constant::SteepStepHeight),
                min_ground_normal_z: self.trace.constant(Constant::LandingNormalZ),
            }
        }
    }

    /// Whether ground with this normal is level enough to walk on.
    #[doc(alias = "is_valid_walkable")]
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.z >= self.trace.constant(Constant::WalkableNormalZ)
    }

    /// Makes `plane`, in the coordinates of `cell`'s landblock, the ground that the body stands on.
    #[doc(alias = "set_contact_plane")]
    pub fn set_contact(&mut self, rule: Rule, plane: Plane, cell: CellId, water: bool) {
        if !self.trace.does(Step::SetContact(rule)) {
            return;
        }
        if self.support.contact.is_none_or(|old| (old.plane, old.cell) != (plane, cell)) {
            self.trace.emit(|| Event::ContactWrite { rule, contact: Some((plane, cell)) });
        }
        self.support.contact = Some(Contact { plane, cell, walkable: self.is_walkable(plane.normal), water });
        self.support.contact_is_stale = false;
    }

    /// Forgets the ground that was found in this sub-step.
    pub fn drop_contact(&mut self, rule: Rule) {
        if self.support.contact.is_some() && self.trace.does(Step::DropContact(rule)) {
            self.support.contact = None;
            self.trace.emit(|| Event::ContactWrite { rule, contact: None });
        }
    }

    /// Sets the collision normal along `direction`, or to zero if that is too short to have one.
    pub fn set_collision_normal(&mut self, direction: Vec3) {
        self.response.collision_normal = Some(self.normalised(Step::NormaliseCollisionNormal, direction));
    }

    /// The unit vector along `direction`, or zero if that is too short to have one.
    #[inline(always)]
    pub fn normalised(&self, step: Step, direction: Vec3) -> Vec3 {
        direction.normalized().map_or(Vec3::ZERO, |unit| if self.trace.does(step) { unit } else { direction })
    }

    /// Moves the trial position as `rule` says.
    pub fn shift(&mut self, rule: Rule, offset: Vec3) {
        if self.trace.does(Step::Shift(rule)) {
            self.body.shift(offset);
        }
    }

    /// Makes the `saved` position the trial again, with no contact.
    pub fn go_back(&mut self, rule: Rule, saved: Located<'w>) {
        self.body.try_at(saved);
        self.drop_contact(rule);
    }

    /// Moves a descending foot to where a surface has pushed it back, and stands it on that surface.
    pub fn come_to_rest(&mut self, rule: Rule, place: RestingPlace) -> Verdict {
        self.set_contact(rule, place.plane, self.body.cell_id(), place.water);
        self.shift(rule, place.offset);
        if let Some(descent) = self.mode.descent_mut() {
            descent.remaining = place.remaining;
            self.body.snap_to(descent.start);
        }
        self.acted(rule, Verdict::Adjusted)
    }

    /// A falling foot has touched a surface with `normal`. Asks for the tests to be run again, for a place to land.
    #[doc(alias = "set_collide")]
    pub fn begin_landing(&mut self, normal: Vec3) -> Verdict {
        self.mode = Mode::land(self.body.trial, normal, self.trace.constant(Constant::LandingNormalZ));
        self.acted(Rule::BeginLanding, Verdict::Adjusted)
    }

    /// Moves the camera `back` to where it touches a surface that faces along `normal`.
    pub fn stop_camera(&mut self, back: Vec3, normal: Vec3) -> Verdict {
        self.shift(Rule::Clip, back);
        self.set_collision_normal(normal);
        self.acted(Rule::Clip, Verdict::Adjusted)
    }

    /// Records that the fixed world has objected, which matters only for a body in the air.
    pub fn note_environment_hit(&mut self) {
        self.response.hit_environment |= self.support.is_airborne();
    }

    /// Tells the probes that `rule` has acted, and passes on its verdict.
    pub fn acted(&mut self, rule: Rule, verdict: Verdict) -> Verdict {
        let verdict = self.trace.verdict(rule, verdict);
        self.trace.acted(rule, verdict, self.body.trial.position.origin);
        verdict
    }

    /// Runs a rule that makes tests of its own, and tells the probes where it begins and ends.
    #[inline(always)]
    pub fn run_rule(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if !self.trace.does(Step::Run(rule)) {
            return if matches!(rule, Rule::CheckRoom | Rule::CheckSupport) { Verdict::Ok } else { Verdict::Collided };
        }
        self.trace.emit(|| Event::Trying(rule));
        let verdict = run(self);
        self.acted(rule, verdict)
    }

    /// [`run_rule`](Self::run_rule), for a rule that simply passes or fails.
    #[inline(always)]
    pub fn run_check(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> bool) -> bool {
        self.run_rule(rule, |this| if run(this) { Verdict::Ok } else { Verdict::Collided }) == Verdict::Ok
    }
}
