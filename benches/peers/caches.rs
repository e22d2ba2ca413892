//! Published caches behind the two calls that the comparison makes.
//!
//! Each has inline strings, the lab's hasher, and the charges as its value. None is asked to
//! validate a name, which ours does.

use std::cmp::Reverse;

use compact_str::CompactString;
use grimoire_cache::{Cache, Grimoire, Tournament};
use grimoire_check::player::fold;
use grimoire_check::script::Call;
use grimoire_lab::LabHasher;

pub trait Peer {
    fn new(capacity: usize) -> Self;
    fn cast(&mut self, name: &str) -> Option<u64>;
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool;

    #[inline(never)]
    fn play(&mut self, calls: &[Call]) -> u64 {
        calls.iter().fold(0, |checksum, call| match call {
            Call::Cast(name) => fold(checksum, self.cast(name).unwrap_or(u64::MAX)),
            Call::Prepare { name, power, charges } => {
                fold(checksum, self.prepare(name, *power, *charges).into())
            }
            _ => checksum,
        })
    }
}

pub type Ours = Tournament<LabHasher>;

impl Peer for Ours {
    fn new(capacity: usize) -> Self {
        Grimoire::new(capacity)
    }

    #[inline(always)]
    fn cast(&mut self, name: &str) -> Option<u64> {
        Grimoire::cast(self, name)
    }

    #[inline(always)]
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        Grimoire::prepare(self, name, power, charges)
    }
}

pub type Lru = lru::LruCache<CompactString, u64, LabHasher>;
pub type Hashlink = hashlink::LruCache<CompactString, u64, LabHasher>;
pub type Schnellru = schnellru::LruMap<CompactString, u64, schnellru::ByLength, LabHasher>;
/// No bound and no order: the floor for a hit.
pub type Bare = hashbrown::HashMap<CompactString, u64, LabHasher>;
/// Our engine with the peers' keys, which shows how much of a lead comes from packed names.
pub type General = Cache<CompactString, u64, LabHasher>;

/// These only meet workloads of one power whose charges never run out.
macro_rules! plain_lru {
    ($type:ty, |$capacity:pat_param| $new:expr, $get:ident, $put:ident $(, $priority:literal)?) => {
        impl Peer for $type {
            fn new($capacity: usize) -> Self {
                $new
            }

            #[inline(always)]
            fn cast(&mut self, name: &str) -> Option<u64> {
                let charges = self.$get(name)?;
                *charges -= 1;
                Some(*charges)
            }

            #[inline(always)]
            fn prepare(&mut self, name: &str, _: u64, charges: u64) -> bool {
                let _ = self.$put(CompactString::new(name), charges $(, $priority)?);
                true
            }
        }
    };
}

const HASHER: LabHasher = LabHasher::with_seed(0);

plain_lru!(Lru, |n| Self::with_hasher(n.try_into().expect("not 0"), HASHER), get_mut, put);
plain_lru!(Hashlink, |n| Self::with_hasher(n, HASHER), get_mut, insert);
plain_lru!(
    Schnellru,
    |n| Self::with_hasher(schnellru::ByLength::new(n as u32), HASHER),
    get,
    insert
);
plain_lru!(Bare, |_| Self::with_hasher(HASHER), get_mut, insert);
plain_lru!(General, |n| Self::with_hasher(n, HASHER), get_mut, insert, 1);

/// A Grimoire without binding, on priority-queue: one lookup for a cast that leaves charges.
pub struct Queue {
    spells: priority_queue::PriorityQueue<CompactString, Reverse<Rank>, LabHasher>,
    capacity: usize,
    clock: u64,
}

/// `last_used` is unique, so `charges` never decides the order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    power: u64,
    last_used: u64,
    charges: u64,
}

impl Peer for Queue {
    fn new(capacity: usize) -> Self {
        Self { spells: priority_queue::PriorityQueue::with_hasher(HASHER), capacity, clock: 0 }
    }

    #[inline(always)]
    fn cast(&mut self, name: &str) -> Option<u64> {
        let mut left = None;
        self.clock += 1;
        self.spells.change_priority_by(name, |Reverse(rank)| {
            rank.charges -= 1;
            left = Some(rank.charges);
            if rank.charges > 0 {
                rank.last_used = self.clock;
            }
        });
        if left == Some(0) {
            self.spells.remove(name);
        }
        left
    }

    #[inline(always)]
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        self.clock += 1;
        if self.spells.len() == self.capacity && !self.spells.contains(name) {
            if self.spells.peek().is_none_or(|(_, Reverse(candidate))| candidate.power > power) {
                return false;
            }
            self.spells.pop();
        }
        self.spells.push(name.into(), Reverse(Rank { power, last_used: self.clock, charges }));
        true
    }
}
