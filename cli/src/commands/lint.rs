//! `relive lint`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use relive_checker::Subject;
use relive_checker::lint::{Check, Coverage, Finding, lint};
use serde::Serialize;

use crate::input::Source;
use crate::options::{Format, FormatOption, ModelOption};
use crate::output;
use crate::report::{Detail, printable, text, trace};
use crate::runner::{self, Limits};
use crate::status::Status;
use crate::style::{BAD, DOUBTFUL, GOOD, HEADING};

const EXAMPLES: &str = "\
Examples:
  relive lint f.ll
  relive lint f.ll --check missing-end,double-start
  relive lint f.ll --strict --allow escaped-restart
  opt -S -passes='default<O2>' f.ll | relive lint -";

/// Find ill-formed lifetime markers and saves, on paths that can be taken
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The IR, or `-` for standard input
    file: PathBuf,
    /// Lint only this function
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Turn these checks on too. By default: dead-store, unmatched-end, and what the model makes undefined
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser())]
    check: Vec<Check>,
    /// Turn all checks on
    #[arg(long)]
    strict: bool,
    /// Turn these checks off
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser(), hide_possible_values = true)]
    allow: Vec<Check>,
    #[command(flatten)]
    model: ModelOption,
    #[command(flatten)]
    limits: Limits,
    /// Show every step of each path
    #[arg(long)]
    full_trace: bool,
    #[command(flatten)]
    format: FormatOption,
}

fn check_parser() -> impl TypedValueParser<Value = Check> {
    let named = |name: String| {
        Check::ALL
            .iter()
            .copied()
            .find(|it| it.name() == name)
            .ok_or("no such check")
    };
    PossibleValuesParser::new(Check::ALL.iter().map(|it| it.name())).try_map(named)
}

#[derive(Serialize)]
struct Linted<'a> {
    model: &'a str,
    checks: &'a [Check],
    findings: Vec<Finding>,
    functions: Vec<Covered<'a>>,
}

#[derive(Serialize)]
struct Covered<'a> {
    name: &'a str,
    #[serde(flatten)]
    coverage: &'a Coverage,
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let source = Source::read(&args.file)?;
    let module = source.parse()?;
    let model = args.model.load()?;
    let is_on =
        |check: &Check| args.strict || check.is_default(&model) || args.check.contains(check);
    let checks = Check::ALL.iter().copied().filter(is_on);
    let checks: Vec<_> = checks.filter(|check| !args.allow.contains(check)).collect();
    ensure!(!checks.is_empty(), "--allow leaves no check on");
    let functions = match args.function.as_deref() {
        Some(name) => vec![super::run::pick(&module, Some(name), &source.name)?],
        None => module.definitions().collect(),
    };
    let subjects = functions
        .iter()
        .filter_map(|it| Subject::new(&module, &it.name));
    let subjects: Vec<_> = subjects.collect();
    let options = args.limits.options(&model);
    let reports = runner::map(&subjects, |&subject| lint(subject, &checks, &options))?;
    // A callee's finding comes up again in its callers, and its own path is the shortest.
    let findings = reports.iter().flat_map(|report| &report.findings);
    let findings = findings.sorted_by_key(|it| (it.line, it.check, it.trace.len()));
    let coverage = functions
        .iter()
        .zip(&reports)
        .map(|(function, report)| Covered {
            name: &function.name,
            coverage: &report.coverage,
        });
    let linted = Linted {
        model: &model.name,
        checks: &checks,
        findings: findings
            .unique_by(|it| (it.line, it.check))
            .cloned()
            .collect(),
        functions: coverage.collect(),
    };
    let detail = Detail::full_if(args.full_trace);
    match args.format.format {
        Format::Text => output::text(|out| linted.write(out, &source.name, detail))?,
        Format::Json => output::json(&linted)?,
    }
    let flagged = linted.findings.iter().map(|_| Status::Refuted);
    let covered = linted.functions.iter().map(|it| match it.coverage {
        Coverage::Complete | Coverage::OwnCode => Status::Success,
        Coverage::Partial { .. } => Status::Inconclusive,
    });
    Ok(flagged.chain(covered).collect())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Linted<'_> {
    fn write(&self, out: &mut dyn Write, file: &str, detail: Detail) -> io::Result<()> {
        for finding in &self.findings {
            let (file, line, check) = (printable(file), finding.line, finding.check.name());
            let message = printable(&finding.message);
            writeln!(
                out,
                "{HEADING}{file}:{line}:{HEADING:#} {BAD}{check}{BAD:#}: {message}"
            )?;
            let call = format!(
                "@{}({})",
                finding.entry,
                finding.arguments.iter().join(", ")
            );
            writeln!(out, "  in {}:", printable(&call))?;
            trace::write_steps_that_matter(out, &finding.trace, detail)?;
            writeln!(out)?;
        }
        let (total, mut gaps, mut shallow) = (self.functions.len(), 0, Vec::new());
        for Covered { name, coverage } in &self.functions {
            let name = format!("@{}", printable(name));
            match coverage {
                Coverage::Complete => {}
                Coverage::OwnCode => shallow.push(name),
                Coverage::Partial { reason } => {
                    gaps += 1;
                    writeln!(out, "{DOUBTFUL}not all paths covered{DOUBTFUL:#}: {name}")?;
                    text::paragraph(out, "  ", reason)?;
                }
            }
        }
        if !shallow.is_empty() {
            text::paragraph(
                out,
                "covered without the insides of their callees: ",
                &shallow.join(", "),
            )?;
        }
        match (self.findings.len(), gaps) {
            _ if total == 0 => {
                return writeln!(out, "nothing to lint: the file defines no function");
            }
            (0, 0) => write!(out, "{GOOD}clean{GOOD:#}")?,
            (findings, _) => write!(out, "{}", counted(findings, "finding"))?,
        }
        let (covered, total) = (total - gaps, counted(total, "function"));
        writeln!(
            out,
            "; all paths covered in {covered} of {total} (model: {})",
            printable(self.model)
        )
    }
}
