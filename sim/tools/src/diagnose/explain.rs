//! One tick, or one transition, in plain words.

use std::cell::OnceCell;
use std::fmt;

use doorstep_physics::probe::{Event, Probe, Rule, Verdict};
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{InputEvent, InputFrame, Report, State};
use doorstep_physics::transition::Body;
use doorstep_physics::world::Owner;

use super::fields::decimals;
use super::last_blocks::{LastBlocks, was_blocked};
use super::nesting::{Node, nest};
use super::sentences::MoveDescriber;
use super::subject::Subject;
use super::suspects::{Suspect, suspects_of_move};
use super::words::{self, cell_name, compass, owner_name, way};
use super::{events_of, load_surroundings};
use doorstep_audit::{Auditor, Finding, Inspector, NearTrap, TOLERANCE};
use doorstep_replay::{Flow, Observer, RunError, Tick};

/// What happened to one body, and why. It prints as a few short paragraphs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// What the body's player asked for, if it has one.
    pub input: Option<String>,
    /// How the body stood before.
    pub before: String,
    /// The move, a line a sentence, with details indented.
    pub steps: Vec<String>,
    /// How the body stands now.
    pub after: String,
    /// Why the body ended there.
    pub why: String,
    /// The likely reasons, if the body has ended where an invariant is broken.
    pub suspects: Vec<Suspect>,
}

impl Account {
    /// Describes the move whose `events` took a body from `before` to where `subject` is.
    pub fn of_move(inspector: &mut Inspector, subject: &Subject<'_>, before: &Body, events: &[Event]) -> Self {
        Self::new(inspector, subject, Some(Subject { body: *before, ..*subject }), events, None)
    }

    fn new(
        inspector: &mut Inspector,
        subject: &Subject<'_>,
        before: Option<Subject<'_>>,
        events: &[Event],
        earlier: Option<&(u32, String)>,
    ) -> Self {
        let (nodes, mut steps) = (nest(events), Vec::new());
        MoveDescriber::new(subject.world, subject.objects)
            .describe(&nodes)
            .iter()
            .for_each(|sentence| sentence.write(0, &mut steps));
        Self {
            input: None,
            before: before.map_or(ABSENT.to_owned(), |before| before.describe(inspector)),
            steps,
            after: subject.describe(inspector),
            why: subject.why(before.as_ref().map(|before| &before.body), &nodes, earlier),
            suspects: suspects_of_move(inspector, subject, events),
        }
    }
}

const ABSENT: &str = "not in the world";

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Before: {}.", self.before)?;
        self.input.iter().try_for_each(|input| writeln!(f, "Input: {input}."))?;
        if !self.steps.is_empty() {
            writeln!(f, "\n{}\n", self.steps.join("\n"))?;
        }
        write!(f, "After: {}.\nWhy: {}", self.after, self.why)?;
        self.suspects.iter().try_for_each(|Suspect { kind, evidence }| write!(f, "\nWrong ({kind}): {evidence}"))
    }
}

/// Follows a run up to one tick, tells it, and stops the run.
#[derive(Clone)]
pub struct Explainer {
    tick: u32,
    last_blocks: LastBlocks,
    /// The tick before the one to explain: its first state, its inputs, its last state and its reports.
    last_tick: Option<(State, Vec<InputFrame>, State, Vec<Report>)>,
    accounts: Vec<Account>,
    finding: Option<Finding>,
    near_trap: Option<NearTrap>,
    /// The players whose accounts may lack what happened before the first tick that was followed.
    incomplete: Vec<u32>,
}

