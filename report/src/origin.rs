//! What a reader needs to make a report again.

use relive_pipeline::output::printable;

/// `relive 0.1.0`
pub(crate) const VERSION: &str = concat!("relive ", env!("CARGO_PKG_VERSION"));

/// The command that is running, quoted so that it can be pasted into a shell.
pub(crate) fn command_line() -> String {
    let words = std::env::args_os().skip(1);
    let words = words.map(|word| printable(&word.to_string_lossy()));
    format!("relive {}", shell_words::join(words))
}
