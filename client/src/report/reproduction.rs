//! For a moment, a short script that fails because of it.
//!
//! Each is made from the stretch of the run just before its moment, so a long run costs no more than a short one.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use doorstep_io::runs::{self, OpenRun};
use doorstep_replay::{ReportedPosition, Track};
use doorstep_script::{Condition, Script};
use doorstep_sim::audit::{Invariant, Watch};
use doorstep_sim::replay::TickInputs;
use doorstep_sim::replay::{Flow, Observer, Opening, Recording, RunError, Tick};
use doorstep_sim::{Angle, Fx, InputEvent, InputFrame, Position, TICKS_PER_SECOND, WorldSource};
use doorstep_tools::shrink::{Case, Problem, Shrunk, shrink, shrink_at_mark};

use super::moments::{Kind, Moment, reported_at};

/// At most this many moments get a script, since shrinking is slow.
const MAX_SCRIPTS: usize = 12;
/// A stretch begins this many ticks before its moment.
const LOOK_BACK: u32 = 20 * TICKS_PER_SECOND;
/// A stretch that ends on another client's report is not shrunk, and begins only this many ticks before it.
const LOOK_BACK_FROM_REPORT: u32 = 3 * TICKS_PER_SECOND;
/// The stretch of a mark goes on for this many ticks, since people may press the key a moment early.
const LOOK_AHEAD: u32 = TICKS_PER_SECOND;

/// What came of the search for a script.
pub enum Found {
    /// The script, and a sentence on how it fails.
    Script(Script, String),
    /// A sentence on why there is none.
    Nothing(String),
}

/// An observer that saves the state at the start of each stretch.
pub struct Stretches {
    /// By the index of a moment, the tick at which its stretch begins.
    starts: BTreeMap<usize, u32>,
    /// The run's state at each of those ticks, once it has come to them.
    openings: BTreeMap<u32, Option<Opening>>,
}

impl Observer for Stretches {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if let Some(opening) = self.openings.get_mut(&tick.state().tick) {
            *opening = Some(Opening::of_state(tick.state()));
        }
        Ok(Flow::Continue)
    }
}

impl Stretches {
    /// Chooses the moments that get a script: the problem, then what the invariants found, then the latest others.
    pub fn before(recording: &Recording, moments: &[Moment], problem: usize) -> Self {
        let mut chosen: Vec<_> = (0..moments.len()).rev().collect();
        chosen.sort_by_key(|&index| (index != problem, !moments[index].is_from_audit()));
        let starts: BTreeMap<_, _> =
            chosen.into_iter().take(MAX_SCRIPTS).map(|index| (index, start_of(recording, moments, index))).collect();
        let mut openings: BTreeMap<_, _> = starts.values().map(|&tick| (tick, None)).collect();
        openings.insert(0, Some(recording.opening().clone()));
        Self { starts, openings }
    }

    /// Looks for a script for `moment`, which has this index, once the whole run has been observed.
    pub fn reproduce(&self, run: &OpenRun, tracks: &[Track], index: usize, moment: &Moment) -> Result<Found> {
        let stretch = self.starts.get(&index).and_then(|&start| {
            let opening = self.openings.get(&start)?.as_ref()?;
            Some(Stretch { run, start, opening, moment, track: tracks.iter().find(|it| it.id == moment.body()) })
        });
        let (found, why_not) = match (&moment.kind, stretch) {
            (Kind::End, _) => (None, "there is no problem to show".into()),
            (Kind::Divergence, _) => (None, "only the recording knows the states that the replay differs from".into()),
            (_, None) => (None, format!("a page has scripts for only {MAX_SCRIPTS} of its moments")),
            (Kind::Mark, Some(stretch)) => {
                (stretch.of_mark()?, "no invariant is broken there, and nothing blocks the body".into())
            }
            (Kind::Finding { invariant }, Some(stretch)) => {
                (stretch.of_finding(*invariant)?, "the seconds before it do not show it on their own".into())
            }
            (Kind::NearTrap, Some(stretch)) => (stretch.of_near_trap()?, "no plain walk shows it".into()),
            (Kind::Expectation { expected }, Some(stretch)) => {
                (stretch.of_expectation(expected)?, "the step that failed cannot be cut out of its script".into())
            }
        };
        Ok(found.unwrap_or_else(|| Found::Nothing(format!("There is no script, since {why_not}."))))
    }
}

/// The tick at which the stretch of the moment with this index begins.
fn start_of(recording: &Recording, moments: &[Moment], index: usize) -> u32 {
    let moment = &moments[index];
    let earliest = moment.tick.saturating_sub(LOOK_BACK);
    match moment.kind {
        // Shrinking keeps the first broken invariant that it meets, so earlier ones are left out.
        Kind::Finding { .. } => {
            let earlier = moments[..index].iter().rfind(|other| matches!(other.kind, Kind::Finding { .. }));
            earlier.map_or(earliest, |earlier| (earlier.tick + 1).clamp(earliest, moment.tick))
        }
        Kind::Mark if moment.tick > 0 => {
            let mut reader = recording.source();
            let inputs = reader.inputs(moment.tick).ok().flatten();
            let events = inputs.and_then(|inputs| inputs.frames.get(moment.player as usize)).map(|frame| &frame.events);
            let is_on_report = events.into_iter().flatten().any(|event| matches!(event, InputEvent::Reported(_)));
            if is_on_report { moment.tick.saturating_sub(LOOK_BACK_FROM_REPORT) } else { earliest }
        }
        _ => earliest,
    }
}

