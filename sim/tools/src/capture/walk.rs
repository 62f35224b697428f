//! Puts a client's reports on ticks, and writes the steps of a script for them.

use std::collections::BTreeMap;

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::tick::{BodySpec, InputEvent, InputFrame, TICKS_PER_SECOND};
use doorstep_physics::world::{EntityId, Position};

use super::message::{Action, Keys};
use super::play::{Arrival, Entry, Micros, SECOND};
use super::skills::{jump_power, seconds};
use doorstep_replay::MAX_TICKS;
use doorstep_script::{event_line, hold_line};

/// A longer silence is cut to this.
pub(super) const MAX_SILENCE: Micros = 600 * SECOND;
/// Any more reports are put on the next tick, since a frame has room for only so many events.
const MAX_REPORTS_A_TICK: usize = 16;
/// A heading that is further than this from where the turn keys lead was reached with the mouse, in degrees. Less is
/// what comes of putting keys on ticks.
const MOUSE_TURN: Fx = Fx::int(12);
/// How far a turn key turns a walking body in a tick, in radians. Running, it is half as far again.
const TURN_A_TICK: Fx = Fx::lit("0.05");

/// An entry on its tick.
#[derive(Clone, Copy)]
pub(super) struct Beat {
    pub tick: u32,
    pub entry: Entry,
    /// Ours should be there too.
    pub is_compared: bool,
}

/// A door of the world opens or closes, so long before a beat.
#[derive(Clone, Copy)]
pub(super) struct Swing {
    pub beat: usize,
    pub ticks_before: u32,
    pub door: EntityId,
    pub open: bool,
}

/// The whole ticks nearest to a time, up to the length of the longest script.
pub(super) fn ticks_in(time: Micros) -> u32 {
    let ticks = (i128::from(time) * i128::from(TICKS_PER_SECOND) + i128::from(SECOND / 2)) / i128::from(SECOND);
    ticks.clamp(0, MAX_TICKS.into()) as u32
}

/// The entries that fit in a script. None is more than a tick from its time, unless it is crowded or follows a silence.
pub(super) fn beats(entries: &[Entry]) -> Vec<Beat> {
    let mut beats: Vec<Beat> = Vec::new();
    // The clock of the script, and the time and the tick at which the forward key last went down.
    let (mut clock, mut start) = (0, (0, 0));
    // The keys before the last beat's tick and after it, and the first beat of that tick.
    let (mut keys_before, mut keys, mut first) = (Keys::NONE, Keys::NONE, 0);
    for &entry in entries {
        let last = beats.last().map_or(Beat { tick: 0, entry, is_compared: false }, |last| *last);
        clock += (entry.time - last.entry.time).min(MAX_SILENCE);
        let new_keys = entry.keys().unwrap_or(keys);
        if keys.axes[0] == 0 && new_keys.axes[0] != 0 {
            start = (clock, ticks_in(clock).max(last.tick));
        }
        // Counting from the start makes a run's length wrong by half a tick at most, and not by a whole one.
        let mut tick = (start.1 + ticks_in(clock - start.0)).max(last.tick);
        let ends_a_tap =
            (0..3).any(|axis| keys.axes[axis] != keys_before.axes[axis] && new_keys.axes[axis] != keys.axes[axis]);
        let follows_a_jump = !beats.is_empty() && matches!(last.entry.report.action, Action::Jump { .. });
        if tick == last.tick && (ends_a_tap || follows_a_jump || beats.len() - first == MAX_REPORTS_A_TICK) {
            tick += 1;
        }
        if tick >= MAX_TICKS {
            break;
        } else if tick != last.tick {
            (keys_before, first) = (keys, beats.len());
        }
        keys = new_keys;
        // Ours is compared as the tick begins, before it takes up any position of that tick.
        let is_compared = tick > 0 && entry.arrival == Arrival::Walked && (tick != last.tick || last.is_compared);
        beats.push(Beat { tick, entry, is_compared });
    }
    beats
}

