//! Holds all combinations of some moves in one e-graph, and extracts the best.
//!
//! A function is a tuple of *strands*: the list of each object's markers, and the list of all other
//! statements. A marker is known by the statement that it stands before. So the moves of two objects
//! change different lists even where they cross, and moves in different parts of a list share the
//! rest of it. The e-graph grows with the number of moves, and not with that of their combinations.
//!
//! Most rules only refine, so a move never merges the class of a list with that of its result. It
//! adds a [`Term::Moved`] to the class, which is a directed edge to the rest of the list.
//!
//! The matcher makes each extracted move again, so the e-graph is trusted with nothing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use egg::{
    CostFunction, ENodeOrVar, Extractor, Id, Language, Pattern, RecExpr, Rewrite, Runner,
    SimpleScheduler,
};
use rustc_hash::FxHashSet;

use crate::effects::Object;
use crate::program::{Head, Node, Program};

/// The result of one move.
pub(super) struct Choice<'a> {
    pub(super) program: &'a Program,
    pub(super) gain: u128,
}

/// A statement by its address, and how many markers of the strand lie between the element and it.
type Element = (usize, usize);
/// By the object whose markers they hold.
type Strands = BTreeMap<Option<Object>, Vec<Element>>;

const END: Element = (0, 0);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Term {
    Function(Vec<Id>),
    Empty(Option<Object>),
    Then(Option<Object>, Element, Id),
    /// What the move at this position makes of the first elements of a list, and then the rest.
    Moved(usize, Id),
}

impl Language for Term {
    type Discriminant = std::mem::Discriminant<Term>;

    fn discriminant(&self) -> Self::Discriminant {
        std::mem::discriminant(self)
    }

    fn matches(&self, other: &Term) -> bool {
        let bare = |term: &Term| term.clone().map_children(|_| Id::from(0));
        bare(self) == bare(other)
    }

    fn children(&self) -> &[Id] {
        match self {
            Term::Function(strands) => strands,
            Term::Empty(_) => &[],
            Term::Then(.., rest) | Term::Moved(_, rest) => std::slice::from_ref(rest),
        }
    }

    fn children_mut(&mut self) -> &mut [Id] {
        match self {
            Term::Function(strands) => strands,
            Term::Empty(_) => &mut [],
            Term::Then(.., rest) | Term::Moved(_, rest) => std::slice::from_mut(rest),
        }
    }
}

struct Gain<'a>(&'a [Choice<'a>]);

impl CostFunction<Term> for Gain<'_> {
    type Cost = Reverse<u128>;

    fn cost<C: FnMut(Id) -> Reverse<u128>>(&mut self, term: &Term, mut cost: C) -> Reverse<u128> {
        let own = match term {
            Term::Moved(choice, _) => self.0[*choice].gain,
            Term::Function(_) | Term::Empty(_) | Term::Then(..) => 0,
        };
        Reverse(term.fold(own, |sum, child| sum.saturating_add(cost(child).0)))
    }
}

