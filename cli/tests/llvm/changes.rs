//! Steps that no stock `opt` takes, given as logs.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Folder, listed};

const F: &str = "define i8 @f() {\n  %v = load i8, ptr @g\n  ret i8 %v\n}\n";

fn log(modules: &[&str]) -> String {
    let dump = |(step, module)| {
        let banner = if step == 0 {
            "At Start"
        } else {
            "After OddPass on [module]"
        };
        format!("*** IR Dump {banner} ***\n; ModuleID = 'm'\n{module}\n")
    };
    modules.iter().enumerate().map(dump).collect()
}

fn passes(folder: &Folder, modules: &[&str], flags: &str) -> (i32, Value) {
    folder.write("run.log", &log(modules));
    folder.json(&format!("relive passes run.log --all {flags}"))
}

/// The names of what is not proved.
fn doubted(modules: &[&str]) -> Vec<String> {
    let (_, report) = passes(&Folder::with(&[]), modules, "--no-cache");
    let results = listed(&report, &["name", "verdict"]);
    let doubted = results.iter().filter(|it| !it.ends_with(" proved"));
    doubted
        .map(|it| it.split(' ').next().unwrap().to_owned())
        .unique()
        .collect()
}

#[test]
fn a_function_changes_with_what_it_uses() {
    let constants = "@a = private constant i8 1\n@b = private constant i8 2\n";
    let call = "define void @f() {\n  call void @g()\n  ret void\n}\n";
    for (rest, before, after) in [
        (
            F,
            "@g = internal constant i8 1",
            "@g = internal constant i8 2",
        ),
        (
            &format!("{constants}{F}"),
            "@g = internal alias i8, ptr @a",
            "@g = internal alias i8, ptr @b",
        ),
        (call, "declare void @g()", "declare void @g() noreturn"),
        (
            call,
            "define internal void @g() {\n ret void\n}",
            "define internal fastcc void @g() {\n ret void\n}",
        ),
    ] {
        let [before, after] = [before, after].map(|symbol| format!("{rest}{symbol}"));

        assert!(
            doubted(&[&before, &after]).contains(&"f".to_owned()),
            "{after}"
        );
    }
}

#[test]
fn a_change_that_other_modules_can_see_is_not_passed_over() {
    let body = "void @g() {\n  ret void\n}";
    for (before, after) in [
        (format!("define {body}").as_str(), "declare void @g()"),
        (&format!("define weak {body}"), ""),
        (
            &format!("define {body}"),
            &format!("define internal {body}"),
        ),
        ("declare void @g()", &format!("define {body}")),
        ("@g = global i8 1", "@g = global i8 2"),
        ("@g = global i8 1", "@g = constant i8 1"),
        ("@g = global i8 1, align 8", "@g = global i8 1, align 1"),
        (
            "@g = global ptr @h\n@h = private global i8 1",
            "@g = global ptr @h\n@h = private global i8 2",
        ),
        ("@g = alias i8, ptr @x", "@g = alias i8, ptr @y"),
    ] {
        let module = |symbol| format!("@x = global i8 1\n@y = global i8 2\n{symbol}");

        assert_eq!(
            doubted(&[&module(before), &module(after)]),
            ["g"],
            "{after}"
        );
    }
    assert_eq!(
        doubted(&["module asm \"a\"", "module asm \"b\""]),
        ["[module]"]
    );
}

#[test]
fn dead_code_may_go_but_may_not_stay_behind_emptied() {
    let rest = "@x = global i8 1";
    let with = |body| format!("{rest}\ndefine linkonce_odr void @g() {{\n  {body}\n}}");
    let (whole, emptied) = (with("ret void"), with("unreachable"));
    let tidied = "@x = local_unnamed_addr global i8 1, align 8";

    assert_eq!(doubted(&[&whole, &emptied, rest, tidied]), [""; 0]);
    assert_eq!(doubted(&[&whole, &emptied]), ["g"]);
}

