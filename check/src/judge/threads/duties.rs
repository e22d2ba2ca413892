//! Checks the recorded calls on each key against the rules for a cache that threads share.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::history::{Record, columns};
use super::order::{Event, Op, disorder};
use crate::judge::problem::{Kind, Problem};
use crate::script::{Act, Answer};

const ONE_ORDER: &str = "The calls on one key must fit some sequential order that agrees with their timing. In \
    that order, the entry may be evicted at any point, but it comes back only if it is stored again.";
const NO_LOST_UPDATE: &str =
    "No update is lost: two updates of one key never see the same old value.";
const ONE_LOADER: &str =
    "With LOADS_ONCE, only one loader runs when several threads miss the same key at once.";
const HEARD: &str = "The eviction listener is told of each evicted entry exactly once, with its value, and \
    never of an entry that is still cached.";

const MOST_BYSTANDERS: usize = 4;

/// What a cache has promised for one script.
#[derive(Clone, Copy)]
pub(super) struct Guarantees {
    pub(super) loads_once: bool,
    /// No entry can be evicted, declined or expire.
    pub(super) keeps_all: bool,
    pub(super) expires: bool,
}

/// The calls on one key, with every `clear`.
struct History<'a> {
    key: u64,
    records: Vec<&'a Record>,
    guarantees: Guarantees,
}

/// The records must end with a lookup of every stored key, between two calls of `departures`.
pub(super) fn judge(records: &[Record], guarantees: Guarantees) -> Result<(), Problem> {
    let (mut by_key, mut heard) =
        (BTreeMap::<u64, Vec<&Record>>::new(), BTreeMap::<_, Vec<_>>::new());
    for record in records {
        record.key().into_iter().for_each(|key| by_key.entry(key).or_default().push(record));
        if let Answer::Entries(entries) = &record.answer {
            for &(key, value) in entries {
                by_key.entry(key).or_default();
                heard.entry(key).or_default().push((value, record.ended));
            }
        }
    }
    let has_listener = records.iter().any(|record| record.call.verb.act == Act::Hear);
    let clears = Vec::from_iter(records.iter().filter(|it| it.call.verb.act == Act::Clear));
    for (key, own) in by_key {
        let history = History { key, records: [own, clears.clone()].concat(), guarantees };
        history.has_an_order()?;
        history.loses_no_update()?;
        if guarantees.loads_once {
            history.loads_once()?;
        }
        if has_listener {
            history.is_heard(&heard.remove(&key).unwrap_or_default())?;
        }
    }
    Ok(())
}

impl<'a> History<'a> {
    fn broken(
        &self,
        rule: &'static str,
        what: &str,
        mut proof: Vec<&Record>,
    ) -> Result<(), Problem> {
        proof.sort_by_key(|record| record.began);
        proof.dedup_by_key(|record| record.began);
        let how = match proof.len() {
            0 => format!("{what}."),
            _ => format!("{what}. Time runs downwards.\n\n{}", columns(&proof)),
        };
        Err(Kind::Race { key: self.key, rule }.saying(how))
    }

