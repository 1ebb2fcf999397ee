//! Telling of an endless run.

use relive_spec::Rule;
use relive_spec::trace::Step;

use super::Parting;
use crate::refute::diagnose::describe_event;
use crate::refute::replay::duty::{Callees, Progress};
use crate::refute::replay::track::{Evidence, Round};
use crate::{Counterexample, Kind};

impl Parting<'_> {
    /// Rewords a counterexample that was told as if both sides had stopped.
    pub(in crate::refute) fn reword(&self, told: &mut Counterexample) {
        let event = describe_event(self.event.as_ref());
        let (kind, rule, explanation) = match (&self.source, &self.target) {
            (None, None) => return,
            (None, Some(round)) => {
                let text = format!("The target {}, where the source {event}.", round.story());
                (Kind::Event, Rule::SameEvent, text + round.ground())
            }
            (Some(round), None) if self.event.is_none() => {
                let text = format!(
                    "{} The source {}, which is defined.",
                    told.explanation,
                    round.story()
                );
                (told.kind, told.rule, text + round.ground())
            }
            (Some(round), None) => {
                let text = format!(
                    "The target {event} where the source {}, which is defined.",
                    round.story()
                );
                (Kind::Event, Rule::SameEvent, text + round.ground())
            }
            (Some(round), Some(_)) if told.kind == Kind::AddedStore => {
                let text = format!("{} The source {}.", told.explanation, round.story());
                (told.kind, told.rule, text + round.ground())
            }
            (Some(_), Some(round)) => {
                let promise = round.unmet_duty(self.callees).promise().unwrap_or_default();
                let premise = match (round.progress, self.callees) {
                    (Progress::UpToCallees, Callees::Idle) => {
                        " if its callees do nothing that can be seen"
                    }
                    _ => "",
                };
                let text = format!(
                    "The target {}, which `{promise}` makes undefined{premise}. The source runs for ever too, and is defined.",
                    round.story()
                );
                (
                    Kind::Undefined,
                    Rule::FunctionAttribute,
                    text + round.ground(),
                )
            }
        };
        (told.kind, told.rule, told.explanation) = (kind, rule, explanation);
        if let Some(round) = &self.source {
            note(&mut told.source, round.note());
        }
        match &self.target {
            Some(_) if told.kind == Kind::AddedStore => {}
            Some(round) => note(&mut told.target, round.note()),
            None if self.event.is_some() => {
                note(&mut told.target, "the source never gets this far")
            }
            None => {}
        }
    }
}

fn note(steps: &mut [Step], text: &str) {
    if let Some(last) = steps.last_mut() {
        last.note = Some(text.into());
    }
}

impl Round<'_> {
    fn story(&self) -> String {
        let (function, block) = (self.site.code.function, self.site.pc.block);
        match self.is_recursion {
            true => format!("recurses for ever through @{}", function.name),
            false => format!(
                "runs for ever in the loop at %{} in @{}",
                function[block].name, function.name
            ),
        }
    }

    /// How that is known.
    fn ground(&self) -> &'static str {
        match self.evidence {
            Evidence::SameState => " The replay comes back to a state that it has been in.",
            Evidence::Trap => {
                " Some values change from round to round, but none that they can take leads out."
            }
        }
    }

    fn note(&self) -> &'static str {
        match self.evidence {
            Evidence::SameState => "the state is as it was before, so this repeats for ever",
            Evidence::Trap => "every path from here comes back here, for ever",
        }
    }
}
