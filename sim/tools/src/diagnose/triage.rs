//! Sorts the floor misses of a run by cause and by place.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_physics::geometry::{Aabb, Ray};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::world::{CellId, CellSet, FLOOR_REACH, Floor, MAX_SIGHT, Owner, Position};

use super::counted;
use super::floors::cell_polygon;
use super::subject::Subject;
use super::suspects::{Suspect, suspects};
use super::words::{above, metres, owner_name, surface_name};
use super::{FloorMiss, events_of, load_surroundings};
use doorstep_audit::{Auditor, Finding, Inspector, NearTrap, TOLERANCE};
use doorstep_replay::{Flow, Observer, RunError, Tick};

/// Terrain this near the foot is taken to be its floor.
const TERRAIN_NEAR: Fx = Fx::lit("0.2");
/// A floor further below than this is no floor of the foot's.
const FLOOR_FAR: Fx = Fx::int(5);

/// Why the floor query found nothing. A miss has the first cause that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The body jumped, and has not landed.
    Airborne,
    /// The terrain, or a floor of another cell that the body touches, is at the foot.
    OtherCell,
    /// A floor of the cell lies 0.5 to 5 m below.
    OutOfReach,
    /// A floor's box holds the foot within 0.5 m, but the polygon test refused it.
    Rejected,
    /// None of the other causes fits.
    NoFloor,
}

impl Cause {
    /// Every cause, in order of precedence.
    pub const ALL: [Self; 5] = [Self::Airborne, Self::OtherCell, Self::OutOfReach, Self::Rejected, Self::NoFloor];

    /// The name that reports use.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What the cause means, in words.
    pub fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Airborne => ("airborne", "the body had jumped"),
            Self::OtherCell => ("other-cell", "the terrain or a neighbouring cell has the floor"),
            Self::OutOfReach => ("out-of-reach", "the cell has a floor there, but over 0.5 m down"),
            Self::Rejected => ("rejected", "a floor's box is in reach, but the polygon is not under the foot"),
            Self::NoFloor => ("no-floor", "the cell has no floor there"),
        }
    }
}

/// What the body was doing, which decides whether a miss matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Footing {
    /// In the air after a jump.
    Jumping,
    /// In the air otherwise.
    Falling,
    /// On ground too steep to walk.
    Sliding,
    /// Grounded on a surface of this owner.
    Standing(Owner),
    /// Grounded on a plane that is no surface.
    Unsupported,
}

/// The misses that share a cause, a cell and a footing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissGroup {
    /// Why the floor query found nothing.
    pub cause: Cause,
    /// What the body was doing.
    pub footing: Footing,
    /// How many misses there were.
    pub misses: u64,
    /// The ticks of the first and the last.
    pub ticks: (u32, u32),
    /// The box around the feet of them all.
    pub bounds: Aabb,
    /// The player of the first.
    pub body: u32,
    /// The evidence of the first, which also names the cell.
    pub first: FloorMiss,
    /// Whether that is what a sound world gives.
    pub harmless: bool,
    /// What was going on, in words.
    pub note: String,
}

/// How often one kind of [`Suspect`] came up in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuspectCount {
    /// The first suspect of the kind.
    pub first: Suspect,
    /// How many misses there were.there were.
    pub count: u64,
    /// The tick of the first.
    pub tick: u32,
    /// The player of the first.
    pub body: u32,
    /// Where that player's body was.
    pub position: Position,
}

/// Watches a run: it sorts the floor misses, applies the invariants, and looks for the reason of each finding.
pub struct Triage {
    auditor: Auditor,
    inspector: Inspector,
    /// A second simulation, in which a tick with a finding is repeated with probes.
    scratch: Simulation,
    /// For each player, whether it has jumped and not landed.
    jumping: Vec<bool>,
    groups: BTreeMap<(Cause, CellId, Footing), MissGroup>,
    suspects: Vec<SuspectCount>,
    finding: Option<Finding>,
    queries: u64,
}

