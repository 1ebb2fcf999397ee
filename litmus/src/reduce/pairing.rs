//! Lines up the instructions of the two sides.

use itertools::Itertools;
use relive_ir::{Function, Instruction, Op, Value};
use similar::{Algorithm, DiffOp};

use super::side::Side;

/// Gives each instruction a number in place of its line. No two of one side have the same, and an
/// instruction shares its number with its counterpart on the other side, if it has one.
pub(super) fn number(sides: &mut [Side; 2]) {
    for side in sides.iter_mut() {
        let root = side.root.clone();
        (side.module.functions).sort_by_key(|name, _| (*name != root, name.clone()));
    }
    let counts = sides.each_ref().map(Side::size);
    let mut partners: Vec<Option<usize>> = vec![None; counts[1]];
    // A diff cannot cross itself, so a moved instruction is found only by a second one.
    for shape in [exact_shape, exact_shape, rough_shape] {
        let mut is_taken = vec![false; counts[0]];
        partners
            .iter()
            .flatten()
            .for_each(|&it| is_taken[it] = true);
        let (ours, our_shapes) = shapes(&sides[0], shape, |index| !is_taken[index]);
        let (theirs, their_shapes) = shapes(&sides[1], shape, |index| partners[index].is_none());
        for op in similar::capture_diff_slices(Algorithm::Patience, &our_shapes, &their_shapes) {
            if let DiffOp::Equal { .. } = op {
                for (our, their) in op.old_range().zip(op.new_range()) {
                    partners[theirs[their]] = Some(ours[our]);
                }
            }
        }
    }
    let alone = counts[0]..;
    let of_target = partners
        .into_iter()
        .zip(alone)
        .map(|(it, own)| it.unwrap_or(own));
    let numbers = [(0..counts[0]).collect_vec(), of_target.collect()];
    for (side, numbers) in sides.iter_mut().zip(numbers) {
        let instructions = side.functions_mut().flat_map(Function::instructions_mut);
        for (instruction, number) in instructions.zip(numbers) {
            instruction.line = number as u32 + 1;
        }
    }
}

/// Takes the name of the function, which is empty for the checked one.
type Shape = fn(&str, &Function, &Instruction) -> String;

/// The positions and shapes of the instructions that are still free.
fn shapes(side: &Side, shape: Shape, is_free: impl Fn(usize) -> bool) -> (Vec<usize>, Vec<String>) {
    let all = (side.module.definitions())
        .flat_map(|function| function.instructions().map(move |it| (function, it)));
    let free = all.enumerate().filter(|&(index, _)| is_free(index));
    free.map(|(index, (function, instruction))| {
        let home = if function.name == side.root {
            ""
        } else {
            &function.name
        };
        (index, shape(home, function, instruction))
    })
    .unzip()
}

/// Leaves out only what passes change in passing: numbers that serve as names, flags and metadata.
fn exact_shape(home: &str, function: &Function, instruction: &Instruction) -> String {
    let stable = |name: &relive_ir::Name| match name.is_number() {
        true => String::new(),
        false => name.to_string(),
    };
    let result = instruction.result.map(|id| stable(&function[id].name));
    let operands = instruction
        .op
        .operands()
        .map(|operand| match &operand.value {
            Value::Local(id) => stable(&function[*id].name),
            constant => format!("{constant:?}"),
        });
    let successors = instruction
        .op
        .successors()
        .map(|id| stable(&function[id].name));
    let parts = result
        .into_iter()
        .chain(operands)
        .chain(successors)
        .join(",");
    format!("{} {parts}", rough_shape(home, function, instruction))
}

fn rough_shape(home: &str, _: &Function, instruction: &Instruction) -> String {
    if let Some(call) = instruction.op.as_call() {
        // Inlining and splitting move calls to other functions.
        return format!("call {:?}", call.callee_name());
    }
    match &instruction.op {
        Op::Store { value, .. } => format!("{home} store {}", value.ty),
        Op::Load { ty, .. } => format!("{home} load {ty}"),
        op => format!("{home} {} {}", op.opcode(), op.successors().count()),
    }
}
