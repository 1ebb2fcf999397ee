//! `relive models`.

use serde_json::json;

use crate::support::{Folder, items, relive};

#[test]
fn a_printed_model_can_be_edited_and_compared_with_the_original() {
    let printed = relive(&["models", "tethered"]).stdout;
    let edited = printed.replace("reentry = true", "reentry = false");

    let folder = Folder::with(&[("mine.toml", &edited)]);
    let (_, report) = folder.json("relive models tethered mine.toml");

    assert_eq!(report["differences"], json!(["coroutine.reentry"]));
    assert_eq!(report["models"][1]["settings"]["coroutine.reentry"], false);
}

#[test]
fn a_mistake_in_a_model_is_shown_at_its_line() {
    let folder = Folder::with(&[("mine.toml", "[lifetime]\nfill = \"zero\"\n")]);

    let run = folder.run("relive models mine.toml --format json");

    run.exits(2);
    assert_eq!(run.json()["line"], 2);
    run.complains("2 | fill = \"zero\"");
}

#[test]
fn the_manual_has_every_key_value_and_built_in_model() {
    let manual = include_str!("../../docs/models.md");
    let row = |name: &serde_json::Value| {
        let name = format!("`{}`", name.as_str().unwrap());
        let heads = |line: &&str| line.split('|').nth(1).is_some_and(|it| it.contains(&name));
        manual.lines().find(heads)
    };

    let keys = relive(&["models", "--keys", "--format", "json"]).json();
    for key in items(&keys["keys"]) {
        for value in items(&key["values"]) {
            let documented = row(&key["name"]).is_some_and(|r| r.contains(&format!("`{value}`")));
            assert!(documented, "{key}");
        }
    }
    let models = relive(&["models", "--format", "json"]).json();
    for model in items(&models["models"]) {
        assert!(row(&model["name"]).is_some(), "{model}");
    }
}
