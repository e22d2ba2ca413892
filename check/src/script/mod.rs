//! Calls, answers and their text form: what findings, workloads and foreign contenders share.

mod parse;
mod verb;

use std::fmt::{self, Write};

use compact_str::CompactString;
use grimoire_cache::Grimoire;

pub use self::parse::{NO_ANSWERS, Parser, parse};
pub use self::verb::{Dialect, Verb};

/// One line of a script, for a Grimoire or for a plain cache.
///
/// A plain cache's key is kept as a name: its digits, with no leading zero. So the same code writes,
/// judges and shrinks scripts of both kinds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    New(usize),
    Prepare { name: CompactString, power: u64, charges: u64 },
    Cast(CompactString),
    Bind(CompactString),
    Unbind(CompactString),
    Held,
    Put { key: CompactString, value: u64 },
    Get(CompactString),
    Remove(CompactString),
    Len,
    Peek(CompactString),
    Contains(CompactString),
    PopOldest,
    Resize(usize),
    Clear,
    KeysOldestFirst,
    Duplicate,
}

/// What a call answers. `new` answers nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Flag(bool),
    Charges(Option<u64>),
    Names(Vec<String>),
    Done,
    Value(Option<u64>),
    Len(usize),
    Entry(Option<(u64, u64)>),
    Keys(Vec<u64>),
    NotOffered,
}

/// The key that a plain call's name stands for.
pub fn key_of(name: &str) -> u64 {
    name.parse().expect("a key is kept as its digits")
}

impl Call {
    pub fn prepare(name: impl Into<CompactString>, power: u64, charges: u64) -> Self {
        Self::Prepare { name: name.into(), power, charges }
    }

    /// What `Verb::call` makes it from: its verb, name, power and number.
    pub fn parts(&self) -> (Verb, Option<&str>, Option<u64>, Option<u64>) {
        match self {
            Self::New(capacity) => (Verb::New, None, None, Some(*capacity as u64)),
            Self::Prepare { name, power, charges } => {
                (Verb::Prepare, Some(name), Some(*power), Some(*charges))
            }
            Self::Cast(name) => (Verb::Cast, Some(name), None, None),
            Self::Bind(name) => (Verb::Bind, Some(name), None, None),
            Self::Unbind(name) => (Verb::Unbind, Some(name), None, None),
            Self::Held => (Verb::Held, None, None, None),
            Self::Put { key, value } => (Verb::Put, Some(key), None, Some(*value)),
            Self::Get(key) => (Verb::Get, Some(key), None, None),
            Self::Remove(key) => (Verb::Remove, Some(key), None, None),
            Self::Len => (Verb::Len, None, None, None),
            Self::Peek(key) => (Verb::Peek, Some(key), None, None),
            Self::Contains(key) => (Verb::Contains, Some(key), None, None),
            Self::PopOldest => (Verb::PopOldest, None, None, None),
            Self::Resize(capacity) => (Verb::Resize, None, None, Some(*capacity as u64)),
            Self::Clear => (Verb::Clear, None, None, None),
            Self::KeysOldestFirst => (Verb::KeysOldestFirst, None, None, None),
            Self::Duplicate => (Verb::Duplicate, None, None, None),
        }
    }

    pub fn verb(&self) -> Verb {
        self.parts().0
    }

    /// The entry that the call is about.
    pub fn name(&self) -> Option<&str> {
        self.parts().1
    }

    /// The largest of its numbers, a key among them, or 0.
    pub fn largest_number(&self) -> u64 {
        let (verb, name, power, number) = self.parts();
        power.max(number).max(name.filter(|_| verb.is_plain()).map(key_of)).unwrap_or(0)
    }

    /// The same call about another entry.
    pub fn renamed(&self, name: &str) -> Self {
        let (verb, _, power, number) = self.parts();
        verb.call(name.into(), power.unwrap_or(0), number.unwrap_or(0))
    }

    /// Makes a Grimoire's call. `new` is left to whoever owns the grimoire.
    pub fn apply<G: Grimoire + ?Sized>(&self, grimoire: &mut G) -> Option<Answer> {
        Some(match self {
            Self::Prepare { name, power, charges } => {
                Answer::Flag(grimoire.prepare(name, *power, *charges))
            }
            Self::Cast(name) => Answer::Charges(grimoire.cast(name)),
            Self::Bind(name) => Answer::Flag(grimoire.bind(name)),
            Self::Unbind(name) => Answer::Flag(grimoire.unbind(name)),
            Self::Held => Answer::Names(grimoire.held()),
            _ => return None,
        })
    }
}

/// A script as text, a call a line.
pub fn to_text(calls: &[Call]) -> String {
    let mut text = String::new();
    for call in calls {
        writeln!(text, "{call}").expect("a string takes any text");
    }
    text
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, name, power, number) = self.parts();
        f.write_str(verb.word())?;
        name.iter().try_for_each(|name| write!(f, " {name}"))?;
        power.iter().chain(&number).try_for_each(|number| write!(f, " {number}"))
    }
}

/// As JSON.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn list<T: fmt::Debug>(f: &mut fmt::Formatter<'_>, items: &[T]) -> fmt::Result {
            let items: Vec<String> = items.iter().map(|item| format!("{item:?}")).collect();
            write!(f, "[{}]", items.join(","))
        }
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Charges(None) => f.write_str("-1"),
            Self::Charges(Some(number)) | Self::Value(Some(number)) => write!(f, "{number}"),
            Self::Names(names) => list(f, names),
            Self::Done | Self::Value(None) | Self::Entry(None) => f.write_str("null"),
            Self::Len(len) => write!(f, "{len}"),
            Self::Entry(Some((key, value))) => list(f, &[key, value]),
            Self::Keys(keys) => list(f, keys),
            Self::NotOffered => write!(f, "\"{}\"", crate::NotOffered),
        }
    }
}
