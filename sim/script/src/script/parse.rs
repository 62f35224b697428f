//! Reads a script: its players, how each begins, and the nesting of its steps.

use std::collections::BTreeMap;

use doorstep_physics::geometry::Plane;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::motion::{Animation, HUMAN_TABLE};
use doorstep_physics::stream::LoadError;
use doorstep_physics::tick::Start;
use doorstep_physics::transition::{Body, Contact};
use doorstep_physics::world::{CellId, MechanismState, Position};

use super::activity::ACTIVITY_PARTS;
use super::body::BodySetting;
use super::commands::CommandStep;
use super::destination::Destination;
use super::step::{Span, Step, location, run_rate};
use super::{Line, ObjectState, PlayerScript, Script};
use crate::gait_text;
use crate::names::{is_quote, letters, split_quoted};
use crate::object_name::ObjectName;
use crate::words::{Words, quoted};
use doorstep_replay::{MAX_PLAYERS, MAX_TICKS};

/// How many `repeat`s may be inside each other.
const MAX_DEPTH: usize = 16;
/// The most steps in a script, with every `repeat` written out.
const MAX_STEPS: u64 = 50_000_000;
/// The limit of a whole body state's speed along each axis. The physics cuts it to 50 m/s.
const MAX_VELOCITY: Fx = Fx::int(1000);
/// The limit of such a state's heights, which a body that falls out of its world takes far beyond any location's.
const MAX_HEIGHT: Fx = Fx::int(20_000_000);

const KEYWORDS: &str = "world, content, stock, rules, body, spawn, start, with, absent, player, solid-players, walk, run, run-rate, goto, travel, face, \
    turn, hold, input, wait, stop, charge, jump, teleport, correct, reported, join, leave, select, pick, use, door, \
    add, remove, place, move, change, order, stick, mark, expect, always, sync, repeat, end";

impl Script {
    /// Reads a script from text that [`decode_text`](doorstep_formats::decode_text) has been through.
    ///
    /// # Errors
    /// Names `file`, the line and the cause of the first mistake.
    pub fn parse(file: &str, text: &str) -> Result<Self, LoadError> {
        let script = Self { file: file.into(), players: vec![PlayerScript::default()], ..Self::default() };
        let mut parser = Parser {
            script,
            current: 0,
            numbers: BTreeMap::new(),
            repeats: Vec::new(),
            steps: 0,
            ticks: vec![0],
            moved: vec![false],
        };
        let mut empty = true;
        for (line, number) in text.lines().zip(1..) {
            let mut words = Words(without_comment(line));
            if let Some(written) = words.peek() {
                empty = false;
                let read = parser.line(number, written, &mut words).and_then(|()| words.end());
                read.map_err(|cause| LoadError::on_line(file, number, cause))?;
            }
        }
        match parser.repeats.last() {
            Some(repeat) => Err(LoadError::on_line(file, repeat.number, "this `repeat` has no `end`")),
            None if empty => Err(LoadError::new(file, "the script is empty")),
            None => Ok(parser.script),
        }
    }
}

fn without_comment(line: &str) -> &str {
    let mut rest = line;
    while let Some((at, c)) = rest.char_indices().find(|&(_, c)| c == '#' || is_quote(c)) {
        if c == '#' {
            return &line[..line.len() - rest.len() + at];
        }
        rest = split_quoted(&rest[at + c.len_utf8()..]).map_or("", |(_, after)| after);
    }
    line
}

/// The rest of the line, with quotation marks or without.
fn path(words: &mut Words<'_>, what: &str) -> Result<String, String> {
    match words.0.trim() {
        "" => Err(format!("{what} is missing")),
        name if name.starts_with(is_quote) => Ok(words.name(what)?.0),
        _ => Ok(std::mem::take(&mut words.0).trim().into()),
    }
}

struct Parser {
    script: Script,
    /// The player whose lines these are.
    current: usize,
    /// The number of each player that has been named, by the letters of its name.
    numbers: BTreeMap<String, usize>,
    /// The `repeat`s that are open, each with how often the steps within it run in all.
    repeats: Vec<Line<u64>>,
    steps: u64,
    /// For each player, the ticks that its steps are sure to take, and whether it has done more than set its pace.
    ticks: Vec<u64>,
    moved: Vec<bool>,
}

