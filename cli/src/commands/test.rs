//! `relive test`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use relive_checker::Verdict;
use relive_litmus::{Expectation, Pair};
use serde_json::json;

use crate::case::{self, Case};
use crate::input::Source;
use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::{Checked, Detail, printable, text};
use crate::runner::{self, Limits};
use crate::status::Status;
use crate::style::{BAD, DOUBTFUL, FAINT, GOOD};

const EXAMPLES: &str = "\
Examples:
  relive test litmus/catalogue      every file with EXPECT lines, in all subfolders
  relive test mine.ll --verbose     list the tests that pass, too

A test states its verdicts in comments: `; EXPECT: langref refuted`.";

/// Run litmus files against their EXPECT lines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Litmus files, and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// List the verdicts that are as expected, too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    format: FormatOption,
}

/// One `EXPECT` line, for one pair.
struct Job<'a> {
    case: &'a Case,
    pair: Pair<'a>,
    expectation: Expectation,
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

pub(crate) fn run(args: &Args) -> Result<Status> {
    let is_test = |file: &Source| !matches!(case::header(file).expectations().as_deref(), Ok([]));
    let found = case::find(&args.paths, is_test)?;
    let (tests, others): (Vec<_>, Vec<_>) = found.files.into_iter().partition(is_test);
    let named: Vec<_> = others.into_iter().map(|file| file.name).collect();
    let cases = tests.into_iter().map(|file| Case::from_file(file, None));
    let cases = cases.collect::<Result<Vec<_>>>()?;
    let jobs = jobs(&cases)?;

    let results = runner::map(&jobs, |job| {
        let model = &job.expectation.model;
        let outcome = runner::check(job.pair, &args.limits.options(model));
        Checked::new(job.pair.name(), model, outcome)
            .titled(job.case.title_of(job.pair))
            .with("file", job.case.file())
            .with("line", job.expectation.line)
            .with("expected", job.expectation.verdict.name())
    })?;
    let statuses: Vec<_> = jobs
        .iter()
        .zip(&results)
        .map(|(job, it)| job.status(it))
        .collect();
    let count = |status| statuses.iter().filter(|&&it| it == status).count();
    let [passed, unexpected, undecided] =
        [Status::Success, Status::Refuted, Status::Inconclusive].map(count);

    for file in &named {
        let file = printable(file);
        output::note(format_args!(
            "{DOUBTFUL}not a test{DOUBTFUL:#}: `{file}` has no EXPECT line"
        ));
    }
    cases.iter().for_each(Case::note_gaps);
    if jobs.is_empty() {
        output::note(format_args!("{DOUBTFUL}no test found{DOUBTFUL:#}"));
    }
    let skipped = [named.as_slice(), &found.passed_over].concat();
    match args.format.format {
        Format::Json => output::json(&json!({
            "results": results,
            "skipped": skipped,
            "counts": {
                "checked": jobs.len(), "as_expected": passed, "unexpected": unexpected,
                "undecided": undecided, "skipped": skipped.len(),
            },
        })),
        Format::Text => output::text(|out| {
            for (job, checked) in jobs.iter().zip(&results) {
                write_result(out, job, checked, args.verbose)?;
            }
            writeln!(
                out,
                "{} checked: {passed} as expected, {unexpected} unexpected, {undecided} undecided; {} skipped",
                jobs.len(),
                skipped.len()
            )
        }),
    }?;
    // A file that was asked for by name, and tests nothing, is not a pass.
    let untested = named.iter().map(|_| Status::Inconclusive);
    let gaps = cases.iter().map(Case::best_status);
    Ok(statuses.into_iter().chain(untested).chain(gaps).collect())
}

fn jobs(cases: &[Case]) -> Result<Vec<Job<'_>>> {
    let mut jobs = Vec::new();
    for case in cases {
        let (header, pairs) = (case.header(), case.pairs());
        header.rules()?;
        let expectations = header.expectations()?;
        let file = printable(case.file());
        ensure!(
            !pairs.is_empty(),
            "`{file}` has EXPECT lines, but no @src and @tgt"
        );
        for pair in pairs {
            jobs.extend(expectations.iter().cloned().map(|expectation| Job {
                case,
                pair,
                expectation,
            }));
        }
    }
    Ok(jobs)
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
