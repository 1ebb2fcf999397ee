//! Measures `relive frame` beside LLVM's CoroSplit, and prints the table of `docs/frame.md`.

mod shapes;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::shapes::Shape;

/// Measures `relive frame` beside LLVM's CoroSplit. Needs GNU time.
#[derive(Parser)]
struct Args {
    /// The shapes to measure
    #[arg(value_enum, default_values = ["chain", "long-lived", "locals", "nested"])]
    shapes: Vec<Shape>,
    /// The numbers of suspends
    #[arg(long, value_delimiter = ',', default_values = ["3000", "30000"])]
    sizes: Vec<usize>,
    /// The `opt` to compare with
    #[arg(long, default_value = "opt-22")]
    opt: String,
    /// The longest chain that `opt` is given. It needs 4 GB for 30,000, and is not given other shapes
    #[arg(long, default_value_t = 30_000)]
    opt_limit: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Cost {
    seconds: f64,
    megabytes: f64,
}

impl Cost {
    fn cells(&self) -> String {
        format!("{:.3} s | {:.0} MB", self.seconds, self.megabytes)
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    println!("| Shape | Suspends | `relive frame` | memory | CoroSplit | memory |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for &shape in &args.shapes {
        for &size in &args.sizes {
            fs::write(directory.join("input.ll"), shape.coroutine(size))?;
            let ours = measure_relive(directory, size)?.cells();
            let theirs = if matches!(shape, Shape::Chain) && size <= args.opt_limit {
                let passes = "-passes=coro-early,cgscc(coro-split)";
                let words = [&args.opt, passes, "-disable-output", "input.ll"];
                measure(directory, &words)?.cells()
            } else {
                "|".to_owned()
            };
            let name = shape
                .to_possible_value()
                .context("every shape has a name")?;
            println!("| {} | {size} | {ours} | {theirs} |", name.get_name());
        }
    }
    Ok(())
}

/// The median of five runs, each of which must find the `fields` that the input needs.
fn measure_relive(directory: &Path, fields: usize) -> Result<Cost> {
    let mut costs = Vec::new();
    for _ in 0..5 {
        costs.push(measure(
            directory,
            &[env!("CARGO_BIN_EXE_relive"), "frame", "input.ll"],
        )?);
        let report = fs::read_to_string(directory.join("output"))?;
        let found = report
            .lines()
            .filter(|line| line.starts_with("  %"))
            .count();
        ensure!(found == fields, "relive found {found} fields, not {fields}");
    }
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(costs.swap_remove(2))
}

fn measure(directory: &Path, words: &[&str]) -> Result<Cost> {
    let mut command = Command::new("time");
    command
        .args(["--format=%M", "--output=memory"])
        .args(words)
        .current_dir(directory)
        .stdout(File::create(directory.join("output"))?);
    let start = Instant::now();
    let status = command.status().context("cannot run GNU time")?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "`{}` failed: {status}", words.join(" "));
    let kibibytes: f64 = fs::read_to_string(directory.join("memory"))?
        .trim()
        .parse()?;
    Ok(Cost {
        seconds,
        megabytes: kibibytes * 1024.0 / 1e6,
    })
}
