//! Guessing the choices with which the source follows the target.

use relive_spec::machine::{Object, ObjectId, Storage};
use relive_term::{Op, Role, Substitution, Taint, Term, mask, unknowns};

use crate::lockstep::{Advisor, Choosing, Equation, Image, Inquiry, Pace, Pair};

/// Advises the source to do as the target did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Advice {
    Quick,
    /// The solver is asked even where its answer is unlikely to matter.
    Thorough,
}

impl Advisor for Advice {
    fn pace(&self) -> Pace {
        Pace {
            branches: 4,
            plain_laps: 64,
            nesting: None,
        }
    }

    /// The solver is asked if the target may in effect have decided the condition.
    fn inquiry(&self, pair: &Pair<'_>, condition: Term) -> Inquiry {
        let bears_on_it = |unknown: &Term| unknown.width() > 0 && condition.contains(*unknown);
        match self {
            _ if pair
                .awaited
                .is_some_and(|it| it == condition || it == !condition) =>
            {
                Inquiry::None
            }
            Advice::Thorough => Inquiry::Related,
            Advice::Quick if unknowns(&pair.decisions).iter().any(bears_on_it) => Inquiry::Closest,
            Advice::Quick => Inquiry::None,
        }
    }

    fn solve(&self, choosing: &mut Choosing<'_, '_>, equation: Equation) {
        let (source, target) = (choosing.so_far(equation.source), equation.target);
        if !source.has(Taint::CHOICE) || source.width() != target.width() {
            return;
        }
        let (sources, targets) = (source.args(), target.args());
        match (Equation { source, ..equation }).solution() {
            Some((choice, value)) if choice.is_local_address() => {
                choosing.place_at(choice, value, equation.pointee)
            }
            Some((choice, value)) => choosing.set(choice, value),
            None if source.op() == target.op() && sources.len() == targets.len() => {
                for (source, target) in sources.into_iter().zip(targets) {
                    self.solve(choosing, hoped(source, target));
                }
            }
            None if source.op() == Op::Ite => {
                for &source in &sources[1..] {
                    self.solve(choosing, Equation { source, ..equation });
                }
            }
            None => {}
        }
    }

    fn choose(&self, choosing: &mut Choosing<'_, '_>, condition: Term) {
        let models = comparisons_of_target(choosing.pair());
        for own in condition.parts(Taint::CHOICE, |part| {
            part.width() == 1 && is_comparison(part)
        }) {
            for &model in models.iter().filter(|model| model.op() == own.op()) {
                self.solve(choosing, hoped(own, model));
            }
        }
        for choice in choosing
            .so_far(condition)
            .parts(Taint::CHOICE, Term::is_choice)
        {
            let own = choosing.object_at(choice);
            let frozen = choosing.pair().source.log.expected_freezes.iter();
            let bits = frozen
                .map(|(_, it)| it.bits)
                .find(|it| it.width() == choice.width());
            match (own.zip(own.and_then(|id| counterpart(choosing, id))), bits) {
                (Some((id, object)), _) => choosing.place(id, Image { object, offset: 0 }),
                (None, Some(bits)) => choosing.set(choice, bits),
                (None, None) => {}
            }
        }
    }

    fn match_undef(&self, source: Term, target: Term) -> Substitution {
        let mut chosen = Substitution::default();
        match_undef(source, target, &mut chosen);
        chosen
    }
}

fn hoped(source: Term, target: Term) -> Equation {
    Equation {
        source,
        target,
        pointee: None,
        is_demanded: false,
    }
}

fn is_comparison(term: Term) -> bool {
    matches!(term.op(), Op::Eq | Op::Ult | Op::Slt | Op::Symbol(_))
}

