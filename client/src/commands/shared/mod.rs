//! What several commands have in common.

pub mod accept;
pub mod checking;
pub mod groups;
pub mod marks;
pub mod script_file;
pub mod shards;
pub mod threads;

use clap::Args;
use doorstep_io::worlds::WorldArgs;

/// The flags that every command takes.
#[derive(Args, Clone, Debug)]
pub struct Common {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

/// How a command that ran to its end came out. Bad input is an `Err` instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All is well.
    Passed,
    /// An expectation, a replay or an invariant did not hold.
    Failed,
}

impl Status {
    /// [`Status::Passed`] if `ok`.
    pub fn of(ok: bool) -> Self {
        if ok { Self::Passed } else { Self::Failed }
    }
}
