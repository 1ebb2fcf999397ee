//! Running one side up to a branch, an event or its end.

use relive_ir::{Attribute, BlockId, CastOp, FastMath, Instruction, Intrinsic, Op, Operand, Type};
use relive_spec::machine::integers;

use crate::aligned::code::Code;
use crate::aligned::progress::Lap;
use crate::aligned::state::{Debt, Frame, Halt, Pair, State};

use crate::aligned::value::{Kind, Node, is_pure};
use crate::aligned::{Aligner, Outcome, Stop, obstacle};
use crate::setting::Side;

/// A path that took more known ways without a pause would run past the others that it could merge with.
const MAX_SHORTCUTS: u32 = 8;

/// What has come of an instruction.
pub(super) enum Done {
    Gave(Option<Node>),
    /// It has moved control itself.
    Jumped,
    Waits(Halt),
}

/// Whether a side may take a known way without a pause. Each lap needs one at which to cut the loop, and
/// that is at its test, whether that comes first or last.
fn may_go_on(state: &mut State<'_>) -> bool {
    state.shortcuts += 1;
    let Frame { code, at, .. } = state.frame();
    let is_test = code.is_latch(at.0) || (state.lap.is_some() && code.may_leave_a_loop(at.0));
    !is_test && state.shortcuts <= MAX_SHORTCUTS
}

