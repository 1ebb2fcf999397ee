//! Our plugin for `opt`, which prints only the symbols that each pass changed.

mod build;
mod records;
#[cfg(test)]
mod tests;

pub use build::Plugin;
pub(super) use records::Records;
