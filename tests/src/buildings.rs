//! Valid buildings from arbitrary bytes, made through the builder that world files use.
//!
//! Each is a grid of rooms joined in one winding line, perhaps with a cellar and an upper floor. None has a pit, and a
//! human body can follow [`Generated::route`] through every room.

use arbitrary::{Arbitrary, Result, Unstructured};
use doorstep_formats::plan::{
    Building, Direction, FloorOpening, Land, Layout, Opening, Place, Plan, Prop, Roof, Room, Shape, Slope,
};
use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Frame, Rotation};
use doorstep_sim::{Angle, CellId, Fx, Position, Vec3, WorldFile, WorldSource};

/// The level floor at each end of a ramp or stairs, in centimetres.
const LANDING: i32 = 120;
/// How far from a wall the route passes, in centimetres.
const CLEAR: i32 = 60;
/// How much longer than its slope a floor opening is, in centimetres.
const HEADROOM: i32 = 60;

/// A building, or a dungeon, and a way through it.
#[derive(Clone, Debug)]
pub struct Generated {
    /// What a world file would say of it.
    pub plan: Plan,
    /// Points of the plan's landblock, each of which is a straight walk from the last, with the room that each is in.
    pub route: Vec<(Vec3, CellId)>,
}

impl Generated {
    /// The world that the plan builds, and the start of its route.
    ///
    /// # Panics
    /// If the builder refuses the plan, which is a fault of the builder or of this generator.
    pub fn build(&self) -> (WorldFile, Position) {
        let world = self.plan.build().unwrap_or_else(|error| panic!("{error}"));
        let start = world.start().expect("every plan has a start");
        (world, start)
    }
}

/// A box in centimetres: x, y and z, each from and to.
type Extent = [[i32; 2]; 3];

fn metres(centimetres: i32) -> Fx {
    Fx::int(centimetres) / 100
}

fn space(extent: Extent) -> Aabb {
    Aabb::around([0, 1].map(|end| Vec3::from(extent.map(|span| metres(span[end])))))
}

fn place(x: i32, y: i32) -> Place {
    Place { z: Some(Fx::ZERO), ..Place::at(metres(x), metres(y)) }
}

#[derive(Default)]
struct Draft {
    layout: Layout,
    /// Each point, and the number of its room.
    route: Vec<([i32; 3], usize)>,
}

impl<'a> Arbitrary<'a> for Generated {
    fn arbitrary(u: &mut Unstructured<'a>) -> Result<Self> {
        let is_dungeon = u.ratio(1, 5)?;
        let rooms = grid(u)?;
        let mut draft = Draft::default();
        draft.layout.rooms.extend(rooms.iter().map(|&(room, _)| Room::new(space(room))));
        let [[_, east], [south, _], _] = rooms[0].0;
        if !is_dungeon {
            draft.layout.doorways.push(doorway(u, east - 90, south)?);
        }
        draft.route.push(([east - 90, south + CLEAR, 0], 0));
        let mut storeys = [u.arbitrary::<bool>()?.then_some(false), u.arbitrary::<bool>()?.then_some(true)];
        for (number, &(room, is_west)) in rooms.iter().enumerate() {
            let [[west, east], [south, north], _] = room;
            let hub = ([east - 90, (south + north) / 2, 0], number);
            draft.route.push(hub);
            match storeys.iter_mut().filter(|_| is_west).find_map(Option::take) {
                Some(is_above) => draft.add_storey(u, room, number, is_above)?,
                None if u.arbitrary()? => draft.layout.props.push(corner_prop(u, west, north)?),
                None => {}
            }
            if is_west && !is_dungeon && u.arbitrary()? {
                draft.layout.windows.push(Opening::window(place(west, north - LANDING / 2)));
            }
            draft.route.push(hub);
            if let Some(&(next, _)) = rooms.get(number + 1) {
                draft.join(u, room, next, number)?;
            }
        }

        let Draft { mut layout, route } = draft;
        let mut plan = Plan::default();
        let mut frame = Frame::IDENTITY;
        let mut start = place(east - 90, south + CLEAR);
        if is_dungeon {
            plan.layout = layout;
        } else {
            // In the middle of a land cell, it fits however it is turned.
            let [x, y] = [u.int_in_range(0..=7)?, u.int_in_range(0..=7)?].map(|square| Fx::int(24 * square + 12));
            let (heading, ground) = (Angle(u.arbitrary()?), Fx::int(u.int_in_range(-500..=500)?));
            frame = Frame { origin: Vec3::new(x, y, ground + metres(2)), rotation: Rotation::from_heading(heading) };
            let outside = frame.to_parent(Vec3::new(start.x, metres(south - 150), Fx::ZERO));
            start = Place { heading, ..Place::at(outside.x, outside.y) };
            let mut building = Building::new(Place { heading, ..Place::at(x, y) }, std::mem::take(&mut layout));
            building.wall = metres(u.int_in_range(25..=45)?);
            building.roofs.push(Roof { pitch: Some(Fx::int(u.int_in_range(0..=47)?)), ..Roof::default() });
            plan.buildings.push(building);
            plan.terrain = Some(Land { height: ground, ..Land::default() });
        }
        plan.start = Some(start);
        let cell = |room: usize| plan.landblock.cell(CellId::FIRST_INDOOR + room as u16);
        let route = route.into_iter().map(|(point, room)| (frame.to_parent(point.map(metres).into()), cell(room)));
        Ok(Self { route: route.collect(), plan })
    }
}

