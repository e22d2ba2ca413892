//! What a service asks of its cache.

use crate::player::fold;

#[derive(Clone, Copy)]
pub struct Access<K> {
    pub kind: AccessKind,
    pub key: K,
    /// It is stored as the value, and is 1 unless the capacity is in bytes.
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    /// It stores the key if that is missing, or is held at a smaller size.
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
