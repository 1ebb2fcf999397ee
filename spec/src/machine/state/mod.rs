//! The state of one execution.
//!
//! Its *shape* is concrete: where each activation is, which objects exist, which are alive, and
//! what each local pointer points into. Its data are terms.

mod collect;
mod contents;
mod coroutine;
mod describe;
mod event;
mod handling;
mod log;
mod object;
mod value;
mod visit;

pub use collect::Mentions;
pub use contents::{Cell, Contents};
pub use coroutine::{Activation, FrameLayout, FramePlace, Phase};
pub(crate) use coroutine::{Coroutine, Transfer};
pub use describe::Entry;
pub(crate) use describe::Remarks;
pub use event::{Contract, Entrance, Event, EventKind, May, Powers, Reply, Shown};
pub(crate) use handling::Handling;
pub use log::{Allocation, Evaluation, Log, Route, TaggedAccess, Touch};
pub use object::{Lifetime, Object, ObjectId, Saves, Storage, Supplier, Usage, Visibility, within};
pub use value::{Leaf, Value, poisoned_memory};
pub(crate) use visit::MapScalars;
pub use visit::Visitor;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use relive_ir::LocalId;
use relive_term::{Op as TermOp, Symbol, Term, Unknown, origin};

use crate::machine::promises::Promises;
use crate::machine::{Code, Known, Layout, Pc, TIME_BITS, World};
use crate::model::Model;
use crate::trace::Life;

/// One side of a check, part of the way through an execution.
#[derive(Clone, Debug)]
pub struct State<'a> {
    pub layout: Layout,
    /// The last one runs. Each of the others waits at an event.
    pub strands: Vec<Strand<'a>>,
    pub objects: BTreeMap<ObjectId, Object>,
    pub(crate) coroutines: BTreeMap<ObjectId, Coroutine<'a>>,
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
    pub(crate) activations: u32,
    pub log: Log,
    /// The steps so far, if they are being recorded.
    pub trace: Option<Vec<Entry>>,
}

/// The calls that began with one call by the environment.
#[derive(Clone, Debug)]
pub struct Strand<'a> {
    pub frames: Vec<Frame<'a>>,
    pub thread: Term,
    /// While the environment has yet to answer an event: how it may.
    pub waiting: Option<May>,
    /// It is the call of the checked function, not a resume or a destroy.
    pub is_first: bool,
    /// It waits while a later strand runs, and what it does afterwards depends on that strand.
    pub entangled: bool,
    /// Its number in traces.
    pub(crate) number: u32,
    /// None while no call of it has made any.
    pub(crate) promises: Option<Rc<Promises>>,
}

/// A call in progress.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub code: Rc<Code<'a>>,
    pub pc: Pc,
    pub(crate) values: Values,
    /// The objects that end when it returns.
    pub locals: Vec<ObjectId>,
    pub(crate) stack_level: u32,
    pub activation: Option<Activation>,
    /// The call at `pc` may not touch `locals`.
    pub(crate) in_tail_call: bool,
    /// The `coro.await.suspend.handle` at `pc` has called its wrapper, which gave this handle.
    pub(crate) transfer: Transfer,
    pub(crate) handling: Handling,
}

pub type Values = BTreeMap<LocalId, Value>;

/// The record of an object that has escaped: the *window* through which the environment reaches it.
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
    /// The object has changed its address since it escaped.
    pub has_moved: bool,
}

impl<'a> Frame<'a> {
    /// The SSA values that it has.
    pub fn values(&self) -> impl Iterator<Item = (LocalId, &Value)> {
        self.values.iter().map(|(&id, value)| (id, value))
    }

    pub(crate) fn new(code: Rc<Code<'a>>, pc: Pc, values: Values) -> Frame<'a> {
        Frame {
            code,
            pc,
            values,
            locals: Vec::new(),
            stack_level: 0,
            activation: None,
            in_tail_call: false,
            transfer: Transfer::NotBegun,
            handling: Handling::default(),
        }
    }

    /// Whether it is an activation that a resume or a destroy began.
    pub(crate) fn is_resumed(&self) -> bool {
        self.activation.is_some_and(|it| it.entrance.is_some())
    }

    /// What `coro.is_in_ramp` gives.
    pub(crate) fn acts_as_ramp(&self) -> bool {
        !self.is_resumed() || self.is_tidying()
    }

    pub(crate) fn is_tidying(&self) -> bool {
        self.activation.is_some_and(|it| it.phase == Phase::Tidying)
    }

    /// Whether the call that it is in has taken its place on the stack.
    pub(crate) fn has_left_stack(&self) -> bool {
        let call = self.code.at(self.pc).op.as_call();
        call.is_some_and(|it| it.tail == Some(relive_ir::TailKind::MustTail))
            || (self.transfer == Transfer::Made && self.is_resumed())
    }

    pub(crate) fn set_phase(&mut self, phase: Phase) {
        if let Some(activation) = &mut self.activation {
            activation.phase = phase;
        }
    }
}

impl<'a> State<'a> {
    /// The state just before the environment calls the checked function.
    pub fn initial(world: &World) -> Self {
        State {
            layout: world.layout,
            strands: Vec::new(),
            objects: Default::default(),
            coroutines: Default::default(),
            windows: Vec::new(),
            outside: Term::unknown_memory(Symbol::new(
                Unknown::Memory,
                0,
                world.memory_role(Known::Blocks),
            )),
            freed: Vec::new(),
            time: world.moment(0),
            secrets: Term::constant(TIME_BITS, 0),
            together: Default::default(),
            event: None,
            reply: Some(Reply::Call),
            steps: 0,
            events: 0,
            activations: 0,
            log: Log::default(),
            trace: None,
        }
    }

