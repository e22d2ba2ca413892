//! A contender at play, with its type erased.

use grimoire_cache::Grimoire;

use crate::script::{Answer, Call};

/// A live cache of any type. `play` and `serve` take a batch, so their loops are monomorphic.
pub trait Player {
    /// Makes one call. `new` replaces the cache with an empty one.
    fn answer(&mut self, call: &Call) -> Option<Answer>;

    /// Makes the calls, and returns a checksum of the answers. Only a Grimoire is timed so.
    fn play(&mut self, _: &[Call]) -> u64 {
        unreachable!("it is no Grimoire")
    }

    /// As `play`, for a plain cache.
    fn serve(&mut self, _: &[Access<u64>]) -> u64 {
        unreachable!("it is no plain cache")
    }

    /// Replaces a grimoire with its clone.
    fn become_clone(&mut self) {}

    /// For a look at the state, which only a Grimoire allows.
    fn grimoire(&mut self) -> Option<&mut dyn Grimoire> {
        None
    }
}

/// What a service asks of its cache.
#[derive(Clone, Copy)]
pub struct Access<K> {
    pub kind: AccessKind,
    pub key: K,
    /// It is stored as the value, and is 1 unless the capacity is in bytes.
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    /// It stores the key if that is missing, or is held at a smaller size.
    Read,
    /// A read that stores nothing.
    Look,
    Write,
    Delete,
}

impl<K> Access<K> {
    pub fn read(key: K) -> Self {
        Self { kind: AccessKind::Read, key, size: 1 }
    }
}

/// Makes the accesses on any cache, and returns a checksum of the values found.
#[inline(always)]
pub fn serve<C, K: Clone>(
    cache: &mut C,
    accesses: &[Access<K>],
    get: impl Fn(&mut C, &K) -> Option<u64>,
    put: impl Fn(&mut C, K, u64),
    remove: impl Fn(&mut C, &K),
) -> u64 {
    accesses.iter().fold(0, |checksum, Access { kind, key, size }| {
        let is_lookup = matches!(kind, AccessKind::Read | AccessKind::Look);
        let found = if is_lookup { get(cache, key).filter(|held| held >= size) } else { None };
        match kind {
            _ if found.is_some() => {}
            AccessKind::Look => {}
            AccessKind::Read | AccessKind::Write if *size > 0 => put(cache, key.clone(), *size),
            _ => remove(cache, key),
        }
        fold(checksum, found.unwrap_or(0))
    })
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
    fn folded_answer(&mut self, call: &Call) -> u64 {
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
            _ => unreachable!("it is no plain cache"),
        }
    }

    #[inline(never)]
    fn renew(&mut self, capacity: usize) {
        self.grimoire = (self.make)(capacity);
    }
}

impl<G: Grimoire + Clone, F: Fn(usize) -> G> Player for Playing<G, F> {
    fn play(&mut self, calls: &[Call]) -> u64 {
        calls.iter().fold(0, |checksum, call| fold(checksum, self.folded_answer(call)))
    }

    fn answer(&mut self, call: &Call) -> Option<Answer> {
        if let Call::New(capacity) = call {
            self.renew(*capacity);
        }
        call.apply(&mut self.grimoire)
    }

    fn become_clone(&mut self) {
        self.grimoire = self.grimoire.clone();
    }

    fn grimoire(&mut self) -> Option<&mut dyn Grimoire> {
        Some(&mut self.grimoire)
    }
}
