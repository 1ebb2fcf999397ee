//! `passes` on a user's build: a `compile_commands.json`, or a Cargo package.

use serde_json::{Value, json};

use super::needs_llvm;
use crate::support::{Folder, assert_holds, items, listed};

/// It compiles only with the flags of the build.
const SOURCE: &str = "#include \"use.h\"\nvoid NAME(int x) { int y = x * 2; use(&y); }\n";
const PASSES: &str = "relive passes build --opt opt-22 --only-pass sroa";

fn project(entries: &Value) -> Folder {
    Folder::with(&[
        ("include/use.h", "void use(int *);\n"),
        ("src/a.c", SOURCE),
        ("src/b c.cpp", SOURCE),
        ("build/compile_commands.json", &entries.to_string()),
    ])
}

fn entry(file: &str, command: &str) -> Value {
    json!({"directory": ".", "file": file, "command": command})
}

fn with_two_files() -> Folder {
    let arguments = ["g++", "@flags.rsp", "-c", "../src/b c.cpp", "-o", "b.o"];
    let folder = project(&json!([
        entry("../src/a.c", "cc -I../include -DNAME=a -O1 -MD -MF a.d -o a.o -c ../src/a.c"),
        {"directory": ".", "file": "../src/b c.cpp", "arguments": arguments},
    ]));
    folder.write("build/flags.rsp", "-I '../include'\r\n@more.rsp\r\n");
    folder.write("build/more.rsp", "-DNAME=b -Os -Wp,-MD,b.d -save-temps");
    folder
}

fn runs(report: &Value) -> Vec<String> {
    let mut runs = listed(report, &["file", "name", "pipeline"]);
    runs.dedup();
    runs
}

#[test]
fn each_file_gets_its_own_flags_and_level_and_the_build_is_left_alone() {
    needs_llvm!(22);
    let folder = with_two_files();
    folder.write("build/a.o", "mine");
    folder.write("build/a.d", "mine");
    let listing = || folder.run("find build src; cat build/a.o build/a.d").stdout;
    let before = listing();
    let (status, report) = folder.json(PASSES);

    assert_eq!(status, 0);
    assert_eq!(
        runs(&report),
        [
            "src/a.c a '-passes=default<O1>'",
            "src/b c.cpp _Z1bi '-passes=default<Os>'"
        ]
    );
    assert_eq!(listing(), before);
}

#[test]
fn progress_is_by_file_a_second_run_uses_the_cache_and_shards_merge() {
    needs_llvm!(22);
    let folder = with_two_files();
    let shard = |k| folder.run(&format!("{PASSES} --shard {k}/2 --format json > {k}.json"));
    shard(1).complains("[1/1] src/a.c: 1 checked, 1 proved, 0 refuted\n");
    shard(2).complains("[1/1] src/b c.cpp: ");
    let (status, merged) = folder.json("relive merge 1.json 2.json");

    assert_eq!((status, runs(&merged).len()), (0, 2));
    let again = folder.run(&PASSES.replace("build", "build/compile_commands.json"));
    again
        .complains("[2/2] ")
        .complains("src/a.c: 1 checked, 1 proved, 0 refuted, 1 from the cache");
}

#[test]
fn a_build_for_gcc_is_taken_as_far_as_it_goes() {
    needs_llvm!(22);
    let gcc = "ccache gcc -I../include -O2 -Wall -Werror -Wlogical-op -c ../src/a.c";
    let folder = project(&json!([
        entry(
            "../src/a.c",
            &format!("{gcc} -DNAME=a -fconserve-stack -o static.o")
        ),
        entry(
            "../src/a.c",
            &format!("{gcc} -DNAME=a -fconserve-stack -o shared.o")
        ),
        entry("../src/a.c", &format!("{gcc} -DNAME=other")),
        entry("start.S", "gcc -c start.S"),
        entry("generated.c", "gcc -O2 -c generated.c"),
        entry("quote.c", "gcc '-c quote.c"),
    ]));
    let (status, report) = folder.json(PASSES);

    assert_eq!(status, 2);
    assert_eq!(
        runs(&report),
        [
            "src/a.c a '-passes=default<O2>'",
            "src/a.c other '-passes=default<O2>' # command 2"
        ]
    );
    let (notes, failures) = (items(&report["notes"]), items(&report["failures"]));
    assert_eq!((notes.len(), failures.len()), (2, 2));
    assert_holds(&notes[0]["message"], "no C or C++");
    assert_holds(&notes[1]["message"], "without `-fconserve-stack`");
    assert_holds(
        &failures[0]["message"],
        "no such file or directory: 'generated.c'",
    );
    assert_holds(&failures[1]["message"], "missing closing quote");
}

#[test]
fn a_build_that_does_not_optimise_says_so_and_a_flag_overrides_it() {
    needs_llvm!(22);
    let folder = project(&json!([entry(
        "../src/a.c",
        "cc -I../include -DNAME=a -c ../src/a.c"
    )]));

    folder.run(PASSES).exits(3).says("optnone");
    folder.run(&format!("{PASSES} --clang-flag -O2")).exits(0);
}

#[test]
fn what_is_no_list_of_commands_is_refused() {
    needs_llvm!(22);
    for (text, cause) in [
        ("{}", "not a list of compile commands"),
        ("[{\"directory\": \".\"}]", "missing field `file` at line 1"),
        ("[]", "no command that compiles C or C++"),
    ] {
        let folder = Folder::with(&[("compile_commands.json", text)]);

        folder
            .run("relive passes . --opt opt-22")
            .exits(2)
            .complains(cause);
    }
}

#[test]
fn a_cargo_package_is_built_apart_with_its_profile_and_needs_an_opt_that_reads_it() {
    needs_llvm!(14, 22);
    let manifest = "[package]\nname = \"tiny\"\nedition = \"2021\"\n\
        [features]\nextra = []\n\
        [[bin]]\nname = \"gated\"\npath = \"gated.rs\"\nrequired-features = [\"extra\"]\n\
        [profile.release]\nopt-level = 1\nlto = true\n";
    let library = "extern \"C\" { fn take(it: &mut u32); }\n\
        #[no_mangle] pub fn twice(x: u32) { let mut y = x; unsafe { take(&mut y) } }\n";
    let folder = Folder::with(&[
        ("tiny/Cargo.toml", manifest),
        ("tiny/src/lib.rs", library),
        ("tiny/gated.rs", "fn main() {}"),
    ]);
    let passes = "unset CARGO_TARGET_DIR; relive passes tiny --opt";

    folder
        .run(&format!("{passes} opt-14"))
        .exits(2)
        .complains("is of LLVM 14 and cannot read its IR");
    let about = folder.run("rustc -vV").stdout;
    let (_, llvm) = about.split_once("LLVM version: ").unwrap();
    if llvm[..2].parse::<u32>().unwrap() > 22 {
        return;
    }
    let (_, report) = folder.json(&format!("{passes} opt-22"));
    assert_eq!(
        runs(&report),
        ["tiny/src/lib.rs twice '-passes=default<O1>'"]
    );
    assert_holds(&report["notes"][0]["message"], "features that are off");
    assert_eq!(folder.run("ls tiny/target").stdout, "relive\n");
}
