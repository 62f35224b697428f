//! Puts a client's reports on ticks.

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::tick::{InputFrame, TICKS_PER_SECOND};
use doorstep_replay::MAX_TICKS;

use super::message::{Action, Keys};
use super::play::{Arrival, Entry, Micros, SECOND};

/// A longer silence is cut to this.
pub(super) const MAX_SILENCE: Micros = 600 * SECOND;
/// Any more reports are put on the next tick, since a frame has room for only so many events.
const MAX_REPORTS_A_TICK: usize = 16;
/// The client reports a change of cell straight after a step of its physics. Its other reports come between two steps,
/// and are about this much behind. So a change of cell is later than its time says, as the other reports count time.
const HALF_A_STEP: Micros = 16_000;
/// A heading that is further than this from where the turn keys lead was reached with the mouse, in degrees. Less is
/// what comes of putting keys on ticks.
const MOUSE_TURN: Fx = Fx::int(12);
/// How far a turn key turns a walking body in a tick, in radians. Running, it is half as far again.
const TURN_A_TICK: Fx = Fx::lit("0.05");

/// A report on its tick.
#[derive(Clone, Copy)]
pub(super) struct TimedEntry {
    pub tick: u32,
    pub entry: Entry,
    /// Known keys or a known order took the client there, so our body should be there too.
    pub is_compared: bool,
}

/// The whole ticks nearest to a time, up to the length of the longest script.
pub(super) fn ticks_in(time: Micros) -> u32 {
    let ticks = (i128::from(time) * i128::from(TICKS_PER_SECOND) + i128::from(SECOND / 2)) / i128::from(SECOND);
    ticks.clamp(0, MAX_TICKS.into()) as u32
}

/// The entries that fit in a script. None is more than a tick from its time, unless it is crowded or follows a silence.
pub(super) fn on_ticks(entries: &[Entry]) -> Vec<TimedEntry> {
    let mut timed: Vec<TimedEntry> = Vec::new();
    // The clock of the script, and the time and the tick at which the forward key last went down.
    let (mut clock, mut start) = (0, (0, 0));
    // The keys before the last entry's tick and after it, and the index of the first entry of that tick.
    let (mut keys_before, mut keys, mut first) = (Keys::NONE, Keys::NONE, 0);
    for (index, &entry) in entries.iter().enumerate() {
        let last = timed.last().map_or(TimedEntry { tick: 0, entry, is_compared: false }, |last| *last);
        clock += (entry.time - last.entry.time).min(MAX_SILENCE);
        if entry.ordered_at.is_some() {
            keys.axes = [0; 3];
        }
        let new_keys = entry.keys().unwrap_or(keys);
        if keys.axes[0] == 0 && new_keys.axes[0] != 0 {
            start = (clock, ticks_in(clock).max(last.tick));
        }
        let enters_cell = entry.report.action == Action::Moved && entry.report.at.cell != last.entry.report.at.cell;
        let until_next = entries.get(index + 1).map_or(HALF_A_STEP, |next| next.time - entry.time);
        let delay = if enters_cell { HALF_A_STEP.min(until_next) } else { 0 };
        // Counting from the start makes a run's length wrong by half a tick at most, and not by a whole one.
        let mut tick = (start.1 + ticks_in(clock + delay - start.0)).max(last.tick);
        let ends_a_tap =
            (0..3).any(|axis| keys.axes[axis] != keys_before.axes[axis] && new_keys.axes[axis] != keys.axes[axis]);
        let follows_a_jump = !timed.is_empty() && matches!(last.entry.report.action, Action::Jump { .. });
        if tick == last.tick && (ends_a_tap || follows_a_jump || timed.len() - first == MAX_REPORTS_A_TICK) {
            tick += 1;
        }
        if tick >= MAX_TICKS {
            break;
        } else if tick != last.tick {
            (keys_before, first) = (keys, timed.len());
        }
        keys = new_keys;
        // Our body is compared as the tick begins, before it takes up any position of that tick.
        let is_compared = tick > 0 && entry.arrival <= Arrival::Ordered && (tick != last.tick || last.is_compared);
        timed.push(TimedEntry { tick, entry, is_compared });
    }
    timed
}

/// The part of `turn`, made in so many ticks, that `keys` do not account for, as a frame's `look`. It is zero unless it
/// is too large to be anything but the mouse.
pub(super) fn mouse_turn(keys: Keys, ticks: u32, turn: Angle) -> i16 {
    let by_keys = TURN_A_TICK * ticks as i32 * i32::from(keys.axes[2]) / i32::from(InputFrame::FULL);
    let rest = InputFrame::look_between(Angle::from_radians(if keys.run { by_keys * 3 / 2 } else { by_keys }), turn);
    let least = InputFrame::look_between(Angle::ZERO, Angle::from_degrees(MOUSE_TURN));
    if rest.unsigned_abs() > least.unsigned_abs() { rest } else { 0 }
}
