//! Time, keys and a run, with no window: all that can bear on a recording.

use std::time::Duration;

use anyhow::Result;
use doorstep_io::probing::ProbeLog;
use doorstep_lab::replay::{Flow, Observer};
use doorstep_sim::{Simulation, TICKS_PER_SECOND};

use super::clock::Clock;
use super::controls::{Controls, LOOK_UNIT};
use super::game::{Game, Recorded, Solo};
use super::moment::Moment;
use super::review::Review;
use super::timeline::{Seek, Timeline};
use super::watch::Watch;

/// What the window shows.
pub enum Run<'g> {
    /// One player, live.
    Solo(Box<Solo>),
    /// A game with others, which cannot be paused.
    Shared(&'g mut dyn Game),
    /// A recording.
    Review(Box<Review>),
}

impl Run<'_> {
    fn simulation(&mut self) -> &mut Simulation {
        match self {
            Self::Solo(solo) => solo.simulation(),
            Self::Shared(game) => game.simulation(),
            Self::Review(review) => review.playback.simulation_mut(),
        }
    }
}

pub struct Session<'g> {
    run: Run<'g>,
    pub watch: Watch,
    pub controls: Controls,
    pub speed: f32,
    paused: bool,
    clock: Clock,
    /// How far the picture is from the previous tick to the current one.
    blend: f32,
    /// The sum of `look` over all frames handed out.
    look_sent: i64,
}

impl<'g> Session<'g> {
    pub fn new(mut run: Run<'g>, log: ProbeLog) -> Result<Self> {
        let (followed, history) = match &mut run {
            Run::Solo(solo) => (solo.player(), Default::default()),
            Run::Shared(game) => (game.player(), Default::default()),
            Run::Review(review) => (0, std::mem::take(&mut review.history)),
        };
        let mut watch = Watch::new(run.simulation().state(), followed, history, log);
        watch.begin(run.simulation())?;
        let (controls, clock) = Default::default();
        Ok(Self { run, watch, controls, speed: 1.0, paused: false, clock, blend: 1.0, look_sent: 0 })
    }

    /// Of the recording, if one is being looked at.
    pub fn timeline(&self) -> Option<&Timeline> {
        if let Run::Review(review) = &self.run { Some(&review.timeline) } else { None }
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether keys and the mouse move a body just now.
    pub fn is_live(&self) -> bool {
        self.timeline().is_none() && !self.paused
    }

    pub fn status(&self) -> String {
        match &self.run {
            Run::Solo(solo) => solo.status(),
            Run::Shared(game) => game.status(),
            Run::Review(_) => format!("Watching player {}", self.watch.followed),
        }
    }

    pub fn moment(&self) -> Moment<'_> {
        let Watch { previous, current, followed, .. } = &self.watch;
        let unseen =
            (self.look_sent - self.watch.total_look) as f32 + f32::from(self.watch.last_look) * (1.0 - self.blend);
        let look_ahead = if self.is_live() { self.controls.look_pending() + unseen * LOOK_UNIT } else { 0.0 };
        Moment { previous, current, blend: self.blend, followed: *followed, look_ahead }
    }

    /// Takes the ticks that a frame of `elapsed` calls for.
    pub fn advance(&mut self, elapsed: Duration) -> Result<Flow> {
        if self.paused {
            return Ok(Flow::Continue);
        }
        let (due, before) = (self.clock.advance(elapsed, self.speed), self.watch.current.tick);
        let mut keys = || {
            let frame = self.controls.next_frame();
            self.look_sent += i64::from(frame.look);
            frame
        };
        let flow = match &mut self.run {
            Run::Solo(solo) => solo.advance(due, &mut keys, &mut self.watch)?,
            Run::Shared(game) => game.advance(due, &mut keys, &mut self.watch)?,
            Run::Review(review) => {
                (before + 1..=review.timeline.end.min(before + due))
                    .try_for_each(|tick| review.seek(tick, &mut self.watch))?;
                self.paused = before + due > review.timeline.end;
                Flow::Continue
            }
        };
        // A peer's tick may come late, or between two of the clock's.
        self.blend = match (self.watch.current.tick != before, due) {
            _ if self.paused => 1.0,
            (true, 0) => 0.0,
            (true, _) => self.clock.blend(),
            (false, _) => (self.blend + elapsed.as_secs_f32() * self.speed * TICKS_PER_SECOND as f32).min(1.0),
        };
        Ok(flow)
    }

    /// Stops time or lets it go on. A recording that has ended starts again.
    pub fn toggle_pause(&mut self) -> Result<()> {
        if self.paused && self.timeline().is_some_and(|timeline| timeline.end == self.watch.current.tick) {
            self.seek(Seek::To(0))?;
        }
        if !matches!(self.run, Run::Shared(_)) {
            (self.paused, self.blend) = (!self.paused, 1.0);
        }
        Ok(())
    }

    /// Goes elsewhere in a recording, and pauses there.
    pub fn seek(&mut self, seek: Seek) -> Result<()> {
        let Run::Review(review) = &mut self.run else { return Ok(()) };
        let tick = review.timeline.resolve(seek, self.watch.current.tick, self.watch.followed);
        (self.paused, self.blend) = (true, 1.0);
        if tick != self.watch.current.tick {
            review.seek(tick, &mut self.watch)?;
            // Scrubbing past what a player did is not news.
            self.watch.news.clear();
        }
        Ok(())
    }

    /// Follows the next player of a recording.
    pub fn follow_next(&mut self) {
        if self.timeline().is_some() {
            self.watch.followed = (self.watch.followed + 1) % self.watch.current.players.len();
        }
    }

    /// Makes the current tick's lines again, for another set of probes.
    pub fn probe_again(&mut self) {
        self.watch.probe(self.run.simulation());
    }

    /// Leaves a recording at the current tick, and plays on from there into a new one.
    pub fn take_over(&mut self) -> Result<()> {
        if let Run::Review(review) = &self.run {
            self.run = Run::Solo(Box::new(review.take_over(self.watch.followed)?));
            self.watch.history.truncate(self.watch.current.tick);
            (self.controls, self.speed, self.paused, self.look_sent) =
                (Controls::default(), 1.0, false, self.watch.total_look);
        }
        Ok(())
    }

    /// Ends the recording, if the window was making one.
    pub fn finish(mut self) -> Result<Option<Recorded>> {
        let Run::Solo(mut solo) = self.run else { return Ok(None) };
        // A mark that was made during a pause, or just before quitting, must not be lost.
        let mut flushed = Ok(Flow::Continue);
        while flushed.is_ok() && self.controls.has_events() {
            flushed = solo.advance(1, &mut || self.controls.next_frame(), &mut self.watch);
        }
        let recorded = solo.finish()?;
        flushed.map(|_| Some(recorded))
    }
}
