//! Holds a wrong answer against our geometry: what its body is inside, and whose normal and plane it reported.

use doorstep_formats::{Answer, Query};
use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{EPSILON, Frame, Fx, Vec3};
use doorstep_physics::probe::Event;
use doorstep_physics::world::{CellId, Entities, Hit, LANDBLOCK_SIZE, Owner, Position, WALKABLE_NORMAL_Z, World};

use super::circumstance::{Circumstance, met_in_other_cells};
use super::difference::{Field, NORMAL_TOLERANCE, POSITION_TOLERANCE, feet_in, is_same_plane, plane_in};
use super::fault::Fault;
use super::judgement::{Disagreement, Judgement};
use crate::diagnose::{metres, surface_name, way};
use doorstep_audit::{Inspector, Nearby};

/// A body that ends further than this from ours is not looked for in the geometry, in metres.
const MAX_DISTANCE: Fx = Fx::int(64);
/// The floor that a plane came from is sought this far from the foot, in metres.
const FLOOR_SEARCH: Fx = Fx::int(8);
/// A body is inside a surface if it is this much deeper in it than ours is in anything, in metres.
const DEPTH_MARGIN: Fx = Fx::lit("0.003");
/// A sphere touches what is within this of it, in metres.
const TOUCH_MARGIN: Fx = Fx::lit("0.01");

/// Whether a shell that the move never tests is near the body, and whether it cuts through the body where that ends.
pub(super) fn shell_circumstances(
    world: &World,
    surfaces: &mut Inspector,
    query: &Query,
    ours: &Answer,
    events: &[Event],
) -> Vec<Circumstance> {
    let mut found = Vec::new();
    if query.body.position.cell.is_indoor() {
        if is_buried_in_shell(world, ours.position.cell, query.mover.foot_at(&ours.position)) {
            found.push(Circumstance::InSolidShell);
        }
        let reach = query.motion().length().min(MAX_DISTANCE) + query.mover.step_down.min(query.mover.foot.radius);
        for sphere in query.mover.spheres_at(&ours.position) {
            let near = surfaces.within(ours.position.cell, Sphere { radius: sphere.radius + reach, ..sphere });
            if let Some(shell) = near.iter().find(|surface| is_untested_shell(world, events, surface)) {
                found.push(Circumstance::NearShell);
                if shell.distance < sphere.radius - EPSILON {
                    found.push(Circumstance::InShell);
                }
            }
        }
    }
    found
}

/// A shell's tree may take the whole inside of its building for solid.
fn is_buried_in_shell(world: &World, cell: CellId, foot: Sphere) -> bool {
    let solids = world.get(cell.landblock()).map_or(&[][..], |landblock| landblock.solids());
    let shells =
        solids.iter().filter(|solid| matches!(solid.owner, Owner::Building(..)) && solid.bounds.contains(foot.centre));
    shells.flat_map(|shell| shell.trees()).any(|posed| {
        posed.tree.buries(&Sphere {
            centre: posed.frame.to_local(foot.centre) / posed.scale,
            radius: foot.radius / posed.scale,
        })
    })
}

/// Cell dumps have no terrain or buildings, and place a shell as an outdoor object.
fn is_untested_shell(world: &World, events: &[Event], surface: &Nearby) -> bool {
    let is_shell = match surface.hit.owner {
        Owner::Building(..) => true,
        Owner::Object(home, _) if !surface.indoors && surface.hit.polygon.is_some() => world
            .get(home)
            .is_some_and(|landblock| landblock.terrain().is_none() && landblock.contents().buildings.is_empty()),
        _ => false,
    };
    let tests_it = |event: &Event| match event {
        Event::TreeQuery { owner, .. } => *owner == surface.hit.owner,
        Event::CellSet { cells, .. } => cells.iter().any(|cell| !cell.is_indoor()),
        _ => false,
    };
    is_shell && !events.iter().any(tests_it)
}

/// The inquiry into one wrong answer. Its points and planes are in the landblock in which our body ended.
pub(super) struct Inquiry<'a> {
    pub world: &'a World,
    pub doors: &'a Entities,
    pub surfaces: &'a mut Inspector,
    pub query: &'a Query,
    pub judgement: &'a Judgement,
    /// Those of our move.
    pub events: &'a [Event],
}

