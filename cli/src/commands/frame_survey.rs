//! `relive frame-survey`.

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use itertools::Itertools;
use relive_spec::frame::llvm::{Counterexample, MAX_SURVEY_BLOCKS, SmallBlock, Survey};
use serde_json::{Value, json};

use crate::options::{Format, FormatOption};
use crate::output;
use crate::status::Status;
use crate::style::{BAD, GOOD};

const EXAMPLES: &str = "\
Examples:
  relive frame-survey
  relive frame-survey --sweeps 3 --format json

Some of the claims are known to fail, so a counterexample does not change the exit status.";

/// Test the suspend-crossing analyses on every small control-flow graph
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The most blocks in a graph. 5 takes seconds, and 6 over a hundred times as long
    #[arg(long, value_name = "COUNT", default_value_t = 5, value_parser = block_count())]
    blocks: usize,
    /// How many sweeps the analysis with a fixed number makes
    #[arg(long, value_name = "COUNT", default_value_t = 2)]
    sweeps: u32,
    #[command(flatten)]
    format: FormatOption,
}

fn block_count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MAX_SURVEY_BLOCKS as u64)
}

pub(crate) fn run(args: &Args) -> Result<Status> {
    let survey = Survey::run(args.blocks, args.sweeps);
    match args.format.format {
        Format::Text => output::text(|out| write_survey(out, &survey, args.sweeps))?,
        Format::Json => output::json(&survey_json(&survey, args.sweeps))?,
    }
    Ok(Status::Success)
}

fn write_survey(out: &mut dyn Write, survey: &Survey, sweeps: u32) -> io::Result<()> {
    let Survey { graphs, blocks, .. } = survey;
    writeln!(
        out,
        "Graphs: all {graphs} of up to {blocks} blocks. Sweeps: {sweeps}."
    )?;
    for finding in &survey.findings {
        let claim = finding.claim.statement();
        match &finding.counterexample {
            None => writeln!(out, "\n{GOOD}holds{GOOD:#}  {claim}")?,
            Some(counterexample) => {
                writeln!(out, "\n{BAD}fails{BAD:#}  {claim}")?;
                write_counterexample(out, counterexample)?;
            }
        }
    }
    Ok(())
}

fn write_counterexample(out: &mut dyn Write, example: &Counterexample) -> io::Result<()> {
    for (index, block) in example.cfg.blocks.iter().enumerate() {
        writeln!(out, "         b{index}: {}", describe(block))?;
    }
    let Counterexample {
        definition, user, ..
    } = example;
    let order = example.order.iter().format(" b");
    let verdict = if example.crosses {
        "crosses, but is missed"
    } else {
        "does not cross, but is said to"
    };
    writeln!(
        out,
        "       In the order b{order}, a value of b{definition} used in b{user} {verdict}."
    )
}

fn describe(block: &SmallBlock) -> String {
    match block {
        SmallBlock::Plain(next) if next.is_empty() => "ret".to_owned(),
        SmallBlock::Plain(next) => format!("br b{}", next.iter().format(", b")),
        SmallBlock::Save(next) => format!("coro.save, then b{next}"),
        SmallBlock::Suspend {
            woken,
            leaving: None,
        } => format!("coro.suspend, resumed in b{woken}"),
        SmallBlock::Suspend {
            woken,
            leaving: Some(leaving),
        } => {
            format!("coro.suspend, resumed in b{woken}, -1 to b{leaving}")
        }
        SmallBlock::End {
            unwind: false,
            next,
        } => format!("coro.end, then b{next}"),
        SmallBlock::End { unwind: true, next } => format!("unwinding coro.end, then b{next}"),
    }
}

fn survey_json(survey: &Survey, sweeps: u32) -> Value {
    let claims = survey.findings.iter().map(|finding| {
        let counterexample = finding.counterexample.as_ref().map(|example| {
            json!({
                "blocks": Value::from_iter(example.cfg.blocks.iter().map(describe)),
                "order": example.order,
                "definition": example.definition,
                "use": example.user,
                "crosses": example.crosses,
            })
        });
        json!({
            "name": finding.claim.name(),
            "statement": finding.claim.statement(),
            "holds": counterexample.is_none(),
            "counterexample": counterexample,
        })
    });
    let claims = Value::from_iter(claims);
    json!({"blocks": survey.blocks, "graphs": survey.graphs, "sweeps": sweeps, "claims": claims})
}
