//! The observer that gathers tracks.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use doorstep_physics::math::Fx;
use doorstep_physics::probe::Rule;
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{InputEvent, InputFrame, Report};
use doorstep_physics::world::{Object, ObjectId};

use super::events::{EventFinder, TrackEvent, is_blocked};
use super::{Followed, ReportedPosition, Sample, Track};
use crate::{Flow, Observer, RunError, Tick, Turn};

/// A correction of a body's position by more than this along an axis is drawn as a teleport, in metres.
const LONGEST_CORRECTION: Fx = Fx::int(30);

/// Gathers a [`Track`] for each body that it follows. By default it follows every player, and samples every tick.
#[derive(Clone, Debug)]
pub struct Tracker {
    tracks: Vec<Track>,
    /// In step with `tracks`.
    progress: Vec<Progress>,
    /// In step with `tracks`, unless every player is followed.
    chosen: Option<Vec<Followed>>,
    ticks: RangeInclusive<u32>,
    /// One tick in this many is sampled.
    interval: u32,
    always_sampled: BTreeSet<u32>,
}

/// What the tracker carries from one tick of a track to the next.
#[derive(Clone, Debug, Default)]
struct Progress {
    events: EventFinder,
    /// The last sample is only there in case the walk ends with it.
    ends_provisionally: bool,
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            tracks: Vec::new(),
            progress: Vec::new(),
            chosen: None,
            ticks: 0..=u32::MAX,
            interval: 1,
            always_sampled: BTreeSet::new(),
        }
    }
}

impl Tracker {
    /// Follows only these players and moving objects.
    pub fn of_bodies(bodies: &[Followed]) -> Self {
        let (tracks, progress) = bodies.iter().map(|body| (Track::new(body.id), Progress::default())).unzip();
        Self { tracks, progress, chosen: Some(bodies.to_vec()), ..Self::default() }
    }

    /// Follows everyone, but samples no more ticks than a [`Track`] promises.
    pub fn of_events() -> Self {
        Self::default().thinned(u32::MAX, [])
    }

    /// Looks only at `ticks`, and stops the run after them.
    #[must_use]
    pub fn during(self, ticks: RangeInclusive<u32>) -> Self {
        Self { ticks, ..self }
    }

    /// Samples one tick in `interval`, and those in `always_sampled`, so that a long run takes little memory.
    #[must_use]
    pub fn thinned(self, interval: u32, always_sampled: impl IntoIterator<Item = u32>) -> Self {
        Self { interval: interval.max(1), always_sampled: always_sampled.into_iter().collect(), ..self }
    }

    /// The tracks so far, in the order of the bodies followed.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The tracks of the bodies that were ever in the world.
    pub fn finish(mut self) -> Vec<Track> {
        self.tracks.retain(|track| !track.samples.is_empty());
        self.tracks
    }

    /// The events of all tracks, in order of tick and then of player.
    pub fn events(&self) -> Vec<TrackEvent> {
        let mut events: Vec<_> = self.tracks.iter().flat_map(|track| &track.events).copied().collect();
        events.sort_by_key(|event| (event.tick, event.id));
        events
    }

    /// Forgets what came after `tick`, so that the run can go on differently from there.
    pub fn truncate(&mut self, tick: u32) {
        self.tracks.iter_mut().for_each(|track| track.truncate(tick));
        self.progress.fill(Progress::default());
    }

    fn follow_newcomers(&mut self, players: usize) {
        if self.chosen.is_none() && self.tracks.len() < players {
            self.tracks.extend((self.tracks.len() as u32..players as u32).map(ObjectId::of_player).map(Track::new));
            self.progress.resize(players, Progress::default());
        }
    }

    fn flow_after(&self, tick: u32) -> Flow {
        if tick < *self.ticks.end() { Flow::Continue } else { Flow::Stop }
    }
}

