//! Time, keys and a run, with no window: all that can bear on a recording.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use doorstep_io::probing::ProbeLog;
use doorstep_sim::replay::{Captions, Observer};
use doorstep_sim::{InputEvent, Simulation, TICKS_PER_SECOND};
use doorstep_tools::diagnose::Account;

use super::clock::Clock;
use super::controls::{Controls, LOOK_UNIT};
use super::game::{Game, Phase, Recorded, Solo};
use super::history::History;
use super::keys::Mode;
use super::moment::Moment;
use super::notes::Notes;
use super::overlays::player_name;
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
    fn game(&mut self) -> Option<&mut dyn Game> {
        match self {
            Self::Solo(solo) => Some(&mut **solo),
            Self::Shared(game) => Some(&mut **game),
            Self::Review(_) => None,
        }
    }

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
    phase: Phase,
    notes: Notes,
    paused: bool,
    clock: Clock,
    /// How far the picture is from the previous tick to the current one.
    blend: f32,
    /// The sum of `look` over all frames handed out.
    look_sent: i64,
}

impl<'g> Session<'g> {
    pub fn new(mut run: Run<'g>, log: ProbeLog) -> Result<Self> {
        let history = match &mut run {
            Run::Review(review) => {
                review.start_audit();
                std::mem::take(&mut review.history)
            }
            _ => History::default(),
        };
        let (followed, phase) = run.game().map_or((0, Phase::Playing), |game| (game.player(), game.phase()));
        let mut watch = Watch::new(run.simulation().state(), followed, history, log);
        watch.begin(run.simulation())?;
        let (controls, notes, clock) = Default::default();
        Ok(Self { run, watch, controls, speed: 1.0, phase, notes, paused: false, clock, blend: 1.0, look_sent: 0 })
    }

    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    pub fn mode(&self) -> Mode {
        match (&self.run, &self.phase) {
            (Run::Solo(_), _) => Mode::Solo,
            (Run::Review(_), _) => Mode::Viewer,
            (Run::Shared(_), Phase::Lobby { .. }) => Mode::Lobby,
            (Run::Shared(_), Phase::Playing) => Mode::Shared,
            (Run::Shared(_), Phase::Over(_)) => Mode::Over,
        }
    }

    /// What the tick on screen did to the followed player, if a recording is being looked at.
    pub fn account(&self) -> Option<&Account> {
        if let Run::Review(review) = &self.run { review.account(self.watch.followed) } else { None }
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
        self.mode().has_body() && !self.paused
    }

