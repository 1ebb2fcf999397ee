//! Calls that are not events: those that only read, and those that are sure to return and write at
//! most their arguments' memory. The outcome of one is an unknown function of what it can read.

use std::hash::BuildHasher;

use relive_ir::{Access, Attribute, Attributes};
use rustc_hash::FxBuildHasher;

use super::access::{Home, Place};
use super::address::Referent;
use super::call::Invocation;
use super::collect::Mentions;
use super::contents::{Cell, Contents};
use super::event::{Event, EventKind, Shown};
use super::state::{Object, ObjectId};
use super::{Machine, Outcome, Stop, Value};
use crate::Rule;
use relive_term::{Role, Scalar, Symbol, Taint, Term, origin};

/// An object up to this size is compared byte by byte, however its bytes were written.
const SMALL_OBJECT: u64 = 128;

/// What a call's outcome depends on.
#[derive(Default)]
struct Inputs {
    terms: Vec<Term>,
    /// Where a real function stands for the call, poison in these makes its result poison.
    poison: Vec<Term>,
    writes: Vec<Place>,
    /// When an argument or a byte that it may read is undef, of which two calls may see different bits.
    varies: Vec<Term>,
    /// The objects whose addresses it may turn into integers, and give back bit by bit.
    exposes: Vec<ObjectId>,
}

