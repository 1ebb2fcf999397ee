//! One module for each command. It has an `Args`, whose comment is the command's help, and a `run`.
//! An `Err` from `run` means bad usage or input.

mod completions;
mod models;

use anyhow::Result;
use clap::Subcommand;

use crate::status::Status;

#[derive(Subcommand)]
pub(crate) enum Command {
    Models(models::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<Status> {
        match self {
            Command::Models(args) => models::run(&args),
            Command::Completions(args) => completions::run(&args),
        }
    }
}
