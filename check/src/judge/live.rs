//! A live cache, with its type erased.

use std::any::Any;
use std::sync::Arc;

use crate::script::{Answer, Call, Verb};

/// It takes the calls of its model's table, beginning with `new`.
pub trait LiveCache: Any {
    fn answer(&mut self, call: &Call) -> Answer;

    /// `None` if it has no validator.
    fn invariants(&self) -> Option<Result<(), String>> {
        None
    }

    /// The same cache, for another thread.
    fn handle(&self) -> Option<Box<dyn LiveCache + Send>> {
        None
    }
}

/// A cache that does not offer one call.
pub(crate) struct Without<P: ?Sized>(pub(crate) &'static Verb, pub(crate) Box<P>);

impl<P: LiveCache + ?Sized> LiveCache for Without<P> {
    fn answer(&mut self, call: &Call) -> Answer {
        if call.verb == self.0 { Answer::NotOffered } else { self.1.answer(call) }
    }

    fn invariants(&self) -> Option<Result<(), String>> {
        self.1.invariants()
    }

    fn handle(&self) -> Option<Box<dyn LiveCache + Send>> {
        Some(Box::new(Without(self.0, self.1.handle()?)))
    }
}

pub type Start = Arc<dyn Fn() -> Box<dyn LiveCache> + Send + Sync>;
