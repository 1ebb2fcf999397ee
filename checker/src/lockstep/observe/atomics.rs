//! When two atomic events that differ show a fault.
//!
//! Atomic accesses can be merged and dropped, so a fault is only one that is plainly weaker, one that has
//! lost its atomicity, or the loss of all synchronisation.

use relive_ir::Ordering::{Monotonic, Unordered};
use relive_ir::{
    BinaryOp, CastOp, Function, Instruction, LocalId, Module, Op, Operand, Ordering, Value,
};
use relive_spec::machine::{Event, EventKind, Program, calls_intrinsic, is_as_strong};

use super::Observer;
use crate::lockstep::Lockstep;
use crate::lockstep::bodies::with_callees;
use crate::lockstep::fault::Fault;
use crate::lockstep::threads::is_straight;

pub(super) const ATOMICS_DIFFER: &str = "adding, dropping or changing an atomic access";

pub(in crate::lockstep) fn atomic_of(event: &Event) -> Option<(&str, Ordering)> {
    match &event.kind {
        EventKind::Access {
            operation,
            ordering,
        } => Some((operation, (*ordering)?)),
        _ => None,
    }
}

impl Lockstep<'_, '_> {
    /// Whether it is a fault that the target is at `target` where the source is at an atomic access.
    pub(super) fn weakens(&self, source: &Event, target: &Event) -> bool {
        let Some((own, before)) = atomic_of(source) else {
            return false;
        };
        let is_weaker = atomic_of(target).is_some_and(|(other, after)| {
            own == other && !is_as_strong(after, before) && self.atomics_correspond()
        });
        is_weaker
            || (!is_as_strong(Monotonic, before) && !self.target_synchronises())
            || self.torn_size().is_some()
    }

    /// The size of the source's only access, if that is atomic and surely matters, and no atomic access
    /// of the target's is as large. A racing thread may then see a part of it, or leave one to be seen.
    fn torn_size(&self) -> Option<u64> {
        let (module, function) = (self.source.module, self.source.subject);
        let touches_memory = |it: &&Instruction| {
            let is_built_in =
                |call| calls_intrinsic(call) || module.guarantees_at(function, call).is_some();
            it.op.memory_access().is_some() || it.op.as_call().is_some_and(is_built_in)
        };
        let mut accesses = function.instructions().filter(touches_memory);
        let (Some(only), None) = (accesses.next(), accesses.next()) else {
            return None;
        };
        let matters = match only.op {
            Op::Load { .. } => {
                let is_bounded = ["range", "align"]
                    .iter()
                    .any(|it| only.attachment(it).is_some());
                !is_bounded && function.blocks.len() == 1 && is_shown(function, only.result?)
            }
            Op::Store { ref value, .. } => is_lasting(function, value),
            _ => false,
        };
        let size = atomic_size(module, &only.op)?;
        (matters && is_straight(self.source) && widest_atomic(self.target) < size).then_some(size)
    }
}

/// Whether the function's only store must be kept. One of poison or undef need not, nor one to memory
/// that a callee frees or overwrites, or that is dead afterwards.
fn is_lasting(function: &Function, stored: &Operand) -> bool {
    let is_computed = |id| function.instructions().any(|it| it.result == Some(id));
    let is_meant = match stored.as_local() {
        Some(id) => !is_computed(id),
        None => {
            stored.as_global().is_some()
                || matches!(
                    stored.value,
                    Value::Int(_) | Value::Float(_) | Value::Null | Value::Zero
                )
        }
    };
    let mut params = function.params.iter();
    is_meant
        && function.calls().next().is_none()
        && !params.any(|it| it.attrs.keyword("dead_on_return").is_some())
}

fn atomic_size(module: &Module, op: &Op) -> Option<u64> {
    let ty = match op {
        Op::Load { ty, .. } => ty,
        Op::Store { value, .. } | Op::AtomicRmw { value, .. } => &value.ty,
        Op::CmpXchg(exchange) => &exchange.new.ty,
        _ => return None,
    };
    module.store_size(ty).filter(|_| op.is_atomic())
}

/// Assembly may make an atomic access of any size.
fn widest_atomic(program: &Program<'_>) -> u64 {
    let functions = with_callees(program.module, program.subject);
    let size = |op: &Op| match op.as_call().map(|it| &it.callee.value) {
        Some(Value::InlineAsm(_)) => Some(u64::MAX),
        _ => atomic_size(program.module, op),
    };
    let sizes = functions.iter().flat_map(|it| it.ops()).filter_map(size);
    sizes.max().unwrap_or(0)
}

/// Whether the function returns something from which every bit of this value can be told.
fn is_shown(function: &Function, value: LocalId) -> bool {
    let is_it = |operand: &Operand| operand.as_local() == Some(value);
    function.instructions().any(|user| {
        let keeps_all = match &user.op {
            Op::Ret { value } => return value.as_ref().is_some_and(is_it),
            Op::Cast {
                op, value, flags, ..
            } => {
                let widens = matches!(op, CastOp::ZExt | CastOp::SExt | CastOp::Bitcast);
                widens && is_it(value) && *flags == relive_ir::Flags::default()
            }
            Op::Binary { op, lhs, rhs, .. } => {
                matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)
                    && is_it(lhs)
                    && rhs.as_int().is_some()
            }
            _ => false,
        };
        keeps_all && user.result.is_some_and(|it| is_shown(function, it))
    })
}

impl Observer<'_, '_, '_> {
    /// The two sides are at the same operation, on values of different types.
    pub(super) fn compare_types(&mut self, source: &Event) {
        let Some(size) = atomic_of(source).and_then(|_| self.run.torn_size()) else {
            let what =
                "the target passes or accesses the same bits at another type, or in another place";
            return self.cannot_tell(what.into());
        };
        let sizes = [format!("{size}-byte "), "narrower ".to_owned()];
        for (state, size) in [&mut self.pair.source, &mut self.pair.target]
            .into_iter()
            .zip(sizes)
        {
            if let Some(EventKind::Access { operation, .. }) =
                state.event.as_mut().map(|it| &mut it.kind)
            {
                operation.insert_str(0, &size);
            }
        }
        self.demand(false.into(), Fault::Event);
    }

    /// Other threads can do nothing at an unordered access, but may at a stronger one that stands for it.
    pub(super) fn allow_for_stronger_target(&mut self) {
        if let (Some(own), Some(other)) = (&mut self.pair.source.event, &self.pair.target.event)
            && atomic_of(own).is_some_and(|it| it.1 == Unordered)
            && atomic_of(other).is_some()
        {
            own.powers = other.powers;
        }
    }
}
