//! Finds the wall of each opening, and so turns a layout into boxes of free space and the portals between them.

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Angle, Fx};
use doorstep_physics::rules::{Rules, Switch};

use super::facets::{Side, covers, overlap, respan, space, spans};
use super::mistake::{Checked, FARTHEST, LONGEST, Path, shown, snap};
use super::plan::{Door, FloorOpening, Layout, Opening, Place};
use super::warnings::Warning;

/// An opening may be given this far from its wall.
const NEAR_WALL: Fx = Fx::ONE;
/// An opening joins rooms that are at most this far apart.
const THICKEST_WALL: Fx = Fx::int(2);
/// The most rooms in a building, and in a dungeon.
const MAX_ROOMS: [usize; 2] = [64, 8192];
/// The most openings of one room.
const MAX_PORTALS: usize = 64;

/// The box that one cell fills.
pub(super) struct Space {
    pub path: Path,
    pub area: Aabb,
    /// The room that the cell is, or that it opens from.
    pub room: usize,
    pub portals: Vec<Portal>,
}

/// A portal, as seen from one of its cells.
pub(super) struct Portal {
    /// The space beyond, or `None` for outdoors.
    pub to: Option<usize>,
    pub side: Side,
    /// The opening, whose span along the side's axis means nothing.
    pub hole: Aabb,
}

/// Where an opening goes through a wall.
pub(super) struct Hole {
    pub area: Aabb,
    pub axis: usize,
    pub glazed: bool,
    /// Where the opening is in the plan, if it is a doorway.
    doorway: Option<Path>,
}

/// A layout's cells: its rooms in order, then its openings.
#[derive(Default)]
pub(super) struct Spaces {
    pub all: Vec<Space>,
    pub holes: Vec<Hole>,
    /// The doors of the doorways.
    pub doors: Vec<(Path, Door)>,
    /// What messages call each room.
    names: Vec<String>,
}

impl Spaces {
    /// `wall` is the thickness of the outer walls, which a dungeon does not have.
    pub fn new(path: &Path, layout: &Layout, wall: Option<Fx>, rules: Rules) -> Checked<Self> {
        let (mut spaces, most) = (Self::default(), MAX_ROOMS[usize::from(wall.is_none())]);
        for (index, (path, room)) in path.each("room", &layout.rooms, most)?.into_iter().enumerate() {
            path.coordinate("floor", room.space.min.z)?;
            path.length("height", room.space.max.z - room.space.min.z)?;
            let name = room.name.as_ref().map_or(format!("room {}", index + 1), |name| format!("room {name:?}"));
            spaces.add(&path, path.space(room.space)?, index)?;
            spaces.names.push(name);
        }
        for (key, openings) in [("doorway", &layout.doorways), ("window", &layout.windows)] {
            for (path, opening) in path.each(key, openings, 2 * most)? {
                spaces.open_wall(&path, key, opening, wall)?;
            }
        }
        for (path, opening) in path.each("floor_opening", &layout.floor_openings, most)? {
            spaces.open_floor(&path, opening)?;
        }
        if rules.has(Switch::TouchingOpeningsJoin) {
            spaces.join_touching_openings();
        }
        Ok(spaces)
    }

    /// The size of each doorway, but for those that are part of a larger opening.
    pub fn doorways(&self) -> impl Iterator<Item = (Path, Warning)> {
        self.holes.iter().filter_map(|hole| {
            let path = hole.doorway.clone()?;
            let touches = |other: &Hole| {
                !other.glazed
                    && other.axis == hole.axis
                    && other.area.meets(&hole.area)
                    && side_against(&hole.area, &other.area, hole.axis).is_some()
            };
            let size = (hole.area.max - hole.area.min).map(snap).to_array();
            (!self.holes.iter().any(touches))
                .then_some((path, Warning::Doorway { width: size[1 - hole.axis], height: size[2] }))
        })
    }

    /// Takes the wall out from between openings that lie side by side in the same wall or floor.
    fn join_touching_openings(&mut self) {
        let through = |space: &Space| space.portals[0].side.axis;
        for first in self.names.len()..self.all.len() {
            for second in first + 1..self.all.len() {
                let (one, other) = (&self.all[first], &self.all[second]);
                if through(one) == through(other)
                    && one.area.meets(&other.area)
                    && let Some(side) = side_against(&one.area, &other.area, through(one))
                {
                    let shared = Aabb {
                        min: one.area.min.zip(other.area.min, Ord::max),
                        max: one.area.max.zip(other.area.max, Ord::min),
                    };
                    self.link(first, side, shared, Some(second));
                }
            }
        }
    }

