//! `relive explore`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use relive_checker::{Subject, Verdict};
use relive_ir::Module;
use relive_rules::Catalogue;
use relive_rules::search::{Cost, Exploration};
use serde_json::json;

use crate::defuse::Spelling;
use crate::input::Source;
use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::{Checked, Detail, printable, text};
use crate::rules::{SearchOptions, chain};
use crate::status::Status;
use crate::style::{BAD, DOUBTFUL};

const EXAMPLES: &str = "\
Examples:
  relive explore f.ll --cost stack > best.ll   the least stack that the rules allow
  relive explore f.ll --cost frame             the smallest coroutine frame
  relive explore f.ll --unverified             a miscompilation from mixing the models' rules";

/// Find the best placement of markers and saves that verified rules allow
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file of IR; `-` for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The function [default: @src if there is one, or else every function]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// What to make least
    #[arg(long, value_enum, default_value = "stack")]
    cost: Goal,
    /// Let in the rules that only other models allow, and look for a miscompilation
    #[arg(long)]
    unverified: bool,
    /// With --unverified, save the miscompilation as a litmus file
    #[arg(long, value_name = "FILE", requires = "unverified")]
    save: Option<PathBuf>,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    format: FormatOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Goal {
    /// The number of markers and saves
    Markers,
    /// The bytes of allocas
    Stack,
    /// The bytes of the allocas that are alive at a save
    Frame,
}

impl Goal {
    fn cost_and_unit(self) -> (Cost, &'static str) {
        match self {
            Goal::Markers => (Cost::Markers, "markers and saves"),
            Goal::Stack => (Cost::Stack, "bytes of stack"),
            Goal::Frame => (Cost::Frame, "bytes of locals on the frame"),
        }
    }
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let catalogue = args.search.catalogue()?;
    let file = Source::read(&args.file)?;
    let module = file.parse()?;
    let asked = args
        .function
        .as_deref()
        .map(|name| name.trim_start_matches('@'));
    let names = match asked.or(module.function("src").map(|_| "src")) {
        Some(name) => vec![name],
        None => module
            .definitions()
            .map(|function| function.name.as_str())
            .collect(),
    };
    let missing = |name| {
        format!(
            "`{}` does not define `@{}`",
            printable(&file.name),
            printable(name)
        )
    };
    let subjects: Vec<_> = names
        .iter()
        .map(|name| Subject::new(&module, name).with_context(|| missing(name)))
        .try_collect()?;
    ensure!(
        !subjects.is_empty(),
        "`{}` defines no function",
        printable(&file.name)
    );
    if args.unverified {
        miscompile(args, &catalogue, &subjects)
    } else {
        optimize(args, &catalogue, &module, &subjects)
    }
}

