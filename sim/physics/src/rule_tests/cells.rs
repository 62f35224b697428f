//! Cell sets, and checking the other cells.

use super::scene::*;
use crate::geometry::Sphere;
use crate::probe::{Event, Rule, Verdict};
use crate::world::{CellId, CellSet, EnvCell, World};

fn cell_set(world: &World, seed: CellId, centre: Point) -> (Vec<CellId>, Option<CellId>) {
    let found = world.ask(|view| {
        let mut set = CellSet::default();
        set.search(view, seed, &[Sphere { centre: v(centre), radius: fx(0.5) }]);
        (set.cells().iter().map(|cell| cell.id).collect(), set.containing(seed, v(centre)).map(|cell| cell.id))
    });
    found.unwrap()
}

/// Two rooms that meet at x = 2.5. Neither is on the other's visible list.
fn two_rooms() -> [EnvCell; 2] {
    [
        room(ROOM, [-2.5, -2.5, 0.0], [2.5, 2.5, 5.0], &[(1, Some(NEXT_ROOM))]),
        room(NEXT_ROOM, [2.5, -2.5, 0.0], [7.5, 2.5, 5.0], &[(0, Some(ROOM))]),
    ]
}

/// Two rooms, of which the second has only a wall across the portal, from `bottom` to `top`.
fn walled_rooms(bottom: f64, top: f64) -> World {
    let [first, second] = two_rooms();
    let wall = box_faces([2.5, -2.5, bottom], [3.0, 2.5, top]).swap_remove(0);
    world(indoors(vec![first, with_faces(second, Some(tree(vec![wall])))]))
}

fn other_cell_verdicts(events: &[Event]) -> Vec<Verdict> {
    events
        .iter()
        .filter_map(|event| if let Event::OtherCell { verdict, .. } = event { Some(*verdict) } else { None })
        .collect()
}

#[test]
fn a_sphere_at_a_portal_is_in_both_cells_whatever_the_visible_lists_say() {
    let world = world(indoors(two_rooms().into()));
    assert_eq!(cell_set(&world, ROOM, [-1.0, 0.0, 1.0]), (vec![ROOM], Some(ROOM)));
    assert_eq!(cell_set(&world, ROOM, [2.0, 0.0, 1.0]), (vec![ROOM, NEXT_ROOM], Some(ROOM)));
    assert_eq!(cell_set(&world, ROOM, [2.6, 0.0, 1.0]), (vec![ROOM, NEXT_ROOM], Some(NEXT_ROOM)));
}

#[test]
fn a_sphere_at_a_land_cells_border_is_in_its_neighbour_too() {
    let world = world(yard(HOME, vec![]));
    assert_eq!(cell_set(&world, YARD, [23.8, 12.0, 0.5]), (vec![YARD, HOME.cell(9)], Some(YARD)));
    assert_eq!(cell_set(&world, YARD, [23.8, 23.8, 0.5]).0, [1, 9, 10, 2].map(|index| HOME.cell(index)));
}

#[test]
fn a_further_cell_with_no_objection_changes_nothing() {
    let mut body = standing(ROOM, [2.0, 0.0, 0.0]);
    let (outcome, events) = shove(&world(indoors(two_rooms().into())), &mut body, [0.1, 0.0, 0.0]);
    assert_near(body.position.origin, [2.1, 0.0, 0.005]);
    assert_eq!((outcome.collision_normal, other_cell_verdicts(&events)[0]), (None, Verdict::Ok));
}

#[test]
fn wall_of_the_next_cell_stops_a_body_in_the_air() {
    let mut body = flying(ROOM, [2.0, 0.0, 1.0]);
    let (outcome, events) = shove(&walled_rooms(0.0, 5.0), &mut body, [0.1, 0.0, 0.0]);
    assert_near(body.position.origin, [2.0, 0.0, 1.0]);
    assert!(outcome.hit_environment);
    assert_eq!(outcome.collision_normal, Some(v([-1.0, 0.0, 0.0])));
    assert_eq!(other_cell_verdicts(&events)[0], Verdict::Adjusted);
}

#[test]
fn a_further_cell_that_collides_ends_the_attempt() {
    let mut body = flying(ROOM, [2.0, 0.0, 1.0]);
    let (_, events) = shove(&walled_rooms(2.2, 5.0), &mut body, [0.1, 0.0, 0.0]);
    assert_near(body.position.origin, [2.0, 0.0, 1.0]);
    assert_eq!(other_cell_verdicts(&events), [Verdict::Collided]);
}

#[test]
fn a_further_cell_that_slides_clears_the_contact_plane() {
    // In a doorway, terrain has given a contact plane by the time that the room's lintel meets the head.
    let hall = with_faces(
        room(ROOM, [12.0, 5.0, -1.0], [17.0, 15.0, 5.0], &[(0, None)]),
        Some(tree(vec![box_faces([12.0, 5.0, 1.2], [13.0, 15.0, 5.0]).swap_remove(0)])),
    );
    let porch = crate::world::Building {
        shell: object(Default::default(), [14.0, 10.0, 0.0]),
        portals: vec![crate::world::BuildingPortal { cell: ROOM.index(), portal: 0 }],
    };
    let world = world(crate::world::Contents { cells: vec![hall], buildings: vec![porch], ..yard(HOME, vec![]) });
    let (_, events) = shove(&world, &mut standing(YARD, [11.5, 10.0, 0.0]), [0.1, 0.1, 0.0]);
    let slid =
        events.iter().position(|event| matches!(event, Event::OtherCell { verdict: Verdict::Slid, .. })).unwrap();
    assert_eq!(events[slid - 1], Event::ContactWrite { rule: Rule::SlideAlongSurface, contact: None });
}

#[test]
fn a_further_cell_with_no_tree_or_no_record_is_skipped() {
    let [first, second] = two_rooms();
    for cells in [vec![first.clone(), with_faces(second, None)], vec![first]] {
        let mut body = flying(ROOM, [2.0, 0.0, 1.0]);
        assert!(shove(&world(indoors(cells)), &mut body, [0.1, 0.0, 0.0]).0.ok);
        assert_near(body.position.origin, [2.1, 0.0, 1.0]);
    }
}

#[test]
fn a_step_into_no_cell_is_not_committed() {
    let [first, _] = two_rooms();
    let mut body = flying(ROOM, [2.4, 0.0, 1.0]);
    assert!(!shove(&world(indoors(vec![first])), &mut body, [0.2, 0.0, 0.0]).0.ok);
    assert_near(body.position.origin, [2.4, 0.0, 1.0]);
}
