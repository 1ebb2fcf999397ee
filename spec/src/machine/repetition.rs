//! Operations that may give another result each time, though their operands are the same.
//!
//! Each evaluation in the target has a number of its own, which is one more operand. The source may
//! take any number, so how it guesses the target's is only a matter of finding proofs.

use super::Machine;
use relive_term::Term;

/// One evaluation of such an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluation {
    operation: Term,
    /// It grows along a path, and is the same when a step that forks is taken again.
    position: u64,
    number: u64,
}

impl Machine<'_, '_> {
    /// The number of this evaluation of `operation`.
    pub(super) fn number_evaluation(&mut self, operation: Term) -> Term {
        let position = self.next_index();
        let number = if self.is_source() {
            self.guess_number(operation, position)
        } else {
            let mut latest = self.world.latest_evaluations.borrow_mut();
            latest.insert(operation, position);
            position
        };
        let evaluations = &mut self.state.log.evaluations;
        evaluations.retain(|it| it.position != position);
        evaluations.push(Evaluation {
            operation,
            position,
            number,
        });
        Term::word(number)
    }

    fn guess_number(&self, operation: Term, position: u64) -> u64 {
        let log = &self.state.log;
        let follow = |is_alike: &dyn Fn(Term) -> bool| {
            let done = log
                .evaluations
                .iter()
                .filter(|it| it.position < position && is_alike(it.operation));
            let expected = log
                .expected_evaluations
                .iter()
                .filter(|it| is_alike(it.operation));
            expected.take(done.count() + 1).last().map(|it| it.number)
        };
        let hoisted = || {
            self.world
                .latest_evaluations
                .borrow()
                .get(&operation)
                .copied()
        };
        follow(&|it| it == operation)
            .or_else(hoisted)
            .or_else(|| follow(&|it| it.op() == operation.op()))
            .unwrap_or(0)
    }
}
