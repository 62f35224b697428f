//! What `play`, `view` and `shot` say in a build that has no window.

use std::ffi::OsString;

use anyhow::{Result, bail};

use crate::commands::shared::{Common, Status};

/// Not in this build, which has no window
#[derive(clap::Args)]
#[command(hide = true, aliases = ["view", "shot"])]
pub struct Args {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    ignored: Vec<OsString>,
}

pub fn run(_: Args, _: &Common) -> Result<Status> {
    bail!("this build has no window, so no `play`, `view` or `shot`; install it without --no-default-features")
}