impl Parser {
    fn line(&mut self, number: usize, written: &str, words: &mut Words<'_>) -> Result<(), String> {
        let keyword = words.keyword();
        if keyword == "with"
            && let Some(Line { item: Step::Command(CommandStep::Add(object)), .. }) =
                self.script.players[self.current].steps.last_mut()
        {
            return object.with(words);
        }
        match keyword.as_str() {
            "world" => return self.world(words),
            "content" => self.script.content.own.push(path(words, "the path of the content")?),
            "stock" => self.script.content.stock.push(path(words, "the path of the stock")?),
            "rules" => return self.rules(words),
            "player" => return self.player(words),
            "solid-players" => self.script.solid_players = true,
            "body" | "spawn" | "start" | "with" | "absent" if self.moved[self.current] => {
                let instead = if keyword == "spawn" { "; later, use `teleport`" } else { "" };
                return Err(format!("`{keyword}` must come before the player's first step{instead}"));
            }
            "body" | "spawn" | "start" | "with" | "absent" => {
                self.script.players[self.current].begin(number, &keyword, words)?;
            }
            _ => match Step::parse(&keyword, words)? {
                Some(step) => self.step(number, step)?,
                None => return Err(format!("{} is no step; a line begins with one of {KEYWORDS}", quoted(written))),
            },
        }
        Ok(())
    }

    fn world(&mut self, words: &mut Words<'_>) -> Result<(), String> {
        let name = path(words, "the world's name or path")?;
        self.script.world.replace(name).map_or(Ok(()), |_| Err("the script has named its world already".into()))
    }

    fn rules(&mut self, words: &mut Words<'_>) -> Result<(), String> {
        let (name, _) = words.name("the name or version of the rules")?;
        if self.script.rules.is_some() {
            return Err("the script has named its rules already".into());
        } else if self.moved.contains(&true) {
            return Err("`rules` must come before the first step".into());
        }
        self.script.rules = Some(name.parse().map_err(|error| format!("{error}, not {}", quoted(&name)))?);
        self.script.wants_newest_rules = !name.ends_with(|c: char| c.is_ascii_digit());
        Ok(())
    }

    fn player(&mut self, words: &mut Words<'_>) -> Result<(), String> {
        let (name, _) = words.name("the player's name or number")?;
        let players = &mut self.script.players;
        if let Some(repeat) = self.repeats.last() {
            return Err(format!("the `repeat` on line {} needs its `end` first", repeat.number));
        }
        let key: String = letters(&name).collect();
        if self.numbers.is_empty() {
            // Lines before the first `player` belong to player 0.
            let is_unused = players[0] == PlayerScript::default();
            players[0].name = is_unused.then(|| name.clone());
            self.numbers.insert(if is_unused { key.clone() } else { letters("0").collect() }, 0);
        }
        self.current = *self.numbers.entry(key).or_insert(players.len());
        if self.current == MAX_PLAYERS {
            return Err(format!("a script has at most {MAX_PLAYERS} players"));
        } else if self.current == players.len() {
            players.push(PlayerScript { name: Some(name), ..PlayerScript::default() });
            self.ticks.push(0);
            self.moved.push(false);
        }
        Ok(())
    }

    fn step(&mut self, number: usize, step: Step) -> Result<(), String> {
        let times = self.repeats.last().map_or(1, |repeat| repeat.item);
        self.steps += times;
        if self.steps > MAX_STEPS {
            return Err(format!("a script has at most {MAX_STEPS} steps, counting every round of a `repeat`"));
        }
        match step {
            Step::Repeat(_) if self.repeats.len() == MAX_DEPTH => {
                return Err(format!("at most {MAX_DEPTH} `repeat`s may be inside each other"));
            }
            Step::Repeat(rounds) => self.repeats.push(Line { number, item: times * u64::from(rounds) }),
            Step::End if self.repeats.pop().is_none() => return Err("this `end` has no `repeat`".into()),
            Step::Hold(_, Span::Ticks(ticks)) => self.ticks[self.current] += times * u64::from(ticks),
            _ => {}
        }
        if self.ticks[self.current] > u64::from(MAX_TICKS) {
            return Err(format!("a script lasts at most {MAX_TICKS} ticks"));
        }
        self.moved[self.current] |= !matches!(step, Step::Walk | Step::Run(_));
        self.script.players[self.current].steps.push(Line { number, item: step });
        Ok(())
    }
}

impl PlayerScript {
    /// Reads a line that says how the player begins.
    fn begin(&mut self, number: usize, keyword: &str, words: &mut Words<'_>) -> Result<(), String> {
        match keyword {
            "body" => loop {
                self.body.push(Line { number, item: BodySetting::parse(words)? });
                if words.peek().is_none() {
                    break;
                }
            },
            "absent" => self.absent = true,
            "with" => self.with(number, words)?,
            _ => {
                if let Some(earlier) = self.start_line() {
                    return Err(format!(
                        "this player begins on line {earlier} already; `player` begins another, and `teleport` moves this one"
                    ));
                } else if keyword == "start" {
                    self.start = Some(Line { number, item: Start::Body(Body::at(exact_location(words)?)) });
                    return Ok(());
                }
                match Destination::parse(words)? {
                    Destination::Location(at) => self.start = Some(Line { number, item: Start::Spawn(at) }),
                    item => self.destination = Some(Line { number, item }),
                }
            }
        }
        Ok(())
    }

