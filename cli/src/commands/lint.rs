//! `relive lint`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use relive_checker::Subject;
use relive_checker::lint::{Check, lint};
use relive_pipeline::input::Source;
use relive_pipeline::{Status, runner};
use relive_report::lint::Linted;
use relive_report::{Detail, notes};

use crate::options::{ClangOptions, FormatOption, Limits, ModelOption};

const EXAMPLES: &str = "\
Examples:
  relive lint f.ll
  relive lint f.ll --check missing-end,double-start
  relive lint f.ll --strict --allow escaped-restart
  opt -S -passes='default<O2>' f.ll | relive lint -";

/// Find ill-formed lifetime markers and saves, on paths that can be taken
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// IR, bitcode, C or C++, or `-` for standard input
    file: PathBuf,
    /// Lint only this function
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Turn these checks on too. By default: dead-store, unmatched-end, and what the model makes undefined
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser())]
    check: Vec<Check>,
    /// Turn all checks on
    #[arg(long)]
    strict: bool,
    /// Turn these checks off
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser(), hide_possible_values = true)]
    allow: Vec<Check>,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    limits: Limits,
    /// Show every step of each path
    #[arg(long)]
    full_trace: bool,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
}

fn check_parser() -> impl TypedValueParser<Value = Check> {
    let named = |name: String| {
        Check::ALL
            .iter()
            .copied()
            .find(|it| it.name() == name)
            .ok_or("no such check")
    };
    PossibleValuesParser::new(Check::ALL.iter().map(|it| it.name())).try_map(named)
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let source = Source::read_ir(&args.file, &args.clang.choice())?;
    let module = notes::parse(&source)?;
    let model = args.model.load()?;
    let is_on =
        |check: &Check| args.strict || check.is_default(&model) || args.check.contains(check);
    let checks = Check::ALL.iter().copied().filter(is_on);
    let checks: Vec<_> = checks.filter(|check| !args.allow.contains(check)).collect();
    ensure!(!checks.is_empty(), "--allow leaves no check on");
    let functions = match args.function.as_deref() {
        Some(name) => vec![relive_pipeline::case::pick(
            &module,
            Some(name),
            &source.name,
        )?],
        None => module.definitions().collect(),
    };
    let subjects = functions
        .iter()
        .filter_map(|it| Subject::new(&module, &it.name));
    let subjects: Vec<_> = subjects.collect();
    let options = args.limits.options(&model);
    let reports = runner::map(&subjects, |&subject| lint(subject, &checks, &options))?;
    let linted = Linted::new(&model.name, &checks, &functions, &reports);
    let detail = Detail::full_if(args.full_trace);
    linted.print(&source.name, args.format.format, detail)?;
    Ok(linted.status())
}
