//! What stands on instructions: metadata, operand bundles, flags and calling conventions.

use relive_ir::world::{Entry, Kind, Opaque, Scope};
use relive_ir::{Access, Function, Instruction, Op, Operand};

use super::infer::{Callee, Object, direct_access};
use super::side::Performer;
use super::{Clear, Pair, Side, may_excuse, unverified};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Proof,
    Refutation,
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    match first_claim(pair.target, Verdict::Proof) {
        Some((mark, function)) if !pair.is_identical() => {
            unverified(format_args!("{mark} in @{}", function.name))
        }
        _ => Ok(()),
    }
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    match first_claim(pair.source, Verdict::Refutation) {
        Some((mark, function)) => may_excuse(format_args!("{mark} in @{}", function.name)),
        None => Ok(()),
    }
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
