//! Single moves, as a server checks a client's.

use std::ffi::c_char;

use arrayvec::ArrayVec;
use doorstep_sim::{Body, Contact, Mover, ObjectId, Outcome, Solid, Vec3, resolve_among};

use crate::body::{DoorstepBody, DoorstepMover};
use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::numbers::{DoorstepPosition, DoorstepVec3};
use crate::pointers::{Output, borrow, slice, to_c_array};
use crate::sight::{DoorstepHit, DoorstepOwner};
use crate::world::DoorstepWorld;

/// The most other bodies in one move.
pub const DOORSTEP_MAX_NEIGHBOURS: usize = 64;
/// The room in a `DoorstepCase`, which is enough for any.
pub const DOORSTEP_CASE_BYTES: usize = 640;

/// Another body that is in the way of a move.
#[repr(C)]
pub struct DoorstepNeighbour {
    /// Any number. The hit of a move that this body stops has it as its `id`.
    pub id: u32,
    /// Where it is.
    pub position: DoorstepPosition,
    /// Its spheres.
    pub mover: DoorstepMover,
}

/// How a move went.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DoorstepOutcome {
    /// The normal of what last stopped or turned the body, if `collided`. It is straight up if there was none.
    pub collision_normal: DoorstepVec3,
    /// The surface that it last ran into.
    pub hit: DoorstepHit,
    /// A valid position was found and the body is in it. A blocked step usually succeeds, where it started.
    pub ok: bool,
    /// Something stopped or turned the body.
    pub collided: bool,
    /// It met the fixed world while in the air.
    pub hit_environment: bool,
}

impl From<Outcome> for DoorstepOutcome {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        Self {
            collision_normal: outcome.collision_normal.map(Into::into).unwrap_or_default(),
            hit: outcome.hit.map(Into::into).unwrap_or_default(),
            ok: outcome.ok,
            collided: outcome.collision_normal.is_some(),
            hit_environment: outcome.hit_environment,
        }
    }
}

/// Moves `body` toward `target`, which is in the coordinates of its landblock, as far as the world and `others` allow.
///
/// This is the move of a tick, with every cure that the rules have. No time passes, so gravity and friction are the caller's business. Each of
/// `others` is tested, so list only those that are near. Once the landblocks are loaded it allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_move(
    world: *const DoorstepWorld,
    mover: *const DoorstepMover,
    body: *mut DoorstepBody,
    target: DoorstepVec3,
    others: *const DoorstepNeighbour,
    other_count: usize,
    outcome: *mut DoorstepOutcome,
) -> DoorstepStatus {
    guard(|| {
        let (world, mover) = unsafe { (borrow(world, "world")?, borrow(mover, "mover")?.read()?) };
        let mut moved = unsafe { borrow(body, "body") }?.read()?;
        let (body, outcome) = unsafe { (Output::new(body, "body")?, Output::new(outcome, "outcome")?) };
        let (others, mut solids) = (unsafe { slice(others, other_count, "others") }?, Solids::new());
        add_solids(others, &mut solids)?;
        let mut made = make_move(world, &solids, &mover, &mut moved, &target)?;
        if matches!(made.hit.owner, DoorstepOwner::Body) {
            made.hit.id = others[made.hit.id as usize].id;
        }
        outcome.set(made)?;
        body.set(moved.into())
    })
}

type Solids = ArrayVec<Solid, DOORSTEP_MAX_NEIGHBOURS>;

/// Each body stands in as the player whose number is its index, since the caller's own id may be any number.
#[inline]
fn add_solids(others: &[DoorstepNeighbour], solids: &mut Solids) -> Result<()> {
    if others.len() > DOORSTEP_MAX_NEIGHBOURS {
        return Err(Error::invalid(format_args!("a move can have at most {DOORSTEP_MAX_NEIGHBOURS} other bodies")));
    }
    for (other, index) in others.iter().zip(0..) {
        let read = || Ok(Solid::of_body(ObjectId::of_player(index), &other.mover.read()?, &other.position.read()?));
        solids.push(read().map_err(|error: Error| error.at(format_args!("other body {index}")))?);
    }
    Ok(())
}

#[inline]
fn make_move(
    world: &DoorstepWorld,
    others: &[Solid],
    mover: &Mover,
    body: &mut Body,
    target: &DoorstepVec3,
) -> Result<DoorstepOutcome> {
    let target = target.read("target")?;
    world.ask_from(body.position.cell, |world, entities| {
        resolve_among(world, entities, others, mover, body, target).map(Into::into)
    })
}