/// A value with no more than so many decimals.
pub(super) fn rounded(value: Fx, decimals: usize) -> Fx {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

/// A position to a tenth of a millimetre and a thousandth of a degree.
pub(super) fn tidy(at: Position) -> Position {
    let heading = Angle::from_degrees(rounded(at.heading.to_degrees(), 3));
    Position { cell: at.cell, origin: at.origin.map(|part| rounded(part, 4)), heading }
}

/// How ours came out at a beat.
#[derive(Clone, Copy, Default)]
pub(super) struct Verdict {
    /// How far it was from the client's body, in metres.
    pub error: Option<Fx>,
    pub parts: bool,
}

/// All that decides the steps.
#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub beats: &'a [Beat],
    /// In order.
    pub swings: &'a [Swing],
    pub body: BodySpec,
    /// The keys and the run rate before the first beat.
    pub keys: Keys,
    pub run_rate: Fx,
    /// The position is taken up at every report on the ground.
    pub follow: bool,
    /// What the times in comments count from.
    pub epoch: Micros,
}

impl Walk<'_> {
    /// The steps. `verdicts` are those of the beats, if they are known; they add only comments and marks.
    pub fn steps(&self, verdicts: &[Verdict]) -> String {
        let mut writer = Writer { walk: *self, text: String::new(), tick: 0, doors: BTreeMap::new() };
        let (mut first, mut heading) = (0, tidy(self.beats[0].entry.report.at).heading);
        for group in self.beats.chunk_by(|one, other| one.tick == other.tick) {
            let (next, at) = (first + group.len(), tidy(group[group.len() - 1].entry.report.at));
            // The script spawns at the first beat, however the client got there.
            let arrivals = group.iter().skip(usize::from(first == 0)).map(|beat| beat.entry.arrival);
            let arrival = arrivals.max().unwrap_or(Arrival::Walked);
            let has_turned = writer.walk.keys.axes[2] != 0 || at.heading != heading;
            writer.hold_until(group[0].tick, next, arrival, at.heading - heading);
            for (beat, index) in group.iter().zip(first..).filter(|(beat, _)| beat.is_compared) {
                writer.compare(beat, verdicts.get(index).copied().unwrap_or_default());
            }
            writer.take_up(at, arrival, &group[group.len() - 1], has_turned);
            group.iter().for_each(|beat| writer.act(&beat.entry));
            (first, heading) = (next, at.heading);
        }
        // The last events ride on a frame with the last keys, from which a jump takes its speed.
        writer.hold_until(writer.tick + 1, first, Arrival::Steered, Angle::ZERO);
        writer.text
    }
}

