//! The code that runs on each side, and how the two correspond.

use indexmap::IndexSet;
use relive_ir::{
    Attributes, Block, Call, Coro, Function, HeapOperation, Instruction, Intrinsic, Module, Name,
    Op,
};

use super::infer::Body;
use super::{Replayed, Seen};
use crate::Subject;

/// The code that runs on one side.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub(super) module: &'a Module,
    pub(super) subject: &'a Function,
    pub(super) run: &'a [&'a Function],
    /// What [`addressed`] gives for `run`.
    pub(super) addressed: &'a [&'a Name],
    /// If it is known, no other code has a bearing on the verdict.
    replayed: Option<&'a Replayed>,
}

/// Who carries out a call.
pub(super) enum Performer<'a> {
    /// The machine, by a rule of its own.
    Intrinsic,
    /// The machine, as an allocation or a deallocation.
    Heap(HeapOperation),
    /// One of these bodies or, if the call is indirect, the environment.
    Body(Vec<&'a Function>),
    Environment,
}

impl<'a> Side<'a> {
    pub(super) fn new(
        subject: Subject<'a>,
        run: &'a [&'a Function],
        addressed: &'a [&'a Name],
        replayed: Option<&'a Replayed>,
    ) -> Self {
        Side {
            module: subject.module,
            subject: subject.function,
            run,
            addressed,
            replayed,
        }
    }

    pub(super) fn is_subject(self, function: &Function) -> bool {
        function.name == self.subject.name
    }

    pub(super) fn executed(self, name: &str) -> Option<&'a Function> {
        self.run.iter().copied().find(|f| f.name == name)
    }

    pub(super) fn body(self, function: &'a Function) -> Body<'a> {
        Body::new(self.module, function)
    }

    /// Each instruction, with the function that holds it.
    pub(super) fn instructions(self) -> impl Iterator<Item = (&'a Function, &'a Instruction)> {
        let counts = move |it: &&Block| self.replayed.is_none_or(|all| all.has_run(it));
        let of = move |&function: &&'a Function| {
            let blocks = function.blocks.iter().filter(counts);
            blocks.flat_map(move |it| it.instructions.iter().map(move |i| (function, i)))
        };
        self.run.iter().flat_map(of)
    }

    /// Each call, with the function that makes it.
    pub(super) fn calls(self) -> impl Iterator<Item = (&'a Function, &'a Call)> {
        self.instructions()
            .filter_map(|(function, instruction)| Some((function, instruction.op.as_call()?)))
    }

    /// The function that `call` names.
    pub(super) fn callee(self, call: &Call) -> Option<&'a Function> {
        self.module.named_by(call)
    }

    pub(super) fn performer(self, caller: &Function, call: &Call) -> Performer<'a> {
        let bodies: Vec<_> = match self.callee(call) {
            Some(callee) if Intrinsic::is_reserved(&callee.name) => return Performer::Intrinsic,
            Some(callee) => self.executed(&callee.name).into_iter().collect(),
            None => {
                let fits = |f: &&Function| {
                    f.params.len() == call.args.len()
                        && self.hands_out(f)
                        && !self.only_awaits_with(f)
                };
                self.run.iter().copied().filter(fits).collect()
            }
        };
        match self.module.heap_operation(caller, call) {
            _ if !bodies.is_empty() => Performer::Body(bodies),
            Some(operation) => Performer::Heap(operation),
            None => Performer::Environment,
        }
    }

    /// Whether the run may enter `function` by anything but a call that names it.
    pub(super) fn hands_out(self, function: &Function) -> bool {
        let is_called = || {
            self.calls()
                .any(|(_, call)| call.callee_name() == Some(&function.name))
        };
        self.addressed.contains(&&function.name) || !(self.is_subject(function) || is_called())
    }

    /// Whether the run enters `function` only by calls that name it, and each of those passes `test`.
    pub(super) fn holds_of_each_call(
        self,
        function: &Function,
        test: impl Fn(&'a Function, &'a Call) -> bool,
    ) -> bool {
        let mut calls = (self.calls()).filter(|(_, it)| it.callee_name() == Some(&function.name));
        !self.hands_out(function) && calls.all(|(caller, call)| test(caller, call))
    }

    /// Whether nothing but `coro.await.suspend` is given the address of `function`.
    fn only_awaits_with(self, function: &Function) -> bool {
        let awaits = |op: &Op| {
            matches!(
                op.intrinsic(),
                Some(Intrinsic::Coro(Coro::AwaitSuspend { .. }))
            )
        };
        let ops = || self.run.iter().flat_map(|it| it.ops());
        let is_wrapper = |op: &Op| {
            let wrapper = op.as_call().and_then(|it| it.arg(2)?.as_global());
            awaits(op) && wrapper == Some(&function.name)
        };
        let others =
            ops().flat_map(|op| op.operands().take(if awaits(op) { 3 } else { usize::MAX }));
        function.linkage.is_local()
            && ops().any(is_wrapper)
            && !close_over(self.module, others).contains(&&function.name)
    }

    /// The executed functions, and the definitions that they may come to call.
    pub(super) fn definitions_called(self) -> Vec<&'a Function> {
        let mut found = self.run.to_vec();
        let mut seen: rustc_hash::FxHashSet<_> = found.iter().map(|f| &f.name).collect();
        let mut next = 0;
        while let Some(function) = found.get(next) {
            next += 1;
            let callees = function.calls().filter_map(|call| self.callee(call));
            found.extend(callees.filter(|f| !f.is_declaration() && seen.insert(&f.name)));
        }
        found
    }

    /// The symbols that the executed functions use, and those that unopened callees may use for them.
    pub(super) fn used(self) -> Vec<&'a Name> {
        let called = self.definitions_called();
        let mut unopened_calls = called[self.run.len()..].iter().flat_map(|it| it.calls());
        match unopened_calls.any(|call| self.callee(call).is_none()) {
            true => Vec::from_iter(self.module.reachable(&self.subject.name)),
            false => close_over(self.module, called.iter().flat_map(|it| it.operands())),
        }
    }

    /// The calls that name what `call` does, or that are indirect as it is.
    pub(super) fn calls_like<'c>(
        self,
        call: &'c Call,
    ) -> impl Iterator<Item = (&'a Function, &'a Call)> + use<'a, 'c> {
        self.calls()
            .filter(|(_, it)| it.callee_name() == call.callee_name())
    }

    /// The symbols that the executed functions name, and those that initializers and aliases lead to.
    pub(super) fn mentioned(self) -> Vec<&'a Name> {
        close_over(self.module, self.run.iter().flat_map(|it| it.operands()))
    }
}

