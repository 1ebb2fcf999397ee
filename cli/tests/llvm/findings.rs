//! The violations that `docs/findings.md` lists.

use super::needs_llvm;
use crate::support::{Folder, listed, read};

/// Checks each step of the finding's RUN line, and gives `PASS VERDICT` for each kind of result.
fn results(name: &str, version: u32, model: &str) -> Vec<String> {
    let folder = Folder::with(&[("f.ll", &read(&format!("cli/tests/llvm/findings/{name}.ll")))]);
    let command = format!("relive passes f.ll --all --opt opt-{version} --model {model}");
    let mut results = listed(&folder.json(&command).1, &["pass", "verdict"]);
    results.dedup();
    results
}

#[test]
fn each_finding_is_refuted_by_its_run_line() {
    needs_llvm!(15, 16, 22);
    for (name, version, pass, allowed_by) in [
        ("suspend-result", 16, "CoroSplit", None),
        ("byval-alignment", 16, "CoroSplit", None),
        ("over-aligned-local", 16, "CoroSplit", None),
        ("copy-of-undef", 16, "MemCpyOpt", Some("poison-store")),
        (
            "copy-of-partial-memset",
            16,
            "MemCpyOpt",
            Some("poison-store"),
        ),
        ("markers-on-global", 16, "DCE", Some("poison-store")),
        ("sunk-thread-local", 22, "InstCombine", Some("thread-blind")),
        ("forwarded-thread-local", 22, "SROA", Some("thread-blind")),
        ("merged-readnone", 15, "EarlyCSE", Some("thread-blind")),
        ("copy-spreads-poison", 22, "InstCombine", None),
        ("accumulator-keeps-nsw", 22, "TailCallElim", None),
        ("negation-spreads-ninf", 22, "InstCombine", None),
        ("extended-undef", 22, "InstCombine", None),
        ("release-called-argmem", 22, "PostOrderFunctionAttrs", None),
        ("store-of-undef", 22, "InstCombine", None),
        ("frame-smaller-than-promised", 22, "CoroSplit", None),
        ("shared-field-keeps-poison", 22, "CoroSplit", None),
        ("undef-result-stays-noundef", 16, "IPSCCP", None),
        ("promise-started-late", 15, "CoroSplit", None),
    ] {
        let expect = |model, verdict| {
            let expected = format!("{pass}Pass {verdict}");
            assert_eq!(results(name, version, model), [expected], "{name}, {model}");
        };

        expect("langref", "refuted");
        if let Some(model) = allowed_by {
            expect(model, "proved");
        }
    }
}
