//! What an implementation made of a query.

use doorstep_physics::geometry::Plane;
use doorstep_physics::math::Vec3;
use doorstep_physics::stream::LoadError;
use doorstep_physics::transition::{Body, Contact, Outcome};
use doorstep_physics::world::{CellId, Position, WALKABLE_NORMAL_Z};
use serde_json::{Value, json};

use super::case;
use crate::bounds;
use crate::json::{self, Field, Read};

/// The keys of an answer that are compared.
const KEYS: &[&str] =
    &["ok", "cell", "pos", "grounded", "contact", "sliding_normal", "collision_normal", "velocity", "stationary_fall"];
/// The keys that `resolve` adds to those, and that of a declined case.
const NOTES: &[&str] = &["error", "explanation", "captured", "agrees", "differences", "evidence", "world"];
pub(super) const CONTACT_KEYS: &[&str] = &["normal", "d", "cell", "walkable", "water"];

/// A body after a query. Whatever its author did not say is `None`, and so "no contact" is `Some(None)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The body's cell and feet. The heading means nothing.
    pub position: Position,
    /// A valid position was found.
    pub ok: Option<bool>,
    /// The body stands on ground that it can walk on.
    pub grounded: Option<bool>,
    /// The body touches ground, however steep.
    pub in_contact: Option<bool>,
    /// The ground that the body touches.
    pub contact: Option<Option<Contact>>,
    /// The level normal of what the body pushed against.
    pub sliding_normal: Option<Option<Vec3>>,
    /// The answer's author does not tell a sliding normal of zero from none.
    pub zero_is_none: bool,
    /// The normal of what the body ran into.
    pub collision_normal: Option<Option<Vec3>>,
    /// The body's own velocity.
    pub velocity: Option<Vec3>,
    /// The ticks in a row without progress.
    pub stall: Option<u8>,
}

/// One line that another implementation wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// The id of the case that it is for, if it says. A number is given as its digits.
    pub id: Option<String>,
    /// The answer, or why the line holds none.
    pub answer: Result<Answer, NoAnswer>,
    /// The keys of the line that mean nothing here, and so are not compared.
    pub unknown_keys: Vec<String>,
}

/// Why a line of JSON holds no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// The answer's author said so, with this `error`.
    Declined(String),
    /// A field is missing or makes no sense. The text names it.
    Malformed(String),
}

impl Reply {
    /// Reads one line of `file`: a result as `resolve` prints it, or a case with its `expect`. Blank lines and comments
    /// hold no reply.
    ///
    /// # Errors
    /// If the line is no JSON.
    pub fn parse(file: &str, line: usize, text: &str) -> Result<Option<Self>, LoadError> {
        let Some(value) = json::parse_line(file, line, text)? else { return Ok(None) };
        let record = Field::root(&value);
        let text_of = |key| record.optional(key).ok().flatten().map(|field| field.text());
        let (answer, unknown_keys) = match (text_of("error"), read(&record)) {
            (Some(error), _) => (Err(NoAnswer::Declined(error)), Vec::new()),
            (None, Ok((answer, unknown_keys))) => (Ok(answer), unknown_keys),
            (None, Err(cause)) => (Err(NoAnswer::Malformed(cause)), Vec::new()),
        };
        Ok(Some(Self { id: text_of("id"), answer, unknown_keys }))
    }
}

impl Answer {
    /// An answer that says only where the body is.
    pub fn at(position: Position) -> Self {
        Self {
            position,
            ok: None,
            grounded: None,
            in_contact: None,
            contact: None,
            sliding_normal: None,
            zero_is_none: false,
            collision_normal: None,
            velocity: None,
            stall: None,
        }
    }

    /// Doorstep's own, which says everything.
    pub fn of(body: &Body, outcome: &Outcome) -> Self {
        Self {
            position: body.position,
            ok: Some(outcome.ok),
            grounded: Some(body.is_grounded()),
            in_contact: Some(body.contact.is_some()),
            contact: Some(body.contact),
            sliding_normal: Some(body.sliding_normal),
            zero_is_none: false,
            collision_normal: Some(outcome.collision_normal),
            velocity: Some(body.velocity),
            stall: Some(body.stall),
        }
    }

    /// What the answer says, under the names that `resolve` uses.
    pub fn to_json(&self) -> Value {
        let said = [
            ("ok", self.ok.map(Value::from)),
            ("grounded", self.grounded.or(self.in_contact).map(Value::from)),
            ("contact", self.contact.map(|contact| contact.map(write_contact).into())),
            ("sliding_normal", self.sliding_normal.map(|normal| normal.map(json::vector).into())),
            ("collision_normal", self.collision_normal.map(|normal| normal.map(json::vector).into())),
            ("velocity", self.velocity.map(json::vector)),
            ("stationary_fall", self.stall.map(Value::from)),
        ];
        let mut answer = json!({ "cell": self.position.cell.to_string(), "pos": json::vector(self.position.origin) });
        for (key, value) in said {
            if let Some(value) = value {
                answer[key] = value;
            }
        }
        answer
    }
}

/// The answer of a line, and its unknown keys. A wrong cell or a normal of the wrong length is read as it is,
/// since it is for the comparison to find.
fn read(record: &Field<'_>) -> Read<(Answer, Vec<String>)> {
    // An answer that was added to a line of a saved suite counts, and not what that line expects.
    let result = match (record.optional("pos")?, record.optional("expect")?) {
        (None, Some(expected)) => expected,
        _ => record.clone(),
    };
    let cell = result.get("cell")?.any_cell()?;
    let mut unknown_keys = result.unknown_keys(KEYS, &[NOTES, case::KEYS, case::NOTES].concat())?;
    if let Some(contact) = result.optional("contact")? {
        unknown_keys.extend(contact.unknown_keys(CONTACT_KEYS, &[])?);
    }
    let answer = Answer {
        ok: result.unless_absent("ok", Field::flag)?,
        grounded: result.unless_absent("grounded", Field::flag)?,
        contact: result.nullable("contact", |contact| read_contact(contact, cell, Field::point))?,
        sliding_normal: result.nullable("sliding_normal", Field::point)?,
        collision_normal: result.nullable("collision_normal", Field::point)?,
        velocity: result.unless_absent("velocity", Field::point)?,
        stall: result.unless_absent("stationary_fall", |count| count.whole(u8::MAX))?,
        ..Answer::at(Position::new(cell, result.get("pos")?.point()?))
    };
    Ok((answer, unknown_keys))
}

pub(super) fn read_contact<'v>(
    field: &Field<'v>,
    body_cell: CellId,
    read_normal: impl FnOnce(&Field<'v>) -> Read<Vec3>,
) -> Read<Contact> {
    let normal = read_normal(&field.get("normal")?)?;
    Ok(Contact {
        plane: Plane { normal, d: field.get("d")?.number(bounds::plane_distance)? },
        cell: field.maybe("cell", Field::any_cell)?.filter(|cell| cell.is_valid()).unwrap_or(body_cell),
        walkable: field.maybe("walkable", Field::flag)?.unwrap_or(normal.z >= WALKABLE_NORMAL_Z),
        water: field.maybe("water", Field::flag)?.unwrap_or(false),
    })
}

pub(super) fn write_contact(contact: Contact) -> Value {
    json!({
        "normal": json::vector(contact.plane.normal),
        "d": json::number(contact.plane.d),
        "cell": contact.cell.to_string(),
        "walkable": contact.walkable,
        "water": contact.water,
    })
}
