//! What each unknown comes from.

use std::fmt;

/// Where in the semantics or in the checker an unknown comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    // Values from the environment.
    /// An argument of the checked function.
    Argument(Part),
    /// The answer to an event.
    Answer(Part),
    /// The result of a call that is no event.
    CallResult(Part),
    /// What another thread or a device has written.
    Latest(Part),
    /// An exception that it throws.
    Exception(Part),

    // The checked code's own choices.
    /// One use of undef.
    Undef,
    /// The address of an object of the target's.
    Address,
    /// The address of an object of the source's.
    SourceAddress,
    /// What a `freeze` of the target's picks.
    Frozen,
    /// A choice of the source's.
    Chosen,
    /// What a `freeze` of the source's gets of an unknown that may be undef.
    SomeUse,
    /// Whether an allocation fails.
    OutOfMemory,
    /// Whether a shared `coro.save` is for one of its suspends.
    SavedFor,
    /// Whether a weak `cmpxchg` fails for no reason.
    SpuriousFailure,
    /// What `stacksave` gives.
    StackPointer,
    /// One of two results of a floating-point operation, or the sign of its NaN.
    FloatChoice,
    /// The fraction that a floating-point operation would give a NaN.
    NanPayload,

    // What the environment does.
    /// The bytes that it leaves at an event.
    Memory,
    /// The bytes behind a `noalias` pointer that it gives.
    NoAliasMemory,
    /// The bytes that it leaves while the source runs alone.
    Unseen,
    /// The bytes of a constant that it defines.
    Constant,
    /// Whether it frees an object.
    Frees,
    /// Whether it runs a split coroutine to its end.
    Finishes,
    /// The thread on which it resumes a coroutine.
    Thread,
    /// The time after an event.
    Time,
    /// Its provenance for an object that has escaped.
    Window,
    /// Whether an exception is of a type.
    Catches,
    /// Whether a `catchpad` takes an exception.
    Handles,
    /// A byte of the copy that a handler gets of an exception.
    Caught,
    /// Whether a coroutine of its own is running.
    NotSuspended,
    /// Whether an allocator of its own is undefined on some arguments.
    AllocatorRefuses,
    /// Whether a callee does something that a promise may rule out.
    Deed,

    // The outcome of a call that is no event.
    /// The call itself, as an operation to be numbered.
    Call,
    /// Whether it is undefined.
    CallUndefined,
    /// Whether it unwinds.
    CallUnwinds,
    /// What it throws.
    CallException,
    /// Whether it never returns.
    CallDiverges,
    /// What it writes.
    CallWrites,

    // Globals, and the environment's blocks.
    /// The address of a global.
    Global,
    /// By how much a global is larger than it is declared.
    MoreBytes,
    /// The block that holds an address.
    BlockAt,
    /// The same at a time, where blocks come and go.
    BlockAtTime,
    /// A block's first address.
    BlockStart,
    /// Its size.
    BlockSize,
    /// How many of its bytes are there, if it can still grow.
    BlockFilled,
    /// When it is freed.
    BlockDeath,
    /// Whether it is there at a time.
    BlockAlive,
    /// Whether markers have left it dead at a time.
    BlockDead,
    /// Whether it is constant.
    BlockConstant,
    /// Whether it is on a stack.
    BlockOnStack,
    /// Whether it is from another family of allocators than this one.
    OtherFamily,
    /// Whether it was allocated with another size.
    OtherSize,
    /// Whether it was allocated with another alignment.
    OtherAlignment,

    // What is left to the compiler and the runtime.
    /// The spare bits of an integer that does not fill its bytes.
    Padding,
    /// The size of a frame beyond its header and its promise.
    FrameSize,
    /// The logarithm of the alignment that a frame's other contents need.
    FrameAlign,
    /// The selector of a type.
    TypeId,
    /// The selector of a filter.
    FilterId,
    /// Whether an exception enters a pad that does not list it.
    EntersUnlisted,
    /// The selector that it has there.
    UnlistedSelector,
    /// The result of a floating-point operation that is not computed.
    Float,
    /// The result of one that fast-math flags let the compiler rewrite.
    Approximation,

    // The checker's own.
    /// A variable of a state that stands for many.
    Merged,
    /// A use of undef, named by its place in a state.
    KeptUndef,
    /// Any one offset in a range.
    Probe,
    /// A value for a choice that a replay has left open.
    Picked,
    /// The result of floating-point arithmetic, where the solver is not told how to compute it.
    Outline,
    /// Any value, with no meaning of its own.
    Variable,
}

