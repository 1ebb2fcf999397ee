//! What the frame's memory holds when it begins: what the code has stored there, and else undef.

use relive_ir::{
    Call, Coro, Definitions, Derivation, Function, Intrinsic, LocalId, Op, Operand, Type, Use,
    Value,
};
use relive_spec::machine::heap_operation;
use rustc_hash::FxHashSet;

use super::super::Shown;
use super::super::callees::{filler, is_plain_constant, may_leave_dead};
use super::super::parts::Split;
use super::touches::escapes;
use crate::budget::Budget;
use crate::kernel::prologue;

/// A function that has a part in supplying the memory.
struct Supplier<'a> {
    function: &'a Function,
    /// What it gives as the memory.
    pointers: Vec<&'a Operand>,
    /// Its values that are the size of the frame.
    sizes: Vec<LocalId>,
}

/// Whether the coroutine, or an allocator with a body, may store poison there.
pub(super) fn may_hold_poison(split: &Split<'_>, budget: &Budget) -> Shown<bool> {
    let function = split.source.function();
    let begins = function
        .ops()
        .filter(|op| op.is_coro(Coro::Begin))
        .filter_map(Op::as_call);
    let sizes = function
        .instructions()
        .filter(|it| it.op.is_coro(Coro::Size));
    let mut pending = vec![Supplier {
        function,
        pointers: begins
            .filter(|it| split.source.owns(it))
            .filter_map(|it| it.arg(1))
            .collect(),
        sizes: sizes.filter_map(|it| it.result).collect(),
    }];
    let (mut seen, mut has_other_names) = (FxHashSet::default(), false);
    let mut notes = Vec::new();
    while let Some(supplier) = pending.pop() {
        budget.spend(1)?;
        let definitions = Definitions::new(supplier.function);
        let bases = |pointers: &[_]| {
            definitions.bases(pointers.iter().copied(), |op| {
                op.derived_from(Derivation::ALL)
            })
        };
        let mut memory = bases(&supplier.pointers);
        memory.retain(|it| it.value != Value::Null);
        let is_made_here = |base| {
            let call = definitions.of(base).and_then(Op::as_call);
            call.is_some_and(|it| {
                it.callee_name().is_some() && it.args.iter().all(|it| !it.operand.ty.is_ptr())
            })
        };
        has_other_names |= !memory.iter().copied().all(is_made_here);
        for op in supplier.function.ops() {
            has_other_names |= op.uses().any(|(it, how)| {
                it.ty.is_ptr()
                    && how != Use::Return
                    && !op.is_coro(Coro::Begin)
                    && escapes(split.source.module, op, how)
                    && bases(&[it]).iter().any(|it| memory.contains(it))
            });
            let is_beyond = |it| supplier.is_beyond(&definitions, it);
            notes.extend(
                op.memory_access()
                    .filter(|it| is_beyond(it.pointer))
                    .map(|_| op),
            );
            let mut written = op.uses().filter(|&(it, how)| {
                it.ty.is_ptr() && may_write_poison(split, supplier.function, op, how)
            });
            if written
                .any(|(it, _)| !is_beyond(it) && bases(&[it]).iter().any(|it| memory.contains(it)))
            {
                return Ok(true);
            }
        }
        for call in memory.iter().filter_map(|it| definitions.of(it)?.as_call()) {
            let callee = split.callees.body(call).map(|it| supplier.callee(call, it));
            pending.extend(callee.filter(|it| seen.insert((&it.function.name, it.sizes.clone()))));
        }
    }
    Ok(has_other_names && may_poison_any_frame(split, &notes))
}

/// Whether what runs before `coro.begin`, but for these `notes`, may store poison in anything that could
/// become the frame.
fn may_poison_any_frame(split: &Split<'_>, notes: &[&Op]) -> bool {
    let module = split.source.module;
    let prologue = prologue::of(module, split.source.function());
    prologue.into_iter().any(|(function, mut ops)| {
        let definitions = Definitions::new(function);
        let may_be_frame = |pointer| {
            let bases = definitions.bases([pointer], |op| op.derived_from(Derivation::ALL));
            bases.into_iter().any(|base| {
                let variable = base.as_global().and_then(|it| module.global(it));
                let size = variable.and_then(|it| module.alloc_size(&it.ty));
                !size.is_some_and(|it| (1..split.size).contains(&it))
                    && !matches!(definitions.of(base), Some(Op::Alloca { .. }))
            })
        };
        ops.retain(|&op| !notes.iter().any(|&it| std::ptr::eq(it, op)));
        ops.into_iter().any(|op| {
            op.uses().any(|(pointer, how)| {
                let is_followed = matches!(how, Use::Argument(call, index)
                    if split.callees.body(call).is_some() && !may_leave_dead(module, call, index));
                pointer.ty.is_ptr()
                    && !is_followed
                    && may_write_poison(split, function, op, how)
                    && may_be_frame(pointer)
            })
        })
    })
}

impl<'a> Supplier<'a> {
    fn is_size(&self, value: &Operand) -> bool {
        value.as_local().is_some_and(|it| self.sizes.contains(&it))
    }

    /// Whether `pointer` is just past the frame, where an allocator may keep a note.
    fn is_beyond(&self, definitions: &Definitions<'a>, pointer: &'a Operand) -> bool {
        let choices = || {
            definitions.bases(self.pointers.iter().copied(), |op| {
                op.derived_from(&[Derivation::Choice])
            })
        };
        matches!(definitions.of(pointer), Some(Op::GetElementPtr { ty: Type::Int(8), base, indices, .. })
            if matches!(&indices[..], [index] if self.is_size(index))
                && (self.pointers.contains(&base) || choices().contains(&base)))
    }

    fn callee(&self, call: &Call, function: &'a Function) -> Supplier<'a> {
        let returned = function.ops().filter(|op| matches!(op, Op::Ret { .. }));
        let params = function.params.iter().zip(&call.args);
        Supplier {
            function,
            pointers: returned.flat_map(Op::operands).collect(),
            sizes: params
                .filter(|it| self.is_size(&it.1.operand))
                .map(|it| it.0.id)
                .collect(),
        }
    }
}

fn may_write_poison(split: &Split<'_>, function: &Function, op: &Op, how: Use<'_>) -> bool {
    let module = split.source.module;
    match (how, op) {
        (Use::Access(_), Op::Store { value, .. }) => !is_plain_constant(value),
        (Use::Access(it), _) => it.access.writes(),
        (Use::Argument(call, index), _) => match op.intrinsic() {
            Some(Intrinsic::MemSet) => !filler(module, call).is_some_and(is_plain_constant),
            Some(intrinsic) => intrinsic.is_transfer() && index == 0,
            None => {
                let is_clean = split
                    .callees
                    .usage(call, index)
                    .is_some_and(|it| !it.keeps && !it.may_differ && it.poisons.is_empty());
                module.stated_access(call, index).writes()
                    && heap_operation(module, function, call).is_none()
                    && !is_clean
            }
        },
        _ => false,
    }
}
