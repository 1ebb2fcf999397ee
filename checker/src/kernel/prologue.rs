//! What may run before a coroutine's `coro.begin`, and so write the memory that becomes its frame.

use indexmap::IndexMap;
use relive_ir::{BlockId, Cfg, Coro, Function, Module, Name, Op};
use rustc_hash::FxHashSet;

use crate::lockstep::bodies::with_callees;
use crate::lockstep::frames::{calls_of, clones_table};

/// Each function that has a part in it, with those of its operations.
pub(super) type Prologue<'a> = Vec<(&'a Function, Vec<&'a Op>)>;

pub(super) fn of<'a>(module: &'a Module, coroutine: &'a Function) -> Prologue<'a> {
    let own = calls_of(coroutine, Coro::Id).find(|(_, id)| clones_table(id).is_none());
    let token = own.and_then(|(id, _)| id.result);
    let begins = |op: &Op| {
        op.is_coro(Coro::Begin) && op.as_call().and_then(|it| it.arg(0)?.as_local()) == token
    };
    // Code that throws has no part in it, unless something on the way may catch.
    let mut may_catch = false;
    let first = ops_before(coroutine, begins, &mut may_catch);
    let mut found =
        IndexMap::<&Name, _>::from_iter([(&coroutine.name, (coroutine, first.clone()))]);
    let (mut pending, mut is_direct) = (first.clone(), true);
    while let Some(op) = pending.pop() {
        let Some(call) = op.as_call().filter(|_| op.intrinsic().is_none()) else {
            continue;
        };
        let callee = module.named_by(call);
        is_direct &= callee.is_some();
        if let Some(callee) = callee.filter(|it| !found.contains_key(&it.name)) {
            let ops = ops_before(callee, |op| matches!(op, Op::Ret { .. }), &mut may_catch);
            pending.extend(&ops);
            found.insert(&callee.name, (callee, ops));
        }
    }
    if is_direct && !may_catch {
        return found.into_values().collect();
    }
    let callees = with_callees(module, coroutine).into_iter().skip(1);
    let whole = callees.map(|it| (it, it.ops().collect()));
    [(coroutine, first)].into_iter().chain(whole).collect()
}

/// The operations from which `function` may come to one that `ends` it.
fn ops_before<'a>(
    function: &'a Function,
    ends: impl Fn(&Op) -> bool,
    may_catch: &mut bool,
) -> Vec<&'a Op> {
    if function.is_declaration() {
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let ops = |block: BlockId| function[block].instructions.iter().map(|it| &it.op);
    let mut pending = Vec::from_iter(function.block_ids().filter(|&it| ops(it).any(&ends)));
    let mut blocks = FxHashSet::from_iter(pending.iter().copied());
    while let Some(block) = pending.pop() {
        pending.extend(cfg.predecessors(block).filter(|&it| blocks.insert(it)));
    }
    let before = blocks
        .iter()
        .flat_map(|&it| ops(it).take_while(|op| !ends(op)));
    let before = Vec::from_iter(before);
    *may_catch |= (before.iter())
        .any(|op| matches!(op, Op::Invoke { unwind, .. } if blocks.contains(unwind)));
    before
}
