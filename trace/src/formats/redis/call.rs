//! Parses the arguments of a Redis command.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::step::{Action, End, Part};
use crate::event::{FOREVER, MILLISECOND, Micros, SECOND};
use crate::formats::text::{is_among, parsed};

/// The options that make a command conditional. Each is followed by a value, or by a value's digest.
const COMPARISONS: &str = "IFEQ IFNE IFDEQ IFDNE";

/// A command's arguments, and its time.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) arguments: &'a [Vec<u8>],
    pub(super) now: Micros,
}

/// Accessors for an argument by its index. Each returns `None` if the argument is missing or malformed.
impl Call<'_> {
    pub(super) fn number<T: std::str::FromStr>(self, at: usize) -> Option<T> {
        parsed(self.arguments.get(at)?)
    }

    pub(super) fn score(self, at: usize) -> Option<f64> {
        self.number(at).filter(|score: &f64| !score.is_nan())
    }

    /// A bound of a score range. An exclusive bound, marked by `(`, is moved one step `inwards`.
    pub(super) fn bound(self, at: usize, inwards: fn(f64) -> f64) -> Option<f64> {
        let open = self.arguments.get(at)?.strip_prefix(b"(");
        open.map_or(self.score(at), |score| parsed(score).map(inwards))
    }

    pub(super) fn bytes(self, at: usize) -> Option<u32> {
        Some(self.arguments.get(at)?.len() as u32)
    }

    pub(super) fn part(self, at: usize) -> Option<Part> {
        Some(Part {
            id: FixedState::default().hash_one(self.arguments.get(at)?),
            bytes: self.bytes(at)?,
        })
    }

    /// A field with its value, or a member with its score.
    pub(super) fn pair(self, name: usize, other: usize) -> Option<Part> {
        Some(Part { bytes: self.bytes(name)? + self.bytes(other)?, ..self.part(name)? })
    }

    pub(super) fn end(self, at: usize) -> Option<End> {
        self.is(at, "LEFT RIGHT").then(|| if self.is(at, "LEFT") { End::Left } else { End::Right })
    }

    pub(super) fn is(self, at: usize, words: &str) -> bool {
        self.arguments.get(at).is_some_and(|argument| is_among(argument, words))
    }

    /// The same call with only the arguments before this index.
    pub(super) fn before(self, end: usize) -> Self {
        Self { arguments: &self.arguments[..end], ..self }
    }

    /// The argument at `at` is a count. Returns the indexes of that many groups of `width` arguments
    /// after it.
    pub(super) fn counted(self, at: usize, width: usize) -> Option<Range<usize>> {
        let groups = self.number::<u32>(at).filter(|&groups| groups > 0)? as usize;
        Some(at + 1..at + 1 + groups * width).filter(|places| places.end <= self.arguments.len())
    }

    /// Like `counted`, for the count that follows the word `FIELDS`.
    pub(super) fn fields(self, width: usize) -> Option<Range<usize>> {
        self.counted((1..self.arguments.len()).find(|&at| self.is(at, "FIELDS"))? + 1, width)
    }

    /// Parses a condition such as `IFEQ value`.
    pub(super) fn comparison(self, at: usize) -> Option<Action> {
        let id = Some(self.part(at + 1)?.id).filter(|_| self.is(at, "IFEQ IFNE"));
        self.is(at, COMPARISONS).then_some(Action::If { id, is_equal: self.is(at, "IFEQ IFDEQ") })
    }

    /// Whether any argument from this one on is one of the words.
    pub(super) fn has(self, from: usize, words: &str) -> bool {
        self.arguments.iter().skip(from).any(|argument| is_among(argument, words))
    }

    /// Parses a TTL, which is 0 for a time in the past. `unit` is `EX`, `PX`, `EXAT` or `PXAT`.
    pub(super) fn ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        let scale = if is_among(unit, "EX EXAT") { SECOND / MILLISECOND } else { 1 };
        let milliseconds = self.number::<i64>(at)?.checked_mul(scale as i64)?.max(0) as u64;
        let micros = milliseconds.saturating_mul(MILLISECOND);
        Some(if is_among(unit, "EXAT PXAT") { micros.saturating_sub(self.now) } else { micros })
    }

    pub(super) fn positive_ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        self.ttl(unit, at).filter(|_| self.number::<i64>(at) > Some(0))
    }

    /// Parses the options from `at` on, and returns the TTL among them, if any. The outer `None`
    /// means that Redis refuses them: an option is not one of `flags`, or TTLs are given in two
    /// different units.
    pub(super) fn options(self, mut at: usize, flags: &str) -> Option<Option<Micros>> {
        let mut given: Option<(&[u8], Micros)> = None;
        while let Some(option) = self.arguments.get(at) {
            at += 1;
            if is_among(option, "EX PX EXAT PXAT")
                && given.is_none_or(|(unit, _)| unit.eq_ignore_ascii_case(option))
            {
                (given, at) = (Some((&option[..], self.positive_ttl(option, at)?)), at + 1);
            } else if !is_among(option, flags) {
                return None;
            }
            at += usize::from(is_among(option, COMPARISONS));
        }
        Some(given.map(|(_, ttl)| ttl))
    }

    /// Parses the options of `GETEX`, and returns the new TTL, if any.
    pub(super) fn new_ttl(self) -> Option<Option<Micros>> {
        match (self.options(1, "PERSIST")?, self.has(1, "PERSIST")) {
            (Some(_), true) => None,
            (ttl, persists) => Some(ttl.or(persists.then_some(FOREVER))),
        }
    }
}
