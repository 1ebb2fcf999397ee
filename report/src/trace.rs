//! One trace on its own, for a terminal.

use std::io::{self, Write};

use relive_pipeline::output::printable;
use relive_spec::trace::{Step, StepKind};

use super::align::{self, Row};
use super::{Detail, story};
use crate::style::{BAD, FAINT};

/// A trace of up to this many steps is shown whole, but for its jumps.
const SHORT: usize = 200;

pub(crate) fn write(out: &mut dyn Write, trace: &[Step], detail: Detail) -> io::Result<()> {
    if detail == Detail::Full || trace.len() > SHORT {
        return write_steps_that_matter(out, trace, detail);
    }
    let (mut shown, digits) = (
        trace
            .iter()
            .filter(|it| it.kind != StepKind::Jump || it.note.is_some()),
        digits(trace),
    );
    shown.try_for_each(|step| write_step(out, step, digits))
}

pub(crate) fn write_steps_that_matter(
    out: &mut dyn Write,
    trace: &[Step],
    detail: Detail,
) -> io::Result<()> {
    let digits = digits(trace);
    for row in align::rows([trace, trace], detail) {
        match row {
            Row::Gap(rows) => writeln!(out, "  {FAINT}{}{FAINT:#}", story::gap_text(rows))?,
            Row::Steps([Some(at), _]) => write_step(out, &trace[at], digits)?,
            Row::Steps([None, _]) => {}
        }
    }
    Ok(())
}

fn digits(trace: &[Step]) -> usize {
    story::line_number(trace.iter().map(|step| step.line).max().unwrap_or(0)).len()
}

fn write_step(out: &mut dyn Write, step: &Step, digits: usize) -> io::Result<()> {
    write!(out, "  ")?;
    crate::text::numbered(out, step, digits, &story::step_text(step))?;
    match &step.note {
        Some(note) => writeln!(out, "   {BAD}<- {}{BAD:#}", printable(note)),
        None => writeln!(out),
    }
}
