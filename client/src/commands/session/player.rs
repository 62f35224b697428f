//! What `host` and `join` share: the flags about this peer's own player, playing, and the report at the end.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use doorstep_io::output::{note, say};
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::{RecordArgs, RecordingFile};
use doorstep_io::worlds::OpenWorld;
use doorstep_io::{files, json, runs};
use doorstep_lab::diagnose::counted;
use doorstep_lab::replay::{Captions, Driver, Failure, Observer, Recorder, Script, Tick};
use doorstep_physics::stream::printable;
use doorstep_session::session::{Session, gather};
use doorstep_session::udp::Connection;
use doorstep_session::{
    Ending, Entry, MAX_CODE_BYTES, MAX_LEAD, MAX_NAME_BYTES, MAX_OPENING_BYTES, Roster, ScriptPilot,
};
use doorstep_sim::{Fx, Position};
#[cfg(feature = "window")]
use doorstep_window::Desktop;
#[cfg(feature = "window")]
use doorstep_window::WindowArgs;
use serde_json::{Value, json};

use crate::commands::shared::{Common, Status};

/// The flags of both `host` and `join`.
#[derive(clap::Args)]
pub struct PlayerArgs {
    /// Play this walk script, with no window
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// What the others see you called [default: the name on the script's `player` line]
    #[arg(long, value_parser = parse_name)]
    name: Option<String>,
    /// Spawn here, in place of the script's spawn or the world's start
    #[arg(long, value_name = "LOC")]
    at: Option<Position>,
    /// How the body starts and stops in the window. A script says so itself
    #[cfg(feature = "window")]
    #[arg(long, default_value = "animated", conflicts_with = "script")]
    gait: doorstep_io::flags::GaitName,
    /// The session's join code
    #[arg(long, value_parser = parse_code)]
    code: Option<String>,
    /// Give up on a peer that has not answered for this long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_timeout)]
    timeout: Duration,
    /// Rehearse a desync: flip the lowest bit of this player's x at this tick, on this peer alone
    #[arg(long, value_name = "TICK", value_parser = clap::value_parser!(u32).range(1..))]
    flip_bit: Option<u32>,
    #[command(flatten)]
    recording: RecordArgs,
    #[command(flatten)]
    probes: ProbeArgs,
    #[cfg(feature = "window")]
    #[command(flatten)]
    window: WindowArgs,
}

fn parse_code(text: &str) -> Result<String, String> {
    let fits = (1..=MAX_CODE_BYTES).contains(&text.len());
    fits.then(|| text.into()).ok_or(format!("a join code has 1 to {MAX_CODE_BYTES} bytes"))
}

fn parse_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    if (1..=MAX_NAME_BYTES).contains(&name.len()) {
        Ok(name.into())
    } else {
        Err(format!("a name has 1 to {MAX_NAME_BYTES} bytes"))
    }
}

fn parse_timeout(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.5..=3600.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("a timeout is from 0.5 to 3600 seconds".into())
}

/// This peer's player, with everything checked that can be before others depend on it.
pub struct Player {
    args: PlayerArgs,
    controller: Controller,
    pub world: OpenWorld,
    pub entry: Entry,
}

/// What plays it.
enum Controller {
    Script(Script),
    #[cfg(feature = "window")]
    Keys(Box<Desktop>),
}

/// What is left of a session when it is over.
struct Outcome {
    ending: Option<Ending>,
    departures: Vec<(usize, u32)>,
    dropped: u64,
    failures: Vec<Failure>,
    /// Its script had steps left, and so perhaps expectations that were never tested.
    cut_short: bool,
}

impl Outcome {
    /// This closes the connection, which may take a moment.
    fn of<P>(session: Session<P>, failures: Vec<Failure>, cut_short: bool) -> Self {
        let (ending, departures, dropped) = (session.ending, session.departures, session.connection.dropped);
        Self { ending, departures, dropped, failures, cut_short }
    }
}

impl Player {
    pub fn prepare(args: PlayerArgs, common: &Common) -> Result<Self> {
        let (controller, world, opening) = match &args.script {
            Some(path) => {
                let name = path.display();
                let (mut script, world) = runs::open_script(path, &common.world)?;
                ensure!(script.players() == 1, "{name}: a peer plays one player, and this has {}", script.players());
                ensure!(!args.recording.is_over(path), "{name}: the recording would replace the script");
                args.at.into_iter().for_each(|at| script.spawn_at(0, at));
                let opening = script.start(world.source.clone())?.opening().clone();
                ensure!(
                    opening.to_bytes().len() <= MAX_OPENING_BYTES,
                    "{name}: it starts with too many doors and items"
                );
                (Controller::Script(script), world, opening)
            }
            #[cfg(feature = "window")]
            None => {
                let world = common.world.open()?;
                let opening = world.spawn(Default::default(), args.gait.into(), args.at)?.opening().clone();
                (Controller::Keys(Box::new(Desktop::connect(&args.window)?)), world, opening)
            }
            #[cfg(not(feature = "window"))]
            None => anyhow::bail!("this build has no window; pass --script"),
        };
        // The file is made only once the session begins, so that a refusal neither leaves one nor empties one.
        if let Some(path) = &args.recording.record {
            if path.symlink_metadata().is_err() {
                files::create(path, false)?;
                fs::remove_file(path)?;
            }
            ensure!(!path.is_dir(), "{}: it is a folder", path.display());
            files::ensure_free(path, args.recording.force)?;
        }
        let name = match (&args.name, &controller) {
            (Some(name), _) => name,
            (None, Controller::Script(script)) => script.name_of(0).unwrap_or_default(),
            #[cfg(feature = "window")]
            (None, Controller::Keys(_)) => "",
        };
        let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned();
        let entry = Entry { name, steps_aside: args.script.is_none(), opening };
        Ok(Self { args, controller, world, entry })
    }

