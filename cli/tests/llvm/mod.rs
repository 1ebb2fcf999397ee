//! `passes`, `merge` and `slots`, with the real tools of LLVM.

mod changes;
mod ci;
mod claims;
mod findings;
mod gates;
mod passes;
mod reduce;
mod slots;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Ends the test if `./x test` found that this distribution lacks one of these versions of LLVM.
macro_rules! needs_llvm {
    ($($version:literal),+) => {
        let skipped = std::env::var("RELIVE_SKIP_PACKAGES").unwrap_or_default();
        if skipped.split(' ').any(|package| [$(concat!("-", $version)),+].iter().any(|end| package.ends_with(end))) {
            return;
        }
    };
}
use needs_llvm;

use crate::support::Run;

/// A function that SROA and then InstCombine change, rightly.
const SOUND: &str = "\
define i32 @f(i32 noundef %x) {
  %kept = alloca i32
  %promoted = alloca i32
  call void @llvm.lifetime.start.p0(ptr %kept)
  store i32 %x, ptr %promoted
  %y = load i32, ptr %promoted
  %z = mul i32 %y, 2
  store i32 %z, ptr %kept
  call void @use(ptr %kept)
  call void @llvm.lifetime.end.p0(ptr %kept)
  ret i32 %z
}
declare void @use(ptr)
";

/// A file of the project.
fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

/// The input of a real miscompilation.
fn zoo(case: &str) -> String {
    read(&format!("litmus/catalogue/zoo/{case}/src.ll"))
}

/// A user's folder, with a cache of its own.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A shell command in this folder, with `relive` on its path.
    fn command(&self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_relive"));
        let path = format!(
            "{}:{}",
            binary.parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(&self.0)
            .env("PATH", path);
        command
            .env("XDG_CACHE_HOME", self.0.path().join("cache"))
            .env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The status and the report of a command of `relive`.
    fn json(&self, line: &str) -> (i32, Value) {
        let run = self.run(&format!("{line} --format json"));
        (run.status, run.json())
    }
}

/// For each result of a report, the values of `keys` with spaces between them.
fn listed(report: &Value, keys: &[&str]) -> Vec<String> {
    let line = |result: &Value| {
        keys.iter()
            .map(|&key| result[key].as_str().unwrap_or("-"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let results = report["results"]
        .as_array()
        .unwrap_or_else(|| panic!("{report:#}"));
    results.iter().map(line).collect()
}

fn steps(report: &Value) -> Vec<String> {
    listed(report, &["pass", "verdict"])
}