impl Observer for Explainer {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        let (streamer, state) = (simulation.streamer(), simulation.state());
        if state.tick != self.tick {
            return Ok(Flow::Continue);
        }
        self.accounts = Narrator::tell_start(simulation);
        self.judge_alone(Auditor::new(streamer.source().clone()), state)?;
        Ok(Flow::Stop)
    }

    fn wants_probes(&self, tick: u32) -> bool {
        tick == self.tick
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        let (simulation, state) = (&*tick.simulation, tick.state());
        if state.tick < self.tick {
            self.last_blocks.follow(tick);
            if state.tick + 1 == self.tick {
                self.last_tick =
                    Some((tick.before.clone(), tick.inputs.to_vec(), state.clone(), simulation.reports().to_vec()));
            }
            return Ok(Flow::Continue);
        }
        self.accounts = self.last_blocks.narrator(simulation.streamer().source())?.tell(tick);
        for (player, report) in simulation.reports().iter().enumerate() {
            let looks_back = report.attempt.is_none_or(|attempt| attempt.outcome.rules.contains(Rule::Steer));
            if looks_back && state.players[player].present && !self.last_blocks.knows(player) {
                self.incomplete.push(player as u32);
            }
        }

        let mut auditor = Auditor::new(simulation.streamer().source().clone());
        // What a move may run into depends on whether the one before it met anything.
        if let Some((before, inputs, after, reports)) = &self.last_tick {
            auditor.start(before);
            auditor.observe(inputs, after, reports)?;
        } else {
            auditor.start(tick.before);
        }
        // The step is judged first. What was wrong before it, and still is, shows when the state is judged alone.
        self.finding = auditor.observe_tick(tick)?.filter(|it| it.tick == state.tick);
        if self.finding.is_none() {
            self.judge_alone(auditor, state)?;
        }
        Ok(Flow::Stop)
    }
}

impl Explainer {
    /// An explainer that will tell the step that leads to `tick`, or for tick 0 how the run starts.
    pub fn new(tick: u32) -> Self {
        Self {
            tick,
            last_blocks: LastBlocks::default(),
            last_tick: None,
            accounts: Vec::new(),
            finding: None,
            near_trap: None,
            incomplete: Vec::new(),
        }
    }

    /// The account of each player, once the run has come to the tick.
    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    /// For a run that was not followed from tick 0: whether this player's account may lack something from before.
    pub fn needs_earlier_ticks(&self, player: u32) -> bool {
        self.incomplete.contains(&player)
    }

    /// The first invariant that the tick breaks.
    pub fn finding(&self) -> Option<&Finding> {
        self.finding.as_ref()
    }

    /// The near-trap that a body is in after the tick.
    pub fn near_trap(&self) -> Option<NearTrap> {
        self.near_trap
    }

    /// Audits `state` as a run of no ticks.
    fn judge_alone(&mut self, mut auditor: Auditor, state: &State) -> Result<(), RunError> {
        self.finding = auditor.start(state);
        if self.finding.is_none() {
            self.finding = auditor.finish()?;
        }
        self.near_trap = auditor.near_trap();
        Ok(())
    }
}

/// Tells any ticks of a run. It must [follow](Self::follow) every tick, with its probes.
#[derive(Clone, Default)]
pub struct Narrator {
    inspector: OnceCell<Inspector>,
    /// For each player, the tick on which it was last held back, and by what. A body that pushes at a wall tests
    /// nothing, since it remembers the wall: only an earlier tick knows which wall that is.
    obstacles: Vec<Option<(u32, String)>>,
}

impl Narrator {
    /// How each player starts, in a simulation whose [surroundings are loaded](load_surroundings).
    pub fn tell_start(simulation: &Simulation) -> Vec<Account> {
        let (world, state) = (simulation.streamer().world(), simulation.state());
        let mut inspector = Inspector::new(simulation.streamer().source().clone());
        let tell = |number| {
            let subject = Subject::of_player(world, state, number);
            Account {
                before: ABSENT.to_owned(),
                after: subject.map_or(ABSENT.to_owned(), |subject| subject.describe(&mut inspector)),
                why: "The run starts so.".to_owned(),
                suspects: subject.map(|subject| suspects_of_move(&mut inspector, &subject, &[])).unwrap_or_default(),
                ..Account::default()
            }
        };
        (0..state.players.len() as u32).map(tell).collect()
    }

