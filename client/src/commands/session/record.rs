//! The recording that each peer makes of its session. A desync can come at any time, so every session has one.

use std::path::PathBuf;

use anyhow::Result;
use doorstep_io::output::note;
use doorstep_io::recordings::{self, RecordArgs, RecordingFile};
use doorstep_io::worlds::OpenWorld;
use doorstep_session::Roster;
use doorstep_sim::Fx;
use doorstep_sim::replay::{Captions, Driver, Flow, Observer, Recorder, RunError, Tick};

/// An observer that records a session which has begun.
pub struct Record {
    pub roster: Roster,
    pub recorder: Recorder<RecordingFile>,
    pub path: PathBuf,
    /// The recording could not be written.
    pub has_failed: bool,
    /// The tick at which a desync is rehearsed.
    flip_at: Option<u32>,
}

impl Record {
    /// Tick 0 of the session, and its recording.
    pub fn begin(roster: Roster, world: &OpenWorld, args: &RecordArgs, flip_at: Option<u32>) -> Result<(Driver, Self)> {
        let (number, players) = (roster.number, roster.opening.players.len());
        let solid = if roster.opening.solid_players { " solid players" } else { "" };
        note(format_args!("playing as player {number}, in a session of {players}{solid}"));
        let driver = Driver::new(world.source.clone(), &roster.opening)?;
        let file = args.file_or_fresh(&format!("session-player-{number}"))?;
        let path = file.path().to_owned();
        let recorder = file.begin(&world.origin, &driver, args.full)?;
        let mut record = Self { roster, recorder, path, has_failed: false, flip_at };
        record.add_captions(Captions::default());
        Ok((driver, record))
    }

    /// Adds `captions`, with the roster's names in place of any others.
    pub fn add_captions(&mut self, mut captions: Captions) {
        self.roster.names.iter().zip(0..).for_each(|(name, player)| captions.set_name(player, name));
        self.recorder.add_captions(&captions);
    }

    /// No peer gets further than its lead and a few ticks past a desync, which is well within the states that are kept.
    pub fn finish(mut self, desync: bool) -> Result<()> {
        if desync {
            self.recorder.store_states_around_now();
        }
        recordings::finish(self.recorder)
    }
}

impl Observer for Record {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        if self.flip_at == Some(tick.state().tick) {
            let x = &mut tick.simulation.state_mut().players[self.roster.number as usize].body.position.origin.x;
            *x = Fx::from_bits(x.to_bits() ^ 1);
        }
        self.recorder.observe(tick).inspect_err(|_| self.has_failed = true)
    }
}
