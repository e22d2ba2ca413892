//! Counts the live copies of each `Tracked`, to find leaks, double drops and use after drop.
//!
//! Each run of a script has a `Census`, which owns one table of `LiveCopies`. Each copy carries a `Ticket` that
//! names its table, so it is counted on whichever thread it is cloned or dropped.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Where one copy is recorded. No two copies in a table ever have the same serial.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    serial: u64,
    slot: u32,
    table: u16,
}

impl Ticket {
    /// `None` unless this thread is running a script.
    pub(crate) fn issue(number: u64) -> Option<Self> {
        CURRENT.get().and_then(|table| Some(open(table)?.enter(table, number)))
    }

    pub(crate) fn copy(self, number: u64) -> Option<Self> {
        Some(self.open()?.enter(self.table, number))
    }

    /// Records a drop. Returns whether this thread checks each use of the copy.
    pub(crate) fn note_drop(self, number: u64) -> bool {
        let Some(mut table) = self.open() else { return false };
        if table.is_alive(self) {
            table.slots[self.slot as usize] = None;
            table.free_slots.push(self.slot);
        } else {
            table.dropped_twice = Some(number);
        }
        WATCHED.get() == Some(self.table)
    }

    /// Records a use, if this thread checks each use, and returns whether it does. The lock slows a long
    /// script.
    pub(crate) fn note_use(self, number: u64) -> bool {
        let table = (WATCHED.get() == Some(self.table)).then(|| self.open());
        let Some(mut table) = table.flatten() else { return false };
        if !table.is_alive(self) {
            table.used_after_drop = Some(number);
        }
        true
    }

    /// `None` once its census has ended.
    fn open(self) -> Option<MutexGuard<'static, LiveCopies>> {
        open(self.table).filter(|table| table.is_taken && self.serial >= table.first_serial)
    }
}

struct LiveCopies {
    is_taken: bool,
    first_serial: u64,
    next_serial: u64,
    /// The serial and the number of each live copy.
    slots: Vec<Option<(u64, u64)>>,
    free_slots: Vec<u32>,
    dropped_twice: Option<u64>,
    used_after_drop: Option<u64>,
}

/// There are more tables than scripts that can run at once, counting those that hang.
static TABLES: [Mutex<LiveCopies>; 1024] = [const { Mutex::new(LiveCopies::blank(0)) }; 1024];

thread_local! {
    static CURRENT: Cell<Option<u16>> = const { Cell::new(None) };
    static WATCHED: Cell<Option<u16>> = const { Cell::new(None) };
}

fn open(table: u16) -> Option<MutexGuard<'static, LiveCopies>> {
    Some(TABLES.get(usize::from(table))?.lock().unwrap_or_else(PoisonError::into_inner))
}

impl LiveCopies {
    const fn blank(first_serial: u64) -> Self {
        Self {
            is_taken: false,
            first_serial,
            next_serial: first_serial,
            slots: Vec::new(),
            free_slots: Vec::new(),
            dropped_twice: None,
            used_after_drop: None,
        }
    }

    fn enter(&mut self, table: u16, number: u64) -> Ticket {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let serial = self.next_serial;
        self.next_serial += 1;
        self.slots[slot as usize] = Some((serial, number));
        Ticket { serial, slot, table }
    }

    fn is_alive(&self, Ticket { serial, slot, .. }: Ticket) -> bool {
        matches!(self.slots.get(slot as usize), Some(&Some((entered, _))) if entered == serial)
    }
}

/// Counts each `Tracked` that this thread makes from now on, and its clones.
pub(crate) struct Census(u16);

impl Census {
    /// If `closely`, it also checks each use of a `Tracked` on this thread.
    pub(crate) fn begin(closely: bool) -> Self {
        let take = |table: &u16| {
            open(*table).is_some_and(|mut it| !std::mem::replace(&mut it.is_taken, true))
        };
        let table =
            (0..TABLES.len() as u16).find(take).expect("fewer than 1,024 scripts run at once");
        CURRENT.set(Some(table));
        WATCHED.set(closely.then_some(table));
        Self(table)
    }

    /// Also counts each `Tracked` that the current thread creates.
    pub(crate) fn count_here(&self) {
        CURRENT.set(Some(self.0));
    }

    /// Stops counting the `Tracked` that this thread creates.
    pub(crate) fn close(&self) {
        CURRENT.set(None);
    }

    fn table(&self) -> MutexGuard<'static, LiveCopies> {
        open(self.0).expect("it was found")
    }

    pub(crate) fn has_counted(&self) -> bool {
        !self.table().slots.is_empty()
    }

    pub(crate) fn alive(&self) -> usize {
        let table = self.table();
        table.slots.len() - table.free_slots.len()
    }

    /// The number of the live copy that was made first.
    pub(crate) fn oldest(&self) -> Option<u64> {
        self.table().slots.iter().flatten().min().map(|&(_, number)| number)
    }

    pub(crate) fn dropped_twice(&self) -> Option<u64> {
        self.table().dropped_twice
    }

    pub(crate) fn used_after_drop(&self) -> Option<u64> {
        self.table().used_after_drop
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        self.close();
        let mut table = self.table();
        *table = LiveCopies::blank(table.next_serial);
    }
}
