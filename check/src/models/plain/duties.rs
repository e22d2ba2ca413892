//! Checks a plain cache's answers against its eviction policy, and against the rules that apply to every cache.

use std::collections::{HashMap, HashSet};

use grimoire_common::words::{count, plural};

use super::calls::PlainVerb::{self, *};
use super::contents::{Contents, Entry, Guarantee};
use super::listener::{Cause, Listener};
use super::overfill;
use super::rules::*;
use super::steady_use::Survivors;
use crate::api::hashers::LabHasher;
use crate::judge::clock::Span;
use crate::judge::problem::{Kind, Problem};
use crate::models::model::Model;
use crate::models::promises::Promises;
use crate::models::state::{AnswerCheck, State};
use crate::script::{Answer, Call};

#[derive(Default)]
pub struct Duties {
    promises: Promises,
    guarantee: Guarantee,
    /// The exact model that the cache must match, for as long as nothing can have expired.
    exact: Option<Box<dyn State>>,
    /// When the first call was made.
    born: Option<Span>,
    /// The cache is assumed to have background work and a listener until it declines `settle` or `departures`.
    has_background_work: bool,
    listener: Option<Listener>,

    contents: Contents,
    /// The last value of each key that missed or was reported to the listener, and whether it was so reported.
    /// ARC and 2Q keep such ghost entries, and some return the value from `remove`.
    ghosts: HashMap<u64, (u64, bool), LabHasher>,
    now: Span,
    is_settled: bool,
    count: Count,
    /// The key of the latest stores, and how many of them came in a row.
    insisted_on: (u64, usize),
    overfill: Option<Overfill>,
    /// During a `steady_use`, if uses count.
    survivors: Option<Survivors>,
    /// What `len` last answered.
    len: usize,
}

/// The distinct keys found since the last store, `resize` or `len`. No key is inserted in that time, so they
/// were all cached at once.
#[derive(Default)]
struct Count {
    number: u64,
    found: usize,
    weight: u64,
    /// What `len` answered, if it began this count.
    len: Option<usize>,
}

struct Overfill {
    began: Span,
    /// The weight of the entries that may have expired before they were looked up. `None` until the lookups
    /// begin.
    expired_meanwhile: Option<u64>,
}

fn broken<T>(duty: &'static str, how: String) -> Result<T, Problem> {
    Err(Kind::Duty(duty).saying(how))
}

impl Duties {
    pub fn new(model: &Model, guarantee: Guarantee) -> Self {
        Self {
            promises: model.promises,
            guarantee,
            has_background_work: true,
            listener: Some(Listener::default()),
            contents: Contents::new(model.promises, guarantee),
            is_settled: true,
            ..Self::default()
        }
    }

    /// For a policy that fixes every answer. Once entries may have expired, only the `guarantee` is checked.
    pub fn exact(model: &Model, guarantee: Guarantee) -> Self {
        Self { exact: Some(model.new_state()), ..Self::new(model, guarantee) }
    }
}

impl AnswerCheck for Duties {
    fn judge(&mut self, call: &Call, answer: Answer, now: Span) -> Result<usize, Problem> {
        let (born, lifetime) = (*self.born.get_or_insert(now), self.promises.lifetime());
        if lifetime.is_some_and(|lifetime| born.may_have_expired(lifetime, now)) {
            self.exact = None;
        }
        self.now = now;
        if let Some(state) = &mut self.exact {
            self.len = state.check(call, &answer)?;
            if lifetime.is_none() && self.listener.is_none() {
                return Ok(self.len);
            }
        }
        self.follow(call, answer)?;
        Ok(self.len)
    }

    fn pass_over(&mut self, call: &Call) {
        match PlainVerb::of(call) {
            Settle => {
                self.has_background_work = false;
                self.settle();
            }
            Departures => self.listener = None,
            _ => {}
        }
    }
}

