//! The outside of a proof. It can do all that any real one can, and more where that is simpler.

use std::hash::BuildHasher;

use itertools::Itertools;
use relive_ir::{Call, HeapOperation, Rewrites, Type};
use relive_spec::Rule;
use relive_spec::machine::{
    Environment, Evaluation, ExternalCall, FloatOperation, Intent, Known, Machine, May, ObjectId,
    Outcome, Place, Platform, Pointers, Recipe, Referent, SELECTOR_BITS, Storage, Unknowns, Value,
    World, max_size, refuse_address_of_noalias, within,
};
use relive_spec::model::Dereferenceable;
use relive_term::{Role, Scalar, Symbol, Term, Unknown};
use rustc_hash::FxBuildHasher;

use super::library::awaits_output;
use super::{Fidelity, Objects, Side, View, calls, delegate};

#[derive(Clone, Copy)]
pub(super) struct General<'s>(pub View<'s>);

impl General<'_> {
    pub(super) fn delegates(self) -> bool {
        self.0.setting.fidelity == Fidelity::General(Objects::Delegated)
    }

    /// Each evaluation of an operation that may vary has a number, which is one more operand. The
    /// target's is its own. The source may take any, so how it guesses is only a matter of finding proofs.
    pub(super) fn number_evaluation(self, machine: &mut Machine, operation: Term) -> Term {
        let (position, log) = (machine.next_index(), &mut machine.state.log);
        let mut latest = self.0.setting.latest_evaluations.borrow_mut();
        let follow = |is_alike: &dyn Fn(Term) -> bool| {
            let done = log
                .evaluations
                .iter()
                .filter(|it| it.position < position && is_alike(it.operation));
            let expected = log
                .expected_evaluations
                .iter()
                .filter(|it| is_alike(it.operation));
            expected.take(done.count() + 1).last().map(|it| it.number)
        };
        let number = match self.0.side {
            Side::Source => follow(&|it| it == operation)
                .or_else(|| latest.get(&operation).copied())
                .or_else(|| follow(&|it| it.op() == operation.op()))
                .unwrap_or(0),
            Side::Target => *latest.entry(operation).insert_entry(position).get(),
        };
        log.evaluations.retain(|it| it.position != position);
        log.evaluations.push(Evaluation {
            operation,
            position,
            number,
        });
        Term::label(number)
    }
}

impl Pointers for General<'_> {
    fn referent_at(&self, machine: &Machine, address: Term) -> Outcome<Referent> {
        let (state, world) = (&*machine.state, machine.world);
        for (id, object) in state.exposed_noalias_objects() {
            if (address - object.base).value().is_some() {
                return Ok(Referent::Object(id));
            }
            // Any block may turn out to be an object that has escaped.
            if state.window_on(id).is_none() {
                refuse_address_of_noalias(address)?;
            }
        }
        let mut candidates = state.exposed_objects_in(address);
        if world.has_inttoptr && !candidates.iter().any(|id| state.objects[id].is_alive()) {
            // The address may have been worked out by comparing, without being made from the object's.
            let is_made_from_none = candidates.is_empty();
            let exposed = state.objects.iter().filter(|(id, it)| {
                let is_allowed_for = is_made_from_none && state.window_on(**id).is_some();
                it.is_exposed() && it.is_alive() && it.block().is_none() && !is_allowed_for
            });
            candidates.extend(exposed.map(|(&id, _)| id));
        }
        Ok(match machine.object_among(candidates, address)? {
            Some(id) => Referent::Object(id),
            None => Referent::Block(block_at(world, address, state.time)),
        })
    }

    fn escaped_as(&self, machine: &Machine, block: Term) -> Outcome<Option<ObjectId>> {
        for window in &machine.state.windows {
            if machine.decide(block.equals(window.id))? {
                return Ok(Some(window.object));
            }
        }
        Ok(None)
    }

    fn is_alive(&self, machine: &Machine, block: Term, time: Term) -> Term {
        match self.delegates() {
            true => machine
                .world
                .function(Unknown::BlockAlive, 0, 1, &[block, time]),
            false
                if machine.world.model.environment.dereferenceable
                    == Dereferenceable::WholeCall =>
            {
                time.ult(machine.world.block_death(block)) | machine.world.block_stays(block)
            }
            false => time.ult(machine.world.block_death(block)),
        }
    }

    fn place_in(
        &self,
        machine: &mut Machine,
        block: Term,
        address: Term,
        len: Term,
        intent: Intent,
    ) -> Outcome<Place> {
        let reach =
            |machine: &mut Machine| reach_through_windows(machine, block, address, len, intent);
        match self.delegates() && machine.world.global_of(block).is_none() {
            true => delegate::unless_dead(machine, block, address, intent, reach),
            false => reach(machine),
        }
    }

    /// If the bytes cannot be written, no one can read them.
    fn erasable(&self, _: &Machine, _: Term, address: Term, _: Term) -> Outcome<Option<Place>> {
        Ok(Some(Place::outside(address)))
    }

    fn is_function_at(&self, _: &Machine, _: Term) -> Term {
        true.into()
    }

    /// Saying that an address has but one block lets the target reach that by the address alone.
    fn follow_into(&self, machine: &mut Machine, block: Term, address: Term) -> Outcome {
        if !machine.world.has_inttoptr || self.delegates() {
            return Ok(());
        }
        let inside = machine.block_admits(block, address, Term::word(1));
        machine.assume(
            inside.implies(block_at(machine.world, address, machine.state.time).equals(block)),
            Rule::Disjoint,
        )
    }

    /// A header that is read through a pointer from the environment counts as the environment's
    /// memory, since the two sides keep different entries in it. Only being done shows through.
    fn read(&self, machine: &Machine, address: Term, mut held: Scalar) -> Scalar {
        let state = &*machine.state;
        let is_entry = state.layout.is_address(held.bits);
        for window in state.windows.iter().filter(|it| it.is_frame && is_entry) {
            let frame = &state.objects[&window.object];
            if frame.is_alive() && !frame.withheld && state.is_done(window.object).is_true() {
                held.bits = address
                    .equals(frame.base)
                    .select(held.bits.like(0), held.bits);
            }
        }
        held
    }
}

