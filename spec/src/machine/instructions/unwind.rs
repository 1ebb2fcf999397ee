//! Exceptions.

use relive_ir::{BlockId, ClauseKind, Op};
use relive_term::{Part, Scalar, Term, Unknown};

use crate::machine::{Deed, EventKind, Frame, Machine, Outcome, Transfer, Value, unsupported};

/// The width of the selector that a landing pad gives.
pub const SELECTOR_BITS: u32 = 32;

impl<'a> Machine<'_, 'a> {
    /// The exception that the environment throws.
    pub(crate) fn exception(&self, thrower: u64) -> Value {
        let (index, known) = (self.state.event_index(thrower), self.state.known_outside());
        let origin = self
            .world
            .unknown_origin(Unknown::Exception(Part::Origin), index, known, &[]);
        let address = self.world.unknown(
            Unknown::Exception(Part::Bits),
            index,
            self.state.layout.pointer_bits,
        );
        Scalar::pointer(address, origin).into()
    }

    /// Unwinds from the call at the current instruction.
    pub(crate) fn throw(&mut self, exception: Value) -> Outcome {
        self.unwind(exception, true)
    }

    /// Unwinds to the nearest landing pad that takes the exception.
    pub(crate) fn unwind(&mut self, exception: Value, mut in_call: bool) -> Outcome {
        let [pointer, ..] = exception.scalars()[..] else {
            return unsupported("an exception of this type");
        };
        let frames: Vec<Frame<'a>> = self
            .strand_mut()
            .frames
            .iter()
            .map(|frame| Frame {
                transfer: frame.transfer,
                ..Frame::new(frame.code.clone(), frame.pc, Default::default())
            })
            .collect();
        let (mut left, mut pad) = (0, None);
        for frame in frames.iter().rev() {
            let op = &frame.code.at(frame.pc).op;
            if let Some(call) = op.as_call().filter(|_| in_call) {
                self.check_call_permits(call, Deed::Unwind)?;
                // A symmetric transfer is a tail call, so the pad is only its wrapper's.
                if let Op::Invoke { unwind, .. } = op
                    && frame.transfer != Transfer::Made
                    && !self
                        .world
                        .circumstance
                        .has_idle_routine(frame.code.function)
                    && let Some(selector) = self.takes(frame, *unwind, pointer.bits)?
                {
                    pad = Some((*unwind, selector));
                    break;
                }
            }
            self.check_permitted(Deed::Unwind(&frame.code.function.attrs))?;
            (left, in_call) = (left + 1, true);
        }
        (0..left).try_for_each(|_| self.leave_frame(true))?;
        let Some((pad, selector)) = pad else {
            return self.hand_back(EventKind::Unwind, &pointer.into());
        };
        (self.frame_mut().in_tail_call, self.frame_mut().transfer) = (false, Transfer::NotBegun);
        self.jump(pad)?;
        self.finish(Value::Aggregate(vec![
            pointer.into(),
            Scalar::defined(selector).into(),
        ]))
    }

    /// If the landing pad takes the exception, the selector of the first clause that does.
    fn takes(&mut self, frame: &Frame<'a>, pad: BlockId, exception: Term) -> Outcome<Option<Term>> {
        let first = frame.code.function[pad]
            .instructions
            .iter()
            .find(|instruction| !matches!(instruction.op, Op::Phi { .. }));
        let Some(Op::LandingPad {
            ty,
            cleanup,
            clauses,
        }) = first.map(|instruction| &instruction.op)
        else {
            return unsupported("unwinding to a funclet");
        };
        if self
            .leaves(ty)?
            .iter()
            .map(|leaf| leaf.width)
            .ne([self.state.layout.pointer_bits, SELECTOR_BITS])
        {
            return unsupported(format_args!("a landing pad of type {ty}"));
        }
        // Inlining adds a caller's clauses to a landing pad, so any exception may enter it.
        let outside = self.parties.outside;
        let (unlisted, mut selector) = outside.unlisted(self, exception);
        let mut taken = Term::boolean(*cleanup) | unlisted;
        for (kind, clause) in clauses.iter().rev() {
            let types = self.operand(clause)?.scalars();
            let is_of = |ty: &Scalar| {
                ty.bits.is_zero()
                    | self
                        .world
                        .function(Unknown::Catches, 0, 1, &[ty.bits, exception])
            };
            let listed = Term::any(types.iter().map(is_of));
            let (matches, own) = match (kind, &types[..]) {
                (ClauseKind::Catch, [ty]) => (listed, outside.type_selector(self.world, ty.bits)),
                _ => (!listed, outside.filter_selector(self.world, &types)),
            };
            (taken, selector) = (taken | matches, matches.select(own, selector));
        }
        Ok(self.decide(taken)?.then_some(selector))
    }
}
