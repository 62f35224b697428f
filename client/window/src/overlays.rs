//! Lines and tinted polygons over the scene, which show what the physics sees.

use std::collections::BTreeSet;

use doorstep_io::output::printable;
use doorstep_physics::math;
use doorstep_physics::world::Shapes;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::load::Colour;
use doorstep_sim::{CellId, Form, Fx, Hit, Landblock, LandblockId, Object, Objects, Position, Sphere, World};
use glam::Vec3;

use super::moment::{LONGEST_STRIDE, Moment, Pose};
use super::scene::{Vertex, lift, ring};
use super::space::{corner, fixed, scalar, vector};

/// Polygons and portals are outlined this far around the player, in metres.
const OUTLINED: Fx = Fx::int(14);

/// A pen: its colour, its width in pixels, and how much of it shows through walls.
#[derive(Clone, Copy)]
pub struct Pen(pub Colour, pub f32, pub f32);

const SPHERE: Pen = Pen([120, 235, 255, 230], 1.5, 0.25);
const POLYGON: Pen = Pen([255, 255, 255, 170], 1.2, 0.0);
const PORTAL: Pen = Pen([205, 110, 255, 230], 2.0, 0.15);
const WAY_OUT: Pen = Pen([80, 190, 255, 230], 2.0, 0.15);
const WALKABLE: Pen = Pen([90, 255, 120, 240], 2.0, 0.4);
const STEEP: Pen = Pen([255, 160, 50, 240], 2.0, 0.4);
const LAST_HIT: Pen = Pen([255, 70, 60, 255], 2.5, 0.4);
const LIT: Pen = Pen([255, 225, 60, 255], 2.5, 0.5);
const REPORTED: Pen = Pen([255, 90, 220, 255], 2.5, 0.4);
const TRAIL: Pen = Pen([255, 140, 30, 240], 3.0, 0.25);

/// Something that can be drawn over the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Overlay {
    /// The spheres of every body
    Spheres,
    /// The solid polygons, cylinders and spheres near the player
    Polygons,
    /// The openings between cells
    Portals,
    /// The plane that the player stands on
    Contact,
    /// The polygon that the player last ran into
    Hit,
    /// Where the player has been
    Trail,
}

/// What the overlays show, besides the state.
#[derive(Clone, Debug, Default)]
pub struct Annotations {
    pub shown: BTreeSet<Overlay>,
    /// The followed player's last positions, oldest first.
    pub trail: Vec<Position>,
    /// Where another client had that player's body, each with where ours was then.
    pub reported: Vec<[Position; 2]>,
    pub last_hit: Option<Hit>,
    /// The surfaces of the events that the list shows.
    pub lit: Vec<Hit>,
    /// What the players are called, by number. A name may be empty.
    pub names: Vec<String>,
}

/// What to call player `number`, of those who have these names.
pub fn player_name(names: &[String], number: usize) -> String {
    let name = names.get(number).filter(|name| !name.is_empty());
    name.map_or_else(|| format!("Player {number}"), |name| printable(name))
}

/// The triangles of some overlays, measured from `anchor`'s corner.
pub struct Ink {
    pub anchor: LandblockId,
    pub vertices: Vec<Vertex>,
}

impl Ink {
    /// A line through some points. The shader gives it its width.
    pub fn line(&mut self, Pen(colour, width, through): Pen, points: &[Vec3]) {
        for pair in points.windows(2) {
            let normal = (pair[1] - pair[0]).into();
            self.vertices.extend([(0, -0.5), (1, -0.5), (1, 0.5), (0, -0.5), (1, 0.5), (0, 0.5)].map(|(end, side)| {
                Vertex { position: pair[end].into(), normal, uv: [side * width, through], colour, traits: [0; 4] }
            }));
        }
    }

    fn outline(&mut self, pen: Pen, points: &[Vec3]) {
        self.line(pen, points);
        self.line(pen, &points.last().into_iter().chain(points.first()).copied().collect::<Vec<_>>());
    }