/// The block at an address. Once the environment has freed one, another may take its place.
fn block_at(world: &World, address: Term, time: Term) -> Term {
    let known = Known::BlocksAndEscapedObjects;
    world.unknown_origin(Unknown::BlockAtTime, 0, known, &[address, time])
}

/// A pointer from the environment may lead back to an object that has escaped.
fn reach_through_windows(
    machine: &mut Machine,
    block: Term,
    address: Term,
    len: Term,
    intent: Intent,
) -> Outcome<Place> {
    for window in machine.state.windows.clone() {
        let object = &machine.state.objects[&window.object];
        let offset = address - object.base.offset(window.offset);
        let mut leads_back = block.equals(window.id);
        if window.is_frame {
            leads_back = leads_back & offset.ult(window.len);
        }
        if matches!(object.storage, Storage::FrameInBlock { .. }) {
            leads_back = leads_back & object.holds(address, len);
        }
        if !object.withheld && machine.decide(leads_back)? {
            // Looking at the window alone gives the same terms on both sides, wherever it lies.
            let part = window
                .len
                .as_word()
                .filter(|&len| len > 0 && offset.value().is_none());
            if part.is_some() {
                machine.require_of(window.object, within(offset, len, window.len), Rule::Bounds)?;
            }
            let place = machine.reach_object(window.object, address, len, intent)?;
            return Ok(Place {
                part: part.map(|len| (window.offset, len)),
                ..place
            });
        }
    }
    Ok(Place::outside(address))
}

fn role(may_be_undef: bool) -> Role {
    if may_be_undef {
        Role::MaybeUndef
    } else {
        Role::Any
    }
}

impl Environment for General<'_> {
    fn arguments(&self, machine: &mut Machine) -> Outcome<Vec<Value>> {
        let argument = |index| {
            machine.unknown_argument(
                index,
                role(!machine.world.noundef_parameters.contains(&index)),
            )
        };
        (0..machine.program.subject.params.len())
            .map(argument)
            .collect()
    }

    fn answer(&self, machine: &Machine, ty: &Type, may: May) -> Outcome<Value> {
        if awaits_output(machine) {
            let reply = machine.unknown_answer(ty, Role::Any)?.scalar()?;
            return Ok(Scalar::defined(reply.bits).into());
        }
        machine.unknown_answer(ty, role(may.contains(May::GIVE_UNDEF)))
    }

    fn intervening_write(&self, machine: &Machine, ty: &Type) -> Outcome<Option<Value>> {
        let unknowns = Unknowns {
            name: Unknown::Latest,
            first: machine.state.event_index(0),
            role: Role::MaybeUndef,
            known: Known::BlocksAndEscapedObjects,
        };
        machine.unknown_value(ty, unknowns, &[]).map(Some)
    }

    /// An allocator that only attributes describe may ask anything of its other arguments, and promise
    /// more than another of its family. So the source has to make each such call of the target's.
    fn call_allocator(
        &self,
        machine: &mut Machine,
        operation: &HeapOperation,
        call: &Call,
        args: &[Scalar],
    ) -> Outcome {
        let (known, is_zeroed) = match operation {
            _ if machine
                .program
                .module
                .heap_operation_by_name(call)
                .is_some() =>
            {
                return Ok(());
            }
            HeapOperation::Allocate(it) => ([Some(it.size), it.count, it.alignment], it.zeroed),
            HeapOperation::Free(it) => ([Some(it.pointer); 3], false),
        };
        let others = (0..args.len()).filter(|&at| !known.contains(&Some(at)));
        let mut inputs = others
            .flat_map(|at| [args[at].bits, args[at].poison])
            .collect_vec();
        // An allocation and a `memset` may become a call of the zeroing variant.
        if is_zeroed && inputs.is_empty() {
            return Ok(());
        }
        inputs.push(Term::label(FxBuildHasher.hash_one(call.callee_name())));
        machine.require(
            !machine
                .world
                .function(Unknown::AllocatorRefuses, 0, 1, &inputs),
            Rule::FunctionAttribute,
        )
    }

    fn call<'a>(&self, machine: &mut Machine<'_, 'a>, call: ExternalCall<'a>) -> Outcome {
        calls::call(*self, machine, call)
    }
}

