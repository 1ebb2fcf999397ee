//! Metadata on instructions, and operand bundles.

use relive_ir::{Attachment, Function, Instruction, Metadata, Module, Name};

use super::{Clear, Pair, Side, same_code};

/// Whether metadata of this kind can neither add undefined behaviour nor excuse it, or the engine
/// checks it. Of `!llvm.loop`, `progress` sees to the part that matters.
fn is_accounted_for(kind: &str) -> bool {
    let is_modelled = matches!(
        kind,
        "range"
            | "nonnull"
            | "noundef"
            | "align"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "tbaa"
            | "tbaa.struct"
            | "alias.scope"
            | "noalias"
            | "coro.outside.frame"
    );
    let is_hint = matches!(
        kind,
        "dbg"
            | "prof"
            | "llvm.loop"
            | "annotation"
            | "srcloc"
            | "nontemporal"
            | "unpredictable"
            | "make.implicit"
            | "irr_loop"
            | "nosanitize"
            | "DIAssignID"
            | "heapallocsite"
            | "pcsections"
            | "memprof"
            | "callsite"
            | "inline_history"
            | "alloc_token"
    );
    is_modelled || is_hint || kind.starts_with("clang.")
}

fn unmodelled(instruction: &Instruction) -> impl Iterator<Item = &Attachment> {
    let attachments = instruction.metadata.iter();
    attachments.filter(|attachment| !is_accounted_for(&attachment.kind))
}

fn bundle(instruction: &Instruction) -> Option<&Name> {
    Some(&instruction.op.as_call()?.bundles.first()?.tag)
}

fn instructions(side: Side<'_>) -> impl Iterator<Item = (&Function, &Instruction)> {
    side.run
        .iter()
        .flat_map(|&function| function.instructions().map(move |i| (function, i)))
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let makes = |old: &Instruction, new: &Attachment| {
        old.attachment(&new.kind).is_some_and(|node| {
            same_metadata([pair.source.module, pair.target.module], node, &new.node, 0)
        })
    };
    for &function in pair.target.run {
        let unchanged = || {
            pair.counterpart(function)
                .filter(|old| same_code(old, function))
        };
        for (position, instruction) in function.instructions().enumerate() {
            let fail = |what| {
                Err(format!(
                    "{what} in the target's @{} is not modelled",
                    function.name
                ))
            };
            if let Some(tag) = bundle(instruction).filter(|_| unchanged().is_none()) {
                return fail(format!("the operand bundle \"{tag}\""));
            }
            for attachment in unmodelled(instruction) {
                let old = unchanged().and_then(|old| old.instructions().nth(position));
                if !old.is_some_and(|old| makes(old, attachment)) {
                    return fail(format!("`!{}`", attachment.kind));
                }
            }
        }
    }
    Ok(())
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    for (function, instruction) in instructions(pair.source) {
        let what = match (bundle(instruction), unmodelled(instruction).next()) {
            (Some(tag), _) => format!("the operand bundle \"{tag}\""),
            (_, Some(attachment)) => format!("`!{}`", attachment.kind),
            _ => continue,
        };
        return Err(format!(
            "{what} in the source's @{} is not modelled, and may excuse the counterexample",
            function.name
        ));
    }
    Ok(())
}

/// Deep enough for any tree of types. Nodes that refer to themselves count as different.
const MAX_DEPTH: u32 = 12;

fn same_metadata(modules: [&Module; 2], old: &Metadata, new: &Metadata, depth: u32) -> bool {
    match (
        modules[0].resolve_metadata(old),
        modules[1].resolve_metadata(new),
    ) {
        (Metadata::Tuple(old), Metadata::Tuple(new)) => {
            let same = |(old, new)| same_metadata(modules, old, new, depth + 1);
            depth < MAX_DEPTH && old.len() == new.len() && old.iter().zip(new).all(same)
        }
        (old, new) => old == new,
    }
}
