//! The report of `rules verify`: each rule against its claims.

mod findings;
mod formats;

pub use self::findings::Gate;
pub use self::formats::{GateFormat, GateReport};
