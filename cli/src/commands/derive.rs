//! `relive derive`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use relive_checker::Subject;
use relive_rules::search::Derivation;
use relive_spec::model::Model;
use serde_json::json;

use crate::case::Case;
use crate::input::Source;
use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::{Checked, Detail, printable, text};
use crate::rules::{SearchOptions, chain};
use crate::status::Status;
use crate::style::{DOUBTFUL, GOOD};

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
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let (catalogue, model) = (args.search.catalogue()?, args.search.model.load()?);
    let case = Case::from_file(Source::read(&args.file)?, args.function.as_deref())?;
    let pair = match case.pairs()[..] {
        [pair] => pair,
        [] => bail!("`{}` has no @src and @tgt", printable(&case.files[0].name)),
        _ => bail!(
            "`{}` has several pairs; choose one with --function",
            printable(&case.files[0].name)
        ),
    };
    let derivation = args
        .search
        .run(&catalogue, |search| search.derive(pair.source, pair.target))?;
    let report = Report {
        source: pair.source,
        model: &model,
    };
    let (status, object) = match &derivation {
        Ok(derivation) => report.to_json(derivation),
        Err(inexpressible) => (
            Status::Inconclusive,
            json!({"steps": [], "found": false, "reason": inexpressible.to_string()}),
        ),
    };
    match (args.format.format, &derivation) {
        (Format::Json, _) => output::json(&object),
        (Format::Text, Ok(derivation)) => output::text(|out| report.write(out, derivation)),
        (Format::Text, Err(why)) => output::text(|out| {
            writeln!(
                out,
                "{DOUBTFUL}no chain{DOUBTFUL:#}: {}",
                printable(&why.to_string())
            )
        }),
    }?;
    Ok(status)
}

struct Report<'a> {
    source: Subject<'a>,
    model: &'a Model,
}

impl Report<'_> {
    fn checked(&self, outcome: &relive_checker::Outcome) -> Checked {
        Checked::new(
            self.source.function().name.as_str(),
            self.model,
            outcome.clone(),
        )
    }

    fn to_json(&self, derivation: &Derivation<'_>) -> (Status, serde_json::Value) {
        match derivation {
            Derivation::Chain(steps) => {
                let steps: Vec<_> = steps
                    .iter()
                    .map(|step| chain::to_json(step, self.source))
                    .collect();
                (
                    Status::Success,
                    json!({"steps": steps, "found": true, "model": self.model.name}),
                )
            }
            Derivation::Refuted(outcome) => {
                let reason = "the transformation is refuted";
                (
                    Status::Refuted,
                    json!({"steps": [], "found": false, "reason": reason, "results": [self.checked(outcome)]}),
                )
            }
            Derivation::NoChain {
                stop,
                size,
                outcome,
            } => {
                let (search, results) =
                    (chain::size_to_json(*stop, *size), [self.checked(outcome)]);
                let reason = stop.to_string();
                (
                    Status::Inconclusive,
                    json!({"steps": [], "found": false, "reason": reason, "search": search, "results": results}),
                )
            }
        }
    }

    fn write(&self, out: &mut dyn Write, derivation: &Derivation<'_>) -> io::Result<()> {
        let model = printable(&self.model.name);
        match derivation {
            Derivation::Chain(steps) if steps.is_empty() => {
                writeln!(
                    out,
                    "{GOOD}derived{GOOD:#} in no steps: the two differ only in names and layout"
                )
            }
            Derivation::Chain(steps) => {
                chain::write(
                    out,
                    self.source,
                    steps.iter().map(|step| (step, String::new())),
                )?;
                let count = format!(
                    "{} step{}",
                    steps.len(),
                    if steps.len() == 1 { "" } else { "s" }
                );
                writeln!(
                    out,
                    "{GOOD}derived{GOOD:#} in {count}, replayed; each rule is proved under {model}"
                )
            }
            Derivation::Refuted(outcome) => {
                text::result(out, &self.checked(outcome), Detail::Brief)?;
                writeln!(out, "So no chain of sound rules can exist.")
            }
            Derivation::NoChain {
                stop,
                size,
                outcome,
            } => {
                writeln!(
                    out,
                    "{DOUBTFUL}no chain{DOUBTFUL:#} under {model}. {}",
                    chain::why_stopped(*stop, *size)
                )?;
                writeln!(
                    out,
                    "This is not a refutation. The checker's verdict is `{}`.",
                    outcome.verdict.name()
                )
            }
        }
    }
}
