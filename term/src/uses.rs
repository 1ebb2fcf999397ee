//! Terms for values that may be undef, and so may differ from one use to the next.
//!
//! A proof cannot tell whether an input, or what a merge stands for, is undef. Such an unknown stands
//! for one use of a set of values. [`Op::Use`] is another use of the same set, and [`Op::Varies`] asks
//! whether the set has more than one member. Both survive putting a term in the unknown's place.

use super::{Lane, Op, Rewriter, Role, Sort, Taint, Term, by};

/// A term with more doubtful parts than this is used again as a whole, or else a chain of operations
/// that each use a value twice would double in size at every step.
const MAX_SPREAD: usize = 16;
/// The number of the use with which a term is compared to see whether it varies.
const RIVAL: u32 = 0;
/// Numbers from here up are for reads that may be of one place.
const ALIASED: u32 = 1 << 16;

impl Term {
    /// Whether this is an unknown that may be undef, or a further use of something that may be.
    pub fn is_doubtful(self) -> bool {
        match self.op() {
            Op::Symbol(symbol) => symbol.role == Role::MaybeUndef,
            Op::Read(_) => self.has(Taint::MAYBE_UNDEF),
            op => matches!(op, Op::Use(_)),
        }
    }

    /// The outermost doubtful parts, without looking into the parts that are known to be `steady`.
    pub fn doubtful_parts(self, steady: impl Fn(Term) -> bool) -> Vec<Term> {
        let mut found = Vec::new();
        Term::walk([self], |part| {
            if !part.has(Taint::MAYBE_UNDEF) || steady(part) {
                return false;
            }
            found.extend(Some(part).filter(|part| part.is_doubtful()));
            !part.is_doubtful()
        });
        found
    }

    /// This term with each outermost doubtful part changed.
    pub fn map_doubtful(self, mut change: impl FnMut(Term) -> Term) -> Term {
        if !self.has(Taint::MAYBE_UNDEF) {
            return self;
        }
        let replace = |part: Term| match part.has(Taint::MAYBE_UNDEF) {
            false => Some(part),
            true => part.is_doubtful().then(|| change(part)),
        };
        Rewriter::new(replace).rewrite_once(self)
    }

    /// The `nth` further use of this term. Different numbers give independent uses.
    pub fn other_use(self, nth: u32) -> Term {
        let whole = |term: Term| Term::intern(Op::Use(nth), term.sort(), &[term]);
        if self.sort() != Sort::Memory && self.doubtful_parts(|_| false).len() > MAX_SPREAD {
            return whole(self);
        }
        self.map_doubtful(whole)
    }

    /// The value that this term has if all uses of a thing are the same, as they may be.
    pub fn with_uses_alike(self) -> Term {
        fn go(term: Term, done: &mut super::Substitution) -> Term {
            if !term.has(Taint::MAYBE_UNDEF) {
                return term;
            }
            if let Some(&known) = done.get(&term) {
                return known;
            }
            let alike = match term.op() {
                Op::Use(_) => go(term.arg(0), done),
                _ if term.is_doubtful() => term,
                _ => {
                    let args = term.args().into_iter().map(|arg| go(arg, done)).collect();
                    if args == term.args() {
                        term
                    } else {
                        term.with_args(&args)
                    }
                }
            };
            done.insert(term, alike);
            alike
        }
        go(self, &mut super::Substitution::default())
    }

    /// Whether two uses of this term may give different bits.
    pub fn varies(self) -> Term {
        if !self.has(Taint::MAYBE_UNDEF) {
            return by("varies.never", Term::boolean(false));
        }
        let args = self.args();
        let in_any = || Term::any(args.iter().map(|arg| arg.varies()));
        let doubtful = args.iter().filter(|arg| arg.has(Taint::MAYBE_UNDEF));
        match self.op() {
            Op::Use(_) => by("varies.use", in_any()),
            Op::Not | Op::SignExtend => by("varies.injective", in_any()),
            Op::Sum | Op::Xor if self.has_independent_operands() => by("varies.sum", in_any()),
            Op::Scale(factor) if factor % 2 == 1 => by("varies.odd-factor", in_any()),
            Op::Concat if doubtful.count() == 1 => by("varies.concat", in_any()),
            _ => Term::intern(Op::Varies, Sort::BOOLEAN, &[self]),
        }
    }

    /// Whether no two operands hang on one use. Those that do may vary and yet make up for each
    /// other, as the bits of a value do in their count.
    fn has_independent_operands(self) -> bool {
        let mut args = self.args();
        args.retain(|arg| arg.has(Taint::MAYBE_UNDEF));
        let uses = |term: Term| term.doubtful_parts(|_| false).len();
        args.len() < 2 || args.into_iter().map(uses).sum::<usize>() == uses(self)
    }

    /// What [`Term::varies`] means for a term that is no unknown, in terms of its operands.
    pub fn variation(self) -> Term {
        let args = self.args();
        let in_any = Term::any(args.iter().map(|arg| arg.varies()));
        let differs = || {
            let rival = self.map_doubtful(|part| part.other_use(RIVAL));
            !self.equals(rival.with_reads_apart(&rival.doubtful_parts(|_| false)))
        };
        match self.op() {
            Op::Concat => by("variation.concat", in_any),
            Op::And if self.width() == 1 && self.has_independent_operands() => {
                let may_hold = args.iter().map(|&arg| arg | arg.varies());
                by("variation.all", in_any & Term::all(may_hold))
            }
            Op::Ite => {
                let in_arm = args[0].select(args[1].varies(), args[2].varies());
                by(
                    "variation.select",
                    args[0].varies().select(differs(), in_arm),
                )
            }
            _ => by("variation.rival", in_any & differs()),
        }
    }

    /// Two reads at different addresses are two uses even where the addresses turn out equal, which a
    /// solver would not allow. This gives each of `reads` a use of its own in that case.
    pub fn with_reads_apart(self, reads: &[Term]) -> Term {
        self.map_doubtful(|part| {
            let earlier = reads.iter().filter(|&&other| other < part);
            let aliased = Term::any(earlier.map(|&other| may_be_same(part, other)));
            match reads.contains(&part) && !aliased.is_false() {
                true => aliased.select(part.other_use(ALIASED + part.id()), part),
                false => part,
            }
        })
    }
}

/// When two doubtful parts are one unknown, written in two ways.
fn may_be_same(own: Term, other: Term) -> Term {
    let (args, others) = (own.args(), other.args());
    if own.op() != other.op() || own.width() != other.width() || args.len() != others.len() {
        return Term::boolean(false);
    }
    match own.op() {
        Op::Use(_) => may_be_same(args[0], others[0]),
        Op::Read(Lane::Bits) | Op::Symbol(_) => {
            Term::all(args.into_iter().zip(others).map(|(own, other)| {
                match own.sort() != Sort::Memory && own.sort() == other.sort() {
                    true => own.equals(other),
                    false => Term::boolean(own == other),
                }
            }))
        }
        _ => Term::boolean(false),
    }
}
