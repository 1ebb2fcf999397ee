//! The state of one execution.
//!
//! Its *shape* is concrete: where each activation is, which objects exist, which are alive, and
//! what each local pointer points into. Its data are terms.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use relive_ir::{Family, LocalId, Name};
use rustc_hash::FxHashSet;

use super::alias::TaggedAccess;
use super::code::{Code, Pc};
use super::contents::Contents;
use super::describe::Entry;
use super::event::{Entrance, Event, Reply, Wait};
use super::repetition::Evaluation;
use super::value::Value;
use crate::trace::Life;
use relive_term::{Scalar, Term, origin};

/// Names an object by the instruction that made it, so that a loop comes back to the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub(super) u32);

impl ObjectId {
    /// The provenance of pointers into the object.
    pub fn origin(self) -> Term {
        origin::constant(origin::NONE + 1 + self.0)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    /// The object that a provenance plainly names.
    pub fn of(origin: Term) -> Option<ObjectId> {
        (origin.value()? as u32)
            .checked_sub(origin::NONE + 1)
            .map(ObjectId)
    }
}

/// Memory that the environment cannot reach unless its address escapes.
#[derive(Clone, Debug)]
pub struct Object {
    pub storage: Storage,
    pub base: Term,
    pub size: Term,
    pub align: u64,
    pub contents: Contents,
    /// The allocators that made it, if any did.
    pub family: Option<Family>,
    pub lifetime: Lifetime,
    /// Whether the environment has freed it.
    pub freed: Term,
    /// Whether its address may be observed.
    pub address_taken: bool,
    /// Set if it is the frame of a coroutine that has not been split.
    pub frame: Option<FrameLayout>,
    /// Its address has been turned into an integer.
    pub exposed: bool,
    /// It is a frame that no allocator gave.
    pub unallocated: bool,
    /// It is a fragment's frame, which the environment knows from the start.
    pub is_fragment: bool,
    /// It is an alloca that starts out dead.
    pub(super) marked: bool,
    /// It was alive at a `coro.save`.
    pub(super) saved: bool,
    /// It was started after the `coro.save` whose suspend is yet to come.
    pub started_since_save: bool,
    /// It had escaped when its coroutine suspended. Only a lint keeps track.
    pub(super) escaped_at_suspend: bool,
    /// Using it stops the machine. This shows that an activation has no need of it.
    pub sealed: bool,
}

/// Where an object's bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// An alloca, with the number of `stacksave`s in force when it ran.
    Stack {
        level: u32,
        outside_frame: bool,
    },
    Heap,
    /// A block of the environment's, behind a `noalias` pointer.
    Lent {
        block: Term,
        by_caller: bool,
    },
    /// A part of a block of the environment's that holds a coroutine's frame.
    Carved {
        block: Term,
    },
}

/// How far the markers have got with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    pub life: Life,
    /// A start has run, and no end since.
    pub(super) open: bool,
    /// The line that made it dead or gone, or zero if it has never been alive.
    pub ended_at: u32,
    /// It went with its coroutine's frame.
    pub with_frame: bool,
}

/// The parts of a frame that have a fixed place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameLayout {
    pub promise_offset: u64,
    pub promise_size: u64,
    pub promise: Lifetime,
    /// What `coro.size` gave.
    pub size: Term,
    /// `coro.free` has handed the memory back to whoever supplied it.
    pub released: bool,
}

/// The environment's view of an object that has escaped.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// The provenance of the environment's pointers to it.
    pub id: Term,
    pub object: ObjectId,
    /// The part of the object that the environment may access.
    pub offset: u64,
    pub len: Term,
    /// It is a coroutine's frame, and that part is the promise.
    pub is_frame: bool,
}

pub(super) type Values = BTreeMap<LocalId, Value>;

/// A call in progress.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub code: Rc<Code<'a>>,
    pub pc: Pc,
    pub(super) values: Values,
    /// The objects that end when it returns.
    pub locals: Vec<ObjectId>,
    pub(super) stack_level: u32,
    pub(super) activation: Option<Activation>,
    /// The call at `pc` may not touch `locals`.
    pub(super) in_tail_call: bool,
    /// The `coro.await.suspend.handle` at `pc` has called its wrapper, which gave this handle.
    pub(super) transfer: Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transfer {
    NotBegun,
    To(Scalar),
    Made,
}

/// What makes a call an activation of a coroutine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Activation {
    pub frame: ObjectId,
    /// How it was entered, unless it is the first.
    pub entrance: Option<Entrance>,
    pub phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Phase {
    Running,
    /// It has saved for this suspend.
    Saved(Pc),
    /// It has saved for this suspend, and another activation has already gone on from there.
    Overtaken(Pc),
}

