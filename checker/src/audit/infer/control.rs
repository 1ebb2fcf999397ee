//! Promises about control: termination, recursion, freeing, synchronisation and speculation.

use petgraph::algo::is_cyclic_directed;
use relive_ir::world::{Opaque, Promise as Kind};
use relive_ir::{Attribute, BinaryOp, Cfg, Function, Instruction, MemoryEffects, Op, Ordering};
use relive_spec::machine::is_replaceable;
use rustc_hash::FxHashSet;

use super::{Body, Callee};
use crate::audit::promise::{Place, Promise, Signature};

impl Body<'_> {
    /// Whether the body keeps this promise, made of the whole function.
    pub(super) fn keeps(&self, kind: Kind) -> bool {
        match kind {
            // The personality routine may run any code.
            Kind::NoFree | Kind::NoSync | Kind::WillReturn if self.catches() => false,
            Kind::NoFree => self.callees().all(|c| c.promises(kind) || c.only_reads()),
            Kind::NoSync => !self.function.ops().any(|op| self.may_synchronise(op)),
            Kind::WillReturn => self.terminates() || self.must_end(),
            Kind::NoRecurse => {
                (!self.catches() && self.calls_nothing_that_recurses())
                    || self.has_no_recursive_caller()
            }
            Kind::Speculatable => {
                self.function
                    .instructions()
                    .all(|it| self.is_speculatable(it))
                    && !self
                        .function
                        .attributes()
                        .any(|it| may_be_undefined(it.attribute))
                    && self
                        .function
                        .attributes()
                        .all(|it| !limits_pointers(it) || self.shows(it))
                    && !self.is_on_a_call_cycle()
            }
            // The LangRef gives it no effect on a definition.
            Kind::NoCallback => true,
            _ => false,
        }
    }

    fn catches(&self) -> bool {
        self.function.ops().any(Op::runs_personality)
    }

    /// Whether `op`, or what it calls, may synchronise with another thread.
    pub(super) fn may_synchronise(&self, op: &Op) -> bool {
        let Some(call) = op.as_call() else {
            return synchronises(op) || op.runs_personality();
        };
        let callee = Callee::of(self.module, call);
        let is_idle = callee.effects() == MemoryEffects::NONE && !callee.is(Opaque::Convergence);
        !callee.promises(Kind::NoSync) && !is_idle
    }

    pub(super) fn may_unwind(&self) -> bool {
        !self.function.attrs.has(&Attribute::NoUnwind)
            && (self.callees().any(Callee::may_unwind)
                || self.function.ops().any(Op::passes_exception_on))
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
            if function.is_declaration()
                || !function.attrs.has(&Attribute::MustProgress)
                || (function.name != self.function.name && is_replaceable(function.linkage))
                || function.ops().any(synchronises)
            {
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
        self.callees().all(Callee::only_reads)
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
        // An internal callee may owe its `norecurse` to its callers, so its own callees count too.
        let (mut seen, mut pending) = (FxHashSet::default(), vec![self.function]);
        while let Some(function) = pending.pop() {
            for callee in function.calls().map(|call| Callee::of(self.module, call)) {
                let is_declared = callee.function.is_some_and(Function::is_declaration);
                if !(callee.promises(Kind::NoRecurse)
                    || (is_declared && callee.promises(Kind::NoCallback)))
                {
                    return false;
                }
                pending.extend(
                    callee
                        .function
                        .filter(|it| it.linkage.is_local() && seen.insert(&it.name)),
                );
            }
        }
        !self.is_on_a_call_cycle()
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

    fn is_speculatable(&self, instruction: &Instruction) -> bool {
        use BinaryOp::{SDiv, SRem, UDiv, URem};
        match &instruction.op {
            Op::Binary { op, .. } => !matches!(op, UDiv | SDiv | URem | SRem),
            Op::Call(call) => {
                let callee = Callee::of(self.module, call);
                let mut params = (0..call.args.len()).map(|index| callee.at(Place::Param(index)));
                callee.promises(Kind::Speculatable)
                    && callee
                        .function
                        .is_some_and(|it| it.calling_convention == call.calling_convention)
                    && !call.attributes().any(|it| may_be_undefined(it.attribute))
                    && call
                        .attributes()
                        .all(|it| !limits_pointers(it) || callee.declares(it))
                    && !params.any(|it| it.iter().any(may_be_undefined))
                    && [
                        "noundef",
                        "dereferenceable",
                        "dereferenceable_or_null",
                        "callees",
                    ]
                    .into_iter()
                    .all(|kind| instruction.attachment(kind).is_none())
            }
            op => matches!(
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

/// Whether an attribute can add undefined behaviour to code that only computes a value.
fn may_be_undefined(attribute: &Attribute) -> bool {
    use Attribute::{ByVal, NoReturn, NoUndef, Returned};
    matches!(attribute, NoUndef | NoReturn | Returned | ByVal(_))
        || attribute.implies_dereferenceable()
}

/// Whether code that only computes a value could break a promise, by what it does with a pointer.
fn limits_pointers(promise: Promise<'_>) -> bool {
    (promise.kind()).is_some_and(|it| it == Kind::Memory || promise.place != Place::Function)
}

/// Whether this is a volatile access, or an atomic one with an ordering.
pub(in crate::audit) fn synchronises(op: &Op) -> bool {
    let orders = |ordering| ordering != Ordering::Unordered;
    let access = op.memory_access();
    matches!(op, Op::Fence { .. } | Op::CmpXchg(_) | Op::AtomicRmw { .. })
        || access.is_some_and(|it| it.volatile || it.ordering.is_some_and(orders))
}
