//! What the library's routines mean for a difference between the two sides.

use relive_ir::world::library::Routine;
use relive_spec::machine::{Event, Program, Shown};

use crate::Subject;
use crate::lockstep::Lockstep;
use crate::lockstep::threads::is_straight;
use crate::setting::routines;

impl Lockstep<'_, '_> {
    /// Whether the source has no allocation with which it could share a failure of the target's.
    pub(crate) fn source_never_allocates(&self) -> bool {
        let reallocates = |it: &(_, _, Routine)| it.2 == Routine::Reallocate;
        self.setting.source_never_allocates
            && !routines(subject_of(self.source)).iter().any(reallocates)
    }

    /// Whether two outputs of different shapes differ whatever is written after them.
    pub(super) fn outputs_surely_differ(&self, source: &Event, target: &Event) -> bool {
        let [own, other] = [source, target].map(|event| {
            let split = event.args.iter().partition(|it| it.value.bits.width() == 8);
            let (bytes, rest): (Vec<&Shown>, Vec<&Shown>) = split;
            (bytes, rest.len())
        });
        let differ =
            |(own, other): (&&Shown, &&Shown)| own.value.bits.equals(other.value.bits).is_false();
        let writes_once = |program: &Program<'_>| {
            is_straight(program)
                && routines(subject_of(program))
                    .iter()
                    .filter(|it| matches!(it.2, Routine::Print(_)))
                    .count()
                    == 1
        };
        own.1 == other.1
            && (own.0.iter().zip(&other.0).any(differ)
                || [self.source, self.target].into_iter().all(writes_once))
    }
}

fn subject_of<'a>(program: &Program<'a>) -> Subject<'a> {
    Subject {
        module: program.module,
        function: program.subject,
    }
}
