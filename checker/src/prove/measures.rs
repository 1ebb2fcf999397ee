//! Guessing measures that show a loop to end, for the kernel's rule `kernel.rank`.
//!
//! A measure is guessed for one head of a knot, from the comparisons and the counters on its passages.
//! Every other head gets the most that it can come to by the time of the first.
//!
//! Another measure is then guessed for the cycles that are left, which covers nested loops.

use itertools::Itertools;
use relive_term::{Op, Taint, Term, mask};
use rustc_hash::{FxHashMap, FxHashSet};

use super::granted;
use crate::budget::Exhausted;
use crate::kernel::{Induction, PairId, Passage, Refusal};
use crate::lockstep::variables;

/// This many guesses are made for one head, and this many heads are tried.
const MAX_GUESSES: usize = 32;
const MAX_HEADS: usize = 6;

/// Ranks one knot after another, which makes a lexicographic argument. Gives a head of one that is left.
pub(super) fn untie<'a>(induction: &mut Induction<'_, 'a>) -> Result<Option<PairId>, Refusal<'a>> {
    'knots: while let Some(passages) = induction.knot() {
        let heads = Vec::from_iter(passages.iter().map(|it| it.to).sorted().dedup());
        for passage in &passages {
            if may_stand_still(induction, passage)? {
                return Ok(Some(passage.to));
            }
        }
        let known = |&head: &PairId| Some((head, induction.variables(head)?.clone()));
        let known: Variables = heads.iter().filter_map(known).collect();
        // An outer loop keeps fewer values, and has to go first.
        let mut outermost = heads.clone();
        outermost.sort_by_key(|it| known.get(it).map(FxHashSet::len));
        for &head in outermost.iter().take(MAX_HEADS) {
            for guess in guesses(&passages, head, &known) {
                induction.budget().spend(10 * passages.len() as u64)?;
                let measures = spread(&passages, head, guess, &known);
                if granted(induction.rank(&measures))?.is_some() {
                    continue 'knots;
                }
            }
        }
        return Ok(outermost.first().copied());
    }
    Ok(None)
}

/// Whether a round may change nothing, so that no guess is worth a query.
fn may_stand_still(induction: &Induction<'_, '_>, passage: &Passage) -> Result<bool, Exhausted> {
    let changes = passage
        .by
        .iter()
        .filter(|(variable, value)| variable != value);
    let is_plain = passage.from == passage.to && changes.clone().all(|(it, _)| it.width() > 0);
    let Some(pair) = induction.pair(passage.to).ok().filter(|_| is_plain) else {
        return Ok(false);
    };
    let stays = changes
        .sorted()
        .map(|(&variable, &value)| variable.equals(value));
    let stands_still = Term::all(passage.facts.list().iter().copied().chain(stays));
    Ok(induction.counterexample(pair, !stands_still)?.is_some())
}

type Variables = FxHashMap<PairId, FxHashSet<Term>>;

fn is_over(term: Term, known: &FxHashSet<Term>) -> bool {
    !term.has(Taint::UNDEF | Taint::CHOICE) && variables([term]).is_subset(known)
}

fn guesses(passages: &[Passage], head: PairId, known: &Variables) -> Vec<Term> {
    let Some(known) = known.get(&head) else {
        return Vec::new();
    };
    let arriving = passages
        .iter()
        .filter(|it| it.to == head)
        .flat_map(|it| &it.by);
    let changing = arriving
        .filter(|(variable, value)| variable != value)
        .map(|it| *it.0);
    let changing = Vec::from_iter(changing.sorted().dedup());
    let mut comparisons = Vec::new();
    let facts = passages.iter().flat_map(|it| it.facts.list().iter().rev());
    Term::walk(facts.copied(), |part| {
        let is_comparison =
            matches!(part.op(), Op::Eq | Op::Ult | Op::Slt) && part.arg(0).width() > 1;
        let changes = || changing.iter().any(|&it| part.contains(it));
        comparisons.extend((is_comparison && is_over(part, known) && changes()).then_some(part));
        part.width() == 1 && !is_comparison
    });
    let gaps = comparisons
        .iter()
        .flat_map(|it| [it.arg(1) - it.arg(0), it.arg(0) - it.arg(1)]);
    let counters = Vec::from_iter(changing.iter().copied().filter(|it| it.width() > 0));
    let both_ways = |it: Term| {
        let signed = it ^ it.like(mask(it.width() - 1) + 1);
        [!it, it, !signed, signed]
    };
    let is_compared = |&it: &Term| comparisons.iter().any(|test| test.contains(it));
    let (steering, others): (Vec<Term>, Vec<Term>) =
        counters.iter().partition(|it| is_compared(it));
    let compared = comparisons.iter().flat_map(|it| it.args());
    let sums = counters
        .iter()
        .tuple_combinations()
        .filter(|(one, other)| one.width() == other.width());
    let sums = sums.map(|(&one, &other)| widened(one) + widened(other));
    // A shift to the left makes less of the bits in reverse.
    let reversed = counters
        .iter()
        .map(|it| Term::concat((0..it.width()).map(|bit| it.extract(bit, 1))));
    // The solver proves a counter to be monotone far sooner than a gap to shrink.
    let usual = (steering.into_iter().flat_map(both_ways).chain(gaps))
        .chain(others.into_iter().chain(compared).flat_map(both_ways))
        .filter(|it| it.value().is_none());
    let rare = reversed.interleave(sums).take(MAX_GUESSES / 4);
    usual.unique().take(MAX_GUESSES).chain(rare).collect()
}

/// With room to add to it.
fn widened(term: Term) -> Term {
    term.zero_extend((term.width() + 1).min(u128::BITS))
}

/// Measures for all heads, with which it is the passages into `head` that descend, if `guess` shrinks in a round.
fn spread(
    passages: &[Passage],
    head: PairId,
    guess: Term,
    known: &Variables,
) -> FxHashMap<PairId, Term> {
    let mut left = Vec::from_iter(known.keys().copied().filter(|&it| it != head).sorted());
    let guess = if left.is_empty() {
        guess
    } else {
        widened(guess)
    };
    let mut measures = FxHashMap::from_iter([(head, guess)]);
    loop {
        let onward = |from: PairId| {
            passages
                .iter()
                .filter(move |it| it.from == from && it.to != from)
        };
        let is_ready = |it: &Passage| measures.contains_key(&it.to);
        let next = (left.iter().position(|&it| onward(it).all(is_ready)))
            .or_else(|| left.iter().position(|&it| onward(it).any(is_ready)));
        let Some(from) = next.map(|it| left.remove(it)) else {
            return measures;
        };
        let bounds = onward(from).filter_map(|passage| {
            let after = measures.get(&passage.to)?.substitute(&passage.by);
            let own = variables([after]);
            let conditions = passage
                .facts
                .list()
                .iter()
                .copied()
                .filter(|&it| is_over(it, &own));
            let bound = after + after.like((passage.to == head).into());
            let bound = Term::all(conditions).select(bound, guess.like(0));
            is_over(bound, &known[&from]).then_some(bound)
        });
        let most = bounds
            .unique()
            .reduce(|one, other| one.ult(other).select(other, one));
        measures.insert(from, most.unwrap_or(guess.like(0)));
    }
}
