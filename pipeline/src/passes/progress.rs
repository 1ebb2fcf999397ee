//! Tells the user, on standard error, how far a session has come.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use relive_checker::Verdict;

use super::findings::{Failure, Record};
use super::plan::Run;
use crate::output::{self, printable};

/// A line for each run that ends, unless a lone file is all there is. A terminal also gets a running total.
pub(super) struct Progress {
    bar: ProgressBar,
    lists_runs: bool,
    total: Counts,
    /// The runs under way, by file and pipeline.
    running: BTreeMap<(String, String), Counts>,
}

#[derive(Default)]
struct Counts {
    checked: usize,
    proved: usize,
    refuted: usize,
    cached: usize,
    has_failed: bool,
}

impl Counts {
    fn add(&mut self, record: &Record) {
        self.checked += 1;
        self.proved += usize::from(record.outcome.verdict == Verdict::Proved);
        self.refuted += usize::from(record.outcome.verdict.is_refuted());
        self.cached += usize::from(record.cached);
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts {
            checked,
            proved,
            refuted,
            cached,
            has_failed,
        } = *self;
        write!(f, "{checked} checked, {proved} proved, {refuted} refuted")?;
        if cached > 0 {
            write!(f, ", {cached} from the cache")?;
        }
        f.write_str(if has_failed { "; the run failed" } else { "" })
    }
}

impl Progress {
    /// Starts the display for `count` of the `runs`.
    pub(super) fn new(runs: &[Run], count: usize) -> Result<Progress> {
        let style =
            ProgressStyle::with_template("{spinner} {elapsed} run {pos}/{len}, {wide_msg}")?;
        let bar = ProgressBar::new(count as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(200));
        Ok(Progress {
            bar,
            lists_runs: runs
                .iter()
                .any(|run| run.recipe().is_some() || run.file != runs[0].file),
            total: Counts::default(),
            running: BTreeMap::new(),
        })
    }

    pub(super) fn checked(&mut self, record: &Record) {
        self.total.add(record);
        let run = (record.file.clone(), record.pipeline.clone());
        self.running.entry(run).or_default().add(record);
        self.bar
            .set_message(format!("{}; in {}", self.total, printable(&record.file)));
    }

    pub(super) fn failed(&mut self, failure: &Failure) {
        let run = (failure.file.clone(), failure.pipeline.clone());
        self.running.entry(run).or_default().has_failed = true;
    }

    pub(super) fn ended(&mut self, run: &Run) {
        self.bar.inc(1);
        let counts = self.running.remove(&(run.file.clone(), run.pipeline()));
        if self.lists_runs {
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
            let (file, counts) = (printable(&run.file), counts.unwrap_or_default());
            self.bar
                .suspend(|| output::note(format_args!("[{done}/{all}] {file}: {counts}")));
        }
    }

    /// Clears the display, and says whether every run has ended.
    pub(super) fn finish(self) -> bool {
        let is_complete = Some(self.bar.position()) == self.bar.length();
        self.bar.finish_and_clear();
        is_complete
    }
}
