//! The parties that the checker brings to a step of the machine.
//!
//! | Who | In a proof | In a search or a replay |
//! | --- | --- | --- |
//! | chooses | [`source`], [`target`] | the same |
//! | lies outside | [`general`], with its [`blocks`] and its [`calls`] | the interpreter's `Concrete` |
//! | draws the boundary | [`unopened`] and [`allocators`], maybe with [`delegate`] | no one: all is run |
//! | stands for the library and for other threads | [`library`], [`races`] | one real library; no one |
//! | watches | [`watch`] | the same |

mod allocators;
mod blocks;
mod calls;
mod delegate;
mod general;
mod library;
mod memory;
mod races;
mod routines;
mod source;
mod target;
mod unopened;
mod watch;

use std::cell::RefCell;

use relive_ir::{Module, Name};
use relive_spec::Rule;
use relive_spec::machine::{
    Boundary, Burden, Chooser, Concrete, FixedBlocks, Outside, Parties, Program, State, Stepped,
    Vigilance, Watcher, World,
};
use relive_spec::model::Model;
use relive_term::{Facts, Term};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::allocators::thinned_allocators;
use self::blocks::UnknownBlocks;
use self::delegate::Delegation;
use self::general::General;
use self::library::Real;
pub(crate) use self::memory::MemoryChanges;
pub(crate) use self::races::Liberties;
pub(crate) use self::routines::{
    has_noalias_parameter, kept_routines, routines, routines_to_leave,
};
use self::source::Source;
use self::target::Target;
use self::unopened::{MarkerDoubts, Unopened};
use self::watch::{Comparison, Lint};
use crate::Severity;

/// The source may choose what is left open. The target must be right whatever is chosen for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Source,
    Target,
}

/// Which environments the unknowns range over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fidelity {
    /// All real environments, and some impossible ones. What holds here is proved.
    General(Objects),
    /// Real environments only, but not all. What goes wrong here can be replayed.
    Realistic(Concrete),
}

/// Who makes and ends the objects whose address is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objects {
    Own,
    /// The environment, as [`delegate`] says.
    Delegated,
}

impl Fidelity {
    pub(crate) fn is_general(self) -> bool {
        matches!(self, Fidelity::General(_))
    }

    pub(crate) fn world(self, model: &Model, module: &Module) -> World {
        match self {
            Fidelity::General(_) => World::new(model.clone(), module, UnknownBlocks),
            Fidelity::Realistic(_) => World::new(model.clone(), module, FixedBlocks),
        }
    }
}

#[expect(
    clippy::struct_excessive_bools,
    reason = "they are independent facts about one check"
)]
pub(crate) struct Setting {
    pub fidelity: Fidelity,
    /// Functions with a body whose calls are treated as calls of the environment.
    pub unopened: [FxHashSet<Name>; 2],
    /// Those whose calls the source treats so only while the target waits at a call of the same one.
    pub unopened_where_kept: FxHashSet<Name>,
    /// Those among both kinds that make no call which could resume a coroutine.
    pub closed: [FxHashSet<Name>; 2],
    /// The library functions whose calls a proof leaves to the environment.
    pub routines_left: FxHashSet<Name>,
    /// The source elides a call of one of these, unless the target waits at one.
    pub thinned_allocators: FxHashSet<Name>,
    pub liberties: Liberties,
    pub memory_changes: MemoryChanges,
    /// Every access of the environment's memory is logged, and not only the stores to escaped objects.
    pub logs_touches: bool,
    /// In a lint, the rules whose breaking is reported but does not stop the machine.
    pub tolerated: Vec<Rule>,
    /// The source calls no allocator, so it cannot share a failure of the target's.
    pub source_never_allocates: bool,
    /// How strictly each side is held to its promises. The audit answers for those of a proof's target.
    pub vigilance: [Vigilance; 2],
    /// Some code that the target may run has a `getelementptr` that may leave its object.
    pub steps_out_of_bounds: bool,
    /// Every call of the environment is an event.
    pub matches_calls: bool,
    /// A search passes over faults that are less than this.
    pub least_severity: Severity,
    pub markers: MarkerDoubts,
    /// The number that the target last gave each operation that may vary, on any path.
    latest_evaluations: RefCell<FxHashMap<Term, u64>>,
}

impl Setting {
    pub(crate) fn new(fidelity: Fidelity) -> Setting {
        Setting {
            fidelity,
            unopened: Default::default(),
            unopened_where_kept: FxHashSet::default(),
            closed: Default::default(),
            routines_left: FxHashSet::default(),
            thinned_allocators: FxHashSet::default(),
            liberties: Liberties::default(),
            memory_changes: MemoryChanges::default(),
            logs_touches: false,
            source_never_allocates: false,
            tolerated: Vec::new(),
            vigilance: match fidelity {
                Fidelity::General(_) => [Vigilance::Exempt; 2],
                Fidelity::Realistic(_) => [Vigilance::Avoids, Vigilance::Blames],
            },
            matches_calls: false,
            steps_out_of_bounds: false,
            least_severity: Severity::Latent,
            markers: MarkerDoubts::default(),
            latest_evaluations: RefCell::default(),
        }
    }

    /// Whether a proof keeps a ledger for the `noalias` parameters of the target's callees.
    pub(crate) fn keeps_ledger(&self) -> bool {
        self.vigilance[Side::Target as usize] == Vigilance::Records
    }

    /// Has one side take a step.
    pub(crate) fn step<'a>(
        &self,
        side: Side,
        world: &World,
        program: &Program<'a>,
        state: &mut State<'a>,
        facts: &Facts,
    ) -> Stepped {
        let view = View {
            setting: self,
            side,
        };
        let (source, target) = (Source(self.fidelity), Target(self.fidelity));
        let (chooser, burden): (&dyn Chooser, &dyn Burden) = match side {
            Side::Source => (&source, &source),
            Side::Target => (&target, &target),
        };
        let (outside, boundary): (&dyn Outside, &dyn Boundary) = match &self.fidelity {
            Fidelity::General(Objects::Own) => (&General(view), &Unopened(view)),
            Fidelity::General(Objects::Delegated) => (&General(view), &Delegation(Unopened(view))),
            Fidelity::Realistic(concrete) => (concrete, &Real(side)),
        };
        let watcher: &dyn Watcher = match self.tolerated[..] {
            [] => &Comparison(view),
            _ => &Lint(Comparison(view)),
        };
        let parties = Parties {
            chooser,
            burden,
            outside,
            boundary,
            watcher,
            vigilance: self.vigilance[side as usize],
        };
        relive_spec::machine::step(world, program, parties, state, facts)
    }
}

/// The setting, from one side.
#[derive(Clone, Copy)]
struct View<'s> {
    setting: &'s Setting,
    side: Side,
}
