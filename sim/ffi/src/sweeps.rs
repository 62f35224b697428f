//! Sweeps and lines of sight among a simulation's objects.

use doorstep_sim::{Flags, ObjectId, Sweep};

use crate::body::DoorstepMover;
use crate::error::{DoorstepStatus, guard};
use crate::numbers::{DoorstepPosition, DoorstepVec3};
use crate::pointers::{Output, borrow, deliver};
use crate::sight::DoorstepHit;
use crate::simulation::{DoorstepSimulation, Run};

/// A move to try out.
#[repr(C)]
pub struct DoorstepSweep {
    /// The spheres that are swept.
    pub mover: DoorstepMover,
    /// Where the sweep begins.
    pub from: DoorstepPosition,
    /// Where it is to end, at most 2,000 m away. Of the cell, only the landblock is used.
    pub to: DoorstepPosition,
    /// With `DOORSTEP_FLAG_MISSILE` the sweep ends at the first thing that it hits. Without, it slides as a body does.
    pub flags: u32,
    /// An object that the sweep passes through, if `has_source`.
    pub source: u32,
    /// What a missile is aimed at, if `has_target`. It then passes through all other creatures.
    pub target: u32,
    /// Whether `source` is set.
    pub has_source: bool,
    /// Whether `target` is set.
    pub has_target: bool,
}

/// How a sweep went.
#[repr(C)]
pub struct DoorstepSwept {
    /// Where it ended. A missile stops up to one radius short of what it hits.
    pub end: DoorstepPosition,
    /// The normal of what last stopped or turned it, or zero.
    pub collision_normal: DoorstepVec3,
    /// The surface that it last ran into. Walkable terrain is none.
    pub hit: DoorstepHit,
    /// How many objects it touched, up to 16.
    pub touched_count: usize,
    /// Nothing stopped it or turned it aside.
    pub clear: bool,
}

/// Tries a move out among the objects, and changes nothing. It writes the ids of the objects touched to `touched`, in
/// order, and at most `capacity` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_simulation_sweep(
    simulation: *mut DoorstepSimulation,
    sweep: *const DoorstepSweep,
    touched: *mut u32,
    capacity: usize,
    swept: *mut DoorstepSwept,
) -> DoorstepStatus {
    guard(|| {
        let (sweep, output) = unsafe { (borrow(sweep, "sweep")?, Output::new(swept, "swept")?) };
        let sweep = Sweep {
            mover: sweep.mover.read()?,
            flags: Flags(sweep.flags),
            from: sweep.from.read()?,
            to: sweep.to.read()?,
            source: sweep.has_source.then_some(ObjectId(sweep.source)),
            target: sweep.has_target.then_some(ObjectId(sweep.target)),
        };
        let (swept, mut touched_count) = (unsafe { Run::lock(simulation) }?.simulation().sweep(&sweep)?, 0);
        unsafe {
            deliver(swept.touched().iter().map(|id| id.0), touched, capacity, &raw mut touched_count, "touched")
        }?;
        output.set(DoorstepSwept {
            end: swept.end.into(),
            collision_normal: swept.collision_normal.map(Into::into).unwrap_or_default(),
            hit: swept.hit.map(Into::into).unwrap_or_default(),
            touched_count,
            clear: swept.is_clear,
        })
    })
}

/// Finds whether a sphere of radius 5 cm gets from the top of `viewer` to `target`, at most 2,000 m away. Other creatures
/// and ethereal objects hide nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_object_can_see(
    simulation: *mut DoorstepSimulation,
    viewer: u32,
    target: u32,
    visible: *mut bool,
) -> DoorstepStatus {
    guard(|| {
        let (mut run, visible) = unsafe { (Run::lock(simulation)?, Output::new(visible, "visible")?) };
        visible.set(run.simulation().can_see(ObjectId(viewer), ObjectId(target))?)
    })
}
