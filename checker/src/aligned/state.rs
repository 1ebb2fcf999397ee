//! Where the two sides are, and what they hold.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use relive_ir::{BlockId, Instruction, MetadataId};

use super::code::Code;
use super::control::{Entrance, Phase};
use super::fields::Marked;
use super::memory::{Access, Cell, Local, Marking, ObjectId, Scope, Tags, Write};
use super::progress::Lap;
use super::value::{Node, Path};
use crate::setting::Side;

pub(super) const SIDES: [Side; 2] = [Side::Source, Side::Target];

/// The calls that lead from the checked function to an inlined body, by its place in a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Context(pub usize);

/// An instruction's block, and its place in that.
pub(crate) type Point = (BlockId, usize);

/// A call in progress. Only the source has more than one.
#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub code: Rc<Code<'a>>,
    pub context: Context,
    pub at: Point,
    /// The SSA values. One that is missing is dead, or pure and worked out when it is next used.
    pub slots: Vec<Option<Node>>,
    /// The alias scopes that the calls round it put on all that it does.
    pub tags: Tags,
}

impl<'a> Frame<'a> {
    pub(super) fn instruction(&self) -> &'a Instruction {
        &self.code.function[self.at.0].instructions[self.at.1]
    }

    /// What the current instruction is put on, if it is a marker.
    pub(super) fn marked(&self) -> Option<Marked> {
        self.code.markers.get(&self.at).copied()
    }

    /// The start of the current instruction, with no more of a call than its callee.
    pub(super) fn describe(&self) -> String {
        const MAX_CHARACTERS: usize = 60;
        let instruction = self.instruction();
        if let Some(name) = instruction.op.as_call().and_then(|it| it.callee_name()) {
            return format!("call @{name}");
        }
        let text = self
            .code
            .function
            .display_instruction(instruction)
            .to_string();
        text.lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(MAX_CHARACTERS)
            .collect()
    }
}

/// Why a side waits for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Halt {
    Running,
    Branch,
    Event,
    Return,
    /// An exception leaves the function.
    Unwound,
    Undefined,
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub frames: Vec<Frame<'a>>,
    pub halt: Halt,
    /// What is being thrown.
    pub exception: Option<Node>,
    /// By [`ObjectId`]. One that is missing is dead.
    pub locals: Vec<Option<Local>>,
    /// The `noalias` parameters and results that have not escaped.
    pub hidden: Vec<Node>,
    /// What it has written to shared memory that the other side has yet to, oldest first.
    pub writes: Vec<Write>,
    /// The changes of life that have yet to be compared.
    pub markings: Vec<Marking>,
    /// It has executed something since the last pause.
    pub has_moved: bool,
    /// How many branches with a known way it has taken since then.
    pub shortcuts: u32,
    /// The outermost loop that it has gone round since then.
    pub lap: Option<Lap>,
    /// It has come to the head of a loop since the last cut.
    pub has_lapped: bool,
}

impl<'a> State<'a> {
    /// Whether the local's bytes are in shared memory.
    pub(super) fn has_shared(&self, id: ObjectId) -> bool {
        matches!(
            self.locals.get(id.0),
            Some(Some(Local { contents: None, .. }))
        )
    }

    pub(super) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("the first frame stays")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the first frame stays")
    }
}

/// What the target needs in order to have been defined. It is due at the next event.
#[derive(Clone, PartialEq)]
pub(super) enum Debt {
    Defined(Node),
    Holds(Node),
    Access(Rc<Access>),
}

/// An operation that may give different results for the same operands, and the one that it gave.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Choice {
    pub operation: Node,
    pub result: Node,
    pub made_by: Side,
    pub taker: Taker,
}

/// Which operation of the target's has the result of a [`Choice`]. There is at most one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Taker {
    Any,
    /// One of the activation that a save has made way for, if that runs.
    Resumed,
    Found,
}

#[derive(Clone)]
pub(super) struct Pair<'a> {
    pub sides: [State<'a>; 2],
    pub path: Path,
    /// Names the memory that both sides have, apart from their writes and private locals.
    pub memory: Node,
    /// What is known of that memory.
    pub cells: Vec<Cell>,
    /// The accesses that the source has made, and that the target may therefore make.
    pub witnesses: Vec<Access>,
    pub debts: Vec<Debt>,
    pub choices: Vec<Choice>,
    /// Each call that has only read, with all that it saw, and its result.
    pub readings: Vec<(Node, Node)>,
    /// The current declaration of each of the source's alias scopes that has had one.
    pub declarations: Vec<(Scope, Node)>,
    /// The declaration of the source's that each scope of the target's stands for, until it has a new one.
    pub bindings: Vec<(MetadataId, Node)>,
    /// The locals that one side has shared or given away, and the other has yet to hear of.
    pub news: Vec<ObjectId>,
    /// What the source has made an integer of, and the target has not.
    pub exposed_alone: Vec<Node>,
    /// Pointers into two live partners, which the source has compared since the last pause.
    pub compared: Vec<[Node; 2]>,
    /// For how many pauses the markings have waited.
    pub markings_age: u32,
    /// How many branches the source has taken alone, in a row.
    pub lead: u32,
    /// For how many pauses a cut has waited for what the target owes.
    pub overdue: u32,
    pub thread: Node,
    /// Names the time since the last event that may have written or freed anything.
    pub epoch: Node,
    pub phase: Phase,
    pub entrance: Entrance,
}

impl Pair<'_> {
    pub(super) fn has_lapped(&self) -> bool {
        self.sides.iter().any(|it| it.has_lapped)
    }
}

impl<'a> Index<Side> for Pair<'a> {
    type Output = State<'a>;

    fn index(&self, side: Side) -> &State<'a> {
        &self.sides[side as usize]
    }
}

impl IndexMut<Side> for Pair<'_> {
    fn index_mut(&mut self, side: Side) -> &mut Self::Output {
        &mut self.sides[side as usize]
    }
}
