//! The ticks of a run that a reader should look at.

use doorstep_io::bodies::body_name;
use doorstep_io::other_rules::UnderMended;
use doorstep_io::runs::OpenRun;
use doorstep_replay::Track;
use doorstep_sim::audit::{Finding, Invariant, NearTrap};
use doorstep_sim::replay::Divergence;
use doorstep_sim::{Fx, ObjectId, Position};
use serde::{Serialize, Serializer};

use super::download::Reproduction;
use crate::capture::is_on_stand_in;

/// A page lists at most this many marks, which are the last ones, and as many failed expectations.
const MAX_MARKS: usize = 200;
/// Every tick of a run no longer than this is explained.
const SHORT_RUN: u32 = 1800;
/// In a long run, this many ticks before each moment are explained, since people press the key after the fact.
const TICKS_BEFORE: u32 = 90;
/// In a long run, this many ticks after each moment are explained.
const TICKS_AFTER: u32 = 30;
/// A finding or a near-trap is the verdict on a moment of the same player that is within this many metres of it.
const SAME_PLACE: Fx = Fx::ONE;

/// Why a tick matters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Kind {
    Mark,
    Finding {
        #[serde(skip)]
        invariant: Invariant,
    },
    NearTrap,
    Divergence,
    Expectation {
        /// The condition, as a script writes it.
        #[serde(skip)]
        expected: String,
    },
    /// Nothing went wrong and nothing was marked, so the page opens on the last tick.
    End,
}

/// A tick that matters.
#[derive(Serialize)]
pub struct Moment {
    #[serde(flatten)]
    pub kind: Kind,
    pub tick: u32,
    /// The number of the player concerned, or 0 if `object` is set.
    pub player: u32,
    /// The object concerned, unless that is a player.
    #[serde(serialize_with = "as_text")]
    pub object: Option<ObjectId>,
    /// What and when, and whose if there are several players.
    pub heading: String,
    /// The note, or what is wrong.
    pub text: String,
    /// What the invariants say of the body there, and whether the game itself does the same.
    pub verdict: Option<String>,
    /// Where the player is. It is written as `/loc` prints it.
    #[serde(serialize_with = "as_text")]
    pub location: Option<Position>,
    /// A script that shows it again, or why there is none.
    pub reproduction: Reproduction,
}

fn as_text<S: Serializer>(value: &Option<impl ToString>, serializer: S) -> Result<S::Ok, S::Error> {
    value.as_ref().map(ToString::to_string).serialize(serializer)
}

impl Moment {
    /// The player or the object concerned.
    pub fn body(&self) -> ObjectId {
        self.object.unwrap_or(ObjectId::of_player(self.player))
    }

    /// Whether the invariants found it.
    pub fn is_from_audit(&self) -> bool {
        matches!(self.kind, Kind::Finding { .. } | Kind::NearTrap)
    }
}

/// The moments of `run` in order of tick. There is at least one.
pub fn of(
    run: &OpenRun,
    findings: &[Finding],
    near_trap: Option<NearTrap>,
    divergence: Option<&Divergence>,
) -> Vec<Moment> {
    let recording = &run.recording;
    let moment = |kind, tick, player, what: &str, text| {
        let is_personal = recording.opening().players.len() > 1 && !matches!(kind, Kind::Divergence | Kind::End);
        let whose = if is_personal {
            format!(", {}", body_name(recording, ObjectId::of_player(player), None))
        } else {
            String::new()
        };
        let heading = format!("{what} at tick {tick}{whose}");
        Moment {
            kind,
            tick,
            player,
            object: None,
            heading,
            text,
            verdict: None,
            location: None,
            reproduction: Reproduction::default(),
        }
    };
    let marks: Vec<_> = recording.noted_marks().collect();
    let mut moments = Vec::new();
    for mark in &marks[marks.len().saturating_sub(MAX_MARKS)..] {
        moments.push(moment(Kind::Mark, mark.tick, mark.player, "Mark", mark.note.unwrap_or_default().into()));
    }
    for Finding { invariant, tick, player, object, position, message, world_fault, .. } in findings {
        let cause = world_fault.as_ref().map(|fault| format!(" It is a fault of the world: {}.", fault.evidence));
        let body = object.map_or_else(|| "the body".into(), |id| format!("object {id}"));
        let text = format!("The verdict is “{invariant}”: {body} {message}.{}", cause.unwrap_or_default());
        let (kind, what) = (Kind::Finding { invariant: *invariant }, format!("Broken invariant “{invariant}”"));
        let mut found =
            Moment { object: *object, location: Some(*position), ..moment(kind, *tick, *player, &what, text) };
        if object.is_some() {
            found.heading = format!("{what} at tick {tick}, {body}");
        }
        moments.push(found);
    }
    if let Some(NearTrap { tick, player, position, .. }) = near_trap {
        let text = "The body is in a near-trap: only an exact heading, several moves or luck free it.".to_owned();
        moments.push(Moment { location: Some(position), ..moment(Kind::NearTrap, tick, player, "Near-trap", text) });
    }
    if let Some(divergence) = divergence {
        let text = format!("This replay differs from what was recorded, from {divergence}. The page shows the replay.");
        moments.push(moment(Kind::Divergence, divergence.tick, 0, "Divergence", text));
    }
    for failure in run.failures.iter().take(MAX_MARKS) {
        let text = format!("The script expected {}, but {}.", failure.expected, failure.actual);
        let kind = Kind::Expectation { expected: failure.expected.clone() };
        moments.push(moment(kind, failure.tick, failure.player as u32, "Failed expectation", text));
    }
    if moments.is_empty() {
        let text = if is_on_stand_in(&run.world) {
            "The client went wherever its keys led.".to_owned()
        } else {
            "Nothing was marked, and every invariant holds.".to_owned()
        };
        moments.push(moment(Kind::End, recording.ticks(), 0, "End of the run", text));
    }
    moments.sort_by_key(|moment| moment.tick);
    moments
}