struct Writer<'a> {
    /// Its keys and its run rate are those in force, and its swings those yet to be written.
    walk: Walk<'a>,
    text: String,
    tick: u32,
    /// What the script has last said of each door.
    doors: BTreeMap<EntityId, bool>,
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    /// Holds the keys up to `tick`, by which the body has turned by `turn`, and swings the doors of the beats before
    /// number `beats`.
    fn hold_until(&mut self, tick: u32, beats: usize, arrival: Arrival, turn: Angle) {
        let Keys { axes: [forward, sidestep, turn_key], run, .. } = self.walk.keys;
        let look = if arrival == Arrival::Walked { self.mouse_turn(tick - self.tick, turn) } else { 0 };
        let frame = InputFrame { forward, sidestep, turn: turn_key, look, run, events: Vec::new() };
        // A body that moves reports once a second. So it was no longer than that before it left for portal space.
        let release = if arrival == Arrival::Teleported { self.tick + TICKS_PER_SECOND } else { tick };

        let (due, later) = self.walk.swings.split_at(self.walk.swings.partition_point(|swing| swing.beat < beats));
        self.walk.swings = later;
        let earliest = self.tick;
        let when = |swing: &Swing| tick.saturating_sub(swing.ticks_before).max(earliest);
        for together in due.chunk_by(|one, other| when(one) == when(other)) {
            let mut changes: BTreeMap<_, _> = together.iter().map(|swing| (swing.door, swing.open)).collect();
            changes.retain(|&door, &mut open| self.doors.insert(door, open) != Some(open));
            for (door, open) in changes {
                self.hold(&frame, when(&together[0]), release);
                self.line(event_line(&InputEvent::Door(door, open)));
            }
        }
        self.hold(&frame, tick, release);
    }

    /// Goes on to the tick `until`, holding `frame` up to the tick `release`.
    fn hold(&mut self, frame: &InputFrame, until: u32, release: u32) {
        for (frame, end) in [(frame, until.min(release)), (&InputFrame::IDLE, until)] {
            if end > self.tick {
                self.line(hold_line(frame, end - self.tick));
                self.tick = end;
            }
        }
    }

    /// The `look` for each of so many ticks that makes up what the turn keys leave of `turn`, if the body is on its way.
    fn mouse_turn(&self, ticks: u32, turn: Angle) -> i16 {
        let Keys { axes: [forward, sidestep, turn_key], run, .. } = self.walk.keys;
        if (forward, sidestep) == (0, 0) || !(1..=2 * TICKS_PER_SECOND).contains(&ticks) {
            return 0;
        }
        let by_keys = TURN_A_TICK * ticks as i32 * i32::from(turn_key) / i32::from(InputFrame::FULL);
        let rest = InputFrame::look_between(Angle::from_radians(if run { by_keys * 3 / 2 } else { by_keys }), turn);
        let least = InputFrame::look_between(Angle::ZERO, Angle::from_degrees(MOUSE_TURN));
        if rest.unsigned_abs() > least.unsigned_abs() { rest / ticks as i16 } else { 0 }
    }

    fn compare(&mut self, beat: &Beat, Verdict { error, parts }: Verdict) {
        let step = event_line(&InputEvent::Reported(tidy(beat.entry.report.at)));
        let apart = error.map(|error| format!(", {error:.2} m from ours")).unwrap_or_default();
        self.line(format!("{step}    # {}{apart}", self.time_of(beat)));
        if let Some(error) = error
            && parts
        {
            self.line(format!("mark \"{error:.2} m from the client\""));
        }
    }

    /// Faces where the client faced, and goes where it was if need be.
    fn take_up(&mut self, at: Position, arrival: Arrival, beat: &Beat, has_turned: bool) {
        let (event, why) = match arrival {
            Arrival::Teleported => (InputEvent::Teleport(at), "the server teleported the body"),
            Arrival::Steered => (InputEvent::Correct(at), "the server steered, or the stance changed"),
            Arrival::UnknownTime => (InputEvent::Correct(at), "a report came late"),
            Arrival::UnknownKeys => (InputEvent::Correct(at), "the keys are not known yet"),
            Arrival::Walked if self.walk.follow && beat.tick > 0 && beat.entry.report.in_contact => {
                return self.line(event_line(&InputEvent::Correct(at)));
            }
            Arrival::Walked if has_turned => return self.line(format!("face {}", rounded(at.heading.to_degrees(), 3))),
            Arrival::Walked => return,
        };
        self.line(format!("{}    # {}: {why}", event_line(&event), self.time_of(beat)));
        self.walk.keys.charging &= arrival != Arrival::Teleported;
    }

    fn act(&mut self, entry: &Entry) {
        if let Some(rate) = entry.run_rate.map(|rate| rounded(rate, 6)).filter(|&rate| rate != self.walk.run_rate) {
            self.line(event_line(&InputEvent::RunRate(rate)));
            self.walk.run_rate = rate;
        }
        match entry.report.action {
            Action::Moved => {}
            Action::Keys(keys) => {
                // Ours may not have landed yet when the charge began, so it is pressed again with the first key.
                let is_first_key = self.walk.keys.axes == [0; 3] && keys.axes != [0; 3];
                if keys.charging != self.walk.keys.charging || keys.charging && is_first_key {
                    self.line(event_line(&InputEvent::Charge(keys.charging)));
                }
                self.walk.keys = keys;
            }
            Action::Jump { power, rise } => {
                self.line(event_line(&InputEvent::Jump(rounded(jump_power(&self.walk.body, power, rise), 7))));
                self.walk.keys.charging = false;
            }
        }
    }

    fn time_of(&self, beat: &Beat) -> String {
        format!("{:.2} s", seconds(beat.entry.time - self.walk.epoch))
    }
}
