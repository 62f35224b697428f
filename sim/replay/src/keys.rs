//! The keys of a player who flails: any heading, any pace, and many jumps.

use doorstep_physics::math::Fx;
use doorstep_physics::tick::{InputEvent, InputFrame};

use crate::Rng;

/// The most ticks for which keys are held.
const MAX_HOLD_TICKS: u32 = 30;
/// The run rates that are used, from a creep up to the game's best.
const RUN_RATES: [Fx; 5] = [Fx::lit("0.3"), Fx::ONE, Fx::int(2), Fx::int(3), Fx::lit("4.5")];

/// An endless supply of frames, which only the seed decides.
pub(super) struct RandomKeys {
    rng: Rng,
    held: InputFrame,
    ticks_left: u32,
}

impl RandomKeys {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), held: InputFrame::IDLE, ticks_left: 0 }
    }
}

impl Iterator for RandomKeys {
    type Item = InputFrame;

    fn next(&mut self) -> Option<InputFrame> {
        if self.ticks_left > 0 {
            self.ticks_left -= 1;
            return Some(self.held.clone());
        }
        let (rng, full) = (&mut self.rng, InputFrame::FULL);
        self.ticks_left = rng.below(MAX_HOLD_TICKS);
        self.held = InputFrame {
            forward: rng.one_of([full, full, full, -full, 0]),
            sidestep: rng.one_of([0, 0, 0, full, -full]),
            run: rng.one_in(2),
            ..InputFrame::IDLE
        };
        let mut events = vec![InputEvent::RunRate(rng.one_of(RUN_RATES))];
        if rng.one_in(2) {
            events.push(InputEvent::Jump(rng.share()));
        }
        Some(InputFrame { look: rng.next_u64() as i16, events, ..self.held.clone() })
    }
}
