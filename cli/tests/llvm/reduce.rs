//! `relive reduce`, on real miscompilations and against LLVM's verifier.

use serde_json::Value;

use super::{SOUND, needs_llvm, zoo};
use crate::support::{Folder, assert_holds, listed, read};

/// Reduces what `arguments` name, and checks the result with `relive test` and `opt`.
fn reduce(folder: &Folder, arguments: &str, opt: &str) -> Value {
    let (status, reduced) = folder.json(&format!("relive reduce {arguments}"));
    assert_eq!(status, 0, "{reduced:#}");
    let litmus = reduced["litmus"].as_str().unwrap();
    folder.write("small.ll", litmus);
    for line in [
        "relive test small.ll".to_owned(),
        format!("{opt} -passes=verify -disable-output small.ll"),
    ] {
        let run = folder.run(&line);
        assert_eq!(
            run.status, 0,
            "{line}: {}{}\n{litmus}",
            run.stdout, run.stderr
        );
    }
    let (_, checked) = folder.json("relive check small.ll");
    assert_eq!(checked["results"][0]["kind"], reduced["kind"]);
    reduced
}

fn sizes(reduced: &Value, when: &str) -> [u64; 2] {
    ["source", "target"].map(|side| reduced[when][side].as_u64().unwrap())
}

/// Saves the step of `pass` that miscompiles a file of the corpus, and gives its path.
fn save_step(folder: &Folder, file: &str, opt: &str, pass: &str) -> String {
    folder.write("big.ll", &read(&format!("litmus/corpus/{file}.ll")));
    let line = format!("relive passes big.ll --opt {opt} --only-pass {pass} --out steps");
    let (_, report) = folder.json(&line);
    assert!(listed(&report, &["verdict"]).contains(&"refuted".to_owned()));
    folder
        .run("ls steps/*.ll | head -n 1")
        .stdout
        .trim()
        .to_owned()
}

#[test]
fn instcombines_thread_local_bug_shrinks_to_twenty_instructions_a_side() {
    needs_llvm!(22);
    let folder = Folder::with(&[]);
    let step = save_step(&folder, "thread_local_hop.22", "opt-22", "instcombine");

    let reduced = reduce(&folder, &step, "opt-22");

    assert_eq!(reduced["kind"], "thread");
    assert!(sizes(&reduced, "before").iter().all(|&size| size > 60));
    assert!(sizes(&reduced, "after").iter().all(|&size| size <= 20));
    let litmus = folder.read("small.ll");
    assert!(litmus.contains("; EXPECT: thread-blind proved"));
    for needed in ["coro.id", "coro.begin", "coro.suspend", "coro.end"] {
        let calls = litmus
            .lines()
            .filter(|line| line.contains("call ") && line.contains(needed));
        assert_eq!(calls.count(), 2, "{needed}\n{litmus}");
    }
}

#[test]
fn typed_pointers_stay_well_typed() {
    needs_llvm!(14);
    let folder = Folder::with(&[]);
    let step = save_step(&folder, "const_thread_id.14", "opt-14", "EarlyCSE");

    let reduced = reduce(&folder, &step, "opt-14");

    assert!(sizes(&reduced, "after").iter().all(|&size| size <= 20));
}

/// The target forwards the first store, rightly, and then stores to a dead object.
fn with_two_changes() -> Folder {
    let side = |name: &str, observed: &str, ending: [&str; 2]| {
        format!(
            "define void @{name}(i32 noundef %n, i1 noundef %c) {{
               %a = alloca i32
               %b = alloca i32
               store i32 %n, ptr %b
               %v = load i32, ptr %b
               br i1 %c, label %then, label %join
             then:
               call void @observe(i32 {observed})
               br label %join
             join:
               %p = phi i32 [ 1, %0 ], [ %n, %then ]
               call void @llvm.lifetime.start.p0(ptr %a)
               {}
               {}
               ret void
             }}\n",
            ending[0], ending[1]
        )
    };
    let (store, end) = (
        "store i32 %p, ptr %a",
        "call void @llvm.lifetime.end.p0(ptr %a)",
    );
    let text = side("src", "%v", [store, end]) + &side("tgt", "%n", [end, store]);
    Folder::with(&[("pair.ll", &text)])
}

#[test]
fn only_the_change_that_is_wrong_is_left_and_it_is_the_same_each_time() {
    needs_llvm!(22);
    let folder = with_two_changes();

    let reduced = reduce(&folder, "pair.ll", "opt-22");

    assert_eq!(reduced["kind"], "dead-store");
    // The alloca, the store, the end and the return.
    assert_eq!(sizes(&reduced, "after"), [4, 4]);
    assert_eq!(reduce(&folder, "pair.ll", "opt-22"), reduced);
}

#[test]
fn a_split_coroutine_keeps_its_fault_and_gains_no_other() {
    needs_llvm!(22);
    let case = "escaped-address-changes-across-loop-suspend";
    let bad = read(&format!("litmus/catalogue/zoo/{case}/bad.ll"));
    let folder = Folder::with(&[("src.ll", &zoo(case)), ("bad.ll", &bad)]);

    let reduced = reduce(&folder, "bad.ll", "opt-22");

    assert!(sizes(&reduced, "after")[1] < sizes(&reduced, "before")[1]);
    // The ramp alone would not notice a change to what runs on resumption.
    let small = relive_ir::parse(&folder.read("small.ll"), "small.ll").unwrap();
    let resume = small.function("f.resume").unwrap();
    for opcode in ["load", "store", "ret"] {
        assert!(
            resume.instructions().any(|it| it.op.opcode() == opcode),
            "{small}"
        );
    }
}

#[test]
fn when_time_runs_out_the_pair_so_far_is_printed() {
    let folder = with_two_changes();

    let (status, reduced) = folder.json("relive reduce pair.ll --time-limit 0.001");

    assert_eq!((status, &reduced["finished"]), (0, &Value::Bool(false)));
    assert_holds(&reduced["litmus"], "EXPECT: langref refuted");
}

#[test]
fn what_is_not_refuted_is_not_reduced() {
    let run = Folder::with(&[("f.ll", SOUND)]).run("relive reduce f.ll f.ll");

    assert_eq!((run.status, run.stdout.as_str()), (3, ""));
    run.complains("under langref, @f is proved");
}
