//! The GDSF eviction policy, which keeps small entries and frequently used entries.
//!
//! A priority is a positive `f64`, stored as its bits, which sort in the same order as the number. A
//! priority cannot overflow, and rounding never reverses the order of two priorities. The floor (GDSF's
//! aging term) rises by about `cost / budget` per request, and a new entry's priority is at least that
//! far above the floor. So the 53 bits of precision last for about 2^53 requests, whatever the weights
//! are.

use alloc::vec::Vec;

use super::budget::{Entries, Policy, SpaceNeeded};
use super::index::Hash32;
use super::order::{Order, Placement};
use super::record::Position;
use super::{BudgetCache, Cost, Reason, Weight};
use crate::DefaultHashBuilder;

/// A cache with a weight budget, usually in bytes, that prefers small entries and frequently used
/// entries. If entry sizes differ, it has a much higher hit ratio than an LRU cache, but its byte hit
/// ratio may be lower. See [`BudgetCache`] for its methods.
///
/// The policy is Greedy-Dual-Size-Frequency (Cherkasova, 1998). Each use gives an entry the priority
/// `floor + uses × cost / weight`. The entry of lowest priority is evicted first, and `floor` then
/// rises to that priority, so entries that are no longer used fall behind. **The cache refuses a new
/// entry if it would have to evict an entry of higher priority.** A refusal also raises `floor`.
///
/// ```
/// use grimoire_cache::GdsfCache;
/// use grimoire_cache::cache::Weight;
///
/// let mut files = GdsfCache::new(1000);
/// files.put_weighted("icon.png", "…", Weight(100));
/// files.put_weighted("video.mp4", "…", Weight(800));
/// files.put_weighted("app.js", "…", Weight(300));
/// // The video is evicted, although the icon is older, because it weighs eight times as much.
/// assert!(files.contains_key("icon.png") && !files.contains_key("video.mp4"));
/// ```
///
/// # Costs
/// Before it refuses a put, the cache may examine every entry that it would have had to evict. After a
/// refusal that examined many entries, the next puts are refused if they need more than 64 evictions.
/// This keeps the amortised time of a refusal at O(log n).
///
/// `resize` recomputes all priorities, in O(n log n) time, if the new budget is more than twice the
/// smallest budget since the last such recomputation.
pub type GdsfCache<K, V, S = DefaultHashBuilder> = BudgetCache<K, V, Gdsf, S>;

/// How many entries a refused put may always examine. Each put also reduces `debt` by this number.
const FREE_VISITS: usize = 64;

/// The policy of a [`GdsfCache`].
#[derive(Clone, Default)]
pub struct Gdsf {
    floor: f64,
    /// The smallest budget since the floor was last 0, or `None` if the budget has never changed. The
    /// floor rises faster under a smaller budget.
    least_budget: Option<u64>,
    /// How many entries refused puts have examined beyond their allowance. Later puts pay this off.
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

    /// Returns whether the entries with a priority of at most `up_to` weigh at least `weight` in total.
    /// It visits them in eviction order by pinning each one temporarily, which makes the next one the
    /// candidate.
    #[inline(never)]
    fn can_free<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        weight: u64,
        up_to: u64,
    ) -> bool {
        let limit = if self.debt == 0 { usize::MAX } else { FREE_VISITS };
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
            self.debt += passed.len().saturating_sub(FREE_VISITS);
        }
        freed >= weight
    }
}

impl Policy for Gdsf {
    type Order = Order;
    type Metadata = Usage;
    type PutOption = Cost;
    const DEFAULT_OPTION: Cost = Cost(1);

    #[inline]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        let (_, held) = &mut entries.items[position as usize];
        held.metadata.uses = held.metadata.uses.saturating_add(1);
        entries.order.use_and_raise(position, self.rate(held.metadata, held.weight));
        &mut held.value
    }

    #[inline]
    fn new_record<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        Weight(weight): Weight,
        Cost(cost): Cost,
    ) -> (Placement, Usage) {
        self.debt = self.debt.saturating_sub(FREE_VISITS);
        let uses = found.map_or(0, |own| entries.value(own).metadata.uses).saturating_add(1);
        (Placement::unpinned(self.rate(Usage { cost, uses }, weight)), Usage { cost, uses })
    }

    #[inline]
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        record: Placement,
        need: SpaceNeeded,
    ) -> Result<(), Reason> {
        let (first, lowest) = entries.order.candidate().expect("something has that weight");
        if lowest <= record.priority
            && (entries.value(first).weight >= need.excess
                || self.can_free(entries, need.excess, record.priority))
        {
            return Ok(());
        }
        self.raise_floor(record.priority);
        Err(Reason::PriorityTooLow)
    }

    /// This leaves the floor unchanged, since only an eviction for a new entry should age the other entries.
    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        entries.candidate()
    }

    #[inline]
    fn victim<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        let (position, priority) = entries.order.candidate()?;
        self.raise_floor(priority);
        Some(position)
    }

    /// A larger budget admits heavier entries, whose small `cost / weight` would be lost to rounding
    /// when added to a high floor. So the floor is reset to 0.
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
