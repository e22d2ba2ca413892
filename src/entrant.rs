//! Whatever can be raced: a `Contender`, a published cache, or one of the duel's searches.

use std::rc::Rc;

use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use crate::results::Described;

/// It plays items of type `T`, such as calls.
pub struct Entrant<T> {
    pub described: Described,
    pub start: Rc<dyn Fn(usize) -> Play<T>>,
}

/// Plays a batch, and returns a checksum of the answers.
pub type Play<T> = Box<dyn FnMut(&[T]) -> u64>;

impl<T> Entrant<T> {
    /// `start` makes an instance for a capacity.
    pub fn new<P: FnMut(&[T]) -> u64 + 'static>(
        described: Described,
        start: impl Fn(usize) -> P + 'static,
    ) -> Self {
        Self { described, start: Rc::new(move |capacity| Box::new(start(capacity))) }
    }
}

impl<T> Clone for Entrant<T> {
    fn clone(&self) -> Self {
        Self { described: self.described.clone(), start: Rc::clone(&self.start) }
    }
}

impl From<&Contender> for Entrant<Call> {
    fn from(contender: &Contender) -> Self {
        let published = contender.role() == Role::Published;
        let type_path = (!published).then(|| contender.type_path().to_owned());
        let described = Described::new(contender.name(), contender.about());
        let contender = contender.clone();
        Self::new(Described { type_path, published, ..described }, move |_| {
            let mut player = contender.start();
            move |calls: &[Call]| player.play(calls)
        })
    }
}
