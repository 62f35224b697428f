//! The threads of an exploration, its progress bar, and what is done with a finding at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use doorstep_io::{interrupt, output};
use doorstep_sim::WorldSource;
use doorstep_tools::explore::{Discovery, Executor, ExploreOptions, Part, Worker};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::scripts::Scripts;
use super::summary::{Found, Summary};
use crate::commands::shared::threads::pool;

/// A pool of threads, and a worker for each.
pub struct Threads {
    world: Arc<dyn WorldSource>,
    pool: rayon::ThreadPool,
    benches: Vec<Worker>,
    bar: ProgressBar,
    /// The ticks of the parts that are done.
    done: u64,
    scripts: Option<Scripts>,
    /// Why a script could not be written. That ends the exploration.
    error: Option<anyhow::Error>,
}

impl Threads {
    /// `count` threads, or one for each core, for `ticks` in all. Each finding goes to `scripts` when it is made.
    pub fn new(
        world: &Arc<dyn WorldSource>,
        count: Option<usize>,
        ticks: u64,
        scripts: Option<Scripts>,
    ) -> Result<Self> {
        let pool = pool(count)?;
        let benches = (0..pool.current_num_threads()).map(|_| Worker::new(world)).collect();
        Ok(Self {
            world: world.clone(),
            pool,
            benches,
            bar: output::progress(ticks, "ticks"),
            done: 0,
            scripts,
            error: None,
        })
    }

    /// Explores one part, or as much of it as comes before Ctrl-C.
    pub fn explore(&mut self, plan: &ExploreOptions, part: &Part) -> Result<Summary> {
        let world = self.world.clone();
        let found = plan.run_part(&world, part, self)?;
        self.done = self.bar.position();
        self.error.take().map_or_else(|| Ok(Summary::of(&found, &*world)), Err)
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Executor for Threads {
    fn map<T: Send>(&mut self, count: usize, job: impl Fn(&mut Worker, usize) -> T + Sync) -> Vec<T> {
        // Jobs are handed out one by one, since some take a hundred times as long as others.
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&number| number < count);
        let work = |bench: &mut Worker| std::iter::from_fn(take).map(|number| (number, job(bench, number))).collect();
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

    fn discovered(&mut self, discovery: &Discovery) {
        if let Some(Err(error)) =
            self.scripts.as_mut().map(|scripts| scripts.write_if_new(&Found::of(discovery, self.world.rules())))
        {
            self.error.get_or_insert(error);
        }
    }

    fn should_stop(&self) -> bool {
        self.error.is_some() || interrupt::is_requested()
    }
}
