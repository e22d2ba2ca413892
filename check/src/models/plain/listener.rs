//! What a cache's listener has yet to hear.

use std::collections::HashMap;

use crate::api::hashers::LabHasher;

/// A key and a value. Several entries may have had the same.
type Departure = (u64, u64);

#[derive(Default)]
pub(super) struct Listener {
    accounts: HashMap<Departure, Account, LabHasher>,
    /// Those that came to be owed since it was last asked.
    newly_owed: Vec<Departure>,
}

/// How many more times it must hear of a departure, and how many more besides it may.
#[derive(Default)]
struct Account {
    owed: u32,
    free: u32,
}

/// What explains a departure that was heard.
pub(super) enum Cause {
    Owed,
    /// An entry that was replaced, removed or declined, unless it was a later one with that value.
    Free,
    /// No entry that is known to have left.
    None {
        was_heard_before: bool,
    },
}

impl Listener {
    /// Notes that an entry has left.
    pub(super) fn expect(&mut self, departure: Departure, is_owed: bool) {
        let account = self.accounts.entry(departure).or_default();
        *if is_owed { &mut account.owed } else { &mut account.free } += 1;
        self.newly_owed.extend(is_owed.then_some(departure));
    }

    pub(super) fn hear(&mut self, departure: Departure) -> Cause {
        let was_heard_before = self.accounts.contains_key(&departure);
        match self.accounts.entry(departure).or_default() {
            Account { owed: owed @ 1.., .. } => {
                *owed -= 1;
                Cause::Owed
            }
            Account { free: free @ 1.., .. } => {
                *free -= 1;
                Cause::Free
            }
            _ => Cause::None { was_heard_before },
        }
    }

    /// To be asked once it has told all that it heard.
    pub(super) fn first_unheard(&mut self) -> Option<Departure> {
        self.newly_owed.drain(..).find(|departure| self.accounts[departure].owed > 0)
    }
}
