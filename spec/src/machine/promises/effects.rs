//! Which of a call's limits on memory an access falls under.

use relive_ir::Access;
use relive_term::Term;

use super::Certainty::{Likely, Possible, Sure};
use super::{Certainty, Contact, Loan, Pledge};
use crate::Rule;
use crate::machine::Machine;

/// The size of `errno`.
const ERRNO_SIZE: u64 = 4;

impl Machine<'_, '_> {
    /// What a call makes itself, and what never changes, is no one else's concern.
    pub(crate) fn is_covered(&self, pledge: &Pledge, contact: &Contact) -> Term {
        let is_constant = Term::any(contact.block.map(|it| self.world.block_is_constant(it)));
        Term::boolean(pledge.covers(contact.object))
            & (Term::boolean(contact.writes) | !is_constant)
    }

    /// How sure it is that an access is one which `memory` speaks of.
    pub(crate) fn concerns_callers(
        &self,
        pledge: &Pledge,
        contact: &Contact,
        is_argument: bool,
    ) -> Certainty {
        let own = self.strand().frames.get(pledge.depth).map(|it| &it.locals);
        let allows_errno = !is_argument && contact.is_allowed_by(pledge.effects.errnomem);
        match (contact.object, contact.block) {
            _ if allows_errno && self.may_be_errno(contact) => Possible,
            // The LangRef forbids only writes to a `byval` copy.
            (Some(id), _) if own.is_some_and(|it| it.contains(&id)) && !contact.writes => Possible,
            // A callee may just have made the block.
            (None, Some(block)) if !is_argument && self.world.global_of(block).is_none() => Likely,
            _ => Sure,
        }
    }

    pub(crate) fn breaks_memory(
        &self,
        contact: &Contact,
        pledge: &Pledge,
        is_argument: bool,
    ) -> String {
        let (verb, holder) = (contact.verb(), self.holder(pledge));
        let what = if is_argument {
            "an argument's memory"
        } else {
            "memory that is no argument's"
        };
        format!("{verb} {what}, which the `memory` of {holder} rules out")
    }

    /// Where only writing is allowed, a read gives what the call has written, and else poison.
    pub(crate) fn limit(
        &mut self,
        contact: &Contact,
        pledge: &Pledge,
        access: Access,
        (certainty, when): (Certainty, Term),
        account: impl Fn(&Self) -> String,
    ) {
        if contact.is_allowed_by(access) || when.is_false() {
            return;
        }
        if access != Access::Write {
            self.breach((Rule::Effects, certainty), when, account);
            return;
        }
        let promises = self.promises().unwrap_or_default();
        let writes = promises
            .since(pledge)
            .iter()
            .filter(|it| it.writes && !it.is_implied);
        let is_written = Term::any(writes.clone().map(|it| it.spans(contact)));
        let is_touched =
            Term::any(writes.map(|it| it.overlaps(contact) | Term::boolean(it.len.is_none())));
        let is_untouched = Term::boolean(pledge.began_at.is_some()) & !is_touched;
        self.breach((Rule::Effects, certainty), when & is_untouched, &account)
            .poisons();
        self.breach((Rule::Effects, Possible), when & !is_written, &account)
            .poisons();
    }

    /// When an access is through a pointer that is based on a loan.
    pub(crate) fn is_through(
        &self,
        contact: &Contact,
        index: usize,
        loan: &Loan,
    ) -> (Certainty, Term) {
        match contact.ties.is_sure_of(index) {
            true => (Sure, true.into()),
            false if contact.ties.may_have(index) => (
                Possible,
                self.may_be_based_on(loan, contact.object, contact.address),
            ),
            false => (Sure, false.into()),
        }
    }

    pub(crate) fn may_be_errno(&self, contact: &Contact) -> bool {
        let global = contact.block.and_then(|it| self.world.global_of(it));
        let variable = global.and_then(|(name, _)| self.program.module.global(&name));
        contact.block.is_some()
            && variable.is_none_or(|it| it.name.contains("errno"))
            && contact
                .len
                .and_then(Term::as_word)
                .is_none_or(|len| len <= ERRNO_SIZE)
    }

    /// The step accesses memory that is neither an argument's nor hidden from the module.
    pub(crate) fn check_elsewhere(&mut self, writes: bool, certainty: Certainty, what: &str) {
        for pledge in &self.promises().unwrap_or_default().pledges {
            let other = pledge.effects.other;
            let is_ruled_out = if writes {
                !other.writes()
            } else {
                !other.reads()
            };
            self.breach((Rule::Effects, certainty), is_ruled_out, |it| {
                format!(
                    "{what}, which the `memory` of {} rules out",
                    it.holder(pledge)
                )
            });
        }
    }

    /// The step accesses memory that the module cannot reach, as an allocator or a device does.
    pub(crate) fn check_hidden_state(&mut self, access: Access, certainty: Certainty) {
        for pledge in &self.promises().unwrap_or_default().pledges {
            let is_ruled_out = pledge.effects.inaccessiblemem.intersect(access) != access;
            self.breach((Rule::Effects, certainty), is_ruled_out, |it| {
                format!(
                    "uses inaccessible memory, which the `memory` of {} rules out",
                    it.holder(pledge)
                )
            });
        }
    }
}
