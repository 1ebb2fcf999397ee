//! The table of the closed world, as a page of the manual.

use itertools::Itertools;
use relive_ir::world::{Entry, Kind, Meaning, Opaque, Scope, entries};

fn title(kind: Kind) -> &'static str {
    match kind {
        Kind::Attribute => "Attributes",
        Kind::StringAttribute => "String attributes",
        Kind::Flag => "Flags",
        Kind::Metadata => "Metadata",
        Kind::LoopProperty => "Properties of loops",
        Kind::Bundle => "Operand bundles",
        Kind::Intrinsic => "Intrinsics",
        Kind::Linkage => "Linkages",
        Kind::Convention => "Calling conventions",
        Kind::DataLayout => "Parts of the data layout",
        Kind::Property => "Properties of symbols and modules",
        Kind::ModuleFlag => "Module flags",
        Kind::NamedMetadata => "Named metadata",
    }
}

fn link(rule: &str) -> String {
    format!("[{rule}](semantics.md#{})", rule.replace('.', ""))
}

fn place(scope: Scope) -> &'static str {
    match scope {
        Scope::Everywhere => "",
        Scope::Passing => ", where a value is passed",
        Scope::Results => ", on loads and calls",
        Scope::Accesses => ", on loads, stores and memory intrinsics",
        Scope::Allocators => ", on allocators",
        Scope::Calls => ", on calls of functions and of memory intrinsics",
        Scope::Assumptions => ", on `llvm.assume`",
    }
}

/// What lets a verdict stand in spite of an opaque entry.
fn clearance(how: Opaque) -> &'static str {
    match how {
        Opaque::Promise(_) => "unless shown to hold",
        Opaque::Claim => "unless the source runs the same code with it",
        Opaque::Setting => "unless both sides agree",
        Opaque::FloatMode => "unless the code is unchanged or has no floating point",
        Opaque::Convergence => "unless the code is unchanged",
        Opaque::Personality => "unless all landing pads have one routine",
        Opaque::Merging => "unless no two symbols in use are alike",
        Opaque::InRange => "unless it spans its whole variable",
        Opaque::Interposition => "unless each definition in use is `dso_local`",
        Opaque::Unsplit => "unless it stays until the split",
        Opaque::Refused => "unless unreachable",
        Opaque::Dialect => "in any use",
        Opaque::Unknown => "unless it and the code are unchanged",
    }
}

fn label(meaning: Meaning) -> String {
    match meaning {
        Meaning::Executed { rule, scope } => format!("{}{}", link(rule), place(scope)),
        Meaning::Hint { .. } => "Hints".into(),
        Meaning::Opaque(Opaque::Promise(promise)) if promise.rule().is_some() => {
            promise.rule().map(link).unwrap()
        }
        Meaning::Opaque(how) => format!("Opaque {}", clearance(how)),
    }
}

fn section(kind: Kind, entries: &[Entry<'_>]) -> String {
    let labels = entries.iter().map(|it| label(it.meaning)).unique();
    let item = |of: String| {
        let alike = entries.iter().filter(|it| label(it.meaning) == of);
        let names = alike.map(|it| format!("`{}`", it.name)).join(", ");
        format!("- {of}: {names}\n")
    };
    format!("## {}\n\n{}", title(kind), labels.map(item).join(""))
}

pub(crate) fn page() -> String {
    let of_kind = |kind| entries().filter(|it| it.kind == kind).collect_vec();
    let kinds = entries().map(|it| it.kind).unique();
    kinds.map(|kind| section(kind, &of_kind(kind))).join("\n")
}
