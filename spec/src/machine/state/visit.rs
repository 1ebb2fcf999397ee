//! One walk over a state, in a fixed order, for hashing its shape and for changing its terms.
//!
//! Each type is taken apart without `..`, so a new field does not compile until it has its place here.

use std::hash::Hash;
use std::mem::discriminant;
use std::rc::Rc;

use relive_term::{Op as TermOp, Scalar, Taint, Term};

use crate::machine::{
    Coroutine, Event, Frame, FrameLayout, Lifetime, Object, ObjectId, Shown, State, Storage,
    Strand, Transfer, Value, Values, Window,
};

/// Sees the concrete parts of a state, and may change its terms.
pub trait Visitor {
    /// A concrete part. States that agree on all of these have their terms in the same order.
    fn shape(&mut self, _part: impl Hash) {}

    fn term(&mut self, term: &mut Term);

    fn origin(&mut self, origin: &mut Term) {
        self.shape(ObjectId::of(*origin));
        self.term(origin);
    }

    fn scalar(&mut self, scalar: &mut Scalar) {
        self.shape((
            scalar.bits.width(),
            scalar.bits.has(Taint::UNDEF),
            scalar.poison.is_true(),
        ));
        self.term(&mut scalar.bits);
        self.term(&mut scalar.poison);
        self.origin(&mut scalar.origin);
    }

    fn memory(&mut self, memory: &mut Term) {
        let uniform = matches!(memory.op(), TermOp::Uninitialised | TermOp::Filled);
        self.shape((uniform, memory.has(Taint::UNDEF)));
        self.term(memory);
    }
}

struct MapTerms<F>(F);

impl<F: FnMut(Term) -> Term> Visitor for MapTerms<F> {
    fn term(&mut self, term: &mut Term) {
        *term = (self.0)(*term);
    }
}

/// Changes every scalar, in registers and in memory.
pub(crate) struct MapScalars<F>(pub F);

impl<F: Fn(Scalar) -> Scalar + Copy> Visitor for MapScalars<F> {
    fn term(&mut self, _: &mut Term) {}

    fn memory(&mut self, memory: &mut Term) {
        *memory = memory.map_stored(self.0);
    }

    fn scalar(&mut self, scalar: &mut Scalar) {
        *scalar = (self.0)(*scalar);
    }
}

impl Value {
    pub(crate) fn visit(&mut self, visitor: &mut impl Visitor) {
        match self {
            Value::Scalar(scalar) => visitor.scalar(scalar),
            Value::Aggregate(fields) => {
                visitor.shape(fields.len());
                fields.iter_mut().for_each(|field| field.visit(visitor));
            }
        }
    }
}

pub(crate) fn visit_values(values: &mut Values, visitor: &mut impl Visitor) {
    visitor.shape(values.len());
    for (local, value) in values {
        visitor.shape(local);
        value.visit(visitor);
    }
}

impl Lifetime {
    fn visit(self, visitor: &mut impl Visitor) {
        // Where it ended only words a report.
        let Lifetime {
            life,
            open,
            ended_at: _,
            with_frame,
        } = self;
        visitor.shape((life, open, with_frame));
    }
}

impl FrameLayout {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let FrameLayout {
            header,
            promise_offset,
            promise_size,
            promise,
            size,
            released,
        } = self;
        visitor.shape((header, promise_offset, promise_size, released));
        promise.visit(visitor);
        visitor.term(size);
    }
}

impl Object {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let Object {
            storage,
            supplier,
            base,
            size,
            align,
            contents,
            lifetime,
            initial_life,
            freed,
            visibility,
            frame,
            saves,
            withheld,
        } = self;
        visitor.shape((discriminant(storage), supplier, align, frame.is_some()));
        visitor.shape((initial_life, visibility, saves, withheld));
        lifetime.visit(visitor);
        match storage {
            Storage::Stack {
                level,
                outside_frame,
                usage,
            } => visitor.shape((level, outside_frame, usage)),
            Storage::Heap => {}
            Storage::NoAlias { block, by_caller } => {
                visitor.shape(by_caller);
                visitor.origin(block);
            }
            Storage::FrameInBlock { block } => visitor.origin(block),
        }
        frame.iter_mut().for_each(|it| it.visit(visitor));
        [base, size, freed]
            .into_iter()
            .for_each(|it| visitor.term(it));
        contents.visit(visitor);
    }
}

