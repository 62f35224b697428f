//! Turns keys and the mouse into input frames.

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use doorstep_sim::{Fx, InputEvent, InputFrame, ObjectId, TICKS_PER_SECOND};

/// A jump has full power once its key has been held for this many ticks.
const FULL_CHARGE: u32 = TICKS_PER_SECOND;
/// Any more events, as may gather during a pause, wait for the next tick. Recordings and datagrams have limits.
const EVENTS_PER_FRAME: usize = 4;
/// Two clicks on one object this close in time use it.
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// The unit of an input frame's `look`, in radians.
pub const LOOK_UNIT: f32 = TAU / 65_536.0;

/// Something that lasts as long as a key is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    Forward,
    Backward,
    TurnLeft,
    TurnRight,
    StepLeft,
    StepRight,
    Walk,
    Jump,
    /// Only a free camera rises and sinks.
    Rise,
    Sink,
}

/// What the player has asked for since the last tick.
#[derive(Clone, Debug, Default)]
pub struct Controls {
    /// Each with the number of the key that holds it, since several keys may mean the same. The newest is last.
    held: Vec<(Motion, u32)>,
    /// Pressed since the last tick. They count for the next one even if they have been let go.
    tapped: BTreeSet<Motion>,
    /// Ticks for which the jump has been held.
    charge: u32,
    /// Radians to the right that no frame has carried yet.
    look: f32,
    /// A click that may turn out to be the first of two.
    last_click: Option<(ObjectId, Instant)>,
    events: Vec<InputEvent>,
}

impl Controls {
    pub fn press(&mut self, motion: Motion, key: u32) {
        if motion == Motion::Jump && !self.is_held(motion) {
            self.send(InputEvent::Charge(true));
        }
        if !self.held.contains(&(motion, key)) {
            self.held.push((motion, key));
        }
        self.tapped.insert(motion);
    }

    pub fn release(&mut self, motion: Motion, key: u32) {
        let Some(index) = self.held.iter().position(|&held| held == (motion, key)) else { return };
        self.held.remove(index);
        if motion == Motion::Jump {
            let ticks = std::mem::take(&mut self.charge).max(1);
            self.send(InputEvent::Jump(Fx::int(ticks as i32) / FULL_CHARGE as i32));
        }
    }

    /// Lets go of every key, as when the window loses the keyboard. A jump that was being charged does not happen.
    pub fn release_all(&mut self) {
        if self.is_held(Motion::Jump) {
            self.send(InputEvent::Charge(false));
        }
        self.held.clear();
        self.charge = 0;
    }

    /// Turns the body to the right.
    pub fn look(&mut self, radians: f32) {
        self.look += radians;
    }

    /// How far the body is still to turn, in radians.
    pub fn look_pending(&self) -> f32 {
        self.look
    }

    /// Selects what was clicked, and uses it if that makes a double click.
    pub fn click(&mut self, object: Option<ObjectId>, now: Instant) {
        self.send(InputEvent::Select(object));
        match self.last_click.take() {
            Some((last, then)) if Some(last) == object && now - then < DOUBLE_CLICK => self.send(InputEvent::Use),
            _ => self.last_click = object.map(|object| (object, now)),
        }
    }

    pub fn send(&mut self, event: InputEvent) {
        self.events.push(event);
    }

    /// Whether any event waits for a tick.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// The power of the jump that is being charged, from 0 to 1.
    pub fn charge(&self) -> Option<f32> {
        self.is_held(Motion::Jump).then(|| self.charge as f32 / FULL_CHARGE as f32)
    }

    /// The direction in which the keys push a free camera: to its right, ahead and up.
    pub fn flight(&self) -> glam::Vec3 {
        let axis = |more, less| f32::from(self.is_held(more)) - f32::from(self.is_held(less));
        let right = axis(Motion::StepRight, Motion::StepLeft) + axis(Motion::TurnRight, Motion::TurnLeft);
        let way = glam::Vec3::new(right, axis(Motion::Forward, Motion::Backward), axis(Motion::Rise, Motion::Sink));
        way.normalize_or_zero() * if self.is_held(Motion::Walk) { 0.2 } else { 1.0 }
    }

    fn is_held(&self, motion: Motion) -> bool {
        self.held.iter().any(|&(held, _)| held == motion)
    }

