//! `relive explain`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use itertools::Itertools;
use relive_litmus::Entry;
use relive_spec::Rule;
use relive_spec::model::{Key, Model};
use serde_json::{Value, json};

use crate::options::{Format, FormatOption};
use crate::output;
use crate::report::{Checked, Detail, printable, text};
use crate::runner::{self, Limits};
use crate::status::Status;
use crate::style::{FAINT, HEADING, NAME};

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

struct Example {
    entry: Entry,
    /// Under `langref` and, if a key changes the rule, with each other value of that key.
    results: Vec<Checked>,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let Some(name) = &args.rule else {
        match args.format.format {
            Format::Json => {
                let rules = Rule::ALL.iter().map(|&rule| rule_json(rule));
                output::json(&json!({"rules": Value::from_iter(rules)}))
            }
            Format::Text => output::text(write_list),
        }?;
        return Ok(Status::Success);
    };
    let rule = find(name)?;
    let example = Entry::illustrating(rule).map(|entry| run_example(args, rule, entry));
    let example = example.transpose()?;
    match args.format.format {
        Format::Json => {
            let mut object = rule_json(rule);
            if let Some(Example { entry, results }) = &example {
                object["example"] = json!({"file": entry.path, "litmus": entry.text});
                object["results"] = json!(results);
            }
            output::json(&object)
        }
        Format::Text => output::text(|out| {
            write_rule(out, rule)?;
            example
                .iter()
                .try_for_each(|it| write_example(out, rule, it))
        }),
    }?;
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

fn key_of(rule: Rule) -> Option<Key> {
    rule.model_key()?.parse().ok()
}

fn run_example(args: &Args, rule: Rule, entry: Entry) -> Result<Example> {
    let mut models = vec![Model::langref()];
    if let Some(key) = key_of(rule) {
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

fn rule_json(rule: Rule) -> Value {
    json!({"name": rule.name(), "statement": rule.statement(), "key": rule.model_key()})
}

fn write_list(out: &mut dyn Write) -> io::Result<()> {
    let width = Rule::ALL
        .iter()
        .map(|rule| rule.name().len())
        .max()
        .unwrap_or(0);
    for rule in Rule::ALL {
        writeln!(
            out,
            "{NAME}{:width$}{NAME:#}  {}",
            rule.name(),
            rule.statement()
        )?;
    }
    Ok(())
}

fn write_rule(out: &mut dyn Write, rule: Rule) -> io::Result<()> {
    writeln!(out, "{HEADING}[{rule}]{HEADING:#}")?;
    text::paragraph(out, "  ", rule.statement())?;
    let Some(key) = key_of(rule) else {
        return writeln!(out, "\nThis rule is the same in every model.");
    };
    writeln!(out, "\n{HEADING}{key}{HEADING:#}: {}", key.question())?;
    let values: Vec<_> = key
        .values()
        .iter()
        .map(|it| (it, key.toml_value(it)))
        .collect();
    let width = values
        .iter()
        .map(|(_, spelled)| spelled.len())
        .max()
        .unwrap_or(0);
    for (value, spelled) in values {
        let models = Model::built_in().iter().filter(|it| it.get(key) == *value);
        let models = match models.map(|model| &model.name).join(", ") {
            none if none.is_empty() => "no built-in model".to_owned(),
            names => names,
        };
        writeln!(out, "  {NAME}{spelled:width$}{NAME:#}  {models}")?;
    }
    Ok(())
}

fn write_example(out: &mut dyn Write, rule: Rule, example: &Example) -> io::Result<()> {
    writeln!(out, "\n{HEADING}Example{HEADING:#}: {}", example.entry.path)?;
    for (number, line) in (1..).zip(example.entry.text.lines()) {
        let gap = if line.is_empty() { "" } else { "  " };
        writeln!(out, "{FAINT}{number:4}{FAINT:#}{gap}{line}")?;
    }
    writeln!(out)?;
    // One counterexample is enough: one that cites the rule, if there is such a one.
    let refuted = example.results.iter().enumerate();
    let refuted =
        refuted.filter_map(|(index, it)| Some((it.counterexample()?.rule != rule, index)));
    let told = refuted.min().map(|(_, index)| index);
    for (index, checked) in example.results.iter().enumerate() {
        if told != Some(index) {
            text::headline(out, checked)?;
        }
    }
    told.map_or(Ok(()), |index| {
        text::result(out, &example.results[index], Detail::Brief)
    })
}
