//! `relive models`.

use std::fs;

use serde_json::json;

use crate::support::relive;

#[test]
fn a_printed_model_can_be_edited_and_compared_with_the_original() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("mine.toml");
    let printed = relive(&["models", "tethered"]).stdout;
    fs::write(&path, printed.replace("reentry = true", "reentry = false")).unwrap();

    let path = path.to_str().unwrap();
    let report = relive(&["models", "tethered", path, "--format", "json"]).json();

    assert_eq!(report["differences"], json!(["coroutine.reentry"]));
    assert_eq!(report["models"][1]["settings"]["coroutine.reentry"], false);
}

#[test]
fn a_mistake_in_a_model_is_shown_at_its_line() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("mine.toml");
    fs::write(&path, "[lifetime]\nfill = \"zero\"\n").unwrap();

    let run = relive(&["models", path.to_str().unwrap(), "--format", "json"]);

    assert_eq!(run.status, 2);
    assert_eq!(run.json()["line"], 2);
    assert!(run.stderr.contains("2 | fill = \"zero\""), "{}", run.stderr);
}

#[test]
fn the_manual_has_every_key_value_and_built_in_model() {
    let manual = include_str!("../../docs/models.md");
    let row = |name: &serde_json::Value| {
        let start = format!("| `{}`", name.as_str().unwrap());
        manual.lines().find(|line| line.starts_with(&start))
    };

    let keys = relive(&["models", "--keys", "--format", "json"]).json();
    for key in keys["keys"].as_array().unwrap() {
        for value in key["values"].as_array().unwrap() {
            let documented = row(&key["name"]).is_some_and(|r| r.contains(&format!("`{value}`")));
            assert!(documented, "{key}");
        }
    }
    let models = relive(&["models", "--format", "json"]).json();
    for model in models["models"].as_array().unwrap() {
        assert!(row(&model["name"]).is_some(), "{model}");
    }
}
