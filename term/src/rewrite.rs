//! Walking terms, and rebuilding them with parts replaced.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::stored;
use super::{Args, Nans, Op, Role, Scalar, Taint, Term};

/// Terms, and what to put in their place.
pub type Substitution = FxHashMap<Term, Term>;

/// Rebuilds terms from the top down, and remembers what it has rebuilt.
pub struct Rewriter<F> {
    replace: F,
    done: Substitution,
}

impl<F: FnMut(Term) -> Option<Term>> Rewriter<F> {
    /// Where `replace` gives nothing, the rewriter goes on to the term's operands.
    pub fn new(replace: F) -> Self {
        Rewriter {
            replace,
            done: Substitution::default(),
        }
    }

    /// Also offers each rebuilt term for replacement.
    pub fn rewrite(&mut self, term: Term) -> Term {
        self.go(term, true)
    }

    /// Replaces only parts of the original term.
    pub fn rewrite_once(&mut self, term: Term) -> Term {
        self.go(term, false)
    }

    fn go(&mut self, term: Term, again: bool) -> Term {
        if let Some(&done) = self.done.get(&term) {
            return done;
        }
        let result = (self.replace)(term).unwrap_or_else(|| {
            let old = term.args();
            let new: Args = old.iter().map(|&arg| self.go(arg, again)).collect();
            if new == old {
                return term;
            }
            let rebuilt = term.with_args(&new);
            again
                .then(|| (self.replace)(rebuilt))
                .flatten()
                .unwrap_or(rebuilt)
        });
        self.done.insert(term, result);
        result
    }
}

impl Term {
    /// The same operator on other operands.
    pub fn with_args(self, args: &Args) -> Term {
        let width = self.width();
        let fold =
            |combine: fn(Term, Term) -> Term| args[1..].iter().copied().fold(args[0], combine);
        match self.op() {
            Op::Const(_) | Op::Uninitialised => self,
            Op::Symbol(symbol) => symbol.apply(width, args),
            Op::Not => !args[0],
            Op::And if width == 1 => Term::all(args.iter().copied()),
            Op::And => fold(|a, b| a & b),
            Op::Or => fold(|a, b| a | b),
            Op::Xor => fold(|a, b| a ^ b),
            Op::Sum => Term::sum(width, args.iter().copied()),
            Op::Scale(factor) => args[0].scale(factor),
            Op::Product => fold(|a, b| a * b),
            Op::Binary(op) => args[0].binary(op, args[1]),
            Op::Concat => Term::concat(args.iter().copied()),
            Op::Extract { low } => args[0].extract(low, width),
            Op::SignExtend => args[0].sign_extend(width),
            Op::Ite => args[0].select(args[1], args[2]),
            Op::Eq => args[0].equals(args[1]),
            Op::Ult => args[0].ult(args[1]),
            Op::Slt => args[0].slt(args[1]),
            Op::Overflows(operation) => args[0].overflows(operation, args[1]),
            Op::Float(operation, format) => format.apply(operation, args),
            Op::PickNan(format) => {
                Nans::new(format, args[0], args[3..].iter().copied()).pick(args[1], args[2])
            }
            Op::FlipZero(format) => format.flip_zero(args[0], args[1]),
            Op::Use(nth) => args[0].other_use(nth),
            Op::Varies => args[0].varies(),
            Op::Read(lane) => args[0].byte(args[1]).lane(lane),
            Op::Filled => Term::filled(Scalar::new(args[0], args[1])),
            Op::Store => args[0].store(args[1], stored(args)),
            Op::Splice => args[0].splice(args[1], args[2], args[3], args[4]),
        }
    }

    /// Replaces all the given parts at once.
    pub fn substitute(self, substitution: &Substitution) -> Term {
        fn go(term: Term, done: &mut Substitution, substitution: &Substitution) -> Term {
            if let Some(&known) = substitution.get(&term).or_else(|| done.get(&term)) {
                return known;
            }
            let old = term.args();
            if old.is_empty() {
                return term;
            }
            let new: Args = old.iter().map(|&arg| go(arg, done, substitution)).collect();
            let result = if new == old {
                term
            } else {
                term.with_args(&new)
            };
            done.insert(term, result);
            result
        }
        if substitution.is_empty() || self.value().is_some() && !substitution.contains_key(&self) {
            return self;
        }
        go(self, &mut Substitution::default(), substitution)
    }

    /// Calls `visit` once for each part of the terms. It says whether to look inside that part.
    pub fn walk(terms: impl IntoIterator<Item = Term>, mut visit: impl FnMut(Term) -> bool) {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<Term> = terms.into_iter().collect();
        pending.reverse();
        while let Some(term) = pending.pop() {
            if seen.insert(term) && visit(term) {
                pending.extend(term.args().into_iter().rev());
            }
        }
    }

    /// The parts with this taint that `wanted` accepts.
    pub fn parts(self, taint: Taint, wanted: impl Fn(Term) -> bool) -> Vec<Term> {
        let mut found = Vec::new();
        if self.has(taint) {
            Term::walk([self], |part| {
                if part.has(taint) && wanted(part) {
                    found.push(part);
                }
                part.has(taint)
            });
        }
        found
    }

    /// The addresses of local objects that this term is made from. A Boolean, or what a load gives,
    /// is new data even where an address went in.
    pub fn local_addresses(self) -> Vec<Term> {
        let mut addresses = Vec::new();
        if self.has(Taint::LOCAL_ADDRESS) {
            Term::walk([self], |part| {
                addresses.extend(Some(part).filter(|part| part.is_local_address()));
                part.has(Taint::LOCAL_ADDRESS)
                    && part.width() != 1
                    && !matches!(part.op(), Op::Read(_))
            });
        }
        addresses
    }

    /// The uses of undef in this term.
    pub fn undefs(self) -> Vec<Term> {
        self.parts(Taint::UNDEF, |part| part.role() == Some(Role::Undef))
    }

    /// This term with each use of undef replaced.
    pub fn map_undefs(self, change: impl Fn(Term) -> Term) -> Term {
        self.substitute(
            &self
                .undefs()
                .into_iter()
                .map(|undef| (undef, change(undef)))
                .collect(),
        )
    }

    /// Whether `part` occurs in this term.
    pub fn contains(self, part: Term) -> bool {
        let mut found = false;
        Term::walk([self], |term| {
            found |= term == part;
            !found && term > part
        });
        found
    }
}

/// The unknowns in some terms, each after those in its own operands.
pub fn unknowns(terms: &[Term]) -> Vec<Term> {
    let mut found = Vec::new();
    Term::walk(terms.iter().copied(), |part| {
        found.extend(Some(part).filter(|part| matches!(part.op(), Op::Symbol(_) | Op::Read(_))));
        true
    });
    found.sort();
    found
}

impl Scalar {
    /// Another use of this value: its undef bits are chosen anew.
    pub fn used_again(self) -> Scalar {
        if !self.bits.has(Taint::UNDEF) && !self.poison.has(Taint::UNDEF) {
            return self;
        }
        let undefs = self.bits.undefs().into_iter().chain(self.poison.undefs());
        let renamed = undefs
            .map(|undef| (undef, Term::undef(undef.width())))
            .collect();
        self.map(|term| term.substitute(&renamed))
    }
}
