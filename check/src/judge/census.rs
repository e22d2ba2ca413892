//! Counts the live copies of each `Tracked`.
//!
//! A copy's ticket names the census of the script that made it, wherever it is cloned or dropped.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One copy's line in a book. No two copies in a book ever have one serial.
#[derive(Clone, Copy)]
pub(crate) struct Ticket {
    serial: u64,
    line: u32,
    book: u16,
}

impl Ticket {
    /// `None` unless this thread plays a script.
    pub(crate) fn issue(number: u64) -> Option<Self> {
        CURRENT.get().and_then(|book| Some(open(book)?.enter(book, number)))
    }

    pub(crate) fn copy(self, number: u64) -> Option<Self> {
        Some(self.open()?.enter(self.book, number))
    }

    /// For a drop. It tells whether this thread watches the copy closely.
    pub(crate) fn strike(self, number: u64) -> bool {
        let Some(mut book) = self.open() else { return false };
        if book.is_alive(self) {
            book.lines[self.line as usize] = None;
            book.free_lines.push(self.line);
        } else {
            book.dropped_twice = Some(number);
        }
        WATCHED.get() == Some(self.book)
    }

    /// It tells the same, and does nothing unless that is so: a lock for each use slows a long script.
    pub(crate) fn note_use(self, number: u64) -> bool {
        let book = (WATCHED.get() == Some(self.book)).then(|| self.open());
        let Some(mut book) = book.flatten() else { return false };
        if !book.is_alive(self) {
            book.used_after_drop = Some(number);
        }
        true
    }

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
    used_after_drop: Option<u64>,
}

/// More than there are scripts at play at once, counting those that hang.
static BOOKS: [Mutex<Book>; 1024] = [const { Mutex::new(Book::blank(0)) }; 1024];

thread_local! {
    static CURRENT: Cell<Option<u16>> = const { Cell::new(None) };
    static WATCHED: Cell<Option<u16>> = const { Cell::new(None) };
}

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
            used_after_drop: None,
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

    fn is_alive(&self, Ticket { serial, line, .. }: Ticket) -> bool {
        matches!(self.lines.get(line as usize), Some(&Some((entered, _))) if entered == serial)
    }
}

/// Counts each `Tracked` that this thread makes from now on, and its clones.
pub(crate) struct Census(u16);

impl Census {
    /// If `closely`, it also notes each use of one on this thread.
    pub(crate) fn begin(closely: bool) -> Self {
        let take = |book: &u16| {
            open(*book).is_some_and(|mut it| !std::mem::replace(&mut it.is_taken, true))
        };
        let book = (0..BOOKS.len() as u16).find(take).expect("fewer scripts are at play");
        CURRENT.set(Some(book));
        WATCHED.set(closely.then_some(book));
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

    pub(crate) fn used_after_drop(&self) -> Option<u64> {
        self.book().used_after_drop
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        self.close();
        let mut book = self.book();
        *book = Book::blank(book.next_serial);
    }
}
