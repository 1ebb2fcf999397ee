//! `relive frame`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use relive_frame::llvm::{Algorithm, Dataflow, Order};
use relive_frame::{Detail, Frame, NoFrame};
use relive_ir::{Function, Module};
use relive_pipeline::Status;
use relive_pipeline::input::Source;
use relive_report::frame::Report;
use relive_report::notes;

use crate::options::{ClangOptions, FormatOption, ModelOption};
use crate::pages;

const EXAMPLES: &str = "\
Examples:
  relive frame task.ll
  relive frame task.ll --model fresh-address --format json
  relive frame task.ll --analysis fixed-point --sets
  relive frame task.ll --analysis sweeps --order random:7

Exits with 1 if the chosen analysis misses a value, and with 3 if there is no coroutine or one that
is not modelled.";

/// Say which values and allocas must live on each coroutine's frame, and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// IR or bitcode from before CoroSplit, C++, or `-` for standard input
    file: PathBuf,
    /// Look only at this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List every block of each witness path, not just the last eight before each step
    #[arg(long)]
    full_paths: bool,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    clang: ClangOptions,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    llvm: LlvmOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "LLVM's analyses")]
struct LlvmOptions {
    /// How to decide which values cross a suspend
    #[arg(long, value_enum, default_value = "paths")]
    analysis: Analysis,
    /// The order of the blocks: rpo (the default), post-order, source, random:SEED or blocks:A,B,...
    #[arg(long, value_parser = order)]
    order: Option<Order>,
    /// How many sweeps `--analysis sweeps` makes [default: 2]
    #[arg(long, value_name = "COUNT")]
    sweeps: Option<u32>,
    /// Print Consumes, Kills and KillLoop for each block
    #[arg(long)]
    sets: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Analysis {
    /// The definition by paths
    Paths,
    /// LLVM's equations, solved until nothing changes
    FixedPoint,
    /// LLVM's equations, with a fixed number of sweeps
    Sweeps,
    /// LLVM's equations, with the two traversals of the reverted patch D154695
    D154695,
}

fn order(text: &str) -> Result<Order, String> {
    match (text, text.split_once(':')) {
        ("rpo", _) => Ok(Order::ReversePostorder),
        ("post-order", _) => Ok(Order::Postorder),
        ("source", _) => Ok(Order::Source),
        (_, Some(("random", seed))) => match seed.parse() {
            Ok(seed) => Ok(Order::Random(seed)),
            Err(_) => Err("the seed must be a whole number, as in random:7".to_owned()),
        },
        (_, Some(("blocks", names))) => {
            Ok(Order::Named(names.split(',').map(Into::into).collect()))
        }
        _ => Err("expected rpo, post-order, source, random:SEED or blocks:A,B,...".to_owned()),
    }
}

impl LlvmOptions {
    fn algorithm(&self) -> Result<Option<Algorithm>> {
        if self.sweeps.is_some() && self.analysis != Analysis::Sweeps {
            bail!("`--sweeps` needs `--analysis sweeps`");
        }
        Ok(match self.analysis {
            Analysis::Paths if self.sets || self.order.is_some() => {
                bail!(
                    "`--sets` and `--order` need one of LLVM's analyses, such as `--analysis fixed-point`"
                )
            }
            Analysis::Paths => None,
            Analysis::FixedPoint => Some(Algorithm::FixedPoint),
            Analysis::Sweeps => Some(Algorithm::Sweeps(self.sweeps.unwrap_or(2))),
            Analysis::D154695 => Some(Algorithm::D154695),
        })
    }
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let algorithm = args.llvm.algorithm()?;
    let order = args.llvm.order.as_ref().unwrap_or(&Order::ReversePostorder);
    let detail = if args.full_paths {
        Detail::Full
    } else {
        Detail::Abridged
    };
    let model = args.model.load()?;
    pages::expect_module(&args.file);
    let source = Source::read_ir(&args.file, &args.clang.choice())?;
    // Freeing a large module takes a tenth of the run, and the process is about to end.
    let module = ManuallyDrop::new(notes::parse(&source)?);

    let (mut analysed, mut unknown) = (Vec::new(), Vec::new());
    for function in chosen_functions(&module, args.function.as_deref())? {
        match Frame::of(&module, function, &model, detail) {
            Ok(frame) => {
                let dataflow = algorithm.map(|algorithm| Dataflow::of(function, algorithm, order));
                let context = || format!("cannot analyse `@{}`", function.name);
                analysed.push((function, frame, dataflow.transpose().with_context(context)?));
            }
            Err(NoFrame::NotACoroutine) if args.function.is_none() => {}
            Err(reason) => unknown.push((function, reason)),
        }
    }
    let analysis = args
        .llvm
        .analysis
        .to_possible_value()
        .expect("none is hidden");
    let mut report = Report::new(&model.name, analysis.get_name());
    for (function, frame, dataflow) in &analysed {
        report.add(function, frame, dataflow.as_ref(), args.llvm.sets);
    }
    for (function, reason) in &unknown {
        report.add_unknown(function, reason);
    }
    report.print(args.format.format)?;
    Ok(report.status())
}

fn chosen_functions<'m>(module: &'m Module, name: Option<&str>) -> Result<Vec<&'m Function>> {
    let Some(name) = name.map(|name| name.trim_start_matches('@')) else {
        return Ok(module.definitions().collect());
    };
    let function = module.definitions().find(|function| function.name == name);
    Ok(vec![function.with_context(|| {
        format!("the file does not define `@{name}`")
    })?])
}
