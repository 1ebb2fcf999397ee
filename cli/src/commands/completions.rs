//! `relive completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use relive_pipeline::{Status, output};

use crate::Cli;

const EXAMPLES: &str = "\
Examples:
  source <(relive completions bash)
  relive completions zsh > ~/.zfunc/_relive
  relive completions fish > ~/.config/fish/completions/relive.fish";

/// Print a script that teaches a shell to complete relive's commands and options
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "relive", &mut script);
    output::verbatim(&script)?;
    Ok(Status::Success)
}
