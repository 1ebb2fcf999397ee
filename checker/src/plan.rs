//! The order of attempts: cheap ones first, and proofs and searches in turn.

use crate::Subject;
use crate::prove::Effort;
use crate::refute::Reach;

/// One attempt at a verdict, and the steps that it may take.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Attempt {
    Prove(Effort, Leaves, u64),
    Search(Reach, Environment, u64),
    /// One that most steps have no need of.
    Given(Sign, &'static Attempt),
}

/// A reason to think that the two sides may differ in when they end, or in what they promise.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sign {
    /// A proof has seen one side go round a loop while the other waits.
    LapsAlone,
    /// That, or a side recurses, or a side loops and the audit has a doubt.
    MayNotEnd,
    /// The first, or one side has more loops.
    LoopsDiffer,
    /// A side loops or recurses.
    Cycles,
    /// The function or a parameter has other attributes.
    AttributesDiffer,
}

/// What a proof leaves to the environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leaves {
    /// The callees that have not changed, which is enough for most proofs.
    Callees,
    /// Those, and every object whose address is taken.
    Objects,
    /// Those callees, and each call is matched as an event, even if it only reads.
    Calls,
    Nothing,
}

/// What the environment does in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Environment {
    WritesNothing,
    Writes,
    /// It writes nothing, and elides the frames that it may.
    Elides,
    /// It writes nothing, and may pass and return undef.
    GivesUndef,
    /// It writes nothing, but its callees and its arguments put the target's promises to the test.
    TestsPromises,
}

/// The number of instructions in a function of the usual size.
const USUAL_SIZE: usize = 400;
/// A step in a module of up to this many instructions gets all the attempts.
const TINY_MODULE: usize = 300;
/// In a larger one than this, running the two sides seldom comes to an end.
const SMALL_MODULE: usize = 2_000;

const RANKED: Attempt = Attempt::Prove(Effort::RANKED, Leaves::Callees, 60_000);
const RANKED_THOROUGHLY: Attempt =
    Attempt::Prove(Effort::RANKED_THOROUGHLY, Leaves::Callees, 80_000);
const ENDLESS: Attempt = Attempt::Search(Reach::ENDLESS, Environment::WritesNothing, 60_000);

const ATTEMPTS: &[Attempt] = &[
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 12_000),
    Attempt::Prove(Effort::QUICK, Leaves::Objects, 60_000),
    Attempt::Prove(Effort::QUICK, Leaves::Nothing, 60_000),
    Attempt::Search(Reach::NEAREST, Environment::WritesNothing, 5_000),
    Attempt::Given(Sign::LapsAlone, &RANKED),
    Attempt::Given(Sign::MayNotEnd, &ENDLESS),
    Attempt::Given(Sign::LapsAlone, &RANKED_THOROUGHLY),
    Attempt::Prove(Effort::THOROUGH, Leaves::Nothing, 60_000),
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 400_000),
    Attempt::Prove(Effort::THOROUGH, Leaves::Objects, 60_000),
    Attempt::Prove(Effort::THOROUGH, Leaves::Callees, 300_000),
    Attempt::Search(Reach::NEAR, Environment::WritesNothing, 60_000),
    Attempt::Search(Reach::NEAR, Environment::Writes, 60_000),
    Attempt::Search(Reach::NEAR, Environment::Elides, 60_000),
    Attempt::Search(Reach::NEAR, Environment::GivesUndef, 40_000),
    Attempt::Search(Reach::NEAR, Environment::TestsPromises, 60_000),
    Attempt::Given(Sign::LoopsDiffer, &RANKED),
    Attempt::Given(Sign::Cycles, &ENDLESS),
    Attempt::Given(Sign::LoopsDiffer, &RANKED_THOROUGHLY),
    Attempt::Prove(Effort::QUICK, Leaves::Calls, 12_000),
    // A quick proof always comes to an end, so one that has run out of steps is merely long.
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 3_000_000),
    Attempt::Prove(Effort::PATIENT, Leaves::Callees, 150_000),
    Attempt::Prove(Effort::QUICK, Leaves::Nothing, 150_000),
    Attempt::Search(Reach::DEEP, Environment::WritesNothing, 200_000),
    Attempt::Prove(Effort::UTMOST, Leaves::Callees, 150_000),
    Attempt::Search(Reach::WIDE, Environment::WritesNothing, 80_000),
    Attempt::Search(Reach::WIDE, Environment::Writes, 80_000),
    Attempt::Prove(Effort::UNROLLED, Leaves::Callees, 80_000),
    Attempt::Prove(Effort::THOROUGH, Leaves::Nothing, 100_000),
];

