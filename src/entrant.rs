//! Whatever can be raced: a `Contender`, a published cache, or one of the duel's searches.

use std::rc::Rc;

use grimoire_check::Contender;
use grimoire_check::player::Access;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use crate::results::Described;

/// It plays items of type `T`, such as calls.
pub struct Entrant<T> {
    pub described: Described,
    /// Whether its answers must be those of the others. A cache of another policy has its own hits.
    pub must_agree: bool,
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
        Self {
            described,
            must_agree: true,
            start: Rc::new(move |capacity| Box::new(start(capacity))),
        }
    }

    /// As `new`, for a way to play a contender.
    pub fn of<P: FnMut(&[T]) -> u64 + 'static>(
        contender: &Contender,
        start: impl Fn(usize) -> P + 'static,
    ) -> Self {
        let must_agree = !contender.dialect().is_any_policy();
        Self { must_agree, ..Self::new(described(contender), start) }
    }
}

impl<T: 'static> Entrant<T> {
    /// For one that may allocate ahead, on work that could never fill more.
    pub fn with_capacity_up_to(self, most: usize) -> Self {
        let start = self.start;
        Self { start: Rc::new(move |capacity| start(capacity.min(most))), ..self }
    }
}

impl<T> Clone for Entrant<T> {
    fn clone(&self) -> Self {
        Self { described: self.described.clone(), start: Rc::clone(&self.start), ..*self }
    }
}

/// How reports show a contender. A Grimoire that we built on a crate is no type that a user can name.
fn described(contender: &Contender) -> Described {
    let published = contender.role() == Role::Published;
    let type_path =
        (!published || contender.dialect().is_plain()).then(|| contender.type_path().to_owned());
    Described { type_path, published, ..Described::new(contender.name(), contender.about()) }
}

impl From<&Contender> for Entrant<Call> {
    fn from(contender: &Contender) -> Self {
        let grimoire = contender.clone();
        Self::of(contender, move |_| {
            let mut player = grimoire.start();
            move |calls: &[Call]| player.play(calls)
        })
    }
}

impl From<&Contender> for Entrant<Access<u64>> {
    fn from(contender: &Contender) -> Self {
        let plain = contender.clone();
        Self::of(contender, move |capacity| {
            let mut player = plain.start();
            player.answer(&Call::New(capacity));
            move |accesses: &[Access<u64>]| player.serve(accesses)
        })
    }
}
