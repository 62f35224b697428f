//! Makes a script of a client's play, runs it, and says how closely it follows.

use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::motion::{Animation, Animator, Command, HUMAN_TABLE, Move};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::{Gait, InputFrame, Start, TICKS_PER_SECOND};
use doorstep_physics::world::{EntityId, EntityKind, Position};

use super::message::{Keys, PEACE};
use super::play::{Arrival, Entry, Play};
use super::skills::{estimated_run_rate, jumper, seconds};
use super::walk::{Beat, MAX_SILENCE, Swing, Verdict, Walk, beats, rounded, ticks_in, tidy};
use doorstep_replay::{Driver, Flow, Opening, RunError, Tick};
use doorstep_script::{Runner, Script};

const APART: Fx = doorstep_replay::ReportedPosition::APART;
/// A door of a capture is the world's door that stands nearest, within this many metres.
const SAME_DOOR: Fx = Fx::int(2);
/// A capture is taken to begin in the middle of a run if that follows its first reports, and better by this many metres.
const CLEARLY_BETTER: Fx = Fx::lit("0.25");

/// What to make of a play.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    /// Take up the client's position at every report on the ground, so that errors do not add up.
    pub follow: bool,
    /// The run rate throughout, in place of the server's.
    pub run_rate: Option<Fx>,
    /// Leave out the reports before this many seconds after the first.
    pub from: Fx,
    /// Leave out those after this many.
    pub to: Option<Fx>,
}

/// A position that the client reported.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// Seconds since its first report.
    pub time: Fx,
    /// The tick of the script after which ours should be there.
    pub tick: u32,
    /// The position.
    pub at: Position,
    /// How far ours was from it, in metres. There is none where the script starts, where something other than known
    /// keys moved the client's body, and where the world has no room for ours.
    pub error: Option<Fx>,
    /// It is further than half a metre, and was not just before.
    pub parts: bool,
}

/// A play as a script.
#[derive(Debug)]
pub struct Import {
    rules: Rules,
    opening: Opening,
    steps: String,
    /// Every report that the script covers.
    pub sightings: Vec<Sighting>,
    /// What was guessed, left out or could not be done.
    pub warnings: Vec<String>,
}

impl Import {
    /// The script for `play`, measured in `world` under that one's rules, unless no report is within the times asked for.
    /// `progress` hears how many ticks have been run, and of how many.
    pub fn new(
        play: &Play,
        world: &Arc<dyn WorldSource>,
        options: &ImportOptions,
        progress: &mut dyn FnMut(u32, u32),
    ) -> Option<Self> {
        let epoch = play.entries[0].time;
        let time_of = |entry: &Entry| seconds(entry.time - epoch);
        let first = play.entries.partition_point(|entry| time_of(entry) < options.from);
        let end = play.entries.partition_point(|entry| options.to.is_none_or(|to| time_of(entry) <= to));
        let entries = play.entries.get(first..end).filter(|entries| !entries.is_empty())?;

        let (mut beats, mut warnings) = (beats(entries), Vec::new());
        if options.run_rate.is_some() {
            beats.iter_mut().for_each(|beat| beat.entry.run_rate = None);
        }
        let run_rate = options.run_rate.unwrap_or_else(|| run_rate_at(&play.entries, first, &mut warnings));
        let swings = swings(play, &beats, &**world, &mut warnings);
        let keys = play.entries[..first].iter().rev().find_map(Entry::keys);
        let mut walk = Walk {
            beats: &beats,
            swings: &swings,
            body: jumper(entries),
            keys: Keys { charging: false, ..keys.unwrap_or(Keys::NONE) },
            run_rate: rounded(run_rate, 6),
            follow: options.follow,
            epoch,
        };
        if keys.is_none() {
            walk.keys = keys_at_start(walk, world);
        }
        warn_of_entries(entries, beats.len(), &mut warnings);

        let mut verdicts = Vec::new();
        if let Err(error) = measure(&walk, world, &mut verdicts, progress) {
            warnings.push(format!("the script cannot be run to its end in this world: {error}"));
        }
        verdicts.resize(beats.len(), Verdict::default());
        let unmeasured =
            beats.iter().zip(&verdicts).filter(|(beat, it)| beat.is_compared && it.error.is_none()).count();
        if unmeasured > 0 {
            warnings
                .push(format!("reports that are not compared, since our body could not be put there: {unmeasured}"));
        }
        let sightings = beats.iter().zip(&verdicts).map(|(Beat { tick, entry, .. }, &Verdict { error, parts })| {
            Sighting { time: time_of(entry), tick: *tick, at: entry.report.at, error, parts }
        });
        let (opening, steps) = (opening(&walk, &**world), walk.steps(&verdicts));
        Some(Self { rules: world.rules(), opening, steps, sightings: sightings.collect(), warnings })
    }