    /// The call that runs, or that waits at the newest event.
    pub fn frame(&self) -> Option<&Frame<'a>> {
        self.strands.last()?.frames.last()
    }

    pub fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'a>> {
        self.strands.iter().flat_map(|strand| &strand.frames)
    }

    pub(crate) fn frames_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Frame<'a>> {
        self.strands
            .iter_mut()
            .flat_map(|strand| &mut strand.frames)
    }

    pub fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        self.objects
            .get_mut(&id)
            .expect("a pointer keeps its object")
    }

    /// The index of the `nth` unknown that belongs to the last event.
    pub fn event_index(&self, nth: u64) -> u64 {
        u64::from(self.events) << 16 | nth
    }

    /// What the environment may have pointers to by now.
    pub fn known_outside(&self) -> Known {
        match self.windows.is_empty() {
            true => Known::Blocks,
            false => Known::BlocksAndEscapedObjects,
        }
    }

    /// The live objects behind `noalias` pointers that have been turned into integers.
    pub fn exposed_noalias_objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        let objects = self.objects.iter().map(|(&id, object)| (id, object));
        objects.filter(|(_, it)| {
            it.is_exposed() && it.is_alive() && matches!(it.storage, Storage::NoAlias { .. })
        })
    }

    /// The objects that an address is made from, and that a pointer without an origin may reach.
    pub fn exposed_objects_in(&self, address: Term) -> Vec<ObjectId> {
        let mut objects = self.objects_in(address);
        objects.retain(|&id| {
            let object = &self.objects[&id];
            object.is_exposed() || object.block().is_some() || self.window_on(id).is_some()
        });
        objects
    }

    /// Notes that a pointer of this provenance has been turned into an integer.
    pub fn expose(&mut self, origin: Term) {
        if let Some(id) = ObjectId::of(origin) {
            self.object_mut(id).visibility = Visibility::Exposed;
        } else if origin.op() == TermOp::Ite && origin::may_be_local(origin) {
            self.expose(origin.arg(1));
            self.expose(origin.arg(2));
        }
    }

    /// How many calls lie below the one with which a stack object ends, unless a coroutine owns it.
    pub fn depth_of(&self, object: ObjectId) -> Option<usize> {
        self.frames().position(|frame| {
            frame.locals.contains(&object) || frame.handling.thrown.iter().any(|it| it.0 == object)
        })
    }

    pub fn has_coroutines(&self) -> bool {
        self.objects
            .values()
            .any(|object| object.frame.is_some() || object.is_unallocated())
    }

    pub fn window_on(&self, object: ObjectId) -> Option<&Window> {
        self.windows.iter().find(|window| window.object == object)
    }

    pub fn were_together(&self, first: ObjectId, second: ObjectId) -> bool {
        self.together
            .contains(&(first.min(second), first.max(second)))
    }

    /// Ends an object for good on a line, and with a frame the locals that die with it. Gives all that
    /// ended.
    pub fn end_for_good(&mut self, id: ObjectId, line: u32, model: &Model) -> Vec<ObjectId> {
        let Some(object) = self
            .objects
            .get_mut(&id)
            .filter(|it| it.lifetime.life != Life::Gone)
        else {
            return Vec::new();
        };
        object.reset(Life::Gone);
        object.lifetime.ended_at = line;
        let mut ended = vec![id];
        let Some(coroutine) = self.coroutines.get_mut(&id) else {
            return ended;
        };
        coroutine.suspended = None;
        for local in self.locals_that_die_with(id, model) {
            let with_it = self.end_for_good(local, line, model);
            self.object_mut(local).lifetime.with_frame |= !with_it.is_empty();
            ended.extend(with_it);
        }
        ended.extend(self.reap(id, line, model));
        ended
    }

    /// Ends a coroutine's locals once its frame is freed and its last activation has returned.
    pub(crate) fn reap(&mut self, frame: ObjectId, line: u32, model: &Model) -> Vec<ObjectId> {
        let runs = self.frames().any(|call| {
            call.activation
                .is_some_and(|activation| activation.frame == frame)
        });
        if runs || self.objects.get(&frame).is_none_or(Object::is_alive) {
            return Vec::new();
        }
        let locals = self
            .coroutines
            .remove(&frame)
            .map(|coroutine| coroutine.locals)
            .unwrap_or_default();
        locals
            .into_iter()
            .flat_map(|local| self.end_for_good(local, line, model))
            .collect()
    }
}

impl Strand<'_> {
    /// Leaves what the newest call depends on until it returns. The result is only good for comparing.
    pub fn keep_newest_call(&mut self) {
        self.frames.drain(..self.frames.len().saturating_sub(1));
        if let Some(promises) = &mut self.promises {
            Rc::make_mut(promises).forget_depths();
        }
    }
}
