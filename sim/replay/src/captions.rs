//! What people wrote about a run: players' names, and notes on marks. None of it bears on a state.

use std::collections::BTreeMap;
use std::fmt;

use doorstep_physics::stream::printable;

/// The most characters in a note or a name. A longer one is cut.
pub const MAX_CAPTION_CHARS: usize = 200;

/// A tick at which a player said "it happened here".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mark<'a> {
    /// The tick that was marked.
    pub tick: u32,
    /// The player who made the mark.
    pub player: u32,
    /// What the player wrote about the mark.
    pub note: Option<&'a str>,
}

impl fmt::Display for Mark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Player {} marked tick {}", self.player, self.tick)?;
        self.note.iter().try_for_each(|note| write!(f, ": {}", printable(note)))
    }
}

/// The names and notes of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Captions {
    /// By the number of the player.
    pub(super) names: BTreeMap<u32, String>,
    /// By the tick of the mark, and the number of the player who made it.
    pub(super) notes: BTreeMap<(u32, u32), String>,
}

impl Captions {
    /// What a player is called, if anything.
    pub fn name(&self, player: u32) -> Option<&str> {
        self.names.get(&player).map(String::as_str)
    }

    /// The note on the mark that `player` made at `tick`.
    pub fn note(&self, tick: u32, player: u32) -> Option<&str> {
        self.notes.get(&(tick, player)).map(String::as_str)
    }

    /// Names a player, unless `name` is blank.
    pub fn set_name(&mut self, player: u32, name: &str) {
        self.names.extend(tidied(name).map(|name| (player, name)));
    }

    /// Puts a note on the mark that `player` made at `tick`, unless `note` is blank.
    pub fn set_note(&mut self, tick: u32, player: u32, note: &str) {
        self.notes.extend(tidied(note).map(|note| ((tick, player), note)));
    }
}

fn tidied(text: &str) -> Option<String> {
    let text: String = text.trim().chars().take(MAX_CAPTION_CHARS).collect();
    if text.is_empty() { None } else { Some(text) }
}
