//! What a command asks of one key.

use crate::event::{Micros, Op, Renewal};

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) time: Micros,
    pub(super) client: u32,
    /// Whose write shows that a read missed. It is the client, unless connections are pooled.
    pub(super) asker: u32,
    pub(super) database: u32,
    /// It means nothing for a flush.
    pub(super) key: u32,
    pub(super) action: Action,
    /// Whether the next step is of the same command and key.
    pub(super) continues: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Read,
    /// A read that does not keep the key from eviction.
    Peek,
    /// A write gives the old value back. That says nothing of whether there was one.
    ReadOld,
    /// The command goes on only if the string has this id or, if not `is_equal`, another. For a digest
    /// there is no id, and the condition is taken to hold.
    If {
        id: Option<u64>,
        is_equal: bool,
    },
    /// A string takes the place of any value. `op` is a write, an add or a replace.
    Set {
        op: Op,
        string: Part,
        ttl: Option<Micros>,
        renewal: Renewal,
    },
    /// A part of the value changes, and the key keeps its time to live.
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
    /// The client waits until this or another of its command's keys has parts, and pops up to so many.
    Await(Kind, End, u32),
    /// An element goes from an end of this list to an end of another.
    Shift {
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
    /// The hash of what tells it from the others.
    pub(super) id: u64,
    pub(super) bytes: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Edit {
    Append(u32),
    /// The string is at least this long.
    Reach(u32),
    /// `op` says whether the part must be absent or there. A hash's score is when the field expires, or 0.
    Put {
        part: Part,
        score: f64,
        op: Op,
    },
    /// A hash's field gets a time at which it expires.
    Expire {
        id: u64,
        deadline: Micros,
        renewal: Renewal,
    },
    /// A counter in a string or a hash changes. Only a new one takes more room.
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
    /// Up to this many parts with this id go, from this end of a list.
    Remove {
        id: u64,
        most: u32,
        end: End,
    },
    Pop {
        end: End,
        count: u32,
    },
    /// A list keeps these positions, and a sorted set loses them. Negative ones count from the right.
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
            Self::Append(_) | Self::Reach(_) | Self::Count(_) | Self::Increase { .. } => true,
            Self::Put { op, .. } => op != Op::Replace,
            Self::Push { creates, .. } => creates,
            _ => false,
        }
    }
}
