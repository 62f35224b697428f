//! One tick of a run in plain words, with the verdict of the invariants.

use doorstep_audit::{Auditor, Finding, NearTrap};
use doorstep_physics::probe::Rule;
use doorstep_physics::stream::Simulation;
use doorstep_physics::tick::{InputFrame, Report, State};
use doorstep_physics::world::{Object, ObjectId};
use doorstep_replay::{Flow, Observer, RunError, Tick};
use doorstep_script::ObjectName;

use super::last_blocks::LastBlocks;
use super::{Account, Narrator, load_surroundings};

/// Of a tick with no player in the world, this many moving objects are told, unless some are named.
const UNNAMED_OBJECTS: usize = 8;

/// Follows a run up to one tick, tells it, and stops the run.
#[derive(Clone)]
pub struct Explainer {
    tick: u32,
    last_blocks: LastBlocks,
    /// The tick before the one to explain: its first state, its inputs, its last state and its reports.
    last_tick: Option<(State, Vec<InputFrame>, State, Vec<Report>)>,
    accounts: Vec<Account>,
    object_names: Vec<ObjectName>,
    object_accounts: Vec<(Object, Account)>,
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
        self.judge_alone(Auditor::new(streamer.source().clone()), state)?;
        let narrator = Narrator::default();
        self.keep_accounts(state, |id| narrator.tell_start(simulation, id));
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
        for (player, report) in simulation.reports().iter().enumerate().take(state.players.len()) {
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
        let narrator = self.last_blocks.narrator(simulation.streamer().source())?;
        self.keep_accounts(tick.before, |id| narrator.tell(tick, id));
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
            object_names: Vec::new(),
            object_accounts: Vec::new(),
            finding: None,
            near_trap: None,
            incomplete: Vec::new(),
        }
    }

    /// Tells the objects with these names too. By default it tells the one that breaks an invariant, or else the first
    /// few that move if no player is in the world.
    #[must_use]
    pub fn with_objects(self, object_names: Vec<ObjectName>) -> Self {
        Self { object_names, ..self }
    }

    /// The objects that are told, each with its account.
    pub fn object_accounts(&self) -> &[(Object, Account)] {
        &self.object_accounts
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

    /// Keeps what `tell` says of the players of `state`, and of the objects that are wanted.
    fn keep_accounts(&mut self, state: &State, tell: impl Fn(ObjectId) -> Account) {
        self.accounts = state.players.iter().map(|player| tell(player.id)).collect();
        let (moving, names) = (state.objects.moving().iter(), &self.object_names);
        let objects: Vec<_> = match self.finding.as_ref().and_then(|finding| finding.object) {
            _ if !names.is_empty() => {
                let resting = state.objects.resting_and_removed().filter_map(|(_, entry)| Some(&entry?.object));
                moving.chain(resting).filter(|object| names.iter().any(|name| name.means(object))).collect()
            }
            Some(id) => moving.filter(|object| object.id == id).collect(),
            None if state.players.iter().any(|player| player.present) => Vec::new(),
            None => moving.take(UNNAMED_OBJECTS).collect(),
        };
        self.object_accounts = objects.into_iter().map(|object| (object.clone(), tell(object.id))).collect();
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
