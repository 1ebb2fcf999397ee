//! Leaving objects to the environment, which makes a proof simpler and asks more of the target.
//!
//! A pointer from outside may lead to any object that has escaped, and each such pointer multiplies
//! the paths. But most steps keep every allocation and marker in its place. There it is enough to
//! treat those as events: the environment hands out the memory, and at any of them may erase it, end
//! it or bring it back. What the real ones do is among that, so a proof in this world is a proof.

use relive_ir::{AllocationFailure, Call, HeapOperation, Op};

use super::access::is_aligned;
use super::event::{Event, EventKind, Powers, Shown};
use super::lifetime::{Marker, Slot};
use super::{Machine, Outcome, unsupported};
use crate::Rule;
use relive_term::{Scalar, Term};

impl Machine<'_, '_> {
    /// Stops at an event that stands for the current instruction.
    fn delegate(&mut self, operation: &str, operands: &[Scalar], unwinds: bool) -> Outcome {
        let mut powers = Powers::ALL;
        (powers.wait.unwinds, powers.has_body) = (unwinds, true);
        let shown = (1..).zip(operands);
        let kind = EventKind::Access {
            operation: operation.into(),
            ordering: None,
        };
        let args = shown.map(|(at, &it)| Shown::freely(at, it)).collect();
        self.state.event = Some(Event::new(kind, args, powers));
        Ok(())
    }

    /// Only the checked function's allocas are delegated, because only its return is an event.
    pub(super) fn delegate_alloca(&mut self, slot: Slot, is_marked: bool) -> Outcome {
        if self.state.frames().count() > 1 {
            return unsupported("delegating a callee's alloca");
        }
        let numbers = [slot.size, Term::word(slot.align), Term::boolean(is_marked)];
        self.delegate("alloca", &numbers.map(Scalar::defined), false)
    }

    /// The environment answers a delegated alloca with the start of a block that fits.
    pub(super) fn finish_alloca(&mut self, slot: Slot) -> Outcome {
        let index = u64::from(self.state.events) << 16;
        let block = self.world.unknown_origin(index, false, &[]);
        let start = self.world.block_start(block);
        if self.is_source() {
            let fits = self.world.block_size(block).equals(slot.size);
            let placed = is_aligned(start, slot.align) & !start.is_zero();
            self.guard(fits & (placed | slot.size.is_zero()), Rule::Bounds)?;
        }
        self.finish(Scalar::pointer(start, block).into())
    }

    /// A marker on poison does nothing, so the target's pointer must be poison just as often.
    pub(super) fn delegate_marker(
        &mut self,
        marker: Marker,
        pointer: Scalar,
        size: Option<u64>,
    ) -> Outcome {
        let [size, idle] =
            [Term::word(size.unwrap_or(u64::MAX)), pointer.poison].map(Scalar::defined);
        self.delegate(&format!("{marker:?}"), &[pointer, size, idle], false)
    }

    /// An allocation or a deallocation.
    pub(super) fn delegate_heap(&mut self, operation: &HeapOperation, args: &[Scalar]) -> Outcome {
        let unwinds = match operation {
            HeapOperation::Allocate(allocate) => allocate.failure == AllocationFailure::Unwind,
            HeapOperation::Free(_) => false,
        };
        self.delegate(&format!("{operation:?}"), args, unwinds)
    }

    /// Whether markers have left the block dead, so that it reads as poison and may not be written.
    pub(super) fn is_dead_block(&self, block: Term) -> Term {
        if !self.world.delegates_objects || self.world.global_of(block).is_some() {
            return Term::boolean(false);
        }
        self.world
            .function("block-dead", 0, 1, &[block, self.state.time])
    }

    /// Whether this is a `tail` call that may not access allocas which look like any other block.
    pub(super) fn spares_delegated(&self, call: &Call) -> bool {
        let code = &self.frame().code;
        let is_alloca = |local| {
            code.definition(local)
                .is_some_and(|it| matches!(it.op, Op::Alloca { .. }))
        };
        self.world.delegates_objects
            && super::call::is_tail(call)
            && code.address_taken.iter().copied().any(is_alloca)
    }

    /// Stops where the world cannot stay one in which every object with an address is delegated.
    pub(super) fn refuse_if_delegating(&self, what: &str) -> Outcome {
        match self.world.delegates_objects {
            true => unsupported(format_args!("delegating objects beside {what}")),
            false => Ok(()),
        }
    }
}
