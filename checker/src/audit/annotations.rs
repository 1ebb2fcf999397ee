//! What stands on instructions: metadata, operand bundles, flags and calling conventions.

use std::ops::Range;

use relive_ir::world::{Entry, Kind, Opaque, Scope};
use relive_ir::{Access, Coro, Function, Instruction, Intrinsic, Metadata, Op, Operand};

use super::infer::{Callee, Object, direct_access};
use super::promise::Signature;
use super::side::Performer;
use super::{Clear, Pair, Side, may_excuse, unverified};
use crate::lockstep::frames::{calls_of, clones_table};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Proof,
    Refutation,
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    if has_new_padding(pair.target, pair.source) && !pair.is_identical() {
        return unverified("the padding that `!tbaa.struct` marks");
    }
    match (
        first_claim(pair.target, Verdict::Proof),
        first_duty(pair.source),
    ) {
        (None, None) => Ok(()),
        _ if pair.is_identical() => Ok(()),
        (Some((mark, function)), _) => unverified(format_args!("{mark} in @{}", function.name)),
        (None, Some(mark)) => Err(format!(
            "{mark} is not modelled, and the target may not drop it"
        )),
    }
}

/// The first thing on a call that is more than a promise, or may be. Metadata can always be dropped.
fn first_duty(side: Side<'_>) -> Option<Entry<'_>> {
    side.calls().find_map(|(_, call)| {
        let is_assumption = Intrinsic::called_by(call) == Some(Intrinsic::Assume);
        let bundle = call.other_bundles().next().filter(|_| !is_assumption);
        let unknown = || Some(call.opaque(Opaque::Unknown).next()?.entry());
        bundle
            .map(|it| Entry::of(Kind::Bundle, &it.tag))
            .or_else(unknown)
    })
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    if copies(pair.source)
        .iter()
        .any(|(_, padding)| !padding.is_empty())
    {
        return may_excuse("the padding that `!tbaa.struct` marks");
    }
    match first_claim(pair.source, Verdict::Refutation) {
        Some((mark, function)) => may_excuse(format_args!("{mark} in @{}", function.name)),
        None => Ok(()),
    }
}

/// The length of each copy, and the gaps between the fields of its `!tbaa.struct`. The machine copies
/// those bytes, although the LangRef lets them be lost.
fn copies(side: Side<'_>) -> Vec<(Option<u128>, Vec<Range<u128>>)> {
    let number = |node: &Metadata| match node {
        Metadata::Value(value) => value.as_int(),
        _ => None,
    };
    let copy = |(_, instruction): (_, &Instruction)| {
        let call = instruction.op.as_call()?;
        let is_copy = matches!(
            Intrinsic::called_by(call)?,
            Intrinsic::MemCpy | Intrinsic::MemMove
        );
        let length = is_copy.then(|| Callee::of(side.module, call).transfer_length())?;
        let (mut gaps, mut end) = (Vec::new(), 0);
        if let Some(fields) = instruction
            .attachment("tbaa.struct")
            .and_then(|it| side.module.metadata_tuple(it))
        {
            for (offset, size) in fields
                .chunks_exact(3)
                .filter_map(|it| number(&it[0]).zip(number(&it[1])))
            {
                gaps.push(end..offset);
                end = end.max(offset.saturating_add(size));
            }
            gaps.push(end..length.unwrap_or(u128::MAX));
        }
        gaps.retain(|gap| !gap.is_empty());
        Some((length, gaps))
    };
    side.instructions().filter_map(copy).collect()
}

/// Whether a copy has padding that is not that of every copy of its length on the other side.
fn has_new_padding(side: Side<'_>, other: Side<'_>) -> bool {
    let theirs = copies(other);
    copies(side)
        .iter()
        .filter(|it| !it.1.is_empty())
        .any(|own| !theirs.contains(own) || theirs.iter().any(|it| it.0 == own.0 && it.1 != own.1))
}

/// The first mark that may add undefined behaviour which the engine does not see.
fn first_claim(side: Side<'_>, verdict: Verdict) -> Option<(Entry<'_>, &Function)> {
    side.instructions().find_map(|(function, instruction)| {
        let is_claim = |mark: &Entry<'_>| match (mark.opaque(), mark.scope()) {
            (Some(Opaque::Claim | Opaque::Unknown | Opaque::Dialect | Opaque::Setting), _) => true,
            // See `progress` and `addresses`. The others do not stand on instructions.
            (
                Some(
                    Opaque::Promise(_)
                    | Opaque::InRange
                    | Opaque::Refused
                    | Opaque::FloatMode
                    | Opaque::Convergence
                    | Opaque::Personality
                    | Opaque::Merging
                    | Opaque::Interposition
                    | Opaque::Unsplit,
                ),
                _,
            ) => false,
            (None, Some(Scope::Results)) => {
                !matches!(instruction.op, Op::Load { .. }) && instruction.op.as_call().is_none()
            }
            (None, Some(Scope::Accesses)) => {
                is_unchecked_access(side, function, instruction, *mark, verdict)
            }
            (None, Some(Scope::Assumptions)) => {
                instruction.op.intrinsic() != Some(Intrinsic::Assume)
            }
            // See `tail`.
            (None, Some(Scope::Calls)) => false,
            (None, Some(Scope::Everywhere | Scope::Passing | Scope::Allocators) | None) => false,
        };
        let mark = side.module.marks(instruction).into_iter().find(is_claim)?;
        Some((mark, function))
    })
}

