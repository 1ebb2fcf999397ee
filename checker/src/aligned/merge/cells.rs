//! What two pairs both know of shared memory.

use std::collections::HashMap;

use itertools::Itertools;

use super::Merger;
use crate::aligned::memory::{Cell, Span, Tags};
use crate::aligned::state::Pair;
use crate::aligned::value::{Node, Place, Sort};
use crate::setting::Side;

impl<'a> Merger<'_, '_, 'a> {
    /// `pair` has the cells of the first. One is kept at its own place, and at its distance from each pointer that has moved.
    pub(super) fn cells(&mut self, pair: &mut Pair<'a>, second: &Pair<'a>) {
        let pointers = self.moved_pointers([pair, second]);
        for cell in std::mem::take(&mut pair.cells) {
            let (own, count) = (cell.span.place, pair.cells.len());
            if self.lasts(own.base) {
                pair.cells.extend(self.cell(&cell, own, second));
            }
            for &values in pointers.get(&own.base).into_iter().flatten() {
                let [first, other] = values.map(|it| self.aligner.graph.place(it));
                let moved = |it: Place| Place {
                    offset: it.offset + own.offset - first.offset,
                    ..it
                };
                let is_known = |it: &Cell| it.span.place == moved(other);
                if second.cells.iter().any(is_known) {
                    let general = self.node(values);
                    // A write to such an object would leave the cell standing.
                    if self.aligner.leads_to_hidden(&pair[Side::Source], general) {
                        continue;
                    }
                    let place = moved(self.aligner.graph.place(general));
                    let merged = self.cell(&cell, moved(other), second);
                    let merged = merged.map(|it| Cell {
                        span: Span { place, ..it.span },
                        ..it
                    });
                    let is_new = |new: &Cell| !pair.cells.iter().any(|it| it.span.meets(new.span));
                    let merged = merged.filter(is_new);
                    pair.cells.extend(merged);
                }
            }
            self.is_wider |= pair.cells.len() == count;
        }
    }

    /// The pointers that the source has, where they differ, by the base of the first.
    fn moved_pointers(&self, both: [&Pair<'a>; 2]) -> HashMap<Node, Vec<[Node; 2]>> {
        let ([first, second], graph) = (
            both.map(|it| &it.sides[0].frame().slots),
            &self.aligner.graph,
        );
        let values = first
            .iter()
            .zip(second)
            .filter_map(|(own, other)| Some([(*own)?, (*other)?]));
        let moved = values.filter(|&[own, other]| own != other && graph[own].sort == Sort::Pointer);
        moved
            .unique()
            .into_group_map_by(|it| graph.place(it[0]).base)
    }

    /// What `cell` has in common with the bytes that `second` has at `place`.
    fn cell(&mut self, cell: &Cell, place: Place, second: &Pair<'a>) -> Option<Cell> {
        let (wanted, mut cell) = (Span { place, ..cell.span }, cell.clone());
        let covers = |it: &&Cell| {
            it.span.meets(wanted)
                && it.span.start() <= wanted.start()
                && wanted.end() <= it.span.end()
        };
        let other = second.cells.iter().find(covers)?;
        let before = (cell.span.tags, cell.crossed.len());
        if cell.span.tags != other.span.tags {
            cell.span.tags = Tags::NONE;
        }
        cell.crossed = cell
            .crossed
            .iter()
            .chain(&other.crossed)
            .copied()
            .unique()
            .collect();
        self.is_wider |= before != (cell.span.tags, cell.crossed.len());
        let theirs =
            self.aligner
                .graph
                .slice(other.bytes, wanted.start() - other.span.start(), wanted.len);
        cell.bytes = self.bytes([cell.bytes, theirs]);
        cell.crossed
            .iter()
            .all(|&it| self.tags_last(it))
            .then_some(cell)
    }
}
