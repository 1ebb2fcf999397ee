//! Functions as trees of statements, which is the form that rules match and the e-graph holds.
//!
//! Branches that rejoin become `if`s, simple cycles become loops, and what is left over stays a
//! list of regions that jump to each other. So every control-flow graph has a tree.

mod classify;
pub(crate) mod flow;
mod lift;
mod lower;
mod number;
mod structure;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use relive_checker::Subject;
use relive_ir::{
    Attachment, Coro, Function, Intrinsic, LocalId, Module, Name, Op, Operand, Type, Value,
};

use crate::effects::{Effect, Effects, Object, Objects, Touch};
use crate::rule::pattern::Purity;

/// A function that rules cannot be applied to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("rules cannot be applied to @{function}: {reason}")]
pub struct Inexpressible {
    function: Name,
    reason: String,
}

impl Inexpressible {
    pub(crate) fn new(subject: Subject<'_>, reason: String) -> Self {
        Inexpressible {
            function: subject.function().name.clone(),
            reason,
        }
    }
}

/// A function. Two that differ only in their names have equal trees.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// A [`Head::Function`].
    pub(crate) tree: Node,
    pub(crate) names: Arc<Names>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// By [`LocalId`], parameters first.
    pub(crate) values: Vec<Name>,
    pub(crate) objects: Vec<Name>,
    pub(crate) regions: Vec<Name>,
}

/// A statement, with the lists of statements inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub(crate) head: Arc<Head>,
    pub(crate) arms: Vec<Vec<Node>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(
    clippy::large_enum_variant,
    reason = "heads are shared, and most are instructions"
)]
pub(crate) enum Head {
    /// Its arms are the regions, of which the first is the entry.
    Function(Vec<Slot>),
    Start(Object),
    End(Object),
    Save(LocalId),
    /// A `coro.suspend` with its switch. It goes on when resumed. Its arms, for returning and for
    /// destruction, both jump away.
    Suspend {
        token: Operand,
        last: bool,
    },
    If(Operand),
    /// Repeats its arm while the operand has this value, or else for ever.
    Loop(Option<(Operand, bool)>),
    /// The parameters of the region that this opens.
    Phis(Vec<(LocalId, Type)>),
    Goto(usize, Vec<Operand>),
    /// Any other instruction. A terminator has an arm for each successor.
    Instruction(Instruction),
}

/// The alloca of an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub(crate) ty: Type,
    pub(crate) size: u64,
    pub(crate) align: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub(crate) result: Option<(LocalId, Type)>,
    pub(crate) op: Op,
    pub(crate) metadata: Vec<Attachment>,
    pub(crate) form: Form,
    pub(crate) effects: Effects,
    /// Its result is neither undef nor poison.
    pub(crate) noundef: bool,
}

/// The statement of a pattern that an instruction is an instance of. Each access is of a whole
/// object, directly through its alloca.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Store,
    /// A `memset`, which patterns treat as a store.
    Fill,
    Load,
    Copy,
    Address,
    Equal,
    Call(Purity),
    ThreadLocal,
    Other,
}

/// What stays the same while a function is rewritten.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) module: &'a Module,
    pub(crate) function: &'a Function,
    pub(crate) coroutine: bool,
}

impl<'a> From<Subject<'a>> for Origin<'a> {
    fn from(subject: Subject<'a>) -> Self {
        let function = subject.function();
        let mut called = function.ops().filter_map(Op::intrinsic_family);
        let suspends = called.any(|it| matches!(it, Intrinsic::Coro(Coro::Suspend | Coro::Save)));
        let coroutine = suspends || function.attrs.is_presplit_coroutine();
        Origin {
            module: subject.module(),
            function,
            coroutine,
        }
    }
}

/// Operands name objects by locals from here on.
const FIRST_OBJECT: u32 = u32::MAX - Objects::CAPACITY as u32;

pub(crate) fn pointer_to(object: Object) -> Value {
    Value::Local(LocalId(FIRST_OBJECT + object.0 as u32))
}

pub(crate) fn as_object(operand: &Operand) -> Option<Object> {
    Some(Object(
        operand.as_local()?.0.checked_sub(FIRST_OBJECT)? as usize
    ))
}

/// The parameter or result that `operand` names.
pub(crate) fn as_value(operand: &Operand) -> Option<LocalId> {
    operand.as_local().filter(|local| local.0 < FIRST_OBJECT)
}

