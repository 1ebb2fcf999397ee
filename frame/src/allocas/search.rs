//! Runs a rule, which is a small automaton, along every path of an alloca's sparse graph.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use super::phases::Phases;
use super::sparse::{Link, SparseGraph, Target};
use super::touch::{Touch, Usage};
use crate::graph::{Node, entry};
use crate::paths::Paths;
use crate::witness::{Action, Route, Step};

/// Something that happens to an object along a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Touch(Touch, Node),
    /// A resume or a destroy begins a new activation.
    WakeUp,
    /// Another activation may have run, between a save and its suspend.
    Reentry,
    Suspend,
    /// An activation that has suspended returns.
    Exit,
}

/// What a rule makes of an event.
pub(super) enum Reaction<State> {
    Ignore,
    /// Goes on in this state, and shows the event in the witness.
    Enter(State),
    /// The same, and the witness begins here.
    Begin(State),
    /// Goes on in this state, to which nothing so far matters.
    Reset(State),
    Found,
}

pub(super) struct Searcher<'a, 'f> {
    pub(super) paths: &'a Paths<'f>,
    pub(super) phases: &'a Phases,
    pub(super) usage: &'a Usage,
    pub(super) graph: SparseGraph,
}

/// One of the kinds of path that a link stands for.
#[derive(Clone, Copy)]
struct Leg {
    from: Node,
    target: Target,
    last: Node,
    interruption: Option<Event>,
}

struct Visit<State> {
    node: Node,
    state: State,
    woken: bool,
    /// The visit before, and the way from there.
    arrival: Option<(usize, Leg)>,
}

impl Searcher<'_, '_> {
    /// A path from the entry on which `rule` finds what it looks for.
    pub(super) fn find<State: Copy + Eq + Hash>(
        &self,
        initial: State,
        rule: impl Fn(State, Event) -> Reaction<State>,
    ) -> Option<Vec<Step>> {
        let mut seen = FxHashSet::default();
        let mut visits = vec![Visit {
            node: entry(),
            state: initial,
            woken: false,
            arrival: None,
        }];
        let mut current = 0;
        while let Some(&Visit {
            node, state, woken, ..
        }) = visits.get(current)
        {
            let links = self.graph.get(&node).into_iter().flatten();
            for leg in links.flat_map(|link| legs(node, link)) {
                let woken = woken || leg.interruption == Some(Event::WakeUp);
                if woken && self.is_ramp_only(leg.target) {
                    continue;
                }
                let outcome =
                    self.events(leg)
                        .try_fold(state, |state, event| match rule(state, event) {
                            Reaction::Ignore => Some(state),
                            Reaction::Enter(state)
                            | Reaction::Begin(state)
                            | Reaction::Reset(state) => Some(state),
                            Reaction::Found => None,
                        });
                match (outcome, leg.target) {
                    (None, _) => {
                        let arrivals =
                            std::iter::successors(Some((current, leg)), |&(visit, _)| {
                                visits[visit].arrival
                            });
                        let path: Vec<_> = arrivals.map(|(_, leg)| leg).collect();
                        return Some(self.witness(path.into_iter().rev(), initial, rule));
                    }
                    (Some(state), Target::Node(node)) if seen.insert((node, state, woken)) => {
                        visits.push(Visit {
                            node,
                            state,
                            woken,
                            arrival: Some((current, leg)),
                        });
                    }
                    _ => {}
                }
            }
            current += 1;
        }
        None
    }

    fn is_ramp_only(&self, target: Target) -> bool {
        matches!(target, Target::Node(node) if !self.paths.wake_ups.crossing.reaches(node))
    }

    fn events(&self, leg: Leg) -> impl Iterator<Item = Event> {
        let (touches, sink) = match leg.target {
            Target::Node(node) => {
                let all = &self.usage.touches;
                let rest = &all[all.partition_point(|&(at, _)| at < node)..];
                (&rest[..rest.partition_point(|&(at, _)| at == node)], None)
            }
            Target::Suspend => (&[][..], Some(Event::Suspend)),
            Target::Exit => (&[][..], Some(Event::Exit)),
        };
        let touches = touches
            .iter()
            .map(|&(node, touch)| Event::Touch(touch, node));
        leg.interruption.into_iter().chain(touches).chain(sink)
    }

    /// Replays `path`, and keeps the events that the rule shows.
    fn witness<State: Copy>(
        &self,
        path: impl Iterator<Item = Leg>,
        mut state: State,
        rule: impl Fn(State, Event) -> Reaction<State>,
    ) -> Vec<Step> {
        let mut witness = Witness {
            paths: self.paths,
            steps: Vec::new(),
            route: Route::default(),
        };
        for leg in path {
            let interruptions = match leg.interruption {
                Some(Event::WakeUp) => Some(&self.paths.wake_ups),
                Some(_) => Some(&self.phases.reentries),
                None => None,
            };
            let interruption = interruptions.map(|all| all.before(self.paths, leg.last));
            let stop = interruption
                .as_ref()
                .map_or(leg.last, |(source, _)| source.node);
            witness.travel(self.paths.route(leg.from, stop));
            for event in self.events(leg) {
                let (action, node) = match (event, &interruption) {
                    (Event::Touch(touch, node), _) => (action(touch), node),
                    (Event::WakeUp | Event::Reentry, Some((source, _))) => {
                        (source.action, source.node)
                    }
                    (Event::Exit, _) => (Action::Returned, leg.last),
                    _ => (Action::Suspended, leg.last),
                };
                match rule(state, event) {
                    Reaction::Ignore => {}
                    Reaction::Enter(next) => {
                        state = next;
                        witness.note(action, node);
                    }
                    Reaction::Begin(next) => {
                        state = next;
                        witness.steps.clear();
                        witness.note(action, node);
                    }
                    Reaction::Reset(next) => {
                        state = next;
                        witness.steps.clear();
                    }
                    Reaction::Found => {
                        witness.note(action, node);
                        return witness.steps;
                    }
                }
                if let (Event::WakeUp | Event::Reentry, Some((_, onward))) = (event, &interruption)
                {
                    witness.travel(onward.clone());
                }
            }
        }
        unreachable!("the rule found something at the end of this path")
    }
}

fn legs(from: Node, link: &Link) -> impl Iterator<Item = Leg> {
    let kinds = [
        (link.woken, Some(Event::WakeUp)),
        (link.reentered, Some(Event::Reentry)),
        (Some(link.any), None),
    ];
    kinds.into_iter().filter_map(move |(last, interruption)| {
        Some(Leg {
            from,
            target: link.target,
            last: last?,
            interruption,
        })
    })
}

fn action(touch: Touch) -> Action {
    match touch {
        Touch::Read => Action::Read,
        Touch::Write | Touch::Overwrite => Action::Written,
        Touch::Compare => Action::Compared,
        Touch::Escape => Action::Escaped,
        Touch::Start | Touch::MayStart => Action::Started,
        Touch::End => Action::Ended,
        Touch::Allocate => Action::Defined,
        Touch::NamePromise => Action::NamedPromise,
    }
}

struct Witness<'a, 'f> {
    paths: &'a Paths<'f>,
    steps: Vec<Step>,
    /// The way since the last step.
    route: Route,
}

impl Witness<'_, '_> {
    fn travel(&mut self, more: Route) {
        self.route.append(more, self.paths.route_limit);
    }

    fn note(&mut self, action: Action, node: Node) {
        let route = std::mem::take(&mut self.route);
        let route = if self.steps.is_empty() {
            Route::default()
        } else {
            route
        };
        self.steps.push(self.paths.step(action, node, route));
    }
}
