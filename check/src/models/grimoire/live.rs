//! Runs the calls of a script on a Grimoire, for a check or for a benchmark.

use std::sync::Arc;

use grimoire_cache::Grimoire;

use super::calls::GrimoireVerb;
use crate::judge::live::{LiveCache, Start};
use crate::script::batch::{StartPlay, fold, start_play};
use crate::script::{Answer, Call};

/// Makes a grimoire of a capacity.
pub trait Make<G>: Fn(usize) -> G + Copy + Send + Sync + 'static {}

impl<G, F: Fn(usize) -> G + Copy + Send + Sync + 'static> Make<G> for F {}

/// A cache that also shows its state.
pub(super) trait Book: LiveCache {
    fn grimoire(&mut self) -> &mut dyn Grimoire;

    fn become_clone(&mut self);
}

/// Every Grimoire's cache has this one type, so that the model can get its `Book` back.
pub(super) struct Cover(pub(super) Box<dyn Book>);

struct Playing<G, F> {
    grimoire: G,
    make: F,
}

pub fn start<G: Grimoire + Clone + 'static>(make: impl Make<G>) -> Start {
    Arc::new(move || Box::new(Cover(Box::new(Playing { grimoire: make(0), make }))))
}

/// The calls begin with `new`, which gives the capacity.
pub fn on_calls<G: Grimoire + Clone + 'static>(make: impl Make<G>) -> StartPlay<Call> {
    start_play(move |_| {
        let mut playing = Playing { grimoire: make(0), make };
        move |calls: &[Call]| calls.iter().map(|call| as_number(playing.answer(call))).fold(0, fold)
    })
}

#[inline(always)]
fn as_number(answer: Answer) -> u64 {
    match answer {
        Answer::Flag(flag) => flag.into(),
        Answer::Charges(charges) => charges.unwrap_or(u64::MAX),
        Answer::Names(names) => names.iter().map(|name| name.as_bytes()[0].into()).fold(0, fold),
        _ => 0,
    }
}

impl<G: Grimoire, F: Make<G>> Playing<G, F> {
    #[inline(never)]
    fn renew(&mut self, capacity: usize) {
        self.grimoire = (self.make)(capacity);
    }
}

impl<G: Grimoire + 'static, F: Make<G>> LiveCache for Playing<G, F> {
    /// Inlined, so that a timed call builds no `Answer`.
    #[inline(always)]
    fn answer(&mut self, call: &Call) -> Answer {
        let (name, [first, second]) = (call.key.name(), call.numbers);
        match GrimoireVerb::of(call) {
            GrimoireVerb::New => {
                self.renew(first as usize);
                Answer::Done
            }
            GrimoireVerb::Prepare => Answer::Flag(self.grimoire.prepare(name, first, second)),
            GrimoireVerb::Cast => Answer::Charges(self.grimoire.cast(name)),
            GrimoireVerb::Bind => Answer::Flag(self.grimoire.bind(name)),
            GrimoireVerb::Unbind => Answer::Flag(self.grimoire.unbind(name)),
            GrimoireVerb::Held => Answer::Names(self.grimoire.held()),
        }
    }
}

impl<G: Grimoire + Clone + 'static, F: Make<G>> Book for Playing<G, F> {
    fn grimoire(&mut self) -> &mut dyn Grimoire {
        &mut self.grimoire
    }

    fn become_clone(&mut self) {
        self.grimoire = self.grimoire.clone();
    }
}

impl LiveCache for Cover {
    fn answer(&mut self, call: &Call) -> Answer {
        self.0.answer(call)
    }
}
