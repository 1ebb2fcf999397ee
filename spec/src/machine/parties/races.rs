//! What a side makes of the freedom that weak orderings leave it.

use relive_ir::{Ordering, Type};
use relive_term::Term;

use crate::machine::{Machine, Outcome, Value};

/// Whether `ordering` gives all that `other` does.
pub fn is_as_strong(ordering: Ordering, other: Ordering) -> bool {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, SeqCst, Unordered};
    let ladder: [&[_]; 5] = [
        &[Unordered],
        &[Monotonic],
        &[Acquire, Release],
        &[AcqRel],
        &[SeqCst],
    ];
    let rank = |ordering| ladder.iter().position(|rung| rung.contains(&ordering));
    ordering == other || rank(ordering) > rank(other)
}

/// A load or a store of memory that other threads can reach.
#[derive(Clone, Copy)]
pub struct SharedAccess<'s> {
    pub address: Term,
    pub ty: &'s Type,
    /// What a load finds there, or what a store writes.
    pub value: &'s Value,
}

/// By default each atomic access of shared memory is an event, and no other is.
pub trait Races {
    /// Whether any plain access may be taken for an atomic one, which has fewer behaviours.
    fn may_strengthen(&self) -> bool {
        false
    }

    /// Whether this plain load or store is.
    fn strengthens(&self, _: &Machine, _address: Term, _writes: bool) -> bool {
        false
    }

    /// The step is about to stop at an atomic load or store.
    fn announce(&self, _: &mut Machine, _: SharedAccess<'_>, _writes: bool) {}

    /// The result of an unordered load, if that is to be no event.
    fn quiet_load(&self, _: &mut Machine, _: SharedAccess<'_>) -> Outcome<Option<Value>> {
        Ok(None)
    }

    /// Whether no other thread gets to see an unordered store that is about to be overwritten.
    fn hides_store(&self, _: &Machine, _: SharedAccess<'_>, _by_plain_store: bool) -> bool {
        false
    }
}
