//! Compares findings with a baseline or with another build of `opt`, and ends the command.

use std::path::PathBuf;

use anyhow::Result;
use relive_checker::Verdict;
use serde::Serialize;

use super::baseline::{Baseline, Key, Standing, Tally};
use super::findings::{FailureKind, Findings};
use super::page;
use super::summary::{self, Summary};
use crate::output;
use crate::report::{Detail, ReportFormat};
use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct GateOptions {
    /// Pass only if exactly the steps that this file lists are not proved
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write what is not proved to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

/// Compares findings with what is known.
pub(crate) struct Gate {
    baseline: Option<Baseline>,
    update: bool,
}

/// How findings differ from what was known.
#[derive(Serialize)]
pub(super) struct Comparison {
    pub(super) against: Against,
    pub(super) new: Vec<Difference>,
    /// Stale entries of a baseline, or what the other build got wrong and this one does not.
    pub(super) gone: Vec<Difference>,
    pub(super) passed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Against {
    Baseline,
    BaseOpt,
}

#[derive(Serialize)]
pub(super) struct Difference {
    #[serde(flatten)]
    pub(super) key: Key,
    pub(super) was: usize,
    pub(super) now: usize,
}

impl GateOptions {
    /// Reads the baseline, so that a bad one is refused before any work is done.
    pub(crate) fn open(&self, model: &str) -> Result<Gate> {
        let read = |path: &PathBuf| match self.update_baseline && !path.exists() {
            true => Ok(Baseline::empty(path, model)),
            false => Baseline::read(path, model),
        };
        Ok(Gate {
            baseline: self.baseline.as_ref().map(read).transpose()?,
            update: self.update_baseline,
        })
    }
}

impl Gate {
    /// Prints the report, and gives the exit status.
    pub(crate) fn conclude(mut self, findings: &Findings, format: ReportFormat) -> Result<Status> {
        let comparison = self.compare(findings);
        let known = comparison.as_ref().ok().and_then(Option::as_ref);
        let summary = Summary::of(findings, known);
        match format {
            ReportFormat::Json => output::json(&summary),
            ReportFormat::Text => output::text(|out| summary::write(out, &summary)),
            ReportFormat::Markdown | ReportFormat::Html => {
                page::report(findings, known)?.print(format, Detail::Brief)
            }
        }?;
        Ok(match comparison? {
            None => findings.status(),
            Some(comparison) => comparison.status().max(findings.best_status()),
        })
    }

    fn compare(&mut self, findings: &Findings) -> Result<Option<Comparison>> {
        if !findings.is_complete() {
            return Ok(None);
        }
        if let Some(baseline) = &mut self.baseline {
            let found = tally(findings, |file| baseline.name_of(file));
            if self.update {
                baseline.update(findings, &found)?;
            }
            return Ok(Some(Comparison::of(
                Against::Baseline,
                &baseline.expected_of(findings, &found),
                &found,
                findings,
            )));
        }
        Ok(findings.base.as_ref().map(|base| {
            let [mut was, now] = [base, findings].map(|findings| tally(findings, str::to_owned));
            // A file that the base build refused has no fault to be fixed, nor to excuse one.
            was.retain(|key, _| key.verdict != Standing::Error);
            Comparison::of(Against::BaseOpt, &was, &now, findings)
        }))
    }
}

impl Comparison {
    fn is_alike(&self) -> bool {
        self.new.is_empty() && (self.gone.is_empty() || self.against == Against::BaseOpt)
    }

    fn status(&self) -> Status {
        match self.is_alike() {
            true => Status::Success,
            false => Status::Refuted,
        }
    }

    fn of(against: Against, was: &Tally, now: &Tally, findings: &Findings) -> Comparison {
        let count = |tally: &Tally, key: &Key| tally.get(key).copied().unwrap_or(0);
        let excess = |more: &Tally, less: &Tally| -> Vec<Difference> {
            let keys = more
                .keys()
                .filter(|key| count(more, key) > count(less, key));
            keys.map(|key| Difference {
                key: key.clone(),
                was: count(was, key),
                now: count(now, key),
            })
            .collect()
        };
        let mut comparison = Comparison {
            against,
            new: excess(now, was),
            gone: excess(was, now),
            passed: false,
        };
        comparison.passed = comparison.is_alike() && findings.best_status() == Status::Success;
        comparison
    }
}

fn tally(findings: &Findings, name_of: impl Fn(&str) -> String) -> Tally {
    let results = findings.results.iter().filter_map(|record| {
        let verdict = match record.outcome.verdict {
            Verdict::Proved => return None,
            Verdict::Refuted { .. } => Standing::Refuted,
            Verdict::Bounded { .. } | Verdict::Unknown { .. } => Standing::Unknown,
        };
        Some((
            &record.file,
            &record.pass,
            &record.name,
            verdict,
            record.kind.clone(),
        ))
    });
    let failures = findings.failures.iter().map(|failure| {
        let verdict = match failure.kind {
            FailureKind::Crash => Standing::Crash,
            FailureKind::Hang => Standing::Hang,
            FailureKind::Error => Standing::Error,
        };
        (&failure.file, &failure.pass, &failure.unit, verdict, None)
    });
    let mut tally = Tally::new();
    for (file, pass, function, verdict, kind) in results.chain(failures) {
        let (file, pass, function) = (name_of(file), pass.clone(), function.clone());
        *tally
            .entry(Key {
                file,
                pass,
                function,
                verdict,
                kind,
            })
            .or_default() += 1;
    }
    tally
}
