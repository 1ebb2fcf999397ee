//! `relive passes` with and without its plugin for `opt`.

use super::{SOUND, needs_llvm, steps};
use crate::support::{Folder, assert_holds, items};

const PASSES: &str = "--passes sroa,instcombine";
const BOTH: [&str; 2] = ["SROAPass proved", "InstCombinePass proved"];

/// `@f` among many functions that are of no interest.
fn large(functions: usize) -> String {
    let other = |n| format!("define i8 @g{n}(i8 %x) {{\n  %y = add i8 %x, 0\n  ret i8 %y\n}}\n");
    (0..functions).map(other).collect::<String>() + SOUND
}

#[test]
fn each_way_of_printing_gives_the_same_verdicts() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", &large(80))]);
    for how in ["auto", "always", "never", "never --function f"] {
        let line = format!("relive passes f.ll --opt opt-22 {PASSES} --no-cache --plugin {how}");
        let (status, report) = folder.json(&line);

        assert_eq!((status, steps(&report)), (0, BOTH.map(String::from).into()));
    }
}

#[test]
fn a_damaged_plugin_is_built_again() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", SOUND)]);
    let line = format!("relive passes f.ll --opt opt-22 {PASSES} --plugin always");
    folder.run(&line).exits(0);
    let damage = "mkdir -p own/relive/plugins && cp cache/relive/plugins/*.so own/relive/plugins && for file in own/relive/plugins/*.so; do echo damaged > $file; done";
    folder.run(damage).exits(0);

    folder
        .run(&format!("XDG_CACHE_HOME=$PWD/own {line}"))
        .exits(0);
}

#[test]
fn an_opt_without_headers_works_with_a_warning() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", &large(400))]);
    folder.run("cp \"$(command -v opt-22)\" opt").exits(0);
    let line = format!("relive passes f.ll --opt ./opt {PASSES} --function f");
    let run = folder.run(&format!("{line} --format json"));

    run.exits(0)
        .complains("cannot build the plugin for `./opt`");
    assert_eq!(steps(&run.json()), BOTH);
    let run = folder.run(&format!("{line} --plugin always"));
    run.exits(2).complains("llvm-config");
}

#[test]
fn the_last_module_before_a_crash_can_be_run_again() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", SOUND)]);
    let passes = "--passes 'function(sroa,trigger-crash-function)'";
    let line = format!("relive passes f.ll --opt opt-22 {passes} --plugin always");
    let (status, report) = folder.json(&line);
    let crash = &items(&report["failures"])[0];

    assert_eq!(status, 1);
    assert_holds(&crash["pass"], "TriggerCrashFunctionPass");
    let saved = crash["saved"].as_str().unwrap();
    assert!(!folder.read(saved).contains("%promoted = alloca"));
    folder.run(&format!("opt-22 -S {saved}")).exits(0);
}

#[test]
fn shards_of_one_run_must_agree_on_the_plugin() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", SOUND)]);
    for (shard, how) in [(1, "always"), (2, "never")] {
        let flags = format!("--plugin {how} --shard {shard}/2 --format json");
        folder.run(&format!(
            "relive passes f.ll --opt opt-22 {PASSES} {flags} > {shard}.json"
        ));
    }

    let run = folder.run("relive merge 1.json 2.json");
    run.exits(2).complains("had the plugin");
}
