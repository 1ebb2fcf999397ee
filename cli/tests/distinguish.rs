//! `relive distinguish`, and the claims of the debates that it settles.

use serde_json::Value;

use crate::support::{Folder, assert_holds, relive};

fn search(args: &[&str]) -> Value {
    let run = relive(&[&["distinguish", "--format=json"], args].concat());
    let found = run.json();
    run.exits(if found["litmus"].is_string() { 0 } else { 3 });
    found
}

/// The calls, loads and stores of the source and of the target, but for those of every coroutine.
fn statements(found: &Value) -> [Vec<String>; 2] {
    let module = relive_ir::parse(found["litmus"].as_str().unwrap(), "found.ll").unwrap();
    let wanted = "start end.p0 suspend escape observe thread_id load store".split(' ');
    ["src", "tgt"].map(|name| {
        let operations = module.function(name).unwrap().instructions();
        let names = operations.map(|it| match it.op.as_call() {
            Some(call) => call.callee_name().unwrap().as_str(),
            None => it.op.opcode(),
        });
        let short = names.filter_map(|name| wanted.clone().find(|word| name.contains(word)));
        short.map(|word| word.replace(".p0", "")).collect()
    })
}

#[test]
fn making_an_unmatched_end_undefined_forbids_adding_an_end() {
    let found = search(&["langref", "tethered"]);

    assert_eq!(found["refuted_by"], "tethered");
    assert_eq!(found["kind"], "ill-formed");
    assert_eq!(statements(&found), [vec![], vec!["end"]]);
}

#[test]
fn markers_and_stores_of_undef_each_allow_a_motion_that_the_other_forbids() {
    for [lenient, strict] in [["langref", "undef-store"], ["undef-store", "langref"]] {
        let found = search(&[lenient, strict, "--one-way", "--edit=move"]);

        assert_eq!(found["proved_by"], lenient);
        assert_eq!(found["refuted_by"], strict);
        assert_holds(&found["litmus"], "moves a lifetime.");
    }
}

#[test]
fn only_a_stable_address_lets_a_start_come_between_two_uses_of_it() {
    let found = search(&["langref", "fresh-address"]);

    assert_eq!(found["refuted_by"], "fresh-address");
    assert_eq!(found["kind"], "address");
    assert_eq!(statements(&found)[1], ["escape", "start", "escape"]);
}

#[test]
fn a_readnone_call_may_cross_a_suspend_only_if_the_thread_cannot_change() {
    let found = search(&["langref", "thread-blind"]);

    assert_eq!(found["refuted_by"], "langref");
    assert_eq!(found["kind"], "thread");
    let mut sides = statements(&found);
    sides.sort();
    assert_eq!(
        sides,
        [
            ["suspend", "thread_id", "observe"],
            ["thread_id", "suspend", "observe"]
        ]
    );
}

#[test]
fn the_test_for_a_users_own_model_passes_and_is_the_same_each_time() {
    let model = "extends = \"langref\"\n[lifetime]\ndouble_start = \"ub\"\n";
    let folder = Folder::with(&[("my model.toml", model)]);
    let distinguish = || {
        folder
            .run("relive distinguish langref 'my model.toml'")
            .stdout
    };
    folder.write("found.ll", &distinguish());

    folder.run("relive test found.ll").exits(0);
    assert!(distinguish().contains("[life.double-start]"));
    assert_eq!(distinguish(), distinguish());
}

#[test]
fn a_search_that_fails_says_how_far_it_went() {
    let found = search(&["langref", "undef-store", "--max-size=2"]);

    assert_eq!(found["searched"]["size"], 2);
    // A start or an end, deleted or inserted.
    assert_eq!(found["searched"]["tried"], 4);
    assert_eq!(found["searched"]["undecided"], 0);
}

#[test]
fn checks_without_a_verdict_are_not_counted_as_agreement() {
    let found = search(&["langref", "tethered", "--max-size=1", "--step-limit=1"]);

    assert_eq!(found["searched"]["undecided"], 2);
    assert_holds(&found["reason"], "2 had no verdict");
}

#[test]
fn a_model_cannot_be_told_from_itself() {
    let run = relive(&["distinguish", "tethered", "tethered"]);

    run.exits(3).says("they give every key the same value");
}
