//! A script as text.

use std::fmt;

use doorstep_formats::content::ContentPaths;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::motion::Animation;
use doorstep_physics::stream::printable;
use doorstep_physics::tick::{Command, InputEvent, InputFrame, Start};
use doorstep_physics::transition::Body;
use doorstep_physics::world::Position;

use super::body::{BodySetting, is_animated_by_default};
use super::commands::CommandStep;
use super::step::{AXES, DEFAULT_TICK_LIMIT, Held, KEYS, Point, Span, Step};
use super::{Line, ObjectState, PlayerScript, Script};
use crate::names::{in_quotes, is_quote};
use crate::target::write_frame;
use crate::words::{Exact, exact_degrees, shortest};

/// The lines by which a script asks for this server content.
pub fn content_lines(content: &ContentPaths) -> String {
    let stock = content.stock.iter().map(|path| path_line("stock", path));
    stock.chain(content.own.iter().map(|path| path_line("content", path))).collect()
}

fn path_line(keyword: &str, path: &str) -> String {
    let path = printable(path);
    let needs_quotes = path.contains(['#', ' ']) || path.contains(is_quote);
    format!("{keyword} {}\n", if needs_quotes { in_quotes(&path) } else { path })
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(world) = &self.world {
            f.write_str(&path_line("world", world))?;
        }
        f.write_str(&content_lines(&self.content))?;
        if let Some(rules) = self.rules {
            writeln!(f, "rules {rules}")?;
        }
        if self.solid_players {
            writeln!(f, "solid-players")?;
        }
        for (number, part) in self.players.iter().enumerate() {
            if self.players.len() > 1 {
                writeln!(f, "\nplayer {number}")?;
            }
            // A steady gait that nobody wrote down goes without saying, unless the rules would give another.
            let is_implied = |setting: &&Line<BodySetting>| {
                (setting.number, setting.item) == (0, BodySetting::Animated(false))
                    && !self.rules.is_some_and(is_animated_by_default)
            };
            let settings: Vec<_> =
                part.body.iter().filter(|it| !is_implied(it)).map(|it| it.item.to_string()).collect();
            if !settings.is_empty() {
                writeln!(f, "body {}", settings.join(" "))?;
            }
            write!(f, "{part}")?;
        }
        Ok(())
    }
}

/// All of a part but its `body` line.
impl fmt::Display for PlayerScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.start.as_ref().map(|start| &start.item) {
            Some(Start::Spawn(at)) => writeln!(f, "spawn {}", Location(at))?,
            Some(Start::Body(body)) => write_body(f, body)?,
            _ => {}
        }
        if let Some(destination) = &self.destination {
            writeln!(f, "spawn {}", destination.item)?;
        }
        if let Some(rate) = self.run_rate {
            writeln!(f, "with run-rate {rate}")?;
        }
        if let Some(state) = &self.animation {
            gait_parts(&state.item).iter().try_for_each(|part| writeln!(f, "with {part}"))?;
        }
        self.activity.parts().iter().try_for_each(|part| writeln!(f, "with {part}"))?;
        for object_state in &self.object_states {
            match &object_state.item {
                ObjectState::Selected(name) => writeln!(f, "with selected {name}")?,
                ObjectState::Holding(name) => writeln!(f, "with holding {name}")?,
                ObjectState::Door(name, open) => writeln!(f, "with {} {name}", if *open { "open" } else { "closed" })?,
                ObjectState::Toggled(name) => writeln!(f, "with toggled {name}")?,
                ObjectState::Closing(name) => writeln!(f, "with closing {name}")?,
                ObjectState::Mechanism(state) => {
                    let lock = if state.is_unlocked { " unlocked" } else { "" };
                    writeln!(f, "with mechanism {} ticks {}{lock} uses {}", state.id, state.ticks_left, state.uses)?;
                }
            }
        }
        if self.absent {
            writeln!(f, "absent")?;
        }
        let mut depth = 0;
        for step in self.steps.iter().map(|step| &step.item) {
            depth -= usize::from(*step == Step::End);
            writeln!(f, "{}{step}", "  ".repeat(depth))?;
            depth += usize::from(matches!(step, Step::Repeat(_)));
        }
        Ok(())
    }
}

fn write_body(f: &mut fmt::Formatter<'_>, body: &Body) -> fmt::Result {
    writeln!(f, "start {}", Location(&body.position))?;
    body_parts(body).iter().try_for_each(|part| writeln!(f, "with {part}"))
}

/// The parts of `animation` that differ from those of a body at rest.
pub(super) fn gait_parts(animation: &Animation) -> Vec<String> {
    let at_rest = doorstep_replay::gait_fields(&Animation::new(animation.table));
    let changed = doorstep_replay::gait_fields(animation).into_iter().filter(|part| !at_rest.contains(part));
    changed.map(|(name, value)| format!("gait {name} {value}")).collect()
}

/// The parts of `body` other than its position, as far as they differ from those of a body at rest in the air.
pub(super) fn body_parts(body: &Body) -> Vec<String> {
    let contact = body.contact.map(|contact| {
        let (steep, water) = (if contact.walkable { "" } else { " steep" }, if contact.water { " water" } else { "" });
        format!("contact {} [{}] {}{steep}{water}", contact.cell, Exact(contact.plane.normal), contact.plane.d)
    });
    let parts = [
        (body.velocity != Vec3::ZERO).then(|| format!("velocity [{}]", Exact(body.velocity))),
        contact,
        body.sliding_normal.map(|normal| format!("sliding [{}]", Exact(normal))),
        (body.stall != 0).then(|| format!("stall {}", body.stall)),
    ];
    parts.into_iter().flatten().collect()
}

