//! `doorstep run`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use doorstep_io::other_rules::{ChecksJson, UnderMended};
use doorstep_io::output::{note, printable, say};
use doorstep_io::probing::{ProbeArgs, ProbeLog};
use doorstep_io::recordings::RecordArgs;
use doorstep_io::{interrupt, json, recordings, runs, warnings};
use doorstep_script::Runner;
use doorstep_sim::State;
use doorstep_tools::diagnose::counted;
use serde::Serialize;

use crate::commands::shared::checking::{Check, CheckArgs, Checked};
use crate::commands::shared::{Common, Status};

/// Run a walk script with no window
#[derive(clap::Args)]
pub struct Args {
    /// The script
    script: PathBuf,
    #[command(flatten)]
    recording: RecordArgs,
    #[command(flatten)]
    probes: ProbeArgs,
    #[command(flatten)]
    check: CheckArgs,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome {
    ok: bool,
    ticks: u32,
    hash: String,
    bodies: Vec<json::PlayerJson>,
    /// How many lines of `expect` and `always` were tested.
    expectations: usize,
    /// With `--check`, on how many ticks there was a player to check.
    ticks_checked: Option<u32>,
    #[serde(flatten)]
    checks: ChecksJson,
    failures: Vec<json::FailureJson>,
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let name = printable(&args.script.display().to_string());
    let (script, world) = runs::open_script(&args.script, &common.world)?;
    let mut check = args.check.begin(&world);
    let mut driver = script.start(world.source.clone())?;
    runs::check_spawns(&name, &driver)?;
    let mut recorder = args.recording.begin(&world.origin, &driver)?;
    let mut runner = Runner::new(&script);
    warnings::of_start(&name, &*world.source, &driver);
    let (mut log, mut teleports) = (ProbeLog::new(&args.probes), warnings::of_teleports(&name));
    let mut stop = args.recording.stop_on_interrupt();
    let ran = driver.run(&mut runner, &mut [&mut log, &mut recorder, &mut check, &mut teleports, &mut stop]);
    recorder.iter_mut().for_each(|recorder| recorder.add_captions(&runner.captions()));
    // The ticks up to an error are worth keeping.
    let finished = recorder.map(recordings::finish).transpose();
    if let (Err(_), Ok(_), Some(path)) = (&ran, &finished, &args.recording.record) {
        note(printable(&format!("{}: it holds the ticks before the error", path.display())));
    }
    ran.map_err(|error| runs::failed(&name, error))?;
    finished?;
    drop(stop);
    ensure!(!interrupt::is_requested(), "{name}: interrupted; the recording ends at tick {}", driver.state().tick);
    let Checked { ticks: ticks_checked, finding, near_trap } = Check::conclude(check, &name)?;

    let (state, failures) = (driver.state(), runner.failures());
    failures.iter().for_each(|failure| note(format_args!("{name}: {failure}")));
    finding.iter().for_each(|finding| note(format_args!("{name}: {finding}")));
    near_trap.iter().for_each(|near_trap| note(format_args!("{name}: tick {}: {near_trap}", near_trap.tick)));
    let (label, mut under_mended) = (world.label(), None);
    if (finding.is_some() || near_trap.is_some()) && world.rules().is_original() {
        under_mended = UnderMended::of(&runs::perform(name.clone(), &script, world)?)?;
        under_mended.iter().for_each(note);
    }
    let (ok, expectations) = (failures.is_empty() && finding.is_none(), runner.expectations_tested());
    if common.json {
        say(label.on(Outcome {
            ok,
            ticks: state.tick,
            hash: state.hash().to_string(),
            bodies: json::bodies(state),
            expectations,
            ticks_checked,
            checks: ChecksJson::new(finding.as_ref(), near_trap.as_ref(), under_mended.as_ref()),
            failures: json::failures(failures),
        })?)?;
    } else {
        say(format_args!("{}, hash {}", counted(state.tick, "tick"), state.hash()))?;
        describe_bodies(state).try_for_each(say)?;
        let invariants = ticks_checked.map(|ticks| format!(", and the invariants on {}", counted(ticks, "tick")));
        let expectations = counted(expectations as u64, "expectation");
        say(format_args!("tested {expectations}{}; {label}", invariants.unwrap_or_default()))?;
    }
    Ok(Status::of(ok))
}

/// A line for each player, with a location that can be pasted.
fn describe_bodies(state: &State) -> impl Iterator<Item = String> {
    state.players.iter().enumerate().map(|(number, player)| match (player.present, player.body.is_grounded()) {
        (false, _) => format!("player {number}: not in the world"),
        (true, true) => format!("player {number}: grounded at {}", player.body.position),
        (true, false) => format!("player {number}: airborne at {}", player.body.position),
    })
}
