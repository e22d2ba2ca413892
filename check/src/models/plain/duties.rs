//! Holds a plain cache's answers to its policy, and to what every cache owes.

use std::collections::{HashMap, HashSet};

use grimoire_common::words::{count, plural};

use super::calls::PlainVerb;
use super::ledger::{Entry, Guarantee, Ledger};
use super::listener::{Cause, Listener};
use super::room;
use super::rules::*;
use super::steady_use::Survivors;
use crate::api::hashers::LabHasher;
use crate::judge::clock::Span;
use crate::judge::problem::{Kind, Problem};
use crate::models::model::Model;
use crate::models::promises::Promises;
use crate::models::state::{Standard, State};
use crate::script::{Answer, Call};

pub struct Duties {
    promises: Promises,
    guarantee: Guarantee,
    /// The state whose answers it must give, for as long as nothing can have expired.
    exact: Option<Box<dyn State>>,
    /// When the first call was made.
    born: Option<Span>,
    /// Each is taken to be so until the cache declines the call.
    has_background_work: bool,
    listener: Option<Listener>,

    ledger: Ledger,
    /// The last value of each key that was reported missing or heard of, and whether it was heard of.
    /// ARC and 2Q keep such ghosts, and some hand the value to `remove`.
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

/// The different keys found since the last store, `resize` or `len`. No key arrives in that time.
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
    /// The weight of the entries that may have expired before they were looked up. It is `None` until
    /// the looking begins.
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
            exact: None,
            born: None,
            has_background_work: true,
            listener: Some(Listener::default()),
            ledger: Ledger::new(model.promises, guarantee),
            ghosts: HashMap::default(),
            now: Span::default(),
            is_settled: true,
            count: Count::default(),
            insisted_on: (0, 0),
            overfill: None,
            survivors: None,
            len: 0,
        }
    }

    /// For a policy that fixes every answer. The guarantee is what is left of it once entries expire.
    pub fn exact(model: &Model, guarantee: Guarantee) -> Self {
        Self { exact: Some(model.new_state()), ..Self::new(model, guarantee) }
    }
}

impl Standard for Duties {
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
            PlainVerb::Settle => {
                self.has_background_work = false;
                self.settle();
            }
            PlainVerb::Departures => self.listener = None,
            _ => {}
        }
    }
}

