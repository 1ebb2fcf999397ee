//! Draws a CFG with the path of a trace on it.
//!
//! Blocks stand in one column, in the order of the text, so that two functions can be read side by
//! side. An edge to the next block goes straight down; other forward edges run in lanes on the
//! left, and back edges on the right.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};
use relive_ir::Function;
use relive_pipeline::output::printable;
use relive_spec::trace::{Step, StepKind};

use super::{LINE, Picture, text_width};
use crate::escape::shortened;
use crate::listing::Listing;
use crate::story::{SIDES, Story, line_number};

const MAX_COLUMNS: usize = 52;
/// In a longer function, a block that the trace does not enter shows only its label.
const MAX_INSTRUCTIONS: usize = 40;
const PADDING: usize = 6;
const BLOCK_GAP: usize = 18;
const LANE: usize = 12;

/// The source's functions beside the target's.
pub(crate) fn cfgs(listings: &[Listing; 2], story: Option<&Story<'_>>) -> Picture {
    let sides = [0, 1].map(|side| {
        let trace = story.map(|story| story.traces[side]);
        let graphs = listings[side].0.iter().map(|function| {
            let title = printable(&format!("{} @{}", SIDES[side], function.name));
            let title = Picture::text("title", &shortened(&title, MAX_COLUMNS));
            let path = trace.map(|trace| Path::new(function, trace));
            Picture::column([title, draw(function, side, path.as_ref())], 4)
        });
        Picture::column(graphs, 2 * LINE)
    });
    Picture::row(sides, 28)
}

/// Names an instruction, so that the page can find the one that a step ran.
pub(crate) fn place(side: usize, function: &str, block: usize, line: u32) -> String {
    printable(&format!("{side}:{block}:{line}:{function}"))
}

/// The part of one function that a trace runs.
#[derive(Default)]
struct Path {
    blocks: HashSet<usize>,
    edges: HashSet<(usize, usize)>,
    /// By block and line.
    notes: HashMap<(usize, u32), String>,
}

impl Path {
    fn new(function: &Function, trace: &[Step]) -> Path {
        let mut path = Path::default();
        let mut last_of_activation = HashMap::new();
        for step in trace.iter().filter(|it| function.name == *it.function) {
            path.blocks.insert(step.block);
            if let Some(last) = last_of_activation.insert(step.activation, step) {
                let jumped = matches!(last.kind, StepKind::Jump | StepKind::Branch);
                if jumped || last.block != step.block {
                    path.edges.insert((last.block, step.block));
                }
            }
            if let Some(note) = step.note.as_ref().filter(|_| step.line > 0) {
                path.notes.insert((step.block, step.line), printable(note));
            }
        }
        path
    }
}

/// One line inside a block.
struct Line {
    class: &'static str,
    number: u32,
    text: String,
    /// Present on an instruction.
    place: Option<String>,
    noted: bool,
}

fn lines(function: &Function, side: usize, block: usize, path: Option<&Path>) -> Vec<Line> {
    let remark = |class, text: String, noted| Line {
        class,
        number: 0,
        text,
        place: None,
        noted,
    };
    let label = printable(&format!("{}:", function.blocks[block].name));
    let mut lines = vec![remark("title", label, false)];
    let idle = path.is_some_and(|path| !path.blocks.contains(&block));
    if idle && function.instructions().nth(MAX_INSTRUCTIONS).is_some() {
        return lines;
    }
    for instruction in &function.blocks[block].instructions {
        let number = instruction.line;
        let note = path.and_then(|path| path.notes.get(&(block, number)));
        lines.push(Line {
            class: "code",
            number,
            text: printable(&function.display_instruction(instruction).to_string()),
            place: (number > 0).then(|| place(side, &function.name, block, number)),
            noted: note.is_some(),
        });
        for part in note
            .iter()
            .flat_map(|it| textwrap::wrap(it, MAX_COLUMNS - 2))
        {
            lines.push(remark("note", format!("  {part}"), true));
        }
    }
    lines
}

/// Where a block stands.
#[derive(Clone, Copy)]
struct Span {
    top: usize,
    bottom: usize,
}

