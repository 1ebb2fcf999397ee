//! Claims from LLVM's discussions that take a real `opt` or `llc` to settle.

use serde_json::json;

use super::{needs_llvm, slots, steps, zoo};
use crate::support::{Folder, listed, read};

/// The steps of `opt` with these arguments on `ir`, each with its verdict.
fn run(ir: &str, arguments: &str) -> Vec<String> {
    steps(
        &Folder::with(&[("f.ll", ir)])
            .json(&format!("relive passes f.ll {arguments}"))
            .1,
    )
}

#[test]
fn l4_versioning_and_stack_colouring_are_each_legal_but_not_in_one_model() {
    needs_llvm!(22);
    let case = "lifetime-start-lost-on-versioned-path";
    let versioned = read(&format!("litmus/catalogue/zoo/{case}/bad.ll"));
    let folder = Folder::with(&[("before.ll", &zoo(case)), ("after.ll", &versioned)]);
    let (status, report) = folder.json("relive slots after.ll --from before.ll --llc llc-22");
    let cells = listed(&report, &["step", "model", "verdict"]);

    for cell in [
        "from langref refuted",
        "llc langref proved",
        "from undef-store proved",
        "llc undef-store refuted",
    ] {
        assert!(cells.contains(&cell.to_owned()), "{cell} in {cells:?}");
    }
    assert_eq!(status, 1);
    assert!(
        report["summary"]
            .as_str()
            .unwrap()
            .starts_with("Each step is legal under some model, but no model")
    );
}

#[test]
fn l16_stack_colouring_is_conservative_about_some_irregular_markers_only() {
    needs_llvm!(22);
    let regular = slots::case("disjoint-scopes");
    let start = "  call void @llvm.lifetime.start.p0(ptr %a)\n";
    let end = "  call void @llvm.lifetime.end.p0(ptr %a)\n";
    let shared = |ir: &str| {
        let (_, report) = Folder::with(&[("f.ll", ir)]).json("relive slots f.ll --llc llc-22");
        report["results"][0]["shared"].clone()
    };

    assert_eq!(shared(&regular), json!([["a", "b"]]));
    assert_eq!(
        shared(&regular.replace(start, "")),
        json!([]),
        "an end with no start"
    );
    assert_eq!(
        shared(&regular.replace(end, "")),
        json!([]),
        "a start with no end"
    );
    assert_eq!(
        shared(&slots::case("start-on-noreturn-path")),
        json!([["a", "b"]]),
        "a use with no start before it"
    );
}

#[test]
fn l17_licm_and_loop_versioning_leave_these_markers_valid() {
    needs_llvm!(22);
    let passes = "--opt opt-22 --passes 'loop-mssa(licm,simple-loop-unswitch<nontrivial>)'";

    assert_eq!(
        run(&read("cli/tests/llvm/inputs/scoped-loop.ll"), passes),
        ["LICMPass proved", "SimpleLoopUnswitchPass proved"]
    );
}

#[test]
fn a2_an_escaped_local_that_a_loop_restarts_belongs_on_the_frame() {
    needs_llvm!(15, 16);
    let ir = zoo("escaped-address-changes-across-loop-suspend");
    let split = |opt| {
        run(
            &ir,
            &format!("--opt {opt} --passes 'coro-early,cgscc(coro-split)' --only-pass coro-split"),
        )
    };

    assert_eq!(split("opt-15"), ["CoroSplitPass refuted"]);
    assert_eq!(split("opt-16"), ["CoroSplitPass proved"]);
}

#[test]
fn m4_nomerge_stops_the_bad_merge_and_loses_the_good_one() {
    needs_llvm!(14, 15);
    let bad = zoo("coro-save-hoisted-two-nonfinal");
    let good = bad.replace("@observe(i32 2)", "@observe(i32 1)");
    let passes = "--passes 'simplifycfg<hoist-common-insts>'";
    let with_14 = |ir| {
        run(
            ir,
            &format!("--opt opt-14 --opt-flag -opaque-pointers {passes}"),
        )
    };
    let with_15 = |ir: &str| {
        let ir = ir.replace("\"coroutine.presplit\"=\"0\"", "presplitcoroutine");
        run(&ir, &format!("--opt opt-15 {passes}"))
    };

    assert_eq!(with_14(&bad), ["SimplifyCFGPass refuted"]);
    assert_eq!(with_14(&good), ["SimplifyCFGPass proved"]);
    assert_eq!([with_15(&bad).len(), with_15(&good).len()], [0, 0]);
}

#[test]
fn r2_a_bare_thread_local_address_is_a_constant_that_no_variable_can_pin() {
    needs_llvm!(14);
    let pin = "%slot = alloca ptr\n  store ptr @counter, ptr %slot";
    let reload = "%pinned = load ptr, ptr %slot\n  %after = load i32, ptr %pinned";
    let ir = zoo("readnone-call-merged-across-suspend")
        .replace("presplitcoroutine", "\"coroutine.presplit\"=\"0\"")
        .replace("%before = call i32 @thread_id()", pin)
        .replace("call void @observe(i32 %before)", "")
        .replace("%after = call i32 @thread_id()", reload)
        + "@counter = thread_local global i32 0\n";
    let promote = |model| {
        run(
            &ir,
            &format!("--opt opt-14 --opt-flag -opaque-pointers --passes sroa --model {model}"),
        )
    };

    assert_eq!(promote("langref"), ["SROAPass refuted"]);
    assert_eq!(promote("thread-blind"), ["SROAPass proved"]);
}

#[test]
fn r6_readnone_calls_may_be_merged_after_the_split_but_not_before() {
    needs_llvm!(15);
    let second = "  %after = call i32 @thread_id()\n";
    let third = "  %again = call i32 @thread_id()\n  call void @observe(i32 %again)\n";
    let ir =
        zoo("readnone-call-merged-across-suspend").replace(second, &format!("{third}{second}"));
    let merge = |passes| {
        run(
            &ir,
            &format!("--opt opt-15 --passes '{passes}' --only-pass EarlyCSE"),
        )
    };
    let after = merge("coro-early,cgscc(coro-split),coro-cleanup,function(early-cse)");

    assert_eq!(merge("early-cse"), ["EarlyCSEPass refuted"]);
    assert!(
        !after.is_empty() && after.iter().all(|step| step == "EarlyCSEPass proved"),
        "{after:?}"
    );
}

#[test]
fn s3_an_arguments_slot_that_a_suspending_loop_updates_belongs_on_the_frame() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", &read("cli/tests/llvm/inputs/counter.ll"))]);
    let (_, frame) = folder.json("relive frame f.ll");
    let (_, split) = folder.json("relive passes f.ll --opt opt-22 --passes 'coro-early,cgscc(coro-split)' --only-pass CoroSplit --save all");

    assert_eq!(frame["functions"][0]["allocas"], json!(["n.addr"]));
    assert_eq!(steps(&split), ["CoroSplitPass proved"]);
    assert!(
        folder
            .read(split["results"][0]["saved"].as_str().unwrap())
            .contains("%n.addr.reload.addr")
    );
}
