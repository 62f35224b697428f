//! Carrying out orders: which keys a creature holds, and when it has arrived.

use super::crowd::Crowd;
use super::event::{Event, EventKind, OrderResult};
use super::orientation::Facing;
use super::{State, StepError, TICKS_PER_SECOND};
use crate::math::{Angle, EPSILON, Fx, Rotation, Vec3};
use crate::world::{
    ActiveOrder, Body, Controller, Goal, Object, ObjectId, Order, OrderStep, Position, ProgressMark, Pursuit, Size,
    Stick, View,
};

const TICKS: i32 = TICKS_PER_SECOND as i32;
const HALF_TURN: u32 = 1 << 31;
/// A turn of less than this is not begun. It is 0.0002°.
const LEAST_TURN: u32 = 2386;
/// The tangent of 20°. A creature on its way turns only while its goal is further off its heading than that.
const STRAY: Fx = Fx::lit("0.3639702343");
/// A creature makes progress if it gains at least this, in metres a second.
const LEAST_PROGRESS: Fx = Fx::lit("0.25");
/// Stands for the infinite distance that the marks take when the goal is renewed.
const FAR: Fx = Fx::int(1_000_000);
/// A follower forecasts where its goal is going this often.
const FORECAST_TICKS: u8 = 15;
/// The goal is renewed when a forecast is further than this from the last one accepted, in metres.
const FORECAST_SLACK: Fx = Fx::lit("0.5");
/// A follower that is no faster than this leaves its lead time alone, in metres a second.
const CRAWL: Fx = Fx::lit("0.1");
/// Sticking lasts a second, with both of its ends.
const STICK_TICKS: u8 = 31;
/// The gap that a sticking creature keeps, in metres.
const STICK_GAP: Fx = Fx::lit("0.3");
/// How fast a sticking creature of run rate 1 can close that gap, in metres a second.
const STICK_SPEED: i32 = 20;

/// The motion of a sticking creature, which takes the place of its legs'.
#[derive(Clone, Copy)]
pub(super) struct Pull {
    pub offset: Vec3,
    pub heading: Angle,
}

/// Gives `object` an order in place of any that it had. An order that needs nothing done ends at once.
pub(super) fn give_order(
    view: &View<'_>,
    state: &State,
    object: &mut Object,
    order: &Order,
    events: &mut Vec<Event>,
) -> Result<(), StepError> {
    order.validate().map_err(StepError::Invalid)?;
    let start = object.body.position.on_map();
    let (goal, goal_size) = match order.goal {
        Goal::TurnToHeading(_) => (start, Size::default()),
        Goal::MoveToPosition(at) => (super::placing::with_height(view, &at).unwrap_or(at).on_map(), Size::default()),
        Goal::TurnToObject(id) | Goal::MoveToObject(id) => {
            let other = goal_object(view, state, object, id)?;
            (other.body.position.on_map(), view.size_of(other))
        }
    };
    let size = view.size_of(object);
    let mut active = ActiveOrder {
        order: *order,
        step: OrderStep::FinalTurn,
        forward: 0,
        turn: 0,
        bearing: bearing_of(goal - start),
        start,
        goal,
        radii: size.radius + goal_size.radius,
        heights: [size.height, goal_size.height],
        marks: Default::default(),
        failures: 0,
        pursuit: if order.goal.object().is_some() {
            Pursuit { forecast: goal, seen: goal, ..Pursuit::default() }
        } else {
            Pursuit::default()
        },
    };
    let distance = match order.goal {
        Goal::TurnToHeading(_) | Goal::TurnToObject(_) => None,
        Goal::MoveToPosition(_) => Some((goal - start).length()),
        Goal::MoveToObject(_) => Some(active.distance_from(start)),
    };
    if distance.is_some_and(|distance| forward_key(order, distance) != 0) {
        active.step = OrderStep::FirstTurn;
    }
    let ended = active.begin_steps(&object.body.position, &mut object.steering.runs);
    (object.steering.order, object.steering.stick) = (Some(active), None);
    ended.into_iter().for_each(|result| end_order(object, result, events));
    Ok(())
}

