//! The floor plan of one storey: what a body standing on it could walk on or run into.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use doorstep_physics::world::Role;
use doorstep_replay::{ObjectPose, ObjectTrack};
use doorstep_sim::geometry::Aabb;
use doorstep_sim::{
    Behaviour, CELL_SIZE, Form, LANDBLOCK_SIZE, Landblock, LandblockId, ObjectId, Owner, Position, Solid, Surface,
    Vec3, WALKABLE_NORMAL_Z,
};
use doorstep_tools::diagnose::walkable_polygons;

use super::ground::{Ground, Point, feet, in_world};
use super::labels::Subject;
use super::storeys::{STOREY_REACH, Storey};
use super::svg::{Area, Frame, Pixel, Svg, graduations, round_step};

/// Surfaces between these heights over the floor are in a body's way, in metres.
const IN_THE_WAY: (f64, f64) = (0.1, 1.8);
/// An object between these heights over the floor is on the storey, in metres.
const OBJECT_HEIGHTS: RangeInclusive<f64> = -1.0..=2.8;
/// A wall that fills less of that than this is a step, a sill or a beam, in metres.
const FULL_WALL: f64 = 1.0;
/// A surface whose normal has a smaller z than this is a wall, and no slope.
const LEAST_SLOPE_RISE: f64 = 0.1;
/// A view of more landblocks than this shows no plan, since nothing of one could be made out.
const MAX_LANDBLOCKS: i32 = 144;
/// Labels and portals are drawn from this many pixels a metre.
const DETAIL_SCALE: f64 = 5.0;
/// A narrower cell is a doorway or a window, and is named only on a large plan, in metres.
const NARROWEST_ROOM: f64 = 2.0;
/// Objects are named from this many pixels a metre.
const NAME_SCALE: f64 = 14.0;

/// The kinds of shape, in the order in which they are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Land,
    SteepLand,
    Water,
    Grid,
    Opening,
    Floor,
    Ramp,
    Ledge,
    Steep,
    Static,
    Portal,
    LowWall,
    Wall,
    Object,
}

impl Layer {
    fn class(self) -> &'static str {
        const CLASSES: &str =
            "land steep-land water grid opening floor ramp ledge steep-land object portal low-wall wall entity";
        CLASSES.split(' ').nth(self as usize).unwrap_or_default()
    }
}

struct Plan<'a> {
    frame: &'a Frame,
    ground: &'a Ground<'a>,
    storey: &'a Storey,
    /// The objects that are drawn from their tracks, and not as their landblocks have them.
    tracked: BTreeSet<ObjectId>,
    shapes: BTreeMap<Layer, Vec<Vec<Pixel>>>,
    circles: Vec<(Layer, Pixel, f64)>,
    labels: Vec<(Owner, Subject, Pixel, String)>,
    /// How many more corners the plan has room for.
    corners: usize,
}

/// The objects that a run has changed, and the ticks of that run which a plan is about.
pub struct LiveObjects<'a> {
    pub tracks: &'a [ObjectTrack],
    pub ticks: RangeInclusive<u32>,
}

/// What a plan holds besides the world as it begins.
pub struct Extras<'a> {
    pub objects: LiveObjects<'a>,
    /// The most corners that the plan may have. It may have a tenth as many circles.
    pub corners: usize,
}

/// The two points at which a caller may draw between the layers of a plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TintLayer {
    OverTerrain,
    OverFloors,
}

