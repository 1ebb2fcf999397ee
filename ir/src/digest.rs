//! Hashes of symbols, kept for as long as the symbol and all that its fingerprint read stay the same.

use std::sync::{Arc, Mutex, PoisonError};

use crate::table::{Entry, is_same};
use crate::{Fingerprint, MetadataId, MetadataNode, Module, Name, Type};

/// The hash of a symbol's [fingerprint](Module::fingerprint).
pub struct Digest {
    /// It ignores local names, lines and debug info.
    pub hash: blake3::Hash,
    /// The symbols that it names, once for each mention.
    pub mentions: Vec<Name>,
    layout: Box<str>,
    types: Read<Name, Option<Type>>,
    nodes: Read<MetadataId, MetadataNode>,
}

/// What was found under each key. Holding an entry makes any edit of it a copy.
type Read<K, V> = Vec<(K, Option<Arc<Entry<K, V>>>)>;

impl Digest {
    fn new(module: &Module, fingerprint: &Fingerprint) -> Digest {
        let ty = |name: &Name| (name.clone(), module.types.entry(name).cloned());
        let node = |id: &MetadataId| (*id, module.metadata.entry(id).cloned());
        Digest {
            hash: blake3::hash(fingerprint.as_str().as_bytes()),
            mentions: fingerprint.mentions().map(|it| Name::from(&*it)).collect(),
            layout: module.data_layout.as_str().into(),
            types: fingerprint.types.iter().map(ty).collect(),
            nodes: fingerprint.nodes.iter().map(node).collect(),
        }
    }

    fn holds_in(&self, module: &Module) -> bool {
        *self.layout == *module.data_layout.as_str()
            && (self.types.iter()).all(|(name, it)| is_same(it.as_ref(), module.types.entry(name)))
            && (self.nodes.iter()).all(|(id, it)| is_same(it.as_ref(), module.metadata.entry(id)))
    }
}

/// The digest that was last computed of an entry, in whichever module.
#[derive(Default)]
pub(crate) struct Memo(Mutex<Option<Arc<Digest>>>);

/// An entry is cloned only to be edited.
impl Clone for Memo {
    fn clone(&self) -> Self {
        Memo::default()
    }
}

impl Memo {
    fn get(&self, module: &Module, fingerprint: impl FnOnce() -> Fingerprint) -> Arc<Digest> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|digest| !digest.holds_in(module));
        Arc::clone(kept.get_or_insert_with(|| Arc::new(Digest::new(module, &fingerprint()))))
    }
}

impl Module {
    /// The digest of the function, variable or alias `name`. It is computed once for all the modules
    /// that share the symbol, its types and its metadata.
    pub fn digest(&self, name: &str) -> Option<Arc<Digest>> {
        Some(if let Some(it) = self.functions.entry(name) {
            it.memo.get(self, || self.fingerprint(&it.value))
        } else if let Some(it) = self.globals.entry(name) {
            it.memo.get(self, || self.fingerprint_of_global(&it.value))
        } else {
            let it = self.aliases.entry(name)?;
            it.memo.get(self, || self.fingerprint_of_alias(&it.value))
        })
    }

    /// Whether both modules have the symbol `name`, with equal [fingerprints](Module::fingerprint).
    pub fn has_same(&self, other: &Module, name: &str) -> bool {
        let digests = self.digest(name).zip(other.digest(name));
        digests.is_some_and(|(own, theirs)| own.hash == theirs.hash)
    }
}
