//! Values for the unknowns of a formula.

use super::{Args, Format, Op, Role, Sort, Substitution, Taint, Term, mask, unknowns};

/// How many assignments are tried before Z3 is asked.
const GUESSES: u64 = 24;
/// Shrinking evaluates the formula for each unknown, so it is left out beyond this many.
const MAX_SHRUNK: usize = 200;

/// The value of each unknown, and of each unknown function at constant operands.
#[derive(Clone, Debug, Default)]
pub struct Values(pub Substitution);

/// Evaluates terms, and asks `missing` for each unknown that has no value yet.
struct Evaluator<'v, F> {
    values: &'v mut Substitution,
    done: Substitution,
    missing: F,
}

impl<'v, F: FnMut(Term) -> Term> Evaluator<'v, F> {
    fn new(values: &'v mut Values, missing: F) -> Self {
        Evaluator {
            values: &mut values.0,
            done: Substitution::default(),
            missing,
        }
    }

    /// The unknown with its operands evaluated.
    fn ground(&mut self, unknown: Term) -> Term {
        // Unless a solver has said otherwise of this very term, all uses are the same.
        if matches!(unknown.op(), Op::Use(_) | Op::Varies) && self.values.contains_key(&unknown) {
            return unknown;
        }
        let args: Args = unknown
            .args()
            .into_iter()
            .map(|arg| self.evaluate(arg))
            .collect();
        if args.is_empty() {
            unknown
        } else {
            unknown.with_args(&args)
        }
    }

    fn evaluate(&mut self, term: Term) -> Term {
        if let Some(&done) = self.done.get(&term) {
            return done;
        }
        let ground = self.ground(term);
        let is_unknown = matches!(term.op(), Op::Symbol(_) | Op::Read(_)) && is_bits(&term);
        let value = match self.values.get(&ground) {
            Some(&value) => value,
            None if is_unknown => {
                let value = (self.missing)(ground);
                self.values.insert(ground, value);
                value
            }
            None => ground,
        };
        self.done.insert(term, value);
        value
    }
}

fn is_bits(term: &Term) -> bool {
    term.sort() != Sort::Memory
}

/// A value in the window's range that no other window has.
pub(super) fn window_value(window: Term) -> u128 {
    let bounds = window.bounds();
    bounds.low + u128::from(window.id()) % (bounds.high - bounds.low)
}

fn least(unknown: Term) -> Term {
    permitted(unknown, 0)
}

/// The least value that the unknown's role allows, at or above `wish` if that is allowed too.
pub(super) fn permitted(unknown: Term, wish: u128) -> Term {
    let bounds = unknown.bounds();
    let wish = match unknown.role() {
        Some(Role::Window) => window_value(unknown),
        _ => wish & mask(unknown.width()) & !mask(bounds.trailing_zeros),
    };
    unknown.like(if (bounds.low..=bounds.high).contains(&wish) {
        wish
    } else {
        bounds.low
    })
}

impl Values {
    /// Reads the values from a solver's model. `unknowns` has operands before what uses them.
    pub fn from_fn(unknowns: &[Term], mut value_of: impl FnMut(Term) -> u128) -> Values {
        let mut values = Values::default();
        let mut evaluator = Evaluator::new(&mut values, least);
        for &unknown in unknowns.iter().filter(|unknown| is_bits(unknown)) {
            let ground = match unknown.op() {
                Op::Use(_) | Op::Varies => unknown,
                _ => evaluator.ground(unknown),
            };
            let value = unknown.like(value_of(unknown));
            evaluator.values.insert(ground, value);
            evaluator.done.insert(unknown, value);
        }
        values
    }

    /// The value of a term. An unknown that the formula did not mention gets its least value.
    pub fn of(&mut self, term: Term) -> Term {
        Evaluator::new(self, least).evaluate(term)
    }

    /// The unknown with its operands evaluated.
    pub(super) fn ground(&mut self, unknown: Term) -> Term {
        Evaluator::new(self, least).ground(unknown)
    }

    /// How many of these Booleans do not hold.
    pub fn failures(&mut self, formula: &[Term]) -> usize {
        let mut evaluator = Evaluator::new(self, least);
        let fails = |it: &&Term| !evaluator.evaluate(**it).is_true();
        formula.iter().filter(fails).count()
    }