    /// The mean of the errors that there are, in metres.
    pub fn mean_error(&self) -> Option<Fx> {
        mean(self.sightings.iter().filter_map(|sighting| sighting.error))
    }

    /// The largest of them.
    pub fn max_error(&self) -> Option<Fx> {
        self.sightings.iter().filter_map(|sighting| sighting.error).max()
    }

    /// The text of the script, which asks for `world`.
    pub fn script(&self, world: Option<String>) -> String {
        let rules = if self.rules == Rules::ORIGINAL { "original".into() } else { self.rules.to_string() };
        let about = "# Play of the original client, from a capture. Times count from its first report.";
        format!("{about}\nrules {rules}\n{}\n{}", first_lines(&self.opening, world), self.steps)
    }
}

fn first_lines(opening: &Opening, world: Option<String>) -> String {
    let mut script = Script::of_inputs(opening, &[]);
    script.world = world;
    script.to_string()
}

fn mean(values: impl Iterator<Item = Fx>) -> Option<Fx> {
    let (sum, count) = values.fold((0, 0), |(sum, count), value| (sum + i128::from(value.to_bits()), count + 1));
    sum.checked_div(count).map(|bits: i128| Fx::from_bits(bits as i64))
}

/// The last rate that the server gave up to entry number `first`, or else the first that it gave, or else a guess.
fn run_rate_at(entries: &[Entry], first: usize, warnings: &mut Vec<String>) -> Fx {
    let (earlier, later) = entries.split_at(first + 1);
    earlier.iter().rev().chain(later).find_map(|entry| entry.run_rate).unwrap_or_else(|| {
        let rate = estimated_run_rate(entries).unwrap_or(Fx::ONE);
        if entries.iter().filter_map(Entry::keys).any(|keys| keys.run && keys.axes[..2] != [0, 0]) {
            warnings
                .push(format!("the server does not say how fast the player runs; the run rate {rate:.2} is a guess"));
        }
        rate
    })
}

fn warn_of_entries(entries: &[Entry], kept: usize, warnings: &mut Vec<String>) {
    let count = |test: fn(&Entry) -> bool| entries.iter().filter(|entry| test(entry)).count();
    let silences = entries.windows(2).filter(|pair| pair[1].time - pair[0].time > MAX_SILENCE).count();
    let counts = [
        ("reports that are left out, since a script can be no longer", entries.len() - kept),
        ("silences that are cut to ten minutes", silences),
        ("reports that came out of order, whose times are not known", count(|it| it.arrival == Arrival::UnknownTime)),
        ("reports before the first change of keys", count(|it| it.arrival == Arrival::UnknownKeys)),
        (
            "changes of keys in a combat stance, which are played as if out of combat",
            count(|it| it.keys().is_some_and(|keys| keys.stance != PEACE)),
        ),
    ];
    warnings.extend(counts.into_iter().filter(|&(_, count)| count > 0).map(|(what, count)| format!("{what}: {count}")));
}

/// The changes of the doors that the world has too.
fn swings(play: &Play, beats: &[Beat], world: &dyn WorldSource, warnings: &mut Vec<String>) -> Vec<Swing> {
    let (mut swings, mut known) = (Vec::new(), std::collections::BTreeMap::new());
    for change in &play.doors {
        let beat = beats.partition_point(|beat| beat.entry.time < change.time);
        let Some(next) = beats.get(beat) else { break };
        let door = *known.entry((change.at.cell, change.at.origin)).or_insert_with(|| door_at(world, &change.at));
        let ticks_before = ticks_in(next.entry.time - change.time);
        swings.extend(door.map(|door| Swing { beat, ticks_before, door, open: change.open }));
    }
    let lacking = known.values().filter(|door| door.is_none()).count();
    if lacking > 0 {
        warnings.push(format!("doors of the capture that this world does not have: {lacking}"));
    }
    swings
}

