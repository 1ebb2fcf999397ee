//! Searching again: in a wider environment if the usual attempts have left a claim undecided, and
//! for a worse fault if they have found a latent one.

use relive_spec::machine::{Circumstance, Concrete};
use relive_spec::model::Model;
use rustc_hash::FxHashSet;

use super::{Manners, Reach, Searching, circumstances, excuse, search};
use crate::budget::{Budget, Exhausted};
use crate::kernel::{Finding, Kernel, Outcome};
use crate::lockstep::{Claim, Lockstep};
use crate::plan::Plan;
use crate::setting::Fidelity;
use crate::solver::Solver;
use crate::{Counterexample, Options, Severity, allowance};

/// The steps that each of these searches may take.
const SHARE: u64 = 8_000;

struct Searcher<'s, 'a> {
    claim: Claim<'a>,
    model: &'s Model,
    solver: &'s Solver<'s>,
    budget: &'s Budget,
    least_severity: Severity,
}

/// A refutation, if the source's callers cannot call the target.
pub(crate) fn by_interface(claim: Claim<'_>, options: &Options) -> Option<Outcome> {
    let caller = Circumstance::Caller(claim.misled_caller()?);
    let budget = Budget::new(options);
    let solver = Solver::new(&budget, None);
    let searcher = Searcher {
        claim,
        model: &options.model,
        solver: &solver,
        budget: &budget,
        least_severity: Severity::Latent,
    };
    let counterexample = searcher.first_in(vec![caller])?;
    Some(Outcome::refuted(counterexample, solver.queries()))
}

/// A refutation in place of `finding`, if there is one that says more.
pub(crate) fn look_wider<'k>(
    kernel: &Kernel<'k, '_>,
    plan: Plan,
    finding: Finding<'k>,
) -> Finding<'k> {
    let least_severity = match &finding {
        _ if matches!(plan, Plan::Glance | Plan::Induction) => return finding,
        Finding::Unknown(_) => Severity::Latent,
        Finding::Refuted(found) if found.severity == Severity::Latent => Severity::Observable,
        _ => return finding,
    };
    let (claim, searcher) = (kernel.claim(), Searcher::of(kernel, least_severity));
    let look = || {
        if least_severity == Severity::Observable {
            return Ok(searcher.first_in(vec![Circumstance::Usual]));
        }
        let mut worth_trying = circumstances::suggested(claim);
        if !plan.after_alignment(claim.source).is_partial {
            worth_trying.extend(circumstances::conceivable(claim));
        }
        Ok(searcher.first_in(worth_trying))
    };
    // The reason so far says more than that time ran out here.
    match allowance::stoppable(look) {
        Ok(Some(counterexample)) => Finding::Refuted(Box::new(counterexample)),
        _ => finding,
    }
}

impl<'s, 'a> Searcher<'s, 'a> {
    fn of(kernel: &'s Kernel<'_, 'a>, least_severity: Severity) -> Self {
        Searcher {
            claim: kernel.claim(),
            model: kernel.model(),
            solver: kernel.solver(),
            budget: kernel.budget(),
            least_severity,
        }
    }

    fn first_in(&self, circumstances: Vec<Circumstance>) -> Option<Counterexample> {
        for circumstance in circumstances {
            for manners in [Manners::writes_nothing(), Manners::Overwrites] {
                let found = self.search_in(&circumstance, &manners);
                log::debug!(
                    "{circumstance:?}: refuted: {:?}",
                    found.as_ref().map(Option::is_some)
                );
                match found {
                    Ok(None) => {}
                    Err(Exhausted::Share) => break,
                    // A counterexample that needs no circumstance is the plainer one.
                    Ok(found @ Some(_))
                        if !matches!(
                            circumstance,
                            Circumstance::Usual | Circumstance::Caller(_)
                        ) =>
                    {
                        let plain = self.search_in(&Circumstance::Usual, &manners);
                        return plain.ok().flatten().or(found);
                    }
                    decided => return decided.ok().flatten(),
                }
            }
        }
        None
    }

    fn search_in(
        &self,
        circumstance: &Circumstance,
        manners: &Manners,
    ) -> Result<Option<Counterexample>, Exhausted> {
        let fidelity = Fidelity::Realistic(Concrete::WithoutUndef);
        let mut stage = self
            .claim
            .stage(self.model, fidelity, &FxHashSet::default());
        stage.suppose(circumstance.clone());
        stage.setting.least_severity = self.least_severity;
        self.budget.grant(SHARE);
        let mode = Searching(manners);
        let run = Lockstep::new(&stage, self.solver, self.budget, &mode);
        let found = search(&run, manners, Reach::NEAR)?.counterexample;
        let why_excused =
            |it: &Counterexample| excuse(&stage, it).inspect(|why| log::debug!("{why}"));
        Ok(found.filter(|it| why_excused(it).is_none()))
    }
}
