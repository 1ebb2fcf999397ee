//! What passes between the checked code and its environment.

use relive_ir::{Access, MemoryEffects, Name};

use super::state::ObjectId;
use crate::term::Scalar;

/// Something that the environment sees.
#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    /// The values shown, with aggregates flattened. For a call, the callee comes first.
    pub args: Vec<Shown>,
    pub powers: Powers,
    /// The callee, if the call names it.
    pub callee: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// A call of a function that is not run, with the widths of its results.
    Call {
        convention: Option<Name>,
        results: Vec<u32>,
    },
    /// A volatile access, an atomic access or a fence, as in `load atomic acquire`.
    Access(String),
    Return,
    Unwind,
    /// A call that is no event itself never returns.
    Diverge,
}

/// One value that the environment is shown.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub value: Scalar,
    /// Which argument it is part of, counted from 1. The callee is 0.
    pub position: usize,
    /// What may be done through it, if it is a pointer.
    pub access: Access,
    /// Whether the environment may look at the address and keep it.
    pub captured: bool,
}

impl Shown {
    pub(super) fn freely(position: usize, value: Scalar) -> Shown {
        Shown {
            value,
            position,
            access: Access::ReadWrite,
            captured: true,
        }
    }
}

/// What the environment may do at an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Powers {
    pub memory: MemoryEffects,
    pub frees: bool,
    pub wait: Wait,
    /// It may also never come back.
    pub diverges: bool,
    /// It leaves the caller's allocas alone, as a `tail` call does.
    pub spares_stack: bool,
    /// It stands for a body that is not run, which unlike the environment may yield undef.
    pub yields_undef: bool,
}

/// How a strand that waits at an event may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wait {
    pub returns: bool,
    pub unwinds: bool,
    /// The environment may first resume or destroy coroutines.
    pub resumes: bool,
    /// The result is a `noalias` pointer.
    pub lends: bool,
    pub result_may_be_undef: bool,
}

impl Powers {
    /// Those of an environment that has control and is not inside a call with attributes.
    pub const ALL: Powers = Powers {
        memory: MemoryEffects::ANY,
        frees: true,
        wait: Wait {
            returns: true,
            unwinds: false,
            resumes: true,
            lends: false,
            result_may_be_undef: false,
        },
        diverges: true,
        spares_stack: false,
        yields_undef: false,
    };
}

/// How the environment hands control back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// It calls the checked function.
    Call,
    Return,
    Unwind,
    /// It calls an entry of the frame in this object.
    Enter {
        frame: ObjectId,
        entry: Entrance,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entrance {
    Resume,
    Destroy,
}

impl Entrance {
    /// The place of the entry in a frame's header.
    pub(super) fn offset(self) -> u64 {
        match self {
            Entrance::Resume => 0,
            Entrance::Destroy => 8,
        }
    }
}