const ATTEMPTS_IN_SMALL_MODULE: &[Attempt] = &[
    Attempt::Search(Reach::NEAREST, Environment::WritesNothing, 5_000),
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 20_000),
    Attempt::Search(Reach::NEAR, Environment::Writes, 5_000),
    Attempt::Prove(Effort::QUICK, Leaves::Objects, 20_000),
    Attempt::Prove(Effort::QUICK, Leaves::Nothing, 60_000),
    Attempt::Search(Reach::NEAR, Environment::WritesNothing, 40_000),
    Attempt::Search(Reach::NEAR, Environment::TestsPromises, 10_000),
    Attempt::Prove(Effort::THOROUGH, Leaves::Nothing, 5_000),
    Attempt::Given(Sign::LapsAlone, &RANKED),
    Attempt::Given(
        Sign::LapsAlone,
        &Attempt::Search(Reach::ENDLESS, Environment::WritesNothing, 10_000),
    ),
];

const ATTEMPTS_IN_LARGE_MODULE: &[Attempt] = &[
    Attempt::Search(Reach::NEAREST, Environment::WritesNothing, 3_500),
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 5_000),
    Attempt::Search(Reach::NEAR, Environment::Writes, 1_500),
    Attempt::Given(
        Sign::AttributesDiffer,
        &Attempt::Search(Reach::NEAREST, Environment::TestsPromises, 1_500),
    ),
];

const ATTEMPTS_ONCE_RESTATED: &[Attempt] = &[
    Attempt::Prove(Effort::QUICK, Leaves::Callees, 20_000),
    Attempt::Given(Sign::LapsAlone, &RANKED),
    Attempt::Prove(Effort::THOROUGH, Leaves::Callees, 40_000),
];

/// Attempts that run the two sides.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub attempts: &'static [Attempt],
    /// Each share is multiplied by this.
    pub scale: u64,
    /// More attempts might decide.
    pub is_partial: bool,
}

impl Schedule {
    /// For a split that is right unless the environment leaves poison in a local, and finds it again.
    pub(crate) const AT_STALE_POISON: Schedule = Schedule::part(&[
        Attempt::Search(Reach::NEAR, Environment::Writes, 12_000),
        Attempt::Prove(Effort::QUICK, Leaves::Callees, 12_000),
    ]);

    const fn part(attempts: &'static [Attempt]) -> Schedule {
        Schedule {
            attempts,
            scale: 1,
            is_partial: true,
        }
    }
}

pub(crate) fn is_in_large_module(subject: Subject<'_>) -> bool {
    let mut all = subject
        .module
        .definitions()
        .flat_map(|it| it.instructions());
    all.nth(SMALL_MODULE).is_some()
}

/// How much a verdict is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Plan {
    /// All the attempts.
    Whole,
    /// It is one step among many, and the larger the module, the more there are.
    Step,
    /// Only the attempts that run nothing.
    Glance,
    /// An alignment, and else the quick proof with all the steps that it takes.
    Induction,
}

impl Plan {
    /// The shares of an alignment are multiplied by this.
    pub(crate) fn patience(self) -> u64 {
        match self {
            Plan::Whole => 5,
            Plan::Step | Plan::Glance | Plan::Induction => 1,
        }
    }

    /// Only a proof that runs the source can tell that it is always undefined.
    pub(crate) fn before_alignment(self, source: Subject<'_>) -> Schedule {
        let is_run = matches!(self, Plan::Whole | Plan::Induction)
            && source.function.instructions().count() <= USUAL_SIZE;
        Schedule::part(if is_run { &ATTEMPTS[..1] } else { &[] })
    }

    /// For a source that the kernel has restated, of which only a proof counts.
    pub(crate) fn once_restated(self, source: Subject<'_>) -> Schedule {
        let is_run =
            self == Plan::Whole || source.function.instructions().count() <= USUAL_SIZE / 4;
        Schedule::part(if is_run { ATTEMPTS_ONCE_RESTATED } else { &[] })
    }

    pub(crate) fn after_alignment(self, source: Subject<'_>) -> Schedule {
        let size = source.function.instructions().count();
        let all = source.module.definitions().flat_map(|it| it.instructions());
        match (self, all.take(SMALL_MODULE + 1).count()) {
            (Plan::Glance, _) => Schedule::part(&[]),
            (Plan::Induction, _) => {
                Schedule::part(&[Attempt::Prove(Effort::QUICK, Leaves::Callees, 8_000_000)])
            }
            (Plan::Whole, _) | (_, ..=TINY_MODULE) => Schedule {
                attempts: ATTEMPTS,
                scale: 1 + ((size / USUAL_SIZE) as u64).pow(2),
                is_partial: false,
            },
            (_, ..=SMALL_MODULE) if size <= USUAL_SIZE => Schedule::part(ATTEMPTS_IN_SMALL_MODULE),
            _ => Schedule::part(ATTEMPTS_IN_LARGE_MODULE),
        }
    }
}
