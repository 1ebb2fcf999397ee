//! Runs checks: on stacks that are deep enough, and side by side.

use std::num::NonZeroUsize;
use std::{panic, thread};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use relive_checker::{Options, Outcome};
use relive_litmus::Pair;

/// Jobs walk IR, metadata and e-graphs recursively, and leave a check enough to run where it is called.
const STACK_SIZE: usize = 2 * relive_checker::STACK_SIZE;
const NO_THREAD: &str = "cannot start a thread for the checker";

/// Decides whether the target of `pair` refines its source.
pub fn check(pair: Pair<'_>, options: &Options) -> Outcome {
    relive_checker::check(pair.source, pair.target, options)
}

/// Threads that are fit to run checks: this many, or else one for each core.
pub(crate) fn pool(threads: Option<NonZeroUsize>) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().stack_size(STACK_SIZE);
    let pool = pool.num_threads(threads.map_or(0, NonZeroUsize::get));
    pool.build().context(NO_THREAD)
}

/// Does `work` for each job, on large stacks. One job starts no pool.
pub fn map<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Result<Vec<R>> {
    if jobs.len() > 1 {
        let pool = pool(None)?;
        // Checks differ too much in cost to be dealt out in batches.
        return Ok(pool.install(|| jobs.par_iter().with_max_len(1).map(&work).collect()));
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE);
        let thread = thread.spawn_scoped(scope, || jobs.iter().map(&work).collect());
        let results = thread.context(NO_THREAD)?.join();
        Ok(results.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
