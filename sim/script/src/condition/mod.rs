//! What can be asked about a player: the words after `expect`, `always`, `until` and `--keep`.

mod evaluate;

use std::fmt;
use std::str::FromStr;

use doorstep_physics::math::{Angle, Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::stream::printable;
use doorstep_physics::world::{CellId, LandblockId, Position};

use super::object_name::ObjectName;
use super::target::{Target, parse_frame, write_frame};
use super::words::{Words, exact_degrees, quoted};

/// How near is near enough when nobody says, in metres. It is as near as `goto` goes.
const USUAL_TOLERANCE: Fx = Fx::lit("0.05");
/// How near to an object is near enough when nobody says, in metres. It may be in the way or on a table.
const NEAR_ENTITY: Fx = Fx::int(2);
/// The most tests that `and` joins.
const MAX_TERMS: usize = 32;

/// Something that is true or false of a player at a tick, such as `cell 0xA9B40143 and not grounded`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// Each test, and how it must come out.
    terms: Vec<(Test, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    /// A test of an object's body, in place of the player's.
    Of(ObjectName, Box<Test>),
    Cell(CellId),
    /// A room of a world file, by name.
    In(String),
    /// A coordinate, by its index, in some landblock.
    Axis(usize, Bound, Option<LandblockId>),
    /// To within some metres.
    Near(Target, Fx),
    /// To within some degrees.
    Heading(Angle, Fx),
    /// A camera that is pulled toward the point gets some metres from the eyes, to within some metres.
    Camera(Vec3, Fx, Fx),
    Is(Quality),
    Selected(Option<ObjectName>),
    /// Whether a door is open.
    Door(ObjectName, bool),
    Holding(Option<ObjectName>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bound {
    Within(Fx, Fx),
    Above(Fx),
    Below(Fx),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Quality {
    Grounded,
    Airborne,
    Resting,
    Blocked,
    Stuck,
    Indoors,
    Outdoors,
    Present,
}

const QUALITIES: [(&str, Quality); 8] = [
    ("grounded", Quality::Grounded),
    ("airborne", Quality::Airborne),
    ("resting", Quality::Resting),
    ("blocked", Quality::Blocked),
    ("stuck", Quality::Stuck),
    ("indoors", Quality::Indoors),
    ("outdoors", Quality::Outdoors),
    ("present", Quality::Present),
];

const AXES: [&str; 3] = ["x", "y", "z"];

/// Why some text is not a condition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", printable(.0))]
pub struct ParseConditionError(String);

impl Condition {
    /// This condition, with every x and y that names no landblock taken to be in `home`'s frame. It then means the
    /// same wherever a run starts.
    pub fn anchored(mut self, home: LandblockId) -> Self {
        for (test, _) in &mut self.terms {
            let test = if let Test::Of(_, inner) = test { inner } else { test };
            if let Test::Axis(0 | 1, _, frame) = test {
                frame.get_or_insert(home);
            } else if let Test::Near(target, _) = test {
                target.anchor(home);
            }
        }
        self
    }

    /// The body is blocked within half a metre of `place`.
    pub fn blocked_near(place: &Position) -> Self {
        // Quarters of a metre print as short decimals.
        let [x, y, z] = place.origin.to_array().map(|part| Fx::int((part * 4 + Fx::lit("0.5")).floor()) / 4);
        let point = Target::Point { x, y, z: Some(z), frame: Some(place.cell.landblock()) };
        Self { terms: vec![(Test::Is(Quality::Blocked), true), (Test::Near(point, Fx::lit("0.5")), true)] }
    }

    pub(super) fn resting() -> Self {
        Self { terms: vec![(Test::Is(Quality::Resting), true)] }
    }

    /// Takes a condition from the front of `words`.
    pub(super) fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let mut terms = Vec::new();
        while terms.is_empty() || words.accept("and") {
            let mut wanted = true;
            while words.accept("not") {
                wanted = !wanted;
            }
            terms.push((Test::parse(words)?, wanted));
            if terms.len() > MAX_TERMS {
                return Err(format!("a condition has at most {MAX_TERMS} parts"));
            }
        }
        Ok(Self { terms })
    }
}

impl Test {
    fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let tolerance = |words: &mut Words<'_>, usual| {
            if words.accept("within") { words.number("the tolerance", Fx::ZERO..=MAX_COORDINATE) } else { Ok(usual) }
        };
        let written = words.peek().ok_or("the condition is missing")?;
        let keyword = words.keyword();
        if let Some(axis) = AXES.iter().position(|&name| name == keyword) {
            let bound = if words.accept("above") {
                Bound::Above(words.coordinate(&keyword)?)
            } else if words.accept("below") {
                Bound::Below(words.coordinate(&keyword)?)
            } else {
                Bound::Within(words.coordinate(&keyword)?, tolerance(words, USUAL_TOLERANCE)?)
            };
            return Ok(Self::Axis(axis, bound, parse_frame(words)?));
        }
        Ok(match keyword.as_str() {
            "object" => {
                let name = ObjectName::parse(words)?;
                let refusal = "an object can be tested only for where it is, how it moves, and whether it is `present`";
                if words.peek().is_some_and(|word| word.eq_ignore_ascii_case("object")) {
                    return Err(refusal.into());
                }
                match Self::parse(words)? {
                    Self::Is(Quality::Blocked | Quality::Stuck)
                    | Self::Selected(_)
                    | Self::Door(..)
                    | Self::Holding(_) => {
                        return Err(refusal.into());
                    }
                    test => Self::Of(name, Box::new(test)),
                }
            }
            "cell" => Self::Cell(words.require("the cell")?.parse().map_err(|error| format!("{error}"))?),
            "near" => {
                let mut target = Target::parse_before(words, &["within", "and", "limit"])?;
                let is_object = matches!(target, Target::Object(_));
                let within = tolerance(words, if is_object { NEAR_ENTITY } else { USUAL_TOLERANCE })?;
                if let Some(landblock) = parse_frame(words)? {
                    target.anchor(landblock);
                }
                Self::Near(target, within)
            }
            "in" => Self::In(words.name("the room's name")?.0),
            "heading" => Self::Heading(words.degrees()?, tolerance(words, Fx::ONE)?),
            "camera" => {
                let toward = words.vector("the camera's point", MAX_COORDINATE)?;
                let distance = words.number("the camera's distance", Fx::ZERO..=MAX_COORDINATE)?;
                Self::Camera(toward, distance, tolerance(words, USUAL_TOLERANCE)?)
            }
            "selected" => Self::Selected(ObjectName::parse_or_nothing(words)?),
            "holding" => Self::Holding(ObjectName::parse_or_nothing(words)?),
            "open" | "closed" => Self::Door(ObjectName::parse(words)?, keyword == "open"),
            "door" => match (ObjectName::parse(words)?, words.keyword().as_str()) {
                (door, state @ ("open" | "closed")) => Self::Door(door, state == "open"),
                _ => return Err("a door is `open` or `closed`; put a name of several words in quotation marks".into()),
            },
            _ => match QUALITIES.iter().find(|(name, _)| *name == keyword) {
                Some(&(_, quality)) => Self::Is(quality),
                None => {
                    let qualities = QUALITIES.map(|(name, _)| name).join(", ");
                    let others = "cell, in, x, y, z, near, heading, camera, selected, holding, open, closed, object";
                    return Err(format!("{} is no condition; there are {others}, {qualities}", quoted(written)));
                }
            },
        })
    }
}

impl FromStr for Condition {
    type Err = ParseConditionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = Words(text);
        Self::parse(&mut words).and_then(|condition| words.end().map(|()| condition)).map_err(ParseConditionError)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (test, wanted)) in self.terms.iter().enumerate() {
            write!(f, "{}{}{test}", if index == 0 { "" } else { " and " }, if *wanted { "" } else { "not " })?;
        }
        Ok(())
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let or_nothing = |name: &Option<ObjectName>| name.as_ref().map_or("nothing".into(), ObjectName::to_string);
        match self {
            Self::Of(name, test) => write!(f, "object {name} {test}"),
            Self::Cell(cell) => write!(f, "cell {cell}"),
            Self::In(room) => write!(f, "in {}", ObjectName::Name(room.clone())),
            Self::Axis(axis, bound, frame) => {
                match bound {
                    Bound::Within(value, tolerance) => write!(f, "{} {value} within {tolerance}", AXES[*axis])?,
                    Bound::Above(value) => write!(f, "{} above {value}", AXES[*axis])?,
                    Bound::Below(value) => write!(f, "{} below {value}", AXES[*axis])?,
                }
                write_frame(f, *frame)
            }
            &Self::Near(Target::Point { x, y, z, frame }, within) => {
                write!(f, "near {} within {within}", Target::Point { x, y, z, frame: None })?;
                write_frame(f, frame)
            }
            Self::Near(target, within) => write!(f, "near {target} within {within}"),
            Self::Heading(heading, within) => write!(f, "heading {} within {within}", exact_degrees(*heading)),
            Self::Camera(Vec3 { x, y, z }, distance, within) => {
                write!(f, "camera [{x} {y} {z}] {distance} within {within}")
            }
            Self::Is(quality) => {
                QUALITIES.iter().filter(|(_, it)| it == quality).try_for_each(|(name, _)| f.write_str(name))
            }
            Self::Selected(name) => write!(f, "selected {}", or_nothing(name)),
            Self::Door(name, open) => write!(f, "{} {name}", if *open { "open" } else { "closed" }),
            Self::Holding(name) => write!(f, "holding {}", or_nothing(name)),
        }
    }
}
