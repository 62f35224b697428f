//! How often each invariant catches what it is for. Sound ticks of seeded walks are broken on purpose, one at a time,
//! indoors and out and at every pace, and the invariant must name at least 97% of them.

use std::sync::Arc;

use doorstep_audit::{Auditor, Inspector, Invariant};
use doorstep_physics::probe::Rule;
use doorstep_physics::tick::Attempt;
use doorstep_physics::world::Objects;
use doorstep_replay::Rng;
use doorstep_sim::{
    Body, BodySpec, Fx, InputEvent, InputFrame, Mover, Owner, Position, Report, Simulation, Sphere, Start, State,
    VILLAGE, Vec3, WorldSource,
};
use doorstep_tests::town;

/// The least share of broken ticks that an invariant must catch, in percent.
const LEAST_RATE: usize = 97;
/// The ticks of one walk, after which the walker starts afresh, and how many walks there are for a place and a pace.
const WALK_TICKS: usize = 100;
const WALKS: usize = 8;

/// A name, how far the forward axis is pushed, and the run rate of a runner.
const PACES: [(&str, i16, Option<&str>); 4] = [
    ("creep", InputFrame::FULL / 4, None),
    ("walk", InputFrame::FULL, None),
    ("run", InputFrame::FULL, Some("2")),
    ("sprint", InputFrame::FULL, Some("4.5")),
];

struct Place {
    name: &'static str,
    world: Arc<dyn WorldSource>,
    /// Walks begin at each of these in turn. All are indoors, or none is.
    starts: Vec<Position>,
}

fn places() -> Vec<Place> {
    let (village, town) = (crate::world(VILLAGE), town());
    let place = |name, world: &Arc<dyn WorldSource>, starts: &[&str]| Place {
        name,
        world: world.clone(),
        starts: starts.iter().map(|start| start.parse().unwrap()).collect(),
    };
    vec![
        place(
            "the inn",
            &village,
            &["0xA9B4010A [101 127 94.1]", "0xA9B4010A [106 131 94.1]", "0xA9B4010B [102 137 94.1]"],
        ),
        place("the town's houses", &town, &["0xA9B40101 [57.435 182.83 94.025]", "0xA9B4010D [110 157 94.025]"]),
        place("the dungeon", &town, &["0x01630134 [30.889 -9.994 -5.995]"]),
        place("the village street", &village, &["0xA9B40025 [101 99 94]", "0xA9B40025 [105 117 94]"]),
        place("the hills", &village, &["0xA9B40018 [70 168 99]", "0xA9B40040 [171 190 110]", "0xA9B40035 [146 98 94]"]),
    ]
}

/// One tick of one walker, which a test may break.
#[derive(Clone)]
struct Tick {
    before: State,
    input: InputFrame,
    after: State,
    report: Report,
}

impl Tick {
    fn was(&self) -> Body {
        self.before.players[0].body
    }

    fn body(&mut self) -> &mut Body {
        &mut self.after.players[0].body
    }

    /// The move, if the body walked and met nothing.
    fn free_walk(&mut self) -> Option<&mut Attempt> {
        let walked = self.was().is_grounded() && self.body().is_grounded() && !self.report.jumped;
        let is_free = |attempt: &&mut Attempt| {
            attempt.outcome.hit.is_none()
                && attempt.outcome.collision_normal.is_none()
                && !attempt.outcome.rules.contains(Rule::Scramble)
        };
        let is_steered = self.was().sliding_normal.is_some_and(|normal| {
            self.report.attempt.is_some_and(|attempt| normal.dot(attempt.target - attempt.from.origin) < Fx::ZERO)
        });
        self.report.attempt.as_mut().filter(is_free).filter(|_| walked && !is_steered && self.input.forward != 0)
    }

    /// Puts the feet at `feet`, in the cell that holds them if they are outdoors.
    fn move_to(&mut self, feet: Vec3) -> Option<()> {
        let position = &mut self.body().position;
        position.origin = feet;
        *position = if position.cell.is_indoor() { *position } else { position.rehomed()? };
        Some(())
    }
}

