//! The names of one function's values and blocks, which share a name space.

use rustc_hash::FxHashMap;

use super::lexer::Token;
use super::parser::{Parsed, name_of};
use crate::escape::spelled;
use crate::{Block, BlockId, Function, Local, LocalId, Name, Op, Type};

#[derive(Clone, Copy)]
enum Slot {
    Local(LocalId),
    Block(BlockId),
}

/// Something that is used but not yet defined.
pub(super) struct Pending<'a> {
    pub(super) name: Name,
    pub(super) first_use: Token<'a>,
}

/// While a function is read, blocks are numbered by first mention. [`Scope::finish`] renumbers them.
#[derive(Default)]
pub(super) struct Scope<'a> {
    slots: FxHashMap<Name, Slot>,
    locals: Vec<Local>,
    pending_locals: FxHashMap<LocalId, Pending<'a>>,
    /// Where each block stands in the function, once it is defined.
    positions: Vec<BlockId>,
    pending_blocks: FxHashMap<BlockId, Pending<'a>>,
    /// The number that the next unnamed value or block takes.
    next_number: u64,
}

impl<'a> Scope<'a> {
    pub(super) fn use_local(&mut self, token: Token<'a>, ty: &Type) -> Parsed<LocalId> {
        let name = name_of(token);
        match self.slots.get(&*name) {
            Some(Slot::Local(id)) => Ok(*id),
            Some(Slot::Block(_)) => {
                Err(token.fault(format!("`{}` is a block, not a value", spelled('%', &name))))
            }
            None => {
                let name = Name::from(&*name);
                let id = self.new_local(name.clone(), ty.clone());
                self.pending_locals.insert(
                    id,
                    Pending {
                        name,
                        first_use: token,
                    },
                );
                Ok(id)
            }
        }
    }

    pub(super) fn use_block(&mut self, token: Token<'a>) -> Parsed<BlockId> {
        let name = name_of(token);
        match self.slots.get(&*name) {
            Some(Slot::Block(id)) => Ok(*id),
            Some(Slot::Local(_)) => {
                Err(token.fault(format!("`{}` is a value, not a block", spelled('%', &name))))
            }
            None => {
                let name = Name::from(&*name);
                let id = self.new_block(name.clone());
                self.pending_blocks.insert(
                    id,
                    Pending {
                        name,
                        first_use: token,
                    },
                );
                Ok(id)
            }
        }
    }

    /// Defines the local that `named` names, or else the next numbered one. Errors point `at`.
    pub(super) fn define_local(
        &mut self,
        named: Option<Token<'a>>,
        at: Token<'a>,
        ty: Type,
    ) -> Parsed<LocalId> {
        let name = self.defined_name(named);
        match self.slots.get(&name) {
            None => Ok(self.new_local(name, ty)),
            Some(Slot::Local(id)) if self.pending_locals.remove(id).is_some() => Ok(*id),
            Some(_) => Err(taken(&name, named, at)),
        }
    }

    /// Defines the block that `label` names, or else the next numbered one, to stand at `position`.
    pub(super) fn define_block(
        &mut self,
        label: Option<Token<'a>>,
        at: Token<'a>,
        position: usize,
    ) -> Parsed<Name> {
        let name = self.defined_name(label);
        let id = match self.slots.get(&name) {
            None => self.new_block(name.clone()),
            Some(Slot::Block(id)) if self.pending_blocks.remove(id).is_some() => *id,
            Some(_) => return Err(taken(&name, label, at)),
        };
        self.positions[id.index()] = BlockId(position as u32);
        Ok(name)
    }

    /// A local that nothing can name.
    pub(super) fn anonymous_local(&mut self, ty: Type) -> LocalId {
        self.locals.push(Local {
            name: Name::default(),
            ty,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// The locals that nothing defines, in the order of their names. They count as defined from now on.
    pub(super) fn take_free_locals(&mut self) -> Vec<(LocalId, Type)> {
        let mut free: Vec<_> = self.pending_locals.drain().collect();
        free.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
        free.into_iter()
            .map(|(id, _)| (id, self.locals[id.index()].ty.clone()))
            .collect()
    }

    /// Adds an empty block for each label that nothing defines, and returns their first uses.
    pub(super) fn define_free_blocks(&mut self, blocks: &mut Vec<Block>) -> Vec<Token<'a>> {
        let mut free: Vec<_> = self.pending_blocks.drain().collect();
        free.sort_by_key(|(id, _)| *id);
        let define = |(id, pending): (BlockId, Pending<'a>)| {
            self.positions[id.index()] = BlockId(blocks.len() as u32);
            blocks.push(Block {
                name: pending.name,
                instructions: Vec::new(),
            });
            pending.first_use
        };
        free.into_iter().map(define).collect()
    }

    /// Checks that all names are defined, and hands the locals to `function`.
    pub(super) fn finish(self, function: &mut Function) -> Parsed<()> {
        let locals = self
            .pending_locals
            .values()
            .map(|pending| (pending, "value"));
        let blocks = self
            .pending_blocks
            .values()
            .map(|pending| (pending, "block"));
        if let Some((pending, what)) = locals
            .chain(blocks)
            .min_by_key(|(pending, _)| pending.first_use.start)
        {
            let (name, function) = (spelled('%', &pending.name), spelled('@', &function.name));
            return Err(pending
                .first_use
                .fault(format!("`{function}` has no {what} named `{name}`")));
        }
        for instruction in function.instructions_mut() {
            if let Op::Phi { incoming, .. } = &mut instruction.op {
                incoming
                    .iter_mut()
                    .for_each(|(_, block)| *block = self.positions[block.index()]);
            }
            instruction
                .op
                .successors_mut()
                .for_each(|block| *block = self.positions[block.index()]);
        }
        function.locals = self.locals;
        function.locals.shrink_to_fit();
        Ok(())
    }

    fn defined_name(&mut self, named: Option<Token<'a>>) -> Name {
        let name = match named {
            Some(token) => Name::from(&*name_of(token)),
            None => self.next_number.to_string().into(),
        };
        if let (true, Ok(number)) = (name.is_number(), name.parse::<u32>()) {
            self.next_number = self.next_number.max(u64::from(number) + 1);
        }
        name
    }

    fn new_local(&mut self, name: Name, ty: Type) -> LocalId {
        let id = LocalId(self.locals.len() as u32);
        self.slots.insert(name.clone(), Slot::Local(id));
        self.locals.push(Local { name, ty });
        id
    }

    fn new_block(&mut self, name: Name) -> BlockId {
        let id = BlockId(self.positions.len() as u32);
        self.slots.insert(name, Slot::Block(id));
        self.positions.push(BlockId::ENTRY);
        id
    }
}

fn taken(name: &Name, named: Option<Token<'_>>, at: Token<'_>) -> Box<crate::error::Fault> {
    let fault = named
        .unwrap_or(at)
        .fault(format!("`{}` is defined twice", spelled('%', name)));
    if name.is_number() {
        fault.help("a parameter, block or result without a name takes the next number")
    } else {
        fault
    }
}