/// Draws what is on `storey` within `frame`, with a call of `tint` for each [`TintLayer`].
pub fn draw<'a>(
    svg: &mut Svg,
    frame: &'a Frame,
    ground: &'a Ground<'a>,
    storey: &'a Storey,
    &Extras { ref objects, corners }: &Extras<'_>,
    tint: impl Fn(&mut Svg, TintLayer),
) {
    let (tracked, (shapes, circles, labels)) =
        (objects.tracks.iter().map(|track| track.id).collect(), Default::default());
    let mut plan = Plan { frame, ground, storey, tracked, shapes, circles, labels, corners };
    let ways: Vec<_> = objects.tracks.iter().flat_map(|track| plan.add_object(track, &objects.ticks)).collect();
    let landblocks: Vec<_> = in_view(frame, storey).into_iter().filter_map(|id| ground.landblock(id)).collect();
    for landblock in &landblocks {
        landblock.solids_seen_from(storey.cell).iter().for_each(|solid| plan.add_solid(landblock, solid));
        if frame.scale >= DETAIL_SCALE {
            plan.add_details(landblock);
        }
    }
    if !storey.site.dungeon && storey.level.abs() < STOREY_REACH {
        landblocks.iter().for_each(|landblock| plan.add_terrain(landblock));
    }
    svg.rectangle("void", frame.pixels);
    let draw_layers = |svg: &mut Svg, layers: RangeInclusive<Layer>| {
        plan.shapes.range(layers).for_each(|(layer, shapes)| svg.shapes(layer.class(), shapes));
    };
    draw_layers(svg, Layer::Land..=Layer::Land);
    tint(svg, TintLayer::OverTerrain);
    draw_layers(svg, Layer::SteepLand..=Layer::Ledge);
    tint(svg, TintLayer::OverFloors);
    draw_layers(svg, Layer::Steep..=Layer::Object);
    plan.circles.iter().take(corners / 10).for_each(|&(layer, at, radius)| svg.circle(layer.class(), at, radius));
    svg.lines("object-way", ways);
    plan.labels.iter().for_each(|(owner, subject, at, text)| svg.label_of(Some(*owner), *subject, *at, text));
}

/// Labels the edges of `frame` in the landblock's coordinates, and draws a bar of a round length.
pub fn draw_scale(svg: &mut Svg, frame: &Frame, storey: &Storey) {
    let ([left, top, _, height], step) = (frame.pixels, round_step(60.0 / frame.scale));
    let (corner, bottom) = (in_world(storey.site.landblock, [0.0; 3]), top + height);
    let along =
        |axis: usize| graduations(frame.area.min[axis] - corner[axis], frame.area.max[axis] - corner[axis], step);
    for (x, label) in along(0) {
        let [x, _] = frame.pixel([corner[0] + x, 0.0, 0.0]);
        svg.lines("border", [[[x, bottom], [x, bottom + 4.0]]]);
        svg.text("middle", [x, bottom + 15.0], &label);
    }
    for (y, label) in along(1) {
        let [_, y] = frame.pixel([0.0, corner[1] + y, 0.0]);
        svg.lines("border", [[[left - 4.0, y], [left, y]]]);
        svg.text("end", [left - 6.0, y + 4.0], &label);
    }
    let ([x, y], length) = ([left + 10.0, bottom - 9.0], step * frame.scale);
    svg.rectangle("backing", [x - 5.0, y - 16.0, length + 10.0, 21.0]);
    svg.lines("scale", [[[x, y - 4.0], [x, y], [x + length, y], [x + length, y - 4.0]]]);
    svg.text("middle", [x + length / 2.0, y - 4.0], &format!("{step} m"));
}

fn in_view(frame: &Frame, storey: &Storey) -> Vec<LandblockId> {
    // What belongs to one landblock can stand a little way into the next.
    let area = frame.area.grown(CELL_SIZE.into());
    let [[west, south], [east, north]] =
        [area.min, area.max].map(|corner| corner.map(|side| (side / f64::from(LANDBLOCK_SIZE)).floor() as i32));
    if storey.site.dungeon {
        vec![storey.site.landblock]
    } else if (east - west + 1) * (north - south + 1) > MAX_LANDBLOCKS {
        Vec::new()
    } else {
        (west..=east).flat_map(|column| (south..=north).filter_map(move |row| LandblockId::at(column, row))).collect()
    }
}

