//! A module that `opt` printed.

use std::sync::Arc;

use indexmap::IndexSet;
use relive_ir::{Module, Name, ParseError};

use crate::exports::Side;
use crate::symbols::Symbols;

pub(super) struct Dump {
    pub(super) text: Arc<str>,
    pub(super) module: Module,
    pub(super) symbols: Symbols,
}

impl Dump {
    pub(super) fn parse(text: &Arc<str>) -> Result<Dump, ParseError> {
        let module = relive_ir::parse(text, "the dump")?;
        Ok(Dump {
            text: Arc::clone(text),
            symbols: Symbols::of(&module),
            module,
        })
    }

    pub(super) fn side(&self) -> Side<'_> {
        (&self.module, &self.symbols)
    }

    /// The functions that call `name`, if nothing else can.
    pub(super) fn all_callers(&self, name: &str) -> Option<Vec<&Name>> {
        let only_calls = |user: &&Name| {
            let mentions = self
                .symbols
                .get(user)
                .into_iter()
                .flat_map(|it| &it.mentions);
            let code = self
                .module
                .function(user)
                .into_iter()
                .flat_map(|it| it.instructions());
            let callees = code.filter_map(|it| it.op.as_call()?.callee_name());
            mentions.filter(|it| **it == name).count() == callees.filter(|it| **it == name).count()
        };
        let users: Vec<_> = self.symbols.users(name).collect();
        (self.symbols.get(name)?.is_local() && users.iter().all(only_calls)).then_some(users)
    }
}

/// A hash of all that a verdict on the function `name` can depend on, which local names and lines
/// are not.
///
/// That is each symbol that either side reaches, as both sides have it. What may be assumed of a
/// local symbol hangs on its users, so they count as reached.
pub(super) fn meaning(dumps: [&Dump; 2], name: &Name) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new_derive_key("meaning");
    for dump in dumps {
        hasher.update(dump.symbols.settings.as_bytes());
    }
    let (mut names, mut next) = (IndexSet::from([name]), 0);
    while let Some(&name) = names.get_index(next) {
        next += 1;
        hasher.update(blake3::hash(name.as_bytes()).as_bytes());
        for Dump { symbols, .. } in dumps {
            let symbol = symbols.get(name);
            hasher.update(symbol.map_or(&[0; 32], |symbol| symbol.hash.as_bytes()));
            names.extend(symbol.into_iter().flat_map(|symbol| &symbol.mentions));
            if symbol.is_some_and(|symbol| symbol.is_local()) {
                names.extend(symbols.users(name));
            }
        }
    }
    hasher.finalize()
}

/// A hash of all that a counterexample or a reason can quote.
pub(super) fn wording(dumps: [&Dump; 2], name: &Name) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new_derive_key("wording");
    for text in [&**name, &*dumps[0].text, &*dumps[1].text] {
        hasher.update(blake3::hash(text.as_bytes()).as_bytes());
    }
    hasher.finalize()
}
