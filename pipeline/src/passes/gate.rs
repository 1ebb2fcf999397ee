//! Compares findings with a baseline or with another build of `opt`.

use std::path::Path;

use anyhow::Result;
use relive_checker::Verdict;
use serde::Serialize;

use super::baseline::{Baseline, Key, Standing, Tally};
use super::findings::{FailureKind, Findings};
use crate::status::Status;

/// Compares findings with what is known.
pub struct Gate {
    baseline: Option<Baseline>,
    update: bool,
}

/// How findings differ from what was known.
#[derive(Serialize)]
pub struct Comparison {
    /// Where that was known from.
    pub against: Against,
    /// What is not proved, and was not known.
    pub new: Vec<Difference>,
    /// Stale entries of a baseline, or what the other build got wrong and this one does not.
    pub gone: Vec<Difference>,
    /// Whether the findings are acceptable.
    pub passed: bool,
}

/// What findings are compared with.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Against {
    /// A baseline file.
    Baseline,
    /// The findings with another build of `opt`.
    BaseOpt,
}

/// A finding whose count differs from what was known.
#[derive(Serialize)]
pub struct Difference {
    /// The finding.
    #[serde(flatten)]
    pub key: Key,
    /// How many steps were known to have it.
    pub was: usize,
    /// How many have it.
    pub now: usize,
}

impl Gate {
    /// Reads the baseline, if there is one, so that a bad one is refused before any work is done.
    /// With `update`, comparing rewrites it.
    pub fn open(baseline: Option<&Path>, update: bool, model: &str) -> Result<Gate> {
        let read = |path: &Path| match update && !path.exists() {
            true => Ok(Baseline::empty(path, model)),
            false => Baseline::read(path, model),
        };
        let baseline = baseline.map(read).transpose()?;
        Ok(Gate { baseline, update })
    }

    /// `None` if nothing was known, or the findings are incomplete.
    pub fn compare(&mut self, findings: &Findings) -> Result<Option<Comparison>> {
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

    pub(super) fn status(&self) -> Status {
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
