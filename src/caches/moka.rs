//! The adapter and the module to paste for `sync::Cache` of the moka crate.

use grimoire_check::LabHasher;
use moka::sync::Cache;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "moka",
    about: "a published thread-safe crate, whose policy tracks how often each key is used",
    type_path: "moka::sync::Cache",
    is_for_bytes: false,
    package: "moka@0.12 --features sync",
};

adapter! {
    Moka: Cache<K, u64, LabHasher>, AnyWhenFull from 0, |cache, key, value, capacity|
    new => {
        let builder = Cache::builder().max_capacity(capacity as u64);
        let weigher = |_: &K, &value: &u64| W::weight(value).try_into().unwrap_or(u32::MAX);
        if W::IS_WEIGHTED { builder.weigher(weigher) } else { builder }.build_with_hasher(HASHER)
    };
    put => cache.insert(key, value);
    get => cache.get(key).as_ref();
    remove => cache.remove(key);
    len => cache.entry_count() as usize;
    settle => cache.run_pending_tasks();
}
shared!(Moka);

module! {
    alone => moka
    shared => moka
    constants =>
        /// moka is made to evict after this many inserts, since busy threads can outrun its own schedule. // if shared
        const BATCH: usize = 64; // if shared
    type => moka::sync::Cache<String, $Entry, RandomState>
    items =>
        fn weight($entry: &$Entry) -> u32 { // if bytes
            $size.try_into().unwrap_or(u32::MAX) // if bytes
        } // if bytes
    fields => inserts: AtomicUsize, // if shared
    new =>
        // moka evicts in batches, and between two batches it holds more than this capacity.
        let entries = moka::sync::Cache::builder()
            .max_capacity(CAPACITY as u64)
            .weigher(|_key, $entry| weight($entry)) // if bytes
            .build_with_hasher(hasher);
    values => inserts: AtomicUsize::new(0),
    again =>
        // moka would count a second missed `get` as a second request for the key.
        let is_held = self.entries.contains_key(key);
        let held = if is_held { self.get(key) } else { None };
    get => $entries.get(key)
    insert =>
        $entries.insert(key.to_owned(), $entry);
        if self.inserts.fetch_add(1, Ordering::Relaxed) % BATCH == BATCH - 1 { // if shared
            self.entries.run_pending_tasks(); // if shared
        } // if shared
    remove => $entries.invalidate(key);
}
