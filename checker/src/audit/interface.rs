//! How values pass between callers and callees, which the machine does not look at inside a run.

use relive_ir::world::{Opaque, Scope};
use relive_ir::{Attribute, Call, Function, Module, Name, Op, Type};
use rustc_hash::FxHashSet;

use super::promise::{Place, Promise, Signature};
use super::side::Performer;
use super::{Clear, Pair, Side, may_excuse, unverified};
use crate::Subject;
use crate::lockstep::Claim;

/// Callers must be able to call the target as they called the source.
pub(super) fn agrees(pair: Pair<'_>) -> Clear {
    match claim(pair).misled_caller() {
        // A search shows that they cannot.
        Some(_) => Ok(()),
        // Another processor may make the target wrong, which a proof minds, but never right.
        None => takes_the_same_calls(pair, &["target-cpu"]),
    }
}

pub(super) fn claim(pair: Pair<'_>) -> Claim<'_> {
    let [source, target] = [pair.source, pair.target].map(|side| Subject {
        module: side.module,
        function: side.subject,
    });
    Claim { source, target }
}

fn takes_the_same_calls(pair: Pair<'_>, ignored: &[&str]) -> Clear {
    let (old, new) = (pair.source.subject, pair.target.subject);
    let modules = [pair.source.module, pair.target.module];
    // A pass changes the convention of an internal function along with its calls, which are checked
    // in their turn.
    let is_private = || old.linkage.is_local() && !modules[1].address_is_taken(&new.name);
    if old.calling_convention != new.calling_convention && !is_private() {
        return Err("the two functions have different calling conventions".to_owned());
    }
    if !same_prototype(modules, old, new) {
        return Err("the two functions have different types".to_owned());
    }
    // The target may rely on less of its caller, and do more for it.
    let is_harmless = |promise: Promise<'_>, is_added: bool| {
        ignored.contains(&promise.attribute.name())
            || (is_extension(promise) && is_added == (promise.place == Place::Result))
    };
    let lost = unmatched(modules, old, new).find(|&it| !is_harmless(it, false));
    let added = || unmatched([modules[1], modules[0]], new, old).find(|&it| !is_harmless(it, true));
    match lost.or_else(added) {
        None => Ok(()),
        Some(promise) => Err(format!(
            "the two functions differ in {}, which their callers rely on",
            promise.entry()
        )),
    }
}

fn is_extension(promise: Promise<'_>) -> bool {
    ["zeroext", "signext"]
        .map(Attribute::keyword)
        .contains(promise.attribute)
}

/// The attributes that say how `own` passes values, or how its code is emitted, and that `other` lacks.
pub(super) fn unmatched<'a>(
    modules: [&'a Module; 2],
    own: &'a impl Signature,
    other: &'a impl Signature,
) -> impl Iterator<Item = Promise<'a>> {
    own.attributes().filter(move |promise| {
        let entry = promise.entry();
        let alignment = |holder: Option<&relive_ir::Attributes>| holder?.keyword("align").cloned();
        let is_matched = |theirs: &Attribute| match (promise.attribute, theirs) {
            (Attribute::ByVal(a), Attribute::ByVal(b)) => {
                let layout = |module: &Module, ty| (module.alloc_size(ty), module.abi_align(ty));
                let (stated, their_stated) = (
                    alignment(own.at(promise.place)),
                    alignment(other.at(promise.place)),
                );
                let (a, b) = (layout(modules[0], a), layout(modules[1], b));
                a.0 == b.0 && stated == their_stated && (stated.is_some() || a.1 == b.1)
            }
            (Attribute::InAlloca(a), Attribute::InAlloca(b)) => {
                modules[0].alloc_size(a) == modules[1].alloc_size(b)
            }
            // The size is a promise, which the machine checks.
            (Attribute::StructRet(_), Attribute::StructRet(_))
            | (Attribute::ByRef(_), Attribute::ByRef(_)) => true,
            (own, theirs) => own == theirs,
        };
        (entry.scope() == Some(Scope::Passing) || entry.opaque() == Some(Opaque::Setting))
            && !other
                .at(promise.place)
                .is_some_and(|list| list.iter().any(is_matched))
    })
}

fn same_prototype(modules: [&Module; 2], old: &Function, new: &Function) -> bool {
    let types = |function: &Function| {
        let params = function.params.iter().map(|param| param.ty.clone());
        Vec::from_iter(params.chain([function.return_type.clone()]))
    };
    old.varargs == new.varargs
        && same_types(modules, &types(old), &types(new), &mut FxHashSet::default())
}

