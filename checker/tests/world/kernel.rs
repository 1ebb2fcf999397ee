//! The kernel's rules for modules, and what the manual says of the trusted base.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use relive_checker::{Options, Transition, Verdict, Version};
use relive_spec::model::Model;
use walkdir::WalkDir;

fn version(callee_gives: &str, more: &str) -> Version {
    let text = format!(
        "define internal i8 @callee(i8 %x) {{ ret i8 {callee_gives} }}
         define i8 @seven() {{ %r = call i8 @callee(i8 7)  ret i8 %r }}
         {more}"
    );
    Version::new(relive_ir::parse(&text, "case.ll").unwrap())
}

#[test]
fn a_step_is_proved_through_callers_only_if_all_of_them_are() {
    let options = Options::new(Model::langref());
    let holds = |more: &str, checked: &[&str]| {
        let (before, after) = (version("%x", more), version("7", more));
        let mut step = Transition::new([&before, &after], &options);
        checked
            .iter()
            .for_each(|&name| drop(step.check(&name.into())));
        step.through_callers(&"callee".into()).is_some()
    };
    let eight = "define i8 @eight() { %r = call i8 @callee(i8 8)  ret i8 %r }";

    assert!(holds("", &["seven"]));
    assert!(!holds("", &["callee"]));
    assert!(!holds(eight, &["seven"]));
    assert!(!holds(eight, &["seven", "eight"]));
    assert!(!holds("@table = global ptr @callee", &["seven"]));
}

#[test]
fn a_receipt_serves_only_its_own_claim() {
    let [langref, other] = ["langref", "tethered"].map(|it| Options::new(Model::load(it).unwrap()));
    let [before, right, wrong] = ["%x", "7", "8"].map(|it| version(it, ""));
    let name = "seven".into();
    let mut proof = Transition::new([&before, &right], &langref);
    assert!(proof.receipt(&name).is_none());
    proof.check(&name);
    let redeem = |after, options| {
        let outcome =
            Transition::new([&before, after], options).redeem(&name, proof.receipt(&name)?);
        outcome.map(|it| it.verdict)
    };

    assert_eq!(redeem(&right, &langref), Some(Verdict::Proved));
    assert_eq!(redeem(&wrong, &langref), None);
    assert_eq!(redeem(&right, &other), None);
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap()
}

/// The Rust code under `path`, without its unit tests.
fn code(path: &str) -> String {
    let entries = WalkDir::new(root().join(path))
        .into_iter()
        .map(Result::unwrap);
    let files = entries.map(|it| it.into_path()).filter(|file| {
        let name = file.strip_prefix(root()).unwrap().to_str().unwrap();
        name.ends_with(".rs") && !name.contains("tests")
    });
    let texts = files.map(|file| std::fs::read_to_string(file).unwrap());
    texts
        .map(|it| {
            it.split(
                "#[cfg(test)]
mod tests {",
            )
            .next()
            .unwrap()
            .to_owned()
        })
        .collect()
}

#[test]
fn the_manual_lists_the_rules_of_the_kernel() {
    let names = |text: &str, open: &str, close: char| -> BTreeSet<String> {
        let rests = text.split(open).skip(1);
        rests
            .map(|it| it.split(close).next().unwrap().to_owned())
            .collect()
    };
    let in_code = names(&code("checker/src/kernel"), "**[kernel.", ']');

    assert!(in_code.contains("step"));
    assert_eq!(names(&read("docs/engine.md"), "`kernel.", '`'), in_code);
}

#[test]
fn trusted_code_imports_nothing_that_is_not() {
    for trusted in ["kernel", "aligned", "lockstep", "audit", "solver"] {
        let code = code(&format!("checker/src/{trusted}"));
        for untrusted in ["prove", "refute", "decide", "lint"] {
            assert!(
                !code.contains(&format!("{untrusted}::")),
                "{trusted} uses {untrusted}"
            );
        }
    }
}

#[test]
fn the_manual_gives_the_size_of_the_trusted_base_to_within_a_tenth() {
    let page = read("docs/trust.md");
    let rows = page.lines().filter(|row| row.starts_with("| [`"));
    let sizes = rows.map(|row| {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let paths = cells[1]
            .split("](../")
            .skip(1)
            .map(|it| it.split(')').next().unwrap());
        let lines: usize = paths.map(|path| code(path).lines().count()).sum();
        (
            cells[1],
            cells[3].replace(',', "").parse::<usize>().unwrap(),
            lines,
        )
    });
    let (right, wrong): (Vec<_>, Vec<_>) =
        sizes.partition(|&(_, said, lines)| said.abs_diff(lines) * 10 <= lines);

    assert_eq!(wrong, [], "the sizes as stated, and as counted");
    assert!(right.len() > 5);
}
