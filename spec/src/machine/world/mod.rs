//! What the two sides of a check share: the model, the globals and the environment's unknowns.

mod blocks;
mod circumstance;
mod interface;
mod pins;
mod tags;
mod type_tags;

pub use blocks::{
    Blocks, Extent, Global, GlobalKind, Known, THREAD_BITS, TIME_BITS, block_size_bits,
    global_number,
};
pub(crate) use blocks::{LAST_GLOBAL, is_global};
pub use circumstance::{Circumstance, Strays, makes_null_valid, null_is_valid};
pub use interface::{Clash, Interface, Way};
pub use pins::Pins;
pub use tags::Tag;
pub(crate) use tags::{TagNodes, Tags, UnreadableTag};
pub use type_tags::{TypeNodes, TypeTag, TypeTags};

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use relive_ir::{EntryConvention, Module, Name};
use relive_term::{Op as TermOp, Rewriter, Role, Symbol, Term, Unknown};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Rule;
use crate::machine::{Layout, Ledger};
use crate::model::Model;

/// Gives values to unknowns. With one, the machine computes on constants.
pub trait Oracle {
    /// The value of an unknown whose operands are constants. One that is left out is zero, which is
    /// always a harmless choice.
    fn value(&self, unknown: Term) -> Option<Term>;
}

/// A value for each unknown.
pub type Witness = FxHashMap<Term, Term>;

impl Oracle for Witness {
    fn value(&self, unknown: Term) -> Option<Term> {
        self.get(&unknown).copied()
    }
}

pub struct World {
    pub model: Model,
    pub layout: Layout,
    blocks: Box<dyn Blocks>,
    pub circumstance: Circumstance,
    /// The convention that the lowering of coroutines has picked, if the code shows it.
    pub lowering: Option<EntryConvention>,
    pub oracle: RefCell<Option<Rc<dyn Oracle>>>,
    /// The unknowns that the oracle has been asked for.
    pub consulted: RefCell<IndexSet<Term>>,
    pub globals: RefCell<IndexMap<Name, Global>>,
    /// The first this many globals are variables that both sides have.
    pub common_variables: usize,
    /// The functions that the source calls as plain `readnone`, and so promises of every call.
    pub thread_blind: FxHashSet<Name>,
    /// The places of the parameters on which undef is undefined behaviour in the source.
    pub noundef_parameters: Vec<usize>,
    /// The places of the source's `noalias` parameters.
    pub noalias_parameters: Vec<usize>,
    /// A callee of the environment's may do what a promise rules out.
    pub tests_promises: bool,
    /// A search with these tries only one address for each pointer from outside.
    pub pins: Option<Pins>,
    /// The indices of the deeds by which the target's would.
    pub(crate) proposed_deeds: RefCell<FxHashSet<u64>>,
    pub ledger: RefCell<Ledger>,
    /// Some side makes pointers from integers.
    pub has_inttoptr: bool,
    /// The blocks that a trace has mentioned, in order.
    pub named_blocks: RefCell<IndexSet<u64>>,
    tags: RefCell<Tags>,
}

/// `model` with one rule switched off, to test that some litmus test depends on that rule.
pub fn without_rule(model: &Model, rule: Rule) -> Model {
    Model {
        disabled_rule: Some(rule),
        ..model.clone()
    }
}

impl World {
    /// The convention of resume and destroy functions, if the model or the code settles it.
    pub fn entry_convention(&self) -> Option<EntryConvention> {
        self.model.coroutine.convention.or(self.lowering)
    }

    /// A world with the layout of `module`.
    pub fn new(model: Model, module: &Module, blocks: impl Blocks + 'static) -> World {
        World {
            model,
            layout: Layout::of(module),
            blocks: Box::new(blocks),
            circumstance: Circumstance::Usual,
            lowering: module.entry_convention(),
            oracle: RefCell::default(),
            consulted: RefCell::default(),
            globals: RefCell::default(),
            common_variables: 0,
            thread_blind: FxHashSet::default(),
            noundef_parameters: Vec::new(),
            noalias_parameters: Vec::new(),
            tests_promises: false,
            pins: None,
            proposed_deeds: RefCell::default(),
            ledger: RefCell::default(),
            has_inttoptr: false,
            named_blocks: RefCell::default(),
            tags: RefCell::default(),
        }
    }

    /// The pins, unless each unknown has its value already.
    pub(crate) fn pins_in_force(&self) -> Option<&Pins> {
        self.pins
            .as_ref()
            .filter(|_| self.oracle.borrow().is_none())
    }

    /// True, except under a model from [`without_rule`].
    pub fn applies(&self, rule: Rule) -> bool {
        self.model.has_rule(rule)
    }

    /// The term with the oracle's values put in. The source's choices and undef stay.
    pub fn fix(&self, term: Term) -> Term {
        let Some(oracle) = &*self.oracle.borrow() else {
            return term;
        };
        let lookup = |part: Term| {
            let known = match part.op() {
                TermOp::Const(_) => return Some(part),
                TermOp::Read(_) => part.arg(1).value().is_some(),
                TermOp::Symbol(symbol) if matches!(symbol.role, Role::Any | Role::AtMost(_)) => {
                    part.args().iter().all(|arg| arg.value().is_some())
                }
                _ => false,
            };
            known.then(|| {
                self.consulted.borrow_mut().insert(part);
                oracle.value(part).unwrap_or_else(|| part.like(0))
            })
        };
        Rewriter::new(lookup).rewrite(term)
    }

    /// An unknown that is chosen by the environment or by the target.
    pub fn unknown(&self, kind: Unknown, index: u64, width: u32) -> Term {
        self.function(kind, index, width, &[])
    }

    /// An unknown function, applied to `args`.
    pub fn function(&self, kind: Unknown, index: u64, width: u32, args: &[Term]) -> Term {
        self.fix(Symbol::new(kind, index, Role::Any).apply(width, args))
    }

    /// The address of a new object of the target's. With an oracle that has none for it, it is `elsewhere`.
    pub(crate) fn place(&self, symbol: Symbol, elsewhere: impl FnOnce() -> Option<u64>) -> Term {
        let address = symbol.of_width(self.layout.pointer_bits);
        let Some(oracle) = &*self.oracle.borrow() else {
            return address;
        };
        let placed = oracle
            .value(address)
            .or_else(|| elsewhere().map(Term::word));
        placed.unwrap_or(address)
    }

    /// The unknown that is the thread of an activation that begins after `events` events.
    pub fn resuming_thread(&self, events: u32) -> Term {
        let role = match self.blocks.last_thread() {
            last if last.count_ones() < THREAD_BITS => Role::AtMost(last),
            _ => Role::Any,
        };
        Symbol::new(Unknown::Thread, events.into(), role).of_width(THREAD_BITS)
    }
}