/// What came of one move of a batch.
#[repr(C)]
pub struct DoorstepMoveResult {
    /// How it went, if it was made.
    pub outcome: DoorstepOutcome,
    /// Whether it was made.
    pub status: DoorstepStatus,
}

/// `doorstep_move` for `count` bodies of one kind, which do not block each other. Each array has `count` items.
///
/// A move that fails leaves its body alone and does not stop the rest. The call returns the first failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_move_batch(
    world: *const DoorstepWorld,
    mover: *const DoorstepMover,
    bodies: *mut DoorstepBody,
    targets: *const DoorstepVec3,
    count: usize,
    results: *mut DoorstepMoveResult,
) -> DoorstepStatus {
    guard(|| {
        let (world, mover) = unsafe { (borrow(world, "world")?, borrow(mover, "mover")?) };
        let mover = mover.read().and_then(|mover| Ok(mover.validate().map(|()| mover)?));
        let targets = unsafe { slice(targets, count, "targets") }?;
        let outputs = unsafe { Output::array(bodies, count, "bodies")?.zip(Output::array(results, count, "results")?) };
        let mut first_failure = None;
        for (index, (body, result)) in outputs.enumerate() {
            let made = unsafe { borrow(bodies.add(index), "bodies") }?.read().and_then(|mut moved| {
                let outcome =
                    make_move(world, &[], mover.as_ref().map_err(Error::clone)?, &mut moved, &targets[index])?;
                body.set(moved.into())?;
                Ok(outcome)
            });
            match made {
                Ok(outcome) => result.set(DoorstepMoveResult { outcome, status: DoorstepStatus::Ok })?,
                Err(error) => {
                    result.set(DoorstepMoveResult { outcome: DoorstepOutcome::default(), status: error.status })?;
                    first_failure.get_or_insert_with(|| error.at(format_args!("move {index}")));
                }
            }
        }
        mover?;
        first_failure.map_or(Ok(()), Err)
    })
}

/// A move as text.
#[repr(C)]
pub struct DoorstepCase {
    /// One line of JSON, with no line ending.
    pub json: [c_char; 640],
}

/// Writes a move that is about to be made as a line for `doorstep resolve --explain`, which makes it with the human
/// mover, doors as they start and no other bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_move_describe(
    body: *const DoorstepBody,
    target: DoorstepVec3,
    description: *mut DoorstepCase,
) -> DoorstepStatus {
    guard(|| {
        let (body, description) = unsafe { (borrow(body, "body")?.read()?, Output::new(description, "description")?) };
        description
            .set(DoorstepCase { json: to_c_array::<DOORSTEP_CASE_BYTES>(&case_json(&body, target.read("target")?)) })
    })
}

fn case_json(body: &Body, target: Vec3) -> String {
    let list = |Vec3 { x, y, z }| format!("[{x},{y},{z}]");
    let contact = |Contact { plane, cell, walkable, water }| {
        let (normal, d) = (list(plane.normal), plane.d);
        format!(r#"{{"normal":{normal},"d":{d},"cell":"{cell}","walkable":{walkable},"water":{water}}}"#)
    };
    format!(
        r#"{{"cell":"{}","from":{},"to":{},"velocity":{},"contact":{},"sliding_normal":{},"stationary_fall":{}}}"#,
        body.position.cell,
        list(body.position.origin),
        list(target),
        list(body.velocity),
        body.contact.map_or("null".into(), contact),
        body.sliding_normal.map_or("null".into(), list),
        body.stall,
    )
}

#[cfg(test)]
mod tests {
    use doorstep_sim::{CellId, Fx, Plane, Position};

    use super::*;

    #[test]
    fn the_longest_case_fits() {
        let (long, cell) = (Fx::lit("-524287.1234567891"), CellId(u32::MAX));
        let vector = Vec3::new(long, long, long);
        let contact = Contact { plane: Plane { normal: vector, d: long }, cell, walkable: false, water: false };
        let position = Position::new(cell, vector);
        let body =
            Body { position, velocity: vector, contact: Some(contact), sliding_normal: Some(vector), stall: 255 };
        assert!(case_json(&body, vector).len() < DOORSTEP_CASE_BYTES);
    }
}
