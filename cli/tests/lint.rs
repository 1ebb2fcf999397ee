//! `relive lint`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{items, relive, relive_with_input};

/// The line and the check of each finding, once all paths are covered.
fn findings(file: &str, options: &[&str]) -> Vec<(u64, String)> {
    let run = relive(&[&["lint", file, "--format", "json"], options].concat());
    let json = run.json();
    for function in items(&json["functions"]) {
        assert_ne!(function["coverage"], "partial", "{file}: {function}");
    }
    let describe = |finding: &Value| {
        let last = items(&finding["trace"]).last().unwrap();
        assert_eq!(last["line"], finding["line"], "{file}: the path ends there");
        (
            finding["line"].as_u64().unwrap(),
            finding["check"].as_str().unwrap().to_owned(),
        )
    };
    let findings: Vec<_> = items(&json["findings"]).iter().map(describe).collect();
    run.exits(i32::from(!findings.is_empty()));
    findings
}

fn checks(test: &str, options: &[&str]) -> Vec<String> {
    let found = findings(&format!("litmus/catalogue/{test}.ll"), options);
    found.into_iter().map(|(_, check)| check).collect()
}

#[test]
fn findings_are_on_exactly_the_marked_lines() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lint");
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let marked = (1..).zip(text.lines());
        let mut marked: Vec<_> = marked
            .filter_map(|(line, text)| Some((line, text.split_once("; FINDS: ")?.1.to_owned())))
            .collect();
        let file = path.to_str().unwrap();

        assert_eq!(findings(file, &["--strict"]), marked, "{file}");
        marked.retain(|(_, check)| {
            ["dead-store", "unmatched-end", "shared-save"].contains(&&**check)
        });
        assert_eq!(findings(file, &[]), marked, "{file}");
    }
}

#[test]
fn models_and_flags_choose_the_checks() {
    let found = |options| findings("cli/tests/lint/restart-and-dead-load.ll", options);

    assert_eq!(found(&["--model", "langref-13"]), [(9, "dead-load".into())]);
    assert_eq!(
        found(&["--check", "double-start"]),
        [(7, "double-start".into())]
    );
    assert_eq!(
        found(&["--strict", "--allow", "double-start,dead-load"]),
        []
    );
    relive(&["lint", "-", "--check", "dead"]).exits(2);
}

#[test]
fn a_lone_end_is_flagged_and_a_lone_start_only_on_request() {
    assert_eq!(checks("claims/lone-end-is-defined", &[]), ["unmatched-end"]);
    assert_eq!(checks("claims/lone-start-is-defined", &[]), [""; 0]);
    assert_eq!(
        checks("claims/lone-start-is-defined", &["--strict"]),
        ["missing-end"]
    );
}

#[test]
fn well_formed_markers_do_not_make_a_transformation_legal() {
    let test = "lifetime/hoist-end-above-call-captured";

    assert_eq!(checks(test, &["--strict"]), [""; 0]);
    relive(&["check", &format!("litmus/catalogue/{test}.ll")]).exits(1);
}

#[test]
fn joint_dominance_and_post_dominance_are_separate_checks() {
    let both = ["--check", "missing-end"];

    assert_eq!(findings("cli/tests/lint/jointly-dominated.ll", &both), []);
    assert_eq!(
        checks("lifetime/drop-start-keep-end", &both),
        ["unmatched-end"]
    );
    assert_eq!(checks("lifetime/drop-end", &both), ["missing-end"]);
}

#[test]
fn merging_the_saves_of_a_final_and_a_non_final_suspend_is_flagged() {
    let test = "coroutine/hoist-save-final-and-non-final";

    assert_eq!(checks(test, &["--function", "src"]), [""; 0]);
    assert_eq!(checks(test, &["--function", "tgt"]), ["shared-save"]);
    assert_eq!(
        checks(test, &["--model", "litmus/catalogue/models/any-user.toml"]),
        [""; 0]
    );
}

#[test]
fn paths_that_are_not_covered_are_never_called_clean() {
    let text = "define void @f() {
      %a = alloca i8
      call void @llvm.lifetime.start.p0(ptr %a)
      call void asm sideeffect \"nop\", \"\"()
      ret void
    }";
    let run = relive_with_input(&["lint", "-"], text);

    run.exits(3);
    assert!(run.stdout.contains("inline assembly") && !run.stdout.contains("clean"));
    relive_with_input(&["lint", "-"], "declare void @f()").exits(3);
}

#[test]
fn ordinary_compiler_output_is_clean() {
    for name in ["generator.22", "struct_by_value.14", "scoped_drop.rustc"] {
        let file = format!("litmus/corpus/{name}.ll");
        assert_eq!(findings(&file, &["--step-limit", "10000000"]), []);
    }
}
