//! Writes the steps of a script for a client's reports.

use std::collections::BTreeMap;

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::tick::{BodySpec, Command, InputEvent, InputFrame, TICKS_PER_SECOND};
use doorstep_physics::world::{Goal, ObjectId, Order, Position};
use doorstep_script::{command_line, event_line, hold_line};

use super::message::{Action, Keys};
use super::partings::{Comparison, Method, Parting};
use super::play::{Arrival, Entry, Micros};
use super::skills::{jump_power, seconds};
use super::timing::{TimedEntry, mouse_turn, ticks_in};

/// A door of the world opens or closes, so many ticks before the report with this index.
#[derive(Clone, Copy)]
pub(super) struct DoorStep {
    pub report: usize,
    pub ticks_before: u32,
    pub door: ObjectId,
    pub open: bool,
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

/// All that decides the steps of a script.
#[derive(Clone, Copy)]
pub(super) struct Transcript<'a> {
    pub reports: &'a [TimedEntry],
    /// In order of time.
    pub doors: &'a [DoorStep],
    pub body: BodySpec,
    /// The run rate before the first report.
    pub run_rate: Fx,
    pub method: Method,
    /// What the times in comments count from.
    pub epoch: Micros,
}

impl Transcript<'_> {
    /// The text of the steps. `comparisons` are those of the reports, if they are known. They add only comments and marks.
    pub fn steps(&self, comparisons: &[Comparison]) -> String {
        let mut writer = Writer {
            transcript: self,
            keys: self.method.keys,
            run_rate: self.run_rate,
            doors_left: self.doors,
            door_states: BTreeMap::new(),
            tick: 0,
            text: String::new(),
        };
        let (mut first, mut heading) = (0, tidy(self.reports[0].entry.report.at).heading);
        for group in self.reports.chunk_by(|one, other| one.tick == other.tick) {
            let (next, last) = (first + group.len(), &group[group.len() - 1]);
            // The script spawns at the first report, however the client got there.
            let arrivals = group.iter().skip(usize::from(first == 0)).map(|report| report.entry.arrival);
            let (arrival, at) = (arrivals.max().unwrap_or(Arrival::Walked), tidy(last.entry.report.at));
            let has_turned = writer.keys.axes[2] != 0 || at.heading != heading;
            let look = if arrival == Arrival::Walked { writer.look(last.tick, at.heading - heading) } else { 0 };
            let (release, order) = (writer.release_tick(group, arrival), last.entry.order.map(|it| it.order));
            // A command cannot share a tick with the events before it.
            if order.is_some()
                && group.iter().any(|report| report.entry.ordered_at.is_some())
                && last.tick > writer.tick
            {
                writer.hold_until(release.clamp(writer.tick + 1, last.tick), first, 0, release);
                writer.steer(order);
            }
            writer.hold_until(last.tick, next, look, release);
            if order.is_some() && group.iter().any(|report| report.entry.keys().is_some()) && last.tick > 0 {
                writer.steer(None);
            }
            for (report, index) in group.iter().zip(first..).filter(|(report, _)| report.is_compared) {
                writer.compare(report, comparisons.get(index).copied().unwrap_or_default());
            }
            writer.take_up(last, arrival, has_turned);
            group.iter().for_each(|report| writer.act(&report.entry));
            (first, heading) = (next, at.heading);
        }
        // The last events ride on a frame with the last keys, from which a jump takes its speed.
        writer.hold_until(writer.tick + 1, first, 0, u32::MAX);
        writer.text
    }
}

