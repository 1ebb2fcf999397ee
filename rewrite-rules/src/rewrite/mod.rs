//! Applies a rule to a program.

mod build;
mod conditions;
mod matching;

use std::ops::ControlFlow;
use std::sync::Arc;

use self::matching::{List, Match};
use crate::effects::{Effects, Object};
use crate::graph::{Graph, Summarized};
use crate::program::flow::{Flow, Past};
use crate::program::{Form, Head, Node, Origin, Program};
use crate::rule::pattern::{Edit, Pattern};
use crate::rule::{Direction, Rule};

/// A program, with all that side conditions ask about it.
pub(crate) struct Rewriter<'a> {
    origin: Origin<'a>,
    program: &'a Program,
    flow: Flow<'a>,
    pasts: Vec<Past>,
    /// All that the program may do.
    total: Effects,
    summaries: Vec<Summarized>,
    /// The most statements that a statement variable may stand for.
    pub(crate) reach: usize,
}

/// The result of applying a rule once.
pub(crate) struct Rewrite {
    pub(crate) program: Program,
    /// The list of statements that changed, if the rest of the tree is as it was.
    pub(crate) changed_list: Option<ListPath>,
}

/// A region, then pairs of a statement and one of its arms.
#[derive(Clone, Debug)]
pub(crate) struct ListPath(usize, Vec<(usize, usize)>);

impl ListPath {
    pub(crate) fn of<'p>(&self, program: &'p Program) -> &'p [Node] {
        let region = &program.tree.arms[self.0];
        self.1
            .iter()
            .fold(region, |list, &(statement, arm)| &list[statement].arms[arm])
    }

    fn of_mut<'p>(&self, program: &'p mut Program) -> &'p mut Vec<Node> {
        let region = &mut program.tree.arms[self.0];
        self.1.iter().fold(region, |list, &(statement, arm)| {
            &mut list[statement].arms[arm]
        })
    }
}

/// Takes each rewrite, and says whether to look for more.
pub(crate) type Sink<'s> = &'s mut dyn FnMut(Rewrite) -> ControlFlow<()>;

impl<'a> Rewriter<'a> {
    pub(crate) fn new(origin: Origin<'a>, program: &'a Program, graph: &mut Graph) -> Self {
        let flow = Flow::of(program);
        let pasts = flow.pasts();
        let total = flow.onward([0], &pasts);
        let summaries = program
            .tree
            .arms
            .iter()
            .map(|region| graph.summarize(region).1)
            .collect();
        Rewriter {
            origin,
            program,
            flow,
            pasts,
            total,
            summaries,
            reach: usize::MAX,
        }
    }

    /// The first rewrite by `rule` that `wanted` accepts.
    pub(crate) fn find(
        &self,
        rule: &Rule,
        direction: Direction,
        wanted: impl Fn(&Program) -> bool,
    ) -> Option<Program> {
        let mut found = None;
        let _ = self.apply(rule, direction, &mut |rewrite| {
            if !wanted(&rewrite.program) {
                return ControlFlow::Continue(());
            }
            found = Some(rewrite.program);
            ControlFlow::Break(())
        });
        found
    }

    /// Gives `sink` every well-formed program, other than this one, that one use of `rule` makes.
    pub(crate) fn apply(
        &self,
        rule: &Rule,
        direction: Direction,
        sink: Sink<'_>,
    ) -> ControlFlow<()> {
        if !self.may_apply(rule, direction) {
            return ControlFlow::Continue(());
        }
        if !rule.edits().is_empty() {
            return self.complete(rule, direction, &mut Match::new(rule), &mut |found| {
                self.offer(self.edit(rule, found), None, sink)
            });
        }
        for (index, nodes) in self.program.tree.arms.iter().enumerate() {
            let list = List {
                nodes,
                outline: &self.flow.regions[index],
                summaries: &self.summaries[index],
            };
            self.apply_in(
                rule,
                direction,
                list,
                &mut ListPath(index, Vec::new()),
                sink,
            )?;
        }
        ControlFlow::Continue(())
    }

