//! A policy that keeps small entries, and those that are used often.
//!
//! A priority is a positive `f64`, whose bits order as it does. It cannot overflow, and rounding
//! never reverses an order. The floor rises by about one `cost / budget` a request, which is the
//! least that a new entry stands above it. So its 53 bits last for about 2^53 requests, whatever the weights.

use alloc::vec::Vec;

use super::budget::{Entries, Need, Policy};
use super::index::Hash32;
use super::order::{Order, Standing};
use super::record::Position;
use super::{BudgetCache, Cost, Reason, Weight};
use crate::DefaultHashBuilder;

/// A cache with a budget, commonly in bytes, that prefers small entries and those that are used
/// often. Where sizes differ, it gets far more hits than an LRU cache, and may serve fewer bytes.
/// Its methods are those of [`BudgetCache`].
///
/// The policy is Greedy-Dual-Size-Frequency (Cherkasova, 1998). At each use, an entry gets the
/// priority `floor + uses × cost / weight`. The entry of lowest priority goes first, and the floor
/// rises to that priority, so what is no longer used sinks. **A new entry is refused if one of higher
/// priority would have to go.** That raises the floor too.
///
/// ```
/// use grimoire_cache::GdsfCache;
/// use grimoire_cache::cache::Weight;
///
/// let mut files = GdsfCache::new(1000);
/// files.put_weighted("icon.png", "…", Weight(100));
/// files.put_weighted("video.mp4", "…", Weight(800));
/// files.put_weighted("app.js", "…", Weight(300));
/// // The icon is older, but the video takes eight times its room.
/// assert!(files.contains_key("icon.png") && !files.contains_key("video.mp4"));
/// ```
///
/// # Costs
/// A refusal may look at all the entries that would have had to go. After one that looked at many,
/// the next puts refuse whatever needs over 64 evictions. So a refusal is O(log n), amortised.
///
/// `resize` is O(n log n) if the budget has grown to over twice its least since that last happened.
pub type GdsfCache<K, V, S = DefaultHashBuilder> = BudgetCache<K, V, Gdsf, S>;

/// How many entries a refusal may always look at. Each admission also pays off that much debt.
const FREE_LOOKS: usize = 64;

/// The policy of a [`GdsfCache`].
#[derive(Clone, Default)]
pub struct Gdsf {
    floor: f64,
    /// Since the floor was last 0, if the budget has changed. The smaller the budget, the faster the
    /// floor has risen.
    least_budget: Option<u64>,
    /// The entries that refusals have looked at, and later puts have not yet paid for.
    debt: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    cost: u32,
    uses: u32,
}

impl Gdsf {
    #[inline]
    fn rate(&self, Usage { cost, uses }: Usage, weight: u64) -> u64 {
        (self.floor + f64::from(uses) * f64::from(cost) / weight.max(1) as f64).to_bits()
    }

    #[inline]
    fn raise_floor(&mut self, priority: u64) {
        self.floor = f64::from_bits(priority.max(self.floor.to_bits()));
    }

    /// Whether the entries up to a priority weigh this much. They are pinned for a moment, one after
    /// another, which brings the next to the front.
    #[inline(never)]
    fn can_free<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        weight: u64,
        up_to: u64,
    ) -> bool {
        let limit = if self.debt == 0 { usize::MAX } else { FREE_LOOKS };
        let (mut freed, mut passed) = (0, Vec::new());
        while let Some((position, _)) = entries.order.candidate().filter(|it| it.1 <= up_to) {
            freed += entries.value(position).weight;
            if freed >= weight || passed.len() == limit {
                break;
            }
            entries.set_pinned(position, true);
            passed.push(position);
        }
        passed.iter().rev().for_each(|&position| entries.set_pinned(position, false));
        if freed < weight {
            self.debt += passed.len().saturating_sub(FREE_LOOKS);
        }
        freed >= weight
    }
}

impl Policy for Gdsf {
    type Order = Order;
    type Note = Usage;
    type Terms = Cost;
    const USUAL_TERMS: Cost = Cost(1);

    #[inline]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        let (_, held) = &mut entries.items[position as usize];
        held.note.uses = held.note.uses.saturating_add(1);
        entries.order.use_and_raise(position, self.rate(held.note, held.weight));
        &mut held.value
    }

    #[inline]
    fn claim<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        Weight(weight): Weight,
        Cost(cost): Cost,
    ) -> (Standing, Usage) {
        self.debt = self.debt.saturating_sub(FREE_LOOKS);
        let uses = found.map_or(0, |own| entries.value(own).note.uses).saturating_add(1);
        (Standing::unpinned(self.rate(Usage { cost, uses }, weight)), Usage { cost, uses })
    }

    #[inline]
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        claim: Standing,
        need: Need,
    ) -> Result<(), Reason> {
        let (first, lowest) = entries.order.candidate().expect("something has that weight");
        if lowest <= claim.priority
            && (entries.value(first).weight >= need.excess
                || self.can_free(entries, need.excess, claim.priority))
        {
            return Ok(());
        }
        self.raise_floor(claim.priority);
        Err(Reason::PriorityTooLow)
    }

    /// The floor stays: it measures the pressure of new entries, and there is none.
    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        entries.candidate()
    }

    #[inline]
    fn victim<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        let (position, priority) = entries.order.candidate()?;
        self.raise_floor(priority);
        Some(position)
    }

    /// A larger budget admits heavier entries, which a high floor would round to nothing. So the
    /// floor goes back to 0.
    fn resized<K, V>(&mut self, entries: &mut Entries<K, V, Self>, old: u64, new: u64) {
        let least = self.least_budget.insert(self.least_budget.unwrap_or(old).min(new));
        if new / 2 > *least {
            for position in 0..entries.items.len() as Position {
                let priority = f64::from_bits(entries.priority(position)) - self.floor;
                entries.order.set_priority(position, priority.max(0.0).to_bits());
            }
            (self.floor, *least) = (0.0, new);
        }
    }
}
