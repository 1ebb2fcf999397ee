//! Calls of the intrinsics that one side runs by itself. Any other call is left to wait for the other side.

use relive_ir::{Call, Coro, Instruction, Intrinsic, Op, Operand, Type, Value};

use super::run::Done;
use super::site::Site;
use crate::aligned::fields::Marked;
use crate::aligned::memory::Extent;
use crate::aligned::state::{Halt, Pair};

use crate::aligned::value::{BOOL, Kind, Limit, Node, Sort, Terms, inbounds, max_offset};
use crate::aligned::{Aligner, Outcome, obstacle};
use crate::setting::Side;

impl<'a> Aligner<'_, 'a> {
    pub(super) fn call(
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
                let offset = index as u64 * self.layout().pointer_size();
                let field = self.graph.offset(handle, offset as i64, inbounds());
                self.load_entry(pair, side, field, call, &annotations)?
            }
            Intrinsic::Coro(Coro::Promise) => {
                let flag = |at| call.arg(at).and_then(|it| it.as_int());
                let (Some(align), Some(is_back)) = (
                    flag(1).filter(|it| {
                        it.is_power_of_two() && *it < (max_offset() as u128).min(1 << 32)
                    }),
                    flag(2),
                ) else {
                    return obstacle("a promise of a rare kind");
                };
                let (pointer, offset) = (
                    self.arguments(pair, side, &site)?[0],
                    self.layout().promise_offset(align as u64) as i64,
                );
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
            && site
                .call
                .args
                .iter()
                .all(|it| it.operand.ty.other_address_space().is_none())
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
        for bundle in site.call.other_bundles() {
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
        let Some(name) = site
            .call
            .arg(0)
            .filter(|it| it.ty == Type::PTR)
            .and_then(|it| it.as_global())
        else {
            return obstacle("a thread-local address of a rare kind");
        };
        let variable = self.symbol(self.modules[side as usize], name, Sort::Pointer)?;
        self.hold_alone(pair, side, variable, &site.params[0].terms)?;
        self.copy_of_thread(pair, variable)
    }

    /// An operand of an instruction that runs now, so that a thread-local variable is this thread's.
    pub(super) fn present_operand(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        operand: &Operand,
    ) -> Outcome<Node> {
        let module = self.modules[side as usize];
        match &operand.value {
            Value::Global(name)
                if operand.ty == Type::PTR
                    && self.may_change_thread()
                    && (module.global(name)).is_some_and(|it| it.thread_local.is_some()) =>
            {
                let variable = self.symbol(module, name, Sort::Pointer)?;
                self.copy_of_thread(pair, variable)
            }
            _ => self.operand(pair[side].frame_mut(), operand),
        }
    }

    fn copy_of_thread(&mut self, pair: &mut Pair<'a>, variable: Node) -> Outcome<Node> {
        if !self.may_change_thread() {
            return Ok(variable);
        }
        let callee = Operand::global("llvm.threadlocal.address");
        let call = Call::new(Type::PTR, callee, []);
        let address = self.operation_of(&call, Sort::Pointer, &[variable, pair.thread]);
        self.assume_defined(&mut pair.path, address)?;
        if let Some(Extent { size, align }) = self.extent_of(variable) {
            let place = self.graph.place(address);
            self.assume_nonnull(&mut pair.path, address)?;
            self.assume_aligned(&mut pair.path, place, align);
            self.assume_fills(&mut pair.path, place, size as i64);
        }
        Ok(address)
    }
}
