//! What an adapter declares about its cache besides the eviction policy, such as weights and expiry.

use std::time::Duration;

/// When the entries of a [`PlainCache`](crate::PlainCache) expire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    /// Entries never expire.
    Never,
    /// An entry expires this long after its value was stored (a time to live).
    AfterWrite(Duration),
    /// An entry expires this long after it was last stored or read (a time to idle). `peek` and `contains` do
    /// not restart the time.
    AfterUse(Duration),
}

/// The weight of an entry in a weighted cache: the low 32 bits of its value. The check never gives a weighted
/// cache an entry of weight 0.
pub fn weight_of(value: u64) -> u32 {
    value as u32
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Promises {
    /// The capacity is a budget, and an entry weighs `weight_of` its value.
    pub is_weighted: bool,
    pub expiry: Expiry,
    /// The most entries, or weight, that the cache holds at a capacity.
    pub most_held: &'static (dyn Fn(usize) -> usize + Sync),
    /// `None` unless threads can share it.
    pub sharing: Option<Sharing>,
    /// Whether `len` is checked.
    pub keeps_count: bool,
    /// Keys that are read often must stay cached longer than keys that were put once.
    pub uses_count: bool,
    /// A script may make its keys, values and loaders panic.
    pub survives_panics: bool,
    /// Whether the adapter may call `via`.
    pub has_choices: bool,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Sharing {
    pub(crate) loads_once: bool,
    /// It loses no entry while it has fewer keys than its capacity.
    pub(crate) keeps_what_fits: bool,
    /// Whether `len` is checked after threads have used the cache. The lab waives this for a published crate.
    pub keeps_count: bool,
}

/// The longest TTL that the check sleeps through on the real clock.
pub(crate) const MAX_REAL_LIFETIME: Duration = Duration::from_secs(2);

impl Default for Promises {
    fn default() -> Self {
        Self::NONE
    }
}

impl Promises {
    pub const NONE: Self = Self {
        is_weighted: false,
        expiry: Expiry::Never,
        most_held: &|it| it,
        sharing: None,
        keeps_count: true,
        uses_count: true,
        survives_panics: false,
        has_choices: false,
    };

    pub(crate) fn weight(&self, value: u64) -> u64 {
        if self.is_weighted { weight_of(value).into() } else { 1 }
    }

    pub(crate) fn lifetime(&self) -> Option<Duration> {
        match self.expiry {
            Expiry::Never => None,
            Expiry::AfterWrite(lifetime) | Expiry::AfterUse(lifetime) => Some(lifetime),
        }
    }

    pub(crate) fn renews_on_use(&self) -> bool {
        matches!(self.expiry, Expiry::AfterUse(_))
    }

    /// Whether its entries expire so soon that a script can sleep until they do.
    pub(crate) fn can_be_waited_out(&self) -> bool {
        self.lifetime().is_some_and(|lifetime| lifetime <= MAX_REAL_LIFETIME)
    }

    /// The waits to choose among, in milliseconds. An entry survives the first of them once, but not twice.
    /// Waits at the very edge of the TTL need a test clock.
    pub(crate) fn waits(&self, has_test_clock: bool) -> Vec<u64> {
        let whole = self.lifetime().map_or(0, |it| it.as_millis().min(1 << 40) as u64);
        let [nearly_all, most, some] = [88, 65, 35].map(|percent| (whole * percent / 100).max(1));
        let all = whole + whole / 16 + 2;
        let edges = [whole.saturating_sub(1), whole, whole + 1, 1, 3 * whole];
        let usual = [most, most, most, most, some, nearly_all, all, all];
        usual.into_iter().chain(edges.into_iter().filter(|_| has_test_clock)).collect()
    }
}

/// A value with this weight. `mark` makes it differ from other values. The result is below 2^53.
pub(crate) fn weighing(weight: u32, mark: usize) -> u64 {
    (mark as u64 % (1 << 21)) << 32 | u64::from(weight)
}
