//! From a module back to text.
//!
//! The spelling of pointers, attributes, intrinsics and constant expressions is kept, so the `opt` that wrote the
//! input reads it again. Comments, use-list orders and ThinLTO summaries are dropped, and unnamed values and
//! attribute groups are numbered afresh. Three old forms print in their newer spelling: `byval` and `sret` without
//! a type, `singlethread`, and a block whose number is only in a comment.

mod attributes;
mod fingerprint;
mod instructions;
mod names;
mod symbols;
mod values;

use std::fmt::{self, Write};

use fingerprint::Canonical;
pub use fingerprint::Fingerprint;
use indexmap::IndexSet;
use names::{Names, Numbers};

use crate::{Attribute, Attributes, Function, Instruction, Metadata, Module, Op, Operand, Type};

/// Collects text. Writing to a string cannot fail, so its methods return nothing.
#[derive(Default)]
struct Printer<'a> {
    out: String,
    names: Names<'a>,
    /// Attribute groups by number, when a whole module is printed.
    groups: Option<IndexSet<&'a Attributes>>,
    /// Present when printing a fingerprint.
    canonical: Option<Canonical<'a>>,
    /// Present when printing a module or a fingerprint.
    module: Option<&'a Module>,
}

impl<'a> Printer<'a> {
    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn show(&mut self, shown: impl fmt::Display) {
        _ = write!(self.out, "{shown}");
    }

    /// A space, then `word`.
    fn word(&mut self, word: &str) {
        self.out.push(' ');
        self.out.push_str(word);
    }

    fn word_if(&mut self, present: bool, word: &str) {
        if present {
            self.word(word);
        }
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (position, each) in items.into_iter().enumerate() {
            if position > 0 {
                self.text(", ");
            }
            item(self, each);
        }
    }

    fn enclosed<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        item: impl FnMut(&mut Self, T),
        close: &str,
    ) {
        self.text(open);
        self.list(items, item);
        self.text(close);
    }

    fn capture(names: Names<'a>, print: impl FnOnce(&mut Self)) -> String {
        let mut printer = Self {
            names,
            ..Self::default()
        };
        print(&mut printer);
        printer.out
    }
}

/// Text that LLVM reads. Unnamed values are numbered afresh, as LLVM up to 17 allows no gaps.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Printer::capture(Names::Unknown, |printer| {
            printer.module(self)
        }))
    }
}

impl Function {
    /// The function with the user's own names and numbers, and its attributes written out.
    pub fn display(&self) -> impl fmt::Display + use<> {
        Printer::capture(Names::Unknown, |printer| {
            printer.function(self, Numbers::Kept)
        })
    }

    /// One of its instructions on one line, with the user's names and without metadata.
    pub fn display_instruction(&self, instruction: &Instruction) -> impl fmt::Display + use<> {
        Printer::capture(Names::AsWritten(self), |printer| {
            printer.bare_instruction(instruction)
        })
    }

    /// An operation without the name of its result, on one line.
    pub fn display_op(&self, op: &Op) -> impl fmt::Display + use<> {
        Printer::capture(Names::AsWritten(self), |printer| printer.operation(op))
    }

    /// One of its operands without the type, such as `%x` or `null`.
    pub fn display_value(&self, operand: &Operand) -> impl fmt::Display + use<> {
        Printer::capture(Names::AsWritten(self), |printer| printer.value(operand))
    }
}

macro_rules! display_with {
    ($($(#[$doc:meta])* $ty:ty => $method:ident,)*) => {$(
        $(#[$doc])*
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&Printer::capture(Names::Unknown, |printer| printer.$method(self)))
            }
        }
    )*};
}

display_with! {
    Type => ty,
    /// The type and the value. Only [`Function::display_value`] knows the name of a local.
    Operand => operand,
    Attribute => attribute,
    Metadata => metadata,
}
