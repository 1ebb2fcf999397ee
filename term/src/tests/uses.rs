//! Uses of what may be undef, against sets spelt out: each such unknown has two values, and each use
//! of it picks one.

use super::*;
use crate::Unknown;

pub(super) fn check(case: &mut Case) {
    let widths = case.pick(&[[2, 3], [2, 4], [3, 4]]);
    case.add_unknowns(widths);
    for width in [case.pick(&[1, widths[1]]), widths[0], widths[1]] {
        case.unknown(Role::MaybeUndef, width);
    }
    let (one, other) = (case.operand(widths[0]), case.operand(widths[1]));
    let mut built = vec![Term::concat([one, other])];
    built.extend((0..8).map(|_| {
        let (term, _) = case.operation(widths);
        case.pool
            .extend(term.has(Taint::MAYBE_UNDEF).then_some(term));
        term
    }));
    built.retain(|it| it.has(Taint::MAYBE_UNDEF));
    built.dedup();
    for &term in &built {
        let whole = Term::intern(Op::Use(3), term.sort(), &[term]);
        let questions = [term, term.other_use(1), whole];
        case.begin();
        let bounds = Bounds::of(whole.op(), whole.width(), &[term]);
        let mut claims = vec![(whole, within(&case.meaning(whole), bounds))];
        for asked in questions {
            let varies = Term::intern(Op::Varies, Sort::BOOLEAN, &[asked]);
            let truth = case.meaning(varies);
            claims.push((asked, case.meaning(asked.varies()).eq(&truth)));
            claims.push((
                asked,
                case.meaning(asked.with_uses_alike()).eq(case.meaning(term)),
            ));
            // The solver is free to choose the rival use.
            if !asked.is_doubtful() {
                let own = picks(spelt_out(asked, 0));
                let variation = spelt_out(asked.variation(), 0);
                let mut rivals = picks(variation);
                rivals.retain(|it| !own.contains(it));
                claims.push((
                    asked,
                    case.raw(Term::any(instances(variation, &rivals))).eq(truth),
                ));
            }
        }
        let (steady, limit) = (case.pick(&built), case.constant(term.width()));
        let facts = Facts::from_iter([!steady.varies(), term.equals(limit)]);
        let told = case
            .meaning(!steady.varies() & term.equals(limit))
            .eq(constant(1, 1));
        for probe in questions.into_iter().flat_map(|it| [it, it.varies()]) {
            let same = case.meaning(facts.simplify(probe)).eq(case.meaning(probe));
            claims.push((probe, told.implies(same)));
        }
        case.new_terms();
        case.prove(claims);
    }
}

impl Case<'_> {
    fn meaning(&mut self, term: Term) -> BV {
        self.raw(spelt_out(term, 0))
    }
}

/// The value of `term` in terms of sets and picks. `path` numbers the uses that it lies under.
fn spelt_out(term: Term, path: u64) -> Term {
    let replace = |part: Term| match part.op() {
        Op::Use(nth) => Some(spelt_out(part.arg(0), 8 * path + u64::from(nth) + 1)),
        Op::Varies => {
            let value = spelt_out(part.arg(0), path);
            let values = instances(value, &picks(value));
            Some(Term::any(values.iter().map(|it| !it.equals(values[0]))))
        }
        Op::Symbol(symbol) if symbol.role == Role::MaybeUndef => {
            let named = |kind, index| Symbol::new(kind, index, Role::Any);
            let [one, other] = [Unknown::Variable, Unknown::Chosen]
                .map(|it| named(it, symbol.index).of_width(part.width()));
            Some(
                named(Unknown::Picked, path << 8 | symbol.index)
                    .of_width(1)
                    .select(one, other),
            )
        }
        _ => None,
    };
    let used = USED.take();
    let result = Rewriter::new(replace).rewrite_once(term);
    USED.set(used);
    result
}

fn picks(term: Term) -> Vec<Term> {
    let mut picks = unknowns(&[term]);
    picks.retain(|it| it.kind() == Some(Unknown::Picked));
    picks
}

/// `term` for each way to make these picks.
fn instances(term: Term, picks: &[Term]) -> Vec<Term> {
    let instance = |bits: u32| {
        let values = (0..).map(|at| Term::boolean(bits >> at & 1 == 1));
        term.substitute(&picks.iter().copied().zip(values).collect())
    };
    (0..1 << picks.len()).map(instance).collect()
}
