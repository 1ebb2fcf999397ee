//! Attributes of the source that could make it undefined on a counterexample, or let a pass drop
//! the effect that the counterexample shows.

use relive_ir::{Call, CaptureSet, Function, Name};

use super::infer::{Body, Callee, Evidence};
use super::promise::{Nature, Place, Promise, Signature};
use super::{Clear, Pair, Side, calls, same_code};

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    let source = pair.source;
    let fail = |promise: Promise<'_>, holder: String| {
        Err(format!(
            "{promise}{holder} in the source is not modelled, and may excuse the counterexample"
        ))
    };
    for &function in source.run {
        if let Some(promise) = function
            .unmodelled()
            .find(|&p| may_excuse(pair, function, p))
        {
            return fail(promise, format!("@{}", function.name));
        }
    }
    for (caller, call) in source.calls() {
        let name = call.callee_name();
        let excuses = |promise: &Promise<'_>| match name.and_then(|name| source.executed(name)) {
            Some(callee) => !promise.is_made_by(callee) && may_excuse(pair, callee, *promise),
            None => limits_values(*promise) || is_dropped(pair, call, *promise),
        };
        let is_relevant = |promise: &Promise<'_>| {
            promise.nature() != Nature::Modelled
                || matches!(promise.name(), "nounwind" | "noreturn" | "returned")
        };
        if let Some(promise) = call.promises().filter(is_relevant).find(excuses) {
            return fail(promise, format!("a call in @{}", caller.name));
        }
        let callee = name.filter(|name| !name.starts_with("llvm."));
        if let Some(callee) = callee.and_then(|name| source.module.function(name))
            && source.executed(&callee.name).is_none()
            && let Some(promise) = callee.unmodelled().find(|&promise| limits_values(promise))
        {
            return fail(promise, format!("@{}", callee.name));
        }
    }
    Ok(())
}

/// Whether the environment could break this by what it passes or returns.
fn limits_values(promise: Promise<'_>) -> bool {
    // The engine lets a callee keep all of a pointer or none of it.
    let captures_part = || ![CaptureSet::NONE, CaptureSet::ALL].contains(&promise.captures().other);
    promise.nature() == Nature::Unknown
        || (promise.limits_captures() && captures_part())
        || matches!(
            promise.name(),
            "nofpclass" | "range" | "coro_only_destroy_when_complete" | "coro_elide_safe"
        )
}

/// Whether a call has lost this promise. That is always legal, but it frees the target's environment
/// to do what the source's may not.
fn is_dropped(pair: Pair<'_>, call: &Call, promise: Promise<'_>) -> bool {
    let callee = call
        .callee_name()
        .and_then(|name| pair.target.module.function(name));
    if callee.is_some_and(|callee| callee.name.starts_with("llvm.") || promise.is_made_by(callee)) {
        return false;
    }
    let with_and_without = |side: Side<'_>| {
        let alike = side
            .calls()
            .filter(|(_, other)| other.callee_name() == call.callee_name());
        alike.fold((0, 0), |(with, without), (_, other)| {
            match promise.is_made_by(other) {
                true => (with + 1, without),
                false => (with, without + 1),
            }
        })
    };
    let (old, new) = (with_and_without(pair.source), with_and_without(pair.target));
    new.0 < old.0 && new.1 > old.1
}

fn may_excuse(pair: Pair<'_>, function: &Function, promise: Promise<'_>) -> bool {
    let is_subject = pair.source.is_subject(function);
    let new = match is_subject {
        true => Some(pair.target.subject),
        false => pair.target.executed(&function.name),
    };
    let is_doubtful =
        || Body::new(pair.source.module, function).evidence(promise) != Evidence::Holds;
    match (promise.name(), promise.place) {
        _ if limits_values(promise) && !promise.limits_captures() => true,
        _ if promise.limits_memory() => is_doubtful(),
        // Only callers rely on these.
        (
            "captures" | "nocapture" | "initializes" | "willreturn" | "speculatable" | "nofree",
            _,
        )
        | ("noalias", Place::Result) => !is_subject && is_doubtful(),
        ("noalias", _) if is_subject => !promise.is_made_by(pair.target.subject),
        ("noalias", place) => match new {
            _ if scoped_accesses(pair.target) > scoped_accesses(pair.source) => true,
            Some(new) => !same_code(function, new),
            // Nothing else points to the object that a call returns by value.
            None => function
                .at(place)
                .is_none_or(|list| list.named("sret").is_none()),
        },
        ("dead_on_unwind", _) if !may_unwind(pair.source, function) => false,
        ("dead_on_unwind" | "dead_on_return", Place::Param(index)) => {
            is_subject
                && function.attrs.is_presplit_coroutine()
                    == pair.target.subject.attrs.is_presplit_coroutine()
                && users(pair.source, index) != users(pair.target, index)
        }
        // It lets a callee write its result in place, and not to a temporary.
        ("writable", Place::Param(index)) => {
            let calls = |side| {
                users(side, index)
                    .iter()
                    .filter(|user| user.1 == "call")
                    .count()
            };
            is_subject && calls(pair.target) > calls(pair.source)
        }
        _ => false,
    }
}

fn scoped_accesses(side: Side<'_>) -> usize {
    let all = side.run.iter().flat_map(|function| function.instructions());
    all.filter(|i| i.attachment("alias.scope").is_some())
        .count()
}

fn may_unwind(side: Side<'_>, function: &Function) -> bool {
    function.attrs.named("nounwind").is_none()
        && calls(function)
            .any(|call| !Callee::of(side.module, call).has(Place::Function, "nounwind"))
}

/// The stores and calls that use a parameter of the subject: the block of each, what it is, and
/// how many calls stand before it in the block.
fn users(side: Side<'_>, index: usize) -> Vec<(&Name, &'static str, usize)> {
    let function = side.subject;
    let Some(param) = function.params.get(index) else {
        return Vec::new();
    };
    let uses = Body::new(side.module, function).uses(param.id);
    let mut users = Vec::new();
    for block in &function.blocks {
        let mut calls = 0;
        for op in block.instructions.iter().map(|instruction| &instruction.op) {
            let callee = op.as_call().map(|call| Callee::of(side.module, call));
            let is_real_call = callee.is_some_and(|callee| !callee.is_intrinsic());
            let kind = match op {
                relive_ir::Op::Store { ptr, .. } if uses.includes(ptr) => Some("write"),
                _ if callee.is_none() || !op.operands().any(|operand| uses.includes(operand)) => {
                    None
                }
                _ if is_real_call => Some("call"),
                _ => Some("write"),
            };
            users.extend(kind.map(|kind| (&block.name, kind, calls)));
            calls += usize::from(is_real_call);
        }
    }
    users
}