/// Prints the module with each function that got better, if the checker proves it.
fn optimize(
    args: &Args,
    catalogue: &Catalogue,
    module: &Module,
    subjects: &[Subject<'_>],
) -> Result<Status> {
    let (model, (cost, unit)) = (args.search.model.load()?, args.cost.cost_and_unit());
    let explored = args.search.run(catalogue, |search| {
        subjects
            .iter()
            .map(|&subject| search.explore(subject, cost))
            .collect_vec()
    })?;
    let mut best = module.clone();
    let (mut results, mut skipped, mut comments) = (Vec::new(), Vec::new(), Vec::new());
    for (&subject, exploration) in subjects.iter().zip(explored) {
        let name = subject.function().name.as_str();
        let Exploration {
            steps,
            module,
            outcome,
            unconfirmed,
            before,
            after,
            stop,
            size,
            ..
        } = match exploration {
            Ok(exploration) => exploration,
            Err(inexpressible) => {
                comments.push(inexpressible.to_string());
                skipped.push(json!({"name": name, "reason": inexpressible.to_string()}));
                continue;
            }
        };
        let rules = steps.iter().map(|step| step.rule).chain(unconfirmed);
        let rules = rules.map(|rule| rule.name()).join(", ");
        let verdict = outcome.verdict.name();
        comments.push(match &outcome.verdict {
            _ if rules.is_empty() => format!(
                "@{name}: nothing better than its {before} {unit} was found; against itself it is `{verdict}`."
            ),
            Verdict::Proved => format!(
                "@{name}: from {before} to {after} {unit}, proved under {}, by {rules}.",
                model.name
            ),
            _ => format!("@{name} is left as it was: the check of the result of {rules} is `{verdict}`."),
        });
        comments.extend(
            outcome
                .warnings
                .iter()
                .map(|it| format!("  Warning: {it}.")),
        );
        comments.push(format!("  {}", chain::why_stopped(stop, size)));
        if outcome.verdict == Verdict::Proved {
            let changed = module
                .functions
                .values()
                .filter(|it| it.name == name || best.function(&it.name).is_none());
            changed
                .cloned()
                .collect_vec()
                .into_iter()
                .for_each(|function| best.insert_function(function));
        }
        let checked = Checked::new(name, &model, outcome)
            .with("before", before)
            .with("after", after)
            .with(
                "steps",
                steps
                    .iter()
                    .map(|step| chain::to_json(step, subject))
                    .collect_vec(),
            )
            .with("search", chain::size_to_json(stop, size));
        comments.extend(checked.reason().map(|reason| format!("  {reason}")));
        results.push(checked);
    }
    match args.format.format {
        Format::Json => {
            output::json(&json!({"results": results, "skipped": skipped, "ir": best.to_string()}))
        }
        Format::Text => {
            let comments = comments
                .iter()
                .map(|comment| format!("; {}\n", printable(comment)))
                .join("");
            output::document(&format!("{comments}\n{best}"), Spelling::Ir)
        }
    }?;
    Ok(results
        .iter()
        .map(Checked::status)
        .chain(skipped.iter().map(|_| Status::Inconclusive))
        .collect())
}

/// Prints the first miscompilation. Finding none proves nothing.
fn miscompile(args: &Args, catalogue: &Catalogue, subjects: &[Subject<'_>]) -> Result<Status> {
    let (cost, _) = args.cost.cost_and_unit();
    let mut reasons = Vec::new();
    for &subject in subjects {
        let name = subject.function().name.as_str();
        let found = match args
            .search
            .run(catalogue, |search| search.miscompile(subject, cost))?
        {
            Ok(Ok(found)) if matches!(found.outcome.verdict, Verdict::Refuted { .. }) => found,
            Ok(Ok(found)) => {
                let verdict = found.outcome.verdict.name();
                reasons.push(format!(
                    "@{name}: the last check of a candidate is `{verdict}`."
                ));
                continue;
            }
            Ok(Err((stop, size))) => {
                reasons.push(format!("@{name}: {}", chain::why_stopped(stop, size)));
                continue;
            }
            Err(inexpressible) => {
                reasons.push(inexpressible.to_string());
                continue;
            }
        };
        args.save
            .iter()
            .try_for_each(|path| output::write_file(path, &found.litmus))?;
        let checked = Checked::new(name, &found.model, found.outcome.clone());
        match args.format.format {
            Format::Json => {
                let steps = found.steps.iter().map(|(step, model)| {
                    let mut object = chain::to_json(step, subject);
                    object["proved_under"] = model.name.as_str().into();
                    object
                });
                output::json(
                    &json!({"steps": steps.collect_vec(), "litmus": found.litmus, "results": [checked]}),
                )
            }
            Format::Text => output::text(|out| {
                let steps = found
                    .steps
                    .iter()
                    .map(|(step, model)| (step, format!(" (proved under {})", model.name)));
                chain::write(out, subject, steps)?;
                text::result(out, &checked, Detail::Brief)?;
                writeln!(
                    out,
                    "{BAD}miscompiled{BAD:#}: some model allows each step, and every model refutes the result"
                )
            }),
        }?;
        return Ok(Status::Refuted);
    }
    match args.format.format {
        Format::Json => output::json(&json!({"steps": [], "reason": reasons.join(" ")})),
        Format::Text => output::text(|out| {
            writeln!(out, "{DOUBTFUL}no miscompilation found{DOUBTFUL:#}")?;
            reasons
                .iter()
                .try_for_each(|reason| writeln!(out, "  {}", printable(reason)))
        }),
    }?;
    Ok(Status::Inconclusive)
}
