//! Fetching into the cache what bodies are about to need. It changes no result.
//!
//! A move follows a chain of pointers from its landblock, and in a large crowd each link misses the cache. So one link
//! is asked for in each of the turns before a body's own, and arrives while others move. A `depth` counts links from
//! what a function is given: it follows those before that, which have arrived, and asks for the next.

use super::links::Links;
use super::terrain::{square_of, within_square};
use super::{CELL_SIZE, CellId, Landblock, Objects, Obstacle, Position, Shapes, World};
use crate::geometry::{Aabb, Sphere};
use crate::math::{Fx, Vec3};

/// How many turns before its own a body must itself be asked for.
pub(crate) const LOOKAHEAD: usize = 8;
/// What is this close to a body's feet is likely to be tested.
const NEAR: Fx = Fx::ONE;
const CACHE_LINE: usize = 64;
/// The rest of a longer list is left to the processor, which reads ahead along a list by itself.
const MOST_BYTES: usize = 16 * CACHE_LINE;

/// Asks for the memory of `value`, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<u8>(), size_of_val(value).min(MOST_BYTES));
    for line in 0..size.div_ceil(CACHE_LINE) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(line * CACHE_LINE));
    }
    branches::prefetch_read_data::<u8, 0>(start.wrapping_add(size.saturating_sub(1)));
}

impl World {
    /// Call this before each turn. `ahead` says where the body is whose turn comes so many later.
    pub(crate) fn prefetch<'p>(&self, ahead: impl Fn(usize) -> Option<&'p Position>) {
        self.prefetch_around(ahead(5), 0);
        self.prefetch_around(ahead(4), 1);
        self.prefetch_around(ahead(3), 2);
        self.prefetch_around(ahead(2), 3);
        self.prefetch_around(ahead(1), 4);
    }

    /// [`prefetch`](Self::prefetch), for a world that is small enough to need only a little: the terrain, and the objects
    /// that commands have put to rest.
    #[inline]
    pub(crate) fn prefetch_ground<'p>(&self, objects: &Objects, ahead: impl Fn(usize) -> Option<&'p Position>) {
        let square = |at: &Position| Some(self.get(at.cell.landblock())?.terrain()?.square(at.cell));
        ahead(3).and_then(square).into_iter().for_each(prefetch);
        let list = |turns| objects.resting_list_to_prefetch(ahead(turns)?.cell);
        list(4).into_iter().for_each(prefetch);
        list(2).and_then(|list| list.obstacles.get()?.first()).into_iter().for_each(prefetch);
    }

    #[inline(always)]
    fn prefetch_around(&self, position: Option<&Position>, depth: u8) {
        let Some(&Position { cell, origin, .. }) = position else { return };
        let near = Sphere { centre: origin, radius: NEAR };
        self.prefetch_cell(cell, &near, depth);
        if depth <= 2 && !cell.is_indoor() {
            next_land(cell, origin).and_then(|next| self.prefetch_cell(next, &near, depth));
        }
    }

    #[inline(always)]
    fn prefetch_cell(&self, cell: CellId, near: &Sphere, depth: u8) -> Option<()> {
        let ((landblock, links), near) = (self.linked(cell.landblock())?, Aabb::of_sphere(near));
        match depth.checked_sub(1) {
            None => {
                prefetch(landblock);
                prefetch(links);
            }
            Some(depth) if cell.is_indoor() => indoors(landblock, links, cell, &near, depth)?,
            Some(depth) => outdoors(landblock, links, cell, &near, depth)?,
        }
        Some(())
    }
}

/// The outdoor cell across the borders of `cell` that `point` is near, if it is near any.
fn next_land(cell: CellId, point: Vec3) -> Option<CellId> {
    let ((x, y), (column, row)) = (within_square(cell, point)?, cell.grid());
    let across = |part: Fx| i32::from(part > Fx::int(CELL_SIZE) - NEAR) - i32::from(part < NEAR);
    CellId::at(column + across(x), row + across(y)).filter(|&next| next != cell)
}

#[inline(always)]
fn outdoors(landblock: &Landblock, links: &Links, id: CellId, near: &Aabb, depth: u8) -> Option<()> {
    if let (0, Some(terrain)) = (depth, landblock.terrain()) {
        prefetch(terrain.square(id));
    }
    obstacles(links, square_of(id), near, depth);
    let slot = landblock.building_slot(id)?;
    match depth {
        0 => prefetch(slot),
        1 => prefetch(&*slot.ways_in),
        _ => {}
    }
    solid(slot.shell.as_ref()?, near, depth.checked_sub(1)?);
    Some(())
}

#[inline(always)]
fn indoors(landblock: &Landblock, links: &Links, id: CellId, near: &Aabb, depth: u8) -> Option<()> {
    let Some(depth) = depth.checked_sub(1) else {
        return landblock.slots.get(usize::from(id.index() - CellId::FIRST_INDOOR)).map(prefetch);
    };
    let cell = landblock.cell_ref(id.index())?;
    let room = landblock.room(&cell);
    if depth == 0 {
        prefetch(cell.indoor?);
        prefetch(room);
    }
    obstacles(links, cell.list as usize, near, depth);
    Some(())
}

#[inline(always)]
fn obstacles(links: &Links, list: usize, near: &Aabb, depth: u8) {
    match depth {
        0 => prefetch(&links.obstacles[list]),
        1 => prefetch(&*links.obstacles[list]),
        _ => links.obstacles[list].iter().for_each(|obstacle| solid(obstacle, near, depth - 2)),
    }
}

#[inline(always)]
fn solid(obstacle: &Obstacle, near: &Aabb, depth: u8) {
    if depth <= 1 && obstacle.reach.meets(near) {
        match (depth, &obstacle.solid.shapes) {
            (0, _) => prefetch(&*obstacle.solid),
            (_, Shapes::Trees(trees)) => prefetch(trees.as_slice()),
            (_, Shapes::Cylinders(cylinders)) => prefetch(cylinders.as_slice()),
            (_, Shapes::Spheres(spheres)) => prefetch(spheres.as_slice()),
        }
    }
}
