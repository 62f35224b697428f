//! Landblocks with their solids taken apart into surfaces, and the cache of them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::Vec3;
use doorstep_physics::stream::{Streamer, WorldSource};
use doorstep_physics::world::{Landblock, LandblockId, Objects, Solid, SolidKind};

use super::boxes::Boxes;
use super::surface::Surface;
use super::terrain::{Square, TerrainPoint, terrain_at};

/// The cache keeps at least this many landblocks, whether or not a body is near them.
const ALWAYS_ROOM_FOR: usize = 1200;

/// A solid, whose surfaces are made when a body first comes near it.
pub(super) struct IndexedSolid {
    pub solid: Arc<Solid>,
    surfaces: OnceLock<Boxes<Surface>>,
}

impl IndexedSolid {
    #[inline]
    pub fn surfaces(&self) -> &Boxes<Surface> {
        let with_bounds = |surface: Surface| (surface.bounds, surface);
        self.surfaces.get_or_init(|| Surface::all_of(&self.solid).into_iter().map(with_bounds).collect())
    }
}

/// One landblock, indexed.
pub(super) struct Block {
    pub landblock: Arc<Landblock>,
    /// The landblock's solids, including those of leftover cells.
    pub solids: Boxes<IndexedSolid>,
    /// The box around all the solids.
    pub bounds: Option<Aabb>,
    /// Whether anything leads from the outdoors into its cells.
    pub has_doorways: bool,
    squares: OnceLock<Box<[Square]>>,
}

impl Block {
    fn new(landblock: Arc<Landblock>) -> Self {
        let index =
            |solid: &Arc<Solid>| (solid.bounds, IndexedSolid { solid: solid.clone(), surfaces: OnceLock::new() });
        let solids: Boxes<_> = landblock.solids().iter().chain(landblock.leftover_solids()).map(index).collect();
        Self {
            bounds: solids.entries().iter().map(|&(bounds, _)| bounds).reduce(Aabb::union),
            has_doorways: landblock.contents().buildings.iter().any(|building| !building.portals.is_empty()),
            squares: OnceLock::new(),
            landblock,
            solids,
        }
    }

    /// The terrain at `point`, which must be within the landblock.
    #[inline]
    pub fn terrain_at(&self, point: Vec3) -> Option<TerrainPoint> {
        let (id, terrain) = (self.landblock.id(), self.landblock.terrain()?);
        Some(terrain_at(id, terrain, self.squares.get_or_init(|| Square::all_of(id, terrain)), point))
    }
}

/// The indexed landblocks of a world. It never drops one that is in use, so a crowd of any size fits.
pub(super) struct BlockCache {
    pub source: Arc<dyn WorldSource>,
    loaded: Mutex<Loaded>,
    /// Loads the models of the objects that commands add.
    streamer: Mutex<Streamer>,
}

struct Loaded {
    /// `None` stands for a landblock that does not exist.
    blocks: BTreeMap<LandblockId, Option<Arc<Block>>>,
    /// Blocks that are not in use are dropped when there are more than this many.
    room: usize,
}

impl BlockCache {
    pub fn new(source: Arc<dyn WorldSource>) -> Self {
        let loaded = Mutex::new(Loaded { blocks: BTreeMap::new(), room: ALWAYS_ROOM_FOR });
        Self { streamer: Mutex::new(Streamer::new(source.clone())), source, loaded }
    }

    /// The solids in `area` of landblock `home` that commands have added or changed. The blocks have all the others.
    pub fn live_solids(&self, objects: &Objects, home: LandblockId, area: &Aabb) -> Vec<Arc<Solid>> {
        let mut streamer = self.streamer.lock().unwrap_or_else(PoisonError::into_inner);
        streamer.trim([home].into_iter());
        // A part of the world that cannot be read stops the run itself as soon as that matters.
        let mut solids = streamer.ask(|view| view.solids_near(objects, home.cell(1), area)).unwrap_or_default();
        solids.retain(|solid| matches!(solid.kind, SolidKind::Object { is_first: false, .. }));
        solids
    }

    /// Landblock `home` and its neighbours, by column and then by row.
    pub fn around(&self, home: LandblockId) -> [Option<Arc<Block>>; 9] {
        let Loaded { blocks, room } = &mut *self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if blocks.len() > *room {
            blocks.retain(|_, block| block.as_ref().is_some_and(|block| Arc::strong_count(block) > 1));
            *room = ALWAYS_ROOM_FOR.max(2 * blocks.len());
        }
        let (column, row) = home.grid();
        std::array::from_fn(|slot| {
            let id = LandblockId::at(column + slot as i32 / 3 - 1, row + slot as i32 % 3 - 1)?;
            let load = || self.source.landblock(id).map(|landblock| Arc::new(Block::new(landblock)));
            blocks.entry(id).or_insert_with(load).clone()
        })
    }
}
