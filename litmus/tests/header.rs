//! The comments of litmus files, and the pairing of functions.

use relive_litmus::{Entry, Expected, Header, Transformation, catalogue};
use relive_spec::Rule;

fn expectations(text: &str) -> Result<Vec<(String, Expected, usize)>, String> {
    let found = Header::parse(text, "t.ll".as_ref()).expectations();
    let found = found.map_err(|error| error.to_string())?.into_iter();
    Ok(found
        .map(|it| (it.model.name, it.verdict, it.line))
        .collect())
}

#[test]
fn an_expectation_is_read_however_it_was_saved() {
    for text in [
        "; one\n; EXPECT: tethered refuted\n",
        "\u{FEFF}; one\r\n; EXPECT: tethered refuted\r\n",
        "; one\r; EXPECT: tethered refuted\r",
        "```llvm\n\t;;expect :\ttethered\u{A0}refuted  \n```",
    ] {
        let expected = ("tethered".to_owned(), Expected::Refuted, 2);
        assert_eq!(expectations(text), Ok(vec![expected]), "{text:?}");
    }
}

#[test]
fn a_misspelling_is_an_error_at_its_line() {
    for (line, complaint) in [
        ("; EXPECT: langref prooved", "not `prooved`"),
        ("; EXPECT: langref bounded", "not `bounded`"),
        (
            "; EXPECT: langreff proved",
            "the built-in models are langref,",
        ),
        ("; EXPECT: proved", "expected `; EXPECT: <model>"),
        ("; EXPECT langref proved", "expected `; EXPECT: <model>"),
        ("; EXPECTED: langref proved", "expected `; EXPECT: <model>"),
        ("; EXCEPT: langref proved", "expected `; EXPECT: <model>"),
        ("; LITMUS: 2", "reads version 1"),
    ] {
        let error = expectations(&format!("; EXPECT: langref proved\n\n{line}\n")).unwrap_err();
        assert!(
            error.starts_with("t.ll:3: ") && error.contains(complaint),
            "{error}"
        );
    }
}

#[test]
fn prose_is_not_an_expectation() {
    assert_eq!(
        expectations("; Expect nothing here.\n; Note: this is proved"),
        Ok(vec![])
    );
}

#[test]
fn the_description_is_the_opening_comment() {
    let text = "; One\n; two.\n; EXPECT: langref proved\n; Three.\ndefine void @src() {\n; four";
    assert_eq!(
        Header::parse(text, "t.ll".as_ref()).description(),
        "One two."
    );
}

#[test]
fn sources_pair_with_targets_by_suffix() {
    let names = "src tgt tgt_a src_a src2 tgt2 src_alone src.resume tgt.resume helper";
    let define = |name| format!("define void @{name}() {{\n ret void\n}}\n");
    let text: String = names.split(' ').map(define).collect();
    let transformation = Transformation::parse(&text, "t.ll").unwrap();

    let pairs = transformation.pairs().into_iter();
    let pairs: Vec<_> = pairs
        .map(|it| [it.name(), &it.target.function().name])
        .collect();
    assert_eq!(
        pairs,
        [["src", "tgt"], ["src_a", "tgt_a"], ["src2", "tgt2"]]
    );
    let unpaired = transformation.unpaired();
    assert_eq!(unpaired.len(), 1);
    assert_eq!(unpaired[0].reason, "there is no @tgt_alone");
}

#[test]
fn each_embedded_test_has_one_pair_a_description_and_an_expectation() {
    for entry in catalogue() {
        let header = entry.header();
        assert_eq!(entry.transformation().pairs().len(), 1, "{}", entry.path);
        assert!(!header.description().is_empty(), "{}", entry.path);
        assert!(!header.expectations().unwrap().is_empty(), "{}", entry.path);
    }
}

#[test]
fn every_rule_has_an_example() {
    let bare = Rule::ALL
        .iter()
        .filter(|&&rule| Entry::illustrating(rule).is_none());
    let bare: Vec<_> = bare.map(|rule| rule.name()).collect();
    assert!(
        bare.is_empty(),
        "no test says `; ILLUSTRATES:` for {bare:?}"
    );
}
