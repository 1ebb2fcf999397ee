//! Blocks: the globals, and the memory that the environment owns. A block is named by its provenance.

use relive_ir::Name;
use relive_term::{Owner, Role, Scalar, Symbol, Term, Unknown, origin, word_bits};

use crate::machine::{
    AddressMap, Circumstance, Entrance, Outcome, World, is_replaceable, max_size, unsupported,
    when, within,
};

/// A block's provenance is its number followed by this many bits of a thread's.
pub const THREAD_BITS: u32 = 8;

/// Globals have the numbers from 1 up to here, and the environment's own blocks those above.
pub(crate) const LAST_GLOBAL: usize = 0xfff;

pub const TIME_BITS: u32 = 32;

/// A block takes up less than half of the address space.
pub fn block_size_bits() -> u32 {
    word_bits() - 1
}

/// Where the blocks lie, and how the environment's pointers name them.
pub trait Blocks {
    /// The block that holds an address which has no provenance.
    fn at(&self, address: Term) -> Term;

    /// The block that a pointer from the environment points into.
    fn of(&self, pointer: Scalar) -> Term;

    /// Whether a pointer of this provenance points into `block` if its address lies there.
    fn may_lead_to(&self, origin: Term, block: Term) -> bool;

    fn start(&self, world: &World, block: Term) -> Term;

    fn size(&self, world: &World, block: Term) -> Term;

    /// Whether a block may have fewer bytes than its size, as one has that can still grow. Its size is what
    /// `inbounds` goes by.
    fn may_grow(&self) -> bool {
        true
    }

    /// Whether a block that is not plainly a global is constant.
    fn is_constant(&self, world: &World, block: Term) -> Term;

    /// Fails if there is no room for the global.
    fn admit(&self, name: &Name, global: &Global) -> Outcome;

    /// The highest number of a global that there is room for.
    fn last_global(&self) -> usize {
        LAST_GLOBAL
    }

    /// The same for the threads, each of which has its copies of globals.
    fn last_thread(&self) -> u32 {
        (1 << THREAD_BITS) - 1
    }

    /// The block whose first address this plainly is.
    fn starting_at(&self, world: &World, address: Term) -> Option<Term>;

    /// The role of memory whose bytes come from the environment.
    fn memory_role(&self, known: Known) -> Role;

    /// An unknown that is the same throughout an execution.
    fn lasting(&self, symbol: Symbol, width: u32) -> Term;

    /// The time after so many events.
    fn moment(&self, world: &World, events: u32) -> Term;
}

/// What the environment may have pointers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Blocks,
    BlocksAndEscapedObjects,
}

/// A global variable or a function.
#[derive(Clone, Debug)]
pub struct Global {
    pub kind: GlobalKind,
    pub size: u64,
    pub extent: Extent,
    pub align: u64,
}

/// What a global's `size` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Exact,
    /// The definition that the linker picks may be larger.
    AtLeast,
    /// It is only a size that the global might have.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Variable,
    Constant,
    Function,
    /// What the header of an unsplit coroutine's frame points to.
    Entry(Entrance),
}

impl Global {
    pub fn of(module: &relive_ir::Module, variable: &relive_ir::Global) -> Global {
        // Nothing is known of the size of a declaration whose type is opaque or empty.
        let known = module
            .alloc_size(&variable.ty)
            .filter(|&size| size > 0 || variable.initializer.is_some());
        let likely_size = 1 << (AddressMap::current().offset_bits - 1).min(20);
        let is_final = variable.initializer.is_some() && !is_replaceable(variable.linkage);
        Global {
            kind: if variable.constant {
                GlobalKind::Constant
            } else {
                GlobalKind::Variable
            },
            size: known.unwrap_or(likely_size).min(max_size()),
            extent: match known {
                None => Extent::Unknown,
                Some(_) if is_final => Extent::Exact,
                Some(_) => Extent::AtLeast,
            },
            align: variable
                .align
                .or_else(|| module.abi_align(&variable.ty))
                .unwrap_or(1)
                .clamp(1, max_size()),
        }
    }

    /// Fails if its size or its alignment has been cut down to what is modelled.
    pub(crate) fn check_is_modelled(&self, name: &Name) -> Outcome {
        match self.size.max(self.align) < max_size() {
            true => Ok(()),
            false => unsupported(format_args!("a global as large as @{name}")),
        }
    }

    /// The size that it is sure to have.
    pub fn least_size(&self) -> u64 {
        if self.extent == Extent::Unknown {
            0
        } else {
            self.size
        }
    }
}

pub(crate) fn is_global(block: Term) -> Term {
    block.ult(origin::constant((LAST_GLOBAL as u32 + 1) << THREAD_BITS))
}

/// The number in a block's provenance, if that is plain.
pub fn global_number(block: Term) -> Option<usize> {
    Some(
        block
            .extract(THREAD_BITS, origin::WIDTH - THREAD_BITS)
            .value()? as usize,
    )
}

impl World {
    /// The number of the global called `name`.
    pub fn declare(&self, name: &Name, global: impl FnOnce() -> Global) -> usize {
        let mut globals = self.globals.borrow_mut();
        let index = globals.get_index_of(name);
        1 + index.unwrap_or_else(|| globals.insert_full(name.clone(), global()).0)
    }

    /// Fails if some global has no place.
    pub(crate) fn check_room_for_globals(&self) -> Outcome {
        match self.blocks.last_global() {
            last if self.globals.borrow().len() > last => {
                unsupported(format_args!("using over {last} globals"))
            }
            _ => Ok(()),
        }
    }