/// Whether aliasing metadata stands where the engine does not read it, and may keep something apart.
fn is_unchecked_access<'a>(
    side: Side<'a>,
    function: &'a Function,
    instruction: &'a Instruction,
    mark: Entry<'_>,
    verdict: Verdict,
) -> bool {
    let Some(call) = instruction.op.as_call() else {
        return !matches!(instruction.op, Op::Load { .. } | Op::Store { .. });
    };
    let callee = Callee::of(side.module, call);
    let effects = callee.effects();
    if callee.is_transfer() || effects.argmem.union(effects.other_or_errno()) == Access::None {
        return false;
    }
    if verdict == Verdict::Refutation && only_names_a_frame(function, instruction) {
        return false;
    }
    let rival = match (mark.kind, mark.name) {
        (Kind::Metadata, "noalias") => "alias.scope",
        (Kind::Metadata, "alias.scope") => "noalias",
        _ => return true,
    };
    // A proof takes a function to access all that it can reach, under the scopes of its call.
    let is_function = matches!(
        side.performer(function, call),
        Performer::Body(_) | Performer::Environment
    );
    if is_function && verdict == Verdict::Proof {
        return false;
    }
    let mut rivals = side
        .instructions()
        .filter(|(_, it)| it.attachment(rival).is_some());
    rivals.any(|(holder, other)| {
        !std::ptr::eq(holder, function) || may_overlap(side, function, [instruction, other])
    })
}

/// Whether this is one of the intrinsics that an inlined ramp keeps for CoroElide. They access nothing.
fn only_names_a_frame(function: &Function, instruction: &Instruction) -> bool {
    let op = &instruction.op;
    let token = match op.intrinsic() {
        Some(Intrinsic::Coro(Coro::Id)) => instruction.result,
        Some(Intrinsic::Coro(Coro::Alloc | Coro::Begin | Coro::Free)) => {
            op.as_call().and_then(|it| it.arg(0)?.as_local())
        }
        _ => return false,
    };
    calls_of(function, Coro::Id)
        .any(|(id, call)| id.result == token && clones_table(call).is_some())
}

/// Whether two instructions of `function` may access one object. Only allocas are told from the rest.
fn may_overlap<'a>(side: Side<'a>, function: &'a Function, both: [&'a Instruction; 2]) -> bool {
    let body = side.body(function);
    let bases = |instruction: &'a Instruction| -> Option<Vec<&'a Operand>> {
        let Some(call) = instruction.op.as_call() else {
            return Some(body.bases(direct_access(&instruction.op)?.0));
        };
        let pointers = call
            .args
            .iter()
            .map(|it| &it.operand)
            .filter(|it| it.ty.is_ptr());
        (Callee::of(side.module, call).effects().other_or_errno() == Access::None)
            .then(|| pointers.flat_map(|pointer| body.bases(pointer)).collect())
    };
    let (Some(first), Some(second)) = (bases(both[0]), bases(both[1])) else {
        return true;
    };
    let are_apart = |local: &'a Operand, other: &'a Operand| {
        body.object(local) == Object::Alloca
            && local != other
            && body.object(other) != Object::Untracked
    };
    first
        .iter()
        .any(|a| second.iter().any(|b| !are_apart(a, b) && !are_apart(b, a)))
}
