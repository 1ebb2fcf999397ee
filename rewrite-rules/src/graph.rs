//! The e-graph of programs, and its analysis of what each class may do.

use std::sync::Arc;

use egg::{Analysis, DidMerge, EGraph, FlatTerm, Id, Language, RecExpr, Symbol};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::effects::Effects;
use crate::program::{Head, Node};

/// An e-node: a statement over its arms, or a list of statements.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term {
    /// The position of the statement's head in [`Summaries::heads`]; `None` for a list.
    head: Option<usize>,
    children: Vec<Id>,
}

impl Language for Term {
    type Discriminant = Option<usize>;

    fn discriminant(&self) -> Option<usize> {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head && self.children.len() == other.children.len()
    }

    fn children(&self) -> &[Id] {
        &self.children
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.children
    }
}

/// Gives each class all that any of its members may do. Conditions on statement variables are
/// read from this.
#[derive(Default)]
pub(crate) struct Summaries {
    heads: IndexSet<Arc<Head>, FxBuildHasher>,
}

impl Analysis<Term> for Summaries {
    type Data = Effects;

    fn make(egraph: &mut EGraph<Term, Self>, term: &Term, _: Id) -> Effects {
        let own = term.head.map(|head| egraph.analysis.heads[head].effects());
        term.children
            .iter()
            .map(|&child| egraph[child].data)
            .chain(own)
            .collect()
    }

    fn merge(&mut self, kept: &mut Effects, other: Effects) -> DidMerge {
        let old = std::mem::replace(kept, *kept | other);
        DidMerge(*kept != old, *kept != other)
    }
}

/// The summary of each statement in a list, and those of its arms.
pub(crate) struct Summarized(pub(crate) Vec<(Effects, Vec<Summarized>)>);

/// Every id that this gives out stands for one exact term, as explanations need.
pub(crate) struct Graph(EGraph<Term, Summaries>);

impl Graph {
    pub(crate) fn new() -> Graph {
        Graph(EGraph::default().with_explanations_enabled())
    }

    pub(crate) fn add(&mut self, node: &Node) -> Id {
        let children = node.arms.iter().map(|arm| self.add_list(arm)).collect();
        self.add_statement(node, children)
    }

    pub(crate) fn add_list(&mut self, list: &[Node]) -> Id {
        let children = list.iter().map(|node| self.add(node)).collect();
        self.add_term(None, children)
    }

    fn add_term(&mut self, head: Option<usize>, children: Vec<Id>) -> Id {
        self.0.add_uncanonical(Term { head, children })
    }

    fn add_statement(&mut self, node: &Node, children: Vec<Id>) -> Id {
        let heads = &mut self.0.analysis.heads;
        let head = heads
            .get_index_of(&node.head)
            .unwrap_or_else(|| heads.insert_full(node.head.clone()).0);
        self.add_term(Some(head), children)
    }

    /// Adds `list`, and reads what the analysis says of its statements.
    pub(crate) fn summarize(&mut self, list: &[Node]) -> (Id, Summarized) {
        let (mut children, mut statements) = (Vec::new(), Vec::new());
        for node in list {
            let (arms, summaries) = node.arms.iter().map(|arm| self.summarize(arm)).unzip();
            let id = self.add_statement(node, arms);
            children.push(id);
            statements.push((self.0[id].data, summaries));
        }
        (self.add_term(None, children), Summarized(statements))
    }

    pub(crate) fn class(&self, id: Id) -> Id {
        self.0.find(id)
    }

    /// Records that a two-way rule turns one term into the other.
    pub(crate) fn merge(&mut self, from: Id, to: Id, rule: &str) {
        self.0.union_trusted(from, to, rule);
    }

    /// Merges the classes that have become equal in all their parts.
    pub(crate) fn rebuild(&mut self) {
        self.0.rebuild();
    }

    /// The steps from one program to another of its class: each a rule, and the program after it.
    pub(crate) fn explain(&mut self, from: Id, to: Id) -> Vec<(Symbol, Node)> {
        fn rule(term: &FlatTerm<Term>) -> Option<Symbol> {
            let own = term.forward_rule.or(term.backward_rule);
            own.or_else(|| term.children.iter().find_map(rule))
        }
        fn add(term: &FlatTerm<Term>, to: &mut RecExpr<Term>) -> Id {
            let children = term.children.iter().map(|it| add(it, to)).collect();
            let head = term.node.head;
            to.add(Term { head, children })
        }
        let expression = |term| {
            let mut expression = RecExpr::default();
            add(term, &mut expression);
            expression
        };
        let mut explanation = self.0.explain_id_equivalence(from, to);
        let steps = explanation.make_flat_explanation().iter();
        steps
            .filter_map(|term| Some((rule(term)?, self.tree(&expression(term)))))
            .collect()
    }

    /// The member of each of `classes` whose statements weigh least.
    pub(crate) fn lightest(&self, classes: &[Id], weight: fn(&Head) -> u64) -> Vec<Node> {
        struct Weight<'a>(&'a Summaries, fn(&Head) -> u64);
        impl egg::CostFunction<Term> for Weight<'_> {
            type Cost = u64;

            fn cost<C: FnMut(Id) -> u64>(&mut self, term: &Term, mut cost: C) -> u64 {
                let own = term.head.map_or(1, |head| self.1(&self.0.heads[head]));
                term.fold(own, |sum, child| sum.saturating_add(cost(child)))
            }
        }
        let extractor = egg::Extractor::new(&self.0, Weight(&self.0.analysis, weight));
        classes
            .iter()
            .map(|&class| self.tree(&extractor.find_best(class).1))
            .collect()
    }

    fn tree(&self, expression: &RecExpr<Term>) -> Node {
        self.subtree(expression, expression.root())
    }

    fn subtree(&self, expression: &RecExpr<Term>, id: Id) -> Node {
        let list = |&list: &Id| {
            let statements = expression[list].children.iter();
            statements
                .map(|&statement| self.subtree(expression, statement))
                .collect()
        };
        let term = &expression[id];
        let head = term.head.expect("lists and statements alternate");
        Node {
            head: self.0.analysis.heads[head].clone(),
            arms: term.children.iter().map(list).collect(),
        }
    }
}
