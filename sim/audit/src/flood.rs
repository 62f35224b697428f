//! Pits and pockets: places that a body cannot leave under any physics. All the evidence is geometry.

use std::collections::{BTreeSet, BinaryHeap};

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::rules::{Rules, Switch};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Behaviour, Objects, Position, SolidKind, WALKABLE_NORMAL_Z};
use doorstep_replay::ESCAPE_DISTANCE;

use crate::body::{BodyInWorld, TOLERANCE, extent, lowest_point};
use crate::finding::{WorldFault, WorldFaultKind};
use crate::geometry::{Geometry, NearSurface, Shape, box_around};

/// The search for a pit gives up this far from where the body landed, in metres.
const WIDEST_PIT: i32 = 48;
/// The most places that a flood visits before it gives up.
const MAX_FLOOD: usize = 300_000;

/// The space that a body can be slid through, sampled on a lattice, with every door open.
///
/// The body is made thinner by the lattice's coarseness, so that the flood gets wherever the body can. A flood that
/// ends is therefore evidence that there is no way out.
struct Flood<'a> {
    geometry: &'a mut Geometry,
    mover: Mover,
    start: Position,
    spacing: Fx,
    /// Whether the body can jump, and so get over things and stand wherever it is wedged.
    jumps: bool,
    /// The top of a climb, which the feet reach only if the rim of the foot catches a ledge there, in metres.
    catch: Fx,
}

/// A flood went as far as it may, and neither ended nor found a way out.
pub struct GaveUp;

impl Flood<'_> {
    /// How many lattice points the flood fills, or `None` if it reaches one that `is_out`. The flood rises at most
    /// `climb` above the highest floor that it has found.
    fn enclosed(&mut self, climb: Fx, is_out: impl Fn(Vec3, Fx) -> bool) -> Result<Option<usize>, GaveUp> {
        let mut seen = BTreeSet::from([[0; 3]]);
        // Far places come first, so that open ground is soon left.
        let mut open = BinaryHeap::from([(0, [0; 3])]);
        let (mut too_high, mut floor, mut filled) = (Vec::new(), Fx::ZERO, 0);
        while let Some(entry @ (_, [x, y, z])) = open.pop() {
            let offset = Vec3::int(x, y, z) * self.spacing;
            if offset.z > floor + climb {
                too_high.push(entry);
                continue;
            }
            let is_catching = offset.z > floor + climb - self.catch;
            let Some(stands) = self.stands_at(self.start.origin + offset, is_catching) else { continue };
            if stands && offset.z > floor {
                floor = offset.z;
                open.extend(too_high.drain(..));
            }
            filled += 1;
            // From a height that it gets to only by catching a ledge, a body with none goes nowhere.
            let is_reached = stands || !is_catching;
            if !is_reached {
                too_high.push(entry);
            }
            if is_reached && is_out(offset, floor) && (self.jumps || stands || offset.z <= floor) {
                return Ok(None);
            }
            if offset.max_abs() > Fx::int(WIDEST_PIT) || filled > MAX_FLOOD {
                return Err(GaveUp);
            }
            let steps = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
            let steps = steps.into_iter().filter(|step| is_reached || step[2] > 0);
            let next = steps.map(|[east, north, up]| [x + east, y + north, z + up]);
            open.extend(next.filter(|&at| seen.insert(at)).map(|at| (at[0].abs() + at[1].abs(), at)));
        }
        Ok((filled > 0).then_some(filled))
    }

    /// The state in which every door near `feet` is open. Characters stay in the way.
    fn open_doors(&self, feet: Vec3) -> Objects {
        let mut objects = self.geometry.objects().clone();
        objects.toggled.clear();
        for NearSurface { surface, .. } in self.geometry.surfaces(box_around(feet, extent(&self.mover))) {
            if let SolidKind::Object { id, behaviour: Behaviour::Door { starts_open: false, .. }, .. } = surface.kind
                && let Err(place) = objects.toggled.binary_search(&id)
            {
                objects.toggled.insert(place, id);
            }
        }
        objects
    }

    /// `None` if there is no room at `feet`, and otherwise whether there is a floor there. A foot that
    /// `is_catching` a ledge finds none on a cylinder, which it must clear whole.
    fn stands_at(&mut self, feet: Vec3, is_catching: bool) -> Option<bool> {
        let (home, slack) = (self.start.cell.landblock(), self.spacing * 7 / 8);
        self.geometry.focus(home, box_around(feet, extent(&self.mover) + self.spacing * 2));
        let foot = self.mover.spheres_at(&Position { origin: feet, ..self.start }).next()?;
        let room = self.geometry.room_around(foot.centre, slack);
        let is_at_sea = self.geometry.terrain_at(foot.centre).is_some_and(|terrain| terrain.open_sea);
        if room.is_none() && !self.start.cell.is_indoor() && (is_at_sea || !self.geometry.extends_to(foot.centre)) {
            return None;
        }
        let cell = room.unwrap_or(home.cell(1));
        let (position, objects, mover) =
            (Position { cell, origin: feet, ..self.start }, self.open_doors(feet), self.mover);
        let body = BodyInWorld::new(self.geometry, [&objects; 2], &[], &mover, position);
        if body.deepest(feet, slack + TOLERANCE.min(self.spacing / 4)).is_some() {
            return None;
        }
        let on_terrain = self.geometry.terrain_at(lowest_point(foot)).is_some_and(|terrain| {
            terrain.normal.z >= WALKABLE_NORMAL_Z && (terrain.height + terrain.water_depth).abs() <= self.spacing * 2
        });
        let reach = foot.radius + self.spacing;
        // A body that only walks needs a floor under its foot. Half a radius down is a slope of 60°, which leaves a margin.
        let least_depth = if self.jumps { Fx::ZERO } else { foot.radius / 2 };
        let on_solid =
            self.geometry.has_surface(box_around(foot.centre, reach), |near @ NearSurface { surface, .. }| {
                surface.kind == SolidKind::Static
                    && !(is_catching && matches!(surface.shape, Shape::Cylinder(_)))
                    && !matches!(&surface.shape, Shape::Face(face) if face.normal.z < WALKABLE_NORMAL_Z)
                    && near.distance_within(foot.centre, reach).is_some()
                    && foot.centre.z - near.nearest(foot.centre).z > least_depth
            });
        Some(on_terrain || on_solid)
    }
}