impl<'a> Machine<'_, 'a> {
    /// Makes the call if it is no event, and says whether it did.
    pub(super) fn call_quietly(
        &mut self,
        event: &Event,
        attrs: &Attributes,
        invocation: &Invocation<'a>,
    ) -> Outcome<bool> {
        let (memory, wait) = (event.powers.memory, event.powers.wait);
        let sure = !wait.unwinds && !event.powers.diverges;
        if memory.other.writes()
            || memory.inaccessiblemem.writes()
            || (memory.argmem.writes() && !sure)
            || wait.lends
        {
            return Ok(false);
        }
        let mut inputs = Inputs::default();
        let promised_blind = event
            .callee
            .as_ref()
            .is_some_and(|name| self.world.thread_blind.contains(name));
        inputs
            .terms
            .push(self.thread(attrs.has(&Attribute::CoroReadNone) && !promised_blind));
        if memory.inaccessiblemem.reads() {
            inputs.terms.push(self.state.secrets);
        }
        let gives_pointer = self
            .leaves(&invocation.result)?
            .iter()
            .any(|leaf| leaf.width >= 64)
            || wait.unwinds;
        if !self.world.is_general() {
            self.sample_inputs(event, &mut inputs)?;
        } else if !self.gather_inputs(event, gives_pointer, &mut inputs) {
            // Matching it as an event asks more than the semantics does, which is safe in a proof.
            return Ok(false);
        }
        for id in inputs
            .exposes
            .drain(..)
            .filter(|_| invocation.result != relive_ir::Type::Void)
        {
            self.state.expose(id.origin());
        }
        let varies = self.facts.simplify(Term::any(inputs.varies.drain(..)));
        if self.world.is_general() {
            let operation = self.world.function("call", 0, 1, &inputs.terms);
            let number = self.number_evaluation(operation);
            inputs.terms.push(varies.select(number, Term::word(0)));
        }
        if self.is_source() {
            // On poison a function may do anything that it does on some value, which no sample shows.
            self.guard(
                !Term::any(inputs.poison.iter().copied()),
                Rule::FunctionAttribute,
            )?;
        }
        let outcome = |machine: &Self, label| machine.world.function(label, 0, 1, &inputs.terms);
        if !attrs.has(&Attribute::Speculatable) {
            self.guard(!outcome(self, "call-undefined"), Rule::FunctionAttribute)?;
        }
        if wait.unwinds && self.decide(outcome(self, "call-unwinds"))? {
            let exception = self.result_of(&inputs, "call-exception", &relive_ir::Type::PTR)?;
            return self.throw(exception).map(|()| true);
        }
        if event.powers.diverges
            && self.decide(outcome(self, "call-diverges") | Term::boolean(!wait.returns))?
        {
            let mut powers = event.powers;
            (powers.memory, powers.wait.returns, powers.wait.unwinds) =
                (relive_ir::MemoryEffects::NONE, false, false);
            self.state.event = Some(Event {
                callee: event.callee.clone(),
                ..Event::new(EventKind::Diverge, Vec::new(), powers)
            });
            return Ok(true);
        }
        let returned = invocation
            .site
            .and_then(|call| self.returned_argument(call));
        let value = match returned {
            Some(index) => invocation.args[index].clone(),
            None => self.result_of(&inputs, "call-result", &invocation.result)?,
        };
        let value = self.check_result(value)?;
        for (index, place) in inputs.writes.iter().enumerate() {
            self.write_unknown(place, index as u64, &inputs);
        }
        self.complete_call(value).map(|()| true)
    }

    fn result_of(
        &self,
        inputs: &Inputs,
        label: &'static str,
        ty: &relive_ir::Type,
    ) -> Outcome<Value> {
        let role = if self.world.is_general() {
            Role::MaybeUndef
        } else {
            Role::Any
        };
        let mut index = 0;
        self.build(ty, |leaf| {
            index += 1;
            let bits = self
                .world
                .fix(Symbol::new(label, index, role).apply(leaf.width, &inputs.terms));
            let poison = self.world.function("call-poison", index, 1, &inputs.terms)
                | Term::any(inputs.poison.iter().copied());
            let origin = self
                .world
                .unknown_origin(1 << 61 | index, true, &inputs.terms);
            if leaf.is_pointer {
                Scalar {
                    bits,
                    poison,
                    origin,
                }
            } else {
                Scalar::new(bits, poison)
            }
        })
    }

    fn write_unknown(&mut self, place: &Place, index: u64, inputs: &Inputs) {
        if !self.world.is_general() {
            let byte = Scalar::new(
                self.world.function("call-writes", index, 8, &inputs.terms),
                Term::any(inputs.poison.iter().copied()),
            );
            return self.write_at(place, 0, Cell::Value(byte, None));
        }
        let role = self.world.memory_role(true);
        let memory = Symbol::new("call-writes", index, role).apply(0, &inputs.terms);
        match place.home {
            Home::Object(id) => self.state.object_mut(id).contents = Contents::new(memory),
            _ => self.state.outside = memory,
        }
    }

    /// Everything that the call can read. Fails if it could free memory, or let the address of
    /// a local object escape.
    fn gather_inputs(&self, event: &Event, gives_pointer: bool, inputs: &mut Inputs) -> bool {
        let memory = event.powers.memory;
        let leaks = gives_pointer || memory.argmem.writes();
        let mut reads_outside = memory.other.reads();
        // Any integer may lead to one of these.
        if (leaks || reads_outside) && self.state.exposed_lent_objects().next().is_some() {
            return false;
        }
        let mut objects: Vec<ObjectId> = Vec::new();
        // A promise that only one side makes gives another function, of which nothing is known.
        inputs.terms.push(Term::word(FxBuildHasher.hash_one((
            &event.kind,
            &event.passing,
            memory,
        ))));
        for &Shown {
            value,
            access,
            captured,
            contract,
            ..
        } in &event.args
        {
            inputs.terms.push(Term::word(
                FxBuildHasher.hash_one((access, contract.bits())),
            ));
            let local = ObjectId::of(value.origin).map(|id| (id, &self.state.objects[&id]));
            let is_bare = local.is_none() && value.bits.has(Taint::LOCAL_ADDRESS);
            if (is_bare && memory.other.reads())
                || leaks && captured && (local.is_some() || value.bits.has(Taint::LOCAL_ADDRESS))
            {
                return false;
            }
            inputs.terms.push(value.poison);
            inputs.varies.push(value.bits.varies());
            let Some((id, object)) = local else {
                if access.writes() && event.powers.frees {
                    return false;
                }
                inputs.terms.extend([value.bits, value.origin]);
                reads_outside |= access != Access::None;
                if access.writes() {
                    inputs.writes.push(Place {
                        part: None,
                        home: Home::Outside,
                        at: value.bits,
                        address: value.bits,
                    });
                }
                if access != Access::None && value.bits.has(Taint::LOCAL_ADDRESS)
                    || access.writes() && !self.state.windows.is_empty()
                {
                    return false;
                }
                continue;
            };
            if access.writes() && event.powers.frees && !object.is_stack() {
                return false;
            }
            inputs.exposes.extend(captured.then_some(id));
            let first_use = objects
                .iter()
                .position(|&other| other == id)
                .unwrap_or(objects.len());
            inputs.terms.extend([
                if captured {
                    value.bits
                } else {
                    value.bits - object.base
                },
                Term::word(first_use as u64),
            ]);
            if access != Access::None || memory.other.reads() {
                objects.push(id);
            }
            if access.writes() && object.is_alive() {
                inputs.writes.push(Place {
                    part: None,
                    home: Home::Object(id),
                    at: Term::word(0),
                    address: object.base,
                });
            }
        }
        let mut mentions = Mentions::default();
        if reads_outside {
            inputs.terms.extend([self.state.outside, self.state.time]);
            inputs.terms.extend(&self.state.freed);
            inputs.varies.push(Term::boolean(true));
            objects.extend(self.state.windows.iter().map(|window| window.object));
            mentions.add_memory(self.state.outside);
        }
        for id in objects {
            let object = &self.state.objects[&id];
            if object.sealed
                || object.frame.is_some()
                || self.state.is_spared(id, Some(event.powers))
            {
                return false;
            }
            digest(object, inputs);
            mentions.add_memory(object.contents.memory());
        }
        inputs.exposes.extend(&mentions.objects);
        let holds_addresses = !mentions.objects.is_empty()
            || mentions
                .integers
                .iter()
                .any(|bits| bits.has(Taint::LOCAL_ADDRESS));
        !(holds_addresses && (leaks || memory.other.reads()))
    }

    /// The inputs of one real function that has the call's attributes: it looks at its integer
    /// arguments and at the first byte of whatever it may read, and writes one byte where it may.
    fn sample_inputs(&mut self, event: &Event, inputs: &mut Inputs) -> Outcome {
        let mut pointers = Vec::new();
        for &Shown {
            value,
            access,
            captured,
            position,
            ..
        } in &event.args
        {
            inputs.poison.push(value.poison);
            let is_address =
                value.bits.width() == 64 && position > 0 && (!captured || access != Access::None);
            if !is_address && ObjectId::of(value.origin).is_none() {
                inputs.terms.push(value.bits);
            }
            if access != Access::None {
                pointers.push((value, access));
            }
        }
        if event.powers.memory.other.reads() {
            let globals = (1..=self.world.common_variables)
                .map(|number| self.world.global_pointer(number, None));
            let escaped = self
                .state
                .windows
                .iter()
                .filter(|window| !window.is_frame)
                .map(|window| {
                    let start = self.pointer_to(window.object);
                    start.with_bits(start.bits.offset(window.offset))
                });
            pointers.extend(
                globals
                    .chain(escaped)
                    .map(|pointer| (pointer, Access::Read)),
            );
        }
        for (pointer, access) in pointers {
            let (place, valid) = match self.referent(pointer)? {
                Referent::Object(id) if self.state.objects[&id].sealed => return Err(Stop::Sealed),
                Referent::Object(id) => {
                    let object = &self.state.objects[&id];
                    let place = Place {
                        part: None,
                        home: Home::Object(id),
                        at: pointer.bits - object.base,
                        address: pointer.bits,
                    };
                    (
                        place,
                        Term::boolean(object.is_alive())
                            & self.is_dereferenceable(pointer, Term::word(1))?,
                    )
                }
                Referent::Block(block) => {
                    let place = Place {
                        part: None,
                        home: Home::Outside,
                        at: pointer.bits,
                        address: pointer.bits,
                    };
                    if self.world.global_of(block).is_some()
                        && self.world.block_is_constant(block).is_true()
                    {
                        return super::unsupported(
                            "a counterexample in which a read-only call reads a constant",
                        );
                    }
                    (
                        place,
                        self.block_admits(block, pointer.bits, Term::word(1))
                            & !self.world.block_is_constant(block),
                    )
                }
            };
            if access.reads() {
                let byte = self.read_at(&place, 0, 1).used_again();
                inputs.terms.push(byte.bits);
                inputs.poison.push(byte.poison | !valid);
            }
            if access.writes() {
                self.guard(valid & !pointer.poison, Rule::Bounds)?;
                inputs.writes.push(place);
            }
        }
        Ok(())
    }
}

fn digest(object: &Object, inputs: &mut Inputs) {
    inputs.terms.extend([
        Term::boolean(object.is_alive()) & !object.freed,
        object.size,
        Term::word(object.align),
    ]);
    let Some(size) = object
        .size
        .as_word()
        .filter(|size| (1..=SMALL_OBJECT).contains(size))
    else {
        inputs.varies.push(Term::boolean(true));
        return inputs.terms.push(object.contents.memory());
    };
    for offset in 0..size {
        let byte = object.contents.read(Term::word(offset), 1);
        let uninitialised = byte.bits.role() == Some(Role::Undef);
        inputs
            .varies
            .push(Term::boolean(uninitialised) | byte.bits.varies());
        inputs.terms.extend([
            if uninitialised {
                byte.bits.like(0)
            } else {
                byte.bits
            },
            byte.poison,
            if origin::may_be_local(byte.origin) {
                origin::none()
            } else {
                byte.origin
            },
            Term::boolean(uninitialised),
        ]);
    }
}