fn door_at(world: &dyn WorldSource, at: &Position) -> Option<EntityId> {
    let landblock = world.landblock(at.cell.landblock())?;
    let doors = landblock.objects().filter(|entity| matches!(entity.behaviour, EntityKind::Door { .. }));
    let (distance, nearest) = doors.map(|door| ((door.origin() - at.origin).length(), door.id)).min()?;
    (distance <= SAME_DOOR).then_some(nearest)
}

/// Whether the forward key was down when the capture began shows only in where the body went next.
fn keys_at_start(walk: Walk<'_>, world: &Arc<dyn WorldSource>) -> Keys {
    let Some((first, keys)) = walk.beats.iter().enumerate().find_map(|(index, beat)| Some((index, beat.entry.keys()?)))
    else {
        return Keys::NONE;
    };
    let beats = &walk.beats[..walk.beats.len().min(first + 3)];
    let error_with = |keys| {
        let mut verdicts = Vec::new();
        measure(&Walk { beats, keys, ..walk }, world, &mut verdicts, &mut |_, _| {}).ok()?;
        mean(verdicts.iter().filter_map(|verdict| verdict.error))
    };
    let going = Keys { axes: [InputFrame::FULL, 0, 0], charging: false, ..keys };
    match (error_with(Keys::NONE), error_with(going)) {
        (Some(from_rest), Some(under_way)) if under_way <= APART && under_way + CLEARLY_BETTER < from_rest => going,
        _ => Keys::NONE,
    }
}

/// The body at the first report. If it goes forward already, its legs are in full stride.
fn opening(walk: &Walk<'_>, world: &dyn WorldSource) -> Opening {
    let mut animation = Animation::new(HUMAN_TABLE);
    if walk.keys.axes[0] == InputFrame::FULL
        && let Ok(table) = world.motion_table(HUMAN_TABLE)
    {
        let (command, speed) = if walk.keys.run { (Command::Run, walk.run_rate) } else { (Command::Walk, Fx::ONE) };
        let mut animator = Animator::new(&mut animation, &table, world.rules());
        animator.set_keys([Some(Move { command, speed }), None, None]);
        for _ in 0..2 * TICKS_PER_SECOND {
            animator.advance();
        }
    }
    let start = Start::Spawn(tidy(walk.beats[0].entry.report.at));
    let mut opening = Opening::solo(walk.body, start).with_gait(Gait { animation: Some(animation) });
    opening.players[0].run_rate = walk.run_rate;
    opening
}

/// Runs the very steps that will be written, and adds a verdict for each beat up to the last that it comes to.
fn measure(
    walk: &Walk<'_>,
    world: &Arc<dyn WorldSource>,
    verdicts: &mut Vec<Verdict>,
    progress: &mut dyn FnMut(u32, u32),
) -> Result<(), RunError> {
    let opening = opening(walk, &**world);
    let script = Script::parse("the script", &(first_lines(&opening, None) + &walk.steps(&[])))?;
    let ticks = walk.beats.last().map_or(0, |beat| beat.tick);
    let mut compared = (0..walk.beats.len()).filter(|&index| walk.beats[index].is_compared);
    let (mut is_apart, mut is_lost) = (false, false);
    let mut judge = |tick: &mut Tick<'_>| {
        for ((_, error), index) in tick.reported(0).zip(&mut compared) {
            if !is_lost {
                verdicts.resize(index, Verdict::default());
                verdicts.push(Verdict { error: Some(error), parts: error > APART && !is_apart });
                is_apart = error > APART;
            }
        }
        if let Some(placed) = tick.simulation.reports()[0].placed {
            (is_apart, is_lost) = (false, !placed);
        }
        progress(tick.state().tick, ticks);
        Ok(Flow::Continue)
    };
    Driver::new(world.clone(), &opening)?.run(&mut Runner::new(&script), &mut [&mut judge])
}
