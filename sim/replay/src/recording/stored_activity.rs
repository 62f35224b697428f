//! What a recording stores of orders and of touches, from format 3 on.

use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::world::{
    self, ObjectId, OrderStep, ProgressMark, Pursuit, Steering, Stick, TouchRecord, TouchRecords,
};
use serde::{Deserialize, Serialize};

use super::codec;
use super::stored::{Number, Position, Vector, load_vector, store_vector};

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    goal: Goal,
    stop_distance: Number,
    least_distance: Number,
    give_up_distance: Option<Number>,
    speed: Number,
    run_threshold: Number,
    final_heading: Option<u32>,
    switches: [bool; 7],
}

#[derive(Serialize, Deserialize)]
enum Goal {
    TurnToHeading(u32),
    TurnToObject(u32),
    MoveToPosition(Position),
    MoveToObject(u32),
}

impl Order {
    pub fn of(order: &world::Order) -> Self {
        Self {
            goal: match order.goal {
                world::Goal::TurnToHeading(heading) => Goal::TurnToHeading(heading.0),
                world::Goal::TurnToObject(id) => Goal::TurnToObject(id.0),
                world::Goal::MoveToPosition(at) => Goal::MoveToPosition(Position::of(at)),
                world::Goal::MoveToObject(id) => Goal::MoveToObject(id.0),
            },
            stop_distance: order.stop_distance.to_bits(),
            least_distance: order.least_distance.to_bits(),
            give_up_distance: order.give_up_distance.map(Fx::to_bits),
            speed: order.speed.to_bits(),
            run_threshold: order.run_threshold.to_bits(),
            final_heading: order.final_heading.map(|heading| heading.0),
            switches: order.switches(),
        }
    }

    pub fn load(&self) -> world::Order {
        let [may_walk, may_run, charge, towards, away, use_sizes, sticky] = self.switches;
        world::Order {
            goal: match &self.goal {
                Goal::TurnToHeading(heading) => world::Goal::TurnToHeading(Angle(*heading)),
                Goal::TurnToObject(id) => world::Goal::TurnToObject(ObjectId(*id)),
                Goal::MoveToPosition(at) => world::Goal::MoveToPosition(at.load()),
                Goal::MoveToObject(id) => world::Goal::MoveToObject(ObjectId(*id)),
            },
            stop_distance: Fx::from_bits(self.stop_distance),
            least_distance: Fx::from_bits(self.least_distance),
            give_up_distance: self.give_up_distance.map(Fx::from_bits),
            speed: Fx::from_bits(self.speed),
            run_threshold: Fx::from_bits(self.run_threshold),
            final_heading: self.final_heading.map(Angle),
            may_walk,
            may_run,
            charge,
            towards,
            away,
            use_sizes,
            sticky,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "OrderStep")]
enum OrderSteps {
    FirstTurn,
    Leg,
    FinalTurn,
}

#[derive(Serialize, Deserialize)]
struct ActiveOrder {
    order: Order,
    #[serde(with = "OrderSteps")]
    step: OrderStep,
    keys: [i8; 2],
    bearing: u32,
    start: Vector,
    goal: Vector,
    radii: Number,
    heights: [Number; 2],
    marks: [(Number, u32); 2],
    failures: u32,
    forecast: Vector,
    seen: Vector,
    lead_time: Number,
    wait: u8,
}

impl ActiveOrder {
    fn of(active: &world::ActiveOrder) -> Self {
        Self {
            order: Order::of(&active.order),
            step: active.step,
            keys: [active.forward, active.turn],
            bearing: active.bearing.0,
            start: store_vector(active.start),
            goal: store_vector(active.goal),
            radii: active.radii.to_bits(),
            heights: active.heights.map(Fx::to_bits),
            marks: active.marks.map(|mark| (mark.distance.to_bits(), mark.age)),
            failures: active.failures,
            forecast: store_vector(active.pursuit.forecast),
            seen: store_vector(active.pursuit.seen),
            lead_time: active.pursuit.lead_time.to_bits(),
            wait: active.pursuit.wait,
        }
    }

    fn load(&self) -> world::ActiveOrder {
        world::ActiveOrder {
            order: self.order.load(),
            step: self.step,
            forward: self.keys[0],
            turn: self.keys[1],
            bearing: Angle(self.bearing),
            start: load_vector(self.start),
            goal: load_vector(self.goal),
            radii: Fx::from_bits(self.radii),
            heights: self.heights.map(Fx::from_bits),
            marks: self.marks.map(|(distance, age)| ProgressMark { distance: Fx::from_bits(distance), age }),
            failures: self.failures,
            pursuit: Pursuit {
                forecast: load_vector(self.forecast),
                seen: load_vector(self.seen),
                lead_time: Fx::from_bits(self.lead_time),
                wait: self.wait,
            },
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Activity {
    order: Option<ActiveOrder>,
    /// The other object, the sum of the radii, and the ticks that are left.
    stick: Option<(u32, Number, u8)>,
    runs: bool,
    /// The other object, whether it is ethereal, whether it counts as environment, and the record's age.
    touches: Vec<(u32, bool, bool, u8)>,
    against_environment: bool,
}

/// Appends a body's steering and its touches. A body that has neither takes a single byte.
pub(super) fn encode(steering: &Steering, touches: &TouchRecords, out: &mut Vec<u8>) {
    let activity = (*steering != Steering::default() || !touches.is_empty()).then(|| Activity {
        order: steering.order.as_ref().map(ActiveOrder::of),
        stick: steering.stick.map(|stick| (stick.other.0, stick.radii.to_bits(), stick.ticks_left)),
        runs: steering.runs,
        touches: touches.objects.iter().map(|it| (it.other.0, it.ethereal, it.environment, it.age)).collect(),
        against_environment: touches.against_environment,
    });
    codec::encode(&activity, out);
}

/// Takes a body's `steering` and its touch `records` from the front of `bytes`. Both must be empty, and stay so if none are
/// stored, as before format 3.
pub(super) fn decode(
    format: u16,
    bytes: &mut &[u8],
    steering: &mut Steering,
    records: &mut TouchRecords,
) -> Result<(), String> {
    let stored: Option<Box<Activity>> = if format >= 3 { codec::decode(bytes)? } else { None };
    let Some(stored) = stored else { return Ok(()) };
    let Activity { order, stick, runs, touches, against_environment } = *stored;
    let stick = stick.map(|(other, radii, ticks_left)| Stick {
        other: ObjectId(other),
        radii: Fx::from_bits(radii),
        ticks_left,
    });
    *steering = Steering { order: order.as_ref().map(ActiveOrder::load), stick, runs };
    steering.validate().map_err(|error| error.to_string())?;
    let record =
        |(other, ethereal, environment, age)| TouchRecord { other: ObjectId(other), ethereal, environment, age };
    let touches: Vec<_> = touches.into_iter().map(record).collect();
    let objects = touches.as_slice().try_into().map_err(|_| "a body touches more objects than any can")?;
    *records = TouchRecords { objects, against_environment };
    Ok(())
}