impl Frame<'_> {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let Frame {
            code,
            pc,
            values,
            locals,
            stack_level,
            activation,
            in_tail_call,
            transfer,
            handling,
        } = self;
        handling.visit(visitor);
        visitor.shape((code.id, pc, locals, stack_level));
        visitor.shape((activation, in_tail_call, discriminant(transfer)));
        match transfer {
            Transfer::To(handle) => visitor.scalar(handle),
            Transfer::NotBegun | Transfer::Made => {}
        }
        visit_values(values, visitor);
    }
}

impl Strand<'_> {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        // Its number only labels a trace.
        let Strand {
            frames,
            thread,
            waiting,
            is_first,
            entangled,
            number: _,
            promises,
        } = self;
        visitor.shape((
            frames.len(),
            waiting,
            is_first,
            entangled,
            promises.is_some(),
        ));
        if let Some(promises) = promises {
            Rc::make_mut(promises).visit(visitor);
        }
        visitor.term(thread);
        frames.iter_mut().for_each(|it| it.visit(visitor));
    }
}

impl Coroutine<'_> {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let Coroutine {
            code,
            locals,
            suspended,
        } = self;
        visitor.shape((code.id, locals, suspended.as_ref().map(|(at, _)| at)));
        if let Some((_, values)) = suspended {
            visit_values(values, visitor);
        }
    }
}

impl Event {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let Event {
            kind,
            args,
            powers,
            callee,
            passing,
            restraint,
        } = self;
        visitor.shape((kind, powers, callee, passing, restraint, args.len()));
        for Shown {
            value,
            position,
            access,
            captured,
            contract,
        } in args
        {
            visitor.shape((position, access, captured, contract.bits()));
            visitor.scalar(value);
        }
    }
}

impl Window {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        let Window {
            id,
            object,
            offset,
            len,
            is_frame,
            has_moved,
        } = self;
        visitor.shape((object, offset, is_frame, has_moved));
        visitor.term(id);
        visitor.term(len);
    }
}

impl State<'_> {
    /// Visits what keeps objects in use.
    pub(crate) fn visit_roots(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((
            self.strands.len(),
            self.coroutines.len(),
            self.event.is_some(),
        ));
        self.strands.iter_mut().for_each(|it| it.visit(visitor));
        for (frame, coroutine) in &mut self.coroutines {
            visitor.shape(frame);
            coroutine.visit(visitor);
        }
        self.event.iter_mut().for_each(|it| it.visit(visitor));
        visitor.memory(&mut self.outside);
    }

    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((self.objects.len(), self.windows.len(), self.freed.len()));
        for (id, object) in &mut self.objects {
            visitor.shape(id);
            object.visit(visitor);
        }
        self.visit_roots(visitor);
        let State {
            windows,
            freed,
            time,
            secrets,
            // Visited above.
            objects: _,
            strands: _,
            coroutines: _,
            event: _,
            outside: _,
            // Whoever compares two states weighs these.
            together: _,
            reply: _,
            log: _,
            // These never change, or only name unknowns and word reports.
            layout: _,
            steps: _,
            events: _,
            activations: _,
            trace: _,
        } = self;
        windows.iter_mut().for_each(|it| it.visit(visitor));
        freed.iter_mut().for_each(|block| visitor.origin(block));
        visitor.term(time);
        visitor.term(secrets);
    }

    /// Changes every term, also those in the log.
    pub fn map_terms(&mut self, mut change: impl FnMut(Term) -> Term) {
        self.visit(&mut MapTerms(&mut change));
        for access in &mut self.log.accesses {
            access.address = change(access.address);
        }
        self.map_history(change);
    }
}
