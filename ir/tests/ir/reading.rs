//! What well-formed text is read as.

use relive_ir::{Access, Attribute, Captures, MemoryEffects, Metadata, Name, Op, Type, Value};

use crate::{read, samples, without_lines};

fn constant(text: &str) -> Value {
    read(&format!("@g = global {text}")).globals["g"]
        .initializer
        .clone()
        .unwrap()
        .value
}

#[test]
fn printing_and_reading_back_changes_nothing() {
    for sample in samples() {
        let module = read(&sample.text);
        assert_eq!(module.assumptions, [], "in {}", sample.name);
        let printed = module.to_string();
        let again = read(&printed);
        assert!(
            again.to_string() == printed,
            "{} prints differently the second time",
            sample.name
        );
        assert!(
            without_lines(again) == without_lines(module),
            "{} changed",
            sample.name
        );
    }
}

#[test]
fn numbers_are_held_as_the_bits_of_their_type() {
    assert_eq!(constant("i8 -1"), Value::Int(0xFF));
    assert_eq!(constant("i8 257"), Value::Int(1));
    assert_eq!(constant("i128 -1"), Value::Int(u128::MAX));
    assert_eq!(
        constant("i130 -2"),
        Value::WideInt([u64::MAX - 1, u64::MAX, 3].into())
    );
    assert_eq!(
        constant("float 1.5"),
        Value::Float(1.5_f32.to_bits().into())
    );
    assert_eq!(
        constant("float 0x7FF4000000000000"),
        Value::Float(0x7FA0_0000)
    );
    assert_eq!(constant("half -2.0"), Value::Float(0xC000));
    assert_eq!(
        constant("fp128 0xL00000000000000003FFF000000000000"),
        Value::Float(0x3FFF << 112)
    );
}

#[test]
fn old_and_new_spellings_give_the_same_effects() {
    let effects = |attrs: &str| {
        read(&format!("declare void @f() {attrs}")).functions["f"]
            .attrs
            .memory_effects()
    };
    assert_eq!(effects(""), MemoryEffects::ANY);
    assert_eq!(effects("coro_readnone"), MemoryEffects::NONE);
    assert_eq!(effects("readnone"), effects("memory(none)"));
    assert_eq!(
        effects("argmemonly readonly"),
        effects("memory(argmem: read)")
    );
    assert_eq!(
        effects("inaccessiblemem_or_argmemonly"),
        effects("memory(argmem: readwrite, inaccessiblemem: readwrite)")
    );
    let expected = MemoryEffects {
        argmem: Access::None,
        inaccessiblemem: Access::Read,
        errnomem: Access::Write,
        other: Access::Read,
    };
    assert_eq!(
        effects("memory(read, argmem: none, errnomem: write)"),
        expected
    );

    let module = read("declare void @f(ptr nocapture, ptr captures(none), ptr)");
    let captures: Vec<_> = module.functions["f"]
        .params
        .iter()
        .map(|param| param.attrs.captures())
        .collect();
    assert_eq!(captures, [Captures::NONE, Captures::NONE, Captures::ALL]);
}

#[test]
fn groups_are_resolved_into_functions_and_calls() {
    let module = read(
        "define void @f() #0 {\n call void @f() cold #1\n ret void\n}
         attributes #0 = { \"coroutine.presplit\"=\"0\" }
         attributes #1 = { nounwind }",
    );
    let function = &module.functions["f"];
    assert!(function.attrs.is_presplit_coroutine());
    let call = function.blocks[0].instructions[0].op.as_call().unwrap();
    assert_eq!(
        call.attrs.0,
        [
            Attribute::Other {
                name: "cold".into(),
                args: None
            },
            Attribute::NoUnwind
        ]
    );
}

#[test]
fn llvm_4_leaves_types_and_labels_implicit() {
    let module = read(
        "define i32 @f(i32* byval, i1) {
           %3 = load atomic i32, i32* %0 singlethread acquire, align 4
           br label %4
         ; <label>:4:
           ret i32 %3
         }",
    );
    let function = &module.functions["f"];
    assert_eq!(
        function.params[0].attrs.0,
        [Attribute::ByVal(Type::Int(32))]
    );
    assert_eq!(
        function
            .blocks
            .iter()
            .map(|block| block.name.as_str())
            .collect::<Vec<_>>(),
        ["2", "4"]
    );
    assert_eq!(
        function
            .instructions()
            .map(|instruction| instruction.line)
            .collect::<Vec<_>>(),
        [2, 3, 5]
    );
}

#[test]
fn debug_info_is_not_instructions_and_no_part_of_a_fingerprint() {
    let samples = samples();
    for version in [14, 22] {
        let module = |name: String| {
            read(
                &samples
                    .iter()
                    .find(|sample| sample.name == name)
                    .unwrap()
                    .text,
            )
        };
        let (plain, debug) = (
            module(format!("loop_scopes.{version}.ll")),
            module(format!("loop_scopes.g.{version}.ll")),
        );
        assert!(
            debug.functions["run"]
                .instructions()
                .any(|instruction| !instruction.debug_records.is_empty())
        );
        assert_eq!(
            plain.fingerprint(&plain.functions["run"]),
            debug.fingerprint(&debug.functions["run"])
        );
    }
}

#[test]
fn a_fingerprint_ignores_names_but_not_what_they_stand_for() {
    let text = "%T = type { i32 }
        define i32 @f(ptr %p) {\n entry:\n %a = alloca %T\n %v = load i32, ptr %p, !range !0\n ret i32 %v\n}
        !0 = !{i32 0, i32 2}";
    let changed = |from: &str, to: &str| {
        let module = read(&text.replace(from, to));
        module.fingerprint(module.functions.values().next().unwrap())
    };
    let original = changed("", "");
    for (from, to) in [
        ("%T", "%U"),
        ("%v", "%0"),
        ("entry", "start"),
        ("!0", "!7"),
        ("@f", "@g"),
        ("ptr", "i32*"),
    ] {
        assert_eq!(changed(from, to), original, "{from} to {to}");
    }
    for (from, to) in [
        ("{ i32 }", "{ i64 }"),
        ("i32 2", "i32 3"),
        ("load", "load volatile"),
        ("%p)", "noundef %p)"),
    ] {
        assert_ne!(changed(from, to), original, "{from} to {to}");
    }
}

#[test]
fn metadata_can_be_walked() {
    let module = read(
        "define void @f(ptr %p) {\n store i8 0, ptr %p, !tbaa !1\n ret void\n}\n!0 = !{!\"char\"}\n!1 = !{!0, !0, i64 0}",
    );
    let store = &module.functions["f"].blocks[0].instructions[0];
    assert!(matches!(store.op, Op::Store { .. }));
    let tag = module
        .metadata_tuple(store.attachment("tbaa").unwrap())
        .unwrap();
    assert_eq!(
        module.metadata_tuple(&tag[0]).unwrap(),
        [Metadata::String(Name::from("char"))]
    );
}

#[test]
fn a_size_that_overflows_or_is_unknown_is_none() {
    let mut text = String::from("%opaque = type opaque\n%t0 = type { i8 }\n");
    text.extend((1..70).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level - 1)));
    let module = read(&text);
    let size = |name: &str| module.alloc_size(&Type::Named(name.into()));
    assert_eq!(
        (size("t63"), size("t64"), size("opaque")),
        (Some(1 << 63), None, None)
    );
}
