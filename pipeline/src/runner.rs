//! Runs checks: on stacks that are deep enough, and side by side.

use std::{panic, thread};

use anyhow::{Context, Result};
use rayon::prelude::*;
use relive_checker::{Options, Outcome};
use relive_litmus::Pair;

/// Jobs walk IR, metadata and e-graphs recursively. The checker brings its own stack.
const STACK_SIZE: usize = 256 << 20;

/// Decides whether the target of `pair` refines its source.
pub fn check(pair: Pair<'_>, options: &Options) -> Outcome {
    relive_checker::check(pair.source, pair.target, options)
}

/// Does `work` for each job, on large stacks. One job starts no pool.
pub fn map<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Result<Vec<R>> {
    let failed = "cannot start a thread for the checker";
    if jobs.len() > 1 {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE);
        let pool = pool.build().context(failed)?;
        // Checks differ too much in cost to be dealt out in batches.
        return Ok(pool.install(|| jobs.par_iter().with_max_len(1).map(&work).collect()));
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE);
        let thread = thread.spawn_scoped(scope, || jobs.iter().map(&work).collect());
        let results = thread.context(failed)?.join();
        Ok(results.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
