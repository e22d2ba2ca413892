//! A cache in the registry, and the work that it can be timed on.

use compact_str::CompactString;
use grimoire_check::Contender;
use grimoire_check::internals::{
    Access, Call, GrimoireVerb, StartHandles, StartPlay, count_hits, fold, serve, start_handles,
    start_play,
};

use super::adapter::{
    Adapter, Bound, ByLowBits, BySize, Counted, Key, Keyed, Listing, Scale, SharedAdapter,
};
use crate::entrant::Entrant;
use crate::results::Described;

#[derive(Clone)]
pub struct Entry {
    pub contender: Contender,
    pub origin: Origin,
    /// The generated workloads stop it here.
    pub max_capacity: usize,
    /// On a Grimoire's calls, if they have one power and only cast and prepare.
    pub on_one_power: Option<StartPlay<Call>>,
    in_entries: Option<OnKeys>,
    in_bytes: Option<OnKeys>,
    /// It can be shared, and is raced unasked only if it is.
    pub is_only_for_threads: bool,
    pub(super) listing: Option<&'static Listing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The type that `grimoire_cache::Recommended` names. It is the default, and runs twice in a race.
    Recommended,
    Ours,
    /// Our code on someone else's crate. It is no type that a user can name.
    OnACrate,
    /// Someone else's crate, as it comes.
    Published,
    /// From a user's own `main`.
    Guest,
    /// With a fault or a cliff that was planted.
    Seeded,
}

/// On the keys of a log.
#[derive(Clone)]
pub struct OnKeys {
    pub numbers: Way<u64>,
    pub texts: Option<Way<CompactString>>,
}

/// How a cache is started for keys of one type.
#[derive(Clone)]
pub struct Way<K> {
    pub start: StartPlay<Access<K>>,
    /// If threads can share it.
    pub handles: Option<StartHandles<Access<K>>>,
}

impl Entry {
    pub fn new(origin: Origin, contender: Contender) -> Self {
        let way = |start| Way { start, handles: contender.shared_on_numbers.clone() };
        let numbers = contender.on_numbers.clone().map(way);
        Self {
            in_entries: numbers.map(|numbers| OnKeys { numbers, texts: None }),
            in_bytes: None,
            on_one_power: None,
            max_capacity: usize::MAX,
            is_only_for_threads: false,
            listing: None,
            contender,
            origin,
        }
    }

    pub(super) fn adapted<A: Adapter>(origin: Origin, listing: &'static Listing) -> Self {
        let contender = match listing.bound {
            Bound::Bytes => Contender::plain::<A::Checked<ByLowBits>>(listing.name, listing.about),
            _ => Contender::plain::<A::Checked<Counted>>(listing.name, listing.about),
        };
        Self {
            in_entries: Some(on_keys::<A, Counted>()),
            in_bytes: (listing.bound != Bound::Entries).then(on_keys::<A, BySize>),
            on_one_power: on_one_power::<A::On<CompactString, Counted>>(),
            listing: Some(listing),
            ..Self::new(origin, contender.adopted_as(""))
        }
    }

    pub(super) fn shared<A: SharedAdapter>(origin: Origin, listing: &'static Listing) -> Self {
        let contender = match listing.bound {
            Bound::Bytes => A::contender::<ByLowBits>(listing.name, listing.about),
            _ => A::contender::<Counted>(listing.name, listing.about),
        };
        Self {
            in_entries: Some(shared_on_keys::<A, Counted>()),
            in_bytes: (listing.bound != Bound::Entries).then(shared_on_keys::<A, BySize>),
            is_only_for_threads: true,
            listing: Some(listing),
            ..Self::new(origin, contender.adopted_as(""))
        }
    }

    #[cfg(feature = "moka")]
    pub(super) fn also_for_one_thread(self) -> Self {
        Self { is_only_for_threads: false, ..self }
    }

    pub(super) fn up_to(self, max_capacity: usize) -> Self {
        Self { max_capacity, ..self }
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

    pub fn on_keys(&self, in_bytes: bool) -> Option<&OnKeys> {
        if in_bytes { self.in_bytes.as_ref() } else { self.in_entries.as_ref() }
    }

    pub fn is_shared(&self) -> bool {
        self.contender.model.promises.sharing.is_some()
    }

    /// Whether it is raced on a log unasked.
    pub fn is_candidate(&self, in_bytes: bool) -> bool {
        let is_for_bytes = self.listing.is_some_and(|listing| listing.bound == Bound::Bytes);
        self.on_keys(in_bytes).is_some() && (in_bytes || !is_for_bytes)
    }

    /// Whether it is one of the usual candidates, and may get other hits than LRU.
    pub fn is_a_rival_of_lru(&self) -> bool {
        self.listing.is_some() && !self.is_only_for_threads && !self.contender.model.keeps_lru_order
    }

    /// Whether it does not change with our code.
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
        Entrant { described, must_agree: self.contender.model.keeps_lru_order, start, handles }
    }
}

fn on_keys<A: Adapter, W: Scale>() -> OnKeys {
    let texts = Some(serving::<CompactString, A::On<CompactString, W>>());
    OnKeys { numbers: serving::<u64, A::On<u64, W>>(), texts }
}

fn shared_on_keys<A: SharedAdapter, W: Scale>() -> OnKeys {
    OnKeys { numbers: sharing::<u64, A, W>(), texts: Some(sharing::<CompactString, A, W>()) }
}

fn sharing<K: Key, A: SharedAdapter, W: Scale>() -> Way<K> {
    let handles = start_handles(Keyed::with_capacity, A::handle::<K, W>, |cache, accesses| {
        count_hits(cache, accesses, Keyed::fetch, Keyed::store, |cache, key| _ = cache.take(key))
    });
    Way { handles: Some(handles), ..serving::<K, A::On<K, W>>() }
}

fn serving<K: Key, C: Keyed<K>>() -> Way<K> {
    let start = start_play(|capacity| {
        let mut cache = C::with_capacity(capacity);
        move |accesses: &[Access<K>]| {
            if accesses.is_empty() {
                cache.finish();
            }
            serve(&mut cache, accesses, C::fetch, C::store, |cache, key| _ = cache.take(key))
        }
    });
    Way { start, handles: None }
}

/// The checksum is a Grimoire's. Unlike a Grimoire, the cache is not asked to validate a name.
fn on_one_power<C: Keyed<CompactString>>() -> Option<StartPlay<Call>> {
    C::HAS_GET_MUT.then(|| {
        start_play(|capacity| {
            let mut cache = C::with_capacity(capacity);
            move |calls: &[Call]| calls.iter().fold(0, |sum, it| fold(sum, answer(&mut cache, it)))
        })
    })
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
