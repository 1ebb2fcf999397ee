//! Loops that cannot go on for ever, because a counter would become poison and then be relied on.

use relive_ir::{BinaryOp, BlockId, Op, Operand};

use super::code::Code;

impl Code<'_> {
    /// Whether each endless run of the loop at `head` is undefined.
    pub(super) fn runs_out(&self, head: BlockId) -> bool {
        let is_latch = |it: BlockId| self.block(it).rank >= self.block(head).rank;
        let dominators = self.dominators();
        let latches = Vec::from_iter(self.cfg.predecessors(head).filter(|&it| is_latch(it)));
        let is_in_each_lap = |block: &BlockId| {
            dominators.dominates(head, *block)
                && latches.iter().all(|&it| dominators.dominates(*block, it))
        };
        let is_relied_on = |values: [&Operand; 2]| {
            let each_lap = self.function.block_ids().filter(is_in_each_lap);
            let mut ops = each_lap
                .flat_map(|it| &self.function[it].instructions)
                .map(|it| &it.op);
            ops.any(|op| match (op, op.memory_access()) {
                (Op::CondBr { condition, .. }, _) => matches!(self.definitions.of(condition),
                    Some(Op::ICmp { lhs, rhs, .. }) if values.contains(&lhs) || values.contains(&rhs)),
                (_, access) => access.is_some_and(|it| !it.volatile && values.contains(&it.pointer)),
            })
        };
        self.function[head].instructions.iter().any(|it| {
            let (Op::Phi { incoming, .. }, Some(id)) = (&it.op, it.result) else {
                return false;
            };
            let counter = self.function.operand(id);
            let mut later = incoming.iter().filter(|it| is_latch(it.1)).map(|it| &it.0);
            later.next().is_some_and(|next| {
                later.all(|it| it == next)
                    && self.advances(&counter, next)
                    && is_relied_on([&counter, next])
            })
        })
    }

    /// Whether `next` is a fixed step from `counter`, and poison if that wraps round.
    fn advances(&self, counter: &Operand, next: &Operand) -> bool {
        match self.definitions.of(next) {
            Some(Op::Binary {
                op: BinaryOp::Add,
                flags,
                lhs,
                rhs,
            }) => {
                (flags.nuw || flags.nsw) && lhs == counter && rhs.as_int().is_some_and(|it| it != 0)
            }
            Some(Op::GetElementPtr {
                flags,
                ty,
                base,
                indices,
                ..
            }) => {
                flags.inbounds
                    && base == counter
                    && self
                        .module
                        .constant_offset(ty, indices)
                        .is_some_and(|it| it != 0)
            }
            _ => false,
        }
    }
}