impl Inquiry<'_> {
    pub fn run(mut self) -> Disagreement {
        let mut found = Disagreement::default();
        let offset = self.their_position().origin - self.ours().origin;
        if offset.length() > MAX_DISTANCE {
            if is_whole_landblocks(offset) {
                found.faults.insert(Fault::WrongLandblock);
            }
            found.evidence.push(format!("Their body ends {} from ours.", metres(offset.length())));
            return found;
        }
        if self.judgement.differs_in(Field::Pos) {
            found.evidence.push(format!("Their body ends {} from ours.", way(offset)));
            if !self.examine_overlap(&mut found) {
                self.examine_shortfall(&mut found);
            }
        }
        self.examine_normal(&mut found);
        self.examine_what_they_missed(&mut found);
        self.examine_ground(&mut found);
        self.examine_spelling(&mut found);
        found
    }

    fn ours(&self) -> Position {
        self.judgement.ours.position
    }

    /// Where their body is. Its cell is ours if theirs is in another landblock.
    fn their_position(&self) -> Position {
        let (ours, theirs) = (self.ours(), self.judgement.theirs.position);
        let is_usable = theirs.cell.is_valid() && theirs.cell.landblock() == ours.cell.landblock();
        Position { cell: if is_usable { theirs.cell } else { ours.cell }, origin: feet_in(ours.cell, theirs), ..ours }
    }

    fn holds(&self, circumstance: Circumstance) -> bool {
        self.judgement.circumstances.contains(&circumstance)
    }

    fn is_shell(&self, surface: &Nearby) -> bool {
        self.query.body.position.cell.is_indoor() && is_untested_shell(self.world, self.events, surface)
    }

    /// What is within `margin` of the body's spheres at `position`, each with its distance from the sphere's skin.
    fn around(&mut self, position: Position, margin: Fx) -> Vec<Nearby> {
        let mut near = Vec::new();
        for sphere in self.query.mover.spheres_at(&position) {
            let found = self.surfaces.within(position.cell, Sphere { radius: sphere.radius + margin, ..sphere });
            near.extend(found.into_iter().map(|it| Nearby { distance: it.distance - sphere.radius, ..it }));
        }
        near
    }

    fn name(&self, surface: &Nearby) -> String {
        let name = surface_name(self.world, self.doors, &surface.hit);
        if !self.is_shell(surface) {
            return name;
        }
        let side = match surface.hit.normal.z {
            z if z <= -WALKABLE_NORMAL_Z => "underside",
            z if z >= WALKABLE_NORMAL_Z => "top",
            _ => "side",
        };
        format!("the {side} of the building's shell, {name}")
    }

    /// Says whether their body ends inside something.
    fn examine_overlap(&mut self, found: &mut Disagreement) -> bool {
        let (mover, ours, theirs) = (&self.query.mover, self.ours(), self.their_position());
        let our_depth = self.surfaces.deepest(self.doors, mover, ours).map_or(Fx::ZERO, |(depth, _)| depth);
        let deepest = self.surfaces.deepest(self.doors, mover, theirs);
        let Some((depth, name)) = deepest.filter(|&(depth, _)| depth > our_depth + DEPTH_MARGIN) else { return false };
        let is_it = |hit: Hit| (hit.owner, hit.part, hit.polygon) == (name.owner, name.part, name.polygon);
        let surface = self.around(theirs, TOUCH_MARGIN).into_iter().find(|surface| is_it(surface.hit));
        let what = surface.map_or(name.to_string(), |surface| self.name(&surface));
        found.evidence.push(format!("It is {} inside {what}.", metres(depth)));
        found.faults.insert(Fault::PassesThrough);
        self.examine_other_cells(found, |hit| hit.owner == name.owner);
        true
    }

    /// Notes it if a surface that they have missed is one that we met in a cell other than the body's own.
    fn examine_other_cells(&self, found: &mut Disagreement, is_missed: impl Fn(&Hit) -> bool) {
        let met = met_in_other_cells(self.events).into_iter().find(|(_, hit)| is_missed(hit));
        if let Some((cell, hit)) = met
            && found.faults.insert(Fault::OtherCells)
        {
            let name = surface_name(self.world, self.doors, &hit);
            found.evidence.push(format!("We met {name} in testing the neighbouring cell {cell}."));
        }
    }

    /// Their body is clear of everything, and has not done what ours did.
    fn examine_shortfall(&mut self, found: &mut Disagreement) {
        let (ours, theirs) = (self.ours(), self.their_position());
        let start = self.query.body.position.origin_in(ours.cell);
        let progress = |feet: Vec3| (feet - start).dot(self.query.motion());
        let is_behind = progress(theirs.origin) < progress(ours.origin);
        if self.holds(Circumstance::Climbs) && is_behind && theirs.origin.z < ours.origin.z - POSITION_TOLERANCE {
            found.faults.insert(Fault::NoStepUp);
        }
        let stopped_dead = (theirs.origin - start).horizontal().length() <= POSITION_TOLERANCE;
        let answer = &self.judgement.theirs;
        let fell = answer.contact == Some(None) || answer.grounded.or(answer.in_contact) == Some(false);
        if self.holds(Circumstance::KeptFromEdge) && (stopped_dead || fell) {
            found.faults.insert(Fault::NoEdgeSlide);
        }
        if self.holds(Circumstance::InSolidShell) && stopped_dead {
            found.faults.insert(Fault::SolidShell);
        }
        if is_behind && let Some(shell) = self.around(ours, -EPSILON).into_iter().find(|it| self.is_shell(it)) {
            found.evidence.push(format!("Ours goes on through {}.", self.name(&shell)));
            found.faults.insert(Fault::ShellIndoors);
        }
    }

    /// Names the surface that has the normal they reported, unless we reported it too.
    fn examine_normal(&mut self, found: &mut Disagreement) {
        let reported = self.judgement.theirs.collision_normal.flatten().and_then(Vec3::normalized);
        let Some(normal) = reported.filter(|_| self.judgement.differs_in(Field::CollisionNormal)) else { return };
        if self.holds(Circumstance::KeptFromEdge) && normal == Vec3::UP {
            found.faults.insert(Fault::NoEdgeSlide);
        }
        let (ours, theirs) = (self.ours(), self.their_position());
        let mut candidates = self.around(theirs, self.query.motion().length().min(MAX_DISTANCE) + TOUCH_MARGIN);
        // What our body ends inside is no obstacle to us, so if they report it, that is what stopped them.
        candidates.extend(self.around(ours, -EPSILON));
        // A polygon that is grazed is reported with its normal reversed, but a floor's normal also means "blocked".
        candidates.retain(|it| is_along(&it.hit, normal) || (is_along(&it.hit, -normal) && it.distance < TOUCH_MARGIN));
        let best =
            candidates.iter().min_by_key(|it| (it.distance >= -EPSILON, !is_along(&it.hit, normal), it.distance));
        let sentence = match best {
            Some(surface) if self.is_shell(surface) => {
                found.faults.insert(Fault::ShellIndoors);
                format!("They hit {}.", self.name(surface))
            }
            _ if normal == Vec3::UP => {
                "Their normal is straight up, as for a move that is blocked without one.".to_owned()
            }
            Some(surface) => format!("Their normal is that of {}.", self.name(surface)),
            None => "No surface within reach has their normal.".to_owned(),
        };
        found.evidence.push(sentence);
    }

    /// Looks for where our own normal and ground came from, if they lack those.
    fn examine_what_they_missed(&self, found: &mut Disagreement) {
        let ours = &self.judgement.ours;
        if let Some(normal) =
            ours.collision_normal.flatten().filter(|_| self.judgement.differs_in(Field::CollisionNormal))
        {
            self.examine_other_cells(found, |hit| is_along(hit, normal) || is_along(hit, -normal));
        }
        if let Some(ground) = ours.contact.flatten().filter(|_| self.judgement.differs_in(Field::Pos)) {
            self.examine_other_cells(found, |hit| is_along(hit, ground.plane.normal));
        }
    }

    /// Names the floor that they stand on, unless it is ours.
    fn examine_ground(&mut self, found: &mut Disagreement) {
        let (ours, theirs) = (self.ours(), self.their_position());
        let foot = self.query.mover.foot_at(&theirs);
        let our_plane = self.judgement.ours.contact.flatten().map(|contact| plane_in(ours.cell, contact));
        let is_ours = |plane| our_plane.is_some_and(|ours| is_same_plane(ours, plane, theirs.origin));
        let Some(contact) = self.judgement.theirs.contact.flatten() else { return self.examine_height(found) };
        let plane = plane_in(ours.cell, contact);
        if is_ours(plane) {
            return self.examine_height(found);
        }
        let mut floors = self.surfaces.within(ours.cell, Sphere { radius: foot.radius + FLOOR_SEARCH, ..foot });
        floors.retain(|floor| floor.hit.normal.z > Fx::ZERO);
        let source = floors.iter().find_map(|floor| {
            let is_own = is_same_plane(floor.plane, plane, theirs.origin);
            (is_own || self.is_local_form(contact.plane, floor, theirs)).then_some((floor, !is_own))
        });
        let feet_agree = !self.judgement.differs_in(Field::Pos);
        let Some((floor, is_local)) = source else {
            let gap = plane.distance(foot.centre) - foot.radius;
            found.evidence.push(format!(
                "No surface near has their contact plane, which is {} from the foot.",
                metres(gap.abs())
            ));
            if let Some(our_plane) = our_plane.filter(|ours| (ours.normal - plane.normal).length() <= NORMAL_TOLERANCE)
            {
                let offsets =
                    [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| Vec3::int(x, y, 0) * Fx::int(LANDBLOCK_SIZE));
                let moved = |&offset: &Vec3| is_ours(Plane { d: plane.distance(offset), ..our_plane });
                let fault = if offsets.iter().any(moved) { Fault::WrongLandblock } else { Fault::DisplacedPlane };
                found.faults.extend(Some(fault).filter(|_| feet_agree));
            }
            return;
        };
        let form = if is_local { ", in its local frame" } else { "" };
        found.evidence.push(format!("Their contact plane is that of {}{form}.", self.name(floor)));
        if is_local {
            found.faults.insert(Fault::LocalPlane);
        }
        let same_spot = (theirs.origin - ours.origin).horizontal().length() <= POSITION_TOLERANCE;
        if self.is_shell(floor) {
            found.faults.insert(Fault::ShellIndoors);
        } else if same_spot && our_plane.is_some() && !is_ours(floor.plane) && floor.hit.polygon.is_some() {
            found.faults.insert(Fault::FirstFloor);
        }
    }

    /// Names the floor that their foot rests on, if it is straight above or below ours.
    fn examine_height(&mut self, found: &mut Disagreement) {
        let (ours, theirs) = (self.ours(), self.their_position());
        let offset = theirs.origin - ours.origin;
        if self.judgement.ours.grounded != Some(true)
            || offset.horizontal().length() > POSITION_TOLERANCE
            || offset.z.abs() <= TOUCH_MARGIN * 2
        {
            return;
        }
        let is_floor = |it: &Nearby| {
            it.hit.polygon.is_some() && it.hit.normal.z >= WALKABLE_NORMAL_Z && it.distance > -TOUCH_MARGIN
        };
        if let Some(floor) = self.around(theirs, TOUCH_MARGIN).into_iter().find(is_floor) {
            found.evidence.push(format!("It rests on {}.", self.name(&floor)));
            found.faults.insert(Fault::FirstFloor);
        }
    }

    /// Whether `plane` is the floor's as seen from its tree or from the body's cell, or was turned but not moved from there.
    fn is_local_form(&self, plane: Plane, floor: &Nearby, at: Position) -> bool {
        let Some(home) = floor.hit.owner.landblock().and_then(|id| self.world.get(id)) else { return false };
        let tree = home.solid(floor.hit.owner).and_then(|solid| solid.trees().get(usize::from(floor.hit.part)));
        let room = home.cell(at.cell.index()).filter(|room| room.id == at.cell);
        let frames =
            tree.map(|tree| (tree.frame, tree.scale)).into_iter().chain(room.map(|room| (room.frame, Fx::ONE)));
        let offset = at.cell.landblock().offset_of(home.id());
        frames.into_iter().any(|(frame, scale)| {
            let frame = Frame { origin: frame.origin + offset, ..frame };
            let unturned = Plane { normal: frame.rotation.unapply(plane.normal), ..plane };
            [plane, unturned].iter().any(|local| is_same_plane(local.to_parent(&frame, scale), floor.plane, at.origin))
        })
    }

    /// Looks for normals that mean the same as ours, and are written otherwise.
    fn examine_spelling(&self, found: &mut Disagreement) {
        let Judgement { ours, theirs, differences, .. } = self.judgement;
        let mut faults = Vec::new();
        for difference in differences {
            let (ours, theirs) = match difference.field {
                Field::SlidingNormal => (ours.sliding_normal, theirs.sliding_normal),
                Field::CollisionNormal => (ours.collision_normal, theirs.collision_normal),
                _ => return,
            };
            match [ours, theirs].map(|normal| normal.flatten().and_then(Vec3::normalized)) {
                [None, None] => faults.push(Fault::ZeroForNone),
                [Some(a), Some(b)] if (a - b).length() <= NORMAL_TOLERANCE => faults.push(Fault::LongNormal),
                _ => return,
            }
        }
        found.faults.extend(faults);
    }
}

fn is_along(hit: &Hit, normal: Vec3) -> bool {
    (hit.normal - normal).length() <= NORMAL_TOLERANCE
}

fn is_whole_landblocks(offset: Vec3) -> bool {
    let nearest = |part: Fx| Fx::int((part / LANDBLOCK_SIZE + Fx::ONE / 2).floor() * LANDBLOCK_SIZE);
    (offset - offset.horizontal().map(nearest)).length() < Fx::ONE
}
