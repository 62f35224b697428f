//! A world that many threads query at once, and that loads landblocks as they need them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use doorstep_sim::load::WorldOrigin;
use doorstep_sim::{CellId, NotLoaded, Objects, SharedWorld, Streamer, World, WorldSource};

use crate::body::DoorstepMover;
use crate::error::{DoorstepStatus, Error, Result, guard};
use crate::numbers::{DoorstepPosition, to_double};
use crate::pointers::{Output, borrow, free};

/// Up to this many threads query a world without sharing a lock.
const SHARDS: usize = 16;

/// A world: its geometry, its rules, and which of its doors are open.
pub struct DoorstepWorld {
    pub source: Arc<SharedWorld>,
    pub origin: WorldOrigin,
    /// All hold the same. crossbeam's `ShardedLock` would do, but its table of threads is a leak to Valgrind.
    shards: [Shard; SHARDS],
    /// Held by the one thread that is changing the shards.
    writing: Mutex<()>,
}

/// It has cache lines of its own, so that readers of different shards do not slow each other.
#[repr(align(128))]
struct Shard(RwLock<Shared>);

#[derive(Clone)]
struct Shared {
    streamer: Arc<Streamer>,
    entities: Objects,
}

impl DoorstepWorld {
    pub fn new(source: Arc<dyn WorldSource>, origin: WorldOrigin) -> Self {
        let source = Arc::new(SharedWorld::new(source));
        let shared = Shared { streamer: Arc::new(Streamer::new(source.clone())), entities: Objects::default() };
        let shards = std::array::from_fn(|_| Shard(RwLock::new(shared.clone())));
        Self { source, origin, shards, writing: Mutex::default() }
    }

    #[inline]
    fn this_threads_shard(&self) -> &RwLock<Shared> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Ordering::Relaxed));
        &self.shards[NUMBER.with(|number| number % SHARDS)].0
    }

    /// Answers `query`, after loading whatever it lacks.
    #[inline]
    pub fn ask<T>(&self, mut query: impl FnMut(&World, &Objects) -> Result<T, NotLoaded>) -> Result<T> {
        let shared = self.this_threads_shard().read()?;
        match query(shared.streamer.world(), &shared.entities) {
            Ok(answer) => Ok(answer),
            Err(NotLoaded::Invalid(argument)) => Err(argument.into()),
            Err(_) => {
                drop(shared);
                self.load_and_ask(&mut query)
            }
        }
    }

    /// [`ask`](Self::ask), for a query that starts in `cell`, which the world must have.
    #[inline]
    pub fn ask_from<T>(
        &self,
        cell: CellId,
        mut query: impl FnMut(&World, &Objects) -> Result<T, NotLoaded>,
    ) -> Result<T> {
        self.note_use(cell);
        self.ask(|world, entities| world.has_cell(cell)?.then(|| query(world, entities)).transpose())?
            .ok_or_else(|| Error::no_cell(cell))
    }

    #[inline]
    pub fn note_use(&self, cell: CellId) {
        self.source.note_use(cell.landblock());
    }

    /// Loads into a copy, so that other threads go on with their queries while files are read.
    #[cold]
    fn load_and_ask<T>(&self, query: &mut dyn FnMut(&World, &Objects) -> Result<T, NotLoaded>) -> Result<T> {
        let _writing = self.writing.lock()?;
        // Holding the old streamer also keeps it from being freed under a shard's lock.
        let Shared { streamer: old, entities } = self.this_threads_shard().read()?.clone();
        let mut streamer = Streamer::clone(&old);
        let answer = streamer.with(|world| query(world, &entities));
        self.source.drop_unkept(&mut streamer);
        let streamer = Arc::new(streamer);
        for shard in &self.shards {
            shard.0.write()?.streamer = streamer.clone();
        }
        Ok(answer?)
    }

    pub fn change_entities(&self, change: impl Fn(&mut Objects)) -> Result<()> {
        let _writing = self.writing.lock()?;
        for shard in &self.shards {
            change(&mut shard.0.write()?.entities);
        }
        Ok(())
    }
}

/// Frees a world. Its simulations go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_free(world: *mut DoorstepWorld) {
    unsafe { free(world) }
}

/// Where a player begins when nobody says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_start(
    world: *const DoorstepWorld,
    start: *mut DoorstepPosition,
) -> DoorstepStatus {
    guard(|| {
        let (world, start) = unsafe { (borrow(world, "world")?, Output::new(start, "start")?) };
        let lacking = || Error::new(DoorstepStatus::NotFound, format_args!("{} has no place to start", world.origin));
        start.set(world.source.start().ok_or_else(lacking)?.into())
    })
}

/// The spheres and step heights of a Setup of the DAT files. Every world has the human, 0x02000001.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_mover(
    world: *const DoorstepWorld,
    setup: u32,
    mover: *mut DoorstepMover,
) -> DoorstepStatus {
    guard(|| {
        let (world, mover) = unsafe { (borrow(world, "world")?, Output::new(mover, "mover")?) };
        mover.set(world.source.mover(setup)?.into())
    })
}

/// The radius and the height of a Setup, in metres, by which the game measures distances between objects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_setup_size(
    world: *const DoorstepWorld,
    setup: u32,
    radius: *mut f64,
    height: *mut f64,
) -> DoorstepStatus {
    guard(|| {
        let (radius, height) = unsafe { (Output::new(radius, "radius")?, Output::new(height, "height")?) };
        let size = unsafe { borrow(world, "world") }?.source.model(setup)?.size();
        radius.set(to_double(size.radius))?;
        height.set(to_double(size.height))
    })
}

/// Sets how many bytes of landblocks the world keeps for its queries and its simulations. Beyond that the least used
/// are dropped, and read again when they are needed. The default is 1 GiB. A simulation also holds on to the landblocks
/// around its moving bodies, whatever the budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_set_memory_budget(world: *const DoorstepWorld, bytes: u64) -> DoorstepStatus {
    guard(|| {
        let world = unsafe { borrow(world, "world") }?;
        world.source.set_budget(usize::try_from(bytes).unwrap_or(usize::MAX));
        world.load_and_ask(&mut |_, _| Ok(()))
    })
}

/// An estimate of how many bytes of landblocks the world keeps just now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn doorstep_world_memory_used(world: *const DoorstepWorld, bytes: *mut u64) -> DoorstepStatus {
    guard(|| unsafe { Output::new(bytes, "bytes")?.set(borrow(world, "world")?.source.kept_bytes() as u64) })
}

#[cfg(test)]
mod tests {
    use doorstep_sim::{Fx, LandblockBuilder, LandblockId, MemoryWorld};

    use super::*;

    #[test]
    fn memory_stays_bounded_however_many_landblocks_are_visited() {
        let ids = || (0..5).flat_map(|column| (0..255).filter_map(move |row| LandblockId::at(column, row)));
        let level = |id| {
            let mut builder = LandblockBuilder::new(id);
            builder.terrain([Fx::ZERO; 81], [false; 81]).unwrap();
            builder.build().unwrap()
        };
        let source = Arc::new(ids().map(level).collect::<MemoryWorld>());
        let world = DoorstepWorld::new(source, WorldOrigin::Dat { path: String::new() });
        world.source.set_budget(500 * level(LandblockId(0)).memory_bytes());
        let loaded = |id: LandblockId| world.ask_from(id.cell(1), |world, _| Ok(world.loaded().len())).unwrap();
        let counts: Vec<_> = ids().map(loaded).collect();
        assert!((400..=509).contains(counts.iter().max().unwrap()));
    }
}