impl Duties {
    fn follow(&mut self, call: &Call, answer: Answer) -> Result<(), Problem> {
        let (verb, key, number) = (PlainVerb::of(call), call.key.number(), call.numbers[0]);
        match (verb, answer) {
            (PlainVerb::New, _) => {
                self.ledger = Ledger::new(self.promises, self.guarantee);
                self.ledger.resize(number as usize);
                self.ghosts.clear();
                self.start_count(None);
                self.listener.iter_mut().for_each(|it| *it = Listener::default());
            }
            (PlainVerb::Put, _) => return self.store(key, number),
            (PlainVerb::Update, answer) => {
                self.looked_up(key, answer.value(), true)?;
                return self.store(key, number);
            }
            (PlainVerb::GetOrLoad, answer) => return self.loaded(key, Some(number), answer),
            (PlainVerb::FailToLoad, answer) => self.loaded(key, None, answer)?,
            (PlainVerb::Get, answer) => self.looked_up(key, answer.value(), true)?,
            (PlainVerb::Peek, answer) => self.looked_up(key, answer.value(), false)?,
            (PlainVerb::Contains, answer) if answer.is_no() => self.missing(key)?,
            (PlainVerb::Contains, _) => self.served(key, None)?,
            (PlainVerb::Remove, answer) => self.removed(key, answer.value())?,
            (PlainVerb::PopOldest, Answer::Entry(Some((key, value)))) => {
                self.shown(key, Some(value))?;
                self.take(key, false);
            }
            (PlainVerb::PopOldest, _) => self.listed(&[])?,
            (PlainVerb::Len, Answer::Len(len)) => self.counted(len)?,
            (PlainVerb::KeysOldestFirst, Answer::Keys(keys)) => self.listed(&keys)?,
            (PlainVerb::Departures, Answer::Entries(heard)) => self.heard(&heard)?,
            (PlainVerb::Len | PlainVerb::KeysOldestFirst | PlainVerb::Departures, answer) => {
                unreachable!("{answer} is no answer to {call}")
            }
            (PlainVerb::Resize, _) => {
                self.ledger.resize(number as usize);
                self.unsettle();
            }
            (PlainVerb::Clear, _) => self.cleared(),
            // A clone may share its original's listener, copy it, or have none.
            (PlainVerb::Duplicate, _) => self.listener = None,
            (PlainVerb::Settle, _) => self.settle(),
            (PlainVerb::Wait | PlainVerb::Thread | PlainVerb::Join, _) => {}
            // A panic that does not come changes nothing.
            (
                PlainVerb::PanicInHash
                | PlainVerb::PanicInEq
                | PlainVerb::PanicInClone
                | PlainVerb::PanicInDrop
                | PlainVerb::PanicInLoader,
                _,
            ) => return Ok(()),
            (PlainVerb::SteadyUse, _) => {
                self.survivors = self.promises.uses_count.then(|| Survivors::new(self.now));
            }
            (PlainVerb::Overfill, _) => {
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
            self.ledger.settle();
        }
    }

    /// Within an overfill, it comes just before the looking.
    fn settle(&mut self) {
        if !self.is_settled || self.overfill.is_some() {
            self.start_count(None);
        }
        self.overfill.iter_mut().for_each(|it| it.expired_meanwhile = Some(0));
        self.is_settled = true;
        self.ledger.settle();
    }

    fn store(&mut self, key: u64, value: u64) -> Result<(), Problem> {
        let replaced = self.ledger.store(key, value, self.now);
        if let Some((listener, old)) = self.listener.as_mut().zip(replaced) {
            listener.expect((key, old.value), false);
        }
        self.ghosts.remove(&key);
        let before = if self.insisted_on.0 == key { self.insisted_on.1 } else { 0 };
        self.insisted_on = (key, if self.promises.weight(value) == 1 { before + 1 } else { 0 });
        self.unsettle();
        Ok(())
    }

    /// `is_evicted` if the cache let it go of its own accord.
    fn take(&mut self, key: u64, is_evicted: bool) -> Option<Entry> {
        let entry = self.ledger.take(key)?;
        if let Some(listener) = &mut self.listener {
            listener.expect((key, entry.value), is_evicted && entry.is_admitted);
        }
        Some(entry)
    }

    /// A cache that clears in the background may still hand the old values to `remove`.
    fn cleared(&mut self) {
        for key in self.ledger.keys() {
            let entry = self.take(key, false);
            self.ghosts.extend(entry.map(|entry| (key, (entry.value, false))));
        }
        if self.has_background_work {
            self.ledger.has_clear_pending = true;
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
            self.ledger.touch(key);
        }
        if is_use && self.promises.renews_on_use() {
            self.ledger.edit(key, |entry| entry.renewed = self.now);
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
                broken(
                    LOADING,
                    format!("it gave {value} after {runs} of a loader that gives {offered}"),
                )
            }
        }
    }

    fn missing(&mut self, key: u64) -> Result<(), Problem> {
        let Some(entry) = self.ledger.get(key) else { return Ok(()) };
        if entry.lingers || self.ledger.may_have_expired(&entry, self.now) {
            if let Some(Overfill { began, expired_meanwhile: Some(weight) }) = &mut self.overfill
                && !self.ledger.has_expired(&entry, *began)
            {
                *weight += entry.weight;
            }
            self.ledger.edit(key, |entry| entry.lingers = true);
            self.ledger.touch(key);
            return Ok(());
        }
        if self.ledger.must_hold(&entry, self.now) {
            let duty = if self.guarantee == Guarantee::Newest { KEEPS_NEWEST } else { KEEPS_ALL };
            return broken(duty, format!("key {key} is missing"));
        }
        let had_room = self.ledger.capacity >= ROOMY && self.ledger.len() == 1;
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
        match self.ledger.get(key) {
            Some(entry) if self.ledger.has_expired(&entry, self.now) => {
                let age = (self.now.earliest - entry.renewed.latest).as_millis();
                broken(
                    EXPIRES,
                    format!("key {key} is found, at an age of {} ms or more", count(age)),
                )
            }
            Some(entry) if entry.lingers => self.is_last_put(key, value, None),
            _ => self.found(key, value),
        }
    }

    /// As `served`, for a call that may show an expired entry, whether `len` counts that or not.
    fn shown(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        match self.ledger.get(key).filter(|entry| self.ledger.may_have_expired(entry, self.now)) {
            Some(entry) => self.is_last_put(key, value, Some(entry.value)),
            None => self.found(key, value),
        }
    }

    fn found(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        let entry = self.ledger.get(key);
        self.is_last_put(key, value, entry.map(|entry| entry.value))?;
        let (entry, number) = (entry.expect("it was put"), self.count.number);
        self.ledger.edit(key, |it| (it.counted_in, it.is_admitted) = (number, true));
        if entry.counted_in != number {
            self.count.found += 1;
            self.count.weight += entry.weight;
        }
        let (Count { found, weight, len, .. }, capacity) = (&self.count, self.ledger.capacity);
        let keys = || plural(*found, "key");
        match len {
            _ if self.is_settled && *weight > self.ledger.most_held => {
                let weighing = match self.promises.is_weighted {
                    true => format!(", of weight {weight} in all"),
                    false => String::new(),
                };
                let how =
                    format!("it has shown {} at once{weighing}, at capacity {capacity}", keys());
                broken(WITHIN_CAPACITY, how)
            }
            Some(len) if found > len => {
                broken(LEN, format!("it has shown {} since len answered {len}", keys()))
            }
            _ => Ok(()),
        }
    }