impl Observer for Tracker {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let state = simulation.state();
        self.follow_newcomers(state.players.len());
        for (index, track) in self.tracks.iter_mut().enumerate().filter(|(_, track)| track.samples.is_empty()) {
            if let Some(object) = state
                .active_object(track.id)
                .filter(|it| it.present && is_chosen(&self.chosen, index, it) && self.ticks.contains(&state.tick))
            {
                start_walk(track, state.tick, object);
            }
        }
        Ok(self.flow_after(state.tick))
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (state, idle) = (tick.state(), InputFrame::IDLE);
        if !self.ticks.contains(&state.tick) {
            return Ok(self.flow_after(state.tick));
        }
        self.follow_newcomers(state.players.len());
        let is_sampled = state.tick.is_multiple_of(self.interval) || self.always_sampled.contains(&state.tick);
        for (index, (track, progress)) in self.tracks.iter_mut().zip(&mut self.progress).enumerate() {
            let Some(turn @ Turn { was, now, input, report }) =
                tick.turn_of(track.id).filter(|turn| is_chosen(&self.chosen, index, turn.now))
            else {
                continue;
            };
            let (was, input) = (Some(was).filter(|was| was.present), input.unwrap_or(&idle));
            // A command has added the object or set it going since its last turn.
            let has_paused = track.samples.last().is_none_or(|last| last.tick < tick.before.tick);
            if let Some(was) = was.filter(|_| track.id.player().is_none() && (has_paused || tick.adds(track.id))) {
                start_walk(track, tick.before.tick, was);
                progress.ends_provisionally = false;
            }

            let events_before = track.events.len();
            progress.events.find(state.tick, &turn, &mut track.events);
            if let Some((was, number)) = was.zip(track.id.player()) {
                let ours = was.body.position;
                track.reported.extend(tick.reported(number as usize).map(|(theirs, distance)| {
                    let remark = (distance > ReportedPosition::APART).then(|| format!("{distance:.2} m apart"));
                    ReportedPosition { tick: tick.before.tick, theirs, ours, remark }
                }));
            }
            if !now.present {
                continue;
            }
            let sample = Sample {
                arrived: track.samples.is_empty() || was.is_none_or(|was| has_teleported(was, now, input, report)),
                blocked: is_blocked(now, report),
                marked: input.events.contains(&InputEvent::Mark),
                ..Sample::new(state.tick, &now.body)
            };
            introduce(track, now);
            add_sample(&mut track.samples, sample, progress.ends_provisionally);
            progress.ends_provisionally = !is_sampled && !sample.arrived && track.events.len() == events_before;
            note_surfaces(track, state.tick, now, report);
        }
        Ok(self.flow_after(state.tick))
    }
}

fn is_chosen(chosen: &Option<Vec<Followed>>, index: usize, object: &Object) -> bool {
    chosen.as_ref().is_none_or(|chosen| chosen[index].is(object))
}

fn introduce(track: &mut Track, object: &Object) {
    if track.mover.is_none() {
        (track.name, track.mover) = (object.name.clone(), Some(object.spec.scaled_mover()));
    }
}

fn start_walk(track: &mut Track, tick: u32, object: &Object) {
    introduce(track, object);
    track.samples.pop_if(|last| last.tick == tick);
    track.samples.push(Sample { arrived: true, ..Sample::new(tick, &object.body) });
    track.contacts.set(tick, object.body.contact);
}

/// Whether the body was put somewhere else. A server's small correction of its position continues its walk.
fn has_teleported(was: &Object, now: &Object, input: &InputFrame, report: &Report) -> bool {
    if report.placed != Some(true) {
        return false;
    }
    let (from, to) = (was.body.position, now.body.position);
    // With no such event, a portal has moved the body.
    !input.events.iter().any(|event| matches!(event, InputEvent::Correct(_)))
        || input.events.iter().any(|event| matches!(event, InputEvent::Teleport(_) | InputEvent::Join(_)))
        || (to.origin_in(from.cell) - from.origin).max_abs() > LONGEST_CORRECTION
}

/// Appends `sample`. It takes the place of the last one if that is provisional, or is in the middle of a standstill.
fn add_sample(samples: &mut Vec<Sample>, sample: Sample, ends_provisionally: bool) {
    let is_same = |one: &Sample, other: &Sample| *one == Sample { tick: one.tick, ..*other } && !one.marked;
    let is_still = matches!(&samples[..], [.., before, last] if is_same(last, &sample) && is_same(before, last));
    if !sample.arrived && (ends_provisionally || is_still) {
        samples.pop();
    }
    samples.push(sample);
}

fn note_surfaces(track: &mut Track, tick: u32, player: &Object, report: &Report) {
    let outcome = report.attempt.map(|attempt| attempt.outcome);
    let hit = outcome.and_then(|outcome| outcome.hit);
    let is_still_held =
        report.placed != Some(true) && outcome.is_none_or(|outcome| outcome.rules.contains(Rule::Steer));
    if hit.is_some() || !is_still_held {
        track.hits.set(tick, hit);
    }
    track.contacts.set(tick, player.body.contact);
    track.collision_normals.set(tick, outcome.and_then(|outcome| outcome.collision_normal));
}
