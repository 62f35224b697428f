//! Applies the invariants to a run, tick by tick.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::probe::{Event, Probe, Rule};
use doorstep_physics::stream::{SimError, Simulation, WorldSource};
use doorstep_physics::tick::{InputEvent, InputFrame, Player, Report, State, StatePart, are_cells_joined};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Position, View, WALKABLE_NORMAL_Z};

use super::finding::Breach;
use super::footing::Arrival;
use super::scene::Scene;
use super::scenery::{MAX_LANDBLOCKS, Scenery, box_around};
use super::surface::Surface;
use super::world_faults::pocket;
use super::{Finding, Invariant, NearTrap};
use crate::replay::{ESCAPE_DISTANCE, Freedom, freedom, held_at, saved_and_restored};

/// A body that has tried to move on this many ticks without getting away is searched for a way out.
const LINGERING_TICKS: u32 = 60;

/// Where a body was when it last got 0.5 m further. That the run went on from there shows that it was not stuck before.
#[derive(Clone, Copy)]
struct Anchor {
    position: Position,
    tries: u32,
}

/// Watches a run. Call [`start`](Self::start), then [`observe`](Self::observe) after each step, then
/// [`finish`](Self::finish). Each gives the first invariant that it finds broken.
pub struct Auditor {
    pub(super) scenery: Scenery,
    /// A second simulation, with its own landblocks and working memory, for trying things out.
    pub(super) twin: Simulation,
    /// Every this many ticks, a tick is repeated from a restored state.
    restore_period: u32,
    before: State,
    anchors: Vec<Anchor>,
    others: Vec<Surface>,
    probes: Vec<Probe>,
    near_trap: Option<NearTrap>,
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
            others: Vec::new(),
            probes: Vec::new(),
            near_trap: None,
        }
    }

    /// An auditor for many runs all over a world, which restores a state only on every `restore_period`th tick.
    pub(super) fn sampling(world: Arc<dyn WorldSource>, restore_period: u32) -> Self {
        let mut auditor = Self { restore_period, ..Self::new(world) };
        auditor.twin.streamer_mut().make_room_for(MAX_LANDBLOCKS);
        auditor
    }

    /// Forgets any earlier run, and checks the state that this one starts in.
    pub fn start(&mut self, state: &State) -> Option<Finding> {
        self.before.clone_from(state);
        self.anchors.clear();
        self.near_trap = None;
        present(state).find_map(|(number, player)| {
            let breach = self.check_place(state, number, Some(Arrival { landed: true, wedged: true }), None)?;
            Some(breach.of(state.tick, number, player.body.position, &self.scenery))
        })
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
        let (now, placed) = (&state.players[number as usize].body, report.placed == Some(true));
        let was = self.before.players.get(number as usize).filter(|was| was.present && !placed).map(|was| was.body);
        if let Some(was) = was.filter(|was| was.is_grounded() && was.velocity == Vec3::ZERO && was != now)
            && !self.before.players[number as usize].gait.is_moving()
            && asks_nothing(input)
        {
            let moved = now.position.origin_in(was.position.cell) - was.position.origin;
            let message = format!("was at rest with no input, and changed, moving by {moved}");
            return Ok(Some(Breach::new(Invariant::Rest, None, message)));
        }
        let rules = report.attempt.map(|attempt| attempt.outcome.rules).unwrap_or_default();
        let arrival = Arrival { landed: rules.contains(Rule::Land), wedged: rules.contains(Rule::Wedged) };
        let is_unmoved = was.is_some_and(|was| {
            (was.position.cell, was.position.origin, was.contact)
                == (now.position.cell, now.position.origin, now.contact)
        });
        if !is_unmoved || self.before.entities != state.entities {
            // What a body stands on was checked when it got there. A door that opens under it does not wake it.
            let arrival = (!is_unmoved).then_some(arrival);
            if let Some(breach) = self.check_place(state, number, arrival, Some(report)) {
                return Ok(Some(breach));
            }
        }
        let Some(attempt) = &report.attempt else { return Ok(None) };
        let mover = state.players[number as usize].spec.scaled_mover();
        // Under any other rules a body forgets a door at once.
        let remembers_doors = self.twin.streamer().world().rules().is_original();
        let scene = self.scene(state, number, &mover, Some(report), true);
        let from = attempt.from.origin_in(now.position.cell);
        if scene.passage(from, now.position.origin).is_none() {
            let at_door = was.filter(|_| remembers_doors).and_then(|was| scene.held_by_open_door(&was, attempt));
            return Ok(at_door.or_else(|| scene.blocked(&was?, report.jumped, attempt)));
        }

        // A fast body can round a corner within a tick, so only a leg of its true path convicts it.
        let mut path = self.path_of(inputs, state, number)?;
        path.insert(0, from);
        path.push(now.position.origin);
        let scene = self.scene(state, number, &mover, Some(report), true);
        Ok(path.windows(2).find_map(|leg| scene.passage_of_sub_step(leg[0], leg[1])))
    }

    /// The invariants of one state. The contact plane is left out without an `arrival`.
    #[inline]
    fn check_place(
        &mut self,
        state: &State,
        number: u32,
        arrival: Option<Arrival>,
        report: Option<&Report>,
    ) -> Option<Breach> {
        let player = &state.players[number as usize];
        let (body, mover) = (&player.body, player.spec.scaled_mover());
        let scene = self.scene(state, number, &mover, report, false);
        scene.overlap().or_else(|| scene.cell()).or_else(|| match (&body.contact, arrival) {
            (Some(contact), Some(arrival)) if contact.walkable => scene.contact(contact, arrival),
            (None, _) if body.velocity.z < Fx::ZERO => scene.fall(),
            _ => None,
        })
    }

    /// The body's surroundings after the tick or, `in_turn`, with the other bodies where they were when it moved.
    #[inline]
    fn scene<'a>(
        &'a mut self,
        state: &'a State,
        number: u32,
        mover: &'a Mover,
        report: Option<&Report>,
        in_turn: bool,
    ) -> Scene<'a> {
        let position = state.players[number as usize].body.position;
        let (from, stride) =
            report.and_then(|report| report.attempt.as_ref()).map_or((position.origin, Fx::ZERO), |tried| {
                (tried.from.origin_in(position.cell), (tried.target - tried.from.origin).max_abs())
            });
        let area = Aabb::around([from, position.origin]).grown(extent(mover) + mover.foot.radius * 3 + stride * 3);
        self.scenery.focus_from(position.cell, area);
        self.others.clear();
        if state.solid_players && !mover.ethereal {
            for (now, other) in state.players.iter().zip(0..).filter(|&(_, other)| other != number) {
                let then = self.before.players.get(other as usize).filter(|_| in_turn && other > number).unwrap_or(now);
                let (at, size) = (then.body.position, then.spec.scaled_mover());
                let feet = at.origin_in(position.cell);
                let mut is_in_same_space = || {
                    let joined = |view: &View<'_>| are_cells_joined(view, (mover, &position), (&size, &at));
                    self.twin.streamer_mut().ask(joined).unwrap_or(true)
                };
                if then.present && !size.ethereal && area.meets(&box_around(feet, extent(&size))) && is_in_same_space()
                {
                    let spheres = size.spheres_at(&Position { origin: feet, ..at });
                    self.others.extend(spheres.zip(0..).map(|(sphere, part)| Surface::of_body(other, part, sphere)));
                }
            }
        }
        let entities = [&self.before.entities, &state.entities];
        Scene { scenery: &self.scenery, entities, others: &self.others, mover, position }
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
    pub(super) fn check_freedom(&mut self, state: &State, number: u32) -> Result<Option<Finding>, SimError> {
        let Some(rest) = held_at(&mut self.twin, state, number as usize)? else { return Ok(None) };
        let Player { spec, body, .. } = &state.players[number as usize];
        // Where the geometry shows that there is no way out, a long search for one is wasted.
        let world_fault = pocket(&mut self.scenery, spec, self.twin.streamer().source().rules(), rest);
        if world_fault.is_none() && freedom(&mut self.twin, state, number as usize)? != Freedom::Stuck {
            self.near_trap.get_or_insert(NearTrap { tick: state.tick, player: number, position: body.position });
            return Ok(None);
        }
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
pub(super) fn extent(mover: &Mover) -> Fx {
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
