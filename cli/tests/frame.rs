//! `relive frame` and `relive frame-survey`, and how commands read their input.

use serde_json::json;

use crate::support::{relive, relive_with_input};

const LOOPS: &str = "frame/tests/frame/miscompiled/value-crosses-suspend-via-two-back-edges.ll";
const RESTART: &str =
    "frame/tests/frame/miscompiled/escaped-address-changes-across-loop-suspend.ll";

const FRAGMENT: &str = "\
define void @f(i32 %\"odd\\0Aname\") {
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @use(i32 %\"odd\\0Aname\")
  ret void
}
";

#[test]
fn a_value_comes_with_its_path() {
    let run = relive(&["frame", LOOPS]);

    run.exits(0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn an_alloca_comes_with_its_reason_and_depends_on_the_model() {
    let allocas = |model| {
        let report = relive(&["frame", RESTART, "--model", model, "--format", "json"]).json();
        report["functions"][0]["allocas"].clone()
    };

    assert_eq!(allocas("langref"), json!(["cell"]));
    assert_eq!(allocas("fresh-address"), json!([]));
    insta::assert_snapshot!(relive(&["frame", RESTART]).stdout);
}

#[test]
fn an_analysis_that_misses_a_value_exits_1() {
    let run = relive(&["frame", LOOPS, "--analysis", "d154695", "--format", "json"]);

    run.exits(1);
    assert_eq!(run.json()["functions"][0]["missed"][0]["name"], "v");
    relive(&["frame", LOOPS, "--analysis", "fixed-point"]).exits(0);
}

#[test]
fn the_user_chooses_the_order_and_sees_the_sets() {
    let order = "blocks:wait,wait:suspend1,wait:after1,inner,outer.latch,outer,report";
    let run = relive(&[
        "frame",
        LOOPS,
        "--analysis=sweeps",
        "--order",
        order,
        "--sets",
    ]);

    run.says("order: wait wait:suspend1 wait:after1 inner");
    run.says("  entry\n    Consumes {entry}\n    Kills    {}\n    KillLoop false");
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let cases = [
        (&["--sets"][..], "--analysis fixed-point"),
        (&["--sweeps", "3"], "--analysis sweeps"),
        (&["--function", "g"], "does not define `@g`"),
        (
            &["--analysis", "sweeps", "--order", "blocks:nowhere"],
            "`nowhere`",
        ),
    ];
    for (options, hint) in cases {
        let run = relive(&[&["frame", LOOPS], options].concat());

        run.exits(2).complains(hint);
    }
}

#[test]
fn a_file_without_a_coroutine_is_no_success() {
    let run = relive_with_input(&["frame", "-"], "define void @f() {\n ret void\n}");

    run.exits(3);
}

#[test]
fn a_pasted_fragment_is_read_and_its_names_stay_text() {
    let pasted = format!("\u{feff}```llvm\n{FRAGMENT}```\n").replace('\n', "\r\n");
    let run = relive_with_input(&["frame", "-"], pasted);

    run.says(r#"%"odd\nname" is used"#);
}

#[test]
fn bad_input_is_shown_at_its_line_and_json_is_still_one_object() {
    let run = relive_with_input(
        &["frame", "-", "--format", "json"],
        FRAGMENT.replace("ret", "rte"),
    );

    run.exits(2);
    assert_eq!(run.json()["line"], 4);
    run.complains("4 |   rte void");
    relive(&["frame", "missing.ll"]).complains("`missing.ll`");
}

#[test]
fn the_survey_prints_the_smallest_counterexamples() {
    insta::assert_snapshot!(relive(&["frame-survey", "--blocks", "4"]).stdout);
}
