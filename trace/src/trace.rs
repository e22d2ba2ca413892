//! `Trace`: the events of a log, held in memory.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow};
use grimoire_common::words::{plural, quoted};
use indexmap::IndexSet;

use crate::event::{Event, Op, SECOND};
use crate::events::Events;
use crate::numbering::{Name, PART_SEPARATOR};
use crate::options::{Capacity, Server};
use crate::rejection::Rejection;
use crate::sink::{Metadata, Origin};

/// The events of a log, in the order of replay. Keys are numbered in order of first appearance.
#[derive(Debug)]
pub struct Trace {
    pub(crate) events: Events,
    pub(crate) distinct: usize,
    /// The text of the keys, by number: the first three, or all of them if `Options::enough` was set.
    pub(crate) names: Vec<Name>,
    /// The number of lines that produced no event.
    pub(crate) skipped: u64,
    pub(crate) left_out: BTreeMap<String, u64>,
    pub(crate) meta: Metadata,
    /// Whether reading stopped early, so that the file may have more events.
    pub(crate) is_partial: bool,
}

impl Trace {
    /// A trace that consists of one read for each of these keys.
    #[doc(hidden)]
    pub fn of_reads<'a>(keys: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut names = IndexSet::<_>::new();
        let keys = keys.map(|key| names.insert_full(key).0 as u32).collect();
        Self {
            events: Events { keys, ..Events::new() },
            distinct: names.len(),
            names: names.into_iter().map(Name::from_slice).collect(),
            skipped: 0,
            left_out: BTreeMap::new(),
            meta: Metadata::default(),
            is_partial: false,
        }
    }

    /// The events, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Clone {
        (0..self.len()).map(|at| self.event(at))
    }

    pub(crate) fn len(&self) -> usize {
        self.events.len()
    }

    /// How many of the events are reads.
    pub fn requests(&self) -> usize {
        self.events.requests()
    }

    /// How many different keys there are.
    pub fn distinct(&self) -> usize {
        self.distinct
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn event(&self, at: usize) -> Event {
        self.events.get(at)
    }

    /// Whether entries expire by a TTL.
    pub fn has_expiry(&self) -> bool {
        self.meta.has_expiry
    }

    /// A capacity large enough to act as unlimited, for a cache that allocates its memory up front.
    #[doc(hidden)]
    pub fn ample_capacity(&self) -> usize {
        4 * self.distinct + 1000
    }

    /// Whether the events have sizes.
    pub fn has_sizes(&self) -> bool {
        self.events.sizes.is_some()
    }

    /// Whether, under a capacity in bytes, a read misses if it is larger than the cached copy.
    #[doc(hidden)]
    pub fn needs_every_byte(&self) -> bool {
        self.meta.origin == Origin::Trace
    }

    /// Warnings and assumptions from reading the log. Show them with any figure from this trace.
    pub fn notes(&self) -> &[String] {
        &self.meta.notes
    }

    /// What the sizes include and leave out. Show it with any figure in bytes.
    pub fn note_on_sizes(&self) -> Option<&str> {
        self.meta.note_on_sizes.as_deref()
    }

    /// The server whose memory use and eviction the replay simulates.
    pub fn server(&self) -> Server {
        self.meta.server
    }

    /// Whether a cache server wrote the log, as opposed to an application.
    #[doc(hidden)]
    pub fn is_of_a_cache_server(&self) -> bool {
        self.meta.server != Server::None
            || (self.meta.origin != Origin::Trace && !self.events.outcomes.is_all_default())
    }

    /// The capacity of the cache that wrote the log, if `--redis-info` gave it.
    pub fn own_capacity(&self) -> Option<Capacity> {
        self.meta.own_capacity
    }

    /// The bytes of its memory limit that the server uses even when it holds no entry.
    pub fn empty_bytes(&self) -> u64 {
        self.meta.empty_bytes
    }

    /// The part of a capacity that entries cannot use: `empty_bytes` for bytes, and 0 for entries.
    #[doc(hidden)]
    pub fn reserved(&self, in_bytes: bool) -> u64 {
        if in_bytes { self.empty_bytes() } else { 0 }
    }

    /// The time that the trace spans, as a phrase: "over 80 s" or "with no timestamps".
    #[doc(hidden)]
    pub fn length(&self) -> String {
        let Some((first, last)) = self.meta.span else { return "with no timestamps".to_owned() };
        let seconds = (last - first) as f64 / SECOND as f64;
        match seconds {
            _ if self.meta.lacks_time_unit => {
                format!("over {seconds} time units (unit unknown)")
            }
            ..120.0 => format!("over {} s", (seconds * 1e3).round() / 1e3),
            ..7200.0 => format!("over {:.1} minutes", seconds / 60.0),
            ..172_800.0 => format!("over {:.1} hours", seconds / 3600.0),
            _ => format!("over {:.1} days", seconds / 86_400.0),
        }
    }

    /// The number of lines that were left out, by kind. Blank lines and headers are not included.
    pub fn left_out(&self) -> &BTreeMap<String, u64> {
        &self.left_out
    }

    /// Whether a plain LRU cache can replay the trace: all entries have one power and unlimited charges.
    #[doc(hidden)]
    pub fn is_plain_lru(&self) -> bool {
        let Events { powers, charges, .. } = &self.events;
        let events = self.events().take(if powers.is_all_default() { 0 } else { usize::MAX });
        let mut powers = events.filter(|event| event.op != Op::Delete).map(|event| event.power);
        let first = powers.next();
        charges.is_all_default() && powers.all(|power| Some(power) == first)
    }

    /// A shorter trace of about `events` events. It is made of evenly spaced runs of consecutive
    /// events, taken from after the first `warm_up` requests.
    #[doc(hidden)]
    pub fn typical_part(&self, events: usize, warm_up: usize) -> Result<Self> {
        const STRETCHES: usize = 20;
        let is_whole = self.len() <= events;
        let start =
            self.events.reads().nth(warm_up).filter(|_| warm_up > 0 && !is_whole).unwrap_or(0);
        let apart = (self.len() - start).div_ceil(STRETCHES).max(1);
        let length = if is_whole { apart } else { apart.min(events.div_ceil(STRETCHES)) };
        let stretches =
            (start..self.len()).step_by(apart).map(|at| at..self.len().min(at + length));
        self.part(&Vec::from_iter(stretches.flatten().map(|at| at as u32)))
    }

    /// A new trace of the events at these indexes, which must be in ascending order.
    pub(crate) fn part(&self, places: &[u32]) -> Result<Self> {
        let failure = |rejection: Rejection| anyhow!(rejection.cause);
        let mut events = self.events.select(places).map_err(failure)?;
        let old_numbers = events.renumber(self.distinct).map_err(failure)?;
        let names = old_numbers.iter().map_while(|&key| self.names.get(key as usize).cloned());
        Ok(Self {
            events,
            distinct: old_numbers.len(),
            names: names.collect(),
            left_out: BTreeMap::new(),
            meta: self.meta.clone(),
            ..*self
        })
    }

    /// A key's text. Beyond the first three keys, the trace must have been read with `Options::enough`.
    #[doc(hidden)]
    pub fn name(&self, key: u32) -> &[u8] {
        &self.names[key as usize]
    }

    /// A summary of what was read, in which a user can spot a wrong column or lost lines.
    pub fn account(&self, label: &str) -> String {
        let shown = |name: &Name| {
            Vec::from_iter(name.split(|&byte| byte == PART_SEPARATOR).take(9).map(quoted)).join("+")
        };
        let first = Vec::from_iter(self.names.iter().take(3).map(shown)).join(", ");
        let (length, notes) = (self.length(), self.meta.note_lines());
        format!("Read {label}, {length}: {self}.\nThe first keys: {first}{notes}")
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (form, requests) = (self.meta.form.join(", "), plural(self.requests(), "request"));
        let extent = if self.is_partial { "only its first " } else { "" };
        write!(f, "format {form}; {extent}{requests}, ")?;
        let kinds: [(&[Op], _); 3] = [
            (&[Op::Write, Op::Add, Op::Replace], "write"),
            (&[Op::Delete], "delete"),
            (&[Op::Expire], "TTL update"),
        ];
        for (ops, noun) in kinds {
            match self.events.ops.values().iter().filter(|op| ops.contains(op)).count() {
                0 => {}
                events => write!(f, "{}, ", plural(events, noun))?,
            }
        }
        write!(
            f,
            "{}, {} skipped",
            plural(self.distinct, "distinct key"),
            plural(self.skipped, "line")
        )
    }
}
