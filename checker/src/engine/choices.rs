//! Making the source's choices: addresses, frozen values and undef.
//!
//! Any choice is sound in a proof, provided that it is made before the path depends on it. A poor
//! one only loses the proof, and a counterexample is confirmed with all choices open.

use relive_spec::machine::{Object, ObjectId, Storage};
use relive_term::{Op, Owner, Role, Substitution, Symbol, Taint, Term, mask};

use super::pair::{Image, Pair};
use super::{Engine, Purpose};

impl<'a> Engine<'_, 'a> {
    /// Makes the choices in `source` that would make it equal to `target`, as far as it can.
    ///
    /// `pointee` is the object that the target's value points into, if it says.
    pub(super) fn unify(
        &self,
        pair: &mut Pair<'a>,
        source: Term,
        target: Term,
        pointee: Option<ObjectId>,
        chosen: &mut Substitution,
    ) {
        let source = source.substitute(chosen);
        if !source.has(Taint::CHOICE) || source.width() != target.width() {
            return;
        }
        if source.width() > 0 {
            let open: Vec<_> = source
                .linear()
                .multiples
                .into_iter()
                .filter(|(part, _)| part.has(Taint::CHOICE))
                .collect();
            if let [(choice, factor)] = open[..]
                && choice.is_choice()
                && (factor == 1 || factor == mask(source.width()))
            {
                let value = (target - (source - choice.scale(factor))).scale(factor);
                if choice.is_local_address() {
                    self.place_at(pair, choice, value, pointee, chosen);
                } else if self.purpose != Purpose::Replay {
                    commit(
                        pair,
                        choice,
                        value.map_undefs(|undef| undef.like(0)),
                        chosen,
                    );
                }
                return;
            }
        }
        // A replay makes only the choices that are forced.
        if self.purpose == Purpose::Replay {
            return;
        }
        let (sources, targets) = (source.args(), target.args());
        if source.op() == target.op() && sources.len() == targets.len() {
            sources
                .into_iter()
                .zip(targets)
                .for_each(|(source, target)| self.unify(pair, source, target, None, chosen));
        } else if source.op() == Op::Ite {
            sources[1..]
                .iter()
                .for_each(|&arm| self.unify(pair, arm, target, pointee, chosen));
        }
    }

    /// Puts the source's object whose address is `choice` at `address`, if the target has one there.
    fn place_at(
        &self,
        pair: &mut Pair<'a>,
        choice: Term,
        address: Term,
        pointee: Option<ObjectId>,
        chosen: &mut Substitution,
    ) {
        let Some((&id, _)) = pair
            .source
            .objects
            .iter()
            .find(|(_, object)| object.base == choice)
        else {
            return;
        };
        let address = pair.facts.simplify(address);
        let mut candidates = pair.target.objects_in(address);
        candidates.sort_by_key(|id| !pair.target.objects[id].is_alive());
        let image = pointee.into_iter().chain(candidates).find_map(|object| {
            Some(Image {
                object,
                offset: (address - pair.target.objects.get(&object)?.base).as_word()?,
            })
        });
        if let Some(image) = image {
            self.pair_up(pair, id, image, chosen);
        }
    }

    pub(super) fn pair_up(
        &self,
        pair: &mut Pair<'a>,
        id: ObjectId,
        image: Image,
        chosen: &mut Substitution,
    ) {
        let address = pair.target.objects[&image.object].base.offset(image.offset);
        pair.images.insert(id, image);
        pair.unchecked.push(id);
        let windows = pair.source.windows.iter().zip(&mut pair.target.windows);
        for (own, other) in windows.filter(|(own, _)| own.object == id) {
            (other.object, other.offset) = (image.object, image.offset + own.offset);
        }
        commit(pair, pair.source.objects[&id].base, address, chosen);
    }

    /// Makes every choice in `condition`, because the path is about to depend on it.
    pub(super) fn choose(&self, pair: &mut Pair<'a>, condition: Term) -> Substitution {
        let mut chosen = Substitution::default();
        let is_comparison =
            |part: Term| matches!(part.op(), Op::Eq | Op::Ult | Op::Slt | Op::Symbol(_));
        let target_knows = pair
            .facts
            .list()
            .iter()
            .rev()
            .copied()
            .chain(pair.debts.iter().map(|debt| debt.condition));
        let models: Vec<Term> = target_knows
            .flat_map(|fact| fact.parts(Taint::LOCAL_ADDRESS, is_comparison))
            .collect();
        // A target object that already stands for a live one is not a candidate.
        let occupied = pair
            .images
            .iter()
            .filter(|(id, _)| pair.source.objects.get(id).is_some_and(Object::is_alive));
        let occupied: Vec<Term> = occupied
            .filter_map(|(_, image)| Some(pair.target.objects.get(&image.object)?.base))
            .collect();
        let is_fresh = |model: &Term| {
            !model
                .parts(Taint::LOCAL_ADDRESS, |part| {
                    part.is_local_address() && !occupied.contains(&part)
                })
                .is_empty()
        };
        let (fresh, others): (Vec<Term>, Vec<Term>) = models.into_iter().partition(is_fresh);
        let in_frame = pair.source.has_coroutines() && !pair.target.has_coroutines();
        let models = [fresh, if in_frame { others } else { Vec::new() }].concat();
        for own in condition.parts(Taint::CHOICE, |part| {
            part.width() == 1 && is_comparison(part)
        }) {
            models
                .iter()
                .filter(|model| model.op() == own.op())
                .for_each(|&model| self.unify(pair, own, model, None, &mut chosen));
        }
        for choice in condition
            .substitute(&chosen)
            .parts(Taint::CHOICE, Term::is_choice)
        {
            let owner = pair
                .source
                .objects
                .iter()
                .find(|(_, object)| object.base == choice)
                .map(|(&id, _)| id);
            match (
                choice.symbol(),
                owner.and_then(|id| Some((id, self.counterpart(pair, id)?))),
            ) {
                (_, Some((id, object))) => {
                    self.pair_up(pair, id, Image { object, offset: 0 }, &mut chosen)
                }
                (
                    Some(Symbol {
                        label,
                        index,
                        role:
                            Role::Address {
                                align_log2, size, ..
                            },
                    }),
                    _,
                ) => {
                    let placed = Symbol::new(
                        label,
                        index,
                        Role::Address {
                            owner: Owner::Placed,
                            align_log2,
                            size,
                        },
                    )
                    .of_width(64);
                    commit(pair, choice, placed, &mut chosen);
                    keep_out_of_the_way(pair, condition.substitute(&chosen), placed);
                }
                _ => {
                    let frozen = pair
                        .source
                        .log
                        .expected_freezes
                        .iter()
                        .map(|(_, frozen)| frozen.bits);
                    let value = frozen
                        .into_iter()
                        .find(|bits| bits.width() == choice.width());
                    commit(
                        pair,
                        choice,
                        value.unwrap_or_else(|| choice.like(0)),
                        &mut chosen,
                    );
                }
            }
        }
        chosen
    }

    /// The target's object that most likely stands for this one: the same in name, or else in rank
    /// among the unpaired objects of its sort.
    fn counterpart(&self, pair: &Pair<'a>, id: ObjectId) -> Option<ObjectId> {
        if let Some(image) = pair.images.get(&id) {
            return Some(image.object);
        }
        let own = &pair.source.objects[&id];
        let sort = |object: &Object| {
            (
                object.address_taken,
                object.size,
                object.storage == Storage::Heap,
                object.block(),
            )
        };
        let peers = pair
            .source
            .objects
            .iter()
            .filter(|(id, object)| sort(object) == sort(own) && !pair.images.contains_key(id));
        let rank = peers.take_while(|(other, _)| **other != id).count();
        let is_free = |id: &ObjectId| pair.images.values().all(|image| image.object != *id);
        let free = pair
            .target
            .objects
            .iter()
            .filter(|(id, object)| sort(object) == sort(own) && is_free(id))
            .map(|(&id, _)| id);
        let name = self.source.object_name(id);
        free.clone()
            .find(|&other| self.target.object_name(other) == name)
            .or_else(|| free.clone().nth(rank))
    }
}

