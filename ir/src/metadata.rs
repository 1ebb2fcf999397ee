//! Metadata and debug records.

use std::sync::Arc;

use crate::{Instruction, Name, Operand};

/// The number of a metadata node, as in `!7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MetadataId(pub u32);

/// A piece of metadata.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metadata {
    /// `null`
    Null,
    /// `!7`; see [`Module::resolve_metadata`](crate::Module::resolve_metadata).
    Ref(MetadataId),
    /// `!"text"`
    String(Name),
    /// A value, such as `i64 4`.
    Value(Operand),
    /// `!{...}`
    Tuple(Vec<Metadata>),
    /// `!DIArgList(...)`
    ArgList(Vec<Operand>),
    /// A node of debug information such as `!DILocation(...)`, as written.
    Specialized(Arc<str>),
}

/// The definition of a numbered node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MetadataNode {
    /// Whether the node differs from all others, whatever it holds.
    pub distinct: bool,
    /// What it holds. Never a [`Metadata::Ref`].
    pub content: Metadata,
}

/// Metadata attached to an instruction, a function or a global, as in `!tbaa !7`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    /// The kind, such as `tbaa`.
    pub kind: Name,
    /// The node.
    pub node: Metadata,
}

/// A `#dbg_*` record or a call of `llvm.dbg.*`. It has no meaning, and is kept for printing.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord(pub(crate) DebugForm);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum DebugForm {
    Record { kind: Name, args: Vec<Metadata> },
    Call(Box<Instruction>),
}
