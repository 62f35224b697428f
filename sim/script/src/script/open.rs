//! Tick 0 of a script, for which names, Setups and starts are looked up in the world.

use std::sync::Arc;

use doorstep_physics::motion::Animation;
use doorstep_physics::stream::{LoadError, Simulation, WorldSource};
use doorstep_physics::tick::{BodySpec, Gait, Start};
use doorstep_physics::world::{CellId, EntityKind, Position};

use super::body::BodySetting;
use super::{BodySettings, Given, Role, Script};
use crate::entity_name::EntityName;
use doorstep_replay::{Driver, Entrant, Opening, RunError};

impl Script {
    /// Tick 0 of the script in `world`. [`Runner`](super::Runner) has the inputs from there on.
    ///
    /// # Errors
    /// Names the line that asks for what the world does not have: room for a body, a Setup or an entity.
    pub fn start(&self, world: Arc<dyn WorldSource>) -> Result<Driver, LoadError> {
        let players = self.roles.iter().map(|role| self.entrant(role, &world)).collect::<Result<_, _>>()?;
        let mut opening = Opening { players, solid_players: self.solid_players, ..Opening::default() };
        let mut simulation = Simulation::new(world);
        for (player, role) in self.roles.iter().enumerate() {
            let from = opening.players[player].start.position().unwrap_or(Position::new(CellId(0), Default::default()));
            for given in &role.givens {
                grant(&given.item, player, &from, &mut simulation, &mut opening)
                    .map_err(|error| self.fault(given.number, error))?;
            }
        }
        opening
            .apply(&mut simulation)
            .map_err(|(player, error)| self.fault(self.roles[player].start_line().unwrap_or(0), error))?;
        Ok(Driver::opened(simulation, opening))
    }

    /// An error on a line. What was never text is on line 0.
    pub(super) fn fault(&self, line: usize, cause: impl std::fmt::Display) -> LoadError {
        if line == 0 { LoadError::new(&self.file, cause) } else { LoadError::on_line(&self.file, line, cause) }
    }

    fn entrant(&self, role: &Role, world: &Arc<dyn WorldSource>) -> Result<Entrant, LoadError> {
        let mut spec = BodySpec::default();
        // A Setup goes first wherever it is written, so that it never undoes another setting.
        for setting in &role.body {
            if let BodySetting::Setup(id) = setting.item {
                spec.mover = world.mover(id).map_err(|error| self.fault(setting.number, error))?;
            }
        }
        role.body.iter().for_each(|setting| setting.item.apply(&mut spec));
        spec.validate().map_err(|error| self.fault(role.body.last().map_or(0, |setting| setting.number), error))?;
        let start = match (&role.start, &role.spot) {
            (Some(start), _) => start.item,
            (_, Some(spot)) => {
                Start::Spawn(spot.item.spawn(world, spec).map_err(|cause| self.fault(spot.number, cause))?)
            }
            _ if role.absent => Start::Absent,
            _ => Start::Spawn(world.start().ok_or_else(|| {
                let line = role.steps.first().map_or(0, |step| step.number);
                self.fault(line, "a `spawn` must come first, since this world has no start of its own")
            })?),
        };
        let usual = Entrant::new(spec, start);
        let left = role.absent && role.start_line().is_some();
        let gait = self.gait(role, &**world)?;
        Ok(Entrant { left, run_rate: role.run_rate.unwrap_or(usual.run_rate), gait, ..usual })
    }

    fn gait(&self, role: &Role, world: &dyn WorldSource) -> Result<Gait, LoadError> {
        let settings = BodySettings(role.body.iter().map(|setting| setting.item).collect());
        let line = role.body.last().map_or(0, |setting| setting.number);
        let gait = settings.gait(world).map_err(|cause| self.fault(line, cause))?;
        match (&role.animation, gait.motion_table()) {
            (None, _) => Ok(gait),
            (Some(state), Some(table)) => Ok(Gait { animation: Some(Animation { table, ..state.item }) }),
            (Some(state), None) => Err(self.fault(state.number, "this needs `body gait animated`")),
        }
    }
}

/// Ids are taken on trust, as they are in a recording.
fn grant(
    given: &Given,
    player: usize,
    from: &Position,
    simulation: &mut Simulation,
    opening: &mut Opening,
) -> Result<(), RunError> {
    let entities = &mut opening.entities;
    match given {
        Given::Selected(EntityName::Id(id)) => opening.players[player].selection = Some(*id),
        Given::Holding(EntityName::Id(id)) => entities.take(*id, player as u32),
        Given::Toggled(EntityName::Id(id)) => entities.toggle(*id),
        Given::Closing(EntityName::Id(id)) => entities.keep_passable(*id),
        Given::Closing(name) => entities.keep_passable(name.find_door(simulation, from)?.0),
        Given::Selected(name) => opening.players[player].selection = Some(name.find(simulation, from, |_| true)?.0),
        Given::Holding(name) => match name.find(simulation, from, |id| entities.holder(id).is_none())? {
            (id, EntityKind::Item) => entities.take(id, player as u32),
            _ => return Err(RunError::Entity(format!("{name} is not an item"))),
        },
        Given::Toggled(name) => entities.toggle(name.find_door(simulation, from)?.0),
        Given::Door(name, open) => {
            let (id, starts_open) = name.find_door(simulation, from)?;
            if (starts_open != entities.toggled.contains(&id)) != *open {
                entities.toggle(id);
            }
        }
    }
    Ok(())
}
