//! Library functions, of which passes know more than the engine's environment does.

use relive_ir::world::library::Routine;
use relive_ir::world::{Promise as Kind, Scope};
use relive_ir::{
    Access, AllocationFailure, Attribute, Call, Coro, Family, Function, HeapOperation, Intrinsic,
    Module, Name, Op, Ordering,
};
use relive_spec::machine::is_as_strong;

use super::infer::Callee;
use super::promise::{Place, Promise, Signature};
use super::{Clear, Pair, Seen, Side, unverified};
use crate::Subject;
use crate::setting::{has_noalias_parameter, kept_routines, routines};

const TERMINATE: &str = "_ZSt9terminatev";

/// Whether every allocator that carries out `operation` keeps this promise.
pub(super) fn keeps(operation: &HeapOperation, promise: Promise<'_>) -> bool {
    let frees = matches!(operation, HeapOperation::Free(_));
    let throws =
        matches!(operation, HeapOperation::Allocate(it) if it.failure == AllocationFailure::Unwind);
    match (promise.kind(), promise.place) {
        (Some(Kind::Memory), Place::Function) => {
            let effects = promise.effects();
            effects.inaccessiblemem == Access::ReadWrite
                && (!frees || effects.argmem == Access::ReadWrite)
        }
        (Some(Kind::NoFree), _) => !frees,
        (Some(Kind::NoAlias), place) => place == Place::Result,
        (Some(Kind::Captures | Kind::WillReturn | Kind::MustProgress | Kind::NoCallback), _) => {
            true
        }
        (Some(_), _) => false,
        (None, place) => match promise.attribute {
            Attribute::NoUndef => true,
            Attribute::NoUnwind => !throws,
            Attribute::NonNull => throws && place == Place::Result,
            _ => {
                promise.entry().scope() == Some(Scope::Allocators) && describes(operation, promise)
            }
        },
    }
}

/// Whether an attribute of allocators says what `operation` does.
fn describes(operation: &HeapOperation, promise: Promise<'_>) -> bool {
    let (name, value) = match promise.attribute {
        Attribute::Other { name, args: value } | Attribute::String { key: name, value } => {
            (name.as_str(), value.as_deref().unwrap_or_default())
        }
        _ => return false,
    };
    let mut words = value.split(',').map(|word| word.trim_matches([' ', '"']));
    match (name, operation) {
        ("alloc-family", HeapOperation::Allocate(it)) => Family::named(value) == it.family,
        ("alloc-family", HeapOperation::Free(it)) => Family::named(value) == it.family,
        ("allockind", HeapOperation::Free(_)) => words.eq(["free"]),
        ("allockind", HeapOperation::Allocate(it)) => words.all(|word| match word {
            "zeroed" => it.zeroed,
            "uninitialized" => !it.zeroed,
            "aligned" => it.alignment.is_some(),
            _ => word == "alloc",
        }),
        ("allocsize", HeapOperation::Allocate(it)) => {
            let factors = [it.size].into_iter().chain(it.count);
            words.map(|word| word.parse().ok()).eq(factors.map(Some))
        }
        ("allocalign", HeapOperation::Allocate(it)) => {
            it.alignment.map(Place::Param) == Some(promise.place)
        }
        ("allocptr", HeapOperation::Free(it)) => promise.place == Place::Param(it.pointer),
        _ => false,
    }
}

/// Whether a declaration's other attributes, or the C++ runtime, make this promise already.
fn is_implied(function: &Function, promise: Promise<'_>) -> bool {
    let (attrs, effects) = (&function.attrs, function.attrs.memory_effects());
    let is_runtime = |name: &str| {
        function.name == name && function.has_library_prototype() && !function.disowns_library()
    };
    promise.place == Place::Function
        && match promise.attribute {
            Attribute::MustProgress => attrs.has(&Attribute::WillReturn),
            Attribute::NoFree => !effects.anywhere().writes() || is_runtime(TERMINATE),
            Attribute::NoSync => {
                effects.anywhere() == Access::None && attrs.named("convergent").is_none()
            }
            Attribute::NoReturn => is_runtime(TERMINATE) || is_runtime("__cxa_throw"),
            _ => false,
        }
}

