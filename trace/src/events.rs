//! A trace's events, stored by column.

use std::ops::Range;

use crate::column::{Column, Sizes, extend, filled};
use crate::event::{Event, FOREVER, Micros, Op, Outcome, Renewal};
use crate::rejection::{ReadResult, Rejection};

/// Marks an event whose line states no TTL, in the column of TTLs.
pub(crate) const UNSTATED: Micros = FOREVER - 1;

#[derive(Debug)]
pub(crate) struct Events {
    pub(crate) keys: Vec<u32>,
    pub(crate) ops: Column<Op>,
    pub(crate) powers: Column<u64>,
    pub(crate) charges: Column<u64>,
    pub(crate) sizes: Option<Sizes>,
    /// If `sizes` includes a server's overhead for each entry, these are the sizes without it.
    pub(crate) payloads: Option<Sizes>,
    pub(crate) fills: Column<bool>,
    pub(crate) uses: Column<bool>,
    pub(crate) repeats: Column<bool>,
    pub(crate) outcomes: Column<Outcome>,
    /// A finished trace has a clock only if entries expire or the server is Redis. Its times never
    /// decrease.
    pub(crate) clock: Option<Clock>,
}

#[derive(Debug)]
pub(crate) struct Clock {
    pub(crate) times: Column<Micros>,
    pub(crate) ttls: Column<Micros>,
    pub(crate) renewals: Column<Renewal>,
}

impl Events {
    pub(crate) fn new() -> Self {
        Self {
            keys: Vec::new(),
            ops: Column::new(Event::READ.op),
            powers: Column::new(Event::READ.power),
            charges: Column::new(Event::READ.charges),
            sizes: None,
            payloads: None,
            fills: Column::new(Event::READ.fills),
            uses: Column::new(Event::READ.is_use),
            repeats: Column::new(Event::READ.is_repeat),
            outcomes: Column::new(Event::READ.outcome),
            clock: None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn requests(&self) -> usize {
        self.len() - self.ops.values().iter().filter(|&&op| op != Op::Read).count()
    }

    /// The indexes of the reads.
    pub(crate) fn reads(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&at| self.ops.get(at) == Op::Read)
    }

    /// The bytes that each request receives. The byte hit ratio is computed from these.
    pub(crate) fn sent(&self) -> Option<&Sizes> {
        self.payloads.as_ref().or(self.sizes.as_ref())
    }

    #[inline(always)]
    pub(crate) fn get(&self, at: usize) -> Event {
        let clock = self.clock.as_ref();
        Event {
            key: self.keys[at],
            op: self.ops.get(at),
            power: self.powers.get(at),
            charges: self.charges.get(at),
            size: self.sizes.as_ref().map(|sizes| sizes.get(at)),
            fills: self.fills.get(at),
            is_use: self.uses.get(at),
            is_repeat: self.repeats.get(at),
            outcome: self.outcomes.get(at),
            time: clock.map(|clock| clock.times.get(at)),
            ttl: clock.map(|clock| clock.ttls.get(at)),
            renewal: clock.map_or(Renewal::Always, |clock| clock.renewals.get(at)),
        }
    }

    /// Appends one copy of the event for each index in `places`, which must start at `len()`.
    #[inline]
    pub(crate) fn push(&mut self, places: Range<usize>, event: Event) -> ReadResult {
        extend(&mut self.keys, places.end, event.key)?;
        self.ops.set(places.clone(), event.op)?;
        self.powers.set(places.clone(), event.power)?;
        self.charges.set(places.clone(), event.charges)?;
        self.fills.set(places.clone(), event.fills)?;
        self.uses.set(places.clone(), event.is_use)?;
        self.repeats.set(places.clone(), event.is_repeat)?;
        self.outcomes.set(places.clone(), event.outcome)?;
        if let Some(size) = event.size {
            self.sizes.get_or_insert_with(Sizes::new).set(places.clone(), size)?;
        }
        if let Some(time) = event.time {
            let Clock { times, ttls, renewals } = self.clock.get_or_insert_with(|| Clock {
                times: Column::new(0),
                ttls: Column::new(UNSTATED),
                renewals: Column::new(Renewal::Always),
            });
            times.set(places.clone(), time)?;
            ttls.set(places.clone(), event.ttl.unwrap_or(UNSTATED))?;
            renewals.set(places, event.renewal)?;
        }
        Ok(())
    }

    /// The events at these indexes, in this order.
    pub(crate) fn select(&self, places: &[u32]) -> ReadResult<Self> {
        let mut keys = filled(places.len(), 0)?;
        keys.iter_mut().zip(places).for_each(|(key, &at)| *key = self.keys[at as usize]);
        let clock = self.clock.as_ref().map(|Clock { times, ttls, renewals }| {
            Ok::<_, Rejection>(Clock {
                times: times.select(places)?,
                ttls: ttls.select(places)?,
                renewals: renewals.select(places)?,
            })
        });
        Ok(Self {
            keys,
            ops: self.ops.select(places)?,
            powers: self.powers.select(places)?,
            charges: self.charges.select(places)?,
            sizes: self.sizes.as_ref().map(|sizes| sizes.select(places)).transpose()?,
            payloads: self.payloads.as_ref().map(|sizes| sizes.select(places)).transpose()?,
            fills: self.fills.select(places)?,
            uses: self.uses.select(places)?,
            repeats: self.repeats.select(places)?,
            outcomes: self.outcomes.select(places)?,
            clock: clock.transpose()?,
        })
    }

    /// Renumbers the keys, all below `bound`, in order of first appearance. Returns their old numbers.
    pub(crate) fn renumber(&mut self, bound: usize) -> ReadResult<Vec<u32>> {
        const UNSEEN: u32 = u32::MAX;
        let (mut old_numbers, mut seen) = (filled(bound, 0)?, 0);
        let mut is_in_order = true;
        for &key in &self.keys {
            is_in_order &= key <= seen;
            seen += u32::from(key == seen);
        }
        if is_in_order {
            old_numbers.clear();
            old_numbers.extend(0..seen);
            return Ok(old_numbers);
        }
        let mut new_numbers = filled(bound, UNSEEN)?;
        old_numbers.clear();
        for key in &mut self.keys {
            let new = &mut new_numbers[*key as usize];
            if *new == UNSEEN {
                *new = old_numbers.len() as u32;
                old_numbers.push(*key);
            }
            *key = *new;
        }
        Ok(old_numbers)
    }
}
