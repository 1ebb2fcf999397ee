//! Which callees a proof may leave unopened.

use std::cell::{OnceCell, RefCell};

use relive_ir::{Attributes, Call, Coro, Function, Intrinsic, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::prologue;
use crate::lockstep::Claim;
use crate::lockstep::bodies::{
    asks_about_objects, calls_in, marks_foreign_objects, reachable, with_callees,
};
use crate::lockstep::frames::is_unsplit;

/// Whether a call with these attributes is no event. The environment then gives the same answer each
/// time, which a body need not.
fn only_reads(attrs: &Attributes) -> bool {
    let effects = attrs.memory_effects();
    !effects.other_or_errno().writes() && !effects.inaccessiblemem.writes()
}

/// Whether two modules define a variable or an alias alike.
fn same_data(modules: [&Module; 2], name: &Name) -> bool {
    let [own, other] = modules.map(|module| {
        let variable = module.global(name).map(|it| {
            let storage = (
                it.linkage,
                it.thread_local.is_some(),
                module.alloc_size(&it.ty),
            );
            (
                it.constant,
                &it.initializer,
                it.externally_initialized,
                storage,
            )
        });
        let alias = module
            .alias(name)
            .map(|it| (&it.target, it.linkage, it.is_ifunc));
        (variable, alias)
    });
    own == other
}

/// The callees that a claim leaves as they are, worked out as they are asked about.
pub(crate) struct Unchanged<'a> {
    claim: Claim<'a>,
    callees: RefCell<FxHashMap<Name, bool>>,
    symbols: RefCell<FxHashMap<Name, bool>>,
    has_changed_body: OnceCell<bool>,
    only_read: OnceCell<FxHashSet<&'a Name>>,
    frame_suppliers: OnceCell<FxHashSet<&'a Name>>,
}

fn remembered(
    answers: &RefCell<FxHashMap<Name, bool>>,
    name: &Name,
    answer: impl FnOnce() -> bool,
) -> bool {
    *answers
        .borrow_mut()
        .entry(name.clone())
        .or_insert_with(answer)
}

impl<'a> Unchanged<'a> {
    pub(crate) fn new(claim: Claim<'a>) -> Self {
        Unchanged {
            claim,
            callees: RefCell::default(),
            symbols: RefCell::default(),
            has_changed_body: OnceCell::new(),
            only_read: OnceCell::new(),
            frame_suppliers: OnceCell::new(),
        }
    }

    /// **[kernel.unopened]** The environment can stand for a callee that is the same on both sides, down
    /// to all that it uses, since it then does the same to equal states. Each call of it must be an
    /// event, and it must not mark its callers' objects or ask where they end, which the environment
    /// cannot. What else only a body can do is allowed for at each call.
    pub(crate) fn contains(&self, name: &Name) -> bool {
        let module = self.claim.source.module;
        let stays = |name: &Name| {
            let minds_objects = |it| marks_foreign_objects(it) || asks_about_objects(it);
            self.is_same(name) && !module.function(name).is_some_and(minds_objects)
        };
        let is_unchanged = |body: &Function| {
            !body.is_declaration()
                && !only_reads(&body.attrs)
                && !self.only_read().contains(name)
                && !self.frame_suppliers().contains(name)
                && !self.may_call_changed(body)
                && reachable(module, body).into_iter().chain([name]).all(stays)
        };
        remembered(&self.callees, name, || {
            module.function(name).is_some_and(is_unchanged)
        })
    }

    fn is_same(&self, name: &Name) -> bool {
        let Claim { source, target } = self.claim;
        let modules = [source.module, target.module];
        remembered(&self.symbols, name, || {
            match modules.map(|it| it.function(name)) {
                _ if std::ptr::eq(source.module, target.module) => true,
                // A recursive call is covered by the induction hypothesis.
                _ if *name == source.function.name && *name == target.function.name => true,
                [Some(_), Some(_)] => source.module.has_same(target.module, name),
                [None, None] => same_data(modules, name),
                _ => false,
            }
        })
    }

    /// The callees of which some call is no event.
    fn only_read(&self) -> &FxHashSet<&'a Name> {
        self.only_read.get_or_init(|| {
            let calls = calls_in(&self.claim.source.module.definitions().collect::<Vec<_>>());
            let reading = calls.into_iter().filter(|call| only_reads(&call.attrs));
            reading.filter_map(Call::callee_name).collect()
        })
    }

    /// The environment is taken to supply a frame full of undef. One of these bodies may leave poison
    /// instead, for a local to start with once its coroutine is split.
    fn frame_suppliers(&self) -> &FxHashSet<&'a Name> {
        self.frame_suppliers.get_or_init(|| {
            let Claim { source, target } = self.claim;
            let is_split = |own: &&Function| {
                let other = match own.name == source.function.name {
                    true => Some(target.function),
                    false => target.module.function(&own.name),
                };
                is_unsplit(own) && !other.is_some_and(is_unsplit)
            };
            let coroutines = with_callees(source.module, source.function)
                .into_iter()
                .filter(is_split);
            let run = coroutines.flat_map(|it| prologue::of(source.module, it));
            run.map(|(function, _)| &function.name).collect()
        })
    }

    /// A pointer that an unchanged body calls may lead to a changed one.
    fn may_call_changed(&self, body: &Function) -> bool {
        let source = self.claim.source;
        let has_changed_body = self.has_changed_body.get_or_init(|| {
            let has_body = |name: &Name| {
                source
                    .module
                    .function(name)
                    .is_some_and(|it| !it.is_declaration())
            };
            let mut named = reachable(source.module, source.function).into_iter();
            named.any(|name| has_body(name) && !self.is_same(name))
        });
        let is_indirect = |call: &&Call| {
            let resumes = matches!(
                Intrinsic::called_by(call),
                Some(Intrinsic::Coro(Coro::Resume | Coro::Destroy))
            );
            resumes || call.callee_name().is_none()
        };
        *has_changed_body
            && calls_in(&with_callees(source.module, body))
                .iter()
                .any(is_indirect)
    }
}
