//! `LiveCache`: a running cache of any type, which answers the calls of a script.

use std::any::Any;
use std::sync::Arc;

use crate::script::{Answer, Call, Verb};

/// It accepts the calls of its model's table, beginning with `new`.
pub trait LiveCache: Any {
    fn answer(&mut self, call: &Call) -> Answer;

    /// `None` if it has no validator.
    fn invariants(&self) -> Option<Result<(), String>> {
        None
    }

    /// Another handle to the same cache, for another thread.
    fn handle(&self) -> Option<Box<dyn LiveCache + Send>> {
        None
    }
}

/// Wraps a cache, and declines one of its calls.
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
