//! The commands, a module each. A command parses its arguments, calls the library and prints.

use anyhow::Result;

#[cfg(feature = "window")]
pub use self::play::spawn;
use crate::cli::{Common, Status};

/// Declares each command's module, which has a clap `Args` and a `run`. Help lists them in this order.
macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident in $module:ident,)*) => {
        $($(#[$attribute])* mod $module;)*

        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$attribute])* $name($module::Args),)*
        }

        impl Command {
            pub fn run(self, common: &Common) -> Result<Status> {
                match self {
                    $($(#[$attribute])* Self::$name(args) => $module::run(args, common),)*
                }
            }
        }
    };
}

commands! {
    Demo in demo,
    Run in run,
    Replay in replay,
    Trace in trace,
    Diff in diff,
    Triage in triage,
    Explain in explain,
    Plot in plot,
    Script in script,
    Goldens in goldens,
    Resolve in resolve,
    Pick in pick,
    Info in info,
    #[cfg(feature = "window")]
    Play in play,
    #[cfg(feature = "window")]
    View in view,
    #[cfg(feature = "window")]
    Shot in shot,
    Shrink in shrink,
    Explore in explore,
    Bench in bench,
    Host in host,
    Join in join,
}
