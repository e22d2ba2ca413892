//! `Tracked`: a key or value that detects leaks, double drops and use after drop.
//!
//! A `Tracked` owns no memory, so that dropping it twice does no harm and can be reported.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use crate::judge::census::Ticket;
use crate::judge::injection::{self, Callback};
use crate::judge::threads::pauses::pause_by_chance;

/// A `u64` that counts its live copies. Use it as your cache's key and value type, and the check finds keys and
/// values that leak, are dropped twice or are used after their drop. Some scripts also make a `Tracked` panic
/// while it is hashed, compared, cloned or dropped.
///
/// It hashes and compares as its number does, so a map with `Tracked` keys can be looked up with a `&u64`.
/// Create it inside the adapter's methods: a `Tracked` created on another thread, or outside a check, is not
/// counted.
pub struct Tracked {
    number: u64,
    ticket: Option<Ticket>,
}

/// Either [`Tracked`] or `u64`. Make your adapter generic over this trait, so that you can check it with
/// `Tracked` and time it with `u64`.
pub trait Number: Borrow<u64> + Clone + Debug + Hash + Ord + Send + Sync + 'static {
    /// Wraps a key or a value that the check passed to the adapter.
    fn new(number: u64) -> Self;

    /// The wrapped number.
    fn get(&self) -> u64 {
        *self.borrow()
    }
}

impl Number for u64 {
    fn new(number: u64) -> Self {
        number
    }
}

impl Number for Tracked {
    fn new(number: u64) -> Self {
        Self::new(number)
    }

    fn get(&self) -> u64 {
        self.get()
    }
}

impl Tracked {
    /// Wraps a number. The result counts as alive until it is dropped.
    pub fn new(number: u64) -> Self {
        Self { number, ticket: Ticket::issue(number) }
    }

    /// The wrapped number.
    pub fn get(&self) -> u64 {
        self.note_use();
        self.number
    }

    /// Tells whether the current script checks each use of this copy.
    fn note_use(&self) -> bool {
        self.ticket.is_some_and(|ticket| ticket.note_use(self.number))
    }

    /// The number, for a callback that the script may want to panic.
    fn number_in(&self, callback: Callback) -> &u64 {
        if self.note_use() {
            injection::enter(callback);
        }
        &self.number
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        pause_by_chance();
        let number = *self.number_in(Callback::Clone);
        Self { number, ticket: self.ticket.and_then(|ticket| ticket.copy(number)) }
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        pause_by_chance();
        // A value whose drop panics has been dropped all the same.
        if self.ticket.is_some_and(|ticket| ticket.note_drop(self.number)) {
            injection::enter(Callback::Drop);
        }
    }
}

/// A map that is looked up with a `&u64` compares through this.
impl Borrow<u64> for Tracked {
    fn borrow(&self) -> &u64 {
        self.number_in(Callback::Comparison)
    }
}

impl Hash for Tracked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        pause_by_chance();
        self.number_in(Callback::Hash).hash(state);
    }
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Tracked {}

impl PartialOrd for Tracked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Tracked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number_in(Callback::Comparison).cmp(&other.get())
    }
}

impl Debug for Tracked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tracked").field(&self.number).finish()
    }
}

#[test]
fn a_copy_is_counted_on_any_thread_and_only_in_its_own_census() {
    use crate::judge::census::Census;

    let earlier = (Census::begin(true), Tracked::new(1)).1;
    let census = Census::begin(true);
    let (kept, sent) = (Tracked::new(2), Tracked::new(3));
    let clone = std::thread::spawn(move || sent.clone()).join().unwrap();
    drop((earlier.clone(), earlier));
    assert_eq!((census.alive(), census.oldest(), census.dropped_twice()), (2, Some(2), None));

    // What `ptr::read` would make. Its slot has been reused by the time it is dropped.
    let bitwise_copy = Tracked { ..clone };
    drop(clone);
    let successor = Tracked::new(4);
    assert_eq!((census.used_after_drop(), bitwise_copy.get()), (None, 3));
    drop((bitwise_copy, kept));
    assert_eq!((census.alive(), census.oldest()), (1, Some(successor.get())));
    assert_eq!((census.dropped_twice(), census.used_after_drop()), (Some(3), Some(3)));
}
