//! `relive reduce`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use relive_checker::{Options, Verdict};
use relive_litmus::{Expected, Pair, Reduction, Transformation};
use serde_json::json;

use crate::case::Case;
use crate::defuse::Spelling;
use crate::input::Source;
use crate::options::{self, Format, FormatOption, ModelOption};
use crate::output;
use crate::report::printable;
use crate::runner::Limits;
use crate::status::Status;
use crate::style::DOUBTFUL;

const EXAMPLES: &str = "\
Examples:
  relive reduce step.ll > small.ll                     a step that `relive passes` saved
  relive reduce before.ll after.ll --function f
  relive reduce step.ll | relive check --format markdown

The exit status is 0 if a litmus file was printed, and 3 if nothing is refuted.";

/// Shrink a refuted transformation to a few lines with the same fault
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file with @src and @tgt, a unified diff, or the IR before the transformation; `-` is standard input
    #[arg(value_name = "FILE")]
    first: PathBuf,
    /// The IR after the transformation
    #[arg(value_name = "TARGET")]
    second: Option<PathBuf>,
    /// Reduce this function [default: the first that is refuted]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    limits: Limits,
    /// Stop editing after this long, and print the smallest pair so far
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, default_value = "600")]
    time_limit: Duration,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let (first, function) = (Source::read(&args.first)?, args.function.as_deref());
    let case = match &args.second {
        None => Case::from_file(first, function)?,
        Some(second) => Case::from_files(first, Source::read(second)?, function)?,
    };
    for assumed in case.assumptions() {
        output::note(format_args!("assumed: {}", printable(&assumed.to_string())));
    }
    let options = args.limits.options(&args.model.load()?);
    let mut verdicts = Vec::new();
    for pair in case.pairs() {
        match relive_litmus::reduce(pair, &options, Some(args.time_limit)) {
            Ok(reduction) => return print(args, pair, &reduction, &options),
            Err(verdict) => verdicts.push(describe(pair, &verdict)),
        }
    }
    let reason = match verdicts.is_empty() {
        true => "expected functions @src and @tgt, a diff, or two files with a function in common"
            .to_owned(),
        false => format!("under {}, {}", options.model.name, verdicts.join("; ")),
    };
    match args.format.format {
        Format::Json => output::json(&json!({ "reason": reason }))?,
        Format::Text => output::note(format_args!(
            "{DOUBTFUL}nothing to reduce{DOUBTFUL:#}: {}",
            printable(&reason)
        )),
    }
    Ok(Status::Inconclusive)
}

fn describe(pair: Pair<'_>, verdict: &Verdict) -> String {
    let summary = format!("@{} is {}", pair.name(), verdict.name());
    match verdict {
        Verdict::Bounded { reason } | Verdict::Unknown { reason } => {
            format!("{summary} ({reason})")
        }
        _ => summary,
    }
}

fn print(
    args: &Args,
    original: Pair<'_>,
    reduction: &Reduction,
    options: &Options,
) -> Result<Status> {
    let (before, after, kind) = (reduction.before, reduction.after, reduction.kind);
    let description = format!(
        "Reduced from {} and {} instructions to {} and {}. The fault is of kind {}.",
        before[0],
        before[1],
        after[0],
        after[1],
        kind.name(),
    );
    let lenient = reduction
        .legal_under
        .iter()
        .map(|model| (&*model.name, Expected::Proved));
    let expectations: Vec<_> = [(args.model.as_given(), Expected::Refuted)]
        .into_iter()
        .chain(lenient)
        .collect();
    let litmus = relive_litmus::write(reduction.pair(), &description, &expectations)?;

    // Putting both sides in one file renames functions, which changes their addresses.
    let written = Transformation::parse(&litmus, "reduced.ll")?;
    let pair = written.pairs()[0];
    let verdict = relive_checker::check(pair.source, pair.target, options).verdict;
    ensure!(
        matches!(&verdict, Verdict::Refuted { counterexample } if counterexample.kind == kind),
        "the fault does not survive putting both sides in one file, where {}",
        printable(&describe(pair, &verdict))
    );

    if !reduction.is_finished {
        output::note("time ran out; reduce the result again, or raise --time-limit");
    }
    match args.format.format {
        Format::Text => output::document(&litmus, Spelling::Ir)?,
        Format::Json => output::json(&json!({
            "name": original.name(),
            "model": options.model.name,
            "kind": kind.name(),
            "before": { "source": before[0], "target": before[1] },
            "after": { "source": after[0], "target": after[1] },
            "checks": reduction.checks,
            "finished": reduction.is_finished,
            "litmus": litmus,
        }))?,
    }
    Ok(Status::Success)
}