/// The symbols whose addresses the code has: not those that it only calls, or only names to `coro.id`.
pub(super) fn addressed<'a>(module: &'a Module, run: &[&'a Function]) -> Vec<&'a Name> {
    let operands = run.iter().flat_map(|it| it.ops()).flat_map(|op| {
        let skipped = match op.as_call() {
            _ if op.is_coro(Coro::Id) => usize::MAX,
            Some(call) => usize::from(
                call.callee_name()
                    .is_some_and(|name| module.alias(name).is_none()),
            ),
            None => 0,
        };
        op.operands().skip(skipped)
    });
    close_over(module, operands)
}

fn close_over<'a>(
    module: &'a Module,
    operands: impl Iterator<Item = &'a relive_ir::Operand>,
) -> Vec<&'a Name> {
    let mut names = IndexSet::<_, rustc_hash::FxBuildHasher>::default();
    operands.for_each(|operand| operand.walk_globals(&mut |name| _ = names.insert(name)));
    let mut next = 0;
    while let Some(name) = names.get_index(next) {
        next += 1;
        if module.function(name).is_none() {
            names.extend(module.mentions(name));
        }
    }
    names.into_iter().collect()
}

#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub(super) source: Side<'a>,
    pub(super) target: Side<'a>,
    /// Both sides run the same operations, so they make the same accesses and calls on every input.
    /// One function's being the same says nothing, since its callers may pass it something else.
    pub(super) is_unchanged: bool,
    pub(super) seen: Seen<'a>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(source: Side<'a>, target: Side<'a>, seen: Seen<'a>) -> Self {
        let mut pair = Pair {
            source,
            target,
            is_unchanged: false,
            seen,
        };
        pair.is_unchanged = pair.all_alike(same_operations) && pair.types_agree();
        pair
    }

    /// Whether the attributes and the metadata of all that runs are the same too.
    pub(super) fn is_identical(self) -> bool {
        let (old, new) = (self.source.module, self.target.module);
        self.is_unchanged && self.all_alike(|a, b| old.fingerprint(a) == new.fingerprint(b))
    }

    /// Whether each function that the target runs is like one that the source runs in its place.
    pub(super) fn all_alike(self, alike: impl Fn(&Function, &Function) -> bool) -> bool {
        self.target.run.iter().all(|new| {
            let old = self.counterpart(new);
            old.is_some_and(|old| self.source.executed(&old.name).is_some() && alike(old, new))
        })
    }

    /// Whether each name that both modules give to a type has one meaning.
    pub(super) fn types_agree(self) -> bool {
        let (old, new) = (&self.source.module.types, &self.target.module.types);
        old.iter()
            .all(|(name, body)| new.get(name).is_none_or(|other| other == body))
    }

    /// The function of the source that stands where this one of the target does.
    pub(super) fn counterpart(self, function: &Function) -> Option<&'a Function> {
        if self.target.is_subject(function) {
            return Some(self.source.subject);
        }
        self.source.module.function(&function.name)
    }

    /// The coroutine of the source that this function was split from.
    pub(super) fn coroutine_of(self, clone: &Function) -> Option<&'a Function> {
        let (ramp, "resume" | "destroy" | "cleanup") = clone.name.rsplit_once('.')? else {
            return None;
        };
        self.counterpart(self.target.module.function(ramp)?)
    }

    /// The call of the source that stands where `call` does, if the code is unchanged.
    pub(super) fn same_call(self, caller: &Function, call: &Call) -> Option<&'a Call> {
        let old = self.counterpart(caller).filter(|_| self.is_unchanged)?;
        old.calls()
            .nth(caller.calls().position(|other| std::ptr::eq(other, call))?)
    }
}

/// Whether two functions differ at most in their attributes, metadata, alignments and tail markers.
pub(super) fn same_operations(a: &Function, b: &Function) -> bool {
    let bare = |op: &Op| {
        let mut op = op.clone();
        if let Op::Load { align, .. } | Op::Store { align, .. } = &mut op {
            *align = None;
        } else if let Some(call) = op.as_call_mut() {
            call.tail = None;
            let arguments = call.args.iter_mut().map(|argument| &mut argument.attrs);
            for list in arguments.chain([&mut call.attrs, &mut call.return_attrs]) {
                *list = Attributes::default();
            }
        }
        op
    };
    let same = |(a, b): (&Instruction, &Instruction)| {
        a.result == b.result && (a.op == b.op || bare(&a.op) == bare(&b.op))
    };
    // `byval` decides which memory the same operations reach.
    let params = |f: &Function| {
        let params = f.params.iter();
        Vec::from_iter(params.map(|it| (it.id, it.ty.clone(), it.attrs.named("byval").is_some())))
    };
    a.instructions().count() == b.instructions().count()
        && a.instructions().zip(b.instructions()).all(same)
        && params(a) == params(b)
}
