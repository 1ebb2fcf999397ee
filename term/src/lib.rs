//! Hash-consed terms over bit vectors, which fold constants as they are built.
//!
//! The semantics is written once over these terms. On constants every constructor folds, and the
//! semantics is an interpreter; on symbols it builds the formula that goes to the solver. The
//! constructors also normalise, so that most equal values are the same [`Term`] and need no solver.
//!
//! A Boolean is a term of width 1. Terms live in a table that belongs to the thread: build and use
//! them inside [`scope`].
//!
//! relive is built on this crate, which is not part of its stable interface.

#![allow(
    missing_docs,
    reason = "most constructors are named for their operator"
)]

mod arithmetic;
mod bits;
mod bounds;
mod compare;
mod facts;
mod logic;
mod memory;
mod rewrite;
mod symbol;
#[cfg(test)]
mod tests;
mod uses;

use std::cell::RefCell;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use bounds::Bounds;
pub use facts::Facts;
pub use memory::{Lane, Scalar, origin};
pub use rewrite::{Rewriter, Substitution};
pub use symbol::{Owner, Role, Symbol, Taint};

/// The widest bit vector.
pub const MAX_WIDTH: u32 = 128;

/// A bit vector or a memory. Two terms are the same expression exactly if they are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// The operands of a term.
pub type Args = SmallVec<[Term; 4]>;

/// The operator at the root of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u128),
    /// An unknown value or, with operands, an unknown function of them.
    Symbol(Symbol),
    /// Boolean negation. Wider complements are sums.
    Not,
    And,
    /// Never Boolean: a disjunction is a negated `And`.
    Or,
    Xor,
    Sum,
    /// The operand times a constant.
    Scale(u128),
    Product,
    Binary(Binary),
    /// The first operand holds the highest bits.
    Concat,
    Extract {
        low: u32,
    },
    SignExtend,
    Ite,
    Eq,
    Ult,
    Slt,
    Overflows(Overflow),
    /// A further use of the operand, which may be undef. The number tells such uses apart.
    Use(u32),
    /// Whether two uses of the operand may differ.
    Varies,
    /// One lane of the byte at an address of a memory symbol.
    Read(Lane),
    /// A memory that is undef everywhere.
    Uninitialised,
    /// A memory that holds one byte everywhere: its bits and its poison flag.
    Filled,
    /// A memory after a store: the memory before, the address, and the three lanes of the value.
    Store,
    /// A memory after a copy: the memory before, the address, the length, and the memory and the
    /// address copied from.
    Splice,
}

/// Operators that have no normal form here. They mean what they do in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
}

/// Operations whose exact result may not fit their width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    UnsignedAdd,
    SignedAdd,
    SignedSub,
    UnsignedMul,
    SignedMul,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    width: u32,
    args: Args,
}

struct Entry {
    node: Node,
    taint: Taint,
    bounds: Bounds,
}

#[derive(Default)]
struct Table {
    entries: Vec<Entry>,
    index: FxHashMap<Node, Term>,
    fresh_symbols: u64,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// Runs `work` with an empty table of terms. No term may outlive it.
pub fn scope<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(Table);
    impl Drop for Restore {
        fn drop(&mut self) {
            TABLE.set(std::mem::take(&mut self.0));
        }
    }
    let _outer = Restore(TABLE.take());
    work()
}

/// How many terms this scope has built, as a measure of its memory.
pub fn population() -> usize {
    TABLE.with_borrow(|table| table.entries.len())
}

/// All ones, in the given width.
pub fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(MAX_WIDTH - width).unwrap_or(0)
}

/// The signed reading of `value` in the given width.
pub fn signed(value: u128, width: u32) -> i128 {
    (value << (MAX_WIDTH - width)) as i128 >> (MAX_WIDTH - width)
}

impl Term {
    /// Interns a node that is already in normal form.
    fn intern(op: Op, width: u32, args: &[Term]) -> Term {
        let node = Node {
            op,
            width,
            args: Args::from_slice(args),
        };
        if let Some(known) = TABLE.with_borrow(|table| table.index.get(&node).copied()) {
            return known;
        }
        let (taint, bounds) = (Taint::of(op, args), Bounds::of(op, width, args));
        if width > 0 && bounds.low == bounds.high && !matches!(op, Op::Const(_)) {
            return Term::constant(width, bounds.low);
        }
        TABLE.with_borrow_mut(|table| {
            let term = Term(table.entries.len() as u32);
            table.index.insert(node.clone(), term);
            table.entries.push(Entry {
                node,
                taint,
                bounds,
            });
            term
        })
    }

    #[inline]
    fn entry<T>(self, read: impl FnOnce(&Entry) -> T) -> T {
        TABLE.with_borrow(|table| read(&table.entries[self.0 as usize]))
    }

    pub fn constant(width: u32, value: u128) -> Term {
        Term::intern(Op::Const(value & mask(width)), width, &[])
    }

    pub fn boolean(value: bool) -> Term {
        Term::constant(1, value.into())
    }

    /// A constant of the width of an address.
    pub fn word(value: u64) -> Term {
        Term::constant(64, value.into())
    }

    /// A constant as wide as this term.
    pub fn like(self, value: u128) -> Term {
        Term::constant(self.width(), value)
    }

    /// A number that tells this term from the others of its scope.
    pub fn id(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn op(self) -> Op {
        self.entry(|entry| entry.node.op)
    }

    /// The number of bits, or zero for a memory.
    #[inline]
    pub fn width(self) -> u32 {
        self.entry(|entry| entry.node.width)
    }

    #[inline]
    pub fn args(self) -> Args {
        self.entry(|entry| Args::from_slice(&entry.node.args))
    }

    #[inline]
    pub fn arg(self, index: usize) -> Term {
        self.entry(|entry| entry.node.args[index])
    }

    #[inline]
    pub fn bounds(self) -> Bounds {
        self.entry(|entry| entry.bounds)
    }

    /// Whether the term mentions a symbol of any of these sorts.
    #[inline]
    pub fn has(self, taint: Taint) -> bool {
        self.entry(|entry| entry.taint.intersects(taint))
    }

    #[inline]
    pub fn value(self) -> Option<u128> {
        match self.op() {
            Op::Const(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a constant address or size.
    pub fn as_word(self) -> Option<u64> {
        self.value().map(|value| value as u64)
    }

    pub fn truth(self) -> Option<bool> {
        self.value().map(|value| value != 0)
    }

    pub fn is_true(self) -> bool {
        self.truth() == Some(true)
    }

    pub fn is_false(self) -> bool {
        self.truth() == Some(false)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.op() {
            Op::Const(value) => return write!(f, "{value:#x}"),
            Op::Symbol(symbol) => write!(f, "{}.{}", symbol.label, symbol.index)?,
            op => write!(f, "{op:?}")?,
        }
        match self.args() {
            args if args.is_empty() => Ok(()),
            args => write!(f, "{args:?}"),
        }
    }
}
