//! What `host` and `join` share: the flags about this peer's own player, and playing.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use doorstep_io::output::{note, say_json};
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::worlds::{OpenWorld, WorldLabel};
use doorstep_io::{files, interrupt, runs};
use doorstep_script::Script;
use doorstep_session::session::{Session, wait_for_players};
use doorstep_session::udp::Connection;
use doorstep_session::{Entry, MAX_CODE_BYTES, MAX_LEAD, MAX_NAME_BYTES, MAX_OPENING_BYTES, ScriptPilot};
#[cfg(feature = "window")]
use doorstep_sim::BodySpec;
use doorstep_sim::Position;
#[cfg(feature = "window")]
use doorstep_window::{Desktop, Run, WindowArgs};
use serde::Serialize;

use super::outcome::Outcome;
use super::record::Record;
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

/// What `--json` prints if the window is closed in the lobby.
#[derive(Serialize)]
struct NeverBegan {
    ok: bool,
    ticks: u32,
    hash: (),
    ending: &'static str,
    recording: (),
}

/// This peer's player, with everything checked that can be before others depend on it.
pub struct Player {
    args: PlayerArgs,
    controller: Controller,
    pub world: OpenWorld,
    pub entry: Entry,
}

/// What makes the player's input.
enum Controller {
    Script(Script),
    #[cfg(feature = "window")]
    Keys(Box<Desktop>),
}

impl Player {
    pub fn prepare(args: PlayerArgs, common: &Common) -> Result<Self> {
        let (controller, world, opening) = match &args.script {
            Some(path) => {
                let name = path.display();
                let (mut script, world) = runs::open_script(path, &common.world)?;
                ensure!(script.players() == 1, "{name}: a peer plays one player, and this has {}", script.players());
                if let Some(line) = script.first_command_line() {
                    anyhow::bail!(
                        "{name}: line {line}: peers send only their players' inputs, so none can add or change objects"
                    );
                }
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
                let opening =
                    world.spawn(BodySpec { gait: args.gait.into(), ..BodySpec::default() }, args.at)?.opening().clone();
                (Controller::Keys(Box::new(crate::commands::desktop::connect(&args.window, common)?)), world, opening)
            }
            #[cfg(not(feature = "window"))]
            None => anyhow::bail!("this build has no window; pass --script"),
        };
        // The file is made only once the session begins, so that a refusal leaves none.
        if let Some(path) = &args.recording.record {
            files::check_writable(path, args.recording.force)?;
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

    /// How many ticks ahead a guest offers its frames. A script feels no delay, so it takes the most.
    pub fn lead(&self, delay: u32) -> u32 {
        if self.args.script.is_some() { MAX_LEAD } else { delay + 1 }
    }

    /// Waits for the others, plays with offers for `lead` ticks, and prints how it ended.
    #[cfg_attr(not(feature = "window"), expect(unused_variables, reason = "only the window names the host"))]
    pub fn play(self, mut connection: Connection, host: SocketAddr, lead: u32, common: &Common) -> Result<Status> {
        let Self { args, controller, world, entry } = self;
        let begin = |roster| Record::begin(roster, &world, &args.recording, args.flip_bit);
        let _deferral = interrupt::defer();
        let mut log = ProbeLog::new(&args.probes);
        let (begun, outcome) = match controller {
            Controller::Script(script) => {
                let (mut driver, mut record) = begin(wait_for_players(&mut connection)?)
                    .inspect_err(|_| connection.peer.note_recording_failure())?;
                let pilot = ScriptPilot::new(&script, driver.simulation(), record.roster.number, lead);
                let mut session = Session::new(connection, pilot);
                let ran = driver.run(&mut session, &mut [&mut record, &mut log]);
                if record.has_failed {
                    session.connection.peer.note_recording_failure();
                }
                record.add_captions(session.pilot.captions());
                let (failures, cut_short) = (session.pilot.failures().to_vec(), !session.pilot.is_done());
                let mut outcome = Outcome::of(session);
                (outcome.failures, outcome.cut_short) = (failures, cut_short);
                (Some((driver, record)), ran.map(|()| outcome).map_err(|error| runs::failed("the session", error)))
            }
            #[cfg(feature = "window")]
            Controller::Keys(desktop) => {
                let session = Session::new(connection, doorstep_session::KeyPilot::new(lead));
                let preview = doorstep_replay::Driver::new(world.source.clone(), &entry.opening)?;
                let mut live = super::live::Live::new(session, host, preview, &begin);
                let shown = desktop.show(world.source.clone(), Run::Shared(&mut live), log, None);
                let (begun, outcome) = live.close();
                (begun, shown.and(outcome))
            }
        };
        let Some((driver, record)) = begun else {
            let ending = outcome?.ending;
            if common.json {
                say_json(&NeverBegan { ok: true, ticks: 0, hash: (), ending: ending.name(), recording: () })?;
            }
            note("the window was closed before the session began");
            return Ok(Status::Passed);
        };
        let desync = outcome.as_ref().is_ok_and(|outcome| outcome.desync().is_some());
        let (roster, path) = (record.roster.clone(), record.path.clone());
        let finished = record.finish(desync);
        let wanted = desync || args.recording.record.is_some() || args.script.is_none();
        let kept = wanted || fs::remove_file(&path).is_err();
        let outcome = outcome?;
        finished?;
        args.script.iter().for_each(|script| outcome.report_script_failures(script));
        outcome.print(
            &driver,
            &WorldLabel::new(&world.origin, driver.rules()),
            &roster,
            kept.then_some(&path),
            common.json,
        )
    }
}
