//! Testing the body's own cell, then every other cell that it touches, and moving it into the one that holds it.
//!
//! This is the only place where a body changes cell. No portal is "crossed": once nothing objects to a trial position,
//! the cell that holds the foot's centre becomes the trial's cell.

use super::insert::FollowUp;
use super::mode::Mode;
use super::state::Transition;
use crate::probe::{Event, Rule, Sink, Step};
use crate::rules::Switch;
use crate::verdict::Verdict;
use crate::world::CellRef;

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Tests the body's own cell, again each time that the cell shifts the body, up to `tries` times. If that ends with no
    /// objection, the other cells are tested once each.
    #[doc(alias = "insert_into_cell")]
    #[inline(always)]
    pub fn test_cells(&mut self, tries: u32) -> Verdict {
        let Some(own) = self.body.trial.cell else { return Verdict::Collided };
        let mut verdict = Verdict::Ok;
        for _ in 0..tries {
            match self.try_cells(&own) {
                FollowUp::Finish(last) => return last,
                FollowUp::Retry(so_far) => verdict = so_far,
            }
        }
        verdict
    }

    /// One round of tests: the body's `own` cell and, unless that objects, the others.
    #[inline(never)]
    fn try_cells(&mut self, own: &CellRef<'w>) -> FollowUp {
        self.queries.begin_round(self.body.at_trial(), self.collision_path(), &self.trace);
        match self.test_cell(own) {
            Verdict::Ok => FollowUp::Finish(self.test_other_cells()),
            Verdict::Collided => FollowUp::Finish(Verdict::Collided),
            shifted @ (Verdict::Adjusted | Verdict::Slid) => FollowUp::Retry(shifted),
        }
    }

    /// Tests the cells that the body touches besides its own, and if none objects, moves it to the one that holds it.
    #[doc(alias = "check_other_cells")]
    fn test_other_cells(&mut self) -> Verdict {
        self.find_cells();
        self.trace.emit(|| Event::CellSet {
            cells: self.queries.cells().iter().map(|cell| cell.id).collect(),
            containing: self.queries.containing_cell().map(|cell| cell.id),
        });
        if self.queries.is_within_own_cell() && self.body.trial.cell.is_some() {
            return Verdict::Ok;
        }
        self.test_cell_set()
    }

    /// Walks the cells that were found, in their order, and then changes cell.
    #[inline(never)]
    fn test_cell_set(&mut self) -> Verdict {
        let (searched_at, own) = (self.body.trial.position, self.body.trial.cell.map(|cell| cell.id));
        let mut containing = self.queries.containing_cell();

        // A step up searches again, and this loop then goes on at the next index of the new list, as in the game.
        let mut next = 0;
        while let Some(&cell) = self.queries.cells().get(next) {
            next += 1;
            if Some(cell.id) == own || !self.trace.does(Step::TestOtherCells) {
                continue;
            }
            let verdict = self.test_cell(&cell);
            self.trace.emit(|| Event::OtherCell { primary: searched_at.cell, cell: cell.id, verdict });
            if verdict != Verdict::Ok {
                return verdict;
            }
        }
        if self.body.trial.position != searched_at && self.around.view.rules().has(Switch::RecheckCellAfterStepUp) {
            self.find_cells();
            containing = self.queries.containing_cell();
        }
        if self.queries.has_lost_head() && matches!(self.mode, Mode::Move | Mode::CheckRoom) {
            return Verdict::Collided;
        }
        if self.trace.does(Step::ChangeCell) { self.move_into(containing) } else { Verdict::Ok }
    }

    /// Searches for the cells that the body may touch at its trial position.
    #[inline(always)]
    fn find_cells(&mut self) {
        let (view, body) = (self.around.view, &self.body);
        let waist = || body.waist().filter(|_| view.rules().has(Switch::HeadStaysInCells));
        self.queries.find_cells(view, body.at_trial(), &body.trial.cell, waist, &self.trace);
    }

    /// Hands the trial position to the cell that holds it. An outdoor cell may be in another landblock, from whose corner
    /// the position is then measured. With no such cell, the trial has left the world, and the move will not be committed.
    fn move_into(&mut self, containing: Option<CellRef<'w>>) -> Verdict {
        self.body.trial.cell = containing;
        let position = &mut self.body.trial.position;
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

    /// The first objection of a cell's own surfaces, or else of its objects. An outdoor cell's own surfaces are its terrain
    /// and then the shell of its building.
    #[doc(alias = "find_env_collisions")]
    #[inline(always)]
    fn test_cell(&mut self, cell: &CellRef<'w>) -> Verdict {
        if !self.trace.does(Step::TestCell(cell.id)) {
            return Verdict::Ok;
        }
        let mut verdict = if cell.indoor.is_some() { Verdict::Ok } else { self.test_terrain(cell) };
        if verdict != Verdict::Ok || !self.queries.may_meet_solids() {
            return verdict;
        }
        verdict = if cell.indoor.is_some() { self.test_room(cell) } else { self.test_shell(cell) };
        if verdict == Verdict::Ok && !matches!(self.mode, Mode::PushOut) {
            verdict = self.test_objects(cell);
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

    /// Tests the outside of the building in an outdoor cell, if the cell has one.
    #[doc(alias = "find_building_collisions")]
    #[inline(always)]
    fn test_shell(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(shell) = cell.landblock.building_slot(cell.id).and_then(|slot| slot.shell.as_ref()) else {
            return Verdict::Ok;
        };
        if !shell.reach.meets(&self.body.at_trial().bounds_in(cell.id)) {
            return Verdict::Ok;
        }
        self.in_shell = true;
        let verdict = self.test_trees(cell.id, shell.solid.trees());
        self.in_shell = false;
        if verdict != Verdict::Ok {
            self.note_environment_hit();
        }
        verdict
    }
}
