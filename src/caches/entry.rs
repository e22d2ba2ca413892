//! One cache in the registry, and the kinds of workload that it can be timed on.

use std::path::Path;

use compact_str::CompactString;
use grimoire_check::internals::{
    Call, GrimoireVerb, StartHandles, StartPlay, fold, on_numbers, shared_on_numbers, start_play,
};
use grimoire_check::{Contender, PlainCache, SharedCache};

use super::adapter::{Keyed, Listing};
use super::module::{MODULES, Module};
use crate::entrant::Entrant;
use crate::results::Described;

#[derive(Clone)]
pub struct Entry {
    pub contender: Contender,
    pub origin: Origin,
    /// Runs a plain LRU cache on a Grimoire's workload, if that only casts and prepares at one power.
    pub on_one_power: Option<StartPlay<Call>>,
    /// The cache is known to hold more than its capacity at times.
    pub evicts_late: bool,
    /// Only the built-in plain caches have a listing, and modules to paste.
    pub(super) listing: Option<&'static Listing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The type that `grimoire_cache::Recommended` names. It is the default, and runs twice in a race.
    Recommended,
    Ours,
    /// Our Grimoire on someone else's crate. Users cannot depend on this type.
    OnACrate,
    /// Someone else's crate, as it comes.
    Published,
    /// From a user's own `main`.
    Guest,
    /// With a fault or a cliff that was planted.
    Seeded,
}

impl Entry {
    pub fn new(origin: Origin, contender: Contender) -> Self {
        Self { contender, origin, on_one_power: None, evicts_late: false, listing: None }
    }

    /// The cache is checked as `C`. It is timed as `N` beside a user's cache, which takes only numbers.
    pub(super) fn plain<C: PlainCache, N: PlainCache>(
        origin: Origin,
        listing: &'static Listing,
    ) -> Self {
        let mut contender = Contender::plain::<C>(listing.name, listing.about).adopted_as("");
        contender.on_numbers = Some(on_numbers::<N>());
        Self { listing: Some(listing), ..Self::new(origin, contender) }
    }

    pub(super) fn shared<C: SharedCache, N: SharedCache>(
        origin: Origin,
        listing: &'static Listing,
    ) -> Self {
        let mut contender = Contender::shared::<C>(listing.name, listing.about).adopted_as("");
        contender.on_numbers = Some(on_numbers::<N>());
        contender.shared_on_numbers = Some(shared_on_numbers::<N>());
        Self { listing: Some(listing), ..Self::new(origin, contender) }
    }

    /// The checksum is a Grimoire's. Unlike a Grimoire, the cache is not asked to validate a name.
    pub(super) fn counting_charges<C: Keyed<CompactString>>(self) -> Self {
        let start = start_play(|capacity| {
            let mut cache = C::with_capacity(capacity);
            move |calls: &[Call]| calls.iter().fold(0, |sum, it| fold(sum, answer(&mut cache, it)))
        });
        Self { on_one_power: Some(start), ..self }
    }

    pub fn name(&self) -> &str {
        self.contender.name()
    }

    pub fn least_capacity(&self) -> usize {
        self.contender.model.least_capacity
    }

    /// Whether it can be timed on every workload.
    pub fn plays_workloads(&self) -> bool {
        self.contender.on_calls.is_some()
    }

    pub fn is_shared(&self) -> bool {
        self.contender.shared_on_numbers.is_some()
    }

    pub fn is_lru(&self) -> bool {
        self.contender.model.keeps_lru_order
    }

    fn modules(&self) -> impl Iterator<Item = &'static Module> {
        MODULES.iter().filter(|module| self.listing.is_some_and(|it| it.name == module.cache))
    }

    /// `None` for a user's own cache, and for one that takes no budget in bytes.
    pub fn module(
        &self,
        in_bytes: bool,
        expires: bool,
        is_shared: bool,
    ) -> Option<&'static Module> {
        let suiting = self.modules().filter(|it| (it.in_bytes, it.expires) == (in_bytes, expires));
        suiting.min_by_key(|module| module.is_shared != is_shared)
    }

    /// Whether it is a plain cache that takes a capacity in this unit.
    pub fn takes(&self, in_bytes: bool) -> bool {
        match in_bytes {
            true => self.modules().any(|module| module.in_bytes),
            false => self.contender.on_numbers.is_some(),
        }
    }

    /// Whether it is a plain cache of the registry that is raced by default.
    pub fn is_usual(&self, in_bytes: bool, on_threads: bool) -> bool {
        self.modules().any(|it| (it.in_bytes, it.is_shared) == (in_bytes, on_threads))
            && self.listing.is_some_and(|listing| in_bytes || !listing.is_for_bytes)
    }

    /// As `cargo add` takes it. Ours has the path of the clone that the lab was built in, if that is there.
    pub fn package(&self) -> Option<String> {
        let (package, clone) = (self.listing?.package, env!("CARGO_MANIFEST_DIR"));
        let is_there = Path::new(clone).join("impls/grimoire").is_dir() && !clone.contains('\n');
        let path = shlex::try_quote(clone).ok().filter(|_| is_there);
        Some(path.map_or(package.to_owned(), |path| package.replace("PATH/TO/CLONE", &path)))
    }

    /// Whether its code is someone else's, and so stays the same when ours changes.
    pub fn is_published(&self) -> bool {
        matches!(self.origin, Origin::OnACrate | Origin::Published)
    }

    pub fn entrant<T: 'static>(
        &self,
        start: StartPlay<T>,
        handles: Option<StartHandles<T>>,
    ) -> Entrant<T> {
        let path = self.listing.map_or(&*self.contender.type_path, |listing| listing.type_path);
        let described = Described {
            type_path: (self.origin != Origin::OnACrate).then(|| path.to_owned()),
            package: self.listing.map(|listing| listing.package.to_owned()),
            published: self.is_published(),
            ..Described::new(self.name(), &self.contender.about)
        };
        Entrant { described, must_agree: self.is_lru(), start, handles }
    }
}

#[inline(always)]
fn answer<C: Keyed<CompactString>>(cache: &mut C, call: &Call) -> u64 {
    let (name, [capacity, charges]) = (call.key.name(), call.numbers);
    match GrimoireVerb::of(call) {
        GrimoireVerb::Cast => {
            let Some(charges) = cache.get_mut(name) else { return u64::MAX };
            *charges -= 1;
            let left = *charges;
            if left == 0 {
                cache.take(name);
            }
            left
        }
        GrimoireVerb::Prepare => {
            cache.store(name.clone(), charges);
            1
        }
        // Such work has no other call but `new`.
        _ => {
            *cache = C::with_capacity(capacity as usize);
            0
        }
    }
}
