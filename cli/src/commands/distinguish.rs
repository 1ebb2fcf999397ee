//! `relive distinguish`.

use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;
use relive_litmus::{Coverage, Distinction, Edit, Expected, Search, Witness};
use relive_spec::model::Model;
use serde_json::json;

use crate::defuse::Spelling;
use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::printable;
use crate::runner::Limits;
use crate::status::Status;
use crate::style::DOUBTFUL;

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
    search.step_limit = limits.step_limit.or(search.step_limit);

    let mut object = json!({
        "models": models.map(|model| &model.name),
        "keys": models[0].differences(models[1]).iter().map(|key| key.name()).collect_vec(),
    });
    let (answer, coverage) = match relive_litmus::distinguish(models, &search) {
        Distinction::Found(witness, coverage) => {
            object["proved_by"] = json!(models[1 - witness.refuted_by].name);
            object["refuted_by"] = json!(models[witness.refuted_by].name);
            object["kind"] = json!(witness.counterexample.kind.name());
            (
                Ok(litmus(args, models, &witness, &coverage)?),
                Some(coverage),
            )
        }
        Distinction::NotFound(coverage) => (Err(not_found(&coverage)), Some(coverage)),
        Distinction::Impossible(why) => {
            let reason = format!("no test can tell these models apart: {why}");
            (Err(reason), None)
        }
    };
    if let Some(coverage) = coverage {
        object["searched"] = json!({
            "statements": coverage.statements,
            "size": coverage.size,
            "tried": coverage.tried,
            "undecided": coverage.undecided,
        });
    }
    match &answer {
        Ok(litmus) => object["litmus"] = json!(litmus),
        Err(reason) => object["reason"] = json!(reason),
    }
    match (args.format.format, &answer) {
        (Format::Json, _) => output::json(&object)?,
        (Format::Text, Ok(litmus)) => output::document(litmus, Spelling::Ir)?,
        (Format::Text, Err(reason)) => {
            output::text(|out| writeln!(out, "{DOUBTFUL}not found{DOUBTFUL:#}: {reason}"))?;
        }
    }
    Ok(answer.map_or(Status::Inconclusive, |_| Status::Success))
}

fn litmus(
    args: &Args,
    models: [&Model; 2],
    witness: &Witness,
    coverage: &Coverage,
) -> Result<String> {
    let [strict, lenient] = [witness.refuted_by, 1 - witness.refuted_by];
    let description = format!(
        "The target {}. That is legal under {}; under {} it breaks [{}]. \
         Found at size {}, on try {}{}.",
        witness.edit,
        printable(&models[lenient].name),
        printable(&models[strict].name),
        witness.counterexample.rule,
        coverage.size,
        coverage.tried,
        undecided(coverage),
    );
    let verdict = |index| match index == strict {
        true => Expected::Refuted,
        false => Expected::Proved,
    };
    let expectations = [(&*args.first, verdict(0)), (&*args.second, verdict(1))];
    let pair = witness.transformation.pairs()[0];
    let description = textwrap::fill(&description, 98);
    Ok(relive_litmus::write(pair, &description, &expectations)?)
}

fn not_found(coverage: &Coverage) -> String {
    format!(
        "tried all {} transformations of size {} or less{}, made of: {}. A larger one may exist; \
         --max-size searches further",
        coverage.tried,
        coverage.size,
        undecided(coverage),
        coverage.statements.join(", "),
    )
}

fn undecided(coverage: &Coverage) -> String {
    match coverage.undecided {
        0 => String::new(),
        count => format!(" ({count} had no verdict)"),
    }
}
