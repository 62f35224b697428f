//! Sorts the floor misses of a run by cause and by place.

use std::collections::BTreeMap;

use doorstep_physics::geometry::{Aabb, Ray};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::world::{CellId, CellSet, FLOOR_REACH, MAX_SIGHT, Owner, Position};

use super::counted;
use super::words::{above, owner_name};
use super::{Doubt, FloorMiss, Scene, events_of, load_surroundings};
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
    /// None of those.
    NoFloor,
}

impl Cause {
    /// Every cause, in order of precedence.
    pub const ALL: [Self; 5] = [Self::Airborne, Self::OtherCell, Self::OutOfReach, Self::Rejected, Self::NoFloor];

    /// Its name.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it means.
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
pub struct Place {
    /// Their cause.
    pub cause: Cause,
    /// What the body was doing.
    pub footing: Footing,
    /// How many.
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

/// One kind of [`Doubt`] over a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubted {
    /// The [`Doubt::name`].
    pub name: &'static str,
    /// How many times it arose.
    pub count: u64,
    /// When it first did.
    pub tick: u32,
    /// For which player.
    pub body: u32,
    /// Where.
    pub position: Position,
    /// Its description then.
    pub evidence: String,
}

/// Watches a run, tick by tick.
#[derive(Clone, Debug, Default)]
pub struct Triage {
    /// For each player, whether it has jumped and not landed.
    jumping: Vec<bool>,
    places: BTreeMap<(Cause, CellId, Footing), Place>,
    doubts: Vec<Doubted>,
    queries: u64,
}

impl Observer for Triage {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        // A run may start from a whole body state, in the middle of a jump.
        self.jumping = simulation.state().players.iter().map(|player| player.body.velocity.z > Fx::ZERO).collect();
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, _tick: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (simulation, probes) = (&*tick.simulation, tick.probes);
        let state = simulation.state();
        self.jumping.resize(state.players.len(), false);
        for (report, number) in simulation.reports().iter().zip(0..) {
            let Some(scene) = Scene::of_player(simulation.streamer().world(), state, number) else { continue };
            let jumping = &mut self.jumping[number as usize];
            *jumping = (report.jumped || (*jumping && report.placed != Some(true))) && !scene.body.is_grounded();
            self.query_floor(&scene, state.tick, number);
            if report.attempt.is_some() || report.placed.is_some() {
                for doubt in scene.doubts(&events_of(probes, number)) {
                    self.add_doubt(&scene, &doubt, state.tick, number);
                }
            }
        }
        Ok(Flow::Continue)
    }
}

impl Triage {
    /// How many times the floor query ran: once a tick for each body indoors.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// How many misses had `cause`.
    pub fn misses(&self, cause: Cause) -> u64 {
        self.places.values().filter(|place| place.cause == cause).map(|place| place.misses).sum()
    }

    /// The places, those that are not harmless first, and then the most missed.
    pub fn places(&self) -> Vec<&Place> {
        let mut places: Vec<_> = self.places.values().collect();
        places.sort_by_key(|place| (place.harmless, std::cmp::Reverse(place.misses)));
        places
    }

    /// The ways in which the physics disagreed with the geometry, in order of first appearance.
    pub fn doubts(&self) -> &[Doubted] {
        &self.doubts
    }

    fn query_floor(&mut self, scene: &Scene<'_>, tick: u32, body: u32) {
        let (Some(cell), foot) = (scene.cell(), scene.foot()) else { return };
        self.queries += 1;
        if cell.floor_below(&foot, FLOOR_REACH).is_some() {
            return;
        }
        let (miss, jumping) = (FloorMiss::examine(scene.world, cell, &foot), self.jumping[body as usize]);
        let cause = if jumping { Cause::Airborne } else { cause_of(scene, &miss) };
        let footing = match scene.body.contact {
            _ if jumping => Footing::Jumping,
            None => Footing::Falling,
            Some(contact) if !contact.walkable => Footing::Sliding,
            Some(_) => scene.support().map_or(Footing::Unsupported, |hit| Footing::Standing(hit.owner)),
        };
        let bounds = Aabb::around([miss.foot]);
        let place = self.places.entry((cause, cell.id, footing)).or_insert_with(|| {
            let (harmless, note) = judge(scene, &miss, cause, footing);
            Place { cause, footing, misses: 0, ticks: (tick, tick), bounds, body, first: miss, harmless, note }
        });
        (place.misses, place.ticks.1, place.bounds) = (place.misses + 1, tick, place.bounds.union(bounds));
    }

