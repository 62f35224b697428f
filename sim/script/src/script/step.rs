//! The steps of a script, and how each is read.

use doorstep_physics::math::{Angle, Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::tick::{InputEvent, InputFrame, MAX_RUN_RATE};
use doorstep_physics::world::{LandblockId, Position};

use super::commands::CommandStep;
use super::destination::Destination;
use crate::Condition;
use crate::names::is_quote;
use crate::object_name::ObjectName;
use crate::target::{Target, parse_frame};
use crate::words::{Words, quoted};
use doorstep_replay::{MAX_CAPTION_CHARS, MAX_TICKS};

/// How many ticks `until` waits when nobody says: a minute.
pub(super) const DEFAULT_TICK_LIMIT: u32 = 1800;
/// The most rounds of one `repeat`.
const MAX_ROUNDS: i32 = 1_000_000;

/// The keys of `hold`: each one's name, its axis and which way it pushes.
pub(super) const KEYS: [(&str, usize, i16); 7] = [
    ("forward", 0, InputFrame::FULL),
    ("back", 0, -InputFrame::FULL),
    ("backward", 0, -InputFrame::FULL),
    ("right", 1, InputFrame::FULL),
    ("left", 1, -InputFrame::FULL),
    ("turn-right", 2, InputFrame::FULL),
    ("turn-left", 2, -InputFrame::FULL),
];
/// The axes of `input`.
pub(super) const AXES: [&str; 4] = ["forward", "sidestep", "turn", "look"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Walk,
    /// At this rate, or the body's own.
    Run(Option<Fx>),
    Goto(Target),
    Travel(Destination),
    Face(Angle),
    FaceToward(Target),
    /// To the right, as a frame's `look`.
    Turn(i16),
    Hold(Held, Span),
    /// An event that needs nothing looked up.
    Event(InputEvent),
    /// A mark with a note.
    Note(String),
    Select(ObjectName),
    Pick(Point),
    /// Opens a door from anywhere, or closes it.
    Door(ObjectName, bool),
    /// Adds, removes, places, moves or changes an object.
    Command(CommandStep),
    Expect(Condition),
    /// An `always` line. Without a condition, it ends all earlier `always` lines.
    Always(Option<Condition>),
    Sync,
    Repeat(u32),
    End,
}

/// A point in some landblock's frame, or else in that of the player's last spawn, join or teleport.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point {
    pub at: Vec3,
    pub frame: Option<LandblockId>,
}

/// An input frame without its events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Held {
    /// In the order of [`AXES`].
    pub axes: [i16; 4],
    /// Whether to run, if not at the script's pace.
    pub run: Option<bool>,
}

/// How long something is held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Span {
    Ticks(u32),
    /// Until the condition holds, which must be within so many ticks.
    Until(Condition, u32),
}

impl Step {
    /// The step that begins with `keyword`, if any does.
    pub fn parse(keyword: &str, words: &mut Words<'_>) -> Result<Option<Self>, String> {
        Ok(Some(match keyword {
            "walk" => Self::Walk,
            "run" => Self::Run(words.peek().map(|_| run_rate(words)).transpose()?),
            "run-rate" => Self::Event(InputEvent::RunRate(run_rate(words)?)),
            "goto" => Self::Goto(Target::parse(words)?),
            "travel" => Self::Travel(Destination::parse(words)?),
            "face" => face(words)?,
            "turn" => {
                let left = !words.accept("right") && words.accept("left");
                let angle = words.degrees()?;
                Self::Turn(InputFrame::look_between(Angle::ZERO, if left { -angle } else { angle }))
            }
            "hold" => Self::Hold(keys(words)?, span(words)?.ok_or("say how long: `for 30`, or `until` something")?),
            "input" => Self::Hold(axes(words)?, span(words)?.unwrap_or(Span::Ticks(1))),
            "wait" => Self::Hold(Held::default(), span(words)?.ok_or("say how long: `30`, or `until` something")?),
            "stop" => Self::Hold(Held::default(), Span::Until(Condition::resting(), DEFAULT_TICK_LIMIT)),
            "jump" if words.peek().is_none() => Self::Event(InputEvent::Jump(Fx::ONE)),
            "jump" => Self::Event(InputEvent::Jump(words.number("a jump's power", Fx::ZERO..=Fx::ONE)?)),
            "teleport" => Self::Event(InputEvent::Teleport(location(words)?)),
            "charge" => Self::Event(InputEvent::Charge(!words.accept("off"))),
            "correct" => Self::Event(InputEvent::Correct(location(words)?)),
            "reported" => Self::Event(InputEvent::Reported(location(words)?)),
            "join" => Self::Event(InputEvent::Join(location(words)?)),
            "leave" => Self::Event(InputEvent::Leave),
            "door" => match (ObjectName::parse(words)?, words.keyword().as_str()) {
                (door, "open") => Self::Door(door, true),
                (door, "closed") => Self::Door(door, false),
                _ => return Err("`door` and its name are followed by `open` or `closed`".into()),
            },
            "use" => Self::Event(InputEvent::Use),
            "mark" if words.peek().is_none() => Self::Event(InputEvent::Mark),
            "mark" => Self::Note(note(words)?),
            "select" => {
                ObjectName::parse_or_nothing(words)?.map_or(Self::Event(InputEvent::Select(None)), Self::Select)
            }
            "pick" => {
                words.accept("toward");
                let at = words.vector("the point", MAX_COORDINATE)?;
                if words.accept("local") {
                    Self::Event(InputEvent::Pick(at))
                } else {
                    Self::Pick(Point { at, frame: parse_frame(words)? })
                }
            }
            "expect" => Self::Expect(Condition::parse(words)?),
            "always" if words.accept("off") => Self::Always(None),
            "always" => Self::Always(Some(Condition::parse(words)?)),
            "sync" => Self::Sync,
            "repeat" => Self::Repeat(words.whole("the number of rounds", 1..=MAX_ROUNDS)? as u32),
            "end" => Self::End,
            _ => return Ok(CommandStep::parse(keyword, words)?.map(Self::Command)),
        }))
    }
}

