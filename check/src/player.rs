//! A contender at play, with its type erased.

use grimoire_cache::Grimoire;

use crate::script::Call;

/// A live grimoire of any type. `play` takes a batch, so its loop is monomorphic.
pub trait Player {
    /// Makes the calls, and returns a checksum of the answers.
    fn play(&mut self, calls: &[Call]) -> u64;
    /// Replaces the grimoire with an empty one.
    fn renew(&mut self, capacity: usize);
    /// Replaces the grimoire with its clone.
    fn become_clone(&mut self);
    /// The grimoire, for calls that are not timed.
    fn grimoire(&mut self) -> &mut dyn Grimoire;
}

struct Playing<G, F> {
    grimoire: G,
    make: F,
}

/// A player whose grimoires `make` builds from a capacity. It starts with capacity 0.
pub(crate) fn start<G: Grimoire + Clone + 'static>(
    make: impl Fn(usize) -> G + 'static,
) -> Box<dyn Player> {
    Box::new(Playing { grimoire: make(0), make })
}

/// Adds an answer to a checksum. The order of answers matters.
#[inline(always)]
pub fn fold(checksum: u64, answer: u64) -> u64 {
    checksum.wrapping_mul(5).wrapping_add(answer)
}

impl<G: Grimoire + Clone, F: Fn(usize) -> G> Playing<G, F> {
    #[inline(always)]
    fn answer(&mut self, call: &Call) -> u64 {
        match call {
            Call::Cast(name) => self.grimoire.cast(name).unwrap_or(u64::MAX),
            Call::Prepare { name, power, charges } => {
                self.grimoire.prepare(name, *power, *charges).into()
            }
            Call::Bind(name) => self.grimoire.bind(name).into(),
            Call::Unbind(name) => self.grimoire.unbind(name).into(),
            Call::Held => {
                let names = self.grimoire.held();
                names.iter().map(|name| u64::from(name.as_bytes()[0])).fold(0, fold)
            }
            Call::New(capacity) => {
                self.renew(*capacity);
                0
            }
        }
    }
}

impl<G: Grimoire + Clone, F: Fn(usize) -> G> Player for Playing<G, F> {
    fn play(&mut self, calls: &[Call]) -> u64 {
        calls.iter().fold(0, |checksum, call| fold(checksum, self.answer(call)))
    }

    #[inline(never)]
    fn renew(&mut self, capacity: usize) {
        self.grimoire = (self.make)(capacity);
    }

    fn become_clone(&mut self) {
        self.grimoire = self.grimoire.clone();
    }

    fn grimoire(&mut self) -> &mut dyn Grimoire {
        &mut self.grimoire
    }
}
