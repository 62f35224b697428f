//! The hash of a state, in named parts, so that a mismatch has a name. Recordings store these, so they never change.
//!
//! What only the opening or a command sets, such as a body's spheres or an object's shape, is left out. So are the records
//! of touches, which decide only what is reported.

use std::fmt;

use super::State;
use crate::math::Hasher;

/// A part of the state, over all players and moving objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum StatePart {
    /// The cell that each body is in.
    Cell,
    /// Where each body's feet are.
    Position,
    /// The direction in which each body faces.
    Heading,
    /// Each body's own velocity.
    Velocity,
    /// What each body stands on.
    Contact,
    /// Each body's sliding normal and stall count.
    Sliding,
    /// Whether each player is present, its run rate, its selection and its order.
    Player,
    /// Doors, items, and the objects that commands have added, changed or removed.
    Objects,
    /// What the legs of animated bodies are doing. Its hash is 0 if every body is steady.
    Gait,
}

impl StatePart {
    /// Every part, in the order of [`StateHash::parts`].
    pub const ALL: &[Self] = &[
        Self::Cell,
        Self::Position,
        Self::Heading,
        Self::Velocity,
        Self::Contact,
        Self::Sliding,
        Self::Player,
        Self::Objects,
        Self::Gait,
    ];

    /// The part's name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cell => "cell",
            Self::Position => "position",
            Self::Heading => "heading",
            Self::Velocity => "velocity",
            Self::Contact => "contact",
            Self::Sliding => "sliding",
            Self::Player => "player",
            Self::Objects => "entities",
            Self::Gait => "gait",
        }
    }
}

impl fmt::Display for StatePart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The hash of a state. It prints as the 16 hex digits of [`whole`](Self::whole).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateHash {
    tick: u32,
    parts: [u64; 9],
}

impl StateHash {
    /// The hash of each of [`StatePart::ALL`]. These leave out the tick, so a part that stays the same keeps its hash.
    #[inline]
    pub fn parts(&self) -> &[u64] {
        &self.parts
    }

    /// The hash that the same state would have at another tick. A recording counts its ticks from where it began.
    #[must_use]
    pub fn at_tick(self, tick: u32) -> Self {
        Self { tick, ..self }
    }

    /// One hash of the tick and all the parts.
    #[inline]
    pub fn whole(&self) -> u64 {
        let mut hasher = Hasher::default();
        hasher.word(self.tick);
        let [others @ .., gait] = self.parts;
        others.into_iter().for_each(|part| hasher.word(part));
        // Steady bodies hash as they did in the release that had no other gait.
        if gait != 0 {
            hasher.word(gait);
        }
        hasher.finish()
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.whole())
    }
}

impl State {
    /// The hash of the state, which is the same on every machine.
    pub fn hash(&self) -> StateHash {
        let mut parts = [Hasher::default(); 8];
        let [cell, position, heading, velocity, contact, sliding, status, objects] = &mut parts;
        let mut gait: Option<Hasher> = None;
        for (number, player) in self.active().enumerate() {
            let body = &player.body;
            cell.word(body.position.cell.0);
            position.vector(body.position.origin);
            heading.word(body.position.heading.0);
            velocity.vector(body.velocity);
            contact.list(body.contact.as_slice(), |hasher, contact| {
                hasher.vector(contact.plane.normal);
                hasher.number(contact.plane.d);
                hasher
                    .word(u64::from(contact.cell.0) << 2 | u64::from(contact.walkable) << 1 | u64::from(contact.water));
            });
            sliding.list(body.sliding_normal.as_slice(), |hasher, &normal| hasher.vector(normal));
            sliding.word(body.stall);
            status.word(player.present);
            status.number(player.run_rate);
            status.list(player.selection.as_slice(), |hasher, object| hasher.word(object.0));
            if let Some(animation) = &player.legs.animation {
                let hasher = gait.get_or_insert_default();
                hasher.count(number);
                animation.hash_into(hasher);
            }
        }
        self.players.iter().for_each(|player| player.steering.hash_into(status));
        self.objects.hash_into(objects);
        let gait = gait.map_or(0, Hasher::finish);
        let parts = std::array::from_fn(|index| parts.get(index).map_or(gait, |part| part.finish()));
        StateHash { tick: self.tick, parts }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_prints_as_its_name() {
        assert_eq!(StatePart::ALL[0].to_string(), "cell");
    }
}
