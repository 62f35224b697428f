//! What holds a moving body up.

use super::body::{Body, Contact};
use super::tuning::{LANDING_NORMAL_Z, STEEP_STEP_HEIGHT};
use crate::geometry::{Plane, Polygon, Ray, Sphere};
use crate::math::{EPSILON, Fx, Vec3};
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
    pub previous: Option<Contact>,
    /// The normal of the last ground that any sub-step ended on, or zero. It outlives `previous`, as in the game.
    pub last_normal: Vec3,
    /// The polygon that the foot was last lowered onto.
    pub foothold: Option<Foothold<'w>>,
}

impl Support<'_> {
    /// The support that `body` brings from the last tick. One that is moving away from its ground is in the air.
    #[inline]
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

    #[inline]
    pub fn is_airborne(&self) -> bool {
        self.footing == Footing::Airborne
    }

    #[inline]
    pub fn is_walking(&self) -> bool {
        self.footing == Footing::Walkable
    }

    /// The normal of the ground that a slide follows.
    #[inline]
    pub fn ground_normal(&self) -> Vec3 {
        self.contact.map_or(self.last_normal, |contact| contact.plane.normal)
    }

    /// The limits of a step for a body that steps `height` when it is on walkable ground.
    #[inline]
    pub fn step_limits(&self, height: Fx) -> StepLimits {
        if self.is_walking() {
            StepLimits { height, min_ground_normal_z: WALKABLE_NORMAL_Z }
        } else {
            StepLimits { height: STEEP_STEP_HEIGHT, min_ground_normal_z: LANDING_NORMAL_Z }
        }
    }

    /// Makes the ground of the sub-step that has ended the footing of the next.
    #[inline]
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
    #[inline]
    pub(super) fn new(plane: Plane, cell: CellId, water: bool) -> Self {
        Self { plane, cell, walkable: plane.normal.z >= WALKABLE_NORMAL_Z, water }
    }

    /// The floor that a wedged body is given: a level one, on which its `foot` rests.
    pub(crate) fn level_under(foot: &Sphere, cell: CellId) -> Self {
        Self::new(Plane { normal: Vec3::UP, d: foot.radius - foot.centre.z }, cell, false)
    }

    #[inline]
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
    /// Halves the foot's radius, and says whether the polygon is within that of the point under its centre. The radius
    /// stays halved, as in the game, so each call is stricter than the last.
    #[inline]
    pub fn tighten_and_test(&mut self) -> bool {
        self.foot.radius = self.foot.radius / 2;
        self.polygon.supports(self.foot.centre, self.foot.radius, self.space.up())
    }

    /// Whether the foot's centre has got here through the polygon from `before`, a point of `cell`'s landblock.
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
