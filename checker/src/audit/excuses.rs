//! Attributes of the source that could make it undefined on a counterexample, or let a pass drop
//! the effect that the counterexample shows.
//!
//! Passes also know things that the environment does not. So the audit as a whole lets no refutation stand if:
//!
//! - the code calls a builtin that `TargetLibraryInfo` knows, and that is not carried out, nor allocates, nor only
//!   throws;
//! - a call through a pointer may reach such a function, or a declaration with attributes on its values;
//! - the source uses an internal variable that the module writes, and whose address never leaves it;
//! - the target removes or changes a variable that the source uses, beyond what `symbols` allows, or drops or adds
//!   a callee's body;
//! - a callee that only reads an uncaptured argument gets a local in the source, and something else in the target.

use relive_ir::world::{Promise as Kind, Scope};
use relive_ir::{Access, Attribute, Call, CaptureSet, Captures, Function, Name};

use super::infer::{Callee, Evidence, Object};
use super::promise::{Place, Promise, Signature};
use super::promises::{is_kept_by_caller, is_kept_by_callers};
use super::side::Performer;
use super::{Clear, Pair, Side, library, may_excuse};

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    let source = pair.source;
    for &function in source.run {
        if let Some(promise) = function
            .unmodelled()
            .find(|&it| excuses(pair, function, it))
        {
            return may_excuse(format_args!("{promise}@{}", function.name));
        }
    }
    if let Some(name) = [source, pair.target]
        .into_iter()
        .find_map(speculatable_but_unsafe)
    {
        return may_excuse(format_args!("`speculatable` on @{name}"));
    }
    for (caller, call) in source.calls() {
        // All that such a call says is checked as it runs, or true of the function.
        if source.module.routine(caller, call).is_some() {
            continue;
        }
        let performer = source.performer(caller, call);
        let excuses = |&promise: &Promise<'_>| excuses_at(pair, caller, call, &performer, promise);
        if let Some(promise) = call.unmodelled().find(excuses) {
            return may_excuse(format_args!("{promise}a call in @{}", caller.name));
        }
        if matches!(performer, Performer::Intrinsic) {
            continue;
        }
        if let Some(promise) = call.attributes().find(|&it| is_dropped(pair, call, it)) {
            return may_excuse(format_args!("{promise}a call in @{}", caller.name));
        }
        if let Some(callee) = source.callee(call)
            && source.executed(&callee.name).is_none()
        {
            let new = pair.target.module.function(&callee.name);
            let is_lost =
                |it: &Promise<'_>| is_promise(*it) && new.is_some_and(|new| !it.is_made_by(new));
            if let Some(promise) =
                (callee.unmodelled().find(excuses)).or(callee.attributes().find(is_lost))
            {
                return may_excuse(format_args!("{promise}@{}", callee.name));
            }
            no_copy_is_passed_over(pair, caller, call)?;
        }
    }
    Ok(())
}

/// A `speculatable` callee whose other attributes let the environment of a counterexample do more than
/// give a result, or give one that is undefined or a new allocation.
fn speculatable_but_unsafe(side: Side<'_>) -> Option<&Name> {
    side.calls().find_map(|(caller, call)| {
        let callee = Callee::of(side.module, call);
        let is_strict = |it: &Attribute| {
            matches!(it, Attribute::NoUndef | Attribute::NoAlias) || it.implies_dereferenceable()
        };
        let function = side
            .callee(call)
            .filter(|_| callee.promises(Kind::Speculatable))?;
        let is_safe = callee.only_reads()
            && callee.promises(Kind::WillReturn)
            && !callee.may_unwind()
            && !function.return_attrs.iter().any(is_strict);
        (!is_safe && matches!(side.performer(caller, call), Performer::Environment))
            .then_some(&function.name)
    })
}

/// Whether a call may write, and so free, an allocation that it does not capture. No other thread
/// can know of that one.
fn may_borrow_an_allocation(source: Side<'_>, callee: Callee<'_>) -> bool {
    let is_borrowed = |index: usize| {
        callee.call.args[index].operand.ty.is_ptr()
            && callee.access(index).writes()
            && callee.captures(index) == Captures::NONE
    };
    let allocates = |(caller, call)| {
        Callee::of(source.module, call)
            .at(Place::Result)
            .has(&Attribute::NoAlias)
            || matches!(source.performer(caller, call), Performer::Heap(_))
    };
    let mut params = source.subject.params.iter();
    !callee.promises(Kind::NoSync)
        && (0..callee.call.args.len()).any(is_borrowed)
        && (params.any(|it| it.attrs.has(&Attribute::NoAlias)) || source.calls().any(allocates))
}

