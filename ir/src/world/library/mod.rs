//! The C library: what is true of its functions, and which of their calls the semantics carries out.

mod guarantees;
mod print;
mod routine;
mod table;

pub use guarantees::Guarantees;
pub use print::{Piece, Print, Sink};
pub use routine::{Comparison, IntegerRoutine, Routine, Search, Transfer};
