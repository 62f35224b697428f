//! The command line: what every command shares, and how its result becomes an exit status.

use std::io::{
    Write, {self},
};
use std::process::ExitCode;

use clap::Parser;
use doorstep_physics::stream::printable;

use crate::commands::Command;
use crate::commands::shared::{Common, Status};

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