    pub fn rooms(&self) -> &[Space] {
        &self.all[..self.names.len()]
    }

    /// The floor under a point of the plan that is nearest to height 0.
    pub fn floor_at(&self, x: Fx, y: Fx) -> Option<Fx> {
        let holds = |area: &&Aabb| (area.min.x..=area.max.x).contains(&x) && (area.min.y..=area.max.y).contains(&y);
        self.all.iter().map(|space| &space.area).filter(holds).map(|area| area.min.z).min_by_key(|floor| floor.abs())
    }

    fn add(&mut self, path: &Path, area: Aabb, room: usize) -> Checked<usize> {
        if let Some(index) = self.all.iter().position(|other| overlap(&other.area, &area, &[0, 1, 2])) {
            let other = self.names.get(index).cloned().unwrap_or_else(|| self.all[index].path.to_string());
            return path.refuse(format!("this overlaps {other}"));
        }
        self.all.push(Space { path: path.clone(), area, room, portals: Vec::new() });
        Ok(self.all.len() - 1)
    }

    fn open_wall(&mut self, path: &Path, kind: &str, opening: &Opening, wall: Option<Fx>) -> Checked<()> {
        let (width, height) = (path.length("width", opening.width)?, path.length("height", opening.height)?);
        let sill = path.within("sill", opening.sill, Fx::ZERO, LONGEST)?;
        let Place { x, y, z, .. } = opening.place;
        let at = [path.coordinate("at", x)?, path.coordinate("at", y)?];
        let z = z.map(|z| path.coordinate("at", z).map(snap)).transpose()?;
        let Some((room, side)) = self.nearest_wall(at, z) else {
            let cause = format!("this {kind} is in no wall: no room has one within {NEAR_WALL} m of [{x}, {y}]");
            return path.key("at").refuse(cause + &z.map_or(String::new(), |z| format!(" at height {z}")));
        };

        let (near, along) = (self.all[room].area, 1 - side.axis);
        let above = |floor: Fx| {
            let hole = respan(&near, along, [at[along] - width / 2, at[along] + width / 2]);
            respan(&hole, 2, [floor + sill, floor + sill + height])
        };
        let beyond = self.room_beyond(room, side, &above(z.unwrap_or(near.min.z)), THICKEST_WALL);
        // Between rooms at different levels, it stands on the higher floor.
        let hole = above(z.unwrap_or(near.min.z.max(self.all[beyond.unwrap_or(room)].area.min.z)));
        for index in [room].into_iter().chain(beyond) {
            if let Some(axis) = [along, 2].into_iter().find(|&axis| !covers(&self.all[index].area, &hole, &[axis])) {
                let ([from, to], [least, most]) = (spans(&hole)[axis], spans(&self.all[index].area)[axis]);
                return path.refuse(format!(
                    "this {kind} does not fit the wall of {}: its {} runs from {from} to {to}, the wall's from {least} to {most}",
                    self.names[index],
                    ["x", "y", "z"][axis],
                ));
            }
        }
        let far = match (beyond, wall) {
            (Some(other), _) => side.opposite().of(&self.all[other].area),
            (None, Some(wall)) => side.of(&near) + side.outward(wall),
            (None, None) => {
                let cause = format!("this {kind} leads nowhere: no room is within {THICKEST_WALL} m behind that wall");
                return path.refuse(cause + ", and only a building has an outside");
            }
        };
        let hole = respan(&hole, side.axis, [side.of(&near), far]);
        let doorway = (kind == "doorway").then(|| path.clone());
        self.holes.push(Hole { area: hole, axis: side.axis, glazed: opening.glazed, doorway });
        if let Some(name) = &opening.door {
            let (middle, heading) = (hole.centre(), Angle::heading_of(-side.normal()));
            let place = Place { x: middle.x, y: middle.y, z: Some(hole.min.z), heading, cell: None };
            let workings = opening.workings.clone();
            let door = Door { name: name.clone(), place, width, height, open: opening.open, colour: None, workings };
            self.doors.push((path.clone(), door));
        }
        if opening.glazed { Ok(()) } else { self.join(path, room, side, hole, beyond) }
    }

