//! The commands, a module each. A command parses its arguments, calls the library and prints.

pub mod bench;
mod compare;
mod demo;
#[cfg(feature = "window")]
mod desktop;
mod diff;
mod explain;
mod explore;
mod goldens;
mod host;
mod import;
mod info;
mod join;
mod lint;
mod pick;
#[cfg(feature = "window")]
mod play;
mod plot;
mod reach;
mod replay;
mod report;
mod resolve;
mod run;
mod script;
mod session;
pub mod shared;
#[cfg(feature = "window")]
mod shot;
mod shrink;
mod trace;
mod triage;
#[cfg(feature = "window")]
mod view;
#[cfg(not(feature = "window"))]
mod windowless;

use anyhow::Result;

use self::shared::{Common, Status};

/// Joins the modules, each with a clap `Args` and a `run`, into one command line.
/// They are declared outside it, or `cargo fmt` would pass them over.
macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident in $module:ident,)*) => {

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
    Report in report,
    Script in script,
    Import in import,
    Goldens in goldens,
    Resolve in resolve,
    Compare in compare,
    Pick in pick,
    Info in info,
    #[cfg(feature = "window")]
    Play in play,
    #[cfg(feature = "window")]
    View in view,
    #[cfg(feature = "window")]
    Shot in shot,
    #[cfg(not(feature = "window"))]
    Play in windowless,
    Shrink in shrink,
    Explore in explore,
    Reach in reach,
    Lint in lint,
    Bench in bench,
    Host in host,
    Join in join,
}
