//! What is claimed, and setting the two programs up to run it.

mod executed;
mod null;
mod symbols;

use itertools::Itertools;
use relive_ir::{
    Attribute, CastOp, Coro, Derivation, Function, HeapOperation, Instruction, MemoryEffects, Name,
    Op,
};
use relive_spec::machine::{Circumstance, Global, Passing, Program, World};
use relive_spec::model::Model;
use rustc_hash::FxHashSet;

use self::symbols::Change;
use super::bodies::{
    calls_in, heap_operations, marks_foreign_objects, named_globals, reachable, with_callees,
};
use super::frames::{calls_of, clones_table, is_unsplit};
use super::notes::Notes;
use crate::setting::{Fidelity, Setting};
use crate::{Subject, audit};

/// A counterexample's pointers from outside may point to the first this many global variables.
const MAX_COMMON_VARIABLES: usize = 8;

/// That the target refines the source.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub source: Subject<'a>,
    pub target: Subject<'a>,
}

/// The two programs, in the world that they share.
pub(crate) struct Stage<'a> {
    pub claim: Claim<'a>,
    pub world: World,
    pub source: Program<'a>,
    pub target: Program<'a>,
    pub setting: Setting,
    pub notes: Notes,
}

impl<'a> Stage<'a> {
    /// The bodies that the source and the target have run, the subject first.
    pub(crate) fn functions_run(&self) -> [Vec<&'a Function>; 2] {
        [&self.source, &self.target].map(|program| {
            let codes = program.functions_run();
            codes.iter().map(|code| code.function).collect()
        })
    }

    /// What the audit says of those bodies.
    pub(crate) fn audit(&self, seen: audit::Seen<'_>) -> audit::Review {
        executed::audit(self, seen)
    }

    /// Sets a search in this circumstance.
    pub(crate) fn suppose(&mut self, circumstance: Circumstance) {
        // The variables that it may point to come first among the globals.
        let has_room = self.world.globals.borrow().len() == self.world.common_variables;
        if circumstance == Circumstance::KeepsAddresses && has_room {
            let Subject { module, function } = self.claim.source;
            let own = with_callees(module, function);
            // It has the first thread's copy.
            self.claim
                .share_variables(&mut self.world, &own, |it| it.thread_local.is_some());
        }
        self.world.circumstance = circumstance;
    }

    /// Lets the environment do what the target's promises rule out, such as pass a second pointer to
    /// the memory behind a `noalias` parameter.
    pub(crate) fn test_promises(&mut self) {
        self.world.tests_promises = true;
        self.world.noalias_parameters.clear();
    }

    /// Has the callers of these coroutines, by their names in the target, elide their frames.
    pub(crate) fn elide(&mut self, coroutines: &[Name]) {
        let claim = self.claim;
        for program in [&mut self.source, &mut self.target] {
            let names = coroutines.iter().flat_map(|it| claim.both_names(it));
            program.elided_by_caller = names.collect();
        }
    }
}

impl<'a> Claim<'a> {
    /// Names a symbol that either side leads to, and that could not be read.
    pub(crate) fn unread_symbol(self) -> Option<String> {
        let mut sides = [self.source, self.target].into_iter();
        sides.find_map(|Subject { module, function }| {
            let names = module
                .has_unread_symbols()
                .then(|| reachable(module, function))?;
            let others = names.into_iter().filter_map(|it| module.function(it));
            [function].into_iter().chain(others).find_map(|it| {
                let (name, line, why) = (&it.name, it.line, it.why_unread()?);
                Some(format!("@{name} is not read, at line {line}: {why}"))
            })
        })
    }

    /// Why the two functions cannot be compared, if they cannot.
    pub(crate) fn obstacle(self) -> Option<String> {
        let [own, other] = [self.source, self.target].map(|it| Passing::of(it.module, it.function));
        if own != other {
            return Some(
                "the two functions have different types, or pass their values differently".into(),
            );
        }
        let splits_back = is_unsplit(self.target.function)
            && calls_of(self.source.function, Coro::Id).any(|(_, id)| clones_table(id).is_some())
            && !is_unsplit(self.source.function);
        splits_back
            .then(|| "comparing a split source with an unsplit target is not modelled".into())
    }

    /// Whether the target is a switched-resume coroutine once it has been split.
    pub(crate) fn is_split(self) -> bool {
        let mut ids = calls_of(self.target.function, Coro::Id);
        self.has_unsplit_source()
            && !is_unsplit(self.target.function)
            && ids.any(|(_, id)| clones_table(id).is_some())
    }

    pub(crate) fn has_unsplit_source(self) -> bool {
        is_unsplit(self.source.function)
    }