    /// What `tick` did to each player. Call it before following that tick.
    pub fn tell(&self, tick: &Tick<'_>) -> Vec<Account> {
        let idle = InputFrame::IDLE;
        let input = |number: u32| tick.inputs.get(number as usize).unwrap_or(&idle);
        let tell = |number| self.explain(tick.simulation, tick.before, number, input(number), tick.probes);
        (0..tick.state().players.len() as u32).map(tell).collect()
    }

    /// Notes what held each player back on `tick`.
    pub fn follow(&mut self, tick: &Tick<'_>) {
        let (simulation, probes) = (&*tick.simulation, tick.probes);
        let (world, state) = (simulation.streamer().world(), simulation.state());
        self.obstacles.resize(state.players.len(), None);
        for ((report, known), number) in simulation.reports().iter().zip(&mut self.obstacles).zip(0..) {
            let Some(subject) = Subject::of_player(world, state, number) else { continue };
            if let Some(is_blocked) = was_blocked(report) {
                let obstacle = is_blocked.then(|| subject.obstacle(&nest(&events_of(probes, number)))).flatten();
                *known = obstacle.map(|obstacle| (state.tick, obstacle));
            }
        }
    }

    /// Forgets what held this player back.
    pub(super) fn forget(&mut self, player: usize) {
        if let Some(known) = self.obstacles.get_mut(player) {
            *known = None;
        }
    }

    /// Tells what that tick did to player `number`, who gave `input`. `before` is the state that it started from.
    fn explain(
        &self,
        simulation: &Simulation,
        before: &State,
        number: u32,
        input: &InputFrame,
        probes: &[Probe],
    ) -> Account {
        let (world, index) = (simulation.streamer().world(), number as usize);
        let inspector =
            &mut self.inspector.get_or_init(|| Inspector::new(simulation.streamer().source().clone())).clone();
        let was = Subject::of_player(world, before, number);
        let report = simulation.reports().get(index).copied().unwrap_or_default();
        let mut account = match Subject::of_player(world, simulation.state(), number) {
            Some(subject) => {
                let earlier = self.obstacles.get(index).and_then(Option::as_ref);
                Account::new(inspector, &subject, was, &events_of(probes, number), earlier)
            }
            None => Account {
                before: was.map_or(ABSENT.to_owned(), |was| was.describe(inspector)),
                after: ABSENT.to_owned(),
                why: match simulation.state().players.get(index) {
                    _ if was.is_some() => "It left.",
                    Some(player) if player.body.position.cell.is_valid() => "It has left.",
                    _ => "It has not joined.",
                }
                .to_owned(),
                ..Account::default()
            },
        };
        let used = report.used.map(|id| format!("It uses {}.", owner_name(world, &before.objects, Owner::Object(id))));
        let gait = simulation.state().players.get(index).map(|player| player.legs);
        let legs = gait.filter(|gait| gait.animation.is_some()).map(|gait| format!("Its gait: {gait}."));
        account.steps.splice(..0, used.into_iter().chain(event_results(input, &report).map(str::to_owned)).chain(legs));
        account.input = Some(words::input(input));
        account
    }
}

/// What came of the input's events.
fn event_results(input: &InputFrame, report: &Report) -> impl Iterator<Item = &'static str> {
    input.events.iter().filter_map(|event| match event {
        InputEvent::Jump(_) if report.jumped => Some("It jumps."),
        InputEvent::Jump(_) => Some("It cannot jump, since it is not on walkable ground."),
        InputEvent::Join(_) | InputEvent::Teleport(_) | InputEvent::Correct(_) if report.placed == Some(false) => {
            Some("No cell has room for it at that place, so it does not go there.")
        }
        InputEvent::Use if report.used.is_none() => Some(
            "Nothing is used: nothing is selected, it is over 4 m away or out of sight, or a body is in the door's way.",
        ),
        _ => None,
    })
}

