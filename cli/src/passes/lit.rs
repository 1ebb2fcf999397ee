//! Finds the runs of `opt` in the RUN lines of a lit test.

use std::path::Path;

/// What the RUN lines of a test ask for.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Script {
    /// The flags of each distinct run of `opt` on the test itself.
    pub(super) runs: Vec<Vec<String>>,
    /// The commands that were left out, each with the reason.
    pub(super) left_out: Vec<String>,
}

/// `None` if the text has no RUN line.
pub(super) fn script(text: &str, path: &Path) -> Option<Script> {
    let lines = run_lines(text);
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new(".")).to_string_lossy();
    let mut script = Script::default();
    for line in &lines {
        let Ok(words) = shell_words::split(line) else {
            script
                .left_out
                .push(format!("`{line}` has an unclosed quote"));
            continue;
        };
        for command in words.split(|word| matches!(word.as_str(), "|" | "&&" | "||" | ";")) {
            let reads_test = command
                .iter()
                .any(|word| word.trim_start_matches('<') == "%s");
            let why = match command.iter().position(|word| word == "opt") {
                None => continue,
                Some(0) if reads_test => {
                    let flags = flags(&command[1..], &folder);
                    if !script.runs.contains(&flags) {
                        script.runs.push(flags);
                    }
                    continue;
                }
                Some(0) => "does not read the test itself",
                Some(_) => "runs opt under another program",
            };
            script
                .left_out
                .push(format!("`{}` {why}", command.join(" ")));
        }
    }
    (!lines.is_empty()).then_some(script)
}

/// A line that ends in a backslash continues on the next RUN line.
fn run_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let comments = text
        .split(['\n', '\r'])
        .filter_map(|line| line.trim_start().strip_prefix(';'));
    for part in comments.filter_map(|comment| {
        comment
            .trim_start_matches([';', ' ', '\t'])
            .strip_prefix("RUN:")
    }) {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.extend([" ", part.trim()]);
            }
            None => lines.push(part.trim().to_owned()),
        }
    }
    lines
}

/// The flags that decide what the passes do, without those for input, output and tracing.
fn flags(words: &[String], folder: &str) -> Vec<String> {
    let mut flags = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let name = word
            .trim_start_matches('-')
            .split('=')
            .next()
            .unwrap_or_default();
        let is_redirection = word
            .trim_start_matches(['1', '2', '&'])
            .starts_with(['<', '>']);
        let is_tracing = matches!(
            name,
            "debug" | "debug-only" | "debug-pass" | "debug-pass-manager" | "stats"
        ) || [
            "print-after",
            "print-before",
            "print-changed",
            "print-module-scope",
        ]
        .iter()
        .any(|prefix| name.starts_with(prefix));
        let is_output = matches!(name, "S" | "o" | "f" | "disable-output" | "enable-new-pm")
            || word.contains("%t");
        if word == "-o" || (is_redirection && word.ends_with(['<', '>'])) {
            words.next();
        } else if !(is_redirection || is_tracing || is_output || word == "%s") {
            flags.push(word.replace("%S", folder).replace("%p", folder));
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_distinct_run_of_opt_keeps_the_flags_that_matter() {
        let text = "; RUN: opt < %s -passes='cgscc(coro-split),dce' -S | FileCheck %s\r\n\
                    ; RUN: opt -S -passes='cgscc(coro-split),dce' %s -o - 2>&1 | FileCheck %s\n\
                    ;RUN: opt -basic-aa -dse \\\n\
                    ; RUN:   -debug-only=dse -profile=%S/a.prof <%s > %t && cat %t\n\
                    ; RUN: not --crash opt %s\n\
                    ; RUN: llc < %s\n";
        let script = script(text, Path::new("tests/a.ll")).unwrap();

        assert_eq!(
            script.runs,
            [
                &["-passes=cgscc(coro-split),dce"][..],
                &["-basic-aa", "-dse", "-profile=tests/a.prof"]
            ]
        );
        assert_eq!(
            script.left_out,
            ["`not --crash opt %s` runs opt under another program"]
        );
    }

    #[test]
    fn plain_ir_is_no_test() {
        assert_eq!(
            script("@s = constant [4 x i8] c\"RUN:\"", Path::new("a.ll")),
            None
        );
    }
}
