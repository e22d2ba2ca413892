//! The contenders, and the one place where their types are erased.

use std::hash::{BuildHasherDefault, Hasher};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use grimoire_cache::{BTree, Grimoire, Linear, Slab, Tournament};

use crate::script::Call;

/// The library's default hasher with a fixed seed, so that a run or a finding repeats.
pub type LabHasher = foldhash::fast::FixedState;

/// The contender that `grimoire_cache::Recommended` names.
pub const RECOMMENDED: &str = "tournament";

/// The library's implementations. A line here puts one into every check, benchmark and report.
pub fn roster() -> Vec<Contender> {
    macro_rules! hashed {
        ($name:literal, $type:ident, $about:literal) => {
            Contender::new::<$type<LabHasher>>($name, $about)
                .adopted_as(concat!("grimoire_cache::", stringify!($type)))
                .with_colliding::<$type<Colliding>>()
        };
    }
    vec![
        Contender::new::<Linear>("linear", "a vector and a scan")
            .adopted_as("grimoire_cache::Linear")
            .up_to(256),
        hashed!("btree", BTree, "a hash map and a B-tree index"),
        hashed!("slab", Slab, "a slab with a linked list for each power"),
        hashed!("tournament", Tournament, "a hash table with a lazy tournament tree"),
    ]
}

/// An implementation of [`Grimoire`] under a name, ready to be checked and measured.
#[derive(Clone)]
pub struct Contender {
    pub(crate) name: String,
    pub(crate) about: String,
    /// The path by which a program names the type.
    pub(crate) type_path: String,
    /// The largest capacity at which the built-in workloads run it.
    pub(crate) max_capacity: usize,
    start: Start,
    start_colliding: Option<Start>,
}

type Start = Arc<dyn Fn() -> Box<dyn Player> + Send + Sync>;

impl Contender {
    /// `name` is for the command line and the charts; `about` says in a few words how it works.
    pub fn new<G: Grimoire + Clone + 'static>(name: &str, about: &str) -> Self {
        Self::made_by(name, about, G::new)
    }

    pub(crate) fn made_by<G: Grimoire + Clone + 'static>(
        name: &str,
        about: &str,
        make: impl Fn(usize) -> G + Copy + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            type_path: std::any::type_name::<G>().to_owned(),
            max_capacity: usize::MAX,
            start: starter(make),
            start_colliding: None,
        }
    }

    pub(crate) fn adopted_as(self, type_path: &str) -> Self {
        Self { type_path: type_path.to_owned(), ..self }
    }

    fn up_to(self, max_capacity: usize) -> Self {
        Self { max_capacity, ..self }
    }

    fn with_colliding<G: Grimoire + Clone + 'static>(self) -> Self {
        self.with_colliding_made_by(G::new)
    }

    pub(crate) fn with_colliding_made_by<G: Grimoire + Clone + 'static>(
        self,
        make: impl Fn(usize) -> G + Copy + Send + Sync + 'static,
    ) -> Self {
        Self { start_colliding: Some(starter(make)), ..self }
    }

    /// The name that it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[doc(hidden)]
    pub fn runs_at(&self, capacity: usize) -> bool {
        capacity <= self.max_capacity
    }

    #[doc(hidden)]
    pub fn start(&self) -> Box<dyn Player> {
        (self.start)()
    }

    /// As `start`, with every name hashing to one value if the contender can take a hasher.
    pub(crate) fn start_colliding(&self) -> Box<dyn Player> {
        self.start_colliding.as_ref().unwrap_or(&self.start)()
    }
}

impl std::fmt::Debug for Contender {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Contender").field(&self.name).finish()
    }
}

fn starter<G: Grimoire + Clone + 'static>(
    make: impl Fn(usize) -> G + Copy + Send + Sync + 'static,
) -> Start {
    Arc::new(move || Box::new(Playing { grimoire: make(0), make }))
}

/// A live grimoire of any type. Timed methods take a batch, so their loops are monomorphic.
pub trait Player {
    /// Makes the calls, and returns a checksum of the answers.
    fn play(&mut self, calls: &[Call]) -> u64;
    /// As `play`, lowering each of `nanos` to the time of its call.
    fn time_each(&mut self, calls: &[Call], nanos: &mut [u64]) -> u64;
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

    fn time_each(&mut self, calls: &[Call], nanos: &mut [u64]) -> u64 {
        calls.iter().zip(nanos).fold(0, |checksum, (call, nanos)| {
            let start = Instant::now();
            let answer = black_box(self.answer(black_box(call)));
            *nanos = (*nanos).min(start.elapsed().as_nanos() as u64);
            fold(checksum, answer)
        })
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

/// Sends every key to one value: the last, so that probing wraps around.
pub type Colliding = BuildHasherDefault<ConstantHasher>;

/// The hasher of [`Colliding`].
#[derive(Default)]
pub struct ConstantHasher;

impl Hasher for ConstantHasher {
    fn write(&mut self, _: &[u8]) {}

    fn finish(&self) -> u64 {
        u64::MAX
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_contender_is_the_librarys_recommended_type() {
        let contender = roster().into_iter().find(|c| c.name == RECOMMENDED).unwrap();
        let type_name = contender.type_path.trim_start_matches("grimoire_cache");
        assert!(std::any::type_name::<grimoire_cache::Recommended>().ends_with(type_name));
    }
}
