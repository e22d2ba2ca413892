//! A trace in memory.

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
use crate::sink::{About, Origin};

/// The events of a recording. Keys are numbered in order of first appearance.
#[derive(Debug)]
pub struct Trace {
    pub(crate) events: Events,
    pub(crate) distinct: usize,
    /// The first keys, by number: a few, or all of them if only a part of the file was wanted.
    pub(crate) names: Vec<Name>,
    /// The lines that gave no event.
    pub(crate) skipped: u64,
    pub(crate) left_out: BTreeMap<String, u64>,
    pub(crate) about: About,
    /// Whether the file may go on past these events.
    pub(crate) is_partial: bool,
}

impl Trace {
    /// A read of each key.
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
            about: About::default(),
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

    /// Whether entries have a time to live.
    pub fn has_expiry(&self) -> bool {
        self.about.has_expiry
    }

    /// A capacity that is as good as any larger one, for a cache that allocates ahead.
    #[doc(hidden)]
    pub fn ample_capacity(&self) -> usize {
        4 * self.distinct + 1000
    }

    /// Whether the events have sizes.
    pub fn has_sizes(&self) -> bool {
        self.events.sizes.is_some()
    }

    /// Whether, under a budget in bytes, a read that is larger than the held copy misses.
    #[doc(hidden)]
    pub fn needs_every_byte(&self) -> bool {
        self.about.origin == Origin::Trace
    }

    /// What to know of the way that it was read, before trusting a figure.
    pub fn notes(&self) -> &[String] {
        &self.about.notes
    }

    /// What to know besides, before trusting a figure in bytes.
    pub fn note_on_sizes(&self) -> Option<&str> {
        self.about.on_bytes.as_deref()
    }

    /// The server whose rules the replay follows.
    pub fn server(&self) -> Server {
        self.about.server
    }

    /// Whether it is the log of a server that is a cache, and not of a program that might want one.
    #[doc(hidden)]
    pub fn is_of_a_cache_server(&self) -> bool {
        self.about.server != Server::None
            || (self.about.origin != Origin::Trace && !self.events.outcomes.is_all_usual())
    }

    /// The real cache's, if the options tell it.
    pub fn own_capacity(&self) -> Option<Capacity> {
        self.about.own_capacity
    }

    /// What the server takes of a capacity in bytes when it holds nothing.
    pub fn empty_bytes(&self) -> u64 {
        self.about.empty_bytes
    }

    /// The same in the unit of a capacity. It takes none of the entries.
    #[doc(hidden)]
    pub fn reserved(&self, in_bytes: bool) -> u64 {
        if in_bytes { self.empty_bytes() } else { 0 }
    }

    /// How long it is, as in "over 80 s", or that it has no times.
    #[doc(hidden)]
    pub fn length(&self) -> String {
        let Some((first, last)) = self.about.span else { return "with no times".to_owned() };
        let seconds = (last - first) as f64 / SECOND as f64;
        match seconds {
            _ if self.about.lacks_time_unit => {
                format!("over {seconds} of a unit of time that is not known")
            }
            ..120.0 => format!("over {} s", (seconds * 1e3).round() / 1e3),
            ..7200.0 => format!("over {:.1} minutes", seconds / 60.0),
            ..172_800.0 => format!("over {:.1} hours", seconds / 3600.0),
            _ => format!("over {:.1} days", seconds / 86_400.0),
        }
    }

    /// The lines that held something and gave no event, counted by their kind.
    pub fn left_out(&self) -> &BTreeMap<String, u64> {
        &self.left_out
    }

    /// Whether a plain LRU cache can play it: there is one power, and no charges run out.
    #[doc(hidden)]
    pub fn is_plain_lru(&self) -> bool {
        let Events { powers, charges, .. } = &self.events;
        let events = self.events().take(if powers.is_all_usual() { 0 } else { usize::MAX });
        let mut powers = events.filter(|event| event.op != Op::Delete).map(|event| event.power);
        let first = powers.next();
        charges.is_all_usual() && powers.all(|power| Some(power) == first)
    }

    /// So many events, as a trace of their own. They come in stretches from all over what follows the
    /// first `warm_up` requests.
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

    /// The events at these places, which must rise, as a trace of their own.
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
            about: self.about.clone(),
            ..*self
        })
    }

    /// A key's text. Past the first few, the trace must have been read with `enough`.
    #[doc(hidden)]
    pub fn name(&self, key: u32) -> &[u8] {
        &self.names[key as usize]
    }

    /// What was read, in lines for the user: enough to see a wrong column or a lost line.
    pub fn account(&self, label: &str) -> String {
        let shown = |name: &Name| {
            Vec::from_iter(name.split(|&byte| byte == PART_SEPARATOR).take(9).map(quoted)).join("+")
        };
        let first = Vec::from_iter(self.names.iter().take(3).map(shown)).join(", ");
        let (length, notes) = (self.length(), self.about.note_lines());
        format!("Read {label}, {length}: {self}.\nThe first keys: {first}{notes}")
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (form, requests) = (self.about.form.join(", "), plural(self.requests(), "request"));
        let extent = if self.is_partial { "only its first " } else { "" };
        write!(f, "form {form}; {extent}{requests}, ")?;
        let kinds: [(&[Op], _); 3] = [
            (&[Op::Write, Op::Add, Op::Replace], "write"),
            (&[Op::Delete], "delete"),
            (&[Op::Expire], "new TTL"),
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
