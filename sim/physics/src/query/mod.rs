//! The questions that a move asks of the world, answered quickly.
//!
//! Nothing here decides what a body does. Each shortcut only skips work whose result is known, so every answer is the
//! one that the plain query of `bsp` or `world` would give.

mod cells;
mod clear;
mod shape;
mod space;
mod trees;

pub(crate) use shape::{FOOT, HEAD, PlacedShape, Shape};
pub(crate) use trees::{Obstruction, Touches};

use self::cells::CellSearch;
use self::clear::ClearPlace;
use crate::world::{CellId, CellRef, Objects, Obstacle, ObstacleFinder, View};

/// Answers the queries of one move, and remembers those that the move is likely to repeat.
pub(crate) struct Queries<'w> {
    search: CellSearch<'w>,
    clear: ClearPlace,
    obstacles: ObstacleFinder<'w>,
    /// The cell whose resting objects were last asked for, and their solids.
    resting: (CellId, &'w [Obstacle]),
}

impl<'w> Queries<'w> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            search: CellSearch::default(),
            clear: ClearPlace::default(),
            obstacles: ObstacleFinder::new(),
            resting: (CellId(0), &[]),
        }
    }

    /// The fixed obstacles that are registered in `cell`, oldest first.
    #[inline(always)]
    pub fn obstacles(&mut self, view: &View<'w>, cell: &CellRef<'w>) -> &'w [Obstacle] {
        self.obstacles.find(view, cell)
    }

    /// The solids of the objects that commands have put to rest in `cell`, in order of id.
    #[inline(always)]
    pub fn resting_obstacles(&mut self, view: &View<'w>, objects: &'w Objects, cell: CellId) -> &'w [Obstacle] {
        if self.resting.0 != cell {
            self.resting = (cell, view.resting_obstacles(objects, cell));
        }
        self.resting.1
    }
}