/// The sound ticks of some walks in `place`, on which the walker turns, jumps and rests now and then. Ticks that begin
/// on the other side of a front door are left out.
fn walks(place: &Place, forward: i16, run_rate: Option<&str>) -> Vec<Tick> {
    let (mut simulation, mut rng, mut ticks) = (Simulation::new(place.world.clone()), Rng::new(1), Vec::new());
    for &start in place.starts.iter().cycle().take(WALKS) {
        *simulation.state_mut() = State::default();
        simulation.add_player(BodySpec::default(), Start::Spawn(Position { heading: rng.angle(), ..start })).unwrap();
        simulation.state_mut().players[0].run_rate = Fx::lit(run_rate.unwrap_or("1"));
        for _ in 0..WALK_TICKS {
            let before = simulation.state().clone();
            let is_against_wall = before.players[0].body.sliding_normal.is_some();
            let look = if rng.one_in(if is_against_wall { 3 } else { 30 }) { rng.next_u64() as i16 } else { 0 };
            let events = Vec::from_iter(rng.one_in(120).then_some(InputEvent::Jump(Fx::lit("0.2"))));
            let moving = InputFrame { forward, look, run: run_rate.is_some(), events, ..InputFrame::IDLE };
            let input = if rng.one_in(8) { InputFrame::IDLE } else { moving };
            simulation.step(std::slice::from_ref(&input)).unwrap();
            if before.players[0].body.position.cell.is_indoor() == start.cell.is_indoor() {
                ticks.push(Tick { before, input, after: simulation.state().clone(), report: simulation.reports()[0] });
            }
        }
    }
    ticks
}

