//! Finds an entry's position from its hash.
//!
//! > Position `i` is stored in the table at address `i`.
//!
//! To grow, it builds a successor, a step at each change. Lookups know nothing of that.

mod group;
mod table;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub(super) use self::group::Glance;
pub(crate) use self::group::Hash32;
use self::table::{Address, Table};
use super::record::Position;
use super::stepped::{STEP, with_slack};
use crate::invariant::Checked;

#[derive(Default)]
pub(super) struct Index {
    pub(super) addresses: Vec<Address>,
    pub(super) table: Table,
    /// An index of the first positions, and the room that it is for.
    successor: Option<Box<(Index, usize)>>,
}

impl Index {
    /// Begins a successor for `room` positions, no fewer than there are.
    pub(super) fn set_room(&mut self, room: usize) {
        let addresses = Vec::with_capacity(with_slack(room));
        self.successor = Some(Box::new((Self { addresses, ..Self::default() }, room)));
        self.advance();
    }

    /// Ends any growth at once.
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

    /// Tells the successor that a position has another entry. The successor never has the last position.
    #[cold]
    #[inline(never)]
    fn follow(&mut self, position: Position) {
        let Some((next, _)) = self.successor.as_deref_mut() else { return };
        if (position as usize) < next.addresses.len() {
            next.replace(position, self.addresses[position as usize].hash);
        }
        self.advance();
    }

    /// Adds the next position. There must be room.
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
        // The new one first: its group was just read, and need not wait for the old one's.
        let old = core::mem::replace(address, self.table.store(hash, position));
        self.table.free(old);
        if self.successor.is_some() {
            self.follow(position);
        }
    }

    /// Takes a position out, and moves the last one's entry to it.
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

    /// It keeps its room.
    pub(super) fn clear(&mut self) {
        self.settle();
        self.addresses.drain(..).for_each(|address| self.table.free(address));
    }

    pub(super) fn check_invariants(&self) -> Checked {
        self.table.check_invariants(&self.addresses)
    }
}

/// A clone has its original's room.
impl Clone for Index {
    fn clone(&self) -> Self {
        let mut addresses = Vec::with_capacity(self.addresses.capacity());
        addresses.extend_from_slice(&self.addresses);
        Self { addresses, table: self.table.clone(), successor: self.successor.clone() }
    }
}
