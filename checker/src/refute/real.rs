//! What keeps the environment of a counterexample real.

use relive_ir::{Access, Instruction, Op, Ordering};
use relive_spec::machine::{EventKind, Frame, calls_intrinsic};
use rustc_hash::FxHashSet;

use crate::lockstep::{Demand, Failure, Fault, Lockstep, Pair, RaceFree};

/// Which memory the environment overwrites. A counterexample reads best if it overwrites little.
#[derive(Clone, Debug)]
pub(crate) enum Manners {
    Overwrites,
    /// It overwrites only the memories of these names.
    Only(FxHashSet<u64>),
}

impl Manners {
    pub(crate) fn writes_nothing() -> Manners {
        Manners::Only(FxHashSet::default())
    }

    pub(super) fn overwrites(&self, name: u64) -> bool {
        match self {
            Manners::Overwrites => true,
            Manners::Only(names) => names.contains(&name),
        }
    }
}

/// The source may make the target's allocations at other places, so a counterexample can rest on the
/// failure of one only if it is clear which.
pub(super) fn mind_allocations<'a>(
    run: &Lockstep<'_, 'a>,
    pair: &Pair<'a>,
    demands: &mut Vec<Demand>,
) -> Result<(), Failure<'a>> {
    if pair.fails_alone() && !run.source_never_allocates() {
        return Err(Failure::Excused);
    }
    let log = &pair.source.log;
    if log.allocations.iter().any(|own| own.failed) && !log.follows_every_allocation() {
        let reason = "it is not clear which allocation failed";
        demands.insert(0, Demand::never(Fault::Unmodelled(reason.into())));
    }
    Ok(())
}

/// What the environment may do to memory at the event at hand, without breaking a promise of the source's.
pub(super) fn race_free<'a>(run: &Lockstep<'_, 'a>, pair: &Pair<'a>) -> RaceFree {
    let RaceFree { reads, writes } = beside_atomic_access(run, pair);
    let left = (pair.source.event.as_ref()).map_or(Access::ReadWrite, |it| it.restraint.memory);
    RaceFree {
        reads: reads && left.reads(),
        writes: writes && left.writes(),
    }
}

/// Accesses may move into a critical section, so at an atomic access it must not touch what they touch.
fn beside_atomic_access<'a>(run: &Lockstep<'_, 'a>, pair: &Pair<'a>) -> RaceFree {
    use Ordering::{AcqRel, Acquire, Release, SeqCst};
    let ordering = match pair.source.event.as_ref().map(|event| &event.kind) {
        Some(EventKind::Access { ordering, .. }) => *ordering,
        _ => None,
    };
    let (Some(ordering), Some(Frame { code, pc, .. })) = (ordering, pair.source.frame()) else {
        return RaceFree::ALL;
    };
    let block = &code.function[pc.block].instructions;
    let is_outermost = pair.source.frames().count() == 1;
    let op = &block[pc.index].op;
    let releases = matches!(ordering, Release | AcqRel | SeqCst) && !matches!(op, Op::Load { .. });
    let acquires = matches!(ordering, Acquire | AcqRel | SeqCst) && !matches!(op, Op::Store { .. });
    let writes_nothing =
        |op: &Op| matches!(op, Op::Load { .. }) || (is_outermost && matches!(op, Op::Ret { .. }));
    let starts_here = is_outermost && pc.block == relive_ir::BlockId::ENTRY;
    RaceFree {
        reads: releases && makes_no_access(run, block[pc.index + 1..].iter(), writes_nothing),
        writes: acquires
            && starts_here
            && makes_no_access(run, block[..pc.index].iter().rev(), |_| false),
    }
}

/// Whether these instructions make no access before they come to a call of the environment's or to
/// their end.
fn makes_no_access<'i>(
    run: &Lockstep<'_, '_>,
    instructions: impl Iterator<Item = &'i Instruction>,
    is_harmless: impl Fn(&Op) -> bool,
) -> bool {
    for instruction in instructions {
        let op = &instruction.op;
        if let Some(call) = op.as_call() {
            let callee = call
                .callee_name()
                .and_then(|name| run.source.module.function(name));
            return !calls_intrinsic(call)
                && callee.is_none_or(|it| it.is_declaration() && it.attrs.is_empty());
        }
        let accesses = matches!(
            op,
            Op::Load { .. } | Op::Store { .. } | Op::AtomicRmw { .. } | Op::CmpXchg(_)
        );
        if (accesses || op.is_terminator()) && !is_harmless(op) {
            return false;
        }
    }
    true
}
