//! The calls that matter to the frame.

use relive_ir::{Call, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intrinsic {
    Id,
    /// The handle, or a constant that CoroSplit fills in. Neither needs a field.
    FrameProperty,
    Save,
    Suspend {
        is_final: bool,
    },
    End {
        unwind: bool,
    },
    IsInRamp,
    /// A part of another kind of coroutine, which is named.
    OtherAbi(&'static str),
    /// `coro.await.suspend.*`, `coro.resume` or `coro.destroy`: these run code of the program.
    RunsCode,
    LifetimeStart,
    LifetimeEnd,
    /// `memcpy`, `memmove` or `memset`.
    Fill,
    Assume,
    Other,
}

impl Intrinsic {
    pub(super) fn of(op: &Op) -> Option<Intrinsic> {
        let call = op.as_call()?;
        let name = call.callee_name()?.strip_prefix("llvm.")?;
        let mut words = name.split('.');
        Some(match (words.next(), words.next(), words.next()) {
            (Some("coro"), Some(word), next) => Self::of_coroutine(call, word, next),
            (Some("lifetime"), Some("start"), _) => Self::LifetimeStart,
            (Some("lifetime"), Some("end"), _) => Self::LifetimeEnd,
            (Some("memcpy" | "memmove" | "memset"), ..) => Self::Fill,
            (Some("assume"), ..) => Self::Assume,
            _ => Self::Other,
        })
    }

    fn of_coroutine(call: &Call, word: &str, next: Option<&str>) -> Intrinsic {
        let flag = call.args.get(1).and_then(|arg| arg.operand.as_int()) == Some(1);
        match (word, next) {
            ("id" | "suspend", Some("retcon")) => Self::OtherAbi("returned-continuation"),
            ("id" | "suspend", Some("async")) => Self::OtherAbi("async"),
            ("id", None) => Self::Id,
            ("begin" | "frame" | "size" | "align", _) => Self::FrameProperty,
            ("save", None) => Self::Save,
            ("suspend", None) => Self::Suspend { is_final: flag },
            ("end", None) => Self::End { unwind: flag },
            ("is_in_ramp", None) => Self::IsInRamp,
            ("await" | "resume" | "destroy", _) => Self::RunsCode,
            _ => Self::Other,
        }
    }
}