impl Observer for Triage {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        // A run may start from a whole body state, in the middle of a jump.
        self.jumping = simulation.state().players.iter().map(|player| player.body.velocity.z > Fx::ZERO).collect();
        self.finding = self.auditor.start(simulation.state());
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (world, state) = (tick.simulation.streamer().world(), tick.state());
        self.jumping.resize(state.players.len(), false);
        for (report, number) in tick.simulation.reports().iter().zip(0..) {
            let Some(subject) = Subject::of_player(world, state, number) else { continue };
            let jumping = &mut self.jumping[number as usize];
            *jumping = (report.jumped || (*jumping && report.placed != Some(true))) && !subject.body.is_grounded();
            self.query_floor(&subject, state.tick, number);
        }
        let Some(finding) = self.auditor.observe_tick(tick)? else { return Ok(Flow::Continue) };
        let is_a_players_now = finding.object.is_none() && finding.tick == state.tick;
        if let Some(subject) = Subject::of_player(world, state, finding.player).filter(|_| is_a_players_now) {
            let mut probes = Vec::new();
            self.scratch.state_mut().clone_from(tick.before);
            self.scratch.step_probed(tick.inputs, &mut probes)?;
            let events = events_of(&probes, finding.player);
            for suspect in suspects(&mut self.inspector, &subject, (finding.invariant, finding.surface), &events) {
                self.count(suspect, &subject, state.tick, finding.player);
            }
        }
        self.finding.get_or_insert(finding);
        Ok(Flow::Continue)
    }
}

impl Triage {
    /// The observer must see the run [begin](Observer::begin).
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self {
            auditor: Auditor::new(world.clone()),
            inspector: Inspector::new(world.clone()),
            scratch: Simulation::new(world),
            jumping: Vec::new(),
            groups: BTreeMap::new(),
            suspects: Vec::new(),
            finding: None,
            queries: 0,
        }
    }

    /// The first broken invariant of the run, which has ended, and the first near-trap that it stayed or ended in.
    ///
    /// # Errors
    /// If the last check needs a part of the world that cannot be read.
    pub fn conclude(&mut self) -> Result<(Option<Finding>, Option<NearTrap>), RunError> {
        if self.finding.is_none() {
            self.finding = self.auditor.finish()?;
        }
        Ok((self.finding.clone(), self.auditor.near_trap()))
    }

    /// How many misses there were.times the floor query ran: once a tick for each body indoors.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// How many misses there were.misses had `cause`.
    pub fn misses(&self, cause: Cause) -> u64 {
        self.groups.values().filter(|group| group.cause == cause).map(|group| group.misses).sum()
    }

    /// The groups, those that are not harmless first, and then the most missed.
    pub fn groups(&self) -> Vec<&MissGroup> {
        let mut groups: Vec<_> = self.groups.values().collect();
        groups.sort_by_key(|group| (group.harmless, std::cmp::Reverse(group.misses)));
        groups
    }

    /// The kinds of suspect, in order of first appearance.
    pub fn suspects(&self) -> &[SuspectCount] {
        &self.suspects
    }

    fn query_floor(&mut self, subject: &Subject<'_>, tick: u32, body: u32) {
        let (Some(cell), foot) = (subject.cell(), subject.foot()) else { return };
        self.queries += 1;
        if let Some(floor) = cell.floor_below(&foot, FLOOR_REACH) {
            if let Some(suspect) = wrong_answer(&mut self.inspector, subject, &floor) {
                self.count(suspect, subject, tick, body);
            }
            return;
        }
        let (miss, jumping) = (FloorMiss::examine(subject.world, cell, &foot), self.jumping[body as usize]);
        let cause = if jumping { Cause::Airborne } else { cause_of(subject, &miss) };
        let footing = match subject.body.contact {
            _ if jumping => Footing::Jumping,
            None => Footing::Falling,
            Some(contact) if !contact.walkable => Footing::Sliding,
            Some(_) => {
                subject.support(&mut self.inspector).map_or(Footing::Unsupported, |hit| Footing::Standing(hit.owner))
            }
        };
        let bounds = Aabb::around([miss.foot]);
        let group = self.groups.entry((cause, cell.id, footing)).or_insert_with(|| {
            let (harmless, note) = describe_miss(&mut self.inspector, subject, &miss, cause, footing);
            MissGroup { cause, footing, misses: 0, ticks: (tick, tick), bounds, body, first: miss, harmless, note }
        });
        (group.misses, group.ticks.1, group.bounds) = (group.misses + 1, tick, group.bounds.union(bounds));
    }

    fn count(&mut self, suspect: Suspect, subject: &Subject<'_>, tick: u32, body: u32) {
        match self.suspects.iter_mut().find(|known| known.first.kind == suspect.kind) {
            Some(known) => known.count += 1,
            None => self.suspects.push(SuspectCount {
                first: suspect,
                count: 1,
                tick,
                body,
                position: subject.body.position,
            }),
        }
    }
}

