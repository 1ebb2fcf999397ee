//! The C library, in a proof and in a search.

use relive_ir::Call;
use relive_ir::world::library::Routine;
use relive_spec::machine::{Boundary, Known, Library, Machine, Outcome, Plain, Scan};
use relive_term::{Part, Role, Scalar, Symbol, Taint, Term, Unknown};

use super::general::General;
use super::unopened::Unopened;
use super::{Side, delegate};

/// The index of the unknowns that a long comparison is made of.
const COMPARISON: u64 = u64::MAX;

/// Any value for the target, and one of its own choosing for the source. It is the same at each use,
/// unless the function was given undef.
fn any_int(machine: &mut Machine, side: Side, condition: Term) -> Term {
    let key = Scalar::new(condition.zero_extend(32), true.into());
    let mut any = machine.parties.chooser.freeze(machine, key).bits;
    let role = match side {
        Side::Source => any.has(Taint::CHOICE).then_some(Role::Choice),
        Side::Target => Some(Role::MaybeUndef),
    };
    if let Some(role) = role {
        let given = condition.doubtful_parts(|it| machine.is_steady(it));
        let varies = Term::any(given.into_iter().map(Term::varies));
        let varying = Symbol::new(Unknown::CallResult(Part::Undef), machine.next_index(), role);
        any = varies.select(varying.of_width(32), any);
    }
    machine.state.log.freezes.push((key, Scalar::defined(any)));
    any
}

/// Whether the call at hand writes to a stream. Its result is then neither poison nor undef.
pub(super) fn awaits_output(machine: &Machine) -> bool {
    let routine = machine.state.frame().and_then(|frame| {
        let call = frame.code.at(frame.pc).op.as_call()?;
        machine.program.module.routine(frame.code.function, call)
    });
    routine.is_some_and(|it| it.is_output())
}

impl Library for Unopened<'_> {
    fn runs(&self, machine: &Machine, call: &Call, routine: &Routine) -> bool {
        let left = &self.0.setting.routines_left;
        let needs_objects =
            || *routine == Routine::Reallocate || delegate::is_spared_by(machine, call);
        !(call.callee_name().is_some_and(|it| left.contains(it))
            || (General(self.0).delegates() && needs_objects()))
    }

    fn may_stand_in(&self) -> bool {
        true
    }

    fn lengths_tried(&self) -> u64 {
        0
    }

    fn far_stop(&self, scan: &Scan) -> Option<Term> {
        Some(scan.stop())
    }

    fn far_order(&self, machine: &mut Machine, operands: &[Term]) -> Option<Scalar> {
        // A result that mentioned undef could not be branched on, so such memory goes by a name.
        let role = machine.world.memory_role(Known::Blocks);
        let name = Term::unknown_memory(Symbol::new(Unknown::CallWrites, COMPARISON, role));
        let named = [(Term::uninitialised(), name)].into_iter().collect();
        let mut operands = Vec::from_iter(operands.iter().map(|it| it.substitute(&named)));
        let apply = |part, role, width, operands: &[Term]| {
            Symbol::new(Unknown::CallResult(part), COMPARISON, role).apply(width, operands)
        };
        let poison = apply(Part::Poison, Role::Any, 1, &operands);
        // Two calls may see different bits in undef.
        operands.push(General(self.0).number_evaluation(machine, poison));
        let bits = apply(Part::Bits, Role::MaybeUndef, 2, &operands);
        Some(Scalar::new(bits, poison))
    }

    fn unspecified(&self, machine: &mut Machine, condition: Term) -> Term {
        any_int(machine, self.0.side, condition)
    }

    fn dispute(&self, _: &Machine, _: Term, _: &str) -> Outcome {
        Ok(())
    }
}

/// Runs all that it can, with a real library in the target and any in the source.
pub(super) struct Real(pub Side);

impl Boundary for Real {
    fn library(&self) -> &dyn Library {
        self
    }
}

impl Library for Real {
    fn unspecified(&self, machine: &mut Machine, condition: Term) -> Term {
        match self.0 {
            Side::Source => any_int(machine, Side::Source, condition),
            Side::Target => Plain.unspecified(machine, condition),
        }
    }
}
