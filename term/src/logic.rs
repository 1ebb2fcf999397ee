//! Boolean and bitwise operators, and if-then-else.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::{Args, Op, Sort, Term, by, mask};

/// Longer lists of operands are not merged into their parent, which keeps a long chain linear.
const FLATTEN_UP_TO: usize = 64;

/// Flattens and sorts the operands of an associative operator, and combines their constants.
fn gather(
    op: Op,
    terms: impl IntoIterator<Item = Term>,
    mut constant: u128,
    combine: fn(u128, u128) -> u128,
) -> (Args, u128) {
    let mut args = Args::new();
    for term in terms {
        let nested = Some(term).filter(|term| term.op() == op).map(Term::args);
        let nested = nested.filter(|args| args.len() <= FLATTEN_UP_TO);
        for term in nested.map_or_else(
            || Args::from_slice(&[term]),
            |args| by("logic.flatten", args),
        ) {
            match term.value() {
                Some(value) => constant = by("logic.constants", combine(constant, value)),
                None => args.push(term),
            }
        }
    }
    args.sort();
    (args, constant)
}

fn finish(op: Op, width: u32, mut args: Args, constant: u128, neutral: u128) -> Term {
    if constant != neutral || args.is_empty() {
        args.push(Term::constant(width, constant));
    }
    match args[..] {
        [only] => only,
        _ => Term::intern(op, Sort::Bits(width), &args),
    }
}

impl Term {
    /// The conjunction of Booleans.
    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        let terms = terms.into_iter().map(|term| term.expect(Sort::BOOLEAN));
        let (mut args, constant) = gather(Op::And, terms, 1, u128::bitand);
        args.dedup();
        let holds = |term: &Term| args.binary_search(term).is_ok();
        let denied = || {
            args.iter()
                .filter(|it| it.op() == Op::Not)
                .map(|it| it.arg(0))
        };
        if constant == 0 {
            return by("all.false", Term::boolean(false));
        } else if denied().any(|it| holds(&it)) {
            return by("all.denied", Term::boolean(false));
        } else if denied().any(|it| it.op() == Op::And && it.args().iter().all(holds)) {
            return by("all.denied-together", Term::boolean(false));
        }
        finish(Op::And, 1, args, 1, 1)
    }

    /// The disjunction of Booleans.
    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        !Term::all(terms.into_iter().map(Term::not))
    }

    /// Whether `conclusion` holds if this Boolean does.
    pub fn implies(self, conclusion: Term) -> Term {
        !(self & !conclusion)
    }

    /// `yes` if this Boolean holds, and otherwise `no`.
    pub fn select(self, yes: Term, no: Term) -> Term {
        let width = yes.common_width(no);
        let under = |branch: Term, side: usize| match branch.op() {
            Op::Ite if branch.arg(0) == self => by("select.nested", branch.arg(side)),
            _ => branch,
        };
        match self.expect(Sort::BOOLEAN).op() {
            Op::Const(value) => return by("select.constant", if value == 1 { yes } else { no }),
            Op::Not => return by("select.not", self.arg(0).select(no, yes)),
            _ => {}
        }
        let (yes, no) = (under(yes, 1), under(no, 2));
        match (yes.value(), no.value()) {
            _ if yes == no => by("select.alike", yes),
            (Some(1), _) if width == 1 => by("select.then-true", self | no),
            (Some(0), _) if width == 1 => by("select.then-false", !self & no),
            (_, Some(1)) if width == 1 => by("select.else-true", !self | yes),
            (_, Some(0)) if width == 1 => by("select.else-false", self & yes),
            _ => Term::intern(Op::Ite, Sort::Bits(width), &[self, yes, no]),
        }
    }

    /// Whether this is a choice between two constants, into which an operation can move.
    pub(super) fn picks_constant(self) -> bool {
        self.op() == Op::Ite && self.arg(1).value().is_some() && self.arg(2).value().is_some()
    }

    /// Applies `operation` to both arms of an if-then-else.
    pub(super) fn map_arms(self, operation: impl Fn(Term) -> Term) -> Term {
        self.arg(0)
            .select(operation(self.arg(1)), operation(self.arg(2)))
    }
}

impl Not for Term {
    type Output = Term;
    fn not(self) -> Term {
        match self.op() {
            Op::Const(value) => by("not.constant", self.like(!value)),
            Op::Not => by("not.twice", self.arg(0)),
            _ if self.width() == 1 => Term::intern(Op::Not, Sort::BOOLEAN, &[self]),
            _ => by("not.wide", self.like(u128::MAX) - self),
        }
    }
}

impl BitAnd for Term {
    type Output = Term;
    fn bitand(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        if width == 1 {
            return Term::all([self, rhs]);
        }
        let (mut args, constant) = gather(Op::And, [self, rhs], mask(width), u128::bitand);
        args.dedup();
        match args[..] {
            _ if constant == 0 => by("and.zero", self.like(0)),
            [only] if only.picks_constant() => {
                by("and.arms", only.map_arms(|arm| arm & arm.like(constant)))
            }
            // A mask of the low bits is a truncation.
            [only] if constant & constant.wrapping_add(1) == 0 => by(
                "and.low-bits",
                only.extract(0, constant.count_ones()).zero_extend(width),
            ),
            _ => finish(Op::And, width, args, constant, mask(width)),
        }
    }
}

impl BitOr for Term {
    type Output = Term;
    fn bitor(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        if width == 1 {
            return by("or.boolean", Term::any([self, rhs]));
        }
        // Without common bits, as in `or disjoint`, it is a sum.
        let below = |a: Term, b: Term| a.bounds().high <= mask(b.bounds().trailing_zeros);
        if below(self, rhs) || below(rhs, self) {
            return by("or.disjoint", self + rhs);
        }
        let (mut args, constant) = gather(Op::Or, [self, rhs], 0, u128::bitor);
        args.dedup();
        if constant == mask(width) {
            return by("or.ones", self.like(constant));
        }
        finish(Op::Or, width, args, constant, 0)
    }
}

impl BitXor for Term {
    type Output = Term;
    fn bitxor(self, rhs: Term) -> Term {
        let width = self.common_width(rhs);
        if self.op() == Op::Not {
            return by("xor.not-left", !(self.arg(0) ^ rhs));
        }
        if rhs.op() == Op::Not {
            return by("xor.not-right", !(self ^ rhs.arg(0)));
        }
        let (all, constant) = gather(Op::Xor, [self, rhs], 0, u128::bitxor);
        let odd = |run: &[Term]| match run.len() % 2 {
            0 => by("xor.cancel", None),
            _ => Some(run[0]),
        };
        let args: Args = all.chunk_by(Term::eq).filter_map(odd).collect();
        if constant == mask(width) {
            return by("xor.ones", !finish(Op::Xor, width, args, 0, 0));
        }
        finish(Op::Xor, width, args, constant, 0)
    }
}
