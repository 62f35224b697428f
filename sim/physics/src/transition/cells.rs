//! Testing the body's own cell, and then every other that it touches.

use super::state::{FOOT, HEAD, Mode, Search, Space, Transition};
use crate::math::Fx;
use crate::probe::{Event, Rule, Sink, Verdict};
use crate::world::{CellRef, Owner};

impl<'w, S: Sink> Transition<'_, 'w, S> {
    /// Tests the body's own cell up to `tries` times and then, if that has no objection, the others once each.
    #[inline]
    pub fn test_cells(&mut self, tries: u32) -> Verdict {
        let Some(own) = self.check.cell else { return Verdict::Collided };
        let mut verdict = Verdict::Ok;
        for _ in 0..tries {
            self.reckon_clear();
            verdict = self.test_cell(&own);
            match verdict {
                Verdict::Ok => return self.test_other_cells(),
                Verdict::Collided => break,
                Verdict::Adjusted | Verdict::Slid => {}
            }
        }
        verdict
    }

    /// Level ground brings a probe back to where the body has just been tested, so most of its answers are known.
    #[inline(always)]
    fn reckon_clear(&mut self) {
        self.known_clear = false;
        match self.mode {
            _ if S::LISTENS => {}
            // Walking and flying meet every shape that overlaps, and meeting one takes this back.
            Mode::Move if !self.landing && self.symmetric && self.mover.head.is_some() => {
                (self.clear_at, self.near_objects) = (Some(self.check.position), false);
            }
            Mode::StepDown | Mode::Placement => self.known_clear = self.clear_at == Some(self.check.position),
            _ => {}
        }
    }

    /// Refills the set with the cells that the spheres may touch where they are being tried.
    #[inline]
    pub fn find_cells(&mut self) -> Search<'w> {
        let at = self.check.position;
        let search = self.searched.filter(|search| self.symmetric && search.at == at).unwrap_or_else(|| {
            let spheres = [self.sphere(FOOT), self.sphere(HEAD)];
            let indoors = self.set.search(self.around.view, at.cell, &spheres[..self.sphere_count()]);
            *self.searched.insert(Search {
                at,
                indoors,
                containing: self.set.containing(at.cell, spheres[FOOT].centre),
            })
        });
        self.indoors = search.indoors;
        search
    }

    #[inline]
    fn test_other_cells(&mut self) -> Verdict {
        let (primary, skipped) = (self.check.position.cell, self.check.cell.map(|cell| cell.id));
        let Search { at, containing, .. } = self.find_cells();
        self.indoors |= containing.is_some_and(|cell| cell.indoor.is_some());
        let set = &self.set;
        self.sink.emit(|| Event::CellSet {
            cells: set.cells().iter().map(|cell| cell.id).collect(),
            containing: containing.map(|cell| cell.id),
        });

        // A step up refills the set, and the walk then goes on at the next index of the new one, as in the game.
        let mut next = 0;
        while let Some(&cell) = self.set.cells().get(next) {
            next += 1;
            if Some(cell.id) != skipped {
                let verdict = self.test_cell(&cell);
                self.sink.emit(|| Event::OtherCell { primary, cell: cell.id, verdict });
                if verdict != Verdict::Ok {
                    return verdict;
                }
            }
        }
        // The game keeps the cell that it found before the tests, which a step up may have left.
        let containing = if self.check.position == at { containing } else { self.find_cells().containing };
        self.move_into(containing)
    }

    /// Hands the position being tried to the cell that holds it, if one does.
    #[inline]
    fn move_into(&mut self, containing: Option<CellRef<'w>>) -> Verdict {
        self.check.cell = containing;
        let position = &mut self.check.position;
        match containing {
            Some(cell) => {
                if cell.indoor.is_none() {
                    position.origin = position.origin_in(cell.id);
                }
                position.cell = cell.id;
            }
            None if self.mode == Mode::StepDown => return Verdict::Collided,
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
        match cell.indoor {
            _ if !self.known_clear || self.mode != Mode::StepDown => self.test_all_in(cell),
            Some(_) => Verdict::Ok,
            None => self.test_terrain(cell),
        }
    }

    fn test_all_in(&mut self, cell: &CellRef<'w>) -> Verdict {
        let mut verdict = match cell.indoor {
            Some(room) => room.shape.tree.as_deref().map_or(Verdict::Ok, |tree| {
                let space = Space { frame: &room.frame, scale: Fx::ONE, home: room.id };
                let verdict = self.test_tree(cell.id, (Owner::Cell(room.id), 0), tree, space);
                self.environment_said(verdict)
            }),
            None => match self.test_terrain(cell) {
                Verdict::Ok => self.test_shell(cell),
                objection => objection,
            },
        };
        if verdict == Verdict::Ok && self.mode != Mode::PushOut && (!self.known_clear || self.near_objects) {
            verdict = self.test_objects(cell);
        }
        if verdict != Verdict::Ok && self.mode == Mode::Move {
            self.clear_at = None;
        }
        if verdict == Verdict::Slid {
            self.drop_contact(Rule::SlideAlongSurface);
        }
        verdict
    }

    #[inline]
    fn test_shell(&mut self, cell: &CellRef<'w>) -> Verdict {
        let Some(shell) = cell.landblock.building_slot(cell.id).and_then(|slot| slot.shell.as_ref()) else {
            return Verdict::Ok;
        };
        if !shell.reach.meets(&self.bounds().moved(cell.id.offset_of(self.check.position.cell))) {
            return Verdict::Ok;
        }
        self.testing_shell = true;
        let verdict = self.test_solid(cell.id, &shell.solid);
        self.testing_shell = false;
        self.environment_said(verdict)
    }

    #[inline]
    fn environment_said(&mut self, verdict: Verdict) -> Verdict {
        if verdict != Verdict::Ok {
            self.note_environment_hit();
        }
        verdict
    }
}
