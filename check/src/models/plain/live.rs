//! A `PlainCache` at play.

use std::sync::Arc;
use std::time::Duration;

use super::calls::PlainVerb;
use crate::api::cache::{PlainCache, SharedCache, invariants, settle};
use crate::judge::injection::{self, Callback};
use crate::judge::live::{LiveCache, Start};
use crate::judge::threads::pauses;
use crate::script::batch::{Access, StartHandles, StartPlay, serve, start_handles, start_play};
use crate::script::{Answer, Call, NotOffered};

/// It has no cache until the first `new`, since not every type takes capacity 0.
struct Playing<C>(Option<C>);

pub fn start<C: PlainCache>() -> Start {
    Arc::new(|| Box::new(Playing::<C>(None)))
}

/// The same, with handles for other threads.
struct Sharing<C>(Playing<C>);

pub fn start_shared<C: SharedCache>() -> Start {
    Arc::new(|| Box::new(Sharing::<C>(Playing(None))))
}

pub fn shared_on_numbers<C: SharedCache>() -> StartHandles<Access<u64>> {
    start_handles(C::new, C::handle, serve_numbers)
}

pub fn on_numbers<C: PlainCache>() -> StartPlay<Access<u64>> {
    start_play(|capacity| {
        let mut cache = C::new(capacity);
        move |accesses: &[Access<u64>]| serve_numbers(&mut cache, accesses)
    })
}

#[inline(always)]
fn serve_numbers<C: PlainCache>(cache: &mut C, accesses: &[Access<u64>]) -> u64 {
    if accesses.is_empty() {
        cache.settle();
    }
    let remove = |cache: &mut C, &key: &u64| _ = cache.remove(key);
    let checksum = serve(cache, accesses, |cache, &key| cache.get(key), C::put, remove);
    // What a listener collects is no part of the cache's memory.
    drop(cache.departures());
    checksum
}

impl<C: PlainCache> Playing<C> {
    fn cache(&mut self) -> &mut C {
        self.0.as_mut().expect("a script begins with `new`")
    }

    fn replace(&mut self, cache: C) -> Answer {
        self.0 = Some(cache);
        Answer::Done
    }

    fn load(&mut self, key: u64, offered: Option<u64>) -> Result<Answer, NotOffered> {
        let mut loads = 0;
        let value = self.cache().get_or_load(key, &mut || {
            pauses::enter_closure();
            injection::enter(Callback::Loader);
            loads += 1;
            offered
        })?;
        Ok(Answer::Loaded(value, loads))
    }

    /// A cache that tries again may show several values, and the last one counts.
    fn update(&mut self, key: u64, value: u64) -> Result<Answer, NotOffered> {
        let mut shown = None;
        self.cache().update(key, &mut |old| {
            pauses::enter_closure();
            injection::enter(Callback::Loader);
            shown = Some(old);
            value
        })?;
        Ok(Answer::Value(shown.expect("`update` must call `change`")))
    }

    fn make(&mut self, call: &Call) -> Result<Answer, NotOffered> {
        let (key, number) = (call.key.number(), call.numbers[0]);
        let plan_panic = |callback| {
            injection::plan(callback, number);
            Answer::Done
        };
        Ok(match PlainVerb::of(call) {
            PlainVerb::New => self.replace(C::new(number as usize)),
            PlainVerb::Put => {
                self.cache().put(key, number);
                Answer::Done
            }
            PlainVerb::Get => Answer::Value(self.cache().get(key)),
            PlainVerb::Remove => Answer::Value(self.cache().remove(key)),
            PlainVerb::Len => Answer::Len(self.cache().len()),
            PlainVerb::Peek => Answer::Value(self.cache().peek(key)?),
            PlainVerb::Contains => Answer::Flag(self.cache().contains(key)?),
            PlainVerb::PopOldest => Answer::Entry(self.cache().pop_oldest()?),
            PlainVerb::Resize => self.cache().resize(number as usize).map(|()| Answer::Done)?,
            PlainVerb::Clear => self.cache().clear().map(|()| Answer::Done)?,
            PlainVerb::KeysOldestFirst => Answer::Keys(self.cache().keys_oldest_first()?),
            PlainVerb::Duplicate => self.cache().duplicate().map(|clone| self.replace(clone))?,
            PlainVerb::GetOrLoad => self.load(key, Some(number))?,
            PlainVerb::FailToLoad => self.load(key, None)?,
            PlainVerb::Update => self.update(key, number)?,
            PlainVerb::Departures => Answer::Entries(self.cache().departures()?),
            PlainVerb::Settle => settle(self.cache()).map(|()| Answer::Done)?,
            PlainVerb::Wait => {
                self.cache().advance(Duration::from_millis(number)).map(|()| Answer::Done)?
            }
            PlainVerb::PanicInHash => plan_panic(Callback::Hash),
            PlainVerb::PanicInEq => plan_panic(Callback::Comparison),
            PlainVerb::PanicInClone => plan_panic(Callback::Clone),
            PlainVerb::PanicInDrop => plan_panic(Callback::Drop),
            PlainVerb::PanicInLoader => plan_panic(Callback::Loader),
            PlainVerb::Overfill | PlainVerb::SteadyUse | PlainVerb::Thread | PlainVerb::Join => {
                Answer::Done
            }
        })
    }
}

impl<C: PlainCache> LiveCache for Playing<C> {
    fn answer(&mut self, call: &Call) -> Answer {
        self.make(call).unwrap_or(Answer::NotOffered)
    }

    fn invariants(&self) -> Option<Result<(), String>> {
        invariants(self.0.as_ref()?)
    }
}

impl<C: SharedCache> LiveCache for Sharing<C> {
    fn answer(&mut self, call: &Call) -> Answer {
        self.0.answer(call)
    }

    fn invariants(&self) -> Option<Result<(), String>> {
        self.0.invariants()
    }

    fn handle(&self) -> Option<Box<dyn LiveCache + Send>> {
        Some(Box::new(Playing(self.0.0.as_ref().map(C::handle))))
    }
}
