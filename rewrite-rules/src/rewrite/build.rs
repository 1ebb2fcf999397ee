//! Writes the new side of a rule in the place of a match.

use std::ops::Range;
use std::sync::Arc;

use relive_ir::{LocalId, Op, Operand, Type, Value};

use super::matching::{Bound, Match, Spelled};
use super::{ListPath, Rewriter};
use crate::effects::{Effect, Effects, Object, Objects, Touch};
use crate::program::{Form, Head, Instruction, Node, Program, as_object, as_value, pointer_to};
use crate::rule::Rule;
use crate::rule::pattern::{Argument, Expression, Pattern, Var};

impl Rewriter<'_> {
    /// Gives `None` if the match does not say what some new statement is, or if types disagree.
    pub(super) fn replace(
        &self,
        rule: &Rule,
        side: &[Pattern],
        found: &Match<'_>,
        path: &ListPath,
        run: Range<usize>,
    ) -> Option<Program> {
        let mut builder = Builder {
            rewriter: self,
            rule,
            found,
            values: found.values.clone(),
            program: self.program.clone(),
            replaced: Vec::new(),
        };
        let nodes = builder.statements(side)?;
        let Builder {
            mut program,
            replaced,
            ..
        } = builder;
        path.of_mut(&mut program).splice(run, nodes);
        for (old, new) in replaced {
            program.tree.walk_mut(&mut |head| {
                Arc::make_mut(head).edit_operands(|operand| {
                    if as_value(operand) == Some(old) {
                        operand.value = new.clone();
                    }
                });
            });
        }
        Some(program)
    }
}

struct Builder<'a> {
    rewriter: &'a Rewriter<'a>,
    rule: &'a Rule,
    found: &'a Match<'a>,
    values: Vec<Option<Bound>>,
    program: Program,
    /// Values that have lost their definitions, and what takes their places.
    replaced: Vec<(LocalId, Value)>,
}

