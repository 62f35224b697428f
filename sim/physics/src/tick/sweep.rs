//! Sweeps and lines of sight: moves of any length that change nothing.

use std::cell::RefCell;

use tinyvec::ArrayVec;

use super::crowd::Crowd;
use super::steering::in_the_world;
use super::{State, StepError};
use crate::math::{Fx, Vec3, is_in_range};
use crate::probe::Quiet;
use crate::transition::{MoveLog, Surroundings, move_body};
use crate::world::{
    Argument, Body, BodySpec, CellLookup, Flags, Hit, MAX_SIGHT, MAX_TOUCHES, Mover, Object, ObjectId, Position, Shape,
    View,
};

/// The radius of the sphere that tests a line of sight, in metres.
const SIGHT_RADIUS: Fx = Fx::lit("0.05");
/// A sweep is made in stretches of about this length, each among the bodies near it, in metres.
const STRETCH: Fx = Fx::int(2);

/// A move to try out. Nothing is committed or reported, and no time passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The spheres that are swept.
    pub mover: Mover,
    /// With [`Flags::MISSILE`] the sweep ends at the first thing that it hits. Without, it slides as a body does. The
    /// flags that a `Mover` holds are taken from `mover`.
    pub flags: Flags,
    /// Where the sweep begins.
    pub from: Position,
    /// Where the move is to end, at most 2,000 m away. Of the cell, only the landblock is used.
    pub to: Position,
    /// An object that the sweep passes through, such as the one that looks or shoots.
    pub source: Option<ObjectId>,
    /// What a missile is aimed at. It then passes through all other creatures.
    pub target: Option<ObjectId>,
}

impl Sweep {
    /// The straight flight of a missile that is one sphere around its origin.
    pub fn missile(radius: Fx, from: Position, to: Position) -> Self {
        Self { mover: Mover::ball(radius), flags: Flags::MISSILE, from, to, source: None, target: None }
    }
}

/// How a [`Sweep`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Swept {
    /// Where the move ended. A missile stops up to one radius short of what it hits.
    pub end: Position,
    /// Nothing stopped the move or turned it aside.
    pub is_clear: bool,
    /// The surface that the body last ran into. Walkable terrain is none.
    pub hit: Option<Hit>,
    /// The normal of what last stopped or turned it.
    pub collision_normal: Option<Vec3>,
    touched: ArrayVec<[ObjectId; MAX_TOUCHES]>,
}

impl Swept {
    /// The first 16 objects that it touched, in order.
    pub fn touched(&self) -> &[ObjectId] {
        &self.touched
    }
}

pub(super) fn sweep(view: &View<'_>, state: &State, crowd: &mut Crowd, sweep: &Sweep) -> Result<Swept, StepError> {
    let Sweep { mover, from, to, .. } = *sweep;
    let checked = mover.validate().and(Argument::Position.require(is_in_range(from.origin) && is_in_range(to.origin)));
    checked.map_err(StepError::Invalid)?;
    let whole = to.origin_in(from.cell) - from.origin;
    Argument::SweepLength.require(whole.length() <= MAX_SIGHT).map_err(StepError::Invalid)?;
    view.cell(from.cell).ok_or(StepError::NoCell(from.cell))?;

    // No object has the id that stands for no source, since that of the last player is never reached.
    let id = sweep.source.unwrap_or(ObjectId(u32::MAX));
    let body = Body::at(view.locate(&from, mover.foot_at(&from).centre).unwrap_or(from));
    let mut probe = Object::new(id, Shape::Spheres, BodySpec { mover, ..BodySpec::default() }, body);
    probe.set_flags(probe.flags() | sweep.flags.with(Flags::OF_MOVER, false));
    probe.target = sweep.target;

    // The stretches have the sub-steps that one move of the whole length would have.
    let (log, radius) = (RefCell::<MoveLog>::default(), mover.foot.radius);
    let (sub_steps, per_stretch) = ((whole.length() / radius).ceil(), (STRETCH / radius).ceil());
    let (mut is_clear, mut hit, mut collision_normal) = (true, None, None);
    for done in (0..sub_steps).step_by(per_stretch as usize) {
        let offset = whole / sub_steps * Fx::int(per_stretch.min(sub_steps - done));
        let (mut body, at) = (probe.body, probe.body.position);
        let others = crowd.near_move(view, state, &probe, offset);
        let around = Surroundings::among(view, &state.objects, others).of(&probe, &log);
        let target = Position { origin: at.origin + offset, ..at };
        // If the world lacks something, the move fails. The caller sees what that was, and tries again.
        let outcome = move_body(around, &mover, &mut body, &target, |_| None, &mut Quiet);
        probe.body = body;
        (hit, collision_normal) = (outcome.hit.or(hit), outcome.collision_normal.or(collision_normal));
        is_clear = outcome.ok && collision_normal.is_none();
        if !outcome.ok || !is_clear && probe.has_any(Flags::MISSILE) {
            break;
        }
    }
    let touched = log.into_inner().touched.into_iter().map(|(id, _)| id).collect();
    Ok(Swept { end: probe.body.position, is_clear, hit, collision_normal, touched })
}

/// Whether a missile of 5 cm gets from the top of one object to the top of another, or touches that on the way.
pub(super) fn can_see(
    view: &View<'_>,
    state: &State,
    crowd: &mut Crowd,
    viewer: ObjectId,
    target: ObjectId,
) -> Result<bool, StepError> {
    let top_of = |id| {
        let object = in_the_world(view, state, id).ok_or(StepError::NoObject(id))?;
        let height = (view.size_of(object).height - SIGHT_RADIUS * 2).max(SIGHT_RADIUS * 2);
        Ok::<_, StepError>(Position { origin: object.origin() + Vec3::vertical(height), ..object.body.position })
    };
    let (from, to) = (top_of(viewer)?, top_of(target)?);
    if (to.on_map() - from.on_map()).length() > MAX_SIGHT {
        return Ok(false);
    }
    let line = Sweep { source: Some(viewer), target: Some(target), ..Sweep::missile(SIGHT_RADIUS, from, to) };
    let swept = sweep(view, state, crowd, &line)?;
    // Dungeons share coordinates with each other and with the land, so the way must end in a cell that leads there.
    let has_arrived = || super::are_cells_joined(view, (&line.mover, &swept.end), (&line.mover, &to));
    Ok(swept.touched().contains(&target) || swept.is_clear && has_arrived())
}