/// Makes `object` stick to the object `id` for a second.
pub(super) fn stick_to(view: &View<'_>, state: &State, object: &mut Object, id: ObjectId) -> Result<(), StepError> {
    let radii = view.size_of(object).radius + view.size_of(goal_object(view, state, object, id)?).radius;
    object.steering.stick = Some(Stick { other: id, radii, ticks_left: STICK_TICKS });
    Ok(())
}

fn goal_object<'s>(view: &View<'s>, state: &'s State, object: &Object, id: ObjectId) -> Result<&'s Object, StepError> {
    if id == object.id {
        return Err(StepError::OwnGoal(id));
    }
    in_the_world(view, state, id).ok_or(StepError::NoObject(id))
}

/// The object with this id, unless it has been removed or picked up, or is a player who has left.
#[inline]
pub(super) fn in_the_world<'s>(view: &View<'s>, state: &'s State, id: ObjectId) -> Option<&'s Object> {
    state.object(view, id).filter(|object| object.present && state.objects.holder(id).is_none())
}

/// Ends the order of `object`, if it has one.
pub(super) fn end_order(object: &mut Object, result: OrderResult, events: &mut Vec<Event>) {
    if let Some(ActiveOrder { order, radii, .. }) = object.steering.order.take() {
        let other = order.goal.object().filter(|_| order.sticky && result == OrderResult::Done);
        object.steering.stick =
            other.map(|other| Stick { other, radii, ticks_left: STICK_TICKS }).or(object.steering.stick);
        events.push(Event { object: object.id, kind: EventKind::OrderEnded(result) });
        choose_controller(object);
    }
}

/// Ends the order and the sticking of an object that has teleported, or of a player who has pressed a key.
pub(super) fn cancel(object: &mut Object, events: &mut Vec<Event>) {
    object.steering.stick = None;
    end_order(object, OrderResult::Cancelled, events);
    choose_controller(object);
}

/// Ends the orders that are about the object `id`, which has teleported or left the world.
pub(super) fn lose_followers(
    view: &View<'_>,
    state: &mut State,
    crowd: &mut Crowd,
    id: ObjectId,
    events: &mut Vec<Event>,
) {
    for follower in crowd.followers_of(view, state, id) {
        if let Some(turn) = state.turn_of(follower) {
            end_order(state.in_turn_mut(turn), OrderResult::LostGoal, events);
        }
    }
}

/// Names the controller of an object that is active, or is about to be.
#[inline]
pub(super) fn choose_controller(object: &mut Object) {
    if object.controller != Controller::Keys {
        object.controller = match (object.steering.is_active(), object.controller) {
            (true, _) => Controller::Steering,
            (false, Controller::None) if !object.needs_ticks() => Controller::None,
            (false, _) => Controller::Flight,
        };
    }
}

/// The part of a steered object's turn that comes before its move: it looks for its goal, and is pulled if it sticks.
#[inline]
pub(super) fn before_move(view: &View<'_>, state: &mut State, turn: u32, events: &mut Vec<Event>) -> Option<Pull> {
    let steering = &state.in_turn(turn).steering;
    let find = |id| in_the_world(view, state, id).map(|other| other.body.position.on_map());
    let is_looking = steering.order.as_ref().is_some_and(|active| active.pursuit.wait <= 1);
    let followed = steering.followed().filter(|_| is_looking).map(find);
    let stuck_to = steering.stick.and_then(|stick| find(stick.other));

    let object = state.in_turn_mut(turn);
    if let Some(active) = &mut object.steering.order {
        active.marks.iter_mut().for_each(|mark| mark.age = mark.age.saturating_add(1));
        match followed {
            Some(Some(at)) => active.follow(at),
            Some(None) => end_order(object, OrderResult::LostGoal, events),
            None => active.pursuit.wait = active.pursuit.wait.saturating_sub(1),
        }
    }
    let stick = object.steering.stick.take()?;
    object.steering.stick =
        (stuck_to.is_some() && stick.ticks_left > 1).then(|| Stick { ticks_left: stick.ticks_left - 1, ..stick });
    choose_controller(object);
    let apart = stuck_to? - object.body.position.on_map();
    let (gap, most) = (apart.length() - stick.radii - STICK_GAP, object.run_rate * STICK_SPEED / TICKS);
    // As in the game, a creature that is much too near goes nearer still.
    let step = if gap.abs() <= most { gap } else { most };
    Some(Pull { offset: apart.horizontal().normalized().unwrap_or_default() * step, heading: bearing_of(apart) })
}

