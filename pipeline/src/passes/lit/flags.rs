//! Which flags of a RUN line go on to `opt`.
//!
//! Some flags run a program, load a library, write a file or hide a step, and each release of LLVM
//! adds more. So only flags that are listed by name get through.

use std::path::Path;

use super::{Script, is_test, pipeline};

/// Flags that tune a pass, and take at most a truth value, a number or one of a few words. Those
/// that need a value end in `=`.
const TUNING: &str = include_str!("tuning.txt");

/// Flags whose value is text that only LLVM interprets.
const TEXT: &str = "aa-pipeline data-layout disable-builtin enable-builtin force-attribute \
    force-remove-attribute internalize-public-api-list march mattr mcpu mtriple target-abi";

const PROFILES: &str = "pgo-test-profile-file pgo-test-profile-remapping-file profile-file \
    profile-remapping-file sample-profile-file sample-profile-remapping-file";

/// What a flag is for.
#[derive(Clone, Copy)]
enum Role {
    /// It changes the passes, and has no value unless one follows `=`.
    Switch,
    /// It changes the passes by its value.
    Setting,
    Pipeline,
    /// It names a file that is read.
    Profile,
    /// It controls output or tracing, which we choose ourselves.
    Output,
    /// The same, with a value.
    Destination,
    Unlisted,
}

impl Role {
    fn of(name: &str) -> Role {
        let is_in = |list: &str| list.split_whitespace().any(|listed| listed == name);
        let mut settings = TUNING
            .split_whitespace()
            .filter_map(|it| it.strip_suffix('='));
        match name {
            "S" | "f" | "disable-output" | "enable-new-pm" | "debug" | "debug-pass-manager"
            | "stats" | "print-after-all" | "print-before-all" | "print-changed"
            | "print-module-scope" => Role::Output,
            "o" | "debug-only" | "debug-pass" | "print-after" | "print-before" => Role::Destination,
            _ if name == "passes" || name.starts_with("passes-ep-") => Role::Pipeline,
            _ if is_in(PROFILES) => Role::Profile,
            _ if is_in(TEXT) || settings.any(|listed| listed == name) => Role::Setting,
            // Up to LLVM 15 a pass is also a flag.
            _ if is_in(TUNING) || pipeline::is_harmless(name) => Role::Switch,
            _ => Role::Unlisted,
        }
    }
}

/// The flags among `words` that decide what the passes do, each as one word. `script` is told of
/// the rest.
pub(super) fn of_run(words: &[String], folder: &Path, script: &mut Script) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        if is_test(word) || word == "-" {
            continue;
        }
        let (flag, attached) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None => (word.as_str(), None),
        };
        let name = flag.strip_prefix("--").or(flag.strip_prefix('-'));
        let role = name.map_or(Role::Unlisted, Role::of);
        let is_value = |next: &&String| match role {
            Role::Switch | Role::Output => false,
            Role::Setting | Role::Pipeline | Role::Profile | Role::Destination => true,
            Role::Unlisted => name.is_some() && !next.starts_with('-') && !is_test(next),
        };
        let value = attached.or_else(|| words.next_if(is_value).map(String::as_str));
        let with = |value: String| format!("{flag}={value}");
        let kept = match (role, value) {
            (Role::Output | Role::Destination, _) => continue,
            (Role::Pipeline, Some(value)) => {
                flags.extend(pipeline::harmless_part(value, script).map(with));
                continue;
            }
            (Role::Switch, _) => Some(word.clone()),
            (Role::Setting, Some(value)) => Some(with(value.to_owned())),
            (Role::Profile, Some(value)) => file_under(folder, value).map(with),
            (Role::Unlisted, _) | (_, None) => None,
        };
        match kept {
            Some(flag) => flags.push(flag),
            None => script.notes.push(format!(
                "left `{flag}` out of a RUN line, as it is not known to be harmless; \
                 --opt-flag hands any flag to opt"
            )),
        }
    }
    flags
}

/// `opt` quotes a file that it cannot parse, so a test must not have it read any but its own.
fn file_under(folder: &Path, value: &str) -> Option<String> {
    let mut starts = ["%S/", "%p/", "%/S/", "%/p/"].into_iter();
    let path = folder.join(starts.find_map(|start| value.strip_prefix(start))?);
    let is_under = (path.canonicalize().ok()?).starts_with(folder.canonicalize().ok()?);
    is_under.then(|| path.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use crate::llvm::Tool;

    use super::*;

    #[test]
    fn no_switch_or_tuning_flag_takes_free_text_in_a_real_opt() {
        let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
        let versions = [14, 16, 22].into_iter();
        for version in versions.filter(|it| !skipped.contains(&format!("llvm-{it}"))) {
            let help = Tool::new(format!("opt-{version}")).run(["--help-hidden"], b"");
            for line in help.unwrap().lines() {
                let flag = line.strip_prefix("  --").and_then(|it| it.split_once("=<"));
                let Some((name, value)) = flag.filter(|(name, _)| !name.contains(' ')) else {
                    continue;
                };
                let bounded = [
                    "int>", "uint>", "long>", "ulong>", "number>", "value>", "N>",
                ];
                let name = name.trim_end_matches('[');
                assert!(
                    bounded.iter().any(|kind| value.starts_with(kind))
                        || TEXT.split_whitespace().any(|listed| listed == name)
                        || !matches!(Role::of(name), Role::Switch | Role::Setting),
                    "{line}"
                );
            }
        }
    }
}
