//! Doorstep's own answer to a query.

use doorstep_physics::math::{Angle, Fx, Vec3};
use doorstep_physics::probe::{Event, Experiment};
use doorstep_physics::stream::{Manner, SimError, Simulation, bare_placement, bare_transition, printable};
use doorstep_physics::tick::{BodySpec, InputEvent, InputFrame, State, TICKS_PER_SECOND, ground_speed};
use doorstep_physics::transition::{Body, Outcome};
use doorstep_physics::world::Object;
use doorstep_physics::world::{Behaviour, CellLookup, ObjectId, Objects, Position, View};

use super::query::{Query, WholeTick};

/// How far above and below its feet the ground is sought for a body that is said to stand on some, in metres.
const GROUND_REACH: Fx = Fx::lit("0.02");
/// An error lists at most this many doors.
const MAX_LISTED: usize = 8;

/// Why a query has no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// The query needs a part of the world that cannot be read.
    #[error(transparent)]
    World(#[from] SimError),
    /// The query sets a door that the world does not have. The text lists those of its landblock.
    #[error("`doors`: this world has no door {0}; the body's landblock has {1}")]
    NoDoor(ObjectId, String),
}

impl Query {
    /// Completes a captured query with what only the world can say: which landblock a room is measured from, and the
    /// ground under a body that was logged as standing, but not on what. A case needs none of that.
    ///
    /// # Errors
    /// If that needs a part of the world that cannot be read.
    pub fn prepare(&mut self, simulation: &mut Simulation) -> Result<(), SimError> {
        let (streamer, cell) = (simulation.streamer_mut(), self.body.position.cell);
        if self.captured.is_some()
            && let Some(room) = streamer.ask(|view| Some(view.cell(cell)?.indoor?.frame.origin))?
        {
            self.bring_near(room);
        }
        if std::mem::take(&mut self.lacks_plane) {
            let (feet, reach) = (self.body.position.origin, Vec3::vertical(GROUND_REACH));
            let mut dropped = Body::at(Position { origin: feet + reach, ..self.body.position });
            streamer.with(|world| {
                bare_transition(world, &Objects::UNTOUCHED, &self.mover, &mut dropped, feet - reach, &mut Manner::Plain)
            })?;
            self.body.contact = dropped.contact.or(self.body.contact);
        }
        Ok(())
    }

    /// Makes the move or the tick in the world of `simulation`, whose state is left with the query's doors. It gives
    /// the body afterwards and how the move went.
    ///
    /// # Errors
    /// If the world lacks one of its doors, or it needs a part of the world that cannot be read.
    pub fn resolve(&self, simulation: &mut Simulation) -> Result<(Body, Outcome), QueryError> {
        self.run(simulation, Manner::Plain)
    }

    /// [`resolve`](Self::resolve), which also gives every event of the move.
    ///
    /// # Errors
    /// As for [`resolve`](Self::resolve).
    pub fn resolve_probed(&self, simulation: &mut Simulation) -> Result<(Body, Outcome, Vec<Event>), QueryError> {
        let mut events = Vec::new();
        let (body, outcome) = self.run(simulation, Manner::Probed(&mut events))?;
        Ok((body, outcome, events))
    }

    /// [`resolve`](Self::resolve), with the rules altered as `experiment` says.
    ///
    /// # Errors
    /// As for [`resolve`](Self::resolve).
    pub fn resolve_altered(
        &self,
        simulation: &mut Simulation,
        experiment: &dyn Experiment,
    ) -> Result<(Body, Outcome), QueryError> {
        self.run(simulation, Manner::Altered(experiment))
    }

    fn run(&self, simulation: &mut Simulation, manner: Manner<'_>) -> Result<(Body, Outcome), QueryError> {
        let streamer = simulation.streamer_mut();
        streamer.trim([self.body.position.cell.landblock()].into_iter());
        let objects = streamer.ask(|view| self.objects(view))??;
        *simulation.state_mut() = State::new(Vec::new(), objects);
        Ok(match self.tick {
            Some(tick) => self.run_tick(tick, simulation, manner)?,
            None => self.run_move(simulation, manner)?,
        })
    }

    fn run_move(&self, simulation: &mut Simulation, mut manner: Manner<'_>) -> Result<(Body, Outcome), SimError> {
        let (streamer, state) = simulation.streamer_and_state();
        let (doors, mover, mut body) = (&state.objects, &self.mover, self.body);
        let outcome = streamer.with(|world| {
            if self.is_placement {
                bare_placement(world, doors, mover, &mut body, &mut manner)
            } else {
                bare_transition(world, doors, mover, &mut body, self.target, &mut manner)
            }
        })?;
        Ok((body, outcome))
    }

    /// A player who faces along the motion, and runs at the rate that covers it in a tick.
    fn run_tick(
        &self,
        tick: WholeTick,
        simulation: &mut Simulation,
        manner: Manner<'_>,
    ) -> Result<(Body, Outcome), SimError> {
        let spec = BodySpec { mover: self.mover, friction: tick.friction, ..WholeTick::best_jumper() };
        let (mut player, mut input, motion) = (Object::player(spec, self.body), InputFrame::IDLE, self.motion());
        if motion != Vec3::ZERO {
            player.body.position.heading = Angle::heading_of(motion);
            player.run_rate = motion.length() * TICKS_PER_SECOND as i32 / ground_speed(true, Fx::ONE);
            (input.forward, input.run) = (InputFrame::FULL, true);
        }
        if let Some(speed) = tick.jump {
            // A jump's height is in proportion to its power, and to the square of its speed.
            let share = speed / spec.jump_speed(Fx::ONE);
            input.events.push(InputEvent::Jump(share * share));
        }
        simulation.state_mut().players.push(player);
        match manner {
            Manner::Probed(events) => {
                let mut probes = Vec::new();
                simulation.step_probed(&[input], &mut probes)?;
                events.extend(probes.into_iter().map(|probe| probe.event));
            }
            Manner::Plain => simulation.step(&[input])?,
            Manner::Altered(experiment) => simulation.step_altered(&[input], experiment)?,
        }
        let mut stood_still = Outcome::default();
        stood_still.ok = true;
        let outcome = simulation.reports()[0].attempt.map_or(stood_still, |attempt| attempt.outcome);
        Ok((simulation.state().players[0].body, outcome))
    }

    fn objects(&self, view: &View<'_>) -> Result<Objects, QueryError> {
        let mut objects = Objects::default();
        for &(id, open) in &self.doors {
            let Some(kind @ Behaviour::Door { .. }) = view.first_object(id).map(|object| object.behaviour) else {
                return Err(QueryError::NoDoor(id, self.list_doors(view)));
            };
            if objects.is_open(id, kind) != open {
                objects.toggle(id);
            }
        }
        Ok(objects)
    }

    fn list_doors(&self, view: &View<'_>) -> String {
        let all = view.landblock(self.body.position.cell.landblock()).into_iter().flat_map(|home| home.objects());
        let doors = all.filter(|object| matches!(object.behaviour, Behaviour::Door { .. })).take(MAX_LISTED);
        let names: Vec<_> = doors.map(|door| format!("{} \"{}\"", door.id, printable(door.name()))).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    }
}
