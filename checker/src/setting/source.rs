//! The source may make any choice, and gets the benefit of a doubt.
//!
//! A replay leaves its choices open. Elsewhere it chooses as the target did wherever it can, which is
//! only a matter of finding proofs.

mod numbers;

use relive_ir::Op;
use relive_spec::machine::{
    Burden, Chooser, Log, Machine, Outcome, Plain, Stop, address_role, unsupported,
};
use relive_term::{
    Format, Nans, Owner, Rewriter, Role, Scalar, Substitution, Symbol, Taint, Term, Unknown,
};

use super::target::stack_pointer;
use super::{Fidelity, Side};

pub(super) struct Source(pub Fidelity);

fn is_replaying(machine: &Machine) -> bool {
    machine.world.oracle.borrow().is_some()
}

fn open_choice(index: u64, width: u32) -> Term {
    Symbol::new(Unknown::Chosen, index, Role::Choice).of_width(width)
}

/// A floating-point choice about `operands` that nothing of the target's has settled.
fn open_float(machine: &Machine, index: u64, kind: Unknown, width: u32, operands: &[Term]) -> Term {
    // Each use of a value that is made from undef may have chosen anew.
    if is_replaying(machine) && operands.iter().any(|it| it.has(Taint::UNDEF)) {
        return Term::undef(width);
    }
    Symbol::new(kind, index, Role::Choice).of_width(width)
}

impl Chooser for Source {
    fn address(&self, machine: &Machine, index: u64, size: Term, align: u64) -> Term {
        let role = address_role(Owner::Source, size, align);
        Symbol::new(Unknown::SourceAddress, index, role).of_width(machine.state.layout.pointer_bits)
    }

    fn stack_pointer(&self, machine: &Machine, place: u64) -> Term {
        stack_pointer(self.0, Side::Source, machine, place)
    }

    fn padding(&self, machine: &Machine, width: u32) -> Term {
        match is_replaying(machine) {
            true => open_choice(u64::MAX - u64::from(width), 8 - width % 8),
            false => Plain.padding(machine, width),
        }
    }

    fn freeze(&self, machine: &mut Machine, value: Scalar) -> Scalar {
        let log = &machine.state.log;
        let alike = |list: &[(Scalar, Scalar)]| -> Vec<Scalar> {
            let alike = list.iter().filter(|(operand, _)| *operand == value);
            alike.map(|&(_, frozen)| frozen).collect()
        };
        let (expected, done) = (alike(&log.expected_freezes), alike(&log.freezes).len());
        if let Some(&frozen) = expected.get(done).or(expected.last()) {
            return frozen;
        }
        // A step that branches on its choice is taken again, and must find the choice made.
        let settles = matches!(machine.instruction().op, Op::CmpXchg(_)) && !is_replaying(machine);
        let pick = |index, width| match settles {
            true => Term::constant(width, 0),
            false => open_choice(index, width),
        };
        // An unknown may be undef only in part, so there the source does not get to choose.
        let some_use = |any: Term| Symbol::fresh(Unknown::SomeUse, Role::Any).of_width(any.width());
        machine.freeze_with(as_target_froze(log, value), pick, some_use)
    }

    fn nan(&self, machine: &Machine, index: u64, nans: &Nans) -> Term {
        numbers::nan(&machine.state.log, nans).unwrap_or_else(|| {
            let operands = [&[nans.number()], nans.payloads()].concat();
            let sign = open_float(machine, index, Unknown::FloatChoice, 1, &operands);
            let width = nans.format().fraction_bits();
            nans.pick(
                sign,
                open_float(machine, index, Unknown::NanPayload, width, &operands),
            )
        })
    }

    fn flips_zero(&self, machine: &Machine, index: u64, format: Format, x: Term) -> Term {
        numbers::flips_zero(&machine.state.log, format, x)
            .unwrap_or_else(|| open_float(machine, index, Unknown::FloatChoice, 1, &[x]))
    }

    fn takes_first(&self, machine: &Machine, index: u64, format: Format, both: [Term; 2]) -> Term {
        numbers::takes_first(&machine.state.log, format, both)
            .unwrap_or_else(|| open_float(machine, index, Unknown::FloatChoice, 1, &both))
    }

    /// A counterexample has to stand under both readings.
    fn minds_unused_arm(&self, machine: &Machine) -> bool {
        is_replaying(machine)
    }

    fn may_not_know(&self, machine: &Machine) -> bool {
        !is_replaying(machine)
    }

    /// It fails only along with one of the target's.
    fn allocation_fails(&self, machine: &Machine, size: Term) -> Outcome<bool> {
        let log = &machine.state.log;
        if let Some(index) = log.expected_allocation(size) {
            return Ok(log.expected_allocations[index].failed);
        }
        // It cannot succeed, yet a pass may remove it as if it did.
        let is_huge = size.is_negative();
        if is_huge.is_true() || (!self.0.is_general() && machine.decide(is_huge)?) {
            return unsupported("removing an allocation of half the address space");
        }
        Ok(false)
    }

    fn saves_for(&self, machine: &Machine, rank: u64) -> Term {
        match is_replaying(machine) {
            true => open_choice(machine.state.event_index(rank), 1),
            false => Plain.saves_for(machine, rank),
        }
    }

    fn enters_unlisted_pad(&self, machine: &mut Machine) -> Term {
        match is_replaying(machine) {
            true => open_choice(machine.next_index(), 1),
            false => Plain.enters_unlisted_pad(machine),
        }
    }
}

/// Passes push a `freeze` towards the operands, so the source uses those as the target froze them.
fn as_target_froze(log: &Log, value: Scalar) -> Scalar {
    let frozen: Substitution = (log.expected_freezes.iter())
        .filter(|(operand, _)| operand.bits.has(Taint::MAYBE_UNDEF))
        .map(|(operand, frozen)| {
            let is_poison = operand.poison | operand.poison.varies();
            (operand.bits, is_poison.select(operand.bits, frozen.bits))
        })
        .collect();
    let mut follow = Rewriter::new(|part: Term| {
        let is_closed = part.is_doubtful() || !part.has(Taint::MAYBE_UNDEF);
        frozen.get(&part).copied().or(is_closed.then_some(part))
    });
    value.map(|term| follow.rewrite_once(term))
}

impl Burden for Source {
    fn assumed(&self, fact: &dyn Fn() -> Term) -> Term {
        fact()
    }

    fn exclude(&self) -> Outcome {
        Err(Stop::Excluded)
    }

    fn doubt(&self, _: &str) -> Outcome {
        Ok(())
    }

    /// Giving the target more values than it has is safe in a proof. Giving the source more is not.
    fn may_vary(&self, machine: &Machine, term: Term) -> bool {
        Plain.may_vary(machine, term) || !term.doubtful_parts(|it| machine.is_steady(it)).is_empty()
    }
}