impl Program {
    /// The number of its statements, at any depth.
    pub(crate) fn size(&self) -> usize {
        self.tree.count(|_| true)
    }

    pub(crate) fn slots(&self) -> &[Slot] {
        match &*self.tree.head {
            Head::Function(slots) => slots,
            _ => unreachable!("a program's tree is a function"),
        }
    }
}

impl Node {
    pub(crate) fn new(head: Head, arms: Vec<Vec<Node>>) -> Node {
        Node {
            head: Arc::new(head),
            arms,
        }
    }

    /// Calls `visit` on this head and on each inside it, in the order of the text.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Head)) {
        visit(&self.head);
        self.arms.iter().flatten().for_each(|node| node.walk(visit));
    }

    pub(crate) fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Arc<Head>)) {
        visit(&mut self.head);
        self.arms
            .iter_mut()
            .flatten()
            .for_each(|node| node.walk_mut(visit));
    }

    pub(crate) fn count(&self, counts: impl Fn(&Head) -> bool) -> usize {
        let mut count = 0;
        self.walk(&mut |head| count += usize::from(counts(head)));
        count
    }
}

impl From<Head> for Node {
    fn from(head: Head) -> Node {
        Node::new(head, Vec::new())
    }
}

impl Head {
    /// What the statement itself does, without its arms.
    pub(crate) fn effects(&self) -> Effects {
        match self {
            Head::Start(object) => Effect::On(Touch::Start, *object).into(),
            Head::End(object) => Effect::On(Touch::End, *object).into(),
            Head::Save(_) => Effect::Suspend.into(),
            Head::Suspend { .. } => [Effect::Suspend, Effect::Call].into(),
            Head::Goto(..) => Effect::Exit.into(),
            Head::Instruction(instruction) => instruction.effects,
            Head::Function(_) | Head::If(_) | Head::Loop(_) | Head::Phis(_) => Effects::default(),
        }
    }

    pub(crate) fn is_marker(&self) -> bool {
        matches!(self, Head::Start(_) | Head::End(_))
    }

    pub(crate) fn op(&self) -> Option<&Op> {
        match self {
            Head::Instruction(instruction) => Some(&instruction.op),
            _ => None,
        }
    }

    pub(crate) fn for_each_result(&self, mut visit: impl FnMut(LocalId)) {
        match self {
            Head::Save(token) => visit(*token),
            Head::Phis(phis) => phis.iter().for_each(|(id, _)| visit(*id)),
            Head::Instruction(Instruction {
                result: Some((id, _)),
                ..
            }) => visit(*id),
            _ => {}
        }
    }

    pub(crate) fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Head::Suspend { token: operand, .. }
            | Head::If(operand)
            | Head::Loop(Some((operand, _))) => visit(operand),
            Head::Goto(_, arguments) => arguments.iter().for_each(visit),
            Head::Instruction(instruction) => instruction.op.operands().for_each(visit),
            _ => {}
        }
    }

    pub(crate) fn edit_operands(&mut self, mut edit: impl FnMut(&mut Operand)) {
        match self {
            Head::Suspend { token: operand, .. }
            | Head::If(operand)
            | Head::Loop(Some((operand, _))) => edit(operand),
            Head::Goto(_, arguments) => arguments.iter_mut().for_each(edit),
            Head::Instruction(instruction) => instruction.op.operands_mut().for_each(edit),
            _ => {}
        }
    }

    pub(crate) fn rename_results(&mut self, rename: impl Fn(LocalId) -> LocalId) {
        match self {
            Head::Save(id)
            | Head::Instruction(Instruction {
                result: Some((id, _)),
                ..
            }) => *id = rename(*id),
            Head::Phis(phis) => phis.iter_mut().for_each(|(id, _)| *id = rename(*id)),
            _ => {}
        }
    }

    pub(crate) fn rename_objects(&mut self, rename: impl Fn(Object) -> Object) {
        match self {
            Head::Start(object) | Head::End(object) => *object = rename(*object),
            Head::Instruction(instruction) => {
                instruction.effects = instruction.effects.renamed(&rename)
            }
            _ => {}
        }
        self.edit_operands(|operand| {
            if let Some(object) = as_object(operand) {
                operand.value = pointer_to(rename(object));
            }
        });
    }
}
