//! Reads and prints the text of LLVM IR, from LLVM 4 to 22.
