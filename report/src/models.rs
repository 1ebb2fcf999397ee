//! The report of `models`.

use std::io::{self, Write};

use anyhow::Result;
use relive_pipeline::output::{self, Spelling};
use relive_spec::model::{Key, Model};
use serde_json::{Map, Value, json};

use crate::Format;
use crate::style::{FAINT, HEADING, NAME};
use crate::text::widest;

/// Prints the keys of a model file, with their values.
pub fn print_keys(format: Format) -> Result<()> {
    format.print(&keys_json(), write_keys)
}

/// Prints the built-in models if `models` is empty, one as a file, or how several differ.
pub fn print(models: &[Model], format: Format) -> Result<()> {
    match models {
        [] => format.print(&models_json(Model::built_in()), write_built_in),
        [model] if format == Format::Text => output::document(&model.to_toml(), Spelling::Json),
        _ => format.print(&models_json(models), |out| write_differences(out, models)),
    }
}

fn write_built_in(out: &mut dyn Write) -> io::Result<()> {
    let langref = Model::langref();
    let width = widest(Model::built_in().iter().map(|model| model.name.as_str()));
    for model in Model::built_in() {
        let (name, description) = (&model.name, &model.description);
        writeln!(out, "{NAME}{name:width$}{NAME:#}  {description}")?;
        for key in model.differences(&langref) {
            let value = key.toml_value(model.get(key));
            writeln!(out, "{:width$}    {FAINT}{key} = {value}{FAINT:#}", "")?;
        }
    }
    Ok(())
}

fn write_keys(out: &mut dyn Write) -> io::Result<()> {
    for key in Key::all() {
        let values: Vec<_> = key.values().iter().map(|v| key.toml_value(v)).collect();
        writeln!(out, "{NAME}{key}{NAME:#} = {}", values.join(" | "))?;
        writeln!(out, "    {}", key.question())?;
    }
    writeln!(out, "\nThe first value of each key is langref's.")
}

fn write_differences(out: &mut dyn Write, models: &[Model]) -> io::Result<()> {
    let keys = disputed_keys(models);
    if keys.is_empty() {
        return writeln!(out, "These models agree on every key.");
    }
    let width = widest(models.iter().map(|model| model.name.as_str()));
    for key in keys {
        writeln!(out, "{HEADING}{key}{HEADING:#}: {}", key.question())?;
        for model in models {
            let value = key.toml_value(model.get(key));
            writeln!(out, "  {NAME}{:width$}{NAME:#}  {value}", model.name)?;
        }
    }
    Ok(())
}

fn disputed_keys(models: &[Model]) -> Vec<Key> {
    Key::all()
        .filter(|&key| models.windows(2).any(|m| m[0].get(key) != m[1].get(key)))
        .collect()
}

fn value_json(key: Key, value: &str) -> Value {
    if key.is_boolean() {
        json!(value == "true")
    } else {
        json!(value)
    }
}

fn keys_json() -> Value {
    let keys = Key::all().map(|key| {
        let values: Vec<_> = key.values().iter().map(|v| value_json(key, v)).collect();
        json!({"name": key.name(), "question": key.question(), "values": values})
    });
    json!({"keys": Value::from_iter(keys)})
}

fn models_json(models: &[Model]) -> Value {
    let entries = models.iter().map(|model| {
        let settings: Map<_, _> = Key::all()
            .map(|key| (key.name().to_owned(), value_json(key, model.get(key))))
            .collect();
        json!({"name": model.name, "description": model.description, "settings": settings})
    });
    let differences = disputed_keys(models).into_iter().map(Key::name);
    json!({"models": Value::from_iter(entries), "differences": Value::from_iter(differences)})
}