    /// A convex polygon, outlined and faintly filled.
    pub fn patch(&mut self, pen: Pen, points: &[Vec3]) {
        let Pen([red, green, blue, opacity], _, through) = pen;
        let fill = Vertex { colour: [red, green, blue, opacity / 5], uv: [0.0, through], ..Vertex::default() };
        for next in 2..points.len() {
            self.vertices.extend([0, next - 1, next].map(|at| Vertex { position: points[at].into(), ..fill }));
        }
        self.outline(pen, points);
    }

    /// Where a point of `cell` is drawn.
    pub fn place(&self, cell: CellId, point: math::Vec3) -> Vec3 {
        vector(point) + corner(self.anchor, cell.landblock()) + lift(cell)
    }

    fn places(&self, cell: CellId, points: impl IntoIterator<Item = math::Vec3>) -> Vec<Vec3> {
        points.into_iter().map(|point| self.place(cell, point)).collect()
    }

    /// Adds the overlays that are switched on. `world` must hold the landblocks around the followed player.
    pub fn add_overlays(&mut self, world: &World, moment: &Moment<'_>, annotations: &Annotations, in_dungeon: bool) {
        annotations.reported.iter().for_each(|pair| self.add_reported(pair));
        annotations.lit.iter().for_each(|hit| self.add_hit(world, &moment.current.objects, LIT, hit));
        let (Some(player), Some(pose)) = (moment.player(), moment.pose(moment.followed)) else { return };
        let nearby = pose.cell.landblock().around(u8::from(!in_dungeon)).filter_map(|id| {
            let centre = player.body.position.origin_in(id.cell(1));
            Some((world.get(id)?, Aabb::of_sphere(&Sphere { centre, radius: OUTLINED })))
        });
        for overlay in &annotations.shown {
            match overlay {
                Overlay::Spheres => self.add_bodies(moment),
                Overlay::Polygons => {
                    self.add_solids(world, &moment.current.objects, &player.body.position);
                    nearby
                        .clone()
                        .filter(|_| !in_dungeon)
                        .for_each(|(landblock, area)| self.add_terrain(landblock, &area));
                }
                Overlay::Portals => nearby.clone().for_each(|(landblock, area)| self.add_portals(landblock, &area)),
                Overlay::Contact => self.add_contact(player, &pose),
                Overlay::Hit => annotations
                    .last_hit
                    .iter()
                    .for_each(|hit| self.add_hit(world, &moment.current.objects, LAST_HIT, hit)),
                Overlay::Trail => {
                    let points: Vec<_> =
                        annotations.trail.iter().map(|at| self.place(at.cell, at.origin) + Vec3::Z * 0.04).collect();
                    points.chunk_by(|a, b| a.distance(*b) <= LONGEST_STRIDE).for_each(|run| self.line(TRAIL, run));
                }
            }
        }
    }

    /// A post where another client's body stood, tied to where ours did.
    fn add_reported(&mut self, pair: &[Position; 2]) {
        let [theirs, ours] = pair.map(|at| self.place(at.cell, at.origin) + Vec3::Z * 0.04);
        self.patch(REPORTED, &ring(theirs, Vec3::X * 0.2, Vec3::Y * 0.2)[1..]);
        self.line(REPORTED, &[theirs + Vec3::Z, theirs, ours]);
    }