struct Writer<'a> {
    transcript: &'a Transcript<'a>,
    /// The keys and the run rate in force.
    keys: Keys,
    run_rate: Fx,
    doors_left: &'a [DoorStep],
    /// What the script has last said of each door.
    door_states: BTreeMap<ObjectId, bool>,
    tick: u32,
    text: String,
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    /// The tick at which the keys stop acting, on the way to `group`, the reports of one tick.
    fn release_tick(&self, group: &[TimedEntry], arrival: Arrival) -> u32 {
        let ordered = group.iter().find_map(|report| {
            report.entry.ordered_at.map(|time| report.tick.saturating_sub(ticks_in(report.entry.time - time)))
        });
        // A body that moves reports once a second. So it went on no longer than that before it left for portal space.
        let teleported = (arrival == Arrival::Teleported).then_some(self.tick + TICKS_PER_SECOND);
        ordered.into_iter().chain(teleported).min().unwrap_or(u32::MAX)
    }

    /// Holds the keys and `look` up to `tick`, or up to `release` if that is earlier. On the way it works the doors that
    /// come before the report with the index `next_report`.
    fn hold_until(&mut self, tick: u32, next_report: usize, look: i16, release: u32) {
        let Keys { axes: [forward, sidestep, turn], run, .. } = self.keys;
        let frame = InputFrame { forward, sidestep, turn, look, run, events: Vec::new() };
        let (due, later) = self.doors_left.split_at(self.doors_left.partition_point(|step| step.report < next_report));
        self.doors_left = later;
        let earliest = self.tick;
        let when = |step: &DoorStep| tick.saturating_sub(step.ticks_before).max(earliest);
        for together in due.chunk_by(|one, other| when(one) == when(other)) {
            let mut changes: BTreeMap<_, _> = together.iter().map(|step| (step.door, step.open)).collect();
            changes.retain(|&door, &mut open| self.door_states.insert(door, open) != Some(open));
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

    /// The `look` for each tick up to `tick` that makes up what the turn keys leave of `turn`, if the body is on its way.
    fn look(&self, tick: u32, turn: Angle) -> i16 {
        let ticks = tick - self.tick;
        let is_under_way = self.keys.axes[..2] != [0, 0] && (1..=2 * TICKS_PER_SECOND).contains(&ticks);
        if is_under_way { mouse_turn(self.keys, ticks, turn) / ticks as i16 } else { 0 }
    }

    /// Gives our body an order, or ends the one that it has.
    fn steer(&mut self, mut order: Option<Order>) {
        if let Some(Order { goal: Goal::MoveToPosition(at), .. }) = &mut order {
            *at = tidy(*at);
        }
        self.line(command_line(&Command::Steer(ObjectId::of_player(0), order)));
    }

    fn compare(&mut self, report: &TimedEntry, Comparison { distance, parting }: Comparison) {
        let step = event_line(&InputEvent::Reported(tidy(report.entry.report.at)));
        let apart = distance.map(|distance| format!(", {distance:.2} m from ours")).unwrap_or_default();
        let stance = if report.entry.in_combat() { ", in a combat stance" } else { "" };
        self.line(format!("{step}    # {}{apart}{stance}", self.time_of(report)));
        let Some((distance, parting)) = distance.zip(parting) else { return };
        let note = match (parting, self.transcript.method.on_stand_in) {
            (Parting::Stopped, true) => format!("the client was stopped {distance:.2} m short of where its keys led"),
            (Parting::Deflected, true) => format!("the client was deflected {distance:.2} m from where its keys led"),
            _ => format!("{distance:.2} m from the client"),
        };
        self.line(format!("mark \"{note}\""));
    }

    /// Faces where the client faced at `report`, and goes where it was if need be.
    fn take_up(&mut self, report: &TimedEntry, arrival: Arrival, has_turned: bool) {
        let at = tidy(report.entry.report.at);
        let follows = report.entry.in_combat() || (self.transcript.method.follows && report.entry.report.in_contact);
        let (event, why) = match arrival {
            Arrival::Teleported => (InputEvent::Teleport(at), "the server teleported the body"),
            Arrival::Ordered => (InputEvent::Correct(at), "the server gave an order"),
            Arrival::Steered => (InputEvent::Correct(at), "the server steered, or the stance changed"),
            Arrival::UnknownTime => (InputEvent::Correct(at), "a report came late"),
            Arrival::UnknownKeys => (InputEvent::Correct(at), "the keys are not known yet"),
            Arrival::Walked if follows && report.tick > 0 => return self.line(event_line(&InputEvent::Correct(at))),
            Arrival::Walked if has_turned => return self.line(format!("face {}", rounded(at.heading.to_degrees(), 3))),
            Arrival::Walked => return,
        };
        self.line(format!("{}    # {}: {why}", event_line(&event), self.time_of(report)));
        self.keys.charging &= arrival != Arrival::Teleported;
    }

    fn act(&mut self, entry: &Entry) {
        if let Some(rate) = entry.run_rate.map(|rate| rounded(rate, 6)).filter(|&rate| rate != self.run_rate) {
            self.line(event_line(&InputEvent::RunRate(rate)));
            self.run_rate = rate;
        }
        // After an order from the server, keys that are still down do nothing until the client sends them again.
        if entry.ordered_at.is_some() {
            self.keys.axes = [0; 3];
        }
        match entry.report.action {
            Action::Moved => {}
            Action::Keys(keys) => {
                // Our body may not have landed yet when the charge began, so it is pressed again with the first key.
                let is_first_key = self.keys.axes == [0; 3] && keys.axes != [0; 3];
                if keys.charging != self.keys.charging || keys.charging && is_first_key {
                    self.line(event_line(&InputEvent::Charge(keys.charging)));
                }
                self.keys = keys;
            }
            Action::Jump { power, rise } => {
                self.line(event_line(&InputEvent::Jump(rounded(jump_power(&self.transcript.body, power, rise), 7))));
                self.keys.charging = false;
            }
        }
    }

    fn time_of(&self, report: &TimedEntry) -> String {
        format!("{:.2} s", seconds(report.entry.time - self.transcript.epoch))
    }
}
