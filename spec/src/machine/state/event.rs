//! What passes between the checked code and its environment.

use std::hash::Hash;

use relive_ir::{
    Access, Attribute, Attributes, CaptureSet, Captures, MemoryEffects, Name, Ordering,
};
use relive_term::Scalar;

use crate::machine::{ObjectId, Passing, Restraint};

/// Something that the environment sees.
#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    /// The values shown, with aggregates flattened. For a call, the callee comes first.
    pub args: Vec<Shown>,
    pub powers: Powers,
    /// The callee, if the call names it.
    pub callee: Option<Name>,
    /// How a call passes its values, or the type of an access.
    pub passing: Passing,
    pub restraint: Restraint,
}

impl Event {
    pub fn new(kind: EventKind, args: Vec<Shown>, powers: Powers) -> Event {
        Event {
            kind,
            args,
            powers,
            callee: None,
            passing: Passing::default(),
            restraint: Restraint::NONE,
        }
    }

    /// Whether a library function writes to a stream. Which function that is does not matter.
    pub fn is_output(&self) -> bool {
        matches!(self.kind, EventKind::Access { .. }) && self.callee.is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// A call of a function that is not run, with the widths of its results.
    Call {
        convention: Option<Name>,
        results: Vec<u32>,
    },
    /// A volatile access, an atomic access, a fence or [output](Event::is_output). The operation is as in `load volatile`.
    Access {
        operation: String,
        ordering: Option<Ordering>,
    },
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
    pub contract: Contract,
}

bitflags::bitflags! {
    /// What the attributes of an argument leave the callee free to do, and how it is passed.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Contract: u16 {
        const KEEPS_ADDRESS = 1;
        const KEEPS_PROVENANCE = 1 << 1;
        const KEEPS_READ_PROVENANCE = 1 << 2;
        const RETURNS_POINTER = 1 << 3;
        const RETURNS_SOMETHING_ELSE = 1 << 4;
        const TAKES_ZERO_EXTENDED = 1 << 5;
        const TAKES_SIGN_EXTENDED = 1 << 6;
        const TAKES_AS_IT_IS = 1 << 7;
        const TAKES_IN_REGISTER = 1 << 8;
        const TAKES_IN_USUAL_PLACE = 1 << 9;
        /// Of the callee itself: no `tail` marker keeps it from delegated allocas.
        const USES_CALLERS_STACK = 1 << 10;
        /// Of the callee itself: its result need not be extended in this way.
        const GIVES_NO_ZERO_EXTENSION = 1 << 11;
        const GIVES_NO_SIGN_EXTENSION = 1 << 12;
        /// What it writes there does not become poison as it ends.
        const LEAVES_VALUES = 1 << 13;
        const RETURNS_PROVENANCE = 1 << 14;
        const CAPTURES_ALL = 0b1111;
    }
}

impl Contract {
    pub(crate) fn of(attrs: &Attributes) -> Contract {
        let Captures { other, ret, .. } = attrs.captures();
        let (zero, sign) = (
            attrs.named("zeroext").is_some(),
            attrs.named("signext").is_some(),
        );
        let terms = [
            (Contract::KEEPS_ADDRESS, other.contains(CaptureSet::ADDRESS)),
            (Contract::KEEPS_PROVENANCE, other.rights().writes()),
            (Contract::KEEPS_READ_PROVENANCE, other.rights().reads()),
            (
                Contract::RETURNS_POINTER,
                other.rights().writes() || ret != CaptureSet::NONE,
            ),
            (
                Contract::RETURNS_SOMETHING_ELSE,
                !attrs.has(&Attribute::Returned),
            ),
            (
                Contract::LEAVES_VALUES,
                !attrs.has(&Attribute::DeadOnReturn),
            ),
            (Contract::RETURNS_PROVENANCE, ret.rights().reads()),
            (Contract::TAKES_ZERO_EXTENDED, zero),
            (Contract::TAKES_SIGN_EXTENDED, sign),
            (Contract::TAKES_AS_IT_IS, !zero && !sign),
            (Contract::TAKES_IN_REGISTER, attrs.named("inreg").is_some()),
            (
                Contract::TAKES_IN_USUAL_PLACE,
                attrs.named("inreg").is_none(),
            ),
        ];
        terms
            .into_iter()
            .filter_map(|(term, holds)| holds.then_some(term))
            .collect()
    }
}

impl Shown {
    pub fn freely(position: usize, value: Scalar) -> Shown {
        Shown {
            value,
            position,
            access: Access::ReadWrite,
            captured: true,
            contract: Contract::all(),
        }
    }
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

/// What the environment may do at an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Powers {
    pub memory: MemoryEffects,
    pub may: May,
}

bitflags::bitflags! {
    /// A set of things that the environment may do, besides reading and writing.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct May: u16 {
        const RETURN = 1;
        const UNWIND = 1 << 1;
        /// Resume or destroy coroutines before it replies.
        const ENTER = 1 << 2;
        /// Give a pointer that is not `noalias`.
        const GIVE_ALIAS = 1 << 3;
        const GIVE_UNDEF = 1 << 4;
        /// Those above, which say how a strand that waits goes on.
        const REPLY = (1 << 5) - 1;
        /// Never come back.
        const DIVERGE = 1 << 5;
        const FREE = 1 << 6;
        /// Access the caller's allocas, which a `tail` call may not.
        const USE_STACK = 1 << 7;
        /// Do what only the checked code could, because it stands for a body that is not run.
        const ACT_AS_BODY = 1 << 8;
        /// Take a local that has escaped for other memory. One that only knows of `errno` may not.
        const FIND_LOCALS = 1 << 9;
    }
}

impl Powers {
    /// Those of an environment that has control and is not inside a call with attributes.
    pub const ALL: Powers = Powers {
        memory: MemoryEffects::ANY,
        may: May::all().difference(May::UNWIND.union(May::ACT_AS_BODY)),
    };

    /// Whether it may do any of these.
    pub fn may(self, deeds: May) -> bool {
        self.may.intersects(deeds)
    }

    pub fn with(self, deeds: May) -> Powers {
        Powers {
            may: self.may | deeds,
            ..self
        }
    }
}
