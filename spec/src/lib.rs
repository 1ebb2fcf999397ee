//! An executable semantics of LLVM's lifetime markers, coroutines and readnone.

// The checker is built on this module. It is not part of the stable interface.
#[doc(hidden)]
pub mod machine;
pub mod model;
mod rule;
pub mod run;
pub mod trace;

pub use rule::Rule;
