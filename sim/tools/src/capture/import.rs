//! Makes a script of a client's play, runs it, and says how closely it follows.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::math::Fx;
use doorstep_physics::motion::{Animation, Animator, Command, HUMAN_TABLE, Move};
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::WorldSource;
use doorstep_physics::tick::{Gait, InputEvent, InputFrame, Start, TICKS_PER_SECOND};
use doorstep_physics::world::{Behaviour, BodySpec, Legs, ObjectId, Position};
use doorstep_replay::{Driver, Flow, Opening, ReportedPosition, RunError, Tick};
use doorstep_script::{Runner, Script};

use super::message::{Keys, MAGIC};
use super::partings::{self, Method, Ours, Parting};
use super::play::{Arrival, Entry, Play};
use super::skills::{estimated_run_rate, jumper, seconds};
use super::timing::{MAX_SILENCE, TimedEntry, on_ticks, ticks_in};
use super::transcript::{DoorStep, Transcript, rounded, tidy};

/// A door of a capture is the world's door that stands nearest, within this many metres.
const SAME_DOOR: Fx = Fx::int(2);
/// A capture is taken to begin in the middle of a run if that follows its first reports, and better by this many metres.
const CLEARLY_BETTER: Fx = Fx::lit("0.25");

/// What to make of a play.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    /// Take up the client's position at every report on the ground, so that errors do not add up.
    pub follow: bool,
    /// The world is the play's [stand-in ground](Play::stand_in_ground). The script then always follows, and marks only
    /// where the client was stopped or deflected.
    pub on_stand_in: bool,
    /// The run rate throughout, in place of the server's.
    pub run_rate: Option<Fx>,
    /// Leave out the reports before this many seconds after the first.
    pub from: Fx,
    /// Leave out the reports after this many seconds.
    pub to: Option<Fx>,
}

/// A position that the client reported, and how our body compares.
#[derive(Clone, Copy, Debug)]
pub struct ComparedReport {
    /// Seconds since the client's first report.
    pub time: Fx,
    /// The tick of the script after which our body should be there.
    pub tick: u32,
    /// The position.
    pub at: Position,
    /// How far our body was from the reported position, in metres. There is none where the script starts, where neither
    /// known keys nor a known order moved the client's body, in a combat stance or on the way to an object, and where
    /// the world has no room for ours.
    pub error: Option<Fx>,
    /// How the two bodies part here, if they do, and how far apart they are.
    pub parting: Option<(Parting, Fx)>,
}

/// A time that the client spent in a combat stance, whose animations Doorstep does not have.
#[derive(Clone, Debug)]
pub struct CombatStretch {
    /// What the stance is called, such as `the magic stance`.
    pub stance: String,
    /// The time of the stretch's first report, in seconds since the client's first.
    pub from: Fx,
    /// The time of the stretch's last report.
    pub to: Fx,
}

/// A play as a script.
#[derive(Debug)]
pub struct Import {
    rules: Rules,
    opening: Opening,
    steps: String,
    on_stand_in: bool,
    /// Every report that the script covers.
    pub reports: Vec<ComparedReport>,
    /// The stretches that are left out of the errors.
    pub combat: Vec<CombatStretch>,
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
        let (epoch, on_stand_in) = (play.entries[0].time, options.on_stand_in);
        let time_of = |entry: &Entry| seconds(entry.time - epoch);
        let first = play.entries.partition_point(|entry| time_of(entry) < options.from);
        let end = play.entries.partition_point(|entry| options.to.is_none_or(|to| time_of(entry) <= to));
        let entries = play.entries.get(first..end).filter(|entries| !entries.is_empty())?;

        let (mut timed, mut warnings) = (on_ticks(entries), Vec::new());
        if options.run_rate.is_some() {
            timed.iter_mut().for_each(|timed| timed.entry.run_rate = None);
        }
        let run_rate = options.run_rate.unwrap_or_else(|| run_rate_at(&play.entries, first, &mut warnings));
        let doors = if on_stand_in { Vec::new() } else { door_steps(play, &timed, &**world, &mut warnings) };
        let known_keys = play.entries[..first].iter().rev().find_map(Entry::keys);
        let keys = Keys { charging: false, ..known_keys.unwrap_or(Keys::NONE) };
        let mut transcript = Transcript {
            reports: &timed,
            doors: &doors,
            body: jumper(entries),
            run_rate: rounded(run_rate, 6),
            method: Method { keys, follows: options.follow || on_stand_in, on_stand_in },
            epoch,
        };
        if known_keys.is_none() {
            transcript.method.keys = keys_at_start(transcript, world);
        }
        warn_of_entries(entries, timed.len(), &mut warnings);

