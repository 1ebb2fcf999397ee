//! Branches, returns and unwinding.

use relive_ir::{Attribute, BlockId, ClauseKind, FastMath, Op};

use super::code::Pc;
use super::event::{Event, EventKind, Powers, Shown};
use super::state::{Frame, Transfer};
use super::{Machine, Outcome, Value, unsupported};
use crate::Rule;
use relive_term::{Role, Scalar, Symbol, Taint, Term};

impl<'a> Machine<'_, 'a> {
    /// **[control.branch]**, **[control.unreachable]**
    pub(super) fn terminate(&mut self, op: &'a Op) -> Outcome {
        match op {
            Op::Br { target } => self.jump(*target),
            Op::CondBr {
                condition,
                if_true,
                if_false,
            } => {
                let condition = self.scalar(condition)?;
                let condition = self.well_defined(condition, Rule::Branch)?.bits;
                self.decided = condition.value().is_none();
                self.jump(if self.decide(condition)? {
                    *if_true
                } else {
                    *if_false
                })
            }
            Op::Switch {
                value,
                default,
                cases,
            } => {
                let value = self.scalar(value)?;
                let value = self.well_defined(value, Rule::Branch)?.bits;
                self.decided = value.value().is_none();
                for (case, target) in cases {
                    let case = self.scalar(case)?.bits;
                    if self.decide(value.equals(case))? {
                        return self.jump(*target);
                    }
                }
                self.jump(*default)
            }
            Op::Ret { .. }
                if !self.is_source()
                    && self.is_resumed_whole()
                    && self.world.applies(Rule::CoroEnd) =>
            {
                unsupported("a `ret` that a resumed coroutine reaches without llvm.coro.end")
            }
            Op::Ret { value } => {
                let value = value
                    .as_ref()
                    .map_or(Ok(Value::VOID), |value| self.operand(value))?;
                self.return_with(value)
            }
            Op::Resume { value } => {
                let exception = self.operand(value)?;
                let is_vague = |it: &Scalar| it.poison.is_true() || it.bits.has(Taint::UNDEF);
                if !self.is_source() && exception.scalars().get(1).is_some_and(is_vague) {
                    return unsupported("resuming with a selector that is poison or undef");
                }
                self.unwind(exception, false)
            }
            Op::Unreachable => self.undefined(Rule::Unreachable),
            other => unsupported(format_args!("`{}`", other.opcode())),
        }
    }

    pub(super) fn jump(&mut self, target: BlockId) -> Outcome {
        let (code, from) = (self.frame().code.clone(), self.frame().pc.block);
        let mut inputs = Vec::new();
        for instruction in &code.function[target].instructions {
            let Op::Phi {
                fast_math,
                ty: _,
                incoming,
            } = &instruction.op
            else {
                break;
            };
            if *fast_math != FastMath::default() {
                return unsupported("a fast-math flag on a `phi`");
            }
            let Some((input, _)) = incoming.iter().find(|(_, block)| *block == from) else {
                return unsupported("a phi without an input for its predecessor");
            };
            inputs.push((instruction.result, self.operand(input)?));
        }
        self.at_loop_head = code.is_loop_head(target);
        self.remarks.jumped_to = Some(target);
        let frame = self.frame_mut();
        frame.pc = Pc {
            block: target,
            index: inputs.len(),
        };
        frame.values.extend(
            inputs
                .into_iter()
                .filter_map(|(result, value)| Some((result?, value))),
        );
        self.check_way_to_suspend()
    }

    /// Whether a resumed activation runs, of a coroutine that is no fragment.
    fn is_resumed_whole(&self) -> bool {
        let activation = self.frame().activation.filter(|it| it.entrance.is_some());
        activation.is_some_and(|it| !self.state.objects[&it.frame].is_fragment)
    }

    /// **[call.attribute]** Returns from the running function.
    pub(super) fn return_with(&mut self, mut value: Value) -> Outcome {
        let function = self.frame().code.function;
        if self
            .frame()
            .activation
            .is_some_and(|activation| activation.entrance.is_some())
        {
            value = Value::VOID;
        } else {
            self.guard(
                Term::boolean(!function.attrs.has(&Attribute::NoReturn)),
                Rule::FunctionAttribute,
            )?;
            if let Some(param) = self.frame().code.returned {
                let argument = self.operand(&function.operand(param))?;
                self.check_returned(&argument, &value)?;
            }
            value = self.apply_attributes(value, function.return_attrs.iter())?;
        }
        self.remarks.value(&value);
        let frames = &mut self.strand_mut().frames;
        if frames.len() == 1 {
            self.leave_frame(false)?;
            return self.hand_back(EventKind::Return, &value);
        }
        // The caller's attributes are checked as the caller, before anything changes for good.
        let callee = frames.pop();
        let checked = self.check_own_result(value);
        self.strand_mut().frames.extend(callee);
        let value = checked?;
        self.leave_frame(false)?;
        self.complete_call(value)
    }

    /// Ends the call at the current instruction, which had no frame of its own.
    pub(super) fn return_from_call(&mut self, value: Value) -> Outcome {
        let value = self.check_own_result(value)?;
        self.complete_call(value)
    }

    /// Checks a result that the checked code has made, and so one that may break `returned` too.
    fn check_own_result(&mut self, value: Value) -> Outcome<Value> {
        if let Some(call) = self.instruction().op.as_call()
            && let Some(index) = self.returned_argument(call)
        {
            let argument = self.operand(&call.args[index].operand)?;
            self.check_returned(&argument, &value)?;
        }
        self.check_result(value)
    }

    pub(super) fn check_result(&mut self, value: Value) -> Outcome<Value> {
        let Some(call) = self.instruction().op.as_call() else {
            return Ok(value);
        };
        self.guard(
            Term::boolean(!self.call_has(call, &Attribute::NoReturn)),
            Rule::FunctionAttribute,
        )?;
        let declared = self
            .named_callee(call)
            .map_or(&[][..], |callee| &callee.return_attrs);
        let value = self.apply_attributes(value, call.return_attrs.iter().chain(declared))?;
        self.apply_load_metadata(value)
    }

    pub(super) fn complete_call(&mut self, value: Value) -> Outcome {
        let transfers = self.awaits_handle();
        let frame = self.frame_mut();
        frame.in_tail_call = false;
        frame.transfer = if transfers {
            Transfer::To(value.scalar()?)
        } else {
            Transfer::NotBegun
        };
        if transfers {
            Ok(())
        } else {
            self.finish(value)
        }
    }

    fn leave_frame(&mut self, unwinding: bool) -> Outcome {
        let Some(frame) = self.strand_mut().frames.pop() else {
            return Ok(());
        };
        frame
            .locals
            .iter()
            .for_each(|&id| self.end_for_good(id, false));
        frame.activation.map_or(Ok(()), |activation| {
            self.end_activation(activation, unwinding)
        })
    }

    fn hand_back(&mut self, kind: EventKind, value: &Value) -> Outcome {
        let args = value
            .scalars()
            .into_iter()
            .map(|scalar| Shown::freely(1, scalar))
            .collect();
        self.state.event = Some(Event::new(kind, args, Powers::ALL));
        Ok(())
    }

    /// The exception that the environment throws.
    pub(super) fn exception(&self, thrower: u64) -> Value {
        let index = u64::from(self.state.events) << 16 | thrower;
        let origin =
            self.world
                .unknown_origin(index | 1 << 15, !self.state.windows.is_empty(), &[]);
        Scalar::pointer(self.world.unknown("exception", index, 64), origin).into()
    }

    /// Unwinds from the call at the current instruction.
    pub(super) fn throw(&mut self, exception: Value) -> Outcome {
        self.unwind(exception, true)
    }

    /// **[call.attribute]** Unwinds to the nearest landing pad that takes the exception.
    fn unwind(&mut self, exception: Value, mut in_call: bool) -> Outcome {
        let [pointer, ..] = exception.scalars()[..] else {
            return unsupported("an exception of this type");
        };
        let frames: Vec<Frame<'a>> = self
            .strand_mut()
            .frames
            .iter()
            .map(|frame| Frame::new(frame.code.clone(), frame.pc, Default::default()))
            .collect();
        let (mut left, mut pad) = (0, None);
        for frame in frames.iter().rev() {
            let op = &frame.code.at(frame.pc).op;
            if let Some(call) = op.as_call().filter(|_| in_call) {
                self.guard(
                    Term::boolean(!self.call_has(call, &Attribute::NoUnwind)),
                    Rule::FunctionAttribute,
                )?;
                if let Op::Invoke { unwind, .. } = op
                    && let Some(selector) = self.takes(frame, *unwind, pointer.bits)?
                {
                    pad = Some((*unwind, selector));
                    break;
                }
            }
            self.guard(
                Term::boolean(!frame.code.function.attrs.has(&Attribute::NoUnwind)),
                Rule::FunctionAttribute,
            )?;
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

    /// The selector for a type. A proof holds for any, and a counterexample needs distinct, positive ones.
    pub(super) fn type_id(&self, type_info: Term) -> Term {
        match self.world.is_general() {
            true => self.world.function("typeid", 0, 32, &[type_info]),
            false => self.world.block_at(type_info).resize(32) + Term::constant(32, 1),
        }
    }

    /// The selector for a filter, which is negative.
    fn filter_id(&self, types: &[Scalar]) -> Term {
        let types: Vec<Term> = types
            .iter()
            .map(|ty| ty.bits)
            .chain([Term::word(0)])
            .collect();
        match self.world.is_general() {
            true => {
                self.world
                    .function("filter-id", types.len() as u64, 32, &types)
                    | Term::constant(32, 1 << 31)
            }
            false => Term::constant(32, u128::MAX),
        }
    }

    /// Inlining adds a caller's clauses to a landing pad, so any exception may enter it. A counterexample
    /// does without that in the target, and has to allow for it in the source.
    fn enters_unlisted_pads(&mut self, exception: Term) -> Term {
        if self.world.is_general() {
            self.world.function("enters-unlisted", 0, 1, &[exception])
        } else if self.is_source() && self.world.is_replaying() {
            Symbol::new("chosen", self.next_index(), Role::Choice).of_width(1)
        } else {
            Term::boolean(false)
        }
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
        if self.leaves(ty)?.iter().map(|leaf| leaf.width).ne([64, 32]) {
            return unsupported(format_args!("a landing pad of type {ty}"));
        }
        let mut taken = Term::boolean(*cleanup) | self.enters_unlisted_pads(exception);
        let mut selector = match self.world.is_general() {
            true => self
                .world
                .function("unlisted-selector", 0, 32, &[exception]),
            false => Term::constant(32, 0),
        };
        for (kind, clause) in clauses.iter().rev() {
            let types = self.operand(clause)?.scalars();
            let is_of = |ty: &Scalar| {
                ty.bits.is_zero() | self.world.function("catches", 0, 1, &[ty.bits, exception])
            };
            let listed = Term::any(types.iter().map(is_of));
            let (matches, own) = match (kind, &types[..]) {
                (ClauseKind::Catch, [ty]) => (listed, self.type_id(ty.bits)),
                _ => (!listed, self.filter_id(&types)),
            };
            (taken, selector) = (taken | matches, matches.select(own, selector));
        }
        Ok(self.decide(taken)?.then_some(selector))
    }
}
