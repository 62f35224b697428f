//! The body that is being described, with what it stands on.

use doorstep_audit::{Inspector, TOLERANCE};
use doorstep_physics::geometry::{Aabb, Plane, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::tick::State;
use doorstep_physics::world::{Body, EnvCell, Form, Hit, Mover, ObjectId, Objects, Owner, World};

use super::floors::indoor_cell;
use super::words::{cell_name, describe_normal, surface_name};

/// A body where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The landblocks around the body.
    pub world: &'a World,
    /// The doors and other objects, as they are now.
    pub objects: &'a Objects,
    /// The body's size, scaled.
    pub mover: Mover,
    /// The body.
    pub body: Body,
}

impl<'a> Subject<'a> {
    /// The player or the added object with this id, if it is in the world.
    pub fn of(world: &'a World, state: &'a State, id: ObjectId) -> Option<Self> {
        let object = state.active_object(id).or_else(|| state.objects.get(id)).filter(|object| object.present)?;
        Some(Self { world, objects: &state.objects, mover: object.spec.scaled_mover(), body: object.body })
    }

    /// Player `number` of `state`, if it is in the world.
    pub fn of_player(world: &'a World, state: &'a State, number: u32) -> Option<Self> {
        Self::of(world, state, ObjectId::of_player(number))
    }

    pub(super) fn foot(&self) -> Sphere {
        self.mover.foot_at(&self.body.position)
    }

    /// The body's cell, if it is indoors.
    pub(super) fn cell(&self) -> Option<&'a EnvCell> {
        indoor_cell(self.world, self.body.position.cell)
    }

    /// The contact plane, in the coordinates of the body's landblock.
    pub(super) fn contact_plane(&self) -> Option<Plane> {
        let contact = self.body.contact?;
        let offset = contact.cell.offset_of(self.body.position.cell);
        Some(Plane { d: contact.plane.d + contact.plane.normal.dot(offset), ..contact.plane })
    }

    /// The surface that the body rests on, as the invariants find it.
    pub(super) fn support(&self, inspector: &mut Inspector) -> Option<Hit> {
        inspector.support(self.objects, &self.mover, &self.body)
    }

    /// Whether the foot touches `surface` itself, and not only its plane.
    pub(super) fn touches(&self, inspector: &mut Inspector, surface: &Hit) -> bool {
        let pressed = inspector.within(self.body.position.cell, self.foot().moved(Vec3::vertical(-TOLERANCE)));
        pressed.iter().any(|near| is_same_surface(&near.hit, surface))
    }

    /// Whether the body has the level floor that a wedged body is given, if it rests on no surface.
    pub(super) fn is_wedged(&self, inspector: &mut Inspector) -> bool {
        self.body.is_grounded() && inspector.check(self.objects, &self.mover, &self.body).is_none()
    }

    /// The heights of the lowest and the highest point of a surface.
    pub(super) fn heights_of(&self, hit: &Hit) -> Option<(Fx, Fx)> {
        let bounds = self.world.ask(|view| {
            if let Some((_, corners)) = view.outline(self.objects, hit) {
                return Some(Aabb::around(corners));
            }
            match view.solid(self.objects, hit.owner)?.surfaces().find(|surface| surface.part == hit.part)?.form {
                Form::Cylinder(post) => Some(Aabb::of_cylinder(&post)),
                Form::Sphere(ball) => Some(Aabb::of_sphere(&ball)),
                Form::Polygon { .. } => None,
            }
        });
        bounds.ok().flatten().map(|bounds| (bounds.min.z, bounds.max.z))
    }

    /// Where the body is, and on what, in words.
    pub(super) fn describe(&self, inspector: &mut Inspector) -> String {
        let Body { position, velocity, contact, .. } = self.body;
        let footing = contact.map_or("in the air".to_owned(), |contact| {
            let support = self.support(inspector);
            let surface = match support {
                Some(hit) => surface_name(self.world, self.objects, &hit),
                None if self.is_wedged(inspector) => {
                    "no surface, but the level floor that a wedged body is given".to_owned()
                }
                None => format!("a plane ({}) that is no surface there", describe_normal(contact.plane.normal)),
            };
            let wading = contact.water && support.is_some_and(|hit| matches!(hit.owner, Owner::Terrain(_)));
            let verb = if contact.walkable { "standing on" } else { "touching" };
            format!("{verb} {surface}{}", if wading { ", and sunk below it by its water" } else { "" })
        });
        let speed = if velocity == Vec3::ZERO { String::new() } else { format!(", with velocity {velocity:.3}") };
        format!("in {} at {:.3}, {footing}{speed}", cell_name(self.world, position.cell), position.origin)
    }
}

pub(super) fn is_same_surface(one: &Hit, other: &Hit) -> bool {
    (one.owner, one.part, one.polygon) == (other.owner, other.part, other.polygon)
}
