//! One body in the world: its spheres, and which surfaces are solid to it.

use doorstep_physics::geometry::{Aabb, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Flags, Objects, Owner, Position};

use crate::geometry::{Geometry, NearSurface, Shape, Surface, SurfaceName};

/// How far a body may be inside a solid, outside its cell, or off its contact plane, in metres.
pub const TOLERANCE: Fx = Fx::lit("0.01");

/// A body and what is around it. Points are in the coordinates of its landblock, which `geometry` has in focus.
#[derive(Clone, Copy)]
pub(crate) struct BodyInWorld<'a> {
    pub geometry: &'a Geometry,
    /// The objects before the tick and after it.
    pub objects: [&'a Objects; 2],
    /// The spheres of the solid players nearby.
    pub others: &'a [Surface],
    pub mover: &'a Mover,
    pub position: Position,
    /// The foot and the head as offsets from the feet, or the foot twice if the body has no head.
    shape: [Sphere; 2],
    /// Where the feet were before the tick, if that is known. A command can put an object on a body, which is then no
    /// fault of the physics.
    pub came_from: Option<Vec3>,
    /// Objects with any of these flags are not solid to the body.
    pub passes: Flags,
}

impl<'a> BodyInWorld<'a> {
    #[inline(always)]
    pub fn new(
        geometry: &'a Geometry,
        objects: [&'a Objects; 2],
        others: &'a [Surface],
        mover: &'a Mover,
        position: Position,
    ) -> Self {
        let mut spheres = mover.spheres_at(&Position { origin: Vec3::ZERO, ..position });
        let foot = spheres.next().unwrap_or_default();
        let shape = [foot, spheres.next().unwrap_or(foot)];
        Self { geometry, objects, others, mover, position, shape, came_from: None, passes: Flags::PLAYER }
    }

    #[inline]
    pub fn is_indoors(&self) -> bool {
        self.position.cell.is_indoor()
    }

    /// The body's spheres if its feet were at `feet`, the foot first.
    #[inline]
    pub fn spheres_at(&self, feet: Vec3) -> impl Iterator<Item = Sphere> {
        self.shape[..1 + usize::from(self.mover.head.is_some())].iter().map(move |sphere| sphere.moved(feet))
    }

    /// The box around the body if its feet were at `feet`.
    #[inline]
    pub fn bounds_at(&self, feet: Vec3) -> Aabb {
        let [foot, head] = self.shape.map(|sphere| sphere.moved(feet));
        Aabb::of_sphere(&foot).union(Aabb::of_sphere(&Sphere { radius: head.radius.max(foot.radius), ..head }))
    }

    #[inline]
    pub fn foot_at(&self, feet: Vec3) -> Sphere {
        self.shape[0].moved(feet)
    }

    #[inline]
    pub fn foot(&self) -> Sphere {
        self.foot_at(self.position.origin)
    }

    /// The radius of the smaller sphere.
    #[inline]
    pub fn least_radius(&self) -> Fx {
        self.shape[0].radius.min(self.shape[1].radius)
    }

    /// The radius with which `sphere` of the body meets `surface`. In the game a body is as wide as its foot all the
    /// way up to a cylinder or a sphere.
    #[inline]
    pub fn radius_against(&self, sphere: &Sphere, surface: &Surface) -> Fx {
        if matches!(surface.shape, Shape::Face(_)) { sphere.radius } else { self.shape[0].radius }
    }

    /// The first answer that `visit` gives for the surfaces near `area` that were solid at some time in the tick.
    #[inline(always)]
    pub fn find_map<T>(&self, area: Aabb, mut visit: impl FnMut(NearSurface<'a>) -> Option<T>) -> Option<T> {
        let found =
            self.geometry.find_map(area, |near| if self.was_ever_solid(near.surface) { visit(near) } else { None });
        found.or_else(|| self.others_in(area).find_map(visit))
    }

    /// Whether any surface that [`find_map`](Self::find_map) would visit is `wanted`.
    #[inline(always)]
    pub fn any(&self, area: Aabb, wanted: impl Fn(NearSurface<'_>) -> bool) -> bool {
        self.find_map(area, |near| wanted(near).then_some(())).is_some()
    }

    /// [`any`](Self::any), for a question that the surface which answered the last such question is likely to answer.
    #[inline(always)]
    pub fn any_again(&self, area: Aabb, wanted: impl Fn(NearSurface<'_>) -> bool) -> bool {
        self.geometry.has_surface(area, |near| self.was_ever_solid(near.surface) && wanted(near))
            || self.others_in(area).any(wanted)
    }

    #[inline(always)]
    fn others_in(&self, area: Aabb) -> impl Iterator<Item = NearSurface<'a>> {
        let near = self.others.iter().filter(move |other| other.bounds.meets(&area));
        near.map(|surface| NearSurface { surface, offset: Vec3::ZERO })
    }

    #[inline(always)]
    pub fn was_ever_solid(&self, surface: &Surface) -> bool {
        self.is_solid(surface, self.objects[0]) || self.is_solid(surface, self.objects[1])
    }

    /// Whether `surface` is solid to the body while the objects are as in `objects`.
    #[inline]
    pub fn is_solid(&self, surface: &Surface, objects: &Objects) -> bool {
        let flags = surface.kind.flags();
        surface.kind.is_present(objects)
            && (!self.mover.ethereal || flags.contains(Flags::STATIC))
            && !flags.intersects(self.passes)
    }

    /// Whether a surface that a sphere at `centre` meets after the tick must stop the body.
    ///
    /// Indoors and outdoors are two spaces that meet only at doorways. A shell, or a tree beside the house, may cut
    /// through a room and means nothing there; and rooms that have no doorway mean nothing outside.
    pub fn must_stop_at(&self, near: NearSurface<'_>, centre: Vec3) -> bool {
        let surface = near.surface;
        let in_same_space = match (self.is_indoors(), surface.name.owner) {
            (_, Owner::Object(id)) if id.player().is_some() => true,
            (true, Owner::Building(..)) => false,
            (true, _) if surface.indoors => true,
            (true, _) => self.geometry.room_around(near.nearest(centre), TOLERANCE).is_none(),
            (false, _) => !surface.indoors || self.geometry.has_doorways(near),
        };
        in_same_space
            && self.is_solid(surface, self.objects[1])
            && !(surface.is_live() && self.began_inside(surface.name.owner))
    }

    /// Whether the body was inside a surface of `owner` before the tick, or may have been.
    fn began_inside(&self, owner: Owner) -> bool {
        self.came_from.is_none_or(|feet| {
            self.any(self.bounds_at(feet), |near| {
                let overlaps =
                    |sphere: Sphere| near.distance_within(sphere.centre, sphere.radius - TOLERANCE).is_some();
                near.surface.name.owner == owner && self.spheres_at(feet).any(overlaps)
            })
        })
    }

    /// What the body would be deepest inside with its feet at `feet`, and how deep, if that is more than `allowed`.
    #[inline]
    pub fn deepest(&self, feet: Vec3, allowed: Fx) -> Option<(Fx, SurfaceName)> {
        let terrain =
            (!self.is_indoors()).then(|| self.geometry.terrain_at(lowest_point(self.foot_at(feet)))).flatten();
        let mut deepest = terrain.map(|terrain| (-terrain.clearance(), terrain.name)).filter(|sunk| sunk.0 > allowed);
        self.find_map(self.bounds_at(feet).grown(-allowed), |near| {
            for sphere in self.spheres_at(feet) {
                let radius = sphere.radius.min(self.radius_against(&sphere, near.surface));
                if let Some(distance) = near.distance_within(sphere.centre, radius - allowed)
                    && deepest.is_none_or(|(depth, _)| radius - distance > depth)
                    && self.must_stop_at(near, sphere.centre)
                {
                    deepest = Some((radius - distance, near.surface.name));
                }
            }
            None::<()>
        });
        deepest
    }
}

/// The point of a foot that the terrain carries.
#[inline]
pub(crate) fn lowest_point(foot: Sphere) -> Vec3 {
    foot.centre - Vec3::vertical(foot.radius)
}

/// A distance from the feet that no part of the body exceeds on any axis, whichever way it faces.
#[inline]
pub fn extent(mover: &Mover) -> Fx {
    let spheres = [mover.foot, mover.head.unwrap_or(mover.foot)];
    let [foot, head] = spheres.map(|sphere| (sphere.centre.x.abs() + sphere.centre.y.abs()).max(sphere.centre.z.abs()));
    foot.max(head) + spheres[0].radius.max(spheres[1].radius)
}
