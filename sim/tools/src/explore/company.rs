//! A creature that runs after a walker, and arrows that fly from it. Neither ever gets in the walker's way.

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{Command, Placement};
use doorstep_physics::world::{Body, BodySpec, Flags, Goal, Mover, Object, ObjectId, Order, Position, Shape};
use doorstep_replay::Rng;

const CREATURE: ObjectId = ObjectId(0x8000_0001);
const ARROW: ObjectId = ObjectId(0x8000_0002);
const NOBODY: ObjectId = ObjectId(0x8000_0003);
/// The creature gets another order, and an arrow that still flies is taken away, once in about this many ticks.
const PERIOD: u32 = 40;

/// Gives the commands before a tick, from the first on. One that is refused, for lack of room, is just left out.
pub(super) fn command(simulation: &mut Simulation, rng: &mut Rng) {
    let state = simulation.state();
    let (spec, at) = (state.players[0].spec, state.players[0].body.position);
    let for_creature = match state.objects.get(CREATURE) {
        None => Some(Command::Add(creature(spec, at), Placement::Sliding)),
        Some(creature) if creature.steering.is_active() && !rng.one_in(PERIOD) => None,
        Some(_) => Some(Command::Steer(CREATURE, Some(order(at, rng)))),
    };
    let for_arrow = match state.objects.get(ARROW) {
        None => Some(Command::Add(arrow(&spec, at, rng), Placement::WithoutSliding)),
        Some(arrow) if arrow.flags().contains(Flags::MISSILE) && !rng.one_in(PERIOD) => None,
        Some(_) => Some(Command::Remove(ARROW)),
    };
    for command in [for_creature, for_arrow].into_iter().flatten() {
        let _ = simulation.apply(&command);
    }
}

fn creature(spec: BodySpec, at: Position) -> Object {
    let mut creature = Object::new(CREATURE, Shape::Spheres, spec, Body::at(at));
    creature.set_flags(creature.flags() | Flags::CREATURE | Flags::PLAYER);
    creature
}

fn order(walker: Position, rng: &mut Rng) -> Order {
    let near = Position { origin: walker.origin + rng.angle().forward() * Fx::int(8), ..walker };
    let goal = rng.one_of([Goal::MoveToObject(ObjectId::of_player(0)), Goal::MoveToPosition(near)]);
    Order { charge: true, sticky: rng.one_in(2), speed: rng.between(Fx::ONE, Fx::int(3)), ..Order::new(goal) }
}

/// An arrow that is aimed at an object that is not there, so that it passes through the walker and the creature. As a
/// player, it is not in their way once it is spent either.
fn arrow(walker: &BodySpec, at: Position, rng: &mut Rng) -> Object {
    let mover = Mover::ball(rng.between(Fx::lit("0.05"), Fx::lit("0.3")));
    let velocity = (rng.angle().forward() + Vec3::vertical(rng.spread(Fx::ONE))) * rng.between(Fx::ONE, Fx::int(35));
    let from = Position { origin: walker.scaled_mover().foot_at(&at).centre, ..at };
    let body = Body { velocity, ..Body::at(from) };
    let mut arrow = Object::new(ARROW, Shape::Spheres, BodySpec { mover, ..BodySpec::default() }, body);
    arrow.set_flags((Flags::OF_MISSILE | Flags::PLAYER).with(Flags::GRAVITY, rng.one_in(2)));
    arrow.target = Some(NOBODY);
    arrow
}
