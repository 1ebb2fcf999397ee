//! Times one checker on one pair.

use std::fmt;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use wait_timeout::ChildExt;

/// A quick check is run this often, and its least time counts.
const REPEATS: usize = 3;
/// Beyond this, noise matters little.
const QUICK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Checker {
    program: String,
    args: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    Proved,
    Refuted,
    Undecided,
}

#[derive(Clone, Copy)]
pub(crate) struct Timed {
    pub(crate) answer: Answer,
    pub(crate) time: Duration,
    /// User and system time, which other work on the machine disturbs less.
    pub(crate) cpu: Duration,
}

impl fmt::Display for Timed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}\t{:.1?}\t{:.1?}", self.answer, self.time, self.cpu)
    }
}

impl FromStr for Checker {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Checker> {
        let mut words = shell_words::split(line)?.into_iter();
        let program = words.next().context("the command is empty")?;
        Ok(Checker {
            program,
            args: words.collect(),
        })
    }
}

fn cpu_of_children() -> Result<Duration> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let microseconds = (usage.user_time() + usage.system_time()).num_microseconds();
    Ok(Duration::from_micros(microseconds.try_into()?))
}

impl Checker {
    pub(crate) fn time(&self, pair: &Path, limit: Duration) -> Result<Timed> {
        let mut best = self.time_once(pair, limit)?;
        for _ in 1..REPEATS {
            if best.answer != Answer::Undecided && best.cpu < QUICK {
                let again = self.time_once(pair, limit)?;
                (best.time, best.cpu) = (best.time.min(again.time), best.cpu.min(again.cpu));
            }
        }
        Ok(best)
    }

    fn time_once(&self, pair: &Path, limit: Duration) -> Result<Timed> {
        let mut output = tempfile::tempfile()?;
        let mut command = Command::new(&self.program);
        command
            .args(&self.args)
            .arg(pair)
            .stdout(output.try_clone()?)
            .stderr(Stdio::null());
        command.env("RAYON_NUM_THREADS", "1");
        let (cpu_before, start) = (cpu_of_children()?, Instant::now());
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot run `{}`", self.program))?;
        let status = child.wait_timeout(limit)?;
        let (time, cpu) = (start.elapsed(), cpu_of_children()? - cpu_before);
        let Some(status) = status else {
            child.kill()?;
            child.wait()?;
            return Ok(Timed {
                answer: Answer::Undecided,
                time,
                cpu,
            });
        };
        output.rewind()?;
        let answer = self.answer(status, &io::read_to_string(output)?);
        Ok(Timed { answer, time, cpu })
    }

    fn answer(&self, status: ExitStatus, output: &str) -> Answer {
        let (proved, refuted) = match self.program.ends_with("alive-tv") {
            true => (
                output.contains("Transformation seems to be correct!"),
                // It also says this when it gives up.
                output.contains("Transformation doesn't verify!") && output.contains("Example:"),
            ),
            false => (status.code() == Some(0), status.code() == Some(1)),
        };
        match (proved, refuted) {
            (true, false) => Answer::Proved,
            (false, true) => Answer::Refuted,
            _ => Answer::Undecided,
        }
    }
}
