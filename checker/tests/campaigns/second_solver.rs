//! Other solvers give the same answers to our queries as the linked Z3 does.

use std::path::Path;
use std::process::Command;

use relive_spec::model::Model;

use crate::campaign::Campaign;
use crate::catalogue::CATALOGUE;
use crate::{corpus, is_skipped, options, read, tiny, verdict};

/// Each solver's Debian package and program, with a limit on its time for one query.
const SOLVERS: [(&str, &str); 2] = [("cvc5", "--tlimit-per=5000"), ("z3", "-t:5000")];

fn compare(campaign: &mut Campaign, query: &Path) {
    let text = std::fs::read_to_string(query).unwrap();
    let (_, status) = text.split_once("(set-info :status ").unwrap();
    let (ours, _) = status.split_once(')').unwrap();
    for (solver, limit) in SOLVERS.into_iter().filter(|it| !is_skipped(it.0)) {
        let output = Command::new(solver).arg(limit).arg(query).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {solver}: {error}"));
        match (ours, String::from_utf8_lossy(&output.stdout).trim()) {
            // cvc5 1.0 may abort when its time is up.
            (_, "") if output.status.code().is_none() => {
                campaign.count(format!("{solver} crashes"))
            }
            ("unknown", "sat" | "unsat") | (_, "unknown") => {
                campaign.count(format!("{solver} or the checker gives up"));
            }
            (ours, theirs) if ours == theirs => campaign.count(format!("{solver} agrees: {ours}")),
            (ours, theirs) => {
                let complaint = String::from_utf8_lossy(&output.stderr);
                let why = format!("we say {ours}, and {solver} says {theirs}{complaint}");
                campaign.fail(&why, "smt2", &text);
            }
        }
    }
}

#[test]
fn other_solvers_agree_on_the_emitted_queries() {
    let mut programs = corpus::programs().into_iter();
    let mut steps = Vec::new();
    let mut tests: Vec<_> = CATALOGUE.iter().collect();
    fastrand::Rng::with_seed(0).shuffle(&mut tests);
    let campaign = Campaign::run("second-solver", 120, |campaign, rng| {
        let folder = tempfile::tempdir().unwrap();
        let emitting = |model: &Model| {
            let mut options = options(model);
            options.emit_smt = Some(folder.path().join("query"));
            options
        };
        if steps.is_empty() && !is_skipped("llvm-22") {
            steps.extend(programs.next().iter().flat_map(|it| corpus::steps(it)));
        }
        if let Some(step) = rng.bool().then(|| steps.pop()).flatten() {
            let (source, target) = corpus::modules(&step);
            if let Some(name) = rng.choice(corpus::changed_functions(&source, &target)) {
                verdict(&source, &target, name, &emitting(&Model::langref()));
            }
        } else if let Some(test) = tests.pop() {
            test.check(&emitting(&test.model));
        } else {
            let (pair, model) = tiny::case(rng);
            let [source, target] =
                (pair.each_ref()).map(|program| read(&tiny::litmus(&[("f", program)], &model)));
            verdict(&source, &target, "f", &emitting(&model));
        }
        for query in folder.path().read_dir().unwrap() {
            compare(campaign, &query.unwrap().path());
        }
    });
    for (solver, _) in SOLVERS.into_iter().filter(|it| !is_skipped(it.0)) {
        campaign.assert_covers(&format!("{solver} agrees: unsat"), 1);
        campaign.assert_covers(&format!("{solver} agrees: sat"), 1);
    }
}
