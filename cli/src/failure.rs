//! Reports bad usage and bad input: in full on standard error and, under `--format json`, as the
//! one object on standard output.

use std::env;

use relive_ir::{Diagnostic, ParseError};
use relive_pipeline::{Status, output};
use relive_report::notes;
use serde::Serialize;

#[derive(Serialize)]
struct JsonError {
    error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
}

/// Reports the error with which a command ended.
pub(crate) fn report(error: &anyhow::Error) -> Status {
    let line = if let Some(error) = error.downcast_ref::<Diagnostic>() {
        output::note(error.render(true));
        error.line()
    } else if let Some(error) = error.downcast_ref::<ParseError>() {
        output::note(error.render(true));
        Some(error.line() as usize).filter(|&line| line > 0)
    } else {
        notes::error(error);
        None
    };
    finish(format!("{error:#}"), line)
}

/// Reports what clap has to say, which includes `--help` and `--version`.
pub(crate) fn report_usage(usage: &clap::Error) -> Status {
    if !usage.use_stderr() {
        // A closed pipe must not turn `--help | head` into a failure.
        let _ = usage.print();
        return Status::Success;
    }
    output::note(usage.render().ansi().to_string().trim_end());
    let text = usage.to_string();
    let summary = text.split("\n\n").next().unwrap_or_default();
    finish(summary.trim_start_matches("error: ").to_owned(), None)
}

fn finish(error: String, line: Option<usize>) -> Status {
    if json_requested() {
        // The error is already on standard error, and the status is already the worst.
        let _ = output::json(&JsonError { error, line });
    }
    Status::BadInput
}

/// Looks at the raw arguments, because they may be what failed to parse.
fn json_requested() -> bool {
    let words: Vec<_> = env::args_os().take_while(|word| word != "--").collect();
    words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair == ["--format", "json"])
}