impl<'a> Aligner<'_, 'a> {
    pub(crate) fn run(&mut self, pair: &mut Pair<'a>, side: Side) -> Outcome {
        while pair[side].halt == Halt::Running {
            self.budget.spend(1)?;
            match self.execute(pair, side, pair[side].frame().instruction())? {
                Done::Gave(value) => self.finish(pair, side, value)?,
                Done::Jumped => {}
                Done::Waits(Halt::Undefined) if side == Side::Source => {
                    return Err(Stop::Impossible);
                }
                Done::Waits(halt) => pair[side].halt = halt,
            }
        }
        Ok(())
    }

    /// Goes past the current instruction, which has given `value`.
    pub(super) fn finish(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        value: Option<Node>,
    ) -> Outcome {
        (pair[side].halt, pair[side].has_moved) = (Halt::Running, true);
        let frame = pair[side].frame_mut();
        let instruction = frame.instruction();
        if let Some(id) = instruction.result {
            frame.slots[id.index()] = value;
        }
        match instruction.op {
            Op::Invoke { normal, .. } | Op::CatchRet { target: normal, .. } => {
                self.jump(pair, side, normal)?
            }
            _ => frame.at.1 += 1,
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, pair: &mut Pair<'a>, side: Side, to: BlockId) -> Outcome {
        (pair[side].halt, pair[side].has_moved) = (Halt::Running, true);
        let (code, from) = (pair[side].frame().code.clone(), pair[side].frame().at.0);
        pair[side].has_lapped |= code.block(to).is_loop_head;
        if code.block(to).rank <= code.block(from).rank {
            let state = &mut pair[side];
            let must_end = code.latch_must_progress(from)
                || (side == Side::Source && code.runs_out(to))
                || state
                    .frames
                    .iter()
                    .any(|it| it.code.function.attrs.has(&Attribute::WillReturn));
            let lap = Lap {
                level: (state.frames.len(), code.block(to).rank),
                is_free: !must_end,
            };
            state.lap = Some(state.lap.map_or(lap, |it| it.min(lap)));
        }
        let (frame, mut values) = (pair[side].frame_mut(), Vec::new());
        for instruction in &code.function[to].instructions {
            let Op::Phi {
                fast_math,
                incoming,
                ..
            } = &instruction.op
            else {
                break;
            };
            match incoming
                .iter()
                .find(|it| it.1 == from)
                .filter(|_| *fast_math == FastMath::default() || side == Side::Source)
            {
                Some((operand, _)) => {
                    values.push((instruction.result, self.operand(frame, operand)?))
                }
                None => return obstacle("a phi with flags"),
            }
        }
        frame.at = (to, values.len());
        for (id, value) in values {
            id.into_iter()
                .for_each(|id| frame.slots[id.index()] = Some(value));
        }
        Ok(())
    }

    /// Takes the one way of a branch, unless that would be a second lap without a pause.
    fn go_on(&mut self, pair: &mut Pair<'a>, side: Side, to: BlockId) -> Outcome<Done> {
        let Frame { code, at, .. } = pair[side].frame();
        match pair[side].lap.is_some() && code.block(to).rank <= code.block(at.0).rank {
            true => Ok(Done::Waits(Halt::Branch)),
            false => self.jump(pair, side, to).map(|()| Done::Jumped),
        }
    }

    fn execute(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        instruction: &'a Instruction,
    ) -> Outcome<Done> {
        let frame = pair[side].frame_mut();
        let (op, code) = (&instruction.op, frame.code.clone());
        let ty = instruction
            .result
            .map_or(&Type::Void, |id| &code.function[id].ty);
        let value = match op {
            _ if is_pure(op) => self.evaluate(pair, side, op, ty)?,
            Op::Freeze { .. }
            | Op::FloatBinary { .. }
            | Op::FNeg { .. }
            | Op::FCmp { .. }
            | Op::Cast { .. }
            | Op::Select { .. } => self.choose(pair, side, op, ty)?,
            Op::Alloca { .. } => return self.allocate(pair, side, instruction),
            // An access in another address space is an event, which may touch all that has escaped.
            Op::Load { ptr, .. } | Op::Store { ptr, .. }
                if self.is_in_other_space(frame, ptr)? =>
            {
                return Ok(Done::Waits(Halt::Event));
            }
            Op::Load {
                ty,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let (pointer, annotations) = (
                    self.present_operand(pair, side, ptr)?,
                    self.annotations(side, instruction)?,
                );
                self.load(pair, side, pointer, (ty, *align), &annotations)?
            }
            Op::Store {
                value,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let (operands, annotations) = (
                    [
                        self.operand(frame, value)?,
                        self.present_operand(pair, side, ptr)?,
                    ],
                    self.annotations(side, instruction)?,
                );
                self.store(pair, side, operands, (&value.ty, *align), &annotations)?;
                return Ok(Done::Gave(None));
            }
            Op::Call(call) | Op::Invoke { call, .. } => {
                return self.call(pair, side, instruction, call);
            }
            Op::Load { .. }
            | Op::Store { .. }
            | Op::AtomicRmw { .. }
            | Op::CmpXchg(_)
            | Op::Fence { .. }
            | Op::CatchSwitch { .. }
            | Op::CatchPad { .. }
            | Op::CatchRet { .. }
            | Op::VaArg { .. } => return Ok(Done::Waits(Halt::Event)),
            Op::CleanupPad { .. } => match pair[side].exception.take() {
                Some(exception) => exception,
                None => return obstacle("a cleanup without an exception"),
            },
            Op::CleanupRet { pad, unwind } => return self.leave_cleanup(pair, side, pad, *unwind),
            Op::LandingPad { .. } => match pair[side].exception.take() {
                Some(exception) if self.sort(ty)? == self.graph[exception].sort => exception,
                _ => return obstacle("a landing pad of a rare type"),
            },
            Op::Resume { value } => {
                let exception = self.operand(frame, value)?;
                return self.resume(pair, side, exception).map(|()| Done::Jumped);
            }
            &Op::Br { target } => return self.go_on(pair, side, target),
            Op::CondBr {
                condition,
                if_true,
                if_false,
            } => {
                let value = self.operand(frame, condition)?;
                let known = self
                    .value_of(pair.path, value)
                    .filter(|_| may_go_on(&mut pair[side]));
                return match condition.as_int().or(known) {
                    Some(value) => {
                        self.go_on(pair, side, if value == 1 { *if_true } else { *if_false })
                    }
                    None => Ok(Done::Waits(Halt::Branch)),
                };
            }
            Op::Switch {
                value,
                default,
                cases,
            } => {
                let value = self.operand(frame, value)?;
                let Some(known) = self
                    .value_of(pair.path, value)
                    .filter(|_| may_go_on(&mut pair[side]))
                else {
                    return Ok(Done::Waits(Halt::Branch));
                };
                let case = cases.iter().find(|it| it.0.as_int() == Some(known));
                return self
                    .jump(pair, side, case.map_or(*default, |it| it.1))
                    .map(|()| Done::Jumped);
            }
            Op::Ret { .. } if code.function.attrs.has(&Attribute::NoReturn) => {
                return Ok(Done::Waits(Halt::Undefined));
            }
            Op::Ret { .. } if pair[side].frames.len() > 1 => {
                return self.return_to_caller(pair).map(|()| Done::Jumped);
            }
            Op::Ret { .. } => return Ok(Done::Waits(Halt::Return)),
            Op::Unreachable => return Ok(Done::Waits(Halt::Undefined)),
            _ => return obstacle("an instruction of a rare kind"),
        };
        Ok(Done::Gave(Some(value)))
    }

    fn is_in_other_space(&mut self, frame: &mut Frame<'a>, pointer: &Operand) -> Outcome<bool> {
        if pointer.ty.other_address_space().is_none() {
            return Ok(false);
        }
        let node = self.operand(frame, pointer)?;
        Ok(self.graph.object(node).is_none())
    }

    /// `condition` has to hold, or else the side is undefined.
    pub(crate) fn require(&mut self, pair: &mut Pair<'a>, side: Side, condition: Node) -> Outcome {
        match side {
            Side::Source => self.assume_is(&mut pair.path, condition, 1)?,
            Side::Target if self.value_of(pair.path, condition) == Some(1) => {}
            Side::Target => pair.debts.push(Debt::Holds(condition)),
        }
        Ok(())
    }

    /// A pure instruction, with what it does besides giving a value.
    fn evaluate(&mut self, pair: &mut Pair<'a>, side: Side, op: &Op, ty: &Type) -> Outcome<Node> {
        let value = self.compute(pair[side].frame_mut(), op, ty)?;
        let (kind, args) = (self.graph[value].kind, self.graph[value].args.clone());
        match *op {
            Op::Binary {
                op: division,
                ref lhs,
                ref rhs,
                ..
            } if integers::divides(division) => {
                let operands = self.operands(pair[side].frame_mut(), [lhs, rhs])?;
                if self.graph[value].sort.width().is_none() {
                    return obstacle("a division of vectors");
                }
                let is_defined = self.graph.may_divide(division, operands[0], operands[1]);
                self.require(pair, side, is_defined)?;
            }
            Op::ICmp {
                predicate,
                ref lhs,
                ref rhs,
                ..
            } if lhs.ty.is_ptr() => {
                let pointers = self.operands(pair[side].frame_mut(), [lhs, rhs])?;
                self.note_measured(value);
                self.compare_addresses(pair, side, predicate, [pointers[0], pointers[1]])?;
            }
            Op::Cast {
                op: CastOp::PtrToInt,
                value: ref pointer,
                ..
            } => {
                let pointer = self.operand(pair[side].frame_mut(), pointer)?;
                self.note_measured(value);
                self.expose(pair, side, pointer)?;
            }
            Op::Select { .. } if kind == Kind::Select => {
                return Ok(self
                    .value_of(pair.path, args[0])
                    .map_or(value, |it| args[2 - it as usize]));
            }
            _ if matches!(kind, Kind::Opaque(_) | Kind::Cast(CastOp::IntToPtr, _)) => {
                self.give_away(pair, side, value)?
            }
            _ => {}
        }
        Ok(value)
    }

    fn allocate(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        alloca: &'a Instruction,
    ) -> Outcome<Done> {
        let frame = pair[side].frame();
        let (code, context) = (frame.code.clone(), frame.context);
        let is_saved = |it: &Instruction| it.op.intrinsic() == Some(Intrinsic::StackSave);
        let is_static = frame.at.0 == BlockId::ENTRY
            && !(self.may_restore_stack(&code)
                && code.function.blocks[0].instructions[..frame.at.1]
                    .iter()
                    .any(is_saved));
        let Some(id) = self
            .object_of(side, context, &code, alloca)
            .filter(|_| is_static)
        else {
            return match pair[side].frames.len() > 1
                || alloca.result.is_some_and(|it| code.started.contains(&it))
            {
                true => obstacle("a dynamic alloca"),
                false => Ok(Done::Waits(Halt::Event)),
            };
        };
        self.mark(
            pair,
            side,
            id,
            !alloca.result.is_some_and(|it| code.started.contains(&it)),
        )?;
        Ok(Done::Gave(Some(self.address_of(id))))
    }

    fn may_restore_stack(&self, code: &Code<'a>) -> bool {
        ["llvm.stacksave", "llvm.stacksave.p0"]
            .iter()
            .any(|it| code.module.function(it).is_some())
    }
}
