//! Guards the engine against what it does not execute.
//!
//! The table in [`relive_ir::world`] says what that is, and what would clear it. Most of it is
//! promises. One that the engine ignores may make the target undefined, which blocks a proof, or make
//! the source undefined on a counterexample, which blocks a refutation. One that is shown to hold can
//! do neither.
//!
//! Code is *unchanged* if every function that runs has the same operations on both sides, and *identical* if their
//! attributes and metadata are the same too. One function's being the same is not enough, since its callers may
//! pass it something else.

mod addresses;
mod annotations;
mod copies;
mod exclusive;
mod excuses;
mod infer;
mod interface;
mod layout;
mod library;
mod modes;
mod progress;
mod promise;
mod promises;
mod replayed;
mod side;
mod symbols;
mod tail;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use relive_ir::{Function, Name};

use crate::Subject;
pub(crate) use library::declaration_keeps;
pub(crate) use promise::{Place, Promise, Signature};
pub(crate) use replayed::Replayed;
use side::{Pair, Side};

/// What stands in the way of each verdict, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Review {
    pub(crate) blocks_proof: Option<String>,
    pub(crate) blocks_refutation: Option<String>,
}

/// What the engine has seen that spares the audit a doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seen<'s> {
    /// A proof has matched each access of the target's with one of the source's.
    pub(crate) adds_no_access: bool,
    /// It has executed `noalias` on the parameters of the target's callees, and only these may be broken.
    pub(crate) clashing: Option<&'s IndexSet<(Name, usize)>>,
    /// A counterexample shows the environment another value, which no right to store can excuse.
    pub(crate) shows_other_value: bool,
    /// Its environment unwinds from no call.
    pub(crate) throws_nothing: bool,
    /// No run of a search has had the address of any other symbol than these.
    pub(crate) symbols: Option<&'s IndexSet<Name>>,
    /// The target is a split, which rewrites no operation. So only what its replays have come to can excuse it.
    pub(crate) replayed: Option<&'s Replayed>,
}

impl Seen<'_> {
    /// Whether a run may have had the address of this symbol.
    fn may_have(self, name: &Name) -> bool {
        self.symbols.is_none_or(|it| it.contains(name))
    }
}

/// The error is the reason why a verdict is blocked.
type Clear = Result<(), String>;

type Check = fn(Pair<'_>) -> Clear;

const FOR_BOTH: [Check; 5] = [
    symbols::agree,
    interface::agrees,
    interface::one_personality,
    modes::no_dialect,
    modes::no_unmodelled_handlers,
];

const FOR_A_PROOF: [Check; 10] = [
    interface::kept_by_target,
    modes::kept_by_target,
    promises::kept_by_target,
    exclusive::kept_by_target,
    annotations::kept_by_target,
    progress::kept_by_target,
    tail::kept_by_target,
    addresses::kept_by_target,
    library::kept_by_target,
    layout::kept_by_target,
];

const FOR_A_REFUTATION: [Check; 10] = [
    interface::none_in_source,
    modes::none_in_source,
    excuses::none_in_source,
    annotations::none_in_source,
    tail::none_in_source,
    symbols::none_in_source,
    addresses::none_in_source,
    library::none_in_source,
    layout::none_in_source,
    copies::none_in_source,
];

/// Reviews a check that executes these function bodies on each side, the subject first.
pub(crate) fn review(
    source: Subject<'_>,
    target: Subject<'_>,
    source_run: &[&Function],
    target_run: &[&Function],
    seen: Seen<'_>,
) -> Review {
    let (old, new) = (
        side::addressed(source.module, source_run),
        side::addressed(target.module, target_run),
    );
    let pair = Pair::new(
        Side::new(source, source_run, &old, seen.replayed),
        Side::new(target, target_run, &new, seen.replayed),
        seen,
    );
    let first = |checks: &[Check]| checks.iter().find_map(|check| check(pair).err());
    let both = first(&FOR_BOTH);
    Review {
        blocks_proof: both.clone().or_else(|| first(&FOR_A_PROOF)),
        blocks_refutation: both.or_else(|| first(&FOR_A_REFUTATION)),
    }
}

/// Whether no execution of `subject` breaks `promise`, as long as its callees keep theirs.
pub(crate) fn is_shown_by_body(subject: Subject<'_>, promise: Promise<'_>) -> bool {
    infer::Body::new(subject.module, subject.function).shows(promise)
}

/// The reason for blocking a proof on account of `what`, which the target has.
fn unverified(what: impl std::fmt::Display) -> Clear {
    Err(format!(
        "{what} in the target is not modelled, and could not be shown to hold"
    ))
}

/// The reason for blocking a refutation on account of `what`, which the source has.
fn may_excuse(what: impl std::fmt::Display) -> Clear {
    Err(format!(
        "{what} in the source is not modelled, and may excuse the counterexample"
    ))
}
