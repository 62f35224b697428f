//! Choosing the mark that a command starts from.

use anyhow::{Context, Result};
use doorstep_io::runs::OpenRun;
use doorstep_sim::replay::Mark;
use doorstep_tools::diagnose::counted;
use serde::Serialize;

/// The flag of the commands that start from a mark.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct MarkArgs {
    /// Start from the run's Nth mark, counted from 1. 0 ignores the marks [default: the last]
    #[arg(long, value_name = "N")]
    mark: Option<u32>,
}

impl MarkArgs {
    /// The mark of `run` that the flag chooses, if any.
    pub fn choose(self, run: &OpenRun) -> Result<Option<Mark<'_>>> {
        let marks: Vec<_> = run.recording.noted_marks().collect();
        match self.mark {
            None => Ok(marks.last().copied()),
            Some(0) => Ok(None),
            Some(number) => {
                let count = counted(marks.len() as u64, "mark");
                let mark = marks.get(number as usize - 1).copied();
                mark.map(Some).with_context(|| format!("{}: it has no mark {number}; it has {count}", run.name))
            }
        }
    }
}

/// A mark in a command's JSON.
#[derive(Serialize)]
pub struct MarkJson<'a> {
    tick: u32,
    player: u32,
    note: Option<&'a str>,
}

pub fn mark_json<'a>(mark: &Mark<'a>) -> MarkJson<'a> {
    MarkJson { tick: mark.tick, player: mark.player, note: mark.note }
}
