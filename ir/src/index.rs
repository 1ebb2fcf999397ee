//! An index of a module's symbols: what each is, whom it mentions and who mentions it.

use std::collections::HashMap;

use crate::{Fingerprint, Linkage, Module, Name};
use indexmap::{IndexMap, IndexSet};

/// The symbols of one module.
pub struct Symbols {
    entries: IndexMap<Name, Symbol>,
    users: HashMap<Name, IndexSet<Name>>,
    /// A hash of what holds for all symbols, such as the target.
    pub settings: blake3::Hash,
}

/// A function, a variable or an alias.
pub struct Symbol {
    /// It ignores local names, lines and debug info.
    pub hash: blake3::Hash,
    /// Once for each mention.
    pub mentions: Vec<Name>,
    /// Its linkage.
    pub linkage: Linkage,
    /// Whether it is defined, and as what.
    pub sort: Sort,
}

/// What a module has of a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// A function with a body.
    Code,
    /// A variable with an initializer, or an alias.
    Data,
    /// Only its name and type.
    Declaration,
}

impl Symbol {
    /// Whether no other module can name it.
    pub fn is_local(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }

    /// Whether it may go once the module has no use for it.
    pub fn is_discardable(&self) -> bool {
        use Linkage::{AvailableExternally, LinkOnce, LinkOnceOdr};
        self.is_local() || matches!(self.linkage, LinkOnce | LinkOnceOdr | AvailableExternally)
    }
}

impl Symbols {
    /// Hashes every symbol of `module`.
    pub fn of(module: &Module) -> Symbols {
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

    /// The symbol called `name`.
    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.entries.get(name)
    }

    /// The functions, then the variables, then the aliases.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        self.entries.iter()
    }

    /// The symbols that mention `name`.
    pub fn users<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Name> + use<'a> {
        self.users.get(name).into_iter().flatten()
    }

    /// `names`, and the variables and aliases that lead to them through no function.
    pub fn with_holders<'a>(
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
