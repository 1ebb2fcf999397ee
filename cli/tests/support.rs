//! Runs the built binary as a user would.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde_json::Value;
use tempfile::TempDir;

/// What one run of `relive` did.
pub(crate) struct Run {
    command: String,
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Run {
        let output = command.output().expect("relive starts");
        Run {
            command: format!("{:?}", command.get_args().collect_vec()),
            status: output.status.code().expect("relive is not killed"),
            stdout: String::from_utf8(output.stdout).expect("standard output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("standard error is UTF-8"),
        }
    }

    /// Standard output, which must be one JSON value.
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}", self.all()))
    }

    #[track_caller]
    pub(crate) fn exits(&self, status: i32) -> &Run {
        assert_eq!(self.status, status, "{}", self.all());
        self
    }

    /// Asserts that standard output holds `part`.
    #[track_caller]
    pub(crate) fn says(&self, part: &str) -> &Run {
        assert!(self.stdout.contains(part), "no {part:?} in {}", self.all());
        self
    }

    /// Asserts that standard error holds `part`.
    #[track_caller]
    pub(crate) fn complains(&self, part: &str) -> &Run {
        assert!(self.stderr.contains(part), "no {part:?} in {}", self.all());
        self
    }

    fn all(&self) -> String {
        format!("{}\n{}{}", self.command, self.stdout, self.stderr)
    }
}

/// The binary, set to run in the root of the repository.
pub(crate) fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relive"));
    command
        .args(args)
        .current_dir(root())
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
}

pub(crate) fn relive(args: &[&str]) -> Run {
    Run::of(&mut command(args))
}

/// Runs the binary with `input` as its standard input.
pub(crate) fn relive_with_input(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    Run::of(command(args).stdin(file))
}

/// Runs the binary with the words of `line`, which a shell would split in the same way.
pub(crate) fn relive_line(line: &str) -> Run {
    Run::of(command(&[]).args(shell_words::split(line).unwrap()))
}

/// Whether `./x test` found that this distribution lacks `package`.
pub(crate) fn lacks(package: &str) -> bool {
    std::env::var("RELIVE_SKIP_PACKAGES").is_ok_and(|it| it.split(' ').contains(package))
}

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A file of the project.
pub(crate) fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

#[track_caller]
pub(crate) fn items(array: &Value) -> &[Value] {
    array.as_array().expect("it is an array")
}

/// Asserts that `string` is one, and holds `part`.
#[track_caller]
pub(crate) fn assert_holds(string: &Value, part: &str) {
    let holds = string.as_str().is_some_and(|it| it.contains(part));
    assert!(holds, "no {part:?} in {string}");
}

/// For each result of a report, the values of `keys` with spaces between them.
pub(crate) fn listed(report: &Value, keys: &[&str]) -> Vec<String> {
    assert!(report["results"].is_array(), "{report:#}");
    let line = |result: &Value| {
        let mut values = keys.iter().map(|&key| result[key].as_str().unwrap_or("-"));
        values.join(" ")
    };
    items(&report["results"]).iter().map(line).collect()
}

/// A user's folder, with a cache of its own.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        // The plugin takes seconds to build, so all tests share it.
        let plugins = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugins");
        let cache = folder.0.path().join("cache/relive");
        fs::create_dir_all(&plugins).unwrap();
        fs::create_dir_all(&cache).unwrap();
        std::os::unix::fs::symlink(plugins, cache.join("plugins")).unwrap();
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A shell command in this folder, with `relive` on its path.
    pub(crate) fn command(&self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_relive"));
        let (bin, path) = (binary.parent().unwrap(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(&self.0);
        command.env("PATH", format!("{}:{path}", bin.display()));
        command.env("XDG_CACHE_HOME", self.0.path().join("cache"));
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The status and the report of a command of `relive`.
    pub(crate) fn json(&self, line: &str) -> (i32, Value) {
        let run = self.run(&format!("{line} --format json"));
        (run.status, run.json())
    }
}
