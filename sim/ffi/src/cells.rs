//! What a server asks about cells and terrain.

use doorstep_sim::CellId;

use crate::error::{DoorstepStatus, Error, guard};
use crate::numbers::{DoorstepPosition, DoorstepVec3, to_double};
use crate::pointers::{Output, borrow, deliver};
use crate::world::DoorstepWorld;

/// Lists the indoor cells that can be seen from an indoor cell. It writes at most `capacity` of them, and sets `count` to
/// how many there are and `seen_outside` to whether the cell can be seen from outdoors. An outdoor cell lists none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_visible_cells(
    world: *const DoorstepWorld,
    cell: u32,
    cells: *mut u32,
    capacity: usize,
    count: *mut usize,
    seen_outside: *mut bool,
) -> DoorstepStatus {
    guard(|| {
        let (world, output) = unsafe { (borrow(world, "world")?, Output::new(seen_outside, "seen_outside")?) };
        let listed = world.ask(|world, _| {
            Ok(world.visible_cells(CellId(cell))?.map(|(found, seen_outside)| {
                unsafe { deliver(found.map(|cell| cell.0), cells, capacity, count, "cells") }.map(|()| seen_outside)
            }))
        })?;
        output.set(listed.ok_or_else(|| Error::no_cell(CellId(cell)))??)
    })
}

/// The terrain over or under a point.
#[repr(C)]
#[derive(Default)]
pub struct DoorstepTerrain {
    /// The point of the terrain, in its outdoor cell.
    pub position: DoorstepPosition,
    /// The normal of the terrain there.
    pub normal: DoorstepVec3,
    /// How far a body sinks into the terrain there, in metres. It is zero where there is no water.
    pub water_depth: f64,
    /// There is terrain there. Otherwise all else is zero.
    pub found: bool,
    /// It is gentle enough to walk on.
    pub walkable: bool,
    /// The whole landblock is under water, so that only missiles can enter it.
    pub open_sea: bool,
}

/// Finds the terrain over or under `at`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_terrain(
    world: *const DoorstepWorld,
    at: DoorstepPosition,
    terrain: *mut DoorstepTerrain,
) -> DoorstepStatus {
    guard(|| {
        let (world, terrain, at) = unsafe { (borrow(world, "world")?, Output::new(terrain, "terrain")?, at.read()?) };
        world.note_use(at.cell);
        let found = world.ask(|world, _| world.terrain_at(&at))?;
        terrain.set(found.map_or_else(DoorstepTerrain::default, |found| DoorstepTerrain {
            position: found.position.into(),
            normal: found.normal.into(),
            water_depth: to_double(found.water_depth),
            found: true,
            walkable: found.walkable,
            open_sea: found.open_sea,
        }))
    })
}

/// Gives `at` the id of the cell that holds its point, by the game's search from the cell that it names. It fails with
/// `DOORSTEP_STATUS_NOT_FOUND` if that finds none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_locate(
    world: *const DoorstepWorld,
    at: DoorstepPosition,
    located: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (world, located, at) = unsafe { (borrow(world, "world")?, Output::new(located, "located")?, at.read()?) };
        let nowhere = || Error::new(DoorstepStatus::NotFound, format_args!("no cell holds {at}"));
        located.set(world.ask_from(at.cell, |world, _| world.locate(&at))?.ok_or_else(nowhere)?.into())
    })
}
