//! Holds a wrong answer against our geometry: what its body is inside, and whose normal and plane it reported. This only
//! describes the answer, and names no cause.

use doorstep_audit::Nearby;
use doorstep_formats::{Answer, Query};
use doorstep_physics::geometry::Sphere;
use doorstep_physics::math::{EPSILON, Fx, Vec3};
use doorstep_physics::world::{Hit, Position};

use super::difference::{Field, NORMAL_TOLERANCE, feet_in, is_same_plane, plane_in};
use super::referee::Referee;
use crate::diagnose::{metres, surface_name, way};

/// A body that ends further than this from ours is not looked for in the geometry, in metres.
const MAX_DISTANCE: Fx = Fx::int(64);
/// The floor that a plane came from is sought this far from the foot, in metres.
const FLOOR_SEARCH: Fx = Fx::int(8);
/// A body is inside a surface if it is this much deeper in it than ours is in anything, in metres.
const DEPTH_MARGIN: Fx = Fx::lit("0.003");
/// A sphere touches what is within this of it, in metres.
const TOUCH_MARGIN: Fx = Fx::lit("0.01");

impl Referee {
    /// Where the body of `theirs`, a wrong answer to `query`, has ended in our geometry, in sentences.
    pub fn evidence(&mut self, query: &Query, theirs: &Answer) -> Vec<String> {
        // This also loads the surroundings, and sets the doors as the case has them.
        let Ok(ours) = self.answer(query) else { return Vec::new() };
        let (our_cell, their_cell) = (ours.position.cell, theirs.position.cell);
        let is_usable = their_cell.is_valid() && their_cell.landblock() == our_cell.landblock();
        let at = Position {
            cell: if is_usable { their_cell } else { our_cell },
            origin: feet_in(our_cell, theirs.position),
            ..ours.position
        };
        let offset = at.origin - ours.position.origin;
        if offset.length() > MAX_DISTANCE {
            return vec![format!("Their body ends {} from ours.", metres(offset.length()))];
        }
        let mut inquiry = Inquiry { referee: self, query, ours: &ours, theirs, at };
        let mut sentences = Vec::new();
        if Field::Pos.differs(&ours, theirs) {
            sentences.push(format!("Their body ends {} from ours.", way(offset)));
            sentences.extend(inquiry.describe_overlap());
        }
        if Field::CollisionNormal.differs(&ours, theirs) {
            sentences.extend(inquiry.describe_normal());
        }
        if Field::Contact.differs(&ours, theirs) {
            sentences.extend(inquiry.describe_ground());
        }
        sentences
    }
}

/// The look at one wrong answer. Its points and planes are in the landblock in which our body ended.
struct Inquiry<'a> {
    referee: &'a mut Referee,
    query: &'a Query,
    ours: &'a Answer,
    theirs: &'a Answer,
    /// Where the other implementation's body is. The cell is our body's if the other body's cell is in another
    /// landblock.
    at: Position,
}

impl Inquiry<'_> {
    fn name(&self, hit: &Hit) -> String {
        let simulation = &self.referee.simulation;
        surface_name(simulation.streamer().world(), &simulation.state().objects, hit)
    }

    /// What is within `margin` of the body's spheres at `position`, each with its distance from the sphere's skin.
    fn around(&mut self, position: Position, margin: Fx) -> Vec<Nearby> {
        let mut near = Vec::new();
        for sphere in self.query.mover.spheres_at(&position) {
            let found =
                self.referee.surfaces.within(position.cell, Sphere { radius: sphere.radius + margin, ..sphere });
            near.extend(found.into_iter().map(|it| Nearby { distance: it.distance - sphere.radius, ..it }));
        }
        near
    }

    /// Names what the other implementation's body ends inside, if anything.
    fn describe_overlap(&mut self) -> Option<String> {
        let Referee { simulation, surfaces, .. } = self.referee;
        let mut deepest = |position| surfaces.deepest(&simulation.state().objects, &self.query.mover, position);
        let our_depth = deepest(self.ours.position).map_or(Fx::ZERO, |(depth, _)| depth);
        let (depth, name) = deepest(self.at).filter(|&(depth, _)| depth > our_depth + DEPTH_MARGIN)?;
        let is_it = |hit: Hit| (hit.owner, hit.part, hit.polygon) == (name.owner, name.part, name.polygon);
        let surface = self.around(self.at, TOUCH_MARGIN).into_iter().find(|surface| is_it(surface.hit));
        let what = surface.map_or(name.to_string(), |surface| self.name(&surface.hit));
        Some(format!("It is {} inside {what}.", metres(depth)))
    }

    /// Names the surface that has the collision normal they reported.
    fn describe_normal(&mut self) -> Option<String> {
        let normal = self.theirs.collision_normal.flatten()?.normalized()?;
        if normal == Vec3::UP {
            return Some("Their normal is straight up, as for a move that is blocked without one.".into());
        }
        let is_along = |surface: &Nearby, normal: Vec3| (surface.hit.normal - normal).length() <= NORMAL_TOLERANCE;
        let mut candidates = self.around(self.at, self.query.motion().length().min(MAX_DISTANCE) + TOUCH_MARGIN);
        // What our body ends inside is no obstacle to us, so if they report it, that is what stopped them.
        candidates.extend(self.around(self.ours.position, -EPSILON));
        // A polygon that is grazed is reported with its normal reversed.
        candidates.retain(|it| is_along(it, normal) || (is_along(it, -normal) && it.distance < TOUCH_MARGIN));
        let best = candidates.iter().min_by_key(|it| (it.distance >= -EPSILON, !is_along(it, normal), it.distance));
        Some(match best {
            Some(surface) => format!("Their normal is that of {}.", self.name(&surface.hit)),
            None => "No surface within reach has their normal.".into(),
        })
    }

    /// Names the floor that has the contact plane they reported.
    fn describe_ground(&mut self) -> Option<String> {
        let (cell, foot) = (self.ours.position.cell, self.query.mover.foot_at(&self.at));
        let plane = plane_in(cell, self.theirs.contact.flatten()?);
        let floors = self.referee.surfaces.within(cell, Sphere { radius: foot.radius + FLOOR_SEARCH, ..foot });
        Some(match floors.iter().find(|floor| is_same_plane(floor.plane, plane, self.at.origin)) {
            Some(floor) => format!("Their contact plane is that of {}.", self.name(&floor.hit)),
            None => {
                let gap = (plane.distance(foot.centre) - foot.radius).abs();
                format!("No surface near has their contact plane, which is {} from the foot.", metres(gap))
            }
        })
    }
}
