//! The working state of one move, and the small operations that every rule shares.

use super::{LANDING_NORMAL_Z, Mover, Surroundings};
use crate::geometry::{Plane, Polygon, Sphere};
use crate::math::{Frame, Fx, Vec3};
use crate::probe::{CollisionPath, Event, Meeting, Rule, RulesFired, Sink, Verdict};
use crate::world::{CellId, CellRef, CellSet, Hit, Position, WALKABLE_NORMAL_Z};

/// The index of the sphere that a body stands on.
pub(super) const FOOT: usize = 0;
/// The index of its other sphere.
pub(super) const HEAD: usize = 1;

/// The most by which rounding, here and in the game's stored rotations, moves a body that is lowered and raised again.
const ROUNDING: Fx = Fx::lit("0.000002");

/// A position, with the cell that it names unless it has left every cell.
#[derive(Clone, Copy)]
pub(super) struct Spot<'w> {
    pub position: Position,
    pub cell: Option<CellRef<'w>>,
}

/// A plane that supports the body or once did. Some rules read its normal even after it has stopped being valid.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub valid: bool,
    pub water: bool,
    pub cell: CellId,
    pub plane: Plane,
}

/// How the body stood after the last sub-step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Footing {
    Airborne,
    Steep,
    Walkable,
}

/// What the tests are asked while a rule looks for something other than obstacles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Move,
    StepDown,
    CheckWalkable,
    Placement,
    PushOut,
}

/// A polygon that a walking body overlaps without moving into its front. It is dealt with once nothing else objects.
#[derive(Clone, Copy)]
pub(super) struct Graze {
    pub sphere: usize,
    /// The polygon's normal, reversed.
    pub normal: Vec3,
}

/// The space of a tree.
#[derive(Clone, Copy)]
pub(super) struct Space<'w> {
    pub frame: &'w Frame,
    pub scale: Fx,
    /// A cell of the landblock that `frame` is in.
    pub home: CellId,
}

/// The polygon last stood on, with the foot resting on it, in the space of its tree.
#[derive(Clone, Copy)]
pub(super) struct Foothold<'w> {
    pub polygon: &'w Polygon,
    pub space: Space<'w>,
    pub foot: Sphere,
}

/// Where cells were searched for, and what was found besides the set.
#[derive(Clone, Copy)]
pub(super) struct Search<'w> {
    pub at: Position,
    pub indoors: bool,
    pub containing: Option<CellRef<'w>>,
}

/// One move in progress.
pub(super) struct Transition<'a, 'w, S> {
    pub around: Surroundings<'a, 'w>,
    pub mover: &'a Mover,
    pub sink: &'a mut S,
    /// It is the camera, which stops at first touch.
    pub viewer: bool,
    pub began_indoors: bool,
    /// Turning leaves its spheres where they are.
    pub symmetric: bool,

    /// The last accepted position.
    pub current: Spot<'w>,
    /// The position being tried.
    pub check: Spot<'w>,
    /// The one saved position, shared by every rule that saves or restores.
    pub backup: Spot<'w>,
    /// The spheres, placed from the feet, at the position being tried.
    pub spheres: [Sphere; 2],
    /// Their centres, placed from the feet, at the last accepted position.
    pub current_centres: [Vec3; 2],

    pub velocity: Vec3,
    pub footing: Footing,
    pub contact: Support,
    /// The contact was found at a position that has since been given up.
    pub contact_is_elsewhere: bool,
    /// The contact after the previous sub-step.
    pub last_contact: Support,
    pub collision_normal: Option<Vec3>,
    pub sliding_normal: Option<Vec3>,
    pub stall: u8,

    pub mode: Mode,
    /// The depth of the probe for ground.
    pub probe_depth: Fx,
    /// The share of the probe, or of the fall, that surfaces have not yet pushed back.
    pub remaining: Fx,
    /// The z that a normal must exceed for its surface to count as ground.
    pub allowance: Fx,
    pub foothold: Option<Foothold<'w>>,
    pub landing: bool,
    pub graze: Option<Graze>,
    /// The normal of what is being stepped or landed on, to slide along if that fails.
    pub step_normal: Vec3,

    pub set: CellSet<'w>,
    /// The last search found the spheres at least partly indoors.
    pub indoors: bool,
    pub testing_shell: bool,
    /// The last search, which a probe for ground usually has cause to repeat twice.
    pub searched: Option<Search<'w>>,
    /// A position at which no polygon, cylinder or sphere overlaps the body.
    pub clear_at: Option<Position>,
    /// The box of some object has reached the body since that was set.
    pub near_objects: bool,
    /// The tests under way are a probe for ground or for room at that position.
    pub known_clear: bool,

