//! Which landblock begins with an object.

use std::sync::Arc;

use super::{LandblockId, ObjectId, Owner};

/// The landblocks of the first objects whose ids do not name theirs, as a server's guids do not.
#[derive(Clone, Debug, Default)]
pub struct Homes(Arc<[(ObjectId, LandblockId)]>);

impl Homes {
    /// The landblock that has the object with this id, if the world begins with such an object.
    #[inline]
    pub fn of(&self, id: ObjectId) -> LandblockId {
        self.0.binary_search_by_key(&id, |&(listed, _)| listed).map_or(id.landblock(), |index| self.0[index].1)
    }

    /// The landblock that lists `owner`. A player has none.
    pub fn of_owner(&self, owner: Owner) -> Option<LandblockId> {
        match owner {
            Owner::Object(id) if id.player().is_none() => Some(self.of(id)),
            _ => owner.landblock(),
        }
    }
}

impl FromIterator<(ObjectId, LandblockId)> for Homes {
    fn from_iter<I: IntoIterator<Item = (ObjectId, LandblockId)>>(homes: I) -> Self {
        let mut homes = Vec::from_iter(homes);
        homes.sort_unstable();
        Self(homes.into())
    }
}
