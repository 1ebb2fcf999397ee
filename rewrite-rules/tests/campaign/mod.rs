//! Applies each rule that is claimed sound at every match in generated and real functions, and gives
//! each result to the checker. This tests the matcher against the proofs, which never meet otherwise.
//!
//! `RELIVE_APPLICATIONS=20000 cargo test -p relive-rules campaign:: -- --nocapture` tries that many.
//!
//! It takes three rules that use pointers besides the shipped ones, and at most four matches in each function.
//! LLVM's verifier reads the results for the generated ones. CI runs the first 250.

mod programs;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use relive_checker::{Options, Subject, Warning};
use relive_ir::Module;
use relive_pipeline::llvm::Tool;
use relive_rules::{Catalogue, Claim, Rule, gate};
use relive_spec::model::Model;

use crate::lacks;

const QUICK_APPLICATIONS: usize = 250;
/// A function with more matches of one rule gives a sample of them, so that rules which match
/// everywhere do not crowd out the others.
const MATCHES_OF_A_RULE: usize = 4;
const STEP_LIMIT: u64 = 200_000;
/// One seed in so many takes a function of the corpus.
const REAL_SHARE: u64 = 12;

struct Application {
    rule: String,
    /// A verdict, or `vacuous` for a proof of a source that is always undefined.
    outcome: &'static str,
    source: String,
    target: Module,
}

fn own_rules() -> Catalogue {
    let mut catalogue = Catalogue::default();
    let added = catalogue.add_text("pointers.rules".as_ref(), include_str!("pointers.rules"));
    added.unwrap();
    catalogue
}

/// The small functions that clang and rustc emit.
fn real_functions() -> Vec<(Module, String)> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../litmus/corpus");
    let mut files: Vec<_> = (corpus.read_dir().unwrap().map(|it| it.unwrap().path())).collect();
    files.retain(|it| {
        it.extension() == Some("ll".as_ref()) && !it.to_string_lossy().contains(".g.")
    });
    files.sort();
    let functions = files.iter().flat_map(|file| {
        let module = relive_ir::parse(&std::fs::read_to_string(file).unwrap(), "corpus").unwrap();
        let marked = module
            .definitions()
            .filter(|it| it.ops().any(|op| op.is_marker()) && it.ops().count() < 300);
        let functions = marked.map(|it| (module.clone(), it.name.to_string()));
        functions.collect::<Vec<_>>()
    });
    functions.collect()
}

fn apply_all(rules: &[&Rule], module: &Module, name: &str, seed: u64) -> Vec<Application> {
    let mut options = Options::new(Model::langref());
    options.step_limit = Some(STEP_LIMIT);
    let (source, mut rng) = (
        Subject::new(module, name).unwrap(),
        fastrand::Rng::with_seed(seed),
    );
    let mut applications = Vec::new();
    for rule in rules {
        let mut targets = gate::applications(rule, source).unwrap_or_default();
        rng.shuffle(&mut targets);
        for target in targets.into_iter().take(MATCHES_OF_A_RULE) {
            let rewritten = Subject::new(&target, name).unwrap();
            assert_eq!(
                target.verify(rewritten.function()),
                Ok(()),
                "{}\n{target}",
                rule.name()
            );
            let outcome = relive_checker::check(source, rewritten, &options);
            let is_vacuous = outcome.warnings.contains(&Warning::SourceAlwaysUndefined);
            applications.push(Application {
                rule: rule.name().to_owned(),
                outcome: if is_vacuous {
                    "vacuous"
                } else {
                    outcome.verdict.name()
                },
                source: format!("seed {seed}\n{}", source.function().display()),
                target,
            });
        }
    }
    applications
}

/// Gives `opt` the results for one generated function, as one module.
fn assert_llvm_accepts(applications: &[Application]) {
    let Some(mut all) = applications.first().map(|it| it.target.clone()) else {
        return;
    };
    for (index, application) in applications.iter().enumerate() {
        for function in application.target.functions.values() {
            let mut function = function.clone();
            if function.name == "f" {
                function.name = format!("f{index}").into();
            }
            all.insert_function(function);
        }
    }
    let verified = Tool::new("opt-22").run(["-disable-output"], all.to_string().as_bytes());
    verified.unwrap_or_else(|error| panic!("{error}\n{all}"));
}

#[test]
fn no_application_of_a_sound_rule_is_refuted() {
    let wanted =
        std::env::var("RELIVE_APPLICATIONS").map_or(QUICK_APPLICATIONS, |it| it.parse().unwrap());
    let (shipped, own, real) = (Catalogue::built_in(), own_rules(), real_functions());
    let mut rules: Vec<_> = shipped.rules().iter().chain(own.rules()).collect();
    rules.retain(|it| it.claim(&Model::langref()) == Some(Claim::Sound));
    let try_seed = |seed: u64| {
        if seed % REAL_SHARE == REAL_SHARE - 1 {
            let (module, name) = fastrand::Rng::with_seed(seed).choice(&real).unwrap();
            return apply_all(&rules, module, name, seed);
        }
        let text = programs::generate(seed);
        let module =
            relive_ir::parse(&text, "generated").unwrap_or_else(|error| panic!("{error}\n{text}"));
        let applications = apply_all(&rules, &module, "f", seed);
        if !lacks("llvm-22") {
            assert_llvm_accepts(&applications);
        }
        applications
    };
    let (mut by_rule, mut by_outcome) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
    let mut seeds = (0..).step_by(REAL_SHARE as usize);
    while by_outcome.values().sum::<usize>() < wanted {
        let first: u64 = seeds.next().unwrap();
        let batch: Vec<_> = (first..first + REAL_SHARE)
            .into_par_iter()
            .flat_map(try_seed)
            .collect();
        for Application {
            rule,
            outcome,
            source,
            target,
        } in batch
        {
            assert_ne!(outcome, "refuted", "{rule} on {source}\n{target}");
            *by_rule.entry(rule).or_default() += 1;
            *by_outcome.entry(outcome).or_default() += 1;
        }
        println!("{by_outcome:?}");
    }
    println!(
        "{} of {} rules applied: {by_rule:?}",
        by_rule.len(),
        rules.len()
    );
    assert!(by_outcome["proved"] * 2 > wanted, "{by_outcome:?}");
}

#[test]
fn its_own_rules_are_proved() {
    for rule in own_rules().rules() {
        let verdict = gate::prove(rule, &Options::new(Model::langref()));

        assert_eq!(verdict.name(), "proved", "{}", rule.name());
    }
}

#[test]
fn the_campaign_catches_a_rule_that_lacks_a_condition() {
    let mut catalogue = Catalogue::default();
    let text = "rule bold { store %v, %a; S; end %a => S; end %a where no exit in S }";
    catalogue.add_text("bold.rules".as_ref(), text).unwrap();
    let is_caught = |seed| {
        let module = relive_ir::parse(&programs::generate(seed), "generated").unwrap();
        let applications = apply_all(&[&catalogue.rules()[0]], &module, "f", seed);
        applications.iter().any(|it| it.outcome == "refuted")
    };

    assert!((0..500).any(is_caught));
}
