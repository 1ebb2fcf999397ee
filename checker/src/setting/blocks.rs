//! The blocks of a proof: nothing is known of where they lie, and every pointer has a provenance.

use relive_ir::Name;
use relive_spec::machine::{
    BLOCK_SIZE_BITS, Blocks, Circumstance, Extent, Global, Known, MAX_SIZE, Outcome, THREAD_BITS,
    TIME_BITS, World, global_number,
};
use relive_term::{Owner, Role, Scalar, Symbol, Term, Unknown, WORD_BITS, origin};

pub(super) struct UnknownBlocks;

impl Blocks for UnknownBlocks {
    fn at(&self, address: Term) -> Term {
        Symbol::new(Unknown::BlockAt, 0, Role::AtMost(origin::LAST_WINDOW))
            .apply(origin::WIDTH, &[address])
    }

    fn of(&self, pointer: Scalar) -> Term {
        pointer.origin
    }

    fn may_lead_to(&self, origin: Term, block: Term) -> bool {
        origin == block
    }

    fn start(&self, world: &World, block: Term) -> Term {
        let width = world.layout.pointer_bits;
        if block.value() == Some(0) {
            return Term::constant(width, 0);
        }
        let Some((number, (_, global))) = global_number(block).zip(world.global_of(block)) else {
            return world.function(Unknown::BlockStart, 0, width, &[block]);
        };
        let role = Role::Address {
            owner: Owner::Global,
            align_log2: global.align.ilog2() as u8,
            size: global.least_size(),
        };
        Symbol::new(Unknown::Global, number as u64, role)
            .apply(width, &[block.extract(0, THREAD_BITS)])
    }

    fn size(&self, world: &World, block: Term) -> Term {
        let unknown = |kind, bits| {
            world
                .function(kind, 0, bits, &[block])
                .zero_extend(WORD_BITS)
        };
        match world.global_of(block) {
            Some((_, global)) if global.extent == Extent::Exact => Term::word(global.size),
            Some((_, global)) => {
                unknown(Unknown::MoreBytes, MAX_SIZE.ilog2()).offset(global.least_size())
            }
            None if block.value() == Some(0)
                && world.circumstance != Circumstance::MemoryAtNull =>
            {
                Term::word(0)
            }
            None => unknown(Unknown::BlockSize, BLOCK_SIZE_BITS),
        }
    }

    fn is_constant(&self, world: &World, block: Term) -> Term {
        world.function(Unknown::BlockConstant, 0, 1, &[block])
    }

    fn admit(&self, _: &Name, _: &Global) -> Outcome {
        Ok(())
    }

    fn starting_at(&self, world: &World, address: Term) -> Option<Term> {
        let symbol = address.symbol().filter(|it| it.kind == Unknown::Global)?;
        Some(world.global_pointer(symbol.index as usize, None).origin)
    }

    fn memory_role(&self, known: Known) -> Role {
        let last = match known {
            Known::Blocks => origin::LAST_BLOCK,
            Known::BlocksAndEscapedObjects => origin::LAST_WINDOW,
        };
        Role::Memory {
            origins: Some(last),
            maybe_undef: true,
        }
    }

    /// With an operand it is no variable, so no merge takes it for another.
    fn lasting(&self, symbol: Symbol, width: u32) -> Term {
        symbol.apply(width, &[false.into()])
    }

    /// Nothing is known of it, so that loops come back to one state.
    fn moment(&self, world: &World, events: u32) -> Term {
        match events {
            0 => Term::constant(TIME_BITS, 0),
            _ => world.unknown(Unknown::Time, events.into(), TIME_BITS),
        }
    }
}
