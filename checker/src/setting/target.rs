//! The target has to be right for every choice, and gets no benefit of a doubt.

use relive_spec::machine::{Burden, Chooser, Machine, Plain};
use relive_term::{Scalar, Term, Unknown};

use super::{Fidelity, Side};

pub(super) struct Target(pub Fidelity);

impl Chooser for Target {
    fn stack_pointer(&self, machine: &Machine, place: u64) -> Term {
        stack_pointer(self.0, Side::Target, machine, place)
    }
}

/// A proof holds whatever `stacksave` gives on either side.
pub(super) fn stack_pointer(fidelity: Fidelity, side: Side, machine: &Machine, place: u64) -> Term {
    let width = machine.state.layout.pointer_bits;
    match fidelity {
        Fidelity::General(_) => machine.world.function(
            Unknown::StackPointer,
            side as u64,
            width,
            &[Term::word(place)],
        ),
        Fidelity::Realistic(_) => Plain.stack_pointer(machine, place),
    }
}

impl Burden for Target {
    /// Callers may use the argument for the result, so a proof needs that to reach as much.
    fn stands_for(&self, argument: Scalar, result: Scalar) -> Term {
        let reaches_as_much = argument.origin.equals(result.origin) | result.bits.is_zero();
        Plain.stands_for(argument, result)
            & Term::boolean(self.0.is_general()).implies(reaches_as_much)
    }
}
