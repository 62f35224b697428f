//! The short check that a recording keeps of every part of every tick's state.
//!
//! Most parts are as they were a tick ago, and one bit says so exactly. The bytes go to the few that changed: 16 bits
//! of the hash of each, and 8 more that they share. A difference is therefore overlooked once in 2²⁴ times, and then
//! only until the next tick.

use doorstep_physics::math::Angle;
use doorstep_physics::tick::{State, StateHash, StatePart};

use crate::Tick;

pub(super) const PARTS: usize = 9;
const HEADING: u16 = 1 << StatePart::Heading as u8;

const _: () = assert!(StatePart::ALL.len() == PARTS, "another part needs another version of the format");

/// The check of one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Check {
    /// A bit for each part that changed. Headings that turned by just their `look` count as unchanged, or a player
    /// with a mouse would pay for them on every tick.
    pub(super) changed: u16,
    /// Bits 16 to 23 of the hashes of those parts, combined by exclusive or.
    pub(super) shared: u8,
    /// Bits 0 to 15 of the hash of each part that changed, and 0 for the others.
    pub(super) parts: [u16; PARTS],
}

impl Check {
    /// A bit for each part that differs, given that the ticks before were the same and had the same inputs.
    #[inline]
    pub fn differing_parts(self, other: Self) -> u16 {
        if self == other {
            return 0;
        }
        let bits = (0..PARTS).fold(self.changed ^ other.changed, |bits, index| {
            bits | u16::from(self.parts[index] != other.parts[index]) << index
        });
        // If only the shared bits tell, any of the changed parts may be to blame.
        if bits == 0 { self.changed } else { bits }
    }

    /// The parts that differ between two runs that may have looked different ways, and so turned differently without
    /// any bit saying so.
    pub fn differing_parts_across(self, other: Self, same_looks: bool) -> u16 {
        let turned_apart = !same_looks && (self.changed | other.changed) & HEADING == 0;
        self.differing_parts(other) | if turned_apart { HEADING } else { 0 }
    }
}

/// Makes the checks of one run, tick after tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checker {
    previous: [u64; PARTS],
    /// The checker's own copy of the headings, so that a heading that was changed between two ticks does not go unseen.
    headings: Vec<Angle>,
}

impl Checker {
    pub fn starting_at(state: &State) -> Self {
        let hash = state.hash();
        let headings = state.players.iter().map(|player| player.body.position.heading).collect();
        Self { previous: std::array::from_fn(|index| hash.parts()[index]), headings }
    }

    /// `hash` is that of the tick's state.
    #[inline]
    pub fn check(&mut self, tick: &Tick<'_>, hash: &StateHash) -> Check {
        let mut turned = false;
        for (number, (player, heading)) in tick.state().players.iter().zip(&mut self.headings).enumerate() {
            let look = tick.inputs.get(number).map(|frame| frame.look_angle()).unwrap_or_default();
            turned |= player.body.position.heading != *heading + look;
            *heading = player.body.position.heading;
        }
        let has_moving_objects = !tick.state().objects.moving().is_empty();
        let mut check = Check::default();
        for (index, (&part, previous)) in hash.parts().iter().zip(&mut self.previous).enumerate() {
            let differs = part != *previous;
            let changed = if 1 << index == HEADING { turned || has_moving_objects && differs } else { differs };
            if changed {
                check.changed |= 1 << index;
                check.parts[index] = part as u16;
                check.shared ^= (part >> 16) as u8;
            }
            *previous = part;
        }
        check
    }
}