    /// A short local search: starts from `ordinary` values, and draws those of a failing conjunct again
    /// from the formula's own constants. Most satisfiable queries fall to this, without Z3.
    pub fn guess(formula: &[Term], ordinary: fn(Term) -> u128) -> Option<Values> {
        let mut constants = vec![0, 1, 2, u128::MAX];
        Term::walk(formula.iter().copied(), |part| {
            if matches!(part.op(), Op::Eq | Op::Ult | Op::Slt) {
                let limit = part.arg(1).value().into_iter();
                constants.extend(limit.flat_map(|value| [value, value.wrapping_sub(1)]));
            }
            true
        });
        let (mut random, mut values) = (fastrand::Rng::with_seed(0), Values::default());
        let mut best = (usize::MAX, Values::default(), formula.first().copied()?);
        for _ in 0..GUESSES {
            let ordinary = |unknown: Term| permitted(unknown, ordinary(unknown));
            let mut evaluator = Evaluator::new(&mut values, ordinary);
            let failing: Vec<Term> = formula
                .iter()
                .copied()
                .filter(|&term| !evaluator.evaluate(term).is_true())
                .collect();
            let Some(&culprit) = random.choice(&failing) else {
                return Some(values);
            };
            if failing.len() <= best.0 {
                best = (failing.len(), values, culprit);
            }
            values = best.1.clone();
            let mut evaluator = Evaluator::new(&mut values, ordinary);
            let involved = unknowns(&[best.2]).into_iter().filter(is_bits);
            let involved: Vec<Term> = involved.map(|unknown| evaluator.ground(unknown)).collect();
            for _ in 0..=random.usize(..2) {
                let &unknown = random.choice(&involved)?;
                let wish = match random.u8(..4) {
                    _ if unknown.width() == 1 => {
                        u128::from(!values.0.get(&unknown).is_some_and(|old| old.is_true()))
                    }
                    0 => values
                        .0
                        .get(random.choice(&involved)?)
                        .and_then(|other| other.value())
                        .unwrap_or(0),
                    _ => constants[random.usize(..constants.len())],
                };
                values.0.insert(unknown, permitted(unknown, wish));
            }
        }
        let has_floats = formula.iter().any(|it| it.has(Taint::FLOAT));
        Some(best.1)
            .filter(|_| has_floats)?
            .with_other_numbers(formula, 2 * GUESSES as usize)
    }

    /// Makes as many values as it can zero, or else small, while the formula still holds.
    pub fn shrink(&mut self, formula: &[Term]) {
        self.avoid_nans(formula);
        let mut chosen: Vec<Term> = self
            .0
            .keys()
            .copied()
            .filter(|unknown| unknown.owner().is_none())
            .collect();
        chosen.sort();
        if unknowns(formula).len() > MAX_SHRUNK {
            return;
        }
        let formats = Format::all_in(formula);
        for unknown in chosen {
            let Some(found) = self.0[&unknown].value() else {
                continue;
            };
            let holds = |small| {
                let mut trial = self.clone();
                trial.0.insert(unknown, permitted(unknown, small));
                let mut evaluator = Evaluator::new(&mut trial, least);
                formula.iter().all(|&it| evaluator.evaluate(it).is_true())
            };
            let best = match formats.iter().find(|it| it.width() == unknown.width()) {
                Some(format) => format.plainest(found, holds),
                None => smallest(found, unknown.width(), holds),
            };
            if best != found {
                self.0.insert(unknown, permitted(unknown, best));
            }
        }
    }
}

/// A number that `holds`, as `found` does, and is as small as a few tries can make it.
fn smallest(found: u128, width: u32, holds: impl Fn(u128) -> bool) -> u128 {
    if let Some(tiny) = (0..3).find(|&tiny| tiny == found || holds(tiny)) {
        return tiny;
    }
    // Dropping bits keeps an alignment, and bisecting finds a threshold.
    let mut best = found;
    for bit in (0..u128::BITS).rev().filter(|bit| found >> bit & 1 == 1) {
        best = Some(best ^ 1 << bit)
            .filter(|&less| holds(less))
            .unwrap_or(best);
    }
    let mut too_small = 2;
    while too_small + 1 < best {
        let middle = too_small.midpoint(best);
        *(if holds(middle) {
            &mut best
        } else {
            &mut too_small
        }) = middle;
    }
    let is_negative = best > mask(width) >> 1;
    match is_negative && holds(mask(width)) {
        true => mask(width),
        false => best,
    }
}

#[cfg(test)]
mod tests {
    use super::smallest;

    #[test]
    fn shrinking_finds_a_threshold_and_keeps_a_misalignment() {
        assert_eq!(smallest(1 << 20, 32, |n| n as i32 > 1000), 1001);
        assert_eq!(
            smallest(1 << 40 | 10585, 64, |n| n >> 40 == 1 && n % 4 != 0),
            1 << 40 | 1
        );
        assert_eq!(smallest(129, 8, |n| n > 127), 255);
    }
}
