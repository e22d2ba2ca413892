//! Links each request to the previous and next request for its key, so that a pass needs no key table.

use std::thread;

/// The `next` of a request whose key is never requested again.
pub(super) const NEVER: u32 = u32::MAX;

pub(super) struct Links {
    /// For each request, the index of the next request for its key.
    pub(super) next: Vec<u32>,
    /// For each request, 1 plus the index of the previous request for its key, or 0 if there is none.
    pub(super) since: Vec<u32>,
}

impl Links {
    pub(super) fn of(keys: &[u32], distinct: usize) -> Self {
        let (mut next, mut since) = (vec![0; keys.len()], vec![0; keys.len()]);
        thread::scope(|scope| {
            scope.spawn(|| {
                let mut upcoming = vec![NEVER; distinct];
                for (now, &key) in keys.iter().enumerate().rev() {
                    next[now] = std::mem::replace(&mut upcoming[key as usize], now as u32);
                }
            });
            let mut latest = vec![0; distinct];
            for (now, &key) in keys.iter().enumerate() {
                since[now] = std::mem::replace(&mut latest[key as usize], now as u32 + 1);
            }
        });
        Self { next, since }
    }
}
