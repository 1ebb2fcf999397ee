//! Promises about control: termination, recursion, freeing, synchronisation and speculation.

use petgraph::algo::is_cyclic_directed;
use relive_ir::{BinaryOp, Cfg, Function, Linkage, MemoryEffects, Op, Ordering};
use rustc_hash::FxHashSet;

use super::{Body, Callee};
use crate::audit::calls;
use crate::audit::promise::Place;

impl Body<'_> {
    /// Whether the body keeps the function attribute of this name.
    pub(super) fn keeps(&self, name: &str) -> bool {
        let promises = |callee: Callee<'_>| callee.has(Place::Function, name);
        match name {
            "nofree" => self.callees().all(|c| promises(c) || c.only_reads()),
            "nosync" => {
                let is_idle = |c: Callee<'_>| {
                    c.effects() == MemoryEffects::NONE && !c.has(Place::Function, "convergent")
                };
                !self.ops().any(synchronises) && self.callees().all(|c| promises(c) || is_idle(c))
            }
            "willreturn" => self.terminates() || self.must_end(),
            "norecurse" => self.calls_nothing_that_recurses() || self.has_no_recursive_caller(),
            "speculatable" => self.ops().all(|op| self.is_speculatable(op)),
            _ => false,
        }
    }

    fn ops(&self) -> impl Iterator<Item = &Op> {
        self.function
            .instructions()
            .map(|instruction| &instruction.op)
    }

    fn terminates(&self) -> bool {
        !is_cyclic_directed(Cfg::new(self.function).graph())
            && self.callees().all(|c| c.has(Place::Function, "willreturn"))
            && !self.is_on_a_call_cycle()
    }

    /// A function that must make progress, and cannot by any other means, has to return.
    fn must_end(&self) -> bool {
        self.function.attrs.named("mustprogress").is_some()
            && self.callees().all(Callee::only_reads)
            && !self.ops().any(synchronises)
    }

    /// Functions that call each other cannot vouch for each other's termination.
    fn is_on_a_call_cycle(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.function];
        while let Some(function) = pending.pop() {
            for name in calls(function).filter_map(|call| call.callee_name()) {
                if *name == self.function.name {
                    return true;
                }
                if seen.insert(name) {
                    pending.extend(self.module.function(name));
                }
            }
        }
        false
    }

    /// A `norecurse` callee that led back here would be called again.
    fn calls_nothing_that_recurses(&self) -> bool {
        let is_leaf = |callee: Callee<'_>| {
            let is_declared = callee.function.is_some_and(Function::is_declaration);
            callee.has(Place::Function, "norecurse")
                || (is_declared && callee.has(Place::Function, "nocallback"))
        };
        self.callees().all(is_leaf) && !self.is_on_a_call_cycle()
    }

    fn has_no_recursive_caller(&self) -> bool {
        let name = &self.function.name;
        let mut callers = self.module.callers(name);
        matches!(self.function.linkage, Linkage::Internal | Linkage::Private)
            && callers.all(|caller| caller.attrs.named("norecurse").is_some())
            && !self.module.address_is_taken(name)
            && !self.is_on_a_call_cycle()
    }

    fn is_speculatable(&self, op: &Op) -> bool {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        match op {
            Op::Binary { op, .. } => !matches!(op, UDiv | SDiv | URem | SRem),
            Op::Call(call) => Callee::of(self.module, call).has(Place::Function, "speculatable"),
            _ => matches!(
                op,
                Op::ICmp { .. }
                    | Op::Cast { .. }
                    | Op::Select { .. }
                    | Op::Freeze { .. }
                    | Op::GetElementPtr { .. }
                    | Op::Ret { .. }
            ),
        }
    }
}

/// Whether this is a volatile access, or an atomic one with an ordering.
pub(in crate::audit) fn synchronises(op: &Op) -> bool {
    match op {
        Op::Load {
            volatile, atomic, ..
        }
        | Op::Store {
            volatile, atomic, ..
        } => {
            *volatile
                || atomic
                    .as_ref()
                    .is_some_and(|a| a.ordering != Ordering::Unordered)
        }
        Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. } => true,
        _ => false,
    }
}
