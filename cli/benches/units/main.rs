//! Measures `relive passes` on whole translation units, beside plain `opt -O2`.

#[path = "../cost/mod.rs"]
mod cost;

use std::fs;
use std::ops::AddAssign;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::cost::{Cost, OUTPUT, RELIVE};

/// Measures `relive passes` on whole translation units, beside plain `opt -O2`. Needs GNU time.
#[derive(Parser)]
struct Args {
    /// Unoptimised IR or bitcode, C, C++, or folders of them. Give absolute paths, since Cargo runs
    /// this in its package
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/units/inputs"))]
    paths: Vec<PathBuf>,
    #[arg(long, default_value = "opt-22")]
    opt: String,
    /// The compiler for C and C++, whose time does not count
    #[arg(long, default_value = "clang-22")]
    clang: String,
    /// Hand a flag to clang; may be repeated
    #[arg(long = "clang-flag", value_name = "FLAG", allow_hyphen_values = true)]
    clang_flags: Vec<String>,
    /// Hand a flag to `relive passes`, such as --all; may be repeated
    #[arg(long = "flag", value_name = "FLAG", allow_hyphen_values = true)]
    flags: Vec<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Deserialize)]
struct Report {
    complete: bool,
    results: Vec<Step>,
    failures: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Step {
    pass: String,
    verdict: String,
}

#[derive(Clone, Copy, Default)]
struct Share {
    decided: usize,
    all: usize,
}

impl Share {
    fn of<'s>(steps: impl Iterator<Item = &'s Step> + Clone) -> Share {
        let is_decided = |step: &&Step| ["proved", "refuted"].contains(&step.verdict.as_str());
        Share {
            decided: steps.clone().filter(is_decided).count(),
            all: steps.count(),
        }
    }

    fn cell(self) -> String {
        let Share { decided, all } = self;
        match all {
            0 => String::new(),
            _ => format!(
                "{decided} of {all} ({:.1}%)",
                100.0 * decided as f64 / all as f64
            ),
        }
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Share) {
        (self.decided, self.all) = (self.decided + other.decided, self.all + other.all);
    }
}

#[derive(Default)]
struct Row {
    plain_seconds: f64,
    seconds: f64,
    megabytes: f64,
    steps: Share,
    splits: Share,
}

impl Row {
    fn print(&self, label: &str) {
        let Row {
            plain_seconds,
            seconds,
            megabytes,
            ..
        } = self;
        let (ratio, steps, splits) = (
            seconds / plain_seconds,
            self.steps.cell(),
            self.splits.cell(),
        );
        println!(
            "| {label} | {plain_seconds:.2} s | {seconds:.1} s | {ratio:.0} | {megabytes:.0} MB | {steps} | {splits} |"
        );
    }

    fn add(&mut self, other: &Row) {
        self.plain_seconds += other.plain_seconds;
        self.seconds += other.seconds;
        self.megabytes = self.megabytes.max(other.megabytes);
        self.steps += other.steps;
        self.splits += other.splits;
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = inputs(&args.paths)?;
    let folder = tempfile::tempdir()?;
    println!(
        "| Unit | `opt -O2` | `relive passes` | Ratio | Memory | Steps decided | CoroSplit steps decided |"
    );
    println!("| --- |{}", " ---: |".repeat(6));
    let mut total = Row::default();
    for file in files {
        let row = measure(&args, &file, folder.path());
        let row = row.with_context(|| format!("cannot measure `{}`", file.display()))?;
        row.print(&file.file_name().unwrap_or_default().to_string_lossy());
        total.add(&row);
    }
    total.print("All");
    Ok(())
}

fn ending(file: &Path) -> &str {
    file.extension()
        .and_then(|it| it.to_str())
        .unwrap_or_default()
}

fn inputs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in paths
        .iter()
        .flat_map(|it| WalkDir::new(it).sort_by_file_name())
    {
        let file = path::absolute(entry?.path())?;
        if ["ll", "bc", "c", "cpp", "cc", "cxx"].contains(&ending(&file)) {
            files.push(file);
        }
    }
    ensure!(
        !files.is_empty(),
        "there is no IR, bitcode, C or C++ to measure"
    );
    Ok(files)
}

/// Puts the IR of `file` where both programs will read it.
fn prepare(args: &Args, file: &Path, unit: &Path) -> Result<()> {
    let standard = match ending(file) {
        "ll" | "bc" => return Ok(fs::write(unit, fs::read(file)?)?),
        "c" => None,
        _ => Some("-std=c++20"),
    };
    let status = Command::new(&args.clang)
        .args([
            "-O2",
            "-Xclang",
            "-disable-llvm-passes",
            "-S",
            "-emit-llvm",
            "-o",
        ])
        .args([unit, file])
        .args(standard)
        .args(&args.clang_flags)
        .status()
        .with_context(|| format!("cannot run `{}`", args.clang))?;
    ensure!(status.success(), "`{}` failed", args.clang);
    Ok(())
}

fn measure(args: &Args, file: &Path, folder: &Path) -> Result<Row> {
    prepare(args, file, &folder.join("unit.ll"))?;
    let plain = Cost::of_success(folder, &[&args.opt, "-O2", "-disable-output", "unit.ll"])?;
    let mut words = vec![RELIVE, "passes", "unit.ll", "--opt", &args.opt];
    words.extend(["--passes=default<O2>", "--no-cache", "--format=json"]);
    words.extend(args.flags.iter().map(String::as_str));
    let cost = Cost::of(folder, &words)?;
    let report = fs::read_to_string(folder.join(OUTPUT))?;
    let report: Report = serde_json::from_str(&report).context("relive gave no report")?;
    ensure!(
        report.complete && report.failures.is_empty(),
        "the run did not reach its end"
    );
    Ok(Row {
        plain_seconds: plain.seconds,
        seconds: cost.seconds,
        megabytes: cost.megabytes,
        steps: Share::of(report.results.iter()),
        splits: Share::of(
            report
                .results
                .iter()
                .filter(|it| it.pass.contains("CoroSplit")),
        ),
    })
}
