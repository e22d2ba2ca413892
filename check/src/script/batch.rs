//! Runs batches of accesses on a cache, for benchmarks.

use std::sync::Arc;

/// What a service asks of its cache.
#[derive(Clone, Copy)]
pub struct Access<K> {
    pub kind: AccessKind,
    pub key: K,
    /// It is stored as the value, and is 1 unless the capacity is in bytes.
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    /// A lookup that inserts the key if it is missing, or is cached with a smaller size.
    Read,
    /// A read that stores nothing.
    Look,
    Write,
    Delete,
}

impl<K> Access<K> {
    pub fn read(key: K) -> Self {
        Self { kind: AccessKind::Read, key, size: 1 }
    }
}

/// Makes the accesses on any cache, and returns a checksum of the values found.
#[inline(always)]
pub fn serve<C, K: Clone>(
    cache: &mut C,
    accesses: &[Access<K>],
    get: impl Fn(&mut C, &K) -> Option<u64>,
    put: impl Fn(&mut C, K, u64),
    remove: impl Fn(&mut C, &K),
) -> u64 {
    accesses.iter().fold(0, |checksum, Access { kind, key, size }| {
        let is_lookup = matches!(kind, AccessKind::Read | AccessKind::Look);
        let found = if is_lookup { get(cache, key).filter(|held| held >= size) } else { None };
        match kind {
            _ if found.is_some() => {}
            AccessKind::Look => {}
            AccessKind::Read | AccessKind::Write if *size > 0 => put(cache, key.clone(), *size),
            _ => remove(cache, key),
        }
        fold(checksum, found.unwrap_or(0))
    })
}

/// Runs a batch, and returns a checksum of the answers. The type is erased around the whole loop, so that
/// timing it measures the cache alone. An empty batch makes a plain cache settle.
pub type Play<T> = Box<dyn FnMut(&[T]) -> u64>;

/// Makes a cache of a capacity, to be timed on items of type `T`.
pub type StartPlay<T> = Arc<dyn Fn(usize) -> Play<T> + Send + Sync>;

pub fn start_play<T, P: FnMut(&[T]) -> u64 + 'static>(
    start: impl Fn(usize) -> P + Send + Sync + 'static,
) -> StartPlay<T> {
    Arc::new(move |capacity| Box::new(start(capacity)))
}

/// As `Play`, on a cache that other threads share.
pub type Handle<T> = Box<dyn FnMut(&[T]) -> u64 + Send>;

/// Makes a cache of a capacity, and a handle for each of so many threads.
pub type StartHandles<T> = Arc<dyn Fn(usize, usize) -> Vec<Handle<T>> + Send + Sync>;

pub fn start_handles<T, C: Send + 'static>(
    new: fn(usize) -> C,
    handle: fn(&C) -> C,
    play: impl Fn(&mut C, &[T]) -> u64 + Copy + Send + Sync + 'static,
) -> StartHandles<T> {
    Arc::new(move |capacity, threads| {
        let mut caches = vec![new(capacity)];
        (1..threads).for_each(|_| caches.push(handle(&caches[0])));
        let playing = |mut cache| -> Handle<T> { Box::new(move |items| play(&mut cache, items)) };
        caches.into_iter().map(playing).collect()
    })
}

/// Adds an answer to a checksum. The order of answers matters.
#[inline(always)]
pub fn fold(checksum: u64, answer: u64) -> u64 {
    checksum.wrapping_mul(5).wrapping_add(answer)
}
