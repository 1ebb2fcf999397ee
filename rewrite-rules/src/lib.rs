//! Verified rewrite rules for LLVM's lifetime markers and coroutines.
