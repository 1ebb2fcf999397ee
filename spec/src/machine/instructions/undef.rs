//! The uses of values that may be undef.
//!
//! What is known to be undef is a fresh symbol at each use. An unknown that only may be undef stands
//! for one use. That needs no care as long as each value holds one use of it, because values are
//! compared one at a time. So only an operation that brings two uses together tells them apart. A term
//! is *steady* if all its uses are the same.

use relive_ir::Instruction;
use relive_term::{Op as TermOp, Scalar, Substitution, Taint, Term};

use crate::machine::{Machine, Outcome, unsupported};

impl Machine<'_, '_> {
    /// Whether this side has already needed all uses of this very term to be the same.
    pub fn is_steady(&self, term: Term) -> bool {
        self.facts.says_steady(term) || self.state.log.steady.contains(&term)
    }

    /// Gives `second` its own use of whatever it shares with `first` that may be undef.
    pub(crate) fn apart_from_use(&self, first: Term, second: Scalar) -> Scalar {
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
        if whole.op() == TermOp::Use(1) && !second.bits.is_doubtful() {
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
    pub(crate) fn with_parts_apart(&self, value: Scalar) -> Scalar {
        let pieces = value.bits.args();
        if value.bits.op() != TermOp::Concat || !value.bits.has(Taint::MAYBE_UNDEF) {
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
    pub(crate) fn refuse_tied_scalars(&self, operands: &[Term]) -> Outcome {
        let may_vary = |&term: &Term| self.parties.burden.may_vary(self, term);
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

    /// Freezes `value` with what `pick` gives for an index and a width. Where an unknown may be undef,
    /// `some_use` gets such a pick and gives the result.
    pub fn freeze_with(
        &mut self,
        value: Scalar,
        pick: impl Fn(u64, u32) -> Term,
        some_use: impl FnOnce(Term) -> Term,
    ) -> Scalar {
        let arbitrary = pick(self.next_index(), value.bits.width());
        let undefs = value.bits.undefs().into_iter().chain(value.poison.undefs());
        let picks: Substitution = undefs
            .map(|it| (it, pick(self.next_index(), it.width())))
            .collect();
        let (picked, some_use) = (
            value.map(|term| term.substitute(&picks)),
            some_use(arbitrary),
        );
        let varies = |term: Term| self.facts.simplify(term.varies());
        let bits = varies(picked.bits).select(some_use, picked.bits);
        let may_be_poison = picked.poison | varies(picked.poison);
        Scalar::pointer(may_be_poison.select(arbitrary, bits), value.origin)
    }
}

/// The terms that `condition` needs to be the same at each use.
pub(crate) fn steady_in(condition: Term) -> impl Iterator<Item = Term> {
    let parts = match condition.op() {
        TermOp::And => condition.args().to_vec(),
        _ => vec![condition],
    };
    let denied = parts
        .into_iter()
        .filter(|part| part.op() == TermOp::Not)
        .map(|part| part.arg(0));
    denied
        .filter(|it| it.op() == TermOp::Varies)
        .map(|it| it.arg(0))
}
