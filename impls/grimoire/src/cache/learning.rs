//! The eviction policy of `LearningCache`, which learns which entries bring the most hits for their weight.
//!
//! Each key has a `History` of its uses, which puts it in a class. A key's *age* is the number of
//! requests since its last use. The `ReuseTable` counts the ages at which the keys of each class are
//! reused, and the `Trainer` periodically turns those counts into a *score* for each class and age. The
//! `Sampler` looks for an entry with a low score to evict. The `Monitor` detects when the scores do
//! worse than LRU.

mod histories;
mod history;
mod monitor;
mod sampler;
mod table;
mod trainer;

use self::histories::Histories;
use self::history::{History, log};
use self::sampler::Sampler;
use self::trainer::Trainer;
use super::budget::{Entries, Policy, SpaceNeeded};
use super::index::Hash32;
use super::record::Position;
use super::{BudgetCache, Cost, Reason, Weight};
use crate::DefaultHashBuilder;

/// A cache that learns from its own requests which entries bring the most hits for the space that they
/// take. Its budget is a number of entries, or a total weight. See [`BudgetCache`] for its methods.
///
/// ```
/// let mut pages = grimoire_cache::LearningCache::new(100);
/// let mut hits = 0;
/// // An LRU cache gets no hits at all on a loop over more keys than it can hold.
/// for page in (0..150).cycle().take(15_000) {
///     match pages.get(&page) {
///         Some(_) => hits += 1,
///         None => _ = pages.put(page, "…"),
///     }
/// }
/// assert!(hits > 9000);
/// ```
///
/// **A full cache may refuse a new key** if it expects more hits from the entries that it would have to
/// evict. The cache still remembers the refused key, so a key that is put often is admitted in the end.
///
/// The policy is based on LHD (Beckmann, Chen and Cidon, 2018). It records how long keys wait between
/// uses, and evicts the entry with the fewest expected hits per unit of weight and time. Unlike LHD, it
/// also remembers evicted keys, so it can learn about reuse intervals that are longer than an entry
/// stays in the cache.
///
/// # Costs
/// A call on one entry takes O(1) time, plus O(1) for each eviction. The work of learning is spread
/// over many calls. With a deterministic hasher, the same calls give the same results on every
/// platform.
pub type LearningCache<K, V, S = DefaultHashBuilder> = BudgetCache<K, V, Learning, S>;

/// The most victims that are chosen before a new entry is admitted.
const PLAN: usize = 8;

/// How many entries are sampled to estimate whether enough further victims exist.
const SAMPLE: usize = 64;

/// After a sample has found no victim for a new entry, this many new entries with no higher score are
/// refused without sampling.
const REFUSED_UNSAMPLED: u8 = 7;

/// The policy of a [`LearningCache`].
#[derive(Clone, Default)]
pub struct Learning {
    trainer: Trainer,
    sampler: Sampler,
    /// The first `planned` elements are the victims of the entry that was just admitted. They are
    /// sorted and evicted from the highest position down, so that no eviction moves another victim.
    plan: [Position; PLAN],
    planned: usize,
    /// The score of the last refused entry, and how many more such entries will be refused without sampling.
    too_low: (u32, u8),
    /// Whether the key that is being stored was absent from the cache.
    is_new: bool,
    rng_state: u64,
}

