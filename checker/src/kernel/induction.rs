//! A proof of one case: a set of pairs that holds the first and is closed under steps.

use std::rc::Rc;

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use relive_ir::{Function, Name, Op};
use relive_spec::machine::{Reply, Visitor};
use relive_term::{Substitution, Taint, Term, Values};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instance::{Outline, Special, is_merged, shows_its_objects};
use super::progress::{Link, Progress};
use super::rank::{self, Passage, Paths};
use super::{Refusal, ensure, forget, reentry};
use crate::budget::{Budget, Exhausted};
use crate::lockstep::{Arrival, Demand, Halt, Lockstep, Pair, Pause, variables};
use crate::setting::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PairId(pub(super) NodeIndex);

/// The pairs of a proof, and how each leans on others. A pair is *open* until it does.
pub(crate) struct Induction<'e, 'a> {
    run: Lockstep<'e, 'a>,
    proof: DiGraph<Entry<'a>, Link>,
    progress: Progress,
    /// Only a proof that is to rank its cycles pays for these.
    paths: Option<Paths>,
}

struct Entry<'a> {
    /// Dropped once no rule can need it.
    pair: Option<Pair<'a>>,
    standing: Standing,
    is_open: bool,
}

#[derive(Clone)]
enum Standing {
    /// The target has yet to show what it has come to owe in this many pauses.
    Owing {
        pauses: u32,
        source_spins: bool,
    },
    Settled,
    /// It is settled and tidy, and can be compared with others.
    Outlined(Rc<Outline>),
}

/// What has become of one path of a step.
pub(crate) enum Successor {
    Open(PairId, Pause),
    /// The source is undefined, so nothing more is asked of the target. The reply is the environment's.
    SourceUndefined {
        reply: Option<Reply>,
        after_call: bool,
    },
}

/// A prover's proposal for a pair that stands for two.
pub(crate) struct Guess {
    /// What replaces each term of the first pair's, if anything does.
    pub terms: Vec<Option<Term>>,
    pub facts: Vec<Term>,
    /// How to get each of the two back.
    pub instances: [Substitution; 2],
}

/// How far an induction has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Closure {
    Complete,
    /// No demand fails within this many pauses.
    UpTo(u32),
}

/// Lets `prover` work on the first pair of `run`, and says what it has shown.
pub(crate) fn close<'a>(
    run: Lockstep<'_, 'a>,
    prover: impl FnOnce(&mut Induction<'_, 'a>) -> Result<(), Refusal<'a>>,
) -> Result<Closure, Refusal<'a>> {
    close_from(run, Pair::initial(run.world), prover)
}

fn close_from<'a>(
    run: Lockstep<'_, 'a>,
    first: Pair<'a>,
    prover: impl FnOnce(&mut Induction<'_, 'a>) -> Result<(), Refusal<'a>>,
) -> Result<Closure, Refusal<'a>> {
    let mut induction = Induction {
        run,
        proof: DiGraph::new(),
        progress: Progress::default(),
        paths: None,
    };
    induction.open(first, Standing::Settled);
    prover(&mut induction)?;
    Ok(induction.closure())
}

