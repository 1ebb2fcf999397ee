//! The plugin against stock `opt`, which prints the whole module each time.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use relive_ir::index::Symbols;
use relive_ir::{Listing, Module, Name};

use super::Plugin;
use crate::llvm::tests::is_skipped;
use crate::llvm::{Failure, Opt, Tool};

const AWKWARD: &str = include_str!("awkward.ll");

static PLUGIN: LazyLock<Plugin> = LazyLock::new(|| Plugin::for_opt(&Tool::new("opt-22")).unwrap());

fn with_plugin(tool: Tool) -> Opt {
    Opt::new(tool).with_plugin(PLUGIN.clone())
}

/// The hash of each symbol, and under no name that of the settings.
type State = BTreeMap<Name, [u8; 32]>;

fn state(symbols: &Symbols) -> State {
    let hashes = symbols.iter().map(|(name, it)| (name.clone(), it.hash));
    let all = hashes.chain([(Name::default(), symbols.settings)]);
    all.map(|(name, hash)| (name, hash.into())).collect()
}

fn whole(text: &Listing) -> Module {
    let module = relive_ir::parse(&text.to_string(), "dump.ll").unwrap();
    assert_eq!(module.assumptions, []);
    module
}

/// The input, and then each pass that changed a symbol with what it left. Each dump is read after the last,
/// and every `stride`th also on its own.
fn history(opt: &Opt, ir: &str, pipeline: &str, stride: usize) -> Vec<(String, State)> {
    let mut steps = opt
        .steps(ir, pipeline)
        .unwrap()
        .map(Result::unwrap)
        .peekable();
    let mut module = whole(&steps.peek().unwrap().before);
    let mut symbols = Symbols::of(&module);
    let mut history = vec![(String::new(), state(&symbols))];
    for (number, step) in steps.enumerate() {
        let next = step.after.parse_after(&step.before, &module);
        let next = next.unwrap_or_else(|| whole(&step.after));
        symbols = symbols.after(&module, &next);
        module = next;
        if number % stride == 0 {
            assert_eq!(state(&symbols), state(&Symbols::of(&whole(&step.after))));
        }
        history.push((step.pass, state(&symbols)));
    }
    history.dedup_by(|later, earlier| later.1 == earlier.1);
    history
}

#[track_caller]
fn assert_same_modules(name: &str, ir: &str, pipeline: &str, stride: usize) {
    let tool = Tool::new("opt-22");
    let mut ours = history(&with_plugin(tool.clone()), ir, pipeline, stride).into_iter();
    for (passes, expected) in history(&Opt::new(tool), ir, pipeline, stride) {
        // Stock `opt` shows nothing after a pass that deletes a loop, and shows the work of a pass that runs
        // others only if one of those changes something too.
        let reached = ours.any(|(pass, state)| {
            let is_named = passes.contains(&pass) || (pass == "PassManager" && state != expected);
            assert!(is_named, "{name}: {pass} for {passes}");
            state == expected
        });
        assert!(reached, "{name}: another module after {passes}");
    }
    assert_eq!(ours.next().map(|(pass, _)| pass), None, "{name}");
}

#[test]
fn the_corpus_goes_through_the_same_modules() {
    if is_skipped("opt-22") {
        return;
    }
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../litmus/corpus");
    for name in [
        "fire_and_forget.g.22.ll",
        "generator.22.ll",
        "loop_scopes.22.ll",
        "raii_unwind.22.ll",
        "scoped_drop.rustc.ll",
    ] {
        let ir = std::fs::read_to_string(corpus.join(name)).unwrap();
        assert_same_modules(name, &ir, "default<O2>", 16);
    }
}

#[test]
fn changes_outside_a_function_are_seen_at_their_pass() {
    if is_skipped("opt-22") {
        return;
    }
    let local = "function(instcombine,infer-alignment,simplifycfg<switch-to-lookup>),\
                 cgscc(inline,argpromotion,function-attrs),globalopt,globaldce";
    for pipeline in [local, "default<O3>"] {
        assert_same_modules("awkward.ll", AWKWARD, pipeline, 1);
        let unnamed_type = AWKWARD.replace("%inner", "%0");
        assert_same_modules("with a numbered type", &unnamed_type, pipeline, 1);
    }
}

#[test]
fn a_crash_and_a_hang_name_their_pass() {
    if is_skipped("opt-22") {
        return;
    }
    let ir = "define void @f() {\n  %a = alloca i8\n  ret void\n}";
    let opt = with_plugin(Tool::new("opt-22"));
    let mut steps = opt
        .steps(ir, "function(sroa,trigger-crash-function)")
        .unwrap();

    assert_eq!(steps.next().unwrap().unwrap().pass, "SROAPass");
    let crash = steps.next().unwrap().unwrap_err();
    assert!(matches!(crash.failure, Failure::Exit(_)));
    assert_eq!(crash.running.unwrap().0, "TriggerCrashFunctionPass");

    // The tool stays after `opt` has ended, as if its last pass never did.
    let stuck = Tool::new("sh").with_flags(["-c", "opt-22 \"$@\"; exec sleep 600", "sh"]);
    let opt = with_plugin(stuck.with_timeout(Duration::from_secs(2)));
    let hang = opt
        .steps(ir, "sroa")
        .unwrap()
        .find_map(Result::err)
        .unwrap();
    assert!(matches!(hang.failure, Failure::Hang(_)));
    assert!(hang.running.is_some());
}

#[test]
fn opt_is_not_blamed_for_a_failure_that_needs_the_plugin() {
    if is_skipped("opt-22") {
        return;
    }
    let script = "case $* in *plugin*) kill -s SEGV $$;; esac; exec opt-22 \"$@\"";
    let opt = with_plugin(Tool::new("sh").with_flags(["-c", script, "sh"]));
    let error = opt.steps(AWKWARD, "sroa").unwrap().find_map(Result::err);

    assert!(error.unwrap().message.contains("only with relive's plugin"));
}
