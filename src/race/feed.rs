//! The sources of the calls or requests on which entrants are timed.

use std::rc::Rc;

/// An endless supply of work.
pub trait Feed<T> {
    fn next_batch(&mut self, steps: usize) -> Vec<T>;

    /// Whether an item's time counts as that of a call.
    fn is_call(&self, _: &T) -> bool {
        true
    }
}

/// A feed of the same items again and again.
pub struct Cycle<T> {
    items: Rc<[T]>,
    played: usize,
}

impl<T> Cycle<T> {
    pub fn new(items: &Rc<[T]>) -> Self {
        Self { items: Rc::clone(items), played: 0 }
    }
}

impl<T: Clone> Feed<T> for Cycle<T> {
    fn next_batch(&mut self, steps: usize) -> Vec<T> {
        self.played += steps;
        (self.played - steps..self.played)
            .map(|at| self.items[at % self.items.len()].clone())
            .collect()
    }
}
