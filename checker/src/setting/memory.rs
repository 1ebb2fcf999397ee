//! What a step has done to constants and allocations, for the source to follow in a proof.

use relive_ir::{Call, HeapOperation, Name};
use rustc_hash::FxHashSet;

use crate::Subject;
use crate::lockstep::bodies::{heap_operations, with_callees};

/// A function of the environment's, the position of an argument, and a constant that is passed there.
type Passed = (Name, usize, Name);

#[derive(Clone, Default)]
pub(crate) struct MemoryChanges {
    /// The constants that only the target passes.
    new_constants: Vec<Passed>,
    /// The two sides allocate in as many places, so an allocation of another size is the same one.
    pub(super) keeps_allocations: bool,
}

impl MemoryChanges {
    pub(crate) fn of(source: Subject<'_>, target: Subject<'_>) -> MemoryChanges {
        let [(own, before), (other, after)] = [source, target].map(|side| {
            let functions = with_callees(side.module, side.function);
            let on_heap = functions
                .iter()
                .flat_map(|it| heap_operations(side.module, it));
            let allocations = on_heap.filter(|it| matches!(it, HeapOperation::Allocate(_)));
            let calls = functions.iter().flat_map(|it| it.calls());
            let constants = calls.flat_map(|call| constants_passed(side, call));
            (Vec::from_iter(constants), allocations.count())
        });
        let own = FxHashSet::from_iter(own);
        let is_new = |it: &Passed| !own.contains(it) && source.module.global(&it.2).is_some();
        MemoryChanges {
            new_constants: other.into_iter().filter(is_new).collect(),
            keeps_allocations: before == after,
        }
    }

    pub(super) fn constants_for(&self, call: &Call) -> Vec<(usize, Name)> {
        let is_for_it = |it: &&Passed| call.callee_name() == Some(&it.0) && it.1 < call.args.len();
        let passed = self.new_constants.iter().filter(is_for_it);
        passed.map(|it| (it.1, it.2.clone())).collect()
    }
}

fn constants_passed(side: Subject<'_>, call: &Call) -> Vec<Passed> {
    let mut found = Vec::new();
    let Some(callee) = side.module.named_by(call).filter(|it| it.is_declaration()) else {
        return found;
    };
    for (index, argument) in call.args.iter().enumerate() {
        argument.operand.walk_globals(&mut |name| {
            if argument.operand.ty.is_ptr()
                && side.module.global(name).is_some_and(|it| it.constant)
            {
                found.push((callee.name.clone(), index, name.clone()));
            }
        });
    }
    found
}
