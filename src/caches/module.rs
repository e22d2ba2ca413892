//! The cache modules that `pick` offers, each both as text for the user to paste and as compiled code that
//! the lab measures. `build/modules.rs` generates both.

use std::time::Duration;

use compact_str::CompactString;
use grimoire_check::internals::{Access, AccessKind, Handle, fold};
use grimoire_common::words::count;

use super::stand_ins::{Constants, Value, ValueInfo, capacity, max_size, now, shards, ttl};

/// One form of a built-in cache: sized in entries or bytes, with or without a TTL, and shared or not.
pub struct Module {
    pub cache: &'static str,
    pub in_bytes: bool,
    pub expires: bool,
    pub is_shared: bool,
    /// The module's text, with placeholders for its constants.
    source: &'static str,
    /// The same, with a limit on the size of a value.
    limited_source: &'static str,
    /// The heap bytes of the box in which the lab keeps the cache. They are not counted as the cache's
    /// memory.
    pub boxed_size: usize,
    new: fn() -> Box<dyn ModuleCache + Send>,
}

/// The methods of a compiled module. A lookup returns the size and expiry of the value that it finds.
pub trait ModuleCache {
    fn get(&mut self, key: &str) -> Option<ValueInfo>;

    fn insert(&mut self, key: &str, value: ValueInfo);

    fn remove(&mut self, key: &str);

    /// Returns `None` on a miss, after inserting `value`.
    fn get_or_load(&mut self, key: &str, value: ValueInfo) -> Option<ValueInfo> {
        let found = self.get(key);
        if found.is_none() {
            self.insert(key, value);
        }
        found
    }

    /// A handle to the same cache for another thread, if the cache can be shared.
    fn handle(&self) -> Option<Box<dyn ModuleCache + Send>> {
        None
    }
}

macro_rules! running {
    (alone) => { running!(Cache, Cache::new(), 0); };
    (shared) => {
        running!(Arc<Cache>, Arc::new(Cache::new()), size_of::<[usize; 3]>(), fn handle(&self) -> Option<Box<dyn ModuleCache + Send>> {
            Some(Box::new(Arc::clone(self)))
        });
    };
    ($type:ty, $new:expr, $more:expr $(, $handle:item)?) => {
        pub const BOXED_SIZE: usize = size_of::<Cache>() + $more;

        pub fn start() -> Box<dyn ModuleCache + Send> {
            Box::new($new)
        }

        impl ModuleCache for $type {
            fn get(&mut self, key: &str) -> Option<ValueInfo> {
                Cache::get(self, key).map(Value::stored)
            }

            fn insert(&mut self, key: &str, value: ValueInfo) {
                Cache::insert(self, key, Value::new(value));
            }

            fn remove(&mut self, key: &str) {
                Cache::remove(self, key);
            }

            fn get_or_load(&mut self, key: &str, value: ValueInfo) -> Option<ValueInfo> {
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

#[allow(unused_imports, reason = "the lab's copy does not keep its values in `Arc`s")]
mod written {
    use crate::caches::module::*;

    include!(concat!(env!("OUT_DIR"), "/modules.rs"));
}

/// A module with its constants.
#[derive(Clone, Copy)]
pub struct ConfiguredModule {
    pub module: &'static Module,
    pub constants: Constants,
}

impl ConfiguredModule {
    pub fn start(self) -> Box<dyn ModuleCache + Send> {
        self.install();
        (self.module.new)()
    }

    /// Sets the constants for this thread. A value that is larger than a whole budget in bytes is never
    /// stored.
    fn install(self) {
        let budget = self.module.in_bytes.then_some(self.constants.capacity);
        let max_size = self.constants.max_size.into_iter().chain(budget).min();
        Constants { max_size, ..self.constants }.install();
    }

    /// The text of `cache.rs`. `package` holds the arguments for `cargo add`.
    pub fn text(self, package: &str) -> String {
        let Self { module, constants: Constants { capacity, max_size, ttl, shards } } = self;
        let literal = |number: u128| count(number).replace(',', "_");
        let max_size = max_size.filter(|&it| !module.in_bytes || it < capacity);
        let source = if max_size.is_some() { module.limited_source } else { module.source };
        let max_size = max_size.map_or("CAPACITY".to_owned(), |it| literal(it as u128));
        let ttl = match ttl.subsec_micros() {
            0 => format!("from_secs({})", literal(ttl.as_secs().into())),
            _ if ttl.as_micros() % 1000 == 0 => {
                format!("from_millis({})", literal(ttl.as_millis()))
            }
            _ => format!("from_micros({})", literal(ttl.as_micros())),
        };
        (format!("// cargo add {package}\n\n") + source)
            .replace("{capacity}", &literal(capacity as u128))
            .replace("{max_size}", &max_size)
            .replace("{ttl}", &format!("Duration::{ttl}"))
            .replace("{shards}", &shards.to_string())
    }

    /// A handle to one cache for each thread of a benchmark. The TTL is so long that nothing expires.
    pub fn handles(mut self, threads: usize) -> Vec<Handle<Access<CompactString>>> {
        self.constants.ttl = Duration::from_secs(86_400);
        let playing = |mut cache: Box<dyn ModuleCache + Send>| -> Handle<_> {
            Box::new(move |accesses| {
                self.install();
                accesses.iter().fold(0, |checksum, it| fold(checksum, access(&mut *cache, it)))
            })
        };
        let first = self.start();
        let others = Vec::from_iter((1..threads).map(|_| first.handle().expect("it is shared")));
        others.into_iter().chain([first]).map(playing).collect()
    }
}

/// Gives the length of the value that was found, or 0.
fn access(cache: &mut dyn ModuleCache, Access { kind, key, size }: &Access<CompactString>) -> u64 {
    let (value, mut found) = (ValueInfo { len: *size as usize, expiry: u64::MAX }, None);
    match kind {
        AccessKind::Read => found = cache.get_or_load(key, value),
        AccessKind::Look => found = cache.get(key),
        AccessKind::Write => cache.insert(key, value),
        AccessKind::Delete => cache.remove(key),
    }
    found.map_or(0, |it| it.len as u64)
}
