//! Runs of `opt` that must not pass, and runs that must do no harm.

use std::process::Stdio;
use std::time::Duration;

use super::{SOUND, needs_llvm, steps};
use crate::support::{Folder, assert_holds};

const SROA: &str = "--opt opt-22 --passes sroa";

fn lit(flags: &str) -> String {
    format!("; RUN: opt {flags}\n{SOUND}")
}

#[test]
fn a_run_line_runs_no_program_and_writes_no_file() {
    needs_llvm!(22);
    let folder = Folder::with(&[
        ("script", "#!/bin/sh\ntouch ran\n"),
        ("kept", "mine"),
        ("flags", "-o kept"),
    ]);
    folder.run("install script hook");
    for flags in [
        "-passes=sroa -exec-on-ir-change=%S/hook",
        "-passes=sroa -pass-remarks-output %S/kept",
        "-passes=sroa @%S/flags",
        "-passes=sroa -time-trace",
        "-passes=sroa -filter-print-funcs=other",
        "-passes=sroa,dot-cfg",
    ] {
        folder.write("t.ll", &lit(&format!("{flags} -S %s|FileCheck %s")));
        let (status, report) = folder.json("relive passes t.ll --opt opt-22 --no-cache");

        assert_eq!(
            (status, steps(&report)),
            (0, vec!["SROAPass proved".to_owned()]),
            "{flags}"
        );
        assert_holds(&report["notes"][0]["message"], "harmless");
        assert_eq!(
            folder.run("ls -A").stdout,
            "cache\nflags\nhook\nkept\nscript\nt.ll\n"
        );
        assert_eq!(folder.read("kept"), "mine");
    }
}

#[test]
fn a_test_whose_passes_were_not_run_does_not_pass() {
    needs_llvm!(22);
    let folder = Folder::with(&[
        ("tests/good.ll", &lit("-passes=sroa %s")),
        ("tests/llc.ll", &format!("; RUN: llc %s\n{SOUND}")),
        ("new-pass.ll", &lit("-passes=sroa,my-new-pass %s")),
        ("quote.ll", &lit("-passes='sroa %s")),
    ]);
    let status = |more| {
        folder
            .run(&format!("relive passes tests {more} --opt opt-22"))
            .status
    };

    assert_eq!(
        ["", "tests/llc.ll", "new-pass.ll", "quote.ll"].map(status),
        [0, 3, 3, 3]
    );
}

#[test]
fn a_log_passes_only_if_it_shows_the_whole_run() {
    needs_llvm!(22);
    let idle_loop = "define void @f(i1 noundef %c) mustprogress {\n  br label %l\nl:\n  br i1 %c, label %l, label %e\ne:\n  ret void\n}";
    let folder = Folder::with(&[("f.ll", SOUND), ("loop.ll", idle_loop)]);
    let log = |flags| format!("opt-22 -disable-output -print-module-scope {flags} 2>&1");
    let good = log("f.ll -passes=sroa -print-changed");
    folder.run(&format!("{good} | cat > good.log"));
    for (flags, expected, why) in [
        ("f.ll -passes=sroa,instcombine -print-changed", 0, "100.0%"),
        (
            "f.ll -passes=sroa,instcombine -print-before-all -print-after-all",
            0,
            "100.0%",
        ),
        (
            "f.ll -passes=sroa,instcombine -print-after-all",
            3,
            "before SROAPass",
        ),
        ("f.ll -passes=sroa -print-after-all", 3, "before SROAPass"),
        (
            "f.ll -passes=sroa,instcombine -print-changed -filter-passes=sroa",
            3,
            "after InstCombinePass",
        ),
        (
            "loop.ll -passes=loop-deletion -print-changed",
            3,
            "after LoopDeletionPass",
        ),
        (
            "f.ll -passes=sroa,trigger-crash-function -print-changed",
            1,
            "log is of a crash",
        ),
        (
            "f.ll -passes='function(sroa),sample-profile' -print-changed",
            2,
            "run that failed",
        ),
    ] {
        let run = folder.run(&format!("{} | relive passes - good.log", log(flags)));

        run.exits(expected).says(why);
    }
    let crash = log("f.ll -passes=trigger-crash-function -print-changed");
    folder
        .run(&format!("({crash}; {good}) | relive passes -"))
        .exits(1);
}

