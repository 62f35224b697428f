//! The ticks of a run that a reader should look at.

use doorstep_audit::NearTrap;
use doorstep_io::runs::OpenRun;
use doorstep_sim::audit::{Finding, SurfaceName};
use doorstep_sim::replay::Divergence;
use serde::Serialize;

/// A page lists at most this many marks, which are the last ones.
const MAX_MARKS: usize = 200;
/// Every tick of a run no longer than this is explained.
const SHORT_RUN: u32 = 1800;
/// In a long run, this many ticks before each moment are explained, since people press the key after the fact.
const TICKS_BEFORE: u32 = 90;
/// In a long run, this many ticks after each moment are explained.
const TICKS_AFTER: u32 = 30;

/// Why a tick matters.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Mark,
    Finding,
    NearTrap,
    Divergence,
    Expectation,
    /// Nothing went wrong and nothing was marked, so the page opens on the last tick.
    End,
}

/// A tick that matters.
#[derive(Serialize)]
pub struct Moment {
    pub kind: Kind,
    pub tick: u32,
    /// The number of the player concerned.
    pub player: u32,
    pub heading: String,
    /// The note, or what is wrong.
    pub text: String,
    /// Where that player is, as `/loc` prints it.
    pub location: Option<String>,
    #[serde(skip)]
    pub surface: Option<SurfaceName>,
}

impl Moment {
    fn new(kind: Kind, tick: u32, player: u32, what: &str, text: String) -> Self {
        Self { kind, tick, player, heading: format!("{what} at tick {tick}"), text, location: None, surface: None }
    }
}

/// The moments of `run` in order of tick. There is at least one.
pub fn of(
    run: &OpenRun,
    findings: &[Finding],
    near_trap: Option<NearTrap>,
    divergence: Option<&Divergence>,
) -> Vec<Moment> {
    let marks: Vec<_> = run.recording.noted_marks().collect();
    let mut moments = Vec::new();
    for mark in &marks[marks.len().saturating_sub(MAX_MARKS)..] {
        moments.push(Moment::new(Kind::Mark, mark.tick, mark.player, "Mark", mark.note.unwrap_or_default().into()));
    }
    for finding in findings {
        let what = format!("Broken invariant “{}”", finding.invariant);
        let cause =
            finding.world_fault.as_ref().map(|fault| format!(" It is a fault of the world: {}.", fault.evidence));
        let text = format!("The body {}.{}", finding.message, cause.unwrap_or_default());
        let moment = Moment::new(Kind::Finding, finding.tick, finding.player, &what, text);
        moments.push(Moment { surface: finding.surface, ..moment });
    }
    if let Some(NearTrap { tick, player, .. }) = near_trap {
        let text = "Only an exact heading, several moves or luck free the body.".to_owned();
        moments.push(Moment::new(Kind::NearTrap, tick, player, "Near-trap", text));
    }
    if let Some(divergence) = divergence {
        let text = format!("This replay differs from what was recorded, from {divergence}. The page shows the replay.");
        moments.push(Moment::new(Kind::Divergence, divergence.tick, 0, "Divergence", text));
    }
    for failure in run.failures.iter().take(MAX_MARKS) {
        let text = format!("Line {} expected {}, but {}.", failure.line, failure.expected, failure.actual);
        moments.push(Moment::new(Kind::Expectation, failure.tick, failure.player as u32, "Failed expectation", text));
    }
    if moments.is_empty() {
        let text = "Nothing was marked, and every invariant holds.".to_owned();
        moments.push(Moment::new(Kind::End, run.recording.ticks(), 0, "End of the run", text));
    }
    moments.sort_by_key(|moment| moment.tick);
    moments
}

/// The index of the one that the page opens on: the last mark, or else the first thing that went wrong.
pub fn problem(moments: &[Moment]) -> usize {
    let mark = moments.iter().rposition(|moment| moment.kind == Kind::Mark);
    mark.or_else(|| moments.iter().position(|moment| moment.kind != Kind::NearTrap)).unwrap_or(0)
}

/// How many ticks `tick` is from the nearest moment.
pub fn ticks_away(moments: &[Moment], tick: u32) -> u32 {
    let next = moments.partition_point(|moment| moment.tick < tick);
    let around = &moments[next.saturating_sub(1)..moments.len().min(next + 1)];
    around.iter().map(|moment| moment.tick.abs_diff(tick)).min().unwrap_or(0)
}

/// The ticks to explain in a run of `ticks`: those around the problem first, then the rest by how near a moment is.
pub fn ticks_to_explain(moments: &[Moment], ticks: u32) -> Vec<u32> {
    let around = |moment: &Moment| moment.tick.saturating_sub(TICKS_BEFORE)..=ticks.min(moment.tick + TICKS_AFTER);
    let mut chosen: Vec<_> =
        if ticks <= SHORT_RUN { (0..=ticks).collect() } else { moments.iter().flat_map(around).collect() };
    let first = around(&moments[problem(moments)]);
    chosen.sort_by_cached_key(|&tick| (!first.contains(&tick), ticks_away(moments, tick), tick));
    chosen.dedup();
    chosen
}