/// The part of a steered object's turn that comes after its move from `from`. It `landed` if it was not on walkable
/// ground there and now is.
#[inline]
pub(super) fn after_move(
    object: &mut Object,
    from: &Position,
    landed: bool,
    facing: &mut Facing,
    events: &mut Vec<Event>,
) {
    let Object { body, steering, .. } = object;
    let Some(active) = steering.order.as_mut().filter(|_| body.contact.is_some()) else { return };
    let ended = landed.then(|| active.begin_steps(&body.position, &mut steering.runs)).flatten();
    let heading = body.position.heading;
    let ended = ended.or_else(|| active.work(body, from, facing, &mut steering.runs));
    if let Some(rotation) = &mut object.rotation {
        *rotation = Rotation::from_heading(object.body.position.heading - heading).after(rotation);
    }
    ended.into_iter().for_each(|result| end_order(object, result, events));
}

/// The heading of the level part of `offset`, or north if that is tiny.
fn bearing_of(offset: Vec3) -> Angle {
    if offset.horizontal().is_tiny() { Angle::ZERO } else { Angle::heading_of(offset) }
}

/// The forward key that an order asks for at this distance from its goal: 1, −1 for backward, or 0.
#[doc(alias = "get_command")]
fn forward_key(order: &Order, distance: Fx) -> i8 {
    if order.flees() {
        i8::from(distance < order.least_distance)
    } else if distance > order.stop_distance {
        1
    } else {
        -i8::from(order.away && distance - order.least_distance < EPSILON)
    }
}

impl ActiveOrder {
    /// How far the goal is from a creature that stands at `at`.
    #[inline(always)]
    #[doc(alias = "cylinder_distance")]
    fn distance_from(&self, at: Vec3) -> Fx {
        let apart = self.goal - at;
        if !self.order.use_sizes {
            return apart.length();
        }
        let gap = apart.length() - self.radii;
        let clearance = apart.z.abs() - self.heights[usize::from(apart.z < Fx::ZERO)];
        let diagonal = || (gap.squared() + clearance.squared()).sqrt();
        match (gap > Fx::ZERO, clearance > Fx::ZERO) {
            (true, false) => gap,
            (true, true) => diagonal(),
            (false, true) => clearance,
            (false, false) => -diagonal(),
        }
    }

    /// The heading that the present step turns to, unless it is the leg or a final turn that the order does not have.
    fn wanted_heading(&self) -> Option<Angle> {
        match (self.step, self.order.goal) {
            (OrderStep::Leg, _) => None,
            (OrderStep::FirstTurn, _) | (OrderStep::FinalTurn, Goal::TurnToObject(_)) => Some(self.bearing),
            (OrderStep::FinalTurn, Goal::TurnToHeading(heading)) => Some(heading),
            (OrderStep::FinalTurn, Goal::MoveToPosition(_)) => self.order.final_heading,
            (OrderStep::FinalTurn, Goal::MoveToObject(_)) => Some(self.bearing + self.order.final_heading?),
        }
    }

    /// Begins the present step, and each later one while there is nothing to do in it. Gives the result if none is left.
    fn begin_steps(&mut self, at: &Position, runs: &mut bool) -> Option<OrderResult> {
        (self.forward, self.turn) = (0, 0);
        if self.step == OrderStep::Leg {
            let (order, distance) = (self.order, self.distance_from(at.on_map()));
            self.forward = forward_key(&order, distance);
            if self.forward != 0 {
                let is_far = distance - order.stop_distance > order.run_threshold;
                *runs = order.charge || order.may_run && (!order.may_walk || is_far);
                self.marks = [ProgressMark { distance, age: 0 }; 2];
                return None;
            }
        } else if let Some(Angle(to_the_right)) = self.wanted_heading().map(|wanted| wanted - at.heading)
            && (LEAST_TURN..=LEAST_TURN.wrapping_neg()).contains(&to_the_right)
        {
            self.turn = if to_the_right <= HALF_TURN { 1 } else { -1 };
            return None;
        }
        self.finish_step(at, runs)
    }

