//! Where `spawn` and `travel` go.

use std::fmt;
use std::sync::Arc;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::world::{LandblockId, Position};

use crate::navigate::{rooms_called, stand_in_room, stand_over};
use crate::object_name::ObjectName;
use crate::target::{parse_frame, write_frame};
use crate::words::{Exact, Words, exact_degrees};

/// A place as a script writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Destination {
    Location(Position),
    /// The ground at an x and a y, perhaps of some landblock, and a heading.
    Point(Fx, Fx, Option<LandblockId>, Angle),
    /// A room or an object, and a heading.
    Named(ObjectName, Angle),
}

impl Destination {
    /// Takes the rest of the line.
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let mut short = *words;
        let brief = Self::parse_brief(&mut short).and_then(|destination| short.end().map(|()| destination));
        let text = std::mem::take(&mut words.0);
        match (text.parse::<Position>(), brief) {
            (Ok(at), _) => Ok(Self::Location(at)),
            (_, Ok(destination)) => Ok(destination),
            (Err(error), _)
                if text.contains(['[', ','])
                    || text.to_ascii_lowercase().contains("0x")
                    || text.split_whitespace().count() > 3 =>
            {
                Err(error.to_string())
            }
            (_, Err(cause)) => Err(format!("{cause}; give a location, an x and a y, or a name in quotation marks")),
        }
    }

    fn parse_brief(words: &mut Words<'_>) -> Result<Self, String> {
        let heading = |words: &mut Words<'_>| if words.accept("heading") { words.degrees() } else { Ok(Angle::ZERO) };
        if words.peek().is_none() {
            Err("the place is missing".into())
        } else if words.at_number() && !words.peek().is_some_and(|word| word.contains(['x', 'X'])) {
            Ok(Self::Point(words.coordinate("x")?, words.coordinate("y")?, parse_frame(words)?, heading(words)?))
        } else {
            Ok(Self::Named(ObjectName::parse(words)?, heading(words)?))
        }
    }

    /// Where a body spawns. An x and a y are in the landblock of the world's start, unless they name another.
    pub fn spawn(&self, world: &Arc<dyn WorldSource>, spec: BodySpec) -> Result<Position, String> {
        let start = world.start();
        let first = || world.landblock_ids().ok()?.first().copied();
        let home = start.map(|start| start.cell.landblock()).or_else(first).ok_or("the world is empty")?;
        self.position(world, spec, home, start.map_or(Fx::ZERO, |start| start.origin.z))
    }

    /// The position that the destination means to someone at height `z` whose points are in `home`. A name is a room's.
    pub fn position(
        &self,
        world: &Arc<dyn WorldSource>,
        spec: BodySpec,
        home: LandblockId,
        z: Fx,
    ) -> Result<Position, String> {
        let (found, heading) = match *self {
            Self::Location(at) => return Ok(at),
            Self::Point(x, y, frame, heading) => {
                (stand_over(world, spec, frame.unwrap_or(home), Vec3::new(x, y, z)), heading)
            }
            Self::Named(ObjectName::Name(ref name), heading) => (
                rooms_called(&**world, name, home)?.into_iter().find_map(|room| stand_in_room(world, spec, room)),
                heading,
            ),
            Self::Named(ObjectName::Id(id), heading) => {
                (stand_in_room(world, spec, id.landblock().cell(id.index() as u16)), heading)
            }
        };
        found.map(|at| Position { heading, ..at }).ok_or_else(|| format!("the body has no floor to stand on at {self}"))
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self {
            Self::Location(at) => write!(f, "{} [{}]", at.cell, Exact(at.origin)).map(|()| at.heading),
            Self::Point(x, y, frame, heading) => write!(f, "{x} {y}").and(write_frame(f, *frame)).map(|()| *heading),
            Self::Named(name, heading) => write!(f, "{name}").map(|()| *heading),
        }?;
        if heading == Angle::ZERO { Ok(()) } else { write!(f, " heading {}", exact_degrees(heading)) }
    }
}
