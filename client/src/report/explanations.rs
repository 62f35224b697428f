//! The text of `explain` for chosen ticks, and the surfaces that a run touches or those texts name.

use std::collections::{BTreeMap, BTreeSet};

use doorstep_physics::probe::Event;
use doorstep_sim::audit::SurfaceName;
use doorstep_sim::geometry::Aabb;
use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{Fx, Hit, ObjectId, Objects, Owner, Position, Simulation, Vec3, World};
use doorstep_tools::diagnose::{Account, Narrator, Subject, load_surroundings, owner_name, surface_label};

use super::shapes;

/// An explanation names no surface further than this from the feet, in metres.
const NAMED_WITHIN: i32 = 6;
/// A foot that is no higher than this over the terrain touches it, in metres.
const TOUCHING: Fx = Fx::lit("0.05");

/// The ticks of a run on which some player ran into something. Explanations of later ticks refer back to those.
#[derive(Default)]
pub struct Collisions {
    by_tick: Vec<bool>,
}

impl Observer for Collisions {
    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let mut attempts = tick
            .simulation
            .reports()
            .iter()
            .take(tick.before.players.len())
            .filter_map(|report| report.attempt.as_ref());
        self.by_tick.resize(tick.state().tick as usize, false);
        self.by_tick.push(attempts.any(|attempt| attempt.outcome.collision_normal.is_some()));
        Ok(Flow::Continue)
    }
}

/// An observer that explains some ticks of some bodies. It probes as few other ticks as it can, since that is slow.
pub struct Explanations {
    /// The text of `explain`, by body and tick.
    pub accounts: BTreeMap<(ObjectId, u32), String>,
    /// The surfaces that the texts name, by the words that they use.
    pub names: BTreeMap<String, BTreeSet<SurfaceName>>,
    /// The surfaces that the bodies met on the ticks that were probed.
    pub touched: BTreeSet<SurfaceName>,
    bodies: BTreeSet<ObjectId>,
    explained: BTreeSet<u32>,
    collisions: Collisions,
    probe_interval: u32,
    narrator: Narrator,
}

impl Explanations {
    /// An observer that will explain the `explained` ticks of `bodies`. To learn what the bodies touch, it also probes
    /// the ticks with `collisions`, and one in `probe_interval` of the rest.
    pub fn new(bodies: BTreeSet<ObjectId>, explained: &[u32], collisions: Collisions, probe_interval: u32) -> Self {
        let (accounts, names, touched, narrator) = Default::default();
        let explained = explained.iter().copied().collect();
        Self { accounts, names, touched, bodies, explained, collisions, probe_interval, narrator }
    }

    fn keep_accounts(&mut self, simulation: &Simulation, tell: impl Fn(&Narrator, ObjectId) -> Account) {
        let (world, state) = (simulation.streamer().world(), simulation.state());
        for &id in &self.bodies {
            let text = tell(&self.narrator, id).to_string();
            if let Some(subject) = Subject::of(world, state, id) {
                for (label, name) in named_surfaces(world, &state.objects, subject.body.position, &text) {
                    self.names.entry(label).or_default().insert(name);
                }
            }
            self.accounts.insert((id, state.tick), text);
        }
    }

    fn note_touched(&mut self, tick: &Tick<'_>) {
        let world = tick.simulation.streamer().world();
        let is_followed = |turn| self.bodies.iter().any(|&id| tick.before.turn_of(id) == Some(turn));
        for probe in tick.probes.iter().filter(|probe| is_followed(probe.body)) {
            match probe.event {
                Event::Met { hit, .. } => self.touched.extend([shapes::name_of(&hit)]),
                Event::Terrain { cell, clearance, normal, .. } if clearance <= TOUCHING => {
                    let terrain = world.get(cell.landblock()).and_then(|landblock| landblock.terrain());
                    let planes = terrain.into_iter().flat_map(|terrain| terrain.planes(cell)).zip(0..);
                    let parts = planes.filter(|(plane, _)| plane.normal == normal).map(|(_, part)| part);
                    self.touched.extend(parts.map(|part| SurfaceName {
                        owner: Owner::Terrain(cell),
                        part,
                        polygon: None,
                    }));
                }
                _ => {}
            }
        }
    }
}

impl Observer for Explanations {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        let state = simulation.state();
        if self.explained.contains(&state.tick) {
            self.keep_accounts(simulation, |narrator, id| narrator.tell_start(simulation, id));
        }
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, tick: u32) -> bool {
        tick.is_multiple_of(self.probe_interval)
            || self.collisions.by_tick.get(tick as usize) == Some(&true)
            || self.explained.contains(&tick)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let state = tick.state();
        self.note_touched(tick);
        if self.explained.contains(&state.tick) {
            self.keep_accounts(tick.simulation, |narrator, id| narrator.tell(tick, id));
        }
        self.narrator.follow(tick);
        Ok(Flow::Continue)
    }
}

/// The surfaces around `feet` that `text` names, each with the words for it.
fn named_surfaces(world: &World, objects: &Objects, feet: Position, text: &str) -> Vec<(String, SurfaceName)> {
    let is_named = |owner: Owner| text.contains(&owner_name(world, objects, owner));
    let area = Aabb::around([feet.origin]).grown(Fx::int(NAMED_WITHIN));
    // A landblock that is not loaded has nothing that the text can name, so what was found without it is enough.
    let mut solids = Vec::new();
    let _ = world.ask(|view| solids = view.solids_near(objects, feet.cell, &area));
    let named = solids.iter().filter(|solid| is_named(solid.owner));
    let mut names: Vec<_> = named.flat_map(|solid| shapes::of_solid(solid)).map(|(name, _)| name).collect();
    for landblock in feet.cell.landblock().around(1).filter_map(|id| world.get(id)) {
        let area = area.moved(landblock.id().offset_of(feet.cell.landblock()));
        names.extend(shapes::of_terrain(landblock, &area).map(|(name, _)| name).filter(|name| is_named(name.owner)));
    }
    let label =
        |name: SurfaceName| surface_label(world, objects, &Hit::new(name.owner, name.part, name.polygon, Vec3::UP));
    names.into_iter().map(|name| (label(name), name)).filter(|(label, _)| text.contains(label)).collect()
}
