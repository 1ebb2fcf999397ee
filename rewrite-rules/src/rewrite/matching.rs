//! Finds the runs of statements that a pattern stands for.

use std::ops::{ControlFlow, Range};

use relive_ir::{Op, Operand, Type, Value};

use super::Rewriter;
use crate::effects::{Effects, Object};
use crate::graph::Summarized;
use crate::program::flow::{Outline, Point};
use crate::program::{Form, Head, Instruction, Node, as_object};
use crate::rule::Rule;
use crate::rule::pattern::{Argument, Expression, Hole, Pattern, Var, flatten};

/// A list of statements, with their points and their summaries.
#[derive(Clone, Copy)]
pub(super) struct List<'a> {
    pub(super) nodes: &'a [Node],
    pub(super) outline: &'a Outline,
    pub(super) summaries: &'a Summarized,
}

impl<'a> List<'a> {
    pub(super) fn arm(self, statement: usize, arm: usize) -> List<'a> {
        List {
            nodes: &self.nodes[statement].arms[arm],
            outline: &self.outline.arms[statement][arm],
            summaries: &self.summaries.0[statement].1[arm],
        }
    }
}

/// What a variable for a value stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Bound {
    Operand(Operand),
    /// This byte, as often as the object has room.
    Bytes(Operand),
    Arguments(Vec<Operand>),
    /// The test of a loop.
    Test(Option<(Operand, bool)>),
}

impl Bound {
    pub(super) fn operands(&self) -> &[Operand] {
        match self {
            Bound::Operand(operand) | Bound::Bytes(operand) | Bound::Test(Some((operand, _))) => {
                std::slice::from_ref(operand)
            }
            Bound::Arguments(operands) => operands,
            Bound::Test(None) => &[],
        }
    }
}

/// What one occurrence of a statement variable stands for.
#[derive(Clone)]
pub(super) struct Filling<'a> {
    pub(super) hole: Hole,
    pub(super) nodes: &'a [Node],
    pub(super) points: Range<Point>,
    pub(super) effects: Effects,
}

/// A statement that the pattern spells out, and the one that it matched.
#[derive(Clone)]
pub(super) struct Spelled<'a> {
    pub(super) pattern: &'a Pattern,
    pub(super) node: &'a Node,
    pub(super) point: Point,
    pub(super) arms: &'a [Outline],
}

#[derive(Clone)]
pub(super) struct Match<'a> {
    pub(super) objects: Vec<Option<Object>>,
    pub(super) values: Vec<Option<Bound>>,
    pub(super) fillings: Vec<Filling<'a>>,
    pub(super) spelled: Vec<Spelled<'a>>,
    pub(super) span: Range<Point>,
}

type Then<'t, 'a> = &'t mut dyn FnMut(&mut Match<'a>, usize) -> ControlFlow<()>;

impl<'a> Match<'a> {
    pub(super) fn new(rule: &Rule) -> Self {
        Match {
            objects: vec![None; rule.variables.objects.len()],
            values: vec![None; rule.variables.values.len()],
            fillings: Vec::new(),
            spelled: Vec::new(),
            span: 0..0,
        }
    }

    pub(super) fn object(&self, variable: Object) -> Object {
        self.objects[variable.0].expect("all objects are bound before they are read")
    }

    /// Different variables stand for different objects.
    pub(super) fn bind_object(&mut self, variable: Object, object: Object) -> bool {
        if self.objects[variable.0].is_none() && !self.objects.contains(&Some(object)) {
            self.objects[variable.0] = Some(object);
        }
        self.objects[variable.0] == Some(object)
    }

    pub(super) fn bind_value(&mut self, var: Var, bound: Bound) -> bool {
        *self.values[var.0].get_or_insert_with(|| bound.clone()) == bound
    }

    pub(super) fn unbound_condition(&self, side: &[Pattern]) -> Option<Var> {
        let statements = flatten(side);
        let is_defined = |var| {
            statements
                .iter()
                .any(|pattern| pattern.defines() == Some(var))
        };
        let branches = statements
            .iter()
            .filter(|pattern| matches!(pattern, Pattern::If(..)));
        branches
            .filter_map(|branch| branch.uses())
            .find(|&var| self.values[var.0].is_none() && !is_defined(var))
    }

