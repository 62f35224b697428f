//! Which players and moving objects a picture of a run follows, and what it calls them.

use doorstep_replay::Followed;
use doorstep_script::ObjectName;
use doorstep_sim::replay::{Flow, Observer, Recording, RunError, Tick};
use doorstep_sim::{ObjectId, Simulation, State};

use crate::output::printable;

/// An observer that finds the first objects of a run that move.
pub struct FirstMovers<'a> {
    /// What the objects must be called, unless it is empty.
    names: &'a [ObjectName],
    limit: usize,
    /// The objects, in the order in which they began to move.
    pub found: Vec<Followed>,
    /// The names that no moving object has had.
    pub unknown: Vec<&'a ObjectName>,
    /// Some player has been in the world.
    pub has_player: bool,
}

impl<'a> FirstMovers<'a> {
    /// Finds up to `limit` objects, which have one of `names` if there are any.
    pub fn new(names: &'a [ObjectName], limit: usize) -> Self {
        Self { names, limit, found: Vec::new(), unknown: names.iter().collect(), has_player: false }
    }

    fn look_at(&mut self, state: &State) {
        if self.found.len() == self.limit && self.unknown.is_empty() {
            return;
        }
        for object in state.objects.moving() {
            let is_wanted = self.names.is_empty() || self.names.iter().any(|name| name.means(object));
            self.unknown.retain(|name| !name.means(object));
            if is_wanted && self.found.len() < self.limit && !self.found.iter().any(|body| body.is(object)) {
                self.found.push(Followed { id: object.id, name: object.name.clone() });
            }
        }
    }
}

impl Observer for FirstMovers<'_> {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        self.look_at(simulation.state());
        self.has_player = simulation.state().players.iter().any(|player| player.present);
        Ok(Flow::Continue)
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.look_at(tick.before);
        self.has_player = self.has_player || tick.state().players.iter().any(|player| player.present);
        Ok(Flow::Continue)
    }
}

/// An object in words, such as `Arrow (object 0x70000001)`.
pub fn object_label(id: ObjectId, name: Option<&str>) -> String {
    name.map_or_else(|| format!("object {id}"), |name| format!("{} (object {id})", printable(name)))
}

/// What `recording` calls the player with this id. An object is called by its `name`, if it has one.
pub fn body_name(recording: &Recording, id: ObjectId, name: Option<&str>) -> String {
    match id.player() {
        Some(number) => recording.captions().name(number).map_or_else(|| format!("Player {number}"), str::to_owned),
        None => name.map_or_else(|| format!("Object {id}"), str::to_owned),
    }
}
