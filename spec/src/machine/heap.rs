//! Allocators and deallocators, whose calls are not events.

use std::hash::BuildHasher;

use relive_ir::{Allocate, AllocationFailure, Call, Family, Free, Function, HeapOperation, Module};
use rustc_hash::FxBuildHasher;

use super::address::Referent;
use super::state::{Allocation, Object, Storage};
use super::value::null;
use super::{Machine, Outcome, Program, Stop, Value, unsupported};
use crate::Rule;
use relive_term::{Overflow, Scalar, Term};

/// What `malloc` and `new` promise on 64-bit targets.
const HEAP_ALIGNMENT: u64 = 16;

/// What a call in `caller` does to the heap. An allocator with a body is run like any function.
pub fn heap_operation(module: &Module, caller: &Function, call: &Call) -> Option<HeapOperation> {
    let callee = module.function(call.callee_name()?)?;
    module
        .heap_operation(caller, call)
        .filter(|_| callee.is_declaration())
}

impl Program<'_> {
    /// What a call does to the heap if its callee is the library's function of that name.
    pub(super) fn library_operation(&self, call: &Call) -> Option<HeapOperation> {
        let callee = self.module.function(call.callee_name()?)?;
        self.module
            .heap_operation_by_name(call)
            .filter(|_| callee.is_declaration())
    }

    /// Whether the code that has run calls an allocator that the environment may have replaced.
    pub(crate) fn calls_replaceable_allocator(&self) -> bool {
        self.functions_run().iter().any(|code| {
            let mut calls = code
                .function
                .instructions()
                .filter_map(|it| it.op.as_call());
            calls.any(|call| {
                self.library_operation(call).is_some()
                    && heap_operation(self.module, code.function, call).is_none()
            })
        })
    }
}

/// What a deallocation says of the object that it ends.
struct Release<'r> {
    family: &'r Family,
    size: Option<Term>,
    align: Option<Term>,
}

impl Machine<'_, '_> {
    pub(super) fn call_heap(&mut self, operation: &HeapOperation, call: &Call) -> Outcome {
        let args: Vec<Scalar> = (0..call.args.len())
            .map(|index| self.argument(call, index)?.scalar())
            .collect::<Outcome<_>>()?;
        self.check_custom_arguments(operation, call, &args)?;
        match operation {
            _ if self.world.delegates_objects => self.delegate_heap(operation, &args),
            HeapOperation::Allocate(allocate) => self.allocate(allocate, &args),
            HeapOperation::Free(free) => {
                // Once the object is gone, the step cannot be taken again.
                let result = self.check_result(Value::VOID)?;
                self.free(free, &args)?;
                self.complete_call(result)
            }
        }
    }

    /// An allocator that only attributes describe may ask anything of its other arguments, and promise
    /// more than another of its family. So a proof has the source make each such call of the target's.
    fn check_custom_arguments(
        &mut self,
        operation: &HeapOperation,
        call: &Call,
        args: &[Scalar],
    ) -> Outcome {
        if !self.world.is_general() || self.program.library_operation(call).is_some() {
            return Ok(());
        }
        let (known, is_zeroed): (Vec<usize>, _) = match operation {
            HeapOperation::Allocate(it) => (
                [it.size]
                    .into_iter()
                    .chain(it.count)
                    .chain(it.alignment)
                    .collect(),
                it.zeroed,
            ),
            HeapOperation::Free(it) => (vec![it.pointer], false),
        };
        let others = (0..args.len()).filter(|at| !known.contains(at));
        let mut inputs: Vec<Term> = others
            .flat_map(|at| [args[at].bits, args[at].poison])
            .collect();
        // An allocation and a `memset` may become a call of the zeroing variant.
        if is_zeroed && inputs.is_empty() {
            return Ok(());
        }
        inputs.push(Term::word(FxBuildHasher.hash_one(call.callee_name())));
        let refuses = self.world.function("allocator-refuses", 0, 1, &inputs);
        self.guard(!refuses, Rule::FunctionAttribute)
    }

    fn number(&mut self, args: &[Scalar], index: usize) -> Outcome<Term> {
        self.count(args[index], Rule::ValueAttribute)
    }