impl Builder<'_> {
    fn statements(&mut self, side: &[Pattern]) -> Option<Vec<Node>> {
        let mut nodes = Vec::new();
        for pattern in side {
            match *pattern {
                Pattern::Hole(hole) => {
                    let filling = self.found.fillings.iter().find(|it| it.hole == hole)?;
                    nodes.extend_from_slice(filling.nodes);
                }
                Pattern::Let(var, Expression::Same(argument)) => self.substitute(var, argument)?,
                _ => nodes.push(self.statement(pattern)?),
            }
        }
        Some(nodes)
    }

    fn statement(&mut self, pattern: &Pattern) -> Option<Node> {
        let mut arms: Vec<_> = pattern
            .arms()
            .iter()
            .map(|arm| self.statements(arm))
            .collect::<Option<_>>()?;
        let same = self.matched(|it| it == pattern).map(|it| it.node.clone());
        let head = match *pattern {
            Pattern::Start(object) => Head::Start(self.found.object(object)),
            Pattern::End(object) => Head::End(self.found.object(object)),
            Pattern::Save(var) => Head::Save(self.define(var, &Type::Token)?),
            Pattern::Suspend { token, last } => {
                let old = self.matched(|other| matches!(other, Pattern::Suspend { .. }))?;
                arms.clone_from(&old.node.arms);
                let none = Operand::new(Type::Token, Value::TokenNone);
                Head::Suspend {
                    token: token.map_or(Some(none), |token| self.operand(token))?,
                    last,
                }
            }
            Pattern::If(condition, _) => Head::If(self.operand(condition)?),
            Pattern::Loop(_, condition) => match &self.values[condition.0] {
                Some(Bound::Test(test)) => Head::Loop(test.clone()),
                _ => Head::Loop(Some((self.operand(condition)?, true))),
            },
            // What both sides spell alike stays as it is.
            _ if same.is_some() => return same,
            Pattern::Store(value, object) => self.store(value, self.found.object(object))?,
            Pattern::Let(var, expression) => self.evaluate(var, expression)?,
            Pattern::Copy { .. } | Pattern::Hole(_) => return None,
        };
        Some(Node::new(head, arms))
    }

    fn matched(&self, wanted: impl Fn(&Pattern) -> bool) -> Option<&Spelled<'_>> {
        self.found.spelled.iter().find(|it| wanted(it.pattern))
    }

    fn operand(&self, var: Var) -> Option<Operand> {
        match self.values[var.0].as_ref()? {
            Bound::Operand(operand) => Some(operand.clone()),
            _ => None,
        }
    }

    fn argument(&self, argument: Argument, ty: &Type) -> Option<Operand> {
        let constant = match argument {
            Argument::Var(var) => return self.operand(var),
            Argument::Undef => Value::Undef,
            Argument::Poison => Value::Poison,
            Argument::False => Value::Int(0),
        };
        Some(Operand::new(ty.clone(), constant))
    }

    /// The local for `var`: the one that it matched, or else a new one.
    fn define(&mut self, var: Var, ty: &Type) -> Option<LocalId> {
        if self.values[var.0].is_none() {
            let names = &mut Arc::make_mut(&mut self.program.names).values;
            let id = LocalId(names.len() as u32);
            names.push(self.rule.variables.values[var.0].0.as_str().into());
            self.values[var.0] = Some(Bound::Operand(Operand::new(ty.clone(), Value::Local(id))));
        }
        self.operand(var)
            .filter(|operand| operand.ty == *ty)?
            .as_local()
    }

    fn substitute(&mut self, var: Var, argument: Argument) -> Option<()> {
        let old = self.operand(var)?;
        let new = self
            .argument(argument, &old.ty)
            .filter(|new| new.ty == old.ty)?;
        self.replaced.push((old.as_local()?, new.value));
        Some(())
    }

    fn store(&self, value: Argument, object: Object) -> Option<Head> {
        let slot = &self.program.slots()[object.0];
        let value = self.argument(value, &slot.ty)?;
        let module = self.rewriter.origin.module;
        if module.store_size(&value.ty) != Some(slot.size) {
            return None;
        }
        // A stored pointer may be based on any object.
        let escapes = match as_object(&value) {
            Some(stored) => Objects::of(stored),
            None if value.ty.scalar().is_ptr() => {
                (0..self.program.slots().len()).map(Object).collect()
            }
            None => Objects::NONE,
        };
        let effects = Effects::escaping(escapes) | Effect::On(Touch::Write, object).into();
        let align = slot.align.or(module.preferred_align(&slot.ty));
        // A store that the source writes without an alignment must come out the same.
        let matched = self
            .matched(|other| matches!(other, Pattern::Store(..)))
            .and_then(|store| store.node.head.op());
        let implicit = matches!(matched, Some(Op::Store { align: None, .. }))
            && module.abi_align(&value.ty) <= align;
        let pointee = relive_ir::PointerType {
            address_space: 0,
            pointee: Some(Arc::new(value.ty.clone())),
        };
        let ptr = Operand::new(Type::Ptr(pointee), pointer_to(object));
        let op = Op::Store {
            value,
            ptr,
            align: align.filter(|_| !implicit),
            volatile: false,
            atomic: None,
        };
        Some(Head::Instruction(Instruction {
            result: None,
            op,
            metadata: Vec::new(),
            form: Form::Store,
            effects,
            noundef: false,
        }))
    }

    /// A copy of the matched statement that computes the same, perhaps of another object.
    fn evaluate(&mut self, var: Var, expression: Expression) -> Option<Head> {
        let (model, objects) =
            self.found
                .spelled
                .iter()
                .find_map(|spelled| match (spelled.pattern, expression) {
                    (&Pattern::Let(_, other), _) if other == expression => Some((spelled, None)),
                    (&Pattern::Let(_, Expression::Load(old)), Expression::Load(new))
                    | (&Pattern::Let(_, Expression::Address(old)), Expression::Address(new)) => {
                        Some((spelled, Some([old, new])))
                    }
                    _ => None,
                })?;
        let Head::Instruction(Instruction {
            result: Some((_, ty)),
            ..
        }) = &*model.node.head
        else {
            return None;
        };
        let mut head = Head::clone(&model.node.head);
        if let Some([old, new]) =
            objects.map(|pair| pair.map(|variable| self.found.object(variable)))
        {
            if self.program.slots()[old.0] != self.program.slots()[new.0] {
                return None;
            }
            head.rename_objects(|_| new);
        }
        let id = self.define(var, ty)?;
        head.rename_results(|_| id);
        Some(head)
    }
}
