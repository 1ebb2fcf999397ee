//! A state of the source beside a state of the target.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use relive_ir::BlockId;
use relive_spec::machine::{Guard, ObjectId, Reply, State, Window, World};
use relive_term::{Facts, Substitution, Term};

use super::fault::{Demand, Fault};

#[derive(Clone)]
pub(crate) struct Pair<'a> {
    pub source: State<'a>,
    pub target: State<'a>,
    /// What holds on this path of the two, including that the source is defined.
    pub facts: Facts,
    /// Where in the target each source object lies whose address has been chosen. This one map
    /// covers renamed, inlined, shared and frame-resident locals.
    pub images: BTreeMap<ObjectId, Image>,
    /// The objects whose place has been chosen, but not yet checked.
    pub unchecked: Vec<ObjectId>,
    /// For a source object that was alive with one since forgotten, the places still open to it.
    pub room: BTreeMap<ObjectId, Vec<(ObjectId, Range<u64>)>>,
    /// For one that was alive during a call that is not run, the target's that were alive then.
    pub hosts: BTreeMap<ObjectId, BTreeSet<ObjectId>>,
    /// What the target needs in order to have been defined so far, and that is yet to be shown.
    pub debts: Vec<Guard>,
    /// The conditions on which the target has forked since the source last caught up.
    pub decisions: Vec<Term>,
    /// The condition of the branch at which the target waits for the source.
    pub awaited: Option<Term>,
    /// The target has stopped at undefined behaviour.
    pub target_is_undefined: bool,
    /// The loop heads that the source and the target have passed since the last event.
    pub laps: [BTreeMap<(u32, BlockId), Lap>; 2],
    /// The choices that have been made for the source. Only a replay keeps them.
    pub chosen: Substitution,
    /// The environment's replies to the source so far.
    pub trail: Trail,
    /// How many times the two sides have paused.
    pub depth: u32,
}

/// The rank of the current instruction in each call in progress.
pub(crate) type Position = Vec<(u32, usize)>;

/// The place of a source object in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    pub object: ObjectId,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Lap {
    /// How many times the head was passed with only constants deciding the way.
    pub plain: u32,
    /// Unknowns have decided the way since the head was last passed.
    pub decided: bool,
}

/// A list that shares its beginning with the trails of sibling paths.
#[derive(Clone, Default)]
pub(crate) struct Trail(Option<Rc<(Trail, Reply)>>);

impl Trail {
    pub(crate) fn push(&mut self, reply: Reply) {
        *self = Trail(Some(Rc::new((std::mem::take(self), reply))));
    }

    fn newest_first(&self) -> impl Iterator<Item = Reply> {
        std::iter::successors(self.0.as_deref(), |(before, _)| before.0.as_deref())
            .map(|(_, reply)| *reply)
    }

    pub(crate) fn has_unwound(&self) -> bool {
        self.newest_first().any(|reply| reply == Reply::Unwind)
    }

    pub(crate) fn replies(&self) -> Vec<Reply> {
        let mut replies: Vec<Reply> = self.newest_first().collect();
        replies.reverse();
        replies
    }
}

impl Pair<'_> {
    pub(crate) fn initial(world: &World) -> Self {
        Pair {
            source: State::initial(world),
            target: State::initial(world),
            facts: Facts::default(),
            images: BTreeMap::new(),
            unchecked: Vec::new(),
            room: BTreeMap::new(),
            hosts: BTreeMap::new(),
            debts: Vec::new(),
            decisions: Vec::new(),
            awaited: None,
            target_is_undefined: false,
            laps: Default::default(),
            chosen: Substitution::default(),
            trail: Trail::default(),
            depth: 0,
        }
    }

    /// Takes what the target needs in order to have been defined.
    pub(crate) fn take_debts(&mut self) -> Vec<Demand> {
        let demand = |guard: Guard| Demand {
            condition: guard.condition,
            fault: Fault::Undefined(guard),
        };
        self.debts.drain(..).map(demand).collect()
    }

    /// Whether an allocation has failed in the target that the source has not made.
    pub(crate) fn fails_alone(&self) -> bool {
        let mut unmatched = self.source.log.expected_allocations.iter();
        unmatched.any(|allocation| allocation.failed)
    }

    /// From here on, the environment's pointers to these objects count as pointers to its own blocks.
    pub(crate) fn close_windows(&mut self, objects: &BTreeSet<ObjectId>) {
        let mut own = self.source.windows.iter();
        let stays = |window: &Window| !objects.contains(&window.object);
        self.target.windows.retain(|_| own.next().is_none_or(stays));
        self.source.windows.retain(stays);
    }

    /// Whether the environment has control.
    pub(crate) fn awaits_reply(&self) -> bool {
        let strand = self.source.strands.last();
        self.source.reply.is_none() && strand.is_none_or(|strand| strand.waiting.is_some())
    }

    /// Where the two sides are. Earlier places sort first.
    pub(crate) fn position(&self) -> Position {
        let idle = self.source.strands.is_empty().then_some((u32::MAX, 0));
        let frames = self.source.frames().chain(self.target.frames());
        idle.into_iter()
            .chain(frames.map(|frame| frame.code.rank(frame.pc)))
            .collect()
    }
}
