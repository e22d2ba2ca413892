//! The answer to a call, and its JSON form.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    Flag(bool),
    Charges(Option<u64>),
    Names(Vec<String>),
    Value(Option<u64>),
    Len(usize),
    Entry(Option<(u64, u64)>),
    Keys(Vec<u64>),
    Entries(Vec<(u64, u64)>),
    /// The value, and how often the loader ran.
    Loaded(Option<u64>, u64),
    NotOffered,
}

/// The error that an optional method of [`PlainCache`](crate::PlainCache) returns if the adapter does not
/// implement it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotOffered;

impl fmt::Display for NotOffered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("not offered")
    }
}

impl std::error::Error for NotOffered {}

impl Answer {
    /// Whether the call was refused, or its key was missing.
    pub fn is_no(&self) -> bool {
        use Answer::*;
        matches!(self, Flag(false) | Charges(None) | Value(None) | Loaded(None, _))
    }

    pub(crate) fn value(&self) -> Option<u64> {
        if let Self::Value(value) = self { *value } else { None }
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
            Self::Entries(entries) => {
                let pairs = entries.iter().map(|&entry| Self::Entry(Some(entry)).to_string());
                write!(f, "[{}]", Vec::from_iter(pairs).join(","))
            }
            Self::Loaded(value, loads) => write!(f, "[{},{loads}]", Self::Value(*value)),
            Self::NotOffered => write!(f, "\"{NotOffered}\""),
        }
    }
}
