//! The usage histories of the cached entries, and of the *ghosts*. A ghost is the remembered history of
//! a key that was evicted, removed or refused.

use super::history::History;
use crate::cache::index::Hash32;
use crate::cache::record::{Position, Records};
use crate::cache::stepped::SteppedVec;
use crate::invariant::{Checked, ensure};

/// How many entries there are for each set of ghosts.
const ENTRIES_PER_SET: usize = 2;

/// A set of four ghosts. The first three slots are a FIFO queue. The last slot is seldom replaced, so
/// it can observe long reuse intervals.
type Set = [History; 4];

#[derive(Clone, Default)]
pub(crate) struct Histories {
    pub(super) held: SteppedVec<History>,
    /// The number of sets follows the largest number of entries that the cache has held.
    pub(super) ghosts: SteppedVec<Set>,
}

fn sets_for(entries: usize) -> usize {
    entries.div_ceil(ENTRIES_PER_SET)
}

#[inline(always)]
fn tag(hash: Hash32) -> u16 {
    (hash.0 >> 16) as u16
}

impl Histories {
    /// Returns about the largest number of entries that the cache has held. Every entry and ghost set
    /// has a lower index.
    pub(super) fn span(&self) -> usize {
        ENTRIES_PER_SET * self.ghosts.len()
    }

    /// Uses linear hashing, in which a new set takes over keys from only one other set, so growth loses
    /// few ghosts.
    #[inline(always)]
    fn set_of(&mut self, hash: Hash32) -> Option<&mut Set> {
        let len = self.ghosts.len() as u32;
        let mask = u32::MAX >> (len | 1).leading_zeros();
        let at = core::hint::select_unpredictable(hash.0 & mask < len, mask, mask >> 1) & hash.0;
        self.ghosts.get_mut(at as usize)
    }

    /// Removes and returns a key's ghost.
    #[inline(always)]
    pub(super) fn take_ghost(&mut self, hash: Hash32) -> Option<History> {
        let set = self.set_of(hash)?;
        set.iter_mut().find(|it| it.extra == tag(hash) && it.uses > 0).map(core::mem::take)
    }

    /// Stores a history as a ghost, and returns the ghost that it displaced.
    #[inline(always)]
    pub(super) fn add_ghost(
        &mut self,
        hash: Hash32,
        history: History,
        is_kept_long: bool,
    ) -> Option<History> {
        let (set, ghost) = (self.set_of(hash)?, History { extra: tag(hash), ..history });
        if let Some(empty) = set.iter_mut().find(|it| it.uses == 0) {
            *empty = ghost;
            return None;
        }
        let [first, second, third, long] = *set;
        let (kept, gone) = if is_kept_long { (third, long) } else { (long, third) };
        *set = [ghost, first, second, kept];
        Some(gone)
    }
}

impl Records for Histories {
    type NewRecord = History;

    fn set_room(&mut self, room: usize) {
        self.held.set_room(room);
        self.ghosts.settle().truncate(sets_for(room));
        self.ghosts.set_room(sets_for(room));
    }

    fn settle(&mut self) {
        self.held.settle();
        self.ghosts.settle();
    }

    fn push(&mut self, history: History) {
        self.held.push(history);
        if self.ghosts.len() < sets_for(self.held.len()) {
            self.ghosts.push(Set::default());
        }
    }

    #[inline(always)]
    fn replace(&mut self, position: Position, history: History) {
        self.held[position as usize] = history;
    }

    #[inline]
    fn swap_remove(&mut self, position: Position) {
        self.held.swap_remove(position as usize);
    }

    fn clear(&mut self) {
        self.held.settle().clear();
        self.ghosts.settle().clear();
    }

    fn check_invariants(&self, len: usize) -> Checked {
        let has_history = self.held.len() == len && self.held.iter().all(|it| it.uses > 0);
        ensure(has_history, "each entry has a history")
    }
}
