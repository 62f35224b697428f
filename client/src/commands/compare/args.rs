//! The flags of `doorstep compare`.

use std::path::PathBuf;
use std::time::Duration;

use doorstep_io::flags;
use doorstep_script::BodySettings;
use doorstep_sim::LandblockId;

/// Ask another implementation many cases, and group its wrong answers by cause
#[derive(clap::Args)]
#[command(after_help = "The rules are `original`, unless --rules or a case names others.")]
pub struct Args {
    /// The program to start: it reads a case a line, and prints a line like `resolve`'s for each. No shell is run
    #[arg(long, value_name = "COMMAND")]
    pub with: Option<String>,
    /// Its answers, if it has written them to a file
    #[arg(long, value_name = "FILE", conflicts_with = "with")]
    pub answers: Option<PathBuf>,
    /// Take the cases from this file. A capture needs no --with, since it holds its client's answers
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "seed", "whole_ticks", "placements", "world_edge", "landblock", "body"])]
    pub cases: Option<PathBuf>,
    /// How many cases to make
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..))]
    pub count: u32,
    /// Decides which: the same seed gives the same cases
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Make whole ticks, with gravity, friction, jumps and take-off, and not single moves
    #[arg(long)]
    pub whole_ticks: bool,
    /// Make placements, as for a teleport, and not moves
    #[arg(long, conflicts_with = "whole_ticks")]
    pub placements: bool,
    /// Let cases lead into landblocks that do not exist
    #[arg(long)]
    pub world_edge: bool,
    /// Start only from these landblocks, such as 0xA9B4
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = flags::landblock)]
    pub landblock: Vec<LandblockId>,
    /// The body of the cases, written as after `body` in a script: "scale 0.5 head none"
    #[arg(long, value_name = "SETTINGS")]
    pub body: Option<BodySettings>,
    /// Write the cases to this file, with Doorstep's results
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    pub force: bool,
    /// The folder for a typical case of each group
    #[arg(long, value_name = "DIR", default_value = "disagreements")]
    pub out: PathBuf,
    /// A file of the groups that do not fail the run, one a line, as in `no-step-up at most 120`
    #[arg(long, value_name = "FILE")]
    pub accept: Option<PathBuf>,
    /// How long an answer may take. The program gets four times as long to start
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = timeout)]
    pub timeout: Duration,
    /// How many times the program is started again after it has failed
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub restarts: u32,
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.01 to 86400")
}
