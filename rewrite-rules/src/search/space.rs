//! The programs that a search has met, and the rules that lead from one to another.
//!
//! Rules that only refine are edges between classes. Two classes merge only where a two-way rule
//! applies in both directions.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egg::Id;
use rustc_hash::FxHashMap;

use super::{Size, Stop, is_among};
use crate::graph::Graph;
use crate::program::{Head, Node, Origin, Program};
use crate::rewrite::{Rewrite, Rewriter};
use crate::rule::condition::Test;
use crate::rule::{Direction, Rule};

/// A rule in one direction.
pub(super) type Move<'r> = (&'r Rule, Direction);

/// A step of a chain.
pub(super) struct Link<'r> {
    pub(super) rule: &'r Rule,
    pub(super) direction: Direction,
    pub(super) program: Program,
}

pub(super) struct Space<'a, 'r> {
    origin: Origin<'a>,
    /// The rules that may merge classes.
    verified: Vec<&'r Rule>,
    graph: Graph,
    programs: FxHashMap<Id, Rc<Program>>,
    /// The first move that was seen to lead from one program to another.
    edges: indexmap::IndexMap<(Id, Id), Move<'r>, rustc_hash::FxBuildHasher>,
    max_programs: usize,
    deadline: Option<(Instant, Duration)>,
}

pub(super) fn moves<'r>(rules: &[&'r Rule]) -> Vec<Move<'r>> {
    let both_ways = |&rule: &&'r Rule| {
        rule.directions()
            .iter()
            .map(move |&direction| (rule, direction))
    };
    rules.iter().flat_map(both_ways).collect()
}

