//! A movement query as the client OpenAC logged it, with that client's answer.
//!
//! It measures every point and plane from the corner of one central landblock, which the log does not name.

use doorstep_physics::geometry::{Plane, Sphere};
use doorstep_physics::math::{Angle, Fx, Vec3, is_in_range};
use doorstep_physics::rules::Rules;
use doorstep_physics::tick::BodySpec;
use doorstep_physics::transition::{Body, Contact, Mover};
use doorstep_physics::world::{CELL_SIZE, CellId, LANDBLOCK_SIZE, Position, WALKABLE_NORMAL_Z};

use super::answer::Answer;
use super::query::Query;
use crate::bounds;
use crate::json::{Field, Read};

/// The bit of `moverFlags` for a body that stops at edges.
const EDGE_SLIDE: u32 = 0x200;
/// The bit of a body's `state` for one that falls.
const GRAVITY: u32 = 0x400;
/// The bits of a body's `transientState`.
const IN_CONTACT: u32 = 0x1;
const SLIDING: u32 = 0x4;
const STALLED_ONCE: u32 = 0x10;
const STALLED_TWICE: u32 = 0x20;

/// The height that is logged for the human, whose own two spheres are what collides.
const HUMAN_HEIGHT: Fx = Fx::lit("1.835");
/// No point or plane of the world is further than this from any landblock, in metres.
const WORLD_SPAN: Fx = Fx::int(100_000);

pub(super) fn read(record: &Field<'_>, line: usize) -> Read<Query> {
    let (input, result) = (record.get("input")?, record.get("result")?);
    let (cell, origin) = (input.get("cellId")?.cell()?, far_point(&input.get("currentPos")?)?);
    let on_ground = input.get("isOnGround")?.flag()?;
    let before = record.maybe("bodyBefore", |body| LoggedBody::read(body, cell))?.unwrap_or_default();

    let logged_contact = before.contact.filter(|_| on_ground || before.transient_state & IN_CONTACT != 0);
    let level = Contact { plane: Plane::through(origin, Vec3::UP), cell, walkable: true, water: false };
    let contact = logged_contact.map(|contact| Contact { walkable: on_ground && contact.walkable, ..contact });
    let mut body = Body {
        // `bodyBefore.position` is already the target.
        position: Position { cell, origin, heading: before.heading },
        velocity: before.velocity,
        contact: contact.or(on_ground.then_some(level)),
        sliding_normal: (before.transient_state & SLIDING != 0).then_some(before.sliding_normal),
        stall: before.stall(),
    };
    // A walker's logged velocity is its pace, which the target already holds. Taken as the body's own, it would lift
    // the body off every slope that it walks down. Only one that rises is the start of a jump.
    if body.is_grounded() && body.velocity.z <= Fx::ZERO {
        body.velocity = Vec3::ZERO;
    }
    let mut query = Query {
        id: record.optional("tick")?.map_or(line.into(), |tick| tick.value().clone()),
        rules: Some(Rules::ORIGINAL),
        mover: mover(&input, &before)?,
        captured: Some(answer(record, &result, &before)?),
        lacks_plane: on_ground && logged_contact.is_none(),
        ..Query::new(line, body, far_point(&input.get("targetPos")?)?)
    };
    query.leave_central_frame();
    let ends = query.captured.map(|answer| answer.position.origin);
    if ![query.body.position.origin, query.target].into_iter().chain(ends).all(is_in_range) {
        return record.refuse("its start, target and result are kilometres apart, or from their cells");
    }
    Ok(query)
}

/// What counts of `bodyBefore` or `bodyAfter`.
#[derive(Default)]
struct LoggedBody {
    heading: Angle,
    velocity: Vec3,
    contact: Option<Contact>,
    sliding_normal: Vec3,
    transient_state: u32,
    weightless: bool,
    elasticity: Option<Fx>,
}

impl LoggedBody {
    fn read(body: &Field<'_>, cell: CellId) -> Read<Self> {
        let has_plane = body.get("contactPlaneValid")?.flag()?;
        Ok(Self {
            heading: body.maybe("orientation", heading)?.unwrap_or(Angle::ZERO),
            velocity: body.get("velocity")?.point()?,
            contact: has_plane.then(|| contact(body, cell)).transpose()?,
            sliding_normal: body.maybe("slidingNormal", Field::point)?.unwrap_or_default(),
            transient_state: body.get("transientState")?.whole(u32::MAX)?,
            weightless: body.get("state")?.whole(u32::MAX)? & GRAVITY == 0,
            elasticity: body.maybe("elasticity", |field| field.number(bounds::length))?,
        })
    }

    fn stall(&self) -> u8 {
        if self.transient_state & STALLED_TWICE != 0 { 2 } else { u8::from(self.transient_state & STALLED_ONCE != 0) }
    }
}