/// The positions of the choices that do not overlap and together gain most, the greatest gain
/// first, and the number of classes that it took to hold them all.
pub(super) fn best_set(program: &Program, choices: &[Choice<'_>]) -> (Vec<usize>, usize) {
    let before = strands(program);
    let windows = choices
        .iter()
        .map(|it| window(&before, &strands(it.program)));
    let windows: Vec<_> = windows.collect();
    let touched = windows.iter().flatten();
    let touched: FxHashSet<_> = touched
        .flat_map(|(strand, elements)| elements.iter().map(move |it| (*strand, *it)))
        .collect();

    let mut start = RecExpr::default();
    let lists = before.iter().map(|(&strand, elements)| {
        let empty = start.add(Term::Empty(strand));
        let elements = elements
            .iter()
            .rev()
            .filter(|it| touched.contains(&(strand, **it)));
        elements.fold(empty, |rest, it| start.add(Term::Then(strand, *it, rest)))
    });
    let function = Term::Function(lists.collect());
    start.add(function);

    let rewrites = windows.iter().enumerate();
    let rewrites: Vec<_> = rewrites
        .filter_map(|(choice, it)| Some(rewrite(choice, it.as_ref()?)))
        .collect();
    let runner = Runner::<Term, ()>::default()
        .with_scheduler(SimpleScheduler)
        .with_iter_limit(1)
        .with_node_limit(usize::MAX)
        .with_time_limit(std::time::Duration::MAX)
        .with_expr(&start)
        .run(&rewrites);
    let (_, best) = Extractor::new(&runner.egraph, Gain(choices)).find_best(runner.roots[0]);
    let moved = best.iter().filter_map(|term| match term {
        Term::Moved(choice, _) => Some(*choice),
        Term::Function(_) | Term::Empty(_) | Term::Then(..) => None,
    });
    let mut chosen: Vec<_> = moved.collect();
    chosen.sort_by_key(|&it| (Reverse(choices[it].gain), it));
    (chosen, runner.egraph.number_of_classes())
}

/// Rewrites each list that begins with `elements`.
fn rewrite(
    choice: usize,
    (strand, elements): &(Option<Object>, Vec<Element>),
) -> Rewrite<Term, ()> {
    let rest = ENodeOrVar::Var("?rest".parse().expect("it is a variable's name"));
    let (mut left, mut right) = (RecExpr::from(vec![rest.clone()]), RecExpr::from(vec![rest]));
    for element in elements.iter().rev() {
        left.add(ENodeOrVar::ENode(Term::Then(
            *strand,
            *element,
            left.root(),
        )));
    }
    right.add(ENodeOrVar::ENode(Term::Moved(choice, right.root())));
    Rewrite::new(
        format!("move-{choice}"),
        Pattern::new(left),
        Pattern::new(right),
    )
    .expect("both sides have one variable")
}

/// The first strand that changes, and the shortest run of its elements that holds the change.
fn window(before: &Strands, after: &Strands) -> Option<(Option<Object>, Vec<Element>)> {
    before.iter().find_map(|(&strand, old)| {
        let new = after.get(&strand).map_or(&[END][..], Vec::as_slice);
        let first = old.iter().zip(new).position(|(a, b)| a != b)?;
        let tails = old[first..].iter().rev().zip(new[first..].iter().rev());
        let last = old.len() - tails.take_while(|(a, b)| a == b).count();
        Some((strand, old[first..last.max(first + 1)].to_vec()))
    })
}

fn strands(program: &Program) -> Strands {
    fn add(node: &Node, strands: &mut Strands) {
        let address = |node: &Node| std::sync::Arc::as_ptr(&node.head).addr();
        for (index, arm) in node.arms.iter().enumerate() {
            // The end of an arm has no statement. A head is larger than the number of its arms.
            let mut next = address(node) + 1 + index;
            for node in arm.iter().rev() {
                let strand = match *node.head {
                    Head::Start(object) | Head::End(object) => Some(object),
                    _ => None,
                };
                if strand.is_none() {
                    next = address(node);
                }
                let elements = strands.entry(strand).or_default();
                let later = elements.last().filter(|it| it.0 == next);
                elements.push((next, later.map_or(0, |it| it.1 + 1)));
                add(node, strands);
            }
        }
    }
    let objects = program.named_objects().iter().map(Some);
    let mut strands: Strands = objects.map(|it| (it, Vec::new())).collect();
    add(&program.tree, &mut strands);
    strands.values_mut().for_each(|it| it.push(END));
    strands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_moves_add_classes_and_do_not_multiply_them() {
        let lines = |line: fn(usize) -> String| (0..40).map(line).collect::<String>();
        let allocas = lines(|it| format!("%a{it} = alloca i8\n"));
        let ends = lines(|it| format!("call void @llvm.lifetime.end.p0(ptr %a{it})\n"));
        let module = relive_ir::parse(
            &format!("define void @f() {{\n{allocas}{ends}ret void\n}}"),
            "f",
        )
        .unwrap();
        let program =
            Program::lift(relive_checker::Subject::new(&module, "f").unwrap().into()).unwrap();
        let without = |index: usize| {
            let mut program = program.clone();
            program.tree.arms[0].remove(index % 40);
            program
        };
        // Each end can go in two ways, of which the second gains more.
        let programs: Vec<_> = (0..80).map(without).collect();
        let choices = (1..)
            .zip(&programs)
            .map(|(gain, program)| Choice { program, gain });

        let (chosen, classes) = best_set(&program, &choices.collect::<Vec<_>>());

        assert_eq!(chosen, (40..80).rev().collect::<Vec<_>>());
        assert!(classes < 100, "{classes}");
    }
}