    fn add_doubt(&mut self, scene: &Scene<'_>, doubt: &Doubt, tick: u32, body: u32) {
        match self.doubts.iter_mut().find(|known| known.name == doubt.name()) {
            Some(known) => known.count += 1,
            None => {
                let (position, evidence) = (scene.body.position, doubt.describe(scene.world));
                self.doubts.push(Doubted { name: doubt.name(), count: 1, tick, body, position, evidence });
            }
        }
    }
}

fn cause_of(scene: &Scene<'_>, miss: &FloorMiss) -> Cause {
    if miss.terrain_dz().is_some_and(|dz| dz.abs() <= TERRAIN_NEAR) || has_neighbours_floor(scene) {
        return Cause::OtherCell;
    }
    match miss.nearest.filter(|floor| floor.holds_foot).map(|floor| floor.dz) {
        Some(dz) if dz.abs() <= FLOOR_REACH => Cause::Rejected,
        Some(dz) if (FLOOR_REACH..=FLOOR_FAR).contains(&dz) => Cause::OutOfReach,
        _ => Cause::NoFloor,
    }
}

fn has_neighbours_floor(scene: &Scene<'_>) -> bool {
    let spheres: Vec<_> = scene.mover.spheres_at(&scene.body.position).collect();
    let found = scene.world.ask(|view| {
        let mut set = CellSet::default();
        set.search(view, scene.body.position.cell, &spheres);
        set.cells()
            .iter()
            .filter_map(|cell| cell.indoor)
            .any(|cell| cell.floor_below(&scene.foot(), FLOOR_REACH).is_some())
    });
    found.unwrap_or(false)
}

/// Whether a miss is what a sound world gives, and what was going on.
fn judge(scene: &Scene<'_>, miss: &FloorMiss, cause: Cause, footing: Footing) -> (bool, String) {
    let floor = match miss.nearest {
        Some(floor) if floor.holds_foot => format!("{} floor polygon 0x{:04X}", above(floor.dz), floor.polygon),
        Some(_) => format!("beside the cell's {}", counted(miss.floor_count, "floor polygon")),
        None => "in a cell with no floor of its own".to_owned(),
    };
    match footing {
        Footing::Jumping => (true, "in the air after a jump".to_owned()),
        Footing::Falling => match drop_below(scene, miss.foot) {
            Some(owner) => (true, format!("falling, {floor}, with {} below", owner_name(scene.world, owner))),
            None if cause == Cause::NoFloor => {
                (false, format!("falling with nothing below, {floor}: a hole in the world"))
            }
            None => (true, format!("falling, {floor}")),
        },
        Footing::Sliding => (true, format!("sliding on ground too steep to walk, {floor}")),
        Footing::Standing(owner)
            if owner == Owner::Cell(miss.cell) && scene.support().is_some_and(|hit| scene.bearing().contains(&hit)) =>
        {
            (false, format!("standing on this cell's own floor, which the query should find; {floor}"))
        }
        Footing::Standing(owner) => (true, format!("standing on {}, {floor}", owner_name(scene.world, owner))),
        Footing::Unsupported if scene.has_level_contact() => (true, format!("wedged, and so given a floor, {floor}")),
        Footing::Unsupported => (false, format!("grounded on a plane that is no surface there, {floor}")),
    }
}

/// Whose surface lies straight below `point`.
fn drop_below(scene: &Scene<'_>, point: Vec3) -> Option<Owner> {
    let ray = Ray { origin: point, direction: -Vec3::UP };
    let wall = scene.world.ask(|view| view.wall_distance(scene.entities, scene.body.position.cell, &ray, MAX_SIGHT));
    wall.ok().flatten().map(|wall| wall.hit.owner)
}
