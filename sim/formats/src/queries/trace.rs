//! Flights and orders: queries that last many ticks, and are answered with where a body is after each.

use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::LoadError;
use doorstep_physics::world::{Goal, ObjectId, Order, Position};
use serde_json::Value;

use crate::bounds;
use crate::json::{self, Field, Read};

/// The most creatures around one flight.
const MAX_CREATURES: usize = 1000;
/// The object that an order may be about.
pub(super) const ORDERS_OBJECT: ObjectId = ObjectId(0x8000_0001);

/// Keys that describe a line, and change no result.
const NOTES: &[&str] = &["kind", "source", "expect"];
const FLIGHT_KEYS: &[&str] =
    &["id", "rules", "cell", "pos", "velocity", "radius", "gravity", "inelastic", "creatures", "target"];
const ERRAND_KEYS: &[&str] = &["id", "rules", "creature", "object", "order"];
const CREATURE_KEYS: &[&str] = &["cell", "pos", "heading", "scale", "run_skill", "ethereal", "speed", "moves_for"];
const ORDER_KEYS: &[&str] = &[
    "type",
    "heading",
    "cell",
    "pos",
    "stop_distance",
    "least_distance",
    "give_up_distance",
    "speed",
    "run_threshold",
    "final_heading",
    "may_walk",
    "may_run",
    "towards",
    "use_sizes",
    "charge",
    "away",
    "sticky",
];

/// A missile's flight, or an order to a creature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TraceQuery {
    /// What the query's file calls the query: a string or a number. Failing that, the number of its line.
    pub id: Value,
    /// The query's line in the file, counted from 1.
    pub line: usize,
    /// The rules that the query is meant for, if it says.
    pub rules: Option<Rules>,
    /// The keys of the query's line that mean nothing here.
    pub unknown_keys: Vec<String>,
    pub(super) subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Flight(Flight),
    Order { creature: Creature, object: Option<Creature>, order: Order },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Flight {
    pub from: Position,
    pub velocity: Vec3,
    pub sphere: Sphere,
    pub gravity: bool,
    pub inelastic: bool,
    pub creatures: Vec<Creature>,
    /// An index into `creatures`.
    pub target: Option<u32>,
}

/// A human.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Creature {
    pub at: Position,
    pub scale: Fx,
    pub run_skill: u16,
    pub ethereal: bool,
    /// How fast the object of an order goes along its heading, in metres a second, and for how many ticks.
    pub speed: Fx,
    pub moves_for: u32,
}

impl TraceQuery {
    /// Reads one line of `file`, if it is a flight or an order. Those are known by the key `creatures` or `order`.
    ///
    /// # Errors
    /// Names the file, the line and the field at fault.
    pub fn parse(file: &str, line: usize, text: &str) -> Result<Option<Self>, LoadError> {
        // Most lines are single moves, which should not be parsed twice.
        let has_word = |word: &str| text.split('"').any(|part| part.eq_ignore_ascii_case(word));
        if !has_word("creatures") && !has_word("order") {
            return Ok(None);
        }
        let Some(value) = json::parse_line(file, line, text)? else { return Ok(None) };
        read(&Field::root(&value), line).map_err(|cause| LoadError::on_line(file, line, cause))
    }
}

fn read(record: &Field<'_>, line: usize) -> Read<Option<TraceQuery>> {
    let mut unknown_keys = Vec::new();
    let subject = if let Some(order) = record.optional("order")?.filter(|order| order.value().is_object()) {
        unknown_keys = [record.unknown_keys(ERRAND_KEYS, NOTES)?, order.unknown_keys(ORDER_KEYS, &[])?].concat();
        let creature = read_creature(&record.get("creature")?, &mut unknown_keys)?;
        let object = record.maybe("object", |object| read_creature(object, &mut unknown_keys))?;
        let order = read_order(&order)?;
        if order.goal.object().is_some() && object.is_none() {
            return record.refuse("the order is about an object, and `object` is missing");
        }
        Subject::Order { creature, object, order }
    } else if record.optional("creatures")?.is_some() {
        unknown_keys.extend(record.unknown_keys(FLIGHT_KEYS, NOTES)?);
        Subject::Flight(read_flight(record, &mut unknown_keys)?)
    } else {
        return Ok(None);
    };
    Ok(Some(TraceQuery {
        id: record.optional("id")?.map_or(line.into(), |id| id.value().clone()),
        line,
        rules: record.maybe("rules", |rules| rules.text().parse().or_else(|error| rules.refuse(error)))?,
        unknown_keys,
        subject,
    }))
}