    pub hit: Option<Hit>,
    pub hit_environment: bool,
    pub rules: RulesFired,
}

impl<'a, 'w, S: Sink> Transition<'a, 'w, S> {
    #[inline(always)]
    pub fn new(around: Surroundings<'a, 'w>, mover: &'a Mover, start: Spot<'w>, sink: &'a mut S) -> Self {
        let spheres = mover.turned(start.position.heading);
        let no_support = Support { valid: false, water: false, cell: CellId(0), plane: Plane::default() };
        Self {
            around,
            mover,
            sink,
            viewer: false,
            symmetric: mover.is_symmetric(),
            searched: None,
            clear_at: None,
            near_objects: false,
            known_clear: false,
            began_indoors: start.position.cell.is_indoor(),
            current: start,
            check: start,
            backup: start,
            spheres,
            current_centres: spheres.map(|sphere| sphere.centre),
            velocity: Vec3::ZERO,
            footing: Footing::Airborne,
            contact: no_support,
            contact_is_elsewhere: false,
            last_contact: no_support,
            collision_normal: None,
            sliding_normal: None,
            stall: 0,
            mode: Mode::Move,
            probe_depth: Fx::ZERO,
            remaining: Fx::ZERO,
            allowance: Fx::ZERO,
            foothold: None,
            landing: false,
            graze: None,
            step_normal: Vec3::ZERO,
            set: CellSet::default(),
            indoors: false,
            testing_shell: false,
            hit: None,
            hit_environment: false,
            rules: RulesFired::default(),
        }
    }

    /// The question that trees and shapes are asked just now.
    #[inline]
    pub fn path(&self) -> CollisionPath {
        match self.mode {
            Mode::PushOut => CollisionPath::PushOut,
            Mode::Placement => CollisionPath::Placement,
            Mode::CheckWalkable => CollisionPath::CheckWalkable,
            Mode::StepDown => CollisionPath::StepDown,
            Mode::Move if self.landing => CollisionPath::Land,
            Mode::Move if self.footing != Footing::Airborne => CollisionPath::InContact,
            Mode::Move => CollisionPath::Airborne,
        }
    }

    #[inline]
    pub fn sphere_count(&self) -> usize {
        1 + usize::from(self.mover.head.is_some())
    }

    #[inline]
    pub fn radius(&self) -> Fx {
        self.spheres[FOOT].radius
    }

    /// A sphere at the position being tried.
    #[inline]
    pub fn sphere(&self, index: usize) -> Sphere {
        self.spheres[index].moved(self.check.position.origin)
    }

    /// A sphere's centre at the last accepted position, in the coordinates of that position's landblock.
    #[inline]
    pub fn current_centre(&self, index: usize) -> Vec3 {
        self.current.position.origin + self.current_centres[index]
    }

    /// How far a sphere is trying to move.
    #[inline]
    pub fn motion(&self, index: usize) -> Vec3 {
        self.sphere(index).centre - self.current_centre(index)
            + self.current.position.cell.offset_of(self.check.position.cell)
    }

    /// Moves the position being tried, without changing its cell.
    #[inline]
    pub fn shift(&mut self, offset: Vec3) {
        self.check.position.origin += offset;
    }

    /// Makes `spot` the position being tried. Only now do the spheres follow a turn.
    #[inline]
    pub fn try_at(&mut self, spot: Spot<'w>) {
        self.check = spot;
        if !self.symmetric {
            self.spheres = self.mover.turned(spot.position.heading);
        }
    }

    /// Makes the position being tried the accepted one.
    #[inline]
    pub fn accept(&mut self) {
        self.try_at(self.check);
        self.current = self.check;
        self.current_centres = self.spheres.map(|sphere| sphere.centre);
    }

    /// Returns to the saved position, with no contact.
    #[inline]
    pub fn go_back(&mut self, rule: Rule) {
        self.try_at(self.backup);
        self.drop_contact(rule);
    }

    /// Sets the collision normal, which is zero if `direction` is too short to have one.
    #[inline]
    pub fn report(&mut self, direction: Vec3) {
        self.collision_normal = Some(direction.normalized().unwrap_or_default());
    }

    #[inline]
    pub fn set_contact(&mut self, rule: Rule, plane: Plane, cell: CellId, water: bool) {
        if !self.contact.valid || (self.contact.plane, self.contact.cell) != (plane, cell) {
            self.sink.emit(|| Event::ContactWrite { rule, contact: Some((plane, cell)) });
        }
        self.contact = Support { valid: true, water, cell, plane };
        self.contact_is_elsewhere = false;
    }

    #[inline]
    pub fn drop_contact(&mut self, rule: Rule) {
        if self.contact.valid {
            self.sink.emit(|| Event::ContactWrite { rule, contact: None });
        }
        (self.contact.valid, self.contact.water) = (false, false);
    }

