//! A column of a trace: one field of every event, stored in as little memory as possible.

use std::ops::Range;

use crate::files;
use crate::rejection::{ReadResult, Rejection};

/// A column allocates nothing until some event has a value other than the default.
#[derive(Clone, Debug)]
pub(crate) struct Column<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Copy + PartialEq> Column<T> {
    pub(crate) fn new(default: T) -> Self {
        Self { values: Vec::new(), default }
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> T {
        self.values.get(at).copied().unwrap_or(self.default)
    }

    pub(crate) fn is_all_default(&self) -> bool {
        self.values.is_empty()
    }

    /// The stored values. Every event past the end of this slice has the default value.
    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, events: Range<usize>, value: T) -> ReadResult {
        if value == self.default && events.start >= self.values.len() {
            return Ok(());
        }
        self.store(events, value)
    }

    fn store(&mut self, events: Range<usize>, value: T) -> ReadResult {
        extend(&mut self.values, events.end, self.default)?;
        self.values[events].fill(value);
        Ok(())
    }

    /// The values of these events, in this order.
    pub(crate) fn select(&self, events: &[u32]) -> ReadResult<Self> {
        let mut selected = Self::new(self.default);
        if !self.is_all_default() {
            for (to, &from) in events.iter().enumerate() {
                selected.set(to..to + 1, self.get(from as usize))?;
            }
        }
        Ok(selected)
    }
}

/// Sizes, in four bytes each unless one is 4 GiB or more.
#[derive(Clone, Debug)]
pub(crate) struct Sizes {
    low: Column<u32>,
    high: Column<u32>,
}

impl Sizes {
    pub(crate) fn new() -> Self {
        Self { low: Column::new(0), high: Column::new(0) }
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> u64 {
        u64::from(self.high.get(at)) << 32 | u64::from(self.low.get(at))
    }

    pub(crate) fn select(&self, events: &[u32]) -> ReadResult<Self> {
        Ok(Self { low: self.low.select(events)?, high: self.high.select(events)? })
    }

    /// The low 32 bits of each size. Trailing zeros may be left out.
    pub(crate) fn low_halves(&self) -> &[u32] {
        self.low.values()
    }

    #[inline]
    pub(crate) fn set(&mut self, events: Range<usize>, size: u64) -> ReadResult {
        self.low.set(events.clone(), size as u32)?;
        self.high.set(events, (size >> 32) as u32)
    }
}

/// Pads the vector to `len`, or fails if memory is short. The capacity grows by half instead of
/// doubling, because the last growth step decides whether a trace fits in memory.
#[inline]
pub(crate) fn extend<T: Copy>(values: &mut Vec<T>, len: usize, value: T) -> ReadResult {
    if len > values.capacity() {
        let more = (len - values.len()).max(values.len() / 2).max(64);
        ensure_room(more * size_of::<T>())?;
        values.try_reserve_exact(more).map_err(|_| out_of_memory())?;
    }
    values.resize(len.max(values.len()), value);
    Ok(())
}

/// Like `vec![value; len]`, but fails instead of aborting if memory is short.
pub(crate) fn filled<T: Copy>(len: usize, value: T) -> ReadResult<Vec<T>> {
    let mut values = Vec::new();
    extend(&mut values, len, value).map(|()| values)
}

pub(crate) fn ensure_room(bytes: usize) -> ReadResult {
    files::ensure_room(bytes as u64, "its next part")
        .map_err(|error| Rejection::fatal(format!("the trace is too large: {error}")))
}

pub(crate) fn out_of_memory() -> Rejection {
    Rejection::fatal("the trace does not fit in memory")
}
