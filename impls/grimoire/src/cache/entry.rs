//! An entry, and the one word that records its last use and its flags.

use core::num::NonZeroU64;

#[derive(Clone)]
pub(crate) struct Entry<K, V> {
    pub(crate) key: K,
    pub(crate) value: V,
    pub(crate) priority: u64,
    pub(crate) stamp: Stamp,
}

/// A time above three low bits. No two entries share a time, so the flags never decide an order.
///
/// 61 bits of time last 73 years at a billion uses a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(NonZeroU64);

const PINNED: u64 = 1;
/// The entry has a ticket in the queue, and has not been touched since it got it.
const QUEUED: u64 = 2;
const FLAGS: u64 = 3;
/// Always set. A stamp that is never zero lets `Option<Entry>` take no extra space.
const PRESENT: NonZeroU64 = NonZeroU64::new(4).unwrap();
const TICK: u64 = 8;

impl Stamp {
    #[inline]
    pub(crate) fn is_pinned(self) -> bool {
        self.bits() & PINNED != 0
    }

    #[inline]
    pub(super) fn is_queued(self) -> bool {
        self.bits() & QUEUED != 0
    }

    /// Whether `bits`, zero for no stamp, are of one that is neither pinned nor queued.
    #[inline]
    pub(super) fn is_plain(bits: u64) -> bool {
        bits % TICK == PRESENT.get()
    }

    #[inline]
    pub(super) fn plain(self) -> Self {
        Self(PRESENT | (self.bits() & !FLAGS))
    }

    #[inline]
    pub(super) fn pinned(self) -> Self {
        Self(self.plain().0 | PINNED)
    }

    #[inline]
    pub(super) fn queued(self) -> Self {
        Self(self.0 | QUEUED)
    }

    /// This time, with the pin of `old`.
    #[inline]
    pub(super) fn with_pin_of(self, old: Self) -> Self {
        Self(self.0 | (old.bits() & PINNED))
    }

    #[inline]
    pub(super) fn bits(self) -> u64 {
        self.0.get()
    }
}

#[derive(Clone, Default)]
pub(super) struct Clock(u64);

impl Clock {
    /// A plain stamp, later than all before it.
    #[inline]
    pub(super) fn tick(&mut self) -> Stamp {
        self.0 += TICK;
        Stamp(PRESENT | self.0)
    }
}
