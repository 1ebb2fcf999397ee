//! An ordered map whose clones share all that neither has changed.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::digest::Memo;

const CHUNK: usize = 64;

/// A key with its value. It never changes while two tables hold it.
#[derive(Clone)]
pub(crate) struct Entry<K, V> {
    key: K,
    pub(crate) value: V,
    pub(crate) memo: Memo,
}

/// Removing an entry leaves its slot empty, so the others keep their positions.
type Slot<K, V> = Option<Arc<Entry<K, V>>>;
type Chunk<K, V> = Arc<Vec<Slot<K, V>>>;

/// A map in the order of insertion. Cloning takes constant time, and an edit copies little more than
/// the entry that it changes.
#[derive(Clone)]
pub struct Table<K, V> {
    chunks: Arc<Vec<Chunk<K, V>>>,
    positions: Arc<FxHashMap<K, usize>>,
    /// What was added while `positions` was shared, and so dear to change. It takes precedence.
    recent: Arc<FxHashMap<K, usize>>,
    len: usize,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table {
            chunks: Arc::default(),
            positions: Arc::default(),
            recent: Arc::default(),
            len: 0,
        }
    }
}

impl<K, V> Table<K, V> {
    /// The number of entries.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The entries, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> + Clone {
        let slots = self.chunks.iter().flat_map(|chunk| chunk.iter());
        slots.flatten().map(|entry| (&entry.key, &entry.value))
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// The values, in order.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = &V> + Clone {
        self.iter().map(|(_, value)| value)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Table<K, V> {
    fn position<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let position = *self.recent.get(key).or_else(|| self.positions.get(key))?;
        self.slot(position).is_some().then_some(position)
    }

    fn slot(&self, position: usize) -> &Slot<K, V> {
        &self.chunks[position / CHUNK][position % CHUNK]
    }

    fn slot_mut(&mut self, position: usize) -> &mut Slot<K, V> {
        let chunk = &mut Arc::make_mut(&mut self.chunks)[position / CHUNK];
        &mut Arc::make_mut(chunk)[position % CHUNK]
    }

    pub(crate) fn entry<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&Arc<Entry<K, V>>>
    where
        K: Borrow<Q>,
    {
        self.slot(self.position(key)?).as_ref()
    }

