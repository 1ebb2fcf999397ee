//! On tiny pairs, the checker agrees with a list of all behaviours.

use fastrand::Rng;
use relive_checker::Verdict;
use relive_spec::Rule;
use relive_spec::machine::without_rule;
use relive_spec::model::Model;

use crate::campaign::Campaign;
use crate::tiny::{self, Program};
use crate::{has_panicked, is_refuted, options, read, verdict};

pub(crate) fn check_tiny(source: &Program, target: &Program, model: &Model) -> Verdict {
    let [source, target] = [source, target].map(|it| read(&tiny::litmus(&[("f", it)], model)));
    verdict(&source, &target, "f", &options(model))
}

/// What the oracle says, and what the checker says.
fn answers([source, target]: &[Program; 2], model: &Model) -> (Option<bool>, Verdict) {
    (
        tiny::refines(source, target, model),
        check_tiny(source, target, model),
    )
}

fn disagree(refines: Option<bool>, verdict: &Verdict) -> bool {
    match refines {
        Some(true) => is_refuted(verdict),
        Some(false) => *verdict == Verdict::Proved,
        None => false,
    }
}

/// Drops statements for as long as both answers stay the same.
fn reduce(mut pair: [Program; 2], model: &Model, refines: Option<bool>, name: &str) -> String {
    let is_alike = |[source, target]: &[Program; 2]| {
        tiny::refines(source, target, model) == refines
            && check_tiny(source, target, model).name() == name
    };
    while let Some(smaller) = tiny::reductions(&pair).into_iter().find(is_alike) {
        pair = smaller;
    }
    tiny::litmus(&[("src", &pair[0]), ("tgt", &pair[1])], model)
}

#[test]
fn verdicts_agree_with_brute_force() {
    let campaign = Campaign::run("brute-force", 200, |campaign, rng| {
        let (pair, model) = tiny::case(rng);
        let (refines, verdict) = answers(&pair, &model);
        let truth = match refines {
            Some(true) => "right",
            Some(false) => "wrong",
            None => "too large to list",
        };
        let outcome = format!("{truth} and {}", verdict.name());
        if disagree(refines, &verdict) || has_panicked(&verdict) {
            let text = reduce(pair, &model, refines, verdict.name());
            campaign.fail(&outcome, "ll", &text);
        } else if let Verdict::Unknown { reason } | Verdict::Bounded { reason } = &verdict {
            let text = tiny::litmus(&[("src", &pair[0]), ("tgt", &pair[1])], &model);
            campaign.save("undecided.ll", &format!("; {outcome}: {reason}\n{text}"));
        }
        campaign.count(outcome);
    });
    campaign.assert_covers("right and proved", 25);
    campaign.assert_covers("wrong and refuted", 25);
}

#[test]
fn brute_force_notices_a_broken_checker() {
    for rule in [Rule::End, Rule::StoreDead, Rule::SameMemory] {
        let is_noticed = (0..1000).any(|seed| {
            let (pair, model) = tiny::case(&mut Rng::with_seed(seed));
            let (refines, verdict) = answers(&pair, &without_rule(&model, rule));
            disagree(refines, &verdict)
        });
        assert!(is_noticed, "{rule}");
    }
}
