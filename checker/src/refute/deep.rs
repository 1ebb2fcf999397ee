//! Looking for a fault that lies far into a split coroutine, such as a local that starts with stale poison.
//!
//! The search is narrow and deep. It comes to each place only a few times, [pins](Pins) each pointer from
//! outside, and opens no `odr` callee: the program has other definitions of those, beside the module's [`own`].

mod own;

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use relive_spec::machine::{Circumstance, Concrete, Entrance, Pins, Reply, may_differ_elsewhere};
use relive_term::Term;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::explain::explain;
use super::replay::confirm;
use super::{Manners, Searching, excuse_among};
use crate::budget::Exhausted;
use crate::kernel::Kernel;
use crate::lockstep::bodies::with_callees;
use crate::lockstep::{Arrival, Failure, Form, Lockstep, Mismatch, Pair};
use crate::setting::Fidelity;
use crate::{Counterexample, Subject, allowance};

/// The steps that the search may take.
const SHARE: u64 = 100_000;
/// How often it comes to a place with the field clean, and how often with it in doubt.
const VISITS: u32 = 2;
/// It watches only so many bytes at the start of the field.
const BYTES_WATCHED: usize = 64;
/// It gives up after this many faults that the replay did not confirm.
const MAX_FALSE_ALARMS: u32 = 4;

/// The pairs from which a path has run on.
#[derive(Clone, Default)]
struct History<'a>(Option<Rc<(Pair<'a>, History<'a>)>>);

impl<'a> History<'a> {
    fn and(self, pair: Pair<'a>) -> Self {
        History(Some(Rc::new((pair, self))))
    }

    fn newest_first(&self) -> Vec<&Pair<'a>> {
        let links = std::iter::successors(self.0.as_deref(), |(_, before)| before.0.as_deref());
        links.map(|(pair, _)| pair).collect()
    }
}

/// A counterexample for a split. Paths are told apart by whether they may leave poison in this `field` of the frame.
pub(crate) fn deep_in_split(kernel: &Kernel<'_, '_>, field: &Range<u64>) -> Option<Counterexample> {
    let fidelity = Fidelity::Realistic(Concrete::WithoutUndef);
    let mut stage = (kernel.claim()).stage(kernel.model(), fidelity, &FxHashSet::default());
    let Subject { module, function } = kernel.claim().source;
    let callees = with_callees(module, function);
    if callees[1..].iter().any(|it| may_differ_elsewhere(it)) {
        stage.suppose(Circumstance::OtherDefinitions);
    }
    stage.world.pins = Some(Pins::default());
    kernel.budget().grant(SHARE);
    let mode = Searching(&Manners::Overwrites);
    let run = Lockstep::new(&stage, kernel.solver(), kernel.budget(), &mode);
    let found = allowance::stoppable(|| search(&run, field));
    let found = found.inspect_err(|why| log::debug!("{why}")).ok()??;
    let excuse = excuse_among(Some(&stage.notes.replayed.borrow()), &stage, &found);
    excuse
        .inspect(|why| log::debug!("{why}"))
        .map_or(Some(found), |_| None)
}

fn search(run: &Lockstep<'_, '_>, field: &Range<u64>) -> Result<Option<Counterexample>, Exhausted> {
    let (mut visits, mut false_alarms) = (FxHashMap::<u64, u32>::default(), 0);
    let mut queue = VecDeque::from([(Pair::initial(run.world), History::default())]);
    while let Some((pair, history)) = queue
        .pop_front()
        .filter(|_| false_alarms < MAX_FALSE_ALARMS)
    {
        let history = history.and(pair.clone());
        for arrival in run.arrivals(pair)? {
            match arrival {
                Arrival::Paused(mut pair, _) => {
                    let count = visits.entry(place(run, &mut pair, field)).or_default();
                    *count += 1;
                    if *count <= VISITS {
                        enqueue(run, pair, &history, &mut queue);
                    }
                }
                Arrival::Failed(Failure::Mismatch(mismatch)) => {
                    if let Some(found) = try_candidate(run, *mismatch, &history)? {
                        return Ok(Some(found));
                    }
                    false_alarms += 1;
                }
                Arrival::Failed(_) | Arrival::SourceUndefined(_) => {}
            }
        }
    }
    Ok(None)
}

/// What is usual comes first: a callee returns, and a coroutine at rest is resumed. None is re-entered.
fn enqueue<'a>(
    run: &Lockstep<'_, 'a>,
    pair: Pair<'a>,
    history: &History<'a>,
    queue: &mut VecDeque<(Pair<'a>, History<'a>)>,
) {
    let is_at_rest = pair.source.strands.is_empty();
    for next in run.successors(pair) {
        let is_usual = match next.source.reply {
            Some(Reply::Enter { .. }) if !is_at_rest => continue,
            Some(Reply::Enter { entry, .. }) => entry == Entrance::Resume,
            reply => reply != Some(Reply::Unwind),
        };
        match is_usual {
            true => queue.push_front((next, history.clone())),
            false => queue.push_back((next, history.clone())),
        }
    }
}

/// Where a pair is, and whether the target's frame may have poison in `field`.
fn place<'a>(run: &Lockstep<'_, 'a>, pair: &mut Pair<'a>, field: &Range<u64>) -> u64 {
    run.forget_dead_values(pair);
    let is_frame = |id| pair.source.objects[id].frame.is_some();
    let mut frames = pair.images.iter().filter(|(id, _)| is_frame(*id));
    let is_in_doubt = frames.any(|(_, image)| {
        let contents = &pair.target.objects[&image.object].contents;
        let byte = |at| contents.read(Term::word(image.offset + at), 1);
        (field.clone().take(BYTES_WATCHED))
            .any(|at| pair.facts.truth(byte(at).poison) != Some(false))
    });
    // A coroutine at rest has no position.
    let shape = (pair.source.strands.is_empty()).then(|| Form::of(pair).shape);
    FxBuildHasher.hash_one((pair.position(), shape, is_in_doubt))
}

fn try_candidate<'a>(
    run: &Lockstep<'_, 'a>,
    candidate: Mismatch<'a>,
    history: &History<'a>,
) -> Result<Option<Counterexample>, Exhausted> {
    let Some(candidate) =
        own::with_own_definitions_defined(run, candidate, &history.newest_first())?
    else {
        log::debug!("no inputs were found that keep the module's own definitions defined");
        return Ok(None);
    };
    match confirm(run, &Manners::Overwrites, candidate)? {
        Ok((script, replayed)) => explain(run, &script, replayed).map(Some),
        Err(why) => {
            log::debug!("the replay does not confirm a fault: {why:?}");
            Ok(None)
        }
    }
}
