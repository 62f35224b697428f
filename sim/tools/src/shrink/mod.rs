//! Reduces a run to the shortest, plainest one that still shows its problem.

mod checker;
mod edits;
mod mark;
mod touched;

use std::sync::Arc;

pub use checker::Occurrence;
use doorstep_physics::stream::{LoadError, WorldSource};
use doorstep_physics::tick::InputFrame;
use doorstep_physics::world::LandblockId;
pub use mark::shrink_at_mark;

use self::checker::Checker;
use self::edits::{EDITS, Edit, as_spawn, drop_objects, drop_player};
use doorstep_audit::Invariant;
use doorstep_replay::{Opening, Recording, RunError, TickInputs};
use doorstep_script::{Condition, Script};

/// A plain spawn is sought up to this many ticks before the problem, which is under two seconds.
const SPAWN_TICKS: u32 = 59;
/// Shrinking stops where it has got to after trying cases of this many ticks in all.
const MAX_TRIED_TICKS: usize = 2_000_000;
/// The most passes over all the edits.
const MAX_PASSES: usize = 16;

/// A whole run: how it begins, and its inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    opening: Opening,
    /// Each has a frame for each player.
    ticks: Vec<TickInputs>,
}

impl Case {
    /// The run that begins with `opening` and has these inputs, tick after tick. A missing frame is idle.
    pub fn new(opening: Opening, ticks: impl IntoIterator<Item = impl Into<TickInputs>>) -> Self {
        let mut ticks: Vec<TickInputs> = ticks.into_iter().map(Into::into).collect();
        ticks.iter_mut().for_each(|inputs| inputs.frames.resize(opening.players.len(), InputFrame::IDLE));
        Self { opening, ticks }
    }

    /// The run of a recording.
    ///
    /// # Errors
    /// If the recording is too large to edit, or can no longer be read.
    pub fn of(recording: &Recording) -> Result<Self, LoadError> {
        Ok(Self::new(recording.opening().clone(), recording.inputs_between(0, u32::MAX)?))
    }

    /// How the case begins.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// How many ticks the case lasts.
    pub fn ticks(&self) -> u32 {
        self.ticks.len() as u32
    }

    /// The script that does the same.
    pub fn script(&self) -> Script {
        Script::of_inputs(&self.opening, &self.ticks)
    }

    /// This case, with a plain spawn for each player who starts in the world.
    fn respawned(mut self) -> Self {
        self.opening.players.iter_mut().for_each(|entrant| entrant.start = as_spawn(entrant));
        self
    }

    /// This case, lasting `ticks`, with the axes held at the end.
    fn prolonged(mut self, ticks: u32) -> Self {
        let held = |frame: &InputFrame| InputFrame { look: 0, events: Vec::new(), ..*frame };
        if let Some(last) = self.ticks.last().map(|inputs| inputs.frames.iter().map(held).collect::<Vec<_>>()) {
            self.ticks.resize(ticks as usize, last.into());
        }
        self
    }

    /// Cuts the case off at `tick`, or adds idle ticks until then.
    fn end_at(&mut self, tick: u32) {
        self.ticks.resize(tick as usize, vec![InputFrame::IDLE; self.opening.players.len()].into());
    }

    /// The landblock of the first player who starts in one.
    fn home(&self) -> LandblockId {
        let start = self.opening.players.iter().find_map(|entrant| entrant.start.position());
        start.map_or(LandblockId(0), |at| at.cell.landblock())
    }
}

/// What a shrunk run must still show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The first invariant that the run breaks is broken, at the same surface.
    Invariant,
    /// This is false of some player, and then true.
    Condition(Condition),
}

/// A run that has been shrunk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shrunk {
    /// The small run, which ends on the tick of the problem.
    pub case: Case,
    /// What the run shows. A condition's coordinates are tied to the landblock in which the original run began.
    pub problem: Problem,
    /// How the original run showed the problem.
    pub before: Occurrence,
    /// How this one does.
    pub after: Occurrence,
    /// The small run as a script that says no more of its objects than it must, and expects nothing.
    pub plain_script: Script,
}

impl Shrunk {
    /// The run as a script, which ends by expecting the condition if that is the problem.
    pub fn script(&self) -> Script {
        let mut script = self.plain_script.clone();
        if let Problem::Condition(condition) = &self.problem {
            script.expect(self.after.player, condition.clone());
        }
        script
    }
}

