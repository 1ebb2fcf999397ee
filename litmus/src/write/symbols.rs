//! Decides which symbols and types the two sides can share, and names the others.

use std::collections::HashSet;

use indexmap::IndexMap;
use relive_checker::Subject;
use relive_ir::{Module, Name, Type};

use crate::Pair;

const SIDES: [&str; 2] = ["src", "tgt"];

/// For each side, the symbols that its function reaches and what the merged module calls them.
pub(super) struct Naming {
    pub(super) symbols: [IndexMap<Name, Name>; 2],
    /// The named types that both modules have, with different contents.
    disputed_types: HashSet<Name>,
}

impl Naming {
    pub(super) fn new(pair: Pair<'_>) -> Naming {
        let subjects = [pair.source, pair.target];
        let modules = subjects.map(Subject::module);
        let roots = subjects.map(|subject| &subject.function().name);
        let reached = [0, 1].map(|side| modules[side].reachable(roots[side]));
        let disputed_types = disputed_types(modules);

        let in_both = || reached[0].intersection(&reached[1]).copied();
        let differs = |name: &&Name| roots.contains(name) || !same(modules, name, &disputed_types);
        let mut disputed: HashSet<_> = in_both().filter(differs).collect();
        // Whatever runs or holds something disputed is disputed. A variable has no fixed contents.
        let is_variable = |name: &Name| modules[0].global(name).is_some_and(|it| !it.constant);
        let holders: Vec<_> = (in_both().filter(|name| !is_variable(name)))
            .map(|name| (name, modules[0].mentions(name)))
            .collect();
        spread(&mut disputed, &holders);

        let taken = |name: &str| (0..2).any(|side| reached[side].iter().any(|it| **it == name));
        let symbols = [0, 1].map(|side| {
            let rename = |name: &Name| {
                let is_declared =
                    (modules[side].function(name)).is_some_and(|f| f.is_declaration());
                let looks_paired = SIDES.iter().any(|side| name.starts_with(side));
                let mut new = match name {
                    _ if name == roots[side] => return SIDES[side].into(),
                    _ if disputed.contains(name) && !is_declared => {
                        format!("{name}.{}", SIDES[side])
                    }
                    _ if SIDES.contains(&name.as_str()) || (looks_paired && !is_declared) => {
                        format!("{name}.helper")
                    }
                    // LLVM wants numbered symbols to count up without gaps.
                    _ if name.is_number() => format!("unnamed.{name}"),
                    _ => return name.clone(),
                };
                while taken(&new) {
                    new.push('_');
                }
                Name::from(new)
            };
            let names = reached[side].iter();
            names.map(|&name| (name.clone(), rename(name))).collect()
        });
        Naming {
            symbols,
            disputed_types,
        }
    }

    pub(super) fn type_name(&self, modules: [&Module; 2], side: usize, name: &Name) -> Name {
        if !self.disputed_types.contains(name) {
            return name.clone();
        }
        let mut new = format!("{name}.{}", SIDES[side]);
        while modules.iter().any(|it| it.types.contains_key(&*new)) {
            new.push('_');
        }
        new.into()
    }
}

/// Adds to `disputed` each holder that mentions something in it, directly or not.
fn spread<'a>(disputed: &mut HashSet<&'a Name>, holders: &[(&'a Name, Vec<&'a Name>)]) {
    loop {
        let before = disputed.len();
        for (holder, mentioned) in holders {
            if mentioned.iter().any(|name| disputed.contains(name)) {
                disputed.insert(holder);
            }
        }
        if disputed.len() == before {
            return;
        }
    }
}

/// Whether one definition of `name` serves both sides, leaving aside the symbols that it mentions.
fn same(modules: [&Module; 2], name: &str, disputed_types: &HashSet<Name>) -> bool {
    let [source, target] = modules;
    if let (Some(ours), Some(theirs)) = (source.function(name), target.function(name)) {
        return (ours.is_declaration() && theirs.is_declaration()) || source.has_same(target, name);
    }
    if let (Some(ours), Some(theirs)) = (source.global(name), target.global(name)) {
        return ours.ty == theirs.ty
            && !named_in(&ours.ty)
                .iter()
                .any(|&it| disputed_types.contains(it))
            && (ours.constant, ours.thread_local) == (theirs.constant, theirs.thread_local)
            && (!ours.constant || ours.initializer == theirs.initializer);
    }
    let aliases = source.alias(name).zip(target.alias(name));
    aliases.is_some_and(|(ours, theirs)| ours.target == theirs.target)
}

fn disputed_types([source, target]: [&Module; 2]) -> HashSet<Name> {
    let in_both = (source.types.iter()).filter(|(name, _)| target.types.contains_key(*name));
    let differ = in_both
        .clone()
        .filter(|(name, body)| target.types[*name] != **body);
    let mut disputed = differ.map(|(name, _)| name).collect();
    let holders = in_both.filter_map(|(name, body)| Some((name, named_in(body.as_ref()?))));
    spread(&mut disputed, &holders.collect::<Vec<_>>());
    disputed.into_iter().cloned().collect()
}

/// The named types that `ty` holds by value.
fn named_in(ty: &Type) -> Vec<&Name> {
    match ty {
        Type::Named(name) => vec![name],
        Type::Array { element, .. } | Type::Vector { element, .. } => named_in(element),
        Type::Struct { fields, .. } => fields.iter().flat_map(named_in).collect(),
        _ => Vec::new(),
    }
}
