//! Numbers a trace's keys in order of first appearance.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hint::black_box;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::column::{ensure_room, out_of_memory};
use crate::patterns::Patterns;
use crate::rejection::{ReadResult, Rejection};

const MAX_KEY_BYTES: u64 = 4 << 30;
/// A long key gets a small heap allocation of its own, which aborts if it fails. So each time long
/// keys have taken this many bytes, we check that twice as many bytes are still available.
const HEAP_BETWEEN_CHECKS: usize = 32 << 20;

/// A key's text.
pub(crate) type Name = SmallVec<[u8; 16]>;

/// Separates the parts of a key that is made of several columns. No line of text contains this byte.
pub(crate) const PART_SEPARATOR: u8 = 0;

/// The keys of one trace are all text or all integers.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Text(&'a [u8]),
    Integer(u64),
    /// A key that already has this number.
    Numbered(u32),
}

#[derive(Default)]
pub(crate) struct Numbering {
    /// A key's number is its position.
    texts: IndexSet<Name, RandomState>,
    integers: HashMap<u64, u32, RandomState>,
    /// The total length of the distinct text keys.
    bytes: u64,
    unchecked_heap: usize,
    /// The patterns of the keys so far. They are computed on demand, since most logs never need them.
    patterns: OnceCell<Patterns>,
}

impl Numbering {
    pub(crate) fn len(&self) -> usize {
        self.texts.len() + self.integers.len()
    }

    #[inline]
    pub(crate) fn get(&self, key: Key<'_>) -> Option<u32> {
        match key {
            Key::Text(text) => self.texts.get_index_of(text).map(|at| at as u32),
            Key::Numbered(number) => Some(number),
            Key::Integer(integer) => self.integers.get(&integer).copied(),
        }
    }

    /// Warms the CPU cache for keys that are about to be numbered. With no work between the lookups,
    /// their memory accesses overlap.
    pub(crate) fn prefetch(&self, integers: impl Iterator<Item = u64>) {
        black_box(integers.filter(|integer| self.integers.contains_key(integer)).count());
    }

    #[inline]
    pub(crate) fn number(&mut self, key: Key<'_>) -> ReadResult<u32> {
        self.get(key).map_or_else(|| self.add(key), Ok)
    }

    fn add(&mut self, key: Key<'_>) -> ReadResult<u32> {
        let number = self.len();
        self.patterns.take();
        match key {
            Key::Integer(integer) => {
                if number == self.integers.capacity() {
                    // The table will double in size, and it keeps some slots empty.
                    ensure_room(number * 40)?;
                    self.integers.try_reserve(1).map_err(|_| out_of_memory())?;
                }
                self.integers.insert(integer, number as u32);
            }
            Key::Text(text) => self.add_text(text)?,
            Key::Numbered(_) => unreachable!("it has its number"),
        }
        Ok(number as u32)
    }

    fn add_text(&mut self, text: &[u8]) -> ReadResult<()> {
        self.bytes += text.len() as u64;
        if self.bytes > MAX_KEY_BYTES {
            return Err(Rejection::fatal("the distinct keys exceed the limit of 4 GiB"));
        }
        let len = self.texts.len();
        if len == self.texts.capacity() {
            // The entries will double, and a new index of twice the size is built beside the old one.
            ensure_room(
                len * (size_of::<(u64, Name)>() + 24)
                    + 2 * HEAP_BETWEEN_CHECKS * usize::from(len > 100_000),
            )?;
            self.texts.try_reserve(1).map_err(|_| out_of_memory())?;
        }
        let name = Name::from_slice(text);
        self.unchecked_heap += if name.spilled() { name.len() + 16 } else { 0 };
        if self.unchecked_heap > HEAP_BETWEEN_CHECKS {
            self.unchecked_heap = 0;
            ensure_room(2 * HEAP_BETWEEN_CHECKS)?;
        }
        self.texts.insert(name);
        Ok(())
    }

    /// The text of the key with this number. It is empty for an integer key.
    pub(crate) fn text(&self, number: u32) -> &[u8] {
        self.texts.get_index(number as usize).map_or(&[], |text| text)
    }

    pub(crate) fn patterns(&self) -> &Patterns {
        let texts = (0..self.len() as u32).map(|key| self.text(key));
        self.patterns.get_or_init(|| Patterns::new(texts))
    }

    /// The texts of the keys with these numbers.
    pub(crate) fn into_names(self, numbers: &[u32]) -> Vec<Name> {
        if self.integers.is_empty() {
            return numbers.iter().map(|&number| self.text(number).into()).collect();
        }
        let mut integers = vec![0; numbers.iter().max().map_or(0, |&last| last as usize + 1)];
        for (integer, number) in self.integers {
            if let Some(place) = integers.get_mut(number as usize) {
                *place = integer;
            }
        }
        numbers.iter().map(|&at| integers[at as usize].to_string().as_bytes().into()).collect()
    }
}
