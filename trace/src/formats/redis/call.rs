//! Reads the arguments of a command.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::step::{Action, End, Part};
use crate::event::{FOREVER, MILLISECOND, Micros, SECOND};
use crate::formats::text::{is_among, parsed};

/// Each is followed by a value, or by its digest.
const COMPARISONS: &str = "IFEQ IFNE IFDEQ IFDNE";

/// A command's arguments, and its time.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) arguments: &'a [Vec<u8>],
    pub(super) now: Micros,
}

/// Arguments, by their places. Each gives `None` for one that is missing or malformed.
impl Call<'_> {
    pub(super) fn number<T: std::str::FromStr>(self, at: usize) -> Option<T> {
        parsed(self.arguments.get(at)?)
    }

    pub(super) fn score(self, at: usize) -> Option<f64> {
        self.number(at).filter(|score: &f64| !score.is_nan())
    }

    /// A score, or after a `(` the one that is next `inwards`.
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

    /// Only the arguments before this place.
    pub(super) fn before(self, end: usize) -> Self {
        Self { arguments: &self.arguments[..end], ..self }
    }

    /// The places of the groups of `width` arguments that follow their number.
    pub(super) fn counted(self, at: usize, width: usize) -> Option<Range<usize>> {
        let groups = self.number::<u32>(at).filter(|&groups| groups > 0)? as usize;
        Some(at + 1..at + 1 + groups * width).filter(|places| places.end <= self.arguments.len())
    }

    /// The same after the word `FIELDS`.
    pub(super) fn fields(self, width: usize) -> Option<Range<usize>> {
        self.counted((1..self.arguments.len()).find(|&at| self.is(at, "FIELDS"))? + 1, width)
    }

    /// As in `IFEQ value`.
    pub(super) fn comparison(self, at: usize) -> Option<Action> {
        let id = Some(self.part(at + 1)?.id).filter(|_| self.is(at, "IFEQ IFNE"));
        self.is(at, COMPARISONS).then_some(Action::If { id, is_equal: self.is(at, "IFEQ IFDEQ") })
    }

    /// Whether any argument from this one on is one of the words.
    pub(super) fn has(self, from: usize, words: &str) -> bool {
        self.arguments.iter().skip(from).any(|argument| is_among(argument, words))
    }

    /// It is 0 for a time that has passed. `unit` is `EX`, `PX`, `EXAT` or `PXAT`.
    pub(super) fn ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        let scale = if is_among(unit, "EX EXAT") { SECOND / MILLISECOND } else { 1 };
        let milliseconds = self.number::<i64>(at)?.checked_mul(scale as i64)?.max(0) as u64;
        let micros = milliseconds.saturating_mul(MILLISECOND);
        Some(if is_among(unit, "EXAT PXAT") { micros.saturating_sub(self.now) } else { micros })
    }

    pub(super) fn positive_ttl(self, unit: &[u8], at: usize) -> Option<Micros> {
        self.ttl(unit, at).filter(|_| self.number::<i64>(at) > Some(0))
    }

    /// The time to live among options that are otherwise all `flags`. It may be given only once.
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

    /// The options of `GETEX`.
    pub(super) fn new_ttl(self) -> Option<Option<Micros>> {
        match (self.options(1, "PERSIST")?, self.has(1, "PERSIST")) {
            (Some(_), true) => None,
            (ttl, persists) => Some(ttl.or(persists.then_some(FOREVER))),
        }
    }
}
