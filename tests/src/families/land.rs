//! Worlds with terrain.

use super::draft::{Draft, Point, SHAPES, lifted};

/// Where four landblocks meet.
const CORNER: Point = [192.0, 192.0];

/// Props on a slope, where four landblocks meet.
pub fn hillside(draft: &mut Draft) {
    draft.start([177.0, 177.0]);
    draft.table("terrain", "height = 40; rings = 1");
    hill(draft, CORNER, 50.0, [65.0, 115.0], [12.0, 65.0]);
    for _ in 0..32 {
        let at = draft.near(CORNER, 10.0);
        draft.prop("prop", &at, &SHAPES, 1.4);
    }
}

/// Ponds among hills, with props in the water and on its banks.
pub fn ponds(draft: &mut Draft) {
    draft.start([5.0, 5.0]);
    draft.table("terrain", "height = 40");
    for _ in 0..3 {
        hill(draft, [96.0, 96.0], 96.0, [35.0, 95.0], [-12.0, 28.0]);
    }
    for _ in 0..4 {
        let corner = [(); 2].map(|()| 24.0 * draft.between(1.0, 6.99).floor());
        let [x, y] = corner.map(|from| [from, from + draft.one_of(&[0.0, 24.0, 48.0])]);
        let depth = draft.between(0.2, 4.5);
        draft.add("terrain.pond", &format!("x = {x:?}; y = {y:?}; depth = {depth:.2}"));
        for _ in 0..8 {
            let at = draft.near(corner, 14.0);
            draft.prop("prop", &at, &SHAPES, 1.5);
        }
    }
}

/// A gorge with uneven sides, most of them too steep to walk, and a floor of no width.
pub fn valley(draft: &mut Draft) {
    let mut height = |east: u32, north: u32| {
        50.0 + f64::from(east.abs_diff(4).min(2)) * draft.between(16.0, 44.0)
            + f64::from(north) * draft.between(0.0, 3.5)
    };
    let rows: Vec<Vec<_>> = (0..9).map(|north| (0..9).map(|east| height(east, north)).collect()).collect();
    draft.start([96.0, 96.0]);
    draft.table("terrain", "height = 50");
    draft.add("terrain.heights", &format!("at = [0, 0]; rows = {rows:.1?}"));
}

/// Four houses at any heading, one in each of four landblocks, with a cellar, an upper floor and doors on two levels.
pub fn houses(draft: &mut Draft) {
    draft.start(CORNER);
    draft.table("terrain", "height = 40; rings = 1");
    hill(draft, CORNER, 60.0, [110.0, 130.0], [0.0, 0.45]);
    for side in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
        let half = [draft.between(3.0, 4.5), draft.between(3.2, 4.5)];
        // As near the corner as it can be turned, walls and eaves included, without leaving its cell.
        let clear = (half[0] + 0.7).hypot(half[1] + 0.7) + 0.7;
        house(draft, side.map(|sign| CORNER[0] + sign * clear), half);
    }
}

fn house(draft: &mut Draft, at: Point, [east, north]: Point) {
    const CELLAR: f64 = -3.0;
    let (heading, pitch) = (draft.heading(), draft.one_of(&[0, 20, 35, 45, 58]));
    draft.add(
        "building",
        &format!("at = {:.2?}; heading = {heading:.2}; roof = {{ pitch = {pitch} }}", lifted(at, 40.5)),
    );
    let upstairs = draft.between(2.7, 3.5);
    for (floor, height) in [(0.0, upstairs - 0.3), (upstairs, 2.5), (CELLAR, 2.7)] {
        let [x, y] = [east, north].map(|half| [-half, half]);
        draft.add("building.room", &format!("x = {x:.2?}; y = {y:.2?}; floor = {floor:.2}; height = {height:.2}"));
    }

    let (front, balcony, open) = (draft.between(1.05, 2.0), draft.between(1.05, 2.0), draft.coin());
    draft.add(
        "building.doorway",
        &format!("at = [0, -{north:.2}, 0]; width = {front:.2}; door = \"Door\"; open = {open}"),
    );
    draft.add("building.doorway", &format!("at = [0, {north:.2}, {upstairs:.2}]; width = {balcony:.2}"));
    let (width, height, sill) = (draft.between(0.7, 2.0), draft.between(0.7, 1.4), draft.between(0.4, 0.9));
    let window = format!("at = [0, {north:.2}, 0]; width = {width:.2}; height = {height:.2}; sill = {sill:.2}");
    draft.add("building.window", &window);

    let (width, kind) = (draft.between(1.1, 1.8), draft.one_of(&["building.ramp", "building.stairs"]));
    for (x, opening, z, up) in [
        ([-east, width - east], [-2.5, 2.0], [0.0, upstairs], "north"),
        ([east - width, east], [-2.0, 2.5], [CELLAR, 0.0], "south"),
    ] {
        draft.slope(kind, x, [-2.0, 2.0], z, up);
        draft.add("building.floor_opening", &format!("x = {x:.2?}; y = {opening:?}; z = {:.2}", z[1]));
    }
    for floor in [0.0, CELLAR] {
        let at = draft.near([0.0, 0.0], 1.1);
        draft.prop("building.prop", &lifted(at, floor), &SHAPES, 0.6);
    }
    draft.character("building.character", &[0.0, 0.0, upstairs]);
}

/// Adds a hill within `reach` of `middle`, with a radius and a height from these ranges.
fn hill(draft: &mut Draft, middle: Point, reach: f64, radii: [f64; 2], heights: [f64; 2]) {
    let at = draft.near(middle, reach);
    let [radius, height] = [radii, heights].map(|[least, most]| draft.between(least, most));
    draft.add("terrain.hill", &format!("at = {at:.2?}; radius = {radius:.2}; height = {height:.2}"));
}
