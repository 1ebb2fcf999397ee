//! Parameters that the function promises not to capture. Poison and undef may become anything but news of one.

use relive_ir::{CaptureSet, Captures, Module, Type};

use super::value::{Birth, Kind, Marks, Node, Root};
use super::{Aligner, Outcome};

/// Where news of a loan may have got to, on any path so far.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Leaks {
    /// Shared memory and the results of events may have these marks.
    shared: Marks,
    /// The way that the target has taken may tell.
    has_branched: bool,
}

impl Marks {
    const SECRETS: Marks = Marks::SECRET_ADDRESS.union(Marks::SECRET_NULLNESS);
    pub(super) const LOAN: Marks = Marks::LENT.union(Marks::SECRETS);

    /// Those of a parameter that makes this promise.
    pub(super) fn of_loan(captures: Captures) -> Marks {
        let mut marks = Marks::SECRETS - Marks::shown_by(captures.other | captures.ret);
        marks.set(Marks::LENT, captures != Captures::ALL);
        marks
    }

    /// What a callee can pass on of an argument.
    pub(super) fn shown_by(captured: CaptureSet) -> Marks {
        let mut marks = Marks::empty();
        marks.set(Marks::LENT, !captured.is_empty());
        marks.set(
            Marks::SECRET_ADDRESS,
            captured.contains(CaptureSet::ADDRESS),
        );
        marks.set(
            Marks::SECRET_NULLNESS,
            captured.contains(CaptureSet::ADDRESS_IS_NULL),
        );
        marks
    }
}

impl Leaks {
    pub(super) fn are_in_memory(self) -> bool {
        self.shared.contains(Marks::LENT)
    }
}

impl Aligner<'_, '_> {
    fn loan_marks(&self, node: Node) -> Marks {
        let own = self.graph[node].marks;
        match own.contains(Marks::LOADED) {
            true => own & Marks::LOAN | self.leaks.shared,
            false => own & Marks::LOAN,
        }
    }

    pub(super) fn may_tell_of_a_loan(&self, node: Node) -> bool {
        self.loan_marks(node).contains(Marks::LENT)
            || (self.leaks.has_branched
                && !matches!(self.graph[node].kind, Kind::Undef | Kind::Poison))
    }

    fn leak(&mut self, leaks: Leaks) {
        if std::mem::replace(&mut self.leaks, leaks) != leaks {
            self.answers.clear();
        }
    }

    /// So much of `value` goes to shared memory, or to other code.
    pub(super) fn note_shown(&mut self, value: Node, shown: Marks) {
        let shared = self.leaks.shared | (self.graph[value].marks & shown);
        self.leak(Leaks {
            shared,
            ..self.leaks
        });
    }

    /// A number that tells of a secret address may decide where memory is accessed.
    pub(super) fn note_measured(&mut self, number: Node) {
        if self.graph[number].marks.intersects(Marks::SECRETS) {
            self.note_shown(number, Marks::LOAN);
        }
    }

    /// A branch that the source has too gives nothing away but an address.
    pub(super) fn note_branch(&mut self, condition: Node, is_new: bool) {
        let telling = if is_new { Marks::LOAN } else { Marks::SECRETS };
        if self.loan_marks(condition).intersects(telling) {
            self.leak(Leaks {
                has_branched: true,
                ..self.leaks
            });
        }
    }

    /// A value of which nothing is known, but that it may tell what a node with these `marks` does.
    pub(super) fn any_with(&mut self, module: &Module, ty: &Type, marks: Marks) -> Outcome<Node> {
        self.build(module, ty, &mut |it, ty| {
            let sort = it.sort(ty)?;
            let value = it.graph.unknown(sort, Birth::Outside);
            it.graph
                .describe(value, Root::Unknown, marks & (Marks::LOAN | Marks::LOADED));
            Ok(value)
        })
    }
}
