//! `relive derive`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use relive_pipeline::Status;
use relive_pipeline::case::Case;
use relive_pipeline::output::printable;
use relive_report::Checked;
use relive_report::search::Derived;
use relive_rules::search::Derivation;

use crate::options::{ClangOptions, FormatOption};
use crate::rules::SearchOptions;

const EXAMPLES: &str = "\
Examples:
  relive derive step.ll                        a chain from @src to @tgt
  relive derive step.ll --rules mine.rules     with your own rules
  relive derive step.ll --model poison-store   with the rules that another model allows";

/// Find a chain of verified rules from @src to @tgt
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A litmus file or a diff; `-` for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The function, if the file has several pairs
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let (catalogue, model) = (args.search.catalogue()?, args.search.model.load()?);
    let case = Case::read(
        &args.file,
        None,
        args.function.as_deref(),
        &args.clang.choice(),
    )?;
    let pair = match case.pairs()[..] {
        [pair] => pair,
        [] => bail!("`{}` has no @src and @tgt", printable(&case.files[0].name)),
        _ => bail!(
            "`{}` has several pairs; choose one with --function",
            printable(&case.files[0].name)
        ),
    };
    let Derivation { outcome, chain, .. } = args
        .search
        .run(&catalogue, |search| search.derive(pair.source, pair.target))?;
    let report = Derived {
        source: pair.source,
        checked: Checked::new(pair.name(), &model, outcome),
        chain,
    };
    report.print(args.format.format)?;
    Ok(match report.chain {
        Ok(_) => Status::Success,
        Err(_) => report.checked.status().max(Status::Inconclusive),
    })
}
