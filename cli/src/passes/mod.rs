//! Checks each step of real runs of `opt`.
//!
//! [`plan`] turns the user's files into runs, [`changes`] finds the functions that a step changed,
//! [`judge`] gives each a verdict, and [`session`] does that for all of them on all cores. The
//! outcome is a [`Findings`], which [`gate`] compares with what was known before.

mod baseline;
mod cache;
mod changes;
mod dump;
mod findings;
mod gate;
mod judge;
mod lit;
mod page;
mod plan;
mod save;
mod session;
mod shard;
mod summary;

pub(crate) use self::cache::Cache;
pub(crate) use self::changes::Selection;
pub(crate) use self::findings::{Findings, Settings};
pub(crate) use self::gate::GateOptions;
pub(crate) use self::judge::Judge;
pub(crate) use self::plan::{DEFAULT_OUT, Planner, Run};
pub(crate) use self::save::Save;
pub(crate) use self::session::Session;
pub(crate) use self::shard::{Shard, merge};
