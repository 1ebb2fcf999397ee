//! `relive explain`.

use anyhow::{Result, bail};
use itertools::Itertools;
use relive_litmus::Entry;
use relive_pipeline::output::printable;
use relive_pipeline::{Status, runner};
use relive_report::Checked;
use relive_report::explain::{self, Example};
use relive_spec::Rule;
use relive_spec::model::Model;

use crate::options::{FormatOption, Limits};

const EXAMPLES: &str = "\
Examples:
  relive explain                    list the rules
  relive explain life.store-dead    the rule that a counterexample cites
  relive explain shared-save        the part after the dot is enough";

/// Print a rule of the semantics, with an example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The name of the rule, as counterexamples cite it
    rule: Option<String>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    format: FormatOption,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let Some(name) = &args.rule else {
        explain::print_list(args.format.format)?;
        return Ok(Status::Success);
    };
    let rule = find(name)?;
    let example = Entry::illustrating(rule).map(|entry| run_example(args, rule, entry));
    let example = example.transpose()?;
    explain::print(rule, example.as_ref(), args.format.format)?;
    Ok(Status::Success)
}

fn find(name: &str) -> Result<Rule> {
    let name = name.trim_matches(['[', ']']);
    let rules = || Rule::ALL.iter().copied();
    let by_ending = rules().filter(|rule| rule.name().ends_with(&format!(".{name}")));
    if let Some(rule) = Rule::named(name).or(by_ending.exactly_one().ok()) {
        return Ok(rule);
    }
    let related = |rule: &Rule| rule.name().contains(name) || rule.model_key() == Some(name);
    let (name, related) = (printable(name), rules().filter(related).join(", "));
    if related.is_empty() {
        bail!("there is no rule `{name}`; `relive explain` lists them all");
    }
    bail!("there is no rule `{name}`; try {related}")
}

fn run_example(args: &Args, rule: Rule, entry: Entry) -> Result<Example> {
    let mut models = vec![Model::langref()];
    if let Some(key) = explain::key_of(rule) {
        for value in &key.values()[1..] {
            let mut model = Model::langref();
            model.set(key, value)?;
            model.name = format!("langref with {key} = {}", key.toml_value(value));
            models.push(model);
        }
    }
    let transformation = entry.transformation();
    let jobs = transformation.pairs().into_iter().cartesian_product(models);
    let results = runner::map(&jobs.collect::<Vec<_>>(), |(pair, model)| {
        let outcome = runner::check(*pair, &args.limits.options(model));
        Checked::new(pair.name(), model, outcome).titled(entry.path.trim_end_matches(".ll"))
    })?;
    Ok(Example { entry, results })
}
