//! Reads a version of a module at the cost of what differs from an earlier one.

use std::sync::Arc;

use indexmap::IndexSet;

use super::parser::Parser;
use crate::escape::unquote_name;
use crate::listing::{Items, Section, leading_name};
use crate::{Listing, MetadataId, Module, Name, verify};

impl Listing {
    /// What [`parse`](crate::parse) would give for this text, given that `module` is what it gave for
    /// `earlier`. The two modules share all that is spelled the same. The order of symbols may be
    /// another, and lines count from no fixed place.
    ///
    /// There is no result if only a reading of the whole text can tell, as when it has an error.
    pub fn parse_after(&self, earlier: &Listing, module: &Module) -> Option<Module> {
        let (old, new) = (earlier.items.as_ref()?, self.items.as_ref()?);
        if old.settings != new.settings || !is_reading_of(old, module) {
            return None;
        }
        let mut revised = module.clone();
        let mut names: IndexSet<_> = IndexSet::from_iter(old.by_name.unshared_keys(&new.by_name));
        let (mut stale_groups, mut stale_comdats) = (Vec::new(), IndexSet::<&str>::new());
        let (mut lost_symbols, mut redefines_node) = (Vec::new(), false);
        for &name in &names {
            let Some(was) = old.by_name.get(name) else {
                continue;
            };
            let now = new.by_name.get(name).map(|it| it.section);
            let plain = unquote_name(&name[1..]);
            match was.section {
                // The layout of anything may have changed.
                Section::Type if now.is_some() => return None,
                Section::Type => revised.types.remove(&*plain),
                Section::Comdat => _ = stale_comdats.insert(name.as_str()),
                // What stays of its kind keeps its place.
                Section::Function if now == Some(Section::Function) => {}
                Section::Data if now == Some(Section::Data) && module.global(&plain).is_some() => {}
                Section::Data | Section::Function => {
                    revised.functions.remove(&*plain);
                    revised.globals.remove(&*plain);
                    revised.aliases.remove(&*plain);
                    lost_symbols.extend(now.is_none().then(|| Name::from(&*plain)));
                }
                Section::Group => stale_groups.push(name.as_str()),
                Section::NamedMetadata => revised.named_metadata.remove(&*plain),
                Section::Node if now.is_some() => redefines_node = true,
                Section::Node => revised.metadata.remove(&MetadataId(plain.parse().ok()?)),
            }
        }
        if !stale_comdats.is_empty() {
            let is_stale = |line| leading_name(line).is_some_and(|it| stale_comdats.contains(it));
            let kept = module.directives.iter().filter(|line| !is_stale(line));
            revised.directives = Arc::new(kept.cloned().collect());
        }
        if !stale_groups.is_empty() {
            let is_stale = |text| groups_in(text).any(|group| stale_groups.contains(&group));
            let users = (new.by_name.iter()).filter(|(_, item)| is_stale(&item.text));
            names.extend(users.map(|(name, _)| name));
        }
        add(&mut revised, &text_of(new, &names))?;
        if redefines_node {
            verify::ranges(&revised).ok()?;
        }
        (is_reading_of(new, &revised) && !mentions_any(&revised, &lost_symbols)).then_some(revised)
    }
}

/// Whether each item gave the module one entry, and nothing was assumed.
fn is_reading_of(items: &Items, module: &Module) -> bool {
    let count = |section: Section| items.counts[section as usize];
    module.assumptions.is_empty()
        && count(Section::Type) == module.types.len()
        && count(Section::Data) == module.globals.len() + module.aliases.len()
        && count(Section::Function) == module.functions.len()
        && count(Section::NamedMetadata) == module.named_metadata.len()
        && count(Section::Node) == module.metadata.len()
}

/// Each `#N` in `text`, even inside a string.
fn groups_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('#').map(|(at, _)| {
        let digits = text[at + 1..].bytes().take_while(u8::is_ascii_digit);
        &text[at..=at + digits.count()]
    })
}

/// The items of these names, and the groups that they use. A module keeps no groups.
fn text_of(items: &Items, names: &IndexSet<&Name>) -> String {
    let (mut text, mut groups) = (String::new(), IndexSet::<&str>::new());
    let named = names.iter().filter_map(|name| items.by_name.get(*name));
    for item in named.filter(|it| it.section != Section::Group) {
        text.extend([&item.text, "\n"]);
        groups.extend(groups_in(&item.text));
    }
    for group in groups.iter().filter_map(|name| items.by_name.get(*name)) {
        text.extend([&group.text, "\n"]);
    }
    text
}

/// Reads and verifies definitions, which take the place of any of the same name.
fn add(module: &mut Module, text: &str) -> Option<()> {
    let mut parser = Parser::new(text);
    parser.module.data_layout = module.data_layout.clone();
    parser.top_level().ok()?;
    parser.expand_groups().ok()?;
    let (pointers, added) = (parser.pointers(), parser.module);
    module.types.insert_all(&added.types);
    module.globals.insert_all(&added.globals);
    (added.aliases.keys()).for_each(|it| module.globals.remove(it));
    module.aliases.insert_all(&added.aliases);
    module.functions.insert_all(&added.functions);
    module.metadata.insert_all(&added.metadata);
    module.named_metadata.insert_all(&added.named_metadata);
    if !added.directives.is_empty() {
        Arc::make_mut(&mut module.directives).extend_from_slice(&added.directives);
    }
    if !added.assumptions.is_empty() || !parser.mentions.are_defined_in(module) {
        return None;
    }
    if !added.types.is_empty() {
        verify::named_types(module).ok()?;
    }
    verify::part(module, added, pointers).ok()
}

fn mentions_any(module: &Module, names: &[Name]) -> bool {
    let names: IndexSet<_> = names.iter().collect();
    let mut digests = module.symbol_names().filter_map(|it| module.digest(it));
    !names.is_empty() && digests.any(|it| it.mentions.iter().any(|it| names.contains(it)))
}
