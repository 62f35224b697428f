//! Tells the tick that a viewer shows, in the words of `doorstep explain`.

use doorstep_sim::replay::{Flow, Observer, RunError, Tick};
use doorstep_sim::{ObjectId, Simulation, State};
use doorstep_tools::diagnose::{Account, Narrator, load_surroundings};

/// What the narrator knows is saved this often, since it depends on all earlier ticks.
const SAVE_TICKS: u32 = 128;
/// Of a run with no player, at most this many moving objects are told.
const MAX_OBJECTS: usize = 64;

/// An observer that first sees a whole run, and can then tell any tick of it.
#[derive(Default)]
pub struct Narration {
    /// The narrator at each multiple of [`SAVE_TICKS`].
    saved: Vec<Narrator>,
    narrator: Narrator,
    /// The last tick that `narrator` has followed.
    followed: u32,
    /// The tick to tell.
    wanted: Option<u32>,
    /// What that did to each body that the camera can follow.
    pub accounts: Vec<Account>,
}

impl Narration {
    /// Prepares to tell `tick`, and gives the first tick that it must be shown for that.
    pub fn prepare(&mut self, tick: u32) -> u32 {
        let save = tick.saturating_sub(1) / SAVE_TICKS;
        if !(save * SAVE_TICKS..tick).contains(&self.followed) {
            (self.narrator, self.followed) = (self.saved[save as usize].clone(), save * SAVE_TICKS);
        }
        self.wanted = Some(tick);
        self.followed + 1
    }
}

fn told(state: &State) -> impl Iterator<Item = ObjectId> {
    let count = if state.players.is_empty() { MAX_OBJECTS } else { state.players.len() };
    state.active().take(count).map(|object| object.id)
}

impl Observer for Narration {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<Flow, RunError> {
        load_surroundings(simulation);
        self.accounts = told(simulation.state()).map(|id| self.narrator.tell_start(simulation, id)).collect();
        if self.saved.is_empty() {
            self.saved.push(Narrator::default());
        }
        Ok(Flow::Continue)
    }

    fn wants_probes(&self, _: u32) -> bool {
        true
    }

    fn observe(&mut self, tick: &mut Tick<'_>) -> Result<Flow, RunError> {
        self.followed = tick.state().tick;
        if self.wanted == Some(self.followed) {
            self.accounts = told(tick.state()).map(|id| self.narrator.tell(tick, id)).collect();
        }
        self.narrator.follow(tick);
        if self.followed == self.saved.len() as u32 * SAVE_TICKS {
            self.saved.push(self.narrator.clone());
        }
        Ok(Flow::Continue)
    }
}
