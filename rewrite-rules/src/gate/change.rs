//! Whether a pass has made the change that a rule describes.
//!
//! It has if it turns the left side into the right. Since it may do more, it also has if it makes the same of both
//! sides, and that is no closer to the left one.

use itertools::Itertools;
use relive_ir::{Function, Module, Op, Operand};

/// The instructions of a module, each with the one before it, without the names of values and
/// blocks or anything else that `opt` changes by reading and printing.
#[derive(PartialEq)]
pub(super) struct Outline(Vec<[String; 2]>);

impl Outline {
    pub(super) fn of(module: &Module) -> Outline {
        let mut pairs = Vec::new();
        for function in module.definitions() {
            for block in &function.blocks {
                let ops = block.instructions.iter().map(|it| &it.op);
                let ops = ops.filter(|op| match op {
                    // Loop passes put these at the exits.
                    Op::Phi { incoming, .. } => incoming.len() > 1,
                    _ => !matches!(op, Op::Br { .. } | Op::Alloca { .. }),
                });
                let words = [String::new()]
                    .into_iter()
                    .chain(ops.map(|op| describe(function, op)));
                pairs.extend(words.tuple_windows().map(|(before, own)| [before, own]));
            }
        }
        pairs.sort();
        Outline(pairs)
    }

    fn distance(&self, other: &Outline) -> usize {
        let merged = itertools::merge_join_by(&self.0, &other.0, Ord::cmp);
        merged.filter(|it| !it.is_both()).count()
    }
}

fn describe(function: &Function, op: &Op) -> String {
    let operand = |operand: &Operand| match operand.as_local() {
        Some(local) if function.allocas().contains(&local) => function[local].name.to_string(),
        Some(_) => "%".to_owned(),
        None => operand.to_string(),
    };
    format!("{} {}", op.opcode(), op.operands().map(operand).join(" "))
}

/// A pass does more than one rule says. So it has made the change if it gives the same for both
/// sides, and that is not just because it turns the right side into the left.
pub(super) fn is_made(
    [left, right]: &[Outline; 2],
    [from_left, from_right]: &[Outline; 2],
) -> bool {
    let took_all = from_left.distance(right) <= from_left.distance(left);
    from_left == right
        || (left != right && from_left == from_right && from_left != left && took_all)
}
