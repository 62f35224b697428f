//! The command line: its help, what every command shares, and how a result becomes an exit status.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use doorstep_io::output::{printable, unless_closed};
use doorstep_io::{files, interrupt};
use doorstep_sim::{LandblockId, Position};

use crate::commands::Command;
use crate::commands::shared::{Common, Status};

/// The commands as the help lists them, by who needs them. A build without the window lacks some.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Play, and report a bug", &["demo", "play", "view", "shot", "host", "join", "import", "report"]),
    (
        "Find out why it happened",
        &["run", "replay", "explain", "plot", "triage", "trace", "diff", "pick", "shrink", "script"],
    ),
    ("Check your content", &["lint", "info", "reach", "explore", "goldens"]),
    ("Check your own port of the physics", &["compare", "resolve"]),
    ("Embed it", &["bench"]),
    ("Set up", &["completions"]),
];

/// Play, record, replay, probe and shrink walks through Asheron's Call worlds.
#[derive(Parser)]
#[command(
    name = "doorstep",
    version,
    after_help = "Exit status: 0 all is well, 1 a check failed, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    request: Request,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Request {
    #[command(flatten)]
    Command(Box<Command>),
    /// Print a script that makes a shell complete these commands and their flags
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let matches = with_grouped_help(Cli::command()).get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.common.world.has_place = matches.subcommand().is_some_and(|(_, flags)| has_place(flags));
    let status = match run(cli) {
        Ok(Status::Passed) => ExitCode::SUCCESS,
        Ok(Status::Failed) => ExitCode::from(1),
        Err(error) => {
            let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
            let _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    };
    interrupt::exit_if_requested();
    status
}

/// Whether any flag of a command gives a location or a landblock.
fn has_place(flags: &ArgMatches) -> bool {
    flags.ids().any(|id| {
        matches!(flags.try_get_one::<Position>(id.as_str()), Ok(Some(_)))
            || matches!(flags.try_get_one::<LandblockId>(id.as_str()), Ok(Some(_)))
    })
}

fn run(cli: Cli) -> Result<Status> {
    interrupt::install().context("Ctrl-C cannot be handled")?;
    // Standard input may be a file that the shell opened.
    files::protect("/dev/stdin".as_ref());
    match cli.request {
        Request::Command(command) => command.run(&cli.common),
        Request::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "doorstep", &mut script);
            unless_closed(io::stdout().write_all(&script))?;
            Ok(Status::Passed)
        }
    }
}

/// Clap has no headings for subcommands, so their list is written into its template.
fn with_grouped_help(cli: clap::Command) -> clap::Command {
    let (header, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let mut listing = String::new();
    for (heading, names) in GROUPS {
        listing += &format!("{header}{heading}:{header:#}\n");
        for command in
            names.iter().filter_map(|name| cli.find_subcommand(name)).filter(|command| !command.is_hide_set())
        {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            listing += &format!("  {literal}{:13}{literal:#}{about}\n", command.get_name());
        }
        listing += "\n";
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    cli.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_lists_every_command_once() {
        let help = with_grouped_help(Cli::command()).render_help().to_string();
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            assert_eq!(help.matches(&format!("\n  {} ", command.get_name())).count(), 1, "{}", command.get_name());
        }
    }
}
