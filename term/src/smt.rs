//! Terms as Z3 expressions, in the logic of bit vectors with unknown functions.

use rustc_hash::FxHashMap;
use z3::ast::{Ast, BV, Bool, Dynamic};
use z3::{FuncDecl, Model};

use super::values::window_value;
use super::{Binary, Op, Overflow, Role, Sort, Term, Values, mask, unknowns};

/// A memory is an argument of an unknown function only as a whole, so a number stands for it.
const MEMORY_NAME_BITS: u32 = 32;

/// Translates terms into the Z3 context of this thread, each only once.
#[derive(Default)]
pub struct Encoder {
    vectors: FxHashMap<Term, BV>,
    booleans: FxHashMap<Term, Bool>,
    /// Tells apart functions whose names are equal but whose roles or types are not.
    functions: FxHashMap<(Vec<Op>, Vec<u32>), FuncDecl>,
}

pub(super) fn constant(width: u32, value: u128) -> BV {
    match width.checked_sub(64) {
        None | Some(0) => BV::from_u64(value as u64, width),
        Some(high) => {
            BV::from_u64((value >> 64) as u64, high).concat(BV::from_u64(value as u64, 64))
        }
    }
}

/// What a model must give values to: the unknowns, and then all that is about their uses.
fn open_parts(formula: &[Term]) -> Vec<Term> {
    let mut parts = unknowns(formula);
    Term::walk(formula.iter().copied(), |part| {
        parts.extend(matches!(part.op(), Op::Use(_) | Op::Varies).then_some(part));
        true
    });
    parts
}

impl Encoder {
    /// What to assert to ask whether all these Booleans can hold.
    pub fn assertions(&mut self, formula: &[Term]) -> Vec<Bool> {
        let booleans = formula.iter().map(|it| it.expect(Sort::BOOLEAN));
        let mut all: Vec<Bool> = booleans.map(|it| self.boolean(it)).collect();
        all.extend(
            open_parts(formula)
                .into_iter()
                .filter_map(|it| self.role_of(it)),
        );
        all
    }

    /// The values in a model of the formula's [assertions](Encoder::assertions).
    pub fn values(&mut self, formula: &[Term], model: &Model) -> Values {
        Values::from_fn(&open_parts(formula), |unknown| {
            let (value, width) = (self.vector(unknown), unknown.width());
            (0..width).step_by(64).fold(0, |all, low| {
                let part = value.extract((low + 63).min(width - 1), low);
                let word = model.eval(&part, true).and_then(|it| it.as_u64());
                all | u128::from(word.unwrap_or(0)) << low
            })
        })
    }

    pub(super) fn boolean(&mut self, term: Term) -> Bool {
        if let Some(known) = self.booleans.get(&term) {
            return known.clone();
        }
        let args = term.args();
        let encoded = match term.op() {
            Op::Const(value) => Bool::from_bool(value != 0),
            Op::Not => self.boolean(args[0]).not(),
            Op::And => Bool::and(
                &args
                    .iter()
                    .map(|&arg| self.boolean(arg))
                    .collect::<Vec<_>>(),
            ),
            Op::Xor => args[1..].iter().fold(self.boolean(args[0]), |all, &arg| {
                all.xor(self.boolean(arg))
            }),
            Op::Ite => self
                .boolean(args[0])
                .ite(&self.boolean(args[1]), &self.boolean(args[2])),
            Op::Eq => self.vector(args[0]).eq(self.vector(args[1])),
            Op::Ult => self.vector(args[0]).bvult(self.vector(args[1])),
            Op::Slt => self.vector(args[0]).bvslt(self.vector(args[1])),
            Op::Overflows(operation) => {
                overflows(operation, &self.vector(args[0]), &self.vector(args[1]))
            }
            Op::Varies if !args[0].is_doubtful() => self.boolean(args[0].variation()),
            _ => self.vector(term).eq(constant(1, 1)),
        };
        self.booleans.insert(term, encoded.clone());
        encoded
    }

