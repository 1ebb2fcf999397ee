//! Runs the real tools of LLVM 14 to 22.

mod llc;
mod log;
mod opt;
mod tool;
mod watchdog;

pub use llc::{Coloring, Llc};
pub use log::{LogError, Step, steps_of_log};
pub use opt::{Opt, Steps};
pub use tool::{Failure, Tool, ToolError};
