//! `docs/semantics.md` specifies the rules that the code names, and each is one function.

use std::path::Path;

use itertools::Itertools;
use relive_spec::Rule;
use walkdir::WalkDir;

const SPECIFICATION: &str = include_str!("../../docs/semantics.md");

/// Each section whose heading is the name of a rule, with its text.
fn rule_sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    SPECIFICATION
        .split("\n##")
        .filter_map(|section| section.strip_prefix("# ")?.split_once('\n'))
        .map(|(heading, text)| (heading.trim(), text))
        .filter(|(heading, _)| heading.contains('.'))
}

#[test]
fn the_specification_has_a_section_for_each_rule_in_order() {
    let specified: Vec<&str> = rule_sections().map(|(name, _)| name).collect();
    let implemented: Vec<&str> = Rule::ALL.iter().map(|rule| rule.name()).collect();

    assert_eq!(specified, implemented);
}

#[test]
fn each_rule_has_notation_that_names_its_model_key() {
    for (name, text) in rule_sections() {
        let (_, notation) = text.split_once("```text").expect(name);
        let key = Rule::named(name).and_then(Rule::model_key);
        // Two rules depend on their key only through another: `fill`, and whether an object is dead.
        let indirect = ["life.start", "life.store-dead"].contains(&name);

        if let Some((_, key)) = key.and_then(|key| key.split_once('.')) {
            assert!(
                indirect || notation.contains(&format!("M.{key}")),
                "{name} does not mention M.{key}"
            );
        }
    }
}

/// The most lines that the function of a rule may have.
const LONGEST_RULE: usize = 45;

/// A function whose comment starts with the name of a rule.
struct RuleFunction {
    /// Its file, from `spec/src` on.
    file: String,
    rule: String,
    comment: String,
    lines: usize,
}

/// Those of the whole crate, each file's in their order.
fn rule_functions() -> Vec<RuleFunction> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut functions = Vec::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_dir() {
            continue;
        }
        let file = entry.path().strip_prefix(&root).unwrap();
        let file = file.to_string_lossy().replace('\\', "/");
        for tagged in std::fs::read_to_string(entry.path())
            .unwrap()
            .split("**[")
            .skip(1)
        {
            let (rule, rest) = tagged.split_once("]**").unwrap();
            let mut lines = rest.lines();
            let mut comment = lines.next().unwrap().to_owned();
            let more = lines
                .clone()
                .map_while(|line| line.trim().strip_prefix("///"));
            comment.extend(more);
            let mut code = lines.skip_while(|line| line.trim().starts_with("///"));
            let signature = code.next().unwrap();
            assert!(signature.contains("fn "), "{rule} in {file} is no function");
            let end = signature.replace(signature.trim_start(), "}");
            let lines = 2 + code.position(|line| line == end).expect(rule);
            functions.push(RuleFunction {
                file: file.clone(),
                rule: rule.into(),
                comment,
                lines,
            });
        }
    }
    functions
}

fn first_sentence(text: &str) -> String {
    let words = text.split_whitespace().join(" ") + " ";
    words.split(". ").next().unwrap_or_default().into()
}

#[test]
fn each_section_has_a_file_with_one_function_for_each_of_its_rules_in_order() {
    let mut specified = Vec::new();
    for section in SPECIFICATION.split("\n## ") {
        let title = section.lines().next().unwrap().to_lowercase();
        let headings = section.lines().filter_map(|line| line.strip_prefix("### "));
        let rules = headings.filter(|heading| heading.contains('.'));
        specified.extend(rules.map(|rule| (format!("machine/rules/{title}.rs"), rule.to_owned())));
    }
    let implemented = rule_functions().into_iter().map(|it| (it.file, it.rule));

    assert_eq!(
        specified.into_iter().into_group_map(),
        implemented.into_group_map()
    );
}

#[test]
fn each_function_is_short_and_opens_with_the_words_of_its_rule() {
    for RuleFunction {
        rule,
        comment,
        lines,
        ..
    } in rule_functions()
    {
        let (_, text) = rule_sections().find(|it| it.0 == rule).expect(&rule);

        assert_eq!(first_sentence(&comment), first_sentence(text), "{rule}");
        assert!(lines <= LONGEST_RULE, "{rule} has {lines} lines");
    }
}
