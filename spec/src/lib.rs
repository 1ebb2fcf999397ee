//! An executable semantics of LLVM's lifetime markers, coroutines and readnone.

pub mod model;