fn read_flight(record: &Field<'_>, unknown_keys: &mut Vec<String>) -> Read<Flight> {
    let listed = record.get("creatures")?;
    let creatures = listed.each(|creature| read_creature(creature, unknown_keys))?;
    if creatures.len() > MAX_CREATURES {
        return listed.refuse(format_args!("there are more than {MAX_CREATURES}"));
    }
    let target = record.maybe("target", |target| match creatures.len().checked_sub(1) {
        Some(last) => target.whole(last as u32),
        None => target.refuse("there are no creatures"),
    })?;
    Ok(Flight {
        from: read_position(record)?,
        velocity: record.get("velocity")?.point()?,
        sphere: Sphere { centre: Vec3::ZERO, radius: record.get("radius")?.number(bounds::length)? },
        gravity: record.maybe("gravity", Field::flag)?.unwrap_or(true),
        inelastic: record.maybe("inelastic", Field::flag)?.unwrap_or(false),
        creatures,
        target,
    })
}

fn read_creature(creature: &Field<'_>, unknown_keys: &mut Vec<String>) -> Read<Creature> {
    unknown_keys.extend(creature.unknown_keys(CREATURE_KEYS, &[])?);
    let speed = |speed: &Field<'_>| speed.number(|value| bounds::within(value, Fx::int(-50), Fx::int(50)));
    Ok(Creature {
        at: Position { heading: creature.maybe("heading", heading)?.unwrap_or_default(), ..read_position(creature)? },
        scale: creature.maybe("scale", |scale| scale.number(bounds::length))?.unwrap_or(Fx::ONE),
        run_skill: creature.maybe("run_skill", |skill| skill.whole(u16::MAX))?.unwrap_or(0),
        ethereal: creature.maybe("ethereal", Field::flag)?.unwrap_or(false),
        speed: creature.maybe("speed", speed)?.unwrap_or_default(),
        moves_for: creature.maybe("moves_for", |ticks| ticks.whole(u32::MAX))?.unwrap_or(u32::MAX),
    })
}

fn read_order(order: &Field<'_>) -> Read<Order> {
    let kind = order.get("type")?;
    let usual = Order::new(match kind.text().to_ascii_lowercase().as_str() {
        "turn to heading" => Goal::TurnToHeading(heading(&order.get("heading")?)?),
        "turn to object" => Goal::TurnToObject(ORDERS_OBJECT),
        "move to position" => Goal::MoveToPosition(read_position(order)?),
        "move to object" => Goal::MoveToObject(ORDERS_OBJECT),
        _ => {
            return kind.refuse("expected `turn to heading`, `turn to object`, `move to position` or `move to object`");
        }
    });
    let number = |key| order.maybe(key, |it| it.number(|value| bounds::within(value, Fx::ZERO, Order::MAX_DISTANCE)));
    let flag = |key| order.maybe(key, Field::flag);
    Ok(Order {
        goal: usual.goal,
        stop_distance: number("stop_distance")?.unwrap_or(usual.stop_distance),
        least_distance: number("least_distance")?.unwrap_or(usual.least_distance),
        give_up_distance: number("give_up_distance")?,
        speed: number("speed")?.unwrap_or(usual.speed),
        run_threshold: number("run_threshold")?.unwrap_or(usual.run_threshold),
        final_heading: order.maybe("final_heading", heading)?,
        may_walk: flag("may_walk")?.unwrap_or(usual.may_walk),
        may_run: flag("may_run")?.unwrap_or(usual.may_run),
        charge: flag("charge")?.unwrap_or(usual.charge),
        towards: flag("towards")?.unwrap_or(usual.towards),
        away: flag("away")?.unwrap_or(usual.away),
        use_sizes: flag("use_sizes")?.unwrap_or(usual.use_sizes),
        sticky: flag("sticky")?.unwrap_or(usual.sticky),
    })
}

fn read_position(owner: &Field<'_>) -> Read<Position> {
    Ok(Position::new(owner.get("cell")?.cell()?, owner.get("pos")?.point()?))
}

fn heading(degrees: &Field<'_>) -> Read<Angle> {
    degrees.number(bounds::coordinate).map(Angle::from_degrees)
}