impl Duties {
    fn follow(&mut self, call: &Call, answer: Answer) -> Result<(), Problem> {
        let (verb, key, number) = (PlainVerb::of(call), call.key.number(), call.numbers[0]);
        match (verb, answer) {
            (New, _) => {
                self.contents = Contents::new(self.promises, self.guarantee);
                self.contents.resize(number as usize);
                self.ghosts.clear();
                self.start_count(None);
                self.listener.iter_mut().for_each(|it| *it = Listener::default());
            }
            (Put, _) => return self.store(key, number),
            (Update, answer) => {
                self.looked_up(key, answer.value(), true)?;
                return self.store(key, number);
            }
            (GetOrLoad, answer) => return self.loaded(key, Some(number), answer),
            (FailToLoad, answer) => self.loaded(key, None, answer)?,
            (Get, answer) => self.looked_up(key, answer.value(), true)?,
            (Peek, answer) => self.looked_up(key, answer.value(), false)?,
            (Contains, answer) if answer.is_no() => self.missing(key)?,
            (Contains, _) => self.served(key, None)?,
            (Remove, answer) => self.removed(key, answer.value())?,
            (PopOldest, Answer::Entry(Some((key, value)))) => {
                self.shown(key, Some(value))?;
                self.take(key, false);
            }
            (PopOldest, _) => self.listed(&[])?,
            (Len, Answer::Len(len)) => self.counted(len)?,
            (KeysOldestFirst, Answer::Keys(keys)) => self.listed(&keys)?,
            (Departures, Answer::Entries(heard)) => self.heard(&heard)?,
            (Len | KeysOldestFirst | Departures, answer) => {
                unreachable!("{answer} is no answer to {call}")
            }
            (Resize, _) => {
                self.contents.resize(number as usize);
                self.unsettle();
            }
            (Clear, _) => self.cleared(),
            // A clone may share its original's listener, copy it, or have none.
            (Duplicate, _) => self.listener = None,
            (Settle, _) => self.settle(),
            (Wait | Thread | Join, _) => {}
            // An injected panic that does not happen changes nothing.
            (PanicInHash | PanicInEq | PanicInClone | PanicInDrop | PanicInLoader, _) => {
                return Ok(());
            }
            (SteadyUse, _) => {
                self.survivors = self.promises.uses_count.then(|| Survivors::new(self.now));
            }
            (Overfill, _) => {
                self.overfill = Some(Overfill { began: self.now, expired_meanwhile: None });
            }
        }
        self.insisted_on.1 = 0;
        Ok(())
    }

    fn start_count(&mut self, len: Option<usize>) {
        self.count = Count { number: self.count.number + 1, len, ..Count::default() };
    }

    fn unsettle(&mut self) {
        self.start_count(None);
        self.is_settled = !self.has_background_work;
        if self.is_settled {
            self.contents.settle();
        }
    }

    /// Within an overfill, `settle` comes just before the final lookups.
    fn settle(&mut self) {
        if !self.is_settled || self.overfill.is_some() {
            self.start_count(None);
        }
        self.overfill.iter_mut().for_each(|it| it.expired_meanwhile = Some(0));
        self.is_settled = true;
        self.contents.settle();
    }

    fn store(&mut self, key: u64, value: u64) -> Result<(), Problem> {
        let replaced = self.contents.store(key, value, self.now);
        if let Some((listener, old)) = self.listener.as_mut().zip(replaced) {
            listener.expect((key, old.value), false);
        }
        self.ghosts.remove(&key);
        let before = if self.insisted_on.0 == key { self.insisted_on.1 } else { 0 };
        self.insisted_on = (key, if self.promises.weight(value) == 1 { before + 1 } else { 0 });
        self.unsettle();
        Ok(())
    }

    /// `is_evicted` tells whether the cache itself chose to remove the entry.
    fn take(&mut self, key: u64, is_evicted: bool) -> Option<Entry> {
        let entry = self.contents.take(key)?;
        if let Some(listener) = &mut self.listener {
            listener.expect((key, entry.value), is_evicted && entry.is_admitted);
        }
        Some(entry)
    }

    /// A cache that clears in the background may still hand the old values to `remove`.
    fn cleared(&mut self) {
        for key in self.contents.keys() {
            let entry = self.take(key, false);
            self.ghosts.extend(entry.map(|entry| (key, (entry.value, false))));
        }
        if self.has_background_work {
            self.contents.has_clear_pending = true;
        } else {
            self.ghosts.clear();
        }
    }

    fn looked_up(&mut self, key: u64, value: Option<u64>, is_use: bool) -> Result<(), Problem> {
        self.survivors.iter_mut().for_each(|it| it.note(key, value.is_some()));
        if value.is_none() {
            return self.missing(key);
        }
        self.served(key, value)?;
        if is_use {
            self.contents.touch(key);
        }
        if is_use && self.promises.renews_on_use() {
            self.contents.edit(key, |entry| entry.renewed = self.now);
        }
        Ok(())
    }

