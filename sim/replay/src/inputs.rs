//! All that enters a run in one tick.

use doorstep_physics::stream::{SimError, Simulation};
use doorstep_physics::tick::{Command, InputFrame};

/// The commands that were carried out before a tick, and the players' frames for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickInputs {
    /// In the order in which they were carried out.
    pub commands: Vec<Command>,
    /// One for each player, in order of number.
    pub frames: Vec<InputFrame>,
}

impl TickInputs {
    /// Carries out the commands. In another world, under other rules or in a shrunk run, one may now be refused. It is
    /// then left out, and the states show the difference.
    ///
    /// # Errors
    /// If a command needs a part of the world that cannot be read.
    #[inline]
    pub fn apply_commands(&self, simulation: &mut Simulation) -> Result<(), SimError> {
        self.commands.iter().try_for_each(|command| match simulation.apply(command) {
            Ok(_) | Err(SimError::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        })
    }
}

impl From<Vec<InputFrame>> for TickInputs {
    fn from(frames: Vec<InputFrame>) -> Self {
        Self { commands: Vec::new(), frames }
    }
}
