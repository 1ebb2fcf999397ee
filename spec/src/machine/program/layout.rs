//! What the semantics asks of the target's data layout.

use relive_ir::Module;
use relive_term::{Scalar, Term, WORD_BITS, origin};

use crate::machine::{Entrance, Outcome, unsupported};

/// No object is as large as this, so a sum of two offsets does not wrap round.
pub const MAX_SIZE: u64 = 1 << (WORD_BITS - 2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub pointer_bits: u32,
    /// The width in which `getelementptr` computes offsets, and that sizes have.
    pub index_bits: u32,
    pub byte_order: ByteOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    LowestFirst,
    HighestFirst,
}

impl Layout {
    /// The one layout that is modelled, because terms address memory by words, lowest byte first.
    const MODELLED: Layout = Layout {
        pointer_bits: WORD_BITS,
        index_bits: WORD_BITS,
        byte_order: ByteOrder::LowestFirst,
    };

    /// The layout of address space 0.
    pub fn of(module: &Module) -> Layout {
        let layout = &module.data_layout;
        Layout {
            pointer_bits: layout.pointer_bits(0),
            index_bits: layout.index_bits(0),
            byte_order: match layout.is_big_endian() {
                true => ByteOrder::HighestFirst,
                false => ByteOrder::LowestFirst,
            },
        }
    }

    pub fn check_is_modelled(self) -> Outcome {
        match self == Layout::MODELLED {
            true => Ok(()),
            false => unsupported(format_args!(
                "a data layout that is not {WORD_BITS}-bit and little-endian"
            )),
        }
    }

    /// The number of bytes in a pointer.
    pub fn pointer_size(self) -> u64 {
        u64::from(self.pointer_bits / 8)
    }

    /// Whether a value is as wide as an address.
    pub fn is_address(self, bits: Term) -> bool {
        bits.width() == self.pointer_bits
    }

    pub fn null(self) -> Scalar {
        Scalar::pointer(Term::constant(self.pointer_bits, 0), origin::constant(0))
    }

    /// The place of an entry in a coroutine's frame.
    pub fn entry_offset(self, entry: Entrance) -> u64 {
        match entry {
            Entrance::Resume => 0,
            Entrance::Destroy => self.pointer_size(),
        }
    }

    /// The size of the two entries that every frame starts with.
    pub fn frame_header(self) -> u64 {
        2 * self.pointer_size()
    }

    /// The place in a frame of a promise with this alignment.
    pub fn promise_offset(self, align: u64) -> u64 {
        self.frame_header().next_multiple_of(align.max(1))
    }
}
