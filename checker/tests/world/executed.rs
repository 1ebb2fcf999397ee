//! Walks the table, and checks the pairs that `pairs.txt` and `promises.txt` have for each executed entry.

use std::collections::HashSet;

use relive_checker::{Subject, Verdict};
use relive_ir::world::{Meaning, Opaque, entries};
use relive_spec::Rule;

use crate::verdict;

/// A line of one of those files, for one of the names that it stands under.
struct Case {
    entry: String,
    claim: &'static str,
    text: String,
}

fn cases() -> Vec<Case> {
    let files = [include_str!("pairs.txt"), include_str!("promises.txt")];
    files.into_iter().flat_map(cases_in).collect()
}

fn cases_in(file: &'static str) -> Vec<Case> {
    let (mut cases, mut macros) = (Vec::new(), Vec::new());
    let (mut kind, mut names) = ("", "");
    let lines = file.lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.trim_start().split_once(' ').unwrap() {
            ("let", definition) => macros.push(definition.split_once(" = ").unwrap()),
            (claim, text) if line.starts_with(' ') => cases.extend(names.split(", ").map(|name| {
                let expand = |text: String, (word, body): &(&str, &str)| text.replace(word, body);
                let text = macros.iter().rev().fold(text.trim().to_owned(), expand);
                Case {
                    entry: format!("{kind} {name}"),
                    claim,
                    text: text.replace('$', name).replace("; ", "\n"),
                }
            })),
            heading => (kind, names) = heading,
        }
    }
    cases
}

/// The text with side `index` of each `<<old|new>>`.
fn side(text: &str, index: usize) -> String {
    let pieces = text
        .split("<<")
        .flat_map(|piece| match piece.split_once(">>") {
            Some((choice, rest)) => [choice.split('|').nth(index).unwrap(), rest],
            None => [piece, ""],
        });
    pieces.collect()
}

fn check(source: &str, target: &str) -> Result<Verdict, String> {
    let read = |text| relive_ir::parse(text, "pair.ll").map_err(|error| error.render(false));
    let (source, target) = (read(source)?, read(target)?);
    let [source, target] = [&source, &target].map(|module| Subject::new(module, "f").unwrap());
    Ok(verdict(source, target))
}

impl Case {
    fn holds(&self) -> Result<(), String> {
        let (old, new) = (side(&self.text, 0), side(&self.text, 1));
        let expect = |source: &str, target: &str, allowed: &[&str]| match check(source, target)? {
            verdict if allowed.contains(&verdict.name()) => Ok(()),
            Verdict::Unknown { reason } => Err(reason),
            verdict => Err(format!("{}, not {allowed:?}", verdict.name())),
        };
        match self.claim {
            "refuted" => expect(&old, &new, &["refuted"]),
            "proved" => expect(&old, &new, &["proved"]),
            "unproved" => expect(&old, &new, &["refuted", "unknown"]),
            "unrefuted" => expect(&old, &new, &["proved", "unknown"]),
            "promise" => expect(&old, &new, &["refuted"])
                .and_then(|()| expect(&new, &new, &["proved"]))
                .and_then(|()| expect(&new, &old, &["proved"])),
            "gives" => {
                let wrong = new.replace("xor i8 %r, 0", "xor i8 %r, 1");
                expect(&old, &new, &["proved"]).and_then(|()| expect(&old, &wrong, &["refuted"]))
            }
            claim => Err(format!("there is no claim `{claim}`")),
        }
    }
}

#[test]
fn each_executed_entry_names_a_rule_and_has_a_pair_that_it_keeps_from_being_proved() {
    let cases = cases();
    let telling = cases
        .iter()
        .filter(|case| !["proved", "unrefuted"].contains(&case.claim));
    let mut tested: HashSet<&str> = telling.map(|case| case.entry.as_str()).collect();
    let mut untested = Vec::new();
    for entry in entries() {
        let rule = match entry.meaning {
            Meaning::Executed { rule, .. } => Some(rule),
            Meaning::Opaque(Opaque::Promise(promise)) => promise.rule(),
            Meaning::Opaque(_) | Meaning::Hint { .. } => None,
        };
        if let Some(rule) = rule {
            assert!(Rule::named(rule).is_some(), "{entry}: {rule}");
            let key = format!("{:?} {}", entry.kind, entry.name);
            untested.extend((!tested.remove(key.as_str())).then_some(key));
        }
    }
    assert!(untested.is_empty(), "no pair for {untested:?}");
    assert!(tested.is_empty(), "not executed: {tested:?}");
}

#[test]
fn each_pair_gets_its_verdict() {
    let fault = |case: &Case| {
        let fault = case.holds().err()?;
        Some(format!("{}, {}: {fault}", case.entry, case.claim))
    };
    let faults: Vec<_> = cases().iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
