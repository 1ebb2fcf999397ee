//! The driver for `opt`, against the real tools.

use crate::llvm::{Failure, LogError, Opt, Step, Tool, steps_of_log};

const VERSIONS: [&str; 3] = ["opt-14", "opt-16", "opt-22"];

/// Whether `./x test` found that this distribution lacks the LLVM that `opt` is part of.
pub(super) fn is_skipped(opt: &str) -> bool {
    let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
    skipped
        .split(' ')
        .any(|package| package == opt.replace("opt", "llvm"))
}

const IDLE_LOOP: &str = "
define i32 @f(i32 %n) mustprogress {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = add i32 %n, 0
  ret i32 %r
}";

fn steps(opt: &str, pipeline: &str) -> Vec<Step> {
    let steps = Opt::new(Tool::new(opt)).steps(IDLE_LOOP, pipeline).unwrap();
    steps.collect::<Result<_, _>>().unwrap()
}

#[test]
fn steps_chain_from_the_input_to_the_output() {
    for opt in VERSIONS.into_iter().filter(|opt| !is_skipped(opt)) {
        let pipeline = "sroa,loop(loop-deletion),instsimplify";
        let steps = steps(opt, pipeline);
        let passes: Vec<_> = steps.iter().map(|step| step.pass.as_str()).collect();
        let output = Opt::new(Tool::new(opt)).run(IDLE_LOOP, pipeline).unwrap();

        assert_eq!(passes, ["SROAPass", "LoopDeletionPass", "InstSimplifyPass"]);
        assert!(steps[0].before.to_string().contains("alloca"));
        assert!(steps.windows(2).all(|pair| pair[0].after == pair[1].before));
        assert_eq!(steps[2].after.to_string(), output);
    }
}

#[test]
fn a_last_pass_that_deletes_a_loop_is_a_step() {
    for opt in VERSIONS.into_iter().filter(|opt| !is_skipped(opt)) {
        let steps = steps(opt, "loop(loop-deletion)");

        assert_eq!(steps.len(), 1);
        assert!(!steps[0].after.to_string().contains("phi"));
    }
}

#[test]
fn passes_on_functions_that_are_not_watched_join_into_one_step() {
    let ir = ["@f", "@g", "@h"].map(|name| IDLE_LOOP.replace("@f", name));
    let (ir, pipeline) = (ir.join("\n"), "function(sroa,instsimplify)");
    for opt in VERSIONS.into_iter().filter(|opt| !is_skipped(opt)) {
        let opt = Opt::new(Tool::new(opt)).watching(["g"]);
        let steps: Vec<_> = opt.steps(&ir, pipeline).unwrap().flatten().collect();
        let units: Vec<_> = steps.iter().map(|step| step.unit.as_str()).collect();

        assert_eq!(units, ["", "g", "g", ""]);
        assert!(steps.windows(2).all(|pair| pair[0].after == pair[1].before));
        assert_eq!(steps[3].after.to_string(), opt.run(&ir, pipeline).unwrap());
    }
}

#[test]
fn an_error_shows_what_the_tool_said() {
    if is_skipped("opt-22") {
        return;
    }
    let opt = Opt::new(Tool::new("opt-22"));
    let from_run = opt.run(IDLE_LOOP, "no-such-pass").unwrap_err();
    let from_steps = opt.steps("define", "sroa").unwrap().next().unwrap();
    let missing = Opt::new(Tool::new("no-such-opt")).run(IDLE_LOOP, "sroa");

    assert!(from_run.to_string().contains("unknown pass name"));
    assert!(from_steps.unwrap_err().message.contains("expected type"));
    assert!(matches!(missing.unwrap_err().failure, Failure::Io(_)));
}

#[test]
fn a_crash_names_its_pass_and_keeps_the_steps_before_it() {
    if is_skipped("opt-22") {
        return;
    }
    let opt = Opt::new(Tool::new("opt-22"));
    let steps = opt.steps(IDLE_LOOP, "function(sroa,trigger-crash-function)");
    let [first, crash] = <[_; 2]>::try_from(steps.unwrap().collect::<Vec<_>>()).unwrap();

    assert_eq!(first.unwrap().pass, "SROAPass");
    let running = ("TriggerCrashFunctionPass".to_owned(), "f".to_owned());
    assert_eq!(crash.unwrap_err().running, Some(running));
}

#[test]
fn a_log_without_module_scope_is_refused() {
    let log = "*** IR Dump After SROAPass on f ***\ndefine void @f() #0 {\n  ret void\n}\n";
    let first = steps_of_log(log.as_bytes()).next().unwrap();

    assert!(matches!(first, Err(LogError::PartialDump { line: 1 })));
}

#[test]
fn the_version_is_read_from_the_tool() {
    if is_skipped("opt-14") {
        return;
    }
    assert!(Tool::new("opt-14").version().unwrap().starts_with("14."));
}
