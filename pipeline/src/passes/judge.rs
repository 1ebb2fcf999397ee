//! Gives a verdict on what one step did to one function.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use relive_checker::{Options, Outcome, Subject, Verdict};
use relive_ir::Name;
use relive_litmus::Pair;
use serde::{Deserialize, Serialize};

use super::Cache;
use super::dump::{self, Dump};
use super::findings::Record;
use super::plan::Run;
use super::save::{self, Save, Saving};
use crate::runner;

/// What one step did to one function.
pub(super) struct Change<'a> {
    pub(super) run: &'a Run,
    pub(super) step: usize,
    pub(super) pass: String,
    pub(super) may_know_callers: bool,
    pub(super) name: Name,
    pub(super) dumps: [Arc<Dump>; 2],
}

impl Change<'_> {
    /// A function of the module, before and after the step.
    fn pair(&self, name: &str) -> Option<Pair<'_>> {
        let [source, target] = self
            .dumps
            .each_ref()
            .map(|dump| Subject::new(&dump.module, name));
        Some(Pair {
            source: source?,
            target: target?,
        })
    }
}

pub(crate) struct Judge {
    pub(crate) options: Options,
    pub(crate) cache: Option<Cache>,
    pub(crate) save: Save,
    pub(crate) out: PathBuf,
}

/// The result of one check, as the cache keeps it.
#[derive(Serialize, Deserialize)]
struct Judgement {
    outcome: Outcome,
    seconds: f64,
    /// The litmus file whose lines the counterexample cites. Without it, it cites the dumps.
    litmus: Option<String>,
    #[serde(skip)]
    cached: bool,
}

impl Judge {
    pub(super) fn judge(&self, change: &Change<'_>) -> Record {
        let mut judgement = self.judge_function(change, &change.name);
        let mut through = Vec::new();
        if change.may_know_callers && judgement.outcome.verdict != Verdict::Proved {
            (judgement, through) = self.judge_callers(change, judgement);
        }
        let subject = through.last().unwrap_or(&change.name);
        let saved = self.save.wants(&judgement.outcome.verdict).then(|| {
            let verdict = &judgement.outcome.verdict;
            let one_file = match verdict {
                Verdict::Refuted { .. } => judgement.litmus.take(),
                _ => self
                    .in_one_file(change.pair(subject), verdict)
                    .map(|(text, _)| text),
            };
            let saving = Saving {
                out: &self.out,
                run: change.run,
            };
            saving.step(
                change,
                subject,
                (&self.options.model, verdict),
                one_file.as_deref(),
            )
        });
        Record {
            through: through.iter().map(Name::to_string).collect(),
            saved: saved.flatten(),
            cached: judgement.cached,
            seconds: judgement.seconds,
            ..self.record(
                change.run,
                change.step,
                &change.pass,
                &change.name,
                judgement.outcome,
            )
        }
    }

    pub(super) fn record(
        &self,
        run: &Run,
        step: usize,
        pass: &str,
        name: &str,
        outcome: Outcome,
    ) -> Record {
        Record {
            name: name.to_owned(),
            model: self.options.model.name.clone(),
            pass: pass.to_owned(),
            file: run.file.clone(),
            pipeline: run.pipeline(),
            step,
            kind: match &outcome.verdict {
                Verdict::Refuted { counterexample } => Some(counterexample.kind.name().to_owned()),
                _ => None,
            },
            outcome,
            through: Vec::new(),
            saved: None,
            cached: false,
            seconds: 0.0,
        }
    }

