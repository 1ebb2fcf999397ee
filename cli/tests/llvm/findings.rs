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
        ("continuation-buffer-noalias", 22, "CoroSplit", None),
        ("tail-call-gets-new-alloca", 22, "CoroSplit", None),
        ("frame-pointer-misaligned", 22, "CoroSplit", None),
        ("error-slot-cleared", 22, "CoroSplit", None),
        ("restarted-local", 22, "CoroSplit", None),
        ("byval-write-lost", 22, "CoroSplit", None),
        ("byval-escapes", 22, "CoroSplit", None),
        ("pointer-older-than-start", 22, "CoroSplit", None),
        ("stored-before-begin", 22, "CoroSplit", None),
        ("select-before-begin", 22, "CoroSplit", None),
        ("published-by-cmpxchg", 22, "CoroSplit", None),
        ("ramp-unwinds-undone", 22, "CoroSplit", None),
        (
            "sink-pass-sinks-readnone",
            22,
            "Sinking",
            Some("thread-blind"),
        ),
        ("empty-lifetime-dropped", 22, "InstCombine", None),
        ("byval-spreads-poison", 22, "CoroSplit", None),
        ("inlined-start", 16, "Inliner", Some("undef-store")),
        ("call-slot-shares-address", 22, "MemCpyOpt", None),
        ("local-of-one-block", 22, "CoroSplit", None),
        ("extracted-pointer", 22, "CoroSplit", None),
        ("recomputed-address", 22, "CoroSplit", None),
        ("self-resume-skips-return", 22, "CoroSplit", None),
        ("sunk-start-shares-address", 22, "CoroSplit", None),
        ("elided-frame-tail-call", 22, "CoroElide", None),
        ("elided-frame-unwinds", 22, "CoroElide", None),
        ("elided-frame-keeps-poison", 22, "CoroElide", None),
        ("resumed-during-call", 22, "EarlyCSE", None),
        ("narrowed-load", 22, "GVN", None),
        ("call-slot-keeps-poison", 22, "MemCpyOpt", None),
        ("stack-move-keeps-poison", 22, "MemCpyOpt", None),
        ("restart-keeps-poison", 22, "SROA", None),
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

#[test]
fn each_fatal_finding_stops_opt() {
    needs_llvm!(22);
    for (name, message) in [
        ("aggregate-before-begin", "Broken module found"),
        ("index-before-begin", "an alias with unknown offset"),
    ] {
        let folder =
            Folder::with(&[("f.ll", &read(&format!("cli/tests/llvm/findings/{name}.ll")))]);
        folder
            .run("relive passes f.ll --all --opt opt-22")
            .says("crash: f.ll")
            .says(message);
    }
}

#[test]
fn lint_and_a_model_show_the_late_destroy_in_cpp() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.cpp", &read("docs/examples/late-destroy.cpp"))]);
    let lint = folder.run("relive lint f.cpp --clang clang-22 --function _Z3jobv");
    lint.exits(1).says("unmatched-end").says("_ZN6waiterD2Ev");
    let split = "relive passes f.cpp --opt opt-22 --only-pass CoroSplit --model ramp-cleanup";
    folder.run(split).exits(1).says("CoroSplitPass on @_Z3jobv");
}

#[test]
fn a_step_that_its_own_release_allows_is_said_to_be_legal() {
    needs_llvm!(22);
    let resumes = "define void @f(ptr %h) {\n call void @llvm.coro.resume(ptr %h)\n ret void\n}";
    let folder = Folder::with(&[("f.ll", resumes)]);
    let command = "relive passes f.ll --opt opt-22 --passes coro-early --model langref-23";
    folder
        .run(command)
        .exits(1)
        .says("own release: langref proves it");
    assert_eq!(
        listed(&folder.json(command).1, &["verdict", "legal_under"]),
        ["refuted langref"]
    );
}
