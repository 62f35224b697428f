//! The steps by which a follower fetches keys, works levers and plates, and takes portals.

use doorstep_physics::math::Fx;
use doorstep_physics::tick::{InputEvent, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::world::{Mechanism, ObjectId, Position, Role};

use super::{Follower, level};
use crate::navigate::{Action, Leg, is_same_position};
use crate::script::step::{Held, Span, Step};

/// A follower waits at most this many ticks for a lever or a portal to work again.
const MAX_WAIT_TICKS: u32 = 600 * TICKS_PER_SECOND;

impl Follower {
    /// Does what a leg asks, and says whether that worked.
    pub(super) fn act(&mut self, action: Action, leg: &Leg<'_>) -> bool {
        let has_moved = match action {
            Action::Take(holder) => return self.use_object(holder),
            Action::Open { trigger, door, metres } => return self.open_by(trigger, door, metres),
            Action::Enter(portal) => self.activate(portal),
            Action::Teleport(at) => self.perform(vec![Step::Event(InputEvent::Teleport(at))]),
        };
        has_moved
            && self.rest()
            && self.position().cell.landblock().offset_of(leg.frame).max_abs()
                <= Fx::int(doorstep_physics::world::LANDBLOCK_SIZE)
            && self.push_toward(leg.frame, leg.end)
            && is_same_position(&self.player().spec, self.feet(leg.frame), leg.end)
    }

    /// Uses an object or else runs into it, as its mechanism allows, and says whether that could be done.
    pub fn activate(&mut self, id: ObjectId) -> bool {
        let Some((mechanism, at)) = self.mechanism(id) else { return self.use_object(id) };
        let waits_for = if mechanism.role == Role::Portal { self.player().id } else { id };
        let wait = self.state().objects.mechanism_state(waits_for).ticks_left;
        if wait > 0 && wait <= MAX_WAIT_TICKS && matches!(mechanism.role, Role::Portal | Role::Lever | Role::Plate) {
            self.perform(vec![Step::Hold(Held::default(), Span::Ticks(wait))]);
        }
        self.attempt(|this| this.use_object(id))
            || mechanism.by_touch && {
                self.activated.clear();
                self.perform(vec![Step::Goto(level(at.cell.landblock(), at.origin))]) && self.activated.contains(&id)
            }
    }

    /// An object's mechanism, if it has one, and where the object stands.
    pub fn mechanism(&mut self, id: ObjectId) -> Option<(Mechanism, Position)> {
        let (streamer, state) = self.simulation.streamer_and_state();
        let found = streamer.ask(|view| {
            let object = state.object(view, id)?;
            Some((view.mechanism(object)?.clone(), object.body.position))
        });
        found.ok().flatten()
    }

    /// Has a door open for long enough to run some `metres` to it. One that is about to shut is shut and opened again.
    fn open_by(&mut self, trigger: ObjectId, door: ObjectId, metres: Fx) -> bool {
        let speed = ground_speed(self.running, self.player().run_rate) * self.player().spec.scale;
        let needed = ((metres / speed.max(Fx::ONE / 10) * 2 + Fx::ONE) * TICKS_PER_SECOND as i32).ceil() as u32;
        let whole = self.mechanism(door).and_then(|(mechanism, _)| mechanism.reset_ticks).unwrap_or(0);
        let (condition, at) = (format!("open {door}"), self.position());
        let is_open = |this: &mut Self| this.rehearse(|this| this.expect(&condition));
        if is_open(self) && self.state().objects.mechanism_state(door).ticks_left >= needed.min(whole * 9 / 10) {
            return true;
        }
        self.activate(trigger)
            && (is_open(self) || self.walk_to(at.cell.landblock(), at.origin) && self.activate(trigger))
            && self.expect(&condition)
    }
}