    /// The input for one tick.
    pub fn next_frame(&mut self) -> InputFrame {
        let tapped = std::mem::take(&mut self.tapped);
        if self.is_held(Motion::Jump) {
            self.charge = FULL_CHARGE.min(self.charge + 1);
        }
        let on = |motion| self.is_held(motion) || tapped.contains(&motion);
        // As in the game, the newest of two opposite keys counts.
        let axis = |more, less| {
            let mut keys = self.held.iter().rev().map(|&(motion, _)| motion).chain(tapped.iter().copied());
            match keys.find(|&motion| motion == more || motion == less) {
                Some(motion) if motion == more => InputFrame::FULL,
                Some(_) => -InputFrame::FULL,
                None => 0,
            }
        };
        let (forward, sidestep) = (axis(Motion::Forward, Motion::Backward), axis(Motion::StepRight, Motion::StepLeft));
        let (turn, run) = (axis(Motion::TurnRight, Motion::TurnLeft), !on(Motion::Walk));
        // What is too small or too large for this frame is left for the next.
        let look = (self.look / LOOK_UNIT) as i16;
        self.look -= f32::from(look) * LOOK_UNIT;
        let events = self.events.drain(..self.events.len().min(EVENTS_PER_FRAME)).collect();
        InputFrame { forward, sidestep, turn, look, run, events }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_ticks_moves_for_one() {
        let mut controls = Controls::default();
        controls.press(Motion::Forward, 0);
        controls.release(Motion::Forward, 0);
        assert_eq!([controls.next_frame().forward, controls.next_frame().forward], [InputFrame::FULL, 0]);
    }

    #[test]
    fn of_two_keys_for_one_motion_either_keeps_it_going() {
        let mut controls = Controls::default();
        [0, 1].into_iter().for_each(|key| controls.press(Motion::Backward, key));
        controls.next_frame();
        controls.release(Motion::Backward, 0);
        assert_eq!(controls.next_frame().forward, -InputFrame::FULL);
    }

    #[test]
    fn losing_focus_releases_every_key_and_does_not_jump() {
        let mut controls = Controls::default();
        [Motion::Forward, Motion::TurnLeft, Motion::Walk, Motion::Jump]
            .into_iter()
            .for_each(|motion| controls.press(motion, 0));
        assert!(!controls.next_frame().run);
        controls.release_all();
        controls.release(Motion::Jump, 0);
        assert_eq!(
            controls.next_frame(),
            InputFrame { run: true, events: vec![InputEvent::Charge(false)], ..InputFrame::IDLE }
        );
    }

    #[test]
    fn the_newest_of_two_opposite_keys_counts_until_it_is_let_go() {
        let mut controls = Controls::default();
        controls.press(Motion::Forward, 0);
        controls.press(Motion::Backward, 1);
        assert_eq!(controls.next_frame().forward, -InputFrame::FULL);
        controls.release(Motion::Backward, 1);
        assert_eq!(controls.next_frame().forward, InputFrame::FULL);
    }

    #[test]
    fn a_jump_is_as_strong_as_its_key_was_held_and_a_tap_still_hops() {
        let jump = |ticks| {
            let mut controls = Controls::default();
            controls.press(Motion::Jump, 0);
            assert_eq!(std::mem::take(&mut controls.events), [InputEvent::Charge(true)]);
            (0..ticks).for_each(|_| assert!(controls.next_frame().events.is_empty()));
            controls.release(Motion::Jump, 0);
            controls.next_frame().events
        };
        assert_eq!(
            [0, 15, 90].map(jump),
            [Fx::ONE / 30, Fx::ONE / 2, Fx::ONE].map(|power| vec![InputEvent::Jump(power)])
        );
    }

    #[test]
    fn only_two_quick_clicks_on_the_same_object_use_it() {
        let (start, door, keeper) = (Instant::now(), Some(ObjectId(1)), Some(ObjectId(2)));
        let uses = |clicks: &[(Option<ObjectId>, u64)]| {
            let mut controls = Controls::default();
            clicks.iter().for_each(|&(object, at)| controls.click(object, start + Duration::from_millis(at)));
            controls.events.iter().filter(|&&event| event == InputEvent::Use).count()
        };
        assert_eq!(uses(&[(door, 0), (door, 100), (door, 200)]), 1);
        assert_eq!(uses(&[(door, 0), (door, 500)]), 0);
        assert_eq!(uses(&[(keeper, 0), (door, 100)]), 0);
        assert_eq!(uses(&[(door, 0), (None, 100), (door, 200)]), 0);
        assert_eq!(uses(&[(None, 0), (None, 100)]), 0);
    }

    #[test]
    fn a_flood_of_events_is_spread_over_ticks() {
        let mut controls = Controls::default();
        (0..1000).for_each(|_| controls.send(InputEvent::Mark));
        assert!((0..250).all(|_| controls.next_frame().events.len() == EVENTS_PER_FRAME) && !controls.has_events());
    }

    #[test]
    fn no_turn_of_the_mouse_is_too_small_or_too_large_to_count() {
        for (each, times) in [(0.25, 400), (50_000.0, 1)] {
            let (mut controls, mut turned) = (Controls::default(), 0.0);
            for frame in 0..times + 2 {
                controls.look(if frame < times { each * LOOK_UNIT } else { 0.0 });
                turned += f32::from(controls.next_frame().look);
            }
            assert!((turned - each * times as f32).abs() <= 1.0, "{turned}");
        }
    }
}
