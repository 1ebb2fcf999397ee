//! The locals that have a home, and what holds of each throughout.

use std::ops::Range;

use relive_ir::LocalId;
use rustc_hash::FxHashSet;

use super::super::parts::{Local, Part};
use super::super::stops::{Step, Tenure};
use super::super::walk::{Home, Walk};
use super::touches::shows_address;

/// A local that has a home.
pub(super) struct Tenant {
    pub id: LocalId,
    pub local: Local,
    pub home: Home,
    /// Where its bytes lie in [`State::poison`](super::state::State::poison): in the frame, or apart from all others beyond it.
    pub start: u64,
    pub is_promise: bool,
    /// The code may tell its address, so that has to be the same for as long as it lives.
    pub is_observed: bool,
    /// Some clone has to do with it.
    pub is_known_to_clones: bool,
}

impl Tenant {
    pub(super) fn is_in_frame(&self) -> bool {
        self.home != Home::Stack
    }

    /// Whether its home may have been freed. The promise goes with the frame on both sides.
    pub(super) fn may_be_gone(&self, tenure: Tenure) -> bool {
        matches!(tenure, Tenure::Shared | Tenure::Lost) && self.is_in_frame() && !self.is_promise
    }

    pub(super) fn bytes(&self) -> Range<u64> {
        self.start..self.start + self.local.size
    }

    pub(super) fn overlaps(&self, other: &Tenant) -> bool {
        self.id != other.id && self.start.max(other.start) < self.bytes().end.min(other.bytes().end)
    }
}

pub(super) fn tenants(walk: &Walk<'_, '_>) -> Vec<Tenant> {
    let (split, mut observed, mut known) = (walk.split, FxHashSet::default(), FxHashSet::default());
    for op in split.source.function().ops().filter(|op| !op.is_marker()) {
        for (operand, how) in op.uses() {
            if shows_address(split.source.module, op, how) {
                observed.extend(split.pointers.of(operand).locals);
            }
        }
    }
    for (stop, node) in &walk.stops {
        let edges = node.edges.iter();
        let in_clones = edges.filter(|it| walk.stop(it.to).part != Part::Ramp);
        let passed = in_clones
            .flat_map(|it| &it.steps)
            .filter_map(|step| match step {
                Step::Source(pc) => Some(*pc),
                _ => None,
            });
        for pc in passed.chain((stop.part != Part::Ramp).then_some(stop.source)) {
            let operands = split.source.code.at(pc).op.operands();
            known.extend(operands.flat_map(|it| split.pointers.of(it).locals));
        }
    }
    let mut beyond = split.size;
    let housed = split.source.locals.iter().filter_map(|(&id, &local)| {
        let home = *walk.homes.get(&id)?;
        let start = match home {
            Home::Frame(start) => start,
            Home::Stack => beyond,
        };
        beyond = beyond.max(start + local.size);
        Some(Tenant {
            id,
            local,
            home,
            start,
            is_promise: split.promise.is_some_and(|it| it.0 == id),
            is_observed: observed.contains(&id),
            is_known_to_clones: known.contains(&id),
        })
    });
    housed.collect()
}