/// Whether the declaration `function` keeps a promise that InferFunctionAttrs may add to it.
pub(crate) fn declaration_keeps(
    module: &Module,
    function: &Function,
    promise: Promise<'_>,
) -> bool {
    let arguments = function
        .params
        .iter()
        .map(|param| function.operand(param.id));
    let callee = relive_ir::Operand::global(function.name.clone());
    let call = Call::new(function.return_type.clone(), callee, arguments);
    let operation = module
        .heap_operation_by_name(&call)
        .filter(|_| !function.disowns_library());
    let is_guaranteed = module
        .guarantees(function)
        .is_some_and(|it| match promise.place {
            Place::Function => it.of_function(promise.attribute),
            Place::Result => it.of_result(promise.attribute),
            Place::Param(index) => it.of_param(index, promise.attribute),
        });
    is_guaranteed
        || is_implied(function, promise)
        || operation.is_some_and(|operation| keeps(&operation, promise))
}

pub(super) fn has_coroutines(side: Side<'_>) -> bool {
    side.calls()
        .any(|(_, call)| matches!(Intrinsic::called_by(call), Some(Intrinsic::Coro(_))))
}

/// Whether the machine may take `call` for the allocation of a frame, although it is not a builtin.
pub(super) fn may_make_a_frame(pair: Pair<'_>, call: &Call) -> bool {
    let promised = |side: Side<'_>| {
        let attributes = side.calls_like(call).flat_map(|(_, it)| &*it.return_attrs);
        let sizes = attributes.filter_map(|it| match it {
            Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size) => {
                Some(*size)
            }
            _ => None,
        });
        sizes.max()
    };
    pair.source.module.heap_operation_by_name(call).is_some()
        && has_coroutines(pair.source)
        && promised(pair.target) <= promised(pair.source)
}

/// Passes know no more of `__cxa_throw` and `std::terminate` than that they do not return.
fn says_all_that_is_known(side: Side<'_>, call: &Call) -> bool {
    let callee = Callee::of(side.module, call);
    let terminates = call.callee_name().is_some_and(|it| *it == TERMINATE);
    (callee.may_unwind() || terminates) && callee.at(Place::Function).has(&Attribute::NoReturn)
}

/// How a call of a library function is taken. Allocators are executed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taken {
    /// As a routine, which is executed too.
    Routine,
    /// As a builtin that is not modelled.
    Builtin,
    /// As any other function of the environment's.
    Plain,
}

fn library_calls<'a>(side: Side<'a>, ways: &[Taken]) -> Vec<&'a Name> {
    let taken = |caller, call| match side.module.calls_builtin(caller, call) {
        true if side.module.routine(caller, call).is_some() => Taken::Routine,
        true => Taken::Builtin,
        false => Taken::Plain,
    };
    let is_library = |&(caller, call): &(&'a Function, &'a Call)| {
        side.callee(call)
            .is_some_and(|it| it.is_declaration() && it.has_library_prototype())
            && side.module.heap_operation_by_name(call).is_none()
            && ways.contains(&taken(caller, call))
            && !says_all_that_is_known(side, call)
    };
    side.calls()
        .filter(is_library)
        .filter_map(|(_, call)| call.callee_name())
        .collect()
}