impl Platform for General<'_> {
    fn padding(&self, world: &World, width: u32) -> Term {
        let padding = Symbol::new(Unknown::Padding, width.into(), Role::Any);
        world.blocks().lasting(padding, 8 - width % 8)
    }

    fn type_selector(&self, world: &World, type_info: Term) -> Term {
        world.function(Unknown::TypeId, 0, SELECTOR_BITS, &[type_info])
    }

    fn filter_selector(&self, world: &World, types: &[Scalar]) -> Term {
        let types = types
            .iter()
            .map(|it| it.bits)
            .chain([Term::word(0)])
            .collect_vec();
        let selector = world.function(Unknown::FilterId, types.len() as u64, SELECTOR_BITS, &types);
        selector | selector.like(1 << (SELECTOR_BITS - 1))
    }

    fn unlisted(&self, machine: &mut Machine, exception: Term) -> (Term, Term) {
        let unknown = |kind, width| machine.world.function(kind, 0, width, &[exception]);
        (
            unknown(Unknown::EntersUnlisted, 1),
            unknown(Unknown::UnlistedSelector, SELECTOR_BITS),
        )
    }

    fn spill_size(&self, world: &World, coroutine: Term) -> Term {
        world.function(Unknown::FrameSize, 0, max_size().ilog2(), &[coroutine])
    }

    /// In the target it may be anything. The source may follow one that does the same to the same operands, with no
    /// more flags than its own.
    fn approximate(
        &self,
        machine: &mut Machine,
        rewrites: Rewrites,
        recipe: Recipe<'_>,
        operands: &[Term],
        exact: Term,
    ) -> Term {
        let apply = |rewrites: Rewrites, number| {
            Symbol::new(
                Unknown::Approximation,
                FxBuildHasher.hash_one((rewrites, recipe)),
                Role::Computed,
            )
            .apply(exact.width(), &[operands, &[exact, number]].concat())
        };
        let operation = |rewrites| apply(rewrites, Term::word(0));
        let rewrites = match self.0.side {
            Side::Target => Some(rewrites),
            Side::Source => {
                let evaluated = self.0.setting.latest_evaluations.borrow();
                let fewer = (1..=rewrites.bits()).rev().filter_map(Rewrites::from_bits);
                let mut fewer = fewer.filter(|&it| rewrites.contains(it));
                fewer.find(|&it| evaluated.contains_key(&operation(it)))
            }
        };
        rewrites.map_or(exact, |it| {
            apply(it, self.number_evaluation(machine, operation(it)))
        })
    }

    /// It is an unknown function for each mode, which is enough where a pass keeps it.
    fn float(
        &self,
        machine: &mut Machine,
        operation: FloatOperation<'_>,
        operands: &[Scalar],
    ) -> Outcome<Scalar> {
        let width = machine
            .leaves(operation.to)?
            .first()
            .map_or(0, |leaf| leaf.width);
        let function = Symbol::new(
            Unknown::Float,
            FxBuildHasher.hash_one((operation, machine.float_mode())),
            Role::Computed,
        );
        let apply = |choice, width| {
            function.apply(
                width,
                &operands
                    .iter()
                    .map(|it| it.bits)
                    .chain([choice])
                    .collect_vec(),
            )
        };
        let choice = match operation.has_choices() {
            true => self.number_evaluation(machine, apply(Term::label(0), width)),
            false => Term::label(0),
        };
        let poison = match operation.operation.may_overflow() {
            true => apply(Term::label(u64::MAX), 1),
            false => false.into(),
        };
        Ok(Scalar::new(apply(choice, width), poison))
    }
}