        let mut ours = vec![None; timed.len()];
        if let Err(error) = measure(&transcript, world, &mut ours, progress) {
            warnings.push(format!("the script cannot be run to its end in this world: {error}"));
        }
        let unmeasured = timed.iter().zip(&ours).filter(|(timed, ours)| timed.is_compared && ours.is_none()).count();
        if unmeasured > 0 {
            warnings
                .push(format!("reports that are not compared, since our body could not be put there: {unmeasured}"));
        }
        let comparisons = partings::compare(&timed, &ours, transcript.method);
        let reports = timed.iter().zip(&comparisons).map(|(TimedEntry { tick, entry, .. }, it)| ComparedReport {
            time: time_of(entry),
            tick: *tick,
            at: entry.report.at,
            error: it.distance.filter(|_| !entry.is_rough()),
            parting: it.parting.zip(it.distance),
        });
        let in_combat = entries.chunk_by(|one, other| one.stance == other.stance).filter(|run| run[0].in_combat());
        let combat = in_combat.map(|run| CombatStretch {
            stance: if run[0].stance == MAGIC { "the magic stance" } else { "a weapon's stance" }.into(),
            from: time_of(&run[0]),
            to: time_of(&run[run.len() - 1]),
        });
        Some(Self {
            rules: world.rules(),
            opening: opening(&transcript, &**world),
            steps: transcript.steps(&comparisons),
            on_stand_in,
            reports: reports.collect(),
            combat: combat.collect(),
            warnings,
        })
    }

    /// The mean of the errors that there are, in metres.
    pub fn mean_error(&self) -> Option<Fx> {
        mean(self.reports.iter().filter_map(|report| report.error))
    }

    /// The largest error, in metres.
    pub fn max_error(&self) -> Option<Fx> {
        self.reports.iter().filter_map(|report| report.error).max()
    }

    /// The text of the script, which asks for `world`.
    pub fn script(&self, world: Option<String>) -> String {
        let rules = if self.rules == Rules::ORIGINAL { "original".into() } else { self.rules.to_string() };
        let about = "# Play of the original client, from a capture. Times count from its first report.";
        let ground = if self.on_stand_in { "# Its world is stand-in ground, with no walls.\n" } else { "" };
        format!("{about}\n{ground}rules {rules}\n{}\n{}", first_lines(&self.opening, world), self.steps)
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
        let rate = estimated_run_rate(entries).map_or(Fx::ONE, |rate| rounded(rate, 3));
        if entries.iter().filter_map(Entry::keys).any(|keys| keys.run && keys.axes[..2] != [0, 0]) {
            warnings
                .push(format!("the server does not say how fast the player runs; the run rate {rate:.2} is a guess"));
        }
        rate
    })
}

fn warn_of_entries(entries: &[Entry], kept: usize, warnings: &mut Vec<String>) {
    let count = |arrival| entries.iter().filter(|entry| entry.arrival == arrival).count();
    let silences = entries.windows(2).filter(|pair| pair[1].time - pair[0].time > MAX_SILENCE).count();
    let counts = [
        ("reports that are left out, since a script can be no longer", entries.len() - kept),
        ("silences that are cut to ten minutes", silences),
        ("reports that came out of order, whose times are not known", count(Arrival::UnknownTime)),
        ("reports before the first change of keys", count(Arrival::UnknownKeys)),
    ];
    warnings.extend(counts.into_iter().filter(|&(_, count)| count > 0).map(|(what, count)| format!("{what}: {count}")));
}

/// The changes of the doors that the world has too.
fn door_steps(play: &Play, timed: &[TimedEntry], world: &dyn WorldSource, warnings: &mut Vec<String>) -> Vec<DoorStep> {
    let (mut steps, mut known) = (Vec::new(), BTreeMap::new());
    for change in &play.doors {
        let report = timed.partition_point(|timed| timed.entry.time < change.time);
        let Some(next) = timed.get(report) else { break };
        let door = *known.entry((change.at.cell, change.at.origin)).or_insert_with(|| door_at(world, &change.at));
        let ticks_before = ticks_in(next.entry.time - change.time);
        steps.extend(door.map(|door| DoorStep { report, ticks_before, door, open: change.open }));
    }
    let lacking = known.values().filter(|door| door.is_none()).count();
    if lacking > 0 {
        warnings.push(format!("doors of the capture that this world does not have: {lacking}"));
    }
    steps
}

