//! The primitive actions of which any context is made.

use crate::effects::{Effect, Effects, Object, Objects, Touch};
use crate::rule::Rule;
use crate::rule::condition::{Scope, Test};
use crate::rule::pattern::{Expression, Hole, Pattern, Sort, Var, flatten, walk_scopes};

/// A place where the context acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Site {
    /// Before and after the pattern.
    Around,
    In(Hole),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Start(Object),
    End(Object),
    /// Stores any value, which may be poison.
    Store(Object),

    /// Loads the object and shows the value to the environment.
    Load(Object),
    /// Lets the environment read and write any of the object's bytes, but not keep its address.
    Lend(Object),
    /// Gives the environment the object's address to keep.
    Escape(Object),
    /// Starts an object and shows its address, which is all that matters of a neighbour on the stack.
    Appear(Object),
    /// Shows a value that the pattern has defined.
    Use(Var),
    /// Calls a function that may do anything.
    Call,
    /// Gives the environment the coroutine's handle.
    Publish,
    Suspend,
    /// Frees the coroutine's frame.
    Free,
    /// Runs the pattern, with undef for each input that may be undef if the flag is set.
    Enter {
        undef: bool,
    },
    /// Goes on from a statement variable to the rest of the pattern.
    Done,
    /// Jumps out of the pattern.
    Exit,
    Return,
}

impl Action {
    pub(super) fn effects(self, coroutine: bool) -> Effects {
        use Effect::On;
        match self {
            Action::Start(object) => On(Touch::Start, object).into(),
            Action::End(object) => On(Touch::End, object).into(),
            Action::Store(object) => On(Touch::Write, object).into(),
            Action::Load(object) => On(Touch::Read, object).into(),
            Action::Lend(object) => On(Touch::Access, object).into(),
            Action::Escape(object) => On(Touch::Escape, object).into(),
            Action::Appear(object) => [On(Touch::Start, object), On(Touch::Escape, object)].into(),
            Action::Call => Effect::Call.into(),

            Action::Suspend => [Effect::Suspend, Effect::Call].into(),
            // Locals die with the frame.
            Action::Free => [Effect::Suspend, Effect::Call, Effect::Marker].into(),
            // A coroutine's locals outlive its return, after which the caller may use them.
            Action::Return if coroutine => [Effect::Suspend, Effect::Call].into(),
            Action::Exit => Effect::Exit.into(),
            Action::Use(_)
            | Action::Publish
            | Action::Enter { .. }
            | Action::Done
            | Action::Return => Effects::default(),
        }
    }

    /// The label of the block that performs it.
    pub(super) fn label(self) -> &'static str {
        match self {
            Action::Start(_) | Action::Appear(_) => "start",
            Action::End(_) => "end",
            Action::Store(_) => "store",
            Action::Load(_) => "load",
            Action::Lend(_) => "lend",
            Action::Escape(_) | Action::Publish => "escape",
            Action::Use(_) => "use",
            Action::Call => "call",

            Action::Suspend => "suspend",
            Action::Free => "release",
            Action::Enter { .. } => "pattern",
            Action::Done => "done",
            Action::Exit => "exit",
            Action::Return => "leave",
        }
    }
}

/// The facts about a function that hold whichever path runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    pub(crate) coroutine: bool,
    /// The rule's objects that the context starts somewhere, and that are therefore dead at first.
    pub(crate) started: Objects,
}

impl Variant {
    /// The variants that between them cover every function in which `rule` may match.
    pub(crate) fn all(rule: &Rule, sides: [&[Pattern]; 2]) -> Vec<Variant> {
        let [left, right] = sides.map(starts);
        let mut choices = vec![Objects::NONE];
        for object in rule.objects() {
            let start = Effect::On(Touch::Start, object);
            let may_start = [Scope::Elsewhere, Scope::Anywhere].iter().all(|&scope| {
                [start, Effect::On(Touch::Access, object), Effect::Marker]
                    .iter()
                    .all(|&effect| !rule.requires(Test::No(effect, scope)))
            });
            // If both sides have a start, a context without one only has fewer actions.
            let covered = may_start && (left & right).contains(object);
            let ruled_out = rule.requires(Test::Marked(object)) && !left.contains(object);
            let with = choices
                .iter()
                .filter(|_| may_start)
                .map(|&set| set | Objects::of(object));
            let without = choices.iter().copied().filter(|_| !covered && !ruled_out);
            choices = with.chain(without).collect();
        }
        let kinds = [
            (!rule.effects().suspends()).then_some(false),
            (!rule.requires(Test::Plain)).then_some(true),
        ];
        let variants = |coroutine| {
            choices
                .iter()
                .map(move |&started| Variant { coroutine, started })
        };
        kinds.into_iter().flatten().flat_map(variants).collect()
    }
}

