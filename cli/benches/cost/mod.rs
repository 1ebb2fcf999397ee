//! What one run of a command costs. Needs GNU time.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use wait_timeout::ChildExt;

pub(crate) const RELIVE: &str = env!("CARGO_BIN_EXE_relive");
/// Where a run leaves its standard output.
pub(crate) const OUTPUT: &str = "output";

const SAMPLE_INTERVAL: Duration = Duration::from_millis(50);
/// A run that takes longer than this many seconds is not repeated, since noise matters little to it.
const QUICK: f64 = 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// User and system time, that of its children included.
    pub(crate) seconds: f64,
    /// The peak resident size of all its processes together.
    pub(crate) megabytes: f64,
    pub(crate) status: Option<i32>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.seconds < 1.0 { 3 } else { 1 };
        write!(f, "{:.digits$} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

impl Cost {
    /// The median of five runs of `words` in `folder`, or one run if that is slow.
    pub(crate) fn of(folder: &Path, words: &[&str]) -> Result<Cost> {
        let mut costs = vec![Cost::of_one_run(folder, words)?];
        while costs[0].seconds < QUICK && costs.len() < 5 {
            costs.push(Cost::of_one_run(folder, words)?);
        }
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(costs[costs.len() / 2])
    }

    /// The same, for a command that must succeed.
    pub(crate) fn of_success(folder: &Path, words: &[&str]) -> Result<Cost> {
        let cost = Cost::of(folder, words)?;
        ensure!(cost.status == Some(0), "`{}` failed", words.join(" "));
        Ok(cost)
    }

    fn of_one_run(folder: &Path, words: &[&str]) -> Result<Cost> {
        let mut command = Command::new("time");
        command
            .args(["--quiet", "--format=%M", "--output=memory"])
            .args(words);
        command
            .current_dir(folder)
            .stdout(File::create(folder.join(OUTPUT))?);
        let before = seconds_of_children()?;
        let mut child = command.spawn().context("cannot run GNU time")?;
        // GNU time knows the exact peak, but only of the largest process.
        let mut sampled = 0;
        let status = loop {
            match child.wait_timeout(SAMPLE_INTERVAL)? {
                Some(status) => break status.code(),
                None => sampled = sampled.max(kibibytes_below(&child.id().to_string())),
            }
        };
        let largest: u64 = fs::read_to_string(folder.join("memory"))?.trim().parse()?;
        Ok(Cost {
            seconds: seconds_of_children()? - before,
            megabytes: largest.max(sampled) as f64 * 1024.0 / 1e6,
            status,
        })
    }
}

fn seconds_of_children() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The resident size of all the descendants of a process, as far as Linux tells.
fn kibibytes_below(process: &str) -> u64 {
    let threads = fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    let own = |child: &str| -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{child}/status")).ok()?;
        let line = status.lines().find_map(|it| it.strip_prefix("VmRSS:"))?;
        line.split_whitespace().next()?.parse().ok()
    };
    let children: String = lists.collect();
    let sizes = children
        .split_whitespace()
        .map(|it| own(it).unwrap_or(0) + kibibytes_below(it));
    sizes.sum()
}
