//! Decides whether the events on one key are linearizable: whether some sequential order explains them.
//!
//! No two stores have the same value, so a value's events stay together in any order: its store, its
//! finds, and its removal. Each such group needs a *zone* of time to itself, from the first end among
//! its events to the last beginning. An order exists unless two zones clash (Gibbons and Korach, 1997).

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Store(u64),
    Find(u64),
    /// A removal that returns the value. It may come after a miss, since some caches keep evicted values as
    /// ghosts.
    Take(u64),
    /// The entry is gone, whether it vanished or was cleared.
    Miss,
}

/// It happens at one instant after `began` and before `ended`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub(super) op: Op,
    pub(super) began: u64,
    pub(super) ended: u64,
    /// The place of its call in the history.
    pub(super) record: usize,
}

impl Event {
    fn value(&self) -> Option<u64> {
        match self.op {
            Op::Store(value) | Op::Find(value) | Op::Take(value) => Some(value),
            Op::Miss => None,
        }
    }

    fn precedes(&self, other: &Self) -> bool {
        self.ended <= other.began
    }
}

#[derive(Clone, Copy)]
struct Zone {
    /// The store of a value, or a miss that stands alone.
    head: Event,
    first_to_end: Event,
    last_to_begin: Event,
}

impl Zone {
    fn new<'a>(head: Event, others: impl IntoIterator<Item = &'a Event>) -> Self {
        let mut zone = Self { head, first_to_end: head, last_to_begin: head };
        for &event in others {
            if event.ended < zone.first_to_end.ended {
                zone.first_to_end = event;
            }
            if event.began > zone.last_to_begin.began {
                zone.last_to_begin = event;
            }
        }
        zone
    }

    fn must_start_before(&self, other: &Self) -> bool {
        self.first_to_end.precedes(&other.last_to_begin)
    }

    /// If a zone is not long, all its events can happen in one instant.
    fn is_long(&self) -> bool {
        self.must_start_before(self)
    }

    fn clash(&self, other: &Self) -> Option<Vec<Event>> {
        let events = |zone: &Self| [zone.head, zone.first_to_end, zone.last_to_begin];
        (self.must_start_before(other) && other.must_start_before(self))
            .then(|| [events(self), events(other)].concat())
    }
}

/// A minimal set of events that no sequential order explains, or `None` if the history is linearizable.
pub(super) fn disorder(events: &[Event]) -> Option<Vec<Event>> {
    let mut proof = any_disorder(events)?;
    proof.sort_by_key(|event| (event.began, event.ended));
    proof.dedup_by_key(|event| (event.began, event.ended));
    for at in (0..proof.len()).rev() {
        let fewer = [&proof[..at], &proof[at + 1..]].concat();
        // Without its store, a value would seem to come from nowhere.
        let is_needed = matches!(proof[at].op, Op::Store(_))
            && fewer.iter().any(|other| other.value() == proof[at].value());
        if !is_needed && any_disorder(&fewer).is_some() {
            proof = fewer;
        }
    }
    Some(proof)
}

fn any_disorder(events: &[Event]) -> Option<Vec<Event>> {
    let mut groups = BTreeMap::<Option<u64>, Vec<Event>>::new();
    events.iter().for_each(|&event| groups.entry(event.value()).or_default().push(event));
    let misses = groups.remove(&None).unwrap_or_default();

    // No other value may be stored between a store and its removal, and nothing may miss before the last find.
    let (mut until_taken, mut while_found) = (Vec::new(), Vec::new());
    for group in groups.values() {
        let doing = |is: fn(Op) -> bool| group.iter().filter(move |event| is(event.op));
        let Some(&store) = doing(|it| matches!(it, Op::Store(_))).next() else {
            return Some(vec![group[0]]);
        };
        let whole = Zone::new(store, group);
        let found = Zone::new(store, doing(|it| matches!(it, Op::Find(_))));
        match Vec::from_iter(doing(|it| matches!(it, Op::Take(_))))[..] {
            _ if whole.first_to_end.precedes(&store) => {
                return Some(vec![store, whole.first_to_end]);
            }
            [&take, &again, ..] => return Some(vec![store, take, again]),
            [&take] if take.precedes(&found.last_to_begin) => {
                return Some(vec![store, take, found.last_to_begin]);
            }
            _ => {}
        }
        until_taken.push(whole);
        while_found.push(found);
    }
    while_found.retain(Zone::is_long);
    while_found.extend(misses.into_iter().map(|miss| Zone::new(miss, [])));
    first_clash(until_taken).or_else(|| first_clash(while_found))
}

