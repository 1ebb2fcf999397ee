//! Reading and writing bytes.

use relive_ir::Flags;

use super::alias::{Span, Tags};
use super::race::Aspects;
use crate::aligned::state::{Pair, State};
use crate::aligned::traits::Traits;
use crate::aligned::value::{Kind, Marks, Node, Place, Sort};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::setting::Side;

/// The most that is remembered of shared memory. To forget is always sound.
const MAX_CELLS: usize = 192;

/// Bytes that one side has written, or has read past writes that may have been to them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Write {
    pub span: Span,
    pub bytes: Node,
    pub is_only_read: bool,
}

/// Bytes that both sides have. The tags are those of an access of the source's.
#[derive(Clone, PartialEq)]
pub(crate) struct Cell {
    pub span: Span,
    pub bytes: Node,
    /// Later writes had these tags, so the cell serves only a read whose tags conflict with them all.
    pub crossed: Vec<Tags>,
}

/// A read under way: the parts that have been found, and the ranges of offsets that have not.
struct Search {
    found: Vec<(i64, Node)>,
    missing: Vec<(i64, i64)>,
}

impl<'a> Aligner<'_, 'a> {
    /// The private contents that `span` is in. It is an obstacle if it goes beyond them.
    fn private(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        span: Span,
        writes: bool,
    ) -> Outcome<Option<Node>> {
        let local = self.graph.object(span.place.base);
        let Some((id, contents)) =
            local.and_then(|id| Some((id, self.local(&mut pair[side], id).contents?)))
        else {
            self.lend(pair, side, span.place.base)?;
            return Ok(None);
        };
        if span.start() < 0 || span.end() as u64 > self.graph.len(contents) {
            return obstacle("an access outside a local");
        }
        match writes {
            true => self.note_use(pair, side, id, Aspects::empty(), Aspects::CONTENTS)?,
            false => self.note_use(pair, side, id, Aspects::CONTENTS, Aspects::empty())?,
        }
        if writes && span.len == self.graph.len(contents) {
            self.local(&mut pair[side], id).stale -= Aspects::CONTENTS;
        }
        Ok(Some(contents))
    }

    pub(crate) fn write(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        place: Place,
        bytes: Node,
        tags: Tags,
    ) -> Outcome {
        let span = Span {
            place,
            len: self.graph.len(bytes),
            tags,
        };
        match self
            .private(pair, side, span, true)?
            .zip(self.graph.object(place.base))
        {
            Some((contents, id)) => {
                self.local(&mut pair[side], id).contents =
                    Some(self.graph.splice(contents, place.offset as u64, bytes))
            }
            None => self.write_shared(pair, side, span, bytes)?,
        }
        Ok(())
    }

    fn write_shared(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        mut span: Span,
        bytes: Node,
    ) -> Outcome {
        self.give_away(pair, side, bytes)?;
        self.note_shown(bytes, Marks::LOAN);
        // A store that is undone before the two sides are compared would still break the promise.
        let is_undone = |it: &Write| {
            it.span.meets(span)
                && !it.is_only_read
                && self.graph.local_under(span.place.base).is_none()
        };
        if side == Side::Target
            && self.has(Traits::INVARIANT_LOADS)
            && pair[side].writes.iter().any(is_undone)
        {
            return obstacle("a store may change for a while what is loaded as invariant");
        }
        let writes = &mut pair[side].writes;
        if writes
            .iter()
            .any(|it| it.span.tags == Tags::ERASING && it.span.meets(span))
        {
            span.tags = Tags::ERASING;
        }
        self.split_writes(writes, span);
        // What was read after a write that goes says nothing of memory without that write.
        let mut is_past = false;
        writes.retain(|it| {
            let is_over = it.span.meets(span);
            is_past |= is_over && !it.is_only_read;
            !(is_over || (is_past && it.is_only_read))
        });
        writes.push(Write {
            span,
            bytes,
            is_only_read: false,
        });
        Ok(())
    }

    /// Cuts each write that straddles an end of `span`.
    pub(super) fn split_writes(&mut self, writes: &mut Vec<Write>, span: Span) {
        for seam in [span.start(), span.end()] {
            let straddles = |it: &Write| {
                it.span.place.base == span.place.base
                    && it.span.start() < seam
                    && seam < it.span.end()
            };
            while let Some(at) = writes.iter().position(straddles) {
                let whole = writes[at];
                let halves =
                    [(whole.span.start(), seam), (seam, whole.span.end())].map(|(start, end)| {
                        Write {
                            span: whole.span.part(start, end),
                            bytes: self.graph.slice(
                                whole.bytes,
                                start - whole.span.start(),
                                (end - start) as u64,
                            ),
                            ..whole
                        }
                    });
                writes.splice(at..=at, halves);
            }
        }
    }

    fn take_from(&mut self, search: &mut Search, span: Span, bytes: Node) {
        for (start, end) in std::mem::take(&mut search.missing) {
            let (from, to) = (start.max(span.start()), end.min(span.end()));
            if from >= to {
                search.missing.push((start, end));
                continue;
            }
            search.found.push((
                from,
                self.graph
                    .slice(bytes, from - span.start(), (to - from) as u64),
            ));
            search.missing.extend(
                [(start, from), (to, end)]
                    .into_iter()
                    .filter(|it| it.0 < it.1),
            );
        }
    }

    pub(crate) fn read(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        mut span: Span,
    ) -> Outcome<Node> {
        if let Some(contents) = self.private(pair, side, span, false)? {
            return Ok(self.graph.slice(contents, span.start(), span.len));
        }
        if let Some(bytes) = self.read_constant(pair, side, span)? {
            return Ok(bytes);
        }
        // A write may lie on the other side of a marker than the one that vouches for its tags.
        let is_erased =
            |it: &Write| it.span.tags == Tags::ERASING && self.may_meet(&pair[side], it.span, span);
        if pair[side].writes.iter().any(is_erased) {
            span.tags = Tags::NONE;
        }
        let mut search = Search {
            found: Vec::new(),
            missing: vec![(span.start(), span.end())],
        };
        let mut in_the_way = None;
        for (at, write) in pair[side].writes.iter().enumerate().rev() {
            if write.span.meets(span) {
                self.take_from(&mut search, write.span, write.bytes);
            } else if !write.is_only_read && self.may_meet(&pair[side], write.span, span) {
                in_the_way = Some(at);
                break;
            }
        }
        if in_the_way.is_none() && !search.missing.is_empty() {
            self.read_cells(pair, side, span, &mut search);
        }
        for (start, end) in std::mem::take(&mut search.missing) {
            let (part, mut args) = (span.part(start, end), vec![span.place.base, pair.memory]);
            let writes = &pair[side].writes[..in_the_way.map_or(0, |it| it + 1)];
            let writes = writes
                .iter()
                .filter(|it| !it.is_only_read && self.may_meet(&pair[side], it.span, part));
            let groups = self.by_base(&pair[side], writes);
            groups
                .into_iter()
                .for_each(|it| self.spell_out(it, &mut args));
            let memory = self.graph.node(Kind::Memory, Sort::Name, &args);
            let bytes = self.graph.slice(memory, start, part.len);
            match in_the_way {
                Some(_) => pair[side].writes.push(Write {
                    span: part,
                    bytes,
                    is_only_read: true,
                }),
                None => self.remember(pair, side, part, bytes),
            }
            search.found.push((start, bytes));
        }
        search.found.sort_unstable();
        Ok(self
            .graph
            .concat(&Vec::from_iter(search.found.iter().map(|it| it.1))))
    }

    /// Gathers the writes that have one base, as far as the order of the others allows.
    fn by_base<'w>(
        &self,
        state: &State<'a>,
        writes: impl Iterator<Item = &'w Write>,
    ) -> Vec<Vec<Write>> {
        let mut groups: Vec<Vec<Write>> = Vec::new();
        for &write in writes {
            let is_own = |group: &[Write]| group[0].span.place.base == write.span.place.base;
            let stops = |group: &&mut Vec<Write>| {
                is_own(group)
                    || group
                        .iter()
                        .any(|it| self.may_meet(state, it.span, write.span))
            };
            match groups.iter_mut().rfind(stops).filter(|it| is_own(it)) {
                Some(group) => group.push(write),
                None => groups.push(vec![write]),
            }
        }
        groups
    }

    /// Adds a pointer and bytes for each unbroken run, so that it does not matter how the writes were cut up.
    fn spell_out(&mut self, mut writes: Vec<Write>, args: &mut Vec<Node>) {
        writes.sort_by_key(|it| it.span.start());
        for run in writes.chunk_by(|a, b| a.span.end() == b.span.start()) {
            let Place { base, offset } = run[0].span.place;
            let bytes = Vec::from_iter(run.iter().map(|it| it.bytes));
            args.extend([
                self.graph.offset(base, offset, Flags::default()),
                self.graph.concat(&bytes),
            ]);
        }
    }

    fn read_cells(&mut self, pair: &mut Pair<'a>, side: Side, span: Span, search: &mut Search) {
        pair.cells.retain(|it| {
            !it.span.meets(span)
                || it
                    .crossed
                    .iter()
                    .all(|&tags| self.tags.conflict(tags, span.tags))
        });
        for cell in pair.cells.iter_mut().filter(|it| it.span.meets(span)) {
            self.take_from(search, cell.span, cell.bytes);
            if side == Side::Source
                && span.tags != Tags::NONE
                && span.start() <= cell.span.start()
                && cell.span.end() <= span.end()
            {
                (cell.span.tags, cell.crossed) = (span.tags, Vec::new());
            }
        }
    }

    /// Both sides have `bytes` there, of which nothing was known.
    pub(super) fn remember(&mut self, pair: &mut Pair<'a>, by: Side, mut span: Span, bytes: Node) {
        if by == Side::Target {
            span.tags = Tags::NONE;
        }
        if pair.cells.len() >= MAX_CELLS {
            pair.cells.drain(..MAX_CELLS / 4);
        }
        pair.cells.push(Cell {
            span,
            bytes,
            crossed: Vec::new(),
        });
    }
}
