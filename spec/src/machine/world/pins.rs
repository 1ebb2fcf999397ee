//! Giving each pointer from outside a block of its own, for a search that has far to go.
//!
//! Then no two of them alias, none leads back to an object of the checked code, and every address is a constant.

use std::cell::RefCell;

use indexmap::IndexMap;
use relive_term::{Taint, Term, origin};

use crate::machine::AddressMap;

/// The room that is left before a pointer whose first use is below it.
const MARGIN: u64 = 256;

/// The address of each pointer so far.
#[derive(Default)]
pub struct Pins(RefCell<IndexMap<Term, Term>>);

impl Pins {
    fn place(&self, pointer: Term, margin: u64) -> Term {
        let (map, mut pins) = (AddressMap::current(), self.0.borrow_mut());
        let block = map.own_block((pins.len() % map.own_blocks()) as u64);
        let start = map.start(origin::constant(block as u32));
        *pins.entry(pointer).or_insert(start.offset(margin))
    }

    /// What stands for an argument or a result, which is never null.
    pub(crate) fn give(&self, pointer: Term) -> Term {
        self.place(pointer, 0)
    }

    /// A constant for `address`, if that is a fixed distance from a pointer that was read from outside.
    pub(crate) fn follow(&self, address: Term) -> Option<Term> {
        let [(pointer, 1)] = address.linear().multiples[..] else {
            return None;
        };
        let distance = (address - pointer).as_distance()?;
        let margin = if distance < 0 { MARGIN } else { 0 };
        (!pointer.has(Taint::LOCAL_ADDRESS | Taint::UNDEF | Taint::CHOICE))
            .then(|| self.place(pointer, margin) + (address - pointer))
    }

    /// That each argument and result is what has stood for it.
    pub fn facts(&self) -> Vec<Term> {
        let pins = self.0.borrow();
        let given = pins
            .iter()
            .filter(|(pointer, _)| pointer.symbol().is_some());
        given.map(|(pointer, &at)| pointer.equals(at)).collect()
    }
}
