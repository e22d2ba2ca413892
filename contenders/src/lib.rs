//! The list of Grimoires that the lab fuzzes and times. It is a crate of its own so that the
//! fuzzer builds without the rest of the lab. It is not a public API, and may change in any release.

#![forbid(unsafe_code)]

mod queue;

use grimoire_cache::{BTree, Linear, Slab, Tournament};
use grimoire_check::{Colliding, Contender, LabHasher};

macro_rules! hashed {
    ($name:literal, $type:ident, $about:literal) => {
        Contender::new::<$type<LabHasher>>($name, $about)
            .adopted_as(concat!("grimoire_cache::", stringify!($type)))
            .with_colliding::<$type<Colliding>>()
    };
}

/// Every built-in Grimoire. One line here is enough to have a Grimoire checked, fuzzed and timed.
#[rustfmt::skip]
pub fn grimoires() -> Vec<Contender> {
    vec![
        Contender::new::<Linear>("linear", "a vector that every call scans").adopted_as("grimoire_cache::Linear"),
        hashed!("btree", BTree, "a hash map and a B-tree index"),
        hashed!("slab", Slab, "a slab with a linked list for each priority"),
        hashed!("tournament", Tournament, "dense entries, with a list for the lowest priority and a tournament tree for the others"),
        Contender::new::<queue::Queue>("priority-queue", "a Grimoire on the priority-queue crate"),
    ]
}
