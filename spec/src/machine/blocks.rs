//! Globals and the environment's blocks: where they lie, and when they may be accessed.

use super::state::within;
use super::world::{BLOCK_BITS, Extent, Fidelity, GlobalKind, THREAD_BITS, World, is_global};
use relive_term::{Owner, Role, Symbol, Term, origin};

impl World {
    /// The block of the environment's that holds an address which has no provenance.
    pub fn block_at(&self, address: Term) -> Term {
        match self.fidelity {
            Fidelity::General => Symbol::new("block-at", 0, Role::AtMost(origin::LAST_WINDOW))
                .apply(origin::WIDTH, &[address]),
            Fidelity::Realistic => {
                let bits = origin::LAST_BLOCK.count_ones();
                let low = address
                    .extract(BLOCK_BITS + bits, 64 - BLOCK_BITS - bits)
                    .is_zero();
                low.select(
                    address.extract(BLOCK_BITS, bits).zero_extend(origin::WIDTH),
                    origin::constant(0),
                )
            }
        }
    }

    pub fn block_start(&self, block: Term) -> Term {
        if !self.is_general() || block.value() == Some(0) {
            return Term::concat([
                block.zero_extend(64 - BLOCK_BITS),
                Term::constant(BLOCK_BITS, 0),
            ]);
        }
        match block
            .extract(THREAD_BITS, origin::WIDTH - THREAD_BITS)
            .value()
        {
            Some(number) if self.global_of(block).is_some() => {
                self.global_pointer(number as usize, Some(block.extract(0, THREAD_BITS)))
                    .bits
            }
            _ => self.function("block-start", 0, 64, &[block]),
        }
    }

    pub fn block_size(&self, block: Term) -> Term {
        if let Some((_, global)) = self.global_of(block) {
            if global.extent == Extent::Exact || !self.is_general() {
                return Term::word(global.size);
            }
            let more = self.function("more-bytes", 0, 62, &[block]).zero_extend(64);
            return more.offset(global.least_size());
        }
        if self.is_general() && block.value() != Some(0) {
            return self.function("block-size", 0, 63, &[block]).zero_extend(64);
        }
        let own = (!self.function("block-size", 0, 16, &[block])).zero_extend(64);
        let size = is_global(block).select(Term::word(0), own);
        (1..=self.common_variables).fold(size, |size, number| {
            let global = self.global_pointer(number, None).origin;
            block.equals(global).select(self.block_size(global), size)
        })
    }

    /// Whether the environment never frees the block.
    pub(super) fn block_stays(&self, block: Term) -> Term {
        self.function("block-death", 0, super::entry::TIME_BITS, &[block])
            .is_zero()
    }

    pub(super) fn block_is_alive(&self, block: Term, time: Term) -> Term {
        if self.global_of(block).is_some() {
            return Term::boolean(true);
        }
        if self.delegates_objects {
            return self.function("block-alive", 0, 1, &[block, time]);
        }
        let alive = time.ult(!self.function("block-death", 0, time.width(), &[block]));
        if self.is_general() {
            alive
        } else {
            alive | is_global(block)
        }
    }

    pub(super) fn block_is_constant(&self, block: Term) -> Term {
        match self.global_of(block) {
            Some((_, global)) => Term::boolean(global.kind != GlobalKind::Variable),
            None if self.is_general() => self.function("block-constant", 0, 1, &[block]),
            None => self.function("block-constant", 0, 1, &[block]) & !is_global(block),
        }
    }

    pub(super) fn block_is_heap(&self, block: Term) -> Term {
        !is_global(block)
            & !self.block_is_constant(block)
            & !self.function("block-on-stack", 0, 1, &[block])
    }

    /// Whether the `len` bytes at `address` lie in the block.
    pub(super) fn block_holds(&self, block: Term, address: Term, len: Term) -> Term {
        within(
            address - self.block_start(block),
            len,
            self.block_size(block),
        )
    }

    /// The first address and the size of the global whose address this unknown is.
    pub fn extent_of_global(&self, unknown: Term) -> Option<(Term, Term)> {
        match unknown.role()? {
            Role::Address {
                owner: Owner::Global,
                size,
                ..
            } => Some((unknown, Term::word(size))),
            _ => None,
        }
    }

    /// What holds of the globals and blocks among `parts`, the parts of a formula.
    pub fn axioms(&self, parts: &[Term]) -> Vec<Term> {
        let named = |label| {
            parts
                .iter()
                .filter(move |part| part.symbol().is_some_and(|s| s.label == label))
        };
        let mut axioms = Vec::new();
        for &start in named("block-start") {
            let (block, size) = (start.arg(0), self.block_size(start.arg(0)));
            axioms.push(size.ule(!start) & start.is_zero().implies(size.is_zero()));
            axioms.push(block.is_zero().implies(start.is_zero()));
        }
        let (mut globals, has_blocks) =
            (Vec::<(Term, Term, Term, Term)>::new(), !axioms.is_empty());
        for &address in named("global") {
            let number = address.symbol().map_or(0, |symbol| symbol.index as usize);
            let block = self.global_pointer(number, Some(address.arg(0))).origin;
            let size = self.block_size(block);
            if has_blocks {
                axioms.push(
                    self.function("block-start", 0, 64, &[block])
                        .equals(address),
                );
                axioms.push(
                    self.function("block-size", 0, 63, &[block])
                        .equals(size.truncate(63)),
                );
            }
            // A function takes up room, but a variable of no size may lie anywhere.
            let is_code = self.global_of(block).is_some_and(|(_, global)| {
                matches!(global.kind, GlobalKind::Function | GlobalKind::Entry(_))
            });
            let is_empty = Term::boolean(!is_code) & size.is_zero();
            for &(other_block, other, other_size, other_is_empty) in &globals {
                let apart = !address.equals(other)
                    & size.ule(other - address)
                    & other_size.ule(address - other);
                axioms.push(block.equals(other_block) | is_empty | other_is_empty | apart);
            }
            globals.push((block, address, size, is_empty));
        }
        axioms
    }
}
