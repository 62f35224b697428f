//! The threads of an exploration.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use doorstep_sim::WorldSource;
use doorstep_tools::explore::{Executor, Workbench};
use indicatif::ProgressBar;
use rayon::prelude::*;

/// `count` threads, or one for each core.
pub fn pool(count: Option<usize>) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).build();
    pool.context("the threads cannot be started; ask for fewer with --threads")
}

/// A pool of threads, and a workbench for each.
pub struct Threads {
    pool: rayon::ThreadPool,
    benches: Vec<Workbench>,
    bar: ProgressBar,
    /// The ticks of the parts that are done.
    done: u64,
}

impl Threads {
    /// `count` threads, or one for each core.
    pub fn new(world: &Arc<dyn WorldSource>, count: Option<usize>, bar: ProgressBar) -> Result<Self> {
        let pool = pool(count)?;
        Ok(Self {
            benches: (0..pool.current_num_threads()).map(|_| Workbench::new(world)).collect(),
            pool,
            bar,
            done: 0,
        })
    }

    /// From now on, progress is that of another part.
    pub fn end_part(&mut self) {
        self.done = self.bar.position();
    }
}

impl Executor for Threads {
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Workbench, usize) -> T + Sync) -> Vec<T> {
        // Jobs are handed out one by one, since some take a hundred times as long as others.
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < count);
        let work =
            |bench: &mut Workbench| std::iter::from_fn(take).map(|number| (number, job(bench, number))).collect();
        let benches = self.benches.par_iter_mut().take(count).with_max_len(1);
        let shares: Vec<Vec<_>> = self.pool.install(|| benches.map(work).collect());
        let mut results: Vec<_> = shares.into_iter().flatten().collect();
        results.sort_unstable_by_key(|&(number, _)| number);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn progress(&mut self, ticks: u64, findings: usize) {
        self.bar.set_position(self.done + ticks);
        self.bar.set_message(if findings == 0 { String::new() } else { format!("({findings} found)") });
    }
}
