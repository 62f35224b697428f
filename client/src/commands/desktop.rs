//! The desktop, as every command that opens a window connects to it.

use std::sync::Arc;

use anyhow::Result;
use doorstep_window::{Desktop, WindowArgs};

use crate::commands::report::write_page;
use crate::commands::shared::Common;

/// A desktop whose window can write the report of its run.
pub fn connect(args: &WindowArgs, common: &Common) -> Result<Desktop> {
    let world = common.world.clone();
    Desktop::connect(args, Arc::new(move |recording, page| write_page(recording, page, &world)))
}
