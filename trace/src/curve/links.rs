//! The requests for each key, linked in time. With them, a pass needs no table of keys.

use std::thread;

/// For a key that does not come again.
pub(super) const NEVER: u32 = u32::MAX;

pub(super) struct Links {
    /// For each request, the time of the next one for its key.
    pub(super) next: Vec<u32>,
    /// For each request, the time just after the one before it for its key, or 0 for its first.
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
