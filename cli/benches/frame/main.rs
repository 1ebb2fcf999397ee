//! Measures `relive frame` beside LLVM's CoroSplit, and prints the table of `docs/frame.md`.

#[path = "../cost/mod.rs"]
mod cost;
mod shapes;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::cost::{Cost, OUTPUT, RELIVE};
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

fn main() -> Result<()> {
    let args = Args::parse();
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    println!("| Shape | Suspends | `relive frame` | CoroSplit | Ratio |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for &shape in &args.shapes {
        for &size in &args.sizes {
            fs::write(directory.join("input.ll"), shape.coroutine(size))?;
            let ours = measure_relive(directory, size)?;
            let theirs = if matches!(shape, Shape::Chain) && size <= args.opt_limit {
                let passes = "-passes=coro-early,cgscc(coro-split)";
                let words = [&args.opt, passes, "-disable-output", "input.ll"];
                let theirs = Cost::of_success(directory, &words)?;
                format!("{theirs} | {:.0}", theirs.seconds / ours.seconds)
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

/// The runs must find the `fields` that the input needs.
fn measure_relive(directory: &Path, fields: usize) -> Result<Cost> {
    let cost = Cost::of_success(directory, &[RELIVE, "frame", "input.ll"])?;
    let report = fs::read_to_string(directory.join(OUTPUT))?;
    let found = report.lines().filter(|it| it.starts_with("  %")).count();
    ensure!(found == fields, "relive found {found} fields, not {fields}");
    Ok(cost)
}
