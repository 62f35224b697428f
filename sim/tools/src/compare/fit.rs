//! Finding the value of a constant, or the pose of an object, with which Doorstep gives another implementation's answer.

use std::ops::RangeInclusive;

use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::Step;
use doorstep_physics::world::Owner;
use doorstep_replay::Rng;

use super::change::{Change, Dependency, Parameter};
use super::difference::distance;
use super::poses::{Alteration, Objects};
use super::search::Search;

/// A range is first tried at this many even steps.
const SCAN_STEPS: i32 = 60;
/// How many of the best steps of a range's scan are then refined.
const REFINED: usize = 2;
/// How many times the step is halved to refine a value.
const HALVINGS: usize = 16;
/// The poses of this many objects, the nearest to the body, are fitted to a case.
const FITTED_OBJECTS: usize = 2;
/// The search for an object's place starts with steps of this size on each axis, in metres.
const MAX_MOVE: Fx = Fx::ONE;
/// The search for an object's place halves its steps after this many failures in a row.
const FAILURES_FOR_A_HALVING: u32 = 60;
/// The search for an object's place ends once its steps are down to this size, in metres.
const MOVE_PRECISION: Fx = Fx::lit("0.00005");
/// The search for an object's place ends after this many steps at the latest.
const MAX_MOVE_TRIES: u32 = 3000;
/// A move has three numbers, so it is fitted to as many as this of the unexplained cases near its object.
const CASES_FOR_A_MOVE: usize = 6;

impl Search<'_> {
    /// For each number that case `index` depends on, and each way to alter an object near it, the change that brings
    /// Doorstep's answer closest to theirs, if it brings it any closer. With them come the changes that take a part of the
    /// world away, which often give the same answer as a pose that the body misses.
    pub fn fitted_changes(&mut self, index: usize) -> Vec<Change> {
        let dependencies = self.dependencies(index);
        let constants = dependencies.iter().filter_map(|dependency| match *dependency {
            Dependency::Constant(constant) => Some(Parameter::Constant(constant)),
            _ => None,
        });
        let mut changes = Vec::new();
        for parameter in constants.chain(Parameter::OF_THE_BODY) {
            let right = parameter.value_in(&self.cases[index].query);
            changes.extend(right.and_then(|right| self.fit_value(index, Change::Set(parameter, right))));
        }
        for &dependency in &dependencies {
            match dependency {
                Dependency::Step(step @ Step::TestCell(cell)) if cell.is_indoor() => changes.push(Change::Omit(step)),
                Dependency::Object(owner) => {
                    changes.extend(self.alterations(index, owner, Alteration::Missing));
                    changes.extend(self.alterations(index, owner, Alteration::Unscaled));
                }
                _ => {}
            }
        }
        for owner in self.nearest_objects(index, &dependencies) {
            let unaltered = Alteration::WITH_A_VALUE.map(|alteration| Change::Alter(Objects::One(owner), alteration));
            let fitted: Vec<_> = unaltered.into_iter().filter_map(|change| self.fit_value(index, change)).collect();
            for change in fitted {
                if let Change::Alter(_, alteration) = change {
                    changes.extend(self.alterations(index, owner, alteration));
                }
            }
            if let Some(offset) = self.fit_move(index, owner, &changes) {
                changes.extend(self.alterations(index, owner, Alteration::Moved(offset)));
            }
        }
        changes
    }

    fn nearest_objects(&mut self, index: usize, dependencies: &[Dependency]) -> Vec<Owner> {
        let query = &self.cases[index].query;
        let (world, start) =
            (self.referees[self.cases[index].referee].simulation.streamer().world(), query.body.position);
        let mut near: Vec<_> = (dependencies.iter())
            .filter_map(|dependency| {
                let Dependency::Object(owner) = *dependency else { return None };
                let solid = world.landblock_of(owner)?.solid(owner)?;
                let foot = query.mover.foot_at(&start).centre + solid.home.offset_of(start.cell);
                let nearest = foot.zip(solid.bounds.min, Fx::max).zip(solid.bounds.max, Fx::min);
                Some(((nearest - foot).length(), (solid.bounds.centre() - foot).length(), owner))
            })
            .collect();
        near.sort_unstable();
        near.into_iter().take(FITTED_OBJECTS).map(|(.., owner)| owner).collect()
    }

    /// `change` with the value that suits case `index` best, and is otherwise nearest to its own.
    fn fit_value(&mut self, index: usize, change: Change) -> Option<Change> {
        let (usual, range) = change.fitted_value()?;
        let now = self.miss(&[index], None);
        let (value, miss) = minimise(range, usual, now, |value| self.miss(&[index], Some(change.with_value(value))));
        (miss < now).then(|| change.with_value(value))
    }

    /// The offset of an object that suits the unexplained cases near it best. That search is long, so it is made only if
    /// none of the `others` explains case `index`.
    fn fit_move(&mut self, index: usize, owner: Owner, others: &[Change]) -> Option<Vec3> {
        if others.iter().any(|&change| self.explains(change, index)) || !self.moved_objects.insert(owner) {
            return None;
        }
        let mut cases = self.unexplained_cases_of(Dependency::Object(owner));
        cases.retain(|&other| other != index);
        cases.truncate(CASES_FOR_A_MOVE - 1);
        cases.push(index);
        let now = self.miss(&cases, None);
        let mut rng = Rng::new(0);
        let mut best = (now, Vec3::ZERO);
        // The cost has sharp valleys that no axis follows, so random steps are tried around the best offset so far. They
        // are halved whenever many in a row have failed.
        let (mut step, mut failures) = (MAX_MOVE, 0);
        for _ in 0..MAX_MOVE_TRIES {
            let offset = best.1 + Vec3::new(rng.spread(step), rng.spread(step), rng.spread(step));
            let miss = self.miss(&cases, Some(Change::Alter(Objects::One(owner), Alteration::Moved(offset))));
            (best, failures) = if miss < best.0 { ((miss, offset), 0) } else { (best, failures + 1) };
            if failures == FAILURES_FOR_A_HALVING {
                (step, failures) = (step / 2, 0);
            }
            if step < MOVE_PRECISION {
                break;
            }
        }
        (best.0 < now).then_some(best.1)
    }

    /// How far from theirs the answers to `cases` are, all told, with the changes believed so far and `change`.
    fn miss(&mut self, cases: &[usize], change: Option<Change>) -> Fx {
        let changes = change.map_or_else(|| self.believed.clone(), |change| self.believed_and(change));
        cases.iter().fold(Fx::ZERO, |sum, &index| {
            let answer = self.answer(index, &changes);
            sum + answer.map_or(Fx::int(100), |answer| distance(&answer, &self.cases[index].theirs))
        })
    }
}