    /// `offered` is what the loader gives.
    fn loaded(&mut self, key: u64, offered: Option<u64>, answer: Answer) -> Result<(), Problem> {
        let Answer::Loaded(value, loads) = answer else { unreachable!("{answer} is no load") };
        match loads {
            0 if value.is_some() => {
                self.insisted_on.1 = 0;
                self.looked_up(key, value, true)
            }
            1 if value == offered => {
                self.missing(key)?;
                offered.map_or(Ok(()), |value| self.store(key, value))
            }
            _ => {
                let [value, offered] = [value, offered].map(Answer::Value);
                let runs = plural(loads, "run");
                let how =
                    format!("it returned {value} after {runs} of a loader that returns {offered}");
                broken(LOADING, how)
            }
        }
    }

    fn missing(&mut self, key: u64) -> Result<(), Problem> {
        let Some(entry) = self.contents.get(key) else { return Ok(()) };
        if entry.lingers || self.contents.may_have_expired(&entry, self.now) {
            if let Some(Overfill { began, expired_meanwhile: Some(weight) }) = &mut self.overfill
                && !self.contents.has_expired(&entry, *began)
            {
                *weight += entry.weight;
            }
            self.contents.edit(key, |entry| entry.lingers = true);
            self.contents.touch(key);
            return Ok(());
        }
        if self.contents.must_hold(&entry, self.now) {
            let duty = if self.guarantee == Guarantee::Newest { KEEPS_NEWEST } else { KEEPS_ALL };
            return broken(duty, format!("key {key} is missing"));
        }
        let had_room = self.contents.capacity >= ROOMY && self.contents.len() == 1;
        if had_room && self.insisted_on.0 == key && self.insisted_on.1 >= INSISTENT_PUTS {
            let how = format!("key {key} is missing, though nothing else is held");
            return broken(KEEPS_SOMETHING, how);
        }
        self.take(key, true);
        self.ghosts.insert(key, (entry.value, false));
        Ok(())
    }

    /// For a key that a lookup found, with its `value` if the call shows one.
    fn served(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        match self.contents.get(key) {
            Some(entry) if self.contents.has_expired(&entry, self.now) => {
                let age = (self.now.earliest - entry.renewed.latest).as_millis();
                broken(
                    EXPIRES,
                    format!("key {key} is found, at least {} ms into its TTL", count(age)),
                )
            }
            Some(entry) if entry.lingers => self.is_last_put(key, value, None),
            _ => self.found(key, value),
        }
    }

    /// Like `served`, for a call that may return an expired entry, whether or not `len` counts that entry.
    fn shown(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        match self.contents.get(key).filter(|entry| self.contents.may_have_expired(entry, self.now))
        {
            Some(entry) => self.is_last_put(key, value, Some(entry.value)),
            None => self.found(key, value),
        }
    }

    fn found(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        let entry = self.contents.get(key);
        self.is_last_put(key, value, entry.map(|entry| entry.value))?;
        let (entry, number) = (entry.expect("it was put"), self.count.number);
        self.contents.edit(key, |it| (it.counted_in, it.is_admitted) = (number, true));
        if entry.counted_in != number {
            self.count.found += 1;
            self.count.weight += entry.weight;
        }
        let (Count { found, weight, len, .. }, capacity) = (&self.count, self.contents.capacity);
        let keys = || plural(*found, "key");
        match len {
            _ if self.is_settled && *weight > self.contents.most_held => {
                let weighing = match self.promises.is_weighted {
                    true => format!(", of weight {weight} in all"),
                    false => String::new(),
                };
                let how =
                    format!("it has returned {} at once{weighing}, at capacity {capacity}", keys());
                broken(WITHIN_CAPACITY, how)
            }
            Some(len) if found > len => {
                broken(LEN, format!("lookups have found {} since len answered {len}", keys()))
            }
            _ => Ok(()),
        }
    }

