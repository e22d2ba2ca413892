//! The hashlink crate, whose calls are the same in every version here.

use grimoire_check::{NotOffered, PlainCache, Policy};

use crate::adapter::adapter;

adapter! {
    Hashlink: hashlink::LruCache<u64, u64>, Lru from 0, |cache, key, value, capacity|
    new => hashlink::LruCache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains_key(&key);
    pop_oldest => cache.remove_lru();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.iter().map(|(&key, _)| key);
    duplicate => cache.clone();
}
