//! Proofs by alignment, whose cost follows what differs.
//!
//! Every operation of LLVM's is *monotonic*: on refined operands and with fewer promises, it gives a refined
//! result. So code that both sides have needs no meaning. The two run side by side over one [graph](value) of
//! values, where equal code makes equal nodes, and only nodes that differ are given to the solver.
//!
//! At each pause, the source's values are at most as defined as their nodes, and the target's at least. All
//! that cannot be shown is an [`Obstacle`], which says nothing about the claim.
//!
//! These are left to the other attempts:
//!
//! - vectorisation, unrolling with a remainder, a loop's result that becomes a closed form, and idioms other than a
//!   `memset`;
//! - DeadArgumentElimination, ArgumentPromotion, CoroElide and CoroSplit;
//! - attributes that are inferred for a library function other than an allocator;
//! - a load whose place or type changes while a store that may alias it is unmatched, and markers on a pointer that
//!   may be poison;
//! - a store or a marker that is added to a local, or a marker that is dropped, where an `invariant.start` may
//!   apply;
//! - a store of poison or undef that is dropped under `initializes`.
//!
//! A pointer in another address space is a value of which nothing is known, and may be null. A cast of it, or
//! arithmetic on it, is an unknown function that lets its operand escape. An access through it is an event that may
//! touch all that has escaped. With narrow indices, `icmp` on pointers and a `getelementptr` that is not `inbounds`
//! are unknown functions too.

mod advice;
mod claims;
mod code;
mod contract;
mod control;
mod counters;
mod fields;
mod interface;
mod loans;
mod memory;
mod merge;
mod product;
mod progress;
mod state;
mod surroundings;
#[cfg(test)]
mod tests;
mod traits;
mod value;

use std::cell::OnceCell;
use std::rc::Rc;

use relive_ir::{Function, Instruction, LocalId, MetadataId, Module, Name};
use relive_spec::machine::Layout;
use relive_spec::machine::TypeNodes;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use advice::{
    Adviser, Guesses, Hints, LateEscape, Obstacle, Range, Remedy, Shares, SourceLocal,
};
pub(crate) use claims::{Lemmas, Means};
pub(crate) use state::Point;

use crate::budget::{Budget, Exhausted};
use crate::lockstep::Claim;
use crate::setting::Side;
use crate::solver::Solver;
use claims::{Occasion, Role};
use code::Code;
use contract::Contract;
use control::Site;
use loans::Leaks;
use memory::{Annotations, Extent, Object, ObjectId, Scope, TagTable, Tagged};
use state::Context;
use traits::Traits;
use value::{Answers, Facts, Graph, Interner, Node};

#[derive(Debug)]
pub(crate) enum Stop {
    /// No execution in which the source is defined goes on from here.
    Impossible,
    Obstacle(Box<Obstacle>),
    Exhausted(Exhausted),
}

impl From<Exhausted> for Stop {
    fn from(exhausted: Exhausted) -> Stop {
        Stop::Exhausted(exhausted)
    }
}

type Outcome<T = ()> = Result<T, Stop>;

pub(crate) fn obstacle<T>(what: &'static str) -> Outcome<T> {
    curable(what, Remedy::None)
}

fn curable<T>(what: &'static str, remedy: Remedy) -> Outcome<T> {
    Err(Stop::Obstacle(Box::new(Obstacle {
        remedy,
        ..Obstacle::new(what)
    })))
}

type ContractOf<'c, 'k> = &'c dyn Fn(&Name) -> Option<&'k Contract>;

