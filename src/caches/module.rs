//! The modules to paste: as text for a user, and as code that the lab runs. `build/modules.rs` writes both.

use std::time::Duration;

use compact_str::CompactString;
use grimoire_check::internals::{Access, AccessKind, Handle, fold};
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
    /// What the lab's box around it takes of the heap.
    pub boxed_size: usize,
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
    (alone) => { running!(Cache, Cache::new(), 0); };
    (shared) => {
        running!(Arc<Cache>, Arc::new(Cache::new()), size_of::<[usize; 3]>(), fn handle(&self) -> Option<Box<dyn Running + Send>> {
            Some(Box::new(Arc::clone(self)))
        });
    };
    ($type:ty, $new:expr, $more:expr $(, $handle:item)?) => {
        pub const BOXED_SIZE: usize = size_of::<Cache>() + $more;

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

/// A module with its constants.
#[derive(Clone, Copy)]
pub struct Filled {
    pub module: &'static Module,
    pub constants: Constants,
}

impl Filled {
    pub fn start(self) -> Box<dyn Running + Send> {
        self.install();
        (self.module.new)()
    }

    /// Under a budget, a value that is larger than all of it is never stored.
    fn install(self) {
        let budget = self.module.in_bytes.then_some(self.constants.capacity);
        let max_size = self.constants.max_size.into_iter().chain(budget).min();
        Constants { max_size, ..self.constants }.install();
    }

    /// `cache.rs`. The `package` is as `cargo add` takes it.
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

    /// A handle for each thread, to be timed. Nothing expires meanwhile.
    pub fn handles(mut self, threads: usize) -> Vec<Handle<Access<CompactString>>> {
        self.constants.ttl = Duration::from_secs(86_400);
        let playing = |mut cache: Box<dyn Running + Send>| -> Handle<_> {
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
fn access(cache: &mut dyn Running, Access { kind, key, size }: &Access<CompactString>) -> u64 {
    let (value, mut found) = (Stored { len: *size as usize, expiry: u64::MAX }, None);
    match kind {
        AccessKind::Read => found = cache.get_or_load(key, value),
        AccessKind::Look => found = cache.get(key),
        AccessKind::Write => cache.insert(key, value),
        AccessKind::Delete => cache.remove(key),
    }
    found.map_or(0, |it| it.len as u64)
}
