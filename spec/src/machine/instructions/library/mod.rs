//! Calls of the C library, as `docs/coverage.md` describes them.
//!
//! A routine changes nothing itself. It gives its result and what is to be written, so that a step
//! which forks can be taken again.

mod compare;
mod integers;
mod print;
mod scan;
mod search;
mod transfer;

pub use scan::{Scan, scan_axioms};

use relive_ir::world::library::{Guarantees, Routine, Sink};
use relive_ir::{Attribute, Call};
use relive_term::{Scalar, Term};

use super::bulk::Bytes;
use crate::Rule;
use crate::machine::{
    Contract, Intent, Library, Machine, Outcome, Place, Referent, Stop, Value, is_tail,
    null_is_valid, unsupported, within,
};

/// What a routine comes to.
struct Effect {
    result: Value,
    writes: Vec<(Place, Bytes)>,
}

impl From<Scalar> for Effect {
    fn from(result: Scalar) -> Effect {
        Effect {
            result: result.into(),
            writes: Vec::new(),
        }
    }
}

fn min(a: Term, b: Term) -> Term {
    a.ult(b).select(a, b)
}

fn byte(value: u8) -> Term {
    Term::constant(8, value.into())
}

/// A pointer that is `offset` bytes further on.
fn moved_by(pointer: Scalar, offset: Term) -> Scalar {
    pointer.with_bits(pointer.bits + offset)
}

impl<'m, 'a> Machine<'m, 'a> {
    pub(super) fn library(&self) -> &'m dyn Library {
        self.parties.boundary.library()
    }

    pub(crate) fn call_library(&mut self, call: &'a Call, guarantees: Guarantees) -> Outcome {
        let args: Vec<Value> = (0..call.args.len())
            .map(|index| self.argument(call, index))
            .collect::<Outcome<_>>()?;
        let fixed = self.named_callee(call).map_or(0, |it| it.params.len());
        let allows_null = null_is_valid(self.frame().code.function);
        for (index, value) in args.iter().enumerate().take(fixed) {
            // Where null is an address like any other, the function may access it.
            let demands = guarantees
                .demands_at(self.program.module, call, index)
                .iter();
            let demands = demands.filter(|it| !allows_null || **it == Attribute::NoUndef);
            self.apply_attributes(value.clone(), demands)?;
        }
        let routine = (self.program.module)
            .routine(self.frame().code.function, call)
            .filter(|it| self.library().runs(self, call, it));
        let Some(routine) = routine else {
            return self.call_unmodelled(call, guarantees);
        };
        self.parties.watcher.called(self, &args)?;
        // It is a call: with `tail`, it may not touch allocas.
        self.frame_mut().in_tail_call = is_tail(call);
        let outcome = self.carry_out(&routine, call, &args);
        self.frame_mut().in_tail_call = false;
        match outcome {
            Err(Stop::Unsupported(_)) if self.library().may_stand_in() => self.call_function(call),
            Err(Stop::Unsupported(why)) => {
                let name = call.callee_name().map_or("", |it| it.as_str());
                Err(Stop::Unsupported(format!("in a call of @{name}, {why}")))
            }
            outcome => outcome,
        }
    }

    fn call_unmodelled(&mut self, call: &'a Call, guarantees: Guarantees) -> Outcome {
        self.call_function(call)?;
        if guarantees.has_nowhere_to_leave_pointer(call)
            && let Some(text) = (self.state.event.as_mut()).and_then(|it| it.args.get_mut(1))
        {
            text.captured = false;
            text.contract -= Contract::CAPTURES_ALL;
        }
        Ok(())
    }

    fn carry_out(&mut self, routine: &Routine, call: &Call, args: &[Value]) -> Outcome {
        let args = &args
            .iter()
            .map(Value::scalar)
            .collect::<Outcome<Vec<_>>>()?;
        let effect = match routine {
            Routine::Integer(routine) => self.integer_routine(*routine, args[0])?.into(),
            Routine::Compare(comparison) => self.comparison(*comparison, args)?.into(),
            Routine::Search(search) => self.search(*search, args)?.into(),
            Routine::Transfer {
                transfer,
                is_fortified,
            } => self.transfer(*transfer, *is_fortified, args)?,
            Routine::Print(print) => match print.sink {
                Sink::Buffer { is_sized } => self.print_to_buffer(&print.pieces, is_sized, args)?,
                Sink::Stream(stream) => {
                    return self.print_to_stream(&print.pieces, stream, call, args);
                }
            },
            Routine::Reallocate => return self.reallocate(args),
        };
        let result = self.check_result(effect.result)?;
        for (place, bytes) in &effect.writes {
            self.accessed(place, bytes.len(), Intent::Write)?;
        }
        for (place, bytes) in effect.writes {
            self.write_bytes(&place, bytes);
        }
        self.complete_call(result)
    }

    fn length(&mut self, length: Scalar) -> Outcome<Term> {
        self.count(length, Rule::Bounds)
    }

    /// Reads `len` bytes, which are more than none.
    fn read_range(&mut self, pointer: Scalar, len: Term) -> Outcome<Place> {
        let place = self.reach(pointer, len, 1, Intent::Read)?;
        self.accessed(&place, len, Intent::Read)?;
        Ok(place)
    }

    /// These offsets lie in a range that has been accessed. That they are in bounds follows, but a
    /// solver is slow to see it, and passes go on to mark them `inbounds`.
    fn note_in_bounds(&mut self, pointer: Scalar, offsets: &[Term]) -> Outcome {
        let referent = self.referent(pointer)?;
        if matches!(referent, Referent::Object(id) if self.object(id)?.frame.is_some()) {
            return Ok(());
        }
        let (start, size) = self.limits(referent);
        let address = pointer.bits.with_uses_alike();
        let is_inside = |&offset: &Term| within(address + offset - start, Term::word(0), size);
        self.assume(Term::all(offsets.iter().map(is_inside)), Rule::Bounds)
    }

    /// The value that a length has on this path.
    fn fixed_length(&self, len: Term) -> Outcome<u64> {
        if let Some(len) = self.facts.simplify(len).as_word() {
            return Ok(len);
        }
        for value in 0..self.library().lengths_tried() {
            if self.decide(len.equals(Term::word(value)))? {
                return Ok(value);
            }
        }
        self.too_long()
    }

    fn too_long<T>(&self) -> Outcome<T> {
        unsupported("a counterexample with more than a few bytes of unknown value or number")
    }
}
