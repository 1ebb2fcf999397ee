//! Allocators and deallocators, whose calls need not be events.

use relive_ir::{
    Access, Allocate, AllocationFailure, Attributes, Call, Family, Free, Function, HeapOperation,
    Module,
};
use relive_term::{Overflow, Scalar, Term};

use super::bulk::Bytes;
use super::external::powers;
use crate::Rule;
use crate::machine::promises::joined;
use crate::machine::{
    Contents, Intent, Machine, May, Outcome, Powers, Program, Release, Remarks, Stop, Storage,
    Supplier, Value, is_tail, max_size, unsupported,
};

/// What `malloc` and `new` promise on all systems that have such a target.
pub(crate) fn heap_alignment(module: &Module) -> u64 {
    let is_system_z = |triple: &str| triple.starts_with("s390x") || triple.starts_with("systemz");
    match module.pointer_bits() {
        ..32 => module.data_layout.pointer_align(0),
        32..64 => 8,
        64.. if module.triple.as_deref().is_some_and(is_system_z) => 8,
        64.. => 16,
    }
}

/// What a call in `caller` does to the heap. An allocator with a body is run like any function.
pub fn heap_operation(module: &Module, caller: &Function, call: &Call) -> Option<HeapOperation> {
    let callee = module.named_by(call)?;
    module
        .heap_operation(caller, call)
        .filter(|_| callee.is_declaration())
}

impl Program<'_> {
    /// What a `nobuiltin` call does to the heap if its callee is the library's function of that name.
    pub(crate) fn replaceable_operation(
        &self,
        caller: &Function,
        call: &Call,
    ) -> Option<HeapOperation> {
        let callee = self.module.named_by(call)?;
        let operation = self
            .module
            .heap_operation_by_name(call)
            .filter(|_| callee.is_declaration())?;
        heap_operation(self.module, caller, call)
            .is_none()
            .then_some(operation)
    }

    /// Whether the code that has run calls an allocator that the environment may have replaced.
    pub(crate) fn calls_replaceable_allocator(&self) -> bool {
        self.functions_run().iter().any(|code| {
            let mut calls = code.function.calls();
            calls.any(|call| self.replaceable_operation(code.function, call).is_some())
        })
    }
}

impl Machine<'_, '_> {
    pub fn heap_arguments(
        &mut self,
        operation: &HeapOperation,
        call: &Call,
    ) -> Outcome<Vec<Scalar>> {
        let args = (0..call.args.len()).map(|index| self.argument(call, index)?.scalar());
        let args = args.collect::<Outcome<Vec<_>>>()?;
        self.parties
            .outside
            .call_allocator(self, operation, call, &args)?;
        Ok(args)
    }

    /// What else a call of an allocator may do if it is not elided, unless that is nothing.
    pub fn allocators_powers(&self, operation: &HeapOperation, call: &Call) -> Option<Powers> {
        let (module, caller) = (self.program.module, self.frame().code.function);
        let attrs = joined([Some(&call.attrs), module.named_by(call).map(|it| &it.attrs)]);
        let mut powers = powers(&attrs, &Attributes::default(), self.model);
        if matches!(operation, HeapOperation::Allocate(it) if it.failure == AllocationFailure::Unwind)
        {
            powers.may.remove(May::UNWIND);
        }
        powers.may.set(May::USE_STACK, !is_tail(call));
        let is_tame =
            !powers.may(May::UNWIND | May::DIVERGE) && attrs.memory_effects().other == Access::None;
        (!is_tame && !module.calls_c_allocator(caller, call)).then_some(powers)
    }

    /// Does what a deallocator does to the heap, and leaves its call unfinished.
    pub fn begin_free(&mut self, operation: &HeapOperation, call: &Call) -> Outcome {
        let args = self.heap_arguments(operation, call)?;
        match operation {
            HeapOperation::Allocate(_) => Ok(()),
            HeapOperation::Free(free) => self.deallocate(free, &args),
        }
    }

    pub fn call_heap(&mut self, operation: &HeapOperation, call: &Call) -> Outcome {
        let args = self.heap_arguments(operation, call)?;
        match operation {
            HeapOperation::Allocate(allocate) => self.allocate(allocate, &args),
            HeapOperation::Free(free) => {
                // Once the object is gone, the step cannot be taken again.
                let result = self.check_result(Value::VOID)?;
                self.deallocate(free, &args)?;
                self.complete_call(result)
            }
        }
    }

    fn number(&mut self, args: &[Scalar], index: usize) -> Outcome<Term> {
        self.count(args[index], Rule::ValueAttribute)
    }

