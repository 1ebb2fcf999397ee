//! Returned-continuation and async coroutines, restated as code that the machine runs.
//!
//! Neither kind has a save, so nothing runs a coroutine between a suspend and its resume. A suspend is therefore a call of
//! the environment that returns what the coroutine is resumed with. `docs/continuations.md` gives the meaning of each
//! intrinsic, and what ordinary code cannot say is a [`Primitive`](crate::machine::Primitive).

mod async_split;
mod asynchronous;
mod called;
mod caller;
mod choices;
mod descriptor;
mod dispatch;
mod draft;
mod dynamic;
mod handover;
mod pair;
mod plain;
mod projection;
mod recompute;
mod retcon;
mod retcon_split;
mod unsplit;
mod write;

use relive_ir::{Continued, Function, MemoryEffects, Module, Name, Op};

pub use caller::CALLER;
pub use choices::{Choice, Lesson};
pub use descriptor::is_resized_by_split;
pub use pair::{Aim, Pair, Restated};
pub use unsplit::is_unsplit;

use crate::machine::{Primitive, calls_intrinsic};
use descriptor::{context_size, descriptor_of};
use write::{Writer, call_of, install, parameters, signature_of};

/// The error says what is not modelled.
pub type Stated<T> = Result<T, String>;

fn refuse<T>(what: impl std::fmt::Display) -> Stated<T> {
    Err(format!("{what} is not modelled"))
}

fn require(holds: bool, otherwise: impl std::fmt::Display) -> Stated<()> {
    match holds {
        true => Ok(()),
        false => refuse(otherwise),
    }
}

/// The name of a restated coroutine, where its own is needed for the calls of it.
const BODY: &str = "coro.body";

/// What a restated coroutine is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rival {
    Unsplit,
    /// A split, through a [caller].
    Split,
    /// Ordinary code, or nothing.
    Plain,
}

/// How much of the semantics is written out.
#[derive(Clone, Copy)]
struct Manner {
    aim: Aim,
    rival: Rival,
    /// Some of the code depends on the thread.
    minds_threads: bool,
}

impl Manner {
    /// For a coroutine that the interpreted code calls, and resumes on its own thread.
    const CALLED: Manner = Manner {
        aim: Aim::Refutation,
        rival: Rival::Plain,
        minds_threads: false,
    };

    /// Whether the environment is held to the protocol. Without that it may do more, and the code is easier to align.
    fn is_strict(self) -> bool {
        self.aim == Aim::Refutation
    }

    /// Whether an intrinsic that does nothing is an event all the same, so that nothing can move across it.
    fn marks_places(self) -> bool {
        self.aim == Aim::Proof && self.rival == Rival::Unsplit
    }
}

/// A function, and the module that it is in.
#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub module: Module,
    pub name: Name,
}

/// Whether there may be anything to restate. This does not look at the whole module.
pub fn may_apply(module: &Module, function: &Function) -> bool {
    Continued::telltales()
        .chain([plain::FRAME_RECORD])
        .any(|it| module.function(it).is_some())
        || plain::has_error_slot(function)
}

/// `function` as it is run by itself, if that differs from how it is written.
pub fn alone(module: &Module, function: &Function) -> Stated<Option<Side>> {
    match may_apply(module, function) {
        true => Pair::new([(module, function); 2]).map_or(Ok(None), |it| it?.alone().map(Some)),
        false => Ok(None),
    }
}

/// The same, with the unsplit coroutines that it calls made ready for the interpreter.
pub fn with_callees(module: &Module, function: &Function) -> Stated<Option<Side>> {
    let Some(mut side) = alone(module, function)? else {
        return Ok(None);
    };
    let before = side.module.clone();
    let reached = before.reachable(&side.name).into_iter();
    for callee in reached
        .filter_map(|it| before.function(it))
        .filter(|it| is_unsplit(it))
    {
        // One that cannot be is refused if it is called.
        called::lower(&mut side.module, callee).ok();
    }
    Ok(Some(side))
}

/// A body for `function` that may do anything, and that is not run.
fn stand_in(function: &Function) -> Function {
    let mut body = signature_of(function, &function.name);
    body.linkage = function.linkage;
    let mut writer = Writer::begin(&mut body);
    writer.primitive(Primitive::Elsewhere, []);
    let (name, args) = (
        format!("coro.elsewhere.{}", function.name),
        parameters(writer.function),
    );
    let value = writer.call("result", call_of(&name, function.return_type.clone(), args));
    writer.effect(Op::Ret { value });
    body
}

/// Puts a [`stand_in`] in the place of a function. The old body stays under another name, for what it does to variables.
fn set_aside(module: &mut Module, name: &str) {
    let Some(mut old) = module.function(name).cloned() else {
        return;
    };
    install(module, stand_in(&old));
    old.name = format!("coro.aside.{name}").as_str().into();
    old.linkage = relive_ir::Linkage::External;
    module.insert_function(old);
}

/// Whether `function` leads to a thread-local variable, or to a call whose result the machine ties to the thread.
fn depends_on_thread(module: &Module, function: &Function) -> bool {
    let is_tied = |call| {
        let MemoryEffects {
            other,
            inaccessiblemem,
            ..
        } = module.stated_effects(call);
        !calls_intrinsic(call) && !other.writes() && !inaccessiblemem.writes()
    };
    module.reachable(&function.name).into_iter().any(|name| {
        module
            .global(name)
            .is_some_and(|it| it.thread_local.is_some())
            || module
                .alias(name)
                .is_some_and(|it| it.thread_local.is_some())
            || module
                .function(name)
                .is_some_and(|it| it.calls().any(is_tied))
    })
}