/// The velocity afterwards is left out: the log is written before the client responds to the collision.
fn answer(record: &Field<'_>, result: &Field<'_>, before: &LoggedBody) -> Read<Answer> {
    let (cell, on_ground) = (result.get("cellId")?.any_cell()?, result.get("isOnGround")?.flag()?);
    let collided = result.get("collisionNormalValid")?.flag()?;
    let mut answer = Answer {
        in_contact: Some(on_ground),
        collision_normal: Some(collided.then(|| result.get("collisionNormal")?.point()).transpose()?),
        zero_is_none: true,
        ..Answer::at(Position::new(cell, far_point(&result.get("position")?)?))
    };
    if let Some(after) = record.maybe("bodyAfter", |body| LoggedBody::read(body, cell))? {
        // A body may stand with no plane, and fly with the last that it had.
        answer.contact = after.contact.filter(|_| on_ground).map(Some);
        // A normal that is dropped keeps its numbers, so one counts if it is flagged or new.
        let counts = after.transient_state & SLIDING != 0 || after.sliding_normal != before.sliding_normal;
        answer.sliding_normal = Some(counts.then_some(after.sliding_normal));
        answer.stall = Some(after.stall());
    }
    Ok(answer)
}

/// The logging client's body: the human at some scale, or else one sphere on its feet and one that reaches its height.
fn mover(input: &Field<'_>, before: &LoggedBody) -> Read<Mover> {
    let length = |key| input.get(key)?.number(bounds::length);
    let (radius, height) = (length("sphereRadius")?, length("sphereHeight")?);
    let sphere = |z| Sphere { centre: Vec3::vertical(z), radius };
    let scale = radius / Mover::HUMAN.foot.radius;
    let (foot, head) = if (HUMAN_HEIGHT * scale - height).abs() < Fx::lit("0.001") {
        let human = Mover::HUMAN.scaled(scale);
        (human.foot, human.head)
    } else {
        (sphere(radius), (height > radius * 2).then(|| sphere(height - radius)))
    };
    let mover = Mover {
        foot,
        head,
        step_up: length("stepUpHeight")?,
        step_down: length("stepDownHeight")?,
        edge_slide: input.get("moverFlags")?.whole(u32::MAX)? & EDGE_SLIDE != 0,
        gravity: !before.weightless,
        // The game allows no more.
        elasticity: before.elasticity.map_or(Mover::HUMAN.elasticity, |logged| logged.min(Fx::lit("0.1"))),
        ..Mover::HUMAN
    };
    BodySpec { mover, ..BodySpec::default() }.validate().or_else(|error| input.refuse(error))?;
    Ok(mover)
}

fn contact(body: &Field<'_>, body_cell: CellId) -> Read<Contact> {
    let plane = body.get("contactPlane")?;
    let plane = Plane { normal: plane.get("normal")?.normal()?, d: plane.get("d")?.number(far)? };
    let cell = body.maybe("contactPlaneCellId", Field::any_cell)?.filter(|cell| cell.is_valid());
    Ok(Contact {
        plane,
        cell: cell.unwrap_or(body_cell),
        walkable: plane.normal.z >= WALKABLE_NORMAL_Z,
        water: body.maybe("contactPlaneIsWater", Field::flag)?.unwrap_or(false),
    })
}

fn heading(quaternion: &Field<'_>) -> Read<Angle> {
    let [w, x, y, z] = ["w", "x", "y", "z"].map(|key| quaternion.get(key)?.number(bounds::coordinate));
    Ok(Angle::from_quaternion([w?, x?, y?, z?]))
}

fn far(value: f64) -> Result<Fx, String> {
    bounds::within(value, -WORLD_SPAN, WORLD_SPAN)
}

fn far_point(field: &Field<'_>) -> Read<Vec3> {
    field.vector(far)
}

impl Query {
    /// Measures each point and plane from its own cell's landblock. For an outdoor body that is exact. An indoor one is
    /// taken to be within its landblock's square until [`prepare`](Self::prepare) has seen its room.
    fn leave_central_frame(&mut self) {
        let cell = self.body.position.cell;
        let middle =
            if cell.is_indoor() { Vec3::int(LANDBLOCK_SIZE / 2, LANDBLOCK_SIZE / 2, 0) } else { middle_of(cell) };
        self.bring_near(middle);
        let own_plane = |contact: &mut Contact| contact.plane = moved(contact.plane, contact.cell.offset_of(cell));
        self.body.contact.iter_mut().for_each(own_plane);
        if let Some(answer) = &mut self.captured {
            if answer.position.cell.is_valid() {
                answer.position.origin += answer.position.cell.offset_of(cell);
            }
            answer.contact.iter_mut().flatten().filter(|contact| contact.cell.is_valid()).for_each(own_plane);
        }
    }

    /// Moves every point and plane by the whole landblocks that bring the feet nearest to `point`.
    pub(super) fn bring_near(&mut self, point: Vec3) {
        let way = (point - self.body.position.origin).horizontal();
        let shift = way.map(|part| Fx::int((part / LANDBLOCK_SIZE + Fx::ONE / 2).floor() * LANDBLOCK_SIZE));
        self.body.position.origin += shift;
        self.target += shift;
        let shift_plane = |contact: &mut Contact| contact.plane = moved(contact.plane, shift);
        self.body.contact.iter_mut().for_each(shift_plane);
        if let Some(answer) = &mut self.captured {
            answer.position.origin += shift;
            answer.contact.iter_mut().flatten().for_each(shift_plane);
        }
    }
}

fn moved(plane: Plane, offset: Vec3) -> Plane {
    Plane { d: plane.d - plane.normal.dot(offset), ..plane }
}

/// The middle of an outdoor cell, in its landblock's coordinates.
fn middle_of(cell: CellId) -> Vec3 {
    let square = i32::from(cell.index()) - 1;
    Vec3::int(square / 8 * CELL_SIZE + CELL_SIZE / 2, square % 8 * CELL_SIZE + CELL_SIZE / 2, 0)
}
