//! Rules that show only in the working state of a move.

use super::moving_body::Located;
use super::state::{Graze, Surface, Transition};
use super::support::{Foothold, Support};
use super::{Body, Mover, Others, Surroundings};
use crate::geometry::Sphere;
use crate::math::Vec3;
use crate::probe::{Quiet, Verdict};
use crate::query::FOOT;
use crate::rule_tests::scene::*;
use crate::world::{Contents, ObjectId, Objects, Owner, Solid, WALKABLE_NORMAL_Z};

/// Runs `test` on a move that has taken over `body` and is trying the position `offset` further on.
fn moving(contents: Contents, body: Body, offset: Point, test: impl FnOnce(&mut Transition<'_, '_, Quiet>)) {
    let (objects, mut quiet) = (Objects::default(), Quiet);
    let asked = world(contents).ask(|view| {
        let start = Located::new(view, body.position);
        let mut transition = Transition::new(Surroundings::alone(view, &objects), &Mover::HUMAN, start, &mut quiet);
        transition.support = Support::of(&body);
        transition.body.shift(v(offset));
        test(&mut transition);
    });
    asked.unwrap();
}

#[test]
fn asking_for_support_halves_the_reach_for_good_and_leaves_the_body_where_it_is() {
    // The foot's centre is 0.2 m beyond the floor: within half its radius, but not within a quarter.
    moving(
        indoors(vec![room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[(1, None)])]),
        standing(ROOM, [5.0, 2.0, 0.0]),
        [0.2, 0.0, 0.0],
        |moving| {
            let cell = moving.body.trial.cell.unwrap();
            let space = cell.landblock.room(&cell).faces.as_ref().unwrap();
            let polygon = space.tree.polygons().iter().find(|polygon| polygon.plane().normal == Vec3::UP).unwrap();
            moving.support.foothold = Some(Foothold { polygon, space, foot: moving.body.sphere(FOOT) });
            let trial = moving.body.trial.position;
            for expected in [0.24, 0.12] {
                assert!(moving.is_supported(WALKABLE_NORMAL_Z));
                assert!((moving.support.foothold.unwrap().foot.radius - fx(expected)).abs() < fx(0.000_001));
                assert_eq!(moving.trace.rules_fired().contains(crate::probe::Rule::CheckSupport), expected < 0.2);
            }
            assert_eq!(moving.body.trial.position, trial);
        },
    );
}

#[test]
fn a_collision_in_the_bodys_own_cell_cancels_a_pending_graze() {
    moving(
        indoors(vec![room(ROOM, [0.0, 0.0, 0.0], [5.0, 5.0, 3.0], &[])]),
        standing(ROOM, [4.5, 2.0, 0.0]),
        [0.1, 0.0, 0.0],
        |moving| {
            moving.graze = Some(Graze { sphere: FOOT, normal: Vec3::UP });
            assert_eq!(moving.insert(3), Verdict::Collided);
            assert!(moving.graze.is_none());
        },
    );
}

#[test]
fn a_ceiling_parallel_to_the_floor_refuses_the_move() {
    moving(yard(HOME, vec![]), standing(YARD, [10.0, 10.0, 0.0]), [0.1, 0.0, 0.0], |moving| {
        assert_eq!(moving.slide(FOOT, -Vec3::UP), Verdict::Collided);
        assert_near(moving.response.collision_normal.unwrap(), [-1.0, 0.0, 0.0]);
    });
}

#[test]
fn a_landing_is_refused_by_a_sphere_that_only_the_head_can_meet() {
    // The foot moves level and 0.875 m lower, so its line never comes near enough to the ball.
    moving(yard(HOME, vec![]), flying(YARD, [10.0, 10.0, 1.0]), [0.3, 0.0, 0.0], |moving| {
        moving.begin_landing(Vec3::UP);
        let surface = Surface { cell: YARD, owner: Owner::Static(HOME, 0), part: 0 };
        let ball = Sphere { centre: v([10.8, 10.0, 2.35]), radius: fx(0.1) };
        assert_eq!(moving.test_sphere(surface, &ball), Verdict::Collided);
    });
}

#[test]
fn an_ethereal_body_that_lands_in_another_forgets_its_collision_normal() {
    let (mover, position) = (Mover { ethereal: true, ..Mover::HUMAN }, flying(YARD, [10.0, 10.0, 1.0]).position);
    let crowd = [Solid::of_body(ObjectId::of_player(1), &Mover::HUMAN, &position)];
    let (objects, mut quiet) = (Objects::default(), Quiet);
    let normal = world(yard(HOME, vec![])).ask(|view| {
        let around = Surroundings::among(view, &objects, Others::all(&crowd));
        let mut moving = Transition::new(around, &mover, Located::new(view, position), &mut quiet);
        moving.response.collision_normal = Some(Vec3::UP);
        moving.begin_landing(Vec3::UP);
        assert_eq!(moving.test_cells(1), Verdict::Ok);
        moving.response.collision_normal
    });
    assert_eq!(normal, Ok(None));
}
