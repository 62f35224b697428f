//! Applies the invariants to a run, tick by tick.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{Event, Probe, Rule};
use doorstep_physics::stream::{SimError, Simulation, WorldSource};
use doorstep_physics::tick::{
    Attempt, BodySpec, InputEvent, InputFrame, Player, Report, State, StatePart, are_cells_joined,
};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Position, View, WALKABLE_NORMAL_Z};

use super::finding::Breach;
use super::footing::{Arrival, SPRINT_STRIDE};
use super::scene::Scene;
use super::scenery::{MAX_LANDBLOCKS, Scenery, box_around};
use super::surface::Surface;
use super::world_faults::pocket;
use super::{Finding, Invariant, NearTrap, WorldFault};
use doorstep_replay::{ESCAPE_DISTANCE, Freedom, freedom, held_at, saved_and_restored};

/// A body that has tried to move on this many ticks without getting away is searched for a way out.
const LINGERING_TICKS: u32 = 60;

/// Bodies that are held this close together on each axis are taken to be in one trap, in metres.
const SAME_TRAP: Fx = Fx::lit("0.15");

/// Where a body was when it last got 0.5 m further. That the run went on from there shows that it was not stuck before.
#[derive(Clone, Copy)]
struct Anchor {
    position: Position,
    tries: u32,
}

/// Watches a run. Call [`start`](Self::start), then [`observe`](Self::observe) after each step, then
/// [`finish`](Self::finish). Each gives the first invariant that it finds broken.
pub struct Auditor {
    pub scenery: Scenery,
    /// A second simulation, with its own landblocks and working memory, for trying things out.
    pub twin: Simulation,
    /// Every this many ticks, a tick is repeated from a restored state.
    restore_period: u32,
    before: State,
    anchors: Vec<Anchor>,
    /// For each body, whether its last move met something.
    collided: Vec<bool>,
    others: Others,
    probes: Vec<Probe>,
    near_trap: Option<NearTrap>,
    /// If present, where bodies were proved stuck in earlier runs too. One that is held near there is taken to be.
    pub known_traps: Option<Vec<KnownTrap>>,
}

/// The spheres of the solid players near a body.
#[derive(Default)]
struct Others {
    /// Where they are after the tick.
    after: Vec<Surface>,
    /// Where they were when the body moved.
    in_turn: Vec<Surface>,
}

pub struct KnownTrap {
    rest: Position,
    spec: BodySpec,
    world_fault: Option<WorldFault>,
}

