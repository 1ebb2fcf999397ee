//! Running one side up to a branch, an event or its end.

use relive_ir::{
    Attribute, BlockId, Call, CastOp, Coro, FastMath, Instruction, Intrinsic, Op, Operand, Type,
};
use relive_spec::machine::integers;

use super::site::Site;
use crate::aligned::Guesses;
use crate::aligned::code::Code;
use crate::aligned::fields::Marked;
use crate::aligned::memory::Extent;
use crate::aligned::progress::Lap;
use crate::aligned::state::{Choice, Debt, Frame, Halt, Pair, State, Taker};

use crate::aligned::value::{
    BOOL, Birth, Kind, Limit, Marks, Node, Root, Sort, Terms, inbounds, is_pure,
};
use crate::aligned::{Aligner, Outcome, Stop, obstacle};
use crate::setting::Side;

/// How many results of operations with a choice are remembered.
const MAX_CHOICES: usize = 48;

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
            Op::Invoke { normal, .. } => self.jump(pair, side, normal)?,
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
            Op::Load {
                ty,
                ptr,
                align,
                volatile: false,
                atomic: None,
            } => {
                let (pointer, annotations) = (
                    self.operand(frame, ptr)?,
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
                    [self.operand(frame, value)?, self.operand(frame, ptr)?],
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
            | Op::VaArg { .. } => return Ok(Done::Waits(Halt::Event)),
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
                self.compare_addresses(pair, side, predicate, [pointers[0], pointers[1]])?;
            }
            Op::Cast {
                op: CastOp::PtrToInt,
                value: ref pointer,
                ..
            } => {
                let pointer = self.operand(pair[side].frame_mut(), pointer)?;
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

    /// An operation with a choice. The source may make any that the target makes, but each of the target's is its own.
    fn choose(&mut self, pair: &mut Pair<'a>, side: Side, op: &Op, ty: &Type) -> Outcome<Node> {
        let args = self.operands(
            pair[side].frame_mut(),
            op.operands().skip(usize::from(op.as_call().is_some())),
        )?;
        let frozen = matches!(op, Op::Freeze { .. }).then(|| args[0]);
        if let Some(operand) = frozen.filter(|&it| self.is_plainly_defined(pair.path, it)) {
            return Ok(operand);
        }
        let sort = self.sort(ty)?;
        let operation = match op.as_call() {
            Some(call) => self.operation_of(call, sort, &args),
            None => self.opaque(op, sort, &args),
        };
        for at in 0..pair.choices.len() {
            let choice = pair.choices[at];
            let serves = match side {
                Side::Source => {
                    choice.operation == operation
                        && (choice.made_by == Side::Target
                            || self.hints.guess(Guesses::SHARES_CHOICES))
                }
                Side::Target => {
                    let is_open = match choice.taker {
                        Taker::Any => true,
                        Taker::Resumed => !self.may_be_reentered(pair, side),
                        Taker::Found => false,
                    };
                    is_open && self.refines(pair.path, choice.operation, operation)?
                }
            };
            if serves {
                if !matches!(self.graph.birth(choice.result), Some(Birth::Frozen(_))) {
                    self.give_away(pair, side, operation)?;
                }
                if side == Side::Target {
                    pair.choices[at].taker = Taker::Found;
                }
                return Ok(choice.result);
            }
        }
        let result = match frozen.filter(|_| sort.width().is_some()) {
            Some(operand) => {
                let result = self.graph.unknown(sort, Birth::Frozen(operand));
                self.graph
                    .describe(result, Root::Unknown, self.graph[operand].marks);
                result
            }
            None => {
                self.give_away(pair, side, operation)?;
                self.any_with(self.modules[side as usize], ty, self.graph[operation].marks)?
            }
        };
        pair.choices
            .drain(..pair.choices.len().saturating_sub(MAX_CHOICES));
        pair.choices.push(Choice {
            operation,
            result,
            made_by: side,
            taker: match side {
                Side::Source => Taker::Any,
                Side::Target => Taker::Found,
            },
        });
        Ok(result)
    }

    /// A call of an intrinsic as a node, with its name and flags but none of its attributes.
    pub(crate) fn operation_of(&mut self, call: &Call, sort: Sort, args: &[Node]) -> Node {
        let mut bare = Call::new(call.return_type.clone(), call.callee.clone(), []);
        bare.fast_math = call.fast_math;
        let index = self
            .graph
            .operations
            .insert_full(Op::Call(Box::new(bare)))
            .0;
        self.graph.node(Kind::Opaque(index), sort, args)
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
            .object_of(side, context, code.module, alloca)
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

    fn call(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        instruction: &'a Instruction,
        call: &'a Call,
    ) -> Outcome<Done> {
        let site = self.site(pair, side)?;
        let marked = pair[side].frame().marked();
        if marked.is_some_and(|it| it != Marked::OwnField && it != Marked::ForeignField)
            && !site.has_plain_attributes
        {
            return obstacle("a rare attribute on an intrinsic");
        }
        let Some(intrinsic) = site.intrinsic.filter(|_| site.has_plain_attributes) else {
            return match side {
                Side::Source => self.source_call(pair, &site),
                Side::Target => self.target_call(pair, &site),
            };
        };
        let (code, annotations) = (
            pair[side].frame().code.clone(),
            self.annotations(side, instruction)?,
        );
        let value = match intrinsic {
            Intrinsic::DoNothing | Intrinsic::Debug => return Ok(Done::Gave(None)),
            Intrinsic::ScopeDeclaration => {
                return self
                    .declare_scope(pair, side, call.arg(0))
                    .map(|()| Done::Gave(None));
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                return self.marker(pair, side, &site);
            }
            Intrinsic::MemCpy | Intrinsic::MemMove | Intrinsic::MemSet => {
                return self.bulk(pair, side, &site, intrinsic);
            }
            Intrinsic::Assume => return self.assume(pair, side, &site).map(|()| Done::Gave(None)),
            Intrinsic::ThreadLocalAddress => self.thread_local(pair, side, &site)?,
            Intrinsic::Float(_) if site.params.iter().all(|it| it.terms == Terms::default()) => {
                self.choose(pair, side, &instruction.op, &call.return_type)?
            }
            Intrinsic::Expect => self.arguments(pair, side, &site)?[0],
            Intrinsic::TypeIdFor | Intrinsic::Int(_) => {
                let (args, sort) = (
                    self.arguments(pair, side, &site)?,
                    self.sort(&call.return_type)?,
                );
                match intrinsic {
                    Intrinsic::Int(function)
                        if args.iter().all(|&it| self.graph[it].sort.width().is_some()) =>
                    {
                        self.graph.node(Kind::Function(function), sort, &args)
                    }
                    Intrinsic::Int(_) => self.operation_of(call, sort, &args),
                    _ => self.selector_of(pair, args[0])?,
                }
            }
            Intrinsic::Coro(Coro::SubfnAddr) => {
                let (handle, Some(index @ (0 | 1))) = (
                    self.arguments(pair, side, &site)?[0],
                    call.arg(1).and_then(|it| it.as_int()),
                ) else {
                    return obstacle("a rare entry of a coroutine");
                };
                let field = self.graph.offset(handle, 8 * index as i64, inbounds());
                self.load_entry(pair, side, field, call, &annotations)?
            }
            Intrinsic::Coro(Coro::Promise) => {
                let flag = |at| call.arg(at).and_then(|it| it.as_int());
                let (Some(align), Some(is_back)) = (
                    flag(1).filter(|it| it.is_power_of_two() && *it < 1 << 32),
                    flag(2),
                ) else {
                    return obstacle("a promise of a rare kind");
                };
                let (pointer, offset) =
                    (self.arguments(pair, side, &site)?[0], align.max(16) as i64);
                // Only the source can show that the coroutine has one.
                let has_one = Call::new(
                    Type::BOOL,
                    Operand::global(format!("promise {offset} {is_back}")),
                    [],
                );
                let has_one = self.operation_of(&has_one, BOOL, &[pointer]);
                self.require(pair, side, has_one)?;
                self.graph.offset(
                    pointer,
                    if is_back == 0 { offset } else { -offset },
                    inbounds(),
                )
            }
            Intrinsic::Coro(Coro::Save) if self.suspend_of(pair[side].frame())?.is_none() => {
                self.any(code.module, &call.return_type)?
            }
            _ if side == Side::Source => return self.source_call(pair, &site),
            _ => return Ok(Done::Waits(Halt::Event)),
        };
        if side == Side::Target
            && (!annotations.claims.is_empty() || site.result.readable_unless_null > 0)
        {
            return obstacle("metadata in a rare place");
        }
        let value = self.hold_to(pair, side, value, &site.result)?;
        match intrinsic == Intrinsic::Coro(Coro::SubfnAddr) {
            true => Ok(Done::Gave(Some(value))),
            false => self
                .hold_to(pair, side, value, &annotations.terms)
                .map(|it| Done::Gave(Some(it))),
        }
    }

    /// Like `hold_to`, for what must not become poison either.
    pub(super) fn hold_alone(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        value: Node,
        terms: &Terms,
    ) -> Outcome {
        match self.hold_to(pair, side, value, terms)? == value && terms.readable_unless_null == 0 {
            true => Ok(()),
            false => obstacle("a rare attribute on an intrinsic"),
        }
    }

    pub(super) fn arguments(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        site: &Site<'a>,
    ) -> Outcome<Vec<Node>> {
        let mut values = Vec::new();
        for (argument, parameter) in site.call.args.iter().zip(&site.params) {
            if side == Side::Target && parameter.terms.readable_unless_null > 0 {
                return obstacle("a rare attribute on an intrinsic");
            }
            let value = self.operand(pair[side].frame_mut(), &argument.operand)?;
            values.push(self.hold_to(pair, side, value, &parameter.terms)?);
        }
        Ok(values)
    }

    fn bulk(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        site: &Site<'a>,
        intrinsic: Intrinsic,
    ) -> Outcome<Done> {
        let frame = pair[side].frame_mut();
        let (instruction, args) = (
            frame.instruction(),
            self.operands(frame, site.call.args.iter().map(|it| &it.operand))?,
        );
        let numbers = Vec::from_iter(args.iter().skip(2).map(|&it| self.graph.number(it)));
        let is_plain = !site
            .call
            .callee_name()
            .is_some_and(|it| Intrinsic::is_inline(it))
            && site.params[2..].iter().all(|it| it.terms.limits.is_empty());
        match numbers[..] {
            [Some(0), Some(0)] if side == Side::Source => {}
            [Some(len @ 1..), Some(0)] if is_plain => {
                let (annotations, operands) = (
                    self.annotations(side, instruction)?,
                    [0, 1].map(|at| (args[at], &site.params[at].terms)),
                );
                self.transfer(
                    pair,
                    side,
                    (intrinsic, site.call),
                    operands,
                    u64::try_from(len).unwrap_or(u64::MAX),
                    &annotations,
                )?;
            }
            _ => return Ok(Done::Waits(Halt::Event)),
        }
        Ok(Done::Gave(None))
    }

    fn assume(&mut self, pair: &mut Pair<'a>, side: Side, site: &Site<'a>) -> Outcome {
        let condition = self.arguments(pair, side, site)?[0];
        self.require(pair, side, condition)?;
        for bundle in &site.call.bundles {
            let mut terms = Terms {
                is_defined: true,
                ..Terms::default()
            };
            let number = bundle
                .operands
                .get(1)
                .and_then(|it| u64::try_from(it.as_int()?).ok());
            match (bundle.tag.as_str(), bundle.operands.len(), number) {
                ("ignore", ..) => continue,
                ("nonnull", 1, _) => terms.limit(Limit::NonNull),
                ("align", 2, Some(align)) if align.is_power_of_two() => {
                    terms.limit(Limit::Align(align))
                }
                ("dereferenceable", 2, Some(len @ 1..)) => terms.readable = len,
                // Of any other alignment, nothing is known but that it hangs on the operands.
                ("align", ..) => {
                    let operands = self.operands(pair[side].frame_mut(), &bundle.operands)?;
                    let claim = Call::new(Type::BOOL, Operand::global(bundle.tag.clone()), []);
                    let claim = self.operation_of(&claim, BOOL, &operands);
                    self.require(pair, side, claim)?;
                    continue;
                }
                _ if side == Side::Source => continue,
                _ => return obstacle("a rare assumption"),
            }
            let value = self.operand(pair[side].frame_mut(), &bundle.operands[0])?;
            if self.graph[value].sort != Sort::Pointer {
                return obstacle("a rare assumption");
            }
            self.hold_to(pair, side, value, &terms)?;
        }
        Ok(())
    }

    fn thread_local(&mut self, pair: &mut Pair<'a>, side: Side, site: &Site<'a>) -> Outcome<Node> {
        let Some(name) = site.call.arg(0).and_then(|it| it.as_global()) else {
            return obstacle("a thread-local address of a rare kind");
        };
        let variable = self.symbol(self.modules[side as usize], name)?;
        self.hold_alone(pair, side, variable, &site.params[0].terms)?;
        if !self.is_coroutine() {
            return Ok(variable);
        }
        let address = self.operation_of(site.call, Sort::Pointer, &[variable, pair.thread]);
        self.assume_defined(&mut pair.path, address)?;
        if let Some(Extent { size, align }) = self.extent_of(variable) {
            let place = self.graph.place(address);
            self.assume_nonnull(&mut pair.path, address)?;
            self.assume_aligned(&mut pair.path, place, align);
            self.assume_spans(&mut pair.path, place, size as i64);
        }
        Ok(address)
    }

    /// Makes a result of the source's that no other pointer leads to.
    pub(super) fn hide(&mut self, pair: &mut Pair<'a>, result: Node) {
        self.graph
            .describe(result, Root::Object(result), Marks::PRIVATE);
        pair.sides.iter_mut().for_each(|it| it.hidden.push(result));
    }
}
