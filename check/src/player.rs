//! A live cache, with its type erased.

use std::any::Any;
use std::sync::Arc;

use crate::script::{Answer, Call, Verb};

/// It takes the calls of its model's table, beginning with `new`.
pub trait Player: Any {
    fn answer(&mut self, call: &Call) -> Answer;

    /// The same cache, for another thread.
    fn handle(&self) -> Option<Box<dyn Player + Send>> {
        None
    }
}

/// A player that does not offer one call.
pub(crate) struct Without<P: ?Sized>(pub(crate) &'static Verb, pub(crate) Box<P>);

impl<P: Player + ?Sized> Player for Without<P> {
    fn answer(&mut self, call: &Call) -> Answer {
        if call.verb == self.0 { Answer::NotOffered } else { self.1.answer(call) }
    }

    fn handle(&self) -> Option<Box<dyn Player + Send>> {
        Some(Box::new(Without(self.0, self.1.handle()?)))
    }
}

pub type Start = Arc<dyn Fn() -> Box<dyn Player> + Send + Sync>;

/// Plays a batch, and returns a checksum of the answers. The type is erased around the whole loop, so
/// that timing it measures the cache alone. An empty batch has a plain cache settle.
pub type Play<T> = Box<dyn FnMut(&[T]) -> u64>;

/// Makes a cache of a capacity, to be timed on items of type `T`.
pub type StartPlay<T> = Arc<dyn Fn(usize) -> Play<T> + Send + Sync>;

pub fn start_play<T, P: FnMut(&[T]) -> u64 + 'static>(
    start: impl Fn(usize) -> P + Send + Sync + 'static,
) -> StartPlay<T> {
    Arc::new(move |capacity| Box::new(start(capacity)))
}

/// As `Play`, on a cache that other threads share.
pub type Handle<T> = Box<dyn FnMut(&[T]) -> u64 + Send>;

/// Makes a cache of a capacity, and a handle for each of so many threads.
pub type StartHandles<T> = Arc<dyn Fn(usize, usize) -> Vec<Handle<T>> + Send + Sync>;

pub fn start_handles<T, C: Send + 'static>(
    new: fn(usize) -> C,
    handle: fn(&C) -> C,
    play: impl Fn(&mut C, &[T]) -> u64 + Copy + Send + Sync + 'static,
) -> StartHandles<T> {
    Arc::new(move |capacity, threads| {
        let mut caches = vec![new(capacity)];
        (1..threads).for_each(|_| caches.push(handle(&caches[0])));
        let playing = |mut cache| -> Handle<T> { Box::new(move |items| play(&mut cache, items)) };
        caches.into_iter().map(playing).collect()
    })
}

/// Adds an answer to a checksum. The order of answers matters.
#[inline(always)]
pub fn fold(checksum: u64, answer: u64) -> u64 {
    checksum.wrapping_mul(5).wrapping_add(answer)
}
