//! The operations on bit vectors, and substitution.

use super::*;

/// The widths in one case, besides one bit. Few and narrow ones make operands meet, and Z3 quick.
const WIDTHS: [[u32; 2]; 10] = [
    [2, 3],
    [2, 4],
    [2, 4],
    [3, 5],
    [3, 6],
    [4, 6],
    [4, 8],
    [4, 8],
    [8, 64],
    [64, 128],
];
/// Z3 is slow to multiply and divide unknowns that are wider than this.
const NARROW: u32 = 8;

pub(super) fn check(case: &mut Case) {
    let widths = case.pick(&WIDTHS);
    case.add_unknowns(widths);
    // Shapes that many rewrites look for.
    let [narrow, condition] = [widths[0], 1].map(|width| case.operand(width));
    let [yes, no] = [(); 2].map(|()| case.constant(widths[0]));
    case.pool
        .extend([narrow.sign_extend(widths[1]), condition.select(yes, no)]);
    case.prove(Vec::new());
    for _ in 0..25 {
        case.begin();
        let (term, raw) = case.operation(widths);
        case.prove_equal([(term, raw)]);
        case.keep(term);
    }
}

pub(super) fn bit(condition: Bool) -> BV {
    condition.ite(&constant(1, 1), &constant(1, 0))
}

