//! The edits that make a pair smaller. Each removes something, so a reduction ends.

use std::mem;
use std::ops::Range;

use relive_ir::{Attribute, Attributes, DataLayout, Function, Linkage, Name, Placement};

use super::instruction::{self, Change};
use super::side::Side;
use super::tidy;

/// The sides that an edit is made to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Both,
    Source,
    Target,
}

impl Scope {
    pub(super) fn sides(self) -> Range<usize> {
        match self {
            Scope::Both => 0..2,
            Scope::Source => 0..1,
            Scope::Target => 1..2,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Edit {
    /// Changes the instruction with this number.
    At(u32, Change),
    /// Removes the blocks that nothing leads to.
    Sweep,
    /// Removes the body of a callee, or the initializer of a global.
    Declare(Name),
    /// Removes the parameter at this position of the checked function, if it is unused.
    DropParameter(usize),
    /// Removes each attribute of this name.
    DropAttribute(Name),
    /// Removes each attachment of this kind.
    DropMetadata(Name),
    /// Removes sections, comdats and the like.
    DropPlacement,
    /// Removes the triple and the data layout.
    DropTarget,
}

/// Makes those of `edits` that apply, and tidies up. False if none does.
pub(super) fn apply(sides: &mut [Side; 2], scope: Scope, edits: &[Edit]) -> bool {
    let mut has_changed = false;
    for edit in edits {
        has_changed |= match edit {
            Edit::At(number, change) => instruction::apply(sides, scope, *number, *change),
            Edit::DropParameter(position) => drop_parameter(sides, *position),
            Edit::Sweep => in_each(sides.iter_mut(), |side| {
                in_each(side.functions_mut(), tidy::drop_unreachable_blocks)
            }),
            Edit::Declare(name) => in_each(sides.iter_mut(), |side| declare(side, name)),
            Edit::DropAttribute(name) => {
                in_each(sides.iter_mut(), |side| drop_attribute(side, name))
            }
            Edit::DropMetadata(kind) => in_each(sides.iter_mut(), |side| drop_metadata(side, kind)),
            Edit::DropPlacement => in_each(sides.iter_mut(), drop_placement),
            Edit::DropTarget => in_each(sides.iter_mut(), |side| {
                let layout = mem::take(&mut side.module.data_layout);
                side.module.triple.take().is_some() || layout != DataLayout::default()
            }),
        };
    }
    if has_changed {
        for side in &mut sides[scope.sides()] {
            side.functions_mut().for_each(tidy::tidy);
            side.drop_unreached_symbols();
        }
    }
    has_changed
}

/// Edits each item, and says whether that changed any.
fn in_each<T>(items: impl IntoIterator<Item = T>, edit: impl FnMut(T) -> bool) -> bool {
    items
        .into_iter()
        .map(edit)
        .fold(false, |any, one| any | one)
}

fn remove_where<T>(list: &mut Vec<T>, is_unwanted: impl Fn(&T) -> bool) -> bool {
    let before = list.len();
    list.retain(|it| !is_unwanted(it));
    list.len() < before
}

fn declare(side: &mut Side, name: &Name) -> bool {
    if let Some(global) = side.module.globals.get_mut(name) {
        (global.linkage, global.placement) = (Linkage::External, Placement::default());
        return global.initializer.take().is_some();
    }
    let Some(function) = side.module.functions.get_mut(name) else {
        return false;
    };
    (function.linkage, function.placement) = (Linkage::External, Placement::default());
    function.personality = None;
    function.metadata.clear();
    !mem::take(&mut function.blocks).is_empty()
}

fn drop_parameter(sides: &mut [Side; 2], position: usize) -> bool {
    let is_unused = |side: &Side| {
        let function = side.subject().function();
        let parameter = function.params.get(position);
        side.can_change_signature()
            && parameter.is_some_and(|it| instruction::users(function, it.id).next().is_none())
    };
    let applies = sides.iter().all(is_unused);
    for side in sides.iter_mut().filter(|_| applies) {
        side.root_mut().params.remove(position);
    }
    applies
}

/// The attributes of a function, of its result and parameters, and of the calls in it.
pub(super) fn attribute_lists(function: &mut Function) -> Vec<&mut Attributes> {
    let mut lists = vec![&mut function.attrs, &mut function.return_attrs];
    lists.extend(function.params.iter_mut().map(|it| &mut it.attrs));
    let instructions = function
        .blocks
        .iter_mut()
        .flat_map(|it| &mut it.instructions);
    for call in instructions.filter_map(|it| it.op.as_call_mut()) {
        lists.extend([&mut call.attrs, &mut call.return_attrs]);
        lists.extend(call.args.iter_mut().map(|it| &mut it.attrs));
    }
    lists
}

fn drop_attribute(side: &mut Side, name: &Name) -> bool {
    in_each(side.functions_mut(), |function| {
        let is_coroutine = function.ops().any(relive_ir::Op::is_any_coro);
        let is_unwanted = |attribute: &Attribute| {
            attribute.name() == name.as_str()
                && !(is_coroutine && Attributes(vec![attribute.clone()]).is_presplit_coroutine())
        };
        in_each(attribute_lists(function), |list| {
            remove_where(list, is_unwanted)
        })
    })
}

fn drop_metadata(side: &mut Side, kind: &Name) -> bool {
    let instructions = side.functions_mut().flat_map(Function::instructions_mut);
    in_each(instructions, |it| {
        remove_where(&mut it.metadata, |it| it.kind == *kind)
    })
}

fn drop_placement(side: &mut Side) -> bool {
    // Passes would delete an internal function that nothing calls.
    let linkage = mem::replace(&mut side.root_mut().linkage, Linkage::External);
    let module = &mut side.module;
    let functions = module
        .functions
        .values_mut()
        .map(|it| (&mut it.placement, &mut it.unnamed_addr));
    let globals = module
        .globals
        .values_mut()
        .map(|it| (&mut it.placement, &mut it.unnamed_addr));
    let any = in_each(functions.chain(globals), |(placement, unnamed_addr)| {
        unnamed_addr.take().is_some() | (mem::take(placement) != Placement::default())
    });
    any || linkage != Linkage::External
}
