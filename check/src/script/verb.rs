//! The kinds of call, and the two kinds of cache that take them.

use std::fmt;

use compact_str::{CompactString, ToCompactString};

use super::Call;
use crate::Policy;
use crate::names::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    New,
    Prepare,
    Cast,
    Bind,
    Unbind,
    Held,
    Put,
    Get,
    Remove,
    Len,
    Peek,
    Contains,
    PopOldest,
    Resize,
    Clear,
    KeysOldestFirst,
    Duplicate,
}

impl Verb {
    pub const OF_A_GRIMOIRE: [Self; 5] =
        [Self::Prepare, Self::Cast, Self::Bind, Self::Unbind, Self::Held];
    pub const REQUIRED: [Self; 4] = [Self::Put, Self::Get, Self::Remove, Self::Len];
    pub const OPTIONAL: [Self; 7] = [
        Self::Peek,
        Self::Contains,
        Self::PopOldest,
        Self::Resize,
        Self::Clear,
        Self::KeysOldestFirst,
        Self::Duplicate,
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        [Self::New]
            .into_iter()
            .chain(Self::OF_A_GRIMOIRE)
            .chain(Self::REQUIRED)
            .chain(Self::OPTIONAL)
    }

    /// Its word, and then its arguments.
    pub fn usage(self) -> &'static str {
        match self {
            Self::New => "new CAPACITY",
            Self::Prepare => "prepare NAME POWER CHARGES",
            Self::Cast => "cast NAME",
            Self::Bind => "bind NAME",
            Self::Unbind => "unbind NAME",
            Self::Held => "held",
            Self::Put => "put KEY VALUE",
            Self::Get => "get KEY",
            Self::Remove => "remove KEY",
            Self::Len => "len",
            Self::Peek => "peek KEY",
            Self::Contains => "contains KEY",
            Self::PopOldest => "pop_oldest",
            Self::Resize => "resize CAPACITY",
            Self::Clear => "clear",
            Self::KeysOldestFirst => "keys_oldest_first",
            Self::Duplicate => "duplicate",
        }
    }

    pub fn word(self) -> &'static str {
        self.usage().split_once(' ').map_or(self.usage(), |(word, _)| word)
    }

    pub fn is_plain(self) -> bool {
        Self::REQUIRED.contains(&self) || Self::OPTIONAL.contains(&self)
    }

    /// Whether it is about one entry.
    pub fn takes_a_name(self) -> bool {
        !self.is_whole() && !matches!(self, Self::Len | Self::PopOldest)
    }

    /// Whether it may fairly cost as much as a call for each entry.
    pub fn is_whole(self) -> bool {
        matches!(
            self,
            Self::New
                | Self::Held
                | Self::Resize
                | Self::Clear
                | Self::KeysOldestFirst
                | Self::Duplicate
        )
    }

    /// The call. `number` is its charges, its value or its capacity. What it has no use for is ignored.
    pub fn call(self, name: CompactString, power: u64, number: u64) -> Call {
        match self {
            Self::New => Call::New(number as usize),
            Self::Prepare => Call::Prepare { name, power, charges: number },
            Self::Cast => Call::Cast(name),
            Self::Bind => Call::Bind(name),
            Self::Unbind => Call::Unbind(name),
            Self::Held => Call::Held,
            Self::Put => Call::Put { key: name, value: number },
            Self::Get => Call::Get(name),
            Self::Remove => Call::Remove(name),
            Self::Len => Call::Len,
            Self::Peek => Call::Peek(name),
            Self::Contains => Call::Contains(name),
            Self::PopOldest => Call::PopOldest,
            Self::Resize => Call::Resize(number as usize),
            Self::Clear => Call::Clear,
            Self::KeysOldestFirst => Call::KeysOldestFirst,
            Self::Duplicate => Call::Duplicate,
        }
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// The kind of cache that a script is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Grimoire,
    Plain { policy: Policy, least_capacity: usize },
}

impl Dialect {
    pub fn is_plain(self) -> bool {
        self != Self::Grimoire
    }

    pub fn is_any_policy(self) -> bool {
        matches!(self, Self::Plain { policy: Policy::Any, .. })
    }

    pub fn least_capacity(self) -> usize {
        match self {
            Self::Grimoire => 0,
            Self::Plain { least_capacity, .. } => least_capacity,
        }
    }

    /// The verb that stores an entry.
    pub fn store(self) -> Verb {
        if self.is_plain() { Verb::Put } else { Verb::Prepare }
    }

    /// The verb that finds an entry, and so uses it.
    pub fn fetch(self) -> Verb {
        if self.is_plain() { Verb::Get } else { Verb::Cast }
    }

    /// The call that shows what is held, and changes nothing.
    pub fn look(self) -> Call {
        if self.is_plain() { Call::Len } else { Call::Held }
    }

    /// The plainest names: a, b, c, or the keys 1, 2, 3.
    pub fn name(self, index: usize) -> CompactString {
        if self.is_plain() { (index + 1).to_compact_string() } else { counted(index, 26) }
    }

    /// The error says why such a cache cannot be given the call.
    pub fn admits(self, call: &Call) -> Result<(), String> {
        let least = self.least_capacity();
        match call {
            Call::New(capacity) | Call::Resize(capacity) if *capacity < least => {
                Err(format!("`{call}` is below its least capacity, {least}"))
            }
            Call::New(_) => Ok(()),
            _ if call.verb().is_plain() == self.is_plain() => Ok(()),
            _ if self.is_plain() => {
                Err(format!("`{call}` is for a Grimoire, and this is a plain cache"))
            }
            _ => Err(format!("`{call}` is for a plain cache, and this is a Grimoire")),
        }
    }
}
