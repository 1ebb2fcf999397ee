//! The report of `run`: one execution.

use std::io::{self, Write};

use anyhow::{Result, bail};
use itertools::Itertools;
use relive_ir::Function;
use relive_pipeline::Status;
use relive_pipeline::output::{self, printable};
use relive_spec::model::Model;
use relive_spec::run::{Ending, Execution};
use serde::Serialize;

use crate::style::{BAD, DOUBTFUL, GOOD, HEADING};
use crate::{Detail, Format, text, trace};

/// Prints the trace and how it ends. A run that the interpreter refused is an error.
pub fn print(
    function: &Function,
    model: &Model,
    execution: &Execution,
    format: Format,
    detail: Detail,
) -> Result<Status> {
    #[derive(Serialize)]
    struct Object<'a> {
        name: &'a str,
        model: &'a str,
        #[serde(flatten)]
        execution: &'a Execution,
    }
    let print_text = || output::text(|out| write_text(out, function, model, execution, detail));
    if let Ending::Refused { reason } = &execution.ending {
        if format == Format::Text && execution.trace.len() > 1 {
            print_text()?;
        }
        bail!("{}", printable(reason));
    }
    match format {
        Format::Text => print_text()?,
        Format::Json => output::json(&Object {
            name: &function.name,
            model: &model.name,
            execution,
        })?,
    }
    Ok(match execution.ending {
        Ending::Returned | Ending::Unwound | Ending::Waiting => Status::Success,
        Ending::Undefined { .. } => Status::Refuted,
        _ => Status::Inconclusive,
    })
}

fn write_text(
    out: &mut dyn Write,
    function: &Function,
    model: &Model,
    execution: &Execution,
    detail: Detail,
) -> io::Result<()> {
    let (name, model) = (printable(&function.name), printable(&model.name));
    writeln!(out, "{HEADING}@{name}{HEADING:#} (model: {model})")?;
    let params = function.params.iter().map(|param| &function[param.id].name);
    let mut inputs = params
        .zip(&execution.arguments)
        .map(|(name, value)| format!("%{name} = {value}"));
    if !execution.arguments.is_empty() {
        writeln!(out, "  input: {}", printable(&inputs.join(", ")))?;
    }
    writeln!(out)?;
    trace::write(out, &execution.trace, detail)?;
    writeln!(out)?;
    match (&execution.ending, &execution.result) {
        (Ending::Returned, Some(result)) => {
            writeln!(
                out,
                "{GOOD}returned{GOOD:#} {}",
                printable(&result.to_string())
            )
        }
        (Ending::Returned, None) => writeln!(out, "{GOOD}returned{GOOD:#}"),
        (Ending::Unwound, _) => writeln!(out, "{GOOD}unwound{GOOD:#}"),
        (Ending::Waiting, _) => writeln!(out, "{GOOD}stopped{GOOD:#}: the environment has control"),
        (Ending::Undefined { rule, line }, _) => {
            write!(out, "{BAD}undefined behaviour{BAD:#} ")?;
            match line {
                0 => writeln!(out, "in the environment's move")?,
                line => writeln!(out, "on line {line}")?,
            }
            text::paragraph(out, "  rule: ", &format!("[{rule}] {}", rule.statement()))
        }
        (Ending::Unknown { reason }, _) => {
            writeln!(out, "{DOUBTFUL}unknown{DOUBTFUL:#}: {}", printable(reason))
        }
        _ => Ok(()),
    }
}
