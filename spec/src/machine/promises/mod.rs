//! Holding a run to its promises: the attributes that say what a call does not do.
//!
//! `rules/promises.rs` says when each is broken. This folder works out what those rules ask about.
//!
//! | File | Job |
//! | --- | --- |
//! | `state` | The promises in force, and what has been done under them |
//! | `pledges` | Beginning and ending them with their calls |
//! | `ties` | Which pointers are based on which arguments |
//! | `accesses` | The bytes that a step touches |
//! | `effects`, `captures`, `assumptions` | The details of three rules |
//! | `callee`, `deeds` | What a callee of the environment's may do under them, and against them |
//! | `ledger` | `noalias` in the target of a proof |
//!
//! Once a copy of a pointer has gone beyond registers, calls and allocas whose address is not taken, the machine
//! cannot always tell whether a promise is broken. So each side gets the answer that is safe for it. It counts as
//! broken in the interpreter and in the target of a counterexample if it is in some real environment, in the source
//! of a counterexample wherever it might be, and in the source of a proof if it is in every environment. The target
//! of a proof is left to the checker's audit.

mod accesses;
mod assumptions;
mod callee;
mod captures;
mod deeds;
mod effects;
mod ledger;
mod pledges;
mod state;
mod ties;

use std::fmt::Display;
use std::rc::Rc;

use relive_term::Term;

pub(crate) use accesses::Contact;
pub use callee::Restraint;
pub use ledger::Ledger;
pub(crate) use pledges::joined;
pub(crate) use state::{Conduct, Exit, Loan, Pledge, Promises, Ties};

use crate::Rule;
use crate::machine::{Machine, Outcome};

/// How strictly a side is held to its promises. The machine cannot always tell whether one is broken,
/// and a verdict must hold either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vigilance {
    /// Not at all. Someone else answers for them.
    Exempt,
    /// The same, but the accesses under its callees' `noalias` parameters go into the [`Ledger`].
    Records,
    /// Where it breaks one in every environment that the run stands for: the source of a proof.
    Excuses,
    /// Where it breaks one in some real environment: the interpreter, and a counterexample's target.
    Blames,
    /// Wherever it might break one: a counterexample's source.
    Avoids,
}

/// How sure the machine is that a promise is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Possible,
    /// It is, if the environment does its part: another thread listens, or a block is not new.
    Likely,
    Sure,
}

/// What follows from a broken promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Penalty {
    Undefined,
    /// The step reads poison.
    Poison,
}

/// A promise that a step breaks if `when` holds.
#[derive(Clone, Debug)]
pub(crate) struct Breach {
    pub rule: Rule,
    pub certainty: Certainty,
    pub penalty: Penalty,
    pub when: Term,
    /// What was done against what, if a trace is being recorded.
    pub account: Option<String>,
}

/// What one part of a step has found out for a later one.
#[derive(Default)]
pub(crate) struct Pending {
    breaches: Vec<Breach>,
    /// The ties of the result.
    result: Option<Ties>,
    /// Those of the arguments of a call that has no frame, with its own loans.
    passed: Option<Vec<Ties>>,
    /// When the result is poison.
    poison: Option<Term>,
}

impl Breach {
    pub(crate) fn poisons(&mut self) {
        self.penalty = Penalty::Poison;
    }
}

impl Machine<'_, '_> {
    pub(crate) fn promises(&self) -> Option<Rc<Promises>> {
        self.state.strands.last()?.promises.clone()
    }

    fn promises_mut(&mut self) -> &mut Promises {
        Rc::make_mut(self.strand_mut().promises.get_or_insert_default())
    }

    /// Notes that the step breaks a promise if `when` holds.
    pub(crate) fn breach(
        &mut self,
        (rule, certainty): (Rule, Certainty),
        when: impl Into<Term>,
        account: impl FnOnce(&Self) -> String,
    ) -> &mut Breach {
        let breach = Breach {
            rule,
            certainty,
            penalty: Penalty::Undefined,
            when: when.into() & Term::boolean(self.applies(rule)),
            account: self.state.trace.is_some().then(|| account(self)),
        };
        let index = self.pending.breaches.len();
        self.pending.breaches.push(breach);
        &mut self.pending.breaches[index]
    }

    /// Notes that the step may break a promise if `when` holds. No trace tells of that.
    pub(crate) fn doubt(&mut self, rule: Rule, when: impl Into<Term>) {
        self.breach((rule, Certainty::Possible), when, |_| String::new());
    }

    /// Requires a promise that the machine can always judge to hold, and else says what the step does.
    pub(crate) fn insist(&mut self, holds: Term, rule: Rule, account: impl Display) -> Outcome {
        if self.state.trace.is_some() && self.world.fix(holds).is_false() {
            self.remark_on(|_| account.to_string());
        }
        self.require(holds, rule)
    }

    /// The breaches that `act` notes, which are not enforced.
    fn breaches_of(&mut self, act: impl FnOnce(&mut Self)) -> Vec<Breach> {
        let earlier = self.pending.breaches.len();
        act(self);
        let mut found = self.pending.breaches.split_off(earlier);
        found.retain(|breach| !breach.when.is_false());
        found
    }

    /// Whether a breach counts against this side.
    fn counts(&self, breach: &Breach) -> bool {
        match self.parties.vigilance {
            Vigilance::Exempt | Vigilance::Records => false,
            Vigilance::Excuses => breach.certainty == Certainty::Sure,
            Vigilance::Blames => breach.certainty >= Certainty::Likely,
            Vigilance::Avoids => true,
        }
    }

    /// Has the breaches that have been noted take effect.
    pub(crate) fn enforce(&mut self) -> Outcome {
        for breach in std::mem::take(&mut self.pending.breaches) {
            if !self.counts(&breach) {
                continue;
            }
            let when = self.world.fix(breach.when);
            if when.is_true() {
                self.remarks.breach = self.remarks.breach.take().or(breach.account);
            }
            // A counterexample's source steers clear of the poison too, wherever that would have gone.
            if breach.penalty == Penalty::Poison && self.parties.vigilance != Vigilance::Avoids {
                self.pending.poison = Some(Term::any(self.pending.poison) | when);
            } else {
                self.require(!when, breach.rule)?;
            }
        }
        Ok(())
    }
}
