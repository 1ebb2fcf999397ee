//! Unordered accesses and strengthened ones, in a proof.
//!
//! An unordered load gives an unknown value, which is another each time in the target. The source may
//! see whatever the target saw there since the two last synchronised, or may see no other thread's write.
//! Which it does is only a matter of finding proofs.

use relive_ir::{Call, Intrinsic, Op};
use relive_spec::machine::{
    Evaluation, Known, Machine, Outcome, Races, SharedAccess, Unknowns, Value, calls_intrinsic,
};
use relive_term::{Part, Role, Symbol, Taint, Term, Unknown, origin};

use super::Side;
use super::general::General;
use super::unopened::Unopened;
use crate::Subject;
use crate::lockstep::bodies::with_callees;

/// The unknown values of unordered loads have indices from here on, clear of those of events.
const FIRST_INDEX: u64 = 1 << 63;

/// What the source may do about races, given all the code of the two sides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Liberties {
    /// The target has more atomic accesses.
    strengthens: bool,
    /// A plain access that races is worse than an unordered one, which the machine does not show. So the
    /// source may do without a racing load only if the target has no plain load to take its place.
    ignores_other_writes: bool,
    /// The same for stores.
    hides_stores: bool,
}

impl Liberties {
    pub(crate) fn of(source: Subject<'_>, target: Subject<'_>) -> Liberties {
        let [own, other] = [source, target].map(|it| with_callees(it.module, it.function));
        let [before, after] = [&own, &other].map(|functions| {
            let ops = functions.iter().flat_map(|it| it.ops());
            ops.filter(|it| it.is_atomic()).count()
        });
        if before + after == 0 {
            return Liberties::default();
        }
        let accesses_itself = |call: &Call| {
            let is_built_in = match target.module.named_by(call) {
                _ if calls_intrinsic(call) => {
                    !Intrinsic::called_by(call).is_some_and(Intrinsic::is_marker)
                }
                Some(callee) => {
                    callee.has_library_prototype()
                        || callee.params.iter().any(|it| it.attrs.is_by_value())
                }
                None => false,
            };
            call.args.iter().any(|it| {
                it.attrs.is_by_value() || (is_built_in && it.operand.ty.scalar().is_ptr())
            })
        };
        let has_none = |is_plain: fn(&Op) -> bool| {
            let mut ops = other.iter().flat_map(|it| it.ops());
            !ops.any(|op| is_plain(op) || op.as_call().is_some_and(accesses_itself))
        };
        Liberties {
            strengthens: after > before,
            ignores_other_writes: has_none(|op| matches!(op, Op::Load { atomic: None, .. })),
            hides_stores: has_none(|op| matches!(op, Op::Store { atomic: None, .. })),
        }
    }
}

/// What the target notes of its accesses, among its evaluations, for the source to follow.
#[derive(Clone, Copy)]
enum Note {
    QuietLoad,
    Load,
    Store,
    StoreOfValue,
}

impl Note {
    fn of(self, operands: &[Term]) -> Term {
        Symbol::new(Unknown::Latest(Part::Undef), self as u64, Role::Any).apply(1, operands)
    }

    fn of_store(access: SharedAccess<'_>) -> Term {
        let value = access.value.scalars().into_iter().map(|it| it.bits);
        Note::StoreOfValue.of(&Vec::from_iter([access.address].into_iter().chain(value)))
    }
}

fn is_expected(machine: &Machine, note: Term) -> bool {
    let mut expected = machine.state.log.expected_evaluations.iter();
    expected.any(|it| it.operation == note)
}

impl Races for Unopened<'_> {
    fn may_strengthen(&self) -> bool {
        self.0.side == Side::Source && self.0.setting.liberties.strengthens
    }

    fn strengthens(&self, machine: &Machine, address: Term, writes: bool) -> bool {
        let is_loaded = |it: &Evaluation| {
            it.operation.op() == Note::QuietLoad.of(&[]).op() && it.operation.arg(0) == address
        };
        match writes {
            true => is_expected(machine, Note::Store.of(&[address])),
            false => {
                is_expected(machine, Note::Load.of(&[address]))
                    || machine.state.log.expected_evaluations.iter().any(is_loaded)
            }
        }
    }

    fn announce(&self, machine: &mut Machine, access: SharedAccess<'_>, writes: bool) {
        let notes = match writes {
            _ if self.0.side == Side::Source => Vec::new(),
            true => vec![Note::Store.of(&[access.address]), Note::of_store(access)],
            false => vec![Note::Load.of(&[access.address])],
        };
        for operation in notes {
            let position = machine.next_index();
            machine.state.log.evaluations.push(Evaluation {
                operation,
                position,
                number: position,
            });
        }
    }

    fn quiet_load(&self, machine: &mut Machine, load: SharedAccess<'_>) -> Outcome<Option<Value>> {
        let (setting, is_source) = (self.0.setting, self.0.side == Side::Source);
        // An unknown cannot be a pointer to an object until an event has let that escape.
        let is_ordinary = load.value.scalars().iter().all(|it| {
            !origin::may_be_local(it.origin) && !it.bits.has(Taint::UNDEF | Taint::LOCAL_ADDRESS)
        });
        if !is_ordinary || (is_source && is_expected(machine, Note::Load.of(&[load.address]))) {
            return Ok(None);
        }
        let held = load
            .value
            .scalars()
            .into_iter()
            .flat_map(|it| [it.bits, it.poison, it.origin]);
        let mut operands =
            Vec::from_iter([load.address, machine.state.time].into_iter().chain(held));
        let note = Note::QuietLoad.of(&operands);
        let is_followed = !is_source
            || is_expected(machine, note)
            || setting.latest_evaluations.borrow().contains_key(&note);
        if !is_followed && setting.liberties.ignores_other_writes {
            return Ok(Some(load.value.clone()));
        }
        operands.push(match is_followed {
            true => General(self.0).number_evaluation(machine, note),
            false => Term::word(0),
        });
        let unknowns = Unknowns {
            name: Unknown::Latest,
            first: FIRST_INDEX,
            role: Role::MaybeUndef,
            known: Known::BlocksAndEscapedObjects,
        };
        machine
            .unknown_value(load.ty, unknowns, &operands)
            .map(Some)
    }

    fn hides_store(
        &self,
        machine: &Machine,
        store: SharedAccess<'_>,
        by_plain_store: bool,
    ) -> bool {
        self.0.side == Side::Source
            && (by_plain_store || self.0.setting.liberties.hides_stores)
            && !is_expected(machine, Note::of_store(store))
    }
}
