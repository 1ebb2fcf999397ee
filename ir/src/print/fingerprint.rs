//! Comparing functions across modules.

use indexmap::IndexSet;

use super::Printer;
use super::names::Numbers;
use crate::{Function, Metadata, MetadataId, Module, Name};

/// A function in a canonical form; see [`Module::fingerprint`]. It is not a hash, so nothing collides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(String);

/// The named types and metadata nodes that a function reaches, numbered by first use.
#[derive(Default)]
pub(super) struct Canonical<'a> {
    pub(super) types: IndexSet<&'a Name>,
    pub(super) nodes: IndexSet<MetadataId>,
}

impl Module {
    /// A value that is equal for two functions if they differ at most in their own name, in lines, in the names
    /// of values, blocks and types, in the numbers of metadata, in what pointers point to, and in debug info.
    ///
    /// It covers the data layout, and the contents of types and metadata. Callees and globals count by name
    /// alone: to know that a function behaves the same, compare those as well.
    pub fn fingerprint(&self, function: &Function) -> Fingerprint {
        let mut printer = Printer {
            module: Some(self),
            canonical: Some(Canonical::default()),
            ..Printer::default()
        };
        printer.show(format_args!("{:?}\n", self.data_layout.as_str()));
        printer.function(function, Numbers::Everywhere);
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
        Fingerprint(printer.out)
    }
}

impl Printer<'_> {
    /// Whether `metadata` is debug info that a fingerprint leaves out.
    pub(super) fn hides(&self, metadata: &Metadata) -> bool {
        let module = self.module.filter(|_| self.canonical.is_some());
        module.is_some_and(|module| {
            matches!(module.resolve_metadata(metadata), Metadata::Specialized(_))
        })
    }
}
