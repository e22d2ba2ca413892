//! A policy that learns which entries are worth their room.
//!
//! Each key has a `History`, which puts it in a class. The `Table` counts at what ages the keys of
//! each class are used again, and `Lessons` turn that into a worth by class and age. The `Hand` looks
//! for an entry of low worth to evict. The `Review` notices when the table misleads.

mod hand;
mod histories;
mod history;
mod lessons;
mod review;
mod table;

use self::hand::Hand;
use self::histories::Histories;
use self::history::{History, log};
use self::lessons::Lessons;
use super::budget::{Entries, Need, Policy};
use super::index::Hash32;
use super::record::Position;
use super::{BudgetCache, Cost, Reason, Weight};
use crate::DefaultHashBuilder;

/// A cache that learns from its own requests which entries bring the most hits for their room. Its
/// budget is in entries, or in the unit of the weights. Its methods are those of [`BudgetCache`].
///
/// ```
/// let mut pages = grimoire_cache::LearningCache::new(100);
/// let mut hits = 0;
/// // An LRU cache gets no hit at all in a loop that is longer than it.
/// for page in (0..150).cycle().take(15_000) {
///     match pages.get(&page) {
///         Some(_) => hits += 1,
///         None => _ = pages.put(page, "…"),
///     }
/// }
/// assert!(hits > 9000);
/// ```
///
/// **A full cache may refuse a new key**, if it expects more from the entries that would have to go.
/// It remembers the key all the same, so one that is asked for often gets in.
///
/// The idea is that of LHD (Beckmann, Chen and Cidon, 2018): count at what ages keys are used again,
/// and evict the entry that can still bring the fewest hits for its weight and time. This cache also
/// remembers keys that have left, so it learns of gaps that are longer than an entry's stay.
///
/// # Costs
/// A call on one entry is O(1), and as much again for each entry that it evicts. Learning is spread
/// over the calls. With a fixed hasher, the same calls give the same answers on every platform.
pub type LearningCache<K, V, S = DefaultHashBuilder> = BudgetCache<K, V, Learning, S>;

/// How many victims are chosen before a new entry is admitted.
const PLAN: usize = 8;

/// How many entries tell whether enough more could be found.
const SAMPLE: usize = 64;

/// After a look has found nothing as weak as a new entry, this many that are no better get no look.
const REFUSED_UNSEEN: u8 = 7;

/// The policy of a [`LearningCache`].
#[derive(Clone, Default)]
pub struct Learning {
    lessons: Lessons,
    hand: Hand,
    /// The first `planned` are victims of the entry that was admitted. They rise, and go from the
    /// back, so that no eviction moves another.
    plan: [Position; PLAN],
    planned: usize,
    /// The worth of the last entry that was refused, and how many more like it are refused unseen.
    too_low: (u32, u8),
    /// The key that is being stored was not held.
    is_new: bool,
    dice: u64,
}

impl Learning {
    #[inline(always)]
    fn roll(&mut self) -> usize {
        self.dice = self.dice.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.dice >> 32) as usize
    }

    #[inline(always)]
    fn bury(&mut self, histories: &mut Histories, hash: Hash32, history: History) {
        let is_kept_long = self.roll().is_multiple_of(16);
        if let Some(lost) = histories.bury(hash, history, is_kept_long) {
            self.lessons.note_loss(lost);
        }
    }

    /// Chooses victims after the first, and tells whether enough are worth no more than `own`.
    #[inline(never)]
    fn plan_more<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        own: u32,
        excess: u64,
    ) -> bool {
        let (mut extras, mut freed, mut count) = ([0; PLAN], 0, 0);
        let mut next = (self.plan[0], own);
        while next.1 <= own && count < PLAN && !self.plan[..count].contains(&next.0) {
            // For now it looks too dear to be chosen again.
            let extra = &mut entries.order.held[next.0 as usize].extra;
            (self.plan[count], extras[count]) = (next.0, core::mem::replace(extra, u16::MAX));
            (freed, count) = (freed + entries.value(next.0).weight, count + 1);
            if freed >= excess {
                break;
            }
            next = self.hand.look(&entries.order.held, &self.lessons);
        }
        let is_enough =
            freed >= excess || next.1 <= own && self.weight_below(entries, own) >= excess - freed;
        for (&position, extra) in self.plan[..count].iter().zip(extras) {
            entries.order.held[position as usize].extra = extra;
        }
        if !is_enough {
            self.hand.keep_in_mind(self.plan[0]);
        }
        self.plan[..count].sort_unstable();
        self.planned = count;
        is_enough
    }

    /// An estimate of the weight of the entries that are worth no more than this.
    fn weight_below<K, V>(&mut self, entries: &Entries<K, V, Self>, worth: u32) -> u64 {
        let (len, held) = (entries.items.len(), &entries.order.held);
        let stride = len.div_ceil(SAMPLE);
        let sample = (self.roll() % stride..len).step_by(stride);
        let below = sample.filter(|&at| self.lessons.worth(held[at]) <= worth);
        below.map(|at| entries.items[at].1.weight).sum::<u64>().saturating_mul(stride as u64)
    }
}

