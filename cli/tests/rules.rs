//! `relive rules verify`, as an author and as CI use it.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{Run, command, relive};

const WRONG: &str = "rule drop-start { start %a => nothing }";
const RIGHT: &str = "rule drop-end { end %a => nothing where plain }";

fn in_folder(folder: &Path, args: &[&str]) -> Run {
    Run::of(command(args).current_dir(folder))
}

/// Verifies `rules` in a folder of its own.
fn verify(rules: &str, more: &[&str]) -> (Run, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.rules"), rules).unwrap();
    (
        in_folder(
            folder.path(),
            &[&["rules", "verify", "mine.rules"], more].concat(),
        ),
        folder,
    )
}

#[test]
fn the_manual_leads_from_a_wrong_rule_to_a_passing_gate() {
    let manual = include_str!("../../docs/rules.md");
    let mut blocks = manual
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix("rules\n"));
    let (wrong, mended) = (blocks.next().unwrap(), blocks.next().unwrap());

    let (run, folder) = verify(wrong, &[]);
    let saved = run
        .stdout
        .split("saved as ")
        .nth(1)
        .and_then(|rest| rest.lines().next())
        .unwrap();
    assert_eq!(run.status, 1);
    assert!(manual.contains(saved));
    assert_eq!(in_folder(folder.path(), &["check", saved]).status, 1);

    let (run, folder) = verify(mended, &[]);
    assert_eq!(run.status, 0, "{}", run.stdout);
    assert!(!run.stdout.contains("warning"), "{}", run.stdout);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn each_result_says_what_it_rests_on() {
    let (run, _folder) = verify(&format!("{RIGHT}\n{WRONG}"), &["--format", "json"]);
    let json = run.json();
    let [right, wrong] = [0, 1].map(|index| &json["results"][index]);

    assert_eq!(run.status, 1);
    assert_eq!(
        [
            &right["name"],
            &right["model"],
            &right["verdict"],
            &right["basis"]
        ],
        ["drop-end", "langref", "proved", "all-contexts"]
    );
    assert!(right["instances"].as_u64() > Some(20));
    assert!(wrong["kind"].is_string() && wrong["counterexample"].is_object());
    assert_eq!(json["findings"][0]["line"], 2);
}

#[test]
fn the_gate_fails_for_an_idle_rule_and_for_one_wrongly_marked_unsound() {
    let rules = [
        (
            "rule r { end %a => nothing where alive %a, dead %a }",
            "never-fires",
        ),
        (
            "rule r { end %a => nothing where plain unsound langref }",
            "not-refuted",
        ),
    ];
    for (rule, check) in rules {
        let (run, _folder) = verify(rule, &["--format", "json"]);

        assert_eq!(
            (run.status, run.json()["findings"][0]["check"].as_str()),
            (1, Some(check))
        );
    }
}

#[test]
fn a_needless_condition_is_a_warning() {
    let (run, _folder) = verify(
        "rule r { end %a => nothing where plain, alive %a sound langref }",
        &[],
    );

    assert_eq!(run.status, 0);
    assert!(
        run.stdout.contains("warning: r does not need `alive %a`"),
        "{}",
        run.stdout
    );
}

#[test]
fn the_table_shows_a_model_without_a_claim_but_does_not_fail_for_it() {
    let (run, _folder) = verify(
        "rule r { start %a => nothing sound poison-store }",
        &["-m", "poison-store", "-m", "langref"],
    );

    assert_eq!(run.status, 0);
    assert!(
        run.stdout
            .starts_with("rule  poison-store  langref\nr     proved        refuted\n"),
        "{}",
        run.stdout
    );
}

#[test]
fn checking_no_claim_is_no_success() {
    assert_eq!(verify("# nothing yet", &[]).0.status, 3);
    assert_eq!(
        verify("rule r { start %a => nothing sound poison-store }", &[])
            .0
            .status,
        3
    );
}

#[test]
fn junit_and_github_point_at_the_failing_rule() {
    let rules = format!("{RIGHT}\n{WRONG}");
    let junit = verify(&rules, &["--format", "junit"]).0.stdout;
    let document = roxmltree::Document::parse(&junit).unwrap();
    let failures = document
        .descendants()
        .filter(|node| node.has_tag_name("failure"));
    let failing: Vec<_> = failures
        .filter_map(|failure| failure.parent()?.attribute("name"))
        .collect();
    let github = verify(&rules, &["--format", "github"]).0.stdout;

    assert_eq!(failing, ["drop-start"]);
    assert!(
        github.contains("\n::error file=mine.rules,line=2,title=refuted::drop-start is not sound"),
        "{github}"
    );
}

#[test]
fn a_mistake_in_a_file_is_bad_input_with_its_line() {
    let (run, _folder) = verify("rule r {\n  begin %a => nothing\n}", &["--format", "json"]);

    assert_eq!((run.status, run.json()["line"].as_u64()), (2, Some(2)));
    assert!(run.stderr.contains("mine.rules:2:3"), "{}", run.stderr);
    assert_eq!(relive(&["rules", "verify", "--rule", "no-such"]).status, 2);
}

#[test]
fn early_cse_fails_the_gate_in_llvm_15_and_passes_it_in_22() {
    let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
    for (version, status) in [(15, 1), (22, 0)] {
        if skipped.contains(&format!("llvm-{version}")) {
            continue;
        }
        let (folder, opt) = (tempfile::tempdir().unwrap(), format!("opt-{version}"));
        let run = in_folder(
            folder.path(),
            &[
                "rules",
                "verify",
                "--rule",
                "cse-readnone",
                "--opt",
                &opt,
                "--format",
                "json",
            ],
        );
        let json = run.json();
        let results = json["results"].as_array().unwrap();
        let refuted: Vec<_> = results
            .iter()
            .filter(|it| it["verdict"] == "refuted")
            .map(|it| &it["broken"])
            .collect();

        assert_eq!(run.status, status, "{}", run.stdout);
        assert_eq!(refuted, vec!["no suspend in S"; status as usize]);
        assert!(
            results
                .iter()
                .any(|it| it["changed"] == true && it["verdict"] == "proved")
        );
    }
}

#[test]
fn no_rule_hides_behind_a_comment_or_a_fence_or_in_a_subfolder() {
    for end in ["\r", "\r\n", "\x0C", "\u{2028}"] {
        let (run, _) = verify(&format!("{RIGHT}\n# Wrong.{end}{WRONG}{end}"), &[]);

        assert_eq!(run.status, 1, "{end:?}");
    }
    assert_eq!(verify(&format!("{RIGHT}\n```{WRONG}```"), &[]).0.status, 2);

    let (_, folder) = verify(RIGHT, &[]);
    let status = |path| in_folder(folder.path(), &["rules", "verify", "mine.rules", path]).status;
    fs::create_dir_all(folder.path().join("more/deep")).unwrap();
    assert_eq!(status("more"), 2);
    fs::write(folder.path().join("more/deep/bad.rules"), WRONG).unwrap();
    assert_eq!(status("more"), 1);
}
