//! Where the coroutine itself may keep a pointer to a local, other than in a pointer made from its alloca.
//!
//! What it gives to the environment is not followed, since that hands back no pointer to a dead local.

use relive_ir::{
    Attribute, Call, Coro, Derivation, Instruction, Intrinsic, LocalId, Op, Operand, Type, Use,
};
use relive_spec::machine::heap_operation;
use rustc_hash::FxHashSet;

use super::super::Shown;
use super::super::parts::Split;
use super::touches::escapes;
use crate::budget::Budget;

#[derive(Default)]
pub(super) struct Hidden {
    /// The values that may be such a pointer, have one in them, or lead to one on the heap.
    pub values: FxHashSet<LocalId>,
    /// The locals that may hold one of those.
    pub holders: FxHashSet<LocalId>,
}

struct Search<'s, 'a, F> {
    split: &'s Split<'a>,
    is_wanted: F,
    found: Hidden,
}

impl Hidden {
    /// Follows the pointers to each local that `is_wanted`.
    pub(super) fn of(
        split: &Split<'_>,
        is_wanted: impl Fn(&LocalId) -> bool,
        budget: &Budget,
    ) -> Shown<Hidden> {
        let mut search = Search {
            split,
            is_wanted,
            found: Hidden::default(),
        };
        let (function, count) = (split.source.function(), |it: &Hidden| {
            it.values.len() + it.holders.len()
        });
        loop {
            budget.spend(1 + function.locals.len() as u64 / 64)?;
            let before = count(&search.found);
            function.instructions().for_each(|it| search.pass(it));
            if count(&search.found) == before {
                return Ok(search.found);
            }
        }
    }
}

/// An integer has no origin, and a pointer made from one reaches no dead object.
fn is_number(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Void)
}

impl<'a, F: Fn(&LocalId) -> bool> Search<'_, 'a, F> {
    fn is_hidden(&self, value: &Operand) -> bool {
        !is_number(&value.ty)
            && value
                .as_local()
                .is_some_and(|it| self.found.values.contains(&it))
    }

    fn locals(&self, value: &Operand) -> &[LocalId] {
        value
            .as_local()
            .map_or(&[], |it| self.split.pointers.locals_of(it))
    }

    /// Whether a load through `pointer` may give one.
    fn leads_to_one(&self, pointer: &Operand) -> bool {
        self.is_hidden(pointer)
            || self
                .locals(pointer)
                .iter()
                .any(|it| self.found.holders.contains(it))
    }

    fn carries(&self, value: &Operand) -> bool {
        self.leads_to_one(value) || self.locals(value).iter().any(&self.is_wanted)
    }

    /// One may be stored through `pointer`.
    fn put(&mut self, pointer: &'a Operand) {
        let (source, pointers) = (&self.split.source, &self.split.pointers);
        let is_on_heap = |op: &Op| {
            let mut calls = op.as_call().into_iter();
            calls.any(|it| heap_operation(source.module, source.function(), it).is_some())
        };
        self.found.holders.extend(pointers.of(pointer).locals);
        for base in pointers
            .definitions
            .bases([pointer], |op| op.derived_from(Derivation::ALL))
        {
            let made = pointers.definitions.of(base);
            let has_body = |call: &Call| self.split.callees.body(call).is_some();
            if made.is_some_and(|op| is_on_heap(op) || op.as_call().is_some_and(has_body)) {
                self.found.values.extend(base.as_local());
            }
            // What is loaded, computed or returned may be another pointer to any of the heap objects.
            if made.is_some_and(|op| !matches!(op, Op::Alloca { .. }) && !is_on_heap(op)) {
                let all = source.function().instructions();
                let allocations = all.filter(|it| is_on_heap(&it.op));
                (self.found.values).extend(allocations.filter_map(|it| it.result));
            }
        }
    }

    fn pass(&mut self, instruction: &'a Instruction) {
        let op = &instruction.op;
        let gives_one = match (op, op.as_call()) {
            (Op::Load { ptr, .. }, _) => self.leads_to_one(ptr),
            (_, Some(call)) => self.pass_call(op, call),
            _ if op.derivation().is_some() => op.operands().any(|it| self.is_hidden(it)),
            _ => {
                let carries = op
                    .uses()
                    .any(|(it, how)| !matches!(how, Use::Access(_)) && self.carries(it));
                let pointer = op.memory_access().map(|it| it.pointer);
                pointer
                    .filter(|_| carries)
                    .into_iter()
                    .for_each(|it| self.put(it));
                carries || pointer.is_some_and(|it| self.leads_to_one(it))
            }
        };
        let function = self.split.source.function();
        let result = instruction
            .result
            .filter(|&it| gives_one && !is_number(&function[it].ty));
        self.found.values.extend(result);
    }

    /// Says whether the result may be one.
    fn pass_call(&mut self, op: &Op, call: &'a Call) -> bool {
        let (module, callees) = (self.split.source.module, &self.split.callees);
        let mut args = call.args.iter().map(|it| &it.operand).enumerate();
        if op.intrinsic().is_some_and(Intrinsic::is_transfer) {
            let copies_one = call.arg(1).is_some_and(|it| self.leads_to_one(it));
            call.arg(0)
                .filter(|_| copies_one)
                .into_iter()
                .for_each(|it| self.put(it));
            return false;
        }
        if callees.body(call).is_none() {
            let is_returned = |index| {
                module
                    .stated_attributes(call, index)
                    .any(|it| it.has(&Attribute::Returned))
            };
            let passes_on = op.is_coro(Coro::Promise)
                || op.unmodelled().is_some()
                || module.routine(self.split.source.function(), call).is_some();
            return args.any(|(index, it)| (passes_on || is_returned(index)) && self.carries(it));
        }
        let is_kept = |index| {
            escapes(module, op, Use::Argument(call, index))
                && callees.usage(call, index).is_none_or(|it| it.keeps)
        };
        let gets_one = args
            .clone()
            .any(|(index, it)| self.leads_to_one(it) || (self.carries(it) && is_kept(index)));
        for (index, pointer) in args.filter(|_| gets_one) {
            let is_clean = callees
                .usage(call, index)
                .is_some_and(|it| !it.keeps && it.poisons.is_empty());
            if pointer.ty.is_ptr() && module.stated_access(call, index).writes() && !is_clean {
                self.put(pointer);
            }
        }
        gets_one
    }
}