impl Policy for Learning {
    type Order = Histories;
    type Note = ();
    type Terms = Cost;
    const USUAL_TERMS: Cost = Cost(1);

    #[inline(always)]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        let (_, held) = &mut entries.items[position as usize];
        self.lessons.tick(&mut entries.order);
        let history = &mut entries.order.held[position as usize];
        *history = self.lessons.note_reuse(*history);
        &mut held.value
    }

    #[inline(always)]
    fn claim<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        Weight(weight): Weight,
        Cost(cost): Cost,
    ) -> (History, ()) {
        self.is_new = found.is_err();
        let extra = log(cost as f32 / weight.max(1) as f32);
        let (histories, lessons) = (&mut entries.order, &mut self.lessons);
        let history = match found {
            // The history is taken, so that the old value leaves no ghost.
            Ok(own) => match core::mem::take(&mut histories.held[own as usize]) {
                // A get and a put of one key, as when its value has expired, are one request.
                old if old.last_use == lessons.now => old,
                old => {
                    lessons.tick(histories);
                    lessons.note_reuse(old)
                }
            },
            Err(hash) => {
                lessons.tick(histories);
                lessons.note_miss(Weight(weight), Cost(cost));
                let first = History { last_use: lessons.now, uses: 1, ..History::default() };
                histories.recall(hash).map_or(first, |ghost| lessons.note_reuse(ghost))
            }
        };
        (History { extra, ..history }, ())
    }

    #[inline(always)]
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        claim: History,
        need: Need,
    ) -> Result<(), Reason> {
        self.lessons.note_full(need.rest + need.excess);
        let own = self.lessons.worth(claim);
        match &mut self.too_low {
            (worth, left @ 1..) if own <= *worth => *left -= 1,
            _ => {
                // Where weights or costs differ, worth varies more, and a second look gains hits.
                if claim.extra != log(1.0) {
                    let (weakest, _) = self.hand.look(&entries.order.held, &self.lessons);
                    self.hand.keep_in_mind(weakest);
                }
                let (victim, worth) = self.hand.look(&entries.order.held, &self.lessons);
                self.too_low = (own, if own < worth { REFUSED_UNSEEN } else { 0 });
                (self.plan[0], self.planned) = (victim, 1);
                if worth <= own
                    && (entries.value(victim).weight >= need.excess
                        || self.plan_more(entries, own, need.excess))
                {
                    return Ok(());
                }
            }
        }
        self.bury(&mut entries.order, need.hash, claim);
        Err(Reason::PriorityTooLow)
    }

    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        (entries.items.len() > 0).then(|| self.hand.look(&entries.order.held, &self.lessons).0)
    }

    #[inline(always)]
    fn victim<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        let Some(last) = self.planned.checked_sub(1) else { return self.candidate(entries) };
        self.planned = last;
        Some(self.plan[last])
    }

    #[inline(always)]
    fn entered(&mut self, position: Position, _: History, _: Weight) {
        if core::mem::take(&mut self.is_new) {
            let roll = self.roll();
            self.hand.watch(position, roll);
        }
    }

    #[inline(always)]
    fn leaving<K, V>(&mut self, entries: &mut Entries<K, V, Self>, position: Position) {
        let (history, hash) = (entries.order.held[position as usize], entries.hash(position));
        if history.uses > 0 {
            self.bury(&mut entries.order, hash, history);
        }
    }
}
