//! Makes the calls of a script, or the accesses of a benchmark, on a `PlainCache`.

use std::sync::Arc;
use std::time::Duration;

use super::calls::PlainVerb::{self, *};
use crate::api::cache::{PlainCache, SharedCache, invariants, settle};
use crate::judge::injection::{self, Callback};
use crate::judge::live::{LiveCache, Start};
use crate::judge::threads::pauses;
use crate::script::batch::{Access, StartHandles, StartPlay, serve, start_handles, start_play};
use crate::script::{Answer, Call, NotOffered};

/// It has no cache until the first `new`, since not every type takes capacity 0.
struct Playing<C> {
    cache: Option<C>,
    /// For a cache that threads share.
    handle: Option<Handle<C>>,
}

type Handle<C> = fn(&C) -> Box<dyn LiveCache + Send>;

pub fn start<C: PlainCache>() -> Start {
    Arc::new(|| Box::new(Playing::<C> { cache: None, handle: None }))
}

pub fn start_shared<C: SharedCache>() -> Start {
    let handle: Handle<C> = |it| Box::new(Playing { cache: Some(it.handle()), handle: None });
    Arc::new(move || Box::new(Playing { cache: None, handle: Some(handle) }))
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
        self.cache.as_mut().expect("a script begins with `new`")
    }

    fn replace(&mut self, cache: C) -> Answer {
        self.cache = Some(cache);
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

    /// A cache that retries may pass several old values to the closure, and the last one counts.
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
            New => self.replace(C::new(number as usize)),
            Put => {
                self.cache().put(key, number);
                Answer::Done
            }
            Get => Answer::Value(self.cache().get(key)),
            Remove => Answer::Value(self.cache().remove(key)),
            Len => Answer::Len(self.cache().len()),
            Peek => Answer::Value(self.cache().peek(key)?),
            Contains => Answer::Flag(self.cache().contains(key)?),
            PopOldest => Answer::Entry(self.cache().pop_oldest()?),
            Resize => self.cache().resize(number as usize).map(|()| Answer::Done)?,
            Clear => self.cache().clear().map(|()| Answer::Done)?,
            KeysOldestFirst => Answer::Keys(self.cache().keys_oldest_first()?),
            Duplicate => self.cache().duplicate().map(|clone| self.replace(clone))?,
            GetOrLoad => self.load(key, Some(number))?,
            FailToLoad => self.load(key, None)?,
            Update => self.update(key, number)?,
            Departures => Answer::Entries(self.cache().departures()?),
            Settle => settle(self.cache()).map(|()| Answer::Done)?,
            Wait => self.cache().advance(Duration::from_millis(number)).map(|()| Answer::Done)?,
            PanicInHash => plan_panic(Callback::Hash),
            PanicInEq => plan_panic(Callback::Comparison),
            PanicInClone => plan_panic(Callback::Clone),
            PanicInDrop => plan_panic(Callback::Drop),
            PanicInLoader => plan_panic(Callback::Loader),
            Overfill | SteadyUse | Thread | Join => Answer::Done,
        })
    }
}

impl<C: PlainCache> LiveCache for Playing<C> {
    fn answer(&mut self, call: &Call) -> Answer {
        self.make(call).unwrap_or(Answer::NotOffered)
    }

    fn invariants(&self) -> Option<Result<(), String>> {
        invariants(self.cache.as_ref()?)
    }

    fn handle(&self) -> Option<Box<dyn LiveCache + Send>> {
        Some(self.handle?(self.cache.as_ref()?))
    }
}
