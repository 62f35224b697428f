//! What `goto`, `face` and `near` aim at: a point, a pasted location or an object.

use std::fmt;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::world::{LandblockId, Position};

use super::names::is_quote;
use super::object_name::ObjectName;
use super::words::Words;
use doorstep_replay::RunError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// A point in some landblock's frame, or else in that of the player's last spawn, join or teleport.
    Point { x: Fx, y: Fx, z: Option<Fx>, frame: Option<LandblockId> },
    /// Where an object stands.
    Object(ObjectName),
}

impl Target {
    /// Takes the rest of the line as a target, so that a pasted location may have any words after it.
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        Self::parse_before(words, &[])
    }

    /// Takes a target from the front of `words`. A pasted location ends before the first of `endings`.
    pub fn parse_before(words: &mut Words<'_>, endings: &[&str]) -> Result<Self, String> {
        if words.0.trim_start().starts_with(is_quote) {
            let (text, _) = words.name("the location or the object's name")?;
            return Ok(text.parse().map_or_else(|_| Self::Object(ObjectName::Name(text.clone())), Self::at));
        }
        let (text, rest) = split_at_ending(*words, endings);
        let mistake = match text.parse() {
            Ok(position) => {
                *words = rest;
                return Ok(Self::at(position));
            }
            Err(mistake) => mistake,
        };
        let mut ahead = Words(text);
        let first = ahead.next();
        let is_coordinate = first.is_some_and(|word| !word.contains(char::is_alphabetic) || word.parse::<Fx>().is_ok());
        match first {
            None => Err("say where: x and y, a location, or an object's name".into()),
            Some(_) if is_coordinate => Ok(Self::Point {
                x: words.coordinate("x")?,
                y: words.coordinate("y")?,
                z: words.at_number().then(|| words.coordinate("z")).transpose()?,
                frame: parse_frame(words)?,
            }),
            Some(_) if ahead.peek().is_none() => ObjectName::parse(words).map(Self::Object),
            Some(_) if text.contains(|c: char| c.is_ascii_digit()) => Err(mistake.to_string()),
            Some(_) => Err("put a name of several words in quotation marks".into()),
        }
    }

    fn at(position: Position) -> Self {
        let Vec3 { x, y, .. } = position.origin;
        Self::Point { x, y, z: position.height(), frame: Some(position.cell.landblock()) }
    }

    /// Takes a point that names no landblock to be in `landblock`.
    pub fn anchor(&mut self, landblock: LandblockId) {
        if let Self::Point { frame, .. } = self {
            frame.get_or_insert(landblock);
        }
    }

    /// The way to the target from the feet at `from`. That is level if it has no height.
    pub fn way_from(&self, from: &Position, home: LandblockId, simulation: &mut Simulation) -> Result<Vec3, RunError> {
        match self {
            &Self::Point { x, y, z, frame } => {
                let feet = from.origin_in(frame.unwrap_or(home).cell(1));
                Ok(Vec3::new(x, y, z.unwrap_or(feet.z)) - feet)
            }
            Self::Object(name) => {
                let objects = simulation.state().objects.clone();
                let object = name.find_object(simulation, from, |id| objects.holder(id).is_none())?;
                Ok(object.origin() - from.origin_in(object.cell()))
            }
        }
    }
}

/// The text before the first of `endings`, and the words from there on.
fn split_at_ending<'a>(words: Words<'a>, endings: &[&str]) -> (&'a str, Words<'a>) {
    let mut rest = words;
    while rest.peek().is_some_and(|word| !endings.iter().any(|ending| word.eq_ignore_ascii_case(ending))) {
        rest.next();
    }
    (&words.0[..words.0.len() - rest.0.len()], rest)
}

/// `in 0xA9B4`, if that comes next.
pub(super) fn parse_frame(words: &mut Words<'_>) -> Result<Option<LandblockId>, String> {
    words.accept("in").then(|| words.hex("the landblock", 4).map(|id| LandblockId(id as u16))).transpose()
}

pub(super) fn write_frame(f: &mut fmt::Formatter<'_>, frame: Option<LandblockId>) -> fmt::Result {
    frame.map_or(Ok(()), |landblock| write!(f, " in {landblock}"))
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Point { x, y, z, frame } => {
                write!(f, "{x} {y}{}", z.map_or(String::new(), |z| format!(" {z}")))?;
                write_frame(f, *frame)
            }
            Self::Object(name) => name.fmt(f),
        }
    }
}