/// The part of a run from the tick `start` up to a moment.
struct Stretch<'a> {
    run: &'a OpenRun,
    start: u32,
    opening: &'a Opening,
    moment: &'a Moment,
    track: Option<&'a Track>,
}

impl Stretch<'_> {
    fn inputs_until(&self, end: u32) -> Result<Vec<TickInputs>> {
        Ok(self.run.recording.inputs_between(self.start, end)?)
    }

    fn source(&self) -> Arc<dyn WorldSource> {
        self.run.world.source.clone()
    }

    fn perform(&self, script: &Script) -> Result<OpenRun> {
        runs::perform(self.run.name.clone(), script, self.run.world.clone())
    }

    /// The script of `inputs` that ends by expecting `condition`, if that expectation fails.
    fn failing(&self, inputs: &[TickInputs], condition: Condition) -> Result<Option<Found>> {
        let mut script = Script::of_inputs(self.opening, inputs);
        script.shorten_objects(self.run.world.source.clone());
        script.add_notes(self.run.recording.captions(), self.start);
        script.expect(self.moment.player as usize, condition);
        let failure = self.perform(&script)?.failures.pop();
        Ok(failure.map(|it| Found::Script(script, format!("It fails: it expects {}, but {}.", it.expected, it.actual))))
    }

    fn of_finding(&self, invariant: Invariant) -> Result<Option<Found>> {
        let case = Case::new(self.opening.clone(), self.inputs_until(self.moment.tick)?);
        let shrunk = shrink(&self.source(), case, Problem::Invariant).map_err(|it| runs::failed(&self.run.name, it))?;
        let is_same = |shrunk: &Shrunk| shrunk.after.finding.as_ref().is_some_and(|it| it.invariant == invariant);
        Ok(shrunk.filter(is_same).and_then(|shrunk| failing_script(&shrunk)))
    }

    fn of_mark(&self) -> Result<Option<Found>> {
        let Moment { tick, player, .. } = *self.moment;
        if let Some(theirs) = self.track.and_then(|track| reported_at(track, self.moment)) {
            return self.failing(&self.inputs_until(tick - 1)?, near(&theirs, "")?);
        }
        let part = self.perform(&Script::of_inputs(self.opening, &self.inputs_until(tick + LOOK_AHEAD)?))?.recording;
        let Some(mark) = part.noted_marks().find(|mark| (self.start + mark.tick, mark.player) == (tick, player)) else {
            return Ok(None);
        };
        let shrunk =
            shrink_at_mark(&self.source(), &part, &mark, None).map_err(|it| runs::failed(&self.run.name, it))?;
        Ok(shrunk.and_then(|shrunk| failing_script(&shrunk)))
    }

    /// A near-trap breaks no invariant, so the script shows it by a second of walking that leads nowhere.
    fn of_near_trap(&self) -> Result<Option<Found>> {
        let Some(place) = self.moment.location else { return Ok(None) };
        for degrees in [0, 180, 90, 270] {
            let mut inputs = self.inputs_until(self.moment.tick)?;
            let look = InputFrame::look_between(Angle::ZERO, Angle::from_degrees(Fx::int(degrees)));
            for step in 0..TICKS_PER_SECOND {
                let mut frames = vec![InputFrame::IDLE; self.opening.players.len()];
                let frame = &mut frames[self.moment.player as usize];
                (frame.forward, frame.look) = (InputFrame::FULL, if step == 0 { look } else { 0 });
                inputs.push(frames.into());
            }
            if self.has_near_trap(&inputs)?
                && let Some(found) = self.failing(&inputs, near(&place, "not ")?)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn has_near_trap(&self, inputs: &[TickInputs]) -> Result<bool> {
        let (part, mut watch) = (self.perform(&Script::of_inputs(self.opening, inputs))?, Watch::new(self.source()));
        let concluded = part.recording.replay(self.source(), &mut [&mut watch]).and_then(|_| watch.conclude());
        Ok(concluded.map_err(|error| runs::failed(&self.run.name, error))?.1.is_some())
    }

    fn of_expectation(&self, expected: &str) -> Result<Option<Found>> {
        let samples = self.track.map(|track| track.samples_until(self.moment.tick)).unwrap_or_default();
        // A script's points are in the landblock in which its player last arrived.
        let home = samples.iter().rfind(|sample| sample.arrived).map(|sample| sample.position.cell.landblock());
        let Ok(condition) = expected.parse::<Condition>() else { return Ok(None) };
        self.failing(&self.inputs_until(self.moment.tick)?, home.into_iter().fold(condition, Condition::anchored))
    }
}

/// The condition that the body is near `place`, after `prefix`.
fn near(place: &Position, prefix: &str) -> Result<Condition> {
    let (Position { cell, origin, .. }, within) = (place, ReportedPosition::APART);
    Ok(format!("{prefix}near {cell} [{:.2} {:.2} {:.2}] within {within}", origin.x, origin.y, origin.z).parse()?)
}

/// The script of a shrunk run, which fails for as long as the run shows its problem.
fn failing_script(shrunk: &Shrunk) -> Option<Found> {
    let mut script = shrunk.plain_script.clone();
    let (expectation, outcome) = match &shrunk.after.finding {
        Some(finding) => (
            (finding.invariant == Invariant::Stuck).then_some("not stuck"),
            format!("It fails: it breaks the invariant “{}”.", finding.invariant),
        ),
        None => (Some("not blocked"), "It fails: it expects not blocked, and the body is blocked.".into()),
    };
    if let Some(expectation) = expectation {
        script.expect(shrunk.after.player, expectation.parse().ok()?);
    }
    Some(Found::Script(script, outcome))
}