/// A part of a value from the environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// The value or, of a pointer, the address.
    Bits,
    /// Whether it is poison.
    Poison,
    /// Whether it is undef.
    Undef,
    /// Its provenance.
    Origin,
}

/// Saved counterexamples hold these names.
impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Unknown::Argument(part) => return write!(f, "argument{part}"),
            Unknown::Answer(part) => return write!(f, "answer{part}"),
            Unknown::CallResult(Part::Bits) => "call-result",
            Unknown::CallResult(part) => return write!(f, "call{part}"),
            Unknown::Latest(part) => return write!(f, "latest{part}"),
            Unknown::Exception(part) => return write!(f, "exception{part}"),
            Unknown::Undef => "undef",
            Unknown::Address => "address",
            Unknown::SourceAddress => "source-address",
            Unknown::Frozen => "frozen",
            Unknown::Chosen => "chosen",
            Unknown::SomeUse => "some-use",
            Unknown::OutOfMemory => "out-of-memory",
            Unknown::SavedFor => "saved-for",
            Unknown::SpuriousFailure => "spurious-failure",
            Unknown::StackPointer => "stack-pointer",
            Unknown::Memory => "memory",
            Unknown::NoAliasMemory => "lent",
            Unknown::Unseen => "unseen",
            Unknown::Constant => "constant",
            Unknown::Frees => "frees",
            Unknown::Finishes => "finishes",
            Unknown::Thread => "thread",
            Unknown::Time => "time",
            Unknown::Window => "window",
            Unknown::Catches => "catches",
            Unknown::Handles => "handles",
            Unknown::Caught => "caught",
            Unknown::NotSuspended => "not-suspended",
            Unknown::Call => "call",
            Unknown::CallUndefined => "call-undefined",
            Unknown::CallUnwinds => "call-unwinds",
            Unknown::CallException => "call-exception",
            Unknown::CallDiverges => "call-diverges",
            Unknown::CallWrites => "call-writes",
            Unknown::Global => "global",
            Unknown::MoreBytes => "more-bytes",
            Unknown::BlockAt => "block-at",
            Unknown::BlockAtTime => "block-at-time",
            Unknown::BlockStart => "block-start",
            Unknown::BlockSize => "block-size",
            Unknown::BlockFilled => "block-filled",
            Unknown::BlockDeath => "block-death",
            Unknown::BlockAlive => "block-alive",
            Unknown::BlockDead => "block-dead",
            Unknown::BlockConstant => "block-constant",
            Unknown::BlockOnStack => "block-on-stack",
            Unknown::OtherFamily => "other-family",
            Unknown::OtherSize => "other-size",
            Unknown::OtherAlignment => "other-alignment",
            Unknown::Padding => "padding",
            Unknown::FrameSize => "frame-size",
            Unknown::FrameAlign => "frame-align",
            Unknown::TypeId => "typeid",
            Unknown::FilterId => "filter-id",
            Unknown::EntersUnlisted => "enters-unlisted",
            Unknown::UnlistedSelector => "unlisted-selector",
            Unknown::Float => "float",
            Unknown::FloatChoice => "float-choice",
            Unknown::NanPayload => "nan-payload",
            Unknown::Approximation => "approximation",
            Unknown::Outline => "outline",
            Unknown::AllocatorRefuses => "allocator-refuses",
            Unknown::Deed => "deed",
            Unknown::Merged => "merged",
            Unknown::KeptUndef => "kept-undef",
            Unknown::Probe => "probe",
            Unknown::Picked => "picked",
            Unknown::Variable => "variable",
        })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Part::Bits => "",
            Part::Poison => "-poison",
            Part::Undef => "-undef",
            Part::Origin => "-origin",
        })
    }
}
