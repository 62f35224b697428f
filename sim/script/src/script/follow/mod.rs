//! Takes a body along a route by the steps of a script, in a simulation of its own. A step that does not end where it
//! should is taken back, so the steps that are left are a proof.

mod actions;

use std::collections::VecDeque;

use doorstep_physics::geometry::Aabb;
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{BodySpec, EventKind, InputEvent, InputFrame, Start, State};
use doorstep_physics::world::Object;
use doorstep_physics::world::{Behaviour, LandblockId, ObjectId, Position, SolidKind};

use super::player_runner::{PlayerRunner, Status};
use super::step::{DEFAULT_TICK_LIMIT, Held, Span, Step};
use super::{Line, PlayerScript, Script};
use crate::Condition;
use crate::navigate::{Detour, Jump, Launch, Leg, RequiredSkill, is_same_position};
use crate::object_name::ObjectName;
use crate::target::Target;
use doorstep_replay::{Opening, RunError};

/// One `goto` stands for at most this many legs, and this many metres.
const SHORTCUT: (usize, Fx) = (96, Fx::int(48));
/// Doors are opened for this many legs ahead.
const DOOR_LEGS: usize = 3;
/// A jump that falls short is tried again with this much more skill, as far as the body has it.
const MORE_SKILL: [u16; 7] = [0, 1, 3, 8, 20, 60, u16::MAX];
/// The most ticks of one attempt.
const MAX_ATTEMPT_TICKS: usize = 30_000;

/// Input frames, each with where the body should be before it. A route that reaches its destination ends with that
/// position and no frame.
pub(super) type Route = VecDeque<(Position, Option<InputFrame>)>;

/// Some steps of a script.
#[derive(Clone, Debug, Default)]
pub struct Steps(Vec<Step>);

/// One player of a simulation, who is moved by script steps that can be taken back.
pub struct Follower {
    simulation: Simulation,
    player: usize,
    running: bool,
    steps: Vec<Step>,
    /// The input frames of `steps`.
    route: Route,
    /// The most skill that any of the `steps` took.
    required_skill: RequiredSkill,
    /// The objects that have been activated since this was last cleared.
    activated: Vec<ObjectId>,
}

impl Follower {
    /// Follows routes as `player`, at a run or at a walk.
    pub fn new(simulation: Simulation, player: usize, running: bool) -> Self {
        Self {
            simulation,
            player,
            running,
            steps: Vec::new(),
            route: Route::new(),
            required_skill: None,
            activated: Vec::new(),
        }
    }

    /// The state after the steps so far.
    pub fn state(&self) -> &State {
        self.simulation.state()
    }

    /// Where the body is after the steps so far.
    pub fn position(&self) -> Position {
        self.player().body.position
    }

    /// Goes to a state, and forgets the steps so far.
    pub fn restart(&mut self, state: &State) {
        self.simulation.state_mut().clone_from(state);
        self.take_steps();
    }

    /// The steps since the follower was last asked, and the skill that they took.
    pub fn take_steps(&mut self) -> (Steps, RequiredSkill) {
        self.route.clear();
        (Steps(std::mem::take(&mut self.steps)), self.required_skill.take())
    }

    pub(super) fn into_route(mut self) -> Route {
        self.route.push_back((self.position(), None));
        self.route
    }

    /// Waits until the body is at rest on the ground, and says whether it is.
    pub fn rest(&mut self) -> bool {
        let Object { body, legs, .. } = self.player();
        (body.is_grounded() && !legs.is_moving() && body.velocity == Vec3::ZERO)
            || self.perform(vec![Step::Hold(Held::default(), Span::Until(Condition::resting(), DEFAULT_TICK_LIMIT))])
    }

