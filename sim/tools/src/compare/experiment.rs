//! Running one case with some changes, and noting what else it depends on.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_formats::{Answer, Query};
use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, MOTION_MARGIN, Vec3};
use doorstep_physics::probe::{Experiment, Rule, Step, Verdict};
use doorstep_physics::tuning::Constant;
use doorstep_physics::world::{CellId, CellRef, Obstacle, Owner};

use super::change::{Change, Dependency, Parameter};
use super::poses::Generated;
use super::referee::Referee;

/// Motion across a surface or an edge that is smaller than this can have either sign in 32-bit floats, in metres. They
/// resolve 0.015 mm at 192 m, and the motion is a difference of two positions that were each rounded a few times.
const CLOSE_CALL: Fx = Fx::lit("0.0001");
/// An object that is within this of a body's path may be in its way in another world, in metres.
const NEAR: Fx = Fx::int(1);
/// Objects are altered in at most this many cells of one move.
const MAX_ALTERED_CELLS: usize = 16;

/// How a run decides what the game leaves to rounding and to the order of loading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Choices {
    pub flips: Flips,
    /// The objects of each cell are tested in reverse order.
    pub newest_first: bool,
    /// A body is placed exactly as the game does it, without Doorstep's two ways to find room on a floor's own height.
    pub places_as_the_game: bool,
}

/// The close calls that go the other way than in Doorstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flips {
    /// All the close calls on the nth surface or edge that has any, for each bit n that is set.
    BySurface(u64),
    /// Flipping starts or stops at the nth call, for each bit n that is set.
    ByCall(u64),
}

impl Default for Flips {
    fn default() -> Self {
        Self::ByCall(0)
    }
}

/// What came of a run.
pub(super) struct Run {
    pub answer: Answer,
    /// How many bits of the run's [`Flips`] mattered.
    pub close_calls: u32,
}

impl Referee {
    /// Doorstep's answer with `changes`, unless those take the case beyond its limits.
    pub(super) fn answer_with(&mut self, query: &Query, changes: &[Change]) -> Option<Answer> {
        self.run(query, changes, Choices::default(), None).map(|run| run.answer)
    }

    /// [`answer_with`](Self::answer_with), and all that the answer depends on, sorted.
    pub(super) fn trace(&mut self, query: &Query, changes: &[Change]) -> (Option<Answer>, Vec<Dependency>) {
        let noted = RefCell::new(vec![Dependency::Always]);
        let answer = self.run(query, changes, Choices::default(), Some(&noted)).map(|run| run.answer);
        let mut dependencies = noted.into_inner();
        dependencies.sort_unstable();
        dependencies.dedup();
        for dependency in &dependencies {
            if let Dependency::Object(owner) = *dependency {
                self.generated.extend(Generated::of(self.simulation.streamer().world(), owner).map(|it| (owner, it)));
            }
        }
        (answer, dependencies)
    }

    /// Runs a case with `changes` and `choices`, and adds what it depends on to `noted`.
    pub(super) fn run(
        &mut self,
        query: &Query,
        changes: &[Change],
        choices: Choices,
        noted: Option<&RefCell<Vec<Dependency>>>,
    ) -> Option<Run> {
        let mut query = query.clone();
        for change in changes {
            match *change {
                Change::Ignore(input) => input.remove_from(&mut query),
                Change::Set(parameter, value) => parameter.set_in(&mut query, value),
                _ => {}
            }
        }
        let experiment = Changed {
            query: &query,
            changes,
            choices,
            generated: &self.generated,
            noted,
            close_calls: RefCell::default(),
            lists: Default::default(),
        };
        let (body, outcome) = query.resolve_altered(&mut self.simulation, &experiment).ok()?;
        let mut answer = Answer::of(&body, &outcome);
        for change in changes {
            if let Change::Misreport(misreport) = change {
                misreport.apply(&mut answer, &query, self.simulation.streamer().world());
            }
        }
        Some(Run { answer, close_calls: experiment.close_calls.take().len() as u32 })
    }
}

/// The rules with some changes, for one run.
struct Changed<'a> {
    query: &'a Query,
    changes: &'a [Change],
    choices: Choices,
    generated: &'a BTreeMap<Owner, Generated>,
    noted: Option<&'a RefCell<Vec<Dependency>>>,
    /// The normal of each close call so far, or each distinct one if calls are flipped by surface.
    close_calls: RefCell<Vec<Vec3>>,
    /// The obstacles of the cells tested so far, as the changes have them.
    lists: [OnceCell<(CellId, Vec<Obstacle>)>; MAX_ALTERED_CELLS],
}

