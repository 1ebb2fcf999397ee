//! Runs the whole litmus catalogue, and pins the report of each refutation.

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use relive_litmus::Header;
use walkdir::WalkDir;

use crate::support::{relive, root};

/// Long enough that a loaded machine gives the same verdicts.
const TIMEOUT: &str = "600";

#[test]
fn every_verdict_is_as_expected() {
    let run = relive(&["test", "litmus/catalogue", "--timeout", TIMEOUT]);

    run.exits(0);
    assert!(run.stdout.ends_with("; 0 skipped\n"), "{}", run.stdout);
}

/// The tests in `folder` that `langref` should refute, as paths from the root of the repository.
fn refuted_tests(folder: &str) -> Vec<String> {
    let root = root();
    let entries = WalkDir::new(root.join("litmus/catalogue").join(folder)).sort_by_file_name();
    let is_refuted = |path: &Path| {
        let text = std::fs::read_to_string(path).unwrap();
        let expectations = Header::parse(&text, path).expectations().unwrap();
        (expectations.iter()).any(|it| it.model.name == "langref" && it.verdict.name() == "refuted")
    };
    let files = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.is_file() && is_refuted(path));
    files
        .map(|path| path.strip_prefix(&root).unwrap().display().to_string())
        .collect()
}

fn reports(folder: &str) -> String {
    let report = |file: &String| {
        let run = relive(&["check", file, "--timeout", TIMEOUT]);
        run.exits(1);
        // The closing lines are the same in every report.
        let lines = run
            .stdout
            .lines()
            .take_while(|line| !line.starts_with("  replayed in"));
        format!("$ relive check {file}\n{}\n", lines.format("\n"))
    };
    let reports: Vec<_> = refuted_tests(folder).par_iter().map(report).collect();
    assert!(!reports.is_empty());
    reports.join("\n\n")
}

macro_rules! pin_reports {
    ($($folder:ident)*) => {$(
        #[test]
        fn $folder() {
            insta::assert_snapshot!(stringify!($folder), reports(stringify!($folder)));
        }
    )*};
}

pin_reports!(lifetime coroutine threads split zoo semantics claims termination);
