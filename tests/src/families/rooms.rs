//! Rooms whose own walls, ceilings and slopes are awkward.

use super::draft::{Draft, Point, Shape, lifted, toward};

/// Partitions that meet the walls at 6° to 65°.
pub fn acute_corners(draft: &mut Draft) {
    let height = draft.between(2.5, 4.0);
    draft.room([12.0, 12.0], height);
    for (root, along_the_wall) in [([1.0, 0.0], 0.0), ([11.0, 12.0], 180.0)] {
        let angle = draft.between(6.0, 65.0);
        let length = (4.5 / angle.to_radians().sin()).min(9.0);
        draft.wall(root, toward(root, along_the_wall + angle, length), height, true);
    }
}

/// A roof that slopes down to the floor or near it, over low furniture.
pub fn attic(draft: &mut Draft) {
    let (eaves, ridge) = (draft.between(0.0, 1.7), draft.between(2.2, 4.2));
    draft.room([8.0, 8.0], ridge);
    for side in [0.0, 8.0] {
        draft.polygon([[side, 0.0, eaves], [side, 8.0, eaves], [4.0, 8.0, ridge], [4.0, 0.0, ridge]], true);
    }
    for y in [1.2, 6.8] {
        let (x, heading) = (draft.between(1.0, 7.0), draft.heading());
        let size = [2.0, 1.1, 1.0].map(|most| draft.between(0.3, most));
        draft.add("prop", &format!("at = [{x:.2}, {y}, 0]; heading = {heading:.2}; box = {size:.2?}"));
    }
}

/// Shelves and plinths from 4 cm deep, along the walls of a high room, and a beam across it.
pub fn ledges(draft: &mut Draft) {
    draft.room([10.0, 10.0], 7.0);
    for wall in (0..4).cycle().take(12) {
        let (depth, from, top) = (draft.between(0.04, 0.75), draft.between(0.0, 7.0), draft.between(0.25, 4.2));
        let along = [from, (from + draft.between(0.8, 4.0)).min(10.0)];
        let out = if wall < 2 { [0.0, depth] } else { [10.0 - depth, 10.0] };
        let z = [draft.one_of(&[0.0, top - 0.15]), top];
        if wall % 2 == 0 { draft.block(along, out, z) } else { draft.block(out, along, z) }
    }
    let (width, top) = (draft.between(0.08, 0.45), draft.between(0.4, 2.6));
    draft.block([0.0, 10.0], [3.0, 3.0 + width], [top - 0.2, top]);
}

/// Ramps and stairs that lead up to a ceiling with a beam.
pub fn low_ceiling(draft: &mut Draft) {
    let height = draft.between(2.2, 4.2);
    draft.start([1.0, 1.0]);
    draft.room([12.0, 10.0], height);
    for south in [0.5, 3.5, 6.5] {
        let (length, width, rise) =
            (draft.between(2.4, 6.0), draft.between(0.9, 2.5), draft.between(0.4, height - 0.1));
        let (kind, up) = (draft.one_of(&["ramp", "stairs"]), draft.one_of(&["east", "west"]));
        draft.slope(kind, [3.0, 3.0 + length], [south, south + width], [0.0, rise], up);
    }
    let beam = draft.between(3.0, 9.0);
    draft.block([beam, beam + 0.3], [0.0, 10.0], [height - 0.3, height]);
}

/// A room with no right angle, around two pillars with none.
pub fn slanted_walls(draft: &mut Draft) {
    draft.start([7.0, 7.0]);
    draft.room([14.0, 14.0], 4.0);
    let sides = draft.one_of(&[5, 6, 7, 8, 9]);
    ring_of_walls(draft, [7.0, 7.0], 6.5, sides, true);
    for x in [4.8, 9.2] {
        let (radius, sides) = (draft.between(0.3, 1.2), draft.one_of(&[3, 4, 5, 6]));
        ring_of_walls(draft, [x, 7.0], radius, sides, false);
    }
}

fn ring_of_walls(draft: &mut Draft, middle: Point, radius: f64, sides: u32, two_sided: bool) {
    let first = draft.heading();
    let corner = |index| {
        let share = (f64::from(index) + draft.between(-0.25, 0.25)) / f64::from(sides);
        toward(middle, first + 360.0 * share, radius)
    };
    let corners: Vec<_> = (0..sides).map(corner).collect();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        draft.wall(from, to, 4.0, two_sided);
    }
}

/// Square treads that wind round a post.
pub fn spiral(draft: &mut Draft) {
    let (post, rise, turn) = ([4.0, 4.0], draft.between(0.17, 0.5), draft.between(16.0, 36.0));
    let (radius, half_width) = (draft.between(1.2, 2.0), draft.between(0.4, 0.75));
    let thickness = draft.one_of(&[0.1, 0.17, rise]);
    draft.start([0.8, 0.8]);
    draft.room([8.0, 8.0], 9.0);
    for tread in (1..=(6.0 / rise) as u32).map(f64::from) {
        let [x, y] = toward(post, turn * tread, radius).map(|middle| [middle - half_width, middle + half_width]);
        draft.block(x, y, [(rise * tread - thickness).max(0.0), rise * tread]);
    }
    let girth = draft.between(0.15, 0.65);
    draft.add("prop", &format!("at = {:.2?}; cylinder = [{girth:.2}, 9]", lifted(post, 0.0)));
}

/// Two ramps of 30° to 75° that face each other, with a gap between their feet or none, and perhaps a prop in it.
pub fn v_of_ramps(draft: &mut Draft) {
    draft.start([1.0, 1.0]);
    draft.room([12.0, 10.0], 7.0);
    let gap = if draft.coin() { draft.between(0.1, 0.9) } else { 0.0 };
    for up in ["west", "east"] {
        let run = draft.between(0.8, 3.0);
        let rise = (run * draft.between(30.0, 75.0).to_radians().tan()).min(5.0);
        let west = if up == "west" { 6.0 - run } else { 6.0 + gap };
        draft.slope("ramp", [west, west + run], [2.0, 8.0], [0.0, rise], up);
    }
    if draft.coin() {
        draft.prop("prop", &[6.0, 7.0, 0.0], &[Shape::Box, Shape::Sphere], 0.8);
    }
}