/// One attempt, and all that its paths share.
struct Aligner<'k, 'a> {
    claim: Claim<'a>,
    modules: [&'a Module; 2],
    traits: Traits,
    hints: &'k Hints,
    contract_of: &'k dyn Fn(&Name) -> Option<&'k Contract>,
    /// That of the two functions themselves, if it is assumed.
    contract: Option<&'k Contract>,
    solver: &'k Solver<'k>,
    budget: &'k Budget,

    graph: Graph,
    facts: Facts,
    answers: Answers,
    /// How many questions under way are about an arm of a merge.
    merges_undone: u32,
    /// The proof needs a yes to the question under way.
    is_insistent: bool,
    /// For each of the graph's symbols, the module that it was read from, and what it is sure to span.
    symbols: Vec<(&'a Module, Option<Extent>)>,
    parameters: Vec<Node>,
    leaks: Leaks,
    /// A resumed activation has unwound while its coroutine was not suspended, on any path so far.
    has_ended_all_locals: bool,
    role: Role,
    /// An obstacle that has ended its path, but not the attempt.
    mismatch: Option<Box<Obstacle>>,

    objects: Vec<Object>,
    object_ids: FxHashMap<(usize, Context, LocalId), ObjectId>,
    late_escapes: Interner<LateEscape>,
    tags: TagTable,
    type_nodes: [TypeNodes; 2],
    tagged: FxHashMap<ObjectId, Vec<Tagged>>,
    scope_counterparts: FxHashMap<MetadataId, Scope>,
    live_domains: OnceCell<FxHashSet<MetadataId>>,

    contexts: Interner<Vec<Point>>,
    context_bodies: Vec<&'a Function>,
    bodies: FxHashMap<Name, Rc<Code<'a>>>,
    sites: FxHashMap<(usize, *const Instruction, Node), Rc<Site<'a>>>,
    annotations: FxHashMap<(usize, *const Instruction), Rc<Annotations>>,
    no_annotations: Rc<Annotations>,
    /// The lists of clauses that exceptions have met.
    clauses: Interner<Vec<control::Clause>>,
    /// For each save of each side's, the blocks between it and its suspend.
    windows: FxHashMap<(usize, Point), FxHashSet<relive_ir::BlockId>>,
}

impl<'k, 'a> Aligner<'k, 'a> {
    fn new(
        claim: Claim<'a>,
        hints: &'k Hints,
        solver: &'k Solver<'k>,
        budget: &'k Budget,
        contract_of: ContractOf<'k, 'k>,
        Occasion { role, traits }: Occasion,
    ) -> Self {
        let target = claim.target;
        Aligner {
            claim,
            hints,
            contract_of,
            contract: contract_of(&target.function.name).filter(|_| role == Role::Callee),
            solver,
            budget,
            modules: [claim.source.module, target.module],
            graph: Graph::default(),
            facts: Facts::default(),
            answers: Answers::default(),
            merges_undone: 0,
            is_insistent: false,
            symbols: Vec::new(),
            parameters: Vec::new(),
            leaks: Leaks::default(),
            has_ended_all_locals: false,
            role,
            mismatch: None,
            objects: Vec::new(),
            object_ids: FxHashMap::default(),
            late_escapes: Interner::default(),
            tags: TagTable::default(),
            type_nodes: Default::default(),
            tagged: FxHashMap::default(),
            scope_counterparts: FxHashMap::default(),
            live_domains: OnceCell::new(),
            contexts: Interner::from_iter([Vec::new()]),
            context_bodies: vec![claim.source.function],
            bodies: FxHashMap::default(),
            sites: FxHashMap::default(),
            annotations: FxHashMap::default(),
            no_annotations: Rc::default(),
            clauses: Interner::default(),
            windows: FxHashMap::default(),
            traits: Traits::of(target, role, traits),
        }
    }

    fn layout(&self) -> Layout {
        Layout::of(self.modules[0])
    }

    fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    fn is_coroutine(&self) -> bool {
        self.has(Traits::COROUTINE)
    }

    fn may_change_thread(&self) -> bool {
        self.traits
            .intersects(Traits::COROUTINE | Traits::CHANGES_THREAD)
    }

    /// Fails because the source has some nodes where the target has others.
    fn differ<T>(&self, what: &'static str, source: Vec<Node>, target: Vec<Node>) -> Outcome<T> {
        for (side, nodes) in [(Side::Source, &source), (Side::Target, &target)] {
            nodes
                .iter()
                .take(4)
                .for_each(|&it| log::trace!("{side:?} has {}", self.graph.show(it, 7)));
        }
        let locals = |nodes| {
            Vec::from_iter(
                self.graph
                    .private_objects(nodes)
                    .into_iter()
                    .filter_map(|it| self.graph.object(it)),
            )
        };
        let (own, mut other) = (locals(source), locals(target));
        let mut strangers = Vec::new();
        let alone = Vec::from_iter(own.iter().filter(|it| !other.contains(it)));
        other.retain(|it| !own.contains(it));
        for object in alone.into_iter().map(|it| &self.objects[it.0]) {
            if let Some(at) = other
                .iter()
                .position(|it| self.objects[it.0].extent.size == object.extent.size)
                && let Some(((context, local), theirs)) =
                    object.source.zip(self.objects[other.remove(at).0].target)
            {
                strangers.push(((self.contexts[context.0].clone(), local), theirs));
            }
        }
        match strangers.is_empty() {
            true => obstacle(what),
            false => curable(what, Remedy::Partners(strangers)),
        }
    }
}