impl Auditor {
    /// An auditor that tests every invariant on every tick.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Self {
            scenery: Scenery::new(world.clone()),
            twin: Simulation::new(world),
            restore_period: 1,
            before: State::default(),
            anchors: Vec::new(),
            collided: Vec::new(),
            others: Others::default(),
            probes: Vec::new(),
            near_trap: None,
            known_traps: None,
        }
    }

    /// An auditor for many runs all over a world, which restores a state only on every `restore_period`th tick.
    pub fn sampling(world: Arc<dyn WorldSource>, restore_period: u32) -> Self {
        let mut auditor = Self { restore_period, ..Self::new(world) };
        auditor.twin.streamer_mut().make_room_for(MAX_LANDBLOCKS);
        auditor
    }

    /// Forgets any earlier run, and checks the state that this one starts in.
    pub fn start(&mut self, state: &State) -> Option<Finding> {
        self.before.clone_from(state);
        self.anchors.clear();
        self.collided.clear();
        self.collided.extend(state.players.iter().map(|player| player.body.sliding_normal.is_some()));
        self.near_trap = None;
        present(state).find_map(|(number, player)| {
            let mover = player.spec.scaled_mover();
            self.prepare(state, number, &mover, None);
            let scene =
                Scene::new(&self.scenery, [&state.entities; 2], &self.others.after, &mover, player.body.position);
            let breach = scene.place(&player.body, Some(Arrival { landed: true, wedged: true }))?;
            Some(breach.of(state.tick, number, player.body.position, &self.scenery))
        })
    }

    /// Says that commands have made `state` of the state last seen. The next step is judged from there.
    pub fn observe_commands(&mut self, state: &State) {
        self.before.clone_from(state);
    }

    /// Checks the step that `inputs` made to `state`, of which the simulation gave these `reports`.
    ///
    /// # Errors
    /// If a check needs a part of the world that cannot be read.
    #[inline]
    pub fn observe(
        &mut self,
        inputs: &[InputFrame],
        state: &State,
        reports: &[Report],
    ) -> Result<Option<Finding>, SimError> {
        let found = self.check_step(inputs, state, reports);
        self.before.clone_from(state);
        found
    }

    /// Checks that no body is stuck in the last state, which is the one state that the run itself does not vouch for.
    ///
    /// # Errors
    /// As for [`observe`](Self::observe).
    pub fn finish(&mut self) -> Result<Option<Finding>, SimError> {
        let state = self.before.clone();
        present(&state).find_map(|(number, _)| self.check_freedom(&state, number).transpose()).transpose()
    }

    /// The first place in this run where a body was searched for a way out, and had only a hard one.
    #[doc(hidden)]
    pub fn near_trap(&self) -> Option<NearTrap> {
        self.near_trap
    }

    #[inline]
    fn check_step(
        &mut self,
        inputs: &[InputFrame],
        state: &State,
        reports: &[Report],
    ) -> Result<Option<Finding>, SimError> {
        let idle = InputFrame::IDLE;
        for ((player, report), number) in state.players.iter().zip(reports).zip(0..) {
            let was_present = self.before.players.get(number as usize).is_some_and(|was| was.present);
            if was_present && (!player.present || report.placed == Some(true)) {
                let before = self.before.clone();
                if let Some(finding) = self.check_freedom(&before, number)? {
                    return Ok(Some(finding));
                }
            }
            if player.present {
                let input = inputs.get(number as usize).unwrap_or(&idle);
                if let Some(breach) = self.check_body(inputs, state, number, input, report)? {
                    return Ok(Some(breach.of(state.tick, number, player.body.position, &self.scenery)));
                }
                if self.lingers(number, player, report)
                    && let Some(finding) = self.check_freedom(state, number)?
                {
                    return Ok(Some(finding));
                }
            }
        }
        if state.tick.is_multiple_of(self.restore_period) { self.check_restore(inputs, state) } else { Ok(None) }
    }

    #[inline]
    fn check_body(
        &mut self,
        inputs: &[InputFrame],
        state: &State,
        number: u32,
        input: &InputFrame,
        report: &Report,
    ) -> Result<Option<Breach>, SimError> {
        let (player, placed) = (&state.players[number as usize], report.placed == Some(true));
        let (now, mover) = (&player.body, player.spec.scaled_mover());
        self.prepare(state, number, &mover, report.attempt.as_ref());
        let before = self.before.players.get(number as usize).filter(|was| was.present && !placed);
        if let Some(Player { body: was, gait, .. }) = before
            && asks_nothing(input)
            && (was.is_grounded() && was.velocity == Vec3::ZERO && was != now && !gait.is_moving())
        {
            let moved = now.position.origin_in(was.position.cell) - was.position.origin;
            let message = format!("was at rest with no input, and changed, moving by {moved}");
            return Ok(Some(Breach::new(Invariant::Rest, None, message)));
        }
        let was = before.map(|was| &was.body);
        let rules = report.attempt.as_ref().map(|attempt| attempt.outcome.rules).unwrap_or_default();
        let arrival = Arrival { landed: rules.contains(Rule::Land), wedged: rules.contains(Rule::Wedged) };
        let is_unmoved = was.is_some_and(|was| {
            was.position.origin == now.position.origin
                && was.position.cell == now.position.cell
                && was.contact == now.contact
        });
        let entities = [&self.before.entities, &state.entities];
        let mut scene = Scene::new(&self.scenery, entities, &self.others.after, &mover, now.position);
        if !is_unmoved || self.before.entities != state.entities {
            // What a body stands on was checked when it got there. A door that opens under it does not wake it.
            if let Some(breach) = scene.place(now, (!is_unmoved).then_some(arrival)) {
                return Ok(Some(breach));
            }
        }
        let Some(attempt) = &report.attempt else { return Ok(None) };
        if self.collided.len() <= number as usize {
            self.collided.resize(number as usize + 1, false);
        }
        let collides = attempt.outcome.collision_normal.is_some();
        let had_collided = std::mem::replace(&mut self.collided[number as usize], collides);
        scene.others = &self.others.in_turn;
        let from = attempt.from.origin_in(now.position.cell);
        if scene.passage(from, now.position.origin).is_none() {
            let Some(was) = was else { return Ok(None) };
            // Under any other rules a body forgets a door at once.
            if self.twin.streamer().world().rules().is_original()
                && let Some(breach) = scene.held_by_open_door(was, attempt)
            {
                return Ok(Some(breach));
            }
            // What the last move met was checked then. A drop or a long stride may since have left it far behind.
            let only_shies = had_collided && !collides && was.sliding_normal.is_some();
            return Ok(if only_shies { None } else { scene.blocked(was, report.jumped, attempt) });
        }

        // A fast body can round a corner within a tick, so only a leg of its true path convicts it.
        let mut path = self.path_of(inputs, state, number)?;
        path.insert(0, from);
        path.push(now.position.origin);
        let entities = [&self.before.entities, &state.entities];
        let scene = Scene::new(&self.scenery, entities, &self.others.in_turn, &mover, now.position);
        Ok(path.windows(2).find_map(|leg| scene.passage_of_sub_step(leg[0], leg[1])))
    }

    /// Brings into focus all that the body may have touched in its `attempt`, and lists the other bodies there.
    #[inline]
    fn prepare(&mut self, state: &State, number: u32, mover: &Mover, attempt: Option<&Attempt>) {
        let position = &state.players[number as usize].body.position;
        let (from, stride) = attempt.map_or((position.origin, Fx::ZERO), |tried| {
            (tried.from.origin_in(position.cell), (tried.target - tried.from.origin).max_abs())
        });
        let reach = extent(mover) + mover.foot.radius * 3 + stride * 3 + SPRINT_STRIDE;
        let area =
            Aabb { min: from.zip(position.origin, Fx::min), max: from.zip(position.origin, Fx::max) }.grown(reach);
        self.scenery.focus_from(position.cell, area);
        self.others.after.clear();
        self.others.in_turn.clear();
        if state.solid_players && !mover.ethereal {
            self.gather_others(state, number, &area, false);
            self.gather_others(state, number, &area, true);
        }
    }

    fn gather_others(&mut self, state: &State, number: u32, area: &Aabb, in_turn: bool) {
        let player = &state.players[number as usize];
        let (position, mover) = (player.body.position, player.spec.scaled_mover());
        for (now, other) in state.players.iter().zip(0..).filter(|&(_, other)| other != number) {
            let then = self.before.players.get(other as usize).filter(|_| in_turn && other > number).unwrap_or(now);
            let (at, size) = (then.body.position, then.spec.scaled_mover());
            let feet = at.origin_in(position.cell);
            let mut is_in_same_space = || {
                let joined = |view: &View<'_>| are_cells_joined(view, (&mover, &position), (&size, &at));
                self.twin.streamer_mut().ask(joined).unwrap_or(true)
            };
            if then.present && !size.ethereal && area.meets(&box_around(feet, extent(&size))) && is_in_same_space() {
                let spheres = size.spheres_at(&Position { origin: feet, ..at });
                let others = if in_turn { &mut self.others.in_turn } else { &mut self.others.after };
                others.extend(spheres.zip(0..).map(|(sphere, part)| Surface::of_body(other, part, sphere)));
            }
        }
    }

    /// Where the feet were after each sub-step of the last tick.
    #[cold]
    fn path_of(&mut self, inputs: &[InputFrame], state: &State, number: u32) -> Result<Vec<Vec3>, SimError> {
        self.twin.state_mut().clone_from(&self.before);
        self.twin.step_probed(inputs, &mut self.probes)?;
        let cell = state.players[number as usize].body.position.cell;
        let ends = self.probes.iter().filter(|probe| probe.body == number).filter_map(|probe| match probe.event {
            Event::SubStepEnd { position, .. } => Some(position.origin_in(cell)),
            _ => None,
        });
        Ok(ends.collect())
    }

    #[inline]
    fn lingers(&mut self, number: u32, player: &Player, report: &Report) -> bool {
        let fresh = Anchor { position: player.body.position, tries: 0 };
        if self.anchors.len() <= number as usize {
            self.anchors.resize(number as usize + 1, fresh);
        }
        let anchor = &mut self.anchors[number as usize];
        let offset = fresh.position.origin_in(anchor.position.cell) - anchor.position.origin;
        if offset.length_squared() >= ESCAPE_DISTANCE.squared() {
            *anchor = fresh;
        }
        anchor.tries = anchor.tries.saturating_add(report.attempt.is_some().into());
        report.attempt.is_some() && anchor.tries == LINGERING_TICKS
    }

    /// The finding, if `number`'s body is stuck in `state`.
    pub fn check_freedom(&mut self, state: &State, number: u32) -> Result<Option<Finding>, SimError> {
        let Some(rest) = held_at(&mut self.twin, state, number as usize)? else { return Ok(None) };
        let Player { spec, body, .. } = &state.players[number as usize];
        let is_it = |trap: &&KnownTrap| {
            trap.spec == *spec && (rest.origin_in(trap.rest.cell) - trap.rest.origin).max_abs() < SAME_TRAP
        };
        let world_fault = if let Some(trap) = self.known_traps.iter().flatten().find(is_it) {
            trap.world_fault.clone()
        } else {
            // Where the geometry shows that there is no way out, a long search for one is wasted.
            let rules = self.twin.streamer().source().rules();
            let world_fault = pocket(&mut self.scenery, spec, rules, rest, ESCAPE_DISTANCE);
            if world_fault.is_none() && freedom(&mut self.twin, state, number as usize)? != Freedom::Stuck {
                self.near_trap.get_or_insert(NearTrap { tick: state.tick, player: number, position: body.position });
                return Ok(None);
            }
            // From one end of a pocket, its other end can be further than a body has to go.
            let world_fault = world_fault.or_else(|| pocket(&mut self.scenery, spec, rules, rest, ESCAPE_DISTANCE * 2));
            if let Some(traps) = &mut self.known_traps {
                traps.push(KnownTrap { rest, spec: *spec, world_fault: world_fault.clone() });
            }
            world_fault
        };
        let footing = match body.contact {
            Some(contact) if contact.walkable => "on the ground",
            Some(contact) if contact.plane.normal.z < WALKABLE_NORMAL_Z => "on a steep slope",
            _ => "in the air",
        };
        let message = format!("is {footing}, and no input takes it {ESCAPE_DISTANCE} m away");
        let breach = Breach { world_fault, ..Breach::new(Invariant::Stuck, None, message) };
        Ok(Some(breach.of(state.tick, number, body.position, &self.scenery)))
    }

    fn check_restore(&mut self, inputs: &[InputFrame], state: &State) -> Result<Option<Finding>, SimError> {
        *self.twin.state_mut() = saved_and_restored(&self.before).unwrap_or_default();
        self.twin.step(inputs)?;
        let again = self.twin.state();
        if again == state {
            return Ok(None);
        }
        let (ours, theirs) = (state.hash(), again.hash());
        let parts = StatePart::ALL.iter().zip(ours.parts().iter().zip(theirs.parts()));
        let differing: Vec<_> = parts.filter(|(_, (one, other))| one != other).map(|(part, _)| part.name()).collect();
        let number = state.players.iter().zip(&again.players).position(|(one, other)| one != other).unwrap_or(0);
        let message = format!("differs when the tick is run from a restored state, in: {}", differing.join(", "));
        let breach = Breach::new(Invariant::Restore, None, message);
        Ok(state
            .players
            .get(number)
            .map(|player| breach.of(state.tick, number as u32, player.body.position, &self.scenery)))
    }
}

/// At least how far any part of a body is from its feet on any axis, whichever way it faces.
#[inline]
pub fn extent(mover: &Mover) -> Fx {
    let spheres = [mover.foot, mover.head.unwrap_or(mover.foot)];
    let [foot, head] = spheres.map(|sphere| (sphere.centre.x.abs() + sphere.centre.y.abs()).max(sphere.centre.z.abs()));
    foot.max(head) + spheres[0].radius.max(spheres[1].radius)
}

fn present(state: &State) -> impl Iterator<Item = (u32, &Player)> {
    (0..).zip(&state.players).filter(|(_, player)| player.present)
}

#[inline]
fn asks_nothing(input: &InputFrame) -> bool {
    (input.forward, input.sidestep, input.turn, input.look) == (0, 0, 0, 0)
        && !input.events.iter().any(|event| matches!(event, InputEvent::Jump(_)))
}