    fn bind_pointer(&mut self, variable: Object, pointer: Option<&Operand>) -> bool {
        pointer
            .and_then(as_object)
            .is_some_and(|object| self.bind_object(variable, object))
    }

    fn bind_argument(&mut self, argument: Argument, bound: Bound) -> bool {
        let is = |constant: Value| {
            bound
                .operands()
                .iter()
                .all(|operand| operand.value == constant)
        };
        match argument {
            Argument::Var(var) => self.bind_value(var, bound),
            Argument::Undef => is(Value::Undef),
            Argument::Poison => is(Value::Poison),
            Argument::False => is(Value::Int(0)),
        }
    }

    /// Matches the statement itself, without its arms.
    fn bind_head(&mut self, pattern: &Pattern, node: &Node) -> bool {
        match (pattern, &*node.head) {
            (Pattern::Start(variable), Head::Start(object))
            | (Pattern::End(variable), Head::End(object)) => self.bind_object(*variable, *object),
            (Pattern::Save(var), Head::Save(token)) => self.bind_value(
                *var,
                Bound::Operand(Operand::new(Type::Token, Value::Local(*token))),
            ),
            (
                Pattern::Suspend {
                    token: var,
                    last: wanted,
                },
                Head::Suspend { token, last },
            ) => {
                let mut others = self
                    .spelled
                    .iter()
                    .filter(|other| matches!(other.pattern, Pattern::Suspend { .. }));
                wanted == last
                    && others.all(|other| other.node.arms == node.arms)
                    && var.map_or(token.value == Value::TokenNone, |var| {
                        self.bind_value(var, Bound::Operand(token.clone()))
                    })
            }
            (Pattern::If(var, _), Head::If(condition)) => {
                self.bind_value(*var, Bound::Operand(condition.clone()))
            }
            (Pattern::Loop(_, var), Head::Loop(test)) => {
                let bound = match test {
                    Some((condition, true)) => Bound::Operand(condition.clone()),
                    _ => Bound::Test(test.clone()),
                };
                self.bind_value(*var, bound)
            }
            (_, Head::Instruction(instruction)) => self.bind_instruction(pattern, instruction),
            _ => false,
        }
    }

    fn bind_instruction(&mut self, pattern: &Pattern, instruction: &Instruction) -> bool {
        let operand = |index| instruction.op.operands().nth(index);
        let bound = |kind: fn(Operand) -> Bound, index| operand(index).cloned().map(kind);
        // A call's first operand is its callee.
        match (pattern, instruction.form) {
            (&Pattern::Store(value, object), Form::Store) => {
                self.bind_pointer(object, operand(1))
                    && bound(Bound::Operand, 0).is_some_and(|b| self.bind_argument(value, b))
            }
            (&Pattern::Store(value, object), Form::Fill) => {
                self.bind_pointer(object, operand(1))
                    && bound(Bound::Bytes, 2).is_some_and(|b| self.bind_argument(value, b))
            }
            (&Pattern::Copy { from, to }, Form::Copy) => {
                self.bind_pointer(to, operand(1)) && self.bind_pointer(from, operand(2))
            }
            (&Pattern::Let(var, expression), form) => {
                let fits = match (expression, form) {
                    (Expression::Load(object), Form::Load)
                    | (Expression::Address(object), Form::Address) => {
                        self.bind_pointer(object, operand(0))
                    }
                    (Expression::Equal(a, b), Form::Equal) => {
                        self.bind_pointer(a, operand(0)) && self.bind_pointer(b, operand(1))
                    }
                    (Expression::Call(wanted, _, arguments), Form::Call(purity)) => {
                        let operands = instruction.op.operands().skip(1).cloned().collect();
                        wanted == purity && self.bind_value(arguments, Bound::Arguments(operands))
                    }
                    (Expression::ThreadLocal(_), Form::ThreadLocal) => true,
                    _ => false,
                };
                let result = instruction
                    .result
                    .as_ref()
                    .map(|(id, ty)| Operand::new(ty.clone(), Value::Local(*id)));
                fits && self.agrees_with_earlier(expression, &instruction.op)
                    && result.is_some_and(|result| self.bind_value(var, Bound::Operand(result)))
            }
            _ => false,
        }
    }

