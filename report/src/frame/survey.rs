//! The report of `frame-survey`.

use std::io::{self, Write};

use anyhow::Result;
use itertools::Itertools;
use relive_frame::llvm::{Counterexample, SmallBlock, Survey};
use serde_json::{Value, json};

use crate::Format;
use crate::style::{BAD, GOOD};

/// Prints which claims held in a survey that was made with this many `sweeps`.
pub fn print_survey(survey: &Survey, sweeps: u32, format: Format) -> Result<()> {
    format.print(&survey_json(survey, sweeps), |out| {
        write_survey(out, survey, sweeps)
    })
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
