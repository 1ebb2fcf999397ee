//! Whether an endless run is undefined, by `willreturn`, `mustprogress` or `llvm.loop.mustprogress`.

use std::rc::Rc;

use petgraph::algo::has_path_connecting;
use relive_ir::world::{Opaque, Promise};
use relive_ir::{Attribute, BlockId, Cfg, Module};
use relive_spec::machine::{Code, Pc, State};

/// A call in progress, without its values.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub code: Rc<Code<'a>>,
    pub pc: Pc,
}

impl<'a> Site<'a> {
    /// The outermost first.
    pub(super) fn stack_of(state: &State<'a>) -> Vec<Site<'a>> {
        let site = |frame: &relive_spec::machine::Frame<'a>| Site {
            code: frame.code.clone(),
            pc: frame.pc,
        };
        state.frames().map(site).collect()
    }

    fn function_has(&self, attribute: &Attribute) -> bool {
        self.code.function.attrs.has(attribute)
    }

    fn call_has(&self, attribute: &Attribute) -> bool {
        let call = self.code.at(self.pc).op.as_call();
        call.is_some_and(|it| it.attrs.has(attribute))
    }
}

/// What an endless run does that may count as progress, the strongest last.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    #[default]
    None,
    /// It calls the environment, which may or may not do something that can be seen.
    UpToCallees,
    /// It does something on which the LangRef and the passes may not agree.
    Unclear,
    Sure,
}

/// What the environment's functions do when an endless run calls them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callees {
    Idle,
    Interact,
}

/// What is asked of an endless run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    None,
    /// It can be read either way, so neither side is held to it.
    Unclear,
    WillReturn,
    MustProgress,
    LoopMustProgress,
}

impl Duty {
    /// The duty of a run that keeps coming back to the loop head at the top of `stack`, and to none
    /// further out. A caller's `mustprogress` does not pass to it.
    pub(super) fn of_loop(module: &Module, stack: &[Site<'_>]) -> Duty {
        let [callers @ .., home] = stack else {
            return Duty::Unclear;
        };
        if must_return(stack) {
            Duty::WillReturn
        } else if home.function_has(&Attribute::MustProgress) {
            Duty::MustProgress
        } else if (callers.last()).is_some_and(|it| it.call_has(&Attribute::MustProgress)) {
            Duty::Unclear
        } else {
            by_metadata(module, &home.code, home.pc.block)
        }
    }

    /// The duty of a run that repeats the calls from `stack[first]` on. One that lacks `mustprogress`
    /// and never returns excuses the others.
    pub(super) fn of_recursion(stack: &[Site<'_>], first: usize) -> Duty {
        let mut cycle = stack[first..].iter();
        if must_return(stack) {
            Duty::WillReturn
        } else if cycle.all(|it| it.function_has(&Attribute::MustProgress)) {
            Duty::MustProgress
        } else if stack.iter().any(|it| it.call_has(&Attribute::MustProgress)) {
            Duty::Unclear
        } else {
            Duty::None
        }
    }

    /// What is left unmet by a run with this much progress.
    pub(super) fn unmet(self, progress: Progress, callees: Callees) -> Duty {
        match (self, progress, callees) {
            (Duty::None | Duty::WillReturn, ..) => self,
            (_, Progress::Sure, _) | (_, Progress::UpToCallees, Callees::Interact) => Duty::None,
            (_, Progress::Unclear, _) => Duty::Unclear,
            (_, Progress::None | Progress::UpToCallees, _) => self,
        }
    }

    /// The promise that it comes from, if it is clear that there is one.
    pub(super) fn promise(self) -> Option<&'static str> {
        match self {
            Duty::None | Duty::Unclear => None,
            Duty::WillReturn => Some("willreturn"),
            Duty::MustProgress => Some("mustprogress"),
            Duty::LoopMustProgress => Some("llvm.loop.mustprogress"),
        }
    }
}

fn must_return(stack: &[Site<'_>]) -> bool {
    let mut callers = stack.iter().rev().skip(1);
    (stack.iter()).any(|it| it.function_has(&Attribute::WillReturn))
        || callers.any(|it| it.call_has(&Attribute::WillReturn))
}

/// LLVM reads the metadata of a natural loop only if all its latches have the same. It also takes a
/// marked loop to end with all the loops inside it, which the LangRef does not say.
fn by_metadata(module: &Module, code: &Code<'_>, head: BlockId) -> Duty {
    let (function, cfg) = (code.function, Cfg::new(code.function));
    let dominators = cfg.dominators();
    let is_marked = |latch: BlockId| {
        let marks = module.marks(function[latch].terminator());
        (marks.iter()).any(|it| it.opaque() == Some(Opaque::Promise(Promise::MustProgress)))
    };
    let latches = |head| {
        let is_latch = move |&it: &BlockId| code.is_back_edge(it, head);
        let reachable = |&it: &BlockId| dominators.is_reachable(it);
        Vec::from_iter(cfg.predecessors(head).filter(is_latch).filter(reachable))
    };
    let own = latches(head);
    let id = |latch: BlockId| function[latch].terminator().attachment("llvm.loop");
    let is_bound =
        |&it: &BlockId| is_marked(it) && id(it) == id(own[0]) && dominators.dominates(head, it);
    if !own.is_empty() && own.iter().all(is_bound) {
        return Duty::LoopMustProgress;
    }
    let is_ahead = |it| has_path_connecting(cfg.graph(), Cfg::node(head), Cfg::node(it), None);
    let outer = function
        .block_ids()
        .filter(|&it| code.is_back_edge(head, it));
    match outer
        .flat_map(latches)
        .any(|it| is_marked(it) && is_ahead(it))
    {
        true => Duty::Unclear,
        false => Duty::None,
    }
}
