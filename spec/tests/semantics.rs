//! `docs/semantics.md` specifies the rules that the code names.

use relive_spec::Rule;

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
