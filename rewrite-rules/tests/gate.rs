//! The gate's verdicts on the shipped rules, on their mutants, and on rules that are idle or padded.

use rayon::prelude::*;
use relive_checker::{Options, Verdict};
use relive_litmus::Transformation;
use relive_rules::gate::{self, Basis, Instances};
use relive_rules::{Catalogue, Claim, Rule};
use relive_spec::model::Model;

fn langref() -> Options {
    Options::new(Model::langref())
}

fn written(text: &str) -> Rule {
    let mut catalogue = Catalogue::default();
    catalogue
        .add_text("test.rules".as_ref(), &format!("rule test {{ {text} }}"))
        .unwrap();
    catalogue.rules()[0].clone()
}

fn verdicts<const N: usize>(names: [&str; N]) -> [&'static str; N] {
    let catalogue = Catalogue::built_in();
    names.map(|name| gate::prove(catalogue.rule(name).unwrap(), &langref()).name())
}

#[test]
fn at_least_thirty_shipped_rules_are_claimed_sound() {
    let catalogue = Catalogue::built_in();
    let claims: Vec<_> = catalogue
        .rules()
        .iter()
        .map(|rule| rule.claim(&Model::langref()))
        .collect();

    assert!(
        claims
            .iter()
            .filter(|claim| **claim == Some(Claim::Sound))
            .count()
            >= 30
    );
    assert!(!claims.contains(&None));
}

#[test]
fn deleting_any_side_condition_of_a_shipped_rule_gets_it_refuted() {
    let catalogue = Catalogue::built_in();
    let mutants: Vec<_> = catalogue.rules().iter().flat_map(Rule::mutants).collect();
    let survives = |mutant: &Rule| {
        // The conditions of a rule that is sound nowhere only narrow down its fault.
        let mut models = mutant.sound_models().cloned().collect::<Vec<_>>();
        models.extend(models.is_empty().then(Model::langref));
        models
            .into_iter()
            .all(|model| gate::prove(mutant, &Options::new(model)).name() != "refuted")
    };
    let survivors: Vec<_> = {
        let survivors = mutants
            .par_iter()
            .with_max_len(1)
            .filter(|(_, mutant)| survives(mutant));
        survivors
            .map(|(condition, mutant)| format!("{} without `{condition}`", mutant.name()))
            .collect()
    };

    assert!(mutants.len() > 60);
    assert_eq!(survivors, [""; 0]);
}

#[test]
fn each_unsound_rule_has_a_small_litmus_file_that_the_checker_refutes() {
    let catalogue = Catalogue::built_in();
    let unsound = catalogue
        .rules()
        .par_iter()
        .filter(|rule| rule.claim(&Model::langref()) == Some(Claim::Unsound));
    unsound.for_each(|rule| {
        let litmus = gate::verify(rule, &Instances::default(), &langref())
            .litmus
            .unwrap_or_else(|| panic!("{} is not refuted", rule.name()));
        let transformation = Transformation::parse(&litmus, rule.name()).unwrap();
        let pair = transformation.pairs()[0];

        assert_eq!(
            relive_checker::check(pair.source, pair.target, &langref())
                .verdict
                .name(),
            "refuted",
            "{litmus}"
        );
        assert!(
            litmus.contains("; EXPECT: langref refuted") && !litmus.contains("@choose"),
            "{litmus}"
        );
    });
}

#[test]
fn a_two_way_rule_is_refuted_if_its_converse_is_wrong() {
    let rule = written("end %a <=> nothing where plain");
    let found = gate::verify(&rule, &Instances::default(), &langref());

    assert!(found.litmus.unwrap().contains("from right to left"));
}

#[test]
fn a_fault_that_needs_the_pattern_to_run_twice_is_found() {
    let once = "start %a => nothing where no start %a elsewhere, no end %a before, plain";
    let found = gate::verify(&written(once), &Instances::default(), &langref());

    assert!(found.litmus.unwrap().contains("repeat:"));
}

#[test]
fn a_rule_that_holds_only_on_instances_is_bounded() {
    let mut starved = langref();
    let rule = written("end %a => nothing where plain");
    let instances = Instances::from_catalogue();
    let [whole, cut] = {
        let whole = gate::verify(&rule, &instances, &starved);
        starved.step_limit = Some(STEPS_FOR_AN_INSTANCE);
        [whole, gate::verify(&rule, &instances, &starved)]
    };

    assert_eq!(
        (&whole.outcome.verdict, whole.basis),
        (&Verdict::Proved, Basis::AllContexts)
    );
    assert_eq!(
        (cut.outcome.verdict.name(), cut.basis),
        ("bounded", Basis::Instances)
    );
    assert!(cut.instances > 0 && whole.instances >= cut.instances);
}

/// Enough for a short function, and too few for a most general context.
const STEPS_FOR_AN_INSTANCE: u64 = 1000;

#[test]
fn a_rule_that_can_never_fire_is_found_out() {
    let idle = [
        "start %a => start %a",
        "end %a => nothing where alive %a, dead %a",
        "end %a; store %v, %a => nothing",
        "suspend none => nothing where plain",
        "nothing => end %a where dead %a, no start %a anywhere, no end %a anywhere",
    ];
    for text in idle {
        assert!(
            gate::why_idle(&written(text), &langref()).is_some(),
            "{text}"
        );
    }
    assert_eq!(
        gate::why_idle(&written("end %a => nothing where dead %a"), &langref()),
        None
    );
}

#[test]
fn a_condition_is_needless_only_if_no_claimed_model_needs_it() {
    let padded = written("end %a => nothing where plain, alive %a sound langref");
    let tethered =
        written("nothing => end %a where dead %a, plain, no start %a anywhere sound langref");

    assert_eq!(gate::needless_conditions(&padded, &langref()), ["alive %a"]);
    assert!(!gate::needless_conditions(&tethered, &langref()).contains(&"dead %a"));
}

#[test]
fn l14_starts_move_up_and_ends_down_over_accesses_but_not_over_each_other() {
    assert_eq!(
        verdicts(["hoist-start-over-accesses", "sink-end"]),
        ["proved"; 2]
    );
    assert_eq!(
        verdicts(["hoist-start-anywhere", "sink-end-anywhere"]),
        ["refuted"; 2]
    );
}

#[test]
fn l15_a_start_sinks_only_past_code_that_cannot_reach_its_object() {
    assert_eq!(
        verdicts(["sink-start", "sink-start-past-integer-alias"]),
        ["proved", "refuted"]
    );
}

#[test]
fn m3_saves_may_be_merged_if_their_suspends_are_too() {
    assert_eq!(verdicts(["merge-save-and-suspend"]), ["proved"]);
    assert_eq!(
        verdicts(["merge-saves", "merge-final-save", "merge-final-suspend"]),
        ["refuted"; 3]
    );
}
