//! Litmus tests for LLVM's lifetime markers, coroutines and readnone.