/// The ground floor's rooms from the south-east one on, each next to the last, and whether each is in the west column.
fn grid(u: &mut Unstructured<'_>) -> Result<Vec<(Extent, bool)>> {
    // Rooms that touch have bare portals, and others have doorways that are cells.
    let (gap, height) = (*u.choose(&[30, 0, 5, 50])?, u.int_in_range(240..=280)?);
    let mut spans = |most: usize, sizes: std::ops::RangeInclusive<i32>| {
        let mut next = -650;
        let count = u.int_in_range(1..=most)?;
        let span = |_| {
            let span = [next, next + u.int_in_range(sizes.clone())?];
            next = span[1] + gap;
            Ok(span)
        };
        (0..count).map(span).collect::<Result<Vec<_>>>()
    };
    let (columns, rows) = (spans(3, 340..=410)?, spans(2, 560..=640)?);
    let mut rooms = Vec::new();
    for (row, &y) in rows.iter().enumerate() {
        let in_row = columns.iter().map(|&x| ([x, y, [0, height]], x == columns[0]));
        if row == 0 { rooms.extend(in_row.rev()) } else { rooms.extend(in_row) }
    }
    Ok(rooms)
}

fn doorway(u: &mut Unstructured<'_>, x: i32, y: i32) -> Result<Opening> {
    let (width, height) = (metres(u.int_in_range(110..=180)?), metres(u.int_in_range(200..=240)?));
    Ok(Opening { width, height, ..Opening::doorway(place(x, y)) })
}

/// A prop that touches both walls of a north-west corner, so that no body can fall behind it.
fn corner_prop(u: &mut Unstructured<'_>, west: i32, north: i32) -> Result<Prop> {
    let (half, height) = (u.int_in_range(10..=40)?, metres(u.int_in_range(10..=200)?));
    let radius = metres(half);
    let shapes =
        [Shape::Box(Vec3::new(radius * 2, radius * 2, height)), Shape::Cylinder(radius, height), Shape::Sphere(radius)];
    Ok(Prop::new(place(west + half, north - half), *u.choose(&shapes)?))
}

impl Draft {
    fn join(
        &mut self,
        u: &mut Unstructured<'_>,
        [x, y, _]: Extent,
        [next_x, next_y, _]: Extent,
        number: usize,
    ) -> Result<()> {
        let (near, far) = if y == next_y {
            let at = (y[0] + y[1]) / 2 + u.int_in_range(-80..=80)?;
            let (near, far, way) = if next_x[0] > x[0] { (x[1], next_x[0], 1) } else { (x[0], next_x[1], -1) };
            self.layout.doorways.push(doorway(u, near, at)?);
            ([near - CLEAR * way, at, 0], [far + CLEAR * way, at, 0])
        } else {
            self.layout.doorways.push(doorway(u, x[1] - 90, y[1])?);
            ([x[1] - 90, y[1] - CLEAR, 0], [x[1] - 90, next_y[0] + CLEAR, 0])
        };
        self.route.extend([(near, number), (far, number + 1)]);
        Ok(())
    }

    /// Adds a room above or below `room`, with a ramp or stairs along the west wall, and a trip there and back.
    fn add_storey(&mut self, u: &mut Unstructured<'_>, room: Extent, number: usize, is_above: bool) -> Result<()> {
        let [[west, east], [south, north], [_, height]] = room;
        let rise = height + u.int_in_range(10..=40)?;
        let floor = if is_above { rise } else { -rise };
        let other = self.layout.rooms.len();
        self.layout.rooms.push(Room::new(space([[west, east], [south, north], [floor, floor + height]])));

        let (x, y) = ([west, west + u.int_in_range(120..=160)?], [south + LANDING, north - LANDING]);
        let (z, rises_north) = ([floor.min(0), floor.max(0)], u.arbitrary::<bool>()?);
        let up = if rises_north { Direction::North } else { Direction::South };
        let steps = u.arbitrary::<bool>()?.then_some(u.int_in_range(10..=18)?);
        let slopes = if steps.is_some() { &mut self.layout.stairs } else { &mut self.layout.ramps };
        slopes.push(Slope { space: space([x, y, z]), up, course: None, steps, colour: None });
        // Going down, a body's head moves on before its feet drop, so the opening reaches past the foot of the slope.
        let y = if rises_north { [y[0] - HEADROOM, y[1]] } else { [y[0], y[1] + HEADROOM] };
        self.layout.floor_openings.push(FloorOpening { x: x.map(metres), y: y.map(metres), z: Some(metres(z[1])) });

        let (mut here, mut there) = (south + CLEAR, north - CLEAR);
        if rises_north != is_above {
            (here, there) = (there, here);
        }
        let (beside, at_foot) = (([east - 90, here, 0], number), ([(x[0] + x[1]) / 2, here, 0], number));
        self.route.extend([beside, at_foot, ([(x[0] + x[1]) / 2, there, floor], other), at_foot, beside]);
        Ok(())
    }
}
