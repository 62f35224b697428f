//! Playing a flight or an order in a simulation, with the commands that a server would give.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{Command, Event, EventKind, Placement, State, StepError, TICKS_PER_SECOND};
use doorstep_physics::world::{Body, BodySpec, Flags, Mover, Object, ObjectId, Order, Position, Shape};
use serde::Serialize;

use super::trace::{Creature, Flight, ORDERS_OBJECT, Subject, TraceQuery};

const HUMAN: Shape = Shape::Setup(0x0200_0001);
/// The missile, or the creature that has the order. The creatures around a flight have the ids after it.
const MOVER: ObjectId = ObjectId(0x8000_0000);
/// A flight with no report ends after this many ticks.
const FLIGHT_TICKS: u32 = 45;
/// An order is played for this many ticks.
const ORDER_TICKS: u32 = 250;

/// What came of a flight or an order.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Trace {
    /// A flight, up to the tick of its first report.
    Flight {
        /// Where the missile is after each tick.
        ticks: Vec<Place>,
        /// The missile's reports.
        reports: Vec<FlightReport>,
        /// The normal of what stopped the missile in the last tick.
        collision_normal: Option<[f64; 3]>,
        /// The missile's velocity after the last tick.
        velocity: [f64; 3],
        /// The missile is then on the ground.
        in_contact: bool,
        /// The missile is then a missile no longer.
        spent: bool,
    },
    /// An order.
    Order {
        /// Where the bodies are after each tick.
        ticks: Vec<OrderTick>,
        /// How the order ended, if it did.
        end: Option<OrderEnd>,
    },
}

/// A cell, and a point of its landblock.
#[derive(Clone, Debug, Serialize)]
pub struct Place {
    cell: String,
    pos: [f64; 3],
}

/// A missile's report.
#[derive(Clone, Debug, Serialize)]
pub struct FlightReport {
    tick: u32,
    /// `environment` or `object`.
    kind: &'static str,
    /// The index of the creature that was hit. An object of the world has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    creature: Option<u32>,
    /// Before the bounce.
    velocity: [f64; 3],
}

/// The creature after a tick, and the object of its order.
#[derive(Clone, Debug, Serialize)]
pub struct OrderTick {
    #[serde(flatten)]
    place: Place,
    heading: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: Option<Place>,
}

/// The end of an order. One that needs nothing done ends in tick 0.
#[derive(Clone, Debug, Serialize)]
pub struct OrderEnd {
    tick: u32,
    result: &'static str,
}

impl From<Position> for Place {
    fn from(position: Position) -> Self {
        Self { cell: position.cell.to_string(), pos: position.origin.to_f64() }
    }
}

impl TraceQuery {
    /// Plays the query from tick 0, in place of whatever state `simulation` had.
    ///
    /// # Errors
    /// If a body is outside the limits, is in no cell or has no room, or the world cannot be read.
    pub fn play(&self, simulation: &mut Simulation) -> Result<Trace, SimError> {
        *simulation.state_mut() = State::default();
        match &self.subject {
            Subject::Flight(flight) => play_flight(simulation, flight),
            Subject::Order { creature, object, order } => play_order(simulation, creature, object.as_ref(), order),
        }
    }
}

