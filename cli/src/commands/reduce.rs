//! `relive reduce`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use relive_pipeline::Status;
use relive_pipeline::case::Case;
use relive_pipeline::output::{self, printable};
use relive_report::reduce;

use crate::options::{self, ClangOptions, FormatOption, Limits, ModelOption};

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
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let case = Case::read(
        &args.first,
        args.second.as_deref(),
        args.function.as_deref(),
        &args.clang.choice(),
    )?;
    for assumed in case.assumptions() {
        output::note(format_args!("assumed: {}", printable(&assumed.to_string())));
    }
    let options = args.limits.options(&args.model.load()?);
    let (mut verdicts, format) = (Vec::new(), args.format.format);
    for pair in case.pairs() {
        match relive_litmus::reduce(pair, &options, Some(args.time_limit)) {
            Ok(reduction) => {
                reduce::print(pair, &reduction, &options, args.model.as_given(), format)?;
                return Ok(Status::Success);
            }
            Err(verdict) => verdicts.push((pair, verdict)),
        }
    }
    reduce::print_nothing(&verdicts, &options.model, format)?;
    Ok(Status::Inconclusive)
}
