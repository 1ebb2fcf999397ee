//! `relive test`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use relive_pipeline::case::{self, Case};
use relive_pipeline::input::Source;
use relive_pipeline::output::printable;
use relive_pipeline::{Status, runner};
use relive_report::test::{self, Job};
use relive_report::{Checked, notes};

use crate::options::{ClangOptions, FormatOption, Limits};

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
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let is_test = |file: &Source| !matches!(case::header(file).expectations().as_deref(), Ok([]));
    let found = case::find(&args.paths, &args.clang.choice(), is_test)?;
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

    for file in &named {
        notes::doubt("not a test", &format!("`{file}` has no EXPECT line"));
    }
    cases.iter().for_each(notes::gaps);
    if jobs.is_empty() {
        notes::doubt("no test found", "");
    }
    let skipped = [named.as_slice(), &found.passed_over].concat();
    let status = test::print(&jobs, &results, &skipped, args.verbose, args.format.format)?;
    // A file that was asked for by name, and tests nothing, is not a pass.
    let untested = named.iter().map(|_| Status::Inconclusive);
    let gaps = cases.iter().map(Case::best_status);
    Ok(untested.chain(gaps).fold(status, Status::max))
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
