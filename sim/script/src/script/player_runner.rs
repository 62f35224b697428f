//! Turns one player's steps into input frames.
//!
//! Events and turns take no time: they wait, and ride on the next frame. A step that has to see their outcome first
//! spends a tick on them.

use std::cell::RefCell;
use std::collections::BTreeSet;

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{EventKind, Gait, InputEvent, InputFrame, State};
use doorstep_physics::world::Object;
use doorstep_physics::world::{LandblockId, ObjectId};
use doorstep_replay::StuckVerdict;

use super::approach::choose_keys;
use super::follow::Route;
use super::step::{DEFAULT_TICK_LIMIT, Held, Point, Span, Step};
use super::{Failure, Line, PlayerScript};
use crate::Condition;
use crate::navigate::{GiveUp, Steering, look_along};
use crate::object_name::ObjectName;
use doorstep_replay::{MAX_EVENTS, RunError};

/// What a player does in the coming tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// The player has yet to be asked.
    Ready,
    Play(Held),
    /// The player is on a `travel`, and needs a [`Route`] from where it is.
    NeedsRoute,
    /// The player waits for the others.
    Sync,
    Done,
}

/// Where one player is in its script.
#[derive(Clone)]
pub(super) struct PlayerRunner<'s> {
    pub player: usize,
    pub status: Status,
    /// The line that the player is busy with.
    pub line: usize,
    steps: &'s [Line<Step>],
    /// The index of the step that it is busy with.
    pub next: usize,
    /// For each `repeat` that it is in, the first step and the rounds that are left.
    repeats: Vec<(usize, u32)>,
    /// The ticks that the current step has taken.
    ticks: u32,
    /// The progress of a `goto`.
    steering: Steering,
    /// The way in which an animated body set out on its `goto`, and will face at the end.
    bearing: Option<Angle>,
    /// What is left of the route of a `travel`.
    pub route: Route,
    /// How many routes the current `travel` has been given.
    pub routes: u32,
    home: Option<LandblockId>,
    pub running: bool,
    /// The rate that `run` asked for, until a frame has set it.
    pub run_rate: Option<Fx>,
    look: i16,
    /// A command has been carried out that no tick has followed yet.
    has_commanded: bool,
    /// Where the search for a spare object id goes on.
    next_id: u32,
    stuck: RefCell<StuckVerdict>,
    events: Vec<InputEvent>,
    always: Vec<Line<&'s Condition>>,
    /// The lines of `expect` and `always` that it has come to.
    pub tested: BTreeSet<usize>,
    /// The notes on the player's marks so far, each with its tick.
    pub notes: Vec<(u32, &'s str)>,
}