/// The rules.
impl<'a> Induction<'_, 'a> {
    /// **[kernel.step]** A pair holds if each of its successors does, for every reply of the
    /// environment's and every path of either side. Between events, one side may be `held` where it is.
    pub(crate) fn step(
        &mut self,
        id: PairId,
        held: Option<Side>,
    ) -> Result<Vec<Successor>, Refusal<'a>> {
        let (run, entry) = (self.run, self.open_entry(id)?);
        let (pair, pauses, spins) = match entry.standing {
            Standing::Owing {
                pauses,
                source_spins,
            } => (entry.pair.take(), pauses, source_spins),
            Standing::Settled => (entry.pair.take(), 0, false),
            Standing::Outlined(_) => (entry.pair.clone(), 0, false),
        };
        let mut successors = Vec::new();
        for replied in run.successors(pair.ok_or(GONE)?) {
            let reply = replied.source.reply;
            for arrivals in run.advance_at(replied, run.mode.pace(), held)? {
                for arrival in arrivals? {
                    successors.push(match arrival {
                        Arrival::Failed(failure) => return Err(Refusal::Failed(failure)),
                        Arrival::SourceUndefined(mut pair) => {
                            let demands = run.layout_demands(&mut pair);
                            self.discharge(&mut pair, demands)?;
                            Successor::SourceUndefined {
                                reply,
                                after_call: follows_a_call(&pair),
                            }
                        }
                        Arrival::Paused(pair, pause) => {
                            let standing = match pause {
                                Pause::Event => Standing::Settled,
                                Pause::Between { source, .. } => Standing::Owing {
                                    pauses: pauses + 1,
                                    source_spins: spins
                                        || source.has_synchronised
                                        || (source.may_spin && source.halt == Halt::Lap),
                                },
                            };
                            let next = self.open(pair, standing);
                            self.proof.add_edge(id.0, next.0, Link::Step(pause));
                            Successor::Open(next, pause)
                        }
                    });
                }
            }
        }
        self.proof[id.0].is_open = false;
        Ok(successors)
    }

    /// **[kernel.settle]** Between events, the target shows all that it owes so far, after which the
    /// logs of both sides can go. If the source may spin for ever, no store may wait for an event.
    pub(crate) fn settle(&mut self, id: PairId) -> Result<(), Refusal<'a>> {
        let (run, entry) = (self.run, self.open_entry(id)?);
        let Standing::Owing { source_spins, .. } = entry.standing else {
            return Ok(());
        };
        let mut pair = entry.pair.clone().ok_or(GONE)?;
        ensure(
            !pair.target_is_undefined && !pair.fails_alone(),
            "the source has yet to follow",
        )?;
        let mut demands = pair.take_debts();
        demands.extend(run.pair_borrowed_objects(&mut pair));
        demands.extend(run.layout_demands(&mut pair));
        demands.extend(run.aliasing_demands(&mut pair));
        demands.extend(run.forbid_idle_stores(&pair));
        if source_spins {
            demands.extend(run.forbid_unseen_stores(&pair));
        }
        let failure = run.mode.discharge(&run, &mut pair, demands, false)?;
        ensure(failure.is_none(), "a demand is not met")?;
        (pair.source.log, pair.target.log) = Default::default();
        let entry = &mut self.proof[id.0];
        (entry.pair, entry.standing) = (Some(pair), Standing::Settled);
        Ok(())
    }

    /// Settles a pair as if the source could not spin. The proof then has to show that no execution comes
    /// back to it for ever without an event.
    pub(crate) fn settle_in_hope(&mut self, id: PairId) -> Result<(), Refusal<'a>> {
        let entry = self.open_entry(id)?;
        let standing = entry.standing.clone();
        if let Standing::Owing { source_spins, .. } = &mut entry.standing {
            *source_spins = false;
        }
        let outcome = self.settle(id);
        match outcome {
            Ok(()) => _ = self.progress.hopeful.insert(id.0),
            Err(_) => self.proof[id.0].standing = standing,
        }
        outcome
    }

    /// Lets the proof count only if it shows that no execution goes on for ever.
    pub(super) fn demand_an_end(&mut self) {
        self.progress.must_end = true;
    }

    /// From now on, keeps what [`rank`](Self::rank) needs.
    pub(crate) fn keep_paths(&mut self) {
        self.paths.get_or_insert_default();
    }

    /// Takes the descents out of the first [knot](Self::knot), by [`kernel.rank`](rank::descents).
    pub(crate) fn rank(&mut self, measures: &FxHashMap<PairId, Term>) -> Result<(), Refusal<'a>> {
        // A later link could lead back into the knot with any measure.
        let is_closed = self.proof.node_weights().all(|entry| !entry.is_open);
        ensure(is_closed, "a pair is open")?;
        let (Some(knot), Some(passages)) = (self.progress.knot(&self.proof), self.knot()) else {
            return Err(Refusal::SideCondition("there is nothing to rank"));
        };
        let descents = rank::descents(&self.run, &passages, measures, |it| self.variables(it))?;
        let descents = descents.into_iter().map(|link| (knot.waiter, link));
        self.progress.descents.extend(descents);
        Ok(())
    }

    /// Drops the strand below the newest by [`kernel.detach`](reentry), if `prover` proves it alone.
    pub(crate) fn detach_waiting_strand(
        &mut self,
        id: PairId,
        prover: impl FnOnce(&mut Induction<'_, 'a>) -> Result<(), Refusal<'a>>,
    ) -> Result<(), Refusal<'a>> {
        let run = self.run;
        reentry::detach(&run, self.settled_pair(id)?, |alone| {
            match close_from(run, alone, prover) {
                Err(Refusal::Exhausted(exhausted)) => Err(exhausted),
                closure => Ok(matches!(closure, Ok(Closure::Complete))),
            }
        })
        .map_err(Refusal::from)
    }

    /// Makes a settled pair ready to be compared with others, by [`kernel.forget`](forget).
    pub(crate) fn outline(&mut self, id: PairId) -> Result<Rc<Outline>, Refusal<'a>> {
        let (run, keeps_paths) = (self.run, self.paths.is_some());
        let pair = self.settled_pair(id)?;
        let facts = keeps_paths.then(|| pair.facts.clone());
        forget::tidy(&run, pair);
        let outline = Rc::new(forget::outline(pair));
        if let Some((paths, facts)) = self.paths.as_mut().zip(facts) {
            paths.facts.insert(id.0, facts);
        }
        self.proof[id.0].standing = Standing::Outlined(outline.clone());
        Ok(outline)
    }

    /// Closes a pair by [`kernel.instance`](Special::is_instance_of).
    pub(crate) fn cover(
        &mut self,
        id: PairId,
        general: PairId,
        by: &Substitution,
    ) -> Result<(), Refusal<'a>> {
        let general_pair = self.special(general)?;
        self.special(id)?.is_instance_of(
            &self.run,
            (general_pair.pair, general_pair.outline),
            by,
        )?;
        self.lean(id, general, by);
        Ok(())
    }

    /// **[kernel.merge]** Two pairs hold if both are instances of a new one, which is then open. That
    /// one has the concrete parts of the first, and names no unknown that a later step will make.
    pub(crate) fn merge(&mut self, ids: [PairId; 2], guess: Guess) -> Result<PairId, Refusal<'a>> {
        let (first, second) = (self.special(ids[0])?, self.special(ids[1])?);
        let mut form = first.outline.form.clone();
        ensure(guess.terms.len() == form.terms.len(), "the shapes differ")?;
        for (place, (term, guessed)) in form.terms.iter_mut().zip(&guess.terms).enumerate() {
            let hides_an_object =
                |it: Term| form.origins.contains(&place) && !shows_its_objects(it);
            ensure(
                !guessed.is_some_and(hides_an_object),
                "a provenance hides an object",
            )?;
            *term = guessed.unwrap_or(*term);
        }
        let is_known = |it: &Term| first.outline.variables.contains(it) || is_merged(*it);
        let guessed = variables(guess.terms.iter().flatten().copied());
        ensure(guessed.iter().all(is_known), "a variable is not the pair's")?;
        let is_fact = |it: &Term| it.width() == 1 && !it.has(Taint::CHOICE);
        ensure(guess.facts.iter().all(is_fact), "a fact is about a choice")?;

        let (mut general, other) = (first.pair.clone(), second.pair);
        let mut filler = Filler(guess.terms.into_iter());
        for (state, other) in [
            (&mut general.source, &other.source),
            (&mut general.target, &other.target),
        ] {
            state.visit(&mut filler);
            (state.steps, state.events) =
                (state.steps.max(other.steps), state.events.max(other.events));
        }
        general
            .target
            .together
            .retain(|both| other.target.together.contains(both));
        for (&id, allowed) in &other.hosts {
            let hosts = general.hosts.entry(id).or_insert_with(|| allowed.clone());
            hosts.retain(|host| allowed.contains(host));
        }
        (general.facts, general.laps) = (guess.facts.into_iter().collect(), other.laps.clone());

        let proposed = Outline::new(form);
        for (special, by) in [first, second].iter().zip(&guess.instances) {
            special.is_instance_of(&self.run, (&general, &proposed), by)?;
        }
        let mut outline = forget::outline(&mut general);
        // The shape also sorts terms by their looks, and a variable looks like none of its instances.
        outline.form.shape = proposed.form.shape;
        let general = self.open(general, Standing::Outlined(Rc::new(outline)));
        for (id, by) in ids.into_iter().zip(&guess.instances) {
            self.lean(id, general, by);
        }
        Ok(general)
    }

    fn closure(&self) -> Closure {
        if self.progress.knot(&self.proof).is_some() {
            return Closure::UpTo(0);
        }
        if self.proof.node_weights().all(|entry| !entry.is_open) {
            return Closure::Complete;
        }
        let pauses = |link: &Link| u32::from(matches!(link, Link::Step(_)));
        let depths = dijkstra(&self.proof, self.first().0, None, |edge| {
            pauses(edge.weight())
        });
        let open = depths.into_iter().filter(|(id, _)| self.proof[*id].is_open);
        let checked = open.map(|(id, depth)| depth.saturating_sub(self.unchecked(&self.proof[id])));
        Closure::UpTo(checked.min().unwrap_or(0))
    }

    /// For how many pauses the target may have owed something that nobody has looked at.
    fn unchecked(&self, entry: &Entry<'a>) -> u32 {
        let owes_nothing = |pair: &Pair<'a>| {
            pair.debts.is_empty()
                && self.run.forbid_unseen_stores(pair).is_empty()
                && self.run.forbid_idle_stores(pair).is_empty()
        };
        match entry.standing {
            Standing::Owing { pauses, .. } if !entry.pair.as_ref().is_some_and(owes_nothing) => {
                pauses
            }
            _ => 0,
        }
    }

    fn open(&mut self, pair: Pair<'a>, standing: Standing) -> PairId {
        PairId(self.proof.add_node(Entry {
            pair: Some(pair),
            standing,
            is_open: true,
        }))
    }

    /// Closes a pair, unless a step has, as an instance of `general`.
    fn lean(&mut self, id: PairId, general: PairId, by: &Substitution) {
        let entry = &mut self.proof[id.0];
        entry.pair = None;
        if std::mem::take(&mut entry.is_open) {
            self.proof.add_edge(id.0, general.0, Link::Instance);
            if let Some(paths) = &mut self.paths {
                paths.instances.insert(id.0, by.clone());
            }
        }
    }

    fn open_entry(&mut self, id: PairId) -> Result<&mut Entry<'a>, Refusal<'a>> {
        Some(&mut self.proof[id.0])
            .filter(|it| it.is_open)
            .ok_or(GONE)
    }

    fn settled_pair(&mut self, id: PairId) -> Result<&mut Pair<'a>, Refusal<'a>> {
        let entry = self.open_entry(id)?;
        ensure(
            matches!(entry.standing, Standing::Settled),
            "the pair is not just settled",
        )?;
        entry.pair.as_mut().ok_or(GONE)
    }

    fn discharge(&self, pair: &mut Pair<'a>, demands: Vec<Demand>) -> Result<(), Refusal<'a>> {
        let failure = self.run.mode.discharge(&self.run, pair, demands, false)?;
        failure.map_or(Ok(()), |it| Err(Refusal::Failed(it)))
    }
}

