//! The text of a snapshot: a line for each thing that happened, a few poses between, and the hashes.

use doorstep_io::output::printable;
use doorstep_replay::{ObjectTracker, TrackEvent, TrackEventKind};
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{
    Body, ObjectId, Owner, ParseRulesError, Position, Rules, Simulation, State, TICKS_PER_SECOND, WorldSource,
};

/// Poses are a second apart, or as many seconds as keep them within this number.
const MAX_POSES: u32 = 16;
/// Events beyond this number are only counted.
const MAX_EVENTS: usize = 150;

/// What a sampled pose is called, and the last one.
pub const POSE: &str = "is";
pub const END: &str = "ends";
/// What a change of cell is called.
pub const ENTERS: &str = "enters";

/// How the line that names the rules begins. It is the first, and a snapshot of version 1 has none.
const RULES: &str = "rules ";

/// The rules that a snapshot was taken under.
pub fn rules_of(snapshot: &str) -> Result<Rules, ParseRulesError> {
    snapshot.lines().next().and_then(|line| line.strip_prefix(RULES)).unwrap_or("1").parse()
}

/// What a snapshot says of the run itself.
pub fn without_rules(snapshot: &str) -> &str {
    snapshot.strip_prefix(RULES).and_then(|rest| rest.split_once('\n')).map_or(snapshot, |(_, rest)| rest)
}

/// A line of a snapshot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub tick: u32,
    /// What happened, after the player's number if there are several.
    pub what: String,
    pub position: Position,
}

impl Row {
    fn text(&self) -> String {
        let Position { cell, origin, .. } = self.position;
        format!("{:<5} {:<36} {cell} [{:.3} {:.3} {:.3}]", self.tick, self.what, origin.x, origin.y, origin.z)
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (tick, rest) = line.split_once(' ')?;
        let (what, _) = rest.rsplit_once(" 0x")?;
        Some(Self { tick: tick.parse().ok()?, what: what.trim().into(), position: rest.parse().ok()? })
    }
}

/// Whether `snapshot` is of the run whose ticks have this hash.
pub fn has_hash_of_all_ticks(snapshot: &str, hash: u64) -> bool {
    snapshot.ends_with(&format!("of all ticks {hash:016x}"))
}

/// An observer that keeps the bodies of evenly spaced ticks. It doubles the spacing whenever there would be too many.
pub struct PoseSampler {
    interval: u32,
    /// The tick, the player and the body.
    poses: Vec<(u32, u32, Body)>,
}

impl Default for PoseSampler {
    fn default() -> Self {
        Self { interval: TICKS_PER_SECOND, poses: Vec::new() }
    }
}

fn poses_of(state: &State) -> impl Iterator<Item = (u32, u32, Body)> {
    let present = state.players.iter().zip(0..).filter(|(player, _)| player.present);
    present.map(|(player, number)| (state.tick, number, player.body))
}

impl Observer for PoseSampler {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let state = simulation.state();
        if state.tick > self.interval * MAX_POSES {
            self.interval *= 2;
            self.poses.retain(|(tick, ..)| tick.is_multiple_of(self.interval));
        }
        if state.tick.is_multiple_of(self.interval) {
            self.poses.extend(poses_of(state));
        }
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.begin(tick.simulation)
    }
}

/// The snapshot of a run that has ended in the state `end`.
pub fn write(
    world: &dyn WorldSource,
    events: &[TrackEvent],
    objects: &ObjectTracker,
    sampler: &PoseSampler,
    end: &State,
    all_ticks: u64,
) -> String {
    let row = |tick, player: u32, what: String, position| Row {
        tick,
        what: if end.players.len() > 1 { format!("p{player} {what}") } else { what },
        position,
    };
    let pose = |verb, (tick, player, body): (u32, u32, Body)| {
        let footing = if body.is_grounded() { "grounded" } else { "airborne" };
        row(tick, player, format!("{verb} {footing}, facing {:.1}", body.position.heading.to_degrees()), body.position)
    };
    let name = |id| name_of(id, world, objects);
    let listed = events.iter().take(MAX_EVENTS);
    let mut rows: Vec<_> =
        listed.map(|it| row(it.tick, it.id.player().unwrap_or_default(), words(it.kind, &name), it.position)).collect();
    // A command acts after its tick, and so after the pose of that tick.
    let commands = objects.commands().iter().take(MAX_EVENTS).map(|command| Row {
        tick: command.tick,
        what: format!("{} {}", command.verb, name(command.object)),
        position: command.position,
    });
    let mut latest = vec![None; end.players.len()];
    for &sample @ (tick, player, body) in &sampler.poses {
        // A body that stands still needs no second line.
        if tick < end.tick && latest[player as usize] != Some(body) {
            rows.push(pose(POSE, sample));
        }
        latest[player as usize] = Some(body);
    }
    rows.extend(poses_of(end).map(|sample| pose(END, sample)));
    rows.extend(commands);
    rows.sort_by_key(|row| row.tick);

    let mut lines = Vec::new();
    if world.rules().version() > 1 {
        lines.push(format!("{RULES}{}", world.rules()));
    }
    lines.extend(rows.iter().map(Row::text));
    if let Some(first) = events.get(MAX_EVENTS) {
        let more = events.len() - MAX_EVENTS;
        lines.push(format!("and {more} more happenings, from tick {} on", first.tick));
    }
    lines.push(format!("final hash {}, of all ticks {all_ticks:016x}", end.hash()));
    lines.join("\n")
}

/// An object's name in quotation marks, or else its id.
fn name_of(id: ObjectId, world: &dyn WorldSource, objects: &ObjectTracker) -> String {
    if let Some(number) = id.player() {
        return format!("player {number}");
    }
    let first = || Some(world.landblock(world.homes().of(id))?.first_object(id)?.object.name().to_owned());
    let name = objects.name_of(id).map(str::to_owned).or_else(first);
    name.map_or(id.to_string(), |name| format!("\"{}\"", printable(&name)))
}

fn words(kind: TrackEventKind, name: &impl Fn(ObjectId) -> String) -> String {
    match kind {
        TrackEventKind::Joined => "joins".into(),
        TrackEventKind::Left => "leaves".into(),
        TrackEventKind::Teleported => "teleports".into(),
        TrackEventKind::FoundNoRoom => "finds no room".into(),
        TrackEventKind::ChangedCell(_) => ENTERS.into(),
        TrackEventKind::Jumped => "jumps".into(),
        TrackEventKind::Fell => "falls".into(),
        TrackEventKind::Landed => "lands".into(),
        TrackEventKind::Blocked(None) => "blocked".into(),
        TrackEventKind::Blocked(Some(Owner::Object(id))) if id.player().is_none() => format!("blocked by {}", name(id)),
        TrackEventKind::Blocked(Some(owner)) => format!("blocked by {owner}"),
        TrackEventKind::Selected(object) => format!("selects {}", object.map_or("nothing".into(), name)),
        TrackEventKind::Used(object) => format!("uses {}", name(object)),
        TrackEventKind::Marked => "marks".into(),
        other => format!("{other:?}"),
    }
}
