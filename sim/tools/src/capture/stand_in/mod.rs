//! Stand-in ground: a world file made from a client's own reports, for those who do not have the game's files.
//!
//! It has floors where the client stood, and no walls. So our body goes wherever the client's keys lead, and a client
//! that does not get there was held up by something.

mod floor;
mod terrain;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, MAX_COORDINATE, Vec3};
use doorstep_physics::tick::ground_speed;
use doorstep_physics::world::{CellId, LandblockId, Position};

use self::floor::Segment;
use self::terrain::FittedTerrain;
use super::play::{Arrival, Entry, Play};
use super::skills::estimated_run_rate;

/// The first line of every stand-in world file.
const HEADER: &str =
    "# Stand-in ground, made from the positions in a capture. It is not the game's world, and has no walls.";
/// The feet of a standing human are this far above its floor, in metres.
const FEET_OVER_FLOOR: Fx = Fx::lit("0.005");
/// The floor of a room reaches at least and at most this far beyond the client's path, in metres.
const ROOM_MARGINS: (Fx, Fx) = (Fx::int(5), Fx::int(20));
/// A room has this much space below its floor and above it, in metres.
const ROOM_DEPTH_AND_HEIGHT: (Fx, Fx) = (Fx::int(2), Fx::int(12));
/// A platform reaches this far beyond the client's path, in metres.
const PLATFORM_MARGIN: Fx = Fx::ONE;
/// A landblock has at most this many platforms.
const MAX_PLATFORMS: usize = 256;

/// Whether a world file with this text is [stand-in ground](Play::stand_in_ground).
pub fn is_stand_in(text: &str) -> bool {
    text.starts_with(HEADER)
}

/// What the world file says of one landblock.
#[derive(Default)]
struct LandblockText {
    heights: Option<Vec<Fx>>,
    cells: Vec<String>,
    objects: Vec<String>,
}

/// The parts of the world file.
#[derive(Default)]
struct WorldText {
    landblocks: BTreeMap<LandblockId, LandblockText>,
    trees: Vec<String>,
    models: Vec<String>,
}

impl Play {
    /// The text of a world file with ground under all that the client reported. Outdoors that is terrain, with a
    /// platform wherever the client stood above it. Each room is a wide box with a floor.
    pub fn stand_in_ground(&self) -> String {
        let mut world = WorldText::default();
        let mut rooms = BTreeMap::<CellId, Vec<Segment>>::new();
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.report.at.cell.is_indoor()) {
            let segments = rooms.entry(entry.report.at.cell).or_default();
            if entry.report.in_contact {
                segments.push(segment(entry, self.entries.get(index + 1)));
            }
        }
        let margin = self.longest_stride().clamp(ROOM_MARGINS.0, ROOM_MARGINS.1);
        rooms.iter().for_each(|(&cell, segments)| world.add_room(cell, segments, margin));

        let stands_outdoors = |entry: &Entry| entry.report.in_contact && !entry.report.at.cell.is_indoor();
        let outdoors = self.entries.iter().filter(|entry| stands_outdoors(entry));
        let terrain = FittedTerrain::through(outdoors.map(|entry| on_floor(entry.report.at)));
        for (id, heights) in terrain.landblocks() {
            world.landblocks.entry(id).or_default().heights = Some(heights);
        }
        let is_raised = |entry: &Entry| entry.report.in_contact && terrain.is_below(&entry.report.at);
        let mut known = BTreeSet::new();
        for (index, entry) in self.entries.iter().enumerate().filter(|(_, entry)| stands_outdoors(entry)) {
            let (at, next) = (entry.report.at, self.entries.get(index + 1));
            let segment = segment(entry, next);
            // The ways up to a platform and down from it are platforms too.
            if !is_raised(entry) && (segment[0] == segment[1] || !next.is_some_and(is_raised)) {
                continue;
            }
            if known.insert((at.cell, segment.map(|end| end.to_array().map(Fx::floor)))) {
                world.add_platform(at.cell.landblock(), segment);
            }
        }
        world.text()
    }

    /// How far the client could run between two reports, in metres.
    fn longest_stride(&self) -> Fx {
        let rate = self.entries.iter().filter_map(|entry| entry.run_rate).max();
        ground_speed(true, rate.or_else(|| estimated_run_rate(&self.entries)).unwrap_or(Fx::ONE)) + Fx::ONE
    }
}

fn on_floor(at: Position) -> Position {
    Position { origin: at.origin - Vec3::vertical(FEET_OVER_FLOOR), ..at }
}