/// Whether an attribute of a function that is run may be broken, or hide what the function does.
fn excuses<'a>(pair: Pair<'a>, function: &'a Function, promise: Promise<'_>) -> bool {
    let (source, body) = (pair.source, pair.source.body(function));
    let is_subject = source.is_subject(function);
    let Some(kind) = promise.kind() else {
        return true;
    };
    match (kind, promise.place) {
        // The engine knows where the source may spin.
        (Kind::MustProgress, _) => false,
        _ if is_executed(promise) || body.shows(promise) => false,
        (Kind::Writable, _) if pair.seen.shows_other_value => {
            !is_subject && !is_given_what_takes_stores(source, function, promise)
        }
        // It would take a store to those bytes for one that may race.
        (Kind::Writable, Place::Param(index)) if is_subject => {
            !function.params[index].attrs.has(&Attribute::NoAlias)
                && writes_through(pair.target, index)
        }
        _ => is_subject || !is_kept_by_callers(source, function, promise),
    }
}

/// Whether a counterexample's source keeps this promise, where it is made of a body that is run.
fn is_executed(promise: Promise<'_>) -> bool {
    match promise.kind() {
        Some(Kind::Memory) => !promise.names_target_memory(),
        Some(Kind::NoAlias) => promise.place != Place::Result,
        Some(
            Kind::Captures
            | Kind::Initializes
            | Kind::NoFree
            | Kind::NoSync
            | Kind::NoRecurse
            | Kind::WillReturn
            | Kind::DeadOnUnwind
            | Kind::DeadOnReturn,
        ) => true,
        // It has no effect on a function of the module.
        Some(Kind::NoCallback) => true,
        Some(Kind::MustProgress | Kind::Speculatable | Kind::Writable | Kind::Boundary) | None => {
            false
        }
    }
}

/// Whether anything that the engine runs may write through this parameter of the subject.
fn writes_through(side: Side<'_>, index: usize) -> bool {
    let param = side.subject.params.get(index);
    param.is_some_and(|it| {
        side.body(side.subject).uses(it.id).within(Access::Read) != Evidence::Holds
    })
}

fn excuses_at<'a>(
    pair: Pair<'a>,
    caller: &'a Function,
    call: &'a Call,
    performer: &Performer<'a>,
    promise: Promise<'_>,
) -> bool {
    // It says when an elided frame ends, and the machine ends it then.
    if promise.attribute.name() == relive_spec::machine::ELIDE_SAFE {
        return false;
    }
    let source = pair.source;
    let callee = Callee::of(source.module, call);
    let by_environment = || !is_obeyed(source, callee, promise);
    match performer {
        Performer::Intrinsic => {
            !callee.declares(promise)
                && (promise.place, promise.kind()) != (Place::Result, Some(Kind::NoAlias))
        }
        Performer::Heap(operation) => !library::keeps(operation, promise),
        _ if is_kept_by_caller(source, caller, call, promise) => false,
        _ if is_moot(pair, caller, call, performer, promise) => false,
        Performer::Environment if promise.entry().scope() == Some(Scope::Allocators) => {
            !library::may_make_a_frame(pair, call)
        }
        Performer::Environment => by_environment(),
        Performer::Body(bodies) => {
            let is_doubtful = |body: &&'a Function| {
                !is_executed(promise)
                    && !promise.is_made_by(*body)
                    && !source.body(body).shows(promise)
            };
            bodies.iter().any(is_doubtful) || (source.callee(call).is_none() && by_environment())
        }
    }
}

/// Whether a promise about an argument speaks of what does not happen in the counterexample.
fn is_moot<'a>(
    pair: Pair<'a>,
    caller: &'a Function,
    call: &'a Call,
    performer: &Performer<'a>,
    promise: Promise<'_>,
) -> bool {
    match (promise.kind(), promise.place) {
        (Some(Kind::DeadOnUnwind), _) => {
            pair.seen.throws_nothing && matches!(performer, Performer::Environment)
        }
        (Some(Kind::Writable), Place::Param(index)) if pair.seen.shows_other_value => {
            takes_stores(pair.source, caller, call, index)
        }
        _ => false,
    }
}

