//! A movement query as another client logged it, with that client's answer.

use std::fmt;

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::{Body, Contact, Mover, Outcome};
use doorstep_physics::world::{CellId, Position, WALKABLE_NORMAL_Z};

use super::Query;
use crate::bounds;
use crate::json::{Field, Read};

/// Of `moverFlags`.
const EDGE_SLIDE: u32 = 0x200;
/// Of a body's `state`.
const GRAVITY: u32 = 0x400;
/// Of its `transientState`.
const IN_CONTACT: u32 = 0x1;
/// Likewise.
const SLIDING: u32 = 0x4;

/// Two answers agree if their feet are this close, in metres. A 32-bit float resolves 0.015 mm at 192 m.
const POSITION_TOLERANCE: Fx = Fx::lit("0.001");
/// Likewise for their normals.
const NORMAL_TOLERANCE: Fx = Fx::lit("0.01");

/// What the client that logged a query made of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captured {
    /// The cell that the body ended in.
    pub cell: CellId,
    /// Its feet, in the coordinates of that cell's landblock.
    pub origin: Vec3,
    /// It ended on the ground.
    pub grounded: bool,
    /// The normal of what it ran into.
    pub collision_normal: Option<Vec3>,
    /// The body began on the ground, but the log does not say on what plane.
    pub(super) lacks_plane: bool,
}

/// One way in which Doorstep's answer differs from a captured one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// `cell`, `pos`, `grounded` or `collision_normal`.
    pub field: &'static str,
    ours: String,
    theirs: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}, and was captured as {}", self.field, self.ours, self.theirs)
    }
}

impl Difference {
    /// For a query whose cell the world lacks, which must not pass for a move that both refused.
    pub fn of_absent(cell: CellId) -> Self {
        Self { field: "cell", ours: "not in this world".into(), theirs: cell.to_string() }
    }
}

impl Captured {
    /// How `body` and `outcome` differ from this.
    pub fn differences(&self, body: &Body, outcome: &Outcome) -> Vec<Difference> {
        let shown = |vector: Option<Vec3>| vector.map_or("none".into(), |vector| format!("{vector:.4}"));
        let (cell, origin, grounded) = (body.position.cell, body.position.origin_in(self.cell), body.is_grounded());
        let moved = (origin - self.origin).length() > POSITION_TOLERANCE;
        let turned = match (outcome.collision_normal, self.collision_normal) {
            (Some(ours), Some(theirs)) => (ours - theirs).length() > NORMAL_TOLERANCE,
            (ours, theirs) => ours != theirs,
        };
        let compared = [
            ("cell", cell != self.cell, cell.to_string(), self.cell.to_string()),
            ("pos", moved, shown(Some(origin)), shown(Some(self.origin))),
            ("grounded", grounded != self.grounded, grounded.to_string(), self.grounded.to_string()),
            ("collision_normal", turned, shown(outcome.collision_normal), shown(self.collision_normal)),
        ];
        let differing = compared.into_iter().filter(|&(_, differs, ..)| differs);
        differing.map(|(field, _, ours, theirs)| Difference { field, ours, theirs }).collect()
    }
}

pub(super) fn read(record: &Field<'_>, line: usize) -> Read<Query> {
    let (input, before, result) = (record.get("input")?, record.get("bodyBefore")?, record.get("result")?);
    let (mover, on_ground) = (mover(&input, &before)?, input.get("isOnGround")?.flag()?);
    // `bodyBefore.position` is already the target.
    let (cell, origin) = (input.get("cellId")?.cell()?, input.get("currentPos")?.point()?);
    let heading = before.maybe("orientation", heading)?.unwrap_or(Angle::ZERO);
    let state = before.get("transientState")?.whole(u32::MAX)?;
    let logged = if on_ground || state & IN_CONTACT != 0 { contact(&before, cell, on_ground)? } else { None };
    let level = Contact { plane: Plane::through(origin, Vec3::UP), cell, walkable: true, water: false };
    // A walker's logged velocity is its pace, which the target already holds. Taken as the body's own, it would lift
    // the body off every slope that it walks down. Only one that rises is the start of a jump.
    let velocity = before.get("velocity")?.point()?;
    let body = Body {
        position: Position { cell, origin, heading },
        velocity: if on_ground && velocity.z <= Fx::ZERO { Vec3::ZERO } else { velocity },
        contact: logged.or(on_ground.then_some(level)),
        sliding_normal: (state & SLIDING != 0).then(|| before.get("slidingNormal")?.point()).transpose()?,
        stall: 0,
    };
    let collided = result.get("collisionNormalValid")?.flag()?;
    let captured = Captured {
        cell: CellId(result.get("cellId")?.id()?),
        origin: result.get("position")?.point()?,
        grounded: result.get("isOnGround")?.flag()?,
        collision_normal: collided.then(|| result.get("collisionNormal")?.point()).transpose()?,
        lacks_plane: on_ground && logged.is_none(),
    };
    let id = record.optional("tick")?.map_or(line.into(), |tick| tick.value().clone());
    Ok(Query { id, line, mover, body, target: input.get("targetPos")?.point()?, captured: Some(captured) })
}

/// The logging client's body: one sphere that rests on its feet, and one that reaches its height.
fn mover(input: &Field<'_>, before: &Field<'_>) -> Read<Mover> {
    let length = |key| input.get(key)?.number(bounds::length);
    let (radius, height) = (length("sphereRadius")?, length("sphereHeight")?);
    let sphere = |z| Sphere { centre: Vec3::vertical(z), radius };
    let elasticity = before.maybe("elasticity", |field| field.number(bounds::length))?;
    let mover = Mover {
        foot: sphere(radius),
        head: (height > radius * 2).then(|| sphere(height - radius)),
        step_up: length("stepUpHeight")?,
        step_down: length("stepDownHeight")?,
        edge_slide: input.get("moverFlags")?.whole(u32::MAX)? & EDGE_SLIDE != 0,
        gravity: before.get("state")?.whole(u32::MAX)? & GRAVITY != 0,
        // The game allows no more.
        elasticity: elasticity.map_or(Mover::HUMAN.elasticity, |logged| logged.min(const { Fx::lit("0.1") })),
        ..Mover::HUMAN
    };
    BodySpec { mover, ..BodySpec::default() }.validate().map(|()| mover).or_else(|error| input.refuse(error))
}

fn contact(before: &Field<'_>, body_cell: CellId, on_ground: bool) -> Read<Option<Contact>> {
    if !before.get("contactPlaneValid")?.flag()? {
        return Ok(None);
    }
    let plane = before.get("contactPlane")?;
    let plane = Plane { normal: plane.get("normal")?.normal()?, d: plane.get("d")?.number(bounds::plane_distance)? };
    Ok(Some(Contact {
        plane,
        cell: before
            .maybe("contactPlaneCellId", Field::id)?
            .map(CellId)
            .filter(|cell| cell.is_valid())
            .unwrap_or(body_cell),
        walkable: on_ground && plane.normal.z >= WALKABLE_NORMAL_Z,
        water: before.maybe("contactPlaneIsWater", Field::flag)?.unwrap_or(false),
    }))
}

fn heading(quaternion: &Field<'_>) -> Read<Angle> {
    let [w, x, y, z] = ["w", "x", "y", "z"].map(|key| quaternion.get(key)?.number(bounds::coordinate));
    Ok(Angle::from_quaternion([w?, x?, y?, z?]))
}
