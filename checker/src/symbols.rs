//! Which global symbols a piece of IR names.

use relive_ir::{Function, Module, Name, Operand, Value};

pub(crate) fn mentioned_by_operand<'a>(operand: &'a Operand, visit: &mut impl FnMut(&'a Name)) {
    operand.walk(&mut |part| {
        if let Value::Global(name) = &part.value {
            visit(name);
        }
    });
}

pub(crate) fn mentioned_by_function<'a>(function: &'a Function, visit: &mut impl FnMut(&'a Name)) {
    for operand in function.instructions().flat_map(|i| i.op.operands()) {
        mentioned_by_operand(operand, visit);
    }
}

/// Whether the module does anything with the function `name` but call it.
pub(crate) fn address_is_taken(module: &Module, name: &str) -> bool {
    let instructions = module.definitions().flat_map(Function::instructions);
    let operands = instructions.flat_map(|instruction| {
        let is_direct = instruction
            .op
            .as_call()
            .is_some_and(|call| call.callee_name().is_some());
        instruction.op.operands().skip(usize::from(is_direct))
    });
    let initializers = module
        .globals
        .values()
        .filter_map(|global| global.initializer.as_ref());
    let aliased = module.aliases.values().map(|alias| &alias.target);
    let mut is_taken = false;
    for operand in operands.chain(initializers).chain(aliased) {
        mentioned_by_operand(operand, &mut |mentioned| is_taken |= *mentioned == name);
    }
    is_taken
}
