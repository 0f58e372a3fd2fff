//! A map that knows which of its rows changed since they were last saved.

use std::{
    borrow::Borrow,
    hash::{BuildHasher, Hash},
};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Serialize, de::DeserializeOwned};

use super::slots::Slots;
use crate::wire;

/// A row's place in its table, which it keeps until it is removed.
pub type Id = u32;

pub trait Row: Sized {
    /// Writes what changed since the last call, and returns whether that was all of it.
    fn save(&mut self, out: &mut Vec<u8>) -> wire::Result<bool>;

    /// Writes it again from the part numbered `from`, and returns where to go on if it is too large to write at once.
    fn rewrite(&mut self, _from: u64, out: &mut Vec<u8>) -> wire::Result<Option<u64>> {
        self.save(out).map(|_| None)
    }

    /// Reads the first that either of those wrote.
    fn load(bytes: &mut &[u8]) -> wire::Result<Self>;

    /// Applies what they wrote after that.
    fn load_more(&mut self, bytes: &mut &[u8]) -> wire::Result<()> {
        Self::load(bytes).map(|row| *self = row)
    }

    /// An estimate of the memory that it holds beyond its own size, as of the last save or load.
    fn heap_bytes(&self) -> usize;
}

/// A small row, written whole whenever it changed.
pub trait Whole: Serialize + DeserializeOwned {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl<T: Whole> Row for T {
    fn save(&mut self, out: &mut Vec<u8>) -> wire::Result<bool> {
        wire::put(out, self).map(|()| true)
    }

    fn load(bytes: &mut &[u8]) -> wire::Result<Self> {
        wire::take(bytes)
    }

    fn heap_bytes(&self) -> usize {
        Whole::heap_bytes(self)
    }
}

/// A table as its [`super::Log`] sees it. Each entry that it writes starts with `tag`, which `load` does not get.
pub trait Stored {
    fn save(&mut self, tag: u8, out: &mut Vec<u8>) -> wire::Result<()>;

    /// From here on, all that it holds is to be written once more, by either of the two ways.
    fn begin_sweep(&mut self);

    /// Writes rows again, going on where the last call stopped, until `out` is `until` bytes long.
    /// Returns whether it got past the last row.
    fn rewrite(&mut self, tag: u8, out: &mut Vec<u8>, until: usize) -> wire::Result<bool>;

    fn load(&mut self, bytes: &mut &[u8]) -> wire::Result<()>;
}

pub struct Table<K, V> {
    slots: Slots<Entry<K, V>>,
    free: Vec<Id>,
    /// With the hash of each key, so that growing and probing read no rows.
    index: HashTable<(Id, u32)>,
    hasher: RandomState,
    changed: Vec<Id>,
    removed: Vec<K>,
    heap_bytes: usize,
    /// The row, and the part of it, at which rewriting goes on.
    cursor: (usize, u64),
    sweep: u8,
    /// While restoring: the row that the next entry is likely to be for.
    expected: Id,
}

struct Entry<K, V> {
    key: K,
    row: V,
    hash: u32,
    heap_bytes: usize,
    /// The sweep during which a commit wrote all of it, which that sweep then need not. Each sweep clears it.
    swept: u8,
    changed: bool,
    saved: bool,
}

/// The index takes a bucket from the low bits of a hash, and a tag from the high ones.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self {
            slots: Slots::new(),
            free: Vec::new(),
            index: HashTable::new(),
            hasher: RandomState::default(),
            changed: Vec::new(),
            removed: Vec::new(),
            heap_bytes: 0,
            cursor: (0, 0),
            sweep: 0,
            expected: 0,
        }
    }
}