/// A coroutine that has not been split.
#[derive(Clone, Debug)]
pub(super) struct Coroutine<'a> {
    pub code: Rc<Code<'a>>,
    pub locals: Vec<ObjectId>,
    /// Where it is suspended, and with which values, once an activation has reached the suspend.
    pub suspended: Option<(Pc, Values)>,
}

/// The calls that began with one call by the environment.
#[derive(Clone, Debug)]
pub struct Strand<'a> {
    pub frames: Vec<Frame<'a>>,
    pub thread: Term,
    /// Set while the environment has yet to answer an event.
    pub waiting: Option<Wait>,
    /// It is the call of the checked function, not a resume or a destroy.
    pub is_first: bool,
    /// It waits while a later strand runs, and what it does afterwards depends on that strand.
    pub entangled: bool,
    /// Its number in traces.
    pub(super) number: u32,
}

/// What one side has done since the two sides were last compared.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub allocations: Vec<Allocation>,
    /// Each `freeze`: its operand and its result.
    pub freezes: Vec<(Scalar, Scalar)>,
    pub accesses: Vec<TaggedAccess>,
    /// The accesses of shared memory that the program logs.
    pub touches: Vec<Touch>,
    /// The alias scopes that have begun anew.
    pub scopes_declared: Vec<relive_ir::MetadataId>,
    pub evaluations: Vec<Evaluation>,
    /// What it has needed to be the same at each use.
    pub(super) steady: FxHashSet<Term>,
    /// The target's allocations, for the source to follow.
    pub expected_allocations: Vec<Allocation>,
    pub expected_freezes: Vec<(Scalar, Scalar)>,
    pub expected_evaluations: Vec<Evaluation>,
    /// The function whose call the target waits at.
    pub expected_call: Option<Name>,
}

impl Log {
    /// Whether each side has made just one allocation, so that there is no doubt which is which.
    pub fn follows_every_allocation(&self) -> bool {
        self.expected_allocations.is_empty()
            && matches!(self.allocations[..], [only] if only.expected)
    }
}

/// An access of memory that other code may have a pointer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub route: Route,
    /// The address or, through a window, the offset in it.
    pub address: Term,
    pub len: Term,
    pub writes: bool,
}

/// How the memory of a [`Touch`] is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Plain,
    /// Through a `noalias` pointer to this block.
    Exclusive(Term),
    /// Through the window of this name on a local object.
    Window(Term),
}

#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub size: Term,
    pub failed: bool,
    /// The other side made it first.
    pub(super) expected: bool,
}

/// One side of a check, part of the way through an execution.
#[derive(Clone, Debug)]
pub struct State<'a> {
    /// The last one runs. Each of the others waits at an event.
    pub strands: Vec<Strand<'a>>,
    pub objects: BTreeMap<ObjectId, Object>,
    pub(super) coroutines: BTreeMap<ObjectId, Coroutine<'a>>,
    pub windows: Vec<Window>,
    /// The memory of globals and of the environment's blocks, by address.
    pub outside: Term,
    /// The environment's blocks that this side has freed.
    pub freed: Vec<Term>,
    /// The moment, for the lifetimes of the environment's blocks.
    pub time: Term,
    /// The environment's own state, which only its functions can read.
    pub secrets: Term,
    /// The pairs of objects, the lesser first, that have been alive together.
    pub together: BTreeSet<(ObjectId, ObjectId)>,
    /// The event that the machine has stopped at.
    pub event: Option<Event>,
    /// What the environment has done, for the next step to take in.
    pub reply: Option<Reply>,
    /// How many steps and events have passed. They name the unknowns, so a replay finds them again.
    pub steps: u64,
    pub events: u32,
    pub(super) activations: u32,
    pub log: Log,
    /// The steps so far, if they are being recorded.
    pub trace: Option<Vec<Entry>>,
}

impl Lifetime {
    pub(super) fn new(life: Life) -> Lifetime {
        Lifetime {
            life,
            open: false,
            ended_at: 0,
            with_frame: false,
        }
    }
}

