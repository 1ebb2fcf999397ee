//! The edits to try in a round, with those that remove most first.

use std::collections::HashSet;

use itertools::Itertools;
use relive_ir::{Instruction, Name};

use super::edit::{Edit, Scope, attribute_lists};
use super::instruction::{Change, StandIn};
use super::side::Side;

/// Lists edits for the pair as it is when the stage starts.
type Stage = fn(&[Side; 2]) -> (Scope, Vec<Edit>);

pub(super) const STAGES: &[Stage] = &[
    |_| {
        (
            Scope::Both,
            vec![Edit::Sweep, Edit::DropTarget, Edit::DropPlacement],
        )
    },
    |sides| (Scope::Both, declarations(sides).collect()),
    |sides| on_both(sides, Change::Delete(StandIn::Nothing)),
    |sides| on_both(sides, Change::Jump([0, 0])),
    |sides| on_both(sides, Change::Jump([1, 1])),
    |sides| on_both(sides, Change::Delete(StandIn::Zero)),
    |sides| on_both(sides, Change::Delete(StandIn::Operand)),
    |sides| on_both(sides, Change::Delete(StandIn::Stored)),
    |sides| on_one(sides, Scope::Source, Change::Delete(StandIn::Nothing)),
    |sides| on_one(sides, Scope::Target, Change::Delete(StandIn::Nothing)),
    |sides| on_both(sides, Change::Jump([2, 2])),
    // A pass may have inverted the condition.
    |sides| on_both(sides, Change::Jump([0, 1])),
    |sides| on_both(sides, Change::Jump([1, 0])),
    |sides| on_both(sides, Change::ForgetIdentity),
    |sides| on_both(sides, Change::Delete(StandIn::Parameter)),
    |sides| on_one(sides, Scope::Source, Change::Jump([0, 0])),
    |sides| on_one(sides, Scope::Source, Change::Jump([1, 1])),
    |sides| on_one(sides, Scope::Target, Change::Jump([0, 0])),
    |sides| on_one(sides, Scope::Target, Change::Jump([1, 1])),
    |sides| on_one(sides, Scope::Source, Change::Delete(StandIn::Stored)),
    |sides| on_one(sides, Scope::Target, Change::Delete(StandIn::Stored)),
    |sides| (Scope::Both, annotations(sides)),
    |sides| {
        let count = sides[0].subject().function().params.len();
        (
            Scope::Both,
            (0..count).rev().map(Edit::DropParameter).collect(),
        )
    },
];

/// The numbers of a side's instructions, last first, so that users go before what they use.
fn numbers(side: &Side) -> impl Iterator<Item = u32> {
    side.instructions()
        .map(|it| it.line)
        .collect_vec()
        .into_iter()
        .rev()
}

fn on_both(sides: &[Side; 2], change: Change) -> (Scope, Vec<Edit>) {
    let in_target: HashSet<u32> = numbers(&sides[1]).collect();
    let paired = numbers(&sides[0]).filter(|number| in_target.contains(number));
    (Scope::Both, paired.map(|it| Edit::At(it, change)).collect())
}

/// Of the instructions that have a counterpart, only an unused value or a branch on a constant may
/// go alone. Changing any other would set the sides further apart.
fn on_one(sides: &[Side; 2], scope: Scope, change: Change) -> (Scope, Vec<Edit>) {
    let which = scope.sides().start;
    let in_other: HashSet<u32> = numbers(&sides[1 - which]).collect();
    let may_be_idle = |it: &Instruction| match change {
        Change::Delete(StandIn::Nothing) => it.result.is_some(),
        Change::Jump(_) => it.op.operands().all(|operand| operand.as_int().is_some()),
        _ => false,
    };
    let instructions = sides[which].instructions();
    let free = instructions.filter(|it| !in_other.contains(&it.line) || may_be_idle(it));
    let mut edits = free.map(|it| Edit::At(it.line, change)).collect_vec();
    edits.reverse();
    (scope, edits)
}

fn declarations([source, target]: &[Side; 2]) -> impl Iterator<Item = Edit> {
    let functions = source.module.definitions().map(|function| &function.name);
    let names = functions.chain(source.module.globals.keys());
    let others = names.filter(|&name| *name != source.root && *name != target.root);
    others.cloned().map(Edit::Declare)
}

fn annotations(sides: &[Side; 2]) -> Vec<Edit> {
    let mut attributes: Vec<Name> = Vec::new();
    for mut function in sides
        .iter()
        .flat_map(|it| it.module.functions.values().cloned())
    {
        let lists = attribute_lists(&mut function);
        attributes.extend(
            lists
                .iter()
                .flat_map(|it| it.iter())
                .map(|it| it.name().into()),
        );
    }
    let instructions = sides.iter().flat_map(Side::instructions);
    let kinds = instructions
        .flat_map(|it| &it.metadata)
        .map(|it| it.kind.clone());
    let attributes = attributes.into_iter().unique().map(Edit::DropAttribute);
    kinds
        .unique()
        .map(Edit::DropMetadata)
        .chain(attributes)
        .collect()
}
