//! `doorstep diff`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use doorstep_io::output::{note, printable, say, say_json};
use doorstep_io::runs::{self, RunFile};
use doorstep_io::worlds::{WorldArgs, WorldLabel};
use doorstep_io::{differences, json};
use doorstep_replay::{Comparison, FieldDifference, distance_apart, state_differences};
use doorstep_sim::State;
use doorstep_sim::replay::{Playback, Recording};
use serde::Serialize;

use crate::commands::shared::{Common, Status};

/// Find the first tick and the fields at which two recordings differ
#[derive(clap::Args)]
pub struct Args {
    /// A recording, or a script
    a: PathBuf,
    /// Another
    b: PathBuf,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Outcome<'a> {
    same: bool,
    worlds: [&'a WorldLabel; 2],
    divergence: Option<Difference<'a>>,
    first_other_input: Option<u32>,
    ticks: [u32; 2],
    /// The distance between the two runs' ends, in metres.
    end_distance: Option<f64>,
}

/// Where the runs first differ, and how if any whole states show that.
#[derive(Serialize)]
struct Difference<'a> {
    #[serde(flatten)]
    first: json::DivergenceJson,
    #[serde(flatten)]
    values: Option<Values<'a>>,
}

/// The fields that differ in the first whole states that do.
#[derive(Serialize)]
struct Values<'a> {
    values_tick: u32,
    values: Vec<FieldJson<'a>>,
}

/// One field, with its value in each run.
#[derive(Serialize)]
struct FieldJson<'a> {
    player: Option<u32>,
    field: &'a str,
    a: &'a str,
    b: &'a str,
}

impl<'a> From<&'a FieldDifference> for FieldJson<'a> {
    fn from(FieldDifference { player, field, values: [a, b], .. }: &'a FieldDifference) -> Self {
        Self { player: *player, field, a, b }
    }
}

/// One of the two runs.
struct Side {
    name: String,
    /// The world and the rules that it was recorded with.
    label: WorldLabel,
    recording: Arc<Recording>,
    /// The run's replay here, if its world is at hand.
    playback: Option<Playback>,
}

impl Side {
    fn open(path: &Path, flags: &WorldArgs) -> Result<Self> {
        // Two recordings may well be of two versions of a world, and then `--world` is right for one at most.
        let own_world = WorldArgs { name: None, ..flags.clone() };
        let run =
            runs::open(path, flags, false).or_else(|error| runs::open(path, &own_world, false).map_err(|_| error));
        let (recording, playback) = match (run, runs::read(path)?) {
            (Ok(run), _) => (run.recording.clone(), Playback::new(run.recording, run.world.source, &mut []).ok()),
            (Err(_), RunFile::Recording(recording)) => (recording.into(), None),
            (Err(error), RunFile::Script(_)) => return Err(error),
        };
        let name = printable(&path.display().to_string());
        runs::truncation(&recording).into_iter().for_each(|lost| note(format_args!("warning: {name}: {lost}")));
        runs::check_has_ticks(&name, &recording)?;
        Ok(Self { name, label: WorldLabel::new(recording.origin(), recording.rules()), recording, playback })
    }

    /// The state that this run's machine had: a stored one, or one that a replay gives while it still agrees.
    fn state(&mut self, tick: u32) -> Option<State> {
        self.recording.stored_state(tick).or_else(|| {
            let playback = self.playback.as_mut().filter(|it| it.divergence().is_none_or(|first| first.tick > tick))?;
            playback.seek(tick, &mut []).ok().map(|()| playback.state().clone())
        })
    }

    /// The last state that is known of it.
    fn last_state(&mut self) -> Option<State> {
        let last_stored = self.recording.stored_ticks().next_back();
        self.state(self.recording.ticks()).or_else(|| self.state(last_stored?))
    }
}

/// The first tick from `first` on whose states are known for both and differ, and how.
fn values(a: &mut Side, b: &mut Side, first: u32) -> Option<(u32, Vec<FieldDifference>)> {
    let shared = a.recording.ticks().min(b.recording.ticks());
    let mut ticks: Vec<_> = a.recording.stored_ticks().chain(b.recording.stored_ticks()).chain([first]).collect();
    ticks.sort_unstable();
    ticks.into_iter().filter(|tick| (first..=shared).contains(tick)).find_map(|tick| {
        Some((tick, state_differences(&a.state(tick)?, &b.state(tick)?))).filter(|(_, found)| !found.is_empty())
    })
}

pub fn run(args: Args, common: &Common) -> Result<Status> {
    let world = &common.world;
    if world.name.is_some() {
        world.open()?;
    }
    let (mut a, mut b) = (Side::open(&args.a, world)?, Side::open(&args.b, world)?);
    let Comparison { divergence, first_other_input, .. } = Comparison::of(&a.recording, &b.recording)?;
    let ticks = [a.recording.ticks(), b.recording.ticks()];
    let values = divergence.as_ref().and_then(|divergence| values(&mut a, &mut b, divergence.tick));
    let ends = a.last_state().zip(b.last_state());
    let apart = ends.as_ref().map(|(a, b)| distance_apart(a, b));
    let same = divergence.is_none() && ticks[0] == ticks[1];

    if common.json {
        let values = values
            .as_ref()
            .map(|(tick, found)| Values { values_tick: *tick, values: found.iter().map(FieldJson::from).collect() });
        let divergence = json::divergence(divergence.as_ref()).map(|first| Difference { first, values });
        say_json(&Outcome {
            same,
            worlds: [&a.label, &b.label],
            divergence,
            first_other_input,
            ticks,
            end_distance: apart.map(|apart| apart.to_f64()),
        })?;
        return Ok(Status::of(same));
    }
    let names = format!("{} and {}", a.name, b.name);
    match &divergence {
        Some(divergence) => say(format_args!("{names} differ from {divergence}"))?,
        None if same => say(format_args!("{names} agree on all {} ticks", ticks[0]))?,
        None => say(format_args!("{names} agree until one ends, at tick {}", ticks[0].min(ticks[1])))?,
    }
    match (&divergence, &values) {
        (Some(first), Some((tick, found))) if first.tick == *tick => differences::lines(found).try_for_each(say)?,
        (_, Some((tick, found))) => {
            say(format_args!("  the first whole states that show it are those of tick {tick}:"))?;
            differences::lines(found).try_for_each(say)?;
        }
        (Some(_), None) => say("  no whole states show it; a mark, or --full, stores them")?,
        (None, None) => {}
    }
    match first_other_input {
        Some(tick) if same => say(format_args!("  their inputs differ from tick {tick}, but to no effect"))?,
        Some(tick) => say(format_args!("  their inputs differ from tick {tick}"))?,
        None if !same => say("  their inputs are the same")?,
        None => {}
    }
    if let Some(((a, b), apart)) = ends.zip(apart)
        && !same
    {
        say(format_args!("  they end {} apart, at ticks {} and {}", differences::length(apart), a.tick, b.tick))?;
    }
    if a.label == b.label {
        say(format_args!("  {}", a.label))?;
    } else {
        [&a, &b].into_iter().try_for_each(|side| say(format_args!("  {}: {}", side.name, side.label)))?;
    }
    Ok(Status::of(same))
}
