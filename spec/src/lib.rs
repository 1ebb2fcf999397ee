//! An executable semantics of LLVM's lifetime markers, coroutines and readnone.

pub mod frame;
pub mod model;
mod rule;
pub mod trace;

pub use rule::Rule;
