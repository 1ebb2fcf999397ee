//! Decides whether an edited pair still shows the fault of the original.

use std::time::Instant;

use relive_checker::{Kind, Options, Outcome, Subject, Verdict};
use relive_spec::Rule;
use relive_spec::model::{Key, Model};

use super::edit::Scope;
use super::side::{self, Side};
use crate::Pair;

/// The step limits among which one is chosen for the checks of a round.
const STEP_LIMITS: [u64; 6] = [1 << 15, 1 << 17, 1 << 19, 1 << 21, 1 << 23, 1 << 25];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fault {
    kind: Kind,
    rule: Rule,
    /// The number of the target's instruction at which it shows.
    site: Option<u32>,
    /// An elided frame needs no memory, so an edit could take that away and keep the fault.
    needs_elision: bool,
}

impl Fault {
    fn of(verdict: &Verdict) -> Option<Fault> {
        let counterexample = verdict.counterexample()?;
        let mut lines = counterexample.target.iter().map(|step| step.line);
        Some(Fault {
            kind: counterexample.kind,
            rule: counterexample.rule,
            site: lines.rfind(|&line| line != 0),
            needs_elision: counterexample.recording.needs_elision(),
        })
    }
}

pub(super) struct Oracle {
    options: Options,
    deadline: Option<Instant>,
    fault: Fault,
    /// Little more than the pair at hand needs, so that an edit which is hard to judge costs little.
    step_limit: Option<u64>,
    /// A model that has proved the pair. An edit that it refutes has brought in another fault.
    lenient: Option<Model>,
    checks: usize,
}

impl Oracle {
    pub(super) fn new(
        sides: &[Side; 2],
        options: &Options,
        deadline: Option<Instant>,
    ) -> Result<Oracle, Verdict> {
        let verdict =
            relive_checker::check(sides[0].subject(), sides[1].subject(), options).verdict;
        let mut oracle = Oracle {
            options: options.clone(),
            deadline,
            fault: Fault::of(&verdict).ok_or(verdict)?,
            step_limit: options.step_limit,
            lenient: None,
            checks: 1,
        };
        oracle.start_from(sides);
        Ok(oracle)
    }

    pub(super) fn kind(&self) -> Kind {
        self.fault.kind
    }

    pub(super) fn checks(&self) -> usize {
        self.checks
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|it| Instant::now() >= it)
    }

    /// Begins a round on `sides`, whose instructions have new numbers. False, and nothing changes,
    /// if their fault does not show.
    pub(super) fn start_from(&mut self, sides: &[Side; 2]) -> bool {
        let (model, previous) = (self.options.model.clone(), self.step_limit);
        for limit in STEP_LIMITS {
            self.step_limit = Some(limit);
            let fault = Fault::of(&self.check(side::pair(sides), &model).verdict);
            let same = |it: &Fault| (it.kind, it.rule) == (self.fault.kind, self.fault.rule);
            if let Some(fault) = fault.filter(same) {
                (self.fault, self.step_limit) = (fault, Some(2 * limit));
                if self.lenient.is_none() {
                    let models = [&self.variants(), Model::built_in()].concat();
                    self.lenient = self.first_to_prove(sides, &models);
                }
                return true;
            }
        }
        self.step_limit = previous;
        false
    }

    /// The model under test, with each other value of the key that governs the broken rule.
    fn variants(&self) -> Vec<Model> {
        let Some(Ok(key)) = self.fault.rule.model_key().map(str::parse::<Key>) else {
            return Vec::new();
        };
        let variant = |value: &&str| {
            let mut model = self.options.model.clone();
            model.set(key, value).ok().map(|()| model)
        };
        key.values().iter().filter_map(variant).collect()
    }

    /// The first of `models` that proves the pair.
    pub(super) fn first_to_prove(&mut self, sides: &[Side; 2], models: &[Model]) -> Option<Model> {
        let proves = |model: &&Model| {
            **model != self.options.model && {
                let outcome = self.check(side::pair(sides), model);
                outcome.verdict == Verdict::Proved && outcome.warnings.is_empty()
            }
        };
        models.iter().find(proves).cloned()
    }

    pub(super) fn accepts(&mut self, old: &[Side; 2], new: &[Side; 2], scope: Scope) -> bool {
        let model = self.options.model.clone();
        if Fault::of(&self.check(side::pair(new), &model).verdict) != Some(self.fault) {
            return false;
        }
        // An edit of one side could make a fault of its own. It cannot if the source only gains
        // behaviours and the target only loses some: a legal pair would then stay legal.
        let refinement = match scope {
            Scope::Both => None,
            Scope::Source => Some([&new[0], &old[0]]),
            Scope::Target => Some([&old[1], &new[1]]),
        };
        if refinement.is_some_and(|it| !self.refines(it)) {
            return false;
        }
        let lenient = self.lenient.clone();
        lenient
            .is_none_or(|model| Fault::of(&self.check(side::pair(new), &model).verdict).is_none())
    }

    /// A check compares the functions whose addresses it sees by name, so each needs its own.
    fn refines(&mut self, [source, target]: [&Side; 2]) -> bool {
        let model = self.options.model.clone();
        let names = source.module.definitions().map(|function| &function.name);
        let entries = names.filter(|&it| *it == source.root || source.module.address_is_taken(it));
        let mut pairs = entries.filter_map(|name| {
            Some(Pair {
                source: Subject::new(&source.module, name)?,
                target: Subject::new(&target.module, name)?,
            })
        });
        pairs.all(|pair| self.check(pair, &model).verdict == Verdict::Proved)
    }

    fn check(&mut self, Pair { source, target }: Pair<'_>, model: &Model) -> Outcome {
        self.checks += 1;
        let mut options = Options::new(model.clone());
        options.timeout = self.options.timeout;
        options.memory_limit = self.options.memory_limit;
        let limits = [self.step_limit, self.options.step_limit];
        options.step_limit = limits.into_iter().flatten().min();
        let outcome = relive_checker::check(source, target, &options);
        log::debug!(
            "{} and {} instructions: {} under {}",
            source.function().instructions().count(),
            target.function().instructions().count(),
            outcome.verdict.name(),
            model.name
        );
        outcome
    }
}