impl Experiment for Changed<'_> {
    fn does(&self, step: Step) -> bool {
        if matches!(step, Step::PushOutAcrossPlanes | Step::PlaceHigher) {
            return !self.choices.places_as_the_game;
        }
        self.note(Dependency::Step(step));
        if let Step::Test(target, _) = step {
            self.note(Dependency::Surfaces(target));
            if self.changes.contains(&Change::Skip(target)) {
                return false;
            }
        }
        !self.changes.contains(&Change::Omit(step))
    }

    fn constant(&self, constant: Constant) -> Fx {
        self.note(Dependency::Constant(constant));
        let value_of = |change: &Change| match *change {
            Change::Set(Parameter::Constant(changed), value) if changed == constant => Some(value),
            _ => None,
        };
        self.changes.iter().find_map(value_of).unwrap_or(constant.value())
    }

    fn verdict(&self, rule: Rule, verdict: Verdict) -> Verdict {
        self.note(Dependency::Verdict(rule, verdict));
        let answer_of = |change: &Change| match *change {
            Change::Answer { rule: changed, verdict: right, instead } if (changed, right) == (rule, verdict) => {
                Some(instead)
            }
            _ => None,
        };
        self.changes.iter().find_map(answer_of).unwrap_or(verdict)
    }

    fn exceeds_margin(&self, motion: Fx, normal: Vec3) -> bool {
        if motion.abs() > CLOSE_CALL {
            return motion > MOTION_MARGIN;
        }
        let mut calls = self.close_calls.borrow_mut();
        let is_flipped = match self.choices.flips {
            Flips::BySurface(bits) => {
                let number = calls.iter().position(|&known| known == normal).unwrap_or(calls.len());
                if number == calls.len() {
                    calls.push(normal);
                }
                bits.unbounded_shr(number as u32) & 1 == 1
            }
            Flips::ByCall(bits) => {
                calls.push(normal);
                (bits & !u64::MAX.unbounded_shl(calls.len() as u32)).count_ones() % 2 == 1
            }
        };
        (motion > MOTION_MARGIN) != is_flipped
    }

    fn obstacles<'a>(&'a self, cell: &CellRef<'a>, registered: &'a [Obstacle]) -> &'a [Obstacle] {
        if self.noted.is_some() {
            let path = self.path_in(cell.id);
            let near = registered.iter().filter(|obstacle| obstacle.reach.meets(&path));
            near.for_each(|obstacle| self.note(Dependency::Object(obstacle.solid.owner)));
        }
        let alters_world = |change: &Change| matches!(change, Change::Alter(..) | Change::ShellIndoors);
        if !self.choices.newest_first && !self.changes.iter().any(alters_world) {
            return registered;
        }
        let slot = self.lists.iter().find(|slot| slot.get().is_none_or(|(id, _)| *id == cell.id));
        slot.map_or(registered, |slot| &slot.get_or_init(|| (cell.id, self.altered(cell, registered))).1)
    }
}

impl Changed<'_> {
    fn note(&self, dependency: Dependency) {
        if let Some(noted) = self.noted {
            noted.borrow_mut().push(dependency);
        }
    }

    /// A box around what is near the body's path, in the coordinates of `cell`'s landblock.
    fn path_in(&self, cell: CellId) -> Aabb {
        let Query { mover, body, .. } = self.query;
        let start = mover.spheres_at(&body.position).map(|sphere| Aabb::of_sphere(&sphere)).reduce(Aabb::union);
        let start = start.expect("a body has a foot").moved(cell.offset_of(body.position.cell));
        start.union(start.moved(self.query.motion())).grown(NEAR)
    }

    /// The obstacles of `cell` as the changes and the choices have them.
    fn altered(&self, cell: &CellRef<'_>, registered: &[Obstacle]) -> Vec<Obstacle> {
        let mut list: Vec<_> =
            registered.iter().filter_map(|obstacle| self.altered_obstacle(cell.id, obstacle)).collect();
        if self.choices.newest_first {
            list.reverse();
        }
        if cell.indoor.is_some() && self.changes.contains(&Change::ShellIndoors) {
            // Cell dumps have no terrain or buildings, and place a shell as an outdoor object.
            let is_dump = cell.landblock.terrain().is_none() && cell.landblock.contents().buildings.is_empty();
            let shells = cell.landblock.solids().iter().filter(|solid| match solid.owner {
                Owner::Static(..) => is_dump && !solid.home.is_indoor(),
                owner => matches!(owner, Owner::Building(..)),
            });
            list.extend(shells.map(|shell| Obstacle { reach: shell.reach, solid: shell.clone() }));
        }
        list
    }

    /// An obstacle as the last change that applies to it has it, unless it is missing.
    fn altered_obstacle(&self, cell: CellId, obstacle: &Obstacle) -> Option<Obstacle> {
        let (owner, home) = (obstacle.solid.owner, obstacle.solid.home);
        let generated = self.generated.get(&owner).copied();
        let alteration = self.changes.iter().rev().find_map(|change| match *change {
            Change::Alter(objects, alteration) if objects.includes(owner, generated) => Some(alteration),
            _ => None,
        });
        let Some(alteration) = alteration else { return Some(obstacle.clone()) };
        let solid = alteration.apply(&obstacle.solid, generated)?;
        Some(Obstacle { reach: solid.reach.moved(cell.offset_of(home)), solid: Arc::new(solid) })
    }
}