    fn add_sphere(&mut self, pen: Pen, cell: CellId, sphere: &Sphere) {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * scalar(sphere.radius));
        for (across, along) in [(x, y), (x, z), (y, z)] {
            self.line(pen, &ring(self.place(cell, sphere.centre), across, along));
        }
    }

    fn add_bodies(&mut self, moment: &Moment<'_>) {
        for (number, player) in moment.current.players.iter().enumerate().filter(|(_, player)| player.present) {
            let Some(pose) = moment.pose(number) else { continue };
            let drawn_at = Position { origin: fixed(pose.feet), ..player.body.position };
            player
                .spec
                .scaled_mover()
                .spheres_at(&drawn_at)
                .for_each(|sphere| self.add_sphere(SPHERE, pose.cell, &sphere));
        }
    }

    /// Outlines the cylinders or spheres of a solid, or only number `part` of them.
    fn add_round_shapes(&mut self, pen: Pen, home: CellId, shapes: &Shapes, part: Option<u16>) {
        let (skipped, count) = part.map_or((0, usize::MAX), |part| (part.into(), 1));
        match shapes {
            Shapes::Trees(_) => {}
            Shapes::Spheres(spheres) => {
                spheres.iter().skip(skipped).take(count).for_each(|sphere| self.add_sphere(pen, home, sphere))
            }
            Shapes::Cylinders(cylinders) => cylinders.iter().skip(skipped).take(count).for_each(|cylinder| {
                let (base, radius) = (self.place(home, cylinder.base), scalar(cylinder.radius));
                let [low, high] = [0.0, scalar(cylinder.height)]
                    .map(|up| ring(base + Vec3::Z * up, Vec3::X * radius, Vec3::Y * radius));
                [low, high].iter().for_each(|rim| self.line(pen, rim));
                (0..32).step_by(4).for_each(|at| self.line(pen, &[low[at], high[at]]));
            }),
        }
    }

    fn add_solids(&mut self, world: &World, objects: &Objects, at: &Position) {
        let area = Aabb::of_sphere(&Sphere { centre: at.origin, radius: OUTLINED });
        let solids = world.solids_near(objects, at.cell, &area).unwrap_or_default();
        for solid in solids.iter().filter(|solid| solid.is_present(objects)) {
            for surface in solid.surfaces() {
                if let Form::Polygon { corners, .. } = surface.form {
                    self.outline(POLYGON, &self.places(solid.home, corners));
                }
            }
            self.add_round_shapes(POLYGON, solid.home, &solid.shapes, None);
        }
    }

    fn add_terrain(&mut self, landblock: &Landblock, area: &Aabb) {
        let Some(terrain) = landblock.terrain() else { return };
        for cell in (1..=64).map(|index| landblock.id().cell(index)) {
            let triangles = terrain.triangles(cell).map(|triangle| triangle.map(|index| terrain.vertex(index)));
            for triangle in triangles.into_iter().filter(|&triangle| Aabb::around(triangle).meets(area)) {
                self.outline(POLYGON, &self.places(cell, triangle));
            }
        }
    }

    fn add_portals(&mut self, landblock: &Landblock, area: &Aabb) {
        for (cell, _) in landblock.cells_with_bounds().filter(|(_, bounds)| bounds.meets(area)) {
            for portal in &cell.portals {
                let points = self.places(cell.id, portal.outline.iter().map(|&point| cell.frame.to_parent(point)));
                if portal.to.is_some() { self.outline(PORTAL, &points) } else { self.patch(WAY_OUT, &points) }
            }
        }
    }

    fn add_contact(&mut self, player: &Object, pose: &Pose) {
        let Some(contact) = player.body.contact else { return };
        let feet = pose.position().origin_in(contact.cell);
        let foot = self.place(contact.cell, feet - contact.plane.normal * contact.plane.distance(feet));
        let (normal, pen) =
            (vector(contact.plane.normal).normalize_or(Vec3::Z), if contact.walkable { WALKABLE } else { STEEP });
        let (across, along) = normal.any_orthonormal_pair();
        self.patch(pen, &[across + along, across - along, -across - along, along - across].map(|way| foot + way * 0.8));
        self.line(pen, &[foot, foot + normal]);
    }

    fn add_hit(&mut self, world: &World, objects: &Objects, pen: Pen, hit: &Hit) {
        let found = world.ask(|view| (view.outline(objects, hit), view.solid(objects, hit.owner)));
        match found.unwrap_or_default() {
            (Some((home, outline)), _) => self.patch(pen, &self.places(home, outline)),
            (None, Some(solid)) => self.add_round_shapes(pen, solid.home, &solid.shapes, Some(hit.part)),
            (None, None) => {}
        }
    }
}
