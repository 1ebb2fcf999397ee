//! Proves or refutes transformations of LLVM IR that involve lifetime markers, coroutines and readnone.

fn main() {}
