//! Mistakes in a model's name or file, each with the valid choices.

use itertools::Itertools;
use relive_ir::Diagnostic;

use super::{Key, Model};

pub(super) fn unknown_key<'a>(name: &str, mut valid: impl Iterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::new(format!("unknown key `{name}`"))
        .with_help(format!("the keys are {}", valid.join(", ")))
}

pub(super) fn bad_value(key: Key, value: &str) -> Diagnostic {
    let valid = key.values().iter().map(|it| key.toml_value(it)).join(", ");
    Diagnostic::new(format!("`{value}` is not a value of `{key}`"))
        .with_help(format!("the values are {valid}"))
}

pub(super) fn unknown_model(name: &str, built_in: &[Model]) -> Diagnostic {
    let valid = built_in.iter().map(|model| &model.name).join(", ");
    Diagnostic::new(format!("`{name}` is neither a built-in model nor a file"))
        .with_help(format!("the built-in models are {valid}"))
}
