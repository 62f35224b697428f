//! A persistent map from landblocks, which every move asks, so it is a table and hashes nothing.

use std::sync::Arc;

use crate::world::LandblockId;

type Table<T> = [Option<Arc<T>>; 256];

/// A table of columns, each a table of rows. A copy shares all that it does not change.
#[derive(Clone)]
pub(super) struct LandblockMap<T>(Table<Table<T>>);

impl<T: Clone + Default> LandblockMap<T> {
    pub fn new() -> Self {
        Self(empty())
    }

    #[inline]
    pub fn get(&self, id: LandblockId) -> Option<&T> {
        let [column, row] = id.0.to_be_bytes().map(usize::from);
        self.0[column].as_ref()?[row].as_deref()
    }

    /// Applies `edit` to the landblock's value, or to a new one. The value is dropped if `edit` says not to keep it.
    pub fn edit(&mut self, id: LandblockId, edit: impl FnOnce(&mut T) -> bool) {
        let [column, row] = id.0.to_be_bytes().map(usize::from);
        let entry = &mut Arc::make_mut(self.0[column].get_or_insert_with(|| Arc::new(empty())))[row];
        if !edit(Arc::make_mut(entry.get_or_insert_default())) {
            *entry = None;
        }
    }
}

fn empty<T>() -> Table<T> {
    [const { None }; 256]
}
