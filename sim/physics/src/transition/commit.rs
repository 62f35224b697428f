//! Running a move for a body, and writing the result back to it.

use super::moving_body::Located;
use super::response::{Response, WEDGED};
use super::state::Transition;
use super::support::Support;
use super::{Body, Mover, Outcome, Surroundings};
use crate::math::{Angle, Vec3};
use crate::probe::{Event, Rule, Sink, Step};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::{CellLookup, Flags, Position};

/// Moves `body` toward `target`. If it leaves the ground, `take_off` gives its new velocity for its heading.
///
/// If the world lacks something that the move needs, the view notes that, and the body is unchanged.
#[inline(always)]
pub(crate) fn move_body(
    around: Surroundings<'_, '_>,
    mover: &Mover,
    body: &mut Body,
    target: &Position,
    take_off: impl FnOnce(Angle) -> Option<Vec3>,
    sink: &mut impl Sink,
) -> Outcome {
    let from = body.position;
    let start = Located::new(around.view, from);
    let mut transition = Transition::with(around, mover, start, Support::of(body), Response::of(body), sink);
    let mut ok = transition.travel(target.origin, target.heading);
    if around.view.is_lacking() {
        return Outcome::default();
    }
    if transition.body.accepted.cell.is_none() {
        transition.acted(Rule::NoCell, Verdict::Collided);
        ok = false;
    }

    body.velocity = transition.response.velocity;
    if ok {
        transition.commit(body, take_off);
    } else {
        body.position.heading = target.heading;
        let on_steep_ground = body.contact.is_some_and(|contact| !contact.walkable);
        if on_steep_ground && around.view.rules().has(Switch::ForgetObstacleOnSteepGround) {
            body.sliding_normal = None;
        }
    }
    let Response { collision_normal, hit, .. } = transition.response;
    transition.trace.emit(|| Event::Resolve {
        from,
        target: target.origin,
        ok,
        result: body.position,
        grounded: body.is_grounded(),
        collision_normal,
        hit,
    });
    transition.outcome(ok)
}

/// Puts `body` at rest at `at`, or as near as there is room. If there is none, the body is unchanged.
pub(crate) fn place_body(
    around: Surroundings<'_, '_>,
    mover: &Mover,
    body: &mut Body,
    at: &Position,
    may_slide: bool,
    sink: &mut impl Sink,
) -> Outcome {
    let foot = mover.foot_at(at);
    let Some(position) = around.view.locate(at, foot.centre) else { return Outcome::default() };
    let mover = Mover { edge_slide: false, ..*mover };
    let mut transition = Transition::new(around, &mover, Located::new(around.view, position), sink);
    let ok = transition.place(may_slide);
    if ok {
        *body = Body::at(body.position);
        transition.commit(body, |_| None);
    }
    transition.outcome(ok)
}

impl<S: Sink> Transition<'_, '_, S> {
    /// Writes the accepted position to `body`, with what the move has found and run into.
    #[doc(alias = "SetPositionInternal")]
    #[inline(always)]
    fn commit(&mut self, body: &mut Body, take_off: impl FnOnce(Angle) -> Option<Vec3>) {
        let (from, to) = (body.position.cell, self.body.accepted.position);
        if from != to.cell {
            self.trace.emit(|| Event::CellTransit { from, to });
        }
        let was_grounded = body.is_grounded();
        body.position = to;
        body.contact = self.support.contact;
        body.sliding_normal = self.response.sliding_normal;
        if was_grounded && !body.is_grounded() {
            body.velocity = take_off(to.heading).unwrap_or(body.velocity);
        }
        if let Some(log) = self.around.log {
            log.borrow_mut().velocity = body.velocity;
        }
        if self.trace.does(Step::Bounce) {
            let stayed_grounded = was_grounded && body.is_grounded() && !self.around.traveller_is(Flags::SLEDDING);
            body.velocity = self.response.bounce(body.velocity, self.mover, stayed_grounded);
        }
        // A wedged body has been given a floor, and starts to count afresh.
        body.stall = match self.response.stall {
            0 | WEDGED => 0,
            stall => stall.max(body.stall),
        };
    }

    #[inline(always)]
    fn outcome(&self, ok: bool) -> Outcome {
        Outcome {
            ok,
            collision_normal: self.response.collision_normal,
            hit: self.response.hit,
            hit_environment: self.response.hit_environment,
            contact_is_stale: self.support.contact_is_stale,
            left_every_cell: self.body.accepted.cell.is_none(),
            rules: self.trace.rules_fired(),
        }
    }
}
