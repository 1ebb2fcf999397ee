//! The rule alone, so that no other prover hides what it proves or fails to.

use std::path::Path;

use relive_litmus::{Expected, Header};
use relive_spec::model::Model;

use crate::kernel::Finding;
use crate::kernel::alone::{self, files};

/// For each pair of a test, whether the rule proves it.
fn proofs(path: &Path, text: &str, model: Model) -> Vec<bool> {
    alone::proofs(path, text, model, &|kernel| match kernel.prove_split() {
        Ok(proved) => Finding::Proved(proved, Vec::new()),
        Err(obstacle) => Finding::Unknown(format!("{obstacle:?}")),
    })
}

#[test]
fn the_right_splits_of_the_catalogue_are_proved_and_no_wrong_pair_is() {
    let (mut right, mut wrong) = (0, 0);
    for (path, text) in files("../litmus/catalogue") {
        for expectation in Header::parse(&text, &path).expectations().unwrap() {
            let is_langref = expectation.model.name == "langref";
            for is_proved in proofs(&path, &text, expectation.model) {
                let is_wrong = expectation.verdict == Expected::Refuted;
                assert!(!(is_proved && is_wrong), "{}", path.display());
                right += usize::from(is_proved && is_langref);
                wrong += usize::from(is_wrong);
            }
        }
    }
    assert!(wrong > 200, "the catalogue is missing");
    assert!(right >= 8, "only {right} splits are proved");
}

#[test]
fn no_split_that_breaks_a_side_condition_is_proved() {
    let never = files("tests/world/never").filter(|it| it.1.contains("; NEVER: proved"));
    let mut count = 0;
    for (path, text) in never {
        let is_proved = proofs(&path, &text, Model::langref()).contains(&true);
        assert!(!is_proved, "{}", path.display());
        count += usize::from(text.contains("@llvm.coro.begin"));
    }
    assert!(count >= 30, "the tests are missing");
}
