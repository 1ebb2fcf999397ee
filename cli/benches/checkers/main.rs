//! Runs two checkers side by side on the same pairs, and prints the figures of `docs/performance.md`.

mod checker;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::checker::{Answer, Checker, Timed};

/// Runs two checkers on each file with @src and @tgt, one process a pair and one process at a time.
///
/// A checker is a command, to which the file is added. One whose program is called `alive-tv` is
/// judged by its summary. Any other exits with 0 for proved and 1 for refuted.
#[derive(Parser)]
struct Args {
    /// A folder of pairs, such as `relive passes --save all` fills
    pairs: PathBuf,
    /// The checker to compare with, such as 'build/alive-tv --src-unroll=2 --tgt-unroll=2'
    #[arg(long)]
    other: Checker,
    /// Ours
    #[arg(long, default_value = concat!("'", env!("CARGO_BIN_EXE_relive"), "' check"))]
    ours: Checker,
    /// How many pairs to draw
    #[arg(long, default_value_t = 200)]
    sample: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The seconds after which a process is stopped, and its pair undecided
    #[arg(long, default_value_t = 10)]
    limit: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut files = pairs(&args.pairs)?;
    let total = files.len();
    fastrand::Rng::with_seed(args.seed).shuffle(&mut files);
    files.truncate(args.sample);

    let limit = Duration::from_secs(args.limit);
    let mut rows = Vec::new();
    for file in &files {
        let row = [args.ours.time(file, limit)?, args.other.time(file, limit)?];
        let [ours, other] = row;
        eprintln!("{ours}\t{other}\t{}", file.display());
        rows.push(row);
    }
    println!(
        "{} of {total} pairs, drawn with seed {}\n",
        files.len(),
        args.seed
    );
    print_answers(&rows);
    print_speed(&rows);
    Ok(())
}

fn pairs(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list `{}`", folder.display()))?
    {
        let path = entry?.path();
        if path.extension() == Some("ll".as_ref()) && fs::read_to_string(&path)?.contains("@tgt(") {
            files.push(path);
        }
    }
    ensure!(
        !files.is_empty(),
        "`{}` holds no file with @src and @tgt",
        folder.display()
    );
    files.sort();
    Ok(files)
}

fn print_answers(rows: &[[Timed; 2]]) {
    let mut counts = BTreeMap::new();
    for [ours, other] in rows {
        *counts.entry((ours.answer, other.answer)).or_insert(0) += 1;
    }
    println!("| Ours | Other | Pairs |\n| --- | --- | ---: |");
    for ((ours, other), count) in counts {
        println!("| {ours:?} | {other:?} | {count} |");
    }
}

fn print_speed(rows: &[[Timed; 2]]) {
    let is_decided = |row: &&[Timed; 2]| row.iter().all(|timed| timed.answer != Answer::Undecided);
    let decided: Vec<_> = rows.iter().filter(is_decided).collect();
    if decided.is_empty() {
        return println!("\nNo pair was decided by both.");
    }
    println!("\nOn the {} pairs that both decide:\n", decided.len());
    println!("| | Geometric mean | Least | Median | Most |\n| --- | ---: | ---: | ---: | ---: |");
    let print_clock = |clock: &str, read: fn(&Timed) -> Duration| {
        let times = || {
            decided.iter().map(|row| {
                row.each_ref()
                    .map(|timed| read(timed).as_secs_f64() * 1000.0)
            })
        };
        print_spread(
            &format!("Ours, {clock} ms"),
            times().map(|[ours, _]| ours).collect(),
        );
        print_spread(
            &format!("Other, {clock} ms"),
            times().map(|[_, other]| other).collect(),
        );
        print_spread(
            &format!("Ratio of {clock} times"),
            times().map(|[ours, other]| other / ours).collect(),
        );
    };
    print_clock("CPU", |timed| timed.cpu);
    print_clock("wall", |timed| timed.time);
}

fn print_spread(label: &str, mut values: Vec<f64>) {
    values.sort_by(f64::total_cmp);
    let mean = (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp();
    let [least, median, most] = [0, values.len() / 2, values.len() - 1].map(|index| values[index]);
    println!("| {label} | {mean:.1} | {least:.1} | {median:.1} | {most:.1} |");
}
