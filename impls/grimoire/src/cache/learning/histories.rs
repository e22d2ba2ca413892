//! The histories of the entries, and the *ghosts*: those of some keys that have left.

use super::history::History;
use crate::cache::index::Hash32;
use crate::cache::record::{Position, Records};
use crate::cache::stepped::Stepped;
use crate::invariant::{Checked, ensure};

/// How many entries there are for each set of ghosts.
const ENTRIES_A_SET: usize = 2;

/// The first three places turn over in order. The last is seldom replaced, so it sees long gaps.
type Set = [History; 4];

#[derive(Clone, Default)]
pub(crate) struct Histories {
    pub(super) held: Stepped<History>,
    /// It has sets for the most entries that were held.
    pub(super) ghosts: Stepped<Set>,
}

fn sets_for(entries: usize) -> usize {
    entries.div_ceil(ENTRIES_A_SET)
}

#[inline(always)]
fn tag(hash: Hash32) -> u16 {
    (hash.0 >> 16) as u16
}

impl Histories {
    /// About the most entries that were held. No entry or set of ghosts is past it.
    pub(super) fn span(&self) -> usize {
        ENTRIES_A_SET * self.ghosts.len()
    }

    /// By linear hashing: a new set takes keys from one other set only, so growth loses few ghosts.
    #[inline(always)]
    fn set_of(&mut self, hash: Hash32) -> Option<&mut Set> {
        let len = self.ghosts.len() as u32;
        let mask = u32::MAX >> (len | 1).leading_zeros();
        let at = core::hint::select_unpredictable(hash.0 & mask < len, mask, mask >> 1) & hash.0;
        self.ghosts.get_mut(at as usize)
    }

    /// Takes out the ghost of a key.
    #[inline(always)]
    pub(super) fn recall(&mut self, hash: Hash32) -> Option<History> {
        let set = self.set_of(hash)?;
        set.iter_mut().find(|it| it.extra == tag(hash) && it.uses > 0).map(core::mem::take)
    }

    /// Keeps a history as a ghost, and returns the ghost that made way for it.
    #[inline(always)]
    pub(super) fn bury(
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
    type Claim = History;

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
