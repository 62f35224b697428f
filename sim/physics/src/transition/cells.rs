//! Testing the body's own cell, and then every other that it touches.

use super::edges::FollowUp;
use super::mode::Mode;
use super::state::Transition;
use crate::probe::{Event, Rule, Sink};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::CellRef;

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Tests the body's own cell up to `tries` times and then, if that has no objection, the others once each.
    #[inline(always)]
    pub fn test_cells(&mut self, tries: u32) -> Verdict {
        let Some(own) = self.track.trial.cell else { return Verdict::Collided };
        let mut verdict = Verdict::Ok;
        for _ in 0..tries {
            match self.try_cells(&own) {
                FollowUp::Finish(last) => return last,
                FollowUp::Retry(so_far) => verdict = so_far,
            }
        }
        verdict
    }

    #[inline(never)]
    fn try_cells(&mut self, own: &CellRef<'w>) -> FollowUp {
        self.update_overlap_cache();
        match self.test_cell(own) {
            Verdict::Ok => FollowUp::Finish(self.test_other_cells()),
            Verdict::Collided => FollowUp::Finish(Verdict::Collided),
            verdict @ (Verdict::Adjusted | Verdict::Slid) => FollowUp::Retry(verdict),
        }
    }

    #[inline(always)]
    fn update_overlap_cache(&mut self) {
        // Probes are shown every test, so a probed run also checks the cache against a quiet one.
        if S::LISTENS {
            return;
        }
        match self.mode {
            // A walk notes every shape that overlaps the body, except that a body with no head may ignore grazes.
            Mode::Move if !self.support.is_airborne() && self.track.is_symmetric() && self.mover.head.is_some() => {
                self.overlaps.begin_recording(self.track.place());
            }
            Mode::StepDown { .. } => self.overlaps.begin_lookup(self.track.place(), false),
            Mode::CheckRoom => self.overlaps.begin_lookup(self.track.place(), true),
            _ => self.overlaps.bypass(),
        }
    }

    /// Tests the cells that the body touches besides its own, and if none objects, moves it to the one that holds it.
    #[inline(always)]
    fn test_other_cells(&mut self) -> Verdict {
        self.search.update(self.around.view, &self.track);
        self.trace.emit(|| Event::CellSet {
            cells: self.search.cells().iter().map(|cell| cell.id).collect(),
            containing: self.search.containing().map(|cell| cell.id),
        });
        if self.search.is_within_own_cell() && self.track.trial.cell.is_some() {
            Verdict::Ok
        } else {
            self.test_cell_set()
        }
    }

    #[inline(never)]
    fn test_cell_set(&mut self) -> Verdict {
        let (searched_at, own) = (self.track.trial.position, self.track.trial.cell.map(|cell| cell.id));
        let mut containing = self.search.containing();

        // A step up searches again, and this loop then goes on at the next index of the new list, as in the game.
        let mut next = 0;
        while let Some(&cell) = self.search.cells().get(next) {
            next += 1;
            if Some(cell.id) == own {
                continue;
            }
            let verdict = self.test_cell(&cell);
            self.trace.emit(|| Event::OtherCell { primary: searched_at.cell, cell: cell.id, verdict });
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        if self.track.trial.position != searched_at && self.around.view.rules().has(Switch::RecheckCellAfterStepUp) {
            self.search.update(self.around.view, &self.track);
            containing = self.search.containing();
        }
        if self.search.has_lost_head && matches!(self.mode, Mode::Move | Mode::CheckRoom) {
            return Verdict::Collided;
        }
        self.move_into(containing)
    }

    /// Hands the trial position to the cell that holds it, if one does.
    #[inline]
    fn move_into(&mut self, containing: Option<CellRef<'w>>) -> Verdict {
        self.track.trial.cell = containing;
        let position = &mut self.track.trial.position;
        match containing {
            Some(cell) => {
                if cell.indoor.is_none() {
                    position.origin = position.origin_in(cell.id);
                }
                position.cell = cell.id;
            }
            None if self.mode.is_step_down() => return Verdict::Collided,
            None if position.cell.is_indoor() => {}
            None => match position.rehomed() {
                Some(rehomed) => *position = rehomed,
                None => return Verdict::Collided,
            },
        }
        Verdict::Ok
    }

    /// The first objection of a cell's fixed surfaces, or else of its objects.
    #[inline(always)]
    fn test_cell(&mut self, cell: &CellRef<'w>) -> Verdict {
        let mut verdict = if cell.indoor.is_some() { Verdict::Ok } else { self.test_terrain(cell) };
        if self.overlaps.is_known_clear() {
            return verdict;
        }
        if verdict == Verdict::Ok {
            verdict = if cell.indoor.is_some() { self.test_room(cell) } else { self.test_shell(cell) };
        }
        if verdict == Verdict::Ok && !matches!(self.mode, Mode::PushOut) {
            verdict = self.test_objects(cell);
        }
        if verdict != Verdict::Ok && matches!(self.mode, Mode::Move) {
            self.overlaps.note_overlap();
        }
        if verdict == Verdict::Slid {
            self.drop_contact(Rule::SlideAlongSurface);
        }
        verdict
    }

    /// Tests the walls, floor and ceiling of an indoor cell.
    #[inline(always)]
    fn test_room(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(faces) = &cell.landblock.room(cell).faces else { return Verdict::Ok };
        let verdict = self.test_tree(cell.id, faces);
        if verdict != Verdict::Ok {
            self.note_environment_hit();
        }
        verdict
    }

    /// Tests the outside of the building in an outdoor cell, if it has one.
    #[inline(always)]
    fn test_shell(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(shell) = cell.landblock.building_slot(cell.id).and_then(|slot| slot.shell.as_ref()) else {
            return Verdict::Ok;
        };
        if !shell.reach.meets(&self.track.bounds_in(cell.id)) {
            return Verdict::Ok;
        }
        self.search.in_shell = true;
        let verdict = self.test_trees(cell.id, shell.solid.trees());
        self.search.in_shell = false;
        if verdict != Verdict::Ok {
            self.note_environment_hit();
        }
        verdict
    }
}
