//! The text of a snapshot: a line for each thing that happened, a few poses between, and the hashes.

use doorstep_io::runs::OpenRun;
use doorstep_physics::math::Hasher;
use doorstep_physics::stream::printable;
use doorstep_replay::{HappeningKind, Journal};
use doorstep_sim::audit::Watch;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{
    EntityId, Owner, ParseRulesError, Player, Position, Rules, Simulation, TICKS_PER_SECOND, WorldSource,
};

use super::outcome::Outcome;

/// Poses are a second apart, or as many seconds as keep them within this number.
const MAX_POSES: u32 = 16;
/// Happenings beyond this number are only counted.
const MAX_HAPPENINGS: usize = 150;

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

/// Samples poses, and hashes the hashes of all ticks.
struct Sampler {
    interval: u32,
    last: u32,
    poses: Vec<(u32, u32, Player)>,
    trail: Hasher,
}

impl Observer for Sampler {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        let state = simulation.state();
        self.trail.word(state.hash().whole());
        if state.tick.is_multiple_of(self.interval) || state.tick == self.last {
            for (player, number) in state.players.iter().zip(0..).filter(|(player, _)| player.present) {
                // A body that stands still needs no second line.
                let before = self.poses.iter().rfind(|pose| pose.1 == number);
                if state.tick == self.last || before.is_none_or(|pose| pose.2.body != player.body) {
                    self.poses.push((state.tick, number, *player));
                }
            }
        }
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.begin(tick.simulation)
    }
}

/// Replays a run for its snapshot.
pub fn take(run: OpenRun) -> Result<Outcome, RunError> {
    let (last, world) = (run.recording.ticks(), &*run.world.source);
    let interval = TICKS_PER_SECOND * last.div_ceil(TICKS_PER_SECOND * MAX_POSES).next_power_of_two();
    let mut sampler = Sampler { interval, last, poses: Vec::new(), trail: Hasher::default() };
    let mut journal = Journal::default();
    let mut watch = Watch::new(run.world.source.clone());
    let (driver, divergence) =
        run.recording.replay(run.world.source.clone(), &mut [&mut journal, &mut sampler, &mut watch])?;

    let several = driver.state().players.len() > 1;
    let row = |tick, player: u32, what: String, position| Row {
        tick,
        what: if several { format!("p{player} {what}") } else { what },
        position,
    };
    let happenings = journal.happenings.iter().take(MAX_HAPPENINGS);
    let mut rows: Vec<_> = happenings.map(|it| row(it.tick, it.player, words(it.kind, world), it.position)).collect();
    rows.extend(sampler.poses.iter().map(|&(tick, number, Player { body, .. })| {
        let verb = if tick == last { END } else { POSE };
        let footing = if body.is_grounded() { "grounded" } else { "airborne" };
        row(tick, number, format!("{verb} {footing}, facing {:.1}", body.position.heading.to_degrees()), body.position)
    }));
    rows.sort_by_key(|row| row.tick);

    let mut lines = Vec::new();
    if world.rules().version() > 1 {
        lines.push(format!("{RULES}{}", world.rules()));
    }
    lines.extend(rows.iter().map(Row::text));
    if let Some(first) = journal.happenings.get(MAX_HAPPENINGS) {
        let more = journal.happenings.len() - MAX_HAPPENINGS;
        lines.push(format!("and {more} more happenings, from tick {} on", first.tick));
    }
    lines.push(format!("final hash {}, of all ticks {:016x}", driver.state().hash(), sampler.trail.finish()));
    Ok(Outcome {
        run,
        snapshot: lines.join("\n"),
        end: driver.state().clone(),
        divergence,
        finding: watch.finish()?,
        note: None,
    })
}

fn words(kind: HappeningKind, world: &dyn WorldSource) -> String {
    let name = |id: EntityId| {
        let landblock = world.landblock(id.landblock());
        let entity = landblock.as_ref().and_then(|landblock| landblock.contents().entities.get(id.index()));
        entity.map_or(id.to_string(), |entity| format!("\"{}\"", printable(&entity.name)))
    };
    match kind {
        HappeningKind::Joined => "joins".into(),
        HappeningKind::Left => "leaves".into(),
        HappeningKind::Teleported => "teleports".into(),
        HappeningKind::FoundNoRoom => "finds no room".into(),
        HappeningKind::ChangedCell(_) => ENTERS.into(),
        HappeningKind::Jumped => "jumps".into(),
        HappeningKind::Fell => "falls".into(),
        HappeningKind::Landed => "lands".into(),
        HappeningKind::Blocked(None) => "blocked".into(),
        HappeningKind::Blocked(Some(Owner::Entity(id))) => format!("blocked by {}", name(id)),
        HappeningKind::Blocked(Some(owner)) => format!("blocked by {owner}"),
        HappeningKind::Selected(entity) => format!("selects {}", entity.map_or("nothing".into(), name)),
        HappeningKind::Used(entity) => format!("uses {}", name(entity)),
        HappeningKind::Marked => "marks".into(),
        other => format!("{other:?}"),
    }
}
