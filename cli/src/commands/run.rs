//! `relive run`.

mod saved;

use std::path::PathBuf;

use anyhow::Result;
use relive_ir::Function;
use relive_pipeline::Status;
use relive_pipeline::input::Source;
use relive_report::{Detail, notes};
use relive_spec::model::Model;
use relive_spec::run::{self, Execution, Move, PureResult, Scenario, Write};
use relive_spec::trace::Datum;

use crate::options::{ClangOptions, FormatOption, ModelOption};

const EXAMPLES: &str = "\
Examples:
  relive run f.ll --arg 3 --arg true
  relive run f.ll --schedule 'in @read: return 7; in @fill: write %buf+4 = i32 1, unwind'
  relive run task.ll --schedule 'resume; resume on 1; destroy'
  relive run task.ll --schedule 'in @publish: resume on 1'      re-entry
  relive check pair.ll --format json > saved.json
  relive run pair.ll --replay saved.json --side source";

/// Run a function in the interpreter, and print its trace
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// IR, bitcode, C or C++, or `-` for standard input
    file: PathBuf,
    /// With --replay, the second file that was checked
    #[arg(requires = "replay")]
    target: Option<PathBuf>,
    /// The function to run [default: the only one, or else @main or @src]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// The next argument: 7, true, null, poison, @g, memory1+8, {1, 2} [default: 0, or a new object]
    #[arg(long = "arg", short, value_name = "VALUE", value_parser = run::parse_value, allow_negative_numbers = true)]
    arguments: Vec<Datum>,
    /// What memory holds at the call: '@g = i32 7', 'memory1+8 = ptr @g'
    #[arg(long, value_name = "WRITE", value_parser = run::parse_write)]
    memory: Vec<Write>,
    /// The environment's moves, separated by `;`
    #[arg(long, short, value_name = "MOVES", value_parser = run::parse_schedule)]
    schedule: Vec<Vec<Move>>,
    /// What a function that only reads gives: '@id = 7', '@id on 1 = 8'
    #[arg(long = "result", value_name = "RESULT", value_parser = run::parse_result)]
    results: Vec<PureResult>,
    /// Repeat a counterexample from the output of `relive check --format json`
    #[arg(long, value_name = "JSON", conflicts_with_all = ["arguments", "memory", "schedule", "results"])]
    replay: Option<PathBuf>,
    /// The side to replay [default: target]
    #[arg(long, value_enum, requires = "replay")]
    side: Option<saved::Side>,
    #[command(flatten)]
    model: ModelOption,
    /// The most steps that the run may take
    #[arg(long, value_name = "STEPS", default_value_t = Scenario::default().step_limit, value_parser = clap::value_parser!(u64).range(1..))]
    step_limit: u64,
    /// Show every step, however long the trace
    #[arg(long)]
    full_trace: bool,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if let Some(path) = &args.replay {
        return saved::replay(args, path);
    }
    let source = Source::read_ir(&args.file, &args.clang.choice())?;
    let module = notes::parse(&source)?;
    let function = relive_pipeline::case::pick(&module, args.function.as_deref(), &source.name)?;
    let mut scenario = Scenario::default();
    scenario.arguments = args.arguments.clone();
    scenario.memory = args.memory.clone();
    scenario.schedule = args.schedule.concat();
    scenario.results = args.results.clone();
    scenario.step_limit = args.step_limit;
    let model = args.model.load()?;
    let execution = run::run(&module, &function.name, &model, &scenario)?;
    report(args, function, &model, &execution)
}

fn report(
    args: &Args,
    function: &Function,
    model: &Model,
    execution: &Execution,
) -> Result<Status> {
    let detail = Detail::full_if(args.full_trace);
    relive_report::run::print(function, model, execution, args.format.format, detail)
}
