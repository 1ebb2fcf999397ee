//! An index of a module's symbols: what each is, whom it mentions and who mentions it.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::{Linkage, Module, Name, Table};

/// The symbols of one module. A clone shares them.
#[derive(Clone)]
pub struct Symbols {
    entries: Table<Name, Symbol>,
    users: Table<Name, BTreeSet<Name>>,
    /// A hash of what holds for all symbols, such as the target.
    pub settings: blake3::Hash,
}

/// A function, a variable or an alias.
#[derive(Clone)]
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
    fn of(module: &Module, name: &str) -> Option<Symbol> {
        let digest = module.digest(name)?;
        let defined = |is_defined, sort| if is_defined { sort } else { Sort::Declaration };
        let (linkage, sort) = match (module.function(name), module.global(name)) {
            (Some(it), _) => (it.linkage, defined(!it.is_declaration(), Sort::Code)),
            (_, Some(it)) => (it.linkage, defined(it.initializer.is_some(), Sort::Data)),
            (None, None) => (module.alias(name)?.linkage, Sort::Data),
        };
        Some(Symbol {
            hash: digest.hash,
            mentions: digest.mentions.clone(),
            linkage,
            sort,
        })
    }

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
        let mut symbols = Symbols {
            entries: Table::default(),
            users: Table::default(),
            settings: settings(module),
        };
        module
            .symbol_names()
            .for_each(|name| symbols.update(module, name));
        symbols
    }

    /// The index of `new`, given that this is the index of `old`. It costs little for all that the two
    /// modules share.
    pub fn after(&self, old: &Module, new: &Module) -> Symbols {
        let mut symbols = Symbols {
            settings: settings(new),
            ..self.clone()
        };
        let functions = old.functions.unshared_keys(&new.functions).into_iter();
        let unshared = functions
            .chain(old.globals.unshared_keys(&new.globals))
            .chain(old.aliases.unshared_keys(&new.aliases));
        unshared.for_each(|name| symbols.update(new, name));
        // What was assumed to be missing may be there now.
        let is_extension = old.assumptions.is_empty()
            && old.data_layout == new.data_layout
            && new.types.extends(&old.types)
            && new.metadata.extends(&old.metadata);
        if !is_extension {
            new.symbol_names()
                .for_each(|name| symbols.update(new, name));
        }
        symbols
    }

    fn update(&mut self, module: &Module, name: &Name) {
        let old = self.entries.get(name);
        if old.map(|it| it.hash) == module.digest(name).map(|it| it.hash) {
            return;
        }
        let new = Symbol::of(module, name);
        let [were, are] = [old, new.as_ref()]
            .map(|it| BTreeSet::from_iter(it.into_iter().flat_map(|it| &it.mentions)));
        for &mentioned in were.difference(&are) {
            self.users[mentioned].remove(name);
        }
        for &mentioned in are.difference(&were) {
            let users = self
                .users
                .get_or_insert_with(mentioned.clone(), BTreeSet::new);
            users.insert(name.clone());
        }
        match new {
            Some(symbol) => self.entries.insert(name.clone(), symbol),
            None => self.entries.remove(name),
        }
    }

    /// The symbols that only one of the two has, or that they hash differently.
    pub fn differences<'a>(&'a self, other: &'a Symbols) -> Vec<&'a Name> {
        let mut names = self.entries.unshared_keys(&other.entries);
        names.retain(|name| self.get(name).map(|it| it.hash) != other.get(name).map(|it| it.hash));
        names
    }

    /// The symbol called `name`.
    pub fn get(&self, name: &str) -> Option<&Symbol> {
        self.entries.get(name)
    }

    /// All of them, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Symbol)> {
        self.entries.iter()
    }

    /// The symbols that mention `name`, in the order of their names.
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

fn settings(module: &Module) -> blake3::Hash {
    blake3::hash(module.fingerprint_of_settings().as_str().as_bytes())
}
