//! Layouts that the machine fixes and LLVM leaves open: the spare bits of an integer that does not fill
//! its bytes, and where a coroutine's handle points in the memory that `coro.begin` is given.

use itertools::Itertools;
use relive_ir::{Coro, Function, HeapOperation, Intrinsic, Op, Operand, Type, Value};

use super::side::Performer;
use super::{Clear, Pair, Side};

pub(super) fn kept_by_target(pair: Pair<'_>) -> Clear {
    if pair.is_unchanged {
        return Ok(());
    }
    no_mixed_widths(pair.target)?;
    let [old, new] = [pair.source, pair.target].map(|side| {
        let counts = side.run.iter().map(|it| uses_of_frame_offset(side, it));
        counts.sum::<usize>()
    });
    match new > old {
        true => Err(
            "the target takes a handle for the start of its frame's memory, which is not modelled"
                .into(),
        ),
        false => Ok(()),
    }
}

pub(super) fn none_in_source(pair: Pair<'_>) -> Clear {
    no_mixed_widths(pair.source)
}

/// An `i1` or the like may be loaded only where it was stored at that type, and its spare bits are
/// unspecified.
fn no_mixed_widths<'a>(side: Side<'a>) -> Clear {
    let is_odd = |ty: &Type| ty.int_bits().is_some_and(|bits| bits % 8 != 0);
    for &function in side.run {
        let body = side.body(function);
        let span = |pointer: &'a Operand, ty: &'a Type| {
            let (root, start) = body.root_and_offset(pointer);
            Some((
                root,
                start..start + i128::from(side.module.store_size(ty)?),
                ty,
            ))
        };
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for instruction in function.instructions() {
            match &instruction.op {
                Op::Load { ptr, ty, .. } => loads.extend(span(ptr, ty)),
                Op::Store { ptr, value, .. } => stores.extend(span(ptr, &value.ty)),
                _ => {}
            }
        }
        let mut pairs = [(&loads, &stores), (&stores, &loads)]
            .into_iter()
            .flat_map(|(odd, any)| odd.iter().filter(|it| is_odd(it.2)).cartesian_product(any));
        let mixed = pairs.find(|((root, bytes, ty), (other_root, other_bytes, other_ty))| {
            root == other_root
                && ty != other_ty
                && bytes.start < other_bytes.end
                && other_bytes.start < bytes.end
        });
        if let Some((odd, other)) = mixed {
            return Err(format!(
                "accessing an {} as {} in @{} is not modelled",
                odd.2, other.2, function.name
            ));
        }
    }
    Ok(())
}

/// How often an unsplit coroutine uses its frame's memory beside the handle, or frees the handle itself.
fn uses_of_frame_offset<'a>(side: Side<'a>, function: &'a Function) -> usize {
    let is = |call, coro| Intrinsic::called_by(call) == Some(Intrinsic::Coro(coro));
    let is_unsplit = function.calls().any(|call| {
        is(call, Coro::Id)
            && call
                .args
                .get(3)
                .is_some_and(|it| it.operand.value == Value::Null)
    });
    let begin = function.instructions().find_map(|it| {
        let call = it.op.as_call().filter(|call| is(call, Coro::Begin))?;
        Some((it.result, &call.args.get(1)?.operand))
    });
    let Some((handle, memory)) = begin.filter(|_| is_unsplit) else {
        return 0;
    };
    let mut names = side.body(function).bases(memory);
    names.push(memory);
    names.retain(|it| it.as_local().is_some());
    let uses = function.instructions().filter(|instruction| {
        let op = &instruction.op;
        let frees_handle = op.as_call().is_some_and(|call| {
            matches!(side.performer(function, call), Performer::Heap(HeapOperation::Free(it))
                if handle.is_some() && call.args[it.pointer].operand.as_local() == handle)
        });
        let only_passes = op.as_call().is_some_and(|call| is(call, Coro::Begin))
            || matches!(op, Op::Phi { .. } | Op::Select { .. } | Op::ICmp { .. });
        frees_handle || (!only_passes && op.operands().any(|it| names.contains(&it)))
    });
    uses.count()
}
