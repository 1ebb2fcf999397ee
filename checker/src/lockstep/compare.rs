//! Comparing values and memory, byte by byte.

use relive_spec::machine::{Cell, Mentions, ObjectId, World, plain_refinement};
use relive_term::{Op, Scalar, Taint, Term, Unknown};

use super::choices::Equation;
use super::environment::memory_name;
use super::fault::{Fault, Spot};
use super::observe::{Observer, Sight};
use crate::budget::Exhausted;

/// Longer runs of bytes are compared at one unknown offset, which stands for them all.
const BYTEWISE_UP_TO: u64 = 64;
/// A replay has no unknown offsets, so it compares this many bytes one by one.
const REPLAYED_BYTES: u64 = 1 << 16;

/// Some bytes of the source's memory, beside the target's that stand for them.
#[derive(Clone, Copy)]
struct Stretch {
    source: (Term, Term),
    target: (Term, Term),
    /// The number of bytes, or none for the whole memory.
    len: Option<Term>,
    /// Where the environment sees the first byte.
    spot: Spot,
    /// When the bytes count.
    visible: Term,
    /// Other threads may use the bytes, and the source's memory is what the environment left there.
    is_shared: bool,
}

impl Stretch {
    /// Whether the environment may look at the byte this far in.
    fn counts(self, world: &World, freed: &[Term], distance: Term) -> Term {
        let in_range = self
            .len
            .map_or(Term::boolean(true), |len| distance.ult(len));
        let is_freed =
            match self.spot.plus(distance) {
                Spot::Outside { address } => Term::any(freed.iter().map(|&block| {
                    (address - world.block_start(block)).ult(world.block_size(block))
                })),
                _ => Term::boolean(false),
            };
        self.visible & in_range & !is_freed
    }
}

