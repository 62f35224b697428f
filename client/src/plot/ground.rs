//! The world as plans see it: one map of all landblocks, with heights counted from the terrain.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_sim::{CellId, LANDBLOCK_SIZE, Landblock, LandblockId, Owner, Position, Vec3, WorldSource};

/// Metres east and north of the world's corner, and the height.
pub type Point = [f64; 3];

/// Takes a point from a landblock's coordinates to the world's.
pub fn in_world(landblock: LandblockId, [x, y, z]: [f64; 3]) -> Point {
    let (column, row) = landblock.grid();
    [f64::from(column * LANDBLOCK_SIZE) + x, f64::from(row * LANDBLOCK_SIZE) + y, z]
}

/// Where the feet of a body at `position` are in the world.
pub fn feet(position: &Position) -> Point {
    in_world(position.cell.landblock(), position.origin.to_f64())
}

/// The landblocks of a world, each read once.
pub struct Ground<'w> {
    source: &'w dyn WorldSource,
    read: RefCell<BTreeMap<LandblockId, Option<Arc<Landblock>>>>,
}

impl<'w> Ground<'w> {
    pub fn new(source: &'w dyn WorldSource) -> Self {
        Self { source, read: RefCell::default() }
    }

    pub fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.read.borrow_mut().entry(id).or_insert_with(|| self.source.landblock(id)).clone()
    }

    /// The landblock that begins with `owner`. The id of an object of server content does not say which that is.
    pub fn landblock_of(&self, owner: Owner) -> Option<Arc<Landblock>> {
        self.landblock(self.source.homes().of_owner(owner)?)
    }

    /// Whether `cell` is cut off from the outdoors.
    pub fn is_dungeon(&self, cell: CellId) -> bool {
        cell.is_indoor() && self.landblock(cell.landblock()).is_some_and(|landblock| !landblock.has_way_out())
    }

    /// The height from which storeys are counted at `point` of `cell`: that of the terrain, or 0 in a dungeon. A room
    /// has one datum for the whole of it.
    pub fn datum(&self, cell: CellId, point: Vec3) -> f64 {
        let terrain = || {
            let home = self.landblock(cell.landblock())?;
            let room = cell.is_indoor().then(|| home.cell(cell.index())).flatten();
            let (land, point) = cell.rehome(room.map_or(point, |room| room.frame.origin))?;
            Some(self.landblock(land.landblock())?.terrain()?.ground(land, point)?.plane.height_at(point).to_f64())
        };
        if self.is_dungeon(cell) { 0.0 } else { terrain().unwrap_or(0.0) }
    }

    /// How far `position` is above its [datum](Self::datum).
    pub fn height_of(&self, position: &Position) -> f64 {
        position.origin.z.to_f64() - self.datum(position.cell, position.origin)
    }
}
