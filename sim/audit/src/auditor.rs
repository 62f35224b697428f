//! Applies the invariants to a run, tick by tick.

use std::sync::Arc;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{SimError, Simulation, WorldSource};
use doorstep_physics::tick::{Attempt, InputFrame, Report, State};
use doorstep_physics::transition::Mover;
use doorstep_physics::world::{Object, Position};
use doorstep_replay::{ESCAPE_DISTANCE, Tick};

use crate::body::{BodyInWorld, TOLERANCE, extent};
use crate::crowd::Crowd;
use crate::finding::{Finding, NearTrap, Violation};
use crate::geometry::Geometry;
use crate::invariants::{
    Arrival, Move, TrapFinder, check_blocked, check_corner, check_overlap, check_path, check_place, check_rest,
    check_restore, may_have_passed_through, path_of,
};
use crate::objects::ObjectChecker;

/// A body that has tried to move on this many ticks without getting away is searched for a way out.
const LINGERING_TICKS: u32 = 60;

/// What an auditor of very many runs leaves out, to be quick.
#[derive(Clone, Copy, Debug)]
pub struct Shortcuts {
    /// `restore` is checked on one tick in this many.
    pub restore_period: u32,
    /// Whether a body that is held near where another was proved stuck, in any run, is taken to be stuck too.
    pub trust_known_traps: bool,
    /// How many landblocks stay in memory, for runs that start all over a world.
    pub landblocks_kept: usize,
}

impl Shortcuts {
    /// Every check is made in full.
    pub const NONE: Self = Self { restore_period: 1, trust_known_traps: false, landblocks_kept: 0 };

    /// An auditor of the world of `geometry`, which takes these shortcuts.
    pub fn auditor(self, geometry: &Geometry) -> Auditor {
        let mut scratch = Simulation::new(geometry.source().clone());
        scratch.streamer_mut().make_room_for(self.landblocks_kept);
        Auditor {
            geometry: geometry.fork(),
            scratch,
            stored: Vec::new(),
            restore_period: self.restore_period,
            before: State::default(),
            histories: Vec::new(),
            crowd: Crowd::default(),
            objects: ObjectChecker::new(geometry.fork()),
            traps: TrapFinder::new(geometry.fork(), self.trust_known_traps),
        }
    }
}

/// Watches a run. Call [`start`](Self::start), then [`observe`](Self::observe) after each step, then
/// [`finish`](Self::finish). Each gives the first invariant that it finds broken.
pub struct Auditor {
    geometry: Geometry,
    /// A second simulation, with its own landblocks and working memory, for trying things out.
    scratch: Simulation,
    /// Working memory for the bytes of a stored state.
    stored: Vec<u8>,
    restore_period: u32,
    /// The last state seen.
    before: State,
    /// What is known of each player, by number.
    histories: Vec<History>,
    crowd: Crowd,
    objects: ObjectChecker,
    traps: TrapFinder,
}

/// What the auditor keeps of one player from tick to tick.
struct History {
    /// The geometry, with the player's surroundings in focus.
    geometry: Geometry,
    /// Where the body was when it last got 0.5 m further. That the run went on from there shows that it was not stuck.
    anchor: Option<Position>,
    /// On how many ticks the body has tried to move since then.
    tries: u32,
    /// Whether the body has met an obstacle, and not moved on since.
    collided: bool,
    /// The last move that left the body where it is now, and was checked for a corner.
    stopped_push: Option<Vec3>,
}