    /// Lets pointers from outside lead to the variables of this sort that the source's functions name.
    fn share_variables(
        self,
        world: &mut World,
        own: &[&Function],
        is_of_sort: fn(&relive_ir::Global) -> bool,
    ) {
        let named = own.iter().flat_map(|function| named_globals(function));
        let in_both = named.filter(|name| self.target.module.global(name).is_some());
        for variable in in_both.filter_map(|name| self.source.module.global(name)) {
            let is_open = !variable.constant && !variable.linkage.is_local();
            if is_open && is_of_sort(variable) && world.common_variables < MAX_COMMON_VARIABLES {
                let number =
                    world.declare(&variable.name, || Global::of(self.source.module, variable));
                world.common_variables = world.common_variables.max(number);
            }
        }
    }

    pub(crate) fn stage(
        self,
        model: &Model,
        fidelity: Fidelity,
        opaque: &FxHashSet<Name>,
    ) -> Stage<'a> {
        let mut world = fidelity.world(model, self.source.module);
        world.lowering = world.lowering.or_else(|| self.lowering());
        let mut source = Program::new(self.source.module, self.source.function);
        let mut target = Program::new(self.target.module, self.target.function);
        let mut setting = Setting::new(fidelity);
        setting.unopened = [opaque.clone(), opaque.clone()];
        let marks = [self.source, self.target].map(|side| marks_foreign_objects(side.function));
        if fidelity.is_general() && marks == [false; 2] {
            // A recursive call is covered by the induction hypothesis.
            for (unopened, program) in setting.unopened.iter_mut().zip([&source, &target]) {
                unopened.insert(program.subject.name.clone());
            }
        }
        source.code(source.subject);
        target.code(target.subject);
        let used = |subject: Subject<'a>| {
            let bodies = reachable(subject.module, subject.function)
                .into_iter()
                .filter(|name| !opaque.contains(*name))
                .filter_map(|name| subject.module.function(name));
            [subject.function]
                .into_iter()
                .chain(bodies)
                .collect::<Vec<_>>()
        };
        let (own, other) = (used(self.source), used(self.target));
        setting.thinned_allocators =
            crate::setting::thinned_allocators([(source.module, &own), (target.module, &other)]);
        let casts = |instruction: &Instruction| {
            matches!(
                instruction.op,
                Op::Cast {
                    op: CastOp::IntToPtr,
                    ..
                }
            )
        };
        world.has_inttoptr = own
            .iter()
            .chain(&other)
            .flat_map(|function| function.instructions())
            .any(casts);
        let strays = |op: &Op| {
            let is_free = matches!(op, Op::GetElementPtr { flags, .. } if !flags.inbounds);
            is_free && op.derivation() == Some(Derivation::Offset)
        };
        let all = with_callees(self.target.module, self.target.function);
        setting.steps_out_of_bounds = all.iter().any(|it| it.ops().any(strays));
        let own_calls = calls_in(&own);
        let mut on_heap = own
            .iter()
            .flat_map(|it| heap_operations(self.source.module, it));
        setting.source_never_allocates =
            !on_heap.any(|it| matches!(it, HeapOperation::Allocate(_)));
        drop(on_heap);
        target.noop_frames = self.noop_frames(&own, world.entry_convention().unwrap_or_default());
        let rules_out_undef = |attribute: &Attribute| {
            matches!(attribute, Attribute::NoUndef | Attribute::ByVal(_))
                || attribute.implies_dereferenceable()
        };
        let params = self.source.function.params.iter();
        world.noundef_parameters = params
            .positions(|it| it.attrs.iter().any(rules_out_undef))
            .collect();
        let blind = own_calls.iter().filter(|call| {
            call.attrs.memory_effects() == MemoryEffects::NONE
                && !call.attrs.has(&Attribute::CoroReadNone)
        });
        world.thread_blind = blind
            .filter_map(|call| call.callee_name().cloned())
            .collect();
        let parameters = self.source.function.params.iter().enumerate();
        world.noalias_parameters = parameters
            .filter(|(_, param)| {
                param.ty.is_ptr()
                    && param.attrs.has(&Attribute::NoAlias)
                    && param.attrs.named("byval").is_none()
            })
            .map(|(index, _)| index)
            .collect();
        if fidelity.is_general() {
            world.circumstance = match null::can_be_run(self.target.module, &own, &other) {
                true => Circumstance::MemoryAtNull,
                false => self.merges_of_source(&own, &other),
            };
        } else {
            self.share_variables(&mut world, &own, |it| it.thread_local.is_none());
            // The target runs first, and must not have the say on what other code may write.
            for name in reachable(self.source.module, self.source.function) {
                if let (Some(Change::Frozen), Some(variable)) =
                    (self.visible_change(name), self.source.module.global(name))
                {
                    world.declare(name, || Global::of(self.source.module, variable));
                }
            }
        }
        self.declare_settled(&world, &[&own[..], &other].concat());
        for function in own {
            let counterpart = if std::ptr::eq(function, self.source.function) {
                Some(self.target.function)
            } else {
                self.target.module.function(&function.name)
            };
            counterpart
                .into_iter()
                .for_each(|counterpart| self.take_frames(function, counterpart, &mut source));
        }
        Stage {
            claim: self,
            world,
            source,
            target,
            setting,
            notes: Default::default(),
        }
    }
}
