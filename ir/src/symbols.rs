//! Who mentions a global symbol.

use crate::{Function, Instruction, Module, Name, Operand, Value};

impl Operand {
    /// Calls `visit` on each global, function and alias that this operand names.
    pub fn walk_globals<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        self.walk(&mut |part| {
            if let Value::Global(name) = &part.value {
                visit(name);
            }
        });
    }
}

impl Module {
    /// The functions that call `name` directly.
    pub fn callers<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Function> {
        let is_call = move |instruction: &Instruction| {
            let call = instruction.op.as_call();
            call.and_then(|call| call.callee_name())
                .is_some_and(|callee| *callee == name)
        };
        self.definitions()
            .filter(move |function| function.instructions().any(is_call))
    }

    /// Whether the module does anything with the function `name` but call it.
    pub fn address_is_taken(&self, name: &str) -> bool {
        let instructions = self.definitions().flat_map(Function::instructions);
        let operands = instructions.flat_map(|instruction| {
            let is_direct = instruction
                .op
                .as_call()
                .is_some_and(|call| call.callee_name().is_some());
            instruction.op.operands().skip(usize::from(is_direct))
        });
        let personalities = self.definitions().filter_map(|f| f.personality.as_ref());
        let initializers = self
            .globals
            .values()
            .filter_map(|global| global.initializer.as_ref());
        let aliased = self.aliases.values().map(|alias| &alias.target);
        let mut is_taken = false;
        for operand in operands
            .chain(personalities)
            .chain(initializers)
            .chain(aliased)
        {
            operand.walk_globals(&mut |mentioned| is_taken |= *mentioned == name);
        }
        is_taken
    }
}