impl Learning {
    #[inline(always)]
    fn random(&mut self) -> usize {
        self.rng_state = self.rng_state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.rng_state >> 32) as usize
    }

    #[inline(always)]
    fn add_ghost(&mut self, histories: &mut Histories, hash: Hash32, history: History) {
        let is_kept_long = self.random().is_multiple_of(16);
        if let Some(lost) = histories.add_ghost(hash, history, is_kept_long) {
            self.trainer.note_loss(lost);
        }
    }

    /// Chooses more victims after the first. Returns whether entries with a score of at most `own` can
    /// free the weight `excess`.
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
            // The victim temporarily gets the highest cost, so that the sampler does not choose it again.
            let extra = &mut entries.order.held[next.0 as usize].extra;
            (self.plan[count], extras[count]) = (next.0, core::mem::replace(extra, u16::MAX));
            (freed, count) = (freed + entries.value(next.0).weight, count + 1);
            if freed >= excess {
                break;
            }
            next = self.sampler.sample(&entries.order.held, &self.trainer);
        }
        let is_enough =
            freed >= excess || next.1 <= own && self.weight_below(entries, own) >= excess - freed;
        for (&position, extra) in self.plan[..count].iter().zip(extras) {
            entries.order.held[position as usize].extra = extra;
        }
        if !is_enough {
            self.sampler.resample(self.plan[0]);
        }
        self.plan[..count].sort_unstable();
        self.planned = count;
        is_enough
    }

    /// Estimates the total weight of the entries whose score is at most the given one.
    fn weight_below<K, V>(&mut self, entries: &Entries<K, V, Self>, score: u32) -> u64 {
        let (len, held) = (entries.items.len(), &entries.order.held);
        let stride = len.div_ceil(SAMPLE);
        let sample = (self.random() % stride..len).step_by(stride);
        let below = sample.filter(|&at| self.trainer.score(held[at]) <= score);
        below.map(|at| entries.items[at].1.weight).sum::<u64>().saturating_mul(stride as u64)
    }
}

impl Policy for Learning {
    type Order = Histories;
    type Metadata = ();
    type PutOption = Cost;
    const DEFAULT_OPTION: Cost = Cost(1);

    #[inline(always)]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        let (_, held) = &mut entries.items[position as usize];
        self.trainer.tick(&mut entries.order);
        let history = &mut entries.order.held[position as usize];
        *history = self.trainer.note_reuse(*history);
        &mut held.value
    }

    #[inline(always)]
    fn new_record<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        Weight(weight): Weight,
        Cost(cost): Cost,
    ) -> (History, ()) {
        self.is_new = found.is_err();
        let extra = log(cost as f32 / weight.max(1) as f32);
        let (histories, trainer) = (&mut entries.order, &mut self.trainer);
        let history = match found {
            // The history is taken out, so that replacing the old value does not create a ghost.
            Ok(own) => match core::mem::take(&mut histories.held[own as usize]) {
                // A get that is directly followed by a put of the same key, as after an expiry, counts
                // as one request.
                old if old.last_use == trainer.now => old,
                old => {
                    trainer.tick(histories);
                    trainer.note_reuse(old)
                }
            },
            Err(hash) => {
                trainer.tick(histories);
                trainer.note_miss(Weight(weight), Cost(cost));
                let first = History { last_use: trainer.now, uses: 1, ..History::default() };
                histories.take_ghost(hash).map_or(first, |ghost| trainer.note_reuse(ghost))
            }
        };
        (History { extra, ..history }, ())
    }

    #[inline(always)]
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        record: History,
        need: SpaceNeeded,
    ) -> Result<(), Reason> {
        self.trainer.note_full(need.rest + need.excess);
        let own = self.trainer.score(record);
        match &mut self.too_low {
            (score, left @ 1..) if own <= *score => *left -= 1,
            _ => {
                // If weights or costs differ, the scores vary more, and a second sample improves the hit ratio.
                if record.extra != log(1.0) {
                    let (weakest, _) = self.sampler.sample(&entries.order.held, &self.trainer);
                    self.sampler.resample(weakest);
                }
                let (victim, score) = self.sampler.sample(&entries.order.held, &self.trainer);
                self.too_low = (own, if own < score { REFUSED_UNSAMPLED } else { 0 });
                (self.plan[0], self.planned) = (victim, 1);
                if score <= own
                    && (entries.value(victim).weight >= need.excess
                        || self.plan_more(entries, own, need.excess))
                {
                    return Ok(());
                }
            }
        }
        self.add_ghost(&mut entries.order, need.hash, record);
        Err(Reason::PriorityTooLow)
    }

    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        (entries.items.len() > 0).then(|| self.sampler.sample(&entries.order.held, &self.trainer).0)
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
            let random = self.random();
            self.sampler.watch(position, random);
        }
    }

    #[inline(always)]
    fn leaving<K, V>(&mut self, entries: &mut Entries<K, V, Self>, position: Position) {
        let (history, hash) = (entries.order.held[position as usize], entries.hash(position));
        if history.uses > 0 {
            self.add_ghost(&mut entries.order, hash, history);
        }
    }
}