impl Subject<'_> {
    /// Why the body ended where it is, in words. `earlier` is what last held it back, and on which tick.
    fn why(&self, before: Option<&Body>, nodes: &[Node<'_>], earlier: Option<&(u32, String)>) -> String {
        let acted = |rule| {
            nodes
                .iter()
                .any(|node| matches!(node, Node::Rule(act) if act.rule == rule && act.verdict != Verdict::Collided))
        };
        let any =
            |wanted: fn(&Event) -> bool| nodes.iter().any(|node| matches!(node, Node::Event(event) if wanted(event)));
        let resolve = nodes.iter().rfind(|node| matches!(node, Node::Event(Event::Resolve { .. })));
        let Some(&Node::Event(&Event::Resolve { from, target, ok, result, collision_normal, .. })) = resolve else {
            if any(|event| matches!(event, Event::Place { .. })) {
                return "It was placed, and nothing moved it after that.".to_owned();
            } else if self.body.contact.is_none() && self.mover.gravity {
                return "A fall from rest gains speed in its first tick, but does not move.".to_owned();
            }
            // People let go of the keys before they mark a tick.
            let last =
                earlier.map(|(tick, obstacle)| format!(" Its last move was held back, at tick {tick}: {obstacle}."));
            return format!("Nothing moved it, so nothing was tested.{}", last.unwrap_or_default());
        };
        let moved = result.origin_in(from.cell) - from.origin;
        let went = if moved.is_tiny() { "It did not move".to_owned() } else { format!("It moved {}", way(moved)) };
        let obstacle = collision_normal.and_then(|_| self.obstacle(nodes));
        let mut why = match obstacle {
            Some(obstacle) if moved.is_tiny() => format!("{went}, because {obstacle}."),
            Some(obstacle) => format!("{went}, turned or cut short because {obstacle}."),
            None if acted(Rule::Steer) => format!("{went}: {}", remembered(before, earlier)),
            None if !ok && any(|event| matches!(event, Event::SubStepEnd { .. })) => {
                format!("{went}: no cell holds the place that it tried for, so the move is not committed.")
            }
            None if !ok && any(|event| matches!(event, Event::SubStep { .. })) => {
                format!("{went}: nothing is left of the move once it is laid along the ground.")
            }
            None if !ok => format!("{went}: its cell does not exist, or the move needs over 1,000 sub-steps."),
            None if any(|event| matches!(event, Event::SubStepEnd { verdict, .. } if *verdict != Verdict::Ok)) => {
                format!("{went}: a sub-step found no position that every test accepts, and was given up.")
            }
            None if (moved - (target - from.origin)).length() < TOLERANCE / 10 => {
                format!("{went}, with nothing in the way.")
            }
            None if acted(Rule::StepUp) => format!("{went}, stepping up onto what the foot ran into."),
            None if before.is_some_and(|body| body.contact.is_none()) => format!("{went}, and met the ground."),
            None => format!("{went}, following the ground."),
        };
        if acted(Rule::Scramble) {
            let slipped = way(self.body.position.origin_in(result.cell) - result.origin);
            why += &format!(" The game's own moves would leave it there, so it scrambled {slipped}.");
        }
        match (before.is_some_and(Body::is_grounded), self.body.is_grounded()) {
            _ if acted(Rule::Wedged) => why += " It is wedged, so it was given a floor.",
            (true, false) => why += " It has left the ground.",
            (false, true) if before.is_some() => {
                why += &format!(" It has landed at z = {}.", decimals(result.origin.z))
            }
            _ => {}
        }
        if from.cell != result.cell {
            why += &format!(
                " The centre of its foot crossed from cell {} into {}.",
                cell_name(self.world, from.cell),
                cell_name(self.world, result.cell)
            );
        }
        why
    }
}

/// The obstacle behind a sliding normal.
fn remembered(before: Option<&Body>, earlier: Option<&(u32, String)>) -> String {
    let side = before.and_then(|body| body.sliding_normal).map(|normal| format!(" to its {}", compass(-normal)));
    let origin = earlier.map(|(tick, obstacle)| format!(" That dates from tick {tick}: {obstacle}."));
    format!(
        "it remembers an obstacle{}, and keeps only the motion along that.{}",
        side.unwrap_or_default(),
        origin.unwrap_or_default()
    )
}
