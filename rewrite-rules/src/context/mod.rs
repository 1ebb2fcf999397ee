//! Puts the two sides of a rule into a context, as a pair of functions for the checker.
//!
//! The checker is the only judge of a rule: nothing here says what a statement means.
//!
//! In a *most general context*, the code around the pattern and each statement variable is a loop, in which the
//! environment chooses a deed of the account on every turn. It may also run the pattern any number of times, and is
//! shown each value that the pattern defines. There is one pair for each direction, for plain functions and for
//! coroutines, and for each choice of the objects that have a start somewhere, since that decides whether they
//! begin dead. A rule is proved if every pair is.
//!
//! That covers every match. An execution of a real function is a sequence of deeds, and the environment may choose
//! that very sequence, with the same values. Whatever the rest of the function could compute from is shown to the
//! environment, and so is refined in the target. Four bytes stand for any number, since the semantics treats bytes
//! alike, and one neighbour for all, since addresses constrain objects in pairs. This last step is an argument,
//! which `tests/campaign` tests.

mod action;
mod dialect;
mod general;
mod history;
mod needs;
mod perform;
mod random;
mod script;
mod side;
mod writer;

pub(crate) use self::action::{Action, Site, Variant, alphabet, bystander, starts};
pub(crate) use self::dialect::Dialect;
pub(crate) use self::general::General;
use self::history::Monitor;
pub(crate) use self::script::Script;
use self::writer::{Role, Writer};
use crate::rule::{Direction, Rule};

#[derive(Clone, Debug)]
pub(crate) enum Context {
    General(General),
    Scripted(Script),
}

impl Context {
    fn is_coroutine(&self) -> bool {
        match self {
            Context::General(general) => general.variant.coroutine,
            Context::Scripted(script) => script.coroutine,
        }
    }
}

/// A rule in one direction, and the release of LLVM to write it for.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) rule: &'a Rule,
    pub(crate) direction: Direction,
    pub(crate) dialect: Dialect,
}

/// A module with `@src` and `@tgt`.
pub(crate) struct Pair {
    pub(crate) text: String,
    /// For source and target, the choice of the environment's that leads to each block.
    pub(crate) choices: [Vec<Option<(Site, Action)>>; 2],
}

/// Why a rule cannot be put into a context.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Misfit {
    #[error("the context breaks a side condition")]
    BrokenCondition,
    #[error("a side condition depends on what happens between a save and a suspend of the pattern")]
    CopiedSuspend,
}

impl<'a> Setting<'a> {
    pub(crate) fn new(rule: &'a Rule, direction: Direction) -> Self {
        Setting {
            rule,
            direction,
            dialect: Dialect::NEWEST,
        }
    }

    /// The most general contexts, which together cover every function.
    pub(crate) fn general_contexts(self) -> impl Iterator<Item = General> {
        let variants = Variant::all(self.rule, self.rule.sides(self.direction));
        variants.into_iter().map(|variant| General {
            variant,
            only: None,
        })
    }

    /// Whether any function of this variant can keep the side conditions.
    pub(crate) fn allows(self, variant: Variant) -> bool {
        let marked = variant.started | starts(self.rule.sides(self.direction)[0]);
        Monitor::of(self.rule).begin(marked).is_some()
    }

    /// The rule's two sides in `context`.
    pub(crate) fn pair(self, context: &Context) -> Result<Pair, Misfit> {
        self.pair_with(context, Role::Target)
    }

    /// A pair that is refuted just if the left side can run to its end in `context`.
    pub(crate) fn probe(self, context: &Context) -> Result<Pair, Misfit> {
        self.pair_with(context, Role::Probe)
    }

    /// A module with `@src` alone.
    pub(crate) fn source(self, context: &Context) -> Result<String, Misfit> {
        let (code, _) = self.write_source(context)?.finish("src");
        Ok(format!(
            "{code}\n{}",
            self.dialect.declarations(self.rule, &code)
        ))
    }

    /// A module in which `@src` has been rewritten.
    pub(crate) fn rewritten(self, context: &Context) -> Result<String, Misfit> {
        let target = Writer::new(self, context, Role::Target, Monitor::lenient());
        let (code, _) = write(target)?.finish("src");
        Ok(format!(
            "{code}\n{}",
            self.dialect.declarations(self.rule, &code)
        ))
    }

    /// Whether every path through `script` keeps the side conditions.
    pub(crate) fn admits(self, script: &Script) -> bool {
        let context = Context::Scripted(script.clone());
        let mut writer = Writer::new(self, &context, Role::Source, Monitor::of(self.rule));
        writer.write_script(script);
        let kind_fits = match script.coroutine {
            true => !self.rule.is_plain(),
            false => !self.rule.effects().suspends(),
        };
        kind_fits && !writer.broke_condition
    }

    fn pair_with(self, context: &Context, role: Role) -> Result<Pair, Misfit> {
        let source = self.write_source(context)?;
        let target = Writer::new(self, context, role, Monitor::lenient());

        let (target, target_choices) = write(target)?.finish("tgt");
        let (source, source_choices) = source.finish("src");
        let code = format!("{source}\n{target}");
        Ok(Pair {
            text: format!("{code}\n{}", self.dialect.declarations(self.rule, &code)),
            choices: [source_choices, target_choices],
        })
    }

    fn write_source<'c>(self, context: &'c Context) -> Result<Writer<'c>, Misfit>
    where
        'a: 'c,
    {
        let monitor = match context {
            Context::General(_) => Monitor::of(self.rule),
            // No path is cut off, so one copy of the code serves them all.
            Context::Scripted(script) if self.admits(script) => Monitor::lenient(),
            Context::Scripted(_) => return Err(Misfit::BrokenCondition),
        };
        write(Writer::new(self, context, Role::Source, monitor))
    }
}

fn write(mut writer: Writer<'_>) -> Result<Writer<'_>, Misfit> {
    match writer.context {
        Context::General(general) => writer.write_general(general),
        Context::Scripted(script) => writer.write_script(script),
    }
    if writer.copied_suspend {
        return Err(Misfit::CopiedSuspend);
    }
    Ok(writer)
}
