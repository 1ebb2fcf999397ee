//! Locals of which a resumed activation has its own copy. The machine leaves an integer or a pointer in memory with
//! the old copy, as a split would. But until then passes take the two for one object.

use relive_ir::{BlockId, CastOp, Coro, Definitions, Function, Intrinsic, LocalId, Op};
use rustc_hash::FxHashSet;

use super::{Clear, Pair, Side};

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    let source = pair.source;
    let suspends = |it: &Function| it.ops().any(|op| op.is_coro(Coro::Suspend));
    for &new in pair.target.run.iter().filter(|it| suspends(it)) {
        let forwards = |old: &&Function| fetched_pointers(new) < fetched_pointers(old);
        let Some(old) = pair.counterpart(new).filter(forwards) else {
            continue;
        };
        let body = source.body(old);
        let mut copied = copied_locals(source, old).into_iter();
        if let Some(local) = copied.find(|&it| body.uses(it).escapes()) {
            return Err(format!(
                "the target may forward a pointer to %{}, of which a resumed activation has its own copy, and that may excuse the counterexample",
                old[local].name
            ));
        }
    }
    Ok(())
}

/// How many operands are pointers that come from an integer or from memory.
fn fetched_pointers(function: &Function) -> usize {
    let fetches = |op: &&Op| match op {
        Op::Cast { op, .. } => *op == CastOp::IntToPtr,
        Op::Load { ty, .. } => ty.is_ptr(),
        _ => false,
    };
    let definitions = Definitions::new(function);
    let used = function.operands().filter_map(|it| definitions.of(it));
    used.filter(fetches).count()
}

/// The allocas that lie outside the frame, and those that may start between a save and a suspend.
fn copied_locals<'a>(side: Side<'a>, function: &'a Function) -> Vec<LocalId> {
    let outside =
        (function.instructions()).filter(|it| it.attachment("coro.outside.frame").is_some());
    let mut locals = Vec::from_iter(outside.filter_map(|it| it.result));
    let body = side.body(function);
    let mut seen = FxHashSet::<(BlockId, bool)>::default();
    let mut pending = vec![(BlockId::ENTRY, false)];
    while let Some((block, mut is_saved)) = pending.pop() {
        if !seen.insert((block, is_saved)) {
            continue;
        }
        for op in function[block].instructions.iter().map(|it| &it.op) {
            is_saved = op.is_coro(Coro::Save) || (is_saved && !op.is_coro(Coro::Suspend));
            if is_saved && op.intrinsic() == Some(Intrinsic::LifetimeStart) {
                let bases = op.operands().flat_map(|it| body.bases(it));
                locals.extend(bases.filter_map(|it| it.as_local()));
            }
        }
        pending.extend(function[block].successors().map(|it| (it, is_saved)));
    }
    locals
}
