//! An *entrant* is anything that the lab can time: a cache, or one of the duel's searches.

use std::sync::Arc;

use grimoire_check::internals::{StartHandles, StartPlay, start_play};

use crate::results::Described;

/// It plays items of type `T`, such as calls.
#[derive(Clone)]
pub struct Entrant<T> {
    pub described: Described,
    /// Whether its answers must be those of the others. A cache of another policy has its own hits.
    pub must_agree: bool,
    pub start: StartPlay<T>,
    /// If threads can share it.
    pub handles: Option<StartHandles<T>>,
}

impl<T: 'static> Entrant<T> {
    /// `start` makes an instance for a capacity.
    pub fn new<P: FnMut(&[T]) -> u64 + 'static>(
        described: Described,
        start: impl Fn(usize) -> P + Send + Sync + 'static,
    ) -> Self {
        Self { described, must_agree: true, start: start_play(start), handles: None }
    }

    /// The same, at this capacity whatever its cell's is.
    pub fn at(self, capacity: usize) -> Self {
        let Self { start, handles, .. } = self;
        let handles = handles.map(|start| -> StartHandles<T> {
            Arc::new(move |_, threads| start(capacity, threads))
        });
        Self { start: Arc::new(move |_| start(capacity)), handles, ..self }
    }
}
