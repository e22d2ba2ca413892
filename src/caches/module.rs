//! The modules to paste: as text for a user, and as code that the lab runs. `build/modules.rs` writes both.

use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{Access, AccessKind, Handle, Play, StartHandles, StartPlay, fold};
use grimoire_common::words::count;

use super::stand_ins::{Constants, Stored, Value, capacity, max_size, now, shards, ttl};

/// One cache of the registry, in one of its forms.
pub struct Module {
    pub cache: &'static str,
    pub in_bytes: bool,
    pub expires: bool,
    pub is_shared: bool,
    /// Its constants are still to be filled in.
    source: &'static str,
    /// The same, with a limit on the size of a value.
    limited_source: &'static str,
    new: fn() -> Box<dyn Running + Send>,
}

/// The calls of a module. Those that find a value tell what was stored.
pub trait Running {
    fn get(&mut self, key: &str) -> Option<Stored>;

    fn insert(&mut self, key: &str, value: Stored);

    fn remove(&mut self, key: &str);

    /// `None` if it had to load.
    fn get_or_load(&mut self, key: &str, value: Stored) -> Option<Stored> {
        let found = self.get(key);
        if found.is_none() {
            self.insert(key, value);
        }
        found
    }

    /// The same cache, for another thread.
    fn handle(&self) -> Option<Box<dyn Running + Send>> {
        None
    }
}

macro_rules! running {
    (alone) => { running!(Cache, Cache::new()); };
    (shared) => {
        running!(Arc<Cache>, Arc::new(Cache::new()), fn handle(&self) -> Option<Box<dyn Running + Send>> {
            Some(Box::new(Arc::clone(self)))
        });
    };
    ($type:ty, $new:expr $(, $handle:item)?) => {
        pub fn start() -> Box<dyn Running + Send> {
            Box::new($new)
        }

        impl Running for $type {
            fn get(&mut self, key: &str) -> Option<Stored> {
                Cache::get(self, key).map(Value::stored)
            }

            fn insert(&mut self, key: &str, value: Stored) {
                Cache::insert(self, key, Value::new(value));
            }

            fn remove(&mut self, key: &str) {
                Cache::remove(self, key);
            }

            fn get_or_load(&mut self, key: &str, value: Stored) -> Option<Stored> {
                let mut is_hit = true;
                let served = Cache::get_or_load(self, key, || {
                    is_hit = false;
                    Value::new(value)
                });
                is_hit.then(|| served.stored())
            }

            $($handle)?
        }
    };
}

pub use self::written::MODULES;

#[allow(unused_imports, reason = "the lab's values are no `Arc`s")]
mod written {
    use crate::caches::module::*;

    include!(concat!(env!("OUT_DIR"), "/modules.rs"));
}

impl Module {
    pub fn start(&self, constants: Constants) -> Box<dyn Running + Send> {
        self.install(constants);
        (self.new)()
    }

    /// Under a budget, a value that is larger than all of it is never stored.
    fn install(&self, constants: Constants) {
        let budget = self.in_bytes.then_some(constants.capacity);
        Constants { max_size: constants.max_size.into_iter().chain(budget).min(), ..constants }
            .install();
    }

    /// `cache.rs`. The `package` is as `cargo add` takes it.
    pub fn text(
        &self,
        package: &str,
        Constants { capacity, max_size, ttl, shards }: Constants,
    ) -> String {
        let literal = |number: u128| count(number).replace(',', "_");
        let max_size = max_size.filter(|&it| !self.in_bytes || it < capacity);
        let units = [("secs", 1_000_000), ("millis", 1000), ("micros", 1)];
        let (unit, micros) =
            units.iter().find(|it| ttl.as_micros() % it.1 == 0).expect("1 divides all");
        let source = (if max_size.is_some() { self.limited_source } else { self.source })
            .replace("{capacity}", &literal(capacity as u128))
            .replace(
                "{max_size}",
                &max_size.map_or("CAPACITY".to_owned(), |it| literal(it as u128)),
            )
            .replace(
                "{ttl}",
                &format!("Duration::from_{unit}({})", literal(ttl.as_micros() / micros)),
            )
            .replace("{shards}", &shards.to_string());
        format!("// cargo add {package}\n\n{source}")
    }

    /// To be timed. Nothing expires meanwhile.
    pub fn timed<K: AsRef<str> + 'static>(
        &'static self,
        constants: Constants,
    ) -> (StartPlay<Access<K>>, StartHandles<Access<K>>) {
        let constants = Constants { ttl: Duration::from_secs(86_400), ..constants };
        let playing = move |mut cache: Box<dyn Running + Send>| -> Handle<Access<K>> {
            Box::new(move |accesses| {
                self.install(constants);
                accesses.iter().fold(0, |checksum, it| fold(checksum, access(&mut *cache, it)))
            })
        };
        let alone = move |_| -> Play<Access<K>> { playing(self.start(constants)) };
        let shared = move |_, threads| {
            let first = self.start(constants);
            let others =
                Vec::from_iter((1..threads).map(|_| first.handle().expect("it is shared")));
            others.into_iter().chain([first]).map(playing).collect()
        };
        (Arc::new(alone), Arc::new(shared))
    }
}

/// Gives the length of the value that was found, or 0.
fn access(cache: &mut dyn Running, Access { kind, key, size }: &Access<impl AsRef<str>>) -> u64 {
    let (key, value) = (key.as_ref(), Stored { len: *size as usize, expiry: u64::MAX });
    let mut found = None;
    match kind {
        AccessKind::Read => found = cache.get_or_load(key, value),
        AccessKind::Look => found = cache.get(key),
        AccessKind::Write => cache.insert(key, value),
        AccessKind::Delete => cache.remove(key),
    }
    found.map_or(0, |it| it.len as u64)
}
