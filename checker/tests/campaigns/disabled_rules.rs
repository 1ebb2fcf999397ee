//! With any one rule of the semantics switched off, some litmus test gets the opposite verdict.

use relive_checker::Verdict;
use relive_litmus::Expected;
use relive_spec::Rule;
use relive_spec::machine::without_rule;

use crate::catalogue::{CATALOGUE, Litmus};
use crate::{is_refuted, options};

fn depends_on(test: &Litmus, rule: Rule) -> bool {
    let verdict = test.check(&options(&without_rule(&test.model, rule)));
    let is_opposite = match test.expected {
        Expected::Proved => is_refuted(&verdict),
        Expected::Refuted => verdict == Verdict::Proved,
    };
    is_opposite && test.check(&options(&test.model)).name() == test.expected.name()
}

#[test]
fn each_rule_decides_a_test_that_illustrates_it() {
    let is_idle = |rule: &&Rule| {
        let mut tests = CATALOGUE.iter();
        !tests.any(|test| test.illustrates.contains(rule) && depends_on(test, **rule))
    };
    let idle: Vec<_> = Rule::ALL.iter().filter(is_idle).collect();
    assert!(idle.is_empty(), "no illustration depends on {idle:?}");
}