fn door_at(world: &dyn WorldSource, at: &Position) -> Option<ObjectId> {
    let landblock = world.landblock(at.cell.landblock())?;
    let doors = landblock.objects().filter(|object| matches!(object.behaviour, Behaviour::Door { .. }));
    let (distance, nearest) = doors.map(|door| ((door.origin() - at.origin).length(), door.id)).min()?;
    (distance <= SAME_DOOR).then_some(nearest)
}

/// The keys that were down when the capture began. Whether the forward key was shows only in where the body went next.
fn keys_at_start(transcript: Transcript<'_>, world: &Arc<dyn WorldSource>) -> Keys {
    let mut with_keys = transcript.reports.iter().enumerate();
    let Some((first, keys)) = with_keys.find_map(|(index, timed)| Some((index, timed.entry.keys()?))) else {
        return Keys::NONE;
    };
    let reports = &transcript.reports[..transcript.reports.len().min(first + 3)];
    let error_with = |keys| {
        // Following would make up for a wrong start at the first report, and so hide most of the evidence.
        let (method, mut ours) = (Method { keys, follows: false, ..transcript.method }, vec![None; reports.len()]);
        measure(&Transcript { reports, method, ..transcript }, world, &mut ours, &mut |_, _| {}).ok()?;
        mean(partings::compare(reports, &ours, method).iter().filter_map(|comparison| comparison.distance))
    };
    let going = Keys { axes: [InputFrame::FULL, 0, 0], charging: false, ..keys };
    let is_better =
        |(from_rest, under_way)| under_way <= ReportedPosition::APART && under_way + CLEARLY_BETTER < from_rest;
    if error_with(Keys::NONE).zip(error_with(going)).is_some_and(is_better) { going } else { Keys::NONE }
}

/// The body at the first report. If it goes forward already, its legs are in full stride.
fn opening(transcript: &Transcript<'_>, world: &dyn WorldSource) -> Opening {
    let (mut animation, keys) = (Animation::new(HUMAN_TABLE), transcript.method.keys);
    if keys.axes[0] == InputFrame::FULL
        && let Ok(table) = world.motion_table(HUMAN_TABLE)
    {
        let (command, speed) = if keys.run { (Command::Run, transcript.run_rate) } else { (Command::Walk, Fx::ONE) };
        let mut animator = Animator::new(&mut animation, &table, world.rules());
        animator.set_keys([Some(Move { command, speed }), None, None]);
        for _ in 0..2 * TICKS_PER_SECOND {
            animator.advance();
        }
    }
    let start = Start::Spawn(tidy(transcript.reports[0].entry.report.at));
    let mut opening = Opening::solo(BodySpec { gait: Gait::Animated(animation.table), ..transcript.body }, start);
    opening.players[0].legs = Legs { animation: Some(animation) };
    opening.players[0].run_rate = transcript.run_rate;
    opening
}

/// Runs the very steps that will be written, and notes in `ours` where our body is at each report that is compared.
fn measure(
    transcript: &Transcript<'_>,
    world: &Arc<dyn WorldSource>,
    ours: &mut [Option<Ours>],
    progress: &mut dyn FnMut(u32, u32),
) -> Result<(), RunError> {
    let opening = opening(transcript, &**world);
    let script = Script::parse("the script", &(first_lines(&opening, None) + &transcript.steps(&[])))?;
    let reports = transcript.reports;
    let mut compared = (0..reports.len()).filter(|&index| reports[index].is_compared);
    let (mut from, mut stayed_grounded, mut is_lost) = (reports[0].entry.report.at, true, false);
    let mut observer = |tick: &mut Tick<'_>| {
        let (position, events) = (tick.before.players[0].body.position, &tick.inputs[0].events);
        let mut begins_stretch_at = None;
        for (_, index) in tick.reported(0).zip(&mut compared) {
            ours[index] = (!is_lost).then_some(Ours { position, from, stayed_grounded });
            begins_stretch_at = Some(position);
        }
        if let Some(placed) = tick.simulation.reports()[0].placed {
            is_lost = !placed;
            begins_stretch_at = events.iter().rev().find_map(|event| match event {
                InputEvent::Correct(at) | InputEvent::Teleport(at) => Some(*at),
                _ => None,
            });
        }
        if let Some(at) = begins_stretch_at {
            (from, stayed_grounded) = (at, true);
        }
        stayed_grounded &= tick.state().players[0].body.is_grounded();
        progress(tick.state().tick, reports[reports.len() - 1].tick);
        Ok(Flow::Continue)
    };
    Driver::new(world.clone(), &opening)?.run(&mut Runner::new(&script), &mut [&mut observer])
}
