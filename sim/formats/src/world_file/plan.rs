//! What a world file says, as plain data. Tests and fuzzers fill these in and call [`Plan::build`].
//!
//! Each list is one array of tables in the file, so a mistake in either is named by the same path. Lengths are in
//! metres. Rooms, openings and fixtures are rounded to 0.1 mm, so that sums which look equal are.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::world::{CellId, LandblockId};

use crate::Colour;

/// From and to, along one axis.
pub type Span = [Fx; 2];

/// A whole world.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The landblock from whose south-west corner everything is measured.
    pub landblock: LandblockId,
    /// The terrain. Without terrain a dungeon has no ground, and any other world is level at height 0.
    pub terrain: Option<Land>,
    /// Shapes that props and objects use by name.
    pub models: Vec<Model>,
    /// At most one to a land cell.
    pub buildings: Vec<Building>,
    /// What belongs to no building. Its rooms make a dungeon.
    pub layout: Layout,
    /// Where a player begins. Without it, that is the middle of the first room, or of the landblock.
    pub start: Option<Place>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            landblock: LandblockId(0xA9B4),
            terrain: None,
            models: Vec::new(),
            buildings: Vec::new(),
            layout: Layout::default(),
            start: None,
        }
    }
}

/// A point and a heading, in the frame of the building that lists it, or else of the plan's landblock.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Eastward.
    pub x: Fx,
    /// Northward.
    pub y: Fx,
    /// The height. If none is given, the place is on the floor there that is nearest to height 0, or else on the
    /// ground.
    pub z: Option<Fx>,
    /// Clockwise from north.
    pub heading: Angle,
    /// The cell of a pasted location. The point is then in that cell's landblock.
    pub cell: Option<CellId>,
}

impl Place {
    /// On the floor or the ground, facing north.
    pub fn at(x: Fx, y: Fx) -> Self {
        Self { x, y, ..Self::default() }
    }
}

/// The terrain. Its vertices are 24 m apart, and its lists apply in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct Land {
    /// The terrain's height wherever nothing else applies.
    pub height: Fx,
    /// How many rings of landblocks surround the plan's own.
    pub rings: u8,
    /// What keeps a body from leaving.
    pub rim: Rim,
    /// The colour of dry, gentle ground.
    pub colour: Option<Colour>,
    /// Rounded rises, or hollows.
    pub hills: Vec<Hill>,
    /// Patches, each of which raises its vertices by its amount.
    pub banks: Vec<Patch>,
    /// Patches, each of which puts its vertices at its amount.
    pub levels: Vec<Patch>,
    /// Patches, each of which wets its vertices and lowers them by its amount.
    pub ponds: Vec<Patch>,
    /// Heights given vertex by vertex.
    pub grids: Vec<Grid>,
}

/// How the terrain ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rim {
    /// A further ring of landblocks of open sea, which cannot be entered.
    #[default]
    Sea,
    /// The outermost land cells rise too steeply to climb.
    Cliff,
    /// The terrain just ends.
    None,
}

/// A rounded rise.
#[derive(Clone, Copy, Debug)]
pub struct Hill {
    /// The x and y of its top.
    pub at: [Fx; 2],
    /// How far from its centre the hill ends.
    pub radius: Fx,
    /// The height that the hill adds at its top.
    pub height: Fx,
}

/// The terrain vertices within a rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// West to east.
    pub x: Span,
    /// South to north.
    pub y: Span,
    /// A height or a depth.
    pub amount: Fx,
}

/// Terrain heights, laid out as on a map.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The x and y of its south-west vertex.
    pub at: [Fx; 2],
    /// North to south, each from west to east.
    pub rows: Vec<Vec<Fx>>,
}

/// Rooms, with a shell around those above ground.
#[derive(Clone, Debug)]
pub struct Building {
    /// Where the building's frame lies. Without a z, height 0 is 2 cm above the terrain.
    pub place: Place,
    /// How far the shell stands outside the rooms.
    pub wall: Fx,
    /// The colour of the shell's walls.
    pub colour: Colour,
    /// The colour of a timber frame, which is only drawn.
    pub timber: Option<Colour>,
    /// The colour of the roofs.
    pub roof_colour: Colour,
    /// Without any, one covers the highest rooms.
    pub roofs: Vec<Roof>,
    /// What the building holds, in its own frame.
    pub layout: Layout,
}

impl Building {
    /// A plain building.
    pub fn new(place: Place, layout: Layout) -> Self {
        let (colour, roof_colour) = ([226, 214, 188, 255], [150, 74, 54, 255]);
        Self { place, wall: Fx::lit("0.3"), colour, timber: None, roof_colour, roofs: Vec::new(), layout }
    }
}

