//! **[value.undef]** Freezing, and the uses of values that may be undef.
//!
//! What is known to be undef is a fresh symbol at each use. An unknown that only may be undef stands
//! for one use. That needs no care as long as each value holds one use of it, because values are
//! compared one at a time. So only an operation that brings two uses together tells them apart.

use relive_ir::Instruction;

use super::{Machine, Outcome, unsupported};
use relive_term::{Op, Rewriter, Role, Scalar, Substitution, Symbol, Taint, Term};

impl Machine<'_, '_> {
    /// Whether this side has already needed all uses of this very term to be the same.
    fn is_steady(&self, term: Term) -> bool {
        self.facts.says_steady(term) || self.state.log.steady.contains(&term)
    }

    /// Gives `second` its own use of whatever it shares with `first` that may be undef.
    pub(super) fn apart_from_use(&self, first: Term, second: Scalar) -> Scalar {
        if !first.has(Taint::MAYBE_UNDEF) || !second.bits.has(Taint::MAYBE_UNDEF) {
            return second;
        }
        let steady = |term| self.is_steady(term);
        let (earlier, later) = (
            first.doubtful_parts(steady),
            second.bits.doubtful_parts(steady),
        );
        let mut shared = later.clone();
        shared.retain(|part| earlier.contains(part));
        if shared.is_empty() {
            return second;
        }
        let is_new = |term: Term| {
            let parts = term.doubtful_parts(|_| false);
            parts
                .iter()
                .all(|it| !earlier.contains(it) && !later.contains(it))
        };
        let anew = |term: Term| {
            let mut uses = (1..).map(|nth| term.other_use(nth));
            uses.find(|&it| is_new(it)).unwrap_or(term)
        };
        let whole = second.bits.other_use(1);
        if whole.op() == Op::Use(1) && !second.bits.is_doubtful() {
            // Poison is tested on a use of its own, which finds it if any use would.
            return second.with_bits(anew(second.bits));
        }
        second.map(|term| {
            term.map_doubtful(|part| {
                if shared.contains(&part) {
                    anew(part)
                } else {
                    part
                }
            })
        })
    }

    /// The same among the bytes or lanes that a value was put together from.
    pub(super) fn with_parts_apart(&self, value: Scalar) -> Scalar {
        let pieces = value.bits.args();
        if value.bits.op() != Op::Concat || !value.bits.has(Taint::MAYBE_UNDEF) {
            return value;
        }
        let joined = pieces.into_iter().reduce(|first, second| {
            Term::concat([
                first,
                self.apart_from_use(first, Scalar::defined(second)).bits,
            ])
        });
        value.with_bits(joined.unwrap_or(value.bits))
    }

    /// The scalars of a value see their undef apart. That is wrong of a result whose scalars all hang
    /// on one use of `operands`, unless it is only ever taken to pieces.
    pub(super) fn refuse_tied_scalars(&self, operands: &[Term]) -> Outcome {
        let may_vary = |term: &Term| {
            // More values in the target are safe in a proof, and a search knows what is undef.
            term.has(Taint::UNDEF)
                || (self.is_source() && !term.doubtful_parts(|it| self.is_steady(it)).is_empty())
        };
        let result = self.instruction().result;
        let function = self.frame().code.function;
        let uses_whole = |user: &Instruction| {
            use relive_ir::Op::{ExtractElement, ExtractValue, Store};
            let gives_scalar = || {
                user.result.is_some_and(|it| {
                    self.leaves(&function[it].ty)
                        .is_ok_and(|leaves| leaves.len() < 2)
                })
            };
            user.op.operands().any(|it| it.as_local() == result)
                && match user.op {
                    Store { .. } => false,
                    ExtractElement { .. } | ExtractValue { .. } => !gives_scalar(),
                    _ => true,
                }
        };
        if operands.iter().any(may_vary) && function.instructions().any(uses_whole) {
            return unsupported(
                "a vector or an aggregate whose parts hang on one use of what may be undef",
            );
        }
        Ok(())
    }

    /// The target may pick any value, and the source picks as the target did where it can.
    pub(super) fn freeze(&mut self, value: Scalar) -> Outcome<Scalar> {
        let frozen = self.peek_freeze(value);
        self.state.log.freezes.push((value, frozen));
        Ok(frozen)
    }

    /// What a `freeze` here would give.
    pub(super) fn peek_freeze(&mut self, value: Scalar) -> Scalar {
        let log = &self.state.log;
        let alike = |list: &[(Scalar, Scalar)]| -> Vec<Scalar> {
            let alike = list.iter().filter(|(operand, _)| *operand == value);
            alike.map(|&(_, frozen)| frozen).collect()
        };
        let (expected, done) = (alike(&log.expected_freezes), alike(&log.freezes).len());
        match expected.get(done).or(expected.last()) {
            Some(&frozen) => frozen,
            None => self.pick(self.as_target_froze(value)),
        }
    }

    /// Passes push a `freeze` towards the operands, so the source uses those as the target froze them.
    fn as_target_froze(&self, value: Scalar) -> Scalar {
        let expected = self.state.log.expected_freezes.iter();
        let frozen: Substitution = expected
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

    fn pick(&mut self, value: Scalar) -> Scalar {
        let decides = matches!(self.instruction().op, relive_ir::Op::CmpXchg(_));
        let mut pick = |width| match self.next_index() {
            // A step that branches on its choice is taken again, and must find the choice made.
            _ if self.is_source() && decides && !self.world.is_replaying() => {
                Term::constant(width, 0)
            }
            index if self.is_source() => Symbol::new("chosen", index, Role::Choice).of_width(width),
            index => self.world.unknown("frozen", index, width),
        };
        let arbitrary = pick(value.bits.width());
        let undefs = value.bits.undefs().into_iter().chain(value.poison.undefs());
        let picks: Substitution = undefs.map(|undef| (undef, pick(undef.width()))).collect();
        let picked = value.map(|term| term.substitute(&picks));
        // It may be undef only in part, so the source does not get to choose.
        let some_use = match self.is_source() {
            true => Symbol::fresh("some-use", Role::Any).of_width(arbitrary.width()),
            false => arbitrary,
        };
        let varies = |term: Term| self.facts.simplify(term.varies());
        let bits = varies(picked.bits).select(some_use, picked.bits);
        let may_be_poison = picked.poison | varies(picked.poison);
        Scalar::pointer(may_be_poison.select(arbitrary, bits), value.origin)
    }
}

/// The terms that `condition` needs to be the same at each use.
pub(super) fn steady_in(condition: Term) -> impl Iterator<Item = Term> {
    let parts = match condition.op() {
        Op::And => condition.args().to_vec(),
        _ => vec![condition],
    };
    let denied = parts
        .into_iter()
        .filter(|part| part.op() == Op::Not)
        .map(|part| part.arg(0));
    denied
        .filter(|it| it.op() == Op::Varies)
        .map(|it| it.arg(0))
}
