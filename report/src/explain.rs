//! The report of `explain`: a rule of the semantics, with an example.

use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;
use relive_litmus::Entry;
use relive_spec::Rule;
use relive_spec::model::{Key, Model};
use serde_json::{Value, json};

use crate::style::{FAINT, HEADING, NAME};
use crate::{Checked, Detail, Format, text};

/// A litmus test that illustrates a rule.
pub struct Example {
    /// The test.
    pub entry: Entry,
    /// Under `langref` and, if a key changes the rule, with each other value of that key.
    pub results: Vec<Checked>,
}

/// The key of the model that changes `rule`.
pub fn key_of(rule: Rule) -> Option<Key> {
    rule.model_key()?.parse().ok()
}

/// Prints all the rules.
pub fn print_list(format: Format) -> Result<()> {
    let rules = Rule::ALL.iter().map(|&rule| rule_json(rule));
    format.print(&json!({"rules": Value::from_iter(rules)}), write_list)
}

/// Prints one rule.
pub fn print(rule: Rule, example: Option<&Example>, format: Format) -> Result<()> {
    let mut object = rule_json(rule);
    if let Some(Example { entry, results }) = example {
        object["example"] = json!({"file": entry.path, "litmus": entry.text});
        object["results"] = json!(results);
    }
    format.print(&object, |out| {
        write_rule(out, rule)?;
        example.map_or(Ok(()), |it| write_example(out, rule, it))
    })
}

fn rule_json(rule: Rule) -> Value {
    json!({"name": rule.name(), "statement": rule.statement(), "key": rule.model_key()})
}

fn write_list(out: &mut dyn Write) -> io::Result<()> {
    let width = text::widest(Rule::ALL.iter().map(|rule| rule.name()));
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
    let width = text::widest(key.values().iter().map(|it| key.toml_value(it)));
    for value in key.values() {
        let spelled = key.toml_value(value);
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
