//! A live cache, with its type erased.

use std::any::Any;
use std::sync::Arc;

use crate::script::{Answer, Call, Verb};

/// It takes the calls of its model's table, beginning with `new`.
pub trait Player: Any {
    fn answer(&mut self, call: &Call) -> Answer;
}

/// A player that does not offer one call.
pub(crate) struct Without(pub(crate) &'static Verb, pub(crate) Box<dyn Player>);

impl Player for Without {
    fn answer(&mut self, call: &Call) -> Answer {
        if call.verb == self.0 { Answer::NotOffered } else { self.1.answer(call) }
    }
}

pub type Start = Arc<dyn Fn() -> Box<dyn Player> + Send + Sync>;

/// Plays a batch, and returns a checksum of the answers. The type is erased around the whole loop, so
/// that timing it measures the cache alone.
pub type Play<T> = Box<dyn FnMut(&[T]) -> u64>;

/// Makes a cache of a capacity, to be timed on items of type `T`.
pub type StartPlay<T> = Arc<dyn Fn(usize) -> Play<T> + Send + Sync>;

pub fn start_play<T, P: FnMut(&[T]) -> u64 + 'static>(
    start: impl Fn(usize) -> P + Send + Sync + 'static,
) -> StartPlay<T> {
    Arc::new(move |capacity| Box::new(start(capacity)))
}

/// Adds an answer to a checksum. The order of answers matters.
#[inline(always)]
pub fn fold(checksum: u64, answer: u64) -> u64 {
    checksum.wrapping_mul(5).wrapping_add(answer)
}
