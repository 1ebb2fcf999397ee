//! What one execution did, in the user's own names and lines.

mod floats;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use floats::Digits;
pub(crate) use floats::format_of;

/// One line of a trace: an instruction that ran, or a move of the environment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// What sort of step this is, so that a report can leave out the dull ones.
    pub kind: StepKind,
    /// The function that holds the instruction. Empty for the environment.
    pub function: String,
    /// The index of the instruction's block in its function.
    pub block: usize,
    /// The instruction's line. Zero for the environment.
    pub line: u32,
    /// A short form of the instruction, such as `lifetime.start %buf`.
    pub text: String,
    /// What it computed, read or was answered.
    pub value: Option<Datum>,
    /// What is wrong here, such as `%buf has been dead since line 15`.
    pub note: Option<String>,
    /// How many events came before. Steps of two traces with the same number belong side by side.
    pub events_before: u32,
    /// The activation that ran it: 0 for the first call, then one more for each resume or destroy.
    pub activation: u32,
    /// The thread that ran it.
    pub thread: u32,
    /// The objects whose life this step changed.
    pub lives: Vec<LifeChange>,
}

/// The sorts of [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepKind {
    /// Arithmetic, casts, address computations and the like.
    Compute,
    /// An alloca, a heap allocation or a `free`.
    Allocation,
    /// An unconditional branch.
    Jump,
    /// A conditional branch or a switch.
    Branch,
    /// A load, a store or a memory intrinsic.
    Access,
    /// A lifetime marker.
    Marker,
    /// A save, a suspend or a `coro.end`.
    Coroutine,
    /// A call or a return that the environment does not see.
    Call,
    /// Something that the environment sees.
    Event,
    /// Something that the environment does.
    Environment,
}

/// An object enters a new phase of its life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LifeChange {
    /// The object's name, such as `%buf`.
    pub object: String,
    /// The phase that it enters.
    pub life: Life,
}

/// The phases of an object's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Life {
    /// It may be read and written.
    Alive,
    /// Markers left it dead, and a start may revive it.
    Dead,
    /// It was freed, or its function returned.
    Gone,
}

/// A value of an execution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Datum {
    /// An integer, or the bits of a floating-point number.
    Int {
        /// Its width.
        bits: u32,
        /// Its value.
        #[serde(flatten)]
        value: Digits,
    },
    /// An address in or near an object, whether held as a pointer or as an integer.
    Address {
        /// `%local`, `@global`, or `memory1` for an object of the environment's.
        object: String,
        /// The distance from the object's first byte.
        offset: i64,
    },
    /// The null pointer.
    Null,
    /// Poison.
    Poison,
    /// A value with undef bits.
    Undef,
    /// The fields or elements of an aggregate.
    Aggregate(Vec<Datum>),
}

impl Datum {
    /// The integer of this width with these bits.
    pub fn int(bits: u32, value: u128) -> Datum {
        Datum::Int {
            bits,
            value: value.into(),
        }
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Int {
                value:
                    Digits {
                        float: Some(number),
                        ..
                    },
                ..
            } => f.write_str(number),
            Datum::Int { bits: 1, value } => write!(f, "{}", &**value != "0"),
            Datum::Int {
                bits: bits @ 2..=128,
                value,
            } => match value.parse::<u128>() {
                Ok(value) => write!(f, "{}", (value << (128 - bits)) as i128 >> (128 - bits)),
                Err(_) => f.write_str(value),
            },
            Datum::Int { value, .. } => f.write_str(value),
            Datum::Address { object, offset: 0 } => f.write_str(object),
            Datum::Address { object, offset } => write!(f, "{object}{offset:+}"),
            Datum::Null => f.write_str("null"),
            Datum::Poison => f.write_str("poison"),
            Datum::Undef => f.write_str("undef"),
            Datum::Aggregate(fields) => {
                let fields: Vec<String> = fields.iter().map(Datum::to_string).collect();
                write!(f, "{{ {} }}", fields.join(", "))
            }
        }
    }
}