/// What a prover may look at.
impl<'a> Induction<'_, 'a> {
    pub(crate) fn first(&self) -> PairId {
        PairId(NodeIndex::new(0))
    }

    pub(crate) fn is_open(&self, id: PairId) -> bool {
        self.proof[id.0].is_open
    }

    /// An open pair, or an outlined one that is no instance of another.
    pub(crate) fn pair(&self, id: PairId) -> Result<&Pair<'a>, Refusal<'a>> {
        self.proof[id.0].pair.as_ref().ok_or(GONE)
    }

    pub(crate) fn special(&self, id: PairId) -> Result<Special<'_, 'a>, Refusal<'a>> {
        match &self.proof[id.0].standing {
            Standing::Outlined(outline) => Ok(Special::new(self.pair(id)?, outline)),
            _ => Err(Refusal::SideCondition("the pair has no outline")),
        }
    }

    /// The variables of a pair that has been outlined.
    pub(crate) fn variables(&self, id: PairId) -> Option<&FxHashSet<Term>> {
        match &self.proof[id.0].standing {
            Standing::Outlined(outline) => Some(&outline.variables),
            _ => None,
        }
    }

    /// The passages of the first cycles that keep the proof from being one, if their paths were kept.
    pub(crate) fn knot(&self) -> Option<Vec<Passage>> {
        let knot = self.progress.knot(&self.proof)?;
        self.paths.as_ref()?.passages(&self.proof, &knot)
    }

    /// Values with which `claim` fails on the path of `pair`.
    pub(crate) fn counterexample(
        &self,
        pair: &Pair<'a>,
        claim: Term,
    ) -> Result<Option<Values>, Exhausted> {
        self.run.counterexample(pair, claim)
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.run.budget
    }

    /// The bodies that either side has run so far.
    pub(crate) fn functions_run(&self) -> Vec<&'a Function> {
        let codes = [
            self.run.source.functions_run(),
            self.run.target.functions_run(),
        ];
        codes.iter().flatten().map(|code| code.function).collect()
    }

    /// How many places on either side have made objects.
    pub(crate) fn sites(&self) -> usize {
        self.run.source.sites() + self.run.target.sites()
    }

    /// The coroutines for which `coro.alloc` has asked in the source, and in the target.
    pub(crate) fn asked_to_elide(&self) -> [Vec<Name>; 2] {
        [self.run.source, self.run.target]
            .map(|it| it.asked_to_elide.borrow().iter().cloned().collect())
    }
}

const GONE: Refusal<'static> = Refusal::SideCondition("the pair has been dealt with");

/// Whether the source has stopped at an `unreachable` after a call, which is how it says `noreturn`.
fn follows_a_call(pair: &Pair<'_>) -> bool {
    let last = pair.source.frame().and_then(|frame| {
        frame.code.function[frame.pc.block].instructions[..=frame.pc.index].last_chunk()
    });
    last.is_some_and(|[call, end]| call.op.as_call().is_some() && end.op == Op::Unreachable)
}

/// Puts terms into a state, in the order of its form.
struct Filler<I>(I);

impl<I: Iterator<Item = Option<Term>>> Visitor for Filler<I> {
    fn term(&mut self, term: &mut Term) {
        *term = self.0.next().flatten().unwrap_or(*term);
    }
}
