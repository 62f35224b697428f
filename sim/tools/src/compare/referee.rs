//! Judging one answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use doorstep_formats::{Answer, Query, QueryError};
use doorstep_physics::math::{Fx, Vec3};
use doorstep_physics::stream::{Simulation, WorldSource};
use doorstep_physics::transition::Mover;

use super::circumstance::circumstances;
use super::difference::{Difference, Field, differences};
use super::evidence::{Inquiry, shell_circumstances};
use super::fault::Fault;
use super::judgement::{Disagreement, Judgement, Ruling};
use doorstep_audit::Inspector;
use doorstep_replay::Rng;

/// How far the start and the target are shifted on each axis to see whether rounding decides a case, in metres. The
/// smaller shift finds narrow ranges that the larger steps over.
const NUDGES: [Fx; 2] = [Fx::lit("0.00005"), Fx::lit("0.00001")];
/// How many random shifts of each size are tried.
const NUDGES_OF_EACH_SIZE: usize = 24;
/// Cases come from all over a world, so this many landblocks are kept in memory.
const KEPT_LANDBLOCKS: usize = 1024;

/// Judges answers to queries in one world, under its rules.
pub struct Referee {
    simulation: Simulation,
    surfaces: Inspector,
}

impl Referee {
    /// A referee for `world`.
    pub fn new(world: Arc<dyn WorldSource>) -> Self {
        let mut simulation = Simulation::new(world.clone());
        simulation.streamer_mut().make_room_for(KEPT_LANDBLOCKS);
        Self { simulation, surfaces: Inspector::new(world) }
    }

    /// The simulation in which it resolves queries.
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

    /// The fields of `ours`, the answer to `query`, that a sound implementation in 32-bit floats may get otherwise.
    pub fn unstable_fields(&mut self, query: &Query, ours: &Answer) -> BTreeSet<Field> {
        let mut rng = Rng::new(0);
        let nudged = NUDGES.repeat(NUDGES_OF_EACH_SIZE).into_iter().map(|most| {
            let mut shift = || Vec3::new(rng.spread(most), rng.spread(most), rng.spread(most));
            let mut nudged = query.clone();
            nudged.body.position.origin += shift();
            nudged.target += shift();
            nudged
        });
        let answers = nudged.chain([query.in_single_precision()]).filter_map(|nudged| self.answer(&nudged).ok());
        answers.flat_map(|answer| differences(ours, &answer)).map(|difference| difference.field).collect()
    }

    /// Judges `theirs` as an answer to `query`.
    ///
    /// # Errors
    /// If the query has no answer in this world.
    pub fn judge(&mut self, query: &Query, theirs: Answer) -> Result<Judgement, QueryError> {
        let (body, outcome, events) = query.resolve_probed(&mut self.simulation)?;
        let (ours, start) = (Answer::of(&body, &outcome), query.body.position.cell);
        let has_cell = self.simulation.streamer_mut().with(|world| world.has_cell(start))?;
        let world = self.simulation.streamer().world();
        let mut judgement = Judgement {
            ours,
            theirs,
            differences: differences(&ours, &theirs),
            ruling: Ruling::Agreed,
            circumstances: circumstances(world, query, &ours, &events),
            length: events.len(),
        };
        judgement.circumstances.extend(shell_circumstances(world, &mut self.surfaces, query, &ours, &events));
        if !has_cell {
            // A move that both refuse must not pass for agreement.
            let (ours, theirs) = ("not in this world".to_owned(), start.to_string());
            judgement.differences = vec![Difference { field: Field::Cell, ours, theirs }];
            judgement.ruling =
                Ruling::Wrong(Disagreement { faults: [Fault::UnknownCell].into(), evidence: Vec::new() });
        } else if judgement.differences.is_empty() {
            judgement.ruling = Ruling::Agreed;
        } else if self.is_too_close(query, &judgement) {
            judgement.ruling = Ruling::TooClose;
        } else {
            let (streamer, state) = self.simulation.streamer_and_state();
            let (world, doors, surfaces) = (streamer.world(), &state.entities, &mut self.surfaces);
            let mut found = Inquiry { world, doors, surfaces, query, judgement: &judgement, events: &events }.run();
            found.faults.extend(self.reenact(query, &judgement));
            judgement.ruling = Ruling::Wrong(found);
        }
        Ok(judgement)
    }

    /// Where rounding can send the body another way, it can change any field. Elsewhere it excuses only those it changes.
    fn is_too_close(&mut self, query: &Query, judgement: &Judgement) -> bool {
        let unstable = self.unstable_fields(query, &judgement.ours);
        unstable.contains(&Field::Pos) || judgement.differences.iter().all(|it| unstable.contains(&it.field))
    }

    /// The faults that put our body where theirs is, when we commit them too.
    fn reenact(&mut self, query: &Query, judgement: &Judgement) -> Vec<Fault> {
        let with = |mover| Query { mover, ..query.clone() };
        let attempts = [
            (Fault::IgnoresBody, with(Mover::HUMAN)),
            (Fault::IgnoresDoors, Query { doors: Vec::new(), ..query.clone() }),
            (Fault::NoStepUp, with(Mover { step_up: Fx::ZERO, ..query.mover })),
            (Fault::NoEdgeSlide, with(Mover { edge_slide: false, ..query.mover })),
        ];
        // Where the feet differ, only they must match, so that a second fault in the other fields hides nothing.
        let theirs =
            if judgement.differs_in(Field::Pos) { Answer::at(judgement.theirs.position) } else { judgement.theirs };
        let explains = |(_, altered): &(Fault, Query)| {
            altered != query && self.answer(altered).is_ok_and(|answer| differences(&answer, &theirs).is_empty())
        };
        attempts.into_iter().filter(explains).map(|(fault, _)| fault).collect()
    }
}
