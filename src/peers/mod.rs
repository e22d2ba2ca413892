//! The published caches that a user might choose instead. Each gets inline keys, the lab's hasher
//! and the same calls.

mod adapter;
mod plain;
mod queue;

use std::hash::Hash;

use grimoire_check::Contender;
use grimoire_check::player::Access;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

pub use self::plain::Scale;
use self::plain::{clru, hashlink, lru, quick, schnellru, weighted};
use crate::entrant::Entrant;

/// The one peer that is a whole Grimoire, and so is ranked.
pub fn queue() -> Contender {
    let about = "a Grimoire on the priority-queue crate";
    Contender::new::<queue::Queue>("priority-queue", about).with_role(Role::Published)
}

/// A plain cache that could be shipped for a log. Its keys of text are `T`s.
pub struct Candidate<T> {
    /// With every entry weighing 1.
    pub checked: Contender,
    /// Under a budget in bytes, an entry weighs its value.
    pub played: Contender,
    /// A user's `PlainCache` takes only numbers.
    pub on_texts: Option<Entrant<Access<T>>>,
}

impl<T> From<&Contender> for Candidate<T> {
    fn from(guest: &Contender) -> Self {
        Self { checked: guest.clone(), played: guest.clone(), on_texts: None }
    }
}

/// `Cache` and `WeightedCache`.
pub fn ours() -> [Contender; 2] {
    [plain::ours::contender::<false>(), weighted::contender::<false>()]
}

pub fn published() -> [Contender; 5] {
    [
        lru::contender::<false>(),
        schnellru::contender::<false>(),
        hashlink::contender::<false>(),
        quick::contender::<false>(),
        clru::contender::<false>(),
    ]
}

/// Ours first, and then the published ones that take such a capacity.
pub fn candidates<T: Hash + Eq + Clone + 'static>(in_bytes: bool) -> Vec<Candidate<T>> {
    if in_bytes {
        return vec![
            weighted::candidate::<T, true>(),
            clru::candidate::<T, true>(),
            quick::candidate::<T, true>(),
        ];
    }
    vec![
        plain::ours::candidate::<T, false>(),
        lru::candidate::<T, false>(),
        schnellru::candidate::<T, false>(),
        hashlink::candidate::<T, false>(),
        quick::candidate::<T, false>(),
    ]
}

/// The published caches, on a Grimoire's calls.
pub fn on_calls() -> [Entrant<Call>; 3] {
    [lru::on_calls(), schnellru::on_calls(), hashlink::on_calls()]
}

#[test]
fn the_plain_caches_follow_the_rules() {
    for contender in ours().iter().chain(&published()) {
        grimoire_check::Plan::new().calls(100_000).check_contender(contender).unwrap();
    }
}

#[test]
fn the_queue_follows_the_rules() {
    grimoire_check::Plan::new().smaller_world().calls(50_000).check_contender(&queue()).unwrap();
}
