//! A replayed execution on which the target does something that the source cannot.

use relive_spec::Rule;
use relive_spec::trace::{Datum, Step};
use serde::{Deserialize, Serialize};

/// An input and an environment on which the target does not refine the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// What sort of fault this is.
    pub kind: Kind,
    /// The rule that the target breaks.
    pub rule: Rule,
    /// What went wrong, in a sentence or two and in the user's names.
    pub explanation: String,
    /// The arguments of the checked function.
    pub inputs: Vec<Input>,
    /// The memory from outside that the execution reads, as it is at the start.
    pub memory: Vec<Write>,
    /// What the environment does, in order.
    pub environment: Vec<Move>,
    /// The source's execution. The steps that matter most carry notes.
    pub source: Vec<Step>,
    /// The target's execution.
    pub target: Vec<Step>,
}

/// The sorts of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// The target writes to an object outside its lifetime.
    DeadStore,
    /// The target reads an object outside its lifetime.
    DeadLoad,
    /// An object that the environment may use is dead in the target.
    DeadObject,
    /// The target has an ill-formed marker or save.
    IllFormed,
    /// The target has some other undefined behaviour.
    Undefined,
    /// The environment sees another value.
    Value,
    /// The environment sees poison where the source has undef.
    UndefToPoison,
    /// The environment sees addresses that no layout of the source's objects gives.
    Address,
    /// The environment sees something that belongs to another thread.
    Thread,
    /// The target makes another call, or returns or unwinds when the source does not.
    Event,
    /// The target's coroutine is not suspended, or not done, when the source's is.
    Suspension,
}

impl Kind {
    /// The name that reports use, such as `dead-store`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::DeadStore => "dead-store",
            Kind::DeadLoad => "dead-load",
            Kind::DeadObject => "dead-object",
            Kind::IllFormed => "ill-formed",
            Kind::Undefined => "undefined",
            Kind::Value => "value",
            Kind::UndefToPoison => "undef-to-poison",
            Kind::Address => "address",
            Kind::Thread => "thread",
            Kind::Event => "event",
            Kind::Suspension => "suspension",
        }
    }
}

/// One argument of the checked function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// The parameter's name in the source, without `%`.
    pub name: String,
    /// Its value.
    pub value: Datum,
    /// False if the fault shows whatever the value.
    pub matters: bool,
}

/// Bytes that the environment puts into memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Write {
    /// The object, named as in [`Datum::Address`], and as the source names it.
    pub object: String,
    /// The offset of the first byte.
    pub offset: u64,
    /// The bytes. `None` is poison.
    pub bytes: Vec<Option<u8>>,
}

/// What the environment does when it has control.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Move {
    /// The called function in which it acts. `None` once the checked function has returned.
    pub inside: Option<String>,
    /// What it writes first.
    pub writes: Vec<Write>,
    /// The objects that it frees.
    pub frees: Vec<String>,
    /// How it gives control back.
    pub action: Action,
}

/// How the environment gives control back to the checked code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Action {
    /// It returns from the call.
    Return(Option<Datum>),
    /// It unwinds from the call.
    Unwind,
    /// It resumes a coroutine.
    Resume {
        /// The object that holds the frame.
        frame: String,
        /// The thread of the new activation. The checked function is called on thread 0.
        thread: u32,
    },
    /// It destroys a coroutine.
    Destroy {
        /// The object that holds the frame.
        frame: String,
        /// The thread of the new activation.
        thread: u32,
    },
}
