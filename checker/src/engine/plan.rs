//! Setting the two programs up.

use itertools::Itertools;
use relive_ir::{Attribute, CastOp, HeapOperation, Instruction, Linkage, MemoryEffects, Name, Op};
use relive_spec::machine::{Coro, Fidelity, Global, Passing, Program, Side, World};
use relive_spec::model::Model;
use rustc_hash::FxHashSet;

use super::Stage;
use super::bodies::{calls_in, heap_operations, marks_foreign_objects, named_globals, reachable};
use super::frames::{calls_of, clones_table, is_unsplit};
use crate::Subject;

/// A counterexample's pointers from outside may point to the first this many global variables.
const MAX_COMMON_VARIABLES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub source: Subject<'a>,
    pub target: Subject<'a>,
}

impl<'a> Plan<'a> {
    /// Why the two functions cannot be compared, if they cannot.
    pub(super) fn obstacle(self) -> Option<String> {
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

    pub(super) fn has_unsplit_source(self) -> bool {
        is_unsplit(self.source.function)
    }

    pub(super) fn stage(
        self,
        model: &Model,
        fidelity: Fidelity,
        opaque: &FxHashSet<Name>,
    ) -> Stage<'a> {
        let mut world = World::new(model.clone(), fidelity);
        let mut source = Program::new(self.source.module, self.source.function, Side::Source);
        let mut target = Program::new(self.target.module, self.target.function, Side::Target);
        (source.opaque, target.opaque) = (opaque.clone(), opaque.clone());
        let marks = [self.source, self.target].map(|side| marks_foreign_objects(side.function));
        if fidelity == Fidelity::General && marks == [false; 2] {
            // A recursive call is covered by the induction hypothesis.
            source.opaque.insert(source.subject.name.clone());
            target.opaque.insert(target.subject.name.clone());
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
        let own_calls = calls_in(&own);
        let mut on_heap = own
            .iter()
            .flat_map(|it| heap_operations(self.source.module, it));
        world.source_never_allocates = !on_heap.any(|it| matches!(it, HeapOperation::Allocate(_)));
        drop(on_heap);
        target.noop_frames = self.noop_frames(&own);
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
        if fidelity == Fidelity::Realistic {
            let variables = own
                .iter()
                .flat_map(|function| named_globals(function))
                .filter_map(|name| {
                    self.target
                        .module
                        .global(name)
                        .and(self.source.module.global(name))
                });
            for variable in variables.filter(|variable| {
                !variable.constant
                    && variable.thread_local.is_none()
                    && !matches!(variable.linkage, Linkage::Internal | Linkage::Private)
            }) {
                if world.common_variables < MAX_COMMON_VARIABLES {
                    world.common_variables = world.common_variables.max(
                        world.declare(&variable.name, || Global::of(self.source.module, variable)),
                    );
                }
            }
        }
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
            world,
            source,
            target,
            notes: Default::default(),
        }
    }
}
