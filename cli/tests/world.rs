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
        Opaque::Promise(_) => "The code must be shown to keep it.",
        Opaque::Claim => "The source must run the same code with it.",
        Opaque::Setting => "The two sides must agree on it.",
        Opaque::FloatMode => "There must be no floating-point value, or the code must be the same.",
        Opaque::Convergence => "The code must be the same.",
        Opaque::Personality => "All landing pads must have the same routine.",
        Opaque::Merging => "No two symbols that the code names may be alike.",
        Opaque::InRange => "It must span its whole variable.",
        Opaque::Interposition => "Each definition that is used must be `dso_local`.",
        Opaque::Unsplit => "It must stay until the split.",
        Opaque::Refused => "No execution may reach it.",
        Opaque::Dialect => {
            "Nothing clears it, apart from [memory at null](promises.md#everything-else-that-is-opaque)."
        }
        Opaque::Unknown => "The code must be the same, with it on both sides.",
    }
}

fn cells(meaning: Meaning) -> String {
    match meaning {
        Meaning::Executed { rule, scope } => format!("executed | {}{}", link(rule), place(scope)),
        Meaning::Hint { section, reason } => format!("a hint | {section}: {reason}."),
        Meaning::Opaque(Opaque::Promise(promise)) if promise.rule().is_some() => {
            format!("a promise | {}", promise.rule().map(link).unwrap())
        }
        Meaning::Opaque(how) => format!("opaque | {}", clearance(how)),
    }
}

fn section(kind: Kind, entries: &[Entry<'_>]) -> String {
    let meanings = entries.iter().map(|it| cells(it.meaning)).unique();
    let row = |meaning: String| {
        let alike = entries.iter().filter(|it| cells(it.meaning) == meaning);
        let names = alike.map(|it| format!("`{}`", it.name)).join(", ");
        format!("| {names} | {meaning} |\n")
    };
    let rows = meanings.map(row).join("");
    format!(
        "## {}\n\n| Names | Entry | Rule, reason or condition |\n| --- | --- | --- |\n{rows}",
        title(kind)
    )
}

pub(crate) fn page() -> String {
    let of_kind = |kind| entries().filter(|it| it.kind == kind).collect_vec();
    let kinds = entries().map(|it| it.kind).unique();
    kinds.map(|kind| section(kind, &of_kind(kind))).join("\n")
}
