//! The surfaces around one body, found by a scan, so that they can be held against what the physics said.

use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::State;
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::{DEEP_WATER, Entities, EnvCell, Hit, Owner, Shapes, Solid, World};

use super::prober::indoor_cell;

/// Lengths that differ by less than this agree, in metres.
pub(super) const TOLERANCE: Fx = Fx::lit("0.01");
/// Components of unit normals that differ by less than this agree.
const NORMAL_TOLERANCE: Fx = Fx::lit("0.001");

/// A body where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'a> {
    /// The landblocks around it.
    pub world: &'a World,
    /// Which doors are open.
    pub entities: &'a Entities,
    /// Its size, scaled.
    pub mover: Mover,
    /// The body.
    pub body: Body,
}

/// A polygon that a sphere reaches.
pub(super) struct Touched {
    pub hit: Hit,
    /// Its plane in the coordinates of the body's landblock.
    pub plane: Plane,
    /// Its plane as its tree stores it.
    pub stored: Plane,
}

impl<'a> Scene<'a> {
    /// Player `number` of `state`, if it is in the world.
    pub fn of_player(world: &'a World, state: &'a State, number: u32) -> Option<Self> {
        let player = state.players.get(number as usize).filter(|player| player.present)?;
        Some(Self { world, entities: &state.entities, mover: player.spec.scaled_mover(), body: player.body })
    }

    pub(super) fn foot(&self) -> Sphere {
        self.mover.foot_at(&self.body.position)
    }