    /// Goes along the first of `legs`, and as many more as one straight walk does for. Gives their number, or 0 if it
    /// cannot, and the body is then where it was.
    pub fn advance(&mut self, legs: &[Leg<'_>]) -> usize {
        let first = legs[0];
        if let Some(action) = first.action {
            return usize::from(self.attempt(|this| this.act(action, &first)));
        }
        let legs = &legs[..legs.iter().take(SHORTCUT.0).take_while(|leg| leg.action.is_none()).count()];
        let ahead = legs.iter().take(DOOR_LEGS).map(|leg| leg.end + first.frame.offset_of(leg.frame));
        self.open_doors(first.frame, Aabb::around(ahead.chain([self.feet(first.frame)])), None);

        let is_walked = |leg: &&Leg<'_>| leg.detour.is_none_or(|detour| detour.jump.is_none());
        let is_near = |leg: &&Leg<'_>| (leg.end - self.feet(leg.frame)).max_abs() <= SHORTCUT.1;
        let (mut works, mut fails) =
            (0, legs.iter().take(SHORTCUT.0).take_while(is_walked).take_while(is_near).count() + 1);
        let mut count = fails - 1;
        while count > works {
            if self.rehearse(|this| this.walk_to(legs[count - 1].frame, legs[count - 1].end)) {
                works = count;
            } else {
                fails = count;
            }
            count = works.midpoint(fails);
        }
        if works > 0 {
            self.walk_to(legs[works - 1].frame, legs[works - 1].end);
            return works;
        }
        usize::from(self.follow_exactly(&first))
    }

    /// Walks straight to a point, and says whether the body ends on it.
    pub(super) fn walk_to(&mut self, frame: LandblockId, point: Vec3) -> bool {
        self.walk_toward(frame, point) && is_same_position(&self.player().spec, self.feet(frame), point)
    }

    /// Keeps what `moves` does only if it succeeds.
    pub(super) fn attempt(&mut self, moves: impl FnOnce(&mut Self) -> bool) -> bool {
        let (state, steps, frames, running, required_skill) =
            (self.state().clone(), self.steps.len(), self.route.len(), self.running, self.required_skill);
        let succeeded = moves(self);
        if !succeeded {
            self.simulation.state_mut().clone_from(&state);
            self.steps.truncate(steps);
            self.route.truncate(frames);
            (self.running, self.required_skill) = (running, required_skill);
        }
        succeeded
    }

    /// Says whether `moves` would succeed.
    pub(super) fn rehearse(&mut self, moves: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut succeeded = false;
        self.attempt(|this| {
            succeeded = moves(this);
            false
        });
        succeeded
    }

    /// Opens any door that keeps the object out of sight, and says whether it could then be used.
    pub fn get_in_sight_of(&mut self, id: ObjectId) -> bool {
        let (streamer, state) = self.simulation.streamer_and_state();
        let found =
            streamer.ask(|view| state.object(view, id).map(|object| (object.cell().landblock(), object.centre())));
        if let Ok(Some((landblock, centre))) = found
            && !self.rehearse(|this| this.use_object(id))
        {
            self.open_doors(landblock, Aabb::around([centre, self.feet(landblock)]), Some(id));
        }
        self.rehearse(|this| this.activate(id))
    }

    /// Selects and uses an object, and says whether it could.
    pub fn use_object(&mut self, id: ObjectId) -> bool {
        self.perform(vec![Step::Select(ObjectName::Id(id)), Step::Event(InputEvent::Use)])
            && self.simulation.reports()[self.player].used == Some(id)
    }

    /// Adds an `expect`, and says whether it holds.
    pub fn expect(&mut self, condition: &str) -> bool {
        condition.parse().is_ok_and(|condition| self.perform(vec![Step::Expect(condition)]))
    }

    fn player(&self) -> &Object {
        &self.state().players[self.player]
    }

    fn feet(&self, frame: LandblockId) -> Vec3 {
        self.position().origin_in(frame.cell(1))
    }

    /// Does as the survey did, or failing that the same at the other pace or with a higher jump.
    fn follow_exactly(&mut self, leg: &Leg<'_>) -> bool {
        let straight = Detour::default();
        let (Detour { via, jump }, own) = (leg.detour.unwrap_or(&straight), self.player().spec.jump_skill);
        let higher = |more: u16| jump.map(|jump| Jump { skill: jump.skill.saturating_add(more).min(own), ..jump });
        let mut jumps = MORE_SKILL.map(higher).to_vec();
        jumps.dedup();
        let usual = self.running;
        jumps.into_iter().flat_map(|jump| [(jump, usual), (jump, !usual)]).any(|(jump, running)| {
            self.attempt(|this| {
                this.set_pace(running);
                let arrives = via.iter().all(|&point| this.push_toward(leg.frame, point.into()))
                    && jump.is_none_or(|jump| this.jump(leg.frame, jump))
                    && this.push_toward(leg.frame, leg.end)
                    && is_same_position(&this.player().spec, this.feet(leg.frame), leg.end);
                this.set_pace(usual);
                arrives
            })
        })
    }

    fn set_pace(&mut self, running: bool) {
        if std::mem::replace(&mut self.running, running) != running {
            self.steps.push(self.pace());
        }
    }

    fn pace(&self) -> Step {
        if self.running { Step::Run(Some(self.player().run_rate)) } else { Step::Walk }
    }

    fn walk_toward(&mut self, frame: LandblockId, point: Vec3) -> bool {
        self.perform(vec![Step::Goto(level(frame, point))]) && self.rest()
    }

    /// Walks toward a point, and on through any door that stops it.
    fn push_toward(&mut self, frame: LandblockId, point: Vec3) -> bool {
        self.walk_toward(frame, point)
            && (is_same_position(&self.player().spec, self.feet(frame), point)
                || !self.open_doors(frame, Aabb::around([self.feet(frame)]), None)
                || self.walk_toward(frame, point))
    }

    fn jump(&mut self, frame: LandblockId, jump: Jump) -> bool {
        let (aim, player) = (Vec3::from(jump.aim), self.player().clone());
        self.open_doors(frame, Aabb::around([aim, self.feet(frame)]), None);
        let launch = Launch::of(&jump, &player.spec, player.run_rate, self.feet(frame));
        self.required_skill = self.required_skill.max(Some(jump.skill));
        self.perform(vec![
            Step::FaceToward(level(frame, aim)),
            Step::Event(InputEvent::Jump(launch.power)),
            Step::Hold(Held { axes: [launch.forward, 0, 0, 0], run: Some(true) }, Span::Ticks(1)),
        ]) && self.rest()
    }

    /// Opens the shut doors that a body with its feet in `area` could touch, as far as they are in reach. Says whether
    /// there were any.
    fn open_doors(&mut self, frame: LandblockId, area: Aabb, except: Option<ObjectId>) -> bool {
        let radius = self.player().spec.scaled_mover().foot.radius;
        let area = area.moved(Vec3::vertical(radius * 2)).grown(radius * 5 / 4);
        let (streamer, state) = self.simulation.streamer_and_state();
        let doors = streamer.ask(|view| {
            let mut doors = Vec::new();
            for solid in view.solids_near(&state.objects, frame.cell(1), &area) {
                if let SolidKind::Object { id, behaviour: behaviour @ Behaviour::Door { .. }, .. } = solid.kind
                    && !state.objects.is_open(id, behaviour)
                    && Some(id) != except
                {
                    doors.push(id);
                }
            }
            doors
        });
        let mut opened = false;
        for door in doors.unwrap_or_default() {
            opened |= self.attempt(|this| this.use_object(door) && this.expect(&format!("open {door}")));
        }
        opened
    }

    /// Runs some steps as any script's are run, and says whether all went well.
    fn perform(&mut self, steps: Vec<Step>) -> bool {
        let lines = [self.pace()].into_iter().chain(steps).map(|item| Line { number: 0, item });
        let part = PlayerScript { steps: lines.collect(), ..PlayerScript::default() };
        let went_well = self.play(&part).unwrap_or(false);
        self.steps.extend(part.steps.into_iter().skip(1).map(|line| line.item));
        went_well
    }

    fn play(&mut self, part: &PlayerScript) -> Result<bool, RunError> {
        let (mut runner, mut failures) = (PlayerRunner::new(part, self.player), Vec::new());
        let mut frames = vec![InputFrame::IDLE; self.player + 1];
        for _ in 0..MAX_ATTEMPT_TICKS {
            let Status::Play(held) = runner.advance(&mut self.simulation, &mut failures)? else {
                return Ok(failures.is_empty());
            };
            runner.play(held, self.simulation.state(), &mut frames[self.player]);
            let from = self.position();
            self.simulation.step(&frames)?;
            let events = self.simulation.events().iter();
            self.activated
                .extend(events.filter_map(|it| if let EventKind::Activated(id) = it.kind { Some(id) } else { None }));
            self.route.push_back((from, Some(std::mem::take(&mut frames[self.player]))));
        }
        Ok(false)
    }
}

fn level(frame: LandblockId, Vec3 { x, y, .. }: Vec3) -> Target {
    Target::Point { x, y, z: None, frame: Some(frame) }
}

impl Script {
    /// The script that spawns a body, and runs it through these steps.
    pub fn of_steps<'a>(spec: BodySpec, spawn: Position, parts: impl Iterator<Item = &'a Steps>) -> Self {
        let mut script = Self::of_inputs(&Opening::solo(spec, Start::Spawn(spawn)), &[]);
        let mut home = spawn.cell.landblock();
        for mut item in [Step::Run(None)].into_iter().chain(parts.flat_map(|steps| steps.0.iter().cloned())) {
            if let Step::Goto(Target::Point { frame, .. }) | Step::FaceToward(Target::Point { frame, .. }) = &mut item {
                *frame = frame.filter(|&frame| frame != home);
            } else if let Step::Event(InputEvent::Teleport(to)) = item {
                home = to.cell.landblock();
            }
            script.players[0].steps.push(Line { number: 0, item });
        }
        script
    }
}
