//! Measures `relive check` at a usual size and at ten times that, for `docs/trust.md`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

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

/// In each, the target forwards stored values to the loads of the source.
#[derive(Clone, Copy, Debug, ValueEnum)]
enum Shape {
    /// Arithmetic through one local
    Straight,
    /// Locals that escape, one after another
    Scopes,
    /// Locals that escape, all alive together
    Nested,
    /// Branches with a call on one side
    Branches,
    /// Loops, one after another
    Loops,
    /// Suspends of one coroutine
    Suspends,
    /// Functions of one module
    Functions,
}

const DECLARATIONS: &str = "declare void @use(ptr) nounwind\ndeclare i1 @ask() nounwind\n";

impl Shape {
    fn module(self, size: usize, forwards: bool) -> String {
        let functions = match self {
            Shape::Functions => (0..size)
                .map(|index| Shape::Scopes.function(&format!("f{index}"), 5, forwards))
                .collect(),
            _ => self.function("f", size, forwards),
        };
        functions + DECLARATIONS
    }

    fn function(self, name: &str, size: usize, forwards: bool) -> String {
        let (mut allocas, mut body) = (String::new(), String::new());
        for i in 0..size {
            let (a, next) = (format!("%a{i}"), i + 1);
            let reloaded = match forwards {
                true => format!("%l{i} = bitcast i32 %v{i} to i32"),
                false => format!("%l{i} = load i32, ptr %t"),
            };
            if matches!(self, Shape::Scopes | Shape::Nested) {
                allocas += &format!("{a} = alloca i32\n");
            }
            let escape = format!(
                "call void @llvm.lifetime.start.p0(ptr {a})\n\
                 store i32 %v{i}, ptr {a}\ncall void @use(ptr {a})\n"
            );
            let between = match self {
                Shape::Straight | Shape::Functions => String::new(),
                Shape::Scopes => format!("{escape}call void @llvm.lifetime.end.p0(ptr {a})\n"),
                Shape::Nested => escape,
                Shape::Branches => format!(
                    "%c{i} = call i1 @ask()\nbr i1 %c{i}, label %then{i}, label %join{i}\n\
                     then{i}:\ncall void @use(ptr null)\nbr label %join{i}\njoin{i}:\n"
                ),
                Shape::Loops => format!(
                    "br label %loop{i}\nloop{i}:\n%c{i} = call i1 @ask()\n\
                     br i1 %c{i}, label %loop{i}, label %exit{i}\nexit{i}:\n"
                ),
                Shape::Suspends => format!(
                    "%s{i} = call i8 @llvm.coro.suspend(token none, i1 false)\n\
                     switch i8 %s{i}, label %out [i8 0, label %resumed{i}]\nresumed{i}:\n"
                ),
            };
            body += &format!(
                "store i32 %v{i}, ptr %t\n{between}{reloaded}\n%v{next} = xor i32 %l{i}, {i}\n"
            );
        }
        format!(
            "define void @{name}(i32 noundef %v0, ptr %result) {{\n%t = alloca i32\n{allocas}{body}\
             store i32 %v{size}, ptr %result\nbr label %out\nout:\nret void\n}}\n"
        )
    }
}

/// A cell with the processor time and the peak memory of checking the two files in `directory`.
fn measure(directory: &Path) -> Result<String> {
    let status = Command::new("time")
        .args(["--quiet", "--format=%U %S %M", "--output=cost"])
        .args([env!("CARGO_BIN_EXE_relive"), "check", "src.ll", "tgt.ll"])
        .args(["--timeout", "120"])
        .current_dir(directory)
        .stdout(Stdio::null())
        .status()
        .context("cannot run GNU time")?;
    let cost = fs::read_to_string(directory.join("cost"))?;
    let cost = cost.split_whitespace().map(str::parse::<f64>);
    let cost = cost.collect::<Result<Vec<_>, _>>()?;
    let (seconds, megabytes) = (cost[0] + cost[1], cost[2] * 1024.0 / 1e6);
    let remark = if status.success() { "" } else { ", not proved" };
    Ok(format!("{seconds:.2} s, {megabytes:.0} MB{remark}"))
}

fn main() -> Result<()> {
    let mut args = Args::parse();
    if args.shapes.is_empty() {
        args.shapes = Shape::value_variants().into();
    }
    let directory = tempfile::tempdir()?;
    let directory = directory.path();
    for shape in args.shapes {
        print!("| {shape:?} |");
        for &size in &args.sizes {
            fs::write(directory.join("src.ll"), shape.module(size, false))?;
            fs::write(directory.join("tgt.ll"), shape.module(size, true))?;
            print!(" {} |", measure(directory)?);
        }
        println!();
    }
    Ok(())
}