impl<'s> PlayerRunner<'s> {
    pub fn new(part: &'s PlayerScript, player: usize) -> Self {
        let home = part.start.as_ref().and_then(|start| start.item.position()).map(|at| at.cell.landblock());
        Self {
            player,
            status: Status::Ready,
            line: 0,
            steps: &part.steps,
            next: 0,
            repeats: Vec::new(),
            ticks: 0,
            steering: Steering::new(GiveUp::AfterASecond),
            bearing: None,
            route: Route::new(),
            routes: 0,
            home,
            running: false,
            run_rate: None,
            look: 0,
            has_commanded: false,
            next_id: 0,
            stuck: RefCell::default(),
            events: Vec::new(),
            always: Vec::new(),
            tested: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    /// Tests the conditions of `always`.
    pub fn test_always(&mut self, simulation: &mut Simulation, failures: &mut Vec<Failure>) -> Result<(), RunError> {
        self.home.get_or_insert(simulation.state().players[self.player].body.position.cell.landblock());
        for index in 0..self.always.len() {
            self.line = self.always[index].number;
            self.expect(self.always[index].item, simulation, failures)?;
        }
        Ok(())
    }

    /// Goes through steps until one takes a tick.
    pub fn advance(&mut self, simulation: &mut Simulation, failures: &mut Vec<Failure>) -> Result<Status, RunError> {
        while let Some(Line { number, item: step }) = self.steps.get(self.next) {
            self.line = *number;
            if self.must_settle_before(step) {
                return Ok(Status::Play(Held::default()));
            } else if matches!(step, Step::Travel(_)) && self.is_off_route(simulation.state()) {
                return Ok(Status::NeedsRoute);
            } else if let Some(held) = self.perform(step, simulation, failures)? {
                self.ticks += 1;
                return Ok(Status::Play(held));
            }
            (self.next, self.ticks, self.steering) = (self.next + 1, 0, Steering::new(GiveUp::AfterASecond));
            if *step == Step::Sync {
                return Ok(Status::Sync);
            }
        }
        // A recording keeps commands with the tick that follows them.
        Ok(if self.events.is_empty() && self.look == 0 && !self.has_commanded {
            Status::Done
        } else {
            Status::Play(Held::default())
        })
    }

    /// Fills in the frame, with whatever was waiting for one.
    pub fn play(
        &mut self,
        Held { axes: [forward, sidestep, turn, look], run }: Held,
        state: &State,
        frame: &mut InputFrame,
    ) {
        let player = &state.players[self.player];
        (frame.forward, frame.sidestep, frame.turn) = (forward, sidestep, turn);
        frame.look = look.wrapping_add(std::mem::take(&mut self.look));
        frame.run = run.unwrap_or(self.running);
        self.has_commanded = false;
        frame.events.append(&mut self.events);
        // The event does nothing for a player who is not in the world, so it is sent until it has worked.
        self.run_rate = self.run_rate.filter(|&rate| rate != player.run_rate);
        let counts = player.present || frame.events.iter().any(|event| matches!(event, InputEvent::Join(_)));
        frame
            .events
            .extend(self.run_rate.filter(|_| counts && frame.events.len() < MAX_EVENTS).map(InputEvent::RunRate));
    }

    /// The step that the player is busy with.
    pub fn step(&self) -> Option<&'s Step> {
        self.steps.get(self.next).map(|step| &step.item)
    }

    /// Another player may have pushed it off its route, or shut a door on it.
    fn is_off_route(&self, state: &State) -> bool {
        self.route.front().is_none_or(|(from, _)| from.origin != state.players[self.player].body.position.origin)
    }

    fn must_settle_before(&self, step: &Step) -> bool {
        let moves = |event: &InputEvent| {
            matches!(event, InputEvent::Join(_) | InputEvent::Teleport(_) | InputEvent::Correct(_))
        };
        match step {
            Step::Travel(_) | Step::Command(_) => self.look != 0 || !self.events.is_empty(),
            Step::Expect(_) | Step::Always(_) | Step::Hold(_, Span::Until(..)) | Step::Sync => {
                // Keys that are held until something happens carry events as any keys do.
                let carries = matches!(step, Step::Hold(held, _) if *held != Held::default());
                !carries && (self.look != 0 || self.events.iter().any(|event| *event != InputEvent::Mark))
            }
            Step::Event(_) | Step::Note(_) | Step::Select(_) | Step::Pick(_) | Step::Door(..)
                if self.events.len() == MAX_EVENTS =>
            {
                true
            }
            Step::Goto(_)
            | Step::Face(_)
            | Step::FaceToward(_)
            | Step::Pick(_)
            | Step::Select(ObjectName::Name(_))
            | Step::Door(ObjectName::Name(_), _) => self.events.iter().any(moves),
            // Events come before a frame's look, and these would undo it or be spoilt by it.
            Step::Event(event) => moves(event) && self.look != 0,
            _ => false,
        }
    }

    /// What to hold in the coming tick, or nothing if the step is over.
    fn perform(
        &mut self,
        step: &'s Step,
        simulation: &mut Simulation,
        failures: &mut Vec<Failure>,
    ) -> Result<Option<Held>, RunError> {
        let player = &simulation.state().players[self.player];
        let at = player.body.position;
        match step {
            Step::Walk => self.running = false,
            Step::Run(rate) => (self.running, self.run_rate) = (true, Some(rate.unwrap_or(player.spec.run_rate()))),
            Step::Goto(_) if self.ticks > 0 && has_taken_portal(simulation, self.player) => self.bearing = None,
            Step::Goto(target) => {
                let player = player.clone();
                let way = target.way_from(&at, self.home(), simulation)?;
                return self.go_toward(way.horizontal(), player, simulation);
            }
            Step::Travel(_) => match self.route.pop_front() {
                Some((_, Some(frame))) => {
                    self.events = frame.events;
                    let axes = [frame.forward, frame.sidestep, frame.turn, frame.look];
                    return Ok(Some(Held { axes, run: Some(frame.run) }));
                }
                _ => self.routes = 0,
            },
            Step::Face(heading) => self.look = InputFrame::look_between(at.heading, *heading),
            Step::FaceToward(target) => {
                let way = target.way_from(&at, self.home(), simulation)?;
                self.look = look_along(&simulation.state().players[self.player], way);
            }
            Step::Turn(look) => self.look = self.look.wrapping_add(*look),
            Step::Hold(held, Span::Ticks(ticks)) => return Ok((self.ticks < *ticks).then_some(*held)),
            Step::Hold(held, Span::Until(condition, limit)) => {
                let waiting = self.look != 0 || self.events.iter().any(|event| *event != InputEvent::Mark);
                if self.ticks >= *limit {
                    self.expect(condition, simulation, failures)?;
                } else if waiting || !self.until_is_over(held, condition, simulation)? {
                    return Ok(Some(*held));
                }
            }
            Step::Event(event) => {
                match event {
                    InputEvent::Join(to) | InputEvent::Teleport(to) => self.home = Some(to.cell.landblock()),
                    InputEvent::RunRate(_) => self.run_rate = None,
                    _ => {}
                }
                self.events.push(*event);
            }
            Step::Note(note) => {
                self.events.push(InputEvent::Mark);
                self.notes.push((simulation.state().tick + 1, note));
            }
            Step::Select(ObjectName::Id(id)) => self.events.push(InputEvent::Select(Some(*id))),
            Step::Select(name) => {
                let objects = simulation.state().objects.clone();
                let (id, _) = name.find(simulation, &at, |id| objects.holder(id).is_none())?;
                self.events.push(InputEvent::Select(Some(id)));
            }
            Step::Door(ObjectName::Id(id), open) => self.events.push(InputEvent::Door(*id, *open)),
            Step::Door(name, open) => self.events.push(InputEvent::Door(name.find_door(simulation, &at)?.0, *open)),
            Step::Command(command) => {
                command.perform(simulation, &at, &mut self.next_id)?;
                self.has_commanded = true;
            }
            Step::Pick(point) => self.events.push(InputEvent::Pick(at.origin + self.way_to(point, player))),
            Step::Expect(condition) => self.expect(condition, simulation, failures)?,
            Step::Always(None) => self.always.clear(),
            Step::Always(Some(condition)) => {
                if self.always.iter().all(|known| known.number != self.line) {
                    self.always.push(Line { number: self.line, item: condition });
                }
                self.expect(condition, simulation, failures)?;
            }
            Step::Sync => {}
            Step::Repeat(rounds) => self.repeats.push((self.next, *rounds)),
            Step::End => {
                if let Some((start, rounds @ 2..)) = self.repeats.pop() {
                    self.repeats.push((start, rounds - 1));
                    self.next = start;
                }
            }
        }
        Ok(None)
    }

    /// Keys are held for at least a tick, or `hold back until blocked` would end at the wall that the body is leaving.
    fn until_is_over(&self, held: &Held, condition: &Condition, simulation: &mut Simulation) -> Result<bool, RunError> {
        Ok((self.ticks > 0 || *held == Held::default())
            && condition.holds_again(simulation, self.player, self.home(), &self.stuck)?)
    }

    pub fn home(&self) -> LandblockId {
        self.home.unwrap_or(LandblockId(0))
    }

    fn way_to(&self, point: &Point, player: &Object) -> Vec3 {
        point.at - player.body.position.origin_in(point.frame.unwrap_or(self.home()).cell(1))
    }

    /// `way` is the level vector to the point.
    fn go_toward(
        &mut self,
        way: Vec3,
        mut player: Object,
        simulation: &mut Simulation,
    ) -> Result<Option<Held>, RunError> {
        if !player.present {
            return Ok(None);
        }
        let queued_rate = self.events.iter().rev().find_map(|event| match event {
            InputEvent::RunRate(rate) => Some(*rate),
            _ => None,
        });
        player.run_rate = self.run_rate.or(queued_rate).unwrap_or(player.run_rate);
        let frame = self.steering.next_frame(&player, self.running, way);
        if player.spec.gait != Gait::Steady {
            return self.approach(way, &player, frame.is_none(), simulation);
        }
        Ok(frame.map(|frame| {
            self.look = frame.look;
            Held { axes: [frame.forward, 0, 0, 0], run: None }
        }))
    }

    /// `goto` for an animated body, which ends only once that has stopped coasting.
    fn approach(
        &mut self,
        way: Vec3,
        player: &Object,
        is_over: bool,
        simulation: &mut Simulation,
    ) -> Result<Option<Held>, RunError> {
        let heading = player.body.position.heading;
        if !is_over {
            let (keys, drift) = choose_keys(simulation, player, self.running, way.length())?;
            let bearing = Angle::heading_of(way);
            self.bearing.get_or_insert(bearing);
            self.look = InputFrame::look_between(heading, bearing - drift);
            return Ok(Some(Held { axes: [keys.forward, keys.sidestep, 0, 0], run: Some(keys.run) }));
        } else if player.legs.is_moving() && self.steering.stalled_ticks < DEFAULT_TICK_LIMIT {
            return Ok(Some(Held::default()));
        }
        if let Some(bearing) = self.bearing.take() {
            self.look = InputFrame::look_between(heading, bearing);
        }
        Ok(None)
    }

    fn expect(
        &mut self,
        condition: &Condition,
        simulation: &mut Simulation,
        failures: &mut Vec<Failure>,
    ) -> Result<(), RunError> {
        let (line, player, tick) = (self.line, self.player, simulation.state().tick);
        self.tested.insert(line);
        if !condition.holds_again(simulation, player, self.home(), &self.stuck)?
            && let Err(index) = failures.binary_search_by_key(&(line, player), |failure| (failure.line, failure.player))
            && let Some(actual) = condition.mismatch(simulation, player, self.home())?
        {
            failures.insert(index, Failure { line, tick, player, expected: condition.to_string(), actual });
        }
        Ok(())
    }
}

/// Whether a portal sent the player off in the last tick.
fn has_taken_portal(simulation: &Simulation, player: usize) -> bool {
    let id = ObjectId::of_player(player as u32);
    simulation.events().iter().any(|event| event.object == id && matches!(event.kind, EventKind::TookPortal(_)))
}
