//! The reports of `derive` and `explore`.

mod chain;
mod derive;
mod explore;

pub use self::derive::Derived;
pub use self::explore::{Attempt, print_best, print_miscompilation, print_no_miscompilation};
