//! `noalias` on the parameters of the callees that a proof's target runs.
//!
//! A proof merges paths, so it cannot look back along one. It notes instead all that is done under
//! each such parameter, on any path, and the promise holds if no two of those accesses clash.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use relive_ir::{Access, Name};
use relive_term::Term;

use super::pledges::Signature;
use super::{Contact, Loan, Pledge, Ties};
use crate::machine::{Machine, ObjectId, State, World};

/// The accesses under each `noalias` parameter, by its function and its place.
#[derive(Default)]
pub struct Ledger {
    uses: IndexMap<(Name, usize), IndexSet<Usage>>,
    /// Those that were given memory of which no account is kept.
    untracked: IndexSet<(Name, usize)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Usage {
    object: ObjectId,
    bytes: Range<u64>,
    writes: bool,
    is_through: bool,
}

impl Ledger {
    /// The parameters whose promise may be broken.
    pub fn doubted(&self) -> IndexSet<(Name, usize)> {
        let clash = |(through, beside): (&Usage, &Usage)| {
            through.object == beside.object
                && (through.writes || beside.writes)
                && through.bytes.start < beside.bytes.end
                && beside.bytes.start < through.bytes.end
        };
        let is_broken = |uses: &IndexSet<Usage>| {
            let (through, beside) = uses.iter().partition::<Vec<_>, _>(|it| it.is_through);
            through.into_iter().cartesian_product(beside).any(clash)
        };
        let broken = self.uses.iter().filter(|(_, uses)| is_broken(uses));
        let all = broken
            .map(|(parameter, _)| parameter)
            .chain(&self.untracked);
        all.cloned().collect()
    }

    /// `ways` says whether the access may be through the loan, and whether it may not be.
    fn note(
        &mut self,
        parameter: (Name, usize),
        object: ObjectId,
        bytes: Range<u64>,
        writes: bool,
        ways: [bool; 2],
    ) {
        let ways = [true, false].into_iter().zip(ways).filter(|it| it.1);
        self.uses
            .entry(parameter)
            .or_default()
            .extend(ways.map(|(is_through, _)| Usage {
                object,
                bytes: bytes.clone(),
                writes,
                is_through,
            }));
    }
}

fn parameter(pledge: &Pledge, loan: &Loan) -> (Name, usize) {
    (
        pledge.callee.clone().unwrap_or_else(|| "".into()),
        loan.parameter,
    )
}

/// The bytes of an object from `at` on, or all of them if that is not constant.
fn bytes(at: Term, len: Option<Term>) -> Range<u64> {
    let known = at.as_word().zip(len.and_then(Term::as_word));
    known.map_or(0..u64::MAX, |(at, len)| at..at.saturating_add(len))
}

impl State<'_> {
    /// Notes that the environment may access these bytes of an object, or else all of every object, by
    /// any pointer that it has.
    pub fn note_outside_access(
        &self,
        world: &World,
        part: Option<(ObjectId, Term, Option<Term>)>,
        access: Access,
    ) {
        let all = self.strands.iter().flat_map(|it| &it.promises);
        for (promises, loan) in all.flat_map(|it| it.loans.iter().map(move |loan| (it, loan))) {
            let object =
                ObjectId::of(loan.pointer.origin).filter(|&id| part.is_none_or(|it| it.0 == id));
            if let Some(object) = object.filter(|_| access != Access::None) {
                let bytes = part.map_or(0..u64::MAX, |(_, at, len)| bytes(at, len));
                let key = parameter(&promises.pledges[loan.pledge], loan);
                world.ledger.borrow_mut().note(
                    key,
                    object,
                    bytes,
                    access.writes(),
                    [loan.has_leaked, true],
                );
            }
        }
    }
}

impl Machine<'_, '_> {
    /// The running call has just got its loans. The ledger follows only the objects that the code has made.
    pub(super) fn open_accounts(&self) {
        let (Some(promises), Some(index)) = (self.promises(), self.own_pledge()) else {
            return;
        };
        for (_, loan) in promises.loans_of(index) {
            let object = ObjectId::of(loan.pointer.origin).map(|id| &self.state.objects[&id]);
            // The intrinsics of an unsplit coroutine use its frame without an access.
            if object.is_none_or(|it| it.frame.is_some()) {
                let key = parameter(&promises.pledges[index], loan);
                self.world.ledger.borrow_mut().untracked.insert(key);
            }
        }
    }

    /// A call gets no loans, since too many are in force.
    pub(super) fn give_up_on(&self, signature: &Signature) {
        let parameters = signature
            .callee
            .iter()
            .cloned()
            .cartesian_product(0..signature.arguments.len());
        self.world.ledger.borrow_mut().untracked.extend(parameters);
    }

    /// The step does something that the ledger cannot follow.
    pub(super) fn give_up_on_all(&self) {
        let promises = self.promises().unwrap_or_default();
        let keys = promises
            .loans
            .iter()
            .map(|it| parameter(&promises.pledges[it.pledge], it));
        self.world.ledger.borrow_mut().untracked.extend(keys);
    }

    pub(super) fn enter_in_ledger(&self, contact: &Contact) {
        let promises = self.promises().unwrap_or_default();
        for (index, loan) in promises.loans.iter().enumerate() {
            let Some(object) = ObjectId::of(loan.pointer.origin) else {
                continue;
            };
            let is_windowed = self.state.window_on(object).is_some();
            let (bytes, ties) = match contact.object {
                Some(id) if id == object => (bytes(contact.at, contact.len), contact.ties),
                Some(_) => continue,
                // A callee may follow a pointer from outside to what has escaped.
                None if contact.len.is_none() && is_windowed => {
                    (0..u64::MAX, contact.ties.loosened())
                }
                // An access of the rest of its block is no access of a frame, but one by a handle is.
                None if contact.ties.is_sure_of(index) => {
                    let key = parameter(&promises.pledges[loan.pledge], loan);
                    self.world.ledger.borrow_mut().untracked.insert(key);
                    continue;
                }
                None if is_windowed && self.may_ask_if_done(contact) => {
                    (bytes(Term::word(0), contact.len), Ties::default())
                }
                None => continue,
            };
            let ways = [ties.may_have(index), !ties.is_sure_of(index)];
            let key = parameter(&promises.pledges[loan.pledge], loan);
            self.world
                .ledger
                .borrow_mut()
                .note(key, object, bytes, contact.writes, ways);
        }
    }

    /// Whether this may read the resume entry of a frame, by a handle that has been through the environment.
    fn may_ask_if_done(&self, contact: &Contact) -> bool {
        let op = &self.instruction().op;
        let reads_entry = op.is_coro(relive_ir::Coro::Done)
            || matches!(op, relive_ir::Op::Load { ty, .. } if ty.is_ptr());
        reads_entry
            && contact
                .block
                .is_none_or(|it| self.world.global_of(it).is_none())
    }
}