impl Case<'_> {
    pub(super) fn unknown(&mut self, role: Role, width: u32) -> Term {
        let term = Symbol::fresh(Unknown::Variable, role).of_width(width);
        self.pool.push(term);
        term
    }

    pub(super) fn add_unknowns(&mut self, widths: [u32; 2]) {
        for width in widths.into_iter().chain([1]) {
            let high = self.random.u128(1..=mask(width.min(6))) as u32;
            for role in [Role::Any, Role::AtMost(high), Role::Any] {
                self.unknown(role, width);
            }
        }
    }

    pub(super) fn keep(&mut self, term: Term) {
        self.pool.extend(term.value().is_none().then_some(term));
    }

    pub(super) fn constant(&mut self, width: u32) -> Term {
        let (power, any) = (1u128 << self.random.u32(..width), self.random.u128(..));
        let (top, small) = (mask(width - 1), any % 5);
        let edges = [
            0,
            1,
            small,
            !small,
            top,
            top + 1,
            power,
            power - 1,
            width.into(),
        ];
        let value = if width <= NARROW && self.random.bool() {
            any
        } else {
            self.pick(&edges)
        };
        Term::constant(width, value)
    }

    /// Mostly a recent term.
    pub(super) fn operand(&mut self, width: u32) -> Term {
        let mut fitting = self.pool.clone();
        fitting.retain(|it| it.width() == width);
        if fitting.is_empty() || self.random.u8(..6) == 0 {
            return self.constant(width);
        }
        let recent = fitting.len().saturating_sub(self.pick(&[1, 3, 100]));
        self.pick(&fitting[recent..])
    }

    /// A constant half of the time.
    pub(super) fn second_operand(&mut self, width: u32) -> Term {
        if self.random.bool() {
            self.constant(width)
        } else {
            self.operand(width)
        }
    }

    /// One random operation, through the constructors and raw.
    pub(super) fn operation(&mut self, widths: [u32; 2]) -> (Term, BV) {
        let last = self.pool[self.pool.len() - 1].width();
        let width = self.pick(&[1, widths[0], widths[1], widths[1], last, last]);
        let (a, b) = (self.operand(width), self.second_operand(width));
        let (x, y) = (self.raw(a), self.raw(b));
        let is_easy = width <= NARROW || a.value().and(b.value()).is_some();
        let narrower = self.pick(&[1, widths[0], widths[0]]).min(width);
        let wider = self
            .pick(&[widths[1], widths[1], widths[1] + 1])
            .clamp(width, MAX_WIDTH);
        let low = self.random.u32(..=width - narrower) * self.random.u32(..2);
        let binary = |op, raw: fn(&BV, BV) -> BV| (a.binary(op, b), raw(&x, y.clone()));
        // Twice the width holds every exact result.
        let overflows = |operation, extend: fn(&BV, u32) -> BV, raw: fn(&BV, BV) -> BV| {
            let exact = raw(&extend(&x, width), extend(&y, width));
            let fits = extend(&raw(&x, y.clone()), width).eq(exact);
            (a.overflows(operation, b), bit(fits.not()))
        };
        match self.random.u8(..43) {
            0 | 1 => (a + b, x.bvadd(y)),
            2 => (a - b, x.bvsub(y)),
            3 | 4 if is_easy => (a * b, x.bvmul(y)),
            5 | 6 => (a & b, x.bvand(y)),
            7 => (a | b, x.bvor(y)),
            8 => (a ^ b, x.bvxor(y)),
            9 => (!a, x.bvnot()),
            10 if is_easy || b.value().is_some() => match self.random.u8(..3) {
                0 => binary(Binary::Shl, BV::bvshl),
                1 => binary(Binary::LShr, BV::bvlshr),
                _ => binary(Binary::AShr, BV::bvashr),
            },
            11 if is_easy => binary(Binary::UDiv, BV::bvudiv),
            12 if is_easy => binary(Binary::URem, BV::bvurem),
            13 if is_easy => binary(Binary::SDiv, BV::bvsdiv),
            14 if is_easy => binary(Binary::SRem, BV::bvsrem),
            15 => overflows(Overflow::UnsignedAdd, BV::zero_ext, BV::bvadd),
            16 => overflows(Overflow::SignedAdd, BV::sign_ext, BV::bvadd),
            17 => overflows(Overflow::SignedSub, BV::sign_ext, BV::bvsub),
            18 if is_easy => overflows(Overflow::UnsignedMul, BV::zero_ext, BV::bvmul),
            19 if is_easy => overflows(Overflow::SignedMul, BV::sign_ext, BV::bvmul),
            20 | 21 => (a.ult(b), bit(x.bvult(y))),
            22..=24 => (a.slt(b), bit(x.bvslt(y))),
            25..=27 => {
                let (condition, other) = (self.operand(1), self.second_operand(width));
                let raw = self.holds(condition).ite(&y, &self.raw(other));
                (condition.select(b, other), raw)
            }
            28 | 42 => (a.extract(low, narrower), x.extract(low + narrower - 1, low)),
            29 => (a.resize(narrower), x.extract(narrower - 1, 0)),
            30 => (a.resize(wider), x.zero_ext(wider - width)),
            31 | 32 | 40 => (a.resize_signed(wider), x.sign_ext(wider - width)),
            41 => {
                let parts = [(); 3].map(|()| self.operand(1));
                let [p, q, r] = parts.map(|it| self.holds(it));
                let [a, b, c] = parts;
                (Term::all([a, b, !(a & c)]), bit(&p & q & (p & r).not()))
            }
            33 if width < wider => {
                let high = self.second_operand(wider - width);
                (Term::concat([high, a]), self.raw(high).concat(x))
            }
            // Pieces of one value, which are neighbours or overlap.
            34 if narrower < width => {
                let low = narrower;
                let start = self.random.u32(..=1);
                let pieces = [a.extract(low, width - low), a.extract(start, low)];
                let raw = x
                    .extract(width - 1, low)
                    .concat(x.extract(start + low - 1, start));
                (Term::concat(pieces), raw)
            }
            35 | 36 => {
                let mut parts = unknowns(&[a]);
                parts.retain(|it| it.role() == Some(Role::Any));
                let Some(old) = self.random.choice(parts).filter(|_| is_easy) else {
                    return (-a, x.bvneg());
                };
                let new = self.second_operand(old.width());
                let raw = x.substitute(&[(&self.raw(old), &self.raw(new))]);
                (a.substitute(&[(old, new)].into_iter().collect()), raw)
            }
            _ => (a.equals(b), bit(x.eq(y))),
        }
    }
}