impl<K: Hash + Eq, V: Row> Table<K, V> {
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.len() * (size_of::<Option<Entry<K, V>>>() + 4 * size_of::<Id>()) + self.heap_bytes
    }

    /// Estimates the memory of a row anew.
    pub fn measure(&mut self, id: Id) {
        if let Some(entry) = self.slots.get_mut(id as usize) {
            let before = std::mem::replace(&mut entry.heap_bytes, entry.row.heap_bytes());
            self.heap_bytes = self.heap_bytes - before + entry.heap_bytes;
        }
    }

    pub fn find(&self, key: &K) -> Option<Id> {
        self.find_by(key, |other| other == key)
    }

    /// Finds a key without having one. `like` must hash as the key does.
    #[inline]
    pub fn find_by(&self, like: impl Hash, is_key: impl Fn(&K) -> bool) -> Option<Id> {
        let hash = self.hasher.hash_one(like) as u32;
        let holds_key = |(id, other): &(Id, u32)| *other == hash && self.get(*id).is_some_and(|(key, _)| is_key(key));
        self.index.find(widened(hash), holds_key).map(|(id, _)| *id)
    }

    /// Like [`Self::find`], but looks at one row first, which spares the index a visit if the guess is right.
    #[inline]
    pub fn find_near<Q: Hash + Eq + ?Sized>(&self, guess: Id, key: &Q) -> Option<Id>
    where
        K: Borrow<Q>,
    {
        self.find_near_by(guess, key, |other| other.borrow() == key)
    }

    #[inline]
    pub fn find_near_by(&self, guess: Id, like: impl Hash, is_key: impl Fn(&K) -> bool) -> Option<Id> {
        self.get(guess).filter(|(other, _)| is_key(other)).map(|_| guess).or_else(|| self.find_by(like, is_key))
    }

    pub fn find_or_insert(&mut self, key: &K, row: impl FnOnce() -> V) -> Id
    where
        K: Clone,
    {
        self.find(key).unwrap_or_else(|| self.insert(key.clone(), row()))
    }

    /// Adds a row under a key that the table does not have.
    pub fn insert(&mut self, key: K, row: V) -> Id {
        let id = self.place(key, row, false);
        self.change(id);
        id
    }

    fn place(&mut self, key: K, row: V, saved: bool) -> Id {
        let (hash, heap_bytes) = (self.hasher.hash_one(&key) as u32, row.heap_bytes());
        let id = self.free.pop().unwrap_or_else(|| self.slots.grow() as Id);
        if let Some(slot) = self.slots.slot(id as usize) {
            *slot = Some(Entry { key, row, hash, heap_bytes, swept: 0, changed: false, saved });
        }
        self.heap_bytes += heap_bytes;
        self.index.insert_unique(widened(hash), (id, hash), |(_, hash)| widened(*hash));
        id
    }

    pub fn get(&self, id: Id) -> Option<(&K, &V)> {
        self.slots.get(id as usize).map(|entry| (&entry.key, &entry.row))
    }

    /// The row will be saved at the next commit.
    pub fn change(&mut self, id: Id) -> Option<(&K, &mut V)> {
        let entry = self.slots.get_mut(id as usize)?;
        if !std::mem::replace(&mut entry.changed, true) {
            self.changed.push(id);
        }
        Some((&entry.key, &mut entry.row))
    }

    /// For changes to what the row does not store.
    pub fn unstored(&mut self, id: Id) -> Option<(&K, &mut V)> {
        self.slots.get_mut(id as usize).map(|entry| (&entry.key, &mut entry.row))
    }

    pub fn remove(&mut self, id: Id) -> Option<V> {
        let entry = self.take(id)?;
        if entry.saved {
            self.removed.push(entry.key);
        } else if self.changed.len() > 2 * self.slots.len() {
            // Rows that come and go between commits must not pile up here.
            self.changed.sort_unstable();
            self.changed.dedup();
        }
        Some(entry.row)
    }

    fn take(&mut self, id: Id) -> Option<Entry<K, V>> {
        let entry = self.slots.slot(id as usize)?.take()?;
        if let Ok(found) = self.index.find_entry(widened(entry.hash), |(other, _)| *other == id) {
            found.remove();
        }
        self.free.push(id);
        self.heap_bytes -= entry.heap_bytes;
        Some(entry)
    }

    /// Every id that a row can have now.
    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.slots.len() as Id
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.slots.iter().map(|entry| (&entry.key, &entry.row))
    }
}

impl<K: Hash + Eq + Serialize + DeserializeOwned, V: Row> Stored for Table<K, V> {
    fn save(&mut self, tag: u8, out: &mut Vec<u8>) -> wire::Result<()> {
        // Removals come first, since a key may have been used again.
        for key in self.removed.drain(..) {
            wire::put(out, &(tag, &key, false))?;
        }
        for id in self.changed.drain(..) {
            let Some(entry) = self.slots.get_mut(id as usize).filter(|entry| entry.changed) else { continue };
            wire::put(out, &(tag, &entry.key, true))?;
            if entry.row.save(out)? {
                entry.swept = self.sweep;
            }
            (entry.changed, entry.saved) = (false, true);
            let before = std::mem::replace(&mut entry.heap_bytes, entry.row.heap_bytes());
            self.heap_bytes = self.heap_bytes - before + entry.heap_bytes;
        }
        Ok(())
    }

    fn begin_sweep(&mut self) {
        (self.cursor, self.sweep) = ((0, 0), self.sweep.wrapping_add(1).max(1));
    }

    fn rewrite(&mut self, tag: u8, out: &mut Vec<u8>, until: usize) -> wire::Result<bool> {
        while let Some(slot) = self.slots.slot(self.cursor.0) {
            if out.len() >= until {
                return Ok(false);
            }
            let (at, from) = self.cursor;
            self.cursor = (at + 1, 0);
            if let Some(entry) = slot
                && std::mem::take(&mut entry.swept) != self.sweep
            {
                wire::put(out, &(tag, &entry.key, true))?;
                if let Some(next) = entry.row.rewrite(from, out)? {
                    self.cursor = (at, next);
                }
            }
        }
        Ok(true)
    }

    fn load(&mut self, bytes: &mut &[u8]) -> wire::Result<()> {
        let (key, present): (K, bool) = wire::take(bytes)?;
        // Commits and sweeps mostly write the rows in the order in which they lie.
        let known = self.find_near(self.expected, &key);
        self.expected = known.map_or(Id::MAX, |id| id + 1);
        match (known, present) {
            (None, true) => drop(self.place(key, V::load(bytes)?, true)),
            (Some(id), true) => self.unstored(id).map_or(Ok(()), |(_, row)| row.load_more(bytes))?,
            (Some(id), false) => drop(self.take(id)),
            (None, false) => {}
        }
        Ok(())
    }
}
