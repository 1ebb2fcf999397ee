//! Options that several commands share. Each is a group to `#[command(flatten)]`.

use std::time::Duration;

use clap::{Args, ValueEnum};
use relive_spec::model::{Model, ModelError};

#[derive(Args)]
pub(crate) struct ModelOption {
    /// The reading of the LangRef: a built-in model (see `relive models`) or a TOML file
    /// [default: langref]
    #[arg(long, short, value_name = "NAME|FILE")]
    model: Option<String>,
}

impl ModelOption {
    pub(crate) fn load(&self) -> Result<Model, ModelError> {
        self.load_or("langref")
    }

    pub(crate) fn load_or(&self, default: &str) -> Result<Model, ModelError> {
        Model::load(self.model.as_deref().unwrap_or(default))
    }

    /// The name or the path, as an `EXPECT` line needs it.
    pub(crate) fn as_given(&self) -> &str {
        self.model.as_deref().unwrap_or("langref")
    }
}

/// A day. Solvers count milliseconds in 32 bits, and a deadline must not overflow the clock.
const MAX_TIMEOUT: f64 = 86_400.0;

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds @ 0.001..=MAX_TIMEOUT) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!(
            "expected a number of seconds from 0.001 to {MAX_TIMEOUT}"
        )),
    }
}

/// `--format`. A command with more formats gives its own enum for `F`, with a variant `Text`.
#[derive(Args)]
pub(crate) struct FormatOption<F: ValueEnum + Send + Sync + 'static = Format> {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub(crate) format: F,
}

/// The formats that every command has.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_is_a_positive_and_finite_number() {
        assert_eq!(seconds("0.25"), Ok(Duration::from_millis(250)));
        for bad in ["0", "-1", "nan", "inf", "1e300", "5s", ""] {
            assert!(seconds(bad).is_err(), "{bad}");
        }
    }
}