    /// Without a height, the storey nearest to height 0 is meant.
    fn nearest_wall(&self, at: [Fx; 2], z: Option<Fx>) -> Option<(usize, Side)> {
        let walls = self.rooms().iter().enumerate().flat_map(|(index, room)| {
            Side::all().filter(|side| side.axis != 2).filter_map(move |side| {
                let (area, along) = (&room.area, 1 - side.axis);
                let ([from, to], distance) = (spans(area)[along], (side.of(area) - at[side.axis]).abs());
                let level = z.is_none_or(|z| (area.min.z..area.max.z).contains(&z));
                let storey = if z.is_some() { Fx::ZERO } else { area.min.z.abs() };
                (level && distance <= NEAR_WALL && from < at[along] && at[along] < to)
                    .then_some(((storey, distance), (index, side)))
            })
        });
        walls.min_by_key(|&(rank, _)| rank).map(|(_, wall)| wall)
    }

    /// The nearest room that any of `hole` would open into, going out through a side of `room`.
    fn room_beyond(&self, room: usize, side: Side, hole: &Aabb, reach: Fx) -> Option<usize> {
        let across = [(side.axis + 1) % 3, (side.axis + 2) % 3];
        let gaps = self.rooms().iter().enumerate().filter(|(_, other)| overlap(&other.area, hole, &across)).map(
            |(index, other)| (side.outward(side.opposite().of(&other.area) - side.of(&self.all[room].area)), index),
        );
        gaps.filter(|(gap, _)| (Fx::ZERO..=reach).contains(gap)).min().map(|(_, index)| index)
    }

    fn open_floor(&mut self, path: &Path, opening: &FloorOpening) -> Checked<()> {
        let hole = space([path.span("x", opening.x)?, path.span("y", opening.y)?, [Fx::ZERO; 2]]);
        let z = opening.z.map(|z| path.coordinate("z", z).map(snap)).transpose()?;
        let holds = |room: usize| covers(&self.all[room].area, &hole, &[0, 1]);
        let floors =
            (0..self.names.len()).filter(|&room| holds(room) && z.is_none_or(|z| z == self.all[room].area.min.z));
        let below = |room| self.room_beyond(room, Side::BOTTOM, &hole, FARTHEST).filter(|&lower| holds(lower));
        let pairs: Vec<_> = floors.filter_map(|room| Some((room, below(room)?))).collect();
        let floor = |room: usize| self.all[room].area.min.z;
        match pairs[..] {
            [] => path.refuse("this opening is in no floor: it must lie wholly within a room and the one below"),
            [(upper, lower)] => {
                let hole = respan(&hole, 2, [self.all[lower].area.max.z, floor(upper)]);
                self.join(path, upper, Side::BOTTOM, hole, Some(lower))
            }
            [(first, _), (second, _), ..] => path.refuse(format!(
                "this opening fits the floors at both {} and {}: give one of them as `z`",
                shown(floor(first)),
                shown(floor(second)),
            )),
        }
    }

    /// Makes `hole` a cell between a side of `room` and what is beyond, or a bare portal if it has no depth.
    fn join(&mut self, path: &Path, room: usize, side: Side, hole: Aabb, beyond: Option<usize>) -> Checked<()> {
        let across = [(side.axis + 1) % 3, (side.axis + 2) % 3];
        if self.all[room].portals.iter().any(|way| way.side == side && overlap(&way.hole, &hole, &across)) {
            return path.refuse(format!("this overlaps another opening of {}", self.names[room]));
        }
        if let Some(full) = [room].into_iter().chain(beyond).find(|&room| self.all[room].portals.len() >= MAX_PORTALS) {
            return path.refuse(format!("{} has more than {MAX_PORTALS} openings", self.names[full]));
        }
        let mut last = room;
        if side.of(&hole) != side.opposite().of(&hole) {
            last = self.add(path, hole, room)?;
            self.link(room, side, hole, Some(last));
        }
        self.link(last, side, hole, beyond);
        Ok(())
    }

    fn link(&mut self, from: usize, side: Side, hole: Aabb, to: Option<usize>) {
        self.all[from].portals.push(Portal { to, side, hole });
        if let Some(to) = to {
            self.all[to].portals.push(Portal { to: Some(from), side: side.opposite(), hole });
        }
    }
}

/// The side of one opening that another lies against, if they meet and both go through along the axis `through`.
fn side_against(one: &Aabb, other: &Aabb, through: usize) -> Option<Side> {
    let is_shared = |side: &Side| {
        // A bare portal has no depth.
        let has_depth = spans(one)[through][0] < spans(one)[through][1];
        side.of(one) == side.opposite().of(other)
            && overlap(one, other, &[3 - through - side.axis])
            && (!has_depth || overlap(one, other, &[through]))
    };
    Side::all().filter(|side| side.axis != through).find(is_shared)
}