impl<'a, 'r> Space<'a, 'r> {
    pub(super) fn new(
        origin: Origin<'a>,
        verified: &[&'r Rule],
        max_programs: usize,
        timeout: Option<Duration>,
    ) -> Self {
        Space {
            origin,
            verified: verified.to_vec(),
            graph: Graph::new(),
            programs: FxHashMap::default(),
            edges: Default::default(),
            max_programs,
            deadline: timeout.map(|timeout| (Instant::now() + timeout, timeout)),
        }
    }

    pub(super) fn insert(&mut self, program: Program) -> Id {
        let id = self.graph.add(&program.tree);
        self.programs.entry(id).or_insert_with(|| Rc::new(program));
        id
    }

    pub(super) fn program(&self, id: Id) -> Rc<Program> {
        self.programs[&id].clone()
    }

    pub(super) fn class(&self, id: Id) -> Id {
        self.graph.class(id)
    }

    pub(super) fn size(&self) -> Size {
        let classes: rustc_hash::FxHashSet<_> =
            self.programs.keys().map(|&id| self.class(id)).collect();
        Size {
            programs: self.programs.len(),
            classes: classes.len(),
        }
    }

    /// The limit that has been reached, if any.
    pub(super) fn limit(&self) -> Option<Stop> {
        let late = self
            .deadline
            .filter(|(deadline, _)| Instant::now() > *deadline);
        let full = (self.programs.len() >= self.max_programs).then_some(Stop::ProgramLimit);
        full.or(late.map(|(_, timeout)| Stop::TimeLimit(timeout)))
    }

    /// Applies each move to a program, with statement variables of at most `reach` statements.
    /// `visit` sees each result of at most `max_size` statements, and may cut the expansion short.
    pub(super) fn expand(
        &mut self,
        from: Id,
        moves: &[Move<'r>],
        (reach, max_size): (usize, usize),
        mut visit: impl FnMut(Id, &Program, Move<'r>) -> ControlFlow<()>,
    ) {
        let program = self.program(from);
        let mut rewriter = Rewriter::new(self.origin, &program, &mut self.graph);
        rewriter.reach = reach;
        let _ = moves.iter().try_for_each(|&(rule, direction)| {
            rewriter.apply(rule, direction, &mut |rewrite| {
                if self.limit().is_some() {
                    return ControlFlow::Break(());
                }
                if rewrite.program.size() > max_size {
                    return ControlFlow::Continue(());
                }
                let to = self.record(from, &program, (rule, direction), rewrite);
                visit(to, &self.programs[&to], (rule, direction))
            })
        });
        self.graph.rebuild();
    }

    fn record(
        &mut self,
        from: Id,
        old: &Program,
        (rule, direction): Move<'r>,
        rewrite: Rewrite,
    ) -> Id {
        let to = self.graph.add(&rewrite.program.tree);
        if rule.is_two_way() && is_among(rule, &self.verified) {
            // What a condition says of the context may hold on one side only.
            let is_symmetric = rule.tests().all(Test::is_symmetric);
            let came_back = self
                .edges
                .get(&(to, from))
                .is_some_and(|(other, _)| other.name() == rule.name());
            let is_local =
                is_symmetric && !rule.tests().any(|test| matches!(test, Test::NoUndef(_)));
            match rewrite
                .changed_list
                .filter(|_| is_local && rule.statements().all(|it| it.defines().is_none()))
            {
                // Every other program that holds this list gains the rewritten one by congruence.
                Some(path) => {
                    let [old, new] = [old, &rewrite.program]
                        .map(|program| self.graph.add_list(path.of(program)));
                    self.graph.merge(old, new, rule.name());
                }
                None if is_symmetric || came_back => self.graph.merge(from, to, rule.name()),
                None => {}
            }
        }
        self.edges.entry((from, to)).or_insert((rule, direction));
        self.programs
            .entry(to)
            .or_insert_with(|| Rc::new(rewrite.program));
        to
    }

    /// The lightest member of the class of each of `programs`, which no rule need have written out.
    pub(super) fn extract(&mut self, programs: &[Id], weight: fn(&Head) -> u64) -> Vec<Id> {
        let trees = self.graph.lightest(programs, weight);
        let name = |(tree, id)| self.named(tree, &self.programs[id]);
        let named: Vec<_> = trees.into_iter().zip(programs).map(name).collect();
        named.into_iter().map(|it| self.insert(it)).collect()
    }

    /// A program with this tree, with the names of `like` as far as they go.
    fn named(&self, tree: Node, like: &Program) -> Program {
        let mut names = crate::program::Names::clone(&like.names);
        let mut values = self.origin.function.params.len();
        tree.walk(&mut |head| head.for_each_result(|_| values += 1));
        names.values.resize(values, Default::default());
        let mut program = Program {
            tree,
            names: Default::default(),
        };
        names
            .objects
            .resize(program.slots().len(), Default::default());
        program.names = names.into();
        program
    }

    /// The edges on a shortest way from one program to another, where moving within a class is free.
    fn route(&self, from: Id, to: Id, by_class: bool) -> Option<Vec<(Id, Id)>> {
        let place = |id| if by_class { self.class(id) } else { id };
        let mut leaving: FxHashMap<Id, Vec<(Id, Id)>> = FxHashMap::default();
        self.edges
            .keys()
            .for_each(|&edge| leaving.entry(place(edge.0)).or_default().push(edge));
        let mut arrivals = FxHashMap::from_iter([(place(from), None)]);
        let mut queue = VecDeque::from([place(from)]);
        while let Some(here) = queue.pop_front() {
            for &edge in leaving.get(&here).into_iter().flatten() {
                if let Entry::Vacant(arrival) = arrivals.entry(place(edge.1)) {
                    arrival.insert(Some(edge));
                    queue.push_back(place(edge.1));
                }
            }
        }
        let last = *arrivals.get(&place(to))?;
        let mut route: Vec<_> =
            std::iter::successors(last, |edge| arrivals[&place(edge.0)]).collect();
        route.reverse();
        Some(route)
    }

    /// A chain from one program to another, with each step applied again outside the e-graph.
    pub(super) fn chain(&mut self, from: Id, to: Id) -> Option<Vec<Link<'r>>> {
        let plans = [false, true]
            .map(|by_class| Some(self.plan(from, to, &self.route(from, to, by_class)?)));
        let mut plans: Vec<_> = plans.into_iter().flatten().collect();
        plans.sort_by_key(Vec::len);
        plans.into_iter().find_map(|plan| self.replay(from, plan))
    }

    fn plan(&mut self, from: Id, to: Id, route: &[(Id, Id)]) -> Vec<(&'r Rule, Node)> {
        let mut plan = Vec::new();
        let mut here = from;
        for edge in route.iter().map(Some).chain([None]) {
            for (name, tree) in self.graph.explain(here, edge.map_or(to, |edge| edge.0)) {
                let rule = self
                    .verified
                    .iter()
                    .find(|rule| rule.name() == name.as_str());
                plan.push((*rule.expect("only these merge classes"), tree));
            }
            if let Some(edge) = edge {
                plan.push((self.edges[edge].0, self.programs[&edge.1].tree.clone()));
                here = edge.1;
            }
        }
        plan
    }

    fn replay(&mut self, from: Id, plan: Vec<(&'r Rule, Node)>) -> Option<Vec<Link<'r>>> {
        let origin = self.origin;
        let leads = |from: &Program, rule: &Rule, to: &Node| {
            let rewriter = Rewriter::new(origin, from, &mut Graph::new());
            let mut directions = rule.directions().iter();
            let find = |direction| rewriter.find(rule, direction, |found| found.tree == *to);
            directions.find_map(|&direction| Some((direction, find(direction)?)))
        };
        let start = self.program(from);
        let mut chain: Vec<Link<'r>> = Vec::new();
        for (rule, tree) in plan {
            let here = chain.last().map_or(&*start, |link| &link.program);
            let (direction, program) = leads(here, rule, &tree).or_else(|| {
                // A side that only deletes cannot be matched, so check the step from its other end.
                let known = self
                    .programs
                    .get(&self.graph.add(&tree))
                    .map(|known| Program::clone(known));
                let next = known.unwrap_or_else(|| self.named(tree, here));
                let (direction, _) = leads(&next, rule, &here.tree)?;
                (rule.is_two_way() && rule.tests().all(Test::is_symmetric))
                    .then_some((direction.opposite(), next))
            })?;
            chain.push(Link {
                rule,
                direction,
                program,
            });
        }
        Some(chain)
    }
}
