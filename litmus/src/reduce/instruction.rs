//! Changes to one instruction, and to its counterpart.

use relive_ir::{
    Attribute, BlockId, Coro, Function, Instruction, Intrinsic, LocalId, Name, Op, Operand, Type,
    Value,
};

use super::edit::Scope;
use super::side::Side;
use super::tidy;

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Delete(StandIn),
    /// Makes a terminator go to just one of its successors: in the source, and in the target.
    Jump([usize; 2]),
    /// Makes a `coro.id` name no promise and no function.
    ForgetIdentity,
}

/// What takes the place of a deleted instruction's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StandIn {
    /// Nothing uses it, except lifetime markers, which go with it.
    Nothing,
    Zero,
    /// Its first operand of the same type.
    Operand,
    /// For a load, what the nearest store above it in the text wrote there.
    Stored,
    /// A new parameter of the checked function.
    Parameter,
}

/// A change, worked out for one side.
enum Action {
    Delete(Option<Operand>),
    DeleteForParameter(Type),
    Jump(BlockId),
    ForgetIdentity,
}

/// Where an instruction is.
struct Site {
    function: Name,
    block: BlockId,
    index: usize,
}

/// Changes the instruction `number` on each side in `scope`, or on none if it cannot be done on all.
pub(super) fn apply(sides: &mut [Side; 2], scope: Scope, number: u32, change: Change) -> bool {
    let plan = |which: usize| {
        let site = find(&sides[which], number)?;
        let action = work_out(&sides[which], which, &site, change)?;
        Some((which, site, action))
    };
    let Some(plans) = scope.sides().map(plan).collect::<Option<Vec<_>>>() else {
        return false;
    };
    for (which, site, action) in plans {
        carry_out(
            &mut sides[which].module.functions[&site.function],
            &site,
            action,
        );
    }
    true
}

fn find(side: &Side, number: u32) -> Option<Site> {
    side.module.definitions().find_map(|function| {
        function.block_ids().find_map(|block| {
            let mut instructions = function[block].instructions.iter();
            Some(Site {
                index: instructions.position(|it| it.line == number)?,
                function: function.name.clone(),
                block,
            })
        })
    })
}

/// Whether `instruction` calls this intrinsic, or a variation of it.
fn calls(instruction: &Instruction, coro: Coro) -> bool {
    instruction.op.intrinsic_family() == Some(Intrinsic::Coro(coro))
}

pub(super) fn users(function: &Function, local: LocalId) -> impl Iterator<Item = &Instruction> {
    function.instructions().filter(move |it| uses(it, local))
}

fn uses(instruction: &Instruction, local: LocalId) -> bool {
    instruction
        .op
        .operands()
        .any(|it| it.as_local() == Some(local))
}

/// Whether the coroutine needs this to be one that LLVM could split.
fn is_skeleton(function: &Function, instruction: &Instruction) -> bool {
    let skeleton = [Coro::Id, Coro::Begin, Coro::End];
    let suspends = function
        .instructions()
        .filter(|it| calls(it, Coro::Suspend));
    let mut results = suspends.filter_map(|it| it.result);
    match instruction.op {
        Op::Switch { .. } => results.any(|result| uses(instruction, result)),
        _ => skeleton.iter().any(|&it| calls(instruction, it)) && results.next().is_some(),
    }
}

fn work_out(side: &Side, which: usize, site: &Site, change: Change) -> Option<Action> {
    let function = &side.module.functions[&site.function];
    let instruction = &function[site.block].instructions[site.index];
    let op = &instruction.op;
    match change {
        Change::ForgetIdentity => {
            let mut pointers = op.operands().skip(1).filter(|it| it.ty.is_ptr());
            (calls(instruction, Coro::Id) && pointers.any(|it| it.value != Value::Null))
                .then_some(Action::ForgetIdentity)
        }
        _ if is_skeleton(function, instruction) => None,
        Change::Jump(successors) => match (op, successors) {
            (Op::Invoke { .. }, [0, 0]) | (Op::CondBr { .. } | Op::Switch { .. }, _) => {
                op.successors().nth(successors[which]).map(Action::Jump)
            }
            _ => None,
        },
        Change::Delete(_) if op.is_terminator() || matches!(op, Op::LandingPad { .. }) => None,
        Change::Delete(stand_in) => deletion(side, function, instruction, stand_in),
    }
}