/// Compares types by their structure. `seen` holds the named ones that have been compared.
fn same_types(
    modules: [&Module; 2],
    old: &[Type],
    new: &[Type],
    seen: &mut FxHashSet<(Name, Name)>,
) -> bool {
    use std::slice::from_ref;
    let same = |(old, new): (&Type, &Type)| {
        if let (Type::Named(a), Type::Named(b)) = (old, new)
            && !seen.insert((a.clone(), b.clone()))
        {
            return true;
        }
        match (modules[0].resolve(old), modules[1].resolve(new)) {
            (
                Type::Struct { fields: a, packed },
                Type::Struct {
                    fields: b,
                    packed: other,
                },
            ) => packed == other && same_types(modules, a, b, seen),
            (
                Type::Array { len, element: a },
                Type::Array {
                    len: other,
                    element: b,
                },
            ) => len == other && same_types(modules, from_ref(a), from_ref(b), seen),
            (old, new) => old == new,
        }
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

/// In a counterexample, a routine that the program defines may do as any other does.
pub(super) fn one_personality(pair: Pair<'_>) -> Clear {
    one_routine(pair, |name| !claim(pair).is_programs_own_routine(name))
}

/// The machine reads every landing pad in one way, which is right only if one routine reads them all.
fn one_routine(pair: Pair<'_>, counts: impl Fn(&Name) -> bool) -> Clear {
    let has_pad = |function: &&&Function| {
        function.ops().any(|op| {
            matches!(op, Op::LandingPad { .. } | Op::Resume { .. }) || op.is_funclet_pad()
        })
    };
    let with_pads = pair
        .source
        .run
        .iter()
        .chain(pair.target.run)
        .filter(has_pad);
    let routines: FxHashSet<_> = with_pads
        .filter_map(|function| function.personality.as_ref())
        .map(|routine| routine.as_global().ok_or(routine))
        .filter(|routine| routine.ok().is_none_or(&counts))
        .collect();
    match routines.len() {
        0 | 1 => Ok(()),
        _ => Err(
            "the landing pads have more than one personality routine, which is not modelled".into(),
        ),
    }
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    takes_the_same_calls(pair, &[])?;
    one_routine(pair, |_| true)?;
    super::symbols::kept_by_target(pair)?;
    no_new_setting(pair)?;
    match first_mismatch(pair.target, |caller, call| {
        mismatches_alike(pair, caller, call)
    }) {
        Some(mismatch) if !pair.is_identical() => unverified(mismatch),
        _ => Ok(()),
    }
}

/// Whether an event differs from its callee's declaration just in the convention, and the source has that
/// declaration too. The event that it is matched with then has the same fault.
fn mismatches_alike<'a>(pair: Pair<'a>, caller: &'a Function, call: &'a Call) -> bool {
    let clashes =
        |it: &&Function| it.is_declaration() && it.calling_convention != call.calling_convention;
    let Some(callee) = pair.target.callee(call).filter(clashes) else {
        return false;
    };
    let declared = pair.source.module.function(&callee.name);
    declared
        .is_some_and(|it| it.is_declaration() && it.calling_convention == callee.calling_convention)
        && matches!(pair.target.performer(caller, call), Performer::Environment)
        && !callee.has_library_prototype()
        && super::infer::Callee::of(pair.target.module, call).is_event()
}

/// A function that only the target has, or a call, may not ask for code of a kind that the source does not.
fn no_new_setting(pair: Pair<'_>) -> Clear {
    let (source, target) = (pair.source, pair.target);
    for function in target
        .run
        .iter()
        .filter(|it| pair.counterpart(it).is_none())
    {
        let is_new = |it: &Promise<'_>| !source.run.iter().any(|old| it.is_made_by(*old));
        if let Some(setting) = function.opaque(Opaque::Setting).find(is_new) {
            return unverified(format_args!("{setting}@{}", function.name));
        }
    }
    for (caller, call) in target.calls() {
        let is_new = |it: &Promise<'_>| !source.calls_like(call).any(|(_, old)| it.is_made_by(old));
        if let Some(setting) = call.opaque(Opaque::Setting).find(is_new) {
            return unverified(format_args!("{setting}a call in @{}", caller.name));
        }
    }
    Ok(())
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    first_mismatch(pair.source, |_, _| false).map_or(Ok(()), may_excuse)
}

/// A call that passes its values otherwise than its callee takes them.
fn first_mismatch<'a>(
    side: Side<'a>,
    is_excused: impl Fn(&'a Function, &'a Call) -> bool,
) -> Option<String> {
    side.calls().find_map(|(caller, call)| {
        let performer = side.performer(caller, call);
        let is_heap = matches!(performer, Performer::Heap(_));
        let callees = match performer {
            Performer::Intrinsic if call.calling_convention.is_none() => return None,
            Performer::Body(bodies) => bodies,
            _ => side.callee(call).into_iter().collect(),
        };
        callees.into_iter().find_map(|callee| {
            let what =
                mismatch(side, call, callee, is_heap).filter(|_| !is_excused(caller, call))?;
            Some(format!(
                "a mismatch in {what} between @{} and a call in @{}",
                callee.name, caller.name
            ))
        })
    })
}

fn mismatch(side: Side<'_>, call: &Call, callee: &Function, is_heap: bool) -> Option<String> {
    let is_direct = side.callee(call).is_some();
    // No call of the other side's vouches for one that is run, or that may be added.
    let stands_alone = is_heap
        || side.executed(&callee.name).is_some()
        || callee.attrs.has(&Attribute::Speculatable);
    if call.calling_convention != callee.calling_convention {
        // The machine checks the convention of a body.
        return callee
            .is_declaration()
            .then(|| "the calling convention".into());
    }
    if stands_alone && call.function_type() != callee.function_type() {
        // The machine refuses to enter a body with values of other widths.
        let sizes = |signature: relive_ir::FunctionType| {
            let types = signature.params.iter().chain([&signature.return_type]);
            Vec::from_iter(types.map(|ty| side.module.size_in_bits(ty)))
        };
        return (is_direct || sizes(call.function_type()) == sizes(callee.function_type()))
            .then(|| "the types".into());
    }
    let modules = [side.module; 2];
    let is_fixed = |it: &Promise<'_>| match it.place {
        Place::Function => false,
        Place::Result => true,
        Place::Param(index) => index < callee.params.len(),
    };
    // A direct call takes from its callee what it does not spell out.
    let missing = unmatched(modules, callee, call).filter(|it| !is_direct && is_fixed(it));
    // The engine compares what the two sides pass to the environment.
    let extra = unmatched(modules, call, callee).filter(|it| stands_alone && is_fixed(it));
    let is_idle = |it: &Promise<'_>| {
        is_extension(*it)
            && it.place != Place::Result
            && !callee
                .attributes()
                .any(|own| own.place == it.place && is_extension(own))
    };
    let first = extra.filter(|it| !is_idle(it)).chain(missing).next()?;
    Some(first.entry().to_string())
}
