//! `relive rules verify`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use relive_checker::llvm::Tool;
use relive_rules::gate::{self, Compiler, Instances};
use relive_spec::model::Model;

use crate::options::FormatOption;
use crate::output;
use crate::rules::findings::{Gate, Row};
use crate::rules::formats::{GateFormat, GateReport};
use crate::runner::{self, Limits};
use crate::status::Status;

/// Where the counterexamples that fail the gate go, unless `--save` says otherwise.
const DEFAULT_FOLDER: &str = "relive-counterexamples";

const EXAMPLES: &str = "\
Examples:
  relive rules verify                               the built-in rules, under langref
  relive rules verify mine.rules                    your own
  relive rules verify --all-models                  the table of rules by models
  relive rules verify -m langref -m wording.toml    what another wording would cost
  relive rules verify --opt build/bin/opt           also run each rule's real pass";

/// Work with rewrite rules
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Verify(Args),
}

/// Prove or refute rewrite rules for all contexts, and hold them to their claims
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files of rules, and folders of `.rules` files [default: the built-in rules]
    #[arg(value_name = "RULES")]
    paths: Vec<PathBuf>,
    /// Verify only this rule; may be repeated
    #[arg(long = "rule", value_name = "NAME")]
    names: Vec<String>,
    /// A built-in model or a TOML file; may be repeated
    #[arg(
        long = "model",
        short,
        value_name = "NAME|FILE",
        default_value = "langref"
    )]
    models: Vec<String>,
    /// Verify under every built-in model as well
    #[arg(long)]
    all_models: bool,
    /// Run each rule's pass with this opt, and check its output under the first model
    #[arg(long, value_name = "OPT")]
    opt: Option<PathBuf>,
    /// Save every counterexample here [default: those that fail the gate, in relive-counterexamples]
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// Save each rule's most general contexts here, as litmus files
    #[arg(long, value_name = "FOLDER")]
    save_contexts: Option<PathBuf>,
    /// Show the counterexamples of the rules that are marked unsound, too
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: FormatOption<GateFormat>,
}

pub(crate) fn run(Command::Verify(args): &Command) -> Result<Status> {
    let catalogue = crate::rules::load(&args.paths, &args.names)?;
    let named: Vec<_> = args
        .models
        .iter()
        .map(|name| Model::load(name))
        .try_collect()?;
    let others = Model::built_in()
        .iter()
        .filter(|_| args.all_models)
        .cloned();
    let models: Vec<_> = named.into_iter().chain(others).unique().collect();
    if let Some(folder) = &args.save_contexts {
        for rule in catalogue.rules() {
            for (number, text) in (1..).zip(gate::general_contexts(rule)) {
                save(folder, &format!("{}.{number}.ll", rule.name()), &text)?;
            }
        }
    }
    let gate = Gate {
        models: &models,
        limits: &args.limits,
        instances: Instances::from_catalogue(),
        compiler: args
            .opt
            .as_ref()
            .map(|opt| Compiler::new(Tool::new(opt)))
            .transpose()?,
    };
    let rules: Vec<_> = catalogue.rules().iter().collect();
    let mut rows: Vec<Row<'_>> = runner::map(&rules, |rule| gate.examine(rule))?
        .into_iter()
        .try_collect()?;

    let folder = args.save.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    for cell in rows
        .iter_mut()
        .flat_map(|row| row.cells.iter_mut().chain(&mut row.trials))
    {
        let is_wanted = args.save.is_some() || cell.status() == Some(Status::Refuted);
        if let Some(litmus) = cell.litmus.as_ref().filter(|_| is_wanted) {
            cell.saved_as = Some(save(folder, &cell.file_name, litmus)?);
        }
    }
    GateReport {
        rows: &rows,
        models: &models,
        verbose: args.verbose,
    }
    .print(args.format.format)?;
    Ok(rows.iter().filter_map(Row::status).collect())
}

fn save(folder: &Path, name: &str, text: &str) -> Result<String> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create `{}`", folder.display()))?;
    let path = folder.join(name);
    output::write_file(&path, text)?;
    Ok(path.display().to_string())
}
