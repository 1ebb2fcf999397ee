//! Reads each file of IR and prints it back. With `--check` it only reads, which is how the reader is timed.

use std::io::Write;
use std::process::ExitCode;

fn main() -> std::io::Result<ExitCode> {
    let (flags, files): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg == "--check");
    let mut status = ExitCode::SUCCESS;
    for file in files {
        let bytes = std::fs::read(&file)?;
        match relive_ir::decode(&bytes, &file).and_then(|text| relive_ir::parse(text, &file)) {
            Ok(module) => {
                module
                    .assumptions
                    .iter()
                    .for_each(|assumption| eprintln!("{file}: {assumption}"));
                if flags.is_empty() {
                    write!(std::io::stdout(), "{module}")?;
                }
            }
            Err(error) => {
                eprintln!("{}", error.render(false));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}