fn deletion(
    side: &Side,
    function: &Function,
    instruction: &Instruction,
    stand_in: StandIn,
) -> Option<Action> {
    let op = &instruction.op;
    let is_alloca = matches!(op, Op::Alloca { .. });
    let real_users =
        |&id: &LocalId| users(function, id).any(|it| !(is_alloca && it.op.is_marker()));
    let Some(result) = instruction.result.filter(real_users) else {
        return (stand_in == StandIn::Nothing).then_some(Action::Delete(None));
    };
    // LLVM wants the promise to be an alloca.
    if is_alloca && users(function, result).any(|it| calls(it, Coro::Id)) {
        return None;
    }
    let ty = &function[result].ty;
    // Typed pointers are equal as types, but LLVM 14 tells them apart.
    let fits = |it: &&Operand| it.ty.to_string() == ty.to_string() && it.as_local() != Some(result);
    let operand = match (stand_in, ty, op) {
        (StandIn::Zero, Type::Token, _) if calls(instruction, Coro::Save) => {
            Operand::new(Type::Token, Value::TokenNone)
        }
        (StandIn::Nothing, ..) | (_, Type::Token, _) => return None,
        (StandIn::Zero, Type::Int(bits @ ..=128), _) => Operand::int(*bits, 0),
        (StandIn::Zero, Type::Ptr(_), _) => Operand::new(ty.clone(), Value::Null),
        (StandIn::Zero, ..) => Operand::new(ty.clone(), Value::Zero),
        // A bare thread-local global has a meaning of its own in a coroutine.
        (StandIn::Operand, ..) if op.intrinsic() == Some(Intrinsic::ThreadLocalAddress) => {
            return None;
        }
        (StandIn::Operand, ..) => {
            let mut operands = op.operands().skip(usize::from(op.as_call().is_some()));
            operands.find(fits)?.clone()
        }
        (StandIn::Stored, _, Op::Load { ptr: from, .. }) => {
            let above = function
                .instructions()
                .take_while(|it| it.result != Some(result));
            let stored = above.filter_map(|it| match &it.op {
                Op::Store { value, ptr, .. } if ptr == from => Some(value),
                _ => None,
            });
            stored.last().filter(fits)?.clone()
        }
        (StandIn::Stored, ..) => return None,
        (StandIn::Parameter, ..) => {
            return (function.name == side.root && side.can_change_signature())
                .then(|| Action::DeleteForParameter(ty.clone()));
        }
    };
    Some(Action::Delete(Some(operand)))
}

fn carry_out(function: &mut Function, site: &Site, action: Action) {
    let instructions = &mut function[site.block].instructions;
    match action {
        Action::ForgetIdentity => {
            let operands = instructions[site.index].op.operands_mut().skip(1);
            operands
                .filter(|it| it.ty.is_ptr())
                .for_each(|it| it.value = Value::Null);
        }
        Action::Jump(target) => {
            let jump = Instruction::new(None, Op::Br { target });
            let mut old = std::mem::replace(&mut instructions[site.index], jump);
            old.metadata.retain(|it| it.kind != "prof");
            if let Op::Invoke { call, .. } = old.op {
                old.op = Op::Call(call);
                instructions.insert(site.index, old);
            }
            tidy::drop_unreachable_blocks(function);
        }
        Action::Delete(stand_in) => delete(function, site, stand_in),
        Action::DeleteForParameter(ty) => {
            let parameter = function.add_param("x", ty);
            let added = function.params.last_mut().expect("one was just added");
            added.attrs.push(Attribute::NoUndef);
            delete(function, site, Some(function.operand(parameter)));
        }
    }
}

fn delete(function: &mut Function, site: &Site, stand_in: Option<Operand>) {
    let Some(result) = function[site.block].instructions.remove(site.index).result else {
        return;
    };
    // From LLVM 22 on a marker may only name an alloca.
    for block in &mut function.blocks {
        block
            .instructions
            .retain(|it| !(it.op.is_marker() && uses(it, result)));
    }
    if let Some(stand_in) = stand_in {
        tidy::replace_uses(function, result, &stand_in);
    }
}