fn draw(function: &Function, side: usize, path: Option<&Path>) -> Picture {
    let count = function.blocks.len();
    let blocks: Vec<_> = (0..count).map(|b| lines(function, side, b, path)).collect();
    let all = blocks.iter().flatten();
    let last_line = all.clone().map(|line| line.number).max().unwrap_or(0);
    let gutter = text_width(&line_number(last_line)) + 2 * PADDING;
    let widest = all.map(|line| text_width(&shortened(&line.text, MAX_COLUMNS)));
    let width = gutter + widest.max().unwrap_or(0) + PADDING;

    let mut spans: Vec<Span> = Vec::new();
    for block in &blocks {
        let top = spans.last().map_or(0, |last| last.bottom + BLOCK_GAP);
        let bottom = top + block.len() * LINE + PADDING;
        spans.push(Span { top, bottom });
    }
    let edges = route(function);
    let lanes = |back| {
        let side = edges.iter().filter(|edge| edge.is_back() == back);
        side.map(|edge| edge.lane).max().unwrap_or(0)
    };
    let margin = |lanes| if lanes > 0 { (lanes + 1) * LANE } else { 0 };
    let left = margin(lanes(false));

    let drawing = html! {
        @for (index, (block, span)) in blocks.iter().zip(&spans).enumerate() {
            @let visited = path.map(|path| path.blocks.contains(&index));
            g.visited[visited == Some(true)].idle[visited == Some(false)]
                transform={ "translate(" (left) " " (span.top) ")" } {
                rect.block width=(width) height=(span.bottom - span.top) rx="5" {}
                @for (row, line) in block.iter().enumerate() {
                    (draw_line(line, PADDING / 2 + row * LINE, gutter, width))
                }
            }
        }
        @for edge in &edges {
            g.taken[path.is_some_and(|path| path.edges.contains(&(edge.from, edge.to)))] {
                (edge.draw(&spans, left, left + width))
            }
        }
    };
    Picture {
        width: left + width + margin(lanes(true)),
        height: spans.last().map_or(0, |span| span.bottom),
        drawing,
    }
}

fn draw_line(line: &Line, top: usize, gutter: usize, width: usize) -> Markup {
    let shown = shortened(&line.text, MAX_COLUMNS);
    let x = if line.class == "title" {
        PADDING
    } else {
        gutter
    };
    html! {
        @if line.noted || line.place.is_some() {
            rect.band.noted[line.noted] data-place=[&line.place] x="1" y=(top) width=(width - 2) height=(LINE) {}
        }
        @if line.number > 0 {
            text.faint x=(gutter - PADDING) y=(top + 13) text-anchor="end" { (line.number) }
        }
        text class=(line.class) x=(x) y=(top + 13) {
            (shown)
            @if shown != line.text { title { (line.text) } }
        }
    }
}

struct Edge {
    from: usize,
    to: usize,
    /// Counted outwards from 1. An edge to the next block has 0.
    lane: usize,
}

impl Edge {
    fn is_back(&self) -> bool {
        self.to <= self.from
    }

    fn draw(&self, spans: &[Span], left: usize, right: usize) -> Markup {
        let (from, to) = (spans[self.from], spans[self.to]);
        let (leave, enter) = (from.bottom - 6, to.top + 8);
        let (line, arrow) = if self.lane == 0 {
            let x = (left + right) / 2;
            (
                format!("M{x} {}V{}", from.bottom, to.top - 6),
                format!("M{x} {}l-4 -7h8z", to.top),
            )
        } else if self.is_back() {
            let lane = right + (self.lane + 1) * LANE - 4;
            (
                format!("M{right} {leave}H{lane}V{enter}H{}", right + 6),
                format!("M{right} {enter}l7 -4v8z"),
            )
        } else {
            let lane = left + 4 - (self.lane + 1) * LANE;
            (
                format!("M{left} {leave}H{lane}V{enter}H{}", left - 6),
                format!("M{left} {enter}l-7 -4v8z"),
            )
        };
        html! { path.edge d=(line) {} path.arrow d=(arrow) {} }
    }
}

/// Gives each edge the innermost lane that is free along its length, short edges first.
fn route(function: &Function) -> Vec<Edge> {
    let blocks = function.blocks.iter().enumerate();
    let mut ends: Vec<_> = blocks
        .flat_map(|(from, block)| block.successors().map(move |to| (from, to.index())))
        .collect();
    ends.sort_by_key(|&(from, to)| (from.abs_diff(to), from, to));
    ends.dedup();
    let mut edges: Vec<Edge> = Vec::new();
    for (from, to) in ends {
        let mut edge = Edge { from, to, lane: 0 };
        if to != from + 1 {
            // An edge leaves the foot of a block and enters the head of one.
            let extent = |edge: &Edge| {
                let (leave, enter) = (2 * edge.from + 1, 2 * edge.to);
                (leave.min(enter), leave.max(enter))
            };
            let (start, end) = extent(&edge);
            let occupied: HashSet<_> = (edges.iter())
                .filter(|other| other.is_back() == edge.is_back())
                .filter(|other| extent(other).0 <= end && start <= extent(other).1)
                .map(|other| other.lane)
                .collect();
            edge.lane = 1;
            while occupied.contains(&edge.lane) {
                edge.lane += 1;
            }
        }
        edges.push(edge);
    }
    edges
}