    pub(super) fn cell(&self) -> Option<&'a EnvCell> {
        indoor_cell(self.world, self.body.position.cell)
    }

    /// The contact plane in the coordinates of the body's landblock.
    pub(super) fn contact_plane(&self) -> Option<Plane> {
        let contact = self.body.contact?;
        Some(moved(contact.plane, self.body.position.cell.offset_of(contact.cell)))
    }

    /// The solids near `sphere`, each with the sphere in its own landblock's coordinates.
    fn solids_near(&self, sphere: Sphere) -> impl Iterator<Item = (&'a Solid, Sphere)> {
        let (world, entities, cell) = (self.world, self.entities, self.body.position.cell);
        let home = cell.landblock();
        home.around(1).filter_map(|id| world.get(id)).flat_map(move |landblock| {
            let sphere = sphere.moved(landblock.id().offset_of(home));
            let near =
                move |solid: &&Solid| solid.bounds.meets(&Aabb::of_sphere(&sphere)) && solid.is_present(entities);
            landblock.solids_seen_from(cell).iter().map(|solid| &**solid).filter(near).map(move |solid| (solid, sphere))
        })
    }

    /// The polygons that `sphere` overlaps.
    pub(super) fn polygons_touching(&self, sphere: Sphere) -> Vec<Touched> {
        let mut touched = Vec::new();
        for (solid, there) in self.solids_near(sphere) {
            for (posed, part) in solid.trees().iter().zip(0..=u16::MAX) {
                let centre = posed.frame.to_local(there.centre) / posed.scale;
                let local = Sphere { centre, radius: there.radius / posed.scale };
                touched.extend(posed.tree.polygons().iter().filter(|polygon| polygon.overlaps(&local)).map(
                    |polygon| {
                        let plane =
                            moved(polygon.plane().to_parent(&posed.frame, posed.scale), sphere.centre - there.centre);
                        let hit = Hit::new(solid.owner, part, Some(polygon.id()), plane.normal);
                        Touched { hit, plane, stored: *polygon.plane() }
                    },
                ));
            }
        }
        touched
    }

    /// The polygons that the foot touches, or would if it were a little larger.
    pub(super) fn underfoot(&self) -> Vec<Touched> {
        // A foot that overhangs a step still rests on its plane, at up to half its radius from its edge.
        let foot = self.foot();
        self.polygons_touching(Sphere { radius: foot.radius + foot.radius / 2, ..foot })
    }

    /// Whether the two planes are one, as far as can be told at the foot.
    pub(super) fn agree(&self, a: &Plane, b: &Plane) -> bool {
        let centre = self.foot().centre;
        (a.normal - b.normal).max_abs() < NORMAL_TOLERANCE
            && (a.distance(centre) - b.distance(centre)).abs() < TOLERANCE
    }

    /// How far the foot is above resting on its contact plane, unless it does rest on it.
    pub(super) fn gap(&self) -> Option<Fx> {
        let (contact, plane, foot) = (self.body.contact?, self.contact_plane()?, self.foot());
        // A polygon carries the foot's nearest point and terrain its lowest, less any water.
        let sunk = foot.radius * (Fx::ONE - plane.normal.z) + if contact.water { DEEP_WATER } else { Fx::ZERO };
        Some(plane.distance(foot.centre) - foot.radius).filter(|gap| !(-sunk - TOLERANCE..TOLERANCE).contains(gap))
    }

    /// The polygons that bear the foot itself, and not only by their plane.
    pub(super) fn bearing(&self) -> Vec<Hit> {
        let pressed = self.polygons_touching(self.foot().moved(Vec3::vertical(-TOLERANCE)));
        pressed.into_iter().map(|touched| touched.hit).collect()
    }

    /// The surface at the foot whose plane is the contact plane.
    pub(super) fn support(&self) -> Option<Hit> {
        let (plane, bearing) = (self.contact_plane()?, self.bearing());
        let own = Owner::Cell(self.body.position.cell);
        let polygons = self.underfoot().into_iter().filter(|touched| self.agree(&touched.plane, &plane));
        let polygon = polygons.map(|touched| touched.hit).min_by_key(|hit| (!bearing.contains(hit), hit.owner != own));
        let flat = polygon.or_else(|| self.terrain_with(&plane)).filter(|_| self.gap().is_none());
        flat.or_else(|| self.round_thing_with(&plane))
    }

    /// Whether the contact plane is level and at the foot, as is the floor that a wedged body is given.
    pub(super) fn has_level_contact(&self) -> bool {
        self.contact_plane().is_some_and(|plane| plane.normal == Vec3::UP) && self.gap().is_none()
    }

    /// The triangle of terrain over or under the foot that has `plane`.
    pub(super) fn terrain_with(&self, plane: &Plane) -> Option<Hit> {
        let (from, foot) = (self.body.position.cell, self.foot());
        let around = [(0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        around.into_iter().find_map(|(x, y)| {
            let (land, _) = from.rehome(foot.centre + Vec3::int(x, y, 0) * foot.radius)?;
            let planes = self.world.get(land.landblock())?.terrain()?.planes(land);
            let part = planes.iter().position(|ground| self.agree(&moved(*ground, from.offset_of(land)), plane))?;
            Some(Hit::new(Owner::Terrain(land), part as u16, None, plane.normal))
        })
    }

    fn round_thing_with(&self, plane: &Plane) -> Option<Hit> {
        let foot = self.foot();
        // A cylinder's rim counts as square, so a foot can rest a whole radius beyond it.
        self.solids_near(Sphere { radius: foot.radius * 2, ..foot }).find_map(|(solid, there)| {
            let plane = moved(*plane, there.centre - foot.centre);
            let touches = |point: Vec3| plane.distance(point).abs() < TOLERANCE;
            let part = match &solid.shapes {
                Shapes::Trees(_) => None,
                Shapes::Cylinders(posts) => {
                    posts.iter().position(|post| touches(post.base + Vec3::vertical(post.height)))
                }
                Shapes::Spheres(balls) => {
                    // A landing on a sphere gives a plane of the right slope, but through where the fall would have ended.
                    balls.iter().position(|ball| {
                        (ball.centre + plane.normal * (ball.radius + foot.radius) - there.centre).length() < TOLERANCE
                    })
                }
            };
            Some(Hit::new(solid.owner, part? as u16, None, plane.normal))
        })
    }

    /// The heights of the lowest and highest points of a surface.
    pub(super) fn span_of(&self, hit: &Hit) -> Option<(Fx, Fx)> {
        let landblock = self.world.get(hit.owner.landblock()?)?;
        let bounds = match landblock.solid(hit.owner).map(|solid| &solid.shapes) {
            Some(Shapes::Cylinders(posts)) => Aabb::of_cylinder(posts.get(usize::from(hit.part))?),
            Some(Shapes::Spheres(balls)) => Aabb::of_sphere(balls.get(usize::from(hit.part))?),
            _ => Aabb::around(landblock.outline(hit)?),
        };
        Some((bounds.min.z, bounds.max.z))
    }
}

/// The same plane where every point has `offset` added to it.
fn moved(plane: Plane, offset: Vec3) -> Plane {
    Plane { d: plane.d - plane.normal.dot(offset), ..plane }
}