fn play_flight(simulation: &mut Simulation, flight: &Flight) -> Result<Trace, SimError> {
    let id_of = |index: u32| ObjectId(MOVER.0 + 1 + index);
    for (creature, index) in flight.creatures.iter().zip(0..) {
        let mut standing = human(simulation, id_of(index), creature)?;
        standing.spec.mover.gravity = false;
        simulation.apply(&Command::Add(standing, Placement::Forced))?;
    }
    let mover = Mover { foot: flight.sphere, gravity: flight.gravity, inelastic: flight.inelastic, ..Mover::STAND_IN };
    let body = Body { velocity: flight.velocity, ..Body::at(flight.from) };
    let mut missile = Object::new(MOVER, Shape::Spheres, BodySpec { mover, ..BodySpec::default() }, body);
    missile.set_flags(missile.flags() | Flags::OF_MISSILE | Flags::REPORTS);
    missile.target = flight.target.map(id_of);
    simulation.apply(&Command::Add(missile, Placement::Forced))?;

    let (mut ticks, mut reports) = (Vec::new(), Vec::new());
    for tick in 1..=FLIGHT_TICKS {
        simulation.step(&[])?;
        ticks.push(find(simulation, MOVER)?.body.position.into());
        let events = simulation.events().iter().filter(|event| event.object == MOVER);
        reports.extend(events.filter_map(|event| {
            let (kind, other, velocity) = match event.kind {
                EventKind::HitEnvironment { velocity, .. } => ("environment", None, velocity),
                EventKind::Touched(touch) => ("object", Some(touch.other), touch.velocity),
                _ => return None,
            };
            let creature = other.and_then(|other| (0..flight.creatures.len() as u32).find(|&it| id_of(it) == other));
            Some(FlightReport { tick, kind, creature, velocity: velocity.to_f64() })
        }));
        if !reports.is_empty() {
            break;
        }
    }
    let (missile, attempt) = (find(simulation, MOVER)?, simulation.reports().first().and_then(|report| report.attempt));
    Ok(Trace::Flight {
        ticks,
        reports,
        collision_normal: attempt.and_then(|attempt| attempt.outcome.collision_normal).map(Vec3::to_f64),
        velocity: missile.body.velocity.to_f64(),
        in_contact: missile.body.contact.is_some(),
        spent: !missile.flags().contains(Flags::MISSILE),
    })
}

fn play_order(
    simulation: &mut Simulation,
    creature: &Creature,
    object: Option<&Creature>,
    order: &Order,
) -> Result<Trace, SimError> {
    for (id, creature) in [(MOVER, creature)].into_iter().chain(object.map(|object| (ORDERS_OBJECT, object))) {
        let standing = human(simulation, id, creature)?;
        simulation.apply(&Command::Add(standing, Placement::Sliding))?;
    }
    let ending = |events: &[Event], tick| {
        events.iter().find_map(|event| match event.kind {
            EventKind::OrderEnded(result) => Some(OrderEnd { tick, result: result.name() }),
            _ => None,
        })
    };
    simulation.apply(&Command::Steer(MOVER, Some(*order)))?;
    let (mut ticks, mut end) = (Vec::new(), ending(simulation.events(), 0));
    for tick in 1..=ORDER_TICKS {
        if let Some(object) = object.filter(|object| tick <= object.moves_for && object.speed != Fx::ZERO) {
            let stride = object.at.heading.forward() * object.speed / TICKS_PER_SECOND as i32;
            simulation.apply(&Command::Move(ORDERS_OBJECT, find(simulation, ORDERS_OBJECT)?.origin() + stride))?;
        }
        simulation.step(&[])?;
        end = end.or_else(|| ending(simulation.events(), tick));
        let position = find(simulation, MOVER)?.body.position;
        ticks.push(OrderTick {
            place: position.into(),
            heading: position.heading.to_degrees().to_f64(),
            object: simulation.state().objects.get(ORDERS_OBJECT).map(|object| object.body.position.into()),
        });
    }
    Ok(Trace::Order { ticks, end })
}

fn human(simulation: &mut Simulation, id: ObjectId, creature: &Creature) -> Result<Object, SimError> {
    let mut human = simulation.streamer_mut().new_object(id, HUMAN, creature.scale, creature.at, None)?;
    human.set_flags(human.flags().with(Flags::ETHEREAL, creature.ethereal) | Flags::CREATURE);
    human.spec.run_skill = creature.run_skill;
    human.run_rate = human.spec.run_rate();
    Ok(human)
}

fn find(simulation: &Simulation, id: ObjectId) -> Result<&Object, SimError> {
    simulation.state().objects.get(id).ok_or(SimError::Refused(StepError::NoObject(id)))
}
