//! Functions, blocks and instructions.

use std::ops::{Index, IndexMut};

use crate::{
    Attachment, Attributes, Call, DebugRecord, FunctionType, Linkage, Metadata, Name, Op, Operand,
    Type, UnnamedAddr, Value,
};

/// A position in [`Function::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl BlockId {
    /// The block where a function starts.
    pub const ENTRY: Self = Self(0);

    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

impl LocalId {
    /// The position, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A definition, or a declaration if it has no blocks. Index it by [`BlockId`] or [`LocalId`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// The name.
    pub name: Name,
    /// The linkage.
    pub linkage: Linkage,
    /// The calling convention, such as `fastcc` or `cc 10`; `None` for the C convention.
    pub calling_convention: Option<Name>,
    /// The type of the result.
    pub return_type: Type,
    /// Attributes of the result.
    pub return_attrs: Attributes,
    /// The fixed parameters.
    pub params: Vec<Param>,
    /// Whether more arguments may follow.
    pub varargs: bool,
    /// Whether its address is insignificant.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Function attributes.
    pub attrs: Attributes,
    /// The personality routine.
    pub personality: Option<Operand>,
    /// Metadata on the function itself.
    pub metadata: Vec<Attachment>,
    /// What matters only to the linker and the code generator.
    pub placement: Placement,
    /// The blocks in the order of the text. No edge leads to the first.
    pub blocks: Vec<Block>,
    /// Every parameter and result. An entry that nothing defines any more does no harm.
    pub locals: Vec<Local>,
    /// The line of `define` or `declare`, counted from 1; 0 if it is not from the text.
    pub line: u32,
}

/// Properties of a symbol such as `dso_local` and `section`; see [`Module::properties_of`](crate::Module::properties_of).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// Keywords that follow the linkage.
    pub(crate) leading: Vec<Name>,
    /// Clauses that follow the attributes or the initializer, as written.
    pub(crate) trailing: Vec<Name>,
    /// The address space of a function.
    pub(crate) address_space: Option<u32>,
}

/// A parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// The local that holds it.
    pub id: LocalId,
    /// Its type.
    pub ty: Type,
    /// Its attributes.
    pub attrs: Attributes,
}

/// A parameter or the result of an instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    /// Its name, or its number if it has none.
    pub name: Name,
    /// Its type.
    pub ty: Type,
}

/// A basic block.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// Its label, or its number if it has none.
    pub name: Name,
    /// Phis first, and one terminator last.
    pub instructions: Vec<Instruction>,
}

/// An instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instruction {
    /// The local that it defines. Present unless the result is `void`.
    pub result: Option<LocalId>,
    /// What it does.
    pub op: Op,
    /// Its metadata, such as `!tbaa`.
    pub metadata: Vec<Attachment>,
    /// The debug records just before it.
    pub debug_records: Vec<DebugRecord>,
    /// Its line in the text as the user gave it, counted from 1; 0 if it is not from the text.
    pub line: u32,
}

impl Instruction {
    /// An instruction without metadata or a line.
    pub fn new(result: Option<LocalId>, op: Op) -> Self {
        Self {
            result,
            op,
            metadata: Vec::new(),
            debug_records: Vec::new(),
            line: 0,
        }
    }

    /// The attached metadata of this kind, such as `tbaa`.
    pub fn attachment(&self, kind: &str) -> Option<&Metadata> {
        let attachment = self
            .metadata
            .iter()
            .find(|attachment| attachment.kind == kind)?;
        Some(&attachment.node)
    }
}

impl Block {
    /// The last instruction.
    ///
    /// # Panics
    /// If the block is empty, which no block of a parsed module is.
    pub fn terminator(&self) -> &Instruction {
        self.instructions
            .last()
            .expect("a block ends in a terminator")
    }

    /// The blocks that this one may go to, once for each edge.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        self.instructions
            .last()
            .into_iter()
            .flat_map(|last| last.op.successors())
    }
}

impl Function {
    /// An external declaration without parameters. Adding blocks makes it a definition.
    pub fn new(name: impl Into<Name>, return_type: Type) -> Self {
        Self {
            name: name.into(),
            linkage: Linkage::External,
            calling_convention: None,
            return_type,
            return_attrs: Attributes::default(),
            params: Vec::new(),
            varargs: false,
            unnamed_addr: None,
            attrs: Attributes::default(),
            personality: None,
            metadata: Vec::new(),
            placement: Placement::default(),
            blocks: Vec::new(),
            locals: Vec::new(),
            line: 0,
        }
    }

    /// Whether it has no body.
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Its signature.
    pub fn function_type(&self) -> FunctionType {
        FunctionType {
            return_type: self.return_type.clone(),
            params: self.params.iter().map(|param| param.ty.clone()).collect(),
            varargs: self.varargs,
        }
    }

    /// The ids of its blocks, in order.
    pub fn block_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// All its instructions, in the order of the text.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// What its instructions do, in the order of the text.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.instructions().map(|instruction| &instruction.op)
    }

    /// The operands of its instructions.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.ops().flat_map(Op::operands)
    }

    /// The calls that it makes.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.ops().filter_map(Op::as_call)
    }

    /// The results of its allocas.
    pub fn allocas(&self) -> impl Iterator<Item = LocalId> {
        let is_alloca = |it: &&Instruction| matches!(it.op, Op::Alloca { .. });
        self.instructions()
            .filter(is_alloca)
            .filter_map(|it| it.result)
    }

    /// Like [`Function::instructions`], for editing.
    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks
            .iter_mut()
            .flat_map(|block| &mut block.instructions)
    }

    /// The local of this name.
    pub fn local_named(&self, name: &str) -> Option<LocalId> {
        let position = self.locals.iter().position(|local| local.name == name)?;
        Some(LocalId(position as u32))
    }

    /// A local as an operand.
    pub fn operand(&self, id: LocalId) -> Operand {
        Operand::new(self[id].ty.clone(), Value::Local(id))
    }

    /// Adds a local. Printing numbers it if `name` is empty, and adds a suffix if `name` is taken.
    pub fn add_local(&mut self, name: impl Into<Name>, ty: Type) -> LocalId {
        self.locals.push(Local {
            name: name.into(),
            ty,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    /// Adds a parameter without attributes.
    pub fn add_param(&mut self, name: impl Into<Name>, ty: Type) -> LocalId {
        let id = self.add_local(name, ty.clone());
        self.params.push(Param {
            id,
            ty,
            attrs: Attributes::default(),
        });
        id
    }

    /// Adds an empty block at the end.
    pub fn add_block(&mut self, name: impl Into<Name>) -> BlockId {
        self.blocks.push(Block {
            name: name.into(),
            instructions: Vec::new(),
        });
        BlockId(self.blocks.len() as u32 - 1)
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}

impl Index<LocalId> for Function {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.index()]
    }
}

impl IndexMut<LocalId> for Function {
    fn index_mut(&mut self, id: LocalId) -> &mut Local {
        &mut self.locals[id.index()]
    }
}
