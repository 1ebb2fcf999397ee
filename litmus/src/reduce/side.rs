//! One side of the pair that is being reduced.

use relive_checker::Subject;
use relive_ir::{Function, Instruction, Module, Name};

use crate::Pair;

/// A function, in a module of its own that holds only what it reaches.
#[derive(Clone, Debug)]
pub(super) struct Side {
    pub(super) module: Module,
    pub(super) root: Name,
}

pub(super) fn pair([source, target]: &[Side; 2]) -> Pair<'_> {
    Pair {
        source: source.subject(),
        target: target.subject(),
    }
}

impl Side {
    pub(super) fn new(subject: Subject<'_>) -> Side {
        let mut side = Side {
            module: subject.module().clone(),
            root: subject.function().name.clone(),
        };
        side.drop_unreached_symbols();
        for instruction in side.functions_mut().flat_map(Function::instructions_mut) {
            instruction.debug_records.clear();
        }
        side
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        Subject::new(&self.module, &self.root).expect("no edit removes the checked function")
    }

    pub(super) fn root_mut(&mut self) -> &mut Function {
        &mut self.module.functions[&self.root]
    }

    pub(super) fn functions_mut(&mut self) -> impl Iterator<Item = &mut Function> {
        self.module.functions.values_mut()
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.module.definitions().flat_map(Function::instructions)
    }

    pub(super) fn size(&self) -> usize {
        self.instructions().count()
    }

    pub(super) fn is_well_formed(&self) -> bool {
        (self.module.definitions()).all(|function| self.module.verify(function).is_ok())
    }

    /// Whether nothing else depends on the signature of the checked function.
    pub(super) fn can_change_signature(&self) -> bool {
        let module = &self.module;
        module.callers(&self.root).next().is_none() && !module.address_is_taken(&self.root)
    }

    pub(super) fn drop_unreached_symbols(&mut self) {
        self.module.retain_reachable(&self.root);
    }
}
