//! All the tests of this crate are one program, since each takes long to link.

mod fuzz;
mod gate;
mod syntax;
