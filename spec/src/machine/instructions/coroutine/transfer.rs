//! What follows a symmetric transfer. The split makes that a tail call, and drops the rest.

use relive_ir::{Attribute, BlockId, Call, Coro, Flags, Intrinsic, LocalId, Op, Operand, Type};
use relive_term::Term;
use rustc_hash::FxHashMap;

use crate::machine::{Frame, compare, flag};

/// The values that are constants along the return edge of a suspend.
#[derive(Default)]
struct Known(FxHashMap<LocalId, Term>);

impl Known {
    fn of(&self, operand: &Operand) -> Option<Term> {
        match (operand.as_local(), &operand.ty) {
            (Some(id), _) => self.0.get(&id).copied(),
            (None, Type::Int(1)) => Some(Term::boolean(operand.as_int()? != 0)),
            (None, &Type::Int(width @ ..=128)) => Some(Term::constant(width, operand.as_int()?)),
            (None, _) => None,
        }
    }

    fn set(&mut self, id: Option<LocalId>, value: Option<Term>) {
        match (id, value) {
            (Some(id), Some(value)) => _ = self.0.insert(id, value),
            (Some(id), None) => _ = self.0.remove(&id),
            (None, _) => {}
        }
    }

    /// Where a branch goes.
    fn successor(&self, op: &Op) -> Option<BlockId> {
        match op {
            &Op::Br { target } => Some(target),
            Op::CondBr {
                condition,
                if_true,
                if_false,
            } => Some(*[if_false, if_true][usize::from(self.of(condition)?.truth()?)]),
            Op::Switch {
                value,
                default,
                cases,
            } => {
                let value = self.of(value)?;
                let taken = cases.iter().find(|case| self.of(&case.0) == Some(value));
                Some(taken.map_or(*default, |case| case.1))
            }
            _ => None,
        }
    }
}

/// Whether no attribute of a call can make it undefined, or its result poison.
fn asks_nothing(call: &Call) -> bool {
    let mut passed = call.args.iter().flat_map(|it| it.attrs.iter());
    !call.attrs.has(&Attribute::NoReturn)
        && call.return_attrs.iter().all(|it| *it == Attribute::NoUndef)
        && passed.all(|it| *it == Attribute::NonNull)
}

impl Frame<'_> {
    /// Whether nothing but markers and arithmetic on addresses follows the current call of a resumed activation
    /// on the way to its suspend, and along that one's return edge to a `coro.end` that returns.
    pub(super) fn only_suspends_next(&self) -> bool {
        let (code, mut at) = (&self.code, self.pc);
        let (mut known, mut has_suspended) = (Known::default(), false);
        for step in 0..code.function.instructions().count() {
            let instruction = code.at(at);
            let (op, result) = (&instruction.op, instruction.result);
            let mut next = None;
            match (op, op.intrinsic()) {
                (&Op::Invoke { normal, .. }, _) if step == 0 => next = Some(normal),
                _ if step == 0 => {}
                (Op::Call(call), _) if !asks_nothing(call) => return false,
                (Op::Call(call), Some(Intrinsic::Coro(Coro::End))) => {
                    return has_suspended && matches!(flag(call, 1), Ok(0));
                }
                (_, Some(Intrinsic::Coro(Coro::Suspend))) if !has_suspended => {
                    has_suspended = true;
                    known.set(result, Some(Term::constant(8, u128::MAX)));
                }
                (_, Some(Intrinsic::Coro(Coro::IsInRamp))) => known.set(result, Some(false.into())),
                (
                    Op::ICmp {
                        predicate,
                        lhs,
                        rhs,
                        flags,
                    },
                    _,
                ) if has_suspended => {
                    let both = known.of(lhs).zip(known.of(rhs));
                    let both = both.filter(|_| *flags == Flags::default());
                    known.set(result, both.map(|(a, b)| compare(*predicate, a, b)));
                }
                (Op::GetElementPtr { .. } | Op::Cast { .. } | Op::Select { .. }, _) => {
                    known.set(result, None);
                }
                (Op::Phi { .. }, _)
                | (_, Some(Intrinsic::LifetimeEnd | Intrinsic::DoNothing | Intrinsic::Debug)) => {}
                _ => match known.successor(op) {
                    None => return false,
                    block => next = block,
                },
            }
            at.index += 1;
            if let Some(block) = next {
                let phis = code.function[block].instructions.iter().filter_map(|it| {
                    let Op::Phi { incoming, .. } = &it.op else {
                        return None;
                    };
                    let value = incoming.iter().find(|(_, from)| *from == at.block);
                    Some((it.result, value.and_then(|(value, _)| known.of(value))))
                });
                for (id, value) in Vec::from_iter(phis) {
                    known.set(id, value);
                }
                (at.block, at.index) = (block, 0);
            }
        }
        false
    }
}