    fn allocate(&mut self, allocate: &Allocate, args: &[Scalar]) -> Outcome {
        let mut size = self.number(args, allocate.size)?;
        if let Some(count) = allocate.count {
            let count = self.number(args, count)?;
            if self.decide(count.overflows(Overflow::UnsignedMul, size))? {
                return self.return_from_call(null().into());
            }
            size = count * size;
        }
        let align = match (allocate.alignment, &allocate.family) {
            (None, Family::Other(_)) => 1,
            (None, _) => HEAP_ALIGNMENT,
            (Some(index), _) => match self.number(args, index)?.as_word() {
                Some(align) if align.is_power_of_two() && align <= 1 << 32 => align,
                _ => {
                    return unsupported(
                        "an allocation whose alignment is no constant power of two",
                    );
                }
            },
        };
        let expected = self.expected_allocation(size);
        let failed = match expected {
            Some(index) => self.state.log.expected_allocations[index].failed,
            None if self.is_source() => {
                // It cannot succeed, yet a pass may remove it as if it did.
                let is_huge = size.is_negative();
                if is_huge.is_true() || (!self.world.is_general() && self.decide(is_huge)?) {
                    return unsupported("removing an allocation of half the address space");
                }
                false
            }
            None => self.decide(self.world.unknown("out-of-memory", self.state.steps, 1))?,
        };
        let outcome = match (failed, allocate.failure) {
            (true, AllocationFailure::Unwind) => self.throw(self.exception(0)),
            (true, AllocationFailure::Null) => self.return_from_call(null().into()),
            (false, _) => {
                let memory = match allocate.zeroed {
                    true => Term::filled(Scalar::defined(Term::constant(8, 0))),
                    false => Term::uninitialised(),
                };
                let base = self.new_address(size, align);
                let mut object = Object::new(Storage::Heap, base, size, align, memory);
                object.family = Some(allocate.family.clone());
                let id = self.add_object(&self.result_name(), object);
                self.return_from_call(self.pointer_to(id).into())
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

    /// An allocation of the source's fails only along with the target's, so it looks for that.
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
    fn free(&mut self, free: &Free, args: &[Scalar]) -> Outcome {
        let pointer = self.well_defined(args[free.pointer], Rule::ValueAttribute)?;
        if self.decide(pointer.bits.is_zero())? {
            return Ok(());
        }
        let release = Release {
            family: &free.family,
            size: free.size.map(|at| self.number(args, at)).transpose()?,
            align: free.alignment.map(|at| self.number(args, at)).transpose()?,
        };
        let referent = match self.referent(pointer)? {
            Referent::Block(block) => self.behind_window(block)?,
            referent => referent,
        };
        let id = match referent {
            Referent::Block(block) => return self.free_block(block, pointer.bits, &release),
            Referent::Object(id) => id,
        };
        let object = &self.state.objects[&id];
        let is_on_heap = !object.is_stack() && (!object.unallocated || object.is_fragment);
        let whole = Term::boolean(object.is_alive() && is_on_heap)
            & !object.freed
            & pointer.bits.equals(object.base);
        match object.block() {
            _ if object.sealed => return Err(Stop::Sealed),
            Some(_) if !pointer.bits.equals(object.base).is_true() => {
                return unsupported("freeing the block round a frame or a noalias pointer");
            }
            Some(block) => {
                self.guard_on(Some(id), whole, Rule::Free)?;
                self.free_block(block, pointer.bits, &release)?;
            }
            None => self.guard_on(Some(id), whole & release.fits(object), Rule::Free)?,
        }
        self.end_for_good(id, false);
        Ok(())
    }

    fn free_block(&mut self, block: Term, address: Term, release: &Release<'_>) -> Outcome {
        let world = self.world;
        let is_start = address.equals(world.block_start(block));
        let family = FxBuildHasher.hash_one(release.family);
        let claims = [
            ("other-size", release.size),
            ("other-alignment", release.align),
        ];
        let mismatches = claims
            .into_iter()
            .filter_map(|(label, claim)| Some(world.function(label, 0, 1, &[block, claim?])))
            .chain([world.function("other-family", family, 1, &[block])]);
        let is_there = self.block_admits(block, address, Term::word(0));
        self.guard(
            is_start & world.block_is_heap(block) & is_there & !Term::any(mismatches),
            Rule::Free,
        )?;
        self.state.freed.push(block);
        Ok(())
    }
}

impl Release<'_> {
    /// A fragment's frame has no allocation to disagree with.
    fn fits(&self, object: &Object) -> Term {
        let Some(family) = &object.family else {
            return Term::boolean(true);
        };
        let size = self.size.map(|size| size.equals(object.size));
        let align = self
            .align
            .map(|align| align.equals(Term::word(object.align)));
        Term::boolean(family == self.family) & Term::all(size.into_iter().chain(align))
    }
}
