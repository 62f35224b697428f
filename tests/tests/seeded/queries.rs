//! Questions about the world, from places near its solids.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::tick::{can_use, eye_ray};
use doorstep_physics::world::{CellLookup, FLOOR_REACH, UseRange};
use doorstep_sim::{Body, BodySpec, Fx, Mover, Object, ObjectId, Objects, Position, State, Streamer, Vec3};

use super::dice::Dice;
use super::*;

const PLACES: u32 = 5000;

fn ask_everywhere(world: &Arc<dyn WorldSource>, home: LandblockId) -> Answers {
    let (mut dice, mut answers, mut streamer) =
        (Dice::new(&**world, home), Answers::default(), Streamer::new(world.clone()));
    for _ in 0..PLACES {
        let (near, metres) = (dice.place(), dice.one_of(&[1, 1, 4, 150]));
        let at = dice.place_near(&near, metres);
        look_around(&mut streamer, &Objects::UNTOUCHED, &at, &mut dice, &mut answers);
        // A long ray at a solid, which may begin in another landblock.
        let ray = eye_ray(&at, near.origin_in(at.cell));
        answers
            .note("long rays", streamer.with(|world| world.cast_ray(&Objects::UNTOUCHED, at.cell, &ray, Fx::int(250))));
        answers.note("terrain", streamer.with(|world| world.terrain_at(&at)));
        let stale = Position { origin: at.origin + dice.vector(3), ..at };
        answers.note("cells", streamer.with(|world| world.locate(&stale)));
        let visible = streamer
            .with(|world| Ok(world.visible_cells(at.cell)?.map(|(cells, outside)| (Vec::from_iter(cells), outside))));
        answers.note("visible cells", visible);
        let foot = Mover::HUMAN.foot_at(&at).moved(Vec3::vertical(dice.centimetres(-60, 20)));
        answers
            .note("floors of rooms", streamer.ask(|view| view.cell(at.cell)?.indoor?.floor_below(&foot, FLOOR_REACH)));
    }
    answers
}

fn look_around(streamer: &mut Streamer, objects: &Objects, at: &Position, dice: &mut Dice, answers: &mut Answers) {
    let toward = at.origin + dice.vector(5) + Vec3::UP;
    let (ray, range) = (eye_ray(at, toward), dice.centimetres(100, 3000));
    answers.note("picks", streamer.with(|world| world.pick(objects, at.cell, &ray, range)));
    answers.note("cameras", streamer.with(|world| world.place_camera(objects, at, toward)));
    answers.note("floors", streamer.with(|world| world.find_floor(objects, at, range / 8)));
    let solids = streamer.with(|world| world.solids_near(objects, at.cell, &Aabb::around([at.origin, toward])));
    answers.note("solids", solids.map(|solids| Vec::from_iter(solids.iter().map(|solid| solid.owner))));
}

/// Asks about the object `id`, and about what can be seen from `at` among the objects of `state`.
pub fn ask_about_objects(
    streamer: &mut Streamer,
    state: &State,
    (id, at): (ObjectId, &Position),
    dice: &mut Dice,
    answers: &mut Answers,
) {
    look_around(streamer, &state.objects, at, dice, answers);
    let about = streamer.ask(|view| {
        let object = state.object(view, id)?;
        let is_usable = can_use(view, &state.objects, &state.players[0], object);
        Some((object.flags(), object.pick_sphere, view.cells_of(object), view.size_of(object), is_usable))
    });
    answers.note("objects", about);
}

#[test]
fn in_the_village() {
    ask_everywhere(&village("3"), MIDDLE).assert_are(
        "cameras 5000 928f64ef
         cells 5000 ded07a43
         floors 5000 f42e7062
         floors of rooms 5000 4f60ee55
         long rays 5000 cb874665
         picks 5000 bb261c99
         solids 5000 baed9a98
         terrain 5000 e98d851a
         visible cells 5000 998c7a26",
    );
}

#[test]
fn in_the_town() {
    ask_everywhere(&dat_world("tests/data/town"), MIDDLE).assert_are(
        "cameras 5000 79265146
         cells 5000 cc3c0fda
         floors 5000 2b5c4738
         floors of rooms 5000 733db9ca
         long rays 5000 c9c030be
         picks 5000 1a5473ee
         solids 5000 67c04242
         terrain 5000 8f0aedf9
         visible cells 5000 20d16b94",
    );
}

#[test]
fn in_the_woods() {
    ask_everywhere(&dat_world("tests/data/woods"), LandblockId(0x80C3)).assert_are(
        "cameras 5000 cfbf87c3
         cells 5000 e3e65c96
         floors 5000 8a4963d0
         floors of rooms 5000 84a6c842
         long rays 5000 6d5e5c12
         picks 5000 f5316a3b
         solids 5000 862fd0d5
         terrain 5000 026a2890
         visible cells 5000 07e0c495",
    );
}

#[test]
fn of_no_world() {
    let (mut dice, mut answers) = (Dice::new(&*village("3"), MIDDLE), Answers::default());
    for _ in 0..PLACES {
        let [north, east] =
            [["N", "S"], ["E", "W"]].map(|way| format!("{:.2}{}", dice.centimetres(0, 10_500), dice.one_of(&way)));
        let place = format!("{north}, {east}{}", dice.one_of(&["", ", 12.5Z", " -9000 Z"])).parse::<Position>();
        answers.note("map coordinates", (&place, place.as_ref().ok().map(Position::map_coordinates)));
        let far = dice.vector(10_000);
        answers.note("locations", format!("0xA9B40100 [{} {} {}]", far.x, far.y, far.z).parse::<Position>());

        let (at, [distance, radius, height]) = (dice.place(), [(); 3].map(|()| dice.centimetres(0, 200)));
        let player = Object::player(BodySpec { scale: dice.centimetres(50, 200), ..BodySpec::default() }, Body::at(at));
        let (range, used) =
            (UseRange { distance, radius, height }, Position { origin: at.origin + dice.vector(3), ..at });
        answers.note("use ranges", (range.distance_from(&player, &used), range.reach(player.spec.scale)));
    }
    answers.assert_are(
        "locations 5000 3da8b853
         map coordinates 5000 051c3c27
         use ranges 5000 74caedc5",
    );
}