#[test]
fn callers_vouch_for_a_function_only_if_nothing_else_can_call_it() {
    let module = |result, rest| {
        format!(
            "define internal i8 @g(i8 %x) {{\n  ret i8 {result}\n}}\n\
             define i8 @f() {{\n  %r = call i8 @g(i8 4)\n  ret i8 %r\n}}\n{rest}"
        )
    };
    let hidden = "@p = global ptr dso_local_equivalent @g";
    let new_caller = "define i8 @h() {\n  %r = call i8 @g(i8 5)\n  ret i8 %r\n}";

    assert_eq!(doubted(&[&module("%x", ""), &module("4", "")]), [""; 0]);
    for (before, after) in [
        (hidden, hidden),
        ("", "@p = global ptr @g"),
        ("", new_caller),
    ] {
        assert_eq!(
            doubted(&[&module("%x", before), &module("4", after)]),
            ["g"],
            "{after}"
        );
    }
}

#[test]
fn a_cached_proof_serves_no_module_that_differs_in_what_a_verdict_may_read() {
    let rest = "@h = internal constant i8 5\n@g = alias i8, ptr @h\n";
    let folder = Folder::with(&[]);
    let cached = |rest: &str| {
        let modules = [
            format!("{rest}{F}"),
            format!("{rest}{}", F.replace("i8 %v", "i8 5")),
        ];
        passes(&folder, &[&modules[0], &modules[1]], "").1["counts"]["cached"].clone()
    };

    assert_eq!(
        [
            cached(rest),
            cached(&format!("{rest}@other = global i8 0\n"))
        ],
        [0, 1]
    );
    for changed in [
        rest.replace("alias", "weak alias"),
        rest.replace("constant", "unnamed_addr constant"),
        rest.replace("i8 5", "i8 5, section \"s\""),
        format!("target triple = \"aarch64-linux-gnu\"\n{rest}"),
        format!(
            "{rest}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"SemanticInterposition\", i32 1}}\n"
        ),
        format!("{rest}@escape = global ptr @h\n"),
    ] {
        assert_eq!(cached(&changed), 0, "{changed}");
    }
}

#[test]
fn a_cached_counterexample_has_the_names_of_its_own_file() {
    let folder = Folder::with(&[]);
    for (name, cached) in [("first", false), ("second", false), ("second", true)] {
        let module = |result| format!("define i8 @f(i8 %{name}) {{\n  ret i8 {result}\n}}");
        let (_, report) = passes(
            &folder,
            &[&module(format!("%{name}")), &module("0".into())],
            "",
        );
        let result = &report["results"][0];

        assert_eq!(result["counterexample"]["inputs"][0]["name"], name);
        assert_eq!(result["cached"], cached);
    }
}

#[test]
fn another_kind_of_fault_is_new_unless_the_entry_names_no_kind() {
    let folder = Folder::with(&[]);
    let gate = |body, flags| {
        let module = |body| format!("define i8 @f() {{\n  {body}\n}}");
        let modules = [module("ret i8 1"), module(body)];
        passes(
            &folder,
            &[&modules[0], &modules[1]],
            &format!("--baseline known.toml {flags}"),
        )
        .0
    };
    let without_kind = "version = 1\nmodel = \"langref\"\n\n[[known]]\nfile = \"run.log\"\n\
                        pass = \"OddPass\"\nfunction = \"f\"\nverdict = \"refuted\"\ncount = 1\nnote = \"mine\"\n";
    folder.write("known.toml", without_kind);

    assert_eq!(
        ["ret i8 2", "unreachable", "ret i8 1 ; same"].map(|it| gate(it, "")),
        [0, 0, 1]
    );
    assert_eq!(gate("ret i8 2", "--update-baseline"), 0);
    assert!(
        folder
            .read("known.toml")
            .contains("kind = \"value\"\ncount = 1\nnote = \"mine\"")
    );
    assert_eq!(["ret i8 3", "unreachable"].map(|it| gate(it, "")), [0, 1]);
}