    /// The join code, or nothing.
    pub fn code(&self) -> String {
        self.args.code.clone().unwrap_or_default()
    }

    pub fn timeout(&self) -> Duration {
        self.args.timeout
    }

    /// How many ticks it offers ahead as a guest. A script feels no delay, so it takes the most.
    pub fn lead(&self, delay: u32) -> u32 {
        if self.args.script.is_some() { MAX_LEAD } else { delay + 1 }
    }

    /// Waits for the others, plays with offers for `lead` ticks, and reports.
    pub fn play(self, mut connection: Connection, lead: u32, common: &Common) -> Result<Status> {
        let roster = gather(&mut connection)?;
        let (number, players) = (roster.number, roster.opening.players.len());
        let solid = if roster.opening.solid_players { " solid players" } else { "" };
        note(format_args!("playing as player {number}, in a session of {players}{solid}"));
        let mut driver = Driver::new(self.world.source.clone(), &roster.opening)?;
        // A desync cannot be foreseen, so every session is recorded.
        let file = self.args.recording.file_or_fresh(&format!("session-player-{number}"), &self.world.origin)?;
        let path = file.path().to_owned();
        let mut recorder = file.begin(&self.world.origin, &driver, self.args.recording.full)?;
        let mut captions = Captions::default();
        roster.names.iter().zip(0..).for_each(|(name, player)| captions.set_name(player, name));
        recorder.add_captions(&captions);

        let (mut log, flip_at) = (ProbeLog::new(&self.args.probes), self.args.flip_bit);
        let mut record = |tick: &mut Tick<'_>| {
            if flip_at == Some(tick.state().tick) {
                let x = &mut tick.simulation.state_mut().players[number as usize].body.position.origin.x;
                *x = Fx::from_bits(x.to_bits() ^ 1);
            }
            recorder.observe(tick)
        };
        let (ran, outcome) = match self.controller {
            Controller::Script(script) => {
                let pilot = ScriptPilot::new(&script, driver.simulation(), number, lead);
                let mut session = Session::new(connection, pilot);
                let ran = driver.run(&mut session, &mut [&mut record, &mut log]);
                // The script's own name for its player is not the last word.
                recorder.add_captions(&session.pilot.captions());
                recorder.add_captions(&captions);
                let (failures, cut_short) = (session.pilot.failures().to_vec(), !session.pilot.is_done());
                (ran.map_err(|error| runs::failed("the session", error)), Outcome::of(session, failures, cut_short))
            }
            #[cfg(feature = "window")]
            Controller::Keys(desktop) => {
                let mut session = Session::new(connection, doorstep_session::KeyPilot::new(lead));
                let ran =
                    super::live::play(*desktop, self.world.source, log, &mut session, &mut driver, number, &mut record);
                (ran, Outcome::of(session, Vec::new(), false))
            }
        };
        let desync = matches!(outcome.ending, Some(Ending::Desync { .. }));
        let finished = finish(recorder, desync);
        let wanted = desync || self.args.recording.record.is_some() || self.args.script.is_none();
        let kept = (wanted || fs::remove_file(&path).is_err()).then_some(path);
        ran.and(finished)?;
        self.args.report(&driver, &roster, &outcome, kept, common)
    }
}

impl PlayerArgs {
    fn report(
        &self,
        driver: &Driver,
        roster: &Roster,
        outcome: &Outcome,
        kept: Option<PathBuf>,
        common: &Common,
    ) -> Result<Status> {
        let (state, ending) = (driver.state(), outcome.ending.unwrap_or(Ending::Left));
        let (script, kept) = (self.script.clone().unwrap_or_default(), kept.map(|path| path.display().to_string()));
        outcome
            .failures
            .iter()
            .for_each(|failure| note(format_args!("{}: {failure}", printable(&script.to_string_lossy()))));
        if outcome.cut_short {
            note(format_args!("{}: the session ended before the script did", printable(&script.to_string_lossy())));
        }
        let ok = outcome.failures.is_empty()
            && !outcome.cut_short
            && matches!(ending, Ending::Finished | Ending::HostLeft | Ending::Left);
        let desync = if let Ending::Desync { tick, .. } = ending { Some(tick) } else { None };
        if common.json {
            let departure = |&(player, tick)| json!({ "player": player, "tick": tick });
            say(json!({
                "ok": ok,
                "ticks": state.tick,
                "hash": state.hash().to_string(),
                "player": roster.number,
            "names": roster.names,
            "rules": driver.rules().to_string(),
                "bodies": json::bodies(state),
                "ending": ending.name(),
                "desync": desync.map(|tick| json!({ "tick": tick, "players": ending.dissenters() })),
                "departures": outcome.departures.iter().map(departure).collect::<Value>(),
                "failures": json::failures(&outcome.failures),
                "dropped_datagrams": outcome.dropped,
                "recording": kept,
            }))?;
        } else {
            say(format_args!("{}, hash {}: {ending}", counted(state.tick, "tick"), state.hash()))?;
            kept.iter().try_for_each(|path| say(format_args!("recorded in {}", printable(path))))?;
        }
        if desync.is_some() {
            note(format_args!("{ending}; `doorstep diff` of their recordings names the field"));
        }
        Ok(Status::of(ok))
    }
}

/// No peer gets further than [`MAX_LEAD`] and a few ticks past a desync, which is well within the states that are kept.
fn finish(mut recorder: Recorder<RecordingFile>, desync: bool) -> Result<()> {
    if desync {
        recorder.store_states_around_now();
    }
    Ok(recorder.finish().map(drop)?)
}
