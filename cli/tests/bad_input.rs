//! Untidy, broken and huge input, end to end.

use relive_ir::limits;

use crate::support::{Run, assert_holds, relive, relive_with_input};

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
