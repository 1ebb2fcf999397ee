//! The intrinsics of switched-resume coroutines.
//!
//! A frame has LLVM's fixed header before and after the split. So resuming is always a call through
//! the header, and an unsplit source can be compared with a split target.

mod frame;
mod suspend;
mod transfer;

pub(crate) use suspend::values_after;

use relive_ir::{Call, Coro, Intrinsic, Type};
use relive_term::{Scalar, Term};

use crate::Rule;
use crate::machine::{
    Cell, Contents, Entrance, Extent, Global, GlobalKind, Intent, Invocation, Machine, ObjectId,
    Outcome, Transfer, Value, unsupported,
};

const NOOP_FRAME: &str = "<noop frame>";
pub(crate) const NOOP_ENTRY: &str = "<noop>";

pub(crate) fn flag(call: &Call, index: usize) -> Outcome<u128> {
    let constant = call
        .args
        .get(index)
        .and_then(|argument| argument.operand.as_int());
    constant.map_or_else(
        || unsupported("a coroutine intrinsic whose flag is not constant"),
        Ok,
    )
}

impl<'a> Machine<'_, 'a> {
    pub(crate) fn coroutine_intrinsic(&mut self, intrinsic: Coro, call: &'a Call) -> Outcome {
        let boolean = |value| Scalar::defined(Term::boolean(value));
        let result = match intrinsic {
            Coro::Id => return self.identify(call),
            Coro::Begin => return self.begin(call),
            Coro::Save => return self.save(),
            Coro::Suspend => {
                let code = self.frame().code.clone();
                let token = call.args.first().and_then(|it| it.operand.as_local());
                return self.suspend(token.map(|it| &code.suspends_of[&it][..]));
            }
            Coro::End => {
                let unwinds = flag(call, 1)? != 0;
                if let Some(pad) = call
                    .funclet()
                    .filter(|_| unwinds && self.frame().is_resumed())
                {
                    return self.end_coroutine_in_cleanup(call, pad);
                }
                return self.end_coroutine(unwinds, &call.return_type);
            }
            Coro::AwaitSuspend { .. } => return self.await_suspend(call),
            Coro::Resume | Coro::Destroy => {
                let handle = self.argument(call, 0)?.scalar()?;
                return self.call_entry(
                    handle,
                    if intrinsic == Coro::Resume {
                        Entrance::Resume
                    } else {
                        Entrance::Destroy
                    },
                );
            }
            Coro::Alloc => boolean(self.allocates(call)?),
            Coro::Size => Scalar::defined(
                self.frame_size()?.resize(
                    call.return_type
                        .int_bits()
                        .unwrap_or(self.state.layout.index_bits),
                ),
            ),
            Coro::Align => {
                let width = call
                    .return_type
                    .int_bits()
                    .unwrap_or(self.state.layout.index_bits);
                Scalar::defined(self.frame_align()?.resize(width))
            }
            Coro::Free => self.release(call)?,
            Coro::IsInRamp => boolean(self.frame().acts_as_ramp()),
            Coro::Noop => self.noop_frame()?,
            Coro::Frame => match self.frame().activation {
                Some(activation) => self.pointer_to(activation.frame),
                None => return unsupported("llvm.coro.frame outside a coroutine"),
            },
            Coro::Done => {
                let handle = self.argument(call, 0)?.scalar()?;
                let resume = self.load_entry(handle, Entrance::Resume)?;
                self.check_may_ask_done(handle)?;
                Scalar::new(resume.bits.is_zero(), resume.poison)
            }
            Coro::SubfnAddr => {
                let handle = self.argument(call, 0)?.scalar()?;
                match flag(call, 1)? {
                    0 => self.load_entry(handle, Entrance::Resume)?,
                    1 => self.load_entry(handle, Entrance::Destroy)?,
                    _ => {
                        return unsupported(
                            "llvm.coro.subfn.addr of anything but resume and destroy",
                        );
                    }
                }
            }
            Coro::Promise => {
                let (pointer, offset) = (
                    self.argument(call, 0)?.scalar()?,
                    self.state.layout.promise_offset(flag(call, 1)? as u64) as i64,
                );
                let frame = ObjectId::of(pointer.origin).map(|id| &self.state.objects[&id]);
                if frame.is_some_and(|it| {
                    !it.is_fragment() && it.frame.is_some_and(|it| it.promise_size == 0)
                }) {
                    return unsupported("llvm.coro.promise of a coroutine without a promise");
                }
                self.field_pointer(pointer, if flag(call, 2)? == 0 { offset } else { -offset })?
            }
        };
        self.return_from_call(result.into())
    }

    pub(crate) fn load_entry(&mut self, handle: Scalar, entry: Entrance) -> Outcome<Scalar> {
        let (layout, size) = (self.state.layout, self.state.layout.pointer_size());
        let field = self.field_pointer(handle, layout.entry_offset(entry) as i64)?;
        let place = self.reach(field, Term::word(size), layout.pointer_align, Intent::Read)?;
        self.read_value(&place, &Type::PTR)?.scalar()
    }

    /// Resumes or destroys whatever coroutine `handle` stands for, split or not.
    pub(crate) fn call_entry(&mut self, handle: Scalar, entry: Entrance) -> Outcome {
        let callee = self.load_entry(handle, entry)?;
        if callee.bits.is_zero().is_true() {
            return self.undefined(Rule::Resume);
        }
        let convention = self.world.entry_convention().unwrap_or_default().spelling();
        self.invoke(Invocation {
            callee,
            args: vec![handle.into()],
            site: None,
            convention,
            result: Type::Void,
        })
    }

    /// The wrapper is called with the awaiter and the handle. If it gives a handle, that is resumed.
    fn await_suspend(&mut self, call: &'a Call) -> Outcome {
        if let Transfer::To(handle) = self.frame().transfer {
            if self.frame().is_resumed() && !self.frame().only_suspends_next() {
                return unsupported("code after a symmetric transfer, which the split drops,");
            }
            let caller = self.state.frames().count() - 1;
            self.set_transfer(caller, Transfer::Made);
            let outcome = self.call_entry(handle, Entrance::Resume);
            if outcome.is_err() {
                self.set_transfer(caller, Transfer::To(handle));
            }
            return outcome;
        }
        let (args, callee) = (
            vec![self.argument(call, 0)?, self.argument(call, 1)?],
            self.argument(call, 2)?.scalar()?,
        );
        let result = if self.awaits_handle() {
            Type::PTR
        } else {
            call.return_type.clone()
        };
        let wrapper = call.args[2]
            .operand
            .as_global()
            .and_then(|name| self.program.module.function(name));
        let convention = wrapper.and_then(|wrapper| wrapper.calling_convention.clone());
        self.invoke(Invocation {
            callee,
            args,
            site: None,
            convention,
            result,
        })
    }

    fn set_transfer(&mut self, frame: usize, transfer: Transfer) {
        self.state
            .frames_mut()
            .nth(frame)
            .into_iter()
            .for_each(|frame| frame.transfer = transfer);
    }

    /// Whether the call under way is the wrapper of a `coro.await.suspend.handle`.
    pub(crate) fn awaits_handle(&self) -> bool {
        self.frame().transfer == Transfer::NotBegun
            && self.instruction().op.intrinsic()
                == Some(Intrinsic::Coro(Coro::AwaitSuspend { transfers: true }))
    }

    pub(crate) fn noop_frame(&self) -> Outcome<Scalar> {
        self.declared(
            &NOOP_FRAME.into(),
            Global {
                kind: GlobalKind::Constant,
                size: self.state.layout.frame_header(),
                extent: Extent::Exact,
                align: self.state.layout.pointer_align,
            },
            None,
        )
    }

    pub(crate) fn fill_noop_frame(&self, contents: &mut Contents) -> Outcome {
        let entry = self.code_pointer(&NOOP_ENTRY.into(), GlobalKind::Function)?;
        *contents = Contents::of([Cell::Value(entry, None); 2]);
        Ok(())
    }

    pub(crate) fn store_entry(
        &mut self,
        frame: ObjectId,
        entry: Entrance,
        value: Scalar,
    ) -> Outcome {
        let handle = self.pointer_to(frame);
        let place = self.reach(
            handle.with_bits(handle.bits.offset(self.state.layout.entry_offset(entry))),
            Term::word(self.state.layout.pointer_size()),
            1,
            Intent::Write,
        )?;
        self.write_value(&place, &Type::PTR, &Value::from(value), None)
    }
}