/// The floor query is suspect if it finds another floor than the one of the cell that a sound body stands on.
fn wrong_answer(inspector: &mut Inspector, subject: &Subject<'_>, floor: &Floor) -> Option<Suspect> {
    let (cell, gap) = (subject.body.position.cell, subject.foot().centre.z - floor.centre.z);
    let support = (subject.body.is_grounded() && gap.abs() >= TOLERANCE).then(|| subject.support(inspector))??;
    // Standing on furniture or on a neighbour's floor, a body may well be above the floors of its own cell.
    if support.owner != Owner::Cell(cell) || !subject.touches(inspector, &support) {
        return None;
    }
    let evidence = format!(
        "The body rests on {}, but the floor query finds {}, {} {}. The query took another floor instead of the \
         nearest, or the cell's tree has lost a polygon.",
        surface_name(subject.world, subject.objects, &support),
        surface_name(subject.world, subject.objects, &cell_polygon(cell, floor.polygon, floor.plane.normal)),
        metres(gap.abs()),
        if gap < Fx::ZERO { "higher" } else { "lower" }
    );
    Some(Suspect { kind: "floor-query", evidence })
}

fn cause_of(subject: &Subject<'_>, miss: &FloorMiss) -> Cause {
    if miss.terrain_dz().is_some_and(|dz| dz.abs() <= TERRAIN_NEAR) || has_neighbours_floor(subject) {
        return Cause::OtherCell;
    }
    match miss.nearest.filter(|floor| floor.holds_foot).map(|floor| floor.dz) {
        Some(dz) if dz.abs() <= FLOOR_REACH => Cause::Rejected,
        Some(dz) if (FLOOR_REACH..=FLOOR_FAR).contains(&dz) => Cause::OutOfReach,
        _ => Cause::NoFloor,
    }
}

fn has_neighbours_floor(subject: &Subject<'_>) -> bool {
    let spheres: Vec<_> = subject.mover.spheres_at(&subject.body.position).collect();
    let found = subject.world.ask(|view| {
        let mut set = CellSet::default();
        set.search(view, subject.body.position.cell, &spheres);
        set.cells()
            .iter()
            .filter_map(|cell| cell.indoor)
            .any(|cell| cell.floor_below(&subject.foot(), FLOOR_REACH).is_some())
    });
    found.unwrap_or(false)
}

/// Whether a miss is what a sound world gives, and what was going on.
fn describe_miss(
    inspector: &mut Inspector,
    subject: &Subject<'_>,
    miss: &FloorMiss,
    cause: Cause,
    footing: Footing,
) -> (bool, String) {
    let floor = match miss.nearest {
        Some(floor) if floor.holds_foot => format!("{} floor polygon 0x{:04X}", above(floor.dz), floor.polygon),
        Some(_) => format!("beside the cell's {}", counted(miss.floor_count, "floor polygon")),
        None => "in a cell with no floor of its own".to_owned(),
    };
    match footing {
        Footing::Jumping => (true, "in the air after a jump".to_owned()),
        Footing::Falling => match drop_below(subject, miss.foot) {
            Some(owner) => {
                (true, format!("falling, {floor}, with {} below", owner_name(subject.world, subject.objects, owner)))
            }
            None if cause == Cause::NoFloor => {
                (false, format!("falling with nothing below, {floor}: a hole in the world"))
            }
            None => (true, format!("falling, {floor}")),
        },
        Footing::Sliding => (true, format!("sliding on ground too steep to walk, {floor}")),
        Footing::Standing(owner)
            if owner == Owner::Cell(miss.cell)
                && subject.support(inspector).is_some_and(|hit| subject.touches(inspector, &hit)) =>
        {
            (false, format!("standing on this cell's own floor, which the query should find; {floor}"))
        }
        Footing::Standing(owner) => {
            (true, format!("standing on {}, {floor}", owner_name(subject.world, subject.objects, owner)))
        }
        Footing::Unsupported if subject.is_wedged(inspector) => {
            (true, format!("wedged, and so given a floor, {floor}"))
        }
        Footing::Unsupported => (false, format!("grounded on a plane that is no surface there, {floor}")),
    }
}

/// Whose surface lies straight below `point`.
fn drop_below(subject: &Subject<'_>, point: Vec3) -> Option<Owner> {
    let ray = Ray { origin: point, direction: -Vec3::UP };
    let wall =
        subject.world.ask(|view| view.wall_distance(subject.objects, subject.body.position.cell, &ray, MAX_SIGHT));
    wall.ok().flatten().map(|wall| wall.hit.owner)
}
