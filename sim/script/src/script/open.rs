//! Tick 0 of a script, for which names, Setups and starts are looked up in the world.

use std::sync::Arc;

use doorstep_physics::motion::Animation;
use doorstep_physics::stream::{LoadError, Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, Start};
use doorstep_physics::world::{Behaviour, CellId, Legs, Position};

use super::activity::Activity;
use super::body::{BodySetting, is_animated_by_default};
use super::{BodySettings, ObjectState, PlayerScript, Script};
use crate::object_name::ObjectName;
use doorstep_replay::{Driver, Entrant, Opening, RunError};

impl Script {
    /// Tick 0 of the script in `world`. [`Runner`](super::Runner) has the inputs from there on.
    ///
    /// # Errors
    /// Names the line that asks for what the world does not have: room for a body, a Setup or an object.
    pub fn start(&self, world: Arc<dyn WorldSource>) -> Result<Driver, LoadError> {
        let players = self.players.iter().map(|part| self.entrant(part, &world)).collect::<Result<_, _>>()?;
        let mut opening = Opening { players, solid_players: self.solid_players, ..Opening::default() };
        let mut simulation = Simulation::new(world);
        for (player, part) in self.players.iter().enumerate() {
            let from = opening.players[player].start.position().unwrap_or(Position::new(CellId(0), Default::default()));
            for object_state in &part.object_states {
                apply_object_state(&object_state.item, player, &from, &mut simulation, &mut opening)
                    .map_err(|error| self.error_on_line(object_state.number, error))?;
            }
        }
        opening
            .apply(&mut simulation)
            .map_err(|(player, error)| self.error_on_line(self.players[player].start_line().unwrap_or(0), error))?;
        Ok(Driver::opened(simulation, opening))
    }

    /// An error on a line. What was never text is on line 0.
    pub(super) fn error_on_line(&self, line: usize, cause: impl std::fmt::Display) -> LoadError {
        if line == 0 { LoadError::new(&self.file, cause) } else { LoadError::on_line(&self.file, line, cause) }
    }

    fn entrant(&self, part: &PlayerScript, world: &Arc<dyn WorldSource>) -> Result<Entrant, LoadError> {
        let mut spec = BodySpec::default();
        // A Setup goes first wherever it is written, so that it never undoes another setting.
        for setting in &part.body {
            if let BodySetting::Setup(id) = setting.item {
                spec.mover = world.mover(id).map_err(|error| self.error_on_line(setting.number, error))?;
            }
        }
        part.body.iter().for_each(|setting| setting.item.apply(&mut spec));
        spec.validate()
            .map_err(|error| self.error_on_line(part.body.last().map_or(0, |setting| setting.number), error))?;
        let start = match (&part.start, &part.destination) {
            (Some(start), _) => start.item,
            (_, Some(destination)) => Start::Spawn(
                destination.item.spawn(world, spec).map_err(|cause| self.error_on_line(destination.number, cause))?,
            ),
            _ if part.absent => Start::Absent,
            _ => Start::Spawn(world.start().ok_or_else(|| {
                let line = part.steps.first().map_or(0, |step| step.number);
                self.error_on_line(line, "a `spawn` must come first, since this world has no start of its own")
            })?),
        };
        let legs = self.legs(part, &**world)?;
        let usual = Entrant::new(BodySpec { gait: legs.gait(), ..spec }, start);
        let left = part.absent && part.start_line().is_some();
        let Activity { steering, touches } = part.activity;
        Ok(Entrant { left, run_rate: part.run_rate.unwrap_or(usual.run_rate), legs, steering, touches, ..usual })
    }

    fn legs(&self, part: &PlayerScript, world: &dyn WorldSource) -> Result<Legs, LoadError> {
        let usual = BodySetting::Animated(is_animated_by_default(world.rules()));
        let settings = BodySettings([usual].into_iter().chain(part.body.iter().map(|setting| setting.item)).collect());
        let line = part.body.last().map_or(0, |setting| setting.number);
        let gait = settings.gait(world).map_err(|cause| self.error_on_line(line, cause))?;
        match (&part.animation, gait.motion_table()) {
            (None, _) => Ok(Legs::at_rest(gait)),
            (Some(state), Some(table)) => Ok(Legs { animation: Some(Animation { table, ..state.item }) }),
            (Some(state), None) => Err(self.error_on_line(state.number, "this needs `body gait animated`")),
        }
    }
}

/// Ids are taken on trust, as they are in a recording.
fn apply_object_state(
    object_state: &ObjectState,
    player: usize,
    from: &Position,
    simulation: &mut Simulation,
    opening: &mut Opening,
) -> Result<(), RunError> {
    let objects = &mut opening.objects;
    match object_state {
        ObjectState::Selected(ObjectName::Id(id)) => opening.players[player].selection = Some(*id),
        ObjectState::Holding(ObjectName::Id(id)) => objects.take(*id, player as u32),
        ObjectState::Toggled(ObjectName::Id(id)) => objects.toggle(*id),
        ObjectState::Closing(ObjectName::Id(id)) => objects.keep_passable(*id),
        ObjectState::Mechanism(state) => objects.set_mechanism(*state),
        ObjectState::Closing(name) => objects.keep_passable(name.find_door(simulation, from)?.0),
        ObjectState::Selected(name) => {
            opening.players[player].selection = Some(name.find(simulation, from, |_| true)?.0)
        }
        ObjectState::Holding(name) => match name.find(simulation, from, |id| objects.holder(id).is_none())? {
            (id, Behaviour::Item) => objects.take(id, player as u32),
            _ => return Err(RunError::Object(format!("{name} is not an item"))),
        },
        ObjectState::Toggled(name) => objects.toggle(name.find_door(simulation, from)?.0),
        ObjectState::Door(name, open) => {
            let (id, starts_open) = name.find_door(simulation, from)?;
            if (starts_open != objects.toggled.contains(&id)) != *open {
                objects.toggle(id);
            }
        }
    }
    Ok(())
}
