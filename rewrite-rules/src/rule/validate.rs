//! Checks that a rule's variables are bound where they are used.

use super::condition::Test;
use super::pattern::{Edit, Expression, Pattern, Purity, Sort, Symbol, Var, flatten, walk_scopes};
use super::{Direction, Rule};

pub(super) fn validate(rule: &Rule) -> Result<(), String> {
    let [left, right] = rule.sides(Direction::Forward);
    scopes(rule, left, "left")?;
    scopes(rule, right, "right")?;
    right_is_determined(rule, &flatten(left), &flatten(right))?;
    let is_loop = |pattern: &Pattern| matches!(pattern, Pattern::Loop(..));
    let mut bodies = rule
        .statements()
        .filter(|it| is_loop(it))
        .flat_map(Pattern::arms);
    if bodies.any(|body| flatten(body).into_iter().any(is_loop)) {
        return Err(
            "the loops of a pattern cannot nest, but a statement variable may hold loops"
                .to_owned(),
        );
    }
    for test in rule.tests() {
        if let Test::NoUndef(var) = test
            && !rule.inputs().contains(&var)
        {
            return Err(format!(
                "`noundef` is for inputs, but the rule defines {}",
                name(rule, var)
            ));
        }
    }
    let replacements = rule
        .edits()
        .iter()
        .filter(|edit| matches!(edit, Edit::Replace { .. }));
    if replacements.count() > 1 {
        return Err("`everywhere` replaces at most one object".to_owned());
    }
    Ok(())
}

fn name(rule: &Rule, var: Var) -> String {
    format!("`%{}`", rule.variables.values[var.0].0)
}

fn scopes(rule: &Rule, side: &[Pattern], which: &str) -> Result<(), String> {
    let (inputs, statements) = (rule.inputs(), flatten(side));
    let mut faults = Vec::new();
    walk_scopes(side, Vec::new(), &mut |pattern, scope| {
        if let Some(var) = pattern.uses() {
            let is_input = inputs.contains(&var) && rule.sort(var) != Sort::Token;
            if !is_input && !scope.contains(&var) {
                faults.push(format!("uses {} where it is not defined", name(rule, var)));
            }
        }
        if let Some(var) = pattern.defines() {
            if statements
                .iter()
                .filter(|other| other.defines() == Some(var))
                .count()
                > 1
            {
                faults.push(format!("defines {} twice", name(rule, var)));
            }
            if rule.sort(var) == Sort::Token
                && statements.iter().all(|other| other.uses() != Some(var))
            {
                faults.push(format!("has no suspend for the save {}", name(rule, var)));
            }
        }
    });
    faults
        .first()
        .map_or(Ok(()), |fault| Err(format!("the {which} side {fault}")))
}

/// A match of the left side must say what the right side is. Only objects and the conditions of
/// new branches are left to be chosen.
fn right_is_determined(rule: &Rule, left: &[&Pattern], right: &[&Pattern]) -> Result<(), String> {
    let unbound = |what: String| {
        Err(format!(
            "the right side uses {what}, which the left side does not"
        ))
    };
    for pattern in left {
        if let Pattern::Let(var, Expression::Same(_)) = pattern {
            return Err(format!(
                "the left side replaces {}, which matches no instruction; swap the sides",
                name(rule, *var)
            ));
        }
    }
    for pattern in right {
        if let Pattern::Hole(hole) = pattern
            && !left.contains(pattern)
        {
            return unbound(format!("`{}`", rule.variables.holes[hole.0]));
        }
        if let Some(wanted) = symbol(pattern)
            && left.iter().all(|other| symbol(other) != Some(wanted))
        {
            return unbound(format!("`@{}`", rule.variables.symbols[wanted.0.0]));
        }
        if let Some(var) = pattern.uses()
            && rule.inputs().contains(&var)
            && !matches!(pattern, Pattern::If(..))
            && left.iter().all(|other| other.uses() != Some(var))
        {
            return unbound(name(rule, var));
        }
    }
    Ok(())
}

/// The symbol of a statement, with how it is used.
fn symbol(pattern: &Pattern) -> Option<(Symbol, Option<Purity>)> {
    match *pattern {
        Pattern::Let(_, Expression::Call(purity, callee, _)) => Some((callee, Some(purity))),
        Pattern::Let(_, Expression::ThreadLocal(global)) => Some((global, None)),
        _ => None,
    }
}
