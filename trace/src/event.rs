//! One thing that a trace does to one key.

/// A time since 1970, or a time to live.
pub(crate) type Micros = u64;

pub(crate) const MILLISECOND: Micros = 1000;
pub(crate) const SECOND: Micros = 1_000_000;
/// The time to live of an entry that does not expire.
pub(crate) const FOREVER: Micros = u64::MAX;

/// What an event does. Only a read is a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// The key is looked up. A miss stores it, if the event [`fills`](Event::fills).
    Read,
    /// The key is stored.
    Write,
    /// The key is forgotten.
    Delete,
    /// The key is stored only if it is not held.
    Add,
    /// The key is stored only if it is held.
    Replace,
    /// A held key gets a new time to live.
    Expire,
}

/// When an event's time to live replaces that of a held entry.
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
    /// The time at which the entry then expires.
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

/// What the real cache did with a read, as far as the log tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Unknown,
    Hit,
    Miss,
    /// A miss of an entry that the real cache still held.
    Expired,
    /// A request that the cache never serves, such as a BYPASS. No settled trace has this or those below.
    Passed,
    /// The log has a field for the outcome, and this line leaves it empty.
    Blank,
    /// A word that is not known.
    Strange,
}

/// One access to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// What is done.
    pub op: Op,
    /// The key's number.
    pub key: u32,
    /// The entry's priority, if it is stored.
    pub power: u64,
    /// How many hits the entry may have before it is forgotten.
    pub charges: u64,
    /// In bytes.
    pub size: Option<u64>,
    /// Whether a read that misses stores its key. In a key-value server's log, a key may not exist.
    pub fills: bool,
    /// Whether a read keeps its key from eviction in the server. Redis's `EXISTS` does not.
    pub(crate) is_use: bool,
    /// Whether the last command of the same connection read this key too.
    pub(crate) is_repeat: bool,
    pub(crate) outcome: Outcome,
    pub(crate) time: Option<Micros>,
    /// From a reader, the one that its line gives. From a `Trace`, the one that applies.
    pub(crate) ttl: Option<Micros>,
    pub(crate) renewal: Renewal,
}

impl Event {
    /// What a line means unless it says more.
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

/// The rules of time, which the lab's replay of other caches follows too.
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

    /// When an entry that it stores anew expires.
    #[inline]
    pub fn expiry(self) -> Micros {
        self.now().saturating_add(self.ttl())
    }

    /// Whether what this write does depends on the entry that is held.
    #[inline]
    pub fn needs_a_look(self) -> bool {
        self.op != Op::Write || self.renewal != Renewal::Always
    }

    /// When the entry expires after this write, given when the `held` one does. `None` if the write
    /// changes nothing.
    #[inline]
    pub fn expiry_over(self, held: Option<Micros>) -> Option<Micros> {
        match (self.op, held) {
            (Op::Add, Some(_)) | (Op::Replace | Op::Expire, None) => None,
            (_, Some(held)) => Some(self.renewal.choose(held, self.expiry())),
            (_, None) => Some(self.expiry()),
        }
    }
}
