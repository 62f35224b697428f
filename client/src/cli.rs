//! The command line: what every command shares, and how its result becomes an exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, Parser};
use doorstep_sim::load::printable;
use doorstep_sim::math::{Fx, MAX_COORDINATE};

use crate::commands::Command;

/// Play, record, replay, probe and shrink walks through Asheron's Call worlds.
#[derive(Parser)]
#[command(
    name = "doorstep",
    version,
    after_help = "Exit status: 0 all is well, 1 a check failed, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// The flags that every command takes.
#[derive(Args, Clone, Debug)]
pub struct Common {
    /// `village`, a world file, a folder of cell dumps, a folder of DAT files, or `game` for the one in ACDREAM_DAT_DIR
    #[arg(long, global = true, value_name = "WORLD")]
    pub world: Option<String>,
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

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(&cli.common) {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        Err(error) => {
            let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
            let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}

/// Parses a flag's coordinate or length.
pub fn coordinate(text: &str) -> Result<Fx, String> {
    let value = text.parse().ok().filter(|value| (-MAX_COORDINATE..=MAX_COORDINATE).contains(value));
    value.ok_or_else(|| format!("expected a number within ±{MAX_COORDINATE}"))
}