/// A gabled roof, which rests on the highest room under it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Roof {
    /// The x and y that it covers, measured inside the walls. Without them, the highest rooms.
    pub over: Option<[Span; 2]>,
    /// Whether the ridge runs along x. Without it, the ridge runs the longer way.
    pub ridge_along_x: Option<bool>,
    /// The roof's slope in degrees, 40 unless given. At 0 there is only the flat top of the shell.
    pub pitch: Option<Fx>,
}

/// What a building, or the world outside buildings, holds.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The rooms, which are the first cells, in this order.
    pub rooms: Vec<Room>,
    /// Each is a further cell, unless it joins rooms that touch.
    pub doorways: Vec<Opening>,
    /// Each is a further cell, unless it is glazed or joins rooms that touch.
    pub windows: Vec<Opening>,
    /// Each is a further cell between a room and the one below, unless the two touch.
    pub floor_openings: Vec<FloorOpening>,
    /// Solid wedges.
    pub ramps: Vec<Slope>,
    /// Solid flights of steps.
    pub stairs: Vec<Slope>,
    /// Solid boxes: ledges, balconies, chimneys.
    pub blocks: Vec<Block>,
    /// Any other faces.
    pub polygons: Vec<Sheet>,
    /// Static objects.
    pub props: Vec<Prop>,
    /// Characters, which stand in the way, and can be selected.
    pub characters: Vec<Object>,
    /// Items, which can be picked up.
    pub items: Vec<Object>,
    /// Doors that are in no doorway of this plan.
    pub doors: Vec<Door>,
    /// Levers, which work doors when they are used.
    pub levers: Vec<Object>,
    /// Plates, which work doors when they are stepped on.
    pub plates: Vec<Object>,
    /// Portals, which send a player elsewhere.
    pub portals: Vec<Object>,
}

/// How a door, an item, a lever, a plate or a portal works. Each has only some of these.
#[derive(Clone, Debug, Default)]
pub struct Workings {
    /// The code of a door's lock.
    pub lock: Option<String>,
    /// The side of a locked door from which it opens with no key.
    pub opens_from: Option<Direction>,
    /// A door opens only by a lever or a plate.
    pub is_remote: bool,
    /// After this many seconds a door returns to its first state, or a lever or a plate works again.
    pub resets_after: Option<Fx>,
    /// The code of the locks that an item opens.
    pub unlocks: Option<String>,
    /// After this many locks the item is gone.
    pub uses: Option<u16>,
    /// The names of what the object works in turn.
    pub activates: Vec<String>,
    /// Where a portal leads.
    pub to: Option<Place>,
}

/// A box of free space.
#[derive(Clone, Debug)]
pub struct Room {
    /// What messages call the room.
    pub name: Option<String>,
    /// From wall to wall, and floor to ceiling.
    pub space: Aabb,
    /// The colour of the room's walls and ceiling.
    pub colour: Colour,
    /// The colour of the room's floor.
    pub floor_colour: Colour,
}

impl Room {
    /// A plastered room with a wooden floor.
    pub fn new(space: Aabb) -> Self {
        Self { name: None, space, colour: [228, 218, 196, 255], floor_colour: [158, 120, 80, 255] }
    }
}

/// A doorway or a window. It leads to the room behind its wall or, if there is none, outdoors.
#[derive(Clone, Debug)]
pub struct Opening {
    /// The middle of the opening's width, in or near a wall. The z is that of the floor.
    pub place: Place,
    /// Along the wall.
    pub width: Fx,
    /// The height of the opening, from its sill.
    pub height: Fx,
    /// How far above the floor it begins.
    pub sill: Fx,
    /// The opening is only drawn, and the wall stays whole.
    pub glazed: bool,
    /// The name of a door that fills it.
    pub door: Option<String>,
    /// The door that fills the opening starts open.
    pub open: bool,
    /// How that door works.
    pub workings: Workings,
}

impl Opening {
    /// 1.4 m by 2.2 m.
    pub fn doorway(place: Place) -> Self {
        let (width, height) = (Fx::lit("1.4"), Fx::lit("2.2"));
        Self {
            place,
            width,
            height,
            sill: Fx::ZERO,
            glazed: false,
            door: None,
            open: false,
            workings: Workings::default(),
        }
    }

    /// 0.8 m by 1 m, and 1 m up.
    pub fn window(place: Place) -> Self {
        Self { width: Fx::lit("0.8"), height: Fx::ONE, sill: Fx::ONE, ..Self::doorway(place) }
    }
}

