//! Finds an entry's position from its hash.
//!
//! > Position `i` is stored in the table at address `i`.

mod group;
mod table;

use alloc::vec::Vec;

pub(super) use self::group::Glance;
pub(crate) use self::group::Hash32;
use self::table::{Address, Table};
use super::record::Position;
use crate::invariant::Checked;

/// Gives a vector storage for just `room` elements.
pub(super) fn fit<T>(vector: &mut Vec<T>, room: usize) {
    vector.shrink_to(room);
    vector.reserve_exact(room - vector.len());
}

#[derive(Clone, Default)]
pub(super) struct Index {
    pub(super) addresses: Vec<Address>,
    pub(super) table: Table,
}

impl Index {
    /// Makes the storage fit `room` positions, no fewer than there are.
    pub(super) fn set_room(&mut self, room: usize) {
        fit(&mut self.addresses, room);
        self.table = Table::with_room(room);
        for (position, address) in (0..).zip(&mut self.addresses) {
            *address = self.table.store(address.hash, position);
        }
    }

    /// Adds the next position. There must be room.
    #[inline]
    pub(super) fn push(&mut self, hash: Hash32) {
        self.addresses.push(self.table.store(hash, self.addresses.len() as Position));
    }

    /// Gives a position to an entry of another hash.
    #[inline(always)]
    pub(super) fn replace(&mut self, position: Position, hash: Hash32) {
        let address = &mut self.addresses[position as usize];
        // The new one first: its group was just read, and need not wait for the old one's.
        let old = core::mem::replace(address, self.table.store(hash, position));
        self.table.free(old);
    }

    /// Takes a position out, and moves the last one's entry to it.
    #[inline]
    pub(super) fn swap_remove(&mut self, position: Position) {
        self.table.free(self.addresses.swap_remove(position as usize));
        if let Some(&moved) = self.addresses.get(position as usize) {
            self.table.repoint(moved, position);
        }
    }

    pub(super) fn check_invariants(&self) -> Checked {
        self.table.check_invariants(&self.addresses)
    }
}
