//! The hash index, which finds an entry's position from its hash.
//!
//! > Invariant: `addresses[i]` names the table slot that stores position `i`.
//!
//! To grow, the index builds a larger successor, one step at each change. Lookups use only the current table.

mod group;
mod table;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub(super) use self::group::FirstProbe;
pub(crate) use self::group::Hash32;
use self::table::{Address, Table};
use super::record::Position;
use super::stepped::{STEP, with_slack};
use crate::invariant::Checked;

#[derive(Default)]
pub(super) struct Index {
    pub(super) addresses: Vec<Address>,
    pub(super) table: Table,
    /// The index that is being built, which covers the first positions so far, and the number of
    /// entries it is for.
    successor: Option<Box<(Index, usize)>>,
}

impl Index {
    /// Starts to build a successor for `room` positions. `room` must be at least the current length.
    pub(super) fn set_room(&mut self, room: usize) {
        let addresses = Vec::with_capacity(with_slack(room));
        self.successor = Some(Box::new((Self { addresses, ..Self::default() }, room)));
        self.advance();
    }

    /// Finishes any growth immediately.
    pub(super) fn settle(&mut self) {
        while self.successor.is_some() {
            self.advance();
        }
    }

    #[cold]
    fn advance(&mut self) {
        let Some((next, room)) = self.successor.as_deref_mut() else { return };
        if next.table.lay_out(*room) {
            let to_come = &self.addresses[next.addresses.len()..];
            to_come.iter().take(STEP).for_each(|address| next.push(address.hash));
            if to_come.len() <= STEP {
                *self = core::mem::take(next);
            }
        }
    }

    /// Updates the successor after another entry has taken a position. An unfinished successor never
    /// includes the last position.
    #[cold]
    #[inline(never)]
    fn follow(&mut self, position: Position) {
        let Some((next, _)) = self.successor.as_deref_mut() else { return };
        if (position as usize) < next.addresses.len() {
            next.replace(position, self.addresses[position as usize].hash);
        }
        self.advance();
    }

    /// Adds the next position. Storage for it must already be allocated.
    #[inline]
    pub(super) fn push(&mut self, hash: Hash32) {
        self.addresses.push(self.table.store(hash, self.addresses.len() as Position));
        if self.successor.is_some() {
            self.advance();
        }
    }

    /// Gives a position to an entry of another hash.
    #[inline(always)]
    pub(super) fn replace(&mut self, position: Position, hash: Hash32) {
        let address = &mut self.addresses[position as usize];
        // The new hash is stored first, since the lookup just read its group and the old hash's group
        // may miss the CPU cache.
        let old = core::mem::replace(address, self.table.store(hash, position));
        self.table.free(old);
        if self.successor.is_some() {
            self.follow(position);
        }
    }

    /// Removes the entry at a position, and moves the last entry to that position.
    #[inline]
    pub(super) fn swap_remove(&mut self, position: Position) {
        self.table.free(self.addresses.swap_remove(position as usize));
        if let Some(&moved) = self.addresses.get(position as usize) {
            self.table.repoint(moved, position);
        }
        if self.successor.is_some() {
            self.follow(position);
        }
    }

    /// Removes all entries, and keeps the storage.
    pub(super) fn clear(&mut self) {
        self.settle();
        self.addresses.drain(..).for_each(|address| self.table.free(address));
    }

    pub(super) fn check_invariants(&self) -> Checked {
        self.table.check_invariants(&self.addresses)
    }
}

/// A clone allocates as much storage as its original.
impl Clone for Index {
    fn clone(&self) -> Self {
        let mut addresses = Vec::with_capacity(self.addresses.capacity());
        addresses.extend_from_slice(&self.addresses);
        Self { addresses, table: self.table.clone(), successor: self.successor.clone() }
    }
}