/// The rest of the line, with quotation marks or without.
fn note(words: &mut Words<'_>) -> Result<String, String> {
    let in_quotes = words.0.trim_start().starts_with(is_quote);
    let note = if in_quotes { words.name("the note")?.0 } else { std::mem::take(&mut words.0).into() };
    let note = note.trim();
    if note.chars().count() > MAX_CAPTION_CHARS {
        return Err(format!("a note has at most {MAX_CAPTION_CHARS} characters"));
    }
    Ok(note.into())
}

pub(super) fn run_rate(words: &mut Words<'_>) -> Result<Fx, String> {
    words.number("a run rate", Fx::ZERO..=MAX_RUN_RATE)
}

/// The rest of the line as a location, in any of its forms.
pub(super) fn location(words: &mut Words<'_>) -> Result<Position, String> {
    std::mem::take(&mut words.0).parse::<Position>().map_err(|error| error.to_string())
}

fn face(words: &mut Words<'_>) -> Result<Step, String> {
    if let Some(quarter) = ["north", "east", "south", "west"].iter().position(|name| words.accept(name)) {
        return Ok(Step::Face(Angle((quarter as u32) << 30)));
    }
    let mut ahead = *words;
    ahead.next();
    let is_angle = ahead.peek().is_none()
        && words.peek().is_none_or(|word| !word.contains(char::is_alphabetic) || word.parse::<Fx>().is_ok());
    let is_quoted = words.0.trim_start().starts_with(is_quote);
    if is_angle && !is_quoted { words.degrees().map(Step::Face) } else { Target::parse(words).map(Step::FaceToward) }
}

/// The next word, unless it begins a span.
fn before_span(words: &mut Words<'_>) -> Option<String> {
    let mut ahead = *words;
    let ends = words.at_number() || matches!(ahead.keyword().as_str(), "" | "for" | "until");
    (!ends).then(|| words.keyword())
}

fn keys(words: &mut Words<'_>) -> Result<Held, String> {
    let mut held = Held::default();
    while let Some(word) = before_span(words) {
        match KEYS.iter().find(|key| key.0 == word) {
            Some(&(_, axis, _)) if held.axes[axis] != 0 => {
                return Err(format!("{} goes against or repeats an earlier key", quoted(&word)));
            }
            Some(&(_, axis, value)) => held.axes[axis] = value,
            None if word == "run" || word == "walk" => held.run = Some(word == "run"),
            None => {
                return Err(format!(
                    "{} is no key; there are {}, run, walk",
                    quoted(&word),
                    KEYS.map(|key| key.0).join(", ")
                ));
            }
        }
    }
    Ok(held)
}

fn axes(words: &mut Words<'_>) -> Result<Held, String> {
    let mut held = Held { run: Some(false), ..Held::default() };
    while let Some(word) = before_span(words) {
        match AXES.iter().position(|&axis| axis == word) {
            Some(axis) => held.axes[axis] = words.whole(&word, i16::MIN.into()..=i16::MAX.into())? as i16,
            None if word == "run" => held.run = Some(true),
            None => return Err(format!("{} is no part of a frame; there are {}, run", quoted(&word), AXES.join(", "))),
        }
    }
    Ok(held)
}

fn span(words: &mut Words<'_>) -> Result<Option<Span>, String> {
    fn ticks(words: &mut Words<'_>) -> Result<u32, String> {
        let ticks = words.whole("the number of ticks", 0..=MAX_TICKS as i32)?;
        let _ = words.accept("ticks") || words.accept("tick");
        Ok(ticks as u32)
    }
    if words.accept("until") {
        let condition = Condition::parse(words)?;
        let limit = if words.accept("limit") { ticks(words)? } else { DEFAULT_TICK_LIMIT };
        return Ok(Some(Span::Until(condition, limit)));
    }
    (words.accept("for") || words.peek().is_some()).then(|| ticks(words).map(Span::Ticks)).transpose()
}
