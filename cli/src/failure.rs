//! Reports bad usage and bad input: in full on standard error and, under `--format json`, as the
//! one object on standard output.

use std::env;

use relive_spec::model::ModelError;
use serde::Serialize;

use crate::output;
use crate::status::Status;
use crate::style::{BAD, HEADING};

#[derive(Serialize)]
struct JsonError {
    error: String,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
}

/// Reports the error with which a command ended.
pub(crate) fn report(error: &anyhow::Error) -> Status {
    let place = if let Some(error) = error.downcast_ref::<ModelError>() {
        output::note(error.render(true));
        error.location().map(|(path, line)| Place {
            file: path.display().to_string(),
            line,
        })
    } else {
        output::note(format_args!(
            "{BAD}error{BAD:#}{HEADING}: {error:#}{HEADING:#}"
        ));
        None
    };
    finish(format!("{error:#}"), place)
}

/// Reports what clap has to say, which includes `--help` and `--version`.
pub(crate) fn report_usage(usage: &clap::Error) -> Status {
    // A closed pipe must not turn `--help | head` into a failure.
    let _ = usage.print();
    if !usage.use_stderr() {
        return Status::Success;
    }
    let text = usage.to_string();
    let summary = text.split("\n\n").next().unwrap_or_default();
    finish(summary.trim_start_matches("error: ").to_owned(), None)
}

fn finish(error: String, place: Option<Place>) -> Status {
    if json_requested() {
        // The error is already on standard error, and the status is already the worst.
        let _ = output::json(&JsonError { error, place });
    }
    Status::BadInput
}

/// Looks at the raw arguments, because they may be what failed to parse.
fn json_requested() -> bool {
    let words: Vec<_> = env::args_os().take_while(|word| word != "--").collect();
    words.iter().any(|word| word == "--format=json")
        || words.windows(2).any(|pair| pair == ["--format", "json"])
}