/// Asserts that `expected` catches enough of the ticks that `spoil` breaks, in every place and at every pace. `spoil`
/// gives `None` for a tick that it cannot break.
#[track_caller]
fn check(expected: Invariant, spoil: impl Fn(&mut Tick, &mut Inspector) -> Option<()>) {
    // What `blocked` is for is the hardest to see, and few ticks are near a wall, so those two are shown every tick.
    let sampling = if matches!(expected, Invariant::Blocked | Invariant::PassThrough) { 1 } else { 3 };
    let (mut failures, mut sampled) = (Vec::new(), [0; 2 * PACES.len()]);
    for place in places() {
        let (mut auditor, mut inspector) = (Auditor::new(place.world.clone()), Inspector::new(place.world.clone()));
        for (pace, (pace_name, forward, run_rate)) in PACES.into_iter().enumerate() {
            let (mut broken, mut caught) = (0, 0);
            for mut tick in walks(&place, forward, run_rate).into_iter().step_by(sampling) {
                if spoil(&mut tick, &mut inspector).is_some() {
                    assert_eq!(auditor.start(&tick.before), None);
                    let found = auditor.observe(&[tick.input], &tick.after, &[tick.report]).unwrap();
                    broken += 1;
                    caught += usize::from(found.is_some_and(|found| found.invariant == expected));
                }
            }
            let line = format!("`{expected}` caught {caught} of {broken} in {} at a {pace_name}", place.name);
            println!("{line}");
            failures.extend((caught * 100 < broken * LEAST_RATE).then_some(line));
            sampled[2 * pace + usize::from(place.starts[0].cell.is_indoor())] += broken;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(sampled.iter().all(|&count| count >= 20), "too few ticks were broken, outdoors or in: {sampled:?}");
}

/// The point of the nearest wall, post or boulder that is level with the foot's centre and within 3 m of it.
fn nearest_wall(tick: &mut Tick, inspector: &mut Inspector) -> Option<(Vec3, Vec3)> {
    let position = tick.body().position;
    let centre = Mover::HUMAN.foot_at(&position).centre;
    let near = inspector.within(position.cell, Sphere { centre, radius: Fx::int(3) });
    let wall = near.into_iter().find(|near| {
        let is_in_same_space = near.indoors == position.cell.is_indoor() && !matches!(near.hit.owner, Owner::Object(_));
        let is_squarely_beside = (near.plane.distance(centre) - near.distance).abs() < Fx::lit("0.0001");
        is_in_same_space && is_squarely_beside && near.plane.normal.z.abs() < Fx::lit("0.01")
    })?;
    Some((position.origin - wall.plane.normal * wall.distance, wall.plane.normal))
}

#[test]
fn blocked_catches_a_free_walker_that_is_frozen() {
    check(Invariant::Blocked, |tick, _| {
        tick.free_walk()?;
        *tick.body() = tick.was();
        Some(())
    });
}

#[test]
fn blocked_catches_a_free_walker_that_is_stopped_by_a_wall_which_is_not_there() {
    check(Invariant::Blocked, |tick, inspector| {
        // On furniture and on stairs, an edge or a step does lie in the way of most strides.
        let is_on_the_level = |body: Body| {
            let foot = Mover::HUMAN.foot_at(&body.position);
            let near = inspector.within(body.position.cell, Sphere { radius: foot.radius * 3, ..foot });
            let mut floors =
                near.iter().filter(|near| near.hit.polygon.is_some() && near.plane.normal.z > Fx::lit("0.66"));
            floors.all(|floor| floor.plane.distance(foot.centre) < foot.radius + Fx::lit("0.1"))
        };
        let stays_on_the_level = [tick.was(), *tick.body()].into_iter().all(is_on_the_level);
        let attempt = tick.free_walk().filter(|_| stays_on_the_level)?;
        let normal = (attempt.from.origin - attempt.target).horizontal().normalized();
        attempt.outcome.collision_normal = normal;
        *tick.body() = Body { sliding_normal: normal, ..tick.was() };
        Some(())
    });
}

#[test]
fn blocked_catches_a_body_that_is_frozen_in_the_air() {
    check(Invariant::Blocked, |tick, _| {
        let outcome = tick.report.attempt?.outcome;
        let flew = tick.was().contact.is_none() && tick.body().contact.is_none() && tick.was().sliding_normal.is_none();
        *tick.body() = tick.was();
        (flew && outcome.collision_normal.is_none() && tick.was().velocity.max_abs() > Fx::ONE).then_some(())
    });
}

#[test]
fn overlap_catches_a_body_that_is_2_cm_in_a_wall_or_the_ground() {
    let depth = Fx::lit("0.02");
    check(Invariant::Overlap, |tick, inspector| {
        tick.report.attempt?;
        let (on_wall, normal) = nearest_wall(tick, inspector)?;
        tick.move_to(on_wall + normal * (Mover::HUMAN.foot.radius - depth))
    });
    check(Invariant::Overlap, |tick, inspector| {
        tick.report.attempt?;
        let Body { position, contact, .. } = *tick.body();
        let feet = position.origin - Vec3::vertical(depth / contact?.plane.normal.z);
        // A foot that rests on the plane of a step by its rim has some room under it.
        let support = inspector.support(&Objects::default(), &Mover::HUMAN, tick.body())?;
        let under = inspector.within(position.cell, Mover::HUMAN.foot_at(&Position { origin: feet, ..position }));
        let touches = matches!(support.owner, Owner::Terrain(_))
            || under.iter().any(|near| near.hit == support && near.distance < Mover::HUMAN.foot.radius - depth * 3 / 4);
        touches.then(|| tick.move_to(feet))?
    });
}

#[test]
fn pass_through_catches_a_body_that_ends_beyond_a_wall() {
    check(Invariant::PassThrough, |tick, inspector| {
        tick.report.attempt?;
        *tick.body() = tick.was();
        let (on_wall, normal) = nearest_wall(tick, inspector)?;
        let start = tick.body().position;
        // The first place beyond the wall that is sound in itself, so that only the way there gives the body away.
        (3..10).find_map(|quarters| {
            let origin = on_wall - normal * Fx::int(quarters) / Fx::int(4) + Vec3::vertical(Fx::lit("0.05"));
            let rooms =
                (0x100..0x120).map(|index| Position { cell: start.cell.landblock().cell(index), origin, ..start });
            let outdoors = Position { origin, ..start }.rehomed().filter(|_| !start.cell.is_indoor());
            let mut bodies = rooms.filter(|_| start.cell.is_indoor()).chain(outdoors).map(Body::at);
            *tick.body() = bodies.find(|body| inspector.check(&Objects::default(), &Mover::HUMAN, body).is_none())?;
            Some(())
        })
    });
}

#[test]
fn cell_catches_a_body_that_is_left_in_its_old_cell_or_given_the_next() {
    check(Invariant::Cell, |tick, _| {
        tick.report.attempt?;
        let (old, position) = (tick.was().position.cell, &mut tick.after.players[0].body.position);
        let next = position.cell.landblock().cell(position.cell.index() ^ 1);
        position.cell = if old != position.cell && old.is_indoor() == position.cell.is_indoor() { old } else { next };
        Some(())
    });
}

#[test]
fn contact_catches_a_body_that_hovers_and_a_plane_that_is_out_of_place() {
    for (body_rise, plane_rise) in [("0.04", "0"), ("0", "0.04"), ("0.04", "0.04"), ("0.15", "0.15")] {
        check(Invariant::Contact, |tick, inspector| {
            tick.report.attempt?;
            let body = tick.body();
            let contact = body.contact.as_mut().filter(|contact| contact.walkable)?;
            contact.plane.d -= Fx::lit(plane_rise) * contact.plane.normal.z;
            body.position.origin.z += Fx::lit(body_rise);
            let depth = inspector.deepest(&Objects::default(), &Mover::HUMAN, body.position);
            depth.is_none_or(|(depth, _)| depth < Fx::lit("0.01")).then_some(())
        });
    }
}

#[test]
fn rest_catches_a_change_of_one_bit() {
    check(Invariant::Rest, |tick, _| {
        let is_at_rest = tick.report.attempt.is_none() && tick.was().is_grounded() && tick.was().velocity == Vec3::ZERO;
        tick.body().position.origin.y += Fx::from_bits(1);
        (is_at_rest && tick.input == InputFrame::IDLE).then_some(())
    });
}

#[test]
fn restore_catches_a_change_of_one_bit_in_a_move() {
    check(Invariant::Restore, |tick, _| {
        tick.report.attempt?;
        tick.body().velocity.x += Fx::from_bits(1);
        Some(())
    });
}

/// A body outdoors that leaves the world is under the terrain, which `overlap` sees. So is the cell of one indoors.
#[test]
fn a_body_that_drops_out_of_the_world_is_always_caught() {
    for place in places() {
        let mut auditor = Auditor::new(place.world.clone());
        for (_, forward, run_rate) in PACES {
            for mut tick in walks(&place, forward, run_rate).into_iter().step_by(16) {
                let position =
                    Position { origin: tick.was().position.origin - Vec3::int(0, 0, 300), ..tick.was().position };
                *tick.body() = Body::at(position);
                auditor.start(&tick.before);
                let found = auditor.observe(&[tick.input], &tick.after, &[tick.report]).unwrap().unwrap();
                assert!(
                    [Invariant::Overlap, Invariant::Cell, Invariant::Fall, Invariant::Rest].contains(&found.invariant)
                );
            }
        }
    }
}

#[test]
fn stuck_catches_a_body_that_is_left_hanging() {
    let mut hanging = BodySpec::default();
    hanging.mover.gravity = false;
    for place in places() {
        let mut auditor = Auditor::new(place.world.clone());
        for (_, forward, run_rate) in PACES {
            let mut state = walks(&place, forward, run_rate).swap_remove(WALK_TICKS / 2).after;
            let player = &mut state.players[0];
            (player.spec, player.body) = (hanging, Body::at(player.body.position));
            auditor.start(&state);
            assert_eq!(
                auditor.finish().unwrap().map(|found| found.invariant),
                Some(Invariant::Stuck),
                "{}",
                place.name
            );
        }
    }
}
