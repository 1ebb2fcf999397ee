//! The copies of a pointer that outlive its loan.

use relive_ir::CaptureSet;
use relive_term::{Scalar, Term};

use super::Certainty::{Possible, Sure};
use super::{Loan, Ties};
use crate::Rule;
use crate::machine::Machine;

impl Machine<'_, '_> {
    pub(crate) fn check_result_is_not_captured(
        &mut self,
        pledge: usize,
        ties: Ties,
        value: Option<Scalar>,
    ) {
        for (index, loan) in self.promises().unwrap_or_default().loans_of(pledge) {
            let allowed = loan.terms.captures.ret | loan.terms.captures.other;
            if let Some(value) = value {
                self.check_capture(index, allowed, (ties, value), true.into(), "returns");
            }
            let when = self.is_tied(index, ties, value) & Term::boolean(allowed != CaptureSet::ALL);
            self.doubt(Rule::Captures, when);
        }
    }

    /// What a call stores in memory that may die with it is not surely left behind, by it or by its callers.
    pub(super) fn forget_what_may_die(&mut self, index: usize) {
        let promises = self.promises().unwrap_or_default();
        for (at, _) in promises
            .loans_of(index)
            .filter(|it| it.1.terms.dies.is_some())
        {
            let stores = self.promises_mut().history.iter_mut();
            stores
                .filter(|it| it.ties.may_have(at))
                .for_each(|it| it.value = None);
        }
    }

    /// The copies that a call has stored where its caller can find them, and not overwritten.
    pub(crate) fn check_what_is_left_behind(&mut self, index: usize) {
        let promises = self.promises().unwrap_or_default();
        let (pledge, since) = (
            &promises.pledges[index],
            promises.since(&promises.pledges[index]),
        );
        for (at, store) in since
            .iter()
            .enumerate()
            .filter(|it| pledge.covers(it.1.object))
        {
            let is_own = store
                .object
                .is_some_and(|id| self.frame().locals.contains(&id));
            let Some(value) = store.value.filter(|_| self.is_there(store) && !is_own) else {
                continue;
            };
            let later = since[at + 1..].iter().filter(|it| it.writes);
            let is_lost =
                Term::any(later.map(|it| it.overlaps(store) | Term::boolean(it.len.is_none())));
            for (loan, Loan { terms, .. }) in promises.loans_of(index) {
                self.check_capture(
                    loan,
                    terms.captures.other,
                    (store.stored, value),
                    !is_lost,
                    "leaves in memory",
                );
            }
        }
    }

    /// A callee of the environment's keeps this part of a pointer.
    pub(crate) fn check_kept(&mut self, ties: Ties, pointer: Scalar, part: CaptureSet) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans.iter().enumerate() {
            let certainty = if ties.is_sure_of(index) {
                Sure
            } else {
                Possible
            };
            let is_ruled_out = !loan.terms.captures.other.contains(part);
            let when = Term::boolean(is_ruled_out)
                & self.is_tied(index, ties, Some(pointer))
                & !pointer.bits.is_zero();
            self.breach((Rule::Captures, certainty), when, |it| {
                format!(
                    "keeps {}, which its `captures` rules out",
                    it.borrower(&promises.pledges[loan.pledge], loan)
                )
            });
        }
    }
}