    fn is_last_put(&self, key: u64, value: Option<u64>, last: Option<u64>) -> Result<(), Problem> {
        let was_heard = || self.ghosts.get(&key).is_some_and(|&(_, was_heard)| was_heard);
        let (rule, how) = match (value, last) {
            (_, None) if was_heard() => (HEARS_ONCE, "the listener was told that it left".into()),
            (_, None) => (STAYS_GONE, "it was removed, missed earlier or never put".into()),
            (Some(value), Some(last)) if value != last => {
                (LAST_VALUE, format!("it has the value {value}, and the last value put is {last}"))
            }
            _ => return Ok(()),
        };
        broken(rule, format!("key {key} is found, but {how}"))
    }

    fn removed(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        if value.is_none() {
            self.missing(key)?;
            // An expired entry that missed may have been removed, or may still be counted.
            self.contents.edit(key, |entry| entry.is_admitted = false);
        } else {
            let held = self.take(key, false).map(|entry| entry.value);
            self.is_last_put(key, value, held.or(self.ghosts.get(&key).map(|ghost| ghost.0)))?;
        }
        self.ghosts.remove(&key);
        Ok(())
    }

    fn counted(&mut self, len: usize) -> Result<(), Problem> {
        let (capacity, lifetime) = (self.contents.capacity, self.promises.lifetime());
        if let Some(survivors) = self.survivors.take()
            && lifetime.is_none_or(|it| !survivors.began.may_have_expired(it, self.now))
            && let Some(how) = survivors.shortfall()
        {
            return broken(USES_COUNT, how);
        }
        let expired = self.overfill.take().map(|it| it.expired_meanwhile.unwrap_or(0));
        if expired.is_some_and(|it| self.count.weight + it < overfill::least_found(capacity)) {
            let found = match self.promises.is_weighted {
                true => format!("a weight of {}", count(self.count.weight)),
                false => plural(self.count.weight, "key"),
            };
            return broken(ROOM, format!("only {found} can be found, at capacity {capacity}"));
        } else if !self.promises.keeps_count {
            self.start_count(None);
            return Ok(());
        } else if len as u64 > self.contents.most_held {
            return broken(WITHIN_CAPACITY, format!("len is {len}, at capacity {capacity}"));
        } else if len > self.contents.len() {
            let keys = plural(self.contents.len(), "key");
            return broken(LEN, format!("len is {len}, but at most {keys} can be found"));
        }
        self.len = len;
        self.start_count(Some(len));
        Ok(())
    }

    fn listed(&mut self, keys: &[u64]) -> Result<(), Problem> {
        let mut listed = HashSet::<_, LabHasher>::default();
        for &key in keys {
            self.shown(key, None)?;
            if !listed.insert(key) {
                return broken(LEN, format!("key {key} is listed twice"));
            }
        }
        let mut unlisted = self.contents.keys().into_iter().filter(|key| !listed.contains(key));
        unlisted.try_for_each(|key| self.missing(key))
    }

    fn heard(&mut self, departures: &[(u64, u64)]) -> Result<(), Problem> {
        let Some(listener) = &mut self.listener else { return Ok(()) };
        for &(key, value) in departures {
            let held = self.contents.get(key).filter(|entry| entry.value == value);
            let why = match (listener.hear((key, value)), held) {
                (Cause::Required, _) | (Cause::Optional, None) => continue,
                (Cause::Optional, Some(_)) => {
                    self.contents.edit(key, |entry| entry.is_admitted = false);
                    continue;
                }
                (_, Some(entry)) if !self.contents.must_hold(&entry, self.now) => {
                    self.contents.take(key);
                    self.ghosts.insert(key, (value, true));
                    continue;
                }
                (_, Some(_)) => "which must still be cached",
                (Cause::None { was_heard_before: true }, None) => {
                    "more often than that entry left the cache"
                }
                (Cause::None { .. }, None) => "which was never stored",
            };
            let how = format!("the listener was told of key {key} with value {value}, {why}");
            return broken(HEARS_ONCE, how);
        }
        if let Some((key, value)) = listener.first_unheard() {
            let how = format!("the listener was not told that key {key} with value {value} left");
            return broken(HEARS_ALL, how);
        } else if self.contents.admitted_weight > self.contents.most_held {
            let (stayed, most) =
                (count(self.contents.admitted_weight), count(self.contents.most_held));
            let how = format!(
                "the listener was not told of some eviction: the unreported entries weigh {stayed} in all, \
                 and the cache can hold only {most}"
            );
            return broken(HEARS_ALL, how);
        }
        Ok(())
    }
}