    fn with(&mut self, number: usize, words: &mut Words<'_>) -> Result<(), String> {
        let keyword = words.keyword();
        let item = match keyword.as_str() {
            "selected" => ObjectState::Selected(ObjectName::parse(words)?),
            "holding" => ObjectState::Holding(ObjectName::parse(words)?),
            "open" | "closed" => ObjectState::Door(ObjectName::parse(words)?, keyword == "open"),
            "toggled" => ObjectState::Toggled(ObjectName::parse(words)?),
            "closing" => ObjectState::Closing(ObjectName::parse(words)?),
            "mechanism" => ObjectState::Mechanism(mechanism_state(words)?),
            "run-rate" => return run_rate(words).map(|rate| self.run_rate = Some(rate)),
            "gait" => {
                let state = self.animation.get_or_insert(Line { number, item: Animation::new(HUMAN_TABLE) });
                return gait_text::read_part(words, &mut state.item);
            }
            part if BODY_PARTS.contains(&part) => {
                let Some(Line { item: Start::Body(body), .. }) = &mut self.start else {
                    return Err(format!("`with {keyword}` follows `start`, which takes a whole body state"));
                };
                return body_part(&keyword, words, body);
            }
            part if self.activity.read_part(part, words)? => return Ok(()),
            _ => {
                let known = "velocity, contact, sliding, stall, gait, run-rate, selected, holding, open, closed, toggled, closing, mechanism";
                return Err(format!("`with` is followed by one of {known}, {ACTIVITY_PARTS}"));
            }
        };
        self.object_states.push(Line { number, item });
        Ok(())
    }
}

/// An id, and then any of `ticks N`, `unlocked` and `uses N`.
fn mechanism_state(words: &mut Words<'_>) -> Result<MechanismState, String> {
    let ObjectName::Id(id) = ObjectName::parse(words)? else { return Err("`with mechanism` takes an id".into()) };
    let ticks_left = if words.accept("ticks") { words.whole("the number of ticks", 0..=i32::MAX)? as u32 } else { 0 };
    let is_unlocked = words.accept("unlocked");
    let uses = if words.accept("uses") { words.whole("the number of uses", 0..=u16::MAX.into())? as u16 } else { 0 };
    Ok(MechanismState { id, ticks_left, is_unlocked, uses })
}

/// A location, or one that is further up or down than a `/loc` may be.
fn exact_location(words: &mut Words<'_>) -> Result<Position, String> {
    let mut plain = *words;
    let exact = location(words).and_then(|at| {
        let no_height = "`start` needs a height, which map coordinates do not have; `spawn` finds the ground";
        if at.height().is_some() { Ok(at) } else { Err(no_height.into()) }
    });
    exact.or_else(|cause| {
        let mut far = || {
            let cell = plain.next()?.parse().ok()?;
            let (x, y) = (plain.coordinate("x").ok()?, plain.coordinate("y").ok()?);
            let origin = Vec3::new(x, y, plain.number("z", -MAX_HEIGHT..=MAX_HEIGHT).ok()?);
            let heading = plain.accept("heading").then(|| plain.degrees().ok())??;
            plain.end().ok().map(|()| Position { cell, origin, heading })
        };
        far().ok_or(cause)
    })
}

/// The words that begin the parts of a body other than its position.
pub(super) const BODY_PARTS: [&str; 4] = ["velocity", "contact", "sliding", "stall"];

/// Reads one of [`BODY_PARTS`] into `body`.
pub(super) fn body_part(keyword: &str, words: &mut Words<'_>, body: &mut Body) -> Result<(), String> {
    let normal = |words: &mut Words<'_>| words.vector("the normal", Fx::lit("1.01"));
    match keyword {
        "velocity" => body.velocity = words.vector("the velocity", MAX_VELOCITY)?,
        "sliding" => body.sliding_normal = Some(normal(words)?),
        "stall" => body.stall = words.whole("the stall count", 0..=3)? as u8,
        _ => {
            let cell: CellId = words.require("the cell")?.parse().map_err(|error| format!("{error}"))?;
            let plane = Plane { normal: normal(words)?, d: words.number("the plane's d", -MAX_HEIGHT..=MAX_HEIGHT)? };
            let (steep, water) = (words.accept("steep"), words.accept("water"));
            body.contact = Some(Contact { plane, cell, walkable: !(steep || words.accept("steep")), water });
        }
    }
    Ok(())
}
