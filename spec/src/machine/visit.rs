//! One walk over a state, in a fixed order, for hashing its shape and for changing its terms.

use std::hash::Hash;

use super::state::{Frame, Lifetime, Object, ObjectId, State, Storage, Transfer, Values};
use super::value::Value;
use relive_term::{Op, Scalar, Taint, Term};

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
        let uniform = matches!(memory.op(), Op::Uninitialised | Op::Filled);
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
pub(super) struct MapScalars<F>(pub F);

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
    pub(super) fn visit(&mut self, visitor: &mut impl Visitor) {
        match self {
            Value::Scalar(scalar) => visitor.scalar(scalar),
            Value::Aggregate(fields) => {
                visitor.shape(fields.len());
                fields.iter_mut().for_each(|field| field.visit(visitor));
            }
        }
    }
}

pub(super) fn visit_values(values: &mut Values, visitor: &mut impl Visitor) {
    visitor.shape(values.len());
    for (local, value) in values {
        visitor.shape(local);
        value.visit(visitor);
    }
}

impl Lifetime {
    fn visit(self, visitor: &mut impl Visitor) {
        visitor.shape((self.life, self.open));
    }
}

impl Frame<'_> {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((self.code.id, self.pc, &self.locals, self.stack_level));
        visitor.shape((
            self.activation,
            self.in_tail_call,
            std::mem::discriminant(&self.transfer),
        ));
        if let Transfer::To(handle) = &mut self.transfer {
            visitor.scalar(handle);
        }
        visit_values(&mut self.values, visitor);
    }
}

impl Object {
    fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((std::mem::discriminant(&self.storage), self.frame.is_some()));
        visitor.shape((
            self.saved,
            self.started_since_save,
            self.sealed,
            self.exposed,
            self.escaped_at_suspend,
        ));
        self.lifetime.visit(visitor);
        match &mut self.storage {
            Storage::Stack { level, .. } => visitor.shape(*level),
            Storage::Heap => {}
            Storage::Lent { block, .. } | Storage::Carved { block } => visitor.origin(block),
        }
        if let Some(frame) = &mut self.frame {
            visitor.shape(frame.released);
            frame.promise.visit(visitor);
            visitor.term(&mut frame.size);
        }
        visitor.term(&mut self.base);
        visitor.term(&mut self.size);
        visitor.term(&mut self.freed);
        self.contents.visit(visitor);
    }
}

impl State<'_> {
    /// Visits everything but the objects: what keeps objects in use.
    pub(super) fn visit_roots(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((
            self.strands.len(),
            self.coroutines.len(),
            self.event.is_some(),
        ));
        for strand in &mut self.strands {
            visitor.shape((
                strand.frames.len(),
                strand.waiting,
                strand.is_first,
                strand.entangled,
            ));
            visitor.term(&mut strand.thread);
            strand
                .frames
                .iter_mut()
                .for_each(|frame| frame.visit(visitor));
        }
        for (frame, coroutine) in &mut self.coroutines {
            let at = coroutine.suspended.as_ref().map(|(at, _)| *at);
            visitor.shape((frame, &coroutine.locals, at));
            if let Some((_, values)) = &mut coroutine.suspended {
                visit_values(values, visitor);
            }
        }
        if let Some(event) = &mut self.event {
            visitor.shape((&event.kind, event.powers, event.args.len()));
            event
                .args
                .iter_mut()
                .for_each(|argument| visitor.scalar(&mut argument.value));
        }
        visitor.memory(&mut self.outside);
    }

    pub fn visit(&mut self, visitor: &mut impl Visitor) {
        visitor.shape((self.objects.len(), self.windows.len(), self.freed.len()));
        for (id, object) in &mut self.objects {
            visitor.shape(id);
            object.visit(visitor);
        }
        self.visit_roots(visitor);
        for window in &mut self.windows {
            visitor.shape((window.object, window.offset));
            visitor.term(&mut window.id);
            visitor.term(&mut window.len);
        }
        self.freed
            .iter_mut()
            .for_each(|block| visitor.origin(block));
        visitor.term(&mut self.time);
        visitor.term(&mut self.secrets);
    }

    /// Changes every term, also those in the log.
    pub fn map_terms(&mut self, mut change: impl FnMut(Term) -> Term) {
        self.visit(&mut MapTerms(&mut change));
        for access in &mut self.log.accesses {
            access.address = change(access.address);
        }
    }
}