/// A function that one side calls as a builtin, and the other as any function.
fn builtin_on_one_side<'a>(builtin: Side<'a>, plain: Side<'a>) -> Option<&'a Name> {
    let builtins = library_calls(builtin, &[Taken::Routine, Taken::Builtin]);
    let mut others = library_calls(plain, &[Taken::Plain]).into_iter();
    others.find(|name| builtins.contains(name))
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    // A call that becomes one of a builtin promises that the callee is the standard one.
    if let Some(name) = builtin_on_one_side(pair.target, pair.source)
        && !pair.is_identical()
    {
        return Err(format!(
            "the target takes @{name} for the library function and the source may not, which is not modelled"
        ));
    }
    // A stronger ordering refines a weaker one only where the function may synchronise at all.
    let orders = |ordering| !is_as_strong(Ordering::Monotonic, ordering);
    let is_strong = |op: &Op| match op {
        Op::Fence { atomic } => atomic.scope.as_deref() != Some("singlethread"),
        Op::CmpXchg(it) => orders(it.atomic.ordering) || orders(it.failure),
        _ => op
            .memory_access()
            .and_then(|it| it.ordering)
            .is_some_and(orders),
    };
    if pair.target.subject.attrs.has(&Attribute::NoSync)
        && !pair.is_unchanged
        && pair.target.instructions().any(|(_, it)| is_strong(&it.op))
    {
        return unverified(format_args!("`nosync` on @{}", pair.target.subject.name));
    }
    // What a routine accesses is seen only as it runs.
    let [source, target] = [pair.source, pair.target].map(|side| Subject {
        module: side.module,
        function: side.subject,
    });
    if pair.is_unchanged || pair.seen.adds_no_access || !has_noalias_parameter(source) {
        return Ok(());
    }
    let kept = kept_routines(source, target);
    let is_run = |(name, _, routine): &(&Name, _, Routine)| {
        !kept.contains(*name) && !matches!(routine, Routine::Integer(_))
    };
    match routines(target).into_iter().find(is_run) {
        Some((name, ..)) => unverified(format_args!("`noalias` beside a changed call of @{name}")),
        None => Ok(()),
    }
}

/// The machine reads a declaration's name and value attributes only at the calls that name it.
fn declaration_called_by_pointer<'a>(side: Side<'a>, seen: Seen<'_>) -> Option<&'a Name> {
    let is_indirect = |call: &Call| {
        side.callee(call).is_none()
            || matches!(
                Intrinsic::called_by(call),
                Some(Intrinsic::Coro(Coro::AwaitSuspend { .. }))
            )
    };
    let says_more = |it: &Function| {
        let mut lists = it
            .params
            .iter()
            .map(|param| &param.attrs)
            .chain([&it.return_attrs]);
        it.is_declaration() && (it.has_library_prototype() || lists.any(|list| !list.is_empty()))
    };
    let mut addressed = side
        .addressed
        .iter()
        .copied()
        .filter(|it| seen.may_have(it));
    let found = addressed.find(|name| side.module.function(name).is_some_and(says_more));
    found.filter(|_| side.calls().any(|(_, call)| is_indirect(call)))
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    if let Some(name) = [pair.source, pair.target]
        .into_iter()
        .find_map(|side| declaration_called_by_pointer(side, pair.seen))
    {
        return Err(format!(
            "what is known of @{name} is not modelled at a call through a pointer, and may excuse the counterexample"
        ));
    }
    let (source, target) = (pair.source, pair.target);
    // LLVM may drop a call of any allocator, so whether it may add one is open too.
    let is_new_allocator = |it: &&Function| {
        let is_called = source
            .calls()
            .any(|(_, call)| call.callee_name() == Some(&it.name));
        it.is_declaration() && it.attrs.keyword("allockind").is_some() && !is_called
    };
    let others = target
        .calls()
        .filter(|(caller, call)| target.module.heap_operation(caller, call).is_none());
    let others = others.filter(|(caller, call)| target.module.routine(caller, call).is_none());
    if let Some(it) = others
        .filter_map(|(_, call)| target.callee(call))
        .find(is_new_allocator)
    {
        return Err(format!(
            "the target adds a call of the allocator @{}, which is not modelled",
            it.name
        ));
    }
    let has_gained = |name: &&Name| {
        let [old, new] = [source, target].map(|side| side.module.function(name));
        old.zip(new).is_some_and(|(old, new)| {
            new.attributes()
                .any(|it| !it.entry().is_hint() && !it.is_made_by(old))
        })
    };
    let mut unmodelled = [source, target]
        .into_iter()
        .flat_map(|it| library_calls(it, &[Taken::Builtin]));
    let doubtful = unmodelled
        .next()
        .or_else(|| builtin_on_one_side(source, target))
        .or_else(|| builtin_on_one_side(target, source))
        .or_else(|| {
            library_calls(target, &[Taken::Plain])
                .into_iter()
                .find(has_gained)
        });
    match doubtful {
        None => Ok(()),
        Some(name) => Err(format!(
            "the library function @{name} is not modelled, and what it does may excuse the counterexample"
        )),
    }
}