/// The fault, if solids leave a body at `position` no room to move by `distance`, but straight up into the air.
pub(super) fn pocket(
    geometry: &mut Geometry,
    spec: &BodySpec,
    rules: Rules,
    position: Position,
    distance: Fx,
) -> Option<WorldFault> {
    let mover = spec.scaled_mover();
    let coarsest = (mover.foot.radius / 10).max(ESCAPE_DISTANCE / 32);
    let is_out =
        |offset: Vec3, floor: Fx| Vec3 { z: offset.z.min(floor), ..offset }.length_squared() >= distance.squared();
    let jumps = spec.burden < Fx::int(2) || !rules.has(Switch::BurdenRefusesJump);
    let climb = if jumps { highest_climb(spec) } else { mover.step_up };
    // A coarse flood leaks through a gap that is nearly wide enough, and a fine one gives up in all but a small space.
    [coarsest, coarsest / 3, coarsest / 8, coarsest / 20].into_iter().find_map(|spacing| {
        let catch = (mover.foot.radius.min(climb - mover.step_up) - spacing * 2).max(Fx::ZERO);
        Flood { geometry, mover, start: position, spacing, jumps, catch }.enclosed(climb, is_out).ok().flatten()
    })?;
    let evidence = format!("solids leave no room to move the body {distance} m, and nothing to climb onto");
    Some(WorldFault { room: None, kind: WorldFaultKind::Pocket, position, evidence })
}

/// How far above a floor a body's feet can get: its best jump, and the foot's radius for catching a ledge by the rim.
pub fn highest_climb(spec: &BodySpec) -> Fx {
    let (speed, mover) = (spec.jump_speed(Fx::ONE), spec.scaled_mover());
    (speed * speed / const { Fx::lit("19.6") } + mover.foot.radius).max(mover.step_up)
}

/// The fault, if a body that has dropped by `drop` to `position` is walled in by more than it can climb.
///
/// # Errors
/// If the space there is too large to search.
pub fn pit(
    geometry: &mut Geometry,
    spec: &BodySpec,
    position: Position,
    drop: Fx,
) -> Result<Option<WorldFault>, GaveUp> {
    let (mover, climb) = (spec.scaled_mover(), highest_climb(spec));
    let spacing = mover.foot.radius / 2;
    let is_out = |_, floor: Fx| floor + climb >= drop;
    let mut flood = Flood { geometry, mover, start: position, spacing, jumps: true, catch: Fx::ZERO };
    let Some(filled) = flood.enclosed(climb, is_out)? else { return Ok(None) };
    let volume = spacing * spacing * spacing * filled as i32;
    let walls = format!("that are walled in for more than the {climb:.1} m that it can climb");
    let evidence = format!("a body can drop {drop:.1} m into {volume:.0} cubic metres {walls}");
    Ok(Some(WorldFault { room: None, kind: WorldFaultKind::Pit, position, evidence }))
}
