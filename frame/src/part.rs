//! The calls that matter to the frame.

use relive_ir::{Coro, Intrinsic, Op, Unmodelled};

/// What a call of an intrinsic is to the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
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

impl Part {
    pub(super) fn of(op: &Op) -> Option<Part> {
        use Coro::{AwaitSuspend, Begin, Destroy, Frame, Id, Resume, Size, Suspend};
        use Intrinsic::{MemCpy, MemMove, MemSet};
        let flag = op.as_call()?.arg(1).and_then(|it| it.as_int()) == Some(1);
        Some(match (op.intrinsic_family(), op.unmodelled()) {
            (None, None) => return None,
            (Some(Intrinsic::Coro(coro)), unmodelled) => match (coro, unmodelled) {
                (Id | Suspend, Some(Unmodelled::ReturnedContinuation)) => {
                    Self::OtherAbi("returned-continuation")
                }
                (Id | Suspend, Some(Unmodelled::Async)) => Self::OtherAbi("async"),
                (Id, None) => Self::Id,
                (Begin | Frame | Size, _) => Self::FrameProperty,
                (Coro::Save, None) => Self::Save,
                (Suspend, None) => Self::Suspend { is_final: flag },
                (Coro::End, None) => Self::End { unwind: flag },
                (Coro::IsInRamp, None) => Self::IsInRamp,
                (AwaitSuspend { .. } | Resume | Destroy, _) => Self::RunsCode,
                _ => Self::Other,
            },
            (_, Some(Unmodelled::CoroAlign)) => Self::FrameProperty,
            (Some(Intrinsic::LifetimeStart), _) => Self::LifetimeStart,
            (Some(Intrinsic::LifetimeEnd), _) => Self::LifetimeEnd,
            (Some(MemCpy | MemMove | MemSet), _) => Self::Fill,
            (Some(Intrinsic::Assume), _) => Self::Assume,
            _ => Self::Other,
        })
    }
}
