//! One body among what is solid to it, and the invariants of where it is: overlap, passing through, cell and fall.

use doorstep_physics::geometry::{Aabb, Sphere};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::transition::{Body, Mover};
use doorstep_physics::world::{CELL_SIZE, Entities, Owner, Position, SolidKind};

use super::finding::Breach;
use super::footing::Arrival;
use super::scenery::{Placed, Scenery, box_around, distance_outside};
use super::surface::{Shape, Surface, SurfaceName};
use super::{Invariant, TOLERANCE, WorldFault, WorldFaultKind};

/// A body has left the world when it is this far under everything, in metres.
const ABYSS: Fx = Fx::int(2);

/// Everything is in the coordinates of the landblock of `position`, which `scenery` has in focus.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub scenery: &'a Scenery,
    /// The doors before the tick and after it.
    pub entities: [&'a Entities; 2],
    /// The spheres of other players, if they are solid.
    pub others: &'a [Surface],
    pub mover: &'a Mover,
    pub position: Position,
    /// The body's spheres as offsets from its feet, the foot first, and twice if it has no head.
    shape: [Sphere; 2],
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub fn new(
        scenery: &'a Scenery,
        entities: [&'a Entities; 2],
        others: &'a [Surface],
        mover: &'a Mover,
        position: Position,
    ) -> Self {
        let mut spheres = mover.spheres_at(&Position { origin: Vec3::ZERO, ..position });
        let foot = spheres.next().unwrap_or_default();
        let shape = [foot, spheres.next().unwrap_or(foot)];
        Self { scenery, entities, others, mover, position, shape }
    }

    /// The body's spheres if its feet were at `feet`, the foot first.
    #[inline]
    pub fn spheres(&self, feet: Vec3) -> impl Iterator<Item = Sphere> {
        self.shape[..1 + usize::from(self.mover.head.is_some())].iter().map(move |sphere| sphere.moved(feet))
    }

    #[inline]
    pub fn foot_at(&self, feet: Vec3) -> Sphere {
        self.shape[0].moved(feet)
    }

    #[inline]
    pub fn foot(&self) -> Sphere {
        self.foot_at(self.position.origin)
    }

    /// The invariants of where `body` is. Its contact plane is left out without an `arrival`.
    #[inline]
    pub fn place(&self, body: &Body, arrival: Option<Arrival>) -> Option<Breach> {
        self.overlap().or_else(|| self.cell()).or_else(|| match (&body.contact, arrival) {
            (Some(contact), Some(arrival)) if contact.walkable => self.contact(contact, arrival),
            (None, _) if body.velocity.z < Fx::ZERO => self.fall(),
            _ => None,
        })
    }

    /// The first answer that `visit` gives for what is near `area`, and could have been in the way at some time in the tick.
    #[inline(always)]
    pub fn find_map<T>(&self, area: Aabb, mut visit: impl FnMut(Placed<'_>) -> Option<T>) -> Option<T> {
        let found = self.scenery.find_map(area, |placed| if self.is_possible(placed.0) { visit(placed) } else { None });
        found.or_else(|| self.others_in(area).find_map(visit))
    }

    /// Whether anything that [`find_map`](Self::find_map) would visit is `wanted`.
    #[inline(always)]
    pub fn any(&self, area: Aabb, wanted: impl Fn(Placed<'_>) -> bool) -> bool {
        self.find_map(area, |placed| wanted(placed).then_some(())).is_some()
    }

    /// [`any`](Self::any), for a question that is likely to be answered by the surface that answered it last.
    #[inline(always)]
    pub fn any_again(&self, area: Aabb, wanted: impl Fn(Placed<'_>) -> bool) -> bool {
        self.scenery.has_surface(area, |placed| self.is_possible(placed.0) && wanted(placed))
            || self.others_in(area).any(wanted)
    }

    #[inline(always)]
    fn others_in(&self, area: Aabb) -> impl Iterator<Item = Placed<'_>> {
        self.others.iter().filter(move |other| other.bounds.meets(&area)).map(|other| (other, Vec3::ZERO))
    }

    #[inline(always)]
    fn is_possible(&self, surface: &Surface) -> bool {
        self.is_there(surface, self.entities[0]) || self.is_there(surface, self.entities[1])
    }

    #[inline]
    fn is_there(&self, surface: &Surface, entities: &Entities) -> bool {
        match surface.kind {
            SolidKind::Static => true,
            kind => !self.mover.ethereal && kind.is_present(entities),
        }
    }

    /// Whether a surface that a sphere at `centre` meets is bound to stop it.
    ///
    /// Indoors and outdoors are two spaces that meet only at doorways. A shell, or a tree beside the house, may cut
    /// through a room and means nothing there; and rooms that have no doorway mean nothing outside.
    fn is_binding(&self, (surface, offset): Placed<'_>, centre: Vec3) -> bool {
        let in_same_space = match (self.position.cell.is_indoor(), surface.name.owner) {
            (_, Owner::Entity(id)) if id.player().is_some() => true,
            (true, Owner::Building(..)) => false,
            (true, _) if surface.indoors => true,
            (true, _) => self.scenery.room_around(surface.shape.nearest(centre + offset) - offset, TOLERANCE).is_none(),
            (false, _) => !surface.indoors || self.scenery.has_doorways(surface),
        };
        in_same_space && self.is_there(surface, self.entities[1])
    }

    /// What the body would be deepest inside with its feet at `feet`, and how deep, if that is more than `allowed`.
    #[inline]
    pub fn deepest(&self, feet: Vec3, allowed: Fx) -> Option<(Fx, SurfaceName)> {
        let (foot, head) = (self.foot_at(feet), self.shape[1].moved(feet));
        let land = (!self.position.cell.is_indoor()).then(|| self.scenery.land(lowest_point(foot))).flatten();
        let mut deepest = land.map(|land| (-land.height - land.water_depth, land.name)).filter(|sunk| sunk.0 > allowed);
        let area = Aabb::of_sphere(&foot).union(Aabb::of_sphere(&head)).grown(-allowed);
        self.find_map(area, |placed @ (surface, offset)| {
            for sphere in self.spheres(feet) {
                // The game gives the head the foot's radius against round things.
                let is_face = matches!(surface.shape, Shape::Face(_));
                let radius = if is_face { sphere.radius } else { sphere.radius.min(foot.radius) };
                if let Some(distance) = surface.shape.distance_within(sphere.centre + offset, radius - allowed)
                    && deepest.is_none_or(|(depth, _)| radius - distance > depth)
                    && self.is_binding(placed, sphere.centre)
                {
                    deepest = Some((radius - distance, surface.name));
                }
            }
            None::<()>
        });
        deepest
    }

    #[inline]
    pub fn overlap(&self) -> Option<Breach> {
        let (depth, name) = self.deepest(self.position.origin, TOLERANCE)?;
        Some(Breach::new(Invariant::Overlap, Some(name), format!("is {depth:.3} m inside {name}")))
    }

    /// What the centre of a sphere goes through as the feet go straight from one point to another.
    #[inline(always)]
    pub fn passage(&self, from: Vec3, to: Vec3) -> Option<Breach> {
        // Less than a radius on each axis is less than a width in all.
        let narrowest = self.shape[0].radius.min(self.shape[1].radius) - TOLERANCE;
        if (to - from).max_abs() < narrowest { None } else { self.long_passage(from, to) }
    }

    fn long_passage(&self, from: Vec3, to: Vec3) -> Option<Breach> {
        // A sphere that is clear of a surface at both ends has to go its own width to get to the other side.
        let span = to - from;
        let far_enough = |sphere: &Sphere| span.length_squared() >= ((sphere.radius - TOLERANCE) * 2).squared();
        self.spheres(from).filter(far_enough).find_map(|Sphere { centre, .. }| {
            let name =
                self.find_map(Aabb::around([centre, centre + span]).grown(TOLERANCE), |placed @ (surface, offset)| {
                    let is_crossed = surface.shape.is_crossed(centre + offset, centre + span + offset)
                        && self.is_there(surface, self.entities[0])
                        && self.is_binding(placed, centre);
                    is_crossed.then_some(surface.name)
                })?;
            Some(Breach::new(Invariant::PassThrough, Some(name), format!("came from {from:.3} through {name}")))
        })
    }

    /// [`passage`](Self::passage) for one sub-step, which goes straight or, if it steps down, first across and then down.
    pub fn passage_of_sub_step(&self, from: Vec3, to: Vec3) -> Option<Breach> {
        let corner = Vec3 { z: from.z, ..to };
        let steps_down = to.z < from.z
            && self.deepest(corner, TOLERANCE).is_none()
            && self.passage(from, corner).is_none()
            && self.passage(corner, to).is_none();
        if steps_down { None } else { self.passage(from, to) }
    }

    #[inline]
    pub fn cell(&self) -> Option<Breach> {
        let (id, centre) = (self.position.cell, self.foot().centre);
        let outside = self.scenery.landblock().filter(|_| id.is_valid()).and_then(|landblock| {
            if id.is_indoor() {
                return landblock.cell(id.index()).map(|cell| distance_outside(cell, centre));
            }
            let (square, half) = (i32::from(id.index()) - 1, CELL_SIZE / 2);
            let middle = Vec3::int(square / 8 * CELL_SIZE + half, square % 8 * CELL_SIZE + half, 0);
            Some((centre - middle).horizontal().max_abs() - Fx::int(half))
        });
        let message = match outside {
            Some(distance) if distance <= TOLERANCE => return None,
            Some(distance) => format!("has the centre of its foot {distance:.3} m outside its cell"),
            None => "is in a cell that does not exist".into(),
        };
        Some(Breach::new(Invariant::Cell, None, message))
    }

    /// For a body that is falling. One that is under the terrain is caught as an overlap.
    pub fn fall(&self) -> Option<Breach> {
        let (indoors, feet) = (self.position.cell.is_indoor(), self.position.origin);
        if !indoors && self.scenery.land(self.foot().centre).is_some() {
            return None;
        }
        let lowest = self.scenery.lowest();
        if lowest.is_some_and(|lowest| feet.z > lowest - ABYSS) {
            return None;
        }
        let evidence = format!("landblock {} has no terrain", self.position.cell.landblock());
        let fault = WorldFault { room: None, kind: WorldFaultKind::NoTerrain, position: self.position, evidence };
        let breach = Breach::new(Invariant::Fall, None, "is falling, and nothing solid is below it".into());
        Some(Breach { world_fault: (!indoors).then_some(fault), ..breach })
    }

    /// Whether any surface, or the terrain, is within `gap` of the body with its feet at `feet`.
    pub fn touches_anything(&self, feet: Vec3, gap: Fx) -> bool {
        let foot = self.foot_at(feet);
        self.touches(feet, gap, |_| true)
            || ring(lowest_point(foot), gap)
                .filter_map(|point| self.scenery.land(point))
                .any(|land| land.height <= gap || land.open_sea)
    }

    /// Whether one of the `wanted` surfaces is within `gap` of the body with its feet at `feet`.
    #[inline]
    pub fn touches(&self, feet: Vec3, gap: Fx, wanted: impl Fn(Placed<'_>) -> bool) -> bool {
        self.spheres(feet).any(|sphere| {
            let reach = sphere.radius.max(self.mover.foot.radius) + gap;
            self.any(box_around(sphere.centre, reach), |placed @ (surface, offset)| {
                wanted(placed) && surface.shape.distance_within(sphere.centre + offset, reach).is_some()
            })
        })
    }
}

#[inline]
pub(super) fn lowest_point(foot: Sphere) -> Vec3 {
    foot.centre - Vec3::vertical(foot.radius)
}

/// `middle`, and sixteen level points around it that enclose the circle of the given radius.
pub fn ring(middle: Vec3, radius: Fx) -> impl Iterator<Item = Vec3> {
    const QUARTER: [(Fx, Fx); 4] = [
        (Fx::lit("1.02"), Fx::ZERO),
        (Fx::lit("0.943"), Fx::lit("0.391")),
        (Fx::lit("0.722"), Fx::lit("0.722")),
        (Fx::lit("0.391"), Fx::lit("0.943")),
    ];
    let turned = QUARTER.into_iter().flat_map(|(x, y)| [(x, y), (-y, x), (-x, -y), (y, -x)]);
    [middle].into_iter().chain(turned.map(move |(x, y)| middle + Vec3::new(x, y, Fx::ZERO) * radius))
}
