//! What we read, print and measure, against the real `opt`.

use std::io::{Seek, Write};
use std::process::Command;

use relive_ir::{Op, Type};

use crate::{read, samples};

/// Whether `./x test` found that this distribution lacks that LLVM.
pub(crate) fn is_skipped(version: u32) -> bool {
    let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
    skipped
        .split(' ')
        .any(|package| package == format!("llvm-{version}"))
}

pub(crate) fn opt(version: u32, passes: &str, text: &str) -> String {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    input.rewind().unwrap();
    let output = Command::new(format!("opt-{version}"))
        .args(["-S", &format!("-passes={passes}")])
        .stdin(input)
        .output();
    let output = output.unwrap_or_else(|error| {
        panic!("cannot run opt-{version}, which `./x test` installs: {error}")
    });
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Comments list predecessors in the order of LLVM's use lists, which is no part of a module.
fn assert_opt_sees_the_same(version: u32, name: &str, text: &str) {
    let (expected, found) = (
        opt(version, "verify", text),
        opt(version, "verify", &read(text).to_string()),
    );
    let code = |line: &str| line.split("; preds").next().unwrap().to_owned();
    for (expected, found) in expected.lines().zip(found.lines()) {
        assert_eq!(code(expected), code(found), "in {name}");
    }
    assert_eq!(expected.lines().count(), found.lines().count(), "in {name}");
}

#[test]
fn opt_sees_the_same_module_in_what_we_print() {
    for sample in samples()
        .iter()
        .filter(|sample| !is_skipped(sample.version))
    {
        assert_opt_sees_the_same(sample.version, &sample.name, &sample.text);
    }
}

#[test]
fn and_after_optimisation() {
    let corpus = samples()
        .into_iter()
        .filter(|sample| !sample.name.starts_with("every_construct"));
    for sample in corpus.filter(|sample| !is_skipped(sample.version)) {
        let optimised = opt(sample.version, "default<O2>", &sample.text);
        assert_opt_sees_the_same(sample.version, &sample.name, &optimised);
    }
}

#[test]
fn sizes_and_alignments_are_llvms() {
    if is_skipped(22) {
        return;
    }
    let types = [
        "i1",
        "i17",
        "i64",
        "i65",
        "i128",
        "i200",
        "half",
        "double",
        "x86_fp80",
        "fp128",
        "ptr",
        "ptr addrspace(1)",
        "{}",
        "<3 x i8>",
        "<4 x i1>",
        "<2 x ptr>",
        "<5 x i64>",
        "[3 x i24]",
        "{ i8 }",
        "{ i8, i64, i8 }",
        "<{ i8, i64 }>",
        "[2 x { i16, <{ i8, ptr }>, [0 x i64] }]",
        "{ i8, { i8 }, i8 }",
    ];
    let layouts = [
        "",
        "e-i64:64-i128:128-f80:128",
        "E-p:32:32-p1:16:8-f64:32:64-f80:32-v128:64-a:0:32",
        "e-i16:8-a:32",
    ];
    for layout in layouts {
        let mut text = format!("target datalayout = \"{layout}\"\n");
        for (index, ty) in types.iter().enumerate() {
            for (kind, address) in [
                ("size", format!("{ty}, ptr null, i32 1")),
                ("align", format!("{{ i8, {ty} }}, ptr null, i32 0, i32 1")),
            ] {
                text += &format!(
                    "define i64 @{kind}{index}() {{\n%p = getelementptr {address}\n%n = ptrtoint ptr %p to i64\nret i64 %n\n}}\n"
                );
            }
        }
        let (module, folded) = (read(&text), read(&opt(22, "instcombine", &text)));
        for (index, name) in types.iter().enumerate() {
            let source_type = |kind: &str| -> Type {
                match &module.functions[format!("{kind}{index}").as_str()].blocks[0].instructions[0]
                    .op
                {
                    Op::GetElementPtr { ty, .. } => ty.clone(),
                    other => panic!("{other:?}"),
                }
            };
            let llvm = |kind: &str| {
                let ret =
                    folded.functions[format!("{kind}{index}").as_str()].blocks[0].terminator();
                Some(ret.op.operands().next().unwrap().as_int().unwrap() as u64)
            };
            assert_eq!(
                module.alloc_size(&source_type("size")),
                llvm("size"),
                "{name} in {layout:?}"
            );
            assert_eq!(
                module.abi_align(&source_type("size")),
                llvm("align"),
                "{name} in {layout:?}"
            );
            assert_eq!(
                module.field_offset(&source_type("align"), 1),
                llvm("align"),
                "{name} in {layout:?}"
            );
        }
    }
}
