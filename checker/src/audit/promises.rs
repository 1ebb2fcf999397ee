//! Attributes of the target, which block a proof unless they are shown to add no undefined behaviour.
//!
//! Usually the code is unchanged, and the source makes the promise in the same place. Otherwise it is cleared:
//!
//! - on any function that runs, if an inference on its body shows it;
//! - on the checked function, if the source makes it and any refinement must keep it, as with `willreturn`;
//! - on a parameter of a callee that runs, if every call passes what it asks for;
//! - on a call of the environment, if the callee declares it, or each call of the source's that could match makes
//!   it;
//! - on a call of an intrinsic or an allocator, if LLVM gives it to the intrinsic, or every such allocator keeps
//!   it.

use relive_ir::world::{Promise as Kind, Scope};
use relive_ir::{
    Attribute, Call, Captures, Coro, Function, HeapOperation, Instruction, Intrinsic, MemoryEffects,
};

use super::infer::{Callee, Evidence};
use super::promise::{Place, Promise, Signature};
use super::side::Performer;
use super::{Clear, Pair, Side, exclusive, library, symbols, unverified};

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    let target = pair.target;
    for function in target.definitions_called() {
        let broken = match target.executed(&function.name) {
            Some(_) => function
                .unmodelled()
                .find(|&it| !is_kept(pair, function, it)),
            None => not_kept_unopened(pair, function),
        };
        if let Some(promise) = broken {
            return unverified(format_args!("{promise}@{}", function.name));
        }
    }
    for (caller, call) in target.calls() {
        let performer = target.performer(caller, call);
        let is_broken =
            |&promise: &Promise<'_>| !is_kept_at(pair, caller, call, &performer, promise);
        if let Some(promise) = call.unmodelled().find(is_broken) {
            return unverified(format_args!("{promise}a call in @{}", caller.name));
        }
        if widens_writable(pair, caller, call) {
            return unverified(format_args!(
                "`writable` on more bytes at a call in @{}",
                caller.name
            ));
        }
        if let (Performer::Heap(operation), Some(callee)) = (&performer, target.callee(call))
            && !pair.is_unchanged
            && let Some(promise) = callee
                .unmodelled()
                .find(|&it| !library::keeps(operation, it))
        {
            return unverified(format_args!("{promise}@{}", callee.name));
        }
    }
    Ok(())
}

/// Of a body that is not run, the engine takes every attribute on trust.
fn not_kept_unopened<'a>(pair: Pair<'a>, function: &'a Function) -> Option<Promise<'a>> {
    let old = pair.counterpart(function);
    let executed = function
        .attributes()
        .filter(|it| it.entry().scope().is_some());
    function.unmodelled().chain(executed).find(|&promise| {
        !old.is_some_and(|old| promise.is_made_by(old))
            && (symbols::is_replaceable(function.linkage)
                || !pair.target.body(function).shows(promise))
    })
}

fn is_kept<'a>(pair: Pair<'a>, function: &'a Function, promise: Promise<'_>) -> bool {
    let target = pair.target;
    let is_made = |old: Option<&Function>| old.is_some_and(|old| promise.is_made_by(old));
    if promise.kind() == Some(Kind::MustProgress) {
        return true; // See `progress`.
    }
    if pair.is_unchanged && is_made(pair.counterpart(function)) && weighs_no_more(pair, promise) {
        return true;
    }
    let evidence = target.body(function).evidence(promise);
    if evidence == Evidence::Holds {
        return true;
    }
    if target.is_subject(function) {
        return is_made(Some(pair.source.subject))
            && follows_from_refinement(pair, promise, evidence);
    }
    match (promise.place, promise.kind()) {
        (Place::Function, Some(Kind::NoRecurse | Kind::Boundary))
            if pair.counterpart(function).is_none() =>
        {
            is_made(pair.coroutine_of(function))
        }
        (Place::Param(index), Some(Kind::NoAlias))
            if (pair.seen.clashing)
                .is_some_and(|it| !it.contains(&(function.name.clone(), index))) =>
        {
            true
        }
        (Place::Param(_), Some(_)) => is_kept_by_callers(target, function, promise),
        _ => false,
    }
}

