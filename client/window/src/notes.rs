//! Pairs the notes that a player types with their marks. A mark gets its tick only when it is simulated, which a pause
//! or a session puts off, so marks go by their count.

use doorstep_sim::TICKS_PER_SECOND;
use doorstep_sim::replay::Captions;

/// A note that is begun this long after a mark gets a mark of its own.
const FRESH_TICKS: u32 = 10 * TICKS_PER_SECOND;

#[derive(Default)]
pub struct Notes {
    marks_made: usize,
    /// When the last mark was made, unless it has a note.
    bare_since: Option<u32>,
    /// The notes that are not recorded yet, each with the index of its mark.
    waiting: Vec<(usize, String)>,
}

impl Notes {
    pub fn count_mark(&mut self, now: u32) {
        self.marks_made += 1;
        self.bare_since = Some(now);
    }

    /// Whether a note that is begun now would be about the last mark.
    pub fn has_fresh_mark(&self, now: u32) -> bool {
        self.bare_since.is_some_and(|since| now < since + FRESH_TICKS)
    }

    /// Puts a note on the last mark.
    pub fn write(&mut self, note: String) {
        if let Some(mark) = self.marks_made.checked_sub(1) {
            self.waiting.push((mark, note));
            self.bare_since = None;
        }
    }

    /// Takes the notes whose marks have been simulated, at `mark_ticks`.
    pub fn take_ready(&mut self, mark_ticks: &[u32], player: u32) -> Captions {
        let mut captions = Captions::default();
        for (mark, note) in self.waiting.extract_if(.., |(mark, _)| *mark < mark_ticks.len()) {
            captions.set_note(mark_ticks[mark], player, &note);
        }
        captions
    }
}