/// The value in `range` with the least `cost`, and that cost. Of equal ones it is the nearest to `usual`, which is given
/// back if nothing costs less than `to_beat`.
fn minimise(range: RangeInclusive<Fx>, usual: Fx, to_beat: Fx, mut cost: impl FnMut(Fx) -> Fx) -> (Fx, Fx) {
    let (low, high) = range.into_inner();
    let mut rate = |value: Fx| (cost(value), (value - usual).abs(), value);
    // A small error lies between `usual` and the steps next to it, so `usual` is always refined.
    let (first_step, at_usual) = ((high - low) / SCAN_STEPS, rate(usual.clamp(low, high)));
    let mut scanned: Vec<_> = (0..=SCAN_STEPS).map(|step| rate(low + (high - low) * step / SCAN_STEPS)).collect();
    if scanned.iter().all(|rating| rating.0 == at_usual.0) && at_usual.0 >= to_beat {
        return (usual, to_beat);
    }
    scanned.sort_unstable();
    scanned.truncate(REFINED);
    let mut best = (to_beat, Fx::ZERO, usual);
    for mut rating in scanned.into_iter().filter(|rating| rating.0 < to_beat).chain([at_usual]) {
        let mut step = first_step;
        for _ in 0..HALVINGS {
            step = step / 2;
            rating = rating.min(rate((rating.2 - step).max(low))).min(rate((rating.2 + step).min(high)));
        }
        best = best.min(rating);
    }
    (best.2, best.0)
}

/// The number with the fewest decimal places in `range`, and of those the nearest to its middle.
pub(super) fn roundest(range: &RangeInclusive<Fx>) -> Fx {
    let middle = (*range.start() + *range.end()) / 2;
    let rounded = (0..=6).filter_map(|places| format!("{middle:.places$}").parse().ok());
    rounded.into_iter().find(|value| range.contains(value)).unwrap_or(middle)
}