/// The objects that `side` starts.
pub(crate) fn starts(side: &[Pattern]) -> Objects {
    let effects = flatten(side).into_iter().map(Pattern::effects);
    effects.collect::<Effects>().starts
}

/// The object that stands for all those of the function that the rule does not name.
pub(crate) fn bystander(rule: &Rule) -> Object {
    Object(rule.variables.objects.len())
}

/// Every action at `site`, before the side conditions strike any out. An action's position here
/// is the number by which the environment asks for it.
pub(crate) fn alphabet(rule: &Rule, variant: Variant, site: Site) -> Vec<Action> {
    let mut actions = match site {
        Site::Around if !rule.edits().is_empty() => vec![],
        Site::Around if may_be_undef(rule).is_empty() => vec![Action::Enter { undef: false }],
        Site::Around => vec![
            Action::Enter { undef: false },
            Action::Enter { undef: true },
        ],
        Site::In(hole) => {
            let values = shared_values(rule, |pattern| *pattern == Pattern::Hole(hole));
            let uses = values.into_iter().map(Action::Use);
            [Action::Done, Action::Exit]
                .into_iter()
                .chain(uses)
                .collect()
        }
    };
    for object in rule.objects() {
        if variant.started.contains(object) {
            actions.push(Action::Start(object));
        }
        let others = [
            Action::End,
            Action::Store,
            Action::Load,
            Action::Escape,
            Action::Lend,
        ];
        actions.extend(others.map(|action| action(object)));
    }
    // Suspending changes no address, and freeing the frame is to a neighbour like its end. So a rule
    // that has a plain variant needs no neighbour in the other. When a save happens decides which neighbours die with the frame.
    let effects = rule.effects();
    let has_save = rule
        .statements()
        .any(|pattern| matches!(pattern, Pattern::Save(_)));
    if (effects.marks() && variant.coroutine == effects.suspends()) || has_save {
        actions.extend([Action::Appear, Action::End].map(|action| action(bystander(rule))));
    }
    actions.extend([Action::Call, Action::Return]);
    if variant.coroutine {
        actions.extend([Action::Free, Action::Suspend]);
    }
    actions
}

/// The inputs for which undef is more general than poison and ordinary values.
pub(super) fn may_be_undef(rule: &Rule) -> Vec<Var> {
    let mut inputs = rule.inputs();
    let is_stored = |var| {
        rule.statements()
            .any(|it| matches!(it, Pattern::Store(..)) && it.uses() == Some(var))
    };
    let is_copied = |var| {
        rule.statements()
            .any(|it| matches!(it, Pattern::Let(_, Expression::Same(_))) && it.uses() == Some(var))
    };
    inputs.retain(|&var| {
        rule.sort(var) == Sort::Data
            && (is_stored(var) || is_copied(var))
            && !rule.requires(Test::NoUndef(var))
    });
    inputs
}

/// The values that both sides define, and define before each statement that `at` accepts. Code
/// there that used any other would be ill-formed on one side.
pub(super) fn shared_values(rule: &Rule, at: impl Fn(&Pattern) -> bool) -> Vec<Var> {
    let mut shared: Vec<_> = (0..rule.variables.values.len()).map(Var).collect();
    shared.retain(|&var| rule.sort(var) != Sort::Token);
    for side in rule.sides(crate::Direction::Forward) {
        let mut met = false;
        let at_end = walk_scopes(side, Vec::new(), &mut |pattern, scope| {
            if at(pattern) {
                met = true;
                shared.retain(|var| scope.contains(var));
            }
        });
        shared.retain(|var| met || at_end.contains(var));
    }
    shared
}