    pub(super) fn vector(&mut self, term: Term) -> BV {
        if let Some(known) = self.vectors.get(&term) {
            return known.clone();
        }
        let (args, width) = (term.args(), term.width());
        let mut fold = |combine: fn(&BV, &BV) -> BV| {
            args[1..].iter().fold(self.vector(args[0]), |all, &arg| {
                combine(&all, &self.vector(arg))
            })
        };
        let encoded = match term.op() {
            Op::Uninitialised | Op::Filled | Op::Store | Op::Splice => {
                BV::new_const(format!("memory-term.{}", term.id()), MEMORY_NAME_BITS)
            }
            Op::Const(value) => constant(width, value),
            Op::Symbol(_) | Op::Read(_) => self.apply(term),
            Op::Varies if args[0].is_doubtful() => self.apply(term),
            Op::Use(_) => {
                let (other, same) = (self.apply(term), self.vector(args[0]));
                self.boolean(args[0].varies()).ite(&other, &same)
            }
            Op::Not
            | Op::And
            | Op::Xor
            | Op::Ite
            | Op::Eq
            | Op::Ult
            | Op::Slt
            | Op::Varies
            | Op::Overflows(_)
                if width == 1 =>
            {
                self.boolean(term).ite(&constant(1, 1), &constant(1, 0))
            }
            Op::And => fold(|a, b| a.bvand(b)),
            Op::Or => fold(|a, b| a.bvor(b)),
            Op::Xor => fold(|a, b| a.bvxor(b)),
            Op::Sum => fold(|a, b| a.bvadd(b)),
            Op::Product => fold(|a, b| a.bvmul(b)),
            Op::Concat => fold(|a, b| a.concat(b)),
            Op::Binary(Binary::UDiv) => fold(|a, b| a.bvudiv(b)),
            Op::Binary(Binary::SDiv) => fold(|a, b| a.bvsdiv(b)),
            Op::Binary(Binary::URem) => fold(|a, b| a.bvurem(b)),
            Op::Binary(Binary::SRem) => fold(|a, b| a.bvsrem(b)),
            Op::Binary(Binary::Shl) => fold(|a, b| a.bvshl(b)),
            Op::Binary(Binary::LShr) => fold(|a, b| a.bvlshr(b)),
            Op::Binary(Binary::AShr) => fold(|a, b| a.bvashr(b)),
            // A negative factor is mostly ones, which would make a large multiplier.
            Op::Scale(factor) if factor >> (width - 1) == 1 => self
                .vector(args[0])
                .bvmul(constant(width, factor.wrapping_neg() & mask(width)))
                .bvneg(),
            Op::Scale(factor) => self.vector(args[0]).bvmul(constant(width, factor)),
            Op::Extract { low } => self.vector(args[0]).extract(low + width - 1, low),
            Op::SignExtend => self.vector(args[0]).sign_ext(width - args[0].width()),
            Op::Ite => self
                .boolean(args[0])
                .ite(&self.vector(args[1]), &self.vector(args[2])),
            Op::Not | Op::Eq | Op::Ult | Op::Slt | Op::Varies | Op::Overflows(_) => {
                unreachable!("these are always Boolean")
            }
        };
        self.vectors.insert(term, encoded.clone());
        encoded
    }

    /// An unknown, a read of an unknown memory, or something about the uses of either.
    fn apply(&mut self, term: Term) -> BV {
        let (mut named, mut ops, mut args) = (term, vec![term.op()], Vec::new());
        while matches!(named.op(), Op::Use(_) | Op::Varies | Op::Read(_)) {
            args.extend(named.args().into_iter().skip(1));
            named = named.arg(0);
            ops.push(named.op());
        }
        let Some(symbol) = named
            .symbol()
            .filter(|it| named == term || it.role != Role::Computed)
        else {
            return BV::new_const(format!("use.{}", term.id()), term.width());
        };
        args.splice(..0, named.args());
        let width = |term: &Term| match term.sort() {
            Sort::Bits(width) => width,
            Sort::Memory => MEMORY_NAME_BITS,
        };
        let widths: Vec<u32> = args.iter().chain([&term]).map(width).collect();
        let encoded: Vec<Dynamic> = args.iter().map(|&arg| self.vector(arg).into()).collect();
        let number = self.functions.len();
        let function = self
            .functions
            .entry((ops, widths.clone()))
            .or_insert_with(|| {
                let sorts: Vec<_> = widths.iter().map(|&it| z3::Sort::bitvector(it)).collect();
                let (range, domain) = sorts.split_last().expect("the result has a sort");
                FuncDecl::new(
                    format!("{}.{number}", symbol.kind),
                    &domain.iter().collect::<Vec<_>>(),
                    range,
                )
            });
        let args: Vec<&dyn Ast> = encoded.iter().map(|arg| arg as &dyn Ast).collect();
        function
            .apply(&args)
            .as_bv()
            .expect("every function gives a bit vector")
    }

    /// What the role of an unknown says about it. Terms take this for granted, so it cannot be a term.
    fn role_of(&mut self, unknown: Term) -> Option<Bool> {
        let (bounds, width) = (unknown.bounds(), unknown.width());
        if unknown.sort() == Sort::Memory || (bounds.low == 0 && bounds.high == mask(width)) {
            return None;
        }
        let value = self.vector(unknown);
        let mut all = vec![
            value.bvuge(constant(width, bounds.low)),
            value.bvule(constant(width, bounds.high)),
        ];
        if bounds.trailing_zeros > 0 {
            all.push(
                value
                    .extract(bounds.trailing_zeros - 1, 0)
                    .eq(constant(bounds.trailing_zeros, 0)),
            );
        }
        if unknown.role() == Some(Role::Window) {
            // Any distinct values will do, since nothing else is known of a window's.
            all.push(value.eq(constant(width, window_value(unknown))));
        }
        Some(Bool::and(&all))
    }
}

fn overflows(operation: Overflow, lhs: &BV, rhs: &BV) -> Bool {
    let width = lhs.get_size();
    let extra = if matches!(operation, Overflow::SignedMul | Overflow::UnsignedMul) {
        width
    } else {
        1
    };
    let widen = |value: &BV| match operation {
        Overflow::UnsignedAdd | Overflow::UnsignedMul => value.zero_ext(extra),
        _ => value.sign_ext(extra),
    };
    let exact = match operation {
        Overflow::UnsignedAdd | Overflow::SignedAdd => widen(lhs).bvadd(widen(rhs)),
        Overflow::SignedSub => widen(lhs).bvsub(widen(rhs)),
        Overflow::UnsignedMul | Overflow::SignedMul => widen(lhs).bvmul(widen(rhs)),
    };
    widen(&exact.extract(width - 1, 0)).eq(&exact).not()
}
