//! A step: one action that a Redis command performs on one key.

use crate::event::{Micros, Op, Renewal};

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) time: Micros,
    pub(super) client: u32,
    /// The client whose later write shows that a read missed. It equals `client` unless connections
    /// are pooled.
    pub(super) asker: u32,
    pub(super) database: u32,
    /// Unused for a flush.
    pub(super) key: u32,
    pub(super) action: Action,
    /// Whether the next step belongs to the same command and key.
    pub(super) continues: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Read,
    /// A read that does not refresh the key's recency.
    Peek,
    /// The read inside a write that returns the old value, such as `GETSET`.
    ReadOld,
    /// The command continues only if comparing the string's hash with `id` gives `is_equal`. A
    /// comparison with a digest has no `id`, and is assumed to succeed.
    If {
        id: Option<u64>,
        is_equal: bool,
    },
    /// A string replaces any value. `op` is a write, an add or a replace.
    Set {
        op: Op,
        string: Part,
        ttl: Option<Micros>,
        renewal: Renewal,
    },
    /// A part of the value changes, and the key keeps its TTL.
    Edit(Kind, Edit),
    Expire {
        ttl: Micros,
        renewal: Renewal,
    },
    Delete,
    Rename {
        to: u32,
        overwrites: bool,
    },
    /// A blocking pop: the client waits until one of the command's keys is non-empty, and pops up to
    /// this many.
    Await(Kind, End, u32),
    /// An element moves from one end of this list to one end of another list.
    Move {
        to: u32,
        from_end: End,
        to_end: End,
    },
    Flush {
        all_databases: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    String,
    Hash,
    List,
    Set,
    SortedSet,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Left,
    Right,
}

/// A field, a member or an element.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// A hash of the field's name, or of the member or element itself.
    pub(super) id: u64,
    pub(super) bytes: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Edit {
    Append(u32),
    /// The string grows to at least this length.
    GrowTo(u32),
    /// `op` says whether the part must be absent or present. In a hash, `score` is the field's expiry
    /// time, or 0.
    Put {
        part: Part,
        score: f64,
        op: Op,
    },
    /// A hash's field gets an expiry time.
    Expire {
        id: u64,
        deadline: Micros,
        renewal: Renewal,
    },
    /// A counter in a string or a hash changes. Only a new counter takes more memory.
    Count(Part),
    Increase {
        part: Part,
        by: f64,
    },
    Push {
        part: Part,
        end: End,
        creates: bool,
    },
    /// Removes up to `most` parts with this id, starting from this end of a list.
    Remove {
        id: u64,
        most: u32,
        end: End,
    },
    Pop {
        end: End,
        count: u32,
    },
    /// A list keeps this range of positions, and a sorted set removes it. Negative positions count
    /// from the end.
    Trim {
        first: i64,
        last: i64,
    },
    RemoveScores {
        least: f64,
        most: f64,
    },
    /// An element of a list is overwritten.
    Overwrite {
        position: i64,
        part: Part,
    },
}

impl Edit {
    pub(super) fn creates_key(self) -> bool {
        match self {
            Self::Append(_) | Self::GrowTo(_) | Self::Count(_) | Self::Increase { .. } => true,
            Self::Put { op, .. } => op != Op::Replace,
            Self::Push { creates, .. } => creates,
            _ => false,
        }
    }
}