impl Auditor {
    /// An auditor that tests every invariant on every tick.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        Shortcuts::NONE.auditor(&Geometry::new(world))
    }

    /// Forgets any earlier run, and checks the state that this one starts in.
    pub fn start(&mut self, state: &State) -> Option<Finding> {
        self.before.clone_from(state);
        self.traps.near_trap = None;
        self.add_histories(state);
        for history in &mut self.histories {
            // Nothing is known of the move before the start, so it may have met something.
            (history.anchor, history.tries, history.collided, history.stopped_push) = (None, 0, true, None);
        }
        self.crowd.survey([state; 2]);
        present(state).find_map(|(number, player)| {
            let mover = player.spec.scaled_mover();
            self.focus(state, number, &mover, None);
            let geometry = &self.histories[number as usize].geometry;
            let body = BodyInWorld::new(geometry, [&state.objects; 2], &self.crowd.after, &mover, player.body.position);
            Some(self.finding(check_place(&body, &player.body, Arrival::Unknown)?, state, number))
        })
    }

    /// Takes in what commands have made of the last state. Call it before the [`observe`](Self::observe) of any step
    /// that commands came before, with the state from which that step began.
    pub fn observe_commands(&mut self, state: &State) {
        self.before.clone_from(state);
        self.histories.iter_mut().for_each(|history| (history.collided, history.stopped_push) = (true, None));
    }

    /// Checks the step that `inputs` made to `state`, of which the simulation gave these `reports`.
    ///
    /// # Errors
    /// If a check needs a part of the world that cannot be read.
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
        for (number, _) in present(&self.before) {
            if let Some(violation) = self.traps.check(&mut self.scratch, &self.before, number)? {
                return Ok(Some(self.finding(violation, &self.before, number)));
            }
        }
        Ok(None)
    }

    /// The first place in this run where a body was searched for a way out, and had only a hard one.
    pub fn near_trap(&self) -> Option<NearTrap> {
        self.traps.near_trap
    }

    /// [`observe`](Self::observe) for a tick of a driver, and the commands before it.
    ///
    /// # Errors
    /// As for [`observe`](Self::observe).
    pub fn observe_tick(&mut self, tick: &Tick<'_>) -> Result<Option<Finding>, SimError> {
        if !tick.commands.is_empty() {
            self.observe_commands(tick.before);
        }
        self.observe(tick.inputs, tick.state(), tick.simulation.reports())
    }

    fn finding(&self, violation: Violation, state: &State, number: u32) -> Finding {
        violation.into_finding(&**self.geometry.source(), state.tick, &state.players[number as usize])
    }

    #[inline]
    fn add_histories(&mut self, state: &State) {
        while self.histories.len() < state.players.len() {
            let geometry = self.geometry.fork();
            self.histories.push(History { geometry, anchor: None, tries: 0, collided: false, stopped_push: None });
        }
    }

    fn check_step(
        &mut self,
        inputs: &[InputFrame],
        state: &State,
        reports: &[Report],
    ) -> Result<Option<Finding>, SimError> {
        self.add_histories(state);
        self.crowd.survey([&self.before, state]);
        for ((player, report), number) in state.players.iter().zip(reports).zip(0..) {
            // A body that leaves, or is put elsewhere, may have been stuck.
            let was_present = self.before.players.get(number as usize).is_some_and(|was| was.present);
            if was_present
                && (!player.present || report.placed == Some(true))
                && let Some(violation) = self.traps.check(&mut self.scratch, &self.before, number)?
            {
                return Ok(Some(self.finding(violation, &self.before, number)));
            }
            if !player.present {
                continue;
            }
            let mut violation = self.check_body(inputs, state, number, report)?;
            if violation.is_none() && self.histories[number as usize].lingers(player, report) {
                violation = self.traps.check(&mut self.scratch, state, number)?;
            }
            if let Some(violation) = violation {
                return Ok(Some(self.finding(violation, state, number)));
            }
        }
        if !self.before.objects.moving().is_empty()
            && let Some(finding) = self.objects.check_step(&mut self.scratch, [&self.before, state], inputs, reports)?
        {
            return Ok(Some(finding));
        }
        if !state.tick.is_multiple_of(self.restore_period) {
            return Ok(None);
        }
        let differing = check_restore((&mut self.scratch, &mut self.stored), [&self.before, state], inputs)?;
        Ok(differing.map(|(object, violation)| violation.into_finding(&**self.geometry.source(), state.tick, object)))
    }

    /// Checks where player `number` is in `state`, and then how it got there.
    #[inline]
    fn check_body(
        &mut self,
        inputs: &[InputFrame],
        state: &State,
        number: u32,
        report: &Report,
    ) -> Result<Option<Violation>, SimError> {
        let (player, idle) = (&state.players[number as usize], InputFrame::IDLE);
        let (now, mover) = (&player.body, player.spec.scaled_mover());
        let input = inputs.get(number as usize).unwrap_or(&idle);
        self.focus(state, number, &mover, report.attempt.as_ref());
        let before = self.before.players.get(number as usize).filter(|was| was.present && report.placed != Some(true));
        if let Some(violation) = before.and_then(|before| check_rest(before, input, now)) {
            return Ok(Some(violation));
        }

        let (history, was) = (&mut self.histories[number as usize], before.map(|before| &before.body));
        let objects = [&self.before.objects, &state.objects];
        let mut body = BodyInWorld::new(&history.geometry, objects, &self.crowd.after, &mover, now.position);
        body.came_from = was.map(|was| was.position.origin_in(now.position.cell));
        let is_unmoved = was.is_some_and(|was| {
            (was.position.origin, was.position.cell, was.contact)
                == (now.position.origin, now.position.cell, now.contact)
        });
        let violation = if is_unmoved {
            // The body was checked when it got here, and only a door can have changed. One that opens under it does
            // not wake it.
            (self.before.objects.toggled != state.objects.toggled
                || self.before.objects.closing != state.objects.closing)
                .then(|| check_overlap(&body))
                .flatten()
        } else {
            let arrival = was.map_or(Arrival::Unknown, |was| Arrival::of(was, report, &body));
            check_place(&body, now, arrival)
        };
        let (None, Some(attempt)) = (&violation, &report.attempt) else { return Ok(violation) };

        body.others = &self.crowd.during_move;
        let from = attempt.from.origin_in(now.position.cell);
        if may_have_passed_through(&body, from) {
            let path = path_of(&mut self.scratch, &self.before, inputs, player, from)?;
            if let Some(violation) = check_path(&body, &path) {
                return Ok(Some(violation));
            }
        }
        let (follows_collision, has_stayed) = (history.collided, (now.position.origin - from).is_tiny());
        history.collided = attempt.outcome.collision_normal.is_some() || (follows_collision && has_stayed);
        let Some(before) = was else { return Ok(None) };
        let step = Move { body: &body, before, attempt, jumped: report.jumped, follows_collision };
        let push = has_stayed.then(|| attempt.target - attempt.from.origin);
        let is_new_stop = std::mem::replace(&mut history.stopped_push, push) != push && has_stayed;
        match check_blocked(&step) {
            None if is_new_stop => check_corner(&step, &mut self.scratch, (state, number), input),
            violation => Ok(violation),
        }
    }

    /// Brings into focus all that the checks of a body and its `attempt` may look at.
    #[inline]
    fn focus(&mut self, state: &State, number: u32, mover: &Mover, attempt: Option<&Attempt>) {
        let (position, radius) = (&state.players[number as usize].body.position, mover.foot.radius);
        let (from, stride) = attempt.map_or((position.origin, Fx::ZERO), |attempt| {
            (attempt.from.origin_in(position.cell), (attempt.target - attempt.from.origin).max_abs())
        });
        let path = Aabb { min: from.zip(position.origin, Fx::min), max: from.zip(position.origin, Fx::max) };
        let reach = extent(mover) + stride * 2;
        let mut area = path.grown(reach + radius * 5);
        area.min.z -= mover.step_down;
        // Players move before all other objects, so they meet those as they were before the tick.
        let geometry = &mut self.histories[number as usize].geometry;
        geometry.set_objects(&self.before.objects);
        geometry.focus_from(position.cell, area);
        if state.solid_players {
            // Only a move that was held back, or is long enough to pass through a body, is judged by others on its way.
            let is_plain = |attempt: &Attempt| {
                let missed_by = (attempt.target - position.origin_in(attempt.from.cell)).max_abs();
                attempt.outcome.collision_normal.is_none()
                    && missed_by <= TOLERANCE / 10
                    && stride * 2 < least_radius(mover)
            };
            let near = if attempt.is_none_or(is_plain) {
                let spheres = mover.spheres_at(position).map(|sphere| Aabb::of_sphere(&sphere));
                spheres.fold(path, Aabb::union).grown(radius + stride + TOLERANCE)
            } else {
                path.grown(reach + radius + TOLERANCE)
            };
            self.crowd.gather(self.scratch.streamer_mut(), [&self.before, state], number, &near);
        } else {
            self.crowd.clear();
        }
    }
}

impl History {
    /// Notes a tick, and says whether the body has now tried for long enough without getting away.
    #[inline]
    fn lingers(&mut self, player: &Object, report: &Report) -> bool {
        let position = player.body.position;
        let is_near = |anchor: Position| {
            (position.origin_in(anchor.cell) - anchor.origin).length_squared() < ESCAPE_DISTANCE.squared()
        };
        if !self.anchor.is_some_and(is_near) {
            (self.anchor, self.tries) = (Some(position), 0);
        }
        self.tries = self.tries.saturating_add(report.attempt.is_some().into());
        report.attempt.is_some() && self.tries == LINGERING_TICKS
    }
}

fn least_radius(mover: &Mover) -> Fx {
    mover.head.map_or(mover.foot.radius, |head| head.radius.min(mover.foot.radius))
}

fn present(state: &State) -> impl Iterator<Item = (u32, &Object)> {
    (0..).zip(&state.players).filter(|(_, player)| player.present)
}
