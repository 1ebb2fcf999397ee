//! `malloc`, `free`, `new` and `delete`, which allocate and are not events.

use relive_ir::{Attribute, Call};

use super::address::Referent;
use super::state::{Allocation, Object, Storage};
use super::value::null;
use super::{Machine, Outcome, Stop, Value, unsupported};
use crate::Rule;
use crate::term::{Overflow, Scalar, Term};

/// What `malloc` and `new` promise on 64-bit targets.
pub(super) const HEAP_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum HeapFunction {
    Malloc,
    Calloc,
    /// It throws where `malloc` gives null.
    New,
    Free,
}

impl HeapFunction {
    pub(super) fn called_by(name: &str, call: &Call) -> Option<HeapFunction> {
        let takes = |count| {
            call.args.len() >= count
                && call.args[..count]
                    .iter()
                    .all(|arg| arg.operand.ty.int_bits().is_some())
        };
        let gives_pointer = call.return_type.is_ptr();
        match name {
            "malloc" | "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t"
                if gives_pointer && takes(1) =>
            {
                Some(HeapFunction::Malloc)
            }
            "calloc" if gives_pointer && takes(2) => Some(HeapFunction::Calloc),
            "_Znwm" | "_Znam" if gives_pointer && takes(1) => Some(HeapFunction::New),
            "free" | "_ZdlPv" | "_ZdlPvm" | "_ZdaPv" | "_ZdaPvm"
                if call.args.first()?.operand.ty.is_ptr() =>
            {
                Some(HeapFunction::Free)
            }
            _ => None,
        }
    }
}

/// Whether a call is of `malloc`, `new` or the like.
pub fn allocates(call: &Call) -> bool {
    let function = call
        .callee_name()
        .and_then(|name| HeapFunction::called_by(name, call));
    function.is_some_and(|function| function != HeapFunction::Free)
}

impl Machine<'_, '_> {
    pub(super) fn call_heap(&mut self, function: HeapFunction, call: &Call) -> Outcome {
        let may_fail = function != HeapFunction::New || !self.call_has(call, &Attribute::NoUnwind);
        if self.world.delegates_objects {
            let unwinds = function == HeapFunction::New && may_fail;
            return self.delegate_call(&format!("{function:?} {may_fail}"), call, unwinds);
        }
        let argument = |machine: &mut Self, index| {
            let value = machine.argument(call, index)?.scalar()?;
            machine.well_defined(value, Rule::ValueAttribute)
        };
        let first = argument(self, 0)?;
        let (size, memory) = match function {
            HeapFunction::Free => {
                self.free(first)?;
                let unused = self.build(&call.return_type, |leaf| Scalar::poison(leaf.width))?;
                return self.finish(unused);
            }
            HeapFunction::Calloc => {
                let (count, size) = (first.bits.resize(64), argument(self, 1)?.bits.resize(64));
                if self.decide(count.overflows(Overflow::UnsignedMul, size))? {
                    return self.return_from_call(null().into());
                }
                (
                    count * size,
                    Term::filled(Scalar::defined(Term::constant(8, 0))),
                )
            }
            HeapFunction::Malloc | HeapFunction::New => {
                (first.bits.resize(64), Term::uninitialised())
            }
        };
        let expected = self.expected_allocation(size);
        let failed = match expected {
            _ if !may_fail => false,
            Some(index) => self.state.log.expected_allocations[index].failed,
            None => {
                !self.is_source()
                    && self.decide(self.world.unknown("out-of-memory", self.state.steps, 1))?
            }
        };
        let outcome = match (failed, function) {
            (true, HeapFunction::New) => self.throw(self.exception(0)),
            (true, _) => self.return_from_call(null().into()),
            (false, _) => {
                let base = self.new_address(size, HEAP_ALIGNMENT);
                let id =
                    self.program
                        .new_object(self.frame().code.id, &self.result_name(), self.state);
                self.add_object_as(
                    id,
                    Object::new(Storage::Heap, base, size, HEAP_ALIGNMENT, memory),
                );
                self.return_from_call(Value::from(self.pointer_to(id)))
            }
        };
        if matches!(outcome, Err(Stop::Fork(_))) {
            return outcome;
        }
        if let Some(index) = expected {
            self.state.log.expected_allocations.remove(index);
        }
        self.state.log.allocations.push(Allocation {
            size,
            failed,
            expected: expected.is_some(),
        });
        outcome
    }

    /// An allocation fails only if both sides make it, so the source looks for the target's.
    fn expected_allocation(&self, size: Term) -> Option<usize> {
        let expected = &self.state.log.expected_allocations;
        let same = expected.iter().position(|other| other.size == size);
        same.or_else(|| {
            expected
                .iter()
                .position(|other| !other.size.equals(size).is_false())
        })
    }

    /// **[memory.free]**
    fn free(&mut self, pointer: Scalar) -> Outcome {
        if self.decide(pointer.bits.is_zero())? {
            return Ok(());
        }
        let referent = match self.referent(pointer)? {
            Referent::Block(block) => self.behind_window(block)?,
            referent => referent,
        };
        let id = match referent {
            Referent::Block(block) => return self.free_block(block, pointer.bits),
            Referent::Object(id) => id,
        };
        let object = &self.state.objects[&id];
        let whole = Term::boolean(object.is_alive() && !object.is_stack())
            & !object.freed
            & pointer.bits.equals(object.base);
        match object.block() {
            _ if object.sealed => return Err(Stop::Sealed),
            Some(_) if !pointer.bits.equals(object.base).is_true() => {
                return unsupported("freeing the block round a frame or a noalias pointer");
            }
            Some(block) => {
                self.guard_on(Some(id), whole, Rule::Free)?;
                self.free_block(block, pointer.bits)?;
            }
            None => self.guard_on(Some(id), whole, Rule::Free)?,
        }
        self.end_for_good(id, false);
        Ok(())
    }

    fn free_block(&mut self, block: Term, address: Term) -> Outcome {
        let is_start = address.equals(self.world.block_start(block));
        let on_heap = self.world.block_is_heap(block);
        self.guard(
            is_start & on_heap & self.block_admits(block, address, Term::word(0)),
            Rule::Free,
        )?;
        self.state.freed.push(block);
        Ok(())
    }
}