    pub fn status(&self) -> String {
        match &self.run {
            Run::Solo(solo) => solo.status(),
            Run::Shared(game) => game.status(),
            Run::Review(_) => format!("Watching {}", player_name(&self.watch.history.names, self.watch.followed)),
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
    pub fn advance(&mut self, elapsed: Duration) -> Result<()> {
        if let Run::Review(review) = &mut self.run {
            review.collect_findings();
        }
        if self.paused {
            return Ok(());
        }
        let (due, before) = (self.clock.advance(elapsed, self.speed), self.watch.current.tick);
        let mut keys = || {
            let frame = self.controls.next_frame();
            self.look_sent += i64::from(frame.look);
            frame
        };
        match &mut self.run {
            Run::Solo(solo) => solo.advance(due, &mut keys, &mut self.watch)?,
            Run::Shared(game) => game.advance(due, &mut keys, &mut self.watch)?,
            Run::Review(review) => {
                (before + 1..=review.timeline.end.min(before + due))
                    .try_for_each(|tick| review.seek(tick, &mut self.watch))?;
                self.paused = before + due > review.timeline.end;
            }
        }
        self.follow_phase()?;
        self.record_notes()?;
        // A peer's tick may come late, or between two of the clock's.
        self.blend = match (self.watch.current.tick != before, due) {
            _ if self.paused => 1.0,
            (true, 0) => 0.0,
            (true, _) => self.clock.blend(),
            (false, _) => (self.blend + elapsed.as_secs_f32() * self.speed * TICKS_PER_SECOND as f32).min(1.0),
        };
        Ok(())
    }

    /// When the lobby ends, the game has a new simulation, and knows its players.
    fn follow_phase(&mut self) -> Result<()> {
        let Some(game) = self.run.game() else { return Ok(()) };
        let before = std::mem::replace(&mut self.phase, game.phase());
        if matches!(before, Phase::Lobby { .. }) && self.phase == Phase::Playing {
            self.watch.followed = game.player();
            self.watch.history = History::default();
            self.watch.history.names = game.names();
            self.watch.begin(game.simulation())?;
        }
        Ok(())
    }

    /// Marks the next tick.
    pub fn mark(&mut self) {
        self.controls.send(InputEvent::Mark);
        self.notes.count_mark(self.watch.current.tick);
    }

    /// Whether a note that is begun now would be about the last mark.
    pub fn has_fresh_mark(&self) -> bool {
        self.notes.has_fresh_mark(self.watch.current.tick)
    }

    /// Puts a note on the last mark.
    pub fn note(&mut self, text: String) -> Result<()> {
        self.notes.write(text);
        self.record_notes()
    }

    fn record_notes(&mut self) -> Result<()> {
        let ready = self.notes.take_ready(&self.watch.marks, self.watch.followed as u32);
        if ready != Captions::default()
            && let Some((recorder, _)) = self.run.game().and_then(|game| game.recording())
        {
            recorder.add_captions(&ready);
            recorder.flush()?;
        }
        Ok(())
    }

    /// Takes ticks until every event of a lone player has happened. A mark that was made during a pause, or just
    /// before a report or the end, must not be lost.
    fn flush_events(&mut self) -> Result<()> {
        if let Run::Solo(solo) = &mut self.run {
            while self.controls.has_events() {
                let frame = self.controls.next_frame();
                self.look_sent += i64::from(frame.look);
                solo.advance(1, &mut || frame.clone(), &mut self.watch)?;
            }
        }
        self.record_notes()
    }

    /// The file that is being looked at or recorded.
    pub fn path(&mut self) -> Option<PathBuf> {
        match &mut self.run {
            Run::Review(review) => Some(review.path.clone()),
            live => Some(live.game()?.recording()?.1.into()),
        }
    }

    /// If a recording is being made, the bytes of one that ends now.
    pub fn recorded_so_far(&mut self) -> Result<Option<Vec<u8>>> {
        self.flush_events()?;
        let Some((recorder, path)) = self.run.game().and_then(|game| game.recording()) else { return Ok(None) };
        let (ending, path) = (recorder.ending_of_a_copy()?, &doorstep_io::files::path_while_written(path));
        anyhow::ensure!(path.is_file(), "{}: it is not a file that can be read back", path.display());
        let mut bytes = fs::read(path).with_context(|| format!("{}: cannot be read", path.display()))?;
        bytes.extend(ending);
        Ok(Some(bytes))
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
            let state = &self.watch.current;
            let count = if state.players.is_empty() { state.objects.moving().len() } else { state.players.len() };
            self.watch.followed = (self.watch.followed + 1) % count.max(1);
        }
    }

    /// Makes the current tick's lines again, for another set of probes.
    pub fn probe_again(&mut self) {
        self.watch.probe(self.run.simulation());
    }

    /// Leaves a recording at the current tick, and plays on from there into a new one.
    pub fn take_over(&mut self) -> Result<()> {
        if let Run::Review(review) = &self.run
            && !self.watch.current.players.is_empty()
        {
            self.run = Run::Solo(Box::new(review.take_over(self.watch.followed)?));
            self.watch.history.truncate(self.watch.current.tick);
            self.watch.marks.clear();
            (self.controls, self.speed, self.paused, self.look_sent) =
                (Controls::default(), 1.0, false, self.watch.total_look);
        }
        Ok(())
    }

    /// Ends the recording, if the window was making one.
    pub fn finish(mut self) -> Result<Option<Recorded>> {
        let flushed = self.flush_events();
        let Run::Solo(solo) = self.run else { return flushed.map(|()| None) };
        let recorded = solo.finish()?;
        flushed.map(|()| Some(recorded))
    }
}