    /// The pointer to a global, or to a thread's copy of it.
    pub fn global_pointer(&self, number: usize, thread: Option<Term>) -> Scalar {
        let copy = thread.unwrap_or_else(|| Term::constant(THREAD_BITS, 0));
        let origin = Term::concat([
            Term::constant(origin::WIDTH - THREAD_BITS, number as u128),
            copy,
        ]);
        Scalar::pointer(self.block_start(origin), origin)
    }

    /// The global that a provenance plainly names.
    pub fn global_of(&self, origin: Term) -> Option<(Name, Global)> {
        let number = global_number(origin)?;
        let globals = self.globals.borrow();
        let (name, global) = globals.get_index(number.checked_sub(1)?)?;
        Some((name.clone(), global.clone()))
    }

    /// The global whose first address this plainly is.
    pub fn global_at(&self, address: Term) -> Option<(Name, Global)> {
        self.global_of(self.blocks.starting_at(self, address)?)
    }

    pub fn blocks(&self) -> &dyn Blocks {
        &*self.blocks
    }

    pub fn block_at(&self, address: Term) -> Term {
        self.blocks.at(address)
    }

    pub fn block_start(&self, block: Term) -> Term {
        self.blocks.start(self, block)
    }

    pub fn block_size(&self, block: Term) -> Term {
        self.blocks.size(self, block)
    }

    pub fn memory_role(&self, known: Known) -> Role {
        self.blocks.memory_role(known)
    }

    pub fn moment(&self, events: u32) -> Term {
        self.blocks.moment(self, events)
    }

    /// The time at which the environment frees a block. If the unknown is zero, that is never.
    pub fn block_death(&self, block: Term) -> Term {
        !self.function(Unknown::BlockDeath, 0, TIME_BITS, &[block])
    }

    /// Whether the environment never frees a block.
    pub fn block_stays(&self, block: Term) -> Term {
        (!self.block_death(block)).is_zero()
    }

    pub(crate) fn block_is_constant(&self, block: Term) -> Term {
        match self.global_of(block) {
            Some((_, global)) => Term::boolean(global.kind != GlobalKind::Variable),
            None => self.blocks.is_constant(self, block),
        }
    }

    pub(crate) fn block_is_heap(&self, block: Term) -> Term {
        !is_global(block)
            & !self.block_is_constant(block)
            & !self.function(Unknown::BlockOnStack, 0, 1, &[block])
    }

    /// Whether the `len` bytes at `address` lie in the block.
    pub(crate) fn block_holds(&self, block: Term, address: Term, len: Term) -> Term {
        let offset = address - self.block_start(block);
        let is_in_bounds = within(offset, len, self.block_size(block));
        if !self.blocks.may_grow() || is_global(block).is_true() {
            return is_in_bounds;
        }
        let filled = self.function(Unknown::BlockFilled, 0, block_size_bits(), &[block]);
        is_in_bounds & within(offset, len, filled.zero_extend(word_bits()))
    }

    /// The first address and the size of the global whose address this unknown is.
    pub fn extent_of_global(&self, unknown: Term) -> Option<(Term, Term)> {
        match unknown.role()? {
            Role::Address {
                owner: Owner::Global,
                size,
                ..
            } => Some((unknown, Term::word(size))),
            _ => None,
        }
    }

    /// The provenance of a pointer from the environment.
    pub fn unknown_origin(&self, kind: Unknown, index: u64, known: Known, args: &[Term]) -> Term {
        match self.memory_role(known) {
            Role::Memory {
                origins: Some(last),
                ..
            } => Symbol::new(kind, index, Role::AtMost(last)).apply(origin::WIDTH, args),
            _ => origin::none(),
        }
    }

    /// What holds of the globals and blocks among `parts`, the parts of a formula.
    pub fn axioms(&self, parts: &[Term]) -> Vec<Term> {
        let named = |kind| parts.iter().filter(move |part| part.kind() == Some(kind));
        let mut axioms = Vec::new();
        for &start in named(Unknown::BlockStart) {
            let (block, size) = (start.arg(0), self.block_size(start.arg(0)));
            let is_at_null = when(self.circumstance == Circumstance::MemoryAtNull, || {
                block.is_zero()
            });
            axioms.push(size.ule(!start) & start.is_zero().implies(size.is_zero() | is_at_null));
            axioms.push(block.is_zero().implies(start.is_zero()));
        }
        let (mut globals, has_blocks) =
            (Vec::<(Term, Term, Term, Term)>::new(), !axioms.is_empty());
        for &address in named(Unknown::Global) {
            let number = address.symbol().map_or(0, |symbol| symbol.index as usize);
            let block = self.global_pointer(number, Some(address.arg(0))).origin;
            let size = self.block_size(block);
            if has_blocks {
                axioms.push(
                    self.function(Unknown::BlockStart, 0, address.width(), &[block])
                        .equals(address),
                );
                axioms.push(
                    self.function(Unknown::BlockSize, 0, block_size_bits(), &[block])
                        .equals(size.truncate(block_size_bits())),
                );
            }
            // A function takes up room, but a variable of no size may lie anywhere.
            let is_code = self.global_of(block).is_some_and(|(_, global)| {
                matches!(global.kind, GlobalKind::Function | GlobalKind::Entry(_))
            });
            let is_empty = Term::boolean(!is_code) & size.is_zero();
            for &(other_block, other, other_size, other_is_empty) in &globals {
                let apart = !address.equals(other)
                    & size.ule(other - address)
                    & other_size.ule(address - other);
                axioms.push(block.equals(other_block) | is_empty | other_is_empty | apart);
            }
            globals.push((block, address, size, is_empty));
        }
        axioms
    }
}
