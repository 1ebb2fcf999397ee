//! Proves or refutes transformations of LLVM IR with Z3.
