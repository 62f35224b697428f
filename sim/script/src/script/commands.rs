//! The steps that add, remove, place, move, steer and change objects.

use std::fmt;

use doorstep_physics::math::{Fx, MAX_COORDINATE, Rotation, Vec3};
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{Command, Placement};
use doorstep_physics::world::{Flags, ObjectId, Position};
use doorstep_replay::RunError;

use super::new_object::{FlagChange, Matrix, NewObject, parse_rotation, placement_called, placement_word};
use super::order::{OrderText, object_or_player};
use super::step::{location, run_rate};
use super::write::Location;
use crate::object_name::ObjectName;
use crate::words::{Exact, Words};

/// An object that is added with no id gets the lowest free one from here on, as a server's dynamic objects do.
const FIRST_SPARE_ID: u32 = 0x8000_0000;

/// A step that becomes a [`Command`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum CommandStep {
    Add(Box<NewObject>),
    Of(ObjectName, Action),
}

/// What is done to an object that is in the world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Remove,
    Place(Position, Option<Box<Rotation>>, Placement),
    /// Toward a point of the object's own landblock.
    Move(Vec3),
    Velocity(Vec3),
    Scale(Fx),
    Flags(FlagChange),
    /// A door opens, or with `false` closes.
    Open(bool),
    RunRate(Fx),
    Spin(Vec3),
    Target(Option<ObjectName>),
    /// With no order, the object stops.
    Order(Option<Box<OrderText>>),
    Stick(ObjectName),
}

impl CommandStep {
    /// The step that begins with `keyword`, if any does.
    pub fn parse(keyword: &str, words: &mut Words<'_>) -> Result<Option<Self>, String> {
        let parse_action: fn(&mut Words<'_>) -> Result<Action, String> = match keyword {
            "add" => return NewObject::parse(words).map(|object| Some(Self::Add(Box::new(object)))),
            "remove" => |_| Ok(Action::Remove),
            "place" => parse_place,
            "move" => |words| {
                words.accept("toward");
                words.vector("the point", MAX_COORDINATE * 2).map(Action::Move)
            },
            "change" => parse_change,
            "order" => |words| {
                let order = (!words.accept("stop")).then(|| OrderText::parse(words)).transpose()?;
                Ok(Action::Order(order.map(Box::new)))
            },
            "stick" => |words| {
                words.accept("to");
                object_or_player(words).map(Action::Stick)
            },
            _ => return Ok(None),
        };
        Ok(Some(Self::Of(object_or_player(words)?, parse_action(words)?)))
    }