/// The floor from `entry` to `next`, if the client walked there, or else the one point of `entry`. The client reports
/// whenever it comes onto another plane, so the floor between two reports is straight.
fn segment(entry: &Entry, next: Option<&Entry>) -> Segment {
    let from = on_floor(entry.report.at);
    let next = next.filter(|next| next.report.in_contact && next.arrival != Arrival::Teleported);
    let to = next.map(|next| on_floor(next.report.at).origin_in(from.cell));
    [from.origin, to.filter(|&to| (to - from.origin).max_abs() <= ROOM_MARGINS.1 * 2).unwrap_or(from.origin)]
}

fn number(value: Fx) -> String {
    super::transcript::rounded(value.clamp(-MAX_COORDINATE, MAX_COORDINATE), 3).to_string()
}

fn numbers(values: impl IntoIterator<Item = Fx>) -> String {
    format!("[{}]", values.into_iter().map(number).collect::<Vec<_>>().join(", "))
}

impl WorldText {
    /// Adds a tree of `polygons`. Returns its number, and the box around it.
    fn add_tree(&mut self, polygons: &[Vec<Vec3>]) -> (usize, Aabb) {
        let rows = polygons.iter().enumerate().map(|(id, corners)| {
            let points: Vec<_> = corners.iter().map(|corner| numbers(corner.to_array())).collect();
            format!("  {{ id = {id}, points = [{}] }},\n", points.join(", "))
        });
        self.trees.push(format!("polygons = [\n{}]\n", rows.collect::<String>()));
        (self.trees.len() - 1, Aabb::around(polygons.iter().flatten().copied()))
    }

    fn add_room(&mut self, cell: CellId, segments: &[Segment], margin: Fx) {
        let polygons = floor::under(segments, margin);
        if polygons.is_empty() {
            return;
        }
        let (tree, Aabb { min, max }) = self.add_tree(&polygons);
        let (low, high) = (min.z - ROOM_DEPTH_AND_HEIGHT.0, max.z + ROOM_DEPTH_AND_HEIGHT.1);
        let [west, east, south, north, low, high] = [-min.x, max.x, -min.y, max.y, -low, high].map(number);
        let volume = format!(
            "[[1, 0, 0, {west}], [-1, 0, 0, {east}], [0, 1, 0, {south}], [0, -1, 0, {north}], [0, 0, 1, {low}], [0, 0, -1, {high}]]"
        );
        let cells = &mut self.landblocks.entry(cell.landblock()).or_default().cells;
        cells.push(format!("{{ id = {cell}, tree = {tree}, volume = {volume} }}"));
    }

    fn add_platform(&mut self, landblock: LandblockId, segment: Segment) {
        let polygons = floor::under(&[segment.map(|end| end - segment[0])], PLATFORM_MARGIN);
        if polygons.is_empty() || self.landblocks.get(&landblock).is_none_or(|it| it.objects.len() == MAX_PLATFORMS) {
            return;
        }
        let (tree, bounds) = self.add_tree(&polygons);
        let bound = numbers(bounds.centre().to_array().into_iter().chain([(bounds.max - bounds.min).length()]));
        let [min, max, origin] = [bounds.min, bounds.max, segment[0]].map(|point| numbers(point.to_array()));
        let object = format!("{{ model = {}, origin = {origin} }}", self.models.len());
        self.landblocks.entry(landblock).or_default().objects.push(object);
        self.models.push(format!(
            "solid_throughout = true\nparts = [{{ tree = {tree}, bound = {bound}, min = {min}, max = {max} }}]\n"
        ));
    }

    fn text(&self) -> String {
        let mut text = format!("{HEADER}\nversion = 1\n\n[raw]\n");
        for (id, LandblockText { heights, cells, objects }) in &self.landblocks {
            let _ = writeln!(text, "\n[[raw.landblock]]\nid = {id}");
            if let Some(heights) = heights {
                let _ = writeln!(text, "heights = {}", numbers(heights.iter().copied()));
            }
            for (key, rows) in [("cell", cells), ("objects", objects)].into_iter().filter(|(_, rows)| !rows.is_empty())
            {
                let _ = writeln!(text, "{key} = [\n  {},\n]", rows.join(",\n  "));
            }
        }
        for (kind, tables) in [("model", &self.models), ("tree", &self.trees)] {
            tables.iter().for_each(|table| text += &format!("\n[[raw.{kind}]]\n{table}"));
        }
        text
    }
}
