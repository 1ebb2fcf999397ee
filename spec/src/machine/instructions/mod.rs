//! How each instruction takes its operands, and which rules it applies.

mod access;
mod atomic;
mod attributes;
mod bulk;
mod bytes;
mod call;
mod compute;
mod copies;
mod coroutine;
mod entry;
mod external;
mod funclets;
mod globals;
mod heap;
mod inalloca;
pub mod integers;
mod intrinsic;
mod library;
mod numeric;
mod operands;
mod pointers;
mod primitive;
mod stack;
mod tags;
mod terminators;
mod undef;
mod unwind;
mod varargs;

pub use access::{Home, Place};
pub(crate) use call::needs_arguments_again;
pub use call::{Invocation, calls_intrinsic, is_tail};
pub(crate) use coroutine::{NOOP_ENTRY, flag, values_after};
pub use entry::{Unknowns, argument_index};
pub use external::{ExternalCall, Inputs};
pub(crate) use heap::heap_alignment;
pub use heap::heap_operation;
pub(crate) use integers::{compare, in_range};
pub use library::{Scan, scan_axioms};
pub(crate) use numeric::refuse_intrinsic;
pub use numeric::{FloatOperation, Recipe};
pub(crate) use pointers::moved;
pub use pointers::refuse_address_of_noalias;
pub use primitive::Primitive;
pub use stack::Slot;
pub(crate) use stack::address_index;
pub(crate) use undef::steady_in;
pub use unwind::SELECTOR_BITS;

use relive_ir::Op;

use crate::machine::{Machine, Outcome, Value};

impl Machine<'_, '_> {
    /// Executes the current instruction.
    pub fn execute(&mut self) -> Outcome {
        self.refuse_pointers_left_behind()?;
        let op = &self.instruction().op;
        if self.parties.boundary.races().may_strengthen() && self.is_strengthened(op)? {
            return self.ordered_access(op);
        }
        match op {
            Op::Alloca {
                ty,
                count,
                align,
                address_space,
                inalloca: _,
                swifterror: false,
            } => {
                self.check_address_space(*address_space)?;
                let slot = self.slot(ty, count.as_ref(), *align)?;
                self.alloca(slot)
            }
            Op::Load {
                ty,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let pointer = self.scalar(ptr)?;
                let value = self.load(pointer, ty, *align)?;
                let value = self.apply_load_metadata(value)?;
                self.finish(value)
            }
            Op::Store {
                value,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let (stored, pointer) = (self.operand(value)?, self.scalar(ptr)?);
                self.store(pointer, &value.ty, &stored, *align)?;
                self.finish(Value::VOID)
            }
            op @ (Op::Load { .. }
            | Op::Store { .. }
            | Op::Fence { .. }
            | Op::CmpXchg(_)
            | Op::AtomicRmw { .. }) => self.ordered_access(op),
            Op::Call(call) | Op::Invoke { call, .. } => self.call(call),
            Op::CatchPad { parent, args } => self.begin_catch(parent, args),
            Op::VaArg { list, ty } => self.next_argument(list, ty),
            op if op.is_terminator() => self.terminate(op),
            op => {
                let value = self.compute(op)?;
                self.finish(value)
            }
        }
    }
}
