//! All that the further run of one side depends on, in a form that can be compared.

use relive_spec::machine::{ObjectId, Program, State, Visitor};
use relive_term::{Op, Scalar, Taint, Term};

use crate::lockstep::{Form, Lockstep, Pair};
use crate::setting::Side;

/// Which of the calls in progress count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::refute) enum Calls {
    All,
    /// Until it returns, a call runs the same whatever lies below it.
    Newest,
}

/// Two states with one `skeleton` differ only in their `data`, which stand in the same order.
#[derive(PartialEq, Eq)]
pub(in crate::refute) struct View {
    pub skeleton: (Vec<u8>, Vec<Term>),
    /// The bits and the poison of the values in registers and in memory.
    pub data: Vec<Term>,
}

impl View {
    pub(in crate::refute) fn of<'a>(
        run: &Lockstep<'_, 'a>,
        pair: &mut Pair<'a>,
        side: Side,
        calls: Calls,
    ) -> View {
        let (program, state) = parts(run, pair, side);
        let (mut state, mut data) = (essence(program, state, calls), Vec::new());
        state.visit(&mut MapData(|term: Term| {
            data.push(term);
            term.like(0)
        }));
        // Only an event moves these on, and whoever compares across events has them make no difference.
        (state.time, state.secrets) = (state.time.like(0), state.secrets.like(0));
        let mut form = Form::default();
        state.visit(&mut form);
        let skeleton = (form.shape, form.terms);
        View { skeleton, data }
    }
}

pub(in crate::refute) fn parts<'p, 'e, 'a>(
    run: &Lockstep<'e, 'a>,
    pair: &'p mut Pair<'a>,
    side: Side,
) -> (&'e Program<'a>, &'p mut State<'a>) {
    match side {
        Side::Source => (run.source, &mut pair.source),
        Side::Target => (run.target, &mut pair.target),
    }
}

/// Puts other terms in the place of the data of a view.
pub(super) fn replace_data<'a>(
    program: &Program<'a>,
    state: &mut State<'a>,
    calls: Calls,
    data: impl IntoIterator<Item = Term>,
) {
    let (mut changed, mut data) = (essence(program, state, calls), data.into_iter());
    changed.visit(&mut MapData(|term| data.next().unwrap_or(term)));
    for (strand, changed) in state.strands.iter_mut().zip(changed.strands) {
        let below = strand.frames.len() - changed.frames.len();
        strand.frames.splice(below.., changed.frames);
    }
    state.objects.extend(changed.objects);
    state.outside = changed.outside;
}

/// A copy without what no later step can get at.
fn essence<'a>(program: &Program<'a>, state: &mut State<'a>, calls: Calls) -> State<'a> {
    let (trace, log) = (state.trace.take(), std::mem::take(&mut state.log));
    let mut copy = state.clone();
    (state.trace, state.log) = (trace, log);
    for strand in copy.strands.iter_mut().filter(|_| calls == Calls::Newest) {
        strand.keep_newest_call();
    }
    copy.forget_dead_values(program.module);
    // An integer may lead to an object whose address is taken, which also keeps others from that address.
    let placed = (copy.objects.iter()).filter(|(_, it)| it.is_alive() && it.is_address_taken());
    let escaped = copy.windows.iter().map(|it| it.object);
    let roots: Vec<ObjectId> = placed.map(|(&id, _)| id).chain(escaped).collect();
    let kept = copy.objects_in_use(roots);
    copy.keep_objects(&kept);
    copy
}

struct MapData<F>(F);

impl<F: FnMut(Term) -> Term> MapData<F> {
    /// The machine reads undef and addresses off a term, so no variable can stand for one that has them.
    fn map(&mut self, term: Term) -> Term {
        match term.has(Taint::UNDEF | Taint::LOCAL_ADDRESS) {
            true => term,
            false => (self.0)(term),
        }
    }
}

impl<F: FnMut(Term) -> Term> Visitor for MapData<F> {
    fn term(&mut self, _: &mut Term) {}

    fn scalar(&mut self, scalar: &mut Scalar) {
        if ObjectId::of(scalar.origin).is_none() {
            (scalar.bits, scalar.poison) = (self.map(scalar.bits), self.map(scalar.poison));
        }
    }

    fn memory(&mut self, memory: &mut Term) {
        let mut stores = Vec::new();
        while memory.op() == Op::Store {
            stores.push(memory.args());
            *memory = memory.arg(0);
        }
        for store in stores.into_iter().rev() {
            let mut value = Scalar {
                bits: store[2],
                poison: store[3],
                origin: store[4],
            };
            self.scalar(&mut value);
            *memory = memory.store(store[1], value);
        }
    }
}
