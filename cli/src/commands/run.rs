//! `relive run`.

mod saved;

use std::io;
use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;
use relive_ir::{Function, Module};
use relive_spec::model::Model;
use relive_spec::run::{self, Ending, Execution, Move, PureResult, Scenario, Write};
use relive_spec::trace::Datum;
use serde::Serialize;

use crate::input::Source;
use crate::options::{Format, FormatOption, ModelOption};
use crate::output;
use crate::report::{Detail, printable, text, trace};
use crate::status::Status;
use crate::style::{BAD, DOUBTFUL, GOOD, HEADING};

const EXAMPLES: &str = "\
Examples:
  relive run f.ll --arg 3 --arg true
  relive run f.ll --schedule 'in @read: return 7; in @fill: write %buf+4 = i32 1, unwind'
  relive run task.ll --schedule 'resume; resume on 1; destroy'
  relive run task.ll --schedule 'in @publish: resume on 1'      re-entry
  relive check pair.ll --format json > saved.json
  relive run pair.ll --replay saved.json --side source";

/// How many names an error lists.
const MAX_SUGGESTED: usize = 12;

/// Run a function in the interpreter, and print its trace
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The IR, or `-` for standard input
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
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    if let Some(path) = &args.replay {
        return saved::replay(args, path);
    }
    let source = Source::read(&args.file)?;
    let module = source.parse()?;
    let function = pick(&module, args.function.as_deref(), &source.name)?;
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

/// The function called `name`, or else the obvious one.
pub(super) fn pick<'m>(module: &'m Module, name: Option<&str>, file: &str) -> Result<&'m Function> {
    let named = |name: &str| module.definitions().find(|it| *it.name == *name);
    let only = || module.definitions().exactly_one().ok();
    let found = match name {
        Some(name) => named(name.trim_start_matches('@')),
        None => only().or_else(|| named("main")).or_else(|| named("src")),
    };
    if let Some(function) = found {
        return Ok(function);
    }
    let names = module.definitions().map(|it| printable(&it.name));
    let more = module.definitions().nth(MAX_SUGGESTED).map(|_| "…".into());
    let names = names.take(MAX_SUGGESTED).chain(more).join(", ");
    match name {
        _ if names.is_empty() => bail!("`{file}` defines no function"),
        Some(name) => bail!("`{file}` does not define `{name}`; it has {names}"),
        None => bail!("pick a function of `{file}` with --function; it has {names}"),
    }
}

fn report(
    args: &Args,
    function: &Function,
    model: &Model,
    execution: &Execution,
) -> Result<Status> {
    #[derive(Serialize)]
    struct Object<'a> {
        name: &'a str,
        model: &'a str,
        #[serde(flatten)]
        execution: &'a Execution,
    }
    let detail = Detail::full_if(args.full_trace);
    let print_text = || output::text(|out| write_text(out, function, model, execution, detail));
    if let Ending::Refused { reason } = &execution.ending {
        if args.format.format == Format::Text && execution.trace.len() > 1 {
            print_text()?;
        }
        bail!("{}", printable(reason));
    }
    match args.format.format {
        Format::Text => print_text()?,
        Format::Json => output::json(&Object {
            name: &function.name,
            model: &model.name,
            execution,
        })?,
    }
    Ok(match execution.ending {
        Ending::Returned | Ending::Unwound | Ending::Waiting => Status::Success,
        Ending::Undefined { .. } => Status::Refuted,
        _ => Status::Inconclusive,
    })
}

fn write_text(
    out: &mut dyn io::Write,
    function: &Function,
    model: &Model,
    execution: &Execution,
    detail: Detail,
) -> io::Result<()> {
    let (name, model) = (printable(&function.name), printable(&model.name));
    writeln!(out, "{HEADING}@{name}{HEADING:#} (model: {model})")?;
    let params = function.params.iter().map(|param| &function[param.id].name);
    let mut inputs = params
        .zip(&execution.arguments)
        .map(|(name, value)| format!("%{name} = {value}"));
    if !execution.arguments.is_empty() {
        writeln!(out, "  input: {}", printable(&inputs.join(", ")))?;
    }
    writeln!(out)?;
    trace::write(out, &execution.trace, detail)?;
    writeln!(out)?;
    match (&execution.ending, &execution.result) {
        (Ending::Returned, Some(result)) => {
            writeln!(
                out,
                "{GOOD}returned{GOOD:#} {}",
                printable(&result.to_string())
            )
        }
        (Ending::Returned, None) => writeln!(out, "{GOOD}returned{GOOD:#}"),
        (Ending::Unwound, _) => writeln!(out, "{GOOD}unwound{GOOD:#}"),
        (Ending::Waiting, _) => writeln!(out, "{GOOD}stopped{GOOD:#}: the environment has control"),
        (Ending::Undefined { rule, line }, _) => {
            write!(out, "{BAD}undefined behaviour{BAD:#} ")?;
            match line {
                0 => writeln!(out, "in the environment's move")?,
                line => writeln!(out, "on line {line}")?,
            }
            text::paragraph(out, "  rule: ", &format!("[{rule}] {}", rule.statement()))
        }
        (Ending::Unknown { reason }, _) => {
            writeln!(out, "{DOUBTFUL}unknown{DOUBTFUL:#}: {}", printable(reason))
        }
        _ => Ok(()),
    }
}
