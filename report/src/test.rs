//! The report of `test`: verdicts against what was expected.

use std::io::{self, Write};

use anyhow::Result;
use relive_checker::Verdict;
use relive_litmus::{Expectation, Pair};
use relive_pipeline::Status;
use relive_pipeline::case::Case;
use relive_pipeline::output::printable;
use serde_json::json;

use crate::style::{BAD, DOUBTFUL, FAINT, GOOD};
use crate::{Checked, Detail, Format, text};

/// One `EXPECT` line, for one pair.
pub struct Job<'a> {
    /// The file.
    pub case: &'a Case,
    /// The pair.
    pub pair: Pair<'a>,
    /// The line.
    pub expectation: Expectation,
}

impl Job<'_> {
    fn status(&self, checked: &Checked) -> Status {
        match checked.verdict() {
            verdict if verdict.name() == self.expectation.verdict.name() => Status::Success,
            Verdict::Proved | Verdict::Refuted { .. } => Status::Refuted,
            Verdict::Bounded { .. } | Verdict::Unknown { .. } => Status::Inconclusive,
        }
    }
}

/// Prints the `results` of `jobs`, and counts the files that were `skipped`. Only a `verbose` report
/// lists what is as expected.
pub fn print(
    jobs: &[Job<'_>],
    results: &[Checked],
    skipped: &[String],
    verbose: bool,
    format: Format,
) -> Result<Status> {
    let statuses = jobs.iter().zip(results).map(|(job, it)| job.status(it));
    let count = |status| statuses.clone().filter(|&it| it == status).count();
    let [passed, unexpected, undecided] =
        [Status::Success, Status::Refuted, Status::Inconclusive].map(count);
    let object = json!({
        "results": results,
        "skipped": skipped,
        "counts": {
            "checked": jobs.len(), "as_expected": passed, "unexpected": unexpected,
            "undecided": undecided, "skipped": skipped.len(),
        },
    });
    format.print(&object, |out| {
        for (job, checked) in jobs.iter().zip(results) {
                write_result(out, job, checked, verbose)?;
            }
            writeln!(
                out,
                "{} checked: {passed} as expected, {unexpected} unexpected, {undecided} undecided; {} skipped",
                jobs.len(),
                skipped.len()
            )
    })?;
    Ok(statuses.collect())
}

fn write_result(
    out: &mut dyn Write,
    job: &Job<'_>,
    checked: &Checked,
    verbose: bool,
) -> io::Result<()> {
    let place = printable(&format!("{}:{}", job.case.file(), job.expectation.line));
    let expected = job.expectation.verdict;
    let (style, word) = match job.status(checked) {
        Status::Success if verbose => {
            let model = printable(&checked.model.name);
            return writeln!(
                out,
                "{GOOD}ok{GOOD:#} {place}: {FAINT}{model} {expected}{FAINT:#}"
            );
        }
        Status::Success => return Ok(()),
        Status::Inconclusive => (DOUBTFUL, "UNDECIDED"),
        Status::Refuted | Status::BadInput => (BAD, "UNEXPECTED"),
    };
    writeln!(out, "{style}{word}{style:#} {place}: expected {expected}")?;
    text::result(out, checked, Detail::Brief)?;
    match checked.counterexample() {
        Some(_) => Ok(()),
        None => writeln!(out),
    }
}
