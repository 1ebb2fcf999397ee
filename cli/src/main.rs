//! Proves or refutes transformations of LLVM IR that involve lifetime markers, coroutines and readnone.

mod case;
mod commands;
mod defuse;
mod exports;
mod failure;
mod input;
mod interrupt;
mod options;
mod output;
mod passes;
mod report;
mod reproducer;
mod rules;
mod runner;
mod status;
mod style;
mod symbols;
mod toolchain;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::Parser;

use crate::commands::Command;

/// Reading IR is mostly small allocations, at which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static VERSION: LazyLock<String> = LazyLock::new(|| {
    let z3 = relive_checker::z3_version();
    format!("{} (Z3 {z3})", env!("CARGO_PKG_VERSION"))
});

/// Proves or refutes transformations of LLVM IR that involve lifetime markers, coroutines and readnone
#[derive(Parser)]
#[command(name = "relive", version = VERSION.as_str(), after_help = status::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    env_logger::init_from_env("RELIVE_LOG");
    let status = match Cli::try_parse() {
        Ok(cli) => cli.command.run().unwrap_or_else(|e| failure::report(&e)),
        Err(usage) => failure::report_usage(&usage),
    };
    status.into()
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn every_command_shows_examples_in_its_help() {
        let cli = Cli::command();
        cli.clone().debug_assert();
        let mut pending: Vec<_> = cli.get_subcommands().collect();
        while let Some(command) = pending.pop() {
            pending.extend(command.get_subcommands());
            let help = command.get_after_help().map(ToString::to_string);
            assert!(
                command.has_subcommands() || help.is_some_and(|help| help.contains("Examples:")),
                "`{}` has no examples",
                command.get_name()
            );
        }
    }
}
