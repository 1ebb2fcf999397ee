//! The interpreter against native code: both emit the same numbers, before and after CoroSplit.
//!
//! `environment.c` is linked into each program, so that `emit` is the only event.

mod generate;

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use relive_pipeline::llvm::Tool;
use relive_spec::model::Model;
use relive_spec::run::{Ending, Scenario, run};
use relive_spec::trace::Datum;

use crate::campaign::Campaign;
use crate::{corpus, is_skipped, read};

const SPLIT: &str = "-passes=coro-early,cgscc(coro-split),coro-cleanup";
const MAIN: &str = r#"
int printf(const char *, ...), atoi(const char *), run(int);
void emit(int value) { printf("%d\n", value); }
int main(int count, char **words) { emit(run(atoi(words[1]))); }
"#;

fn tool(name: &str, args: &[&str], input: &str) -> String {
    Tool::new(name)
        .run(args, input.as_bytes())
        .unwrap_or_else(|error| panic!("{error}"))
}

/// IR that no pass has touched, with its lifetime markers.
fn front_end(language: &[&str], source: &str) -> String {
    let flags = [
        "-O2",
        "-Xclang",
        "-disable-llvm-passes",
        "-S",
        "-emit-llvm",
        "-o",
        "-",
        "-",
    ];
    tool("clang-22", &[language, &flags].concat(), source)
}

struct Bench {
    folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Bench {
        let bench = Bench {
            folder: tempfile::tempdir().unwrap(),
        };
        let environment = front_end(&["-xc"], include_str!("environment.c"));
        std::fs::write(bench.path("environment.ll"), environment).unwrap();
        tool(
            "clang-22",
            &["-xc", "-c", "-", "-o", &bench.path("main.o")],
            MAIN,
        );
        bench
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().to_owned()
    }

    fn compare(&self, campaign: &mut Campaign, program: &str, random: &mut Rng) {
        let (environment, binary) = (self.path("environment.ll"), self.path("program"));
        let unsplit = tool("llvm-link-22", &["-S", "-", &environment], program);
        let split = tool("opt-22", &["-S", SPLIT], &unsplit);
        tool(
            "clang++-22",
            &[&self.path("main.o"), "-xir", "-", "-o", &binary],
            &split,
        );
        let arguments = [random.u32(..3), random.u32(3..8)];
        let expected = arguments.map(|argument| native(Path::new(&binary), argument));
        let mut agrees = true;
        for (stage, text) in [("before CoroSplit", &unsplit), ("after CoroSplit", &split)] {
            let module = mended(read(text));
            for (&argument, expected) in arguments.iter().zip(&expected) {
                let (ending, emitted) = interpreted(&module, argument);
                match ending {
                    Ending::Returned if emitted == *expected => {
                        campaign.count(format!("runs that agree {stage}"))
                    }
                    Ending::Unknown { reason } if expected.starts_with(&emitted) => {
                        agrees = false;
                        campaign.count(format!("runs cut short: {reason}"));
                    }
                    _ => {
                        let why = format!(
                            "run({argument}) {stage}: {ending:?} after {emitted:?}, natively {expected:?}"
                        );
                        return campaign.fail(&why, "ll", text);
                    }
                }
            }
        }
        if agrees {
            campaign.count("agrees throughout");
        }
    }
}

/// Mends two things that are undefined as written, though they do no harm natively.
fn mended(mut module: relive_ir::Module) -> relive_ir::Module {
    for function in module.functions.values_mut() {
        // CoroSplit can round `dereferenceable` up past the size that it allocates.
        if function.calling_convention.as_deref() == Some("fastcc") {
            for param in &mut function.params {
                param.attrs.retain(|it| it.name() != "dereferenceable");
            }
        }
        // The entries of a frame are called as `fastcc`, which those of libstdc++'s noop frame are not.
        if function.name.contains("__dummy_resume_destroy") {
            function.calling_convention = Some("fastcc".into());
        }
    }
    module
}

fn native(binary: &Path, argument: u32) -> Vec<String> {
    let output = Command::new(binary)
        .arg(argument.to_string())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

/// What `run` emits, and then its result.
fn interpreted(module: &relive_ir::Module, argument: u32) -> (Ending, Vec<String>) {
    let mut scenario = Scenario::default();
    scenario.arguments.push(Datum::int(32, argument.into()));
    let execution = run(module, "run", &Model::load("langref").unwrap(), &scenario).unwrap();
    let shown = execution
        .observations
        .iter()
        .filter_map(|seen| seen.values.last());
    (
        execution.ending,
        shown.map(|(_, value)| value.to_string()).collect(),
    )
}

fn has_clang() -> bool {
    !is_skipped("clang-22") && !is_skipped("llvm-22")
}

#[test]
fn the_corpus_runs_as_it_does_natively() {
    if !has_clang() {
        return;
    }
    // Throwing is the C++ library's work, which the interpreter does not have.
    let mut programs = corpus::programs();
    programs.retain(|it| !it.contains("@__cxa_throw") && !it.contains("!DICompileUnit"));
    let bench = Bench::new();
    let campaign = Campaign::run(
        "native-corpus",
        programs.len() as u64,
        |campaign, random| {
            bench.compare(
                campaign,
                &programs[campaign.seed() as usize % programs.len()],
                random,
            );
        },
    );
    campaign.assert_covers("agrees throughout", 75);
}

#[test]
fn generated_programs_run_as_they_do_natively() {
    if !has_clang() {
        return;
    }
    let bench = Bench::new();
    let campaign = Campaign::run("native-generated", 6, |campaign, random| {
        let language = ["-xc++", "-std=c++20", "-fno-exceptions"];
        let program = front_end(&language, &generate::program(random));
        bench.compare(campaign, &program, random);
    });
    campaign.assert_covers("agrees throughout", 80);
}