    /// Moves the foot by `offset` to rest on `plane`, with the share `remaining` of its probe or fall left.
    #[inline]
    pub fn come_to_rest(&mut self, rule: Rule, plane: Plane, offset: Vec3, remaining: Fx) -> Verdict {
        // Round things count as water, which keeps the next sub-step from lifting the body off them.
        self.set_contact(rule, plane, self.check.position.cell, rule != Rule::RestOnPolygon);
        self.remaining = remaining;
        self.shift(offset);
        // Level ground puts the foot back where the probe started but for rounding, which must not build up.
        if (self.check.position.origin - self.backup.position.origin).max_abs() < ROUNDING {
            self.check.position.origin = self.backup.position.origin;
        }
        self.acted(rule, Verdict::Adjusted)
    }

    /// Asks for the tests to be run again, this time for a place to land.
    pub fn begin_landing(&mut self, normal: Vec3) -> Verdict {
        self.landing = true;
        self.backup = self.check;
        self.step_normal = normal;
        self.remaining = Fx::ONE;
        self.allowance = LANDING_NORMAL_Z;
        self.acted(Rule::BeginLanding, Verdict::Adjusted)
    }

    /// The least normal z of ground for the body as it stands, and how far it steps given its full `height`.
    #[inline]
    pub fn step_limits(&self, height: Fx) -> (Fx, Fx) {
        if self.footing == Footing::Walkable {
            (WALKABLE_NORMAL_Z, height)
        } else {
            (LANDING_NORMAL_Z, super::STEEP_STEP_HEIGHT)
        }
    }

    #[inline]
    pub fn note_environment_hit(&mut self) {
        self.hit_environment |= self.footing == Footing::Airborne;
    }

    /// Records that a surface answered while `cell` was tested.
    #[inline]
    pub fn met(&mut self, cell: CellId, how: Meeting, hit: Hit) {
        if how != Meeting::Ground {
            self.clear_at = None;
        }
        if matches!(how, Meeting::Foot | Meeting::Head) {
            self.hit = Some(hit);
        }
        self.sink.emit(|| Event::Met { cell, how, hit });
    }

    /// Records that `rule` has acted, and passes on its verdict.
    #[inline]
    pub fn acted(&mut self, rule: Rule, verdict: Verdict) -> Verdict {
        self.rules.insert(rule);
        let origin = self.check.position.origin;
        self.sink.emit(|| Event::Acted { rule, verdict, origin });
        verdict
    }

    /// Runs a rule that makes tests of its own.
    #[inline]
    pub fn trying(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        self.sink.emit(|| Event::Trying(rule));
        let verdict = run(self);
        self.acted(rule, verdict)
    }

    /// Likewise for a rule that simply passes or fails.
    #[inline]
    pub fn passes(&mut self, rule: Rule, run: impl FnOnce(&mut Self) -> bool) -> bool {
        self.trying(rule, |this| if run(this) { Verdict::Ok } else { Verdict::Collided }) == Verdict::Ok
    }
}

impl Space<'_> {
    /// Takes a point in the coordinates of `from`'s landblock into this space.
    #[inline(always)]
    pub fn point(&self, from: CellId, point: Vec3) -> Vec3 {
        self.shrink(self.frame.to_local(point + self.home.offset_of(from)))
    }

    #[inline(always)]
    pub fn sphere(&self, from: CellId, sphere: Sphere) -> Sphere {
        Sphere { centre: self.point(from, sphere.centre), radius: sphere.radius / self.scale }
    }

    /// Whether it is neither tilted nor scaled.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.frame.rotation.is_upright() && self.scale == Fx::ONE
    }

    /// Takes a displacement into this space.
    #[inline(always)]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.shrink(self.frame.rotation.unapply(vector))
    }

    #[inline]
    pub fn up(&self) -> Vec3 {
        self.frame.rotation.rows()[2]
    }

    /// Takes a displacement out of this space.
    #[inline]
    pub fn vector_out(&self, vector: Vec3) -> Vec3 {
        let turned = self.frame.rotation.apply(vector);
        if self.scale == Fx::ONE { turned } else { turned * self.scale }
    }

    /// Planes leave a tree only through here, so a local plane cannot become a contact plane.
    #[inline]
    pub fn plane_out(&self, to: CellId, plane: &Plane) -> Plane {
        plane.to_parent(&Frame { origin: self.frame.origin + to.offset_of(self.home), ..*self.frame }, self.scale)
    }

    #[inline]
    fn shrink(&self, vector: Vec3) -> Vec3 {
        if self.scale == Fx::ONE { vector } else { vector / self.scale }
    }
}
