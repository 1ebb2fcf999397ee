//! What lies outside the checked code.
//!
//! [`Concrete`] stands for real environments only, though not for all, so what goes wrong in it can be
//! replayed. The checker has one that stands for all real environments and for some impossible ones,
//! so what holds in it is proved.

use relive_ir::{Call, HeapOperation, Rewrites, Type};
use relive_term::{Scalar, Term};

use crate::machine::{
    ExternalCall, FloatOperation, Intent, Machine, May, ObjectId, Outcome, Place, Recipe, Referent,
    Value, World,
};

pub trait Outside: Pointers + Environment + Platform {}

impl<T: Pointers + Environment + Platform> Outside for T {}

/// Where the pointers lead that do not plainly point into an object.
pub trait Pointers {
    /// What a pointer without an origin points into.
    fn referent_at(&self, machine: &Machine, address: Term) -> Outcome<Referent>;

    /// A pointer that is about to be accessed. A search may settle for one of the addresses that it can have.
    fn narrow(&self, _: &mut Machine, pointer: Scalar) -> Outcome<Scalar> {
        Ok(pointer)
    }

    /// The object that has escaped and that `block` is the environment's name for, if any.
    fn escaped_as(&self, machine: &Machine, block: Term) -> Outcome<Option<ObjectId>>;

    /// Whether the environment has yet to free a block at this time.
    fn is_alive(&self, machine: &Machine, block: Term, time: Term) -> Term;

    /// The bytes that a valid access of a block reaches.
    fn place_in(
        &self,
        machine: &mut Machine,
        block: Term,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome<Place>;

    /// The bytes of a block that a marker erases, if any.
    fn erasable(
        &self,
        machine: &Machine,
        block: Term,
        address: Term,
        len: Term,
    ) -> Outcome<Option<Place>>;

    /// Whether an address that is not plainly a global's is that of a function.
    fn is_function_at(&self, machine: &Machine, address: Term) -> Term;

    /// The step uses a pointer as an operand.
    fn use_pointer(&self, _: &mut Machine, _: Scalar) -> Outcome {
        Ok(())
    }

    /// The step follows a pointer into a block.
    fn follow_into(&self, _: &mut Machine, _block: Term, _address: Term) -> Outcome {
        Ok(())
    }

    /// The step moves a pointer without an origin, and makes no promise to stay in bounds.
    fn move_freely(&self, _: &mut Machine, _from: Term, _to: Term) -> Outcome {
        Ok(())
    }

    /// What is read at an address of a block, whose bytes there are `held`.
    fn read(&self, _: &Machine, _address: Term, held: Scalar) -> Scalar {
        held
    }
}

/// What the environment gives, and what its functions do.
pub trait Environment {
    /// The arguments of the checked function.
    fn arguments(&self, machine: &mut Machine) -> Outcome<Vec<Value>>;

    /// Its answer to the last event.
    fn answer(&self, machine: &Machine, ty: &Type, may: May) -> Outcome<Value>;

    /// It answers with a `noalias` pointer.
    fn give_noalias(&self, _: &mut Machine, _pointer: Scalar) -> Outcome {
        Ok(())
    }

    /// What another thread or a device has written where the access of the coming event reads.
    fn intervening_write(&self, machine: &Machine, ty: &Type) -> Outcome<Option<Value>>;

    /// The step calls one of its allocators or deallocators, which may have demands of its own.
    fn call_allocator(
        &self,
        _: &mut Machine,
        _: &HeapOperation,
        _: &Call,
        _arguments: &[Scalar],
    ) -> Outcome {
        Ok(())
    }

    /// Makes a call of one of its functions: as an event, or with [`Machine::make_pure_call`].
    fn call<'a>(&self, machine: &mut Machine<'_, 'a>, call: ExternalCall<'a>) -> Outcome;
}

/// What the LangRef leaves to the compiler and the runtime.
pub trait Platform {
    /// The bits that fill up the last byte of an integer of this width, such as an `i1`.
    fn padding(&self, world: &World, width: u32) -> Term;

    /// The selector for a `catch` of a type.
    fn type_selector(&self, world: &World, type_info: Term) -> Term;

    /// The selector for a filter, which is negative.
    fn filter_selector(&self, world: &World, types: &[Scalar]) -> Term;

    /// Whether an exception enters a landing pad that does not list it, and with which selector.
    fn unlisted(&self, machine: &mut Machine, exception: Term) -> (Term, Term);

    /// How many bytes the compiler needs in the frame of the coroutine with this provenance.
    fn spill_size(&self, world: &World, coroutine: Term) -> Term;

    /// What an operation gives that may be rewritten in these ways. `exact` is always one possibility.
    fn approximate(
        &self,
        _: &mut Machine,
        _: Rewrites,
        _: Recipe<'_>,
        _operands: &[Term],
        exact: Term,
    ) -> Term {
        exact
    }

    /// The result of a floating-point operation that is not computed.
    fn float(
        &self,
        machine: &mut Machine,
        operation: FloatOperation<'_>,
        operands: &[Scalar],
    ) -> Outcome<Scalar>;
}