impl Plan<'_> {
    fn add(&mut self, layer: Layer, outline: &[Point]) {
        let area = Area::around(outline.iter().copied());
        let shows = area.meets(self.frame.area) && area.size().iter().any(|side| side * self.frame.scale >= 0.5);
        if shows && outline.len() <= self.corners {
            self.corners -= outline.len();
            self.shapes.entry(layer).or_default().push(outline.iter().map(|&point| self.frame.pixel(point)).collect());
        }
    }

    fn shows(&self, landblock: &Landblock, bounds: &Aabb) -> bool {
        Area::around([bounds.min, bounds.max].map(|corner| in_world(landblock.id(), corner.to_f64())))
            .meets(self.frame.area)
    }

    fn add_solid(&mut self, landblock: &Landblock, solid: &Solid) {
        let thing = match solid.owner {
            Owner::Object(id) if self.tracked.contains(&id) => return,
            Owner::Object(_) => Some(Layer::Object),
            Owner::Static(..) => Some(Layer::Static),
            _ => None,
        };
        if self.shows(landblock, &solid.bounds) {
            self.add_surfaces(thing, Position::new(solid.home, solid.frame.origin), solid.surfaces());
        }
    }

    /// Adds an object where it is first and last within `ticks`, with its name and its time. Returns its way between.
    fn add_object(&mut self, track: &ObjectTrack, ticks: &RangeInclusive<u32>) -> Vec<Vec<Pixel>> {
        let later =
            track.poses.all().iter().copied().filter(|&(tick, _)| tick > *ticks.start() && tick <= *ticks.end());
        let poses: Vec<_> = [(*ticks.start(), track.poses.at(*ticks.start()))].into_iter().chain(later).collect();
        let is_here = |pose: &ObjectPose| {
            let over_floor = self.ground.height_of(&pose.position) - self.storey.level;
            self.ground.is_dungeon(pose.position.cell) == self.storey.site.dungeon
                && OBJECT_HEIGHTS.contains(&over_floor)
        };
        let here: Vec<_> = poses.iter().map(|&(tick, pose)| (tick, pose.filter(is_here))).collect();
        let mut present = here.iter().enumerate().filter_map(|(index, &(tick, pose))| Some((index, tick, pose?)));
        let Some(first) = present.next() else { return Vec::new() };
        let ((_, from, first), (index, _, last)) = (first, present.next_back().unwrap_or(first));
        for pose in
            if (first.position, first.scale) == (last.position, last.scale) { vec![last] } else { vec![first, last] }
        {
            self.add_surfaces(
                Some(Layer::Object),
                pose.position,
                track.surfaces.iter().map(|surface| pose.place(surface)),
            );
        }
        let time = match (from > *ticks.start(), here.get(index + 1)) {
            (_, Some((gone, _))) => format!(", ticks {from} to {}", gone - 1),
            (true, None) => format!(", from tick {from}"),
            (false, None) => String::new(),
        };
        let name = track.name.as_deref().map_or_else(|| track.id.to_string(), str::to_owned);
        let pixel = |pose: &ObjectPose| self.frame.pixel(feet(&pose.position));
        self.labels.push((Owner::Object(track.id), Subject::Object, pixel(&last), name + &time));
        let ways = here.split(|(_, pose)| pose.is_none()).map(|way| {
            let mut pixels: Vec<_> = way.iter().filter_map(|(_, pose)| pose.as_ref().map(pixel)).collect();
            pixels.dedup_by_key(|pixel| pixel.map(|part| (part / 2.0) as i32));
            pixels
        });
        ways.filter(|way| way.len() > 1).collect()
    }

    /// Adds the surfaces of something that stands `at` a place. `thing` is its layer, unless it is a room or a shell.
    fn add_surfaces(&mut self, thing: Option<Layer>, at: Position, surfaces: impl Iterator<Item = Surface>) {
        if self.ground.is_dungeon(at.cell) != self.storey.site.dungeon {
            return;
        }
        let floor = self.ground.datum(at.cell, at.origin) + self.storey.level;
        let place = |point: Vec3| over(floor, in_world(at.cell.landblock(), point.to_f64()));
        for surface in surfaces {
            let (bottom, height, radius) = match surface.form {
                Form::Polygon { corners, normal, .. } => {
                    self.add_polygon(thing, normal.z.to_f64(), &corners.into_iter().map(place).collect::<Vec<_>>());
                    continue;
                }
                Form::Cylinder(post) => (place(post.base), post.height, post.radius),
                Form::Sphere(ball) => (place(ball.centre - Vec3::vertical(ball.radius)), ball.radius * 2, ball.radius),
            };
            if bottom[2] < IN_THE_WAY.1 && bottom[2] + height.to_f64() > -IN_THE_WAY.0 {
                let radius = radius.to_f64() * self.frame.scale;
                self.circles.push((thing.unwrap_or(Layer::Static), self.frame.pixel(bottom), radius));
            }
        }
    }

    /// `outline` has its heights over the storey's floor, and `rise` is the z of its normal.
    fn add_polygon(&mut self, thing: Option<Layer>, rise: f64, outline: &[Point]) {
        if rise >= WALKABLE_NORMAL_Z.to_f64() {
            let part = between(outline, if thing.is_some() { -IN_THE_WAY.0 } else { -STOREY_REACH }, STOREY_REACH);
            let layer = match part.first() {
                _ if rise < 0.99 => Layer::Ramp,
                Some(corner) if corner[2].abs() > 0.15 => Layer::Ledge,
                _ => Layer::Floor,
            };
            // A ramp is drawn whole on each storey that it serves.
            self.add(thing.unwrap_or(layer), if part.is_empty() { &part } else { outline });
        } else if rise > LEAST_SLOPE_RISE && thing.is_none() {
            let part = between(outline, -STOREY_REACH, IN_THE_WAY.1);
            self.add(Layer::Steep, if part.is_empty() { &part } else { outline });
        } else if rise > -0.5 {
            let part = between(outline, IN_THE_WAY.0, IN_THE_WAY.1);
            let (low, high) =
                part.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| (low.min(corner[2]), high.max(corner[2])));
            // The walls of a room with a raised floor start high, and go on well over the head.
            let goes_on = low < FULL_WALL + 0.3 && outline.iter().any(|corner| corner[2] > low + 2.0);
            self.add(
                thing.unwrap_or(if high - low >= FULL_WALL || goes_on { Layer::Wall } else { Layer::LowWall }),
                &part,
            );
        }
    }

    /// The names of objects and cells, and the portals between cells.
    fn add_details(&mut self, landblock: &Landblock) {
        let (ground, level) = (self.ground, self.storey.level);
        let place =
            |cell, point: Vec3| over(ground.datum(cell, point) + level, in_world(landblock.id(), point.to_f64()));
        for object in landblock.objects().filter(|object| !self.tracked.contains(&object.id)) {
            let at = place(object.cell(), object.centre());
            if (-0.5..2.5).contains(&at[2])
                && self.shows(landblock, &Aabb::of_sphere(&object.placed_pick_sphere().unwrap_or_default()))
            {
                let [x, y] = self.frame.pixel(at);
                let role = landblock.mechanisms().find(|(it, _)| it.id == object.id).map(|(_, it)| it.role);
                if object.behaviour == Behaviour::Item || matches!(role, Some(Role::Lever | Role::Plate | Role::Portal))
                {
                    self.circles.push((Layer::Object, [x, y], 2.5));
                }
                if self.frame.scale >= NAME_SCALE {
                    self.labels.push((Owner::Object(object.id), Subject::Object, [x, y], object.name().to_owned()));
                }
            }
        }
        for (cell, bounds) in landblock.cells_seen_from(self.storey.cell) {
            let [low, high] = [bounds.min, bounds.max].map(|corner| place(cell.id, corner));
            let on_storey = low[2] < 1.0 && high[2] > 1.0 && ground.is_dungeon(cell.id) == self.storey.site.dungeon;
            if !on_storey || !self.shows(landblock, bounds) {
                continue;
            }
            for portal in &cell.portals {
                let outline: Vec<_> =
                    portal.outline.iter().map(|&corner| place(cell.id, cell.frame.to_parent(corner))).collect();
                self.add(Layer::Portal, &between(&outline, -IN_THE_WAY.0, IN_THE_WAY.1));
                if outline.iter().all(|corner| corner[2].abs() < FULL_WALL) {
                    self.add(Layer::Opening, &outline);
                }
            }
            // A stairwell has no portal in its floor: the cell itself goes on down.
            for polygon in cell.shape.tree.iter().flat_map(|tree| tree.polygons()) {
                let corners = polygon.vertices().iter().map(|&corner| place(cell.id, cell.frame.to_parent(corner)));
                let outline: Vec<_> = corners.collect();
                if outline.iter().all(|corner| corner[2] < -STOREY_REACH) {
                    self.add(Layer::Opening, &outline);
                }
            }
            let narrower_side = (high[0] - low[0]).min(high[1] - low[1]);
            if narrower_side >= NARROWEST_ROOM || narrower_side * self.frame.scale >= 28.0 {
                // The middle of a corner piece's box is in its wall, and that of any floor is where the path runs.
                let largest = walkable_polygons(cell)
                    .map(|floor| floor.bounds)
                    .max_by_key(|floor| (floor.max.x - floor.min.x) * (floor.max.y - floor.min.y));
                let middle = largest.map_or(bounds.centre(), |floor| cell.frame.to_parent(floor.centre()));
                let [x, y] = self.frame.pixel(place(cell.id, middle));
                let (number, name) =
                    (format!("{:04X}", cell.id.index()), landblock.contents().room_names.get(&cell.id));
                self.labels.push((
                    Owner::Cell(cell.id),
                    Subject::Cell,
                    [x, y - 8.0],
                    name.map_or(number.clone(), |name| format!("{name} {number}")),
                ));
            }
        }
    }

    fn add_terrain(&mut self, landblock: &Landblock) {
        let Some(terrain) = landblock.terrain() else { return };
        let (id, side, square) = (landblock.id(), f64::from(LANDBLOCK_SIZE), f64::from(CELL_SIZE));
        self.add(
            Layer::Land,
            &[[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]].map(|[x, y]| in_world(id, [x, y, 0.0])),
        );
        for cell in (1..=64).map(|index| id.cell(index)) {
            for (corners, plane) in terrain.triangles(cell).into_iter().zip(terrain.planes(cell)) {
                let outline = corners.map(|corner| in_world(id, terrain.vertex(corner).to_f64()));
                if corners.iter().all(|&corner| terrain.wet()[corner]) {
                    self.add(Layer::Water, &outline);
                } else if plane.normal.z < WALKABLE_NORMAL_Z {
                    self.add(Layer::SteepLand, &outline);
                }
            }
        }
        let lines = if square * self.frame.scale >= 12.0 { LANDBLOCK_SIZE / CELL_SIZE } else { 1 };
        for at in (0..lines).map(|line| f64::from(line) * square) {
            self.add(Layer::Grid, &[[at, 0.0, 0.0], [at, side, 0.0]].map(|end| in_world(id, end)));
            self.add(Layer::Grid, &[[0.0, at, 0.0], [side, at, 0.0]].map(|end| in_world(id, end)));
        }
    }
}

fn over(floor: f64, [x, y, z]: Point) -> Point {
    [x, y, z - floor]
}

/// The part of a polygon between two heights.
fn between(outline: &[Point], low: f64, high: f64) -> Vec<Point> {
    let keep = |outline: &[Point], inside_by: &dyn Fn(&Point) -> f64| {
        let mut part = Vec::new();
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let (start, end) = (inside_by(from), inside_by(to));
            if start >= 0.0 {
                part.push(*from);
            }
            if start * end < 0.0 {
                part.push([0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * start / (start - end)));
            }
        }
        part
    };
    keep(&keep(outline, &|corner| corner[2] - low), &|corner| high - corner[2])
}
