//! Holds the general `Cache` against a vector in order of use.

use std::hash::BuildHasher;
use std::rc::Rc;

use arbitrary::{Result, Unstructured};
use grimoire_cache::Cache;
use grimoire_cache::cache::{Inserted, Reason};
use grimoire_check::{Colliding, LabHasher};

struct Entry {
    key: u16,
    value: u32,
    priority: u64,
    pinned: bool,
}

#[derive(Debug, PartialEq)]
enum Displaced {
    Nothing,
    Value(u32),
    Entry(u16, u32, u64),
    Newcomer(u16, u32, Reason),
}

/// `Cache` answers as the plain model does, and drops each value exactly once.
pub fn cache(input: &[u8]) {
    let mut input = Unstructured::new(input);
    match input.arbitrary().unwrap_or(0_u8) {
        255 => compare(&mut input, Colliding::default()),
        seed => compare(&mut input, LabHasher::with_seed(seed.into())),
    }
    .expect("spent input yields zeros, not errors");
}

fn compare(input: &mut Unstructured<'_>, hasher: impl BuildHasher + Clone) -> Result<()> {
    let capacity = *input.choose(&[2, 0, 1, 3, 4, 7, 8, 15, 33, 100, 300, usize::MAX])?;
    let last_key = capacity.min(300) as u16 + input.int_in_range(0..=40)?;
    let (mut cache, mut model) = (Cache::with_hasher(capacity, hasher), Vec::<Entry>::new());
    let (alive, mut value) = (Rc::new(()), 0);
    while !input.is_empty() {
        let (verb, first) = (input.int_in_range(0..=31)?, input.int_in_range(0..=last_key)?);
        let priority = *input.choose(&[1, 1, 1, 0, 2, 3, u64::MAX - 1, u64::MAX])?;
        // A call may go to a run of keys, so that few bytes can fill a large cache.
        let run = if input.ratio(1, 8)? { input.int_in_range(1..=64)? } else { 1 };
        for key in (first..first + run).map(|key| key % (last_key + 1)) {
            let at = model.iter().position(|entry| entry.key == key);
            value += 1;
            match verb {
                0..14 => {
                    let displaced = match cache.insert(key, (value, Rc::clone(&alive)), priority) {
                        Ok(Inserted::Replaced(old)) => Displaced::Value(old.0),
                        Ok(Inserted::Evicted(old)) => {
                            Displaced::Entry(old.key, old.value.0, old.priority)
                        }
                        Ok(_) => Displaced::Nothing,
                        Err(refused) => {
                            Displaced::Newcomer(refused.key, refused.value.0, refused.reason)
                        }
                    };
                    assert_eq!(
                        displaced,
                        insert(&mut model, capacity, Entry { key, value, priority, pinned: false })
                    );
                }
                14..20 => {
                    let old = at.map(|at| model.remove(at));
                    let expected = old.as_ref().map(|entry| entry.value);
                    if verb < 17 {
                        assert_eq!(cache.get(&key).map(|held| held.0), expected);
                        model.extend(old);
                    } else {
                        assert_eq!(
                            cache.get_mut(&key).map(|held| std::mem::replace(&mut held.0, value)),
                            expected
                        );
                        model.extend(old.map(|entry| Entry { value, ..entry }));
                    }
                }
                20..23 => {
                    assert_eq!(cache.pin(&key), at.map(|at| model[at].pinned = true).is_some())
                }
                23..27 => {
                    assert_eq!(cache.unpin(&key), at.map(|at| model[at].pinned = false).is_some())
                }
                27..29 => assert_eq!(
                    cache.remove(&key).map(|held| held.0),
                    at.map(|at| model.remove(at).value)
                ),
                29 if key == first => cache = cache.clone(),
                30 if key == 0 => drop((cache.clear(), model.clear())),
                _ => assert_eq!(cache.peek(&key).map(|held| held.0), at.map(|at| model[at].value)),
            }
        }
        let mut held: Vec<_> = cache.iter().map(|(&key, held)| (key, held.0)).collect();
        let mut expected: Vec<_> = model.iter().map(|entry| (entry.key, entry.value)).collect();
        held.sort_unstable();
        expected.sort_unstable();
        assert_eq!((held, cache.len(), cache.check_invariants()), (expected, model.len(), Ok(())));
        assert_eq!(Rc::strong_count(&alive), 1 + model.len());
    }
    Ok(())
}

fn insert(model: &mut Vec<Entry>, capacity: usize, mut new: Entry) -> Displaced {
    let mut displaced = Displaced::Nothing;
    if let Some(at) = model.iter().position(|entry| entry.key == new.key) {
        let old = model.remove(at);
        (new.pinned, displaced) = (old.pinned, Displaced::Value(old.value));
    } else if model.len() == capacity {
        match (0..model.len()).filter(|&at| !model[at].pinned).min_by_key(|&at| model[at].priority)
        {
            None => return Displaced::Newcomer(new.key, new.value, Reason::AllPinned),
            Some(at) if model[at].priority > new.priority => {
                return Displaced::Newcomer(new.key, new.value, Reason::PriorityTooLow);
            }
            Some(at) => {
                let old = model.remove(at);
                displaced = Displaced::Entry(old.key, old.value, old.priority);
            }
        }
    }
    model.push(new);
    displaced
}
