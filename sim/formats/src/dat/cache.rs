//! Keeps what was made of records, so that those who use the same one share it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Values by id. It grows only between calls of [`Cache::trim`], so one landblock never reads a record twice.
pub(super) struct Cache<V> {
    least_room: usize,
    shelf: Mutex<Shelf<V>>,
}

struct Shelf<V> {
    entries: BTreeMap<u32, (V, usize)>,
    weight: usize,
    room: usize,
}

/// What an entry weighs besides its record, so that errors and tiny records count too.
const OVERHEAD: usize = 64;

impl<V: Clone> Cache<V> {
    /// A cache that keeps what nobody uses until it stands for `room` bytes of records.
    pub fn new(room: usize) -> Self {
        Self { least_room: room, shelf: Mutex::new(Shelf { entries: BTreeMap::new(), weight: 0, room }) }
    }

    /// The value for `id`. If there is none, `make` gives it and the size of its record, with no lock held.
    pub fn get(&self, id: u32, make: impl FnOnce() -> (V, usize)) -> V {
        if let Some((value, _)) = self.shelf().entries.get(&id) {
            return value.clone();
        }
        let (value, size) = make();
        let Shelf { entries, weight, .. } = &mut *self.shelf();
        let kept = entries.entry(id).or_insert_with(|| {
            *weight += size + OVERHEAD;
            (value, size + OVERHEAD)
        });
        kept.0.clone()
    }

    /// If the cache is full, drops all that is not `in_use`.
    pub fn trim(&self, in_use: impl Fn(&V) -> bool) {
        let mut shelf = self.shelf();
        if shelf.weight > shelf.room {
            shelf.entries.retain(|_, (value, _)| in_use(value));
            shelf.weight = shelf.entries.values().map(|(_, weight)| weight).sum();
            shelf.room = shelf.weight + self.least_room;
        }
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf<V>> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn what_is_in_use_stays_shared_and_the_rest_is_dropped() {
        let cache = Cache::new(1000);
        let held = cache.get(0, || (Arc::new(0), 100));
        for id in 1..500 {
            cache.trim(|value| Arc::strong_count(value) > 1);
            cache.get(id, || (Arc::new(id), 100));
            assert!(cache.shelf().entries.len() < 10);
        }
        assert!(Arc::ptr_eq(&held, &cache.get(0, || (Arc::new(0), 100))));
    }
}
