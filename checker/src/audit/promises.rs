//! Attributes of the target, which block a proof unless they are shown to add no undefined behaviour.

use relive_ir::{Call, Function};

use super::infer::{Body, Callee, Evidence};
use super::promise::{Nature, Place, Promise, Signature};
use super::{Clear, Pair, Side, calls, same_code};

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    for function in trusted_definitions(pair.target) {
        let is_executed = pair.target.executed(&function.name).is_some();
        let old = pair.counterpart(function);
        // Elsewhere the engine takes attributes on trust, even those that it checks when it executes.
        let is_checked = |promise: &Promise<'_>| match is_executed {
            true => promise.nature() == Nature::Modelled,
            false => old.is_some_and(|old| promise.is_made_by(old)),
        };
        let mut promises = function.promises().filter(|promise| !is_checked(promise));
        if let Some(promise) = promises.find(|&promise| !is_kept(pair, function, promise)) {
            return Err(unverified(promise, &format!("@{}", function.name)));
        }
    }
    for (caller, call) in pair.target.calls() {
        if let Some(promise) = call
            .unmodelled()
            .find(|&promise| !is_kept_at(pair, caller, call, promise))
        {
            return Err(unverified(promise, &format!("a call in @{}", caller.name)));
        }
        exclusive_arguments(pair, caller, call)?;
    }
    Ok(())
}

fn unverified(promise: Promise<'_>, holder: &str) -> String {
    format!("{promise}{holder} in the target is not modelled, and could not be shown to hold")
}

/// The executed functions, and the definitions on whose attributes those of the former may rest.
fn trusted_definitions(side: Side<'_>) -> Vec<&Function> {
    let mut found = side.run.to_vec();
    let mut next = 0;
    while let Some(function) = found.get(next) {
        next += 1;
        for callee in calls(function).filter_map(|call| side.module.function(call.callee_name()?)) {
            if !callee.is_declaration() && !found.iter().any(|f| std::ptr::eq(*f, callee)) {
                found.push(callee);
            }
        }
    }
    found
}

fn is_kept(pair: Pair<'_>, function: &Function, promise: Promise<'_>) -> bool {
    let old = match (pair.counterpart(function), promise.place) {
        (None, Place::Function) => pair.coroutine_of(function),
        (old, _) => old,
    };
    let evidence = || Body::new(pair.target.module, function).evidence(promise);
    // A promise in code that the source never runs excuses nothing.
    let runs_alike = |old: &Function| {
        pair.source.executed(&old.name).is_some() || pair.target.executed(&function.name).is_none()
    };
    let old = old.filter(|old| runs_alike(old) && makes(pair, old, function, promise));
    match (promise.nature(), old) {
        _ if promise.name() == "mustprogress" => true, // See `progress`.
        (Nature::Behaviour | Nature::Exclusive, Some(_)) => true,
        (_, Some(old)) if same_code(old, function) => true,
        (Nature::Footprint, Some(old)) => match evidence() {
            Evidence::Holds => true,
            Evidence::Against => false,
            doubt => doubt <= Body::new(pair.source.module, old).evidence(promise),
        },
        _ => evidence() == Evidence::Holds,
    }
}

/// Whether `old` makes the promise of `new`. Where parameters were removed, the rest go by name.
fn makes(pair: Pair<'_>, old: &Function, new: &Function, mut promise: Promise<'_>) -> bool {
    if let Place::Param(index) = promise.place
        && old.params.len() != new.params.len()
        && !pair.target.is_subject(new)
    {
        let name = &new[new.params[index].id].name;
        match old
            .params
            .iter()
            .position(|param| old[param.id].name == *name)
        {
            Some(index) => promise.place = Place::Param(index),
            None => return false,
        }
    }
    promise.is_made_by(old)
}

fn is_kept_at(pair: Pair<'_>, caller: &Function, call: &Call, promise: Promise<'_>) -> bool {
    let callee = call
        .callee_name()
        .and_then(|name| pair.target.module.function(name));
    let executed = callee.and_then(|callee| pair.target.executed(&callee.name));
    if callee.is_some_and(|callee| promise.is_made_by(callee)) {
        return true;
    }
    let may_be_executed = executed.is_some() || (callee.is_none() && pair.target.run.len() > 1);
    if !may_be_executed && promise.binds_environment() {
        return true;
    }
    if executed
        .is_some_and(|f| Body::new(pair.target.module, f).evidence(promise) == Evidence::Holds)
    {
        return true;
    }
    if pair
        .counterpart(caller)
        .is_some_and(|old| same_code(old, caller))
    {
        return true;
    }
    // The source's calls of the same function stand in the same place. A pass may have resolved an
    // indirect call.
    let like = |name| {
        let is_like = move |old: &&Call| old.callee_name() == name && old.arity() == call.arity();
        pair.source.calls().map(|(_, old)| old).filter(is_like)
    };
    let mut places = like(call.callee_name()).peekable();
    let places: Vec<_> = match places.peek() {
        Some(_) => places.collect(),
        None => like(None).collect(),
    };
    promise.nature() != Nature::Unknown
        && !places.is_empty()
        && places.iter().all(|old| promise.is_made_by(*old))
}

/// A step can break a callee's `noalias` without touching it, by passing other pointers.
fn exclusive_arguments(pair: Pair<'_>, caller: &Function, call: &Call) -> Clear {
    let Some(name) = call
        .callee_name()
        .filter(|name| pair.target.executed(name).is_some())
    else {
        return Ok(());
    };
    let callee = Callee::of(pair.target.module, call);
    for index in (0..call.arity()).filter(|&index| callee.has(Place::Param(index), "noalias")) {
        let doubt = Body::new(pair.target.module, caller).passes_exclusively(call, index);
        // Promoting a variable to a register changes how a pointer is lost, but not where it points.
        let least = match doubt {
            Evidence::Against => doubt,
            _ => Evidence::UpToCallees,
        };
        let is_as_doubtful = |(old_caller, old): (&Function, &Call)| {
            let old_doubt =
                || Body::new(pair.source.module, old_caller).passes_exclusively(old, index);
            // A resolved call may have been an indirect one.
            old.callee_name().is_none_or(|old_name| old_name == name)
                && old.arity() > index
                && old_doubt() >= least
        };
        if doubt != Evidence::Holds && !pair.source.calls().any(is_as_doubtful) {
            let (position, caller) = (index + 1, &caller.name);
            return Err(format!(
                "`noalias` on parameter {position} of @{name} is not modelled, and could not be \
                 shown to hold for the call in the target's @{caller}"
            ));
        }
    }
    Ok(())
}
