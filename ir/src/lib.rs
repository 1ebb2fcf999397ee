//! Reads and prints the text of LLVM IR, from LLVM 4 to 22.

mod attribute;
mod cfg;
mod data_layout;
mod dominators;
mod error;
mod escape;
mod fragment;
mod function;
mod keywords;
mod layout;
pub mod limits;
mod metadata;
mod module;
mod name;
mod number;
mod op;
mod print;
mod read;
mod types;
mod uses;
mod value;
mod verify;

pub use attribute::{Attribute, Attributes, CaptureSet, Captures, MemoryAttribute, MemoryEffects};
pub use cfg::Cfg;
pub use data_layout::{DataLayout, DataLayoutError};
pub use dominators::Dominators;
pub use error::ParseError;
pub use fragment::align_fragments;
pub use function::{Block, BlockId, Function, Instruction, Local, LocalId, Param, Placement};
pub use keywords::{
    Access, BinaryOp, CastOp, ClauseKind, FastMath, Flags, FloatKind, FloatOp, FloatPredicate,
    IntPredicate, Linkage, Ordering, RmwOp, TailKind, TlsModel, UnnamedAddr,
};
pub use metadata::{Attachment, DebugRecord, Metadata, MetadataId, MetadataNode};
pub use module::{Alias, Assumption, Global, Module};
pub use name::Name;
pub use op::{Argument, Atomic, Bundle, Call, CmpXchg, InRange, Op};
pub use print::Fingerprint;
pub use read::{Diff, decode, parse, parse_diff};
pub use types::{FunctionType, PointerType, Type};
pub use value::{Operand, Value};
pub use verify::Malformed;