/// Whether a promise that unchanged code has on both sides does no more harm in the target. Some give
/// poison, which a new `noundef` makes undefined, and `writable` grows with `dereferenceable`.
fn weighs_no_more(pair: Pair<'_>, promise: Promise<'_>) -> bool {
    use Kind::{DeadOnReturn, DeadOnUnwind, Initializes, Writable};
    fn asks_more(old: &impl Signature, new: &impl Signature) -> bool {
        new.attributes().any(|it| {
            (*it.attribute == Attribute::NoUndef || it.attribute.implies_dereferenceable())
                && !it.is_made_by(old)
        })
    }
    let is_stricter = |(old, new): (&Instruction, &Instruction)| {
        let is_added = |kind| new.attachment(kind).is_some() && old.attachment(kind).is_none();
        let calls = old.op.as_call().zip(new.op.as_call());
        ["noundef", "dereferenceable", "dereferenceable_or_null"]
            .into_iter()
            .any(is_added)
            || calls.is_some_and(|(old, new)| asks_more(old, new))
    };
    !matches!(
        promise.kind(),
        Some(DeadOnReturn | DeadOnUnwind | Initializes | Writable)
    ) || pair.all_alike(|old, new| {
        !asks_more(old, new) && !old.instructions().zip(new.instructions()).any(is_stricter)
    })
}

/// Whether `writable` covers more of an argument than at a call of the source's that `call` may stand for.
fn widens_writable<'a>(pair: Pair<'a>, caller: &'a Function, call: &'a Call) -> bool {
    let (source, target) = (pair.source, pair.target);
    (0..call.args.len()).any(|index| {
        let promised = |side: Side<'a>, call| {
            let attributes = Callee::of(side.module, call).at(Place::Param(index));
            Some(attributes).filter(|it| it.has(&Attribute::Writable))
        };
        let Some(new) = promised(target, call) else {
            return false;
        };
        let (own, body) = (source.body(source.subject), target.body(caller));
        let calls = source.calls().map(|(_, old)| old);
        calls
            .filter(|old| old.callee_name() == call.callee_name())
            .filter_map(|old| promised(source, old))
            .any(|old| own.writable_size(&old) < body.writable_size(&new))
            && !body.is_writable(call, index)
    })
}

/// Whether a target that refines the source must keep a promise that the source's subject keeps.
fn follows_from_refinement(pair: Pair<'_>, promise: Promise<'_>, evidence: Evidence) -> bool {
    let (source, target) = (pair.source, pair.target);
    let is_noalias = (source.subject.at(promise.place))
        .is_some_and(|attributes| attributes.has(&Attribute::NoAlias));
    let Some(kind) = promise.kind() else {
        return promise.entry().scope() == Some(Scope::Allocators);
    };
    match kind {
        // The environment sees whether these are kept, or they bind only the caller.
        Kind::Boundary
        | Kind::WillReturn
        | Kind::MustProgress
        | Kind::Speculatable
        | Kind::NoFree
        | Kind::NoSync
        | Kind::NoCallback => true,
        // It covers as many bytes as the attributes beside it say.
        Kind::Writable => {
            let size = |side: Side<'_>| {
                let attributes = side.subject.at(promise.place)?;
                Some(side.body(side.subject).writable_size(attributes))
            };
            size(target) <= size(source)
        }
        Kind::NoAlias => true, // See `exclusive`.
        Kind::NoRecurse => !target.body(target.subject).is_on_a_call_cycle(),
        Kind::DeadOnUnwind | Kind::DeadOnReturn => {
            is_noalias || exclusive::poisons_no_more(pair, promise.place)
        }
        // Callees do the same on both sides. Only `noalias` makes the engine tell which of two equal
        // pointers they get.
        Kind::Memory | Kind::Captures => {
            evidence == Evidence::UpToCallees
                && (promise.place == Place::Function || is_noalias)
                && target.run.len() == 1
                && !may_add_a_reading_call(target)
        }
        Kind::Initializes => false,
    }
}

/// A proof matches each call of the environment with one of the source's, unless it is `speculatable`.
pub(super) fn may_add_a_reading_call(side: Side<'_>) -> bool {
    let mut callees = side.calls().map(|(_, call)| Callee::of(side.module, call));
    callees.any(|it| it.promises(Kind::Speculatable) && it.effects() != MemoryEffects::NONE)
}

/// Whether every call of `function` passes what a promise on one of its parameters asks for.
pub(super) fn is_kept_by_callers(
    side: Side<'_>,
    function: &Function,
    promise: Promise<'_>,
) -> bool {
    side.holds_of_each_call(function, |caller, call| {
        is_kept_by_caller(side, caller, call, promise)
    })
}