/// Shrinks `case`, unless it does not show `problem` at all.
///
/// # Errors
/// If the run needs a part of the world that cannot be read, or the condition names an object that is not there.
pub fn shrink(world: &Arc<dyn WorldSource>, case: Case, problem: Problem) -> Result<Option<Shrunk>, RunError> {
    let problem = match problem {
        Problem::Condition(condition) => Problem::Condition(condition.anchored(case.home())),
        other => other,
    };
    let checker = || Checker::new(world.clone(), problem.clone());
    let Some(shrunk) = shrink_by(world, checker().trusting_known_traps(), case.clone(), &problem)? else {
        return Ok(None);
    };
    let is_stuck = shrunk.after.finding.as_ref().is_some_and(|finding| finding.invariant == Invariant::Stuck);
    if is_stuck && checker().run(&shrunk.case)?.is_none_or(|occurrence| occurrence.tick != shrunk.after.tick) {
        return shrink_by(world, checker(), case, &problem);
    }
    Ok(Some(shrunk))
}

fn shrink_by(
    world: &Arc<dyn WorldSource>,
    mut checker: Checker,
    mut case: Case,
    problem: &Problem,
) -> Result<Option<Shrunk>, RunError> {
    let Some(before) = checker.run(&case)? else { return Ok(None) };
    checker.seek(before.finding.clone());
    case.end_at(before.tick);
    let mut shrinker = Shrinker { checker, best: case, occurrence: before.clone(), budget: MAX_TRIED_TICKS };
    shrinker.start_late()?;
    for _ in 0..MAX_PASSES {
        if EDITS.into_iter().filter(|&edit| shrinker.apply(edit)).count() == 0 {
            break;
        }
    }
    let mut plain_script = shrinker.best.script();
    plain_script.shorten_objects(world.clone());
    Ok(Some(Shrunk { plain_script, case: shrinker.best, problem: problem.clone(), before, after: shrinker.occurrence }))
}

struct Shrinker {
    checker: Checker,
    best: Case,
    occurrence: Occurrence,
    budget: usize,
}

impl Shrinker {
    /// Takes `case` as the best if it shows the problem.
    fn accept(&mut self, mut case: Case) -> bool {
        let tried_ticks = case.ticks();
        self.budget = self.budget.saturating_sub(1 + case.ticks.len());
        // A case that starts in the trouble says nothing of how a body gets into it. One with no room is just no case.
        let tells_how = |occurrence: &Occurrence| occurrence.tick > 0 || self.occurrence.tick == 0;
        let Some(occurrence) = self.checker.run(&case).ok().flatten().filter(tells_how) else { return false };
        case.end_at(occurrence.tick);
        // Idle ticks that an edit dropped can have been put back, for the body to come down.
        if case == self.best || (case.ticks() > tried_ticks && case.ticks() > self.best.ticks()) {
            return false;
        }
        (self.best, self.occurrence) = (case, occurrence);
        true
    }

    /// Tries every edit of a kind. Says whether any was kept.
    fn apply(&mut self, edit: Edit) -> bool {
        let (mut number, mut changed) = (0, false);
        while let Some(case) = edit(self.best.clone(), number)
            && self.budget > 0
        {
            // Once an edit is kept, the same number may mean the next one.
            let kept = case != self.best && self.accept(case);
            changed |= kept;
            number += usize::from(!kept);
        }
        changed
    }

    /// The best case, less its first `ticks`, from the whole state at that point.
    fn after(&mut self, ticks: u32) -> Result<Case, RunError> {
        let opening = Opening::of_state(&self.checker.state_at(&self.best, ticks)?);
        Ok(Case { opening, ticks: self.best.ticks[ticks as usize..].to_vec() })
    }

    fn start_late(&mut self) -> Result<(), RunError> {
        // Only a fault that depends on more than the state needs a longer run-up than the first.
        let mut run_up = SPAWN_TICKS;
        while run_up < self.best.ticks() {
            let late = self.after(self.best.ticks() - run_up)?;
            if self.accept(late) {
                break;
            }
            run_up = run_up.saturating_mul(2);
        }
        self.apply(drop_player);
        self.apply(drop_objects);
        let latest_first = (0..self.best.ticks()).rev().take(SPAWN_TICKS as usize);
        let from_states: Vec<_> = latest_first.map(|ticks| self.after(ticks)).collect::<Result<_, _>>()?;
        let from_spawns: Vec<_> = from_states.iter().cloned().map(Case::respawned).collect();
        let found = from_spawns.iter().position(|case| self.accept(case.clone()));
        // A spawn loses the body's speed, so a later one may only need a little longer.
        let (later, ticks) =
            found.map_or((from_spawns.len(), SPAWN_TICKS), |at| (at, self.best.ticks().saturating_sub(1)));
        let prolonged = from_spawns.into_iter().take(later).map(|case| case.prolonged(ticks));
        for case in prolonged.chain(from_states.into_iter().filter(|_| found.is_none())) {
            if self.accept(case) {
                break;
            }
        }
        Ok(())
    }
}
