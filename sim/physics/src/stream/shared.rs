//! One copy of each landblock for many simulations and threads, within a budget of memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::{LoadError, Streamer, WorldSource};
use crate::motion::MotionTable;
use crate::rules::Rules;
use crate::world::{CellId, Homes, Landblock, LandblockId, Model, Mover, Position};

/// A world that keeps the landblocks which it has read, so that all who use it share them.
///
/// Beyond its budget it drops the least used. One that a simulation still holds stays in memory, and is not read twice.
pub struct SharedWorld {
    source: Arc<dyn WorldSource>,
    /// How often each landblock was used. Every count is halved whenever landblocks are dropped.
    uses: Box<[AtomicU8]>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    kept: BTreeMap<LandblockId, Arc<Landblock>>,
    dropped: BTreeMap<LandblockId, Weak<Landblock>>,
    kept_bytes: usize,
    budget: usize,
}

impl SharedWorld {
    /// The budget until another is set, in bytes.
    pub const DEFAULT_BUDGET: usize = 1 << 30;

    /// Nothing is read until it is needed.
    pub fn new(source: Arc<dyn WorldSource>) -> Self {
        let cache = Mutex::new(Cache { budget: Self::DEFAULT_BUDGET, ..Cache::default() });
        Self { source, uses: (0..=u16::MAX).map(|_| AtomicU8::new(0)).collect(), cache }
    }

    /// Sets how many [bytes](Landblock::memory_bytes) of landblocks are kept. No result depends on it.
    pub fn set_budget(&self, bytes: usize) {
        let mut cache = self.cache();
        cache.budget = bytes;
        self.keep_within_budget(&mut cache);
    }

    /// How many bytes of landblocks are kept just now.
    pub fn kept_bytes(&self) -> usize {
        self.cache().kept_bytes
    }

    /// Counts a use of a landblock by someone who holds it already, and so does not ask for it.
    #[inline]
    pub fn note_use(&self, id: LandblockId) {
        // A full count is not written again, so threads do not slow each other. A race only loses a use.
        let uses = &self.uses[usize::from(id.0)];
        if let Some(count) = uses.load(Ordering::Relaxed).checked_add(1) {
            uses.store(count, Ordering::Relaxed);
        }
    }

    /// Makes a streamer of this world let go of the landblocks that have been dropped.
    pub fn drop_unkept(&self, streamer: &mut Streamer) {
        let cache = self.cache();
        streamer.retain(|id| cache.kept.contains_key(&id));
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Frees an eighth of the budget at a time, so that the sorting is rare.
    fn keep_within_budget(&self, cache: &mut Cache) {
        if cache.kept_bytes <= cache.budget {
            return;
        }
        let mut ids: Vec<_> = cache.kept.keys().copied().collect();
        ids.sort_by_cached_key(|id| self.uses[usize::from(id.0)].load(Ordering::Relaxed));
        for id in ids {
            if cache.kept_bytes > cache.budget - cache.budget / 8
                && let Some(landblock) = cache.kept.remove(&id)
            {
                cache.kept_bytes -= landblock.memory_bytes();
                cache.dropped.insert(id, Arc::downgrade(&landblock));
            }
        }
        cache.dropped.retain(|_, landblock| landblock.strong_count() > 0);
        self.uses.iter().for_each(|uses| uses.store(uses.load(Ordering::Relaxed) / 2, Ordering::Relaxed));
    }
}

impl Cache {
    fn find(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.kept.get(&id).cloned().or_else(|| self.dropped.get(&id)?.upgrade())
    }
}

impl WorldSource for SharedWorld {
    fn landblock(&self, id: LandblockId) -> Option<Arc<Landblock>> {
        self.note_use(id);
        // Files are read without the lock. Of two threads that read the same landblock, the first to finish counts.
        let known = self.cache().find(id);
        let read = known.or_else(|| self.source.landblock(id))?;
        let mut cache = self.cache();
        let landblock = cache.find(id).unwrap_or(read);
        if cache.kept.insert(id, landblock.clone()).is_none() {
            cache.kept_bytes += landblock.memory_bytes();
            self.keep_within_budget(&mut cache);
        }
        Some(landblock)
    }

    fn landblock_ids(&self) -> Result<Vec<LandblockId>, LoadError> {
        self.source.landblock_ids()
    }

    fn start(&self) -> Option<Position> {
        self.source.start()
    }

    fn homes(&self) -> Homes {
        self.source.homes()
    }

    fn arrivals(&self, id: LandblockId) -> Vec<Position> {
        self.source.arrivals(id)
    }

    fn mover(&self, setup: u32) -> Result<Mover, LoadError> {
        self.source.mover(setup)
    }

    fn model(&self, setup: u32) -> Result<Arc<Model>, LoadError> {
        self.source.model(setup)
    }

    fn room_name(&self, cell: CellId) -> Option<String> {
        self.source.room_name(cell)
    }

    fn motion_table_of(&self, setup: u32) -> Result<u32, LoadError> {
        self.source.motion_table_of(setup)
    }

    fn motion_table(&self, id: u32) -> Result<Arc<MotionTable>, LoadError> {
        self.source.motion_table(id)
    }

    fn rules(&self) -> Rules {
        self.source.rules()
    }
}