impl Object {
    pub(super) fn new(
        storage: Storage,
        base: Term,
        size: Term,
        align: u64,
        memory: Term,
    ) -> Object {
        Object {
            storage,
            base,
            size,
            align,
            contents: Contents::new(memory),
            family: None,
            lifetime: Lifetime::new(Life::Alive),
            freed: Term::boolean(false),
            address_taken: true,
            frame: None,
            exposed: false,
            unallocated: false,
            is_fragment: false,
            marked: false,
            saved: false,
            started_since_save: false,
            escaped_at_suspend: false,
            sealed: false,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.lifetime.life == Life::Alive
    }

    pub fn is_stack(&self) -> bool {
        matches!(self.storage, Storage::Stack { .. })
    }

    /// The environment's block that it lies in.
    pub fn block(&self) -> Option<Term> {
        match self.storage {
            Storage::Lent { block, .. } | Storage::Carved { block } => Some(block),
            Storage::Stack { .. } | Storage::Heap => None,
        }
    }

    /// Whether the `len` bytes at `address` lie inside it.
    pub fn holds(&self, address: Term, len: Term) -> Term {
        within(address - self.base, len, self.size)
    }

    /// The bytes that no other live object may share, by address and length. Locals may lie in the
    /// rest of a frame, also in the gap before its promise.
    pub fn parts(&self) -> [(Term, Term); 2] {
        match self.frame {
            Some(frame) => [
                (self.base, Term::word(super::coroutine::HEADER)),
                (
                    self.base.offset(frame.promise_offset),
                    Term::word(frame.promise_size),
                ),
            ],
            None => [(self.base, self.size); 2],
        }
    }

    /// The distance from its first byte to the end of those parts.
    pub fn extent(&self) -> Term {
        match self.frame {
            Some(frame) => Term::word(frame.promise_offset + frame.promise_size),
            None => self.size,
        }
    }
}

/// Whether `len` bytes from `offset` on lie within `size` bytes.
pub(super) fn within(offset: Term, len: Term, size: Term) -> Term {
    match (offset.as_word(), len.as_word()) {
        (Some(offset), Some(len)) => match offset.checked_add(len) {
            Some(end) => Term::word(end).ule(size),
            None => Term::boolean(false),
        },
        // Both ends lie within the size, which is a form that the facts can reason about.
        (_, Some(small)) if small < 1 << 62 && size.bounds().high < 1 << 63 => {
            offset.ule(size) & (offset + len).ule(size)
        }
        _ => len.ule(size) & offset.ule(size - len),
    }
}

impl<'a> Frame<'a> {
    pub(super) fn new(code: Rc<Code<'a>>, pc: Pc, values: Values) -> Frame<'a> {
        Frame {
            code,
            pc,
            values,
            locals: Vec::new(),
            stack_level: 0,
            activation: None,
            in_tail_call: false,
            transfer: Transfer::NotBegun,
        }
    }
}

impl<'a> State<'a> {
    /// The call that runs, or that waits at the newest event.
    pub fn frame(&self) -> Option<&Frame<'a>> {
        self.strands.last()?.frames.last()
    }

    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'a>> {
        self.strands.iter().flat_map(|strand| &strand.frames)
    }

    pub(super) fn frames_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Frame<'a>> {
        self.strands
            .iter_mut()
            .flat_map(|strand| &mut strand.frames)
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.objects
            .get_mut(&id)
            .expect("a pointer keeps its object")
    }

    /// The live objects behind `noalias` pointers that have been turned into integers.
    pub(super) fn exposed_lent_objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        let objects = self.objects.iter().map(|(&id, object)| (id, object));
        objects.filter(|(_, it)| {
            it.exposed && it.is_alive() && matches!(it.storage, Storage::Lent { .. })
        })
    }

    /// Notes that a pointer of this provenance has been turned into an integer.
    pub(super) fn expose(&mut self, origin: Term) {
        if let Some(id) = ObjectId::of(origin) {
            self.object_mut(id).exposed = true;
        } else if origin.op() == relive_term::Op::Ite && origin::may_be_local(origin) {
            self.expose(origin.arg(1));
            self.expose(origin.arg(2));
        }
    }

    /// How many calls lie below the one with which a stack object ends, unless a coroutine owns it.
    pub fn depth_of(&self, object: ObjectId) -> Option<usize> {
        self.frames()
            .position(|frame| frame.locals.contains(&object))
    }

    pub fn has_coroutines(&self) -> bool {
        self.objects
            .values()
            .any(|object| object.frame.is_some() || object.unallocated)
    }

    pub fn window_on(&self, object: ObjectId) -> Option<&Window> {
        self.windows.iter().find(|window| window.object == object)
    }

    pub fn were_together(&self, first: ObjectId, second: ObjectId) -> bool {
        self.together
            .contains(&(first.min(second), first.max(second)))
    }

    /// Notes that `id` is alive at the same time as each object that is alive now.
    pub(super) fn meet_the_living(&mut self, id: ObjectId) {
        let counts = |object: &Object| {
            object.address_taken
                && object.is_alive()
                && !matches!(object.storage, Storage::Lent { .. })
        };
        if counts(&self.objects[&id]) {
            let others = self
                .objects
                .iter()
                .filter(|(other, object)| **other != id && counts(object));
            self.together
                .extend(others.map(|(&other, _)| (id.min(other), id.max(other))));
        }
    }
}
