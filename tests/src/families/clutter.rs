//! Rooms full of things.

use super::draft::{Draft, SHAPES, Shape, lifted, toward};

pub fn boxes(draft: &mut Draft) {
    lumber_room(draft, &[Shape::Box]);
}

pub fn cones(draft: &mut Draft) {
    lumber_room(draft, &[Shape::Cone]);
}

pub fn cylinders(draft: &mut Draft) {
    lumber_room(draft, &[Shape::Cylinder]);
}

pub fn spheres(draft: &mut Draft) {
    lumber_room(draft, &[Shape::Sphere]);
}

pub fn mixed_props(draft: &mut Draft) {
    lumber_room(draft, &SHAPES);
}

/// Props that lean on each other and on the walls, under a ceiling that may be too low to stand on them.
fn lumber_room(draft: &mut Draft, shapes: &[Shape]) {
    let (middle, height) = ([7.0, 7.0], draft.between(2.6, 5.2));
    draft.room([14.0, 14.0], height);
    for _ in 0..34 {
        let at = draft.near(middle, 6.2);
        // The start is in the middle.
        if (at[0] - middle[0]).hypot(at[1] - middle[1]) > 2.2 {
            draft.prop("prop", &lifted(at, 0.0), shapes, 1.0);
        }
    }
}

/// Ramps and shelves with no thickness, at any heading.
pub fn planks(draft: &mut Draft) {
    draft.room([12.0, 12.0], 5.0);
    for middle in [[3.0, 3.0], [3.0, 9.0], [9.0, 3.0], [9.0, 9.0]] {
        let (heading, half_length, half_width) = (draft.heading(), draft.between(0.8, 2.3), draft.between(0.2, 1.1));
        let low = if draft.coin() { draft.between(0.1, 1.4) } else { 0.0 };
        let high = low + if draft.coin() { draft.between(0.4, 2.8) } else { 0.05 };
        let corner = |along: f64, across: f64| {
            let point = toward(toward(middle, heading, along * half_length), heading + 90.0, across * half_width);
            lifted(point, if along > 0.0 { high } else { low })
        };
        draft.polygon([corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)], true);
    }
}

/// Small rooms on different levels, with narrow doorways, doors, furniture and people.
pub fn warren(draft: &mut Draft) {
    const SIZE: f64 = 4.0;
    const PITCH: f64 = 4.3;
    let floors: [[f64; 3]; 4] = std::array::from_fn(|_| std::array::from_fn(|_| draft.between(0.0, 0.58)));
    for (column, row) in (0..4).flat_map(|column| (0..3).map(move |row| (column, row))) {
        let ([west, south], floor) = ([column, row].map(|index| index as f64 * PITCH), floors[column][row]);
        let ([x, y], height) = ([west, south].map(|from| [from, from + SIZE]), draft.between(2.9, 3.6));
        draft.add("room", &format!("x = {x:.2?}; y = {y:.2?}; floor = {floor:.2}; height = {height:.2}"));
        if column > 0 {
            let along = draft.between(1.0, 3.0);
            narrow_doorway(draft, [west, south + along, floor], floors[column - 1][row]);
        }
        if row > 0 {
            let along = draft.between(1.0, 3.0);
            narrow_doorway(draft, [west + along, south, floor], floors[column][row - 1]);
        }
        // The first room has the start.
        if column + row > 0 {
            let [prop, character] = [(); 2].map(|()| draft.near([west + SIZE / 2.0, south + SIZE / 2.0], 1.5));
            draft.prop("prop", &prop, &SHAPES, 0.7);
            draft.character("character", &character);
        }
    }
}

fn narrow_doorway(draft: &mut Draft, at: [f64; 3], floor_beyond: f64) {
    let (sill, width, height) = ((floor_beyond - at[2]).max(0.0), draft.between(0.98, 1.6), draft.between(1.88, 2.25));
    let door = draft.one_of(&["", "", "", "; door = \"Door\"", "; door = \"Door\"; open = true"]);
    draft.add("doorway", &format!("at = {at:.2?}; sill = {sill:.2}; width = {width:.2}; height = {height:.2}{door}"));
}
