//! Runs checks: within their limits, on stacks that are deep enough, and side by side.

use std::time::Duration;
use std::{panic, thread};

use anyhow::{Context, Result};
use rayon::prelude::*;
use relive_checker::{Options, Outcome, Verdict};
use relive_litmus::Pair;
use relive_spec::model::Model;

use crate::options;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Jobs walk IR, metadata and e-graphs recursively. The checker brings its own stack.
pub(crate) const STACK_SIZE: usize = 256 << 20;

/// `--timeout` and `--step-limit`.
#[derive(clap::Args)]
pub(crate) struct Limits {
    /// The time allowed for each check, after which its verdict is `unknown` [default: 30, or no
    /// limit with --step-limit]
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    timeout: Option<Duration>,
    /// The work allowed for each check, which unlike time is the same on every machine
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u64).range(1..))]
    step_limit: Option<u64>,
}

impl Limits {
    pub(crate) fn options(&self, model: &Model) -> Options {
        let mut options = Options::new(model.clone());
        // A time-out would make verdicts depend on the machine again.
        let default = self.step_limit.is_none().then_some(DEFAULT_TIMEOUT);
        options.timeout = self.timeout.or(default);
        options.step_limit = self.step_limit;
        options
    }
}

pub(crate) fn check(pair: Pair<'_>, options: &Options) -> Outcome {
    relive_checker::check(pair.source, pair.target, options)
}

/// Does `work` for each job, on large stacks. One job starts no pool.
pub(crate) fn map<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Result<Vec<R>> {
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

/// The verdict on `pair` under each of `models`.
pub(crate) fn under_each(
    pair: Pair<'_>,
    models: &[Model],
    limits: &Limits,
) -> Result<Vec<Verdict>> {
    map(models, |model| check(pair, &limits.options(model)).verdict)
}
