//! The instructions of each primitive action, with the edits of a rule for whole functions.

use super::action::Action;
use super::writer::{Cursor, Role, Writer};
use crate::effects::Object;
use crate::rule::pattern::{Edit, Sort, Var};

impl<'a> Writer<'a> {
    fn edits(&self) -> &'a [Edit] {
        if self.role == Role::Target {
            self.setting.rule.edits()
        } else {
            &[]
        }
    }

    pub(super) fn object(&self, object: Object) -> String {
        let replacement = self.edits().iter().find_map(|edit| match *edit {
            Edit::Replace { old, new } if old == object => Some(new),
            _ => None,
        });
        self.objects[replacement.unwrap_or(object).0].clone()
    }

    pub(super) fn start(&mut self, block: usize, object: Object) {
        if !self.edits().contains(&Edit::DropStarts(object)) {
            self.line(block, self.dialect().marker("start", &self.object(object)));
        }
    }

    pub(super) fn end(&mut self, block: usize, object: Object) {
        if !self.edits().contains(&Edit::DropEnds(object)) {
            self.line(block, self.dialect().marker("end", &self.object(object)));
        }
    }

    pub(super) fn observe(&mut self, at: &Cursor, var: Var) {
        let call = match self.setting.rule.sort(var) {
            Sort::Data => "observe(i32",
            Sort::Condition => "observe1(i1",
            Sort::Address => "observe64(i64",
            Sort::Pointer => "keep(ptr",
            Sort::Token => return,
        };
        self.line(
            at.block,
            format!("call void @{call} {})", at.state.values[&var]),
        );
    }

    /// Writes an action that neither branches nor changes the phase.
    pub(super) fn perform(&mut self, at: &Cursor, action: Action) {
        let instruction = match action {
            Action::Start(object) => return self.start(at.block, object),
            Action::End(object) => return self.end(at.block, object),
            Action::Use(var) => return self.observe(at, var),
            Action::Appear(object) => {
                self.start(at.block, object);
                return self.perform(at, Action::Escape(object));
            }
            Action::Store(object) => {
                let value = self.define(at, "stored", "call i32 @value()");
                format!("store i32 {value}, ptr {}", self.object(object))
            }
            Action::Load(object) => {
                let value = self.define(
                    at,
                    "loaded",
                    format!("load i32, ptr {}", self.object(object)),
                );
                format!("call void @observe(i32 {value})")
            }
            Action::Lend(object) => format!("call void @borrow(ptr {})", self.object(object)),
            Action::Escape(object) => format!("call void @keep(ptr {})", self.object(object)),
            Action::Publish => "call void @keep(ptr %hdl)".to_owned(),
            Action::Call => "call void @work()".to_owned(),
            Action::Free => {
                let frame =
                    self.define(at, "frame", "call ptr @llvm.coro.free(token %id, ptr %hdl)");
                format!("call void @free(ptr {frame})")
            }
            Action::Suspend
            | Action::Enter { .. }
            | Action::Done
            | Action::Exit
            | Action::Return => {
                unreachable!("{action:?} is control flow, which each kind of context writes itself")
            }
        };
        self.line(at.block, instruction);
    }

    pub(super) fn save(&mut self, at: &Cursor, base: &str) -> String {
        self.define(at, base, "call token @llvm.coro.save(ptr %hdl)")
    }
}
