//! Locks, keys, levers, plates and portals: what a server's rules make an object do.

use std::sync::Arc;

use super::{Object, ObjectId};
use crate::math::{Fx, Hasher, Vec3};
use crate::world::Position;

/// The radius and the height of the human's Setup, in metres.
const PLAYER_SIZE: (Fx, Fx) = (Fx::lit("0.679"), Fx::lit("1.835"));

/// What an object does when it is *activated*: by a use, by a touch, or by another that has it as a target.
///
/// Only a world gives an object one, and it never changes. What does change is a [`MechanismState`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mechanism {
    /// What sort of thing the object is.
    pub role: Role,
    /// How near a player must be to use the object. Without it, that is within 4 m and in sight.
    pub use_range: Option<UseRange>,
    /// A player can use the object.
    pub by_hand: bool,
    /// A player who runs into the object activates it.
    pub by_touch: bool,
    /// Activation does anything at all.
    pub is_active: bool,
    /// Activation opens, empties or sends. Otherwise it is only passed on.
    pub responds: bool,
    /// The objects that activation is passed on to.
    pub targets: Vec<ObjectId>,
    /// After this many ticks a door returns to its first state and locks again, and a lever or a plate works again.
    pub reset_ticks: Option<u32>,
    /// The lock of a door or a container.
    pub lock: Option<Lock>,
    /// What the object opens, if it is a key.
    pub key: Option<Key>,
    /// The keys that activation hands to the player.
    pub contents: Vec<ObjectId>,
    /// The object that this one is among the contents of.
    pub holder: Option<ObjectId>,
    /// Where a portal leads. Any other object sends a player there only by its `assumption`.
    pub destination: Option<Position>,
    /// A player can get the object out of the way by killing it, which is not simulated.
    pub can_be_killed: bool,
    /// What must be so on a server for the object to work, or to be had. A simulation takes it for granted.
    pub assumption: Option<Arc<str>>,
    /// Another way in which the object can be opened on a server, which is not simulated.
    pub bypass: Option<Arc<str>>,
}

/// The sorts of object that have a [`Mechanism`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Anything that is none of the others.
    Scenery,
    /// A monster or a person.
    Creature,
    /// A door.
    Door,
    /// A key.
    Key,
    /// A chest.
    Container,
    /// A lever or a button.
    Lever,
    /// A pressure plate.
    Plate,
    /// A portal.
    Portal,
}

/// The server's rule for how near a use must be. It tests no line of sight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UseRange {
    /// The greatest use distance, in metres. It may be negative.
    #[doc(alias = "UseRadius")]
    pub distance: Fx,
    /// The radius of the object's Setup, scaled.
    pub radius: Fx,
    /// The height of the object's Setup, scaled.
    pub height: Fx,
}

/// A lock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lock {
    /// The code that a key must have, in lower case.
    pub code: Option<Arc<str>>,
    /// A player who is on this side of the door opens it with no key, and it stays locked.
    pub free_side: Option<Vec3>,
}

/// A key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// The code of the locks that it opens, in lower case.
    pub code: Option<Arc<str>>,
    /// The key opens every lock.
    pub opens_any_lock: bool,
    /// After this many uses it is gone.
    pub uses: Option<u16>,
}

/// How a mechanism differs from its first state. A player has one while it must wait between portals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MechanismState {
    /// The object that has the mechanism.
    pub id: ObjectId,
    /// The ticks until the mechanism resets, or 0 if it is not going to.
    pub ticks_left: u32,
    /// The mechanism's lock is open.
    pub is_unlocked: bool,
    /// How often the object has been used, if it is a key that wears out.
    pub uses: u16,
}

impl Mechanism {
    /// An object that can be used by hand, and has no lock, target or contents.
    pub fn new(role: Role) -> Self {
        Self {
            role,
            use_range: None,
            by_hand: true,
            by_touch: false,
            is_active: true,
            responds: true,
            targets: Vec::new(),
            reset_ticks: None,
            lock: None,
            key: None,
            contents: Vec::new(),
            holder: None,
            destination: None,
            can_be_killed: false,
            assumption: None,
            bypass: None,
        }
    }

    /// Adds to `hasher` all that bears on a simulation. Recordings store the result.
    pub(in crate::world) fn hash_into(&self, hasher: &mut Hasher) {
        let code = |hasher: &mut Hasher, code: &Option<Arc<str>>| {
            hasher.list(code.as_deref().unwrap_or_default().as_bytes(), |hasher, &byte| hasher.word(byte));
        };
        hasher.word(self.role as u8);
        hasher.list(self.use_range.as_slice(), |hasher, range| {
            hasher.vector(Vec3::new(range.distance, range.radius, range.height));
        });
        [self.by_hand, self.by_touch, self.is_active, self.responds].into_iter().for_each(|flag| hasher.word(flag));
        [&self.targets, &self.contents].into_iter().for_each(|ids| hasher.list(ids, |hasher, id| hasher.word(id.0)));
        hasher.word(self.reset_ticks.unwrap_or(0));
        hasher.list(self.lock.as_slice(), |hasher, lock| {
            code(hasher, &lock.code);
            hasher.vector(lock.free_side.unwrap_or_default());
        });
        hasher.list(self.key.as_slice(), |hasher, key| {
            code(hasher, &key.code);
            hasher.word(key.opens_any_lock);
            hasher.word(key.uses.unwrap_or(0));
        });
        hasher.list(self.destination.as_slice(), |hasher, at| {
            hasher.word(at.cell.0);
            hasher.vector(at.origin);
            hasher.word(at.heading.0);
        });
    }
}

impl UseRange {
    /// The use distance from `player` to an object with this range at `at`, in metres.
    pub fn distance_from(&self, player: &Object, at: &Position) -> Fx {
        let (way, scale) = (at.origin_in(player.cell()) - player.origin(), player.spec.scale);
        let apart = way.length() - self.radius - PLAYER_SIZE.0 * scale;
        let gap = way.z.abs() - if way.z < Fx::ZERO { self.height } else { PLAYER_SIZE.1 * scale };
        let both = Vec3::new(apart, gap, Fx::ZERO).length();
        match (apart.min(gap) > Fx::ZERO, apart.max(gap) < Fx::ZERO) {
            (true, _) => both,
            (_, true) => -both,
            _ => apart,
        }
    }

    /// No player of this scale can use the object from further than this from its origin.
    pub fn reach(&self, scale: Fx) -> Fx {
        self.distance.max(Fx::ZERO) + self.radius + PLAYER_SIZE.0 * scale
    }
}

impl Lock {
    /// Whether `key` opens the lock.
    pub fn takes(&self, key: &Key) -> bool {
        key.opens_any_lock || self.code.is_some() && self.code == key.code
    }

    /// Whether someone at `from` opens the door at `door` with no key.
    pub fn is_free_from(&self, from: &Position, door: &Position) -> bool {
        self.free_side.is_some_and(|side| (from.origin_in(door.cell) - door.origin).horizontal().dot(side) > Fx::ZERO)
    }
}

impl MechanismState {
    /// The state in which every mechanism begins.
    pub const fn first(id: ObjectId) -> Self {
        Self { id, ticks_left: 0, is_unlocked: false, uses: 0 }
    }
}
