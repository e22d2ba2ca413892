//! An event: one read, write or delete of one key in a trace.

/// A timestamp or a TTL, in microseconds.
pub(crate) type Micros = u64;

pub(crate) const MILLISECOND: Micros = 1000;
pub(crate) const SECOND: Micros = 1_000_000;
/// The TTL of an entry that never expires.
pub(crate) const FOREVER: Micros = u64::MAX;

/// What an event does to its key. Only reads count as requests in a hit ratio.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// The key is looked up. On a miss the key is inserted, if [`Event::fills`] is set.
    Read,
    /// The key is inserted, or its entry is overwritten.
    Write,
    /// The key is removed.
    Delete,
    /// The key is inserted only if it is not in the cache.
    Add,
    /// The entry is overwritten only if the key is in the cache.
    Replace,
    /// The key gets a new TTL, if it is in the cache.
    Expire,
}

/// The condition under which an event's TTL replaces the TTL of a cached entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Renewal {
    Always,
    Never,
    IfUnset,
    IfSet,
    IfLater,
    IfSooner,
    IfSetAndSooner,
}

impl Renewal {
    /// Chooses between the cached entry's expiry time and the new one.
    pub(crate) fn choose(self, held: Micros, new: Micros) -> Micros {
        let renews = match self {
            Self::Always => true,
            Self::Never => false,
            Self::IfUnset => held == FOREVER,
            Self::IfSet => held != FOREVER,
            Self::IfLater => new > held,
            Self::IfSooner => new < held,
            Self::IfSetAndSooner => held != FOREVER && new < held,
        };
        if renews { new } else { held }
    }
}

/// Whether a read hit in the real cache, which is the cache that wrote the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unknown,
    Hit,
    Miss,
    /// A miss on an entry that was still in the real cache, but had expired.
    Expired,
    /// A request that skipped the cache. This and the next two variants exist only during reading.
    Bypassed,
    /// The log has a field for the outcome, and this line leaves it empty.
    Blank,
    /// The outcome field holds a word that is not recognized.
    Unrecognized,
}

/// One access to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// Whether the event is a read, a write or a delete.
    pub op: Op,
    /// The key's number. Keys are numbered from 0, in order of first appearance.
    pub key: u32,
    /// The entry's eviction priority. Entries of lower power are evicted first.
    pub power: u64,
    /// How many hits the entry may serve before it is removed.
    pub charges: u64,
    /// The entry's size in bytes, if the trace has sizes.
    pub size: Option<u64>,
    /// Whether a read that misses inserts its key. It is false if, for example, the log of a
    /// key-value server shows no write after the miss.
    pub fills: bool,
    /// Whether a read refreshes the key's recency in the server. Redis's `EXISTS` does not.
    pub(crate) is_use: bool,
    /// Whether the previous command on the same connection read this key too.
    pub(crate) is_repeat: bool,
    pub(crate) outcome: Outcome,
    pub(crate) time: Option<Micros>,
    /// While reading, the TTL that the line states. In a finished `Trace`, the TTL that applies.
    pub(crate) ttl: Option<Micros>,
    pub(crate) renewal: Renewal,
}

impl Event {
    /// A plain read. It also holds the default value of every field.
    pub(crate) const READ: Self = Self {
        op: Op::Read,
        key: 0,
        power: 1,
        charges: u64::MAX,
        size: None,
        fills: true,
        is_use: true,
        is_repeat: false,
        outcome: Outcome::Unknown,
        time: None,
        ttl: None,
        renewal: Renewal::Always,
    };

    pub(crate) const fn of(op: Op) -> Self {
        Self { op, ..Self::READ }
    }
}

/// The expiry rules. `grimoire-lab` follows them too when it replays a trace on other caches.
#[doc(hidden)]
impl Event {
    #[inline]
    pub fn now(self) -> Micros {
        self.time.unwrap_or(0)
    }

    #[inline]
    pub fn ttl(self) -> Micros {
        self.ttl.unwrap_or(FOREVER)
    }

    /// When an entry that this event inserts will expire.
    #[inline]
    pub fn expiry(self) -> Micros {
        self.now().saturating_add(self.ttl())
    }

    /// Whether the effect of this write depends on the entry that is already cached.
    #[inline]
    pub fn needs_a_look(self) -> bool {
        self.op != Op::Write || self.renewal != Renewal::Always
    }

    /// When the entry expires after this write. `held` is the cached entry's expiry time, if the key
    /// is cached. Returns `None` if the write changes nothing.
    #[inline]
    pub fn expiry_over(self, held: Option<Micros>) -> Option<Micros> {
        match (self.op, held) {
            (Op::Add, Some(_)) | (Op::Replace | Op::Expire, None) => None,
            (_, Some(held)) => Some(self.renewal.choose(held, self.expiry())),
            (_, None) => Some(self.expiry()),
        }
    }
}
