//! Entities as scripts call them: by name or by id.

use std::fmt;

use doorstep_physics::stream::Simulation;
use doorstep_physics::world::{CellLookup, Entity, EntityId, EntityKind, Position};

use super::names::{in_quotes, is_same_name};
use super::words::{Words, parse_hex, quoted};
use doorstep_replay::RunError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum EntityName {
    Id(EntityId),
    /// Any name that [reads the same](is_same_name) matches.
    Name(String),
}

impl EntityName {
    pub fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let (name, is_quoted) = words.name("the entity's name or id")?;
        Ok(parse_hex(&name).filter(|_| !is_quoted).map_or(Self::Name(name), |id| Self::Id(EntityId(id))))
    }

    /// An entity, or the word `nothing`.
    pub fn parse_or_nothing(words: &mut Words<'_>) -> Result<Option<Self>, String> {
        if words.accept("nothing") || words.accept("none") { Ok(None) } else { Self::parse(words).map(Some) }
    }

    /// The entity that it means to someone at `from`. Of several with the name, that is the nearest of those that are
    /// `preferred`, or else the nearest. Names are sought in the landblocks around, and among what has been picked up.
    pub fn find(
        &self,
        simulation: &mut Simulation,
        from: &Position,
        preferred: impl Fn(EntityId) -> bool,
    ) -> Result<(EntityId, EntityKind), RunError> {
        let (streamer, state) = simulation.streamer_and_state();
        let found = streamer.ask(|view| {
            let name = match self {
                Self::Id(id) => return view.entity(*id).map(|entity| (*id, entity.kind)).ok_or_else(Vec::new),
                Self::Name(name) => name,
            };
            let around = from.cell.landblock().around(1).filter_map(|id| view.landblock(id));
            let carried = state.entities.taken.iter().filter_map(|&(id, _)| Some((id, view.entity(id)?)));
            let all: Vec<(EntityId, &Entity)> =
                around.flat_map(|landblock| landblock.entities()).chain(carried).collect();
            let distance = |entity: &Entity| (entity.selection.centre - from.origin_in(entity.cell)).length_squared();
            let named = all.iter().filter(|(_, entity)| is_same_name(&entity.name, name));
            let best = named.min_by_key(|&&(id, entity)| (!preferred(id), distance(entity), id));
            best.map(|&(id, entity)| (id, entity.kind)).ok_or_else(|| {
                let mut nearest = all.clone();
                nearest.sort_by_key(|&(id, entity)| (distance(entity), id));
                nearest.iter().take(5).map(|(_, entity)| quoted(&entity.name)).collect()
            })
        })?;
        found.map_err(|nearest: Vec<String>| {
            RunError::Entity(match self {
                Self::Id(id) => format!("this world has no entity {id}"),
                Self::Name(name) if nearest.is_empty() => format!("no entity near the body is called {}", quoted(name)),
                Self::Name(name) => {
                    format!(
                        "no entity near the body is called {}; the nearest are {}",
                        quoted(name),
                        nearest.join(", ")
                    )
                }
            })
        })
    }

    /// The door that it means, and whether that is open.
    pub fn find_door(&self, simulation: &mut Simulation, from: &Position) -> Result<(EntityId, bool), RunError> {
        match self.find(simulation, from, |_| true)? {
            (id, kind @ EntityKind::Door { .. }) => Ok((id, simulation.state().entities.is_open(id, kind))),
            _ => Err(RunError::Entity(format!("{self} is not a door"))),
        }
    }
}

impl fmt::Display for EntityName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name) => f.write_str(&in_quotes(name)),
        }
    }
}
