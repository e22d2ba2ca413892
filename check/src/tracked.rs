//! Numbers that are counted while they live.
//!
//! A `Tracked` owns no memory, so that dropping it twice does no harm and can be reported. It names
//! the census of the script that made it, wherever it is cloned or dropped.

use std::borrow::Borrow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::moment::pause_by_chance;

/// A number that counts its live copies. Store it as your cache's keys and values, and the check
/// finds those that leak or are dropped twice.
///
/// It hashes and compares as its number does, and a map of them can be asked for a `&u64`. Make it
/// in the adapter's call: one that is made on another thread, or outside a check, is not counted.
pub struct Tracked {
    number: u64,
    ticket: Option<Ticket>,
}

/// [`Tracked`] or `u64`. An adapter that is generic over this is checked with the first, and raced
/// with the second.
pub trait Number: Borrow<u64> + Clone + Debug + Hash + Ord + Send + Sync + 'static {
    /// From a key or a value of a script.
    fn new(number: u64) -> Self;

    /// The number that it was made from.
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
}

impl Tracked {
    /// It counts as alive until it is dropped.
    pub fn new(number: u64) -> Self {
        let ticket = CURRENT.get().and_then(|book| Some(open(book)?.enter(book, number)));
        Self { number, ticket }
    }

    /// The number that it was made from.
    pub fn get(&self) -> u64 {
        self.number
    }
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        pause_by_chance();
        let ticket = self.ticket.and_then(|it| Some(it.open()?.enter(it.book, self.number)));
        Self { number: self.number, ticket }
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        pause_by_chance();
        if let Some(ticket) = self.ticket
            && let Some(mut book) = ticket.open()
        {
            book.strike(ticket, self.number);
        }
    }
}

impl Borrow<u64> for Tracked {
    fn borrow(&self) -> &u64 {
        &self.number
    }
}

impl Hash for Tracked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        pause_by_chance();
        self.number.hash(state);
    }
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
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
        self.number.cmp(&other.number)
    }
}

impl Debug for Tracked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tracked").field(&self.number).finish()
    }
}

/// One copy's line in a book. No two copies in a book ever have one serial.
#[derive(Clone, Copy)]
struct Ticket {
    serial: u64,
    line: u32,
    book: u16,
}

impl Ticket {
    /// `None` once its census has ended.
    fn open(self) -> Option<MutexGuard<'static, Book>> {
        open(self.book).filter(|book| book.is_taken && self.serial >= book.first_serial)
    }
}

struct Book {
    is_taken: bool,
    first_serial: u64,
    next_serial: u64,
    /// The serial and the number of each live copy.
    lines: Vec<Option<(u64, u64)>>,
    free_lines: Vec<u32>,
    dropped_twice: Option<u64>,
}

/// More than there are scripts at play at once, counting those that hang.
static BOOKS: [Mutex<Book>; 1024] = [const { Mutex::new(Book::blank(0)) }; 1024];

thread_local!(static CURRENT: Cell<Option<u16>> = const { Cell::new(None) });

fn open(book: u16) -> Option<MutexGuard<'static, Book>> {
    Some(BOOKS.get(usize::from(book))?.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Book {
    const fn blank(first_serial: u64) -> Self {
        Self {
            is_taken: false,
            first_serial,
            next_serial: first_serial,
            lines: Vec::new(),
            free_lines: Vec::new(),
            dropped_twice: None,
        }
    }

    fn enter(&mut self, book: u16, number: u64) -> Ticket {
        let line = self.free_lines.pop().unwrap_or_else(|| {
            self.lines.push(None);
            self.lines.len() as u32 - 1
        });
        let serial = self.next_serial;
        self.next_serial += 1;
        self.lines[line as usize] = Some((serial, number));
        Ticket { serial, line, book }
    }

    fn strike(&mut self, ticket: Ticket, number: u64) {
        let line = self.lines.get_mut(ticket.line as usize);
        match line.and_then(|line| line.take_if(|(serial, _)| *serial == ticket.serial)) {
            Some(_) => self.free_lines.push(ticket.line),
            None => self.dropped_twice = Some(number),
        }
    }
}

/// Counts each `Tracked` that this thread makes from now on, and its clones.
pub(crate) struct Census(u16);

impl Census {
    pub(crate) fn begin() -> Self {
        let take = |book: &u16| {
            open(*book).is_some_and(|mut it| !std::mem::replace(&mut it.is_taken, true))
        };
        let book = (0..BOOKS.len() as u16).find(take).expect("fewer scripts are at play");
        CURRENT.set(Some(book));
        Self(book)
    }

    /// Counts what this thread makes too.
    pub(crate) fn count_here(&self) {
        CURRENT.set(Some(self.0));
    }

    /// What this thread makes afterwards is not counted.
    pub(crate) fn close(&self) {
        CURRENT.set(None);
    }

    fn book(&self) -> MutexGuard<'static, Book> {
        open(self.0).expect("it was found")
    }

    pub(crate) fn has_counted(&self) -> bool {
        !self.book().lines.is_empty()
    }

    pub(crate) fn alive(&self) -> usize {
        let book = self.book();
        book.lines.len() - book.free_lines.len()
    }

    /// The number of the live copy that was made first.
    pub(crate) fn oldest(&self) -> Option<u64> {
        self.book().lines.iter().flatten().min().map(|&(_, number)| number)
    }

    pub(crate) fn dropped_twice(&self) -> Option<u64> {
        self.book().dropped_twice
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        self.close();
        let mut book = self.book();
        *book = Book::blank(book.next_serial);
    }
}

#[test]
fn a_copy_is_counted_on_any_thread_and_only_in_its_own_census() {
    let earlier = (Census::begin(), Tracked::new(1)).1;
    let census = Census::begin();
    let (kept, sent) = (Tracked::new(2), Tracked::new(3));
    let clone = std::thread::spawn(move || sent.clone()).join().unwrap();
    drop((earlier.clone(), earlier));
    assert_eq!((census.alive(), census.oldest(), census.dropped_twice()), (2, Some(2), None));

    // What `ptr::read` would make. Its line is in use again when it is dropped.
    let bitwise_copy = Tracked { ..clone };
    drop(clone);
    let successor = Tracked::new(4);
    drop((bitwise_copy, kept));
    assert_eq!((census.alive(), census.oldest()), (1, Some(successor.get())));
    assert_eq!(census.dropped_twice(), Some(3));
}