    /// The step that gives exactly this command.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(command: &Command) -> Self {
        let action = match *command {
            Command::Add(ref object, placement) => return Self::Add(Box::new(NewObject::of(object, placement))),
            Command::Remove(_) => Action::Remove,
            Command::Place { at, rotation, placement, .. } => Action::Place(at, rotation.map(Box::new), placement),
            Command::Move(_, target) => Action::Move(target),
            Command::SetVelocity(_, velocity) => Action::Velocity(velocity),
            Command::SetFlags(_, flags) => Action::Flags(FlagChange::All(flags)),
            Command::SetScale(_, scale) => Action::Scale(scale),
            Command::SetDoor(_, open) => Action::Open(open),
            Command::SetRunRate(_, rate) => Action::RunRate(rate),
            Command::SetSpin(_, spin) => Action::Spin(spin),
            Command::SetTarget(_, target) => Action::Target(target.map(ObjectName::Id)),
            Command::Steer(_, ref order) => Action::Order(order.as_ref().map(OrderText::of).map(Box::new)),
            Command::Stick(_, other) => Action::Stick(ObjectName::Id(other)),
            _ => unreachable!("clippy checks that every command is listed"),
        };
        Self::Of(ObjectName::Id(command.id()), action)
    }

    /// Carries the step out. A name means the nearest object of that name to `from`. `next_id` is where the search
    /// for a spare id goes on.
    pub fn perform(&self, simulation: &mut Simulation, from: &Position, next_id: &mut u32) -> Result<(), RunError> {
        let applied = match self {
            Self::Add(object) => {
                *next_id = FIRST_SPARE_ID.max(*next_id);
                while simulation.state().objects.hides(ObjectId(*next_id)) {
                    *next_id += 1;
                }
                let target = find(object.target.as_ref(), simulation, from)?;
                object.build(simulation.streamer_mut(), ObjectId(*next_id)).and_then(|mut built| {
                    built.target = target;
                    simulation.apply(&Command::Add(built, object.placement))
                })
            }
            Self::Of(name, action) => {
                let object = name.find_object(simulation, from, |_| true)?;
                let other = find(action.other(), simulation, from)?;
                simulation.apply(&action.command(object.id, object.flags(), other))
            }
        };
        match applied {
            Ok(_) => Ok(()),
            Err(error @ (SimError::Refused(_) | SimError::Setup(_) | SimError::MotionTable(_))) => {
                Err(RunError::Object(error.to_string()))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// The id that a name stands for. An id is taken on trust, since a missile may be aimed at what is added after it.
fn find(name: Option<&ObjectName>, simulation: &mut Simulation, from: &Position) -> Result<Option<ObjectId>, RunError> {
    match name {
        Some(ObjectName::Id(id)) => Ok(Some(*id)),
        Some(name) => Ok(Some(name.find_object(simulation, from, |_| true)?.id)),
        None => Ok(None),
    }
}

impl Action {
    /// The second object that the action names, if it names one.
    fn other(&self) -> Option<&ObjectName> {
        match self {
            Self::Target(target) => target.as_ref(),
            Self::Order(order) => order.as_ref()?.object.as_ref(),
            Self::Stick(other) => Some(other),
            _ => None,
        }
    }

    /// The command for the object with this `id` and these `flags`. `other` is the id of [`other`](Self::other).
    fn command(&self, id: ObjectId, flags: Flags, other: Option<ObjectId>) -> Command {
        match *self {
            Self::Remove => Command::Remove(id),
            Self::Place(at, ref rotation, placement) => {
                Command::Place { id, at, rotation: rotation.as_deref().copied(), placement }
            }
            Self::Move(target) => Command::Move(id, target),
            Self::Velocity(velocity) => Command::SetVelocity(id, velocity),
            Self::Scale(scale) => Command::SetScale(id, scale),
            Self::Flags(change) => Command::SetFlags(id, change.applied_to(flags)),
            Self::Open(open) => Command::SetDoor(id, open),
            Self::RunRate(rate) => Command::SetRunRate(id, rate),
            Self::Spin(spin) => Command::SetSpin(id, spin),
            Self::Target(_) => Command::SetTarget(id, other),
            Self::Order(ref order) => Command::Steer(id, order.as_ref().map(|order| order.about(other))),
            Self::Stick(_) => Command::Stick(id, other.unwrap_or(id)),
        }
    }
}

fn parse_place(words: &mut Words<'_>) -> Result<Action, String> {
    let (mut placement, mut rotation) = (Placement::Sliding, None);
    while !words.accept("at") {
        let keyword = words.keyword();
        match placement_called(&keyword) {
            Some(named) => placement = named,
            None => {
                let expected = "the object is followed by `at` and a location; `exactly`, `without-sliding` and `rotation` come between";
                rotation = Some(Box::new(parse_rotation(&keyword, words)?.ok_or(expected)?));
            }
        }
    }
    Ok(Action::Place(location(words)?, rotation, placement))
}

fn parse_change(words: &mut Words<'_>) -> Result<Action, String> {
    let keyword = words.keyword();
    Ok(match keyword.as_str() {
        "velocity" => Action::Velocity(words.vector("the velocity", MAX_COORDINATE)?),
        "scale" => Action::Scale(words.coordinate("the scale")?),
        "run-rate" => Action::RunRate(run_rate(words)?),
        "spin" => Action::Spin(words.vector("the spin", MAX_COORDINATE)?),
        "target" if words.accept("none") => Action::Target(None),
        "target" => Action::Target(Some(object_or_player(words)?)),
        "open" | "closed" => Action::Open(keyword == "open"),
        _ => Action::Flags(FlagChange::parse(&keyword, words)?.ok_or_else(|| {
            format!(
                "the object is followed by one of velocity, spin, target, scale, run-rate, open, closed, flags, {}",
                FlagChange::names()
            )
        })?),
    })
}

impl fmt::Display for CommandStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, action) = match self {
            Self::Add(object) => return object.fmt(f),
            Self::Of(name, action) => (name, action),
        };
        match action {
            Action::Remove => write!(f, "remove {name}"),
            Action::Place(at, rotation, placement) => {
                write!(f, "place {name}{}", placement_word(*placement))?;
                rotation.iter().try_for_each(|rotation| write!(f, " {}", Matrix(**rotation)))?;
                write!(f, " at {}", Location(at))
            }
            Action::Move(target) => write!(f, "move {name} toward [{}]", Exact(*target)),
            Action::Velocity(velocity) => write!(f, "change {name} velocity [{}]", Exact(*velocity)),
            Action::Scale(scale) => write!(f, "change {name} scale {scale}"),
            Action::RunRate(rate) => write!(f, "change {name} run-rate {rate}"),
            Action::Spin(spin) => write!(f, "change {name} spin [{}]", Exact(*spin)),
            Action::Target(Some(target)) => write!(f, "change {name} target {target}"),
            Action::Target(None) => write!(f, "change {name} target none"),
            Action::Order(Some(order)) => write!(f, "order {name} {order}"),
            Action::Order(None) => write!(f, "order {name} stop"),
            Action::Stick(other) => write!(f, "stick {name} to {other}"),
            Action::Flags(change) => write!(f, "change {name} {change}"),
            Action::Open(open) => write!(f, "change {name} {}", if *open { "open" } else { "closed" }),
        }
    }
}
