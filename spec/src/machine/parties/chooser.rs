//! The two ways in which a source differs from a target. The defaults are a target's.

use relive_term::{Format, Nans, Owner, Role, Scalar, Symbol, Taint, Term, Unknown};

use crate::machine::{AddressMap, Machine, Outcome, max_size, unsupported};

/// Makes the choices that the rules leave open. A target must be right for every choice, so by
/// default each is an unknown.
pub trait Chooser {
    /// The address of a new object.
    fn address(&self, machine: &Machine, index: u64, size: Term, align: u64) -> Term {
        let role = address_role(Owner::Target, size, align);
        let elsewhere = || AddressMap::current().out_of_the_way(machine.state, index, size, align);
        machine
            .world
            .place(Symbol::new(Unknown::Address, index, role), elsewhere)
    }

    /// What `stacksave` gives at a place in the stack.
    fn stack_pointer(&self, _: &Machine, place: u64) -> Term {
        !Term::word(place)
    }

    /// The spare bits that a store puts above an integer of this width.
    fn padding(&self, machine: &Machine, width: u32) -> Term {
        machine.parties.outside.padding(machine.world, width)
    }

    /// What `freeze` gives.
    fn freeze(&self, machine: &mut Machine, value: Scalar) -> Scalar {
        let world = machine.world;
        machine.freeze_with(
            value,
            |index, width| world.unknown(Unknown::Frozen, index, width),
            |any| any,
        )
    }

    /// Whether a call of an `odr` function runs this module's definition, in a program that has others.
    /// Only a run with given values asks: what the others do is unknown, and so covers this one.
    fn runs_own_definition(&self, machine: &mut Machine) -> Term {
        let has_values = machine.world.oracle.borrow().is_some();
        match has_values {
            true => self.freeze(machine, Scalar::poison(1)).bits,
            false => machine.state.log.takes_own_definitions.into(),
        }
    }

    /// Which of `nans` an operation gives.
    fn nan(&self, machine: &Machine, index: u64, nans: &Nans) -> Term {
        let sign = machine.world.unknown(Unknown::FloatChoice, index, 1);
        let wish = machine
            .world
            .unknown(Unknown::NanPayload, index, nans.format().fraction_bits());
        nans.pick(sign, wish)
    }

    /// Whether `nsz` turns `x`, if it is a zero, into the other.
    fn flips_zero(&self, machine: &Machine, index: u64, _: Format, _x: Term) -> Term {
        machine.world.unknown(Unknown::FloatChoice, index, 1)
    }

    /// Whether an operation that may give either of two numbers gives the first.
    fn takes_first(&self, machine: &Machine, index: u64, _: Format, _numbers: [Term; 2]) -> Term {
        machine.world.unknown(Unknown::FloatChoice, index, 1)
    }

    /// Whether `nnan` and `ninf` on a `select` hold of the arm that it does not take. The LangRef can be read
    /// either way, and passes do.
    fn minds_unused_arm(&self, _: &Machine) -> bool {
        false
    }

    /// Whether it is enough to consider that `llvm.objectsize` knows nothing of an object.
    fn may_not_know(&self, _: &Machine) -> bool {
        false
    }

    fn allocation_fails(&self, machine: &Machine, _size: Term) -> Outcome<bool> {
        machine.decide(
            machine
                .world
                .unknown(Unknown::OutOfMemory, machine.state.steps, 1),
        )
    }

    /// Whether a save that several suspends use is for the one of this rank.
    fn saves_for(&self, machine: &Machine, rank: u64) -> Term {
        machine
            .world
            .unknown(Unknown::SavedFor, machine.state.event_index(rank), 1)
    }

    /// Whether an exception enters a landing pad that does not list it, if the environment leaves
    /// that open.
    fn enters_unlisted_pad(&self, _: &mut Machine) -> Term {
        false.into()
    }
}

/// What is known of the address of a new object.
pub fn address_role(owner: Owner, size: Term, align: u64) -> Role {
    Role::Address {
        owner,
        align_log2: align.ilog2() as u8,
        size: (size.bounds().low as u64).min(max_size()),
    }
}

/// The burden of proof: who gets the benefit of a doubt. A target gets none.
pub trait Burden {
    /// How much this side may rely on of a fact that holds of every execution that counts.
    fn assumed(&self, _fact: &dyn Fn() -> Term) -> Term {
        true.into()
    }

    /// The environment has broken a promise. A source stops there, and so ends the target's run too.
    fn exclude(&self) -> Outcome {
        Ok(())
    }

    /// The code does something that may be worse than the rules make it.
    fn doubt(&self, what: &str) -> Outcome {
        unsupported(what)
    }

    /// Whether this side has to allow for two uses of `term` that differ.
    fn may_vary(&self, _: &Machine, term: Term) -> bool {
        term.has(Taint::UNDEF)
    }

    /// Whether `result` keeps the promise that it is `argument`.
    fn stands_for(&self, argument: Scalar, result: Scalar) -> Term {
        argument.bits.equals(result.bits)
    }
}
