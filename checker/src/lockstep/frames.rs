//! What the source takes from the target about coroutine frames.

use relive_ir::{Attribute, Call, Coro, Function, Instruction, Module, Name, Op, Value};
use relive_spec::machine::Program;
use rustc_hash::FxHashSet;

use super::bodies::{named_globals, reachable, with_callees};
use super::stage::Claim;

pub(crate) fn calls_of(
    function: &Function,
    intrinsic: Coro,
) -> impl Iterator<Item = (&Instruction, &Call)> {
    let calls = function
        .instructions()
        .filter(move |it| it.op.is_coro(intrinsic));
    calls.filter_map(|instruction| Some((instruction, instruction.op.as_call()?)))
}

/// The table of clones that a `coro.id` names once its coroutine is split.
pub(crate) fn clones_table(id: &Call) -> Option<&Name> {
    let mut table = None;
    id.args.get(3)?.operand.walk(&mut |part| {
        table = table.or(if let Value::Global(name) = &part.value {
            Some(name)
        } else {
            None
        })
    });
    table
}

pub(crate) fn is_unsplit(function: &Function) -> bool {
    calls_of(function, Coro::Id).any(|(_, id)| clones_table(id).is_none())
        || calls_of(function, Coro::Suspend).next().is_some()
}

/// The size that a resume function says its frame has.
fn declared_frame_size(module: &Module, name: &Name) -> Option<u64> {
    match module
        .function(name)?
        .params
        .first()?
        .attrs
        .named("dereferenceable")?
    {
        Attribute::Dereferenceable(size) => Some(*size),
        _ => None,
    }
}

impl<'a> Claim<'a> {
    /// The source takes the size of each frame from the target, and whether it is allocated at all.
    pub(crate) fn take_frames(
        self,
        own: &'a Function,
        other: &'a Function,
        source: &mut Program<'a>,
    ) {
        let has_new_alloca = other.allocas().count() > own.allocas().count();
        if is_unsplit(own) && !is_unsplit(other) {
            let declared = named_globals(other).into_iter().find_map(|name| {
                declared_frame_size(self.target.module, name)
                    .filter(|_| self.source.module.function(name).is_none())
            });
            source.frame_sizes.extend(
                requested_size(own, other)
                    .or(declared)
                    .map(|size| (own.name.clone(), size)),
            );
            let keeps_begin = calls_of(other, Coro::Begin).next().is_some();
            if has_new_alloca
                && !keeps_begin
                && declared.is_none()
                && calls_of(own, Coro::Alloc).next().is_some()
            {
                source.elided.insert(own.name.clone());
            }
        }
        let begun = |function: &'a Function| {
            let tokens: Vec<_> = calls_of(function, Coro::Begin)
                .filter_map(|(_, begin)| begin.args.first()?.operand.as_local())
                .collect();
            let ids = calls_of(function, Coro::Id)
                .filter(|(id, _)| id.result.is_some_and(|token| tokens.contains(&token)));
            ids.filter_map(|(_, id)| clones_table(id).and(id.args.get(2)?.operand.as_global()))
                .collect::<Vec<_>>()
        };
        let is_elided = |coroutine: &&Name| has_new_alloca && !begun(other).contains(coroutine);
        source
            .elided
            .extend(begun(own).into_iter().filter(is_elided).cloned());
    }

    /// The constants that the target has in place of the source's `coro.noop`: new frames whose two
    /// entries are one function that returns at once, and that no code names.
    pub(crate) fn noop_frames(self, own: &[&'a Function]) -> FxHashSet<Name> {
        if !own
            .iter()
            .any(|it| calls_of(it, Coro::Noop).next().is_some())
        {
            return FxHashSet::default();
        }
        let module = self.target.module;
        let old = reachable(self.source.module, self.source.function);
        let code = with_callees(module, self.target.function);
        let is_idle_entry = |name: &Name| {
            let function = module.function(name);
            let body = function
                .into_iter()
                .flat_map(Function::instructions)
                .map(|it| &it.op);
            body.eq([&Op::Ret { value: None }])
                && function.is_some_and(|it| it.calling_convention.as_deref() == Some("fastcc"))
                && code.iter().all(|user| !named_globals(user).contains(&name))
        };
        let is_noop_frame = |name: &&Name| {
            let constant = module.global(name).filter(|global| global.constant);
            let entries = constant.and_then(|global| Some(&global.initializer.as_ref()?.value));
            let Some(Value::Aggregate(entries)) = entries.filter(|_| !old.contains(name)) else {
                return false;
            };
            matches!(&entries[..], [resume, destroy] if resume == destroy && resume.as_global().is_some_and(is_idle_entry))
        };
        let new = reachable(module, self.target.function).into_iter();
        new.filter(is_noop_frame).cloned().collect()
    }

    /// The names on either side of a coroutine that the target calls `name`.
    pub(crate) fn both_names(self, name: &Name) -> [Name; 2] {
        let is_subject = *name == self.target.function.name;
        [
            if is_subject {
                &self.source.function.name
            } else {
                name
            },
            name,
        ]
        .map(Name::clone)
    }
}

/// The constant that the target passes where the source passes `coro.size`.
fn requested_size(own: &Function, other: &Function) -> Option<u64> {
    let sizes: Vec<_> = calls_of(own, Coro::Size)
        .filter_map(|(size, _)| size.result)
        .collect();
    let [own, other] = [own, other].map(|it| Vec::from_iter(it.calls()));
    own.iter().enumerate().find_map(|(at, call)| {
        let position = call.args.iter().position(|argument| {
            argument
                .operand
                .as_local()
                .is_some_and(|local| sizes.contains(&local))
        })?;
        let rank = own[..at]
            .iter()
            .filter(|earlier| earlier.callee_name() == call.callee_name())
            .count();
        let theirs = other
            .iter()
            .filter(|theirs| theirs.callee_name() == call.callee_name())
            .nth(rank)?;
        theirs
            .args
            .get(position)?
            .operand
            .as_int()
            .map(|size| size as u64)
    })
}
