//! Operations that may give different results for the same operands: `freeze`, and those on floats.

use relive_ir::{Op, Type};

use crate::aligned::Guesses;
use crate::aligned::state::{Choice, Pair, Taker};

use crate::aligned::value::{Birth, Node, Root};
use crate::aligned::{Aligner, Outcome};
use crate::setting::Side;

/// How many results are remembered.
const MAX_CHOICES: usize = 48;

impl<'a> Aligner<'_, 'a> {
    /// An operation with a choice. The source may make any that the target makes, but each of the target's is its own.
    pub(super) fn choose(
        &mut self,
        pair: &mut Pair<'a>,
        side: Side,
        op: &Op,
        ty: &Type,
    ) -> Outcome<Node> {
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
}
