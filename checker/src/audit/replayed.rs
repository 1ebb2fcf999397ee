//! What the replays of a counterexample have come to.

use relive_ir::{Block, Function, Name, Use};
use relive_spec::machine::{Frame, World};
use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub(crate) struct Replayed {
    /// By their identity.
    blocks: FxHashSet<*const Block>,
    /// The symbols with whose addresses more was done than to copy them.
    inspected: FxHashSet<Name>,
}

impl Replayed {
    /// Notes the step that `frame` is about to take.
    pub(crate) fn note(&mut self, world: &World, frame: &Frame<'_>) {
        self.blocks.insert(&frame.code.function[frame.pc.block]);
        for (operand, how) in frame.code.at(frame.pc).op.uses() {
            if matches!(how, Use::Derive(_) | Use::Store(_) | Use::Return) {
                continue;
            }
            operand.walk_globals(&mut |name| _ = self.inspected.insert(name.clone()));
            let value = frame.values().find(|it| operand.as_local() == Some(it.0));
            for scalar in value.iter().flat_map(|it| it.1.scalars()) {
                let at_address = world.layout.is_address(scalar.bits);
                let block = at_address.then(|| world.block_at(scalar.bits));
                let globals = [Some(scalar.origin), block].into_iter().flatten();
                let names = globals.filter_map(|it| Some(world.global_of(it)?.0));
                self.inspected.extend(names);
            }
        }
    }

    pub(super) fn has_run(&self, block: &Block) -> bool {
        self.blocks.contains(&std::ptr::from_ref(block))
    }

    pub(crate) fn has_entered(&self, function: &Function) -> bool {
        function.blocks.iter().any(|it| self.has_run(it))
    }

    pub(super) fn has_inspected(&self, symbol: &Name) -> bool {
        self.inspected.contains(symbol)
    }
}
