//! Orders as text.

use std::fmt;

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::world::{Goal, ObjectId, Order};

use super::step::location;
use super::write::Location;
use crate::object_name::ObjectName;
use crate::words::{Words, exact_degrees, quoted};

/// A setting's name, and the field that it sets.
type Field<T> = (&'static str, fn(&mut Order) -> &mut T);

const NUMBERS: [Field<Fx>; 4] = [
    ("stop-distance", |order| &mut order.stop_distance),
    ("least-distance", |order| &mut order.least_distance),
    ("speed", |order| &mut order.speed),
    ("run-threshold", |order| &mut order.run_threshold),
];

const SWITCHES: [Field<bool>; 7] = [
    ("may-walk", |order| &mut order.may_walk),
    ("may-run", |order| &mut order.may_run),
    ("charge", |order| &mut order.charge),
    ("towards", |order| &mut order.towards),
    ("away", |order| &mut order.away),
    ("use-sizes", |order| &mut order.use_sizes),
    ("sticky", |order| &mut order.sticky),
];

/// An order whose goal may be an object that has yet to be looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct OrderText {
    order: Order,
    /// The object that the goal is about, in place of the id in `order`.
    pub object: Option<ObjectName>,
}

/// An object's name or id, or `player` and a number.
pub(super) fn object_or_player(words: &mut Words<'_>) -> Result<ObjectName, String> {
    if !words.accept("player") {
        return ObjectName::parse(words);
    }
    let number = if words.at_number() { words.whole("the player's number", 0..=0xFF_FFFF)? } else { 0 };
    Ok(ObjectName::Id(ObjectId::of_player(number as u32)))
}

impl OrderText {
    pub fn of(order: &Order) -> Self {
        Self { order: *order, object: order.goal.object().map(ObjectName::Id) }
    }

    /// Takes settings, and then the goal, which ends the line.
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let (mut order, mut object) = (Order::new(Goal::TurnToHeading(Angle::ZERO)), None);
        let distances = Fx::ZERO..=Order::MAX_DISTANCE;
        order.goal = loop {
            let keyword = words.keyword();
            if let Some((name, field)) = NUMBERS.iter().find(|field| field.0 == keyword) {
                *field(&mut order) = words.number(name, distances.clone())?;
                continue;
            } else if let Some((name, field)) = SWITCHES.iter().find(|field| field.0 == keyword) {
                *field(&mut order) = words.switch(name)?;
                continue;
            }
            match keyword.as_str() {
                "give-up-distance" => order.give_up_distance = Some(words.number(&keyword, distances.clone())?),
                "final-heading" => order.final_heading = Some(words.degrees()?),
                "face" if words.accept("heading") => break Goal::TurnToHeading(words.degrees()?),
                "goto" => break Goal::MoveToPosition(location(words)?),
                "face" | "follow" => {
                    object = Some(object_or_player(words)?);
                    break if keyword == "face" { Goal::TurnToObject } else { Goal::MoveToObject }(ObjectId(0));
                }
                _ => {
                    let settings = [&NUMBERS.map(|it| it.0)[..], &SWITCHES.map(|it| it.0)].concat().join(", ");
                    let found = if keyword.is_empty() { String::new() } else { format!(", not {}", quoted(&keyword)) };
                    return Err(format!(
                        "an order ends with `goto LOCATION`, `follow OBJECT`, `face OBJECT` or `face heading DEGREES`\
                        {found}; before that come {settings}, give-up-distance, final-heading"
                    ));
                }
            }
        };
        Ok(Self { order, object })
    }

    /// The order. `id` is that of its [`object`](Self::object), if it has one.
    pub fn about(&self, id: Option<ObjectId>) -> Order {
        let goal = match (self.order.goal, id) {
            (Goal::TurnToObject(_), Some(id)) => Goal::TurnToObject(id),
            (Goal::MoveToObject(_), Some(id)) => Goal::MoveToObject(id),
            (goal, _) => goal,
        };
        Order { goal, ..self.order }
    }
}

impl fmt::Display for OrderText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut order, mut usual) = (self.order, Order::new(self.order.goal));
        for (name, field) in NUMBERS {
            if field(&mut order) != field(&mut usual) {
                write!(f, "{name} {} ", field(&mut order))?;
            }
        }
        for (name, field) in SWITCHES {
            if field(&mut order) != field(&mut usual) {
                write!(f, "{name} {} ", if *field(&mut order) { "on" } else { "off" })?;
            }
        }
        order.give_up_distance.iter().try_for_each(|distance| write!(f, "give-up-distance {distance} "))?;
        order.final_heading.iter().try_for_each(|&heading| write!(f, "final-heading {} ", exact_degrees(heading)))?;
        match order.goal {
            Goal::TurnToHeading(heading) => write!(f, "face heading {}", exact_degrees(heading)),
            Goal::MoveToPosition(at) => write!(f, "goto {}", Location(&at)),
            Goal::TurnToObject(_) => f.write_str("face "),
            Goal::MoveToObject(_) => f.write_str("follow "),
        }?;
        self.object.iter().try_for_each(|name| name.fmt(f))
    }
}
