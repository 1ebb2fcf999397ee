//! What all commands have in common: errors, colours and pipes.

use crate::support::{Run, command, relive};

#[test]
fn bad_usage_exits_2_and_is_still_one_json_object() {
    for format in [&["--format", "json"][..], &["--format=json"]] {
        let run = relive(&[&["models", "--bogus"], format].concat());

        run.exits(2);
        assert_eq!(run.json()["error"], "unexpected argument '--bogus' found");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced_and_no_color_wins() {
    let commands = [
        &["models"][..],
        &["check", "litmus/catalogue/semantics/store-after-end.ll"],
        &["check", "Cargo.toml"],
        &["check", "no-such-file.ll"],
        &["--help"],
        &["--bogus"],
    ];
    for args in commands {
        let coloured = |variables: &[&str]| {
            let run = Run::of(command(args).envs(variables.iter().map(|name| (name, "1"))));
            (run.stdout + &run.stderr).contains('\x1b')
        };

        assert!(!coloured(&[]), "{args:?}");
        assert!(coloured(&["CLICOLOR_FORCE"]), "{args:?}");
        assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]), "{args:?}");
    }
}

#[test]
fn the_version_names_that_of_z3() {
    let version = relive(&["--version"]).stdout;

    let solver = version.strip_prefix(concat!("relive ", env!("CARGO_PKG_VERSION"), " (Z3 "));
    assert!(
        solver.is_some_and(|it| it.starts_with(char::is_numeric)),
        "{version}"
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let commands = [
        &["models"][..],
        &["models", "--format", "json"],
        &["completions", "bash"],
        &["--help"],
    ];
    for args in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(command(args).stdout(writer));

        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{args:?}");
    }
}

#[test]
fn completions_know_the_options() {
    relive(&["completions", "bash"]).says("--keys");
}
