//! The litmus tests in `never`, on which `unknown` is a right answer too. A line
//! `; NEVER: <verdict>, for <words>` names the wrong verdict, and words that the reason must have.
//! `under <model>` may come before the verdict.

use std::path::Path;

use relive_checker::Verdict;
use relive_litmus::{Header, Transformation};
use relive_spec::model::Model;

use crate::{verdict, verdict_under};

/// What is wrong with the verdict on a file that has a `NEVER` line.
fn fault(path: &Path, text: &str, never: &str) -> Option<String> {
    let read = |text: &str| relive_ir::parse(text, "case.ll").unwrap();
    let header = Header::parse(text, path);
    let transformation = match header.source() {
        Some(source) => {
            Transformation::between(read(&std::fs::read_to_string(source).unwrap()), read(text))
        }
        None => Transformation::parse(text, "case.ll").unwrap(),
    };
    let mut pairs = transformation.pairs();
    pairs.retain(|pair| header.function().is_none_or(|name| name == pair.name()));
    assert_eq!(pairs.len(), 1, "{}", path.display());
    let (wrong, cause) = never.split_once(", for ").unwrap_or((never, ""));
    let under = wrong
        .strip_prefix("under ")
        .and_then(|it| it.split_once(' '));
    let (model, wrong) = under.unwrap_or(("langref", wrong));
    let model = Model::named(model).unwrap();
    match (
        verdict_under(model, pairs[0].source, pairs[0].target),
        wrong,
    ) {
        (Verdict::Proved, "refuted") | (Verdict::Refuted { .. }, "proved") => None,
        (Verdict::Unknown { reason }, _) if reason.contains(cause) => None,
        (Verdict::Bounded { reason }, _) if !cause.is_empty() && reason.contains(cause) => None,
        (Verdict::Unknown { reason }, _) => Some(format!("{}: {reason}", path.display())),
        (other, _) => Some(format!("{}: {}", path.display(), other.name())),
    }
}

#[test]
fn no_verdict_hangs_on_what_is_not_executed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/world/never");
    let (mut count, mut faults) = (0, Vec::new());
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        if let Some(never) = text.lines().find_map(|line| line.strip_prefix("; NEVER: ")) {
            count += 1;
            faults.extend(fault(&path, &text, never));
        }
    }
    assert!(count > 40, "the tests are missing");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The audit leans on this when it clears `noalias`.
#[test]
fn a_load_with_a_type_tag_is_proved_only_if_the_source_makes_it() {
    let with = |load: &str| {
        let text = format!(
            "define void @src(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {{
               store i8 1, ptr %p, !tbaa !2\nbr i1 %c, label %yes, label %no
               yes:\n%v = load i8, ptr %q, !tbaa !2\nret void\nno:\nret void\n}}
             define void @tgt(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {{
               store i8 1, ptr %p, !tbaa !2\n{load}\nret void\n}}
             !0 = !{{!\"root\"}}\n!1 = !{{!\"byte\", !0, i64 0}}\n!2 = !{{!1, !1, i64 0}}"
        );
        let transformation = Transformation::parse(&text, "case.ll").unwrap();
        let pair = transformation.pairs()[0];
        verdict(pair.source, pair.target)
    };

    assert_eq!(with(""), Verdict::Proved);
    assert_ne!(with("%v = load i8, ptr %q, !tbaa !2"), Verdict::Proved);
}
