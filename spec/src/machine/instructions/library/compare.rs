//! `memcmp`, `bcmp`, `strcmp` and `strncmp`.

use relive_ir::world::library::Comparison;
use relive_term::{Scalar, Term};

use super::scan::{Run, Until};
use crate::machine::{Machine, Outcome};

/// A proof compares up to this many bytes one by one.
const FEW_BYTES: u64 = 64;
/// So many are compared in a counterexample, or with a constant.
const MANY_BYTES: u64 = 4096;

/// How two runs of bytes compare.
struct Order {
    differs: Term,
    is_less: Term,
    poison: Term,
}

impl Machine<'_, '_> {
    pub(super) fn comparison(
        &mut self,
        comparison: Comparison,
        args: &[Scalar],
    ) -> Outcome<Scalar> {
        let len = args.get(2).map(|&it| self.length(it)).transpose()?;
        if self.decide(len.map_or(false.into(), Term::is_zero))? {
            return Ok(Scalar::defined(Term::constant(32, 0)));
        }
        let order = match (comparison, len) {
            (Comparison::MemCmp | Comparison::BCmp, Some(len)) => self.order_of_bytes(args, len)?,
            _ => {
                let scanned = self.scan(&args[..2], Until::Mismatch, len)?;
                let (first, second) = (scanned.bytes[0].bits, scanned.bytes[1].bits);
                Order {
                    differs: scanned.has_stopped & !first.equals(second),
                    is_less: first.ult(second),
                    poison: false.into(),
                }
            }
        };
        let bits = match comparison {
            Comparison::BCmp => self.nonzero_if(order.differs),
            _ => self.with_sign(order.differs, order.is_less),
        };
        Ok(Scalar::new(bits, order.poison))
    }

    /// All `len` bytes are read, as by a load.
    fn order_of_bytes(&mut self, args: &[Scalar], len: Term) -> Outcome<Order> {
        let mut run = |pointer| {
            let place = self.read_range(pointer, len)?;
            self.run_at(pointer, &place)
        };
        let runs = [run(args[0])?, run(args[1])?];
        let constant = runs.iter().filter_map(|it| it.constant_size).min();
        let most = u64::try_from(len.bounds().high).unwrap_or(u64::MAX);
        let most = constant.map_or(most, |it| it.min(most));
        let is_short = most <= FEW_BYTES || (constant.is_some() && most <= MANY_BYTES);
        if !is_short && let Some(order) = self.far_order(&runs, len) {
            return Ok(order);
        }
        let most = match is_short || (len.as_word().is_some() && most <= MANY_BYTES) {
            true => most,
            false => self.short_bound(len)?,
        };
        let mut order = Order {
            differs: false.into(),
            is_less: false.into(),
            poison: false.into(),
        };
        let mut is_disputed = Term::boolean(false);
        for position in 0..most {
            let [first, second] = runs.each_ref().map(|run| {
                let byte = run.cell(position).scalar().used_again();
                byte.map(|it| self.world.fix(it))
            });
            let second = self.apart_from_use(first.bits, second);
            let counts = Term::word(position).ult(len);
            let poison = counts & (first.poison | second.poison);
            is_disputed = is_disputed | (order.differs & poison);
            order = Order {
                differs: order.differs | (counts & !first.bits.equals(second.bits)),
                is_less: order
                    .differs
                    .select(order.is_less, first.bits.ult(second.bits)),
                poison: order.poison | poison,
            };
        }
        let is_disputed = is_disputed.map_undefs(|undef| undef.like(0));
        self.library().dispute(
            self,
            is_disputed,
            "poison after the first byte that differs",
        )?;
        Ok(order)
    }

    fn far_order(&mut self, runs: &[Run; 2], len: Term) -> Option<Order> {
        let [first, second] = runs.each_ref().map(Run::memory);
        let operands = [first.0, first.1, second.0, second.1, len];
        let order = self.library().far_order(self, &operands)?;
        // Undef may differ from itself, though a source may choose that it does not.
        let is_apart = Term::boolean(first != second);
        Some(Order {
            differs: order.bits.extract(1, 1) & self.parties.burden.assumed(&|| is_apart),
            is_less: order.bits.extract(0, 1),
            poison: order.poison,
        })
    }

    /// A small number that `len` does not exceed on this path.
    pub(super) fn short_bound(&self, len: Term) -> Outcome<u64> {
        match self.library().lengths_tried() {
            most @ 1.. if self.decide(len.ule(Term::word(most)))? => Ok(most),
            _ => self.too_long(),
        }
    }
}
