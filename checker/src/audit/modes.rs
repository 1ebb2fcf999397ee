//! What changes the meaning of other code: dialects, floating-point modes and convergence.
//!
//! The one dialect that is executed is `null_pointer_is_valid`, in `lockstep/stage/null.rs`.
//! There a proof needs every body of the target's to have that attribute. Neither side may
//! have `dereferenceable`, `returned` or a volatile access, and a target that follows a plain null may make no
//! promise about memory. A refutation needs every body of the source's to have it, and a source that has no local
//! or looks at no address.

use relive_ir::world::{Opaque, Property};
use relive_ir::{Attribute, FloatMode, Function, Intrinsic, Type};

use super::infer::Callee;
use super::promise::Signature;
use super::{Clear, Pair, Side, may_excuse};

pub(super) fn no_dialect(pair: Pair<'_>) -> Clear {
    [pair.source, pair.target].into_iter().try_for_each(|side| {
        let is_dialect = |it: &Property<'_>| it.entry.opaque() == Some(Opaque::Dialect);
        if let Some(property) = side.module.properties().into_iter().find(is_dialect) {
            return Err(format!("{} is not modelled", property.entry));
        }
        let run = side.run.iter().map(|function| &function.name);
        for name in run.chain(side.mentioned()) {
            if let Some(property) = side.module.properties_of(name).into_iter().find(is_dialect) {
                return Err(format!("{} on @{name} is not modelled", property.entry));
            }
        }
        let callees = side.calls().filter_map(|(_, call)| side.callee(call));
        for function in side.run.iter().copied().chain(callees) {
            if let Some(promise) = function.opaque(Opaque::Dialect).next() {
                return Err(format!("{promise}@{} is not modelled", function.name));
            }
        }
        for (caller, call) in side.calls() {
            if let Some(promise) = call.opaque(Opaque::Dialect).next() {
                return Err(format!(
                    "{promise}a call in @{} is not modelled",
                    caller.name
                ));
            }
        }
        Ok(())
    })
}

/// Such a handler may be entered where the machine sees no exception, so it matters even if no run reaches it.
pub(super) fn no_unmodelled_handlers(pair: Pair<'_>) -> Clear {
    let found = [pair.source, pair.target].into_iter().find_map(|side| {
        let of = |it: &&Function| Some((side.module.unmodelled_handling(it)?, it.name.clone()));
        side.run.iter().find_map(of)
    });
    match found {
        Some((what, name)) if !pair.is_identical() => {
            Err(format!("{what} in @{name} is not modelled"))
        }
        _ => Ok(()),
    }
}

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    keeps_float_modes(pair)?;
    let (old, new) = (convergent_calls(pair.source), convergent_calls(pair.target));
    if !(old.is_empty() && new.is_empty() || pair.is_unchanged && old == new) {
        return Err(
            "a `convergent` call may have been moved or changed, which is not modelled".into(),
        );
    }
    for new in pair.target.run {
        let is_marked = |function: &Function| function.opaque(Opaque::Unsplit).next().is_some();
        if pair.counterpart(new).is_some_and(is_marked)
            && !is_marked(new)
            && new.ops().any(|op| op.is_coro(relive_ir::Coro::Suspend))
        {
            return Err(format!(
                "the target's @{} still suspends, but is no longer marked as a coroutine",
                new.name
            ));
        }
    }
    Ok(())
}

/// The machine runs the modes that say what becomes of subnormal numbers. A function may still not
/// trade one for another, since its callers set it.
fn keeps_float_modes(pair: Pair<'_>) -> Clear {
    let (old, new) = (open_modes(pair.source), open_modes(pair.target));
    if let Some((_, mode)) = old.iter().chain(&new).next()
        && !(pair.is_unchanged && old == new)
    {
        return Err(format!(
            "the floating-point mode {} is not modelled",
            mode.entry()
        ));
    }
    let (old, new) = (pair.source.subject, pair.target.subject);
    let is_kept = FloatMode::of(&old.attrs).ok() == FloatMode::of(&new.attrs).ok();
    match is_kept || !(has_floats(old) || has_floats(new)) {
        true => Ok(()),
        false => Err(format!(
            "the target's @{} expects another mode for subnormal numbers",
            new.name
        )),
    }
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    if let Some((_, mode)) = open_modes(pair.source).first() {
        return may_excuse(format_args!("the floating-point mode {}", mode.entry()));
    }
    for function in pair.source.run {
        for instruction in function.instructions() {
            let rewrites = instruction.op.fast_math().rewrites();
            if let Some((name, _)) = rewrites.iter_names().next() {
                return Err(format!(
                    "`{}` on line {} of the source allows rewrites that are not modelled, and may excuse the counterexample; try without it",
                    name.to_lowercase(),
                    instruction.line
                ));
            }
        }
    }
    Ok(())
}

fn has_floats(function: &Function) -> bool {
    let is_float = |ty: &Type| matches!(ty.scalar(), Type::Float(_));
    function.locals.iter().any(|it| is_float(&it.ty))
        || function.operands().any(|it| is_float(&it.ty))
}

/// The modes over floating-point values that are not run, each with the place of its function in the run.
fn open_modes(side: Side<'_>) -> Vec<(usize, &Attribute)> {
    let mut modes = Vec::new();
    for (at, &function) in side.run.iter().enumerate() {
        let is_run = FloatMode::of(&function.attrs).is_ok();
        let own = function.opaque(Opaque::FloatMode).filter(|_| !is_run);
        let on_calls = function.calls().flat_map(|it| it.opaque(Opaque::FloatMode));
        let all = own.chain(on_calls).filter(|_| has_floats(function));
        modes.extend(all.map(|mode| (at, mode.attribute)));
    }
    modes
}

/// The places of the convergent calls among all calls. Those of bodies that are run do not count.
fn convergent_calls(side: Side<'_>) -> Vec<usize> {
    let is_convergent = |call: &relive_ir::Call| {
        // LLVM makes `is.constant` convergent only to keep it from being copied.
        Callee::of(side.module, call).is(Opaque::Convergence)
            && Intrinsic::called_by(call) != Some(Intrinsic::IsConstant)
            && side
                .callee(call)
                .is_none_or(|it| side.is_subject(it) || side.executed(&it.name).is_none())
    };
    let calls = side.calls().enumerate();
    calls
        .filter(|(_, (_, call))| is_convergent(call))
        .map(|(at, _)| at)
        .collect()
}
