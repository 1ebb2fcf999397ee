//! A language so small that all behaviours of a program can be listed.
//!
//! It has two one-byte locals, two registers, a global, and one pointer from the environment.
//! Bytes are only copied and compared with zero, so a few values stand for all.

mod generate;
mod oracle;
mod print;
mod run;

pub(crate) use generate::{case, edit, model, program, reductions};
pub(crate) use oracle::refines;
pub(crate) use print::litmus;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Program {
    is_coroutine: bool,
    body: Vec<Statement>,
}

/// 0 or 1.
type Local = usize;
/// 0 or 1. Both begin as arguments, and a plain function returns the first.
type Register = usize;

#[derive(Clone, Debug, PartialEq)]
enum Statement {
    Start(Local),
    End(Local),
    Store(Place, Operand),
    Load(Register, Place),
    Copy {
        to: Place,
        from: Place,
    },
    Set(Register, Operand),
    Freeze(Register),
    /// A call that is `memory(none)`.
    ThreadId(Register),
    Call(Call),
    Suspend,
    HandOff(HandOff),
    Unreachable,
    If(Condition, Vec<Statement>, Vec<Statement>),
    Loop(Trips, Vec<Statement>),
}

/// A call that is given the coroutine's handle, then some stores, then a suspend.
#[derive(Clone, Debug, PartialEq)]
struct HandOff {
    /// The save comes before the call, so the callee may resume or destroy the coroutine.
    saves_first: bool,
    /// Only stores, and none to [`Place::Pointee`].
    stores: Vec<Statement>,
}

/// A call of the environment.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    Observe(Operand),
    Input(Register),
    Escape(Local),
    /// The parameter is `captures(none)`.
    Lend(Local),
    /// The result is the new [`Place::Pointee`].
    Recall,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Local(Local),
    Global,
    Pointee,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operand {
    Register(Register),
    Constant(Byte),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Byte {
    Is(u8),
    Undef,
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Condition {
    IsZero(Register),
    SameAddress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trips {
    Exactly(u8),
    /// After each trip, a call of the environment says whether there is another.
    Asked,
}

impl Program {
    /// Each statement, followed by those inside it.
    fn statements(&self) -> Vec<&Statement> {
        fn collect<'a>(block: &'a [Statement], all: &mut Vec<&'a Statement>) {
            for statement in block {
                all.push(statement);
                match statement {
                    Statement::If(_, then, otherwise) => {
                        collect(then, all);
                        collect(otherwise, all);
                    }
                    Statement::Loop(_, body) => collect(body, all),
                    Statement::HandOff(hand_off) => collect(&hand_off.stores, all),
                    _ => {}
                }
            }
        }
        let mut all = Vec::new();
        collect(&self.body, &mut all);
        all
    }

    fn accesses(&self, place: Place) -> bool {
        self.statements().iter().any(|statement| match statement {
            Statement::Store(own, _) | Statement::Load(_, own) => *own == place,
            Statement::Copy { to, from } => *to == place || *from == place,
            _ => false,
        })
    }

    /// Whether each hand-off holds only what it may.
    fn is_well_formed(&self) -> bool {
        let fits = |it: &Statement| matches!(it, Statement::Store(to, _) if *to != Place::Pointee);
        self.statements().iter().all(|statement| match statement {
            Statement::HandOff(hand_off) => hand_off.stores.iter().all(fits),
            _ => true,
        })
    }

    fn asks_thread(&self) -> bool {
        let asks = |statement: &&Statement| matches!(statement, Statement::ThreadId(_));
        self.statements().iter().any(asks)
    }
}