fn commit(pair: &mut Pair<'_>, choice: Term, value: Term, chosen: &mut Substitution) {
    let one = Substitution::from_iter([(choice, value)]);
    pair.source.map_terms(|term| {
        if term.has(Taint::CHOICE) {
            term.substitute(&one)
        } else {
            term
        }
    });
    chosen.insert(choice, value);
    if pair.source.trace.is_some() {
        pair.chosen.insert(choice, value);
        if pair.facts.list().iter().any(|fact| fact.contains(choice)) {
            pair.facts = pair
                .facts
                .list()
                .iter()
                .map(|fact| fact.substitute(&one))
                .collect();
        }
    }
}

/// An object with no counterpart can be put anywhere, so it avoids what it is first compared with.
fn keep_out_of_the_way(pair: &mut Pair<'_>, condition: Term, address: Term) {
    for equation in condition.parts(Taint::LOCAL_ADDRESS, |part| {
        part.op() == Op::Eq && part.arg(0).width() == 64
    }) {
        let difference = equation.arg(0) - equation.arg(1);
        let rest = [difference - address, difference + address];
        if rest
            .iter()
            .any(|rest| !rest.contains(address) && !rest.has(Taint::CHOICE))
            && difference.contains(address)
        {
            pair.facts.assume(!equation);
        }
    }
}

/// Chooses the undef bits of `source` so that it equals `target`, as far as its shape shows how.
pub(super) fn match_undef(source: Term, target: Term, chosen: &mut Substitution) {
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
