//! Measures `relive check` at a usual size and at ten times that.

#[path = "../cost/mod.rs"]
mod cost;
mod shapes;

use std::fs;
use std::path::Path;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use itertools::Itertools;

use crate::cost::{Cost, RELIVE};
use crate::shapes::Shape;

/// Measures how the time and memory of `relive check` grow. Needs GNU time.
#[derive(Parser)]
struct Args {
    /// The shapes to measure [default: all]
    #[arg(value_enum)]
    shapes: Vec<Shape>,
    /// How often each shape is repeated
    #[arg(long, value_delimiter = ',', default_values = ["50", "500"])]
    sizes: Vec<usize>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

const NOTHING: &str = "\ndefine void @nothing() {\nret void\n}\n";
const FILES: [&str; 2] = ["first.ll", "second.ll"];

fn main() -> Result<()> {
    let mut args = Args::parse();
    if args.shapes.is_empty() {
        args.shapes = Shape::value_variants().into();
    }
    let folder = tempfile::tempdir()?;
    let heads = args.sizes.iter().map(|size| format!("{size} times"));
    println!(
        "| Shape | {} | Growth of time | Growth of memory |",
        heads.format(" | ")
    );
    println!("| --- |{}", " ---: |".repeat(args.sizes.len() + 2));
    for shape in args.shapes {
        let (mut checks, mut readings) = (Vec::new(), Vec::new());
        for &size in &args.sizes {
            checks.push(check(folder.path(), &shape.files(size))?);
            if shape == Shape::Spot {
                readings.push(read(folder.path())?);
            }
        }
        print_row(&format!("{shape:?}"), &checks);
        // The cost should follow the change, but the whole function has to be read.
        print_row(&format!("{shape:?}, only reading"), &readings);
    }
    Ok(())
}

fn check(folder: &Path, texts: &[String]) -> Result<Cost> {
    let mut words = vec![RELIVE, "check", "--timeout=120", "--memory-limit=2000"];
    for (file, text) in FILES.into_iter().zip(texts) {
        fs::write(folder.join(file), text)?;
        words.push(file);
    }
    Cost::of(folder, &words)
}

/// What it costs to read both files, and then to check a function that does nothing.
fn read(folder: &Path) -> Result<Cost> {
    let [source, target] = FILES.map(|file| fs::read_to_string(folder.join(file)));
    let target = target?.replace("@f(", "@g(");
    let target = target.lines().filter(|line| !line.starts_with("declare"));
    fs::write(
        folder.join("both.ll"),
        source? + &target.collect_vec().join("\n") + NOTHING,
    )?;
    Cost::of_success(folder, &[RELIVE, "lint", "both.ll", "--function=nothing"])
}

fn print_row(label: &str, costs: &[Cost]) {
    let (Some(first), Some(last)) = (costs.first(), costs.last()) else {
        return;
    };
    let cells = costs.iter().map(|cost| match cost.status {
        Some(0) => cost.to_string(),
        _ => format!("{cost}, not proved"),
    });
    let (time, memory) = (
        last.seconds / first.seconds,
        last.megabytes / first.megabytes,
    );
    println!(
        "| {label} | {} | {time:.1} | {memory:.1} |",
        cells.format(" | ")
    );
}
