//! What a side has done since the two sides were last compared. The source follows the target by it.

use relive_ir::Name;
use relive_term::{Scalar, Term};
use rustc_hash::FxHashSet;

use crate::machine::{ObjectId, Tag};

/// What one side has done since the two sides were last compared.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub allocations: Vec<Allocation>,
    /// Each `freeze`: its operand and its result.
    pub freezes: Vec<(Scalar, Scalar)>,
    /// The operands and results of floating-point operations.
    pub numbers: Vec<Term>,
    pub accesses: Vec<TaggedAccess>,
    /// The objects that calls which are no events may have accessed, at any type.
    pub lent: Vec<ObjectId>,
    /// The accesses of shared memory that the program logs.
    pub touches: Vec<Touch>,
    /// The alias scopes that have begun anew.
    pub scopes_declared: Vec<relive_ir::MetadataId>,
    pub evaluations: Vec<Evaluation>,
    /// What it has needed to be the same at each use.
    pub(crate) steady: FxHashSet<Term>,
    /// The target's allocations, for the source to follow.
    pub expected_allocations: Vec<Allocation>,
    pub expected_freezes: Vec<(Scalar, Scalar)>,
    /// The target's floating-point operands and results, and the other numbers that it holds.
    pub expected_numbers: Vec<Term>,
    pub expected_evaluations: Vec<Evaluation>,
    /// The function whose call the target waits at.
    pub expected_call: Option<Name>,
    /// The source is to run this module's definition of each `odr` function, where it has the choice.
    pub takes_own_definitions: bool,
}

impl Log {
    /// Whether each side has made just one allocation, so that there is no doubt which is which.
    pub fn follows_every_allocation(&self) -> bool {
        self.expected_allocations.is_empty()
            && matches!(self.allocations[..], [only] if only.expected)
    }

    /// Which of the target's allocations one of this size stands for, if any.
    pub fn expected_allocation(&self, size: Term) -> Option<usize> {
        let mut sizes = self.expected_allocations.iter().map(|it| it.size);
        let same = sizes.clone().position(|other| other == size);
        same.or_else(|| sizes.position(|other| !other.equals(size).is_false()))
    }

    pub(crate) fn note_allocation(&mut self, size: Term, failed: bool) {
        let expected = self
            .expected_allocation(size)
            .map(|it| self.expected_allocations.remove(it));
        self.allocations.push(Allocation {
            size,
            failed,
            expected: expected.is_some(),
        });
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Allocation {
    pub size: Term,
    pub failed: bool,
    /// The other side made it first.
    expected: bool,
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

/// An access that carries a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaggedAccess {
    pub address: Term,
    pub len: Term,
    pub writes: bool,
    pub tag: Tag,
    /// What is left of the tag, without the scopes that have been declared anew since.
    pub in_force: Tag,
    /// The object accessed, unless it is one of the environment's.
    pub object: Option<ObjectId>,
    /// The place in that object, if it is constant.
    pub offset: Option<u64>,
    /// The environment cannot reach the bytes.
    pub is_hidden: bool,
    /// How many markers have acted on the object since.
    pub age: u32,
}

/// One evaluation of an operation that may give another result each time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluation {
    pub operation: Term,
    /// It grows along a path, and is the same when a step that forks is taken again.
    pub position: u64,
    /// Evaluations with the same number give the same result.
    pub number: u64,
}
