//! Judging one answer.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorstep_audit::Inspector;
use doorstep_formats::{Answer, Query, QueryError};
use doorstep_physics::probe::RulesFired;
use doorstep_physics::rules::Rules;
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::world::Owner;

use super::close_calls::Alternatives;
use super::difference::{Difference, differences};
use super::poses::Generated;

/// Cases come from all over a world, so this many landblocks are kept in memory.
const KEPT_LANDBLOCKS: usize = 1024;

/// Judges answers to queries in one world, under its rules.
pub struct Referee {
    pub(super) simulation: Simulation,
    pub(super) surfaces: Inspector,
    /// The generated scenery that any case has been found to come near.
    pub(super) generated: BTreeMap<Owner, Generated>,
}

/// What a referee made of an answer.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// Doorstep's answer.
    pub ours: Answer,
    /// The answer that was judged.
    pub theirs: Answer,
    /// How the two differ.
    pub differences: Vec<Difference>,
    /// Whether that is a fault.
    pub ruling: Ruling,
    /// The case is too close because shifting it a little changes Doorstep's answer, and not for a margin or an order.
    pub(super) is_rounding: bool,
    /// The rules that acted in Doorstep's move.
    pub(super) rules: RulesFired,
}

/// Whether an answer is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The answer is within the tolerances.
    Agreed,
    /// The answer differs, but rounding, a margin or the order of objects can account for that.
    TooClose,
    /// The answer is wrong.
    Wrong,
}

impl Referee {
    /// A referee for `world`.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        let mut simulation = Simulation::new(world.clone());
        simulation.streamer_mut().make_room_for(KEPT_LANDBLOCKS);
        Self { simulation, surfaces: Inspector::new(world), generated: BTreeMap::new() }
    }

    /// The rules of the referee's world.
    pub fn rules(&self) -> Rules {
        self.simulation.streamer().world().rules()
    }

    /// The simulation in which the referee resolves queries.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Doorstep's own answer.
    ///
    /// # Errors
    /// If the query has none in this world.
    pub fn answer(&mut self, query: &Query) -> Result<Answer, QueryError> {
        let (body, outcome) = query.resolve(&mut self.simulation)?;
        Ok(Answer::of(&body, &outcome))
    }

    /// Whether a faithful implementation may answer `query` otherwise than with `ours`, which is Doorstep's answer.
    pub fn is_too_close(&mut self, query: &Query, ours: &Answer) -> bool {
        !Alternatives::of(self, query, &[]).changed_fields(ours).is_empty()
    }

    /// Judges `theirs` as an answer to `query`.
    ///
    /// # Errors
    /// If the query has no answer in this world.
    pub fn judge(&mut self, query: &Query, theirs: Answer) -> Result<Judgement, QueryError> {
        let (body, outcome) = query.resolve(&mut self.simulation)?;
        let ours = Answer::of(&body, &outcome);
        let differences = differences(&ours, &theirs);
        let (ruling, is_rounding) = match (!differences.is_empty()).then(|| Alternatives::of(self, query, &[])) {
            None => (Ruling::Agreed, false),
            Some(others) if others.excuse_by_rounding(&ours, &theirs) => (Ruling::TooClose, true),
            Some(others) if others.include(&theirs) => (Ruling::TooClose, false),
            Some(_) => (Ruling::Wrong, false),
        };
        Ok(Judgement { ours, theirs, differences, ruling, is_rounding, rules: outcome.rules })
    }
}