    /// The value of `key`.
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.entry(key)?.value)
    }

    /// Whether `key` has a value.
    pub fn contains_key<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.position(key).is_some()
    }

    /// The value of `key`, which is shared no longer.
    pub fn get_mut<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.slot_mut(self.position(key)?).as_mut().map(unshared)
    }

    /// All values, which are shared no longer.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        let chunks = Arc::make_mut(&mut self.chunks).iter_mut();
        chunks.flat_map(Arc::make_mut).flatten().map(unshared)
    }

    /// The value of `key`, which is added if it is missing.
    pub fn get_or_insert_with(&mut self, key: K, value: impl FnOnce() -> V) -> &mut V {
        if !self.contains_key(&key) {
            self.insert(key.clone(), value());
        }
        &mut self[&key]
    }

    /// Adds an entry at the end, or in the place of the one that has this key.
    pub fn insert(&mut self, key: K, value: V) {
        let memo = Memo::default();
        self.insert_entry(Arc::new(Entry { key, value, memo }));
    }

    /// Inserts the entries of `other`, and shares them with it.
    pub fn insert_all(&mut self, other: &Self) {
        other.entries().for_each(|it| self.insert_entry(it));
    }

    fn entries(&self) -> impl Iterator<Item = Arc<Entry<K, V>>> {
        let slots = self.chunks.iter().flat_map(|chunk| chunk.iter());
        slots.flatten().cloned()
    }

    fn insert_entry(&mut self, entry: Arc<Entry<K, V>>) {
        if let Some(position) = self.position(&entry.key) {
            *self.slot_mut(position) = Some(entry);
            return;
        }
        let chunks = Arc::make_mut(&mut self.chunks);
        if chunks.last().is_none_or(|last| last.len() == CHUNK) {
            chunks.push(Arc::default());
        }
        let (key, last) = (entry.key.clone(), chunks.len() - 1);
        let position = last * CHUNK + chunks[last].len();
        Arc::make_mut(&mut chunks[last]).push(Some(entry));
        self.len += 1;

        // Copying the few at each edit then costs about as much as copying the many now and then.
        let are_few = self.recent.len().pow(2) < 16 * self.positions.len();
        if are_few && Arc::strong_count(&self.positions) > 1 {
            Arc::make_mut(&mut self.recent).insert(key, position);
            return;
        }
        let positions = Arc::make_mut(&mut self.positions);
        if !self.recent.is_empty() {
            positions.extend(Arc::unwrap_or_clone(std::mem::take(&mut self.recent)));
        }
        positions.insert(key, position);
    }

    /// Removes the entry of `key`, if there is one.
    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q)
    where
        K: Borrow<Q>,
    {
        if let Some(position) = self.position(key) {
            *self.slot_mut(position) = None;
            self.len -= 1;
        }
    }

    /// Keeps only the entries that `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        for entry in std::mem::take(self).entries() {
            if keep(&entry.key, &entry.value) {
                self.insert_entry(entry);
            }
        }
    }

    /// Sorts the entries, and keeps the order of those that rank the same.
    pub fn sort_by_key<T: Ord>(&mut self, mut rank: impl FnMut(&K, &V) -> T) {
        let mut entries: Vec<_> = std::mem::take(self).entries().collect();
        entries.sort_by_key(|entry| rank(&entry.key, &entry.value));
        entries.into_iter().for_each(|it| self.insert_entry(it));
    }

    /// The keys whose entries the two tables do not share: first those that `other` has, in its order.
    /// If one table was made from the other, this skips nearly all that was left alone.
    pub fn unshared_keys<'a>(&'a self, other: &'a Self) -> Vec<&'a K> {
        let in_other =
            (other.moved_since(self)).filter(|entry| !is_same(self.entry(&entry.key), Some(entry)));
        let only_here = (self.moved_since(other)).filter(|entry| !other.contains_key(&entry.key));
        in_other.chain(only_here).map(|entry| &entry.key).collect()
    }

    /// Whether this shares every entry of `base`.
    pub fn extends(&self, base: &Self) -> bool {
        (base.moved_since(self)).all(|entry| is_same(self.entry(&entry.key), Some(entry)))
    }

    /// The entries that `other` does not have in the same position.
    fn moved_since<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Arc<Entry<K, V>>> {
        let chunks = match Arc::ptr_eq(&self.chunks, &other.chunks) {
            true => &[],
            false => self.chunks.as_slice(),
        };
        let pairs = (chunks.iter().enumerate()).map(|(at, own)| (own, other.chunks.get(at)));
        let pairs = pairs.filter(|(own, theirs)| !is_same(Some(own), *theirs));
        pairs.flat_map(|(own, theirs)| {
            own.iter().enumerate().filter_map(move |(at, slot)| {
                let theirs = theirs.and_then(|chunk| chunk.get(at)?.as_ref());
                slot.as_ref().filter(|_| !is_same(slot.as_ref(), theirs))
            })
        })
    }
}

/// Whether both are missing, or are one allocation.
pub(crate) fn is_same<T>(one: Option<&Arc<T>>, other: Option<&Arc<T>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr)
}

fn unshared<K: Clone, V: Clone>(entry: &mut Arc<Entry<K, V>>) -> &mut V {
    let entry = Arc::make_mut(entry);
    entry.memo = Memo::default();
    &mut entry.value
}

impl<K: Clone + Eq + Hash + Borrow<Q>, V: Clone, Q: Eq + Hash + ?Sized> Index<&Q> for Table<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the table has this key")
    }
}

impl<K: Clone + Eq + Hash + Borrow<Q>, V: Clone, Q: Eq + Hash + ?Sized> IndexMut<&Q>
    for Table<K, V>
{
    fn index_mut(&mut self, key: &Q) -> &mut V {
        self.get_mut(key).expect("the table has this key")
    }
}

/// The order does not count.
impl<K: Clone + Eq + Hash, V: Clone + PartialEq> PartialEq for Table<K, V> {
    fn eq(&self, other: &Self) -> bool {
        let mut unshared = self.unshared_keys(other).into_iter();
        unshared.all(|key| self.get(key) == other.get(key))
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Table<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
