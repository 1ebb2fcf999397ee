//! Decides side conditions for a match. Each answer is `true` only if the condition holds on every
//! path, which is what the proof of a rule assumes.

use relive_ir::{Attribute, LocalId, Operand, Type, Value};

use super::Rewriter;
use super::matching::{Bound, Match};
use crate::effects::{Effect, Effects, Object};
use crate::program::flow::Point;
use crate::program::{Head, as_object, as_value};
use crate::rule::condition::{Scope, Test};
use crate::rule::pattern::{Hole, Pattern, Var, flatten};
use crate::rule::{Direction, Rule};

impl Rewriter<'_> {
    /// What can be ruled out before looking for a match.
    pub(super) fn may_apply(&self, rule: &Rule, direction: Direction) -> bool {
        let is_plain = !self.origin.coroutine;
        let spelled = |side: &[Pattern]| flatten(side).iter().any(|p| p.effects().suspends());
        if is_plain {
            !rule.sides(direction).into_iter().any(spelled)
        } else {
            !rule.requires(Test::Plain)
        }
    }

    /// Whether statements with these effects, or more, may still fill `hole`.
    pub(super) fn may_fill(
        &self,
        rule: &Rule,
        hole: Hole,
        effects: Effects,
        found: &Match<'_>,
    ) -> bool {
        rule.tests().all(|test| match test {
            Test::No(effect, Scope::In(other)) if other == hole => {
                bound(effect, found).is_none_or(|effect| !effects.has(effect))
            }
            _ => true,
        })
    }

    pub(super) fn holds(&self, rule: &Rule, direction: Direction, found: &Match<'_>) -> bool {
        rule.tests().all(|test| self.passes(test, found))
            && self.return_edges_are_idle(rule, found)
            && self.saves_nest(found)
            && (!rule.repeats_calls(direction) || self.arguments_are_not_undef(found))
            && self.inputs_are_fixed(rule, found)
    }

    fn passes(&self, test: Test, found: &Match<'_>) -> bool {
        let entry = &self.pasts[found.span.start];
        let starts_only_while = |object: Object, may_start: &dyn Fn(Point) -> bool| {
            let is_start = |&point: &Point| self.flow.head(point) == Some(&Head::Start(object));
            self.flow.points().filter(is_start).all(may_start)
        };
        match test {
            Test::No(effect, scope) => {
                bound(effect, found).is_some_and(|effect| !self.effects(scope, found).has(effect))
            }
            Test::Alive(object) => !entry.dead.contains(found.object(object)),
            Test::Dead(object) => !entry.alive.contains(found.object(object)),
            Test::Marked(object) => self.total.starts.contains(found.object(object)),
            Test::Once(object) => {
                let object = found.object(object);
                starts_only_while(object, &|point| {
                    !self.pasts[point].effects.starts.contains(object)
                })
            }
            Test::Apart(a, b) => {
                let (a, b) = (found.object(a), found.object(b));
                let is_dead =
                    |object| move |point: Point| !self.pasts[point].alive.contains(object);
                (is_dead(a)(0) || is_dead(b)(0))
                    && starts_only_while(a, &is_dead(b))
                    && starts_only_while(b, &is_dead(a))
            }
            Test::NoUndef(var) => operands(found, var)
                .is_some_and(|operands| operands.iter().all(|o| self.is_noundef(o))),
            Test::Plain => !self.origin.coroutine,
        }
    }

    fn effects(&self, scope: Scope, found: &Match<'_>) -> Effects {
        match scope {
            Scope::In(hole) => {
                let fillings = found.fillings.iter().filter(|filling| filling.hole == hole);
                fillings
                    .map(|filling| {
                        filling
                            .effects
                            .reaching(self.pasts[filling.points.start].effects.escapes)
                    })
                    .collect()
            }
            Scope::Before => self.pasts[found.span.start].effects,
            Scope::After => {
                self.flow.onward([found.span.end], &self.pasts)
                    | self.effects(Scope::AfterExit, found)
            }
            Scope::AfterExit => {
                let inside = found
                    .fillings
                    .iter()
                    .flat_map(|filling| filling.points.clone());
                let jumps =
                    inside.filter(|&point| matches!(self.flow.head(point), Some(Head::Goto(..))));
                let suspends = found
                    .spelled
                    .iter()
                    .filter(|spelled| matches!(spelled.pattern, Pattern::Suspend { .. }));
                let arms = suspends
                    .flat_map(|suspend| suspend.arms)
                    .map(|arm| arm.points[0]);
                self.flow.onward(jumps.chain(arms), &self.pasts)
            }
            Scope::Elsewhere => {
                let others = self
                    .flow
                    .points()
                    .filter(|&point| found.spelled.iter().all(|own| own.point != point));
                others
                    .map(|point| self.flow.effects(point, &self.pasts[point]))
                    .collect()
            }
            Scope::Anywhere => self.total,
        }
    }

    /// What runs between a suspend and the return may undo what the paths say of the resumption.
    fn return_edges_are_idle(&self, rule: &Rule, found: &Match<'_>) -> bool {
        if !self.origin.coroutine || !rule.follows_paths() {
            return true;
        }
        let points = self.flow.return_edges();
        let heads = points.iter().filter_map(|&point| self.flow.head(point));
        let objects = found.objects.iter().flatten().copied().collect();
        (!rule.edits().is_empty() || !points.contains(&found.span.start))
            && heads.map(Head::effects).collect::<Effects>().spare(objects)
    }

    /// A pattern holds all or nothing of the stretch from a save to its suspend, in which a call
    /// may resume the coroutine. So does each of its statement variables.
    fn saves_nest(&self, found: &Match<'_>) -> bool {
        let is_pending = |point: Point| self.pasts[point].saved;
        let uses = |token: LocalId| {
            let uses_token = |head: &Head| {
                let mut used = false;
                head.for_each_operand(|operand| used |= as_value(operand) == Some(token));
                used
            };
            let spelled = found
                .spelled
                .iter()
                .filter(|spelled| uses_token(&spelled.node.head));
            (spelled.count(), self.program.tree.count(uses_token))
        };
        let mut suspending = found
            .fillings
            .iter()
            .filter(|filling| filling.effects.suspends());
        suspending
            .all(|filling| !is_pending(filling.points.start) && !is_pending(filling.points.end))
            && !is_pending(found.span.start)
            && found
                .spelled
                .iter()
                .all(|spelled| match *spelled.node.head {
                    Head::Save(token) => uses(token).0 == uses(token).1,
                    _ => true,
                })
    }

    /// An input that the proof fixes at the pattern's entry must not change in one of its loops.
    fn inputs_are_fixed(&self, rule: &Rule, found: &Match<'_>) -> bool {
        let loops = found
            .spelled
            .iter()
            .filter(|spelled| matches!(spelled.pattern, Pattern::Loop(..)));
        let mut changing = Vec::new();
        for spelled in loops {
            spelled
                .node
                .walk(&mut |head| head.for_each_result(|id| changing.push(id)));
        }
        let changes =
            |operand: &Operand| as_value(operand).is_some_and(|id| changing.contains(&id));
        changing.is_empty()
            || rule.inputs().into_iter().all(|input| {
                rule.varies(input)
                    || !operands(found, input)
                        .unwrap_or_default()
                        .iter()
                        .any(changes)
            })
    }

    /// Two uses of undef may differ, so two calls with it are not the same call.
    fn arguments_are_not_undef(&self, found: &Match<'_>) -> bool {
        let calls = found
            .values
            .iter()
            .flatten()
            .filter(|bound| matches!(bound, Bound::Arguments(_)));
        calls
            .flat_map(Bound::operands)
            .all(|argument| self.is_noundef(argument))
    }

    fn is_noundef(&self, operand: &Operand) -> bool {
        let Some(id) = as_value(operand) else {
            return as_object(operand).is_some()
                || matches!(
                    operand.value,
                    Value::Int(_) | Value::Float(_) | Value::Null | Value::Zero | Value::Global(_)
                );
        };
        if let Some(parameter) = self.origin.function.params.get(id.index()) {
            return parameter.attrs.has(&Attribute::NoUndef);
        }
        self.flow.points().any(|point| match self.flow.head(point) {
            Some(Head::Instruction(instruction)) => {
                instruction.noundef
                    && instruction
                        .result
                        .as_ref()
                        .is_some_and(|(own, _)| *own == id)
            }
            _ => false,
        })
    }

    /// The values that a new branch may test: the Boolean parameters, and what other branches test.
    pub(super) fn conditions(&self) -> Vec<Operand> {
        let parameters = self.origin.function.params.iter().enumerate();
        let booleans = parameters.filter(|(_, parameter)| parameter.ty == Type::BOOL);
        let mut conditions: Vec<_> = booleans
            .map(|(index, _)| Operand::new(Type::BOOL, Value::Local(LocalId(index as u32))))
            .collect();
        self.program.tree.walk(&mut |head| match head {
            Head::If(condition) if !conditions.contains(condition) => {
                conditions.push(condition.clone())
            }
            _ => {}
        });
        conditions
    }
}

fn operands<'m>(found: &'m Match<'_>, var: Var) -> Option<&'m [Operand]> {
    found.values[var.0].as_ref().map(|bound| bound.operands())
}

/// `effect` on the object that its variable stands for, if that is known yet.
fn bound(effect: Effect, found: &Match<'_>) -> Option<Effect> {
    match effect {
        Effect::On(touch, variable) => Some(Effect::On(touch, found.objects[variable.0]?)),
        other => Some(other),
    }
}
