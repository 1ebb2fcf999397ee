//! Making the writes that both sides have made part of the memory that they share.

use relive_ir::Access as Effect;

use super::Intent;
use super::alias::{Reach, Span, Tags};
use super::objects::History;
use super::shared::{Cell, Write};
use crate::aligned::claims::Role;
use crate::aligned::state::{Pair, SIDES};
use crate::aligned::traits::{Traits, initializes};
use crate::aligned::value::{Birth, Entry, Kind, Marks, Node, Root, Sort};
use crate::aligned::{Aligner, Outcome};
use crate::setting::Side;

impl<'a> Aligner<'_, 'a> {
    /// Takes away each write that the other side has made too, or need not make.
    pub(crate) fn commit(&mut self, pair: &mut Pair<'a>, is_due: bool) -> Outcome {
        if pair.sides.iter().all(|it| it.writes.is_empty()) {
            return Ok(());
        }
        self.budget.spend(pair.sides[0].writes.len() as u64)?;
        for [cutting, cut] in [[0, 1], [1, 0]] {
            for at in 0..pair.sides[cutting].writes.len() {
                let span = pair.sides[cutting].writes[at].span;
                self.budget
                    .spend(pair.sides[cut].writes.len() as u64 / 64)?;
                self.split_writes(&mut pair.sides[cut].writes, span);
            }
        }
        while self.commit_twins(pair)? | self.drop_idle_writes(pair, is_due)? {}
        for side in SIDES {
            let mut at = 0;
            while let Some(&read) = pair[side].writes.get(at) {
                if !read.is_only_read || !self.is_first(pair, side, at) {
                    at += 1;
                    continue;
                }
                pair[side].writes.remove(at);
                pair.cells
                    .retain(|it| it.crossed.is_empty() || !it.span.meets(read.span));
                if !pair.cells.iter().any(|it| it.span.meets(read.span)) {
                    self.remember(pair, side, read.span, read.bytes);
                }
            }
        }
        Ok(())
    }

    /// Whether no earlier write of that side's has to come before this one.
    fn is_first(&self, pair: &Pair<'a>, side: Side, at: usize) -> bool {
        let (state, writes) = (&pair[side], &pair[side].writes);
        writes[..at]
            .iter()
            .all(|it| it.is_only_read || !self.may_meet(state, it.span, writes[at].span))
    }

    fn commit_twins(&mut self, pair: &mut Pair<'a>) -> Outcome<bool> {
        let (mut at, mut has_changed) = (0, false);
        while let Some(&own) = pair[Side::Source].writes.get(at) {
            self.budget
                .spend(pair[Side::Target].writes.len() as u64 / 16)?;
            let is_twin = |it: &Write| {
                !it.is_only_read
                    && !own.is_only_read
                    && it.span.meets(own.span)
                    && it.span.len == own.span.len
            };
            let twin = pair[Side::Target].writes.iter().position(is_twin);
            let twin = twin.filter(|&it| {
                self.is_first(pair, Side::Source, at) && self.is_first(pair, Side::Target, it)
            });
            match twin {
                Some(twin)
                    if self.refines(
                        pair.path,
                        own.bytes,
                        pair[Side::Target].writes[twin].bytes,
                    )? =>
                {
                    self.overwrite(pair, own.span, [at, twin]);
                    self.remember(pair, Side::Source, own.span, own.bytes);
                    (at, has_changed) = (0, true);
                }
                _ => at += 1,
            }
        }
        Ok(has_changed)
    }

    /// Shared memory changes at `span`, by the writes that the two sides have at these places.
    fn overwrite(&mut self, pair: &mut Pair<'a>, span: Span, places: [usize; 2]) {
        for (side, place) in SIDES.into_iter().zip(places) {
            // What was read before the write says nothing of memory after it.
            let is_over = |(at, it): (usize, &Write)| {
                at == place
                    || (at < place && it.is_only_read && self.may_meet(&pair[side], it.span, span))
            };
            let mut are_over =
                Vec::from_iter(pair[side].writes.iter().enumerate().map(is_over)).into_iter();
            pair[side].writes.retain(|_| are_over.next() != Some(true));
        }
        for mut cell in std::mem::take(&mut pair.cells) {
            if cell.span.meets(span) {
                let rests = [
                    (cell.span.start(), span.start()),
                    (span.end(), cell.span.end()),
                ];
                for (start, end) in rests.into_iter().filter(|it| it.0 < it.1) {
                    let bytes = self.graph.slice(
                        cell.bytes,
                        start - cell.span.start(),
                        (end - start) as u64,
                    );
                    pair.cells.push(Cell {
                        span: cell.span.part(start, end),
                        bytes,
                        ..cell.clone()
                    });
                }
                continue;
            }
            if self.may_meet(&pair[Side::Source], cell.span, span) {
                if matches!(span.tags, Tags::NONE | Tags::ERASING)
                    || !self.heeds_tags(cell.span, span)
                {
                    continue;
                }
                if !cell.crossed.contains(&span.tags) {
                    cell.crossed.push(span.tags);
                }
                // An access with the cell's own tags could not use it, and others are rare.
                if cell.span.tags != Tags::NONE {
                    continue;
                }
            }
            pair.cells.push(cell);
        }
        pair.memory = self.graph.unknown(Sort::Name, Birth::Outside);
    }

    /// Drops a write of the source's that what is there refines, and one of the target's that refines what
    /// is there. That the target may write those bytes at all is a debt of its own.
    fn drop_idle_writes(&mut self, pair: &mut Pair<'a>, is_due: bool) -> Outcome<bool> {
        for side in SIDES {
            for (at, write) in pair[side]
                .writes
                .clone()
                .into_iter()
                .enumerate()
                .filter(|it| !it.1.is_only_read)
            {
                self.budget
                    .spend((at + pair.sides[1 - side as usize].writes.len()) as u64 / 16)?;
                let is_poison = self.graph[write.bytes].kind == Kind::Poison;
                let has_twin = pair.sides[1 - side as usize]
                    .writes
                    .iter()
                    .any(|it| !it.is_only_read && it.span.meets(write.span));
                let is_first = self.is_first(pair, side, at);
                if side == Side::Target
                    && is_first
                    && !has_twin
                    && (is_due || is_poison)
                    && self.is_dead_in_source(pair, write.span)
                {
                    self.overwrite(
                        pair,
                        Span {
                            tags: Tags::NONE,
                            ..write.span
                        },
                        [usize::MAX, at],
                    );
                    return Ok(true);
                }
                let is_idle = match (
                    side,
                    self.known_at(pair, write.span)
                        .filter(|_| is_first && !has_twin),
                ) {
                    (Side::Source, _)
                        if is_poison
                            && (is_due || !has_twin)
                            && !self.may_hold_a_loan(write.span) =>
                    {
                        true
                    }
                    // Until an event, the other side may yet make the same write.
                    (_, Some(there)) if !is_due => {
                        there == write.bytes && self.graph[there].kind != Kind::Undef
                    }
                    (Side::Source, Some(there)) => self.refines(pair.path, write.bytes, there)?,
                    (Side::Target, Some(there)) => self.refines(pair.path, there, write.bytes)?,
                    (_, None) => false,
                };
                if is_idle && !(side == Side::Source && self.may_initialize(pair, write.span)) {
                    let there = self.known_at(pair, write.span);
                    match there.filter(|&it| {
                        side == Side::Target && !self.is_plainly_defined(pair.path, it)
                    }) {
                        // It may change the target's bytes, and so what another pointer finds there.
                        Some(there) => {
                            self.overwrite(pair, write.span, [usize::MAX, at]);
                            self.remember(pair, side, write.span, there);
                        }
                        // What has been read at the old type must not outlast a write at the new.
                        None if side == Side::Source && write.span.tags == Tags::ERASING => {
                            self.overwrite(pair, write.span, [at, usize::MAX])
                        }
                        None => _ = pair[side].writes.remove(at),
                    }
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether a write there may be the one that `initializes` speaks of. Without it, the return writes undef.
    fn may_initialize(&mut self, pair: &Pair<'a>, span: Span) -> bool {
        let base = span.place.base;
        let parameter = self
            .parameters
            .iter()
            .position(|&it| it == base)
            .filter(|_| self.role == Role::Subject);
        let is_promised = match (parameter, self.graph[base].root) {
            (Some(at), _) => initializes(&self.claim.target.function.params[at].attrs),
            (None, Root::Object(object)) => self.parameters.contains(&object),
            (None, _) => true,
        };
        // Until then, a load gives poison.
        self.has(Traits::INITIALIZES)
            && is_promised
            && self
                .known_at(pair, span)
                .is_none_or(|it| !self.is_not_poison(pair.path, it))
    }

    /// Whether the target's bytes there could tell of a parameter that is not to be captured.
    fn may_hold_a_loan(&self, span: Span) -> bool {
        let local = self.graph.local_under(span.place.base);
        self.leaks.are_in_memory() && local.is_none_or(|id| self.objects[id.0].is_paired())
    }

    fn is_dead_in_source(&mut self, pair: &mut Pair<'a>, span: Span) -> bool {
        self.graph.local_under(span.place.base).is_some_and(|id| {
            let is_alive = self.local(&mut pair[Side::Source], id).is_alive;
            let is_known = self.local(&mut pair[Side::Source], id).stale.is_empty();
            is_known
                && self.objects[id.0].is_paired()
                && self.value_of(pair.path, is_alive) == Some(0)
        })
    }

    fn known_at(&mut self, pair: &Pair<'a>, span: Span) -> Option<Node> {
        let covers = |it: &&Cell| {
            it.span.meets(span)
                && it.span.start() <= span.start()
                && span.end() <= it.span.end()
                && it.crossed.is_empty()
        };
        let cell = pair.cells.iter().find(covers)?;
        Some(
            self.graph
                .slice(cell.bytes, span.start() - cell.span.start(), span.len),
        )
    }

    /// Drops the writes that no one can see once what has this root has gone.
    pub(crate) fn drop_writes(
        &mut self,
        pair: &mut Pair<'a>,
        is_gone: impl Fn(&Self, Node) -> bool,
    ) {
        for side in SIDES {
            pair[side]
                .writes
                .retain(|it| !is_gone(self, it.span.place.base));
        }
    }

    /// Lets an event act, if both sides show it the same memory.
    pub(crate) fn submit_to(
        &mut self,
        pair: &mut Pair<'a>,
        reach: &Reach,
        writes_any: bool,
    ) -> Outcome {
        for side in SIDES {
            pair[side].writes.retain(|it| !it.is_only_read);
            for write in &pair[side].writes {
                // A store that the target makes early could race, if the event does not return.
                let is_shared = self.roots_may_meet(
                    &pair[side],
                    self.graph[write.span.place.base].root,
                    Root::Unknown,
                ) || self.graph.local_under(write.span.place.base).is_none();
                if (side == Side::Target && is_shared && !reach.is_unseen)
                    || self.effect_on(&pair[side], reach, write.span) != Effect::None
                {
                    return self.differ_in_memory(pair, "an event sees different memory");
                }
            }
        }
        for &(root, effect) in &reach.through {
            if let Root::Object(object) = root
                && let Some(id) = self.graph.object(object).filter(|_| effect != Effect::None)
            {
                self.objects[id.0].history |= History::BORROWED;
            }
        }
        // The event may free what a claim is about, or an object that a pointer's root does not tell of.
        pair.witnesses.retain(|it| {
            let Entry { root, marks, .. } = self.graph[it.pointer];
            let is_untold = root == Root::Unknown && marks.contains(Marks::PRIVATE);
            !writes_any || !(is_untold || it.annotations.claims_about_value().next().is_some())
        });
        let state = &pair.sides[0];
        pair.cells
            .retain(|it| !self.effect_on(state, reach, it.span).writes());
        // What the event cannot write, it cannot free. But a later store would be a new one.
        pair.witnesses.retain_mut(|it| {
            it.intent = if it.intent == Intent::Write && !reach.is_unseen {
                Intent::Look
            } else {
                it.intent
            };
            !self
                .effect_on(
                    state,
                    reach,
                    Span {
                        tags: Tags::NONE,
                        ..it.span
                    },
                )
                .writes()
        });
        if writes_any {
            pair.memory = self.graph.unknown(Sort::Name, Birth::Outside);
            pair.epoch = self.graph.unknown(Sort::Name, Birth::Outside);
        }
        Ok(())
    }

    /// Fails on account of the writes that are left.
    pub(crate) fn differ_in_memory<T>(
        &mut self,
        pair: &Pair<'a>,
        what: &'static str,
    ) -> Outcome<T> {
        let nodes = |side: Side| {
            Vec::from_iter(
                pair[side]
                    .writes
                    .iter()
                    .flat_map(|it| [it.span.place.base, it.bytes]),
            )
        };
        for (side, write) in SIDES
            .into_iter()
            .flat_map(|side| pair[side].writes.iter().map(move |it| (side, it)))
        {
            log::trace!(
                "{side:?} writes {} + {} := {}",
                self.graph.show(write.span.place.base, 3),
                write.span.start(),
                self.graph.show(write.bytes, 6)
            );
        }
        self.differ(what, nodes(Side::Source), nodes(Side::Target))
    }
}
