//! Modules that share their symbols, and reading one version after another.

use indexmap::IndexMap;
use relive_ir::index::Symbols;
use relive_ir::{Listing, Metadata, MetadataId, Module, Table};

use crate::{read, without_lines};

#[test]
fn a_table_acts_as_an_ordered_map_and_leaves_its_clones_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut versions = vec![(Table::default(), IndexMap::new())];
    for _ in 0..150 {
        let (old, old_model) = &versions[versions.len() - 1 - rng.usize(..versions.len().min(3))];
        let (mut new, mut model) = (old.clone(), old_model.clone());
        let mut touched = Vec::new();
        for _ in 0..rng.usize(..30) {
            let (key, value) = (rng.u32(..400), rng.u32(..));
            touched.push(key);
            match rng.u8(..4) {
                0 => (new.remove(&key), _ = model.shift_remove(&key)),
                1 => (
                    new.get_mut(&key).into_iter().for_each(|it| *it = value),
                    model.get_mut(&key).into_iter().for_each(|it| *it = value),
                ),
                _ => (new.insert(key, value), _ = model.insert(key, value)),
            };
        }
        touched.retain(|key| old_model.get(key) != model.get(key));
        touched.sort_unstable();
        touched.dedup();
        let mut unshared: Vec<_> = old.unshared_keys(&new).into_iter().copied().collect();
        unshared.sort_unstable();

        assert_eq!(unshared, touched);
        versions.push((new, model));
    }
    for (table, model) in &versions {
        assert!(table.iter().eq(model) && table.len() == model.len());
        assert!((0..400).all(|key| table.get(&key) == model.get(&key)));
    }
}

const FIRST: &str = "\
%T = type { i8 }
$f = comdat any
@v = global i8 0
define i8 @f(ptr %p) #0 comdat {
  %a = alloca %T
  %x = load i8, ptr %p, !range !0
  ret i8 %x
}
define void @g() {
  store i8 1, ptr @v
  ret void
}
attributes #0 = { nounwind }
!named = !{!1}
!0 = !{i8 0, i8 2}
!1 = !{}
";

#[test]
fn a_kept_hash_follows_all_that_the_symbol_reads() {
    let edits: [fn(&mut Module); 4] = [
        |it| it.functions["f"].attrs.clear(),
        |it| it.types["T"] = None,
        |it| it.metadata[&MetadataId(0)].content = Metadata::Tuple(Vec::new()),
        |it| it.data_layout = "E".parse().unwrap(),
    ];
    let module = read(FIRST);
    let symbols = Symbols::of(&module);
    for edit in edits {
        let mut edited = module.clone();
        assert!(module.has_same(&edited, "f"));
        edit(&mut edited);

        assert!(!module.has_same(&edited, "f"));
        let after = symbols.after(&module, &edited);
        assert!(symbols.differences(&after).iter().any(|it| *it == "f"));
    }
}

fn read_after(text: &str) -> Option<Module> {
    let first = Listing::default().replaced(FIRST);
    first.replaced(text).parse_after(&first, &read(FIRST))
}

#[test]
fn a_later_version_reads_as_it_would_alone() {
    for (old, new) in [
        ("store i8 1", "store i8 2"),
        ("nounwind", "willreturn"),
        ("i8 0, i8 2", "i8 0, i8 3"),
        ("comdat any", "comdat largest"),
        ("!named = !{!1}\n", ""),
        ("@v = global i8 0", "@v = alias i8, ptr @f"),
        ("@v = global i8 0", "declare void @v()"),
        ("@g", "@\"h @(\""),
    ] {
        let text = FIRST.replace(old, new);
        let module = read_after(&text).map(without_lines);

        assert_eq!(module, Some(without_lines(read(&text))), "{new}");
    }
}

#[test]
fn what_is_spelled_the_same_is_shared() {
    let (first, module) = (Listing::default().replaced(FIRST), read(FIRST));
    let second = first
        .edited([], "define void @g() {\n  ret void\n}")
        .unwrap();
    let revised = second.parse_after(&first, &module).unwrap();

    assert_eq!(module.functions.unshared_keys(&revised.functions), ["g"]);
    assert!(module.globals.unshared_keys(&revised.globals).is_empty());
}

#[test]
fn what_is_damaged_or_oddly_laid_out_is_left_to_a_whole_reading() {
    for (old, new) in [
        ("store i8 1", "store i8 %missing"),
        ("ret i8 %x", "ret i16 0"),
        ("@v = global i8 0\n", ""),
        ("ptr @v", "ptr @w"),
        ("attributes #0 = { nounwind }\n", ""),
        ("!range !0", "!range !7"),
        ("i8 0, i8 2", "i16 0, i16 2"),
        ("{ i8 }", "{ i16 }"),
        ("global i8 0", "global i8 0 @w = global i8 0"),
        ("global i8 0", "global\n  i8 0"),
        ("!1 = !{}", "!1 = !{}\n!1 = !{}"),
        ("%T =", "target datalayout = \"E\"\n%T ="),
    ] {
        assert_eq!(read_after(&FIRST.replace(old, new)), None, "{old} to {new}");
    }
}
