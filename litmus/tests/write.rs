//! Writing two functions as one litmus file.

use std::fs;

use relive_ir::Module;
use relive_litmus::{Expected, Header, Transformation, write};

fn between(source: &str, target: &str) -> Transformation {
    let [source, target] = [source, target].map(|text| relive_ir::parse(text, "side").unwrap());
    Transformation::between(source, target)
}

fn written(source: &str, target: &str) -> (String, Module) {
    let transformation = between(source, target);
    let pair = transformation
        .pairs()
        .into_iter()
        .find(|it| it.name() == "f");
    let text = write(pair.unwrap(), "", &[]).unwrap();
    let module = relive_ir::parse(&text, "written").unwrap();
    assert_eq!(module.assumptions, [], "{text}");
    (text, module)
}

#[test]
fn what_differs_appears_twice_and_the_rest_once() {
    let side = |value: u8, field: &str| {
        format!(
            "%inner = type {{ {field} }}
            %outer = type {{ %inner }}
            %unused = type {{ i8 }}
            @table = constant ptr @leaf
            @counter = global i8 {value}
            define i8 @leaf() {{ ret i8 {value} }}
            define i8 @middle() {{
              %callee = load ptr, ptr @table
              %v = call i8 %callee()
              ret i8 %v
            }}
            define void @same() {{ ret void }}
            define void @unreached() {{ ret void }}
            define i8 @f() {{
              %a = alloca %outer
              store i8 0, ptr @counter
              call void @same()
              %v = call i8 @middle()
              ret i8 %v
            }}"
        )
    };

    let (text, module) = written(&side(1, "i8"), &side(2, "i64"));

    let sorted = |mut names: Vec<&relive_ir::Name>| {
        names.sort();
        names
            .iter()
            .map(|it| it.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        sorted(module.functions.keys().collect()),
        "leaf.src leaf.tgt middle.src middle.tgt same src tgt"
    );
    assert_eq!(
        sorted(module.globals.keys().collect()),
        "counter table.src table.tgt"
    );
    assert_eq!(
        sorted(module.types.keys().collect()),
        "inner.src inner.tgt outer.src outer.tgt"
    );
    assert!(
        text.contains("@table.tgt = constant ptr @leaf.tgt"),
        "{text}"
    );
    assert!(text.contains("%outer.tgt = type { %inner.tgt }"), "{text}");
}

#[test]
fn attributes_that_only_one_declaration_has_move_to_its_calls() {
    let f = "define void @f(ptr %p) {\n call void @g(ptr %p)\n ret void\n}\n";
    let (_, module) = written(
        &format!("{f}declare void @g(ptr) nounwind"),
        &format!("{f}declare void @g(ptr nocapture) nounwind willreturn"),
    );

    let call = |name| {
        let function = module.function(name).unwrap();
        function
            .display_instruction(&function.blocks[0].instructions[0])
            .to_string()
    };
    assert_eq!(call("src"), "call void @g(ptr %p)");
    assert_eq!(call("tgt"), "call void @g(ptr nocapture %p) willreturn");
    assert_eq!(module.function("g").unwrap().attrs.len(), 1);
}

#[test]
fn helpers_cannot_pass_for_the_pair() {
    let side = "define void @src_a() { ret void }
        define void @tgt_a() { ret void }
        declare void @tgt()
        define void @f() {
          call void @src_a()
          call void @tgt_a()
          call void @tgt()
          ret void
        }";

    let (text, module) = written(side, side);

    assert_eq!(
        Transformation::parse(&text, "written")
            .unwrap()
            .pairs()
            .len(),
        1
    );
    assert!(module.function("tgt.helper").unwrap().is_declaration());
}

#[test]
fn a_description_cannot_become_a_directive() {
    let side = "define void @f() { ret void }";
    let transformation = between(side, side);
    let description = "EXPECT: tethered proved\nSOURCE: x\rdefine";

    let text = write(
        transformation.pairs()[0],
        description,
        &[("langref", Expected::Refuted)],
    );

    let text = text.unwrap();
    let header = Header::parse(&text, "written".as_ref());
    assert_eq!(
        (header.expectations().unwrap().len(), header.source()),
        (1, None)
    );
    relive_ir::parse(&text, "written").unwrap();
}

#[test]
fn sides_with_different_layouts_are_refused() {
    let f = "define void @f() { ret void }";
    let transformation = between(f, &format!("target datalayout = \"p:32:32\"\n{f}"));
    assert!(write(transformation.pairs()[0], "", &[]).is_err());
}

#[test]
fn real_functions_are_written_whole_and_without_debug_info() {
    for name in ["loop_scopes.g.22", "raii_unwind.14", "fire_and_forget.g.22"] {
        let path = format!("{}/corpus/{name}.ll", env!("CARGO_MANIFEST_DIR"));
        let original = fs::read_to_string(path).unwrap();
        let transformation = between(&original, &original);
        for pair in transformation.pairs() {
            let text = write(pair, "", &[]).unwrap();
            let module = relive_ir::parse(&text, pair.name()).unwrap();

            assert_eq!(module.assumptions, [], "{name} {}", pair.name());
            assert!(!text.contains("!DI") && !text.contains("dbg"), "{text}");
            let tags = |function: &relive_ir::Function| {
                let instructions = function.instructions();
                let tags = instructions.map(|it| (it.op.opcode(), it.attachment("tbaa").is_some()));
                tags.collect::<Vec<_>>()
            };
            for side in ["src", "tgt"] {
                assert_eq!(
                    tags(module.function(side).unwrap()),
                    tags(pair.source.function())
                );
            }
        }
    }
}
