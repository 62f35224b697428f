//! What holds a moving body up.

use super::{Body, Contact};
use crate::geometry::{self, Plane, Polygon, Ray, Sphere};
use crate::math::{EPSILON, Fx, Vec3};
use crate::probe::{Sink, Step, Trace};
use crate::world::{CellId, PosedTree, WALKABLE_NORMAL_Z};

/// How the body stood when the sub-step began.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Footing {
    #[default]
    Airborne,
    Steep,
    Walkable,
}

/// How far a body may step up or down, and onto what.
#[derive(Clone, Copy)]
pub(super) struct StepLimits {
    pub height: Fx,
    pub min_ground_normal_z: Fx,
}

/// The ground under a body during a move.
#[derive(Default)]
pub(super) struct Support<'w> {
    pub footing: Footing,
    /// The ground found in this sub-step.
    pub contact: Option<Contact>,
    /// `contact` was found at a position that has since been given up.
    pub contact_is_stale: bool,
    /// The ground that the previous sub-step ended on.
    #[doc(alias = "last_known_contact_plane")]
    pub previous: Option<Contact>,
    /// The normal of the last ground that any sub-step ended on, or zero. It outlives `previous`, as in the game.
    pub last_normal: Vec3,
    /// The polygon that the foot was last lowered onto.
    #[doc(alias = "walkable")]
    pub foothold: Option<Foothold<'w>>,
}

impl Support<'_> {
    /// The support that `body` brings from the last tick. One that is moving away from its ground is in the air.
    pub fn of(body: &Body) -> Self {
        let Some(contact) = body.contact else { return Self::default() };
        let ground = Some(Contact::new(contact.plane, contact.cell, contact.water));
        let mut support = Self { previous: ground, last_normal: contact.plane.normal, ..Self::default() };
        if body.velocity.dot(contact.plane.normal) <= EPSILON {
            support.contact = ground;
            support.footing = contact.footing();
        }
        support
    }

    pub fn is_airborne(&self) -> bool {
        self.footing == Footing::Airborne
    }

    pub fn is_walking(&self) -> bool {
        self.footing == Footing::Walkable
    }

    /// The normal of the ground that a slide follows.
    pub fn ground_normal(&self) -> Vec3 {
        self.contact.map_or(self.last_normal, |contact| contact.plane.normal)
    }

    /// Makes the ground of the sub-step that has ended the footing of the next.
    pub fn end_sub_step(&mut self) {
        if let Some(contact) = &self.contact {
            self.last_normal = contact.plane.normal;
        }
        self.previous = self.contact;
        self.footing = self.contact.map_or(Footing::Airborne, |contact| contact.footing());
    }
}

impl Contact {
    /// Ground that is walkable if its slope allows.
    pub(super) fn new(plane: Plane, cell: CellId, water: bool) -> Self {
        Self { plane, cell, walkable: plane.normal.z >= WALKABLE_NORMAL_Z, water }
    }

    /// The floor that a wedged body is given: a level one, on which its `foot` rests.
    pub(crate) fn level_under(foot: &Sphere, cell: CellId) -> Self {
        Self::new(Plane { normal: Vec3::UP, d: foot.radius - foot.centre.z }, cell, false)
    }

    fn footing(&self) -> Footing {
        if self.walkable { Footing::Walkable } else { Footing::Steep }
    }
}

/// A polygon, and the foot that rests on it, both in the space of the polygon's tree.
#[derive(Clone, Copy)]
pub(super) struct Foothold<'w> {
    pub polygon: &'w Polygon,
    pub space: &'w PosedTree,
    pub foot: Sphere,
}

impl Foothold<'_> {
    /// Whether the polygon is under the foot's centre, give or take half the foot's radius. The radius stays halved, as in
    /// the game, so each call is stricter than the last.
    pub fn still_supports(&mut self, trace: &Trace<'_, impl Sink>) -> bool {
        let middle = Sphere { radius: self.foot.radius / 2, ..self.foot };
        if trace.does(Step::KeepRadiusHalved) {
            self.foot = middle;
        }
        supports(self.polygon, &middle, self.space.up(), trace)
    }

    /// Whether the polygon lies between the foot's centre and `before`, a point in the coordinates of `cell`'s landblock.
    pub fn is_crossed_from(&self, cell: CellId, before: Vec3) -> bool {
        let origin = self.space.point_to_local(cell, before);
        self.polygon.ray_hit(&Ray { origin, direction: self.foot.centre - origin }, Fx::ONE).is_some()
    }

    /// The inward normal, in landblock coordinates, of the first edge that the foot's centre has crossed.
    pub fn crossed_edge(&self) -> Option<Vec3> {
        let inward = self.polygon.crossed_edge(self.foot.centre, self.space.up())?;
        Some(self.space.frame.rotation.apply(inward))
    }
}

/// Whether `polygon` is under the sphere's centre, give or take its radius, when looking along `up`.
pub(super) fn supports(polygon: &Polygon, sphere: &Sphere, up: Vec3, trace: &Trace<'_, impl Sink>) -> bool {
    let support = polygon.support(sphere.centre, sphere.radius, up);
    support.is_some_and(|how| how == geometry::Support::Direct || trace.does(Step::TryLaterEdges))
}
