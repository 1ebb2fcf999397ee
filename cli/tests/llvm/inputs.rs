//! Commands that run no `opt` take bitcode, C and C++ too.

use super::needs_llvm;
use crate::support::{Folder, listed, read};

const PAIR: &str = "int src(int x) { return x + OFFSET; }\nint tgt(int x) { return x + 1; }\n";

#[test]
fn each_command_that_reads_ir_compiles_c_with_the_users_flags() {
    needs_llvm!(22);
    let folder = Folder::with(&[("pair.c", PAIR)]);
    let run = |command: &str, offset| {
        folder.run(&format!("relive {command} --clang-flag -DOFFSET={offset}"))
    };

    run("check pair.c", 1).exits(0);
    run("check pair.c", 2).exits(1).says("pair.c (IR)");
    run("compare pair.c -m langref", 2).says("refuted");
    run("reduce pair.c", 2).says("@tgt");
    run("run pair.c --arg 40", 2).exits(0).says("42");
    run("lint pair.c", 2).exits(0).says("2 of 2");
    run("explore pair.c", 2).says("@src");
    run("derive pair.c", 1).exits(0);
    folder
        .run("relive lint pair.c")
        .exits(2)
        .complains("OFFSET");
}

#[test]
fn frame_takes_a_coroutine_in_cxx() {
    needs_llvm!(22);
    let folder = Folder::with(&[("generator.cpp", &read("litmus/corpus/generator.cpp"))]);

    folder
        .run("relive frame generator.cpp")
        .exits(0)
        .says("__promise");
}

/// LLVM 22 would delete this marker, whose operand is no alloca.
#[test]
fn bitcode_is_read_by_the_release_that_wrote_it() {
    needs_llvm!(16, 22);
    let pair = "define void @src(i1 noundef %c) {
  %a = alloca i8
  store i8 1, ptr %a
  ret void
}
define void @tgt(i1 noundef %c) {
  %a = alloca i8
  %p = select i1 %c, ptr %a, ptr %a
  call void @llvm.lifetime.end.p0(i64 1, ptr %p)
  store i8 1, ptr %a
  ret void
}
declare void @llvm.lifetime.end.p0(i64, ptr)
";
    let folder = Folder::with(&[("pair.ll", pair)]);
    folder
        .run("llvm-as-16 pair.ll -o old.bc && llvm-as-22 pair.ll -o new.bc")
        .exits(0);
    let verdicts = |line| listed(&folder.json(line).1, &["verdict"]);

    assert_eq!(verdicts("relive check old.bc"), ["refuted"]);
    assert_eq!(verdicts("relive check < old.bc"), ["refuted"]);
    assert_eq!(verdicts("relive check new.bc"), ["proved"]);
    let without_tools = "relive=$(command -v relive); PATH= $relive lint old.bc";
    folder
        .run(without_tools)
        .exits(2)
        .complains("no `llvm-dis-16` or newer");
}