/// Whether `call` passes what a promise on one of its arguments asks for.
pub(super) fn is_kept_by_caller<'a>(
    side: Side<'a>,
    caller: &'a Function,
    call: &'a Call,
    promise: Promise<'_>,
) -> bool {
    let Place::Param(index) = promise.place else {
        return false;
    };
    let Some(argument) = call.args.get(index).map(|argument| &argument.operand) else {
        return false;
    };
    match promise.kind() {
        Some(Kind::NoAlias) => side.body(caller).passes_exclusively(call, index),
        Some(Kind::Writable) => side.body(caller).is_writable(call, index),
        Some(Kind::DeadOnUnwind) => {
            !Callee::of(side.module, call).may_unwind()
                || exclusive::dies_on_unwinding(side, caller, call, argument)
        }
        _ => false,
    }
}

fn is_kept_at<'a>(
    pair: Pair<'a>,
    caller: &'a Function,
    call: &'a Call,
    performer: &Performer<'a>,
    promise: Promise<'_>,
) -> bool {
    let target = pair.target;
    let callee = Callee::of(target.module, call);
    let was_made = |old: &Call| promise.is_made_by(old) && weighs_no_more(pair, promise);
    if callee.declares(promise) || pair.same_call(caller, call).is_some_and(was_made) {
        return true;
    }
    let by_environment = || {
        (callee.is_event() && binds_environment(promise))
            || is_made_by_all_alike(pair, call, promise)
    };
    match performer {
        // Coroutines.rst writes it so: the frame's memory is reached through the handle from there on.
        Performer::Intrinsic => {
            Intrinsic::called_by(call) == Some(Intrinsic::Coro(Coro::Begin))
                && (promise.place, promise.kind()) == (Place::Result, Some(Kind::NoAlias))
        }
        Performer::Heap(operation) => {
            library::keeps(operation, promise)
                || is_made_by_all_allocations(pair, operation, promise)
        }
        Performer::Environment => {
            by_environment() || is_kept_by_caller(target, caller, call, promise)
        }
        Performer::Body(bodies) => {
            is_kept_by_caller(target, caller, call, promise)
                || (bodies.iter().all(|body| target.body(body).shows(promise))
                    && (target.callee(call).is_some() || by_environment()))
        }
    }
}

/// A proof matches each allocation with one of the source's, which then breaks the same promise about memory.
fn is_made_by_all_allocations(
    pair: Pair<'_>,
    operation: &HeapOperation,
    promise: Promise<'_>,
) -> bool {
    let allocates = |it: &HeapOperation| matches!(it, HeapOperation::Allocate(_));
    let mut calls = pair.source.calls().filter(|&(caller, call)| {
        matches!(pair.source.performer(caller, call), Performer::Heap(it) if allocates(&it))
    });
    allocates(operation)
        && (promise.place, promise.kind()) == (Place::Function, Some(Kind::Memory))
        && calls.all(|(_, old)| promise.is_made_by(old))
}

/// Whether the engine compares this promise when it matches two events.
fn binds_environment(promise: Promise<'_>) -> bool {
    match (promise.kind(), promise.place) {
        (Some(Kind::Memory), _) => {
            !promise.names_target_memory() && promise.effects().errnomem == promise.effects().other
        }
        (Some(Kind::Captures), _) => promise.captures() == Captures::NONE,
        (Some(Kind::WillReturn), _) | (Some(Kind::NoAlias), Place::Result) => true,
        _ => false,
    }
}

/// Whether each call of the source's that a proof could match with `call` makes the promise.
fn is_made_by_all_alike(pair: Pair<'_>, call: &Call, promise: Promise<'_>) -> bool {
    let source = pair.source;
    let named = |call: &Call, side: Side<'_>| side.callee(call).map(|callee| callee.name.clone());
    // An indirect call may reach any function.
    let name = named(call, pair.target);
    let may_match = |old: &&Call| {
        let old_name = named(old, source);
        old.arity() == call.arity()
            && !Callee::of(source.module, old).is_intrinsic()
            && (old_name == name
                || old_name.is_none()
                    && name
                        .as_ref()
                        .is_some_and(|it| source.addressed.contains(&it))
                || name.is_none()
                    && old_name
                        .as_ref()
                        .is_some_and(|it| pair.target.addressed.contains(&it)))
    };
    let mut alike = source
        .calls()
        .map(|(_, old)| old)
        .filter(may_match)
        .peekable();
    promise.entry().opaque() != Some(relive_ir::world::Opaque::Unknown)
        && alike.peek().is_some()
        && alike.all(|old| promise.is_among(&Callee::of(source.module, old).at(promise.place)))
}
