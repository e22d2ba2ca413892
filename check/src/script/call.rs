//! `Call`: one line of a script, with its key and numbers.

use std::fmt::{self, Write};
use std::time::Duration;

use compact_str::CompactString;

use super::verb::{Act, NEW, Parameter, Verb};

#[derive(Clone, Debug)]
pub struct Call {
    pub verb: &'static Verb,
    /// `Key::NONE` if the verb takes none.
    pub key: Key,
    /// In the order of the verb's parameters, and then zeros.
    pub numbers: [u64; 2],
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        (self.verb, &self.key, self.numbers, self.verb.via)
            == (other.verb, &other.key, other.numbers, other.verb.via)
    }
}

/// A verb's parameters say which kind of key it takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(CompactString),
    Number(u64),
}

impl Key {
    pub const NONE: Self = Self::Number(0);

    /// Empty for a number.
    #[inline(always)]
    pub fn name(&self) -> &CompactString {
        static EMPTY: CompactString = CompactString::const_new("");
        if let Self::Name(name) = self { name } else { &EMPTY }
    }

    /// 0 for a name.
    #[inline(always)]
    pub fn number(&self) -> u64 {
        if let Self::Number(number) = self { *number } else { 0 }
    }
}

impl From<CompactString> for Key {
    fn from(name: CompactString) -> Self {
        Self::Name(name)
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<u64> for Key {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl Call {
    /// `number` is asked for each number that the verb takes, in turn.
    #[inline]
    pub fn with(verb: &'static Verb, key: Key, mut number: impl FnMut(Parameter) -> u64) -> Self {
        let mut numbers = [0; 2];
        numbers.iter_mut().zip(verb.numbers()).for_each(|(slot, &it)| *slot = number(it));
        Self { verb, key: if verb.takes_a_key() { key } else { Key::NONE }, numbers }
    }

    /// Any number that it takes is 1.
    pub fn on(verb: &'static Verb, key: Key) -> Self {
        Self::with(verb, key, |_| 1)
    }

    /// For a verb that takes a capacity.
    pub fn sizing(verb: &'static Verb, capacity: usize) -> Self {
        Self::with(verb, Key::NONE, |_| capacity as u64)
    }

    pub fn new(capacity: usize) -> Self {
        Self::sizing(&NEW, capacity)
    }

    #[inline]
    pub fn is_new(&self) -> bool {
        self.verb.act == Act::New
    }

    /// The entry that it is about.
    pub fn entry(&self) -> Option<&Key> {
        self.verb.takes_a_key().then_some(&self.key)
    }

    pub fn number(&self, parameter: Parameter) -> Option<u64> {
        Some(self.numbers[self.verb.numbers().iter().position(|&it| it == parameter)?])
    }

    /// The capacity that it sets.
    pub fn capacity(&self) -> Option<usize> {
        self.number(Parameter::Capacity).map(|capacity| capacity as usize)
    }

    /// The time that it lets pass.
    #[inline]
    pub fn wait(&self) -> Option<Duration> {
        (self.verb.act == Act::Wait).then(|| Duration::from_millis(self.numbers[0]))
    }

    /// The same call with one number changed, if it takes that.
    pub fn changed(&self, parameter: Parameter, change: impl FnOnce(u64) -> u64) -> Self {
        let mut call = self.clone();
        if let Some(at) = self.verb.numbers().iter().position(|&it| it == parameter) {
            call.numbers[at] = change(call.numbers[at]);
        }
        call
    }

    pub fn largest_number(&self) -> u64 {
        self.numbers.into_iter().fold(self.key.number(), u64::max)
    }

    /// Whether the call can be written as script text. Only a cache in Rust can be given a bad argument.
    pub fn is_well_formed(&self) -> bool {
        let is_name = |name: &str| grimoire_cache::Name::new(name).is_some();
        (!self.verb.takes(Parameter::Name) || is_name(self.key.name()))
            && self.verb.numbers().iter().zip(self.numbers).all(|(it, number)| number >= it.least())
    }
}

/// A script as text, a call a line.
pub fn to_text<'a>(calls: impl IntoIterator<Item = &'a Call>) -> String {
    let mut text = String::new();
    for call in calls {
        writeln!(text, "{call}").expect("a string takes any text");
    }
    text
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.verb.word)?;
        self.entry().iter().try_for_each(|key| write!(f, " {key}"))?;
        self.numbers[..self.verb.numbers().len()].iter().try_for_each(|it| write!(f, " {it}"))?;
        self.verb.via.iter().try_for_each(|name| write!(f, " via {name}"))
    }
}