    fn apply_in(
        &self,
        rule: &Rule,
        direction: Direction,
        list: List<'_>,
        path: &mut ListPath,
        sink: Sink<'_>,
    ) -> ControlFlow<()> {
        let [left, right] = rule.sides(direction);
        for start in 0..=list.nodes.len() {
            let mut found = Match::new(rule);
            self.match_run(rule, left, list, start, &mut found, &mut |found, end| {
                found.span = list.outline.points[start]..list.outline.points[end];
                self.choose_conditions(right, found, &mut |found| {
                    self.complete(rule, direction, found, &mut |found| {
                        self.offer(
                            self.replace(rule, right, found, path, start..end),
                            Some(path),
                            sink,
                        )
                    })
                })
            })?;
        }
        for (statement, node) in list.nodes.iter().enumerate() {
            for arm in 0..node.arms.len() {
                path.1.push((statement, arm));
                self.apply_in(rule, direction, list.arm(statement, arm), path, sink)?;
                path.1.pop();
            }
        }
        ControlFlow::Continue(())
    }

    /// Tries each choice for the objects that are still unbound, and then the side conditions.
    fn complete<'m>(
        &self,
        rule: &Rule,
        direction: Direction,
        found: &mut Match<'m>,
        then: &mut dyn FnMut(&Match<'m>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(unbound) = found.objects.iter().position(Option::is_none) else {
            return if self.holds(rule, direction, found) {
                then(found)
            } else {
                ControlFlow::Continue(())
            };
        };
        for object in (0..self.program.slots().len()).map(Object) {
            let mut chosen = found.clone();
            if chosen.bind_object(Object(unbound), object) {
                self.complete(rule, direction, &mut chosen, then)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Tries each of the program's conditions for the branches that only the new side has.
    fn choose_conditions<'m>(
        &self,
        side: &[Pattern],
        found: &mut Match<'m>,
        then: &mut dyn FnMut(&mut Match<'m>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(unbound) = found.unbound_condition(side) else {
            return then(found);
        };
        for condition in self.conditions() {
            let mut chosen = found.clone();
            chosen.bind_value(unbound, matching::Bound::Operand(condition));
            self.choose_conditions(side, &mut chosen, then)?;
        }
        ControlFlow::Continue(())
    }

    fn offer(
        &self,
        program: Option<Program>,
        path: Option<&ListPath>,
        sink: Sink<'_>,
    ) -> ControlFlow<()> {
        let numbered =
            program.and_then(|program| program.renumbered(self.origin.function.params.len()));
        match numbered {
            Some((program, same_numbers))
                if program.tree != self.program.tree
                    && Flow::of(&program).is_well_formed(&program) =>
            {
                sink(Rewrite {
                    program,
                    changed_list: path.filter(|_| same_numbers).cloned(),
                })
            }
            _ => ControlFlow::Continue(()),
        }
    }

    /// Applies a rule for whole functions. An object can stand in for one that fits into it.
    fn edit(&self, rule: &Rule, found: &Match<'_>) -> Option<Program> {
        fn delete(node: &mut Node, marker: &Head) {
            for arm in &mut node.arms {
                arm.retain(|node| *node.head != *marker);
                arm.iter_mut().for_each(|node| delete(node, marker));
            }
        }
        let mut program = self.program.clone();
        let mut replacement = None;
        for edit in rule.edits() {
            match *edit {
                Edit::DropStarts(object) => {
                    delete(&mut program.tree, &Head::Start(found.object(object)))
                }
                Edit::DropEnds(object) => {
                    delete(&mut program.tree, &Head::End(found.object(object)))
                }
                Edit::Replace { old, new } => {
                    replacement = Some((found.object(old), found.object(new)))
                }
            }
        }
        if let Some((old, new)) = replacement {
            let [small, large] = [old, new].map(|object| &self.program.slots()[object.0]);
            let align = |slot: &crate::program::Slot| {
                slot.align.or(self.origin.module.preferred_align(&slot.ty))
            };
            if small.size > large.size || align(small) > align(large) {
                return None;
            }
            program.tree.walk_mut(&mut |head| {
                let head = Arc::make_mut(head);
                if let Head::Instruction(access) = head
                    && access.effects.objects().contains(old)
                    && (small.size != large.size || matches!(access.form, Form::Copy | Form::Equal))
                {
                    access.form = Form::Other;
                }
                head.rename_objects(|object| if object == old { new } else { object });
            });
        }
        Some(program)
    }
}
