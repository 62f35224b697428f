//! The threads of a long search.

use anyhow::{Context, Result};

/// `count` threads, or one for each core.
pub fn pool(count: Option<usize>) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).build();
    pool.context("the threads cannot be started; ask for fewer with --threads")
}