    fn is_last_put(&self, key: u64, value: Option<u64>, last: Option<u64>) -> Result<(), Problem> {
        match (value, last) {
            (_, None) if self.ghosts.get(&key).is_some_and(|&(_, was_heard)| was_heard) => broken(
                HEARS_ONCE,
                format!("key {key} is found, though the listener has heard it leave"),
            ),
            (_, None) => broken(
                STAYS_GONE,
                format!("key {key} is found, though it is gone or was never put"),
            ),
            (Some(value), Some(last)) if value != last => broken(
                LAST_VALUE,
                format!("key {key} has the value {value}, and the last one put is {last}"),
            ),
            _ => Ok(()),
        }
    }

    fn removed(&mut self, key: u64, value: Option<u64>) -> Result<(), Problem> {
        if value.is_none() {
            self.missing(key)?;
            // An entry that lingers may have been removed or left alone.
            self.ledger.edit(key, |entry| entry.is_admitted = false);
        } else {
            let held = self.take(key, false).map(|entry| entry.value);
            self.is_last_put(key, value, held.or(self.ghosts.get(&key).map(|ghost| ghost.0)))?;
        }
        self.ghosts.remove(&key);
        Ok(())
    }

    fn counted(&mut self, len: usize) -> Result<(), Problem> {
        let (capacity, lifetime) = (self.ledger.capacity, self.promises.lifetime());
        if let Some(survivors) = self.survivors.take()
            && lifetime.is_none_or(|it| !survivors.began.may_have_expired(it, self.now))
            && let Some(how) = survivors.shortfall()
        {
            return broken(USES_COUNT, how);
        }
        let expired = self.overfill.take().map(|it| it.expired_meanwhile.unwrap_or(0));
        if expired.is_some_and(|it| self.count.weight + it < room::least_found(capacity)) {
            let found = match self.promises.is_weighted {
                true => format!("a weight of {}", count(self.count.weight)),
                false => plural(self.count.weight, "key"),
            };
            return broken(ROOM, format!("only {found} can be found, at capacity {capacity}"));
        } else if !self.promises.keeps_count {
            self.start_count(None);
            return Ok(());
        } else if len as u64 > self.ledger.most_held {
            return broken(WITHIN_CAPACITY, format!("len is {len}, at capacity {capacity}"));
        } else if len > self.ledger.len() {
            let keys = plural(self.ledger.len(), "key");
            return broken(LEN, format!("len is {len}, and at most {keys} can be found"));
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
        let mut unlisted = self.ledger.keys().into_iter().filter(|key| !listed.contains(key));
        unlisted.try_for_each(|key| self.missing(key))
    }

    fn heard(&mut self, departures: &[(u64, u64)]) -> Result<(), Problem> {
        let Some(listener) = &mut self.listener else { return Ok(()) };
        for &(key, value) in departures {
            let held = self.ledger.get(key).filter(|entry| entry.value == value);
            let why = match (listener.hear((key, value)), held) {
                (Cause::Owed, _) | (Cause::Free, None) => continue,
                (Cause::Free, Some(_)) => {
                    self.ledger.edit(key, |entry| entry.is_admitted = false);
                    continue;
                }
                (_, Some(entry)) if !self.ledger.must_hold(&entry, self.now) => {
                    self.ledger.take(key);
                    self.ghosts.insert(key, (value, true));
                    continue;
                }
                (_, Some(_)) => "which the cache must still hold",
                (Cause::None { was_heard_before: true }, None) => "once more than it left",
                (Cause::None { .. }, None) => "which was never stored",
            };
            return broken(
                HEARS_ONCE,
                format!("it has heard of key {key} with the value {value}, {why}"),
            );
        }
        if let Some((key, value)) = listener.first_unheard() {
            let how =
                format!("it has not heard of key {key} with the value {value}, which is gone");
            return broken(HEARS_ALL, how);
        } else if self.ledger.admitted_weight > self.ledger.most_held {
            let (stayed, most) = (count(self.ledger.admitted_weight), count(self.ledger.most_held));
            let how = format!(
                "the cache took in {stayed} that the listener has not heard leave, and has room for {most}"
            );
            return broken(HEARS_ALL, how);
        }
        Ok(())
    }
}
