//! Finds the part of a run that a mark is about, and shrinks that.

use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::TICKS_PER_SECOND;
use doorstep_physics::world::Position;

use super::checker::Checker;
use super::{Case, Problem, Shrunk, shrink};
use doorstep_replay::{Driver, Mark, Opening, Recording, RunError, is_blocked};
use doorstep_script::Condition;

/// People press the key after the fact, but seldom later than this.
const TICKS_BEFORE: u32 = 10 * TICKS_PER_SECOND;
/// People may also press the key a moment early.
const TICKS_AFTER: u32 = TICKS_PER_SECOND;
/// A player who is this near to where it was blocked is still there, in metres.
const SAME_PLACE: Fx = Fx::lit("0.5");

/// Shrinks what `mark` is about. With `keep`, that is the last time up to the mark that the condition comes true.
/// Otherwise it is an invariant that is broken shortly before the mark, or else what last blocked the player there.
/// There is nothing to shrink if none of these happens.
///
/// # Errors
/// As for [`shrink`].
pub fn shrink_at_mark(
    world: &Arc<dyn WorldSource>,
    recording: &Recording,
    mark: &Mark<'_>,
    keep: Option<Condition>,
) -> Result<Option<Shrunk>, RunError> {
    let mut case = Case::of(recording)?;
    case.end_at(case.ticks().min(mark.tick + TICKS_AFTER));
    let mut search = Search { world, checker: Checker::new(world.clone(), Problem::Invariant), case, mark };
    let (from, problem) = if let Some(condition) = keep {
        let condition = condition.anchored(search.case.home());
        (search.before_last_onset(&condition)?, Problem::Condition(condition))
    } else if let Some(from) = search.before_broken_invariant()? {
        (Some(from), Problem::Invariant)
    } else if let Some(place) = search.last_block()? {
        let condition = Condition::blocked_near(&place);
        (search.before_last_onset(&condition)?, Problem::Condition(condition))
    } else {
        return Ok(None);
    };
    let Some(from) = from else { return Ok(None) };
    let mut shrunk = shrink(world, search.after(from)?, problem)?;
    if let Some(Shrunk { before, .. }) = &mut shrunk {
        before.tick += from;
        before.finding.iter_mut().for_each(|finding| finding.tick += from);
    }
    Ok(shrunk)
}

/// Each search gives the tick from which on the problem is the first of its kind.
struct Search<'a> {
    world: &'a Arc<dyn WorldSource>,
    checker: Checker,
    /// The run, up to just after the mark.
    case: Case,
    mark: &'a Mark<'a>,
}

impl Search<'_> {
    /// The run, less its first `ticks`.
    fn after(&mut self, ticks: u32) -> Result<Case, RunError> {
        if ticks == 0 {
            return Ok(self.case.clone());
        }
        let opening = Opening::of_state(&self.checker.state_at(&self.case, ticks)?);
        Ok(Case::new(opening, self.case.ticks[ticks as usize..].iter().cloned()))
    }

    /// Looks back twice as far each time. A trouble that began earlier than it looks, and lasts, is followed to its start.
    fn before_broken_invariant(&mut self) -> Result<Option<u32>, RunError> {
        let mut look_back = TICKS_BEFORE / 4;
        loop {
            let from = self.mark.tick.saturating_sub(look_back);
            let part = self.after(from)?;
            match self.checker.run(&part)? {
                Some(occurrence) if occurrence.tick > 0 || from == 0 => return Ok(Some(from)),
                None if from == 0 || look_back >= TICKS_BEFORE => return Ok(None),
                _ => look_back *= 2,
            }
        }
    }

    /// An onset up to the mark counts before one just after it.
    fn before_last_onset(&self, condition: &Condition) -> Result<Option<u32>, RunError> {
        // Showing that a body is stuck is slow, and it stays so.
        let ticks_taken_on_trust = if condition.asks_for_stuck() { TICKS_PER_SECOND } else { 0 };
        let mut driver = Driver::new(self.world.clone(), self.case.opening())?;
        let mut true_until: Vec<Option<u32>> = vec![None; self.case.opening().players.len()];
        let (mut found, mut last_true) = (None, 0);
        for tick in 0..=self.case.ticks() {
            if tick > self.mark.tick && found.is_some() {
                break;
            } else if tick > 0 {
                driver.play(&self.case.ticks[tick as usize - 1], &mut [])?;
            }
            for (player, until) in true_until.iter_mut().enumerate() {
                if until.is_some_and(|until| tick <= until) {
                    continue;
                }
                let holds = condition.holds(driver.simulation_mut(), player, self.case.home())?;
                if holds && until.is_none() && tick > 0 && player == self.mark.player as usize {
                    found = Some(last_true);
                }
                *until = holds.then_some(tick + ticks_taken_on_trust);
            }
            if true_until.iter().any(Option::is_some) {
                last_true = tick;
            }
        }
        Ok(found)
    }

    /// Where the player was last blocked, if that was shortly before the mark or it is still there.
    fn last_block(&self) -> Result<Option<Position>, RunError> {
        let player = self.mark.player as usize;
        let (mut driver, mut last) = (Driver::new(self.world.clone(), self.case.opening())?, None);
        for inputs in self.case.ticks.iter().take(self.mark.tick as usize) {
            driver.play(inputs, &mut [])?;
            let state = driver.state();
            if is_blocked(&state.players[player], &driver.simulation().reports()[player]) {
                last = Some((state.tick, state.players[player].body.position));
            }
        }
        let now = driver.state().players[player].body.position;
        let is_still_there = |place: &Position| (now.origin_in(place.cell) - place.origin).max_abs() <= SAME_PLACE;
        let counts = |(tick, place): &(u32, Position)| tick + TICKS_BEFORE >= self.mark.tick || is_still_there(place);
        Ok(last.filter(counts).map(|(_, place)| place))
    }
}
