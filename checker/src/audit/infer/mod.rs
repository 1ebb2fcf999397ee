//! Shows from a function's body that it keeps a promise.
//!
//! The attributes of its callees are taken on trust: each is checked where it is made.

mod callee;
mod control;
mod initializes;
mod memory;
mod pointer;

use relive_ir::{Function, Instruction, Module, Op, Operand};

use super::promise::{Place, Promise, captures_within};

pub(super) use callee::Callee;
pub(super) use control::synchronises;

/// How far a body is from being shown to keep a promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// No execution breaks it.
    Holds,
    /// Only a callee could break it.
    UpToCallees,
    /// It depends on a pointer that the analysis lost track of.
    Untracked,
    /// An instruction of the body goes against it, or there is no inference for it.
    Against,
}

impl Evidence {
    fn unless(holds: bool, otherwise: Evidence) -> Evidence {
        if holds { Evidence::Holds } else { otherwise }
    }
}

/// A function definition under analysis.
pub(super) struct Body<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The operation that defines each local; `None` for a parameter.
    definitions: Vec<Option<&'a Op>>,
}

impl<'a> Body<'a> {
    pub(super) fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut definitions = vec![None; function.locals.len()];
        for Instruction { result, op, .. } in function.instructions() {
            if let Some(result) = result {
                definitions[result.index()] = Some(op);
            }
        }
        Body {
            module,
            function,
            definitions,
        }
    }

    pub(super) fn evidence(&self, promise: Promise<'_>) -> Evidence {
        if self.function.is_declaration() {
            return Evidence::Against;
        }
        match (promise.place, promise.name()) {
            (Place::Function, _) if promise.limits_memory() => self.keeps_effects(promise),
            (Place::Function, name) => Evidence::unless(self.keeps(name), Evidence::Against),
            (Place::Result, "noalias") => Evidence::unless(self.returns_fresh(), Evidence::Against),
            (Place::Param(_), "nofree") => {
                Evidence::unless(self.keeps("nofree"), Evidence::Against)
            }
            (Place::Param(index), _) => self.keeps_on_param(index, promise),
            (Place::Result, _) => Evidence::Against,
        }
    }

    fn keeps_on_param(&self, index: usize, promise: Promise<'_>) -> Evidence {
        let Some(param) = self.function.params.get(index) else {
            return Evidence::Against;
        };
        let uses = self.uses(param.id);
        if promise.limits_memory() {
            uses.within(promise.effects().argmem)
        } else if promise.limits_captures() {
            let within = |captures| captures_within(captures, promise.captures());
            let own = Evidence::unless(within(uses.captured), Evidence::Untracked);
            own.max(Evidence::unless(
                within(uses.captured_by_calls),
                Evidence::UpToCallees,
            ))
        } else if let relive_ir::Attribute::Initializes(ranges) = promise.attribute {
            Evidence::unless(self.initializes(param.id, &uses, ranges), Evidence::Against)
        } else {
            Evidence::Against
        }
    }

    /// The instruction or constant expression that computes `operand`.
    fn definition(&self, operand: &'a Operand) -> Option<&'a Op> {
        match &operand.value {
            relive_ir::Value::Local(id) => self.definitions[id.index()],
            relive_ir::Value::Expr(op) => Some(op),
            _ => None,
        }
    }

    fn callees(&self) -> impl Iterator<Item = Callee<'a>> {
        super::calls(self.function).map(|call| Callee::of(self.module, call))
    }
}