/// A hole in a floor.
#[derive(Clone, Copy, Debug)]
pub struct FloorOpening {
    /// West to east.
    pub x: Span,
    /// South to north.
    pub y: Span,
    /// The height of that floor. It is needed only where there are several.
    pub z: Option<Fx>,
}

/// A way along the ground, in the frame of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// +y.
    North,
    /// +x.
    East,
    /// −y.
    South,
    /// −x.
    West,
}

/// A ramp or stairs.
#[derive(Clone, Copy, Debug)]
pub struct Slope {
    /// The box that the slope fills half of.
    pub space: Aabb,
    /// The way that the slope rises.
    pub up: Direction,
    /// Turns the slope to any heading, and repeats it. `space` and `up` then describe one flight that rises north, with
    /// the middle of its foot at x = 0 and y = 0.
    pub course: Option<Course>,
    /// For stairs, how many steps. If no number is given, no step is higher than 0.2 m.
    pub steps: Option<u16>,
    /// The slope's colour, if not that of wood.
    pub colour: Option<Colour>,
}

/// Where a [`Slope`] at any heading starts, and how it goes on.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    /// The x and y of the middle of its foot.
    pub at: [Fx; 2],
    /// The way that the course's first flight rises, clockwise from north.
    pub heading: Angle,
    /// How many flights the course has. Each starts from the top of the one before.
    pub count: u16,
    /// How far each flight turns to the right from the one before, in degrees. A landing fills the corner.
    pub turn: Fx,
}

/// A solid box.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    /// What the block fills.
    pub space: Aabb,
    /// The block's colour, if not that of wood.
    pub colour: Option<Colour>,
}

/// A flat, convex polygon.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// Anticlockwise, as seen from free space.
    pub points: Vec<Vec3>,
    /// There is free space on both sides.
    pub two_sided: bool,
    /// The sheet's colour, if not that of wood.
    pub colour: Option<Colour>,
}

/// Parts that are used together.
#[derive(Clone, Debug)]
pub struct Model {
    /// What props and objects call the model.
    pub name: String,
    /// The parts that make up the model.
    pub parts: Vec<Part>,
}

/// One shape of a prop.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The part's kind and size.
    pub shape: Shape,
    /// Where the middle of its bottom is.
    pub offset: Vec3,
    /// The part's colour, if not that of wood.
    pub colour: Option<Colour>,
    /// Whether the part is an obstacle. Otherwise it is only drawn.
    pub solid: bool,
}

impl Part {
    /// A solid, wooden part with no offset.
    pub fn new(shape: Shape) -> Self {
        Self { shape, offset: Vec3::ZERO, colour: None, solid: true }
    }
}

/// The shapes of parts.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A box, by its size along x, y and z. It collides as polygons.
    Box(Vec3),
    /// A cylinder, by its radius and height.
    Cylinder(Fx, Fx),
    /// A cone, by its radius and height. It collides as polygons.
    Cone(Fx, Fx),
    /// A sphere, by its radius.
    Sphere(Fx),
}

/// What a prop or an object is made of.
#[derive(Clone, Debug)]
pub enum Form {
    /// One part.
    Part(Part),
    /// The [`Model`] of this name.
    Model(String),
}

/// A static object, or a row of them.
#[derive(Clone, Debug)]
pub struct Prop {
    /// Where the first stands.
    pub place: Place,
    /// What the prop is made of.
    pub form: Form,
    /// How many there are.
    pub count: u16,
    /// From each to the next.
    pub step: Vec3,
}

impl Prop {
    /// One solid shape.
    pub fn new(place: Place, shape: Shape) -> Self {
        Self { place, form: Form::Part(Part::new(shape)), count: 1, step: Vec3::ZERO }
    }
}

/// A character, an item, a lever, a plate or a portal.
#[derive(Clone, Debug)]
pub struct Object {
    /// What players and scripts call the object.
    pub name: String,
    /// Where the object stands.
    pub place: Place,
    /// How the object looks, if not like a person or a small parcel.
    pub form: Option<Form>,
    /// The colour of that person's clothes, or of that parcel.
    pub colour: Option<Colour>,
    /// A character collides as a creature's two spheres, not as a cylinder.
    pub creature: bool,
    /// How the object works.
    pub workings: Workings,
}

/// A door. It opens toward its heading.
#[derive(Clone, Debug)]
pub struct Door {
    /// What players and scripts call the door.
    pub name: String,
    /// The middle of the door's bottom edge.
    pub place: Place,
    /// The door's size across its heading.
    pub width: Fx,
    /// The door's size upward.
    pub height: Fx,
    /// The door starts open.
    pub open: bool,
    /// The door's colour, if not that of dark wood.
    pub colour: Option<Colour>,
    /// How the door works.
    pub workings: Workings,
}