fn takes_stores<'a>(side: Side<'a>, caller: &'a Function, call: &'a Call, index: usize) -> bool {
    let attributes = Callee::of(side.module, call).at(Place::Param(index));
    (call.arg(index)).is_some_and(|it| side.body(caller).takes_stores(call, it, &attributes))
}

/// The machine does not hold the store that `writable` stands for to a caller's `readonly` or `memory`.
fn is_given_what_takes_stores(side: Side<'_>, function: &Function, promise: Promise<'_>) -> bool {
    let Place::Param(index) = promise.place else {
        return false;
    };
    side.holds_of_each_call(function, |caller, call| {
        takes_stores(side, caller, call, index)
    })
}

/// Whether the environment of a counterexample keeps this promise.
fn is_obeyed(source: Side<'_>, callee: Callee<'_>, promise: Promise<'_>) -> bool {
    let Some(kind) = promise.kind() else {
        return false;
    };
    match (kind, promise.place) {
        // It takes all memory for `errno`.
        (Kind::Memory, _) => promise.effects().other_or_errno() == promise.effects().other,
        // It keeps all of a pointer or none of it.
        (Kind::Captures, _) => [Captures::NONE, Captures::ALL].contains(&promise.captures()),
        (Kind::NoAlias, place) => place == Place::Result,
        // Without `nosync`, another thread may free on the callee's behalf.
        (Kind::NoFree, Place::Function) => !may_borrow_an_allocation(source, callee),
        (Kind::NoFree, _) => callee.only_reads(),
        (Kind::NoSync | Kind::WillReturn | Kind::Speculatable | Kind::NoRecurse, _) => true,
        (Kind::MustProgress, _) => callee.promises(Kind::WillReturn) || callee.is_event(),
        (Kind::NoCallback, _) => !library::has_coroutines(source),
        (
            Kind::Initializes
            | Kind::Writable
            | Kind::DeadOnUnwind
            | Kind::DeadOnReturn
            | Kind::Boundary,
            _,
        ) => false,
    }
}

fn is_promise(promise: Promise<'_>) -> bool {
    promise.kind().is_some()
        || matches!(
            promise.attribute,
            Attribute::NoUnwind | Attribute::NoReturn | Attribute::Returned
        )
}

/// Whether a call has lost this promise. That is always legal, but it frees the target's environment
/// to do what the source's may not.
fn is_dropped(pair: Pair<'_>, call: &Call, promise: Promise<'_>) -> bool {
    let is_run = call
        .callee_name()
        .is_some_and(|name| pair.source.executed(name).is_some());
    if !is_promise(promise) || is_run {
        return false;
    }
    let with_and_without = |side: Side<'_>| {
        let alike = side.calls_like(call);
        alike.fold((0, 0), |(with, without), (_, other)| {
            match promise.is_among(&Callee::of(side.module, other).at(promise.place)) {
                true => (with + 1, without),
                false => (with, without + 1),
            }
        })
    };
    let (old, new) = (with_and_without(pair.source), with_and_without(pair.target));
    new.0 < old.0 && new.1 > old.1
}

/// A callee that only reads an argument, and does not look at its address, cannot tell a local copy from
/// the original. The engine's environment may.
fn no_copy_is_passed_over<'a>(pair: Pair<'a>, caller: &'a Function, call: &'a Call) -> Clear {
    let callee = Callee::of(pair.source.module, call);
    let is_local = |side: Side<'a>, caller, call: &'a Call, index: usize| {
        let body = side.body(caller);
        Some(
            body.objects(call.arg(index)?)
                .all(|it| it == Object::Alloca),
        )
    };
    for (index, argument) in call.args.iter().enumerate() {
        let is_blind = argument.operand.ty.is_ptr()
            && callee.access(index) == Access::Read
            && callee.at(Place::Param(index)).captures().other == CaptureSet::NONE;
        let mut alike = pair.target.calls_like(call);
        if is_blind
            && is_local(pair.source, caller, call, index) == Some(true)
            && alike.any(|(caller, new)| is_local(pair.target, caller, new, index) == Some(false))
        {
            return Err(format!(
                "a call in @{} only reads a local that the target does not pass, and whether its callee can tell is not modelled",
                caller.name
            ));
        }
    }
    Ok(())
}
