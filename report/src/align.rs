//! Lays two traces side by side, and leaves out the steps that do not matter.

use std::collections::HashSet;

use relive_spec::trace::{Datum, Life, Step, StepKind};
use similar::{Algorithm, capture_diff_slices};

/// How much of a trace to show.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Detail {
    /// The steps that matter, without the middle of a long trace.
    #[default]
    Brief,
    /// Every step.
    Full,
}

impl Detail {
    /// `Full` if `full`, and else `Brief`.
    pub fn full_if(full: bool) -> Detail {
        if full { Detail::Full } else { Detail::Brief }
    }
}

/// One line of the two traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Row {
    /// The positions of a step of the source and of a step of the target.
    Steps([Option<usize>; 2]),
    /// This many rows are left out.
    Gap(usize),
}

/// A longer table loses its middle.
const MAX_ROWS: usize = 40;
const HEAD: usize = 10;
const TAIL: usize = 16;
/// Rows kept on each side of a note.
const CONTEXT: usize = 2;
/// Matching is quadratic, so longer stretches between two events are just laid next to each other.
const MAX_MATCHED: usize = 2000;

pub(super) fn rows(traces: [&[Step]; 2], detail: Detail) -> Vec<Row> {
    let shown = [0, 1].map(|side| match detail {
        Detail::Brief => steps_that_matter(traces[side], traces[1 - side]),
        Detail::Full => (0..traces[side].len()).collect(),
    });
    let mut rest = shown.each_ref().map(Vec::as_slice);
    let mut rows = Vec::new();
    let next = |rest: [&[usize]; 2], side: usize| {
        let first = rest[side].first();
        first.map(|&step| traces[side][step].events_before)
    };
    while let Some(events) = next(rest, 0).into_iter().chain(next(rest, 1)).min() {
        let stretch = [0, 1].map(|side| {
            let within = |&&step: &&usize| traces[side][step].events_before <= events;
            let length = rest[side].iter().take_while(within).count();
            let (stretch, later) = rest[side].split_at(length);
            rest[side] = later;
            stretch
        });
        match_up(traces, stretch, &mut rows);
    }
    match detail {
        Detail::Brief if rows.len() > MAX_ROWS => elide(traces, &rows),
        _ => rows,
    }
}

fn steps_that_matter(trace: &[Step], other: &[Step]) -> Vec<usize> {
    let on_other_side: HashSet<_> = other.iter().map(|step| step.text.as_str()).collect();
    let matters = |step: &Step| match (step.kind, &step.value) {
        (StepKind::Jump, _) => false,
        (StepKind::Allocation, _) => step.lives.iter().any(|change| change.life == Life::Gone),
        (StepKind::Compute, None | Some(Datum::Address { .. })) => false,
        (StepKind::Compute, Some(Datum::Poison | Datum::Undef)) => true,
        (StepKind::Compute, _) if step.text.contains("coro.size") => false,
        (StepKind::Compute, _) => !on_other_side.contains(step.text.as_str()),
        _ => true,
    };
    // Every trace opens with the environment's call of the function.
    let opens = |index| index == 0 && trace[0].kind == StepKind::Environment;
    let shown =
        |&index: &usize| trace[index].note.is_some() || (matters(&trace[index]) && !opens(index));
    (0..trace.len()).filter(shown).collect()
}

/// Puts equal steps on one row, and the two events that close the stretch too.
fn match_up(traces: [&[Step]; 2], stretch: [&[usize]; 2], rows: &mut Vec<Row>) {
    let [source, target] = stretch;
    if source.len() + target.len() > MAX_MATCHED {
        return zip(source, target, rows);
    }
    let [old, new] = [0, 1].map(|side| {
        let steps = stretch[side].iter().map(|&step| &traces[side][step]);
        let key = |step: &Step| (step.kind != StepKind::Event).then(|| step.text.clone());
        steps.map(key).collect::<Vec<_>>()
    });
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        zip(
            &source[change.old_range()],
            &target[change.new_range()],
            rows,
        );
    }
}

fn zip(source: &[usize], target: &[usize], rows: &mut Vec<Row>) {
    let row = |index| Row::Steps([source.get(index).copied(), target.get(index).copied()]);
    rows.extend((0..source.len().max(target.len())).map(row));
}

fn elide(traces: [&[Step]; 2], rows: &[Row]) -> Vec<Row> {
    let mut keep = vec![false; rows.len()];
    keep[..HEAD].fill(true);
    keep[rows.len() - TAIL..].fill(true);
    for (index, row) in rows.iter().enumerate() {
        let Row::Steps(steps) = row else { continue };
        let noted = |side: usize| steps[side].is_some_and(|at| traces[side][at].note.is_some());
        if noted(0) || noted(1) {
            keep[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)].fill(true);
        }
    }
    let mut kept = Vec::new();
    let mut start = 0;
    for run in keep.chunk_by(PartialEq::eq) {
        if run[0] || run.len() <= CONTEXT {
            kept.extend(&rows[start..start + run.len()]);
        } else {
            kept.push(Row::Gap(run.len()));
        }
        start += run.len();
    }
    kept
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn step(kind: &str, text: &str, events_before: usize) -> Step {
        serde_json::from_value(json!({
            "kind": kind, "function": "f", "block": 0, "line": 1, "text": text,
            "events_before": events_before, "activation": 0, "thread": 0, "lives": [],
        }))
        .unwrap()
    }

    #[test]
    fn events_share_a_row_and_no_step_is_matched_across_one() {
        let source = [
            step("access", "store", 0),
            step("jump", "br", 0),
            step("event", "call @f(1)", 0),
            step("event", "ret", 1),
        ];
        let target = [
            step("event", "call @f(2)", 0),
            step("access", "store", 1),
            step("event", "ret", 1),
        ];

        let expected = [
            [Some(0), None],
            [Some(2), Some(0)],
            [None, Some(1)],
            [Some(3), Some(2)],
        ];
        assert_eq!(
            rows([&source, &target], Detail::Brief),
            expected.map(Row::Steps)
        );
    }

    #[test]
    fn a_long_trace_loses_its_middle_but_not_its_notes() {
        let mut trace: Vec<_> = (0..1000).map(|n| step("event", "call", n)).collect();
        trace[500].note = Some("here".into());

        let brief = rows([&trace, &trace], Detail::Brief);

        assert!(brief.len() <= MAX_ROWS);
        assert!(brief.contains(&Row::Steps([Some(500); 2])));
        let count = |row: &Row| if let Row::Gap(rows) = row { *rows } else { 1 };
        assert_eq!(brief.iter().map(count).sum::<usize>(), 1000);
        assert_eq!(rows([&trace, &trace], Detail::Full).len(), 1000);
    }
}
