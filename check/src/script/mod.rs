//! Calls, answers and their text form: what findings, workloads and foreign contenders share.

mod parse;

use std::fmt::{self, Write};

use compact_str::CompactString;
use grimoire_cache::Grimoire;

pub use self::parse::{NO_ANSWERS, parse, parse_line};

/// One line of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Call {
    New(usize),
    Prepare { name: CompactString, power: u64, charges: u64 },
    Cast(CompactString),
    Bind(CompactString),
    Unbind(CompactString),
    Held,
}

/// What a call answers. `new` answers nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Answer {
    Flag(bool),
    Charges(Option<u64>),
    Names(Vec<String>),
}

impl Call {
    /// A [`Call::Prepare`].
    pub fn prepare(name: impl Into<CompactString>, power: u64, charges: u64) -> Self {
        Self::Prepare { name: name.into(), power, charges }
    }

    /// The spell that the call is about.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Prepare { name, .. }
            | Self::Cast(name)
            | Self::Bind(name)
            | Self::Unbind(name) => Some(name),
            Self::New(_) | Self::Held => None,
        }
    }

    /// The largest of its numbers, or 0.
    pub fn largest_number(&self) -> u64 {
        match *self {
            Self::New(capacity) => capacity as u64,
            Self::Prepare { power, charges, .. } => power.max(charges),
            _ => 0,
        }
    }

    /// The same call about another spell.
    pub fn renamed(&self, name: &str) -> Self {
        match *self {
            Self::Prepare { power, charges, .. } => Self::prepare(name, power, charges),
            Self::Cast(_) => Self::Cast(name.into()),
            Self::Bind(_) => Self::Bind(name.into()),
            Self::Unbind(_) => Self::Unbind(name.into()),
            Self::New(_) | Self::Held => self.clone(),
        }
    }

    /// Makes the call. `new` is left to whoever owns the grimoire.
    pub fn apply<G: Grimoire + ?Sized>(&self, grimoire: &mut G) -> Option<Answer> {
        Some(match self {
            Self::New(_) => return None,
            Self::Prepare { name, power, charges } => {
                Answer::Flag(grimoire.prepare(name, *power, *charges))
            }
            Self::Cast(name) => Answer::Charges(grimoire.cast(name)),
            Self::Bind(name) => Answer::Flag(grimoire.bind(name)),
            Self::Unbind(name) => Answer::Flag(grimoire.unbind(name)),
            Self::Held => Answer::Names(grimoire.held()),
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
        match self {
            Self::New(capacity) => write!(f, "new {capacity}"),
            Self::Prepare { name, power, charges } => write!(f, "prepare {name} {power} {charges}"),
            Self::Cast(name) => write!(f, "cast {name}"),
            Self::Bind(name) => write!(f, "bind {name}"),
            Self::Unbind(name) => write!(f, "unbind {name}"),
            Self::Held => f.write_str("held"),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => write!(f, "{flag}"),
            Self::Charges(None) => f.write_str("-1"),
            Self::Charges(Some(left)) => write!(f, "{left}"),
            Self::Names(names) => {
                let quoted: Vec<String> = names.iter().map(|name| format!("{name:?}")).collect();
                write!(f, "[{}]", quoted.join(","))
            }
        }
    }
}