    /// One symbol stands for one callee or global, called with the same attributes.
    fn agrees_with_earlier(&self, expression: Expression, op: &Op) -> bool {
        let symbol = |expression| match expression {
            Expression::Call(_, symbol, _) | Expression::ThreadLocal(symbol) => Some(symbol),
            _ => None,
        };
        self.spelled.iter().all(|earlier| match earlier.pattern {
            &Pattern::Let(_, other)
                if symbol(other).is_some() && symbol(other) == symbol(expression) =>
            {
                earlier.node.head.op() == Some(op)
            }
            _ => true,
        })
    }
}

impl Rewriter<'_> {
    /// Matches `patterns` from statement `at` on, and calls `then` with each match and its end.
    pub(super) fn match_run<'a>(
        &self,
        rule: &Rule,
        patterns: &'a [Pattern],
        list: List<'a>,
        at: usize,
        found: &mut Match<'a>,
        then: Then<'_, 'a>,
    ) -> ControlFlow<()> {
        let Some((pattern, rest)) = patterns.split_first() else {
            return then(found, at);
        };
        if let Pattern::Hole(hole) = *pattern {
            let mut effects = Effects::default();
            for end in at..=list.nodes.len().min(at.saturating_add(self.reach)) {
                effects |= list.summaries.0[at..end]
                    .last()
                    .map(|(last, _)| *last)
                    .unwrap_or_default();
                let nodes = &list.nodes[at..end];
                if !self.may_fill(rule, hole, effects, found) {
                    break;
                }
                if found
                    .fillings
                    .iter()
                    .all(|other| other.hole != hole || other.nodes == nodes)
                {
                    let points = list.outline.points[at]..list.outline.points[end];
                    found.fillings.push(Filling {
                        hole,
                        nodes,
                        points,
                        effects,
                    });
                    self.match_run(rule, rest, list, end, found, then)?;
                    found.fillings.pop();
                }
            }
            return ControlFlow::Continue(());
        }
        let Some(node) = list
            .nodes
            .get(at)
            .filter(|node| is_same_kind(pattern, &node.head))
        else {
            return ControlFlow::Continue(());
        };
        let mut found = found.clone();
        if !found.bind_head(pattern, node) {
            return ControlFlow::Continue(());
        }
        found.spelled.push(Spelled {
            pattern,
            node,
            point: list.outline.points[at],
            arms: &list.outline.arms[at],
        });
        self.match_arms(
            rule,
            pattern.arms(),
            list,
            (at, 0),
            &mut found,
            &mut |found, _| self.match_run(rule, rest, list, at + 1, found, then),
        )
    }

    /// Matches the whole of each arm of a statement, from the given arm on.
    fn match_arms<'a>(
        &self,
        rule: &Rule,
        arms: &'a [Vec<Pattern>],
        list: List<'a>,
        (statement, arm): (usize, usize),
        found: &mut Match<'a>,
        then: Then<'_, 'a>,
    ) -> ControlFlow<()> {
        let Some(patterns) = arms.get(arm) else {
            return then(found, statement);
        };
        let inner = list.arm(statement, arm);
        self.match_run(rule, patterns, inner, 0, found, &mut |found, end| {
            if end < inner.nodes.len() {
                return ControlFlow::Continue(());
            }
            self.match_arms(rule, arms, list, (statement, arm + 1), found, then)
        })
    }
}

/// A quick test that spares most statements the copying of a match.
fn is_same_kind(pattern: &Pattern, head: &Head) -> bool {
    match pattern {
        Pattern::Start(_) => matches!(head, Head::Start(_)),
        Pattern::End(_) => matches!(head, Head::End(_)),
        Pattern::Store(..) | Pattern::Copy { .. } | Pattern::Let(..) => {
            matches!(head, Head::Instruction(instruction) if instruction.form != Form::Other)
        }
        _ => !head.is_marker() && head.op().is_none(),
    }
}
