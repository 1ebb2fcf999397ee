//! What the two sides of a check share: the model, the globals and the environment's unknowns.

use std::cell::{Cell, RefCell};

use indexmap::{IndexMap, IndexSet};
use relive_ir::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alias::Tags;
use super::event::Entrance;
use super::lifetime::MarkerDoubts;
use crate::Rule;
use crate::model::Model;
use relive_term::{Op, Owner, Rewriter, Role, Scalar, Symbol, Term, origin};

/// Which environments the unknowns range over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// All real environments, and some impossible ones. What holds here is proved.
    General,
    /// Real environments only, but not all: each block has a fixed place, and pointers from outside
    /// are bare addresses. What goes wrong here can be replayed.
    Realistic,
}

/// A value for each unknown. One that is left out is zero, which is always a harmless choice.
pub type Witness = FxHashMap<Term, Term>;

/// A function from an unknown, whose operands are constants, to its value.
pub(crate) type Oracle = Box<dyn Fn(Term) -> Option<Term>>;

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

impl Global {
    /// The size that it is sure to have.
    pub(super) fn least_size(&self) -> u64 {
        if self.extent == Extent::Unknown {
            0
        } else {
            self.size
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Variable,
    Constant,
    Function,
    /// What the header of an unsplit coroutine's frame points to.
    Entry(Entrance),
}

/// A block's provenance is its number followed by this many bits of a thread's.
pub(crate) const THREAD_BITS: u32 = 8;
/// Globals have the numbers from 1 up to here, and the environment's own blocks those above.
pub(crate) const LAST_GLOBAL: usize = 0xfff;
/// In a realistic world, a block starts at its provenance shifted by this many bits.
pub const BLOCK_BITS: u32 = 24;
/// In a realistic world, the solver puts the target's objects in this range, above all blocks.
pub const LOCAL_ADDRESSES: std::ops::Range<u64> = 0x7f00_0000_0000..0x7f01_0000_0000;

pub struct World {
    pub model: Model,
    pub fidelity: Fidelity,
    /// With a witness, the machine is an interpreter.
    pub witness: RefCell<Option<Witness>>,
    /// Gives the values that the witness leaves out.
    pub(crate) oracle: Option<Oracle>,
    /// The unknowns that the interpreter has looked up.
    pub consulted: RefCell<IndexSet<Term>>,
    pub globals: RefCell<IndexMap<Name, Global>>,
    /// The first this many globals are variables that both sides have.
    pub common_variables: usize,
    /// The functions that the source calls as plain `readnone`, and so promises of every call.
    pub thread_blind: FxHashSet<Name>,
    /// The source calls no allocator, so it cannot share a failure of the target's.
    pub source_never_allocates: bool,
    /// The number that the target last gave each [operation](super::repetition), on any path.
    pub(super) latest_evaluations: RefCell<FxHashMap<Term, u64>>,
    /// The places of the parameters on which undef is undefined behaviour in the source.
    pub noundef_parameters: Vec<usize>,
    /// In a search, the environment may pass and return undef.
    pub gives_undef: bool,
    /// Allocations and markers are events, and their objects are blocks of the environment's.
    pub delegates_objects: bool,
    /// Some side makes pointers from integers.
    pub has_inttoptr: bool,
    /// The places of the source's `noalias` parameters.
    pub noalias_parameters: Vec<usize>,
    /// Variables hold their initial values. Otherwise the call may come at any time.
    pub starts_program: bool,
    /// The rules whose breaking is reported but does not stop the machine.
    pub tolerated: Vec<Rule>,
    /// The blocks that a trace has mentioned, in order.
    pub named_blocks: RefCell<IndexSet<u64>>,
    pub(super) tags: RefCell<Tags>,
    pub(super) marker_doubts: Cell<MarkerDoubts>,
}

/// `model` with one rule switched off, to test that some litmus test depends on that rule.
pub fn without_rule(model: &Model, rule: Rule) -> Model {
    Model {
        disabled_rule: Some(rule),
        ..model.clone()
    }
}

impl World {
    pub fn new(model: Model, fidelity: Fidelity) -> World {
        World {
            model,
            fidelity,
            witness: RefCell::default(),
            oracle: None,
            consulted: RefCell::default(),
            globals: RefCell::default(),
            common_variables: 0,
            thread_blind: FxHashSet::default(),
            source_never_allocates: false,
            latest_evaluations: RefCell::default(),
            noundef_parameters: Vec::new(),
            gives_undef: false,
            delegates_objects: false,
            has_inttoptr: false,
            noalias_parameters: Vec::new(),
            starts_program: false,
            tolerated: Vec::new(),
            named_blocks: RefCell::default(),
            tags: RefCell::default(),
            marker_doubts: Cell::default(),
        }
    }

    /// True, except under a model from [`without_rule`].
    pub fn applies(&self, rule: Rule) -> bool {
        self.model.disabled_rule != Some(rule)
    }

    pub fn is_general(&self) -> bool {
        self.fidelity == Fidelity::General
    }

    pub fn is_replaying(&self) -> bool {
        self.witness.borrow().is_some()
    }

    /// The term with the witness's values put in. The source's choices and undef stay.
    pub fn fix(&self, term: Term) -> Term {
        let Some(witness) = &*self.witness.borrow() else {
            return term;
        };
        let lookup = |part: Term| {
            let known = match part.op() {
                Op::Const(_) => return Some(part),
                Op::Read(_) => part.arg(1).value().is_some(),
                Op::Symbol(symbol) if matches!(symbol.role, Role::Any | Role::AtMost(_)) => {
                    part.args().iter().all(|arg| arg.value().is_some())
                }
                _ => false,
            };
            known.then(|| {
                self.consulted.borrow_mut().insert(part);
                self.look_up(witness, part).unwrap_or_else(|| part.like(0))
            })
        };
        Rewriter::new(lookup).rewrite(term)
    }

    fn look_up(&self, witness: &Witness, unknown: Term) -> Option<Term> {
        let known = witness.get(&unknown).copied();
        known.or_else(|| self.oracle.as_ref()?(unknown))
    }

    /// An unknown that is chosen by the environment or by the target.
    pub fn unknown(&self, label: &'static str, index: u64, width: u32) -> Term {
        self.function(label, index, width, &[])
    }

    pub(super) fn function(
        &self,
        label: &'static str,
        index: u64,
        width: u32,
        args: &[Term],
    ) -> Term {
        self.fix(Symbol::new(label, index, Role::Any).apply(width, args))
    }

    /// An unknown that is the same throughout an execution, so that no merge may take it for another.
    pub(super) fn fixed(&self, symbol: Symbol, width: u32) -> Term {
        let anchor = self.is_general().then(|| Term::boolean(false));
        symbol.apply(width, anchor.as_slice())
    }

    /// The role of memory whose pointers come from the environment.
    pub fn memory_role(&self, knows_windows: bool) -> Role {
        let last = if knows_windows {
            origin::LAST_WINDOW
        } else {
            origin::LAST_BLOCK
        };
        let general = self.is_general();
        Role::Memory {
            origins: general.then_some(last),
            maybe_undef: general,
        }
    }

    /// The provenance of a pointer from the environment.
    pub(super) fn unknown_origin(&self, index: u64, knows_windows: bool, args: &[Term]) -> Term {
        match self.memory_role(knows_windows) {
            Role::Memory {
                origins: Some(last),
                ..
            } => Symbol::new("origin", index, Role::AtMost(last)).apply(origin::WIDTH, args),
            _ => origin::none(),
        }
    }

    /// The address of a new object of the target's.
    pub(super) fn place(&self, symbol: Symbol) -> Term {
        let address = symbol.of_width(64);
        let Some(witness) = &*self.witness.borrow() else {
            return address;
        };
        let out_of_the_way = LOCAL_ADDRESSES.end + ((symbol.index + 1) << BLOCK_BITS);
        self.look_up(witness, address)
            .unwrap_or_else(|| Term::word(out_of_the_way))
    }

    /// The number of the global called `name`.
    pub fn declare(&self, name: &Name, global: impl FnOnce() -> Global) -> usize {
        let mut globals = self.globals.borrow_mut();
        let index = globals.get_index_of(name);
        1 + index.unwrap_or_else(|| globals.insert_full(name.clone(), global()).0)
    }

    /// The pointer to a global, or to a thread's copy of it.
    pub fn global_pointer(&self, number: usize, thread: Option<Term>) -> Scalar {
        let copy = thread.unwrap_or_else(|| Term::constant(THREAD_BITS, 0));
        let origin = Term::concat([
            Term::constant(origin::WIDTH - THREAD_BITS, number as u128),
            copy,
        ]);
        if !self.is_general() {
            return Scalar::pointer(self.block_start(origin), origin);
        }
        let global = self.globals.borrow()[number - 1].clone();
        let role = Role::Address {
            owner: Owner::Global,
            align_log2: global.align.ilog2() as u8,
            size: global.least_size(),
        };
        Scalar::pointer(
            Symbol::new("global", number as u64, role).apply(64, &[copy]),
            origin,
        )
    }

    /// The global that a provenance plainly names.
    pub fn global_of(&self, origin: Term) -> Option<(Name, Global)> {
        let number = origin
            .extract(THREAD_BITS, origin::WIDTH - THREAD_BITS)
            .value()? as usize;
        let globals = self.globals.borrow();
        let (name, global) = globals.get_index(number.checked_sub(1)?)?;
        Some((name.clone(), global.clone()))
    }

    /// The global whose first address this plainly is.
    pub fn global_at(&self, address: Term) -> Option<(Name, Global)> {
        let block = match address.symbol() {
            Some(symbol) if address.owner() == Some(Owner::Global) => {
                self.global_pointer(symbol.index as usize, None).origin
            }
            _ if self.is_general() => return None,
            _ => {
                Some(self.block_at(address)).filter(|&block| self.block_start(block) == address)?
            }
        };
        self.global_of(block)
    }
}

pub(super) fn is_global(block: Term) -> Term {
    block.ult(origin::constant((LAST_GLOBAL as u32 + 1) << THREAD_BITS))
}

/// A value for an unknown with which programs tend to be defined: pointers into large, live blocks.
pub fn ordinary_value(unknown: Term) -> u128 {
    let first_block = (LAST_GLOBAL as u128 + 1) << THREAD_BITS;
    let own = u128::from(unknown.id() % 251);
    match (unknown.symbol().map(|symbol| symbol.label), unknown.width()) {
        (Some("global"), _) => (1 + own) << 32,
        _ if unknown.is_local_address() => u128::from(LOCAL_ADDRESSES.start) + (own << BLOCK_BITS),
        (Some("block-start"), _) => 1 << 40,
        (Some("block-size"), 63) => 1 << 45,
        (_, origin::WIDTH) => first_block,
        (_, 64) => (first_block + own) << BLOCK_BITS,
        // The one byte of such a pointer that is not zero.
        (None, 8)
            if unknown
                .arg(1)
                .value()
                .is_some_and(|address| address % 8 == 5) =>
        {
            first_block << BLOCK_BITS >> 40
        }
        _ => 0,
    }
}
