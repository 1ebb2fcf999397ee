//! Baselines, two builds, the cache and shards.

use super::{SOUND, needs_llvm, zoo};
use crate::support::{Folder, listed};

fn with_readnone_bug() -> Folder {
    Folder::with(&[("tests/bug.ll", &zoo("readnone-call-merged-across-suspend"))])
}

#[test]
fn the_gate_fails_on_a_new_violation_and_on_a_stale_entry() {
    needs_llvm!(15, 16);
    let folder = with_readnone_bug();
    let gate = |rest| {
        folder.run(&format!("relive passes tests --passes early-cse,instnamer,instcombine --baseline known.toml {rest}"))
    };
    folder.write("known.toml", "version = 1\nmodel = \"langref\"\n");

    let new = gate("--opt opt-15");
    new.exits(1);
    new.says("new: tests/bug.ll: EarlyCSEPass on @f: refuted");

    gate("--opt opt-15 --update-baseline").exits(0);
    gate("--opt opt-15").exits(0);

    let stale = gate("--opt opt-16");
    stale.exits(1);
    stale.says("stale: tests/bug.ll: EarlyCSEPass on @f");
}

#[test]
fn baseline_keys_survive_edits_and_other_folders_and_keep_their_notes() {
    needs_llvm!(15);
    let folder = with_readnone_bug();
    let options = "--opt opt-15 --passes early-cse --baseline";
    folder.run(&format!(
        "relive passes tests {options} known.toml --update-baseline"
    ));
    let annotated = folder.read("known.toml") + "note = \"fixed in 16\"\n";
    folder.write("known.toml", &annotated);
    folder.write(
        "tests/bug.ll",
        &format!(
            "\n\n{}",
            folder.read("tests/bug.ll").replace("%before", "%first")
        ),
    );

    folder
        .run(&format!(
            "cd tests && relive passes bug.ll {options} ../known.toml"
        ))
        .exits(0);
    folder.run(&format!(
        "relive passes ./tests/ {options} known.toml --update-baseline"
    ));
    assert_eq!(folder.read("known.toml"), annotated);
}

#[test]
fn the_gate_fails_on_a_proof_that_has_become_unknown() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", SOUND)]);
    let gate = |rest| {
        folder.run(&format!(
            "relive passes f.ll --opt opt-22 --passes sroa --baseline known.toml {rest}"
        ))
    };

    gate("").exits(2);
    gate("--update-baseline").exits(0);
    let starved = gate("--step-limit 1");
    starved.exits(1).says("new: f.ll: SROAPass on @f: unknown");
}

#[test]
fn two_builds_show_what_a_patch_broke_and_fixed() {
    needs_llvm!(15, 16);
    let folder = with_readnone_bug();
    let compare = |old, new| {
        folder.run(&format!(
            "relive passes tests --passes 'function(early-cse),coro-early' --base-opt {old} --opt {new}"
        ))
    };
    let (fixed, broke) = (compare("opt-15", "opt-16"), compare("opt-16", "opt-15"));

    assert_eq!((fixed.status, broke.status), (0, 1));
    fixed.says("fixed: tests/bug.ll: EarlyCSEPass on @f");
    broke.says("broke: tests/bug.ll: EarlyCSEPass on @f");
}

#[test]
fn a_second_run_checks_only_what_changed() {
    needs_llvm!(22);
    let module = SOUND.replace(
        "declare void @use(ptr)",
        "define void @use(ptr %p) {\n  call void @g(i8 1)\n  ret void\n}\ndeclare void @g(i8)",
    );
    let folder = Folder::with(&[("f.ll", &module)]);
    let cached = |rest| {
        folder
            .json(&format!(
                "relive passes f.ll --opt opt-22 --passes sroa {rest}"
            ))
            .1["counts"]["cached"]
            .clone()
    };

    assert_eq!(
        [
            cached(""),
            cached(""),
            cached("--no-cache"),
            cached("--model tethered")
        ],
        [0, 1, 0, 0]
    );
    folder.write("f.ll", &module.replace("%kept", "%renamed"));
    assert_eq!(cached(""), 1);
    folder.write("f.ll", &module.replace("i8 1", "i8 2"));
    assert_eq!(cached(""), 0, "a callee is part of the content");
    folder.run("for entry in $(find cache -type f); do echo damaged > $entry; done");
    assert_eq!([cached(""), cached("")], [0, 1]);
}

fn with_three_files() -> Folder {
    let other = SOUND.replace("@f", "@g");
    Folder::with(&[
        ("tests/a.ll", SOUND),
        ("tests/b.ll", &other),
        ("tests/c/d.ll", SOUND),
    ])
}

const SHARDED: &str = "relive passes tests --opt opt-22 --passes sroa,instcombine";

#[test]
fn shards_under_gnu_parallel_merge_into_the_whole() {
    needs_llvm!(22);
    let folder = with_three_files();
    let keys = ["file", "pass", "name", "verdict"];
    let whole = listed(&folder.json(SHARDED).1, &keys);
    assert_eq!(whole.len(), 6);

    // Two shards take whole files. Five have to split them.
    for count in [2, 5] {
        folder.run(&format!("seq {count} | parallel '{SHARDED} --shard {{}}/{count} --format json > {count}-{{}}.json'"));
        let (status, merged) = folder.json(&format!("relive merge {count}-*.json"));

        assert_eq!((status, listed(&merged, &keys)), (0, whole.clone()));
    }
}

#[test]
fn merge_refuses_a_set_that_is_not_the_whole() {
    needs_llvm!(22);
    let folder = with_three_files();
    folder.run(&format!("{SHARDED} --shard 1/2 --format json > one.json"));
    folder.run(&format!(
        "{SHARDED} --shard 2/2 --model tethered --format json > other-model.json"
    ));
    folder.write("tests/a.ll", &SOUND.replace("%y, 2", "%y, 4"));
    folder.run(&format!(
        "{SHARDED} --shard 2/2 --format json > other-input.json"
    ));

    for (reports, message) in [
        ("one.json", "it lacks shard 2/2"),
        ("one.json one.json", "shard 1/2 is given twice"),
        ("one.json other-model.json", "`model` differs"),
        ("one.json other-input.json", "not shards of the same work"),
        ("tests/a.ll", "is not a report"),
    ] {
        let run = folder.run(&format!("relive merge {reports}"));

        run.exits(2).complains(message);
    }
}
