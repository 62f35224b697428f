//! What a body remembers of its collisions, so that each is reported once.

use tinyvec::ArrayVec;

use super::ObjectId;

/// A body keeps this many touch records. One more ends the oldest, and one move lists no more objects than this.
pub const MAX_TOUCHES: usize = 16;

/// An object that a body has lately touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "CollisionRecord")]
pub struct TouchRecord {
    /// The object that was touched.
    pub other: ObjectId,
    /// The object was ethereal, so the touch ends with the first move that does not renew it.
    pub ethereal: bool,
    /// The object counts as environment, so nobody is told when the touch ends.
    pub environment: bool,
    /// How many ticks ago the body last touched the object, up to [`EXPIRED`](Self::EXPIRED).
    pub age: u8,
}

impl TouchRecord {
    /// The first age that is more than a second. The body's next move ends such a record.
    pub const EXPIRED: u8 = 31;
}

/// The collisions of a body that have been reported and have not ended. They decide only which events are reported, so
/// they are no part of a state's hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TouchRecords {
    /// The objects that the body has lately touched, in the order in which the touches began.
    pub objects: ArrayVec<[TouchRecord; MAX_TOUCHES]>,
    /// The body's last move met the fixed world, or landed.
    pub against_environment: bool,
}

impl TouchRecords {
    /// Whether there is nothing to remember.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && !self.against_environment
    }

    /// Whether the touch of a solid object has yet to expire, which takes ticks.
    #[inline]
    pub(crate) fn is_ageing(&self) -> bool {
        self.objects.iter().any(|record| !record.ethereal && record.age < TouchRecord::EXPIRED)
    }

    /// Lets a tick pass.
    #[inline]
    pub(crate) fn age(&mut self) {
        for record in &mut self.objects {
            record.age = record.age.saturating_add(1).min(TouchRecord::EXPIRED);
        }
    }
}