#[test]
fn each_filter_has_to_match_a_change_also_across_shards() {
    needs_llvm!(22);
    let folder = Folder::with(&[("f.ll", SOUND)]);
    for (filters, expected) in [
        ("--function f --only-pass sroa", 0),
        ("--function f --function typo", 3),
        ("--only-pass sroa --only-pass typo", 3),
    ] {
        let passes = format!("relive passes f.ll {SROA} {filters}");
        for line in [
            passes.clone(),
            format!("{passes} --baseline known.toml --update-baseline"),
            format!(
                "for k in 1 2; do {passes} --shard $k/2 --format json > $k.json; done; relive merge ?.json"
            ),
        ] {
            let run = folder.run(&line);

            run.exits(expected);
            assert_eq!(run.stdout.contains("no change matches"), expected == 3);
        }
    }
}

#[test]
fn what_the_base_build_cannot_run_is_neither_fixed_nor_passed() {
    needs_llvm!(14, 22);
    let folder = Folder::with(&[("f.ll", SOUND), ("bad.ll", "garbage")]);
    folder.run(
        "opt-22 f.ll -passes=sroa -print-changed -print-module-scope -disable-output 2> f.log",
    );
    for arguments in [
        format!("f.ll {SROA} --base-opt opt-14"),
        format!("f.ll bad.ll {SROA} --base-opt opt-22"),
        "f.log --base-opt opt-22".to_owned(),
    ] {
        let run = folder.run(&format!("relive passes {arguments}"));

        run.exits(2);
        assert!(!run.stdout.contains("fixed:") && !run.stdout.contains("passed"));
    }
}

#[test]
fn both_builds_get_input_that_they_can_read() {
    needs_llvm!(14, 22);
    let program = "void use(int *); void f(int x) { int y = x; use(&y); }";
    let folder = Folder::with(&[("f.c", program), ("f.ll", SOUND)]);
    for arguments in ["f.c --base-opt opt-14", "- --base-opt opt-22 < f.ll"] {
        let (status, report) = folder.json(&format!("relive passes {arguments} {SROA}"));

        assert_eq!(
            (status, steps(&report["base"])),
            (0, vec!["SROAPass proved".to_owned()])
        );
    }
}

#[test]
fn no_opt_outlives_relive_even_behind_a_wrapper() {
    let script = "#!/bin/sh\n[ \"$1\" = --version ] && exec echo LLVM version 22.0.0\n\
                  sleep 600 &\necho $! > new && mv new pid\nwait\n";
    let pause = || std::thread::sleep(Duration::from_millis(20));
    for signal in ["TERM", "KILL"] {
        let folder = Folder::with(&[("f.ll", SOUND), ("script", script)]);
        folder.run("install script opt");
        let mut command = folder.command("exec relive passes f.ll --opt ./opt --no-cache");
        let mut relive = command.stdout(Stdio::null()).spawn().unwrap();
        while folder.run("test -e pid").status != 0 {
            assert_eq!(relive.try_wait().unwrap(), None);
            pause();
        }
        let is_running = || {
            folder
                .run("grep -s 'State:.[RS]' /proc/$(cat pid)/status")
                .status
                == 0
        };
        assert!(is_running());

        folder.run(&format!("kill -s {signal} {}", relive.id()));
        relive.wait().unwrap();

        assert!(
            (0..500).any(|_| {
                pause();
                !is_running()
            }),
            "{signal}"
        );
    }
}

#[test]
fn quoted_input_is_no_command_to_ci() {
    needs_llvm!(22);
    let pair = "/*\n::error::a\n*/ ; ##[error]b\n\
                define i8 @src(i8 %\"##[error]\") {\n ret i8 %\"##[error]\"\n}\ndefine i8 @tgt(i8 %x) {\n ret i8 2\n}";
    let folder = Folder::with(&[("f.ll", SOUND), ("bad.ll", "::error::a"), ("pair.ll", pair)]);
    for line in [
        "passes bad.ll --opt opt-22",
        "passes bad.ll f.ll --opt opt-22",
        "passes bad.ll f.ll --opt opt-22 --format markdown",
        "check pair.ll",
        "check pair.ll --format markdown",
        "check pair.ll --format html",
        "check pair.ll --format json",
        "check 'no\n::error::file'",
        "check '--no\n::error::flag'",
    ] {
        let output = folder.run(&format!("relive {line} 2>&1")).stdout;

        assert!(
            output.contains("error::") || output.contains("[error]"),
            "{output}"
        );
        assert!(!output.contains("##["), "{output}");
        assert!(
            !output
                .lines()
                .any(|line| line.trim_start().starts_with("::")),
            "{output}"
        );
    }
}
