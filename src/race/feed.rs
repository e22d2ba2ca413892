//! The sources of the calls or requests on which entrants are timed.

use std::sync::Arc;

/// An endless supply of work.
pub trait Feed<T>: Send {
    fn next_batch(&mut self, steps: usize) -> Vec<T>;

    /// Whether an item's time counts as that of a call.
    fn is_call(&self, _: &T) -> bool {
        true
    }
}

/// A feed of the same items again and again.
pub struct Cycle<T> {
    items: Arc<[T]>,
    played: usize,
}

impl<T> Cycle<T> {
    pub fn new(items: &Arc<[T]>) -> Self {
        Self { items: Arc::clone(items), played: 0 }
    }
}

impl<T: Clone + Send + Sync> Feed<T> for Cycle<T> {
    fn next_batch(&mut self, steps: usize) -> Vec<T> {
        self.played += steps;
        (self.played - steps..self.played)
            .map(|at| self.items[at % self.items.len()].clone())
            .collect()
    }
}
