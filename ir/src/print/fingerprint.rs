//! Comparing symbols across modules.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use indexmap::IndexSet;

use super::Printer;
use super::names::Numbers;
use crate::escape::{is_name_byte, push_quoted, unquote_name};
use crate::{Alias, Function, Global, Metadata, MetadataId, Module, Name, Operand, Type, Value};

/// A symbol in a canonical form; see [`Module::fingerprint`]. It is not a hash, so nothing collides.
#[derive(Clone, Debug)]
pub struct Fingerprint {
    text: String,
    /// The named types and the nodes that were looked up to make it.
    pub(crate) types: Vec<Name>,
    pub(crate) nodes: Vec<MetadataId>,
}

impl PartialEq for Fingerprint {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Fingerprint {}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Fingerprint {
    /// Its text, which is only for comparing and hashing.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The symbols that it names, once for each mention. Unlike a walk over operands, this sees into metadata
    /// and into what is kept only as text, such as `blockaddress` and `prefix`.
    pub fn mentions(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let mut rest = self.as_str();
        std::iter::from_fn(move || {
            loop {
                rest = &rest[rest.find(['@', '"'])?..];
                let after_sigil = rest.strip_prefix('@');
                let text = after_sigil.unwrap_or(rest);
                let len = match text.strip_prefix('"') {
                    Some(inside) => inside.find('"')? + 2,
                    None => (text.bytes())
                        .take_while(|&byte| is_name_byte(byte) || !byte.is_ascii())
                        .count(),
                };
                rest = &text[len..];
                if after_sigil.is_some() && len > 0 {
                    return Some(unquote_name(&text[..len]));
                }
            }
        })
    }
}

/// The named types and metadata nodes that a symbol reaches, numbered by first use.
#[derive(Default)]
pub(super) struct Canonical<'a> {
    pub(super) types: IndexSet<&'a Name>,
    pub(super) nodes: IndexSet<MetadataId>,
    /// The nodes that were left out as debug info.
    hidden: RefCell<Vec<MetadataId>>,
}

impl Module {
    /// A value that is equal for two functions if they differ at most in their own name, in lines, in the names
    /// of values, blocks and types, in the numbers of metadata, in what pointers point to, and in debug info.
    ///
    /// It covers the data layout, and the contents of types and metadata. Callees and globals count by name
    /// alone: to know that a function behaves the same, compare those as well.
    pub fn fingerprint(&self, function: &Function) -> Fingerprint {
        let mut fingerprint =
            self.canonical(|printer| printer.function(function, Numbers::Everywhere));
        // What stands for its own name is no mention of a symbol `@0`.
        fingerprint.text = fingerprint.text.replacen(" @0(", " (", 1);
        fingerprint
    }

    /// Like [`Module::fingerprint`] for a variable, but with its name.
    pub fn fingerprint_of_global(&self, global: &Global) -> Fingerprint {
        self.canonical(|printer| {
            printer.ty(&global.ty);
            printer.list(&global.initializer, Printer::operand);
            printer.attachments(" ", &global.metadata);
            let rest = Global {
                ty: Type::Void,
                initializer: None,
                metadata: Vec::new(),
                line: 0,
                ..global.clone()
            };
            printer.quote(&rest);
        })
    }

    /// Like [`Module::fingerprint`] for an alias or an ifunc, but with its name.
    pub fn fingerprint_of_alias(&self, alias: &Alias) -> Fingerprint {
        self.canonical(|printer| {
            printer.ty(&alias.ty);
            printer.operand(&alias.target);
            let target = Operand::new(Type::Void, Value::Poison);
            printer.quote(&Alias {
                ty: Type::Void,
                target,
                line: 0,
                ..alias.clone()
            });
        })
    }

    /// The same for what holds for all symbols: the target, the module's assembly, and its flags other than
    /// those for debug info and profiles.
    pub fn fingerprint_of_settings(&self) -> Fingerprint {
        const IDLE: [&str; 4] = [
            "Debug Info Version",
            "Dwarf Version",
            "debug-info-assignment-tracking",
            "CG Profile",
        ];
        let is_idle = |flag: &Metadata| matches!(self.metadata_tuple(flag), Some([_, Metadata::String(key), _]) if IDLE.contains(&&**key));
        self.canonical(|printer| {
            printer.quote(&self.triple);
            // Comdats come and go with the symbols that name them.
            let assembly = self.directives.iter().filter(|it| !it.starts_with('$'));
            printer.list(assembly, |printer, line| printer.text(line));
            let flags = self.named_metadata.get("llvm.module.flags").into_iter();
            printer.list(flags.flatten().filter(|it| !is_idle(it)), Printer::metadata);
        })
    }

    fn canonical<'a>(&'a self, print: impl FnOnce(&mut Printer<'a>)) -> Fingerprint {
        let mut printer = Printer {
            module: Some(self),
            canonical: Some(Canonical::default()),
            ..Printer::default()
        };
        printer.show(format_args!("{:?}\n", self.data_layout.as_str()));
        print(&mut printer);
        // Both lists grow as their entries are printed. Nodes may mention types, but not the reverse.
        for position in 0.. {
            let Some(id) = printer
                .canonical
                .as_ref()
                .and_then(|seen| seen.nodes.get_index(position).copied())
            else {
                break;
            };
            match self.metadata.get(&id) {
                Some(node) => printer.node(node),
                None => printer.show(format_args!("missing {}", id.0)),
            }
            printer.text("\n");
        }
        for position in 0.. {
            let Some(name) = printer
                .canonical
                .as_ref()
                .and_then(|seen| seen.types.get_index(position).copied())
            else {
                break;
            };
            match self.types.get(name) {
                Some(Some(body)) => printer.ty(body),
                _ => printer.symbol('%', name),
            }
            printer.text("\n");
        }
        let seen = printer.canonical.unwrap_or_default();
        let mut nodes = seen.hidden.into_inner();
        nodes.extend(seen.nodes);
        nodes.sort_unstable();
        nodes.dedup();
        Fingerprint {
            text: printer.out,
            types: seen.types.into_iter().cloned().collect(),
            nodes,
        }
    }
}

impl Printer<'_> {
    /// Every field of `value`, so that a new one counts from the start.
    fn quote(&mut self, value: &impl Debug) {
        push_quoted(&mut self.out, &format!("{value:?}"));
    }

    /// Whether `metadata` is debug info that a fingerprint leaves out.
    pub(super) fn hides(&self, metadata: &Metadata) -> bool {
        let Some((module, canonical)) = self.module.zip(self.canonical.as_ref()) else {
            return false;
        };
        let is_hidden = matches!(module.resolve_metadata(metadata), Metadata::Specialized(_));
        if let (true, Metadata::Ref(id)) = (is_hidden, metadata) {
            canonical.hidden.borrow_mut().push(*id);
        }
        is_hidden
    }
}
