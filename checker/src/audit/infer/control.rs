//! Promises about control: termination, recursion, freeing, synchronisation and speculation.

use petgraph::algo::is_cyclic_directed;
use relive_ir::world::{Opaque, Promise as Kind};
use relive_ir::{Attribute, BinaryOp, Cfg, Function, MemoryEffects, Op, Ordering};
use rustc_hash::FxHashSet;

use super::{Body, Callee};
use crate::audit::promise::Signature;

impl Body<'_> {
    /// Whether the body keeps this promise, made of the whole function.
    pub(super) fn keeps(&self, kind: Kind) -> bool {
        match kind {
            Kind::NoFree => self.callees().all(|c| c.promises(kind) || c.only_reads()),
            Kind::NoSync => {
                let is_idle = |c: Callee<'_>| {
                    c.effects() == MemoryEffects::NONE && !c.is(Opaque::Convergence)
                };
                !self.function.ops().any(synchronises)
                    && self.callees().all(|c| c.promises(kind) || is_idle(c))
            }
            Kind::WillReturn => self.terminates() || self.must_end(),
            Kind::NoRecurse => self.calls_nothing_that_recurses() || self.has_no_recursive_caller(),
            Kind::Speculatable => {
                // Breaking `noundef` or `dereferenceable` is undefined behaviour.
                let is_safe = |attribute: &Attribute| {
                    !matches!(
                        attribute,
                        Attribute::NoUndef
                            | Attribute::Dereferenceable(_)
                            | Attribute::DereferenceableOrNull(_)
                    )
                };
                self.function.ops().all(|op| self.is_speculatable(op))
                    && self.function.attributes().all(|it| is_safe(it.attribute))
                    && self
                        .function
                        .calls()
                        .all(|call| call.attributes().all(|it| is_safe(it.attribute)))
            }
            // The LangRef gives it no effect on a definition.
            Kind::NoCallback => true,
            _ => false,
        }
    }

    pub(super) fn may_unwind(&self) -> bool {
        !self.function.attrs.has(&Attribute::NoUnwind)
            && (self.callees().any(Callee::may_unwind)
                || self
                    .function
                    .ops()
                    .any(|op| matches!(op, Op::Resume { .. })))
    }

    fn terminates(&self) -> bool {
        !is_cyclic_directed(Cfg::new(self.function).graph())
            && self.callees().all(|c| c.promises(Kind::WillReturn))
            && !self
                .function
                .ops()
                .any(|op| matches!(op, Op::Store { volatile: true, .. }))
            && !self.is_on_a_call_cycle()
    }

    /// A function that must make progress, and cannot by any other means, has to return. The duty does not
    /// pass to its callees, so each that may not return must have it too.
    fn must_end(&self) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![self.function]);
        while let Some(function) = pending.pop() {
            if function.is_declaration() || !function.attrs.has(&Attribute::MustProgress) {
                return false;
            }
            for callee in function.calls().map(|call| Callee::of(self.module, call)) {
                match callee.function {
                    _ if callee.promises(Kind::WillReturn) => {}
                    Some(it) => pending.extend(seen.insert(&it.name).then_some(it)),
                    None => return false,
                }
            }
        }
        self.callees().all(Callee::only_reads) && !self.function.ops().any(synchronises)
    }

    /// Functions that call each other cannot vouch for each other's termination.
    pub(in crate::audit) fn is_on_a_call_cycle(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self.function];
        while let Some(function) = pending.pop() {
            for name in function.calls().filter_map(|call| call.callee_name()) {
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
            callee.promises(Kind::NoRecurse) || (is_declared && callee.promises(Kind::NoCallback))
        };
        self.callees().all(is_leaf) && !self.is_on_a_call_cycle()
    }

    fn has_no_recursive_caller(&self) -> bool {
        let name = &self.function.name;
        let mut callers = self.module.callers(name);
        self.function.linkage.is_local()
            && callers.all(|caller| {
                caller
                    .opaque(Opaque::Promise(Kind::NoRecurse))
                    .next()
                    .is_some()
            })
            && !self.module.address_is_taken(name)
            && !self.is_on_a_call_cycle()
    }

    fn is_speculatable(&self, op: &Op) -> bool {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        match op {
            Op::Binary { op, .. } => !matches!(op, UDiv | SDiv | URem | SRem),
            Op::Call(call) => Callee::of(self.module, call).promises(Kind::Speculatable),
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
    let orders = |ordering| ordering != Ordering::Unordered;
    let access = op.memory_access();
    matches!(op, Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. })
        || access.is_some_and(|it| it.volatile || it.ordering.is_some_and(orders))
}
