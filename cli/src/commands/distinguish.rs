//! `relive distinguish`.

use anyhow::Result;
use clap::ValueEnum;
use relive_litmus::{Edit, Search};
use relive_pipeline::Status;
use relive_spec::model::Model;

use crate::options::{FormatOption, Limits};

const EXAMPLES: &str = "\
Examples:
  relive distinguish langref tethered
  relive distinguish langref mine.toml > test.ll            a litmus file that `relive test` passes
  relive distinguish undef-store langref --one-way          legal under the first model only
  relive distinguish langref undef-store --edit move        motion of markers only
  relive distinguish langref thread-blind | relive check    with its counterexample";

/// Each size takes several times as long as the one before, and this one takes hours.
const MAX_SIZE: u64 = 14;

/// Search for a smallest transformation on which two models disagree
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A built-in model (see `relive models`) or a TOML file
    #[arg(value_name = "MODEL")]
    first: String,
    /// Another
    #[arg(value_name = "MODEL")]
    second: String,
    /// Look only for what the first model allows and the second forbids
    #[arg(long)]
    one_way: bool,
    /// Try only this edit of each program; may be repeated
    #[arg(long = "edit", value_enum, value_name = "EDIT")]
    edits: Vec<EditName>,
    /// The most statements that the source and the target may have together
    #[arg(long, value_name = "STATEMENTS", default_value_t = Search::default().max_size as u64)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=MAX_SIZE))]
    max_size: u64,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: FormatOption,
}

#[derive(Clone, Copy, ValueEnum)]
enum EditName {
    Delete,
    Insert,
    Move,
}

impl From<&EditName> for Edit {
    fn from(name: &EditName) -> Edit {
        match name {
            EditName::Delete => Edit::Delete,
            EditName::Insert => Edit::Insert,
            EditName::Move => Edit::Move,
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let models = [&Model::load(&args.first)?, &Model::load(&args.second)?];
    let limits = args.limits.options(models[0]);
    let mut search = Search::default();
    search.max_size = args.max_size as usize;
    search.edits = args.edits.iter().map(Edit::from).collect();
    search.one_way = args.one_way;
    search.timeout = limits.timeout;
    search.memory_limit = limits.memory_limit;
    search.step_limit = limits.step_limit.or(search.step_limit);

    let distinction = relive_litmus::distinguish(models, &search);
    let given = [&*args.first, &*args.second];
    relive_report::distinguish::print(models, given, distinction, args.format.format)
}