impl Observer<'_, '_, '_> {
    /// When `target` is a value that `source` may be.
    pub(crate) fn refines(&mut self, source: Scalar, target: Scalar) -> Result<Term, Exhausted> {
        self.run.setting.markers.note_refinement(source, target);
        self.run.mode.refines(self.run, self.pair, source, target)
    }

    /// Lets the source make choices that would give it the target's value.
    fn equate(&mut self, source: Scalar, target: Scalar, is_seen: bool) {
        let (mode, world) = (self.run.mode, self.run.world);
        let equation = Equation {
            source: source.bits,
            target: world.fix(target.bits),
            pointee: ObjectId::of(target.origin),
            is_demanded: is_seen && source.poison.is_false(),
        };
        mode.solve(&mut self.choosing(), equation);
    }

    /// Demands that the target's value refines the source's, and lets what it points to escape.
    pub(crate) fn compare(
        &mut self,
        spot: Spot,
        source: Scalar,
        target: Scalar,
        visible: Term,
    ) -> Result<(), Exhausted> {
        if source.poison.is_true() {
            self.run.setting.markers.note_refinement(source, target);
            return Ok(());
        }
        let fix = |scalar: Scalar| scalar.map(|term| self.run.world.fix(term));
        let (source, target) = (fix(source), fix(target));
        self.equate(source, target, visible.is_true());
        let source = source.map(|term| term.substitute(&self.chosen));
        let condition = self.refines(source, target)?;
        self.demand(
            visible.implies(condition),
            Fault::Value {
                spot,
                source,
                target,
            },
        );
        // A function is called by its address alone.
        if !matches!(spot, Spot::Shown(0)) {
            self.keep_provenance(source, target, visible);
        }
        self.follow_pointer(spot, source, target);
        let mut mentions = Mentions::default();
        mentions.add_scalar(source);
        self.escape(self.with_provenance(mentions));
        Ok(())
    }

    /// Demands that the two addresses are the same. The environment gets no right to use it.
    pub(crate) fn compare_address(
        &mut self,
        spot: Spot,
        source: Scalar,
        target: Scalar,
    ) -> Result<(), Exhausted> {
        self.equate(source, target, true);
        let source = source.map(|term| term.substitute(&self.chosen));
        let condition = self.refines(source, target)?;
        self.demand(
            condition,
            Fault::Value {
                spot,
                source,
                target,
            },
        );
        Ok(())
    }

    /// Whether the bytes of a shared object from `offset` on are the `memory` that the environment left
    /// there, rather than a copy of some other.
    fn is_as_left(&self, spot: Spot, (memory, from): (Term, Term)) -> bool {
        let (Spot::Object { object, offset }, Some(base)) = (spot, memory.writes().1.symbol())
        else {
            return false;
        };
        let start = self
            .pair
            .source
            .window_on(object)
            .map_or(0, |window| window.offset);
        let is_another = base.kind == Unknown::Memory
            && base.index as u32 != memory_name(0, Some(object)) as u32;
        self.shared.contains(&object)
            && !is_another
            && (from == offset || from.offset(start) == offset)
    }

    pub(crate) fn compare_object(&mut self, sight: Sight, visible: Term) -> Result<(), Exhausted> {
        let (own, other) = (
            &self.pair.source.objects[&sight.object].contents,
            &self.pair.target.objects[&sight.image.object].contents,
        );
        let (from, to) = (
            Term::word(sight.offset),
            Term::word(sight.image.offset + sight.offset),
        );
        let spot = Spot::Object {
            object: sight.object,
            offset: from,
        };
        let Some(len) = sight.len.and_then(Term::as_word) else {
            return self.compare_stretch(Stretch {
                source: (own.memory(), from),
                target: (other.memory(), to),
                len: sight.len,
                spot,
                visible,
                is_shared: self.is_as_left(spot, (own.memory(), from)),
            });
        };
        let (mut own, mut other) = (own.cells(from, len), other.cells(to, len));
        own.reverse();
        other.reverse();
        let mut offset = 0;
        while let (Some(source), Some(target)) = (own.pop(), other.pop()) {
            let size = source.size().min(target.size());
            for (cell, rest) in [(source, &mut own), (target, &mut other)] {
                rest.extend((cell.size() > size).then(|| cell.slice(size, cell.size() - size)));
            }
            self.compare_cells(
                spot.plus(Term::word(offset)),
                source.slice(0, size),
                target.slice(0, size),
                visible,
            )?;
            offset += size;
        }
        Ok(())
    }

    fn compare_cells(
        &mut self,
        spot: Spot,
        source: Cell,
        target: Cell,
        visible: Term,
    ) -> Result<(), Exhausted> {
        match (source, target) {
            // Undef bits may tie the bytes of a value together, which memory does not.
            (Cell::Value(own, _), target)
                if own.size() > 1
                    && own.bits.has(Taint::UNDEF)
                    && !own.bits.has(Taint::LOCAL_ADDRESS) =>
            {
                (0..own.size()).try_for_each(|at| {
                    let spot = spot.plus(Term::word(at));
                    self.compare(
                        spot,
                        own.bytes(at, 1),
                        target.slice(at, 1).scalar(),
                        visible,
                    )
                })
            }
            // All the bytes of a stored value are poison together, so it can be compared whole.
            (Cell::Value(source, _), target) => {
                self.compare(spot, source, target.scalar(), visible)
            }
            (Cell::Region { len, memory, from }, target) => {
                let target = match target {
                    Cell::Region { memory, from, .. } => (memory, from),
                    value => (
                        value.written_to(Term::uninitialised(), Term::word(0)),
                        Term::word(0),
                    ),
                };
                self.compare_stretch(Stretch {
                    source: (memory, from),
                    target,
                    len: Some(Term::word(len)),
                    spot,
                    visible,
                    is_shared: self.is_as_left(spot, (memory, from)),
                })
            }
        }
    }

    /// The target may free only those of the environment's blocks that the source does.
    pub(crate) fn compare_freed(&mut self) {
        for block in self.pair.target.freed.clone() {
            self.demand(
                Term::any(self.pair.source.freed.iter().map(|&own| own.equals(block))),
                Fault::Freed,
            );
        }
    }

    /// Compares the memory of globals and of the environment's blocks.
    pub(crate) fn compare_outside(&mut self) -> Result<(), Exhausted> {
        self.compare_freed();
        self.work_out_addresses()?;
        let zero = Term::word(0);
        let (source, target) = (
            (self.pair.source.outside, zero),
            (self.pair.target.outside, zero),
        );
        self.compare_stretch(Stretch {
            source,
            target,
            len: None,
            spot: Spot::Outside { address: zero },
            visible: Term::boolean(true),
            is_shared: true,
        })
    }

    fn compare_stretch(&mut self, mut stretch: Stretch) -> Result<(), Exhausted> {
        self.pair_stored_addresses(stretch.source.0, stretch.target.0);
        stretch.source = (
            stretch.source.0.substitute(&self.chosen),
            stretch.source.1.substitute(&self.chosen),
        );
        let ((own, from), (other, to)) = (stretch.source, stretch.target);
        let ((own_writes, own_base), (other_writes, other_base)) = (own.writes(), other.writes());
        if stretch.source != stretch.target && !(from == to && self.same_stores(own, other)) {
            let short = stretch
                .len
                .and_then(Term::as_word)
                .is_some_and(|len| len <= BYTEWISE_UP_TO);
            let is_aligned = own_base == other_base && from == to;
            if is_aligned && !short {
                let mut ranges = [&own_writes[..], &other_writes].concat();
                ranges.sort();
                ranges.dedup();
                self.compare_ranges(
                    stretch,
                    ranges
                        .into_iter()
                        .map(|(address, len)| (address - from, Some(len))),
                )?;
            } else {
                self.compare_ranges(stretch, [(Term::word(0), stretch.len)].into_iter())?;
            }
            // Bytes that do not come from the same memory have all been written.
            let replaced = stretch
                .len
                .filter(|_| !is_aligned)
                .map(|len| vec![(from, len)]);
            if stretch.is_shared {
                let (world, freed) = (self.run.world, self.pair.source.freed.clone());
                let counts = |at: Term| stretch.counts(world, &freed, at - from);
                let written = replaced.unwrap_or(other_writes);
                let (run, spot) = (self.run, stretch.spot.plus(-from));
                self.demands.extend(run.forbid_added_stores(
                    self.pair,
                    [&own_writes, &written],
                    spot,
                    counts,
                ));
            }
        }
        let mut mentions = Mentions::default();
        match stretch.len.and_then(Term::as_word) {
            // Only the bytes in sight let an object escape. A proof may take it that more do.
            Some(len) if len <= BYTEWISE_UP_TO && !self.run.is_general() => {
                (0..len).for_each(|offset| mentions.add_scalar(own.byte(from.offset(offset))));
            }
            _ => mentions.add_memory(own),
        }
        self.escape(self.with_provenance(mentions));
        Ok(())
    }

    /// Chooses the addresses in the source's stores to match the target's stores at the same places.
    fn pair_stored_addresses(&mut self, own: Term, other: Term) {
        let stores = |memory: Term| {
            std::iter::successors(Some(memory), |memory| {
                matches!(memory.op(), Op::Store | Op::Splice).then(|| memory.arg(0))
            })
            .filter(|memory| memory.op() == Op::Store)
        };
        for store in stores(own).filter(|store| store.arg(2).has(Taint::CHOICE)) {
            let (address, size) = (store.arg(1), u64::from(store.arg(2).width() / 8));
            if let Some(theirs) = stores(other).find(|theirs| theirs.arg(1) == address) {
                self.equate(store.load(address, size), theirs.load(address, size), false);
            }
            self.equate(own.load(address, size), other.load(address, size), true);
        }
    }

    /// Whether both memories are made by the same stores, of values that plainly refine.
    fn same_stores(&mut self, mut own: Term, mut other: Term) -> bool {
        let stored = |memory: Term| Scalar {
            bits: memory.arg(2),
            poison: memory.arg(3),
            origin: memory.arg(4),
        };
        while own.op() == Op::Store && other.op() == Op::Store && own != other {
            let alike = own.arg(1) == other.arg(1) && own.arg(2).width() == other.arg(2).width();
            if !alike
                || self
                    .pair
                    .facts
                    .truth(plain_refinement(stored(own), stored(other)))
                    != Some(true)
            {
                return false;
            }
            self.run
                .setting
                .markers
                .note_refinement(stored(own), stored(other));
            self.keep_provenance(stored(own), stored(other), Term::boolean(true));
            (own, other) = (own.arg(0), other.arg(0));
        }
        own == other
    }

    /// Compares the bytes in these ranges, each given by its distance into the stretch and its length.
    fn compare_ranges(
        &mut self,
        stretch: Stretch,
        ranges: impl Iterator<Item = (Term, Option<Term>)>,
    ) -> Result<(), Exhausted> {
        let replaying = self.run.is_replaying();
        let bytewise = if replaying {
            REPLAYED_BYTES
        } else {
            BYTEWISE_UP_TO
        };
        let before = self.demands.len();
        for (start, len) in ranges {
            match len.and_then(Term::as_word) {
                Some(len) if len <= bytewise || replaying => {
                    (0..len.min(bytewise)).try_for_each(|offset| {
                        self.compare_byte(stretch, start.offset(offset), Term::boolean(true))
                    })?;
                }
                _ if replaying => {}
                _ => self.probe(stretch, start, len)?,
            }
        }
        // Where stores may alias, each byte is a long formula, and one probe is much smaller.
        if self.run.is_general()
            && self.demands[before..]
                .iter()
                .filter(|demand| demand.is_modelled())
                .count()
                > 16
        {
            self.demands = std::mem::take(&mut self.demands)
                .into_iter()
                .enumerate()
                .filter(|(at, demand)| *at < before || !demand.is_modelled())
                .map(|(_, demand)| demand)
                .collect();
            self.probe(stretch, Term::word(0), stretch.len)?;
        }
        Ok(())
    }

    fn probe(&mut self, stretch: Stretch, start: Term, len: Option<Term>) -> Result<(), Exhausted> {
        let offset = self.run.world.unknown(
            Unknown::Probe,
            u64::from(self.pair.source.events),
            self.run.world.layout.index_bits,
        );
        let replayable =
            Term::boolean(self.run.is_general()) | offset.ult(Term::word(REPLAYED_BYTES));
        self.compare_byte(
            stretch,
            start + offset,
            len.map_or(Term::boolean(true), |len| offset.ult(len)) & replayable,
        )
    }

    fn compare_byte(
        &mut self,
        stretch: Stretch,
        distance: Term,
        in_range: Term,
    ) -> Result<(), Exhausted> {
        self.run.budget.spend(1)?;
        let (world, spot) = (self.run.world, stretch.spot.plus(distance));
        let visible = in_range & stretch.counts(world, &self.pair.source.freed, distance);
        let byte =
            |(memory, from): (Term, Term)| memory.byte(from + distance).map(|term| world.fix(term));
        let (source, target) = (
            byte(stretch.source).map(|term| term.substitute(&self.chosen)),
            byte(stretch.target),
        );
        self.keep_provenance(source, target, visible);
        let condition = self.refines(source, target)?;
        let condition = self.pair.facts.simplify(visible.implies(condition));
        self.demand(
            condition,
            Fault::Value {
                spot,
                source,
                target,
            },
        );
        Ok(())
    }
}