    fn finish_step(&mut self, at: &Position, runs: &mut bool) -> Option<OrderResult> {
        self.step = match self.step {
            OrderStep::FirstTurn => OrderStep::Leg,
            OrderStep::Leg => OrderStep::FinalTurn,
            OrderStep::FinalTurn => return Some(OrderResult::Done),
        };
        self.begin_steps(at, runs)
    }

    /// Works the present step, for a `body` that has just moved from `from`. Gives the result if the order has ended.
    #[inline]
    fn work(&mut self, body: &mut Body, from: &Position, facing: &mut Facing, runs: &mut bool) -> Option<OrderResult> {
        let position = &mut body.position;
        if self.step == OrderStep::Leg {
            return self.work_leg(position, from, facing, runs);
        }
        if let Some(wanted) = self.wanted_heading() {
            let is_to_the_right = (1..HALF_TURN).contains(&(position.heading - wanted).0);
            if is_to_the_right != (self.turn > 0) {
                return None;
            }
            position.heading = wanted;
        }
        self.finish_step(position, runs)
    }

    #[inline]
    #[doc(alias = "HandleMoveToPosition")]
    fn work_leg(
        &mut self,
        position: &Position,
        from: &Position,
        facing: &mut Facing,
        runs: &mut bool,
    ) -> Option<OrderResult> {
        let (at, order) = (position.on_map(), &self.order);
        let level = (self.goal - at).horizontal();
        let toward = if level.is_tiny() { Vec3::int(0, 1, 0) } else { level };
        let wanted = facing.at(position.heading).unapply(if order.flees() { -toward } else { toward });
        let strays = wanted.x.abs() > wanted.y * STRAY;
        self.turn = i8::from(strays) * if wanted.x > Fx::ZERO { 1 } else { -1 };

        let is_receding = self.forward < 0 || order.flees();
        // Most ticks of a long leg need no exact distance.
        let is_far = !is_receding && level.max_abs() > order.stop_distance + self.radii.max(Fx::ZERO) + EPSILON;
        let needs_distance =
            order.goal.object().is_some() || order.give_up_distance.is_some() || self.marks[1].age > TICKS_PER_SECOND;
        if is_far && !needs_distance {
            self.failures = 0;
            return None;
        }
        let distance = self.distance_from(at);
        if order.goal.object().is_some() {
            let speed = (at - from.on_map()).length() * TICKS;
            if speed > CRAWL && (distance - self.pursuit.lead_time * speed).abs() > speed {
                self.pursuit.lead_time = distance / speed;
            }
        }
        let has_arrived = if is_receding { distance >= order.least_distance } else { distance <= order.stop_distance };
        let is_too_far = order.give_up_distance.is_some_and(|most| (at - self.start).length_squared() > most.squared());
        if !self.makes_progress(distance, is_receding) {
            self.failures = self.failures.saturating_add(1);
            return None;
        }
        self.failures = 0;
        if has_arrived { self.finish_step(position, runs) } else { is_too_far.then_some(OrderResult::GaveUp) }
    }

    #[inline]
    #[doc(alias = "CheckProgressMade")]
    fn makes_progress(&mut self, distance: Fx, is_receding: bool) -> bool {
        let has_gained_since = |mark: ProgressMark| {
            let gained = if is_receding { distance - mark.distance } else { mark.distance - distance };
            gained * TICKS >= LEAST_PROGRESS * i32::try_from(mark.age).unwrap_or(i32::MAX)
        };
        let [first, latest] = self.marks;
        if latest.age <= TICKS_PER_SECOND {
            return true;
        }
        if !has_gained_since(latest) {
            return false;
        }
        self.marks[1] = ProgressMark { distance, age: 0 };
        has_gained_since(first)
    }

    /// Notes that the object which is followed is `at` this point, in the tick of a forecast or in the one before.
    fn follow(&mut self, at: Vec3) {
        let pursuit = &mut self.pursuit;
        if pursuit.wait > 0 {
            (pursuit.seen, pursuit.wait) = (at, 0);
            return;
        }
        pursuit.wait = FORECAST_TICKS - 1;
        let forecast = at + (at - pursuit.seen) * (pursuit.lead_time * TICKS);
        if (forecast - pursuit.forecast).length_squared() > FORECAST_SLACK.squared() {
            (pursuit.forecast, self.goal) = (forecast, at);
            self.marks = [ProgressMark { distance: FAR, age: 0 }; 2];
        }
    }
}
