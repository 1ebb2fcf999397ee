//! The intrinsics that have rules of their own.

use relive_ir::{Call, Instruction};

use super::lifetime::Marker;
use super::{Machine, Outcome, Value, unsupported};
use crate::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Start,
    End,
    Copy {
        may_overlap: bool,
    },
    Set,
    Assume,
    ScopeDeclaration,
    ThreadLocalAddress,
    StackSave,
    StackRestore,
    /// It stops the program, which the environment sees.
    Trap,
    Nothing,
    Coro(Coro),
    /// Any other: a function of numbers, or not modelled.
    Other,
}

/// The intrinsics of switched-resume coroutines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coro {
    Id,
    Alloc,
    Size,
    Begin,
    Frame,
    Free,
    Save,
    Suspend,
    End,
    IsInRamp,
    Resume,
    Destroy,
    Done,
    Promise,
    Noop,
    SubfnAddr,
    AwaitSuspend { transfers: bool },
}

impl Intrinsic {
    pub fn called_by(instruction: &Instruction) -> Option<Intrinsic> {
        Intrinsic::named(instruction.op.as_call()?.callee_name()?)
    }

    /// The intrinsic of this name, with or without its type suffixes.
    pub fn named(name: &str) -> Option<Intrinsic> {
        let is_known = relive_ir::Intrinsic::named(name).is_some();
        let name = name.strip_prefix("llvm.")?;
        if !is_known {
            return Some(Intrinsic::Other);
        }
        if let Some(coro) = name.strip_prefix("coro.") {
            return Some(Coro::named(coro).map_or(Intrinsic::Other, Intrinsic::Coro));
        }
        let mut words = name.split('.');
        Some(match (words.next()?, words.next()) {
            ("lifetime", Some("start")) => Intrinsic::Start,
            ("lifetime", Some("end")) => Intrinsic::End,
            ("memcpy", _) => Intrinsic::Copy { may_overlap: false },
            ("memmove", _) => Intrinsic::Copy { may_overlap: true },
            ("memset", _) => Intrinsic::Set,
            ("assume", _) => Intrinsic::Assume,
            ("experimental", Some("noalias")) => Intrinsic::ScopeDeclaration,
            ("threadlocal", Some("address")) => Intrinsic::ThreadLocalAddress,
            ("stacksave", _) => Intrinsic::StackSave,
            ("stackrestore", _) => Intrinsic::StackRestore,
            ("trap" | "debugtrap" | "ubsantrap", _) => Intrinsic::Trap,
            ("donothing" | "dbg", _) => Intrinsic::Nothing,
            _ => Intrinsic::Other,
        })
    }
}

impl Coro {
    fn named(name: &str) -> Option<Coro> {
        Some(match name {
            "id" => Coro::Id,
            "alloc" => Coro::Alloc,
            "size" | "size.i32" | "size.i64" => Coro::Size,
            "begin" => Coro::Begin,
            "frame" => Coro::Frame,
            "free" => Coro::Free,
            "save" => Coro::Save,
            "suspend" => Coro::Suspend,
            "end" => Coro::End,
            "is_in_ramp" => Coro::IsInRamp,
            "resume" => Coro::Resume,
            "destroy" => Coro::Destroy,
            "done" => Coro::Done,
            "promise" => Coro::Promise,
            "noop" => Coro::Noop,
            "subfn.addr" => Coro::SubfnAddr,
            "await.suspend.void" | "await.suspend.bool" => Coro::AwaitSuspend { transfers: false },
            "await.suspend.handle" => Coro::AwaitSuspend { transfers: true },
            _ => return None,
        })
    }
}

impl<'a> Machine<'_, 'a> {
    pub(super) fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        name: &str,
        call: &'a Call,
    ) -> Outcome {
        if intrinsic != Intrinsic::Trap {
            self.check_call_of_builtin(call)?;
        }
        match intrinsic {
            Intrinsic::Start => return self.marker(Marker::Start, call),
            Intrinsic::End => return self.marker(Marker::End, call),
            Intrinsic::Copy { may_overlap } => {
                self.as_call(call, |machine| machine.copy(call, may_overlap))?
            }
            Intrinsic::Set => self.as_call(call, |machine| machine.set(call))?,
            Intrinsic::Assume => {
                let condition = self.argument(call, 0)?.scalar()?;
                let condition = self.well_defined(condition, Rule::Unreachable)?;
                self.guard(condition.bits, Rule::Unreachable)?;
            }
            Intrinsic::ScopeDeclaration => self.declare_scope(call)?,
            Intrinsic::StackRestore => {
                self.refuse_if_delegating("a stackrestore")?;
                let saved = self.argument(call, 0)?.scalar()?;
                self.stack_restore(saved)?;
            }
            Intrinsic::Nothing => {}
            Intrinsic::StackSave => {
                let level = self.stack_save();
                return self.return_from_call(level);
            }
            Intrinsic::ThreadLocalAddress => {
                let address = self.argument(call, 0)?;
                return self.return_from_call(address);
            }
            Intrinsic::Trap => return self.call_function(call),
            Intrinsic::Coro(coro) => return self.coroutine_intrinsic(coro, call),
            Intrinsic::Other if name.contains(".retcon") => {
                return unsupported("a returned-continuation coroutine (llvm.coro.id.retcon)");
            }
            Intrinsic::Other if name.contains(".async") => {
                return unsupported("an async coroutine (llvm.coro.id.async)");
            }
            Intrinsic::Other if relive_ir::Intrinsic::named(name).is_none() => {
                return unsupported(format_args!("@{name}"));
            }
            Intrinsic::Other => {
                let value = self.numeric(name.trim_start_matches("llvm."), call)?;
                return self.return_from_call(value);
            }
        }
        self.finish(Value::VOID)
    }

    /// **[value.attribute]**, **[call.attribute]** These hold of arguments that go unused too.
    fn check_call_of_builtin(&mut self, call: &Call) -> Outcome {
        for index in 0..call.args.len() {
            if self.argument_attributes(call, index).next().is_some() {
                self.argument(call, index)?;
            }
        }
        let transfers_control = matches!(
            Intrinsic::called_by(self.instruction()),
            Some(Intrinsic::Coro(
                Coro::Resume | Coro::Destroy | Coro::AwaitSuspend { .. }
            ))
        );
        let returns = transfers_control || !self.call_has(call, &relive_ir::Attribute::NoReturn);
        self.guard(relive_term::Term::boolean(returns), Rule::FunctionAttribute)
    }

    /// Runs a memory intrinsic as the call that it is: with `tail`, it may not touch allocas.
    fn as_call(&mut self, call: &Call, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.begin_call(call)?;
        let outcome = run(self);
        self.frame_mut().in_tail_call = false;
        outcome
    }
}
