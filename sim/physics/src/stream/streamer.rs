//! Loads landblocks when a query turns out to need them, and drops those that are far from everyone.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::{LoadError, WorldSource};
use crate::tick::StepError;
use crate::world::{CellId, LandblockId, NotLoaded, Shape, View, World};

/// Landblocks this many columns and rows from a body are kept: those that it can step into, and their neighbours.
const KEPT_REACH: u8 = 2;
/// Nothing is dropped until this many landblocks are in memory.
const ALWAYS_ROOM_FOR: usize = 49;

/// Why a simulation cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// A body needs a part of the world that could not be read.
    #[error("{message} (needed for cell {cell})")]
    Broken {
        /// The cell that the body needs.
        cell: CellId,
        /// The file, the record and the cause.
        message: String,
    },
    /// A body's MotionTable is not in the world, or could not be read.
    #[error(transparent)]
    MotionTable(LoadError),
    /// An object's Setup is not in the world, or could not be read.
    #[error(transparent)]
    Setup(LoadError),
    /// A player could not be added, a command could not be carried out, or an argument of a query is outside its limits.
    #[error(transparent)]
    Refused(StepError),
}

/// A [`World`] that fills itself from a [`WorldSource`].
#[derive(Clone)]
pub struct Streamer {
    source: Arc<dyn WorldSource>,
    world: World,
    seen: BTreeSet<LandblockId>,
    used: Vec<(LandblockId, u64)>,
    /// How many landblocks may be in memory before the far ones are dropped.
    room: usize,
}

impl fmt::Debug for Streamer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loaded: Vec<_> = self.world.loaded().map(|landblock| landblock.id()).collect();
        f.debug_struct("Streamer").field("loaded", &loaded).finish_non_exhaustive()
    }
}

impl Streamer {
    /// Nothing is loaded until it is needed.
    pub fn new(source: Arc<dyn WorldSource>) -> Self {
        let mut world = World::under(source.rules());
        world.set_homes(source.homes());
        Self { source, world, seen: BTreeSet::new(), used: Vec::new(), room: ALWAYS_ROOM_FOR }
    }

    /// Where the world's landblocks come from.
    pub fn source(&self) -> &Arc<dyn WorldSource> {
        &self.source
    }

    /// What is loaded just now.
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Every landblock asked for so far, once each and in that order, with its digest, or 0 if it does not exist.
    pub fn used(&self) -> &[(LandblockId, u64)] {
        &self.used
    }

    /// Runs `query` again and again, loading what it lacks, until it has an answer.
    ///
    /// # Errors
    /// If it needs a part of the world that could not be read, or an argument of it is outside its limits.
    #[inline]
    pub fn with<T>(&mut self, mut query: impl FnMut(&World) -> Result<T, NotLoaded>) -> Result<T, SimError> {
        self.retry(|world| query(world).map_err(|cause| StepError::of_not_loaded(world, &[cause])))
    }

    /// [`with`](Self::with), for a query that works on a [`View`].
    #[inline]
    pub fn ask<T>(&mut self, mut query: impl FnMut(&View<'_>) -> T) -> Result<T, SimError> {
        self.with(|world| world.ask(&mut query))
    }

    /// Drops the landblocks that are far from all of `wanted`, if enough have gathered for that to be worth it.
    #[inline]
    pub fn trim(&mut self, wanted: impl Iterator<Item = LandblockId>) {
        if self.world.loaded().len() > self.room {
            let centres: BTreeSet<_> = wanted.collect();
            let kept: BTreeSet<_> = centres.into_iter().flat_map(|id| id.around(KEPT_REACH)).collect();
            self.retain(|id| kept.contains(&id));
            self.room = ALWAYS_ROOM_FOR.max(2 * self.world.loaded().len());
        }
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(LandblockId) -> bool) {
        let others: Vec<_> = self.world.loaded().map(|landblock| landblock.id()).filter(|&id| !is_kept(id)).collect();
        others.into_iter().for_each(|id| self.world.evict(id));
    }

    /// Drops nothing until more than `count` landblocks are in memory, for a body that is put all over the world.
    pub fn make_room_for(&mut self, count: usize) {
        self.room = self.room.max(count);
    }

    /// Forgets every landblock. No result changes.
    pub fn evict_all(&mut self) {
        self.seen.iter().for_each(|&id| self.world.evict(id));
    }

    /// Repeats `attempt`, loading what it lacks. Every pass loads at least one landblock, table or model and none is dropped
    /// meanwhile, so this ends.
    #[inline]
    pub(super) fn retry<T>(&mut self, mut attempt: impl FnMut(&World) -> Result<T, StepError>) -> Result<T, SimError> {
        loop {
            match attempt(&self.world) {
                Ok(answer) => return Ok(answer),
                Err(error) => self.load_missing(error)?,
            }
        }
    }

    /// Loads what `error` says is missing. Any other error is passed on.
    #[cold]
    fn load_missing(&mut self, error: StepError) -> Result<(), SimError> {
        match error {
            StepError::Missing(ids) if !ids.is_empty() => {
                for id in ids {
                    let landblock = self.source.landblock(id).filter(|landblock| landblock.id() == id);
                    if self.seen.insert(id) {
                        let rules = self.world.rules();
                        self.used.push((id, landblock.as_ref().map_or(0, |landblock| landblock.digest_under(rules))));
                    }
                    self.world.insert(id, landblock);
                }
                Ok(())
            }
            StepError::MissingMotionTable(id) => {
                self.world.insert_motion_table(id, self.source.motion_table(id).map_err(SimError::MotionTable)?);
                Ok(())
            }
            StepError::MissingShape(shape) => {
                let model = match shape {
                    Shape::Setup(id) => self.source.model(id).map_err(SimError::Setup)?,
                    _ => Arc::new(shape.build().ok_or(SimError::Refused(StepError::NoShape(shape)))?),
                };
                self.world.insert_model(shape, model);
                Ok(())
            }
            StepError::Broken(cell) => {
                let fault = self.world.get(cell.landblock()).and_then(|landblock| landblock.fault(cell));
                Err(SimError::Broken { cell, message: fault.map(|fault| fault.message.clone()).unwrap_or_default() })
            }
            other => Err(SimError::Refused(other)),
        }
    }
}