/// What the target has asked about the addresses of its objects, the likeliest models first.
fn comparisons_of_target(pair: &Pair<'_>) -> Vec<Term> {
    let facts = pair.facts.list().iter().rev().copied();
    let known = facts.chain(pair.debts.iter().map(|debt| debt.condition));
    let models = known.flat_map(|fact| fact.parts(Taint::LOCAL_ADDRESS, is_comparison));
    // A target object that already stands for a live one is not a candidate.
    let is_alive = |id| pair.source.objects.get(id).is_some_and(Object::is_alive);
    let occupied: Vec<Term> = (pair.images.iter())
        .filter(|(id, _)| is_alive(*id))
        .filter_map(|(_, image)| Some(pair.target.objects.get(&image.object)?.base))
        .collect();
    let is_vacant = |part: Term| part.is_local_address() && !occupied.contains(&part);
    let (fresh, others): (Vec<Term>, Vec<Term>) =
        models.partition(|model| !model.parts(Taint::LOCAL_ADDRESS, is_vacant).is_empty());
    let in_frame = pair.source.has_coroutines() && !pair.target.has_coroutines();
    [fresh, if in_frame { others } else { Vec::new() }].concat()
}

/// The target's object that most likely stands for this one: the same in name, or else in rank
/// among the unpaired objects of its sort.
fn counterpart(choosing: &Choosing<'_, '_>, id: ObjectId) -> Option<ObjectId> {
    let pair = choosing.pair();
    if let Some(image) = pair.images.get(&id) {
        return Some(image.object);
    }
    let sort = |it: &Object| {
        (
            it.is_address_taken(),
            it.size,
            it.storage == Storage::Heap,
            it.block(),
        )
    };
    let own = sort(&pair.source.objects[&id]);
    let peers = (pair.source.objects.iter())
        .filter(|(id, object)| sort(object) == own && !pair.images.contains_key(id));
    let rank = peers.take_while(|(other, _)| **other != id).count();
    let is_free = |id: &ObjectId| pair.images.values().all(|image| image.object != *id);
    let free = (pair.target.objects.iter())
        .filter(|(id, object)| sort(object) == own && is_free(id))
        .map(|(&id, _)| id);
    let namesake = free
        .clone()
        .find(|&other| choosing.are_namesakes(id, other));
    namesake.or_else(|| free.clone().nth(rank))
}

/// Chooses the undef bits of `source` so that it equals `target`, as far as its shape shows how.
fn match_undef(source: Term, target: Term, chosen: &mut Substitution) {
    if !source.has(Taint::UNDEF) || source.width() != target.width() || source.width() == 0 {
        return;
    }
    let (args, theirs) = (source.args(), target.args());
    let open: Vec<Term> = args
        .iter()
        .copied()
        .filter(|arg| arg.has(Taint::UNDEF))
        .collect();
    match (source.op(), &open[..]) {
        _ if source.role() == Some(Role::Undef) => drop(chosen.entry(source).or_insert(target)),
        (Op::Concat, _) => {
            let mut low = source.width();
            for part in args {
                low -= part.width();
                match_undef(part, target.extract(low, part.width()), chosen);
            }
        }
        (op, _) if op == target.op() && args.len() == theirs.len() && target.has(Taint::UNDEF) => {
            // Operands are sorted by age, so those with undef need not be in the same places.
            let theirs = theirs.into_iter().filter(|arg| arg.has(Taint::UNDEF));
            open.iter()
                .zip(theirs)
                .for_each(|(&own, other)| match_undef(own, other, chosen));
        }
        (Op::Extract { low }, &[whole]) => match_undef(
            whole,
            target.zero_extend(whole.width()).scale(1 << low),
            chosen,
        ),
        (Op::SignExtend, &[narrow]) => match_undef(narrow, target.truncate(narrow.width()), chosen),
        (Op::Not, &[inner]) => match_undef(inner, !target, chosen),
        (Op::Scale(factor), &[inner]) if factor == mask(source.width()) => {
            match_undef(inner, -target, chosen)
        }
        (Op::Sum | Op::Xor, &[first, ref rest @ ..]) => {
            let zeroed = |term: Term| term.map_undefs(|undef| undef.like(0));
            let others = args.iter().filter(|&&arg| arg != first).map(|&arg| {
                if rest.contains(&arg) {
                    zeroed(arg)
                } else {
                    arg
                }
            });
            let wanted = others.fold(target, |left, other| {
                if source.op() == Op::Sum {
                    left - other
                } else {
                    left ^ other
                }
            });
            match_undef(first, wanted, chosen);
        }
        (Op::Ite, _) => args[1..]
            .iter()
            .for_each(|&arm| match_undef(arm, target, chosen)),
        (Op::And | Op::Or, _) => open
            .iter()
            .for_each(|&arg| match_undef(arg, target, chosen)),
        _ => {}
    }
}
