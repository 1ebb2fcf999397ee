//! Draws the life of each object, and the activations with their threads, against the rows of the
//! two traces.

use std::collections::HashMap;

use maud::{Markup, html};
use relive_pipeline::output::printable;
use relive_spec::trace::{Life, LifeChange, Step};

use super::{Picture, text_width};
use crate::align::Row;
use crate::escape::shortened;
use crate::story::{SIDES, Story, line_number};

const LANE: usize = 22;
const MAX_NAME: usize = 24;
/// Further objects are counted but not drawn.
const MAX_OBJECTS: usize = 12;

/// What a lane shows in one column.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Object(Life),
    Running { activation: u32, thread: u32 },
}

impl State {
    /// The class of its bar, and its labels, longest first.
    fn look(self) -> (&'static str, Vec<String>) {
        let plain = |name: &'static str| (name, vec![name.to_owned()]);
        match self {
            State::Object(Life::Alive) => plain("alive"),
            State::Object(Life::Dead) => plain("dead"),
            State::Object(Life::Gone) => plain("gone"),
            State::Running { activation, thread } => (
                if thread == 0 {
                    "first-thread"
                } else {
                    "other-thread"
                },
                vec![
                    format!("activation {activation} on thread {thread}"),
                    format!("#{activation}, thread {thread}"),
                    format!("#{activation}"),
                ],
            ),
        }
    }
}

struct Lane {
    name: String,
    /// One for each row of the story.
    states: Vec<Option<State>>,
}

/// Each object's name, and the steps at which its life changes. A name that comes back after its
/// object has gone, as in a second activation, is that of another object.
fn histories(trace: &[Step]) -> Vec<(&str, Vec<(usize, Life)>)> {
    let mut histories = Vec::new();
    let mut present = HashMap::new();
    for (index, step) in trace.iter().enumerate() {
        for LifeChange { object, life, .. } in &step.lives {
            let position = *present.entry(object).or_insert_with(|| {
                histories.push((object.as_str(), Vec::new()));
                histories.len() - 1
            });
            histories[position].1.push((index, *life));
            if *life == Life::Gone {
                present.remove(object);
            }
        }
    }
    histories
}

/// The lanes of one side, and the number of objects that have none.
fn lanes(story: &Story<'_>, side: usize) -> (Vec<Lane>, usize) {
    let trace = story.traces[side];
    let position = |row: &Row| match row {
        Row::Steps(steps) => steps[side],
        Row::Gap(_) => None,
    };
    // The number of steps that have run by the end of each row, shown or not.
    let progress: Vec<usize> = (story.rows.iter())
        .scan(0, |done, row| {
            *done = position(row).map_or(*done, |step| step + 1);
            Some(*done)
        })
        .collect();

    let mut changes = histories(trace);
    // Objects that a note names come first, so that they are among those drawn.
    let notes: Vec<_> = trace.iter().filter_map(|it| it.note.as_ref()).collect();
    changes.sort_by_cached_key(|(name, _)| !notes.iter().any(|note| note.contains(name)));

    let mut lanes = Vec::new();
    if trace.iter().any(|step| step.activation > 0) {
        let running = |&done: &usize| {
            let &Step {
                activation, thread, ..
            } = trace[..done].last()?;
            Some(State::Running { activation, thread })
        };
        lanes.push(Lane {
            name: "running".to_owned(),
            states: progress.iter().map(running).collect(),
        });
    }
    lanes.extend(changes.iter().take(MAX_OBJECTS).map(|(name, history)| {
        let life = |&done: &usize| {
            let past = history.partition_point(|&(index, _)| index < done);
            history[..past].last().map(|&(_, life)| State::Object(life))
        };
        Lane {
            name: shortened(&printable(name), MAX_NAME),
            states: progress.iter().map(life).collect(),
        }
    }));
    (lanes, changes.len().saturating_sub(MAX_OBJECTS))
}

/// The measures that both sides share.
#[derive(Clone, Copy)]
struct Grid {
    left: usize,
    column: usize,
}

impl Grid {
    fn x(self, column: usize) -> usize {
        self.left + column * self.column
    }
}

pub(crate) fn timeline(story: &Story<'_>) -> Picture {
    let sides = [0, 1].map(|side| lanes(story, side));
    let names = sides.iter().flat_map(|(lanes, _)| lanes);
    let names = names.map(|lane| text_width(&lane.name));
    let lines = story.traces.iter().copied().flatten().map(|step| step.line);
    let narrowest = text_width(&line_number(lines.max().unwrap_or(0))) + 8;
    let grid = Grid {
        left: names.max().unwrap_or(0).max(text_width("source, line")) + 12,
        column: (700 / story.rows.len().max(1)).min(160).max(narrowest),
    };
    let sides = sides.iter().enumerate().map(|(side, (lanes, left_out))| {
        let more = format!("and {left_out} more objects");
        let more = (*left_out > 0).then(|| Picture::text("faint", &more));
        let drawn = draw_side(story, side, lanes, grid);
        Picture::column([drawn].into_iter().chain(more), 2)
    });
    Picture::column(sides, 10)
}

fn draw_side(story: &Story<'_>, side: usize, lanes: &[Lane], grid: Grid) -> Picture {
    let height = (lanes.len() + 1) * LANE;
    let drawing = html! {
        text.title y="15" { (SIDES[side]) ", line" }
        @for (index, &row) in story.rows.iter().enumerate() {
            @let step = story.steps(row)[side];
            @let noted = step.is_some_and(|step| step.note.is_some());
            rect.band.column.noted[noted] data-row=(index) x=(grid.x(index)) width=(grid.column) height=(height) {}
            text.faint[!noted].note[noted] x=(grid.x(index) + grid.column / 2) y="15" text-anchor="middle" {
                @if let Some(step) = step { (line_number(step.line)) }
                @if let Row::Gap(_) = row { "…" }
            }
        }
        @for (index, lane) in lanes.iter().enumerate() {
            (draw_lane(lane, (index + 1) * LANE, grid))
        }
    };
    Picture {
        width: grid.x(story.rows.len()),
        height,
        drawing,
    }
}

fn draw_lane(lane: &Lane, top: usize, grid: Grid) -> Markup {
    let mut bars = Vec::new();
    let mut start = 0;
    for run in lane.states.chunk_by(PartialEq::eq) {
        bars.extend(run[0].map(|state| (state.look(), grid.x(start), run.len() * grid.column)));
        start += run.len();
    }
    html! {
        text y=(top + 14) { (lane.name) }
        @for ((class, labels), x, width) in bars {
            rect class=(class) x=(x + 1) y=(top + 1) width=(width - 2) height=(LANE - 5) rx="3" {
                title { (lane.name) ": " (labels[0]) }
            }
            @if let Some(label) = labels.iter().find(|label| text_width(label) + 8 <= width) {
                text x=(x + 5) y=(top + 14) { (label) }
            }
        }
    }
}