    fn all(&self) -> impl Iterator<Item = &'a Record> + Clone {
        self.records.iter().copied()
    }

    /// A load that waited for another thread's load may return that load's result, whatever the cache holds by
    /// then.
    fn shares_a_load(&self, record: &Record) -> bool {
        let is_its_leader = |other: &Record| {
            let has_loaded_it = other.has_loaded() && other.given() == record.shown();
            let has_found_it =
                other.is_load() && other.began < record.began && other.shown() == record.shown();
            (has_loaded_it || has_found_it) && other.overlaps(record)
        };
        record.is_load() && !record.has_loaded() && self.all().any(is_its_leader)
    }

    /// The value that the call found in the cache.
    fn found(&self, record: &Record) -> Option<u64> {
        record.shown().filter(|_| record.shown() != record.given() && !self.shares_a_load(record))
    }

    /// Whether the entry must stay cached once it is stored.
    fn is_kept(&self) -> bool {
        self.guarantees.keeps_all && !self.all().any(Record::takes_out)
    }

    /// A load is a miss and then a store, unless the cache declines the store. An update is a lookup and then a
    /// store, since many caches only keep other updates from coming in between.
    fn events(&self) -> Vec<Event> {
        let found = HashSet::<u64>::from_iter(self.all().filter_map(|it| self.found(it)));
        let mut events = Vec::new();
        for (at, record @ &Record { began, ended, .. }) in self.all().enumerate() {
            let mut add = |op, began, ended| events.push(Event { op, began, ended, record: at });
            let middle = record.closure_began;
            let looked_until = middle.filter(|_| record.is_update()).unwrap_or(ended);
            match self.found(record) {
                Some(value) if record.takes_out() => add(Op::Take(value), began, ended),
                Some(value) => add(Op::Find(value), began, looked_until),
                None if self.shares_a_load(record) => {}
                None if middle.is_some() || record.answer.is_no() || record.takes_out() => {
                    add(Op::Miss, began, middle.unwrap_or(ended));
                }
                None => {}
            }
            if let Some(value) = record.given().filter(|it| !record.is_load() || found.contains(it))
            {
                add(Op::Store(value), middle.unwrap_or(began), ended);
            }
        }
        events
    }

    fn has_an_order(&self) -> Result<(), Problem> {
        let Some(events) = disorder(&self.events()) else { return Ok(()) };
        let mut proof = Vec::from_iter(events.iter().map(|event| self.records[event.record]));
        // If the proof has only one thread's calls, add some of the other threads', or it would not look like a
        // race.
        let (thread, last) = (proof[0].thread, proof[proof.len() - 1]);
        let is_alone = proof.iter().all(|it| it.thread == thread);
        let since = proof[0].began;
        let meanwhile = self.all().filter(|it| {
            is_alone && it.thread != thread && it.ended > since && it.began < last.ended
        });
        proof.extend(meanwhile.take(MOST_BYSTANDERS));
        let what = match events[..] {
            [_] => format!("This call returned a value that was never stored under key {}", self.key),
            _ if proof.len() > events.len() && is_alone => {
                "No sequential order explains the answers that one of these threads got while the others ran".to_owned()
            }
            _ => "No sequential order explains the answers to these calls".to_owned(),
        };
        self.broken(ONE_ORDER, &what, proof)
    }

    fn loses_no_update(&self) -> Result<(), Problem> {
        let (mut by_old_value, is_kept) = (HashMap::new(), self.is_kept());
        for update in self.all().filter(|it| it.is_update() && (it.shown().is_some() || is_kept)) {
            if let Some(other) = by_old_value.insert(update.shown(), update) {
                let what = match update.shown() {
                    Some(_) => "These two updates saw the same value",
                    None => {
                        "Both updates saw no value, though nothing could have removed the entry"
                    }
                };
                return self.broken(NO_LOST_UPDATE, what, vec![other, update]);
            }
        }
        Ok(())
    }

    /// A second load is allowed if the first load's entry may have been evicted. A later hit proves that it was
    /// not.
    fn loads_once(&self) -> Result<(), Problem> {
        let loads = Vec::from_iter(self.all().filter(|it| it.has_loaded() && it.given().is_some()));
        let changes =
            self.all().filter(|it| it.takes_out() || (it.given().is_some() && !it.is_load()));
        let pairs =
            loads.iter().flat_map(|&first| loads.iter().map(move |&second| (first, second)));
        for (first, second) in
            pairs.filter(|(a, b)| a.closure_began < b.closure_began && a.overlaps(b))
        {
            if changes.clone().any(|it| it.overlaps(first) || it.overlaps(second)) {
                continue;
            }
            let later = self.all().filter(|it| Some(it.began) > second.closure_began);
            let witness =
                later.clone().find(|it| it.shown() == first.given() && self.found(it).is_some());
            if witness.is_some() || self.is_kept() {
                let proof = [first, second].into_iter().chain(witness).collect();
                return self.broken(
                    ONE_LOADER,
                    "Both loaders ran, though the entry from the first load was still cached",
                    proof,
                );
            }
        }
        Ok(())
    }

    /// `heard` has each value that the listener reported, with the time of the report.
    fn is_heard(&self, heard: &[(u64, u64)]) -> Result<(), Problem> {
        let broken = |value, how: &str, others: &[&'a Record]| {
            let store = self.all().filter(|it| it.given() == Some(value));
            let what = format!("The listener {how} key {} with the value {value}", self.key);
            self.broken(HEARD, &what, store.chain(others.iter().copied()).collect())
        };
        let (given, mut once) =
            (HashSet::<u64>::from_iter(self.all().filter_map(Record::given)), HashSet::new());
        let last = self.all().max_by_key(|record| record.began);
        for &(value, told) in heard {
            let still_held = last.filter(|it| it.began > told && it.shown() == Some(value));
            if !given.contains(&value) {
                return broken(value, "was told of an entry that was never stored:", &[]);
            } else if !once.insert(value) {
                return broken(value, "was told twice of", &[]);
            } else if let Some(lookup) = still_held {
                return broken(value, "was told of an entry that a later lookup found:", &[lookup]);
            }
        }
        // If no other call can have replaced or removed the last value, a later miss means that it was evicted.
        let changes = self.all().filter(|it| it.takes_out() || it.given().is_some());
        let newest = changes.clone().max_by_key(|it| it.began);
        let newest =
            newest.filter(|newest| changes.filter(|it| it.ended > newest.began).count() == 1);
        let value = newest
            .and_then(Record::given)
            .filter(|it| !once.contains(it) && !self.guarantees.expires);
        let hit = value
            .and_then(|_| self.all().find(|it| it.shown() == value && self.found(it).is_some()));
        match (value, hit, last.filter(|it| it.shown().is_none())) {
            (Some(value), Some(hit), Some(miss)) => {
                broken(value, "was never told of", &[hit, miss])
            }
            _ => Ok(()),
        }
    }
}