    fn allocate(&mut self, allocate: &Allocate, args: &[Scalar]) -> Outcome {
        let mut size = self.number(args, allocate.size)?;
        if let Some(count) = allocate.count {
            let count = self.number(args, count)?;
            if self.decide(count.overflows(Overflow::UnsignedMul, size))? {
                return self.return_from_call(self.null().into());
            }
            size = count * size;
        }
        let align = match (allocate.alignment, &allocate.family) {
            (None, Family::Other(_)) => 1,
            (None, _) => heap_alignment(self.program.module),
            (Some(index), _) => match self.number(args, index)?.as_word() {
                Some(align)
                    if align.is_power_of_two() && align <= 1 << 32 && align < max_size() =>
                {
                    align
                }
                _ => {
                    return unsupported(
                        "an allocation whose alignment is no constant power of two",
                    );
                }
            },
        };
        let matched = self.size_in_target(size);
        let failed = self.parties.chooser.allocation_fails(self, matched)?;
        let outcome = match (failed, allocate.failure) {
            (true, AllocationFailure::Unwind) => self.throw(self.exception(0)),
            (true, AllocationFailure::Null) => self.return_from_call(self.null().into()),
            (false, _) => {
                let mut object = self.new_object(Storage::Heap, size, align);
                object.supplier = Supplier::Allocator(allocate.family.clone());
                if allocate.zeroed {
                    object.contents =
                        Contents::new(Term::filled(Scalar::defined(Term::constant(8, 0))));
                }
                let id = self.add_object(&self.result_name(), object);
                self.return_from_call(self.pointer_to(id).into())
            }
        };
        if !matches!(outcome, Err(Stop::Fork(_))) {
            self.state.log.note_allocation(matched, failed);
        }
        outcome
    }

    /// The size of the target's allocation that one of this size stands for. A larger one will not
    /// do, since whoever frees it may say what size it has.
    fn size_in_target(&self, size: Term) -> Term {
        let log = &self.state.log;
        let next = log.expected_allocations.first().map(|it| it.size);
        let has_shrunk = |other: &Term| {
            self.parties.boundary.keeps_allocations()
                && log.expected_allocation(size).is_none()
                && other.ult(size).is_true()
        };
        next.filter(has_shrunk).unwrap_or(size)
    }

    /// `realloc` keeps the object if it fails, unless the new size is zero.
    pub(super) fn reallocate(&mut self, args: &[Scalar]) -> Outcome {
        let old = self.well_defined(args[0], Rule::ValueAttribute)?;
        let size = self.number(args, 1)?;
        let is_null = self.decide(old.bits.is_zero())?;
        let failed = self.parties.chooser.allocation_fails(self, size)?;
        let mut contents = Contents::new(Term::uninitialised());
        if !is_null {
            let keeps = failed && !self.decide(size.is_zero())?;
            let referent = self.referent_or_escaped(old)?;
            let (_, old_size) = self.limits(referent);
            let kept = old_size.ult(size).select(old_size, size);
            let place = self.reach(old, kept, 1, Intent::Read)?;
            contents = match self.bytes_at(&place, kept) {
                Bytes::Cells(cells) => Contents::of(cells),
                Bytes::Range { len, memory, from } => {
                    Contents::new(Term::uninitialised().splice(Term::word(0), len, memory, from))
                }
            };
            self.accessed(&place, kept, Intent::Read)?;
            let release = Release {
                family: &Family::Malloc,
                size: None,
                align: None,
            };
            // A call that fails needs as good a pointer as one that does not.
            let before = keeps.then(|| self.state.clone());
            self.free(old, &release)?;
            if let Some(before) = before {
                (self.remarks, *self.state) = (Remarks::before(&before), before);
            }
        }
        self.state.log.note_allocation(size, failed);
        if failed {
            return self.return_from_call(self.null().into());
        }
        let mut object = self.new_object(Storage::Heap, size, heap_alignment(self.program.module));
        (object.supplier, object.contents) = (Supplier::Allocator(Family::Malloc), contents);
        let id = self.add_object(&self.result_name(), object);
        self.return_from_call(self.pointer_to(id).into())
    }

    fn deallocate(&mut self, free: &Free, args: &[Scalar]) -> Outcome {
        let pointer = self.well_defined(args[free.pointer], Rule::ValueAttribute)?;
        if self.decide(pointer.bits.is_zero())? {
            return Ok(());
        }
        let release = Release {
            family: &free.family,
            size: free.size.map(|at| self.number(args, at)).transpose()?,
            align: free.alignment.map(|at| self.number(args, at)).transpose()?,
        };
        self.free(pointer, &release)
    }
}
