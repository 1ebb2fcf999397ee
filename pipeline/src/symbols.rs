//! An index of a module's symbols: what each is, whom it mentions and who mentions it.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use relive_ir::{Fingerprint, Linkage, Module, Name};

pub(crate) struct Symbols {
    entries: IndexMap<Name, Symbol>,
    users: HashMap<Name, IndexSet<Name>>,
    /// A hash of what holds for all symbols, such as the target.
    pub(crate) settings: blake3::Hash,
}

/// A function, a variable or an alias.
pub(crate) struct Symbol {
    /// It ignores local names, lines and debug info.
    pub(crate) hash: blake3::Hash,
    /// Once for each mention.
    pub(crate) mentions: Vec<Name>,
    pub(crate) linkage: Linkage,
    pub(crate) sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    /// A function with a body.
    Code,
    /// A variable with an initializer, or an alias.
    Data,
    Declaration,
}

impl Symbol {
    /// Whether no other module can name it.
    pub(crate) fn is_local(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    /// Whether it may go once the module has no use for it.
    pub(crate) fn is_discardable(&self) -> bool {
        use Linkage::{AvailableExternally, LinkOnce, LinkOnceOdr};
        self.is_local() || matches!(self.linkage, LinkOnce | LinkOnceOdr | AvailableExternally)
    }
}

impl Symbols {
    pub(crate) fn of(module: &Module) -> Symbols {
        let defined = |is_defined, sort| if is_defined { sort } else { Sort::Declaration };
        let functions = module.functions.values().map(|it| {
            let sort = defined(!it.is_declaration(), Sort::Code);
            (&it.name, module.fingerprint(it), it.linkage, sort)
        });
        let globals = module.globals.values().map(|it| {
            let sort = defined(it.initializer.is_some(), Sort::Data);
            (&it.name, module.fingerprint_of_global(it), it.linkage, sort)
        });
        let aliases = (module.aliases.values()).map(|it| {
            (
                &it.name,
                module.fingerprint_of_alias(it),
                it.linkage,
                Sort::Data,
            )
        });
        let mut symbols = Symbols {
            entries: IndexMap::new(),
            users: HashMap::new(),
            settings: digest(&module.fingerprint_of_settings()),
        };
        for (name, fingerprint, linkage, sort) in functions.chain(globals).chain(aliases) {
            let mentions: Vec<_> = fingerprint.mentions().map(|it| Name::from(&*it)).collect();
            for mentioned in &mentions {
                let users = symbols.users.entry(mentioned.clone()).or_default();
                users.insert(name.clone());
            }
            let hash = digest(&fingerprint);
            symbols.entries.insert(
                name.clone(),
                Symbol {
                    hash,
                    mentions,
                    linkage,
                    sort,
                },
            );
        }
        symbols
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Symbol> {
        self.entries.get(name)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        self.entries.iter()
    }

    /// The symbols that mention `name`.
    pub(crate) fn users<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.users.get(name).into_iter().flatten()
    }

    /// `names`, and the variables and aliases that lead to them through no function.
    pub(crate) fn with_holders<'a>(
        &'a self,
        names: impl IntoIterator<Item = &'a Name>,
    ) -> IndexSet<&'a Name> {
        let mut found: IndexSet<_> = names.into_iter().collect();
        let mut next = 0;
        while let Some(&name) = found.get_index(next) {
            found.extend((self.users(name)).filter(|user| self.entries[*user].sort == Sort::Data));
            next += 1;
        }
        found
    }
}

fn digest(fingerprint: &Fingerprint) -> blake3::Hash {
    blake3::hash(fingerprint.as_str().as_bytes())
}
