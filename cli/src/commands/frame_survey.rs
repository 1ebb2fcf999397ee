//! `relive frame-survey`.

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use relive_frame::llvm::{MAX_SURVEY_BLOCKS, Survey};
use relive_pipeline::Status;

use crate::options::FormatOption;

const EXAMPLES: &str = "\
Examples:
  relive frame-survey
  relive frame-survey --sweeps 3 --format json

Some of the claims are known to fail, so a counterexample does not change the exit status.";

/// Test the suspend-crossing analyses on every small control-flow graph
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The most blocks in a graph. 5 takes seconds, and 6 over a hundred times as long
    #[arg(long, value_name = "COUNT", default_value_t = 5, value_parser = block_count())]
    blocks: usize,
    /// How many sweeps the analysis with a fixed number makes
    #[arg(long, value_name = "COUNT", default_value_t = 2)]
    sweeps: u32,
    #[command(flatten)]
    format: FormatOption,
}

fn block_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_SURVEY_BLOCKS as u64)
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let survey = Survey::run(args.blocks, args.sweeps);
    relive_report::frame::print_survey(&survey, args.sweeps, args.format.format)?;
    Ok(Status::Success)
}
