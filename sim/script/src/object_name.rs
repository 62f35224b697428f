//! Objects as scripts call them: by name or by id.

use std::fmt;

use doorstep_physics::stream::Simulation;
use doorstep_physics::world::{Behaviour, Object, ObjectId, Position};

use super::names::{in_quotes, is_same_name};
use super::words::{Words, parse_hex, quoted};
use doorstep_replay::RunError;

/// An object, as a person calls it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ObjectName {
    /// The object with this id.
    Id(ObjectId),
    /// Any name that [reads the same](is_same_name) matches.
    Name(String),
}

impl From<&str> for ObjectName {
    fn from(word: &str) -> Self {
        parse_hex(word).map_or_else(|| Self::Name(word.into()), |id| Self::Id(ObjectId(id)))
    }
}

impl ObjectName {
    /// Whether `object` goes by this name.
    pub fn means(&self, object: &Object) -> bool {
        match self {
            Self::Id(id) => object.id == *id,
            Self::Name(name) => is_same_name(object.name(), name),
        }
    }

    pub(crate) fn parse(words: &mut Words<'_>) -> Result<Self, String> {
        let (name, is_quoted) = words.name("the object's name or id")?;
        Ok(if is_quoted { Self::Name(name) } else { Self::from(&*name) })
    }

    /// An object, or the word `nothing`.
    pub(crate) fn parse_or_nothing(words: &mut Words<'_>) -> Result<Option<Self>, String> {
        if words.accept("nothing") || words.accept("none") { Ok(None) } else { Self::parse(words).map(Some) }
    }

    /// The id and the behaviour of the object that [`find_object`](Self::find_object) finds.
    pub(crate) fn find(
        &self,
        simulation: &mut Simulation,
        from: &Position,
        preferred: impl Fn(ObjectId) -> bool,
    ) -> Result<(ObjectId, Behaviour), RunError> {
        self.find_object(simulation, from, preferred).map(|object| (object.id, object.behaviour))
    }

    /// The object that the name means to someone at `from`. Of several with the name, that is the nearest of those that
    /// are `preferred`, or else the nearest. Names are sought in the landblocks around, among what has been picked up,
    /// and last among all that commands have added.
    pub(crate) fn find_object(
        &self,
        simulation: &mut Simulation,
        from: &Position,
        preferred: impl Fn(ObjectId) -> bool,
    ) -> Result<Object, RunError> {
        let (streamer, state) = simulation.streamer_and_state();
        let found = streamer.ask(|view| {
            let name = match self {
                Self::Id(id) => return state.object(view, *id).cloned().ok_or_else(Vec::new),
                Self::Name(name) => name,
            };
            let objects = &state.objects;
            let carried = objects.taken.iter().filter_map(|&(id, _)| view.object(objects, id));
            let mut near: Vec<_> =
                view.objects_around(objects, from.cell).chain(carried).filter(|object| object.name.is_some()).collect();
            let distance = |object: &Object| (object.centre() - from.origin_in(object.cell())).length_squared();
            let is_named = |object: &&Object| is_same_name(object.name(), name);
            let best = near
                .iter()
                .copied()
                .filter(is_named)
                .min_by_key(|object| (!preferred(object.id), distance(object), object.id));
            let resting = objects.resting_and_removed().filter_map(|(_, entry)| Some(&entry?.object));
            best.or_else(|| objects.moving().iter().chain(resting).find(is_named)).cloned().ok_or_else(|| {
                near.sort_by_key(|object| (distance(object), object.id));
                near.iter().take(5).map(|object| quoted(object.name())).collect()
            })
        })?;
        found.map_err(|nearest: Vec<String>| {
            RunError::Object(match self {
                Self::Id(id) => format!("this world has no object {id}"),
                Self::Name(name) if nearest.is_empty() => format!("no object near the body is called {}", quoted(name)),
                Self::Name(name) => {
                    format!(
                        "no object near the body is called {}; the nearest are {}",
                        quoted(name),
                        nearest.join(", ")
                    )
                }
            })
        })
    }

    /// The door that the name means, and whether that is open.
    pub(crate) fn find_door(&self, simulation: &mut Simulation, from: &Position) -> Result<(ObjectId, bool), RunError> {
        match self.find(simulation, from, |_| true)? {
            (id, kind @ Behaviour::Door { .. }) => Ok((id, simulation.state().objects.is_open(id, kind))),
            _ => Err(RunError::Object(format!("{self} is not a door"))),
        }
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name) => f.write_str(&in_quotes(name)),
        }
    }
}
