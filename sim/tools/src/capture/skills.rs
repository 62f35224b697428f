//! The run rate and the jump skill, which a client never sends, from what it did.

use doorstep_physics::math::Fx;
use doorstep_physics::tick::{BodySpec, InputFrame, MAX_RUN_RATE, ground_speed};

use super::message::{Action, Keys};
use super::play::{Arrival, Entry, Micros, SECOND};

/// Two speeds of take-off that differ by less than this are the same, in metres a second.
const SAME_RISE: Fx = Fx::lit("0.0001");
/// How far a run from rest stays behind one at full speed on average, in metres.
const START_LAG: Fx = Fx::lit("0.5669");
/// A shorter stretch says too little about a speed, and in a longer one the body was held up or in the air.
const USEFUL_STRETCH: (Micros, Micros) = (SECOND * 2 / 5, SECOND * 6 / 5);

/// A time of less than 68 years, in seconds.
pub(super) fn seconds(time: Micros) -> Fx {
    Fx::from_bits(((i128::from(time) << 32) / i128::from(SECOND)).min(i64::MAX.into()) as i64)
}

/// The median rate of the stretches in which the body ran straight ahead, if there are any.
pub(super) fn estimated_run_rate(entries: &[Entry]) -> Option<Fx> {
    let (mut keys, mut rates) = (Keys::NONE, Vec::new());
    for pair in entries.windows(2) {
        let (from, to, was_still) = (pair[0].report.at, pair[1].report.at, keys.axes[0] == 0);
        let time = pair[1].time - pair[0].time;
        keys = pair[0].keys().unwrap_or(keys);
        if keys.run
            && keys.axes == [InputFrame::FULL, 0, 0]
            && pair[1].arrival == Arrival::Walked
            && (USEFUL_STRETCH.0..=USEFUL_STRETCH.1).contains(&time)
        {
            let lag = if was_still { START_LAG } else { Fx::ZERO };
            let distance = (to.origin_in(from.cell) - from.origin).length() + lag;
            rates.push(distance / seconds(time) / ground_speed(true, Fx::ONE));
        }
    }
    rates.sort_unstable();
    rates.get(rates.len() / 2).map(|&rate| rate.min(MAX_RUN_RATE))
}

/// The body with the least jump skill that makes every one of the jumps. With no jumps it is the default body.
pub(super) fn jumper(entries: &[Entry]) -> BodySpec {
    let with_skill = |jump_skill| BodySpec { jump_skill, ..BodySpec::default() };
    let least_skill = |entry: &Entry| {
        let Action::Jump { power, rise } = entry.report.action else { return None };
        let (mut low, mut high) = (0, u16::MAX);
        while low < high {
            let middle = low.midpoint(high);
            if with_skill(middle).jump_speed(power) < rise - SAME_RISE { low = middle + 1 } else { high = middle }
        }
        Some(low)
    };
    entries.iter().filter_map(least_skill).max().map_or_else(BodySpec::default, with_skill)
}

/// The power at which `body` takes off at `rise`. It is the one that was sent, unless the player's skill has changed.
pub(super) fn jump_power(body: &BodySpec, sent: Fx, rise: Fx) -> Fx {
    let share = rise / body.jump_speed(Fx::ONE);
    let power = if (body.jump_speed(sent) - rise).abs() <= SAME_RISE { sent } else { share * share };
    power.clamp(Fx::ZERO, Fx::ONE)
}
