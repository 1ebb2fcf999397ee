//! The two sides of a rule.

use crate::effects::{Effect, Effects, Object, Touch};

/// A statement variable, such as `S`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Hole(pub(crate) usize);

/// A variable for a value or a token, such as `%x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Var(pub(crate) usize);

/// A variable for a function or a global, such as `@f`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(crate) usize);

/// What a [`Var`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    /// The contents of an object, or the arguments or result of a call.
    Data,
    Condition,
    Address,
    Pointer,
    Token,
}

/// One statement of a pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Hole(Hole),
    Start(Object),
    End(Object),
    Store(Argument, Object),
    Copy { from: Object, to: Object },
    Let(Var, Expression),
    Save(Var),
    Suspend { token: Option<Var>, last: bool },
    If(Var, [Vec<Pattern>; 2]),
    Loop(Vec<Pattern>, Var),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expression {
    Load(Object),
    Address(Object),
    Equal(Object, Object),
    Call(Purity, Symbol, Var),
    ThreadLocal(Symbol),
    /// No instruction: this takes the place of the variable in all its uses.
    Same(Argument),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purity {
    ReadNone,
    CoroReadNone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Var(Var),
    Undef,
    Poison,
    False,
}

/// A change to every statement of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    DropStarts(Object),
    DropEnds(Object),
    Replace { old: Object, new: Object },
}

impl Pattern {
    pub(crate) fn arms(&self) -> &[Vec<Pattern>] {
        match self {
            Pattern::If(_, arms) => arms,
            Pattern::Loop(body, _) => std::slice::from_ref(body),
            _ => &[],
        }
    }

    pub(crate) fn defines(&self) -> Option<Var> {
        match *self {
            Pattern::Let(var, _) | Pattern::Save(var) => Some(var),
            _ => None,
        }
    }

    pub(crate) fn uses(&self) -> Option<Var> {
        match *self {
            Pattern::Store(Argument::Var(var), _)
            | Pattern::Let(_, Expression::Same(Argument::Var(var)) | Expression::Call(.., var))
            | Pattern::If(var, _)
            | Pattern::Loop(_, var) => Some(var),
            Pattern::Suspend { token, .. } => token,
            _ => None,
        }
    }

    /// What the statement itself does, without its arms and holes.
    pub(crate) fn effects(&self) -> Effects {
        use Effect::On;
        match *self {
            Pattern::Start(object) => On(Touch::Start, object).into(),
            Pattern::End(object) => On(Touch::End, object).into(),
            Pattern::Store(_, object) => On(Touch::Write, object).into(),
            Pattern::Copy { from, to } => [On(Touch::Read, from), On(Touch::Write, to)].into(),
            Pattern::Let(_, Expression::Load(object)) => On(Touch::Read, object).into(),
            Pattern::Let(_, Expression::Address(object)) => On(Touch::Escape, object).into(),
            Pattern::Let(_, Expression::Equal(a, b)) => {
                [On(Touch::Escape, a), On(Touch::Escape, b)].into()
            }
            Pattern::Save(_) => Effect::Suspend.into(),
            Pattern::Suspend { .. } => [Effect::Suspend, Effect::Call].into(),
            Pattern::Hole(_) | Pattern::Let(..) | Pattern::If(..) | Pattern::Loop(..) => {
                Effects::default()
            }
        }
    }
}

/// Every statement of `side`, each before those inside it.
pub(crate) fn flatten(side: &[Pattern]) -> Vec<&Pattern> {
    let mut all = Vec::new();
    for pattern in side {
        all.push(pattern);
        all.extend(pattern.arms().iter().flat_map(|arm| flatten(arm)));
    }
    all
}

/// Calls `visit` on each statement with the variables that are defined on every path to it, and
/// gives those at the end. A loop comes after its body, where its condition is read.
pub(crate) fn walk_scopes<'a>(
    side: &'a [Pattern],
    mut scope: Vec<Var>,
    visit: &mut impl FnMut(&'a Pattern, &[Var]),
) -> Vec<Var> {
    for pattern in side {
        match pattern {
            Pattern::Loop(body, _) => scope = walk_scopes(body, scope, visit),
            _ => {
                for arm in pattern.arms() {
                    walk_scopes(arm, scope.clone(), visit);
                }
            }
        }
        visit(pattern, &scope);
        scope.extend(pattern.defines());
    }
    scope
}