/// Prints a position with every bit, which a rotation's four numbers would not keep.
pub(super) struct Location<'a>(pub &'a Position);

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}] heading {}", self.0.cell, Exact(self.0.origin), exact_degrees(self.0.heading))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Walk => f.write_str("walk"),
            Self::Run(None) => f.write_str("run"),
            Self::Run(Some(rate)) => write!(f, "run {rate}"),
            Self::Goto(target) => write!(f, "goto {target}"),
            Self::Travel(destination) => write!(f, "travel {destination}"),
            Self::Face(heading) => write!(f, "face {}", exact_degrees(*heading)),
            Self::FaceToward(target) => write!(f, "face {target}"),
            Self::Turn(look) => {
                let degrees = Fx::from_bits(i64::from(*look) * (360 << 16));
                let same = |degrees| InputFrame::look_between(Angle::ZERO, Angle::from_degrees(degrees)) == *look;
                write!(f, "turn {}", shortest(degrees, same))
            }
            Self::Hold(held, span) => write_hold(f, held, span),
            Self::Event(event) => write_event(f, event),
            Self::Note(note) => write!(f, "mark {}", in_quotes(&note.replace(char::is_control, " "))),
            Self::Select(name) => write!(f, "select {name}"),
            Self::Pick(Point { at, frame }) => write!(f, "pick {}", Exact(*at)).and(write_frame(f, *frame)),
            Self::Door(name, open) => write_door(f, name, *open),
            Self::Command(command) => command.fmt(f),
            Self::Expect(condition) => write!(f, "expect {condition}"),
            Self::Always(Some(condition)) => write!(f, "always {condition}"),
            Self::Always(None) => f.write_str("always off"),
            Self::Sync => f.write_str("sync"),
            Self::Repeat(rounds) => write!(f, "repeat {rounds}"),
            Self::End => f.write_str("end"),
        }
    }
}

/// The step that carries out a command.
pub fn command_line(command: &Command) -> String {
    Step::Command(CommandStep::of(command)).to_string()
}

/// The step that sends an event.
pub fn event_line(event: &InputEvent) -> String {
    Step::Event(*event).to_string()
}

/// The step that holds the axes of a frame for so many ticks, in a script that stays at the walking pace.
pub fn hold_line(frame: &InputFrame, ticks: u32) -> String {
    let axes = [frame.forward, frame.sidestep, frame.turn, frame.look];
    Step::Hold(Held { axes, run: (frame.run && axes != [0; 4]).then_some(true) }, Span::Ticks(ticks)).to_string()
}

fn write_hold(f: &mut fmt::Formatter<'_>, held: &Held, span: &Span) -> fmt::Result {
    let pushed = || held.axes.into_iter().enumerate().filter(|&(_, value)| value != 0);
    let keys: Option<Vec<_>> = pushed().map(|push| KEYS.iter().find(|key| (key.1, key.2) == push)).collect();
    let waits = *held == Held::default();
    match keys {
        _ if waits => f.write_str("wait")?,
        Some(keys) => {
            f.write_str("hold")?;
            keys.iter().try_for_each(|key| write!(f, " {}", key.0))?;
            held.run.map_or(Ok(()), |run| f.write_str(if run { " run" } else { " walk" }))?;
        }
        None => {
            f.write_str("input")?;
            pushed().try_for_each(|(axis, value)| write!(f, " {} {value}", AXES[axis]))?;
            f.write_str(if held.run == Some(true) { " run" } else { "" })?;
            if *span == Span::Ticks(1) {
                return Ok(());
            }
        }
    }
    match span {
        Span::Ticks(ticks) => write!(f, "{} {ticks}", if waits { "" } else { " for" }),
        Span::Until(condition, DEFAULT_TICK_LIMIT) => write!(f, " until {condition}"),
        Span::Until(condition, limit) => write!(f, " until {condition} limit {limit}"),
    }
}

fn write_door(f: &mut fmt::Formatter<'_>, door: impl fmt::Display, open: bool) -> fmt::Result {
    write!(f, "door {door} {}", if open { "open" } else { "closed" })
}

#[deny(clippy::wildcard_enum_match_arm)]
fn write_event(f: &mut fmt::Formatter<'_>, event: &InputEvent) -> fmt::Result {
    match event {
        InputEvent::Join(at) => write!(f, "join {}", Location(at)),
        InputEvent::Leave => f.write_str("leave"),
        InputEvent::Teleport(at) => write!(f, "teleport {}", Location(at)),
        InputEvent::Correct(at) => write!(f, "correct {}", Location(at)),
        InputEvent::Reported(at) => write!(f, "reported {}", Location(at)),
        InputEvent::Charge(down) => f.write_str(if *down { "charge" } else { "charge off" }),
        InputEvent::Jump(power) => write!(f, "jump {power}"),
        InputEvent::RunRate(rate) => write!(f, "run-rate {rate}"),
        InputEvent::Select(object) => match object {
            Some(id) => write!(f, "select {id}"),
            None => f.write_str("select nothing"),
        },
        InputEvent::Pick(toward) => write!(f, "pick {} local", Exact(*toward)),
        InputEvent::Door(id, open) => write_door(f, id, *open),
        InputEvent::Use => f.write_str("use"),
        InputEvent::Mark => f.write_str("mark"),
        _ => unreachable!("clippy checks that every kind is listed"),
    }
}