/// Two short zones never clash. Long zones that do not clash follow one another in time.
fn first_clash(zones: Vec<Zone>) -> Option<Vec<Event>> {
    let (mut long, short): (Vec<_>, Vec<_>) = zones.into_iter().partition(Zone::is_long);
    long.sort_by_key(|zone| zone.first_to_end.ended);
    let around = |zone: &Zone| {
        let earlier = long.partition_point(|it| it.must_start_before(zone));
        long[..earlier].last()?.clash(zone)
    };
    let among_the_long = long.windows(2).find_map(|pair| pair[0].clash(&pair[1]));
    among_the_long.or_else(|| short.iter().find_map(around))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::dice::Dice;

    /// The last value stored and not taken, and whether it can still be found.
    type Held = Option<(u64, bool)>;

    fn has_an_order(left: &[Event], held: Held) -> bool {
        let goes_first = |at: usize| {
            let others = [&left[..at], &left[at + 1..]].concat();
            let after = match left[at].op {
                Op::Store(value) => Some(Some((value, true))),
                Op::Find(value) => (held == Some((value, true))).then_some(held),
                Op::Take(value) => held.is_some_and(|it| it.0 == value).then_some(None),
                Op::Miss => Some(held.map(|(value, _)| (value, false))),
            };
            !others.iter().any(|other| other.precedes(&left[at]))
                && after.is_some_and(|held| has_an_order(&others, held))
        };
        left.is_empty() || (0..left.len()).any(goes_first)
    }

    fn history(dice: &mut Dice) -> Vec<Event> {
        let (stores, count) = (1 + dice.below(3), 3 + dice.below(6));
        let mut ticks = Vec::from_iter(0..2 * count as u64);
        dice.shuffle(&mut ticks);
        // Short events, and stores that come early, or hardly any history would have an order.
        let reach = dice.pick(&[2, 4, 8, 100]);
        ticks.sort_by_cached_key(|&tick| tick + dice.up_to(reach));
        let (mut stored, mut events) = (0, Vec::new());
        for (record, pair) in ticks.chunks(2).enumerate() {
            let value = stored.max(1) - u64::from(stored > 1 && dice.one_in(4));
            let op = match dice.below(8) {
                roll if (roll < 3 || record == 0) && stored < stores as u64 => {
                    stored += 1;
                    Op::Store(stored)
                }
                3 => Op::Take(value),
                4 => Op::Miss,
                5 if dice.one_in(4) => Op::Find(value + 1),
                _ => Op::Find(value),
            };
            events.push(Event {
                op,
                began: pair[0].min(pair[1]),
                ended: pair[0].max(pair[1]),
                record,
            });
        }
        events
    }

    #[test]
    fn it_agrees_with_a_search_over_all_orders_and_its_proofs_hold() {
        let (mut dice, mut wrong) = (Dice::new(1, 0), 0);
        for _ in 0..100_000 {
            let events = history(&mut dice);
            let proof = disorder(&events);
            assert_eq!(proof.is_none(), has_an_order(&events, None), "{events:#?}");
            if let Some(proof) = proof {
                assert!(!has_an_order(&proof, None) && proof.len() <= 6, "{proof:#?}");
                wrong += 1;
            }
        }
        assert!((20_000..80_000).contains(&wrong), "{wrong}");
    }
}
