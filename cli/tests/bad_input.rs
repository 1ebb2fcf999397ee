//! Untidy, broken and huge input, end to end.

use relive_ir::limits;

use crate::support::{Folder, Run, assert_holds, relive, relive_with_input};

const TEST: &str = "; EXPECT: langref refuted
; EXPECT: undef-store proved
define void @src() {
  %slot = alloca i8
  store i8 1, ptr %slot
  ret void
}
define void @tgt() {
  %slot = alloca i8
  call void @llvm.lifetime.end.p0(ptr %slot)
  store i8 1, ptr %slot
  ret void
}
";

/// Proving this means showing that 2^127 - 1 is prime, which Z3 will not do.
const TOO_HARD: &str = "define i1 @src_hard(i64 noundef %a, i64 noundef %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %product = mul i128 %x, %y
  %factors = icmp eq i128 %product, 170141183460469231731687303715884105727
  ret i1 %factors
}
define i1 @tgt_hard(i64 %a, i64 %b) {
  ret i1 false
}
";

fn test_file(contents: impl AsRef<[u8]>) -> Run {
    let file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    std::fs::write(&file, contents).unwrap();
    relive(&["test", file.path().to_str().unwrap()])
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str) {
    run.exits(2).complains(cause);
}

#[test]
fn an_untidy_file_gets_the_verdicts_of_a_clean_one() {
    for text in [
        TEST.to_owned(),
        TEST.replace('\n', "\r\n"),
        TEST.replace(' ', "\t"),
        format!("\u{FEFF}{TEST}"),
        TEST.replace("%slot", "%\"größe 値\""),
        format!("```llvm\n{TEST}```\n"),
        format!("\u{FEFF}```\n{TEST}```").replace('\n', "\r\n"),
    ] {
        let run = test_file(&text);
        let is_as_expected = run.stdout.contains("2 checked: 2 as expected");
        assert!(is_as_expected, "{text:?}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn what_is_not_a_test_does_not_pass() {
    let utf16 = "\u{FEFF}".encode_utf16().chain(TEST.encode_utf16());
    let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();

    assert_refused(&test_file(b"BC\xC0\xDE\x35\x14\0\0"), "bitcode");
    assert_refused(&test_file(utf16), "UTF-16");
    assert_refused(&test_file(TEST.replace("langref", "langerf")), "langerf");
    test_file("").exits(3);
    assert_ne!(relive_with_input(&["check"], "").status, 0);
}

#[test]
fn input_past_a_limit_is_refused_with_the_limit() {
    let depth = 100_000;
    let nested = format!("{}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let allocating = |ty: &str| test_file(TEST.replace("alloca i8", &format!("alloca {ty}")));
    let huge = tempfile::NamedTempFile::new().unwrap();
    let size = limits::FILE_BYTES as u64 + 1;
    huge.as_file().set_len(size).unwrap();

    assert_refused(&allocating(&nested), &limits::NESTING.to_string());
    assert_refused(&allocating("i9999999"), &limits::INT_BITS.to_string());
    assert_refused(
        &relive(&["check", huge.path().to_str().unwrap()]),
        &format!("{} MiB", limits::FILE_BYTES >> 20),
    );
}

#[test]
fn a_limit_stops_the_solver_and_spares_the_rest_of_the_batch() {
    for (limit, reason) in [
        (["--timeout", "5"], "time ran out"),
        (["--step-limit", "20000"], "step limit"),
    ] {
        let args = ["check", "--format", "json", limit[0], limit[1]];
        let report = relive_with_input(&args, format!("{TOO_HARD}{TEST}")).json();
        let (hard, easy) = (&report["results"][0], &report["results"][1]);

        assert_eq!(hard["verdict"], "unknown");
        assert_holds(&hard["reason"], reason);
        assert_eq!(easy["verdict"], "refuted");
    }
}

/// Z3 spends a minute and gigabytes on turning this into gates, and looks at no limit meanwhile.
fn divisions() -> String {
    let side = |name: &str, dividend: &str| {
        let round = |i: usize| {
            format!(
                "%m{i} = mul i64 %v{i}, %y\n%r{i} = urem i64 %m{i}, %z\n%s{i} = sub i64 %m{i}, %r{i}\n\
                 %v{} = udiv i64 %{dividend}{i}, %z\n",
                i + 1
            )
        };
        let rounds: String = (0..40).map(round).collect();
        format!(
            "define i64 @{name}_hard(i64 noundef %v0, i64 noundef %y, i64 noundef %z) {{\n\
             {rounds}ret i64 %v40\n}}\n"
        )
    };
    side("src", "m") + &side("tgt", "s")
}

/// Z3 proves this at once.
const NEEDS_Z3: &str = "define i8 @src_easy(i8 noundef %a, i8 noundef %b) {
  %either = or i8 %a, %b
  %both = and i8 %a, %b
  %sum = add i8 %either, %both
  ret i8 %sum
}
define i8 @tgt_easy(i8 noundef %a, i8 noundef %b) {
  %sum = add i8 %a, %b
  ret i8 %sum
}
";

#[test]
fn a_solver_that_outgrows_the_memory_limit_costs_one_verdict() {
    let folder = Folder::with(&[("pairs.ll", &(divisions() + NEEDS_Z3))]);
    let (status, report) = folder.json(
        "ulimit -v 4000000; RAYON_NUM_THREADS=1 relive check pairs.ll --memory-limit 100 --timeout 600",
    );
    let (hard, easy) = (&report["results"][0], &report["results"][1]);

    assert_eq!(status, 3);
    assert_holds(&hard["reason"], "the memory limit was reached");
    assert_eq!(easy["verdict"], "proved");
    assert_ne!(easy["queries"], 0);
}

#[test]
fn a_solver_that_the_system_kills_costs_one_verdict() {
    let folder = Folder::with(&[("pairs.ll", &format!("{TOO_HARD}{NEEDS_Z3}"))]);
    // Only the process of Z3 works for a whole second.
    let line = "ulimit -t 1; RAYON_NUM_THREADS=1 relive check pairs.ll --timeout 600";
    let (status, report) = folder.json(line);

    assert_eq!(status, 3);
    assert_holds(&report["results"][0]["reason"], "Z3 crashed, or was killed");
    assert_eq!(report["results"][1]["verdict"], "proved");
}

#[test]
fn the_memory_limit_covers_the_checker_itself() {
    let sum = |name: &str, operation: &str| {
        let step = |i: usize| format!("%v{} = {operation} i32 %v{i}, %y\n", i + 1);
        let steps: String = (0..20_000).map(step).collect();
        format!("define i32 @{name}(i32 %v0, i32 %y) {{\n{steps}ret i32 %v20000\n}}\n")
    };
    let pair = sum("src", "lshr exact") + &sum("tgt", "ashr");
    let args = ["check", "--format", "json", "--memory-limit", "1"];
    let result = &relive_with_input(&args, pair).json()["results"][0];

    assert_holds(&result["reason"], "the memory limit was reached");
    assert_eq!(result["queries"], 0);
}
