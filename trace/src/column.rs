//! One field of every event, in as little memory as it needs.

use std::ops::Range;

use crate::files;
use crate::rejection::{Rejection, Taken};

/// It stays empty for as long as it would hold only its usual value.
#[derive(Clone, Debug)]
pub(crate) struct Column<T> {
    values: Vec<T>,
    usual: T,
}

impl<T: Copy + PartialEq> Column<T> {
    pub(crate) fn new(usual: T) -> Self {
        Self { values: Vec::new(), usual }
    }

    #[inline]
    pub(crate) fn get(&self, at: usize) -> T {
        self.values.get(at).copied().unwrap_or(self.usual)
    }

    pub(crate) fn is_all_usual(&self) -> bool {
        self.values.is_empty()
    }

    /// It has every value up to the last unusual one.
    pub(crate) fn values(&self) -> &[T] {
        &self.values
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, events: Range<usize>, value: T) -> Taken {
        if value == self.usual && events.start >= self.values.len() {
            return Ok(());
        }
        self.store(events, value)
    }

    fn store(&mut self, events: Range<usize>, value: T) -> Taken {
        extend(&mut self.values, events.end, self.usual)?;
        self.values[events].fill(value);
        Ok(())
    }

    /// The values of these events, in this order.
    pub(crate) fn select(&self, events: &[u32]) -> Result<Self, Rejection> {
        let mut selected = Self::new(self.usual);
        if !self.is_all_usual() {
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

    pub(crate) fn select(&self, events: &[u32]) -> Result<Self, Rejection> {
        Ok(Self { low: self.low.select(events)?, high: self.high.select(events)? })
    }

    /// Up to the last that is not 0.
    pub(crate) fn low_halves(&self) -> &[u32] {
        self.low.values()
    }

    #[inline]
    pub(crate) fn set(&mut self, events: Range<usize>, size: u64) -> Taken {
        self.low.set(events.clone(), size as u32)?;
        self.high.set(events, (size >> 32) as u32)
    }
}

/// Fills up to `len`, if it is shorter. It grows by half, not double, since the last step decides whether a trace fits.
#[inline]
pub(crate) fn extend<T: Copy>(values: &mut Vec<T>, len: usize, value: T) -> Taken {
    if len > values.capacity() {
        let more = (len - values.len()).max(values.len() / 2).max(64);
        ensure_room(more * size_of::<T>())?;
        values.try_reserve_exact(more).map_err(|_| out_of_memory())?;
    }
    values.resize(len.max(values.len()), value);
    Ok(())
}

/// As many copies of the value, if there is room for them.
pub(crate) fn filled<T: Copy>(len: usize, value: T) -> Result<Vec<T>, Rejection> {
    let mut values = Vec::new();
    extend(&mut values, len, value).map(|()| values)
}

pub(crate) fn ensure_room(bytes: usize) -> Taken {
    files::ensure_room(bytes as u64, "the trace's next part")
        .map_err(|error| Rejection::fatal(format!("the trace does not fit: {error}")))
}

pub(crate) fn out_of_memory() -> Rejection {
    Rejection::fatal("the trace does not fit in memory")
}