/// Gives each moment its location. That of a mark on another client's report is where that client had the body.
pub fn locate(moments: &mut [Moment], tracks: &[Track]) {
    for moment in moments.iter_mut().filter(|moment| moment.location.is_none()) {
        let Some(track) = tracks.iter().find(|track| track.id == moment.body()) else { continue };
        let reported = reported_at(track, moment).filter(|_| moment.kind == Kind::Mark);
        moment.location = reported.or_else(|| track.position_at(moment.tick));
    }
}

/// Where another client had the body as the tick of `moment` began, if it said so and ours was far from there.
pub fn reported_at(track: &Track, moment: &Moment) -> Option<Position> {
    let earlier = &track.reported[..track.reported.partition_point(|report| report.tick < moment.tick)];
    earlier.last().filter(|last| last.tick + 1 == moment.tick && last.remark.is_some()).map(|last| last.theirs)
}

/// Gives each moment the words of the finding or near-trap at its place, and what `mended` makes of the same run.
pub fn add_verdicts(moments: &mut [Moment], under_mended: Option<&UnderMended>) {
    let verdict = |moment: &Moment| {
        let here = moment.location?;
        let is_here = |other: &&Moment| {
            let is_near = |there: Position| (there.origin_in(here.cell) - here.origin).max_abs() <= SAME_PLACE;
            other.is_from_audit() && other.body() == moment.body() && other.location.is_some_and(is_near)
        };
        let nearest = || moments.iter().filter(is_here).min_by_key(|other| other.tick.abs_diff(moment.tick));
        let found = if moment.is_from_audit() { moment } else { nearest()? };
        Some(under_mended.map_or_else(|| found.text.clone(), |mended| format!("{} {mended}", found.text)))
    };
    let verdicts: Vec<_> = moments.iter().map(verdict).collect();
    moments.iter_mut().zip(verdicts).for_each(|(moment, verdict)| moment.verdict = verdict);
}

/// The index of the moment that the page opens on: the last mark, or else the first broken invariant, or else the
/// first other thing that went wrong.
pub fn problem(moments: &[Moment]) -> usize {
    let mark = moments.iter().rposition(|moment| moment.kind == Kind::Mark);
    let finding = moments.iter().position(|moment| matches!(moment.kind, Kind::Finding { .. }));
    mark.or(finding).or_else(|| moments.iter().position(|moment| moment.kind != Kind::NearTrap)).unwrap_or(0)
}

/// How many ticks `tick` is from the nearest moment.
pub fn ticks_away(moments: &[Moment], tick: u32) -> u32 {
    let next = moments.partition_point(|moment| moment.tick < tick);
    let around = &moments[next.saturating_sub(1)..moments.len().min(next + 1)];
    around.iter().map(|moment| moment.tick.abs_diff(tick)).min().unwrap_or(0)
}

/// The ticks to explain in a run of `ticks`: those around the problem first, then the rest by how near a moment is.
pub fn ticks_to_explain(moments: &[Moment], problem: usize, ticks: u32) -> Vec<u32> {
    let around = |moment: &Moment| moment.tick.saturating_sub(TICKS_BEFORE)..=ticks.min(moment.tick + TICKS_AFTER);
    let mut chosen: Vec<_> =
        if ticks <= SHORT_RUN { (0..=ticks).collect() } else { moments.iter().flat_map(around).collect() };
    let first = around(&moments[problem]);
    chosen.sort_by_cached_key(|&tick| (!first.contains(&tick), ticks_away(moments, tick), tick));
    chosen.dedup();
    chosen
}