    /// An internal function has to be right only for the calls that the module makes. So its callers
    /// are checked in its place, and theirs in turn, up to functions that anyone may call. Also gives
    /// the callers on which the verdict rests.
    fn judge_callers(&self, change: &Change<'_>, alone: Judgement) -> (Judgement, Vec<Name>) {
        // A step may add a caller, or let the address out, so both sides have a say.
        let callers = |name: &Name| -> Option<Vec<Name>> {
            let sides = (change.dumps.iter()).filter(|dump| dump.symbols.get(name).is_some());
            let callers: Vec<_> = sides
                .map(|dump| dump.all_callers(name))
                .collect::<Option<_>>()?;
            Some(callers.into_iter().flatten().cloned().collect())
        };
        let Some(first) = callers(&change.name) else {
            return (alone, Vec::new());
        };
        if first.iter().all(|caller| *caller == change.name) {
            let reason = format!(
                "nothing calls @{}, so the pass may have taken it for dead",
                change.name
            );
            let outcome = Verdict::Unknown { reason }.into();
            return (
                Judgement {
                    outcome,
                    litmus: None,
                    ..alone
                },
                Vec::new(),
            );
        }
        let mut pending: IndexSet<Name> = [change.name.clone()].into_iter().chain(first).collect();
        let mut total = Judgement {
            outcome: Verdict::Proved.into(),
            litmus: None,
            ..alone
        };
        let (mut through, mut doubt) = (Vec::new(), None);
        let mut next = 1;
        while let Some(name) = pending.get_index(next).cloned() {
            next += 1;
            let judgement = self.judge_function(change, &name);
            total.seconds += judgement.seconds;
            total.cached &= judgement.cached;
            total.outcome.queries += judgement.outcome.queries;
            match (&judgement.outcome.verdict, callers(&name)) {
                (Verdict::Proved, _) => {
                    total.outcome.warnings.extend(judgement.outcome.warnings);
                    total.outcome.warnings.dedup();
                    through.push(name);
                }
                (_, Some(above)) => pending.extend(above),
                (Verdict::Refuted { .. }, None) => return (judgement, vec![name]),
                (_, None) => doubt = Some((judgement, vec![name])),
            }
        }
        doubt.unwrap_or((total, through))
    }

    fn judge_function(&self, change: &Change<'_>, name: &Name) -> Judgement {
        let pair = change.pair(name);
        let Some(cache) = &self.cache else {
            return self.check(pair);
        };
        let dumps = change.dumps.each_ref().map(|dump| &**dump);
        // Only a proof quotes no names or lines, and so can serve another text.
        let meaning = dump::meaning(dumps, name);
        let wording = LazyCell::new(|| dump::wording(dumps, name));
        if let Some(judgement) = cache.get(meaning).or_else(|| cache.get(*wording)) {
            return Judgement {
                cached: true,
                ..judgement
            };
        }
        let judgement = self.check(pair);
        if self.is_repeatable(&judgement) {
            let is_proof = judgement.outcome.verdict == Verdict::Proved;
            cache.put(if is_proof { meaning } else { *wording }, &judgement);
        }
        judgement
    }

    fn is_repeatable(&self, judgement: &Judgement) -> bool {
        // The engine shares its time among its attempts, so one may be cut short well before the end.
        let had_time = |timeout: Duration| judgement.seconds < timeout.as_secs_f64() / 10.0;
        match judgement.outcome.verdict {
            Verdict::Proved => true,
            Verdict::Refuted { .. } => judgement.litmus.is_some(),
            Verdict::Bounded { .. } | Verdict::Unknown { .. } => {
                self.options.timeout.is_none_or(had_time)
            }
        }
    }

    fn check(&self, pair: Option<Pair<'_>>) -> Judgement {
        let start = Instant::now();
        let gone = || {
            Verdict::Unknown {
                reason: "the step adds or deletes a caller".to_owned(),
            }
            .into()
        };
        let outcome = pair.map_or_else(gone, |pair| runner::check(pair, &self.options));
        let seconds = start.elapsed().as_secs_f64();
        let (litmus, again) = match outcome.verdict {
            Verdict::Refuted { .. } => self.in_one_file(pair, &outcome.verdict).unzip(),
            _ => (None, None),
        };
        Judgement {
            outcome: again.unwrap_or(outcome),
            seconds,
            litmus,
            cached: false,
        }
    }

    /// The pair as one litmus file, if that has the same verdict, and the outcome that cites its lines.
    fn in_one_file(&self, pair: Option<Pair<'_>>, verdict: &Verdict) -> Option<(String, Outcome)> {
        let text = save::as_one_file(pair?)?;
        let module = relive_ir::parse(&text, "the litmus file").ok()?;
        let (source, target) = Subject::new(&module, "src").zip(Subject::new(&module, "tgt"))?;
        let outcome = runner::check(Pair { source, target }, &self.options);
        let is_same = match (&outcome.verdict, verdict) {
            (Verdict::Refuted { .. }, Verdict::Refuted { .. }) => true,
            (again, first) => again == first,
        };
        is_same.then_some((text, outcome))
    }
}
